"""Marks, cooks and shows the collision of a level, with the `hullpack` command."""

import bpy

from . import cooking, marking, overlay, panels, settings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (*settings.CLASSES, *marking.CLASSES, *cooking.CLASSES, *panels.CLASSES)
)


def register() -> None:
    _register_classes()
    for module in (settings, cooking, overlay):
        module.register()


def unregister() -> None:
    for module in (overlay, cooking, settings):
        module.unregister()
    _unregister_classes()
