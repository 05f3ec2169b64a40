//! The tunings, velocities and part layers of glTF files.

use hullpack::Velocity;
use hullpack::dynamics::{Axes, Axis, Inertia, Tuning};
use hullpack::glam::{DMat3, Vec3};

use super::*;

fn prop(motion: Value, rest: Value) -> Value {
    scene(json!([node("Prop", json!({"collider": cube(), "motion": motion}), rest)]), json!({}))
}

/// A body's inertia tensor, in the axes of the level.
fn tensor(body: &Placement) -> DMat3 {
    let Inertia { moments, axes } = body.tuning().unwrap().inertia.unwrap();
    let axes = body.transform.with_scale(body.transform.scale.signum()).linear() * DMat3::from_quat(axes.as_dquat());
    axes * DMat3::from_diagonal(moments.as_dvec3()) * axes.transpose()
}

#[test]
fn the_mass_stays_where_its_node_has_it_however_the_shape_is_stored() {
    let tilt = DQuat::from_rotation_x(0.4);
    let motion =
        json!({"centerOfMass": [0.1, 0.2, 0.3], "inertiaDiagonal": [1, 2, 4], "inertiaOrientation": tilt.to_array()});
    for (scale, shape, is_compound) in
        [([2, 2, 2], 0, false), ([-1, 2, 3], 0, false), ([1, -2, 3], 1, false), ([1, 2, -3], 0, true)]
    {
        let mut file =
            prop(motion.clone(), json!({"scale": scale, "rotation": [0.1, 0.7, 0.1, 0.7], "translation": [9, 0, 0]}));
        file["nodes"][0]["extensions"][KHR]["collider"]["geometry"]["shape"] = json!(shape);
        if is_compound {
            file["nodes"][0]["children"] = json!([1]);
            file["nodes"].as_array_mut().unwrap().push(node("Lid", json!({"collider": cube()}), json!({})));
        }
        let pack = Cooked::gltf(&file, "[diagnostics]\nallow = 'illegal-scale'").pack(&[]);
        let (prop, world) = (body(&pack, "Prop"), matrix(&file["nodes"][0]));
        let center = prop.tuning().unwrap().center_of_mass.unwrap();
        assert_near(prop.transform.transform_point(center), world.transform_point3(DVec3::new(0.1, 0.2, 0.3)));

        let directions = DVec3::AXES.map(|axis| world.transform_vector3(axis).normalize());
        let directions = DMat3::from_cols(directions[0], directions[1], directions[2]);
        for (axis, moment) in DVec3::AXES.into_iter().zip([1.0, 2.0, 4.0]) {
            let axis = directions * (tilt * axis);
            assert_near(tensor(&prop) * axis, axis * moment);
        }
    }
}

#[test]
fn a_centre_of_mass_follows_a_shear_that_is_baked() {
    let mut file = prop(json!({"centerOfMass": [0.1, 0.2, 0.3]}), json!({"rotation": [0.1, 0.7, 0.1, 0.7]}));
    file["nodes"].as_array_mut().unwrap().push(json!({"name": "Top", "children": [0], "scale": [1, -4, 2]}));
    let pack = Cooked::gltf(&file, "").pack(&[]);
    let (prop, world) = (body(&pack, "Top/Prop"), matrix(&file["nodes"][1]) * matrix(&file["nodes"][0]));
    let center = prop.tuning().unwrap().center_of_mass.unwrap();
    assert_near(prop.transform.transform_point(center), world.transform_point3(DVec3::new(0.1, 0.2, 0.3)));
}

#[test]
fn velocities_turn_and_mirror_with_their_node_and_do_not_scale() {
    let motion = json!({"linearVelocity": [1, 0, 5], "angularVelocity": [1, 0, 2]});
    let velocity = |rest| body(&Cooked::gltf(&prop(motion.clone(), rest), "").pack(&[]), "Prop").velocity();
    assert_eq!(
        velocity(json!({"rotation": QUARTER, "scale": [3, 3, 3]})),
        Velocity::new([5.0, 0.0, -1.0], [2.0, 0.0, -1.0])
    );
    assert_eq!(velocity(json!({"scale": [-1, 1, 1]})), Velocity::new([-1.0, 0.0, 5.0], [1.0, 0.0, -2.0]));
}

