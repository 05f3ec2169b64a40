//! Characters among simulated bodies.

use hullpack::glam::Vec3;
use hullpack::{CharacterId, CharacterSettings, NewBody, Velocity};

use crate::fixtures::*;

const ME: CharacterId = CharacterId(1);

fn stage(inner_body: bool) -> Simulation {
    let (mut world, mut settings) = (simulation(), CharacterSettings::default());
    settings.inner_body = inner_body;
    world.spawn(NewBody::new(flat_mesh(40.0, 8))).unwrap();
    world.add_character(ME, settings, Vec3::ZERO).unwrap();
    world
}

/// Returns where it ends.
fn walk(world: &mut Simulation, wish: Vec3, ticks: usize) -> Vec3 {
    for _ in 0..ticks {
        world.step(TICK);
        assert!(world.walk_character(ME, wish, 0.0, TICK).unwrap().is_grounded());
    }
    world.character(ME).unwrap().position()
}

#[test]
fn a_light_box_is_pushed_along_and_a_heavy_one_is_not() {
    for inner_body in [false, true] {
        let push = |mass| {
            let mut world = stage(inner_body);
            let crate_ = world.spawn(dynamic(cuboid([0.5, 0.4, 0.5])).with_mass(mass).at([1.5, 0.4, 0.0])).unwrap();
            (walk(&mut world, Vec3::X, 180).x, position(&world, crate_).x)
        };
        let (walker, light) = push(5.0);
        // How much of a push goes into tipping depends on which point of the flat side is found.
        assert!(walker > 2.6, "{walker}");
        assert_near(light - walker, 0.82, 0.05);
        let (walker, heavy) = push(500.0);
        assert_near(heavy, 1.5, 0.01);
        assert_near(walker, 0.68, 0.01);
    }
}

#[test]
fn a_fast_body_hits_a_character_only_if_it_has_an_inner_body() {
    for inner_body in [false, true] {
        let mut world = stage(inner_body);
        let shot = dynamic(ball(0.05)).at([-5.0, 1.0, 0.0]).with_velocity(Velocity::new([200.0, 0.0, 0.0], Vec3::ZERO));
        let shot = world.spawn(shot).unwrap();
        walk(&mut world, Vec3::ZERO, 5);
        assert_eq!(position(&world, shot).x < 0.0, inner_body, "{}", position(&world, shot));
    }
}

#[test]
fn it_stands_on_a_dynamic_body_and_weighs_on_it() {
    let mut world = stage(false);
    world.spawn(NewBody::new(cuboid([0.1, 0.25, 1.0])).at([3.0, 0.25, 0.0])).unwrap();
    let seesaw = world.spawn(dynamic(cuboid([2.0, 0.05, 1.0])).with_mass(60.0).at([3.0, 0.55, 0.0])).unwrap();
    world.set_character_position(ME, [4.5, 0.6, 0.0]).unwrap();
    let end = walk(&mut world, Vec3::ZERO, 180);
    assert_eq!(world.character(ME).unwrap().ground().unwrap().contact.body(), Some(seesaw));
    assert!(end.y < 0.35, "{end}");
}

#[test]
fn the_defaults_push_a_crate_of_20_kg() {
    for inner_body in [false, true] {
        let mut world = stage(inner_body);
        world.spawn(dynamic(cuboid([0.4; 3])).with_mass(20.0).at([1.0, 0.4, 0.0])).unwrap();
        assert!(walk(&mut world, Vec3::X * 2.0, 180).x > 5.0);
    }
}

#[test]
fn a_body_shoves_it_by_as_much_as_their_masses_say() {
    for inner_body in [false, true] {
        let shoved = |mass| {
            let mut world = stage(inner_body);
            let rolling = Velocity::new([8.0, 0.0, 0.0], Vec3::ZERO);
            let ball =
                world.spawn(dynamic(ball(0.5)).with_mass(mass).at([-2.0, 0.5, 0.0]).with_velocity(rolling)).unwrap();
            let feet = walk(&mut world, Vec3::ZERO, 120).x;
            assert!(position(&world, ball).x < feet);
            feet
        };
        assert!(shoved(0.4) < 0.01, "{}", shoved(0.4));
        assert!(inner_body || shoved(500.0) > 0.3, "{}", shoved(500.0));
    }
}

#[test]
fn a_light_crate_sleeps_under_it_and_takes_it_nowhere() {
    for inner_body in [false, true] {
        let mut world = stage(inner_body);
        let crate_ = world.spawn(dynamic(cuboid([0.25; 3])).with_mass(1.0).at([0.0, 0.25, 0.0])).unwrap();
        let start = Vec3::new(0.15, 0.5, 0.1);
        world.set_character_position(ME, start).unwrap();
        let end = walk(&mut world, Vec3::ZERO, 600);
        assert!(end.distance(start) < 0.01 && is_asleep(&world, crate_), "{end}");
    }
}
