"""Marks and cooks scenes, and asks the real command what came of them."""

import json
import os
import re
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import bpy
import pytest
from conftest import MODULE

DOCS = Path(__file__).parents[3] / "docs"


def cube(name, location=(0, 0, 0), scale=(1, 1, 1), collection=None):
    bpy.ops.mesh.primitive_cube_add(location=location)
    made = bpy.context.object
    made.name, made.data.name, made.scale = name, f"{name}Mesh", scale
    if collection:
        made.users_collection[0].objects.unlink(made)
        collection.objects.link(made)
    return made


def new_collection(name):
    made = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(made)
    return made


def scatter(name, location, prototype):
    """Puts an object or a collection on each corner of a square of 6 m, with geometry nodes."""
    bpy.ops.mesh.primitive_plane_add(size=6, location=location)
    made, tree = bpy.context.object, bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    is_object = isinstance(prototype, bpy.types.Object)
    info_type = "GeometryNodeObjectInfo" if is_object else "GeometryNodeCollectionInfo"
    types = ("NodeGroupInput", info_type, "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
    points, info, instances, output = map(tree.nodes.new, types)
    info.inputs[0].default_value = prototype
    if is_object:
        info.inputs["As Instance"].default_value = True
    tree.links.new(points.outputs[0], instances.inputs["Points"])
    tree.links.new(info.outputs["Geometry" if is_object else 0], instances.inputs["Instance"])
    tree.links.new(instances.outputs[0], output.inputs[0])
    made.name, made.modifiers.new(name, "NODES").node_group = name, tree
    return made


def select(*objects):
    for other in bpy.context.view_layer.objects:
        other.select_set(other in objects)


def finish(addon):
    while (pause := addon.cooking.poll()) is not None:
        time.sleep(pause)
    return addon.cooking.State.outcome


def cook(addon):
    assert bpy.ops.hullpack.cook() == {"FINISHED"}
    return finish(addon)


def ask(*arguments, text=None):
    pack = Path(bpy.data.filepath).with_suffix(".hpk")
    ran = subprocess.run(
        [os.environ["HULLPACK"], *arguments, pack], input=text, capture_output=True, text=True, check=True
    )
    return json.loads(ran.stdout)


def inspect():
    pack = ask("inspect", "--json")
    kinds = {shape["name"]: shape["kind"] for shape in pack["shapes"]}
    return {body["name"]: body | {"kind": kinds[body["shape"]]} for body in pack["bodies"]}


def top(x, y):
    """The body below a point of Blender's ground plane, and its height."""
    hit = ask("query", text=json.dumps({"ray": {"origin": [x, 50, -y], "direction": [0, -1, 0]}}))["hit"]
    return hit and (hit["body"], round(hit["point"][1], 3))


class Layout:
    """Records what is drawn, and checks it against Blender's own types, since there is no window to draw in."""

    def __init__(self):
        self.buttons, self.menus, self.labels = {}, {}, []

    def check(self, function, options):
        parameters = bpy.types.UILayout.bl_rna.functions[function].parameters
        assert set(options) <= set(parameters.keys())
        assert "icon" not in options or options["icon"] in parameters["icon"].enum_items

    def operator(self, name, **options):
        self.check("operator", options)
        properties, call = SimpleNamespace(), getattr(bpy.ops.hullpack, name.removeprefix("hullpack."))
        self.buttons[options.get("text", name)] = lambda **typed: call(**vars(properties), **typed)
        return properties

    def menu(self, name, **options):
        self.check("menu", options)
        self.menus[self.labels[-1]] = name, options["text"]

    def label(self, **options):
        self.check("label", options)
        self.labels.append(options["text"])

    def prop(self, owner, name):
        assert name in owner.bl_rna.properties

    def separator(self):
        pass

    def split(self, **_):
        return self

    box = column = split


def draw(name):
    drawn, layout = getattr(bpy.types, name), Layout()
    methods = {key: value for key, value in vars(drawn).items() if key in ("draw", "entry")}
    type("Drawn", (), methods | {"layout": layout})().draw(bpy.context)
    return layout


def choose(panel, row, entry, **typed):
    menu, _ = draw(f"HULLPACK_PT_{panel}").menus[row]
    draw(menu).buttons[entry](**typed)


def test_every_mark_of_the_manual_has_a_menu(addon):
    marks, limits = (DOCS / "marks.md").read_text(), (DOCS / "configuration.md").read_text().split("## Limits")[1]
    documented = set(re.findall(r"`(collision\w*)`", marks)) | set(
        re.findall(r"^\| `(\w+)`", limits.split("\n## ")[0], re.M)
    )
    menus = [menu for title in addon.marks.SECTIONS for menu, _ in draw(f"HULLPACK_PT_{title.lower()}").menus.values()]
    assert {menu.removeprefix("HULLPACK_MT_") for menu in menus} == documented


def test_the_cooker_accepts_every_choice(addon):
    for mark in addon.marks.MARKS.values():
        for label in mark.choices:
            select(cube(f"{mark.key} {label}"))
            draw(f"HULLPACK_MT_{mark.key}").buttons[label]()
    # A cube is no grid.
    bpy.data.objects.remove(bpy.data.objects["collision Height Field"])
    assert [finding for finding in cook(addon).findings if finding.severity == "error"] == []


def test_menus_mark_all_selected_objects(addon):
    first, second, third = (cube(name, (4 * at, 0, 0)) for at, name in enumerate("ABC"))
    select(first, second)
    choose("collision", "Shape", "Box")
    choose("collision", "Motion", "Dynamic")
    choose("collision", "Layer", "Type a Value…", text="props")
    choose("dynamics", "Mass (kg)", "Type a Value…", number=12.3)
    choose("dynamics", "Velocity", "Type a Value…", vector=(1, 2, 3))
    assert list(first["collision_linear_velocity"]) == [1, 3, -2]
    assert draw("HULLPACK_PT_dynamics").menus["Velocity"][1] == "1, 2, 3"
    select(second, third)
    assert draw("HULLPACK_PT_collision").menus["Shape"][1] == "Mixed"
    choose("collision", "Layer", "props")
    choose("collision", "Motion", "Clear")
    choose("dynamics", "Velocity", "Clear")
    with pytest.raises(RuntimeError, match="one object"):
        choose("role", "Id", "Type a Value…", text="gate")

    cook(addon)
    bodies = {name: (body["kind"], body["motion"], body["layer"]) for name, body in inspect().items()}
    assert bodies == {
        "A": ("box", "dynamic", "props"),
        "B": ("box", "static", "props"),
        "C": ("mesh", "static", "props"),
    }
    assert inspect()["A"]["mass"] == 12.3


def test_cutters_cut_and_do_not_collide_while_hidden_helpers_do(addon):
    floor, tools = cube("Floor", scale=(9, 9, 0.5)), new_collection("Tools")
    well, pipe = cube("Well", (-6, 0, 0), (1, 1, 2)), cube("Pipe", (0, 0, 0), (1, 1, 3))
    cube("Drain", (6, 0, 0), (1, 1, 2), tools)
    helper = cube("Helper", (20, 0, 0))
    well.display_type, tools.hide_render, helper.hide_render = "WIRE", True, True
    helper.hide_set(True)
    for operand in (well, pipe):
        floor.modifiers.new("Cut", "BOOLEAN").object = operand
    by_collection = floor.modifiers.new("Cut", "BOOLEAN")
    by_collection.operand_type, by_collection.collection = "COLLECTION", tools

    left_out = {finding.node for finding in cook(addon).findings if finding.code == "left-out"}
    assert left_out == {"Well", "Drain"}
    assert [top(x, 0) for x in (-6, 6, 3, 0, 20)] == [None, None, ("Floor", 0.5), ("Pipe", 3), ("Helper", 1)]


def test_instances_collide_as_their_prototypes_are_marked(addon):
    library, kit = new_collection("Library"), bpy.data.collections.new("Kit")
    rock = cube("Rock", collection=library)
    rock["collision"] = "hull"
    cube("Post", (0, 0, 1), collection=kit)["collision"] = "box"
    scatter("Rocks", (20, 0, 0), rock)
    scatter("Posts", (40, 0, 0), kit)
    bpy.ops.object.collection_instance_add(collection="Kit", location=(0, 30, 0))
    bpy.context.view_layer.layer_collection.children["Library"].exclude = True

    cook(addon)
    kinds = {name: body["kind"] for name, body in inspect().items()}
    assert sorted(kinds.values()) == ["box"] * 5 + ["hull"] * 4, kinds
    assert top(23, 3)[0].startswith("Rocks/Rock") and top(37, -3)[1] == 2
    assert [top(0, 30), top(0, 0), top(20, 0)] == [("Kit/Post", 2), None, None]


def test_the_marks_of_a_collection_reach_its_objects(addon):
    props = new_collection("Props")
    props["collision"], props["collision_layer"] = "hull", "props"
    cube("Crate", collection=props)
    cube("Ball", (4, 0, 0), collection=props)["collision"] = "sphere"
    cook(addon)
    assert {name: (body["kind"], body["layer"]) for name, body in inspect().items()} == {
        "Crate": ("hull", "props"),
        "Ball": ("sphere", "props"),
    }


def test_the_overlay_lies_over_the_scene_and_is_no_part_of_it(addon):
    cube("Crate", (5, 7, 9), (-1, 2, 3)).rotation_euler.z = 1.5707963
    turret = cube("Turret", (-20, 4, 0), (2, 2, 2))
    turret["collision_prefab"], turret["collision"] = True, "box"
    before = [len(blocks) for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.materials)]
    cook(addon)
    corners = [triangles.reshape(-1, 3).round(3) for triangles in addon.overlay.shown().triangles.values()]
    assert sorted([*points.min(0), *points.max(0)] for points in corners) == [
        [-22, 2, -2, -18, 6, 2],
        [3, 6, 6, 7, 8, 12],
    ]
    assert [len(blocks) for blocks in (bpy.data.objects, bpy.data.meshes, bpy.data.materials)] == before
    bpy.ops.wm.read_homefile(use_empty=True)
    assert addon.overlay.shown() is None


