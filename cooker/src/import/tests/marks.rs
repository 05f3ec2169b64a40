//! Names, custom properties, and the shapes that are fitted for them.

use glam::{Quat, vec3};

use super::*;
use crate::Motion;

#[test]
fn a_rule_beats_a_property_which_beats_a_name_and_the_nearest_wins() {
    let mut file = File::with_box(json!([
        {"name": "Room", "children": [1, 2, 3], "extras": {"collision": " Decom pose", "collision_layer": "room"}},
        {"name": "Inherits-col", "mesh": 0},
        {"name": "Own-col", "mesh": 0, "extras": {"collision": "hull", "collision_walkable": 0, "collision_id": "own"}},
        {"name": "Ruled", "mesh": 0, "extras": {"collision": "hull"}},
    ]));
    file.config = "[[rule]]\nnodes = '*Ruled'\ncollision = 'sphere'\n[[rule]]\nnodes = 'Room/R*'\ncollision = 'box'\n\
                   [[rule]]\nnodes = 'Room'\nhull_points = 12"
        .into();
    let imported = file.import();
    assert!(matches!(imported.shape("Room/Inherits-col").geometry, Geometry::Decomposed(..)));
    assert!(matches!(imported.shape("own").geometry, Geometry::Hull(_, settings) if settings.max_points == 12));
    assert_eq!((imported.body("own").walkable, imported.body("own").layer.as_str()), (false, "room"));
    assert_eq!(imported.primitive("Room/Ruled"), Primitive::Box { half_extents: vec3(1.0, 2.0, 3.0) });
}

#[test]
fn a_godot_suffix_opts_in_and_the_warning_names_its_cause() {
    let imported = File::with_box(json!([
        {"name": "Floor", "mesh": 0},
        {"name": "Crate-rigid.001", "mesh": 0},
        {"name": "Guides-noimp", "children": [3]},
        {"name": "Guide-col", "mesh": 0},
        {"name": "Zone", "mesh": 0, "extras": {"collision_trigger": true}},
    ]))
    .import();
    assert_eq!(imported.names(), ["Crate-rigid.001", "Zone"]);
    assert_eq!(imported.body("Crate-rigid.001").motion, Motion::Dynamic);
    assert!(matches!(imported.shape("Zone").geometry, Geometry::Hull(..)));
    assert_eq!(imported.complaints(), [Code::UnmarkedMeshes]);
    assert!(["`Floor`", "`Crate-rigid.001`"].iter().all(|name| imported.diagnostics[0].message.contains(name)));
}

#[test]
fn unreal_pieces_replace_the_mesh_that_they_name_and_stay_where_they_stand() {
    let imported = File::with_box(json!([
        {"name": "Crate", "mesh": 0},
        {"name": "Crate.001", "mesh": 0, "translation": [5, 0, 0], "scale": [-2, 2, 2],
         "extras": {"collision_layer": "props"}},
        {"name": "UCX_Crate_00.001", "mesh": 0, "translation": [7, 1, 0]},
        {"name": "UBX_Crate_01.001", "mesh": 0},
        {"name": "USP_Nothing", "mesh": 0},
    ]))
    .import();
    assert_eq!(imported.names(), ["Crate", "Crate.001", "USP_Nothing"]);
    assert_eq!(imported.body("Crate.001").layer, "props");
    let [hull, _] = imported.parts("Crate.001") else { panic!("expected two pieces") };
    assert_eq!(
        imported.world("Crate.001") * hull.transform.to_affine(),
        DAffine3::from_translation([7.0, 1.0, 0.0].into())
    );
}

#[test]
fn misspelt_properties_get_the_nearest_word() {
    let imported =
        File::with_box(json!([{"mesh": 0, "extras": {"collision": "hul", "colision_layer": "a", "colour": 1}}]))
            .import();
    let help: Vec<_> = imported.diagnostics.iter().map(|found| found.help.split('?').next().unwrap()).collect();
    assert_eq!(help, ["Did you mean `collision_layer`", "Did you mean `hull`"]);
}

fn fitted(kind: &str, mesh: &TriangleMesh) -> (Geometry, DAffine3) {
    let mut file = File::new();
    file.mesh(mesh);
    file.json["nodes"] = json!([{"mesh": 0, "extras": {"collision": kind}}]);
    let imported = file.import();
    assert_eq!(imported.complaints(), []);
    let child = &imported.parts("node")[0];
    (imported.description.shapes[child.shape.0].geometry.clone(), child.transform.to_affine())
}

