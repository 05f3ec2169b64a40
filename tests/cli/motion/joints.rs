//! The joints of glTF files.

use base64::Engine;
use hullpack::joint::{Axes, Axis, Constraint, Drive, DriveMode, Limit};

use super::*;

fn pin() -> Value {
    json!({"physicsJoints": [{"limits": [{"linearAxes": [0, 1, 2], "min": 0, "max": 0}]}]})
}

fn joint_to(node: usize) -> Value {
    json!({"joint": {"connectedNode": node, "joint": 0}})
}

/// A static post with the joint below it, and a dynamic door with the other end below it.
fn door(root: Value) -> Value {
    let nodes = json!([
        node("Post", json!({"collider": cube()}), json!({"children": [1], "translation": [4, 0, 0]})),
        node("Hinge", joint_to(3), json!({"translation": [0.5, 0, 0]})),
        node("Door", json!({"collider": cube(), "motion": {}}), json!({"children": [3], "translation": [5, 0, 0]})),
        {"name": "Knuckle", "translation": [-0.5, 0, 0]},
    ]);
    scene(nodes, root)
}

/// Puts the post and the door under one node.
fn housed(mut file: Value, mut house: Value) -> Value {
    (house["name"], house["children"]) = (json!("House"), json!([0, 2]));
    file["nodes"].as_array_mut().unwrap().push(house);
    file
}

#[test]
fn limits_and_drives_arrive_as_they_were_written() {
    let limits = json!([
        {"linearAxes": [2, 0], "max": 0.25},
        {"linearAxes": [0], "min": -1, "stiffness": 40},
        {"angularAxes": [1], "min": 0.5, "max": 0.5, "stiffness": 7, "damping": 2},
    ]);
    let drives = json!([
        {"type": "angular", "mode": "acceleration", "axis": 1, "velocityTarget": 1.5, "damping": 3},
        {"type": "linear", "mode": "force", "axis": 0, "positionTarget": 2, "stiffness": 9, "maxForce": 80},
    ]);
    let mut file = door(json!({"physicsJoints": [{"limits": limits, "drives": drives}]}));
    file["nodes"][1]["extensions"][KHR]["joint"]["enableCollision"] = json!(true);
    file["nodes"][1]["extras"] = json!({"collision_id": "gate", "collision_break_force": 500});
    let cooked = Cooked::gltf(&file, "[[rule]]\nnodes = 'Post'\ncollision_break_torque = 60");
    let pack = cooked.pack(&[]);

    let expected = Constraint::free()
        .with_limit(Limit::linear(Axis::X | Axis::Z, ..=0.25))
        .with_limit(Limit::linear(Axis::X, -1.0..).with_spring(40.0, 0.0))
        .with_limit(Limit::angular(Axis::Y, 0.5..=0.5).with_spring(7.0, 2.0))
        .with_drive(Drive::angular(Axis::Y).with_mode(DriveMode::Acceleration).with_velocity(1.5, 3.0))
        .with_drive(Drive::linear(Axis::X).with_position(2.0, 9.0).with_max_force(80.0));
    let [joint] = &pack.joints().unwrap()[..] else { panic!("expected one joint") };
    assert_eq!(joint.constraint, expected.with_collision(true).with_break_force(500.0).with_break_torque(60.0));
    assert_eq!((joint.name, ends(&pack)), ("gate", vec![[Some("Post"), Some("Door")]]));
    joint.frames.iter().for_each(|frame| assert_near(frame.translation, [4.5, 0.0, 0.0]));

    let explained = cooked.sandbox.run("explain level.gltf gate").exits(0).stdout;
    assert!(explained.contains("is the joint `gate`") && explained.contains("collision_break_torque"), "{explained}");
}

#[test]
fn a_mirrored_joint_allows_the_mirror_image_of_each_motion() {
    let limits = json!([{"linearAxes": [0], "min": 1, "max": 2}, {"angularAxes": [2], "min": 0.25, "max": 0.5}]);
    for scale in [[1, 1, 1], [-3, 3, 3], [2, -2, 2], [-1, -1, 1], [-1, -1, -1]] {
        let house = json!({"scale": scale, "rotation": [0.1, 0.7, 0.1, 0.7]});
        let file = housed(door(json!({"physicsJoints": [{"limits": limits}]})), house.clone());
        let pack = Cooked::gltf(&file, "").pack(&[]);
        let joint = &pack.joints().unwrap()[0];
        let (slide, turn, frame) = (joint.constraint.limits[0], joint.constraint.limits[1], joint.frames[0]);
        let world = |local: DVec3| matrix(&house).transform_vector3(local).normalize();

        assert_near(frame.translation, matrix(&house).transform_point3(DVec3::X * 4.5));
        assert_near(frame.rotation * DVec3::X * f64::from(slide.min + slide.max), world(DVec3::X) * 3.0);
        let turned = DQuat::from_axis_angle(frame.rotation * DVec3::Z, turn.max.into()) * world(DVec3::X);
        assert_near(turned, world(DQuat::from_rotation_z(0.5) * DVec3::X));
        assert_eq!((joint.frames[1].rotation, frame.scale), (frame.rotation, DVec3::ONE));
    }
}