def test_a_broken_save_keeps_the_collision_and_its_diagnostic_selects_the_object(addon):
    parent, child = cube("Shed"), cube("Door/left#1", (4, 0, 0))
    child.parent, bpy.context.scene.hullpack.cook_on_save = parent, True
    bpy.ops.wm.save_mainfile()
    good = finish(addon).collision
    child["collision"] = "hul"
    child.hide_set(True)
    select(parent)
    bpy.ops.wm.save_mainfile()
    error = finish(addon).findings[0]
    assert error.severity == "error" and good and addon.overlay.shown() is good
    assert "Errors" in draw("HULLPACK_PT_cook").labels[-1]
    draw("HULLPACK_PT_findings").buttons[error.node]()
    assert bpy.context.selected_objects == [child]


def test_a_save_in_edit_mode_cooks_the_edit_and_stays_there(addon):
    cube("Block")
    bpy.context.scene.hullpack.cook_on_save = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(0, 0, 4))
    bpy.ops.wm.save_mainfile()
    finish(addon)
    assert (top(0, 0), bpy.context.mode) == (("Block", 5), "EDIT_MESH")


def test_blender_goes_on_while_the_command_runs(addon, tmp_path):
    gate, wrapper = tmp_path / "gate", tmp_path / "slow"
    wrapper.write_text(f'#!/bin/sh\nuntil [ -e "{gate}" ]; do sleep 0.05; done\nexec "$HULLPACK" "$@"\n')
    wrapper.chmod(0o755)
    bpy.context.preferences.addons[MODULE].preferences.command = str(wrapper)
    cube("Crate")
    bpy.ops.hullpack.cook()
    waiting = draw("HULLPACK_PT_cook").labels
    gate.touch()
    assert waiting == ["Cooking…"] and finish(addon).collision


def test_a_missing_command_or_an_unsaved_file_says_what_to_do(addon):
    bpy.ops.wm.read_homefile(use_empty=True)
    with pytest.raises(RuntimeError, match="Save it first"):
        bpy.ops.hullpack.cook()
    bpy.context.preferences.addons[MODULE].preferences.command = "/nowhere/hullpack"
    with pytest.raises(RuntimeError, match="not found.*Preferences"):
        bpy.ops.hullpack.cook()
