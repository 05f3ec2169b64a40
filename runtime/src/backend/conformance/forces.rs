//! Forces, sleep and tuning, against the closed forms of Newton's laws.

use glam::{Quat, Vec3};

use super::scenes::*;
use super::{Suite, TICK};
use crate::backend::Backend;
use crate::dynamics::{Axes, Axis, Inertia, Tuning};
use crate::{Filter, Layer, LayerFilter, Motion, NewBody, Part, Pose, Ray, Shape, Transform, Velocity};

pub(super) fn run_all<B: Backend>(suite: &Suite<B>) {
    a_force_lasts_one_step_and_an_impulse_none(suite);
    a_body_sleeps_until_it_is_woken(suite);
    gravity_and_damping_follow_the_tuning(suite);
    a_body_turns_about_its_given_centre_with_its_given_inertia(suite);
    locked_axes_hold(suite);
    no_speed_is_capped(suite);
    nothing_passes_through_a_door(suite);
    a_platform_that_is_moved_to_poses_carries_its_load(suite);
    each_part_collides_on_its_own_layer(suite);
}

fn a_force_lasts_one_step_and_an_impulse_none<B: Backend>(suite: &Suite<B>) {
    // A ball of 2 kg and 0.5 m has a moment of 0.2 kg·m².
    let mut world = suite.world(0.0);
    let body = world.spawn(prop(ball(0.5))).unwrap();
    world.apply_force(body, [60.0, 0.0, 0.0], Vec3::ZERO).unwrap();
    world.apply_force(body, [60.0, 0.0, 0.0], [0.0, 0.0, 0.1]).unwrap();
    world.apply_torque(body, [0.0, 6.0, 0.0]).unwrap();
    run(&mut world, 10);
    assert_at(velocity(&world, body).linear, Vec3::X, 1e-3);
    assert_at(velocity(&world, body).angular, Vec3::Y, 1e-3);

    world.apply_impulse(body, [-2.0, 0.0, 0.0], position(&world, body)).unwrap();
    world.apply_angular_impulse(body, [0.0, -0.2, 0.4]).unwrap();
    assert_at(velocity(&world, body).linear, Vec3::ZERO, 1e-3);
    assert_at(velocity(&world, body).angular, [0.0, 0.0, 2.0], 1e-3);
}

fn a_body_sleeps_until_it_is_woken<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    world.spawn(floor()).unwrap();
    let [resting, hovering] = [0.5, 9.0].map(|y| world.spawn(prop(cuboid([0.5; 3])).at([0.0, y, 0.0])).unwrap());
    world.put_to_sleep(hovering).unwrap();
    run(&mut world, 240);
    assert!(world.is_asleep(resting).unwrap() && world.is_asleep(hovering).unwrap());
    assert_eq!((position(&world, hovering).y, world.moved_bodies().len()), (9.0, 0));

    world.wake(hovering).unwrap();
    run(&mut world, 6);
    assert_eq!(Vec::from_iter(world.moved_bodies()), [hovering]);
    world.put_to_sleep(hovering).unwrap();
    let height = position(&world, hovering).y;
    run(&mut world, 6);
    assert_eq!(position(&world, hovering).y, height);

    world.set_gravity([0.0, 1.0, 0.0]).unwrap();
    run(&mut world, 60);
    [resting, hovering].into_iter().for_each(|body| assert_near(velocity(&world, body).linear.y, 1.0, 0.05));
}

fn gravity_and_damping_follow_the_tuning<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    let tuning = Tuning::new().with_gravity_factor(0.0).with_damping(0.5, 1.0);
    let body = world.spawn(prop(ball(0.5)).with_tuning(tuning).with_velocity(Velocity::new(Vec3::X, Vec3::Y))).unwrap();
    run(&mut world, 60);
    assert_at(velocity(&world, body).linear, Vec3::X * libm::expf(-0.5), 0.005);
    assert_at(velocity(&world, body).angular, Vec3::Y * libm::expf(-1.0), 0.005);

    let mut change = world.candidate(body).unwrap();
    change.set_tuning(Tuning::new().with_gravity_factor(-0.25)).set_velocity(moving(Vec3::Z));
    world.commit(change).unwrap();
    run(&mut world, 60);
    assert_at(velocity(&world, body).linear, [0.0, GRAVITY / 4.0, 1.0], 0.005);
    assert_eq!(world.audit(), []);
}

fn a_body_turns_about_its_given_centre_with_its_given_inertia<B: Backend>(suite: &Suite<B>) {
    // Nothing can turn it about the diagonal of X and Y, which a mirror makes the other diagonal.
    let inertia =
        Inertia { moments: [f32::INFINITY, 4.0, 5.0].into(), axes: Quat::from_xyzw(0.0, 0.0, 0.382_683, 0.923_88) };
    let tuning = Tuning::new().with_center_of_mass([0.25, 0.0, 0.0]).with_inertia(inertia);
    for scale in [1.0, -2.0] {
        let mut world = suite.world(0.0);
        let body = world.spawn(prop(cuboid([0.5; 3])).with_tuning(tuning)).unwrap();
        world.set_scale(body, [scale, 1.0, 1.0]).unwrap();
        let (center, side) = (Vec3::X * (0.25 * scale), f32::signum(scale));
        world.apply_angular_impulse(body, [side, 1.0, 0.0]).unwrap();
        assert_at(velocity(&world, body).angular, Vec3::ZERO, 1e-4);
        world.apply_angular_impulse(body, [0.0, 0.0, 5.0]).unwrap();
        run(&mut world, 60);
        assert_at(velocity(&world, body).angular, Vec3::Z, 1e-3);
        assert_at(world.body(body).unwrap().center_of_mass(), center, 1e-4);
        assert_near(position(&world, body).y, -center.x * libm::sinf(1.0), 1e-3);
        assert_eq!(world.audit(), []);
    }
}

