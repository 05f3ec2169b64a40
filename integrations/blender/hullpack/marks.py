"""Every custom property that the cooker reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Value = bool | int | float | str | list[float]
Properties = dict[str, Any]


@dataclass(frozen=True)
class Mark:
    key: str
    label: str
    # What may be typed in, beside the choices. A vector has a direction, and moments only have an axis.
    typed: Literal["text", "number", "count", "vector", "moments"] | None = None
    choices: Mapping[str, Value] = field(default_factory=dict)
    # Whether it can hold for many objects at once, as a name or a role cannot.
    is_shared: bool = True


def _words(*words: str) -> dict[str, Value]:
    return {word.replace("_", " ").title(): word for word in words}


def _numbers(*numbers: float) -> dict[str, Value]:
    return {str(number): number for number in numbers}


_FLAG: dict[str, Value] = {"Yes": True, "No": False}
# Blender's Z is the file's Y.
_AXES: dict[str, Value] = {
    "None": "none",
    "X": "x",
    "Y": "z",
    "Z": "y",
    "X, Y": "xz",
    "X, Z": "xy",
    "Y, Z": "yz",
    "All": "all",
}
_KINDS = _words("mesh", "fit", "decompose", "hull", "box", "sphere", "capsule", "cylinder", "height_field", "none")

SECTIONS = {
    "Collision": (
        Mark("collision", "Shape", None, _KINDS),
        Mark("collision_motion", "Motion", None, _words("static", "kinematic", "dynamic")),
        Mark("collision_material", "Material", "text"),
        Mark("collision_layer", "Layer", "text", _words("default")),
        Mark("collision_trigger", "Trigger", None, _FLAG),
        Mark("collision_walkable", "Walkable", None, _FLAG),
    ),
    "Role": (
        Mark("collision_id", "Id", "text", is_shared=False),
        Mark("collision_group", "Group", None, _FLAG, is_shared=False),
        Mark("collision_prefab", "Prefab", "text", {"Its Own Name": True}, is_shared=False),
        Mark("collision_marker", "Marker", "text", _words("spawn", "open_ledge")),
    ),
    "Dynamics": (
        Mark("collision_mass", "Mass (kg)", "number"),
        Mark(
            "collision_density", "Density (kg/m³)", "number", {"Wood": 600, "Water": 1000, "Stone": 2500, "Steel": 7850}
        ),
        Mark("collision_center_of_mass", "Centre of Mass", "vector"),
        Mark("collision_inertia", "Inertia", "moments"),
        Mark("collision_gravity_factor", "Gravity Factor", "number", _numbers(0, 1)),
        Mark("collision_linear_damping", "Linear Damping", "number"),
        Mark("collision_angular_damping", "Angular Damping", "number"),
        Mark("collision_locked_translation", "Lock Location", None, _AXES),
        Mark("collision_locked_rotation", "Lock Rotation", None, _AXES),
        Mark("collision_continuous", "Continuous", None, _FLAG),
        Mark("collision_linear_velocity", "Velocity", "vector"),
        Mark("collision_angular_velocity", "Spin (rad/s)", "vector"),
        Mark("collision_break_force", "Break Force", "number"),
        Mark("collision_break_torque", "Break Torque", "number"),
    ),
    "Limits": (
        Mark("mesh_error", "Mesh Error (m)", "number", _numbers(0, 0.01, 0.05, 0.2)),
        Mark("decomposition_error", "Fit Error (m)", "number", _numbers(0.01, 0.05, 0.2)),
        Mark("decomposition_hulls", "Most Parts", "count", _numbers(4, 16, 64)),
        Mark("decomposition_points", "Points of a Part", "count", _numbers(16, 32, 64)),
        Mark("hull_points", "Points of a Hull", "count", _numbers(16, 64, 256)),
        Mark("convex_radius", "Convex Radius", "number", _numbers(0, 0.05)),
        Mark("collision_fallback", "Fallback", None, _words("box", "hull", "none")),
        Mark("collision_allow", "Allow Codes", "text"),
        Mark("collision_deny", "Deny Codes", "text"),
    ),
}
MARKS = {mark.key: mark for marks in SECTIONS.values() for mark in marks}


def shared(owner: Any) -> Properties:  # noqa: ANN401
    """The marks of an object, its data or a collection that can pass to other objects, as JSON has them."""
    values = {key: owner[key] for key, mark in MARKS.items() if mark.is_shared and key in owner}
    return {key: value.to_list() if hasattr(value, "to_list") else value for key, value in values.items()}
