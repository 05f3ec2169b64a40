//! Joints, tuning and the layers of parts as data: through levels, reloads, merges, splits and snapshots.

use hullpack::dynamics::{Axis, Inertia, Tuning};
use hullpack::glam::{DQuat, Quat, Vec3};
use hullpack::joint::{Anchor, Constraint, Drive, JointId, Limit, NewJoint};
use hullpack::{
    Batch, BodyId, Filter, Layer, Motion, NewBody, Overlap, Pack, Part, Pose, Primitive, Ray, Shape, Sweep, Transform,
    Velocity, World, WorldErrorKind,
};
use hullpack_cooker::{BodyDescription, Child, Description, JointDescription, ShapeDescription};

use crate::support::*;

const PIN: [f64; 3] = [1.0, 2.0, 3.0];

/// A drawer whose slider starts at `PIN` and goes along Z, in the level and as a prefab.
fn cabinet(edit: impl Fn(&mut JointDescription, &mut BodyDescription) -> bool) -> Pack {
    let mut level = Description::new();
    let block = level.add_shape(ShapeDescription::new("block", Primitive::Box { half_extents: Vec3::splat(0.5) }));
    let parts = ["tray", "handle"].into_iter().zip([0.0, 1.0]);
    let parts = parts.map(|(name, z)| Child::new(name, block, Transform::from_translation([0.0, 0.0, z])));
    let tray = level.add_shape(ShapeDescription::new("tray", Vec::from_iter(parts)));
    for prefab in [None, Some("cabinet".to_owned())] {
        let turned = Transform::from_translation([1.0, 1.0, 1.0]).with_rotation(DQuat::from_rotation_y(0.3));
        let mut drawer = BodyDescription::new("drawer", tray, turned.with_scale([-2.0; 3]))
            .with_motion(Motion::Dynamic)
            .with_tuning(Tuning::new().with_damping(1.0, 2.0))
            .with_part_layer("handle", "trim");
        let frames = [Transform::from_translation(PIN); 2];
        let mut runner =
            JointDescription::new("runner", Constraint::slider(Axis::Z, 0.0..=0.5), [None, Some("drawer")], frames);
        let is_joined = edit(&mut runner, &mut drawer);
        (drawer.prefab, runner.prefab) = (prefab.clone(), prefab);
        level.add_body(drawer);
        if is_joined {
            level.add_joint(runner);
        }
    }
    pack_of(&level)
}

/// Where each frame of a joint is in the world.
fn frames(world: &World, joint: JointId) -> [Pose; 2] {
    world.joint(joint).unwrap().anchors().map(|Anchor { body, frame }| {
        let carrier = body.map_or(Pose::IDENTITY, |body| world.body(body).unwrap().pose());
        Pose::new(carrier.transform_point(frame.position), carrier.rotation * frame.rotation)
    })
}

#[track_caller]
fn assert_frames(got: [Pose; 2], want: [Pose; 2]) {
    let is_same = |(a, b): (&Pose, Pose)| {
        a.position.distance(b.position) < 1e-5 && (a.rotation.inverse() * b.rotation).xyz().length() < 1e-5
    };
    assert!(got.iter().zip(want).all(is_same), "{got:?} is not {want:?}");
}

#[test]
fn a_prefabs_slider_ends_where_the_instances_transform_takes_its_end() {
    let pack = cabinet(|_, drawer| {
        (drawer.linear_velocity, drawer.angular_velocity) = (Vec3::X, Vec3::Z);
        true
    });
    for scale in [[1.0; 3], [-2.0, 2.0, 2.0], [3.0, -3.0, -3.0], [-1.0; 3]] {
        let place =
            Transform::from_translation([90.0, 0.0, 5.0]).with_rotation(DQuat::from_rotation_x(0.4)).with_scale(scale);
        let mut world = World::with_origin([100.0, 0.0, 0.0]);
        let level = world.spawn_prefab(&pack, "cabinet", place).unwrap();
        let joint = world.joints().next().unwrap();
        let ([first, second], limit) = (frames(&world, joint.id()), joint.constraint().limits[2]);
        assert_frames([first; 2], [second; 2]);
        let end = first.transform_point(Vec3::Z * (limit.min + limit.max));
        assert!(end.distance(world.to_local(place.transform_point([1.0, 2.0, 3.5]))) < 1e-5, "{scale:?}");

        // A point of the drawer moves as the image of that point does.
        let (drawer, turn) = (world.bodies().next().unwrap(), place.linear().as_mat3() / f64::abs(scale[0]) as f32);
        let velocity = drawer.velocity_at(drawer.center_of_mass() + turn * Vec3::X);
        assert!(velocity.distance(turn * Vec3::new(1.0, 1.0, 0.0)) < 1e-4, "{scale:?}");

        assert_eq!((joint.name(), joint.level()), ("runner", Some(level)));
        world.remove_level(level).unwrap();
        assert_eq!(world.joints().count(), 0);
    }
}

