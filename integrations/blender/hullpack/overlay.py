"""Draws the cooked collision over the 3D view. It makes no object, so it is never saved, selected or exported."""

from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from . import settings
from .geometry import Collision, Color

_FACE_OPACITY, _EDGE_OPACITY = 0.25, 0.7
# The collision is drawn this share nearer than it is, or it would flicker against the mesh that it was cooked from.
_NEARER = 1e-3


class _Overlay:
    handler: Any = None
    scene = ""
    collision: Collision | None = None
    # They can be made only while a view is being drawn.
    batches: list[tuple[Color, float, gpu.types.GPUBatch]] | None = None


def show(scene: str, collision: Collision | None) -> None:
    _Overlay.scene, _Overlay.collision, _Overlay.batches = scene, collision, None


def shown() -> Collision | None:
    return _Overlay.collision


def _draw() -> None:
    context, collision = bpy.context, _Overlay.collision
    chosen = settings.of_scene(context.scene)
    if collision is None or not chosen.show_collision or context.scene.name != _Overlay.scene:
        return
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    if _Overlay.batches is None:
        _Overlay.batches = [
            (color, opacity, batch_for_shader(shader, kind, {"pos": np.ascontiguousarray(points.reshape(-1, 3))}))
            for color, triangles in collision.triangles.items()
            for kind, opacity, points in (
                ("TRIS", _FACE_OPACITY, triangles),
                ("LINES", _EDGE_OPACITY, triangles[:, [0, 1, 1, 2, 2, 0]]),
            )
        ]
    projection = gpu.matrix.get_projection_matrix()
    projection[2][3] += projection[2][3] * _NEARER if context.region_data.is_perspective else -_NEARER / 100
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE" if chosen.in_front else "LESS_EQUAL")
    with gpu.matrix.push_pop_projection():
        gpu.matrix.load_projection_matrix(projection)
        for color, opacity, batch in _Overlay.batches:
            shader.uniform_float("color", (*color, opacity))
            batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def register() -> None:
    _Overlay.handler = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_Overlay.handler, "WINDOW")
    show("", None)