#[test]
fn a_primitive_is_recovered_after_its_transform_was_applied() {
    let (turn, offset) = (Quat::from_rotation_x(0.4) * Quat::from_rotation_z(0.9), vec3(3.0, 1.0, -2.0));
    for (kind, original) in [
        ("box", Primitive::Box { half_extents: vec3(1.0, 2.0, 0.5) }),
        ("sphere", Primitive::Sphere { radius: 2.0 }),
        ("capsule", Primitive::Capsule { radius: 0.5, half_height: 1.0 }),
        ("cylinder", Primitive::Cylinder { radius: 2.0, half_height: 0.25 }),
    ] {
        let (geometry, pose) = fitted(kind, &tessellated(original, |vertex| turn * vertex + offset));
        let Geometry::Primitive(found) = geometry else { panic!("{kind} gave no primitive") };
        assert!(
            (found.mass_properties().volume() / original.mass_properties().volume() - 1.0).abs() < 1e-4,
            "{found:?}"
        );
        assert!(pose.translation.as_vec3().abs_diff_eq(offset, 1e-4), "{kind}");
    }
}

#[test]
fn a_height_field_matches_its_grid_whichever_way_the_cells_are_split() {
    let height = |x: f32, z: f32| x * z + x;
    let vertices: Vec<_> =
        (0..6).map(|i| ((i % 3) as f32, (i / 3 * 4) as f32)).map(|(x, z)| vec3(x, height(x, z), z)).collect();
    for (triangles, middle) in
        [([[0, 3, 4], [0, 4, 1], [1, 4, 5], [1, 5, 2]], 2.5), ([[0, 3, 1], [1, 3, 4], [1, 4, 2], [2, 4, 5]], 0.5)]
    {
        let (geometry, pose) = fitted("Height Field", &TriangleMesh::new(vertices.clone(), triangles));
        let Geometry::HeightField(field) = geometry else { panic!("expected a height field") };
        let (columns, rows) = (field.columns, 6 / field.columns);
        let sample = |i: usize| {
            let share =
                glam::vec2((i % columns) as f32 / (columns - 1) as f32, (i / columns) as f32 / (rows - 1) as f32);
            let flat = (share - 0.5) * field.size;
            pose.transform_point3(vec3(flat.x, field.heights[i], flat.y).as_dvec3()).as_vec3()
        };
        assert!((0..6).all(|i| vertices.contains(&sample(i))));
        let mut diagonals =
            [0, if columns == 3 { 1 } else { 2 }].into_iter().map(|i| (sample(i) + sample(i + columns + 1)) / 2.0);
        assert!(diagonals.any(|point| point == vec3(0.5, middle, 2.0)));
    }
    let cube = File::with_box(json!([{"mesh": 0, "extras": {"collision": "height_field"}}]));
    assert_eq!(cube.import().complaints(), [Code::NotAHeightField]);
}

#[test]
fn an_empty_is_the_primitive_that_it_is_marked_as_but_not_one_that_passes_down() {
    let mut file = File::with_box(json!([
        {"name": "Zone", "scale": [2, 1, 3], "extras": {"collision": "box", "collision_trigger": true}},
        {"name": "Pill", "scale": [2, 0.5, -0.5], "extras": {"collision": "capsule"}},
        {"name": "Props", "children": [3, 4], "extras": {"collision": "box"}},
        {"name": "Crate", "mesh": 0},
        {"name": "Socket"},
        {"name": "Goal"},
        {"name": "GoalCamera", "camera": 0},
    ]));
    file.config = "[[rule]]\nnodes = 'Goal*'\ncollision = 'sphere'".into();
    let imported = file.import();
    assert_eq!((imported.names(), imported.complaints()), (vec!["Zone", "Pill", "Props/Crate", "Goal"], vec![]));
    assert_eq!(imported.primitive("Zone"), Primitive::Box { half_extents: Vec3::ONE });
    assert_eq!(imported.primitive("Pill"), Primitive::Capsule { radius: 1.0, half_height: 3.0 });
    let pill = imported.world("Pill");
    assert!(pill.transform_point3(glam::DVec3::Y * 4.0).abs().abs_diff_eq(glam::DVec3::X * 2.0, 1e-9));
    assert!(imported.body("Pill").transform.scale.abs().abs_diff_eq(glam::DVec3::splat(0.5), 1e-9));
}

