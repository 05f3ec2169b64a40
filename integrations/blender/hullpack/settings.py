"""What the user chooses: where the command is, and how a scene is cooked."""

import shutil
from pathlib import Path
from typing import cast

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__ or ""

    command: StringProperty(
        name="Command",
        subtype="FILE_PATH",
        description="The hullpack program. If this is empty, it is looked for on the PATH and in Cargo's folder",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "command")


class SceneSettings(bpy.types.PropertyGroup):
    pack: StringProperty(name="Pack", subtype="FILE_PATH", description="The pack to write, if not beside this file")
    cook_on_save: BoolProperty(name="Cook on Save", description="Cook each time that this file is saved")
    show_collision: BoolProperty(name="Show Collision", default=True, description="Draw what was cooked")
    in_front: BoolProperty(name="In Front", description="Draw the collision through the scene")


CLASSES = (Preferences, SceneSettings)


def of_scene(scene: bpy.types.Scene) -> SceneSettings:
    return cast(SceneSettings, scene.path_resolve("hullpack"))


def find_command() -> str | None:
    """A Blender that was started from the desktop often lacks the PATH of a shell, so Cargo's folder counts too."""
    preferences = cast(Preferences, bpy.context.preferences.addons[Preferences.bl_idname].preferences)
    if preferences.command:
        return shutil.which(str(bpy.path.abspath(preferences.command)))
    return shutil.which("hullpack") or shutil.which("hullpack", path=Path.home() / ".cargo" / "bin")


def register() -> None:
    bpy.types.Scene.hullpack = PointerProperty(type=SceneSettings)


def unregister() -> None:
    del bpy.types.Scene.hullpack
