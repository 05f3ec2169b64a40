//! Joints, against the closed forms of pendulums and springs, and through commits that fail.

use std::cell::Cell;
use std::f32::consts::PI;

use glam::Vec3;

use super::faulty::{Fault, Faulty};
use super::scenes::*;
use super::{Suite, TICK};
use crate::backend::{Backend, Mismatch};
use crate::dynamics::{Event, Inertia, Tuning};
use crate::joint::{Anchor, Axes, Axis, Constraint, Drive, DriveMode, JointId, Limit, NewJoint};
use crate::{Batch, BodyId, NewBody, Pose, Velocity, World, WorldError};

pub(super) fn run_all<B: Backend>(suite: &Suite<B>) {
    a_pendulum_keeps_its_period(suite);
    hard_limits_on_any_axes_stop_a_weight(suite);
    soft_limits_and_drives_obey_hookes_law(suite);
    a_motor_reaches_its_speed_with_the_force_that_it_has(suite);
    a_joint_breaks_at_its_force_and_no_sooner(suite);
    a_joint_breaks_at_its_torque_and_under_a_blow(suite);
    joined_bodies_collide_only_if_asked(suite);
    a_joint_follows_a_mirror_and_a_scale(suite);
    a_lost_joint_is_found_and_repaired(suite);
    a_failure_leaves_the_old_joints(suite);
}

/// A ball of 2 kg and 20 cm at `at`, joined to the world's origin. Its own frame is at `frame` in the world.
fn hang(world: &mut World<impl Backend>, constraint: Constraint, at: [f32; 3], frame: [f32; 3]) -> (BodyId, JointId) {
    let body = world.spawn(prop(ball(0.2)).at(at)).unwrap();
    let end = world.anchor(body, Pose::at(frame)).unwrap();
    (body, world.add_joint(NewJoint::new(constraint, Anchor::world(Pose::IDENTITY), end)).unwrap())
}

/// Where such a ball comes to rest.
fn rest<B: Backend>(suite: &Suite<B>, constraint: Constraint, at: [f32; 3], frame: [f32; 3]) -> Vec3 {
    let mut world = suite.world(GRAVITY);
    let (body, _) = hang(&mut world, constraint, at, frame);
    for _ in 0..400 {
        let Velocity { linear, angular } = velocity(&world, body);
        world.set_velocity(body, Velocity::new(linear * 0.93, angular * 0.93)).unwrap();
        world.step(TICK);
    }
    assert_eq!(world.audit(), []);
    position(&world, body)
}

fn below_x(angle: f32) -> Vec3 {
    Vec3::new(libm::cosf(angle), -libm::sinf(angle), 0.0)
}

const ORIGIN: [f32; 3] = [0.0; 3];
const ARM: [f32; 3] = [1.0, 0.0, 0.0];

fn a_pendulum_keeps_its_period<B: Backend>(suite: &Suite<B>) {
    // It is as long as makes its period 2 s.
    let length = GRAVITY / (PI * PI);
    let start = (below_x(PI / 2.0 - 0.1) * length).to_array();
    let rod = Constraint::free().with_limit(Limit::linear(Axes::ALL, length..=length));
    let kinds = [
        (Constraint::ball(), ORIGIN),
        (Constraint::hinge(Axis::Z, ..), ORIGIN),
        (Constraint::rope(length), start),
        (rod, start),
    ];
    for (constraint, frame) in kinds {
        let mut world = suite.world(GRAVITY);
        let (body, _) = hang(&mut world, constraint, start, frame);
        let mut point_mass = world.candidate(body).unwrap();
        point_mass.set_tuning(Tuning::new().with_inertia(Inertia::diagonal([1e-3; 3])));
        world.commit(point_mass).unwrap();
        run(&mut world, 60);
        assert_at(position(&world, body), [-start[0], start[1], 0.0], 0.005);
    }
}

