"""Runs the `hullpack` command. This works on a thread of its own, so nothing here touches Blender."""

import json
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from . import geometry

_SEVERITIES = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    severity: Literal["note", "warning", "error"]
    code: str
    node: str | None
    message: str
    help: str


@dataclass(frozen=True)
class Outcome:
    summary: str
    findings: list[Finding] = field(default_factory=list)
    # There is none if the cook failed.
    collision: geometry.Collision | None = None


def cook(command: str, source: Path, pack: Path, prefabs: dict[str, geometry.Matrix], notes: list[Finding]) -> Outcome:
    try:
        cooked = _run(command, "cook", "--json", "--output", pack, source)
        if not cooked.stdout.startswith("{"):
            return failure(cooked.stderr or f"{command} gave no report", "Check that the command is hullpack.")
        report = json.loads(cooked.stdout)
        found = [
            Finding(it["severity"], it["code"], it["node"], it["message"], it["help"]) for it in report["diagnostics"]
        ]
        findings = sorted(found + notes, key=lambda finding: _SEVERITIES.index(finding.severity))
        if report["id"] is None:
            return Outcome("Errors. The last good pack stays", findings)
        with tempfile.TemporaryDirectory() as folder:
            drawn = Path(folder) / "collision.glb"
            if (exported := _run(command, "export", "--output", drawn, pack)).returncode != 0:
                return failure(exported.stderr, "Cook again.")
            collision = geometry.read(drawn.read_bytes(), prefabs)
    except OSError as error:
        return failure(str(error), "Check the command in the add-on's preferences.")
    partly = "" if collision.is_whole else ", not all drawn"
    return Outcome(f"{report['bodies']:,} bodies, {report['triangles']:,} triangles{partly}", findings, collision)


def failure(message: str, remedy: str) -> Outcome:
    return Outcome("Could not cook", [Finding("error", "add-on", None, message.strip(), remedy)])


def _run(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    # Without the flag, Windows flashes a console at each save.
    no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", errors="replace", creationflags=no_window)
