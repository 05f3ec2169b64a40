"""Exports a scene as the cooker needs it.

No setting of Blender's exporter drops cutters and keeps hidden collision helpers, or keeps both the marks of a
collection and the contents of an instanced one. So everything is exported, and the file is then mended. The scene is
never changed.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import bpy
from bpy.types import BooleanModifier, Collection, Context, Object

from . import glb
from .command import Finding
from .marks import MARKS, Properties, shared

_SETTINGS = {
    "export_format": "GLB",
    "use_active_scene": True,
    "use_selection": False,
    "use_visible": False,
    "use_renderable": False,
    "export_extras": True,
    "export_apply": True,
    "export_gn_mesh": True,
    "export_yup": True,
    "export_hierarchy_full_collections": False,
    # The rest only saves time.
    "export_image_format": "NONE",
    "export_normals": False,
    "export_texcoords": False,
    "export_vertex_color": "NONE",
    "export_animations": False,
}
# What the exporter calls every instance that geometry nodes make.
_INSTANCE = "GN Instance"


def export(context: Context, path: Path) -> list[Finding]:
    """Writes the file in one step, so that `hullpack view` never sees half of it. Says what was left out."""
    mode = context.object.mode if context.object else "OBJECT"
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".hullpack-") as folder:
        draft = Path(folder) / path.name
        bpy.ops.export_scene.gltf(filepath=str(draft), **_SETTINGS)
        document, rest = glb.split(draft.read_bytes())
        mender = _Mender(context, document)
        for root in document["scenes"][document.get("scene", 0)].get("nodes", ()):
            mender.mend(root, "", {}, is_instanced=False)
        draft.write_bytes(glb.join(document, rest))
        draft.replace(path)
    if context.object and context.object.mode != mode:
        bpy.ops.object.mode_set(mode=mode)
    return list(mender.notes.values())


class _Mender:
    def __init__(self, context: Context, document: glb.Json) -> None:
        self.document = document
        self.notes: dict[str, Finding] = {}
        self.objects = {target.name: target for target in bpy.data.objects}
        self.in_view_layer = set(context.view_layer.objects)
        self.cutters = {cutter for cutter in _operands() if _is_only_a_tool(cutter, self.in_view_layer)}
        self.of_collections = dict(_collection_marks(context.scene.collection, {}))
        # By the names of the object that makes an instance, and of the mesh that it shows.
        self.prototypes = {
            (instance.parent.name, instance.object.original.data.name): instance.object.original
            for instance in context.evaluated_depsgraph_get().object_instances
            if instance.is_instance
            and instance.object.original.data
            and instance.object.original != instance.parent.original
        }

    def mend(self, index: int, maker: str, inherited: Properties, *, is_instanced: bool) -> None:
        node = self.document["nodes"][index]
        mesh = self.document["meshes"][node["mesh"]] if "mesh" in node else {}
        name, extras = node.get("name", ""), node.setdefault("extras", {})
        if name == _INSTANCE:
            source = self.prototypes.get((maker, mesh.get("name", "")))
            if source:
                node["name"] = source.name
                extras |= self.of_collections.get(source, {}) | shared(source)
        else:
            source, maker = self.objects.get(name), name
            if source and (mesh or source.instance_collection):
                said = inherited | mesh.get("extras", {}) | extras
                extras |= {key: value for key, value in self.of_collections.get(source, {}).items() if key not in said}
        inherited = inherited | extras

        is_excluded = source not in self.in_view_layer and not (is_instanced or "collision_prefab" in inherited)
        if source and name != _INSTANCE and is_excluded:
            self.leave_out(
                node,
                "its collection is excluded from the view layer",
                "Hide the collection instead, if it should collide.",
            )
            node["extras"] = {key: value for key, value in extras.items() if key not in MARKS}
        elif source and source in self.cutters and "collision" not in source:
            self.leave_out(node, "it is the cutter of a boolean", "Give it a shape, if it should collide.")
        makes_instances = name == _INSTANCE or (source is not None and source.instance_type != "NONE")
        for child in node.get("children", ()):
            self.mend(child, maker, inherited, is_instanced=is_instanced or makes_instances)

    def leave_out(self, node: glb.Json, reason: str, remedy: str) -> None:
        if node.pop("mesh", None) is not None or node["extras"]:
            self.notes[node["name"]] = Finding(
                "note", "left-out", node["name"], f"it does not collide, because {reason}", remedy
            )


def _operands() -> Iterator[Object]:
    for modifier in (modifier for target in bpy.data.objects for modifier in target.modifiers):
        if not isinstance(modifier, BooleanModifier):
            continue
        if modifier.operand_type == "COLLECTION" and modifier.collection:
            yield from modifier.collection.all_objects
        elif modifier.operand_type == "OBJECT" and modifier.object:
            yield modifier.object


def _is_only_a_tool(operand: Object, in_view_layer: set[Object]) -> bool:
    """A pipe that cuts its own hole in a wall, and stays in sight, is a thing as well."""
    is_hidden = operand.hide_viewport or (operand in in_view_layer and not operand.visible_get())
    is_unrendered = operand.hide_render or all(collection.hide_render for collection in operand.users_collection)
    return is_hidden or is_unrendered or operand.display_type in {"WIRE", "BOUNDS"}


def _collection_marks(collection: Collection, above: Properties) -> Iterator[tuple[Object, Properties]]:
    marks = above | shared(collection)
    if marks:
        yield from ((target, marks) for target in collection.objects)
    for child in collection.children:
        yield from _collection_marks(child, marks)