fn hard_limits_on_any_axes_stop_a_weight<B: Backend>(suite: &Suite<B>) {
    let linear = |axes: Axes, range| Constraint::free().with_limit(Limit::linear(axes, range));
    let upright = linear(Axis::X | Axis::Z, 0.0..=0.0);
    let slides = [
        (Constraint::fixed(), 0.0),
        (Constraint::slider(Axis::Y, -0.7..=0.1), -0.7),
        (Constraint::slider(Axis::Y, -0.3..=-0.3), -0.3),
        (Constraint::slider(Axis::Y, -0.9..).with_limit(Limit::linear(Axis::Y, -0.4..)), -0.4),
        (linear(Axis::X | Axis::Y, 0.0..=0.6), -0.6),
        (Constraint::rope(1.5), -1.5),
    ];
    for (constraint, height) in slides {
        assert_at(rest(suite, constraint, ORIGIN, ORIGIN), [0.0, height, 0.0], 0.005);
    }
    let above = [0.0, 1.0, 0.0];
    assert_at(rest(suite, upright.with_limit(Limit::linear(Axes::ALL, 0.5..)), above, above), [0.0, 0.5, 0.0], 0.005);

    let angular = |axes: Axes| Constraint::ball().with_limit(Limit::angular(axes, ..=0.5));
    for constraint in [
        Constraint::hinge(Axis::Z, -0.5..=2.0),
        Constraint::hinge(Axis::Z, -0.5..),
        angular(Axis::Y | Axis::Z),
        angular(Axes::ALL),
    ] {
        assert_at(rest(suite, constraint, ARM, ORIGIN), below_x(0.5), 0.02);
    }
}

fn soft_limits_and_drives_obey_hookes_law<B: Backend>(suite: &Suite<B>) {
    let (rail, sag) = (|| Constraint::slider(Axis::Y, ..), 2.0 * GRAVITY / 100.0);
    let soft = |axes: Axes, range| Limit::linear(axes, range).with_spring(100.0, 5.0);
    let spring = Drive::linear(Axis::Y).with_position(1.0, 100.0).with_velocity(0.0, 5.0);
    let cases = [
        (rail().with_limit(soft(Axis::Y.into(), -0.5..=0.5)), -0.5 - sag),
        (rail().with_limit(soft(Axis::Y.into(), 0.25..=0.25)), 0.25 - sag),
        (Constraint::free().with_limit(soft(Axes::ALL, 0.0..=1.0)), -1.0 - sag),
        (Constraint::free().with_limit(soft(Axes::ALL, 0.0..=0.0)), -sag),
        (rail().with_drive(spring), 1.0 - sag),
        (rail().with_drive(spring).with_drive(spring), 1.0 - sag / 2.0),
        (rail().with_drive(spring.with_mode(DriveMode::Acceleration)), 1.0 - GRAVITY / 100.0),
    ];
    for (constraint, height) in cases {
        assert_at(rest(suite, constraint, ORIGIN, ORIGIN), [0.0, height, 0.0], 0.005);
    }

    // The stiffness at which the arm's weight bends a limit of 0.3 rad to 0.5.
    let stiffness = 2.0 * GRAVITY * libm::cosf(0.5) / 0.2;
    for axes in [Axis::Z.into(), Axis::Y | Axis::Z, Axes::ALL] {
        let constraint = Constraint::ball().with_limit(Limit::angular(axes, -0.3..=0.3).with_spring(stiffness, 0.5));
        assert_at(rest(suite, constraint, ARM, ORIGIN), below_x(0.5), 0.02);
    }
}

fn a_motor_reaches_its_speed_with_the_force_that_it_has<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(0.0);
    let motor = Drive::linear(Axis::X).with_velocity(3.0, 1e4).with_max_force(4.0);
    let (body, joint) = hang(&mut world, Constraint::slider(Axis::X, ..).with_drive(motor), ORIGIN, ORIGIN);
    run(&mut world, 60);
    assert_near(velocity(&world, body).linear.x, 2.0, 0.02);
    run(&mut world, 60);
    assert_near(velocity(&world, body).linear.x, 3.0, 0.02);

    world.set_velocity(body, Velocity::ZERO).unwrap();
    world.set_pose(body, Pose::IDENTITY).unwrap();
    let wheel = Constraint::hinge(Axis::Y, ..).with_drive(Drive::angular(Axis::Y).with_velocity(-7.0, 10.0));
    world.set_constraint(joint, wheel).unwrap();
    run(&mut world, 120);
    assert_at(velocity(&world, body).angular, [0.0, -7.0, 0.0], 0.02);
}

