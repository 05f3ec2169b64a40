//! The naming conventions of other tools, as real exports bend them.

use super::*;
use crate::Motion;

fn named(names: &[&str]) -> Imported {
    File::with_box(names.iter().map(|name| json!({"name": name, "mesh": 0})).collect()).import()
}

#[test]
fn a_piece_finds_its_mesh_past_words_copy_numbers_namespaces_and_levels_of_detail() {
    for (names, body, pieces) in [
        (&["Door", "UCX_Door_Left", "UCX_Door_Right_01"][..], "Door", 2),
        (&["Arch", "UCX_Arch", "UCX_Arch.001"], "Arch", 2),
        (&["Arch", "MCDCX_Arch", "ucx_Arch_01"], "Arch", 2),
        (&["kit:Crate", "kit:UCX_Crate", "UCX_kit:Crate_01", "UBX_Crate"], "kit:Crate", 3),
        (&["Crate_LOD1", "Crate_LOD0", "UCX_Crate_00"], "Crate_LOD0", 1),
        (&["Crate_LOD0", "Crate_LOD1", "UCX_Crate_LOD1"], "Crate_LOD1", 1),
    ] {
        let imported = named(names);
        assert_eq!((imported.names(), imported.parts(body).len(), imported.complaints()), (vec![body], pieces, vec![]));
    }
    let imported = named(&["Door", "Door_Left", "UCX_Door_Left", "usp_pistol"]);
    assert_eq!((imported.names(), imported.parts("Door_Left").len()), (vec!["Door", "Door_Left", "usp_pistol"], 1));
    assert!(matches!(imported.shape("usp_pistol").geometry, Geometry::Mesh(_)));
}

#[test]
fn of_each_thing_only_the_lowest_level_of_detail_collides() {
    assert_eq!(named(&["Rock_LOD2", "rock_lod1", "Tree_LOD3", "Rock_LOD2.001"]).names(), ["rock_lod1", "Tree_LOD3"]);
    assert_eq!(named(&["Rock", "Rock_LOD1"]).names(), ["Rock"]);

    let imported = File::with_box(json!([
        {"name": "Near", "children": [1, 2], "extras": {"collision": "hull"}},
        {"name": "Rock_LOD0", "mesh": 0},
        {"name": "Rock_LOD1", "mesh": 0},
        {"name": "Far", "children": [4]},
        {"name": "Rock_LOD1", "mesh": 0, "children": [5]},
        {"name": "Rock_LOD2", "mesh": 0},
        {"name": "Tree_LOD0", "mesh": 0},
        {"name": "Tree_LOD1", "mesh": 0, "extras": {"collision": "hull"}},
        {"name": "LOD0", "children": [9]},
        {"name": "Wall", "mesh": 0},
        {"name": "LOD1", "children": [11]},
        {"name": "Wall", "mesh": 0},
    ]))
    .import();
    assert_eq!(imported.names(), ["Near/Rock_LOD0", "Far/Rock_LOD1", "Tree_LOD1", "LOD0/Wall"]);
    assert_eq!(imported.complaints(), []);
}

#[test]
fn marks_survive_when_gltfpack_moves_each_mesh_to_a_nameless_child() {
    let objects = [
        json!({"name": "Crate", "extras": {"collision_layer": "props"}}),
        json!({"name": "UCX_Crate_00"}),
        json!({"name": "Nav-navmesh"}),
        json!({"name": "Barrel-rigid"}),
        json!({"name": "Gate-col", "extras": {"collision_id": "gate"}}),
    ];
    let mut nodes = vec![json!({"mesh": 0, "scale": [0.5, 0.5, 0.5]}); objects.len()];
    for (holder, mut object) in objects.into_iter().enumerate() {
        object["children"] = json!([holder]);
        nodes.push(object);
    }
    let imported = File::with_box(nodes.into()).import();
    assert_eq!((imported.names(), imported.complaints()), (vec!["Crate", "Barrel-rigid/node", "gate"], vec![]));
    assert_eq!((&*imported.body("Crate").layer, imported.body("Barrel-rigid/node").motion), ("props", Motion::Dynamic));
}

#[test]
fn an_occluder_collides_and_mesh_data_takes_only_two_suffixes() {
    assert_eq!(named(&["Wall-occ", "Screen-occonly"]).names(), ["Wall-occ"]);
    let with_mesh_name = |name: &str| {
        let mut file = File::with_box(json!([{"name": "Floor", "mesh": 0}]));
        file.json["meshes"][0]["name"] = name.into();
        let imported = file.import();
        (
            imported.body("Floor").motion,
            matches!(imported.shape("Floor").geometry, Geometry::Hull(..)),
            imported.complaints(),
        )
    };
    assert_eq!(with_mesh_name("Slab-convcol"), (Motion::Static, true, vec![]));
    assert_eq!(with_mesh_name("Slab_rigid"), (Motion::Static, false, vec![Code::UnusedMark]));
}
