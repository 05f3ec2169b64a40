//! The KHR and OMI extensions.

use super::*;
use crate::{Combine, Layer, Motion};

fn khr(name: &str, physics: Value) -> Value {
    json!({"name": name, "extensions": {"KHR_physics_rigid_bodies": physics}})
}

fn khr_file(nodes: Value, root: Value) -> File {
    let mut file = File::with_box(nodes);
    let shapes = json!([{"type": "sphere"}, {"type": "cylinder", "cylinder": {"radiusTop": 0}}]);
    file.json["extensions"] = json!({"KHR_implicit_shapes": {"shapes": shapes}, "KHR_physics_rigid_bodies": root});
    file
}

#[test]
fn colliders_under_one_motion_are_one_body_and_its_trigger_is_another() {
    let ball = json!({"geometry": {"shape": 0}, "physicsMaterial": 0});
    let nodes = json!([
        khr("Cart", json!({"motion": {"mass": 40}, "trigger": {"geometry": {"shape": 1}}})),
        khr("Wheel", json!({"collider": ball})),
        khr("Bed", json!({"collider": {"geometry": {"mesh": 0, "convexHull": true}}})),
        {"name": "Decor-col", "mesh": 0},
    ]);
    let material = json!({"name": "Rubber", "dynamicFriction": 0.75, "restitution": 0.5, "frictionCombine": "maximum"});
    let mut file = khr_file(nodes, json!({"physicsMaterials": [material]}));
    file.json["nodes"][0]["children"] = json!([1, 2]);
    let imported = file.import();

    assert_eq!(imported.names(), ["Cart", "Cart#trigger"]);
    assert_eq!((imported.body("Cart").motion, imported.body("Cart").mass), (Motion::Dynamic, Some(40.0)));
    let [wheel, bed] = imported.parts("Cart") else { panic!("expected two parts") };
    assert_eq!((wheel.name.as_str(), bed.name.as_str()), ("Wheel", "Bed"));
    assert_eq!(imported.description.shapes[wheel.shape.0].materials, [Some("Rubber".to_owned())]);
    let rubber = &imported.description.materials["Rubber"];
    assert_eq!((rubber.friction, rubber.restitution, rubber.friction_combine), (0.75, 0.5, Combine::Maximum));
    assert!(imported.body("Cart#trigger").trigger);
    let cone = Primitive::TaperedCylinder { top_radius: 0.0, bottom_radius: 0.25, half_height: 0.25 };
    assert_eq!(imported.primitive("Cart#trigger"), cone);
    assert_eq!(imported.complaints(), [Code::UnusedMark]);
}

#[test]
fn filters_become_layers_that_give_the_same_pairs() {
    let filters = json!([
        {"collisionSystems": ["a"]},
        {"collisionSystems": ["a", "b"], "notCollideWithSystems": ["c"]},
        {"collisionSystems": ["c"], "collideWithSystems": ["a"]},
        {"collisionSystems": ["a"], "notCollideWithSystems": ["b"]},
    ]);
    let node = |i: usize| khr(&i.to_string(), json!({"collider": {"geometry": {"shape": 0}, "collisionFilter": i}}));
    let imported = khr_file((0..4).map(node).collect(), json!({"collisionFilters": filters})).import();
    let layer = |i: usize| -> &Layer { &imported.description.layers[&imported.body(&i.to_string()).layer] };
    let pairs = [0, 1, 2, 3].map(|a| [0, 1, 2, 3].map(|b| u8::from(layer(a).collides_with(layer(b)))));
    assert_eq!(pairs, [[1, 1, 1, 1], [1, 1, 0, 0], [1, 0, 0, 1], [1, 0, 1, 1]]);
}

#[test]
fn a_geometry_node_brings_its_descendants() {
    let nodes = json!([
        khr("Wall", json!({"collider": {"geometry": {"node": 1}}})),
        {"mesh": 0, "children": [2]},
        {"mesh": 0, "translation": [10, 0, 0]},
    ]);
    let corners = khr_file(nodes, json!({})).import().corners("Wall");
    assert_eq!(corners.len(), 24);
    assert_eq!(corners.as_flattened().iter().map(|corner| corner[0]).fold(0.0, f32::max), 11.0);
}

#[test]
fn each_omi_generation_gives_the_same_capsule() {
    let body = json!({"OMI_physics_body": {"collider": {"shape": 0, "physicsMaterial": -1}}});
    let listed = |shape: Value| json!({"OMI_physics_shape": {"shapes": [shape]}});
    let flat = json!({"type": "capsule", "height": 3, "radius": 0.5});
    for (root, node) in [
        (
            listed(json!({"type": "capsule", "capsule": {"height": 2, "radiusTop": 0.5, "radiusBottom": 0.5}})),
            body.clone(),
        ),
        (listed(json!({"type": "capsule", "capsule": {"height": 3, "radius": 0.5}})), body),
        (listed(flat.clone()), json!({"OMI_physics_shape": {"shape": 0}, "OMI_physics_body": {"type": "static"}})),
        (json!({"OMI_collider": {"colliders": [flat]}}), json!({"OMI_collider": {"collider": 0}})),
    ] {
        let mut file = File::with_box(json!([{"extensions": node}]));
        file.json["extensions"] = root;
        assert_eq!(file.import().primitive("node"), Primitive::Capsule { radius: 0.5, half_height: 1.0 });
    }
}

#[test]
fn a_body_in_no_system_passes_every_list_of_systems() {
    let collider =
        |name, filter: Value| khr(name, json!({"collider": {"geometry": {"shape": 0}, "collisionFilter": filter}}));
    let mut nodes = json!([
        collider("Floor", json!(0)),
        collider("Ball", json!(-1)),
        collider("Named", json!(-1)),
        collider("Other", json!(1))
    ]);
    nodes[2]["extras"] = json!({"collision_layer": "props"});
    let filters = json!([{"collisionSystems": ["a"], "collideWithSystems": ["a"]}, {"collisionSystems": ["b"]}]);
    let imported = khr_file(nodes, json!({"collisionFilters": filters})).import();
    let floor = &imported.description.layers["a"];
    let meets = ["Ball", "Named", "Other"].map(|body| floor.collides_with(&Layer::new(&imported.body(body).layer)));
    assert_eq!(meets, [true, true, false]);
}

#[test]
fn what_godot_really_writes_is_read() {
    let body = json!({"motion": {}, "collider": {"shape": 0, "collisionFilter": 0}});
    let mut file = File::with_box(json!([{"name": "Mat", "extensions": {"OMI_physics_body": body}}]));
    file.json["extensionsRequired"] =
        json!(["KHR_node_visibility", "GODOT_single_root", "ADOBE_materials_thin_transparency"]);
    file.json["extensions"] = json!({
        "OMI_physics_shape": {"shapes": [{"type": "box", "box": {"size": [2, 0, 2]}}]},
        "OMI_physics_body": {"collisionFilters": [{"collisionSystems": ["a"], "collideWithSystems": []}]},
    });
    let imported = file.import();
    assert_eq!((imported.complaints(), imported.body("Mat").motion), (vec![], Motion::Dynamic));
    assert!(matches!(imported.shape("Mat").geometry, Geometry::Hull(..)));
    assert!(imported.description.layers["a"].collides_with(&Layer::new("anything")));
}