fn locked_axes_hold<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    let tuning = Tuning::new().with_locked_translation(Axis::Y | Axis::Z).with_locked_rotation(Axis::X | Axis::Z);
    let body = world.spawn(prop(ball(0.5)).with_tuning(tuning)).unwrap();
    world.apply_impulse(body, [2.0; 3], Vec3::ZERO).unwrap();
    world.apply_angular_impulse(body, [0.2; 3]).unwrap();
    run(&mut world, 60);
    assert_at(position(&world, body), Vec3::X, 1e-3);
    assert_at(velocity(&world, body).angular, Vec3::Y, 1e-3);

    let mut change = world.candidate(body).unwrap();
    change.set_tuning(tuning.with_locked_translation(Axes::NONE));
    world.commit(change).unwrap();
    run(&mut world, 60);
    assert_near(velocity(&world, body).linear.y, -GRAVITY, 0.01);
}

fn no_speed_is_capped<B: Backend>(suite: &Suite<B>) {
    let (mut world, fast) = (suite.world(0.0), Velocity::new([900.0, 0.0, 0.0], [0.0, 200.0, 0.0]));
    let body = world.spawn(prop(ball(0.1)).with_velocity(fast)).unwrap();
    run(&mut world, 6);
    assert_at(position(&world, body), [90.0, 0.0, 0.0], 0.01);
    assert_at(velocity(&world, body).angular, fast.angular, 0.1);
}

fn nothing_passes_through_a_door<B: Backend>(suite: &Suite<B>) {
    let door = || NewBody::new(cuboid([0.02, 1.0, 1.0]));
    let continuous = Tuning::new().with_continuous(true);
    let cases = [
        (door().with_motion(Motion::Kinematic), Tuning::new(), 15.0),
        (door().with_motion(Motion::Kinematic), continuous, 150.0),
        (door().with_motion(Motion::Kinematic).with_velocity(moving([-10.0, 0.0, 0.0])), Tuning::new(), 15.0),
        (door().with_motion(Motion::Kinematic).with_velocity(moving([-20.0, 0.0, 0.0])), Tuning::new(), 0.0),
        (door().with_motion(Motion::Dynamic).with_mass(50.0), continuous, 15.0),
    ];
    for (case, (door, tuning, speed)) in cases.into_iter().enumerate() {
        for start in (0..20_u8).map(|throw| -3.0 - f32::from(throw) * 0.031) {
            let mut world = suite.world(0.0);
            let door = world.spawn(door.clone()).unwrap();
            let grenade = prop(ball(0.04)).with_mass(0.4).with_tuning(tuning).with_velocity(moving(Vec3::X * speed));
            let grenade = world.spawn(grenade.at(Vec3::X * start)).unwrap();
            run(&mut world, 30);
            assert!(position(&world, grenade).x < position(&world, door).x, "case {case} passed through, from {start}");
        }
    }
}

fn a_platform_that_is_moved_to_poses_carries_its_load<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    let platform = world.spawn(NewBody::new(cuboid([2.0, 0.5, 2.0])).with_motion(Motion::Kinematic)).unwrap();
    let load = world.spawn(prop(cuboid([0.2; 3])).at([0.0, 0.7, 0.0])).unwrap();
    run(&mut world, 240);
    for time in (1..=120_u8).map(|tick| f32::from(tick) * TICK) {
        world.move_kinematic(platform, Pose::at(Vec3::new(0.25, 0.125, 0.0) * time * time)).unwrap();
        world.step(TICK);
    }
    assert_at(position(&world, load), [1.0, 1.2, 0.0], 0.02);
    assert_eq!(world.audit(), []);
}

fn each_part_collides_on_its_own_layer<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    let ghostly = world.define_layer(&Layer::new("ghostly").with_filter(LayerFilter::Only(Vec::new()))).unwrap();
    let part = |name, y| Part::new(name, cuboid([0.5, 0.1, 0.5]), Transform::from_translation([0.0, y, 0.0]));
    let buoy = prop(Shape::compound([part("float", 0.0), part("keel", -1.0)]).unwrap());
    world.spawn(floor()).unwrap();
    let buoy = world.spawn(buoy.with_part_on_layer("keel", ghostly).at([0.0, 1.5, 0.0])).unwrap();
    run(&mut world, 120);
    assert_near(position(&world, buoy).y, 0.1, 0.01);
    let from_above = Ray::new([0.0, 5.0, 0.0], Vec3::NEG_Y);
    assert_near(world.cast_ray(&from_above, &Filter::new().on_layers(ghostly)).unwrap().point.y, -0.8, 0.01);

    let mut change = world.candidate(buoy).unwrap();
    change.set_part_layer("keel", None).unwrap().set_pose(Pose::at([0.0, 1.5, 0.0]));
    world.commit(change).unwrap();
    run(&mut world, 120);
    assert_near(position(&world, buoy).y, 1.1, 0.01);
    assert_eq!(world.audit(), []);
}