#[test]
fn a_reload_applies_what_the_author_changed_and_keeps_what_the_game_did() {
    let (plain, mut world) = (cabinet(|_, _| true), World::new());
    let level = world.instantiate(&plain).unwrap();
    let (drawer, joint) = (world.find_body("drawer").unwrap(), world.find_joint("runner").unwrap());
    world.set_constraint(joint, Constraint::fixed()).unwrap();

    let heavier = cabinet(|_, drawer| {
        *drawer = drawer.clone().with_tuning(Tuning::new().with_gravity_factor(2.0)).with_part_layer("handle", "brass");
        true
    });
    world.reload(level, &heavier).unwrap();
    let state = world.body(drawer).unwrap().state();
    assert_eq!(state.tuning.as_deref(), Some(&Tuning::new().with_gravity_factor(2.0)));
    assert_eq!(Vec::from_iter(state.part_layers()), [("handle", world.find_layer("brass").unwrap())]);
    assert_eq!((world.joint(joint).unwrap().constraint(), world.find_layer("trim")), (&Constraint::fixed(), None));

    let roped = cabinet(|joint, _| {
        joint.constraint = Constraint::rope(2.0);
        true
    });
    world.reload(level, &roped).unwrap();
    assert_eq!(world.joint(joint).unwrap().constraint(), &Constraint::rope(2.0));

    // One that the game broke stays broken until its author changes it.
    world.remove_joint(joint).unwrap();
    world.reload(level, &roped).unwrap();
    assert_eq!(world.joints().count(), 0);
    world.reload(level, &plain).unwrap();
    assert!(world.find_joint("runner").is_some_and(|again| again != joint));
    world.reload(level, &cabinet(|_, _| false)).unwrap();
    assert_eq!(world.joints().count(), 0);

    world.remove(drawer).unwrap();
    world.reload(level, &plain).unwrap();
    assert_eq!((world.joints().count(), world.audit()), (0, Vec::new()));
}

#[test]
fn a_joint_moves_to_a_body_that_a_reload_renames() {
    let mut world = World::new();
    let level = world.instantiate(&cabinet(|_, _| true)).unwrap();
    let renamed = cabinet(|joint, drawer| {
        (drawer.name, joint.bodies[1]) = ("till".into(), Some("till".into()));
        true
    });
    let (joint, till) = (world.find_joint("runner").unwrap(), world.reload(level, &renamed).unwrap().spawned[0]);
    assert_eq!(world.joint(joint).unwrap().anchors()[1].body, Some(till));
}

fn dumbbell(world: &mut World, at: [f32; 3], names: [&str; 2]) -> BodyId {
    let part = |(name, x)| Part::new(name, cuboid([0.5; 3]), Transform::from_translation([x, 0.0, 0.0]));
    let shape = Shape::compound(names.into_iter().zip([-2.0, 2.0]).map(part)).unwrap();
    let body = NewBody::new(shape)
        .with_motion(Motion::Dynamic)
        .with_scale([-1.5; 3])
        .with_rotation(Quat::from_rotation_y(0.5));
    world.spawn(body.at(at)).unwrap()
}

fn pin(world: &mut World, ends: [Option<BodyId>; 2], at: Vec3) -> JointId {
    let frame = Pose::new(at, Quat::from_rotation_z(0.2));
    let [first, second] = ends.map(|end| end.map_or(Anchor::world(frame), |body| world.anchor(body, frame).unwrap()));
    world.add_joint(NewJoint::new(Constraint::hinge(Axis::Y, -1.0..=2.0), first, second)).unwrap()
}

