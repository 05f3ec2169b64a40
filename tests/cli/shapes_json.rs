//! Reading `.shapes.json` files.

use hullpack::{Motion, Ray, ShapeKind};
use serde_json::json;

use crate::sandbox::{Sandbox, codes};

#[test]
fn every_kind_and_every_setting_reaches_the_pack() {
    let sandbox = Sandbox::new();
    let corners = json!([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]);
    let taper = json!({"top_radius": 0.5, "bottom_radius": 1, "half_height": 1});
    let shapes = json!({
        "empty": {"empty": {}},
        "sphere": {"sphere": {"radius": 1}, "material": "ice", "density": 2, "user_data": u64::MAX},
        "box": {"box": {"half_extents": [1, 2, 3]}, "density": 0.5, "center_of_mass_offset": [0, -1, 0]},
        "capsule": {"capsule": {"radius": 1, "half_height": 2}},
        "cylinder": {"cylinder": {"radius": 1, "half_height": 2}},
        "tapered_capsule": {"tapered_capsule": taper},
        "tapered_cylinder": {"tapered_cylinder": taper},
        "triangle": {"triangle": {"points": [[0, 0, 0], [1, 0, 0], [0, 1, 0]]}},
        "plane": {"plane": {"normal": [0, 2, 0]}},
        "hull": {"hull": {"points": corners}},
        "mesh": {"mesh": {"vertices": corners, "triangles": [[0, 1, 2], [0, 3, 1]], "materials": ["ice", "mud"], "slots": [1, 0]}},
        "height_field": {"height_field": {"size": [4, 4], "heights": [[0, 0, 0], [1, 1, 1], [2, 2, null]]}},
        "compound": {"compound": {"children": [{"shape": "sphere", "name": "top", "translation": [0, 5, 0]}]}},
    });
    let body =
        json!({"name": "B", "shape": "box", "motion": "dynamic", "layer": "props", "mass": 3, "walkable": false});
    let bodies = json!([body, {"shape": "hull", "trigger": true}, {"shape": "hull"}]);
    sandbox.write("all.shapes.json", json!({"$schema": "x", "shapes": shapes, "bodies": bodies}).to_string());
    sandbox.cook("all.shapes.json --strict");

    let pack = sandbox.open("all.hpk");
    let shape = |name| pack.shape(name).unwrap();
    ShapeKind::ALL.iter().for_each(|&kind| assert_eq!(shape(kind.name()).kind(), kind));
    assert_eq!(shape("sphere").user_data(), u64::MAX);
    assert_eq!(shape("mesh").materials().map(|found| &*found.unwrap().name).collect::<Vec<_>>(), ["ice", "mud"]);
    assert_eq!((shape("box").mass_properties().mass(), shape("box").mass_properties().center().y), (24.0, -1.0));
    let depth = |name, x, z| shape(name).cast_ray(&Ray::new([x, 10.0, z], [0.0, -1.0, 0.0])).map(|hit| hit.distance);
    assert_eq!([depth("compound", 0.0, 0.0), depth("plane", 9.0, 9.0)], [Some(4.0), Some(10.0)]);
    assert_eq!([depth("height_field", -1.5, 1.0), depth("height_field", 1.5, 1.0)], [Some(8.5), None]);

    let bodies = pack.placements().unwrap();
    assert_eq!(bodies.iter().map(|body| body.name).collect::<Vec<_>>(), ["B", "hull", "hull#1"]);
    assert_eq!((bodies[0].motion, &*bodies[0].layer.name, bodies[0].mass), (Motion::Dynamic, "props", Some(3.0)));
    assert!(!bodies[0].walkable && bodies[1].trigger);
}

