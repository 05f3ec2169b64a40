//! Small files that would expand, and names that nearly match.

use serde_json::{Value, json};

use crate::level::Level;
use crate::sandbox::{Sandbox, codes};

fn check(level: &Value, config: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("level.shapes.json", level.to_string());
    sandbox.write("hullpack.toml", config);
    sandbox.run("check level.shapes.json --json --no-cache --jobs 100000").json()
}

/// A hill of 5,000 triangles, turned differently `count` times under a parent with an uneven scale.
fn sheared_hills(count: u32) -> Value {
    let (sandbox, level) = (Sandbox::new(), Level::new(1, 50));
    let mut gltf: Value = serde_json::from_str(&level.json(Some("level.bin"))).unwrap();
    let hill = |at: u32| json!({"mesh": 0, "rotation": hullpack::glam::DQuat::from_rotation_y(0.1 + f64::from(at) * 1e-4).to_array()});
    let parent = json!({"name": "Hills", "scale": [1.2, 1, 1], "children": Vec::from_iter(1..=count)});
    gltf["nodes"] = [parent].into_iter().chain((0..count).map(hill)).collect();
    sandbox.write("level.gltf", gltf.to_string());
    sandbox.write("level.bin", level.buffer());
    sandbox.run("check level.gltf --json --no-cache").json()
}

#[test]
fn shear_that_multiplies_a_mesh_is_reported_and_over_the_limit_nothing_is_baked() {
    assert!(codes(&sheared_hills(3), "warning").is_empty());
    let many = sheared_hills(42);
    assert_eq!(codes(&many, "warning"), ["baked-copies"]);
    assert!(many["diagnostics"][0]["node"].as_str().unwrap().starts_with("Hills/"));
    let too_many = sheared_hills(10_001);
    assert_eq!((codes(&too_many, "error"), too_many["triangles"].as_u64()), (vec!["over-limit"], Some(0)));
}

#[test]
fn compounds_that_double_are_refused_once() {
    let mut shapes = json!({"s0": {"sphere": {"radius": 1}}});
    for level in 1..=30 {
        let half = json!({"shape": format!("s{}", level - 1)});
        shapes[format!("s{level}")] = json!({"compound": {"children": [half, half]}});
    }
    assert_eq!(codes(&check(&json!({"shapes": shapes, "bodies": [{"shape": "s30"}]}), ""), "error"), ["over-limit"]);
}

#[test]
fn a_near_miss_is_a_warning_and_a_copy_of_a_material_takes_its_values() {
    let config = "[materials.Ice]\nfriction = 0.05\n[layers.debris]\nignores = ['debris', 'player']";
    let level = |material: &str, layer: &str| json!({"shapes": {"s": {"sphere": {"radius": 1}, "material": material}}, "bodies": [{"shape": "s", "layer": layer}]});
    let count = |material, layer| codes(&check(&level(material, layer), config), "warning").len();
    assert_eq!(
        [count("ice", "debri"), count("Mud", "Player"), count("Ice.001", "player"), count("Mud", "props")],
        [2, 1, 0, 0]
    );

    let sandbox = Sandbox::new();
    sandbox.write("level.shapes.json", level("Ice.001", "debris").to_string());
    sandbox.write("hullpack.toml", config);
    sandbox.cook("level.shapes.json");
    let pack = sandbox.open("level.hpk");
    assert_eq!(
        Vec::from_iter(pack.materials().map(|material| (&*material.name, material.friction))),
        [("Ice.001", 0.05)]
    );
}
