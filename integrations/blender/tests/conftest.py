"""Installs the add-on as a user would: from a zip, as an extension. `HULLPACK` names the command."""

import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

# Blender reads this as it starts, and would otherwise install into the user's own folder.
HOME = tempfile.TemporaryDirectory()
os.environ |= {name: HOME.name for name in ("BLENDER_USER_RESOURCES", "XDG_CONFIG_HOME", "XDG_CACHE_HOME")}

import bpy  # noqa: E402

MODULE = "bl_ext.user_default.hullpack"


@pytest.fixture(scope="session")
def installed():
    archive = shutil.make_archive(f"{HOME.name}/hullpack", "zip", Path(__file__).parents[1] / "hullpack")
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    yield importlib.import_module(MODULE)
    bpy.ops.preferences.addon_disable(module=MODULE)


@pytest.fixture
def addon(installed, tmp_path):
    """The add-on, with an empty scene that is saved as `étage 2.blend`."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.addons[MODULE].preferences.command = os.environ["HULLPACK"]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "étage 2.blend"))
    return installed


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main():
    """bpy 4.2 crashes as Python exits if it has exported any glTF, with or without this add-on."""
    status = yield
    HOME.cleanup()
    sys.stdout.flush()
    os._exit(status)