#[test]
fn one_run_reports_every_fault_with_its_line_and_the_nearest_word() {
    let sandbox = Sandbox::new();
    let text = r#"{"shapes": {
        "a": {"sphere": {
            "raduis": 1}},
        "b": {"sphere": {"radius": 1}, "empty": {}},
        "crate": {"box": {"half_extents": [1, -1, 1]}},
        "knot": {"compound": {"children": [{"shape": "loop"}]}},
        "loop": {"compound": {"children": [{"shape": "knot"}]}},
        "line": {"hull": {"points": [[0, 0, 0], [1, 0, 0]]}},
        "twin": {"empty": {}}, "twin": {"empty": {}}},
      "bodies": [{"name": "A", "shape": "crat"},
                 {"name": "B", "shape": "a", "motion": "dinamic"},
                 {"name": "C", "shape": "a", "rotation": [0, 90, 0, 0]}]}"#;
    sandbox.write("bad.shapes.json", text);
    let line = sandbox.run("check bad.shapes.json --json").exits(1).json();
    let found = line["diagnostics"].as_array().unwrap();
    let places: Vec<_> = found.iter().map(|found| json!([found["node"], found["code"], found["line"]])).collect();
    let expected = json!([
        ["a", "invalid-shapes-file", 3],
        ["b", "invalid-shapes-file", 4],
        ["loop", "compound-cycle", 7],
        ["A", "unknown-shape", 10],
        ["B", "invalid-shapes-file", 11],
        ["twin", "duplicate-name", null],
        ["crate", "invalid-shape", null],
        ["C", "invalid-transform", null],
        ["line", "degenerate-hull", null],
    ]);
    assert_eq!(json!(places), expected);
    let helps = [0, 3, 4].map(|at| found[at]["help"].as_str().unwrap().split('`').nth(1).unwrap());
    assert_eq!(helps, ["radius", "crate", "dynamic"]);
}

#[test]
fn faults_of_syntax_and_of_type_are_told_in_the_words_of_json() {
    let sandbox = Sandbox::new();
    for (text, words) in [
        (" ", "the file is empty"),
        (r#"{"shapes": {},}"#, "this is not JSON: trailing comma"),
        (r#"{"shapes": {"a": {"plane": {"normal": [0, 1, 0, 0]}}}}"#, "the array is too long"),
        (r#"{"shapes": {"a": {"sphere": {"radius": "1"}}}}"#, "expected a number"),
        (r#"{"bodies": [{"shape": "a", "position": [0, 0, 0]}]}"#, "unknown key `position`\n"),
        (r#"{"shapes": {"a": {"empty": {"size": 1}}}}"#, "unknown key `size`\n"),
    ] {
        sandbox.write("a.shapes.json", text);
        sandbox.run("check a.shapes.json").exits(1).says(words).says("a.shapes.json:1:");
    }
}

#[test]
fn whole_numbers_may_have_a_point_as_numeric_tools_write_them() {
    let sandbox = Sandbox::new();
    let id = |triangle: serde_json::Value| {
        let mesh = json!({"vertices": [[0, 0, 0], [0, 0, 1], [1, 0, 0]], "triangles": [triangle]});
        sandbox.write("a.shapes.json", json!({"shapes": {"a": {"mesh": mesh, "user_data": triangle[2]}}}).to_string());
        sandbox.cook("a.shapes.json")["id"].clone()
    };
    assert_eq!(id(json!([0.0, 1.0, 2.0])), id(json!([0, 1, 2])));
}

#[test]
fn the_order_of_keys_leaves_the_id_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("ab.shapes.json", r#"{"shapes": {"a": {"empty": {}}, "b": {"sphere": {"radius": 1}}}}"#);
    sandbox.write("ba.shapes.json", r#"{"shapes": {"b": {"sphere": {"radius": 1.0}}, "a": {"empty": {}}}}"#);
    let line = sandbox.cook("ab.shapes.json");
    assert_eq!(line["id"], sandbox.cook("ba.shapes.json")["id"]);
    assert_eq!(codes(&line, "warning"), ["no-bodies"]);
}
