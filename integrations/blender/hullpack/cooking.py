"""Cooking in the background, by a button or on each save, and going from a diagnostic to its object."""

import re
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import bpy
import numpy as np
from bpy.app.handlers import persistent
from bpy.props import StringProperty
from bpy.types import Context, Object

from . import command, export, overlay, settings
from .geometry import Matrix
from .marking import Status

_POLL_SECONDS = 0.05
_INSTALL = "Install it as its README says, or choose it in Preferences > Add-ons > hullpack."


class State:
    """Of the open file. None of it is saved."""

    # One thread, so that cooks end in the order of their saves.
    worker = ThreadPoolExecutor(1, "hullpack")
    running: tuple[str, Future[command.Outcome]] | None = None
    outcome: command.Outcome | None = None


def start(context: Context) -> command.Outcome | None:
    """Exports, which only Blender's own thread may do, and leaves the rest to the worker. Gives why it could not."""
    program, scene = settings.find_command(), context.scene
    if program is None:
        return _finish(scene.name, command.failure("The hullpack command was not found.", _INSTALL))
    if not bpy.data.filepath:
        return _finish(scene.name, command.failure("This file has no folder yet.", "Save it first."))
    blend, chosen = Path(bpy.data.filepath), settings.of_scene(scene).pack
    stem = blend.stem if len(bpy.data.scenes) == 1 else f"{blend.stem}-{bpy.path.clean_name(scene.name)}"
    source = blend.with_name(f"{stem}.collision.glb")
    try:
        notes = export.export(context, source)
    except (OSError, RuntimeError) as error:
        return _finish(
            scene.name, command.failure(f"The export failed: {error}", f"Check that {source} can be written.")
        )
    pack = Path(bpy.path.abspath(chosen)) if chosen else blend.with_name(f"{stem}.hpk")
    if State.running:
        State.running[1].cancel()
    State.running = scene.name, State.worker.submit(command.cook, program, source, pack, _prefabs(scene), notes)
    if not bpy.app.timers.is_registered(poll):
        bpy.app.timers.register(poll)
    return None


def poll() -> float | None:
    """Takes the outcome if there is one, or says when to look again."""
    if State.running is None:
        return None
    scene, future = State.running
    if not future.done():
        return _POLL_SECONDS
    State.running = None
    _finish(scene, future.result())
    return None


def _finish(scene: str, outcome: command.Outcome) -> command.Outcome:
    State.outcome = outcome
    if outcome.collision:
        overlay.show(scene, outcome.collision)
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
    return outcome


def _prefabs(scene: bpy.types.Scene) -> dict[str, Matrix]:
    """A prefab has the origin and the axes of its root, and keeps its scale in its bodies."""
    places = {}
    for root in scene.objects:
        if name := root.get("collision_prefab"):
            location, rotation, _ = root.matrix_world.decompose()
            place = np.array(rotation.to_matrix().to_4x4())
            place[:3, 3] = location
            places[name if isinstance(name, str) else root.name] = place
    return places


def find_object(context: Context, node: str) -> Object | None:
    """The object of a node's path or id. An instance is no object of the scene, so it gives what makes it."""
    objects = context.view_layer.objects
    segments = [re.sub(r"\\(.)|#.*", r"\1", segment) for segment in re.findall(r"(?:\\.|[^/\\])+", node)]
    by_id = (target for target in objects if target.get("collision_id") in (node, *segments[:1]))
    by_path = (objects[name] for name in (*reversed(segments), node) if name in objects)
    return next(by_id, None) or next(by_path, None)


class Cook(bpy.types.Operator):
    """Export the scene, and cook its collision"""

    bl_idname = "hullpack.cook"
    bl_label = "Cook"

    def execute(self, context: Context) -> Status:
        if refusal := start(context):
            self.report({"ERROR"}, f"{refusal.findings[0].message} {refusal.findings[0].help}")
            return {"CANCELLED"}
        return {"FINISHED"}


class SelectNode(bpy.types.Operator):
    """Select the object that this is about"""

    bl_idname = "hullpack.select_node"
    bl_label = "Select Object"
    bl_options = {"UNDO", "INTERNAL"}

    node: StringProperty()

    def execute(self, context: Context) -> Status:
        target = find_object(context, self.node)
        if target is None:
            self.report({"WARNING"}, f"The view layer has no object for {self.node}")
            return {"CANCELLED"}
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for other in context.selected_objects:
            other.select_set(False)
        # Collision helpers are often hidden, and what is hidden cannot be selected.
        target.hide_set(False)
        target.select_set(True)
        context.view_layer.objects.active = target
        if context.area and context.area.type == "VIEW_3D":
            with context.temp_override(region=next(it for it in context.area.regions if it.type == "WINDOW")):
                bpy.ops.view3d.view_selected()
        return {"FINISHED"}


CLASSES = (Cook, SelectNode)


@persistent
def _saved(*_: object) -> None:
    if settings.of_scene(bpy.context.scene).cook_on_save:
        start(bpy.context)


@persistent
def _forget(*_: object) -> None:
    State.running = State.outcome = None
    overlay.show("", None)


def register() -> None:
    bpy.app.handlers.save_post.append(_saved)
    bpy.app.handlers.load_pre.append(_forget)


def unregister() -> None:
    bpy.app.handlers.save_post.remove(_saved)
    bpy.app.handlers.load_pre.remove(_forget)
    _forget()