#[test]
fn joints_stay_where_they_are_through_a_merge_and_go_with_their_parts_in_a_split() {
    let mut world = World::new();
    let [low, high] =
        [([0.0; 3], ["a", "b"]), ([0.0, 3.0, 0.0], ["c", "d"])].map(|(at, names)| dumbbell(&mut world, at, names));
    let spot = |world: &World, x: f64| world.body(high).unwrap().transform().transform_point([x, -0.6, 0.0]).as_vec3();
    let (at_c, at_d) = (spot(&world, -2.0), spot(&world, 2.0));
    let [on_c, on_d, between] =
        [([None, Some(high)], at_c), ([Some(high), None], at_d), ([Some(low), Some(high)], at_c)]
            .map(|(ends, at)| pin(&mut world, ends, at));
    let before = [on_c, on_d].map(|joint| frames(&world, joint));

    world.merge(low, high).unwrap();
    assert_eq!(world.joint(between).unwrap_err().kind(), WorldErrorKind::StaleJoint);
    let piece = world.split(low, &["d"], "piece").unwrap();
    for ((joint, body), before) in [(on_c, low), (on_d, piece)].into_iter().zip(before) {
        assert_eq!(Vec::from_iter(world.joints_of(body).map(|joint| joint.id())), [joint]);
        assert_frames(frames(&world, joint), before);
    }
}

#[test]
fn scaling_a_body_there_and_back_leaves_its_joint_as_it_was() {
    let mut world = World::new();
    let ends = [[0.0; 3], [0.0, 3.0, 0.0]].map(|at| Some(dumbbell(&mut world, at, ["a", "b"])));
    let joint = pin(&mut world, ends, Vec3::ONE);
    let before = world.joint(joint).unwrap().clone();
    for scale in [[0.3, -7.0, 1.1], [1.0; 3], [-1.5; 3]] {
        ends.iter().flatten().for_each(|&body| _ = world.set_scale(body, scale).unwrap());
    }
    assert_eq!(world.joint(joint).unwrap(), &before);
}

#[test]
fn nonsense_is_refused_by_name_and_changes_nothing() {
    let mut world = World::new();
    let [body, gone] = [[0.0; 3], [9.0; 3]].map(|at| dumbbell(&mut world, at, ["a", "b"]));
    world.remove(gone).unwrap();
    let (saved, on, fixed) = (world.snapshot(), |body| Anchor::on(body, Pose::IDENTITY), Anchor::world(Pose::IDENTITY));
    let lost = world.anchor(body, Pose::at(Vec3::NAN)).unwrap();
    let unturned = world.anchor(body, Pose::new(Vec3::ZERO, Quat::from_array([0.0; 4]))).unwrap();
    let faults = [
        (1.0, on(body), on(body)),
        (1.0, fixed, fixed),
        (f32::NAN, fixed, on(body)),
        (1.0, fixed, lost),
        (1.0, unturned, fixed),
    ];
    for (length, first, second) in faults {
        let error =
            world.add_joint(NewJoint::new(Constraint::rope(length), first, second).named("tether")).unwrap_err();
        assert!(error.kind() == WorldErrorKind::InvalidJoint && error.to_string().contains("tether"), "{error}");
    }
    let error = world.add_joint(NewJoint::new(Constraint::ball(), fixed, on(gone))).unwrap_err();
    assert_eq!(error.kind(), WorldErrorKind::StaleBody);
    let mut doomed = Batch::new();
    doomed.remove(body).add_joint(NewJoint::new(Constraint::ball(), fixed, on(body)));
    assert_eq!(world.commit_batch(doomed).unwrap_err().kind(), WorldErrorKind::StaleBody);

    let mut change = world.candidate(body).unwrap();
    change.set_tuning(Tuning::new().with_damping(-1.0, 0.0));
    assert!(world.commit(change).unwrap_err().to_string().contains("damping"));
    let misnamed = NewBody::new(cuboid([1.0; 3])).with_part_on_layer("lid", hullpack::LayerId::DEFAULT);
    assert_eq!(world.spawn(misnamed).unwrap_err().kind(), WorldErrorKind::UnknownPart);
    assert_eq!(world.move_kinematic(body, Pose::IDENTITY).unwrap_err().kind(), WorldErrorKind::InvalidVelocity);
    assert!(world.snapshot() == saved);
}

