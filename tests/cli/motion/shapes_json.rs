//! The same things in `.shapes.json`, and what `inspect` and `diff` say of them.

use hullpack::joint::{Axis, Constraint};

use super::*;

fn yard(joints: Value) -> Value {
    let halves =
        json!([{"shape": "cube", "name": "left"}, {"shape": "cube", "name": "right", "translation": [1, 0, 0]}]);
    json!({
        "shapes": {"cube": {"box": {"half_extents": [0.5, 0.5, 0.5]}}, "pair": {"compound": {"children": halves}}},
        "bodies": [{"name": "Post", "shape": "cube"}, {"name": "Door", "shape": "pair", "motion": "dynamic", "rotation": QUARTER}],
        "joints": joints,
    })
}

fn cook(source: &Value) -> Cooked {
    Cooked::new("level.shapes.json", source, "")
}

#[test]
fn each_short_form_is_the_constraint_of_its_name() {
    let bodies = json!([null, "Door"]);
    let pack = cook(&yard(json!([
        {"bodies": bodies, "fixed": {}, "break_force": 70},
        {"bodies": bodies, "hinge": {"axis": "y", "min": 0, "max": 1.5}},
        {"bodies": bodies, "slider": {"axis": "x", "max": 2}, "scale": [-1, 1, 1]},
        {"bodies": bodies, "ball": {}, "collides": true},
        {"bodies": bodies, "rope": {"length": 3}, "translation": [0, 3, 0], "second_frame": {"translation": [0, 1, 0]}},
    ])))
    .pack(&[]);
    let joints = pack.joints().unwrap();
    let expected = [
        ("Door", Constraint::fixed().with_break_force(70.0)),
        ("Door#1", Constraint::hinge(Axis::Y, 0.0..=1.5)),
        ("Door#2", Constraint::slider(Axis::X, -2.0..)),
        ("Door#3", Constraint::ball().with_collision(true)),
        ("Door#4", Constraint::rope(3.0)),
    ];
    assert_eq!(Vec::from_iter(joints.iter().map(|joint| (joint.name, joint.constraint.clone()))), expected);
    assert_eq!(joints[4].frames.map(|frame| frame.translation.y), [3.0, 1.0]);
}

#[test]
fn faults_are_refused_by_name() {
    for (joint, code) in [
        (json!({"bodies": ["Door", "Door"], "ball": {}}), "invalid-joint"),
        (json!({"bodies": [null, null], "ball": {}}), "invalid-joint"),
        (json!({"bodies": [null, "Dor"], "ball": {}}), "unknown-body"),
        (json!({"bodies": [null, "Door"], "rope": {"length": -1}}), "invalid-joint"),
        (json!({"bodies": [null, "Door"], "ball": {}, "rotation": [0, 0, 0, 0]}), "invalid-transform"),
        (json!({"bodies": [null, "Door"], "ball": {}, "fixed": {}}), "invalid-shapes-file"),
        (json!({"bodies": [null, "Door"]}), "invalid-shapes-file"),
    ] {
        let mut file = yard(json!([joint]));
        file["joints"][0]["name"] = json!("Hinge");
        cook(&file).assert_refused(code, "Hinge");
    }
    for (key, value, code) in [
        ("part_layers", json!({"middle": "soft"}), "unknown-part"),
        ("linear_damping", json!(-1), "invalid-value"),
        ("inertia_axes", json!([0, 0, 0, 1]), "invalid-shapes-file"),
    ] {
        let mut file = yard(json!([]));
        file["bodies"][1][key] = value;
        cook(&file).assert_refused(code, "Door");
    }
}

#[test]
fn a_static_body_with_a_velocity_gets_a_warning() {
    let mut file = yard(json!([]));
    file["bodies"][0]["linear_velocity"] = json!([1, 0, 0]);
    assert_eq!(body(&cook(&file).pack(&["unused-mark"]), "Post").velocity(), hullpack::Velocity::ZERO);
}

#[test]
fn inspect_and_diff_know_all_of_it() {
    let limits =
        json!([{"type": "linear", "axes": ["x", "z"], "min": null, "max": 0.1, "stiffness": 50.0, "damping": 2.0}]);
    let drives = json!([{
        "type": "angular", "axis": "y", "mode": "acceleration", "position": 0.0, "velocity": 1.5, "stiffness": 0.0,
        "damping": 4.0, "max_force": null,
    }]);
    let mut file = yard(json!([{"name": "Hinge", "bodies": ["Post", "Door"], "limits": limits, "drives": drives}]));
    file["prefabs"] = json!({"Gate": {"bodies": file["bodies"], "joints": file["joints"]}});
    let before = cook(&file);
    let inspected = before.sandbox.run("inspect level.hpk --json").exits(0).json();
    for joint in [&inspected["joints"][0], &inspected["prefabs"][0]["joints"][0]] {
        assert_eq!(
            [&joint["bodies"], &joint["limits"], &joint["drives"]],
            [&json!(["Post", "Door"]), &limits, &drives]
        );
    }

    let door = &mut file["bodies"][1];
    (door["linear_velocity"], door["inertia"]) = (json!([0, 0, 2]), json!([1, null, 2]));
    door["part_layers"] = json!({"left": "default", "right": "soft"});
    file["joints"][0]["translation"] = json!([0, 1, 0]);
    file["prefabs"]["Gate"]["joints"][0]["bodies"][0] = Value::Null;
    let after = cook(&file).sandbox;
    after.write("old.hpk", before.sandbox.read("level.hpk"));
    let (summary, differences) = (after.run("inspect level.hpk").stdout, after.run("diff old.hpk level.hpk").stdout);
    for words in ["1 limit, 1 drive", "part_layers.right", "[1.0,null,2.0]"] {
        assert!(summary.contains(words), "{words:?} is not in:\n{summary}");
    }
    for words in [
        "joints: 1 moved",
        "linear_velocity: [0.0,0.0,0.0] -> [2.0,0.0,0.0]",
        "tuning.inertia: null -> [1.0,null,2.0]",
        r#"part_layers.right: null -> "soft""#,
        r#"joints.Hinge.bodies: ["Post","Door"] -> [null,"Door"]"#,
    ] {
        assert!(differences.contains(words), "{words:?} is not in:\n{differences}");
    }
    assert!(!differences.contains("part_layers.left") && !differences.contains("gravity"), "{differences}");
}
