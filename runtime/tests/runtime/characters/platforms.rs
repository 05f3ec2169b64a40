//! Bodies that move under and against a character.

use hullpack::{Motion, Pose, Velocity};

use super::*;

fn moving(body: NewBody, linear: [f32; 3], angular: [f32; 3]) -> NewBody {
    body.with_motion(Motion::Kinematic).with_velocity(Velocity::new(linear, angular))
}

fn platform(linear: [f32; 3], angular: [f32; 3]) -> NewBody {
    moving(block([-10.0, -0.1, -10.0], [10.0, 0.0, 10.0]), linear, angular)
}

#[test]
fn it_rides_a_lift_at_any_speed() {
    for speed in [0.5, -0.5, 60.0, -60.0] {
        let mut stage = Stage::new([platform([0.0, speed, 0.0], [0.0; 3])], CharacterSettings::default(), Vec3::ZERO);
        for tick in 1..=120 {
            let me = stage.tick([1.0, 0.0, 0.0], 0.0);
            assert!(me.is_grounded());
            assert_at(me.position(), Vec3::new(1.0, speed, 0.0) * tick as f32 * TICK, 1e-3);
            assert_eq!(me.ground().unwrap().velocity, Vec3::Y * speed);
        }
    }
}

#[test]
fn it_follows_a_platform_that_turns_once_a_second() {
    let spin = std::f32::consts::TAU;
    let mut stage = Stage::new([platform([0.0; 3], [0.0, spin, 0.0])], CharacterSettings::default(), [9.0, 0.0, 0.0]);
    for tick in 1..=180 {
        let (me, want) =
            (stage.tick(Vec3::ZERO, 0.0), Quat::from_rotation_y(spin * tick as f32 * TICK) * Vec3::X * 9.0);
        assert!(me.is_grounded());
        assert_at(me.position(), want, 1e-3);
        assert_near(me.platform_turn(), spin * TICK, 1e-5);
        assert_at(me.ground().unwrap().velocity, (Vec3::Y * spin).cross(want), 0.01);
    }
}

#[test]
fn it_stays_on_a_platform_that_tilts() {
    for shape in FIGURES {
        let mut stage =
            Stage::new([platform([0.0; 3], [0.0, 0.0, -0.5])], CharacterSettings::new(shape), [5.0, 0.0, 0.0]);
        assert_eq!(stage.walk(Vec3::ZERO, 60), 60, "{shape:?}");
        assert_at(stage.position(), Quat::from_rotation_z(-0.5) * Vec3::X * 5.0, 0.3);
    }
}

#[test]
fn a_jump_on_a_moving_platform_lands_where_it_began() {
    for velocity in [[8.0, 0.0, 0.0], [0.0, 3.0, 2.0], [0.0, -6.0, 0.0]] {
        let mut stage = Stage::new([platform(velocity, [0.0; 3])], CharacterSettings::default(), Vec3::ZERO);
        assert!(!stage.tick(Vec3::ZERO, 4.905).is_grounded());
        assert_near((89 - stage.walk(Vec3::ZERO, 89)) as f32, 59.0, 1.0);
        assert_at(stage.position(), Vec3::from(velocity) * 1.5, 1e-3);
    }
}

#[test]
fn riders_who_stand_close_together_do_not_jostle() {
    let mut stage = Stage::new([platform([30.0, 0.0, 0.0], [0.0; 3])], CharacterSettings::default(), Vec3::ZERO);
    let other = CharacterId(ME.0 + 1);
    stage.world.add_character(other, CharacterSettings::default(), [0.7, 0.0, 0.0]).unwrap();
    for _ in 0..30 {
        stage.tick(Vec3::ZERO, 0.0);
        stage.world.walk_character(other, Vec3::ZERO, 0.0, TICK).unwrap();
    }
    assert_at(stage.position(), [15.0, 0.0, 0.0], 1e-3);
    assert_at(stage.world.character(other).unwrap().position(), [15.7, 0.0, 0.0], 1e-3);
}

#[test]
fn a_platform_does_not_carry_it_through_a_wall() {
    let bodies = [platform([6.0, 0.0, 0.0], [0.0; 3]), extrusion(&[[2.0, 0.5], [2.0, 5.0]], 5)];
    let mut stage = Stage::new(bodies, CharacterSettings::default(), Vec3::ZERO);
    assert_eq!(stage.walk(Vec3::ZERO, 60), 60);
    assert_at(stage.position(), [2.0 - PADDED, 0.0, 0.0], 1e-3);
}

#[test]
fn a_moving_wall_pushes_it() {
    let wall = moving(block([-2.0, 0.0, -5.0], [-1.0, 3.0, 5.0]), [3.0, 0.0, 0.0], [0.0; 3]);
    let mut stage = Stage::new([ground(), wall], CharacterSettings::default(), Vec3::ZERO);
    assert_eq!(stage.walk(Vec3::ZERO, 60), 60);
    assert_at(stage.position(), [2.0 + PADDED, 0.0, 0.0], 1e-3);
}

#[test]
fn it_notices_every_change_to_what_it_stands_on() {
    let mut stage = Stage::new([ground()], CharacterSettings::default(), Vec3::ZERO).landed();
    let floor = stage.bodies[0];
    stage.world.set_pose(floor, Pose::at([3.0, -0.7, 0.0])).unwrap();
    assert_at(stage.tick(Vec3::ZERO, 0.0).position(), [0.0, -0.2, 0.0], 1e-4);
    stage.world.set_scale(floor, [1.0, 1.4, 1.0]).unwrap();
    assert_at(stage.tick(Vec3::ZERO, 0.0).position(), Vec3::ZERO, 1e-4);
    let wall = stage.world.spawn(block([0.22, 0.0, -1.0], [1.0, 2.0, 1.0])).unwrap();
    assert_at(stage.tick(Vec3::ZERO, 0.0).position(), [-0.1, 0.0, 0.0], 1e-4);
    stage.world.remove(wall).unwrap();
    assert_at(stage.tick([3.0, 0.0, 0.0], 0.0).velocity(), [3.0, 0.0, 0.0], 1e-4);
    stage.world.remove(floor).unwrap();
    assert!(stage.tick(Vec3::ZERO, 0.0).ground().is_none());
}