#[test]
fn a_render_material_removes_or_renames_its_faces_and_the_rest_keep_their_indices() {
    let mut file = File::new();
    let strip = |file: &mut File, height: f32, material: usize| {
        let positions = file.accessor(5126, "VEC3", &QUAD.map(|[x, _, z]| [x, height, z]));
        json!({"attributes": {"POSITION": positions}, "mode": 5, "material": material})
    };
    let (leaves, bark) = (strip(&mut file, 9.0, 0), strip(&mut file, 0.0, 1));
    file.json["meshes"] = json!([{"primitives": [leaves, bark]}, {"primitives": [leaves]}]);
    file.json["materials"] =
        json!([{"extras": {"collision": "none"}}, {"name": "Bark_2k", "extras": {"collision_material": "wood"}}]);
    file.json["nodes"] = json!([
        {"name": "Tree", "mesh": 0},
        {"name": "Stump", "mesh": 0, "extras": {"collision": "hull"}},
        {"name": "Bush", "mesh": 1},
    ]);
    let imported = file.import();
    assert_eq!((imported.names(), imported.diagnostics.len()), (vec!["Tree", "Stump"], 0));
    assert_eq!(imported.corners("Tree")[..3], [[QUAD[0]; 3], [QUAD[0]; 3], [QUAD[0], QUAD[1], QUAD[2]]]);
    assert_eq!(imported.shape("Tree").materials, [Some("wood".to_owned())]);
    assert!(
        matches!(&imported.shape("Stump").geometry, Geometry::Hull(points, _) if points.iter().all(|it| it.y == 0.0))
    );
}

#[test]
fn a_height_field_may_be_upright_only_in_the_world() {
    let upright: Vec<_> = (0..9_u8).map(|i| vec3((i % 3).into(), f32::from(i * i % 5), (i / 3 * 2).into())).collect();
    let cells = [0, 1, 3, 4].map(|i| [[i, i + 3, i + 4], [i, i + 4, i + 1]]);
    let quarter = std::f32::consts::FRAC_PI_2;
    for turn in [
        Quat::from_rotation_x(-quarter),
        Quat::from_rotation_x(quarter),
        Quat::from_rotation_z(quarter),
        Quat::from_rotation_z(0.5),
    ] {
        let mut file = File::new();
        file.mesh(&TriangleMesh::new(upright.iter().map(|&vertex| turn.inverse() * vertex), cells.as_flattened()));
        file.json["nodes"] = json!([{"mesh": 0, "rotation": turn.to_array(), "extras": {"collision": "height_field"}}]);
        let imported = file.import();
        assert_eq!(imported.complaints(), [], "{turn}");
        let child = &imported.parts("node")[0];
        let Geometry::HeightField(field) = &imported.description.shapes[child.shape.0].geometry else {
            panic!("no field")
        };
        let place = imported.world("node") * child.transform.to_affine();
        assert!(place.transform_vector3(glam::DVec3::Y).y > 0.999, "{turn}");
        let is_a_vertex = |sample: Vec3| {
            upright.iter().any(|it| it.as_dvec3().distance(place.transform_point3(sample.into())) < 1e-4)
        };
        assert!(field.vertices().count() == 9 && field.vertices().all(is_a_vertex), "{turn}");
    }
}

#[test]
fn each_copy_of_a_prop_keeps_a_level_of_detail_and_its_own_pieces() {
    let far = [9, 0, 0];
    let imported = File::with_box(json!([
        {"name": "Rock_LOD0", "mesh": 0},
        {"name": "Rock_LOD1", "mesh": 0, "extras": {"collision": "hull"}},
        {"name": "Rock_LOD0.001", "mesh": 0, "translation": far},
        {"name": "Rock_LOD1.001", "mesh": 0, "translation": far},
        {"name": "Crate", "mesh": 0},
        {"name": "Crate", "mesh": 0, "translation": far},
        {"name": "UCX_Crate", "mesh": 0},
        {"name": "UCX_Crate", "mesh": 0, "translation": far},
    ]))
    .import();
    assert_eq!(imported.names(), ["Rock_LOD1", "Rock_LOD0.001", "Crate", "Crate#1"]);
    assert_eq!([imported.parts("Crate").len(), imported.parts("Crate#1").len()], [1, 1]);
}

#[test]
fn a_property_on_a_piece_beats_what_its_mesh_inherits() {
    let imported = File::with_box(json!([
        {"name": "Level", "children": [1, 2], "extras": {"collision_layer": "level"}},
        {"name": "Crate", "mesh": 0},
        {"name": "UCX_Crate", "mesh": 0, "extras": {"collision_layer": "props"}},
    ]))
    .import();
    assert_eq!(imported.body("Level/Crate").layer, "props");
}

#[test]
fn an_object_that_is_spread_over_unnamed_children_moves_as_one_and_a_flat_volume_is_reported() {
    let imported = File::with_box(json!([
        {"name": "Box-rigid", "children": [1, 2]},
        {"mesh": 0},
        {"mesh": 0, "translation": [2, 0, 0]},
        {"name": "Zone", "scale": [3, 2, 0], "extras": {"collision": "box"}},
    ]))
    .import();
    assert_eq!((imported.names(), imported.parts("Box-rigid").len()), (vec!["Box-rigid"], 2));
    assert_eq!(imported.complaints(), [Code::ZeroScale]);
}