/// Whether a joint breaks within a second.
fn breaks(world: &mut World<impl Backend>, joint: JointId) -> bool {
    let has_broken = (0..60).any(|_| {
        world.step(TICK);
        world.events().iter().any(|event| matches!(event, Event::JointBroke(broken) if broken.id() == joint))
    });
    assert_eq!(world.joint(joint).is_err(), has_broken);
    has_broken
}

fn a_joint_breaks_at_its_force_and_no_sooner<B: Backend>(suite: &Suite<B>) {
    let (below, aside) = ([0.0, -1.0, 0.0], [0.3, -0.2, 0.4]);
    let kinds = [
        (Constraint::fixed(), aside, ORIGIN),
        (Constraint::ball(), below, ORIGIN),
        (Constraint::rope(1.0), below, below),
    ];
    for (constraint, at, frame) in kinds {
        for share in [0.9, 1.1] {
            let mut world = suite.world(GRAVITY);
            let (body, joint) = hang(&mut world, constraint.clone().with_break_force(2.0 * GRAVITY * share), at, frame);
            assert_eq!(breaks(&mut world, joint), share < 1.0, "{constraint:?} at {share} of the weight");
            run(&mut world, 30);
            assert_eq!(position(&world, body).y < -1.2, share < 1.0);
        }
    }
}

fn a_joint_breaks_at_its_torque_and_under_a_blow<B: Backend>(suite: &Suite<B>) {
    for share in [0.9, 1.1] {
        let mut world = suite.world(GRAVITY);
        let (_, joint) = hang(&mut world, Constraint::fixed().with_break_torque(2.0 * GRAVITY * share), ARM, ORIGIN);
        assert_eq!(breaks(&mut world, joint), share < 1.0, "at {share} of the torque");
    }
    // Stopping 2 kg at 3 m/s within a step takes 360 N.
    for (strength, by_contact) in [(200.0, false), (500.0, false), (200.0, true), (500.0, true)] {
        let mut world = suite.world(0.0);
        let (body, joint) = hang(&mut world, Constraint::fixed().with_break_force(strength), ORIGIN, ORIGIN);
        match by_contact {
            true => {
                _ = world.spawn(prop(ball(0.2)).at([-0.7, 0.0, 0.0]).with_velocity(moving([3.0, 0.0, 0.0]))).unwrap()
            }
            false => world.apply_impulse(body, [6.0, 0.0, 0.0], Vec3::ZERO).unwrap(),
        }
        assert_eq!(breaks(&mut world, joint), strength < 360.0, "at {strength} N");
    }
}

fn joined_bodies_collide_only_if_asked<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    let (floor, body) = (world.spawn(floor()).unwrap(), world.spawn(prop(ball(0.05)).at([0.0, 3.0, 0.0])).unwrap());
    let ends = [floor, body].map(|body| world.anchor(body, Pose::at([0.0, 3.0, 0.0])).unwrap());
    let rail = Constraint::slider(Axis::Y, -9.0..);
    let joint = world.add_joint(NewJoint::new(rail.clone().with_collision(true), ends[0], ends[1])).unwrap();
    run(&mut world, 240);
    assert_near(position(&world, body).y, 0.05, 0.01);
    world.set_constraint(joint, rail).unwrap();
    run(&mut world, 10);
    assert!(position(&world, body).y < -0.05);

    // Nor is it slowed when it is fast enough to be swept.
    world.set_pose(body, Pose::at([0.0, 1.0, 0.0])).unwrap();
    world.set_velocity(body, moving([0.0, -20.0, 0.0])).unwrap();
    run(&mut world, 12);
    assert_near(position(&world, body).y, -3.0 - GRAVITY * 0.02, 0.02);
}

