//! Scenery that Rapier is given only while something is near it.

use hullpack::glam::Vec3;
use hullpack::{BodyId, Motion, NewBody, Pose, Velocity, World};
use hullpack_rapier::Rapier;

use crate::fixtures::*;

/// A road of 500 flush tiles along X, whose top is at y = 0.
fn road() -> (World<Rapier>, Vec<BodyId>) {
    let (mut world, tile) = (World::with_backend(engine_for_rollback(), [0.0; 3]), cuboid([1.0, 0.5, 1.0]));
    let at = |index: u16| NewBody::new(tile.clone()).with_material(ice()).at([2.0 * f32::from(index), -0.5, 0.0]);
    let tiles = (0..500).map(|index| world.spawn(at(index)).unwrap()).collect();
    (world, tiles)
}

#[test]
fn a_body_slides_down_a_long_road_of_which_rapier_has_only_a_little() {
    let (mut world, tiles) = road();
    let sled = dynamic(cuboid([0.3; 3])).with_material(ice()).at([0.0, 0.3, 0.0]);
    let sled = world.spawn(sled.with_velocity(Velocity::new([50.0, 0.0, 0.0], Vec3::ZERO))).unwrap();
    for _ in 0..1080 {
        world.step(TICK);
        assert!(world.backend().physics().bodies.len() < 32);
        assert_near(position(&world, sled).y, 0.3, 0.003);
    }
    assert_near(position(&world, sled).x, 900.0, 0.1);
    assert_eq!((world.backend().body_handle(tiles[0]), world.audit()), (None, Vec::new()));
}

#[test]
fn a_sleeper_wakes_when_scenery_comes_or_goes() {
    let (mut world, tiles) = road();
    let [buried, dropped] = [0.0, 20.0].map(|x| world.spawn(dynamic(ball(0.3)).at([x, 0.3, 0.0])).unwrap());
    run(&mut world, 200);
    assert!(is_asleep(&world, buried) && is_asleep(&world, dropped));

    world.set_pose(tiles[300], Pose::at([0.0, -0.3, 0.0])).unwrap();
    world.remove(tiles[10]).unwrap();
    run(&mut world, 90);
    assert_near(position(&world, buried).y, 0.5, 0.01);
    assert!(position(&world, dropped).y < -5.0);
}

#[test]
fn a_sleeper_that_is_struck_hard_does_not_pass_through_a_wall_that_rapier_lacked() {
    for gap in [1.0, 1.5, 2.0, 3.0] {
        let mut world = World::with_backend(engine_for_rollback().with_gravity(Vec3::ZERO), [0.0; 3]);
        world.spawn(NewBody::new(cuboid([0.05, 9.0, 9.0])).at([gap, 0.0, 0.0])).unwrap();
        let puck = world.spawn(dynamic(ball(0.1)).with_mass(0.1)).unwrap();
        run(&mut world, 200);
        // A kinematic body has no cover of its own, which would bring the wall in.
        let bat = NewBody::new(cuboid([0.5; 3])).with_motion(Motion::Kinematic).at([-0.595, 0.0, 0.0]);
        let bat = bat.with_velocity(Velocity::new([250.0, 0.0, 0.0], Vec3::ZERO));
        let bat = world.spawn(bat).unwrap();
        world.step(TICK);
        world.remove(bat).unwrap();
        assert!(world.body(puck).unwrap().velocity().linear.x > 100.0, "{:?}", world.body(puck));
        run(&mut world, 5);
        assert!(position(&world, puck).x < gap, "it is at {}", position(&world, puck));
    }
}