#[test]
fn units_convert_velocities_inertia_and_locked_axes() {
    let motion =
        json!({"linearVelocity": [0, 0, 500], "angularVelocity": [0, 2, 0], "inertiaDiagonal": [1e4, 2e4, 3e4]});
    let file = prop(motion, json!({"extras": {"collision_locked_rotation": "XY"}}));
    let pack = Cooked::gltf(&file, "[import]\nscale = 0.01\nup = 'z'").pack(&[]);
    let prop = body(&pack, "Prop");
    assert_eq!(prop.velocity(), Velocity::new([0.0, 5.0, 0.0], [0.0, 0.0, -2.0]));
    assert_near(tensor(&prop).diagonal(), [1.0, 3.0, 2.0]);
    assert_eq!(prop.tuning().unwrap().locked_rotation, Axis::X | Axis::Z);
}

#[test]
fn zero_is_infinite_to_khr_and_unset_to_omi() {
    let mut file = prop(json!({"mass": 0, "inertiaDiagonal": [0, 1, 0], "gravityFactor": 0}), json!({}));
    let tuning = |file: &Value, config| body(&Cooked::gltf(file, config).pack(&[]), "Prop").tuning();
    let wheel =
        Tuning::new().with_inertia(Inertia::diagonal([f32::INFINITY, 1.0, f32::INFINITY])).with_gravity_factor(0.0);
    assert_eq!(tuning(&file, ""), Some(wheel.with_locked_translation(Axes::ALL)));
    assert_eq!(tuning(&file, "[[rule]]\nnodes = 'Prop'\ncollision_mass = 3"), Some(wheel));

    let motion = json!({"type": "dynamic", "inertiaDiagonal": [0, 0, 0], "centerOfMass": [0, 0, 0]});
    file["nodes"][0]["extensions"] = json!({"OMI_physics_body": {"motion": motion, "collider": {"shape": 0}}});
    file["extensions"]["OMI_physics_shape"] = json!({"shapes": [{"type": "box"}]});
    assert_eq!(tuning(&file, ""), None);

    let given = [3.0, -1.0, 0.5, -1.0, 3.0, 0.25, 0.5, 0.25, 5.0];
    file["nodes"][0]["extensions"]["OMI_physics_body"]["motion"]["inertiaTensor"] = json!(given);
    let found = tensor(&body(&Cooked::gltf(&file, "").pack(&[]), "Prop"));
    assert!(found.abs_diff_eq(DMat3::from_cols_array(&given), 1e-5), "{found}");
}

#[test]
fn rules_beat_properties_which_beat_the_extension_and_the_defaults() {
    let extras = json!({
        "collision_gravity_factor": -0.5, "collision_linear_damping": 9, "collision_center_of_mass": [0, -0.25, 0],
        "collision_inertia": "1, inf, 2", "collision_locked_translation": "z", "collision_continuous": 1,
    });
    let config = "[defaults]\ncollision_angular_damping = 0.5\ncollision_continuous = false\n\
        [[rule]]\nnodes = 'Prop'\ncollision_linear_damping = 2\ncollision_linear_velocity = [0, 3, 0]";
    let cooked = Cooked::gltf(&prop(json!({"gravityFactor": 4}), json!({"extras": extras})), config);
    let pack = cooked.pack(&[]);
    let expected = Tuning::new()
        .with_gravity_factor(-0.5)
        .with_damping(2.0, 0.5)
        .with_center_of_mass([0.0, -0.25, 0.0])
        .with_inertia(Inertia::diagonal([1.0, f32::INFINITY, 2.0]))
        .with_locked_translation(Axis::Z)
        .with_continuous(true);
    assert_eq!((body(&pack, "Prop").tuning(), body(&pack, "Prop").velocity().linear), (Some(expected), 3.0 * Vec3::Y));

    let explained = cooked.sandbox.run("explain level.gltf Prop --json").exits(0).json();
    let gravity =
        explained["settings"].as_array().unwrap().iter().find(|it| it["key"] == "collision_gravity_factor").unwrap();
    assert_eq!([&gravity["source"], &gravity["overruled"][0]["source"]], ["property", "extension"]);
}