fn a_joint_follows_a_mirror_and_a_scale<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    let post = world.spawn(NewBody::new(cuboid([0.1; 3]))).unwrap();
    let flap = world.spawn(prop(cuboid([0.5, 0.02, 0.3])).at([1.5, 0.0, 0.0])).unwrap();
    let ends = [post, flap].map(|body| world.anchor(body, Pose::at([0.5, 0.0, 0.0])).unwrap());
    world.add_joint(NewJoint::new(Constraint::hinge(Axis::Z, -0.5..=2.0), ends[0], ends[1])).unwrap();

    let mut batch = Batch::new();
    for (body, x) in [(post, 0.0), (flap, -3.0)] {
        let mut change = world.candidate(body).unwrap();
        change.set_scale([-2.0, 2.0, 2.0]).set_pose(Pose::at([x, 0.0, 0.0]));
        batch.change(change);
    }
    world.commit_batch(batch).unwrap();
    run(&mut world, 240);
    assert_at(position(&world, flap), (Vec3::X * 0.5 + below_x(0.5)) * Vec3::new(-2.0, 2.0, 2.0), 0.03);
}

fn a_lost_joint_is_found_and_repaired<B: Backend>(suite: &Suite<B>) {
    for loses_body in [false, true] {
        let mut world = suite.world(GRAVITY);
        let (body, joint) = hang(&mut world, Constraint::fixed(), ARM, ORIGIN);
        world.backend_mut().as_joints_mut().unwrap().remove_joint(joint);
        if loses_body {
            world.backend_mut().remove(&[body]);
        }
        let mismatch = if loses_body { Mismatch::Missing } else { Mismatch::Joint };
        assert_eq!(Vec::from_iter(world.audit().iter().map(|drift| (drift.body, drift.mismatch))), [(body, mismatch)]);
        world.set_scale(body, [1.0; 3]).unwrap();
        run(&mut world, 30);
        assert_at(position(&world, body), ARM, 0.01);

        world.remove(body).unwrap();
        assert!(matches!(world.joint(joint), Err(WorldError::StaleJoint(_))) && world.audit().is_empty());
    }
}

/// Fails each call in turn of a batch that moves one joint's end by a scale, and replaces another joint.
fn a_failure_leaves_the_old_joints<B: Backend>(suite: &Suite<B>) {
    for fault in [Fault::Refuses, Fault::FailsLate, Fault::Lies] {
        for first in 0.. {
            let mut world = World::with_backend(Faulty::new((suite.new_backend)()), [0.0; 3]);
            let (scaled, _) = hang(&mut world, Constraint::fixed(), ARM, ORIGIN);
            let (moved, old) = hang(&mut world, Constraint::fixed(), [0.0, 0.0, 1.0], ORIGIN);
            let (mut batch, mut change) = (Batch::new(), world.candidate(scaled).unwrap());
            change.set_scale([2.0; 3]);
            let ends = [Anchor::world(Pose::at([0.0, 0.0, 2.0])), Anchor::on(moved, Pose::IDENTITY)];
            batch.change(change).remove_joint(old).add_joint(NewJoint::new(Constraint::fixed(), ends[0], ends[1]));

            let backend = world.backend_mut();
            (backend.calls, backend.failing, backend.fault) = (Cell::new(0), first..first + 1, fault);
            let reach = if world.commit_batch(batch).is_ok() { 2.0 } else { 1.0 };
            let was_reached = world.backend().calls.get() > first;
            world.backend_mut().failing = 0..0;
            assert_eq!((world.audit(), world.joints().count()), (Vec::new(), 2));
            run(&mut world, 60);
            assert_at(position(&world, scaled), Vec3::X * reach, 0.02);
            assert_at(position(&world, moved), Vec3::Z * reach, 0.02);
            if !was_reached {
                break;
            }
        }
    }
}
