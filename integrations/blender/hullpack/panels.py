"""The tab "hullpack" in the sidebar of the 3D view."""

import textwrap
from typing import Any

import bpy
from bpy.types import Context, UILayout

from . import cooking, marking, settings
from .command import Finding
from .marks import SECTIONS

_MOST_FINDINGS = 50
_ICONS: dict[str, Any] = {"error": "CANCEL", "warning": "ERROR", "note": "INFO"}
# About the width of a letter, in pixels. Blender does not wrap labels.
_LETTER = 7


class _Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "hullpack"


class CookPanel(_Panel):
    bl_idname = "HULLPACK_PT_cook"
    bl_label = "Cook"

    def draw(self, context: Context) -> None:
        layout, chosen, outcome = self.layout, settings.of_scene(context.scene), cooking.State.outcome
        layout.operator(cooking.Cook.bl_idname, icon="MOD_PHYSICS")
        for name in ("pack", "cook_on_save", "show_collision", "in_front"):
            layout.prop(chosen, name)
        if cooking.State.running:
            layout.label(text="Cooking…", icon="TIME")
        elif outcome:
            layout.label(text=outcome.summary, icon="CHECKMARK" if outcome.collision else "CANCEL")


class FindingsPanel(_Panel):
    bl_idname = "HULLPACK_PT_findings"
    bl_label = "Diagnostics"
    bl_order = 1

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(cooking.State.outcome and cooking.State.outcome.findings)

    def draw(self, context: Context) -> None:
        findings = cooking.State.outcome.findings if cooking.State.outcome else []
        letters = context.region.width / (_LETTER * context.preferences.system.ui_scale) if context.region else 40
        for finding in findings[:_MOST_FINDINGS]:
            _draw_finding(self.layout.box().column(align=True), finding, max(int(letters) - 6, 16))
        if len(findings) > _MOST_FINDINGS:
            self.layout.label(text=f"and {len(findings) - _MOST_FINDINGS:,} more")


def _draw_finding(layout: UILayout, finding: Finding, letters: int) -> None:
    icon = _ICONS[finding.severity]
    if finding.node:
        layout.operator(cooking.SelectNode.bl_idname, text=finding.node, icon=icon, translate=False).node = finding.node
    else:
        layout.label(text=finding.code, icon=icon)
    for text in (finding.message, finding.help):
        for line in textwrap.wrap(text, letters):
            layout.label(text=line, translate=False)


def _marks_panel(title: str) -> type[_Panel]:
    class MarksPanel(_Panel):
        bl_idname = f"HULLPACK_PT_{title.lower()}"
        bl_label = title
        bl_options = set() if title == "Collision" else {"DEFAULT_CLOSED"}

        def draw(self, context: Context) -> None:
            objects = list(context.selected_editable_objects)
            self.layout.enabled = bool(objects)
            for mark in SECTIONS[title]:
                row = self.layout.split(factor=0.5)
                row.label(text=mark.label)
                row.menu(marking.menu_name(mark), text=marking.summary(mark, objects), translate=False)

    return MarksPanel


CLASSES = (CookPanel, *map(_marks_panel, SECTIONS), FindingsPanel)