#[test]
fn a_tuning_that_does_nothing_or_makes_no_sense_is_reported() {
    let rock = |extras| scene(json!([node("Rock", json!({"collider": cube()}), json!({"extras": extras}))]), json!({}));
    for extras in [json!({"collision_gravity_factor": 0}), json!({"collision_break_force": 9})] {
        assert_eq!(body(&Cooked::gltf(&rock(extras), "").pack(&["unused-mark"]), "Rock").tuning(), None);
    }
    let pinned = Cooked::gltf(
        &prop(json!({"linearVelocity": [1, 0, 0]}), json!({"extras": {"collision_motion": "static"}})),
        "",
    );
    assert_eq!(body(&pinned.pack(&["unused-mark"]), "Prop").velocity(), Velocity::ZERO);
    let ruled = Cooked::gltf(&rock(json!({})), "[[rule]]\nnodes = '*'\ncollision_continuous = true");
    assert!(codes(&ruled.report, "note").contains(&"unused-mark"));

    for extras in [
        json!({"collision_locked_rotation": "w"}),
        json!({"collision_inertia": [1, 0, 1]}),
        json!({"collision_linear_velocity": [1, 2]}),
    ] {
        Cooked::gltf(&rock(extras), "").assert_refused("invalid-mark", "Rock");
    }
    for motion in [json!({"centerOfMass": [1, 2]}), json!({"inertiaDiagonal": [1, -1, 1]})] {
        Cooked::gltf(&prop(motion, json!({})), "").assert_refused("invalid-collider", "Prop");
    }
}

#[test]
fn parts_keep_their_layers_unless_their_body_can_be_split() {
    let layers = |physics: Value, extras: Value| {
        let nodes = json!([
            node("Buoy", physics, json!({"children": [1, 2], "extras": extras})),
            node("Float", json!({"collider": cube()}), json!({})),
            node("Keel", json!({"collider": {"geometry": {"shape": 1}, "collisionFilter": 0}}), json!({})),
        ]);
        let pack =
            Cooked::gltf(&scene(nodes, json!({"collisionFilters": [{"collisionSystems": ["soft"]}]})), "").pack(&[]);
        let describe = |body: &Placement| {
            let parts: String = body.part_layers().map(|(part, layer)| format!(", {part} on {}", layer.name)).collect();
            format!("{} on {}{parts}", body.name, body.layer.name)
        };
        Vec::from_iter(pack.placements().unwrap().iter().map(describe))
    };
    assert_eq!(layers(json!({"motion": {}}), json!({})), ["Buoy on default, Keel on soft"]);
    assert_eq!(layers(json!({}), json!({"collision_group": true})), ["Buoy on default, Keel on soft"]);
    assert_eq!(layers(json!({"motion": {"isKinematic": true}}), json!({})), ["Buoy on default", "Buoy#soft on soft"]);
}

#[test]
fn a_trigger_that_a_dynamic_body_leaves_behind_stays_at_rest() {
    let mut file = prop(json!({"linearVelocity": [1, 0, 0]}), json!({}));
    file["nodes"][0]["extensions"][KHR]["trigger"] = cube();
    let pack = Cooked::gltf(&file, "").pack(&[]);
    assert_eq!(["Prop", "Prop#trigger"].map(|name| body(&pack, name).velocity().linear), [Vec3::X, Vec3::ZERO]);
}