#[test]
fn every_query_sees_a_part_on_its_own_layer_with_the_id_that_it_has_in_the_whole() {
    let mut world = World::new();
    let glass = world.define_layer(&Layer::new("glass")).unwrap();
    let part = |(name, y)| Part::new(name, cuboid([0.5; 3]), Transform::from_translation([0.0, y, 0.0]));
    let shape = Shape::compound([("sill", 0.0), ("pane", 2.0), ("lintel", 4.0)].map(part)).unwrap();
    let body = world.spawn(NewBody::new(shape).with_part_on_layer("pane", glass)).unwrap();
    let (ball, top) = (Primitive::Sphere { radius: 0.1 }, Vec3::Y * 9.0);
    let seen = |world: &World, filter: &Filter<'_>| {
        let mut all = Vec::new();
        world.overlap(&Overlap::new(&ball, top).with_margin(20.0), filter, &mut all);
        let hits = [
            world.cast_ray(&Ray::new(top, Vec3::NEG_Y), filter),
            world.sweep(&Sweep::new(&ball, top, Vec3::NEG_Y, 20.0), filter),
            world.distance(top, 20.0, filter),
        ];
        (hits.map(|hit| hit.and_then(|hit| world.resolve(&hit).unwrap().part_name()).unwrap_or_default()), all.len())
    };
    let (only_glass, no_glass) =
        (Filter::new().on_layers(glass), Filter::new().on_layers(!hullpack::LayerMask::from(glass)));
    let expect = |name: &str, count| ([name; 3].map(str::to_owned), count);
    assert_eq!(
        [ALL, &only_glass, &no_glass].map(|it| seen(&world, it)),
        [expect("lintel", 3), expect("pane", 1), expect("lintel", 2)]
    );

    let pane = world.split(body, &["pane"], "pane").unwrap();
    assert_eq!([body, pane].map(|body| world.body(body).unwrap().state().part_layers().count()), [0, 1]);
    world.merge(body, pane).unwrap();
    assert_eq!((seen(&world, &only_glass), world.audit()), (expect("pane", 1), Vec::new()));
}

#[test]
fn a_snapshot_holds_joints_tuning_layers_and_destinations() {
    let (pack, mut world) = (cabinet(|_, _| true), World::new());
    world.instantiate(&pack).unwrap();
    let body = dumbbell(&mut world, [5.0; 3], ["a", "b"]);
    let joint = pin(&mut world, [None, Some(body)], Vec3::ONE);
    let sprung = Constraint::rope(2.0).with_limit(Limit::angular(Axis::X, ..=1.0).with_spring(3.0, 4.0));
    world
        .set_constraint(joint, sprung.with_drive(Drive::angular(Axis::Y).with_velocity(1.0, 2.0)).with_break_force(9.0))
        .unwrap();
    let mut change = world.candidate(body).unwrap();
    let tuning = Tuning::new().with_center_of_mass(Vec3::X).with_inertia(Inertia::diagonal([1.0, f32::INFINITY, 2.0]));
    change
        .set_tuning(tuning)
        .set_motion(Motion::Kinematic)
        .set_scale([2.0; 3])
        .set_velocity(Velocity::new(Vec3::X, Vec3::Y));
    world.commit(change).unwrap();
    world.move_kinematic(body, Pose::at([7.0; 3])).unwrap();

    let (saved, mut copy) = (world.snapshot(), World::new());
    copy.restore(&saved, [&pack]).unwrap();
    assert!(copy.joints().eq(world.joints()) && copy.snapshot() == saved && copy.audit().is_empty());
    assert_eq!(copy.body(body).unwrap().state().tuning.as_deref(), Some(&tuning));
    for world in [&mut world, &mut copy] {
        (0..2).for_each(|_| world.step(0.5));
        pin(world, [Some(body), None], Vec3::ZERO);
    }
    assert!(copy.snapshot() == world.snapshot() && copy.body(body).unwrap().pose() == Pose::at([7.0; 3]));
}
