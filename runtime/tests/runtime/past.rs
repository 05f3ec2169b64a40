//! Queries between ticks, against closed forms.

use std::f32::consts::FRAC_PI_2;

use hullpack::glam::{Quat, Vec3};
use hullpack::past::Past;
use hullpack::replication::Delta;
use hullpack::{
    BodyId, CharacterId, CharacterSettings, Filter, Motion, NewBody, Pose, Ray, Velocity, World, WorldErrorKind,
};

use crate::support::*;

const RUNNER: CharacterId = CharacterId(7);

/// Where the first thing along +X begins, in the lane at some Z.
fn front(past: &Past<'_>, z: f32) -> Option<f32> {
    past.cast_ray(&Ray::new([-50.0, 0.995, z], Vec3::X), ALL).map(|hit| (hit.point.x * 1e3).round() / 1e3)
}

/// At tick 0: a cube of side 2 at z = 0 that goes 4 m a step, and a character of radius 0.3 at z = 10.
fn race() -> (World, BodyId) {
    let mut world = World::new();
    let cube = NewBody::new(cuboid(Vec3::ONE)).with_motion(Motion::Kinematic).at(Vec3::Y);
    let cube = world.spawn(cube.with_velocity(Velocity::new(Vec3::X * 4.0, Vec3::ZERO))).unwrap();
    world.add_character(RUNNER, CharacterSettings::default().with_inner_body(true), Vec3::Z * 10.0).unwrap();
    world.record_tick(0);
    (world, cube)
}

fn advance(world: &mut World, tick: u64) {
    world.step(1.0);
    world.move_character(RUNNER, Vec3::X * 2.0, 1.0).unwrap();
    world.record_tick(tick);
}

#[test]
fn bodies_and_characters_are_interpolated_even_over_gaps_in_the_numbers() {
    let (mut world, cube) = race();
    [1, 5].into_iter().for_each(|tick| advance(&mut world, tick));
    for (tick, fraction, steps) in [(0, 0.0, 0.0), (0, 0.25, 0.25), (0, 1.0, 1.0), (2, 0.0, 1.25), (4, 0.5, 1.875)] {
        let past = world.between(tick, fraction).unwrap();
        assert_eq!(
            (front(&past, 0.0), front(&past, 10.0)),
            (Some(4.0 * steps - 1.0), Some((20.0 * steps - 3.0) / 10.0))
        );
        assert_eq!(past.body(cube).unwrap().1.position.x, 4.0 * steps);
        assert_eq!(past.character_position(RUNNER).unwrap().x, 2.0 * steps);
    }
}

#[test]
fn nothing_smears_across_a_teleport_on_the_server_or_on_its_replica() {
    let (mut server, cube) = race();
    let mut replica = World::new();
    replica.restore(&server.snapshot(), []).unwrap();
    replica.record_tick(0);
    let start = server.checkpoint().unwrap();
    for tick in 1..=4 {
        if tick == 2 {
            server.set_pose(cube, Pose::at([20.0, 1.0, 0.0])).unwrap();
            server.set_character_position(RUNNER, [20.0, 0.0, 10.0]).unwrap();
        } else if tick == 4 {
            server.rewind(&start).unwrap();
        }
        advance(&mut server, tick);
        replica.apply_delta(&Delta::new(&server.delta(tick - 1, tick).unwrap()).unwrap(), []).unwrap();
        replica.record_tick(tick);
    }
    for world in [&server, &replica] {
        let fronts =
            [0, 1, 2, 3].map(|tick| [0.0, 10.0].map(|z| front(&world.between(tick, 0.5).unwrap(), z).unwrap()));
        assert_eq!(fronts, [[1.0, 0.7], [3.0, 1.7], [25.0, 22.7], [27.0, 23.7]]);
    }
}

#[test]
fn a_door_is_found_where_it_was_at_neither_tick() {
    let mut world = World::new();
    let door = NewBody::new(cuboid([3.0, 1.0, 0.05])).with_motion(Motion::Kinematic);
    let door = world.spawn(door.with_rotation(Quat::from_rotation_y(-FRAC_PI_2 / 2.0))).unwrap();
    world.record_tick(0);
    world.move_kinematic(door, Pose::new(Vec3::ZERO, Quat::from_rotation_y(FRAC_PI_2 / 2.0))).unwrap();
    world.step(1.0);
    world.record_tick(1);
    let tip = Ray::new([2.95, 9.0, 0.0], Vec3::NEG_Y);
    assert_eq!(
        [0.0, 0.5, 1.0].map(|share| world.between(0, share).unwrap().blocks_ray(&tip, ALL)),
        [false, true, false]
    );
}

#[test]
fn a_brick_and_a_character_that_are_gone_can_still_be_hit() {
    let (mut world, _) = race();
    let wall = world.spawn(NewBody::new(wall(80)).at([0.0, 0.0, 20.0])).unwrap();
    world.record_tick(1);
    knock_out(&mut world, wall, "3");
    world.remove_character(RUNNER).unwrap();
    // Before the next tick is recorded, and after.
    for tick in 2..4 {
        let (past, shot) = (world.at(1).unwrap(), Ray::new([3.0, 0.0, 25.0], Vec3::NEG_Z).with_max_distance(9.0));
        let hit = past.cast_ray(&shot, ALL).unwrap();
        assert_eq!((hit.body(), past.resolve(&hit).unwrap().part_name().as_deref()), (Some(wall), Some("3")));
        assert_eq!((world.cast_ray(&shot, ALL), front(&past, 10.0)), (None, Some(-0.3)));
        world.record_tick(tick);
    }
    assert_eq!(front(&world.at(2).unwrap(), 10.0), None);
}

#[test]
fn a_shooter_can_leave_itself_out() {
    let (world, _) = race();
    let (past, inner) = (world.at(0).unwrap(), world.character(RUNNER).unwrap().inner_body());
    let shot = Ray::new([0.0, 1.0, 10.0], Vec3::X);
    assert_eq!(past.cast_ray(&shot, ALL).unwrap().character(), Some(RUNNER));
    assert_eq!(past.cast_ray(&shot, &Filter::new().excluding(inner.as_slice())), None);
    assert_eq!(past.without(RUNNER).cast_ray(&shot, ALL), None);
}

#[test]
fn a_tick_that_is_too_old_or_too_new_is_an_error() {
    assert!(World::new().at(0).unwrap_err().to_string().contains("record_tick"));
    let (mut world, _) = race();
    world.set_history_length(3);
    (1..=10).for_each(|tick| advance(&mut world, tick));
    assert_eq!(front(&world.at(7).unwrap(), 0.0), Some(27.0));
    for (tick, fraction) in [(6, 0.9), (10, 0.1), (11, 0.0), (u64::MAX, 1.0)] {
        let error = world.between(tick, fraction).unwrap_err();
        assert!(error.kind() == WorldErrorKind::UnknownTick && error.to_string().contains("7..=10"), "{error}");
    }
    assert!(world.between(10, f32::NAN).is_ok());
}