#[test]
fn a_joint_with_one_mirrored_end_starts_at_rest() {
    for (mirrored, scale) in [(1, [1, -1, 1]), (3, [-1, 1, 1]), (3, [1, 1, -1])] {
        let mut file = door(pin());
        file["nodes"][mirrored]["scale"] = json!(scale);
        let [first, second] = Cooked::gltf(&file, "").pack(&[]).joints().unwrap()[0].frames;
        assert!(first.rotation.angle_between(second.rotation) < 1e-6, "{first:?} {second:?}");
    }
}

#[test]
fn an_uneven_scale_moves_a_frame_and_does_not_turn_it() {
    let (mut file, turn) = (door(pin()), DQuat::from_rotation_z(0.7));
    file["nodes"][2]["scale"] = json!([1, 5, 1]);
    [1, 3].into_iter().for_each(|end| file["nodes"][end]["rotation"] = json!(turn.to_array()));
    for frame in Cooked::gltf(&file, "").pack(&[]).joints().unwrap()[0].frames {
        assert_near(frame.rotation * DVec3::X, turn * DVec3::X);
    }
}

#[test]
fn units_convert_lengths_and_axes_and_not_angles() {
    let limits = json!([{"linearAxes": [2], "min": 0, "max": 50}, {"angularAxes": [2], "max": 1}]);
    let file = door(json!({"physicsJoints": [{"limits": limits}]}));
    let pack = Cooked::gltf(&file, "[import]\nscale = 0.01\nup = 'z'").pack(&[]);
    let joint = &pack.joints().unwrap()[0];
    assert_eq!(joint.constraint.limits, [Limit::linear(Axis::Z, 0.0..=0.5), Limit::angular(Axis::Z, ..=1.0)]);
    assert_near(joint.frames[1].translation, [0.045, 0.0, 0.0]);
    assert_near(joint.frames[1].rotation * DVec3::Z, DVec3::Y);
}

#[test]
fn an_end_in_a_group_is_held_by_the_group() {
    let mut file = door(pin());
    let leaf = json!({"name": "Leaf", "children": [2], "extras": {"collision_group": true}});
    file["nodes"].as_array_mut().unwrap().push(leaf);
    assert_eq!(ends(&Cooked::gltf(&file, "").pack(&[])), [[Some("Post"), Some("Leaf")]]);
    Cooked::gltf(&housed(door(pin()), json!({"extras": {"collision_group": true}})), "")
        .assert_refused("invalid-joint", "House/Post/Hinge");
}

#[test]
fn a_prefab_takes_its_joints_and_the_world_stands_in_for_the_level() {
    let whole = housed(door(pin()), json!({"translation": [0, 90, 0], "extras": {"collision_prefab": "Gate"}}));
    let mut leaf = door(pin());
    leaf["nodes"][2]["extras"] = json!({"collision_prefab": "Gate"});
    for (file, bodies, x) in [(&whole, [Some(0), Some(1)], 4.5), (&leaf, [None, Some(0)], -0.5)] {
        let pack = Cooked::gltf(file, "").pack(&[]);
        let joints = pack.prefab("Gate").unwrap().joints().unwrap();
        assert_eq!((joints[0].bodies, pack.joints().unwrap().len()), (bodies, 0));
        joints[0].frames.iter().for_each(|frame| assert_near(frame.translation, [x, 0.0, 0.0]));
    }
    leaf["nodes"][0]["extensions"][KHR]["motion"] = json!({});
    Cooked::gltf(&leaf, "").assert_refused("invalid-joint", "Post/Hinge");
}

#[test]
fn each_gpu_instance_gets_the_whole_joint() {
    let offsets: [f32; 6] = [0.0, 0.0, 0.0, 0.0, 0.0, 7.0];
    let data = base64::prelude::BASE64_STANDARD.encode(offsets.map(f32::to_le_bytes).concat());
    let mut file = door(pin());
    file["nodes"][2]["extensions"]["EXT_mesh_gpu_instancing"] = json!({"attributes": {"TRANSLATION": 0}});
    file["accessors"] = json!([{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 2}]);
    file["bufferViews"] = json!([{"buffer": 0, "byteLength": 24}]);
    file["buffers"] = json!([{"byteLength": 24, "uri": format!("data:;base64,{data}")}]);
    let pack = Cooked::gltf(&file, "").pack(&[]);
    assert_eq!(ends(&pack), [[Some("Post"), Some("Door")], [Some("Post"), Some("Door#1")]]);
    let copy = &pack.joints().unwrap()[1];
    assert_eq!(copy.name, "Post/Hinge#copy1");
    copy.frames.iter().for_each(|frame| assert_near(frame.translation, [4.5, 0.0, 7.0]));
}

