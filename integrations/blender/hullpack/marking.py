"""A menu for each mark, which sets it on all selected objects."""

import json
from typing import Any

import bpy
from bpy.props import FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from .marks import MARKS, Mark, Value, shared

Status = set[Any]


class _OnSelection(bpy.types.Operator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.selected_editable_objects)

    def apply(self, context: bpy.types.Context, key: str, value: Value | None) -> Status:
        objects = context.selected_editable_objects
        if key == "collision_id" and value is not None and len(objects) > 1:
            self.report({"ERROR"}, "An id names one object. Select only that")
            return {"CANCELLED"}
        for target in objects:
            # Assigning would keep the type and the limits of an old value.
            target.pop(key, None)
            if value is not None:
                target[key] = value
        return {"FINISHED"}


class SetMark(_OnSelection):
    """Set this on all selected objects"""

    bl_idname = "hullpack.set_mark"
    bl_label = "Set Collision Mark"

    key: StringProperty()
    value: StringProperty(description="As JSON. With null, the mark is removed")

    def execute(self, context: bpy.types.Context) -> Status:
        return self.apply(context, self.key, json.loads(self.value))


class TypeMark(_OnSelection):
    """Type a value for all selected objects"""

    bl_idname = "hullpack.type_mark"
    bl_label = "Type Collision Mark"

    key: StringProperty()
    text: StringProperty()
    number: FloatProperty(precision=3)
    count: IntProperty(min=1, max=4096, default=32)
    vector: FloatVectorProperty(subtype="XYZ", description="In Blender's axes")
    moments: FloatVectorProperty(subtype="XYZ", min=0, default=(1, 1, 1), description="In kg·m²")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Status:
        mark = MARKS[self.key]
        match mark.typed, shared(context.selected_editable_objects[0]).get(mark.key):
            case ("text", str() as value) | ("number", int() | float() as value) | ("count", int() as value):
                setattr(self, mark.typed or "", value)
            case "vector", [x, y, z]:
                self.vector = (x, -z, y)
            case "moments", [x, y, z]:
                self.moments = (x, z, y)
        return set(context.window_manager.invoke_props_dialog(self, title=mark.label))

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.activate_init = True
        self.layout.prop(self, MARKS[self.key].typed or "", text="")

    def execute(self, context: bpy.types.Context) -> Status:
        (x, y, z), (about_x, about_y, about_z) = map(_tidy, self.vector), map(_tidy, self.moments)
        values: dict[str | None, Value | None] = {
            "text": self.text.strip() or None,
            "number": _tidy(self.number),
            "count": self.count,
            "vector": [x, z, 0.0 - y],
            "moments": [about_x, about_z, about_y],
        }
        return self.apply(context, self.key, values[MARKS[self.key].typed])


def _tidy(number: float) -> float:
    """A dialog holds single precision, in which 0.05 is 0.0500000007."""
    return float(f"{number:.7g}")


def summary(mark: Mark, objects: list[bpy.types.Object]) -> str:
    """What a mark's menu shows while it is closed."""
    values = [target.get(mark.key) for target in objects]
    values = [value.to_list() if hasattr(value, "to_list") else value for value in values]
    if any(value != values[0] for value in values):
        return "Mixed"
    match mark.typed, values[0] if values else None:
        case _, None:
            return "–"
        case ("vector" | "moments") as typed, [int() | float() as x, int() | float() as y, int() | float() as z]:
            return f"{x:g}, {0 - z if typed == 'vector' else z:g}, {y:g}"
        case _, value:
            return next((label for label, choice in mark.choices.items() if choice == value), str(value))
    raise AssertionError


def menu_name(mark: Mark) -> str:
    return f"HULLPACK_MT_{mark.key}"


def _menu(mark: Mark) -> type[bpy.types.Menu]:
    class MarkMenu(bpy.types.Menu):
        bl_idname = menu_name(mark)
        bl_label = mark.label
        bl_description = f"Set {mark.key} on all selected objects"

        def draw(self, context: bpy.types.Context) -> None:
            choices: dict[str, Value | None] = dict(mark.choices)
            if mark.typed == "text" and mark.is_shared:
                in_use = {target.get(mark.key) for target in bpy.data.objects if isinstance(target.get(mark.key), str)}
                choices |= {text: text for text in sorted(in_use) if text not in mark.choices.values()}
            for label, value in choices.items():
                self.entry(label, value)
            if mark.typed:
                self.layout.operator_context = "INVOKE_DEFAULT"
                self.layout.operator(TypeMark.bl_idname, text="Type a Value…").key = mark.key
            self.layout.separator()
            self.entry("Clear", None)

        def entry(self, label: str, value: Value | None) -> None:
            properties = self.layout.operator(SetMark.bl_idname, text=label, translate=False)
            properties.key, properties.value = mark.key, json.dumps(value)

    return MarkMenu


CLASSES = (SetMark, TypeMark, *map(_menu, MARKS.values()))