#[test]
fn a_motion_without_a_collider_becomes_a_link_that_can_move() {
    let mut file = door(pin());
    file["nodes"][2]["extensions"][KHR] = json!({"motion": {"mass": 8}});
    let pack = Cooked::gltf(&file, "").pack(&[]);
    assert_eq!((ends(&pack), body(&pack, "Door").mass), (vec![[Some("Post"), Some("Door")]], Some(8.0)));
    assert_near(body(&pack, "Door").tuning().unwrap().inertia.unwrap().moments, [0.2; 3]);
}

#[test]
fn a_joint_that_can_hold_nothing_is_reported() {
    let mut file = door(pin());
    let removed = Cooked::gltf(&file, "[[rule]]\nnodes = 'Door'\ncollision = 'none'");
    assert!(removed.pack(&["not-cooked"]).joints().unwrap().is_empty());

    file["nodes"][2]["extensions"][KHR] = json!({"collider": cube()});
    let idle = Cooked::gltf(&file, "");
    assert!(idle.pack(&[]).joints().unwrap().len() == 1 && codes(&idle.report, "note").contains(&"invalid-joint"));

    [0, 2].into_iter().for_each(|at| file["nodes"][at]["children"] = json!([]));
    assert!(Cooked::gltf(&file, "").pack(&["invalid-joint"]).joints().unwrap().is_empty());
}

#[test]
fn a_broken_joint_is_refused_by_name() {
    for limit in [
        json!({"linearAxes": [0], "min": "NaN"}),
        json!({"linearAxes": [0], "min": 2, "max": 1}),
        json!({"linearAxes": [3]}),
        json!({"linearAxes": [0], "stiffness": -1}),
        json!({"min": 0}),
    ] {
        let file = door(json!({"physicsJoints": [{"limits": [limit]}]}));
        Cooked::gltf(&file, "").assert_refused("invalid-joint", "Post/Hinge");
    }
    for joint in [
        joint_to(0),
        joint_to(1),
        joint_to(9),
        json!({"joint": {"connectedNode": 3, "joint": 1}}),
        json!({"joint": {}}),
    ] {
        let mut file = door(pin());
        file["nodes"][1]["extensions"][KHR] = joint;
        Cooked::gltf(&file, "").assert_refused("invalid-joint", "Post/Hinge");
    }
}

fn omi_door(of_node: Value, of_root: Value) -> Value {
    let mut file = door(json!({}));
    file["nodes"][1]["extensions"] = json!({"OMI_physics_joint": of_node});
    file["extensions"]["OMI_physics_joint"] = of_root;
    file
}

#[test]
fn omi_limits_may_have_both_sorts_of_axes_and_godots_bias_is_no_spring() {
    let limits = json!([
        {"linearAxes": [0, 1, 2], "angularAxes": [0, 1], "min": 0, "max": 0, "stiffness": -1},
        {"angularAxes": [2], "max": 1, "stiffness": 0.3, "damping": 1},
    ]);
    let mut file = omi_door(json!({"connectedNode": 3, "joint": 0}), json!({"physicsJoints": [{"limits": limits}]}));
    let limits = |file: &Value| Cooked::gltf(file, "").pack(&[]).joints().unwrap()[0].constraint.limits.clone();
    let [pin, cone] = [Limit::linear(Axes::ALL, 0.0..=0.0), Limit::angular(Axis::X | Axis::Y, 0.0..=0.0)];
    let stop = Limit::angular(Axis::Z, ..=1.0);
    assert_eq!(limits(&file), [pin, cone, stop.with_spring(0.3, 1.0)]);
    file["asset"]["generator"] = json!("Godot Engine v4.4");
    assert_eq!(limits(&file), [pin, cone, stop]);
}

#[test]
fn early_omi_constraints_limit_each_axis_and_later_ones_win() {
    let constraints =
        json!([{"linearAxes": [0, 1]}, {"linearAxes": [0], "lowerLimit": -1, "upperLimit": 2, "stiffness": 30}]);
    let file = omi_door(json!({"nodeA": 2, "nodeB": 0, "constraints": [0, 1]}), json!({"constraints": constraints}));
    let pack = Cooked::gltf(&file, "").pack(&[]);
    let joint = &pack.joints().unwrap()[0];
    let expected = [Limit::linear(Axis::Y, 0.0..=0.0), Limit::linear(Axis::X, -1.0..=2.0).with_spring(30.0, 1.0)];
    assert_eq!((&joint.constraint.limits[..], ends(&pack)), (&expected[..], vec![[Some("Door"), Some("Post")]]));
    joint.frames.iter().for_each(|frame| assert_near(frame.translation, [4.5, 0.0, 0.0]));
}
