//! What wheels find under them, and what they do to it.

use hullpack::glam::Quat;
use hullpack::vehicle::GroundTest;
use hullpack::{Combine, Motion, Velocity};
use hullpack_cooker::Geometry;

use super::*;

const TESTS: [GroundTest; 3] = [GroundTest::Ray, GroundTest::Sphere, GroundTest::Cylinder];

/// Calls `watch` after each step of a car that coasts from z = 0 at some speed.
fn coast(
    world: &mut Simulation,
    test: GroundTest,
    speed: f32,
    ticks: usize,
    mut watch: impl FnMut(&Simulation, BodyId),
) {
    let car = parked(world, car_body(), car().with_ground_test(test));
    run(world, 60);
    world.drive(car, COAST()).unwrap();
    world.set_velocity(car, Velocity::new(Vec3::Z * speed, Vec3::ZERO)).unwrap();
    for _ in 0..ticks {
        world.step(TICK);
        watch(world, car);
    }
}

#[test]
fn on_a_washboard_the_cylinder_meets_a_bump_first_and_the_ray_last() {
    let met = TESTS.map(|test| {
        let (mut world, mut met) = (plain(), Vec::new());
        let rib = primitive(Primitive::Cylinder { radius: 0.05, half_height: 3.0 });
        let ribs = [2.0, 2.7, 3.4].map(|z| {
            world
                .spawn(NewBody::new(rib.clone()).at(Vec3::Z * z).with_rotation(Quat::from_rotation_z(1.570_796_4)))
                .unwrap()
        });
        coast(&mut world, test, 2.0, 0, |_, _| ());
        let car = world.find_body("Car").unwrap();
        while met.len() < 3 {
            cruise(&mut world, car, COAST(), 0.6, TICK);
            let (hub, wheel) = (world.wheel_poses(car).unwrap().next().unwrap(), wheels(&world, car)[0]);
            met.extend(wheel.contact.is_some_and(|it| it.body == ribs[met.len()]).then_some(hub.position.z));
        }
        met
    });
    assert!((0..3).all(|rib| met[2][rib] < met[1][rib] && met[1][rib] < met[0][rib]), "{met:?}");
}

#[test]
fn the_ray_drops_into_a_narrow_groove_and_the_cylinder_rolls_over() {
    let [ray, cylinder] = [GroundTest::Ray, GroundTest::Cylinder].map(|test| {
        let mut world = simulation();
        for z in [-8.0, 12.2] {
            world.spawn(NewBody::new(flat_mesh(20.0, 2)).at(Vec3::Z * z)).unwrap();
        }
        let mut longest = 0.0_f32;
        coast(&mut world, test, 3.0, 60, |world, car| longest = longest.max(wheels(world, car)[0].suspension_length));
        longest
    });
    // Over a gap of 20 cm, a wheel of 30 cm sinks by 17 mm.
    assert_eq!(ray, 0.5);
    assert_near(cylinder, 0.3643 + 0.017, 0.006);
}

#[test]
fn flush_tiles_of_every_kind_are_no_bumps() {
    let corners =
        [-1.0, 1.0].into_iter().flat_map(|x| [-1.0, 1.0].into_iter().flat_map(move |z| [[x, 0.0, z], [x, -1.0, z]]));
    let tiles = [
        (flat_mesh(2.0, 1), 0.0),
        (cuboid([1.0, 0.5, 1.0]), -0.5),
        (cook(Geometry::hull(corners)), 0.0),
        (flat_field(2.0, 2), 0.0),
    ];
    for (tile, y) in tiles {
        for test in TESTS {
            let mut world = simulation();
            for row in -2..30_i8 {
                // The wheels run along seams as well as across them.
                for x in [-2.0, 0.0, 2.0] {
                    let scale = [if row % 2 == 0 { 1.0 } else { -1.0 }, 1.0, 1.0];
                    world
                        .spawn(NewBody::new(tile.clone()).at([x + 0.1, y, 2.0 * f32::from(row)]).with_scale(scale))
                        .unwrap();
                }
            }
            let mut ticks = 0;
            coast(&mut world, test, 20.0, 150, |world, car| {
                ticks += 1;
                assert!(wheels(world, car).iter().all(|wheel| wheel.contact.is_some_and(|it| it.normal.y > 0.9999)));
                assert!(ticks < 100 || (position(world, car).y - 0.8443).abs() < 1e-3);
            });
        }
    }
}

#[test]
fn a_kerb_at_speed_throws_it_no_higher_than_its_springs_would() {
    for speed in [5.0, 20.0, 50.0] {
        let (mut world, mut highest) = (plain(), 0.0_f32);
        world.spawn(NewBody::new(cuboid([9.0, 0.05, 200.0])).at([0.0, 0.0, 205.0])).unwrap();
        coast(&mut world, GroundTest::Cylinder, speed, 120, |world, car| highest = highest.max(position(world, car).y));
        assert!((0.89..0.95).contains(&highest), "{highest} at {speed} m/s");
    }
}

#[test]
fn a_wheel_that_sticks_into_a_wall_still_finds_the_floor_of_that_mesh() {
    let mut world = simulation();
    world.spawn(NewBody::new(cook(grid(40.0, 400, |x, _| if x > 1.05 { 3.0 } else { 0.0 })))).unwrap();
    let wide = car_wheels().map(|wheel| wheel.with_width(0.4));
    let car = parked(&mut world, car_body(), VehicleSettings::car(wide));
    drive(&mut world, car, COAST().with_throttle(0.5), 2.0);
    assert!(position(&world, car).z > 4.0 && axis(&world, car, Vec3::Y).y > 0.999);
    assert!(wheels(&world, car).iter().all(|wheel| wheel.contact.unwrap().point.y.abs() < 1e-3));
}

#[test]
fn a_platform_carries_it_even_out_of_its_sleep() {
    let mut world = simulation();
    let deck =
        world.spawn(NewBody::new(cuboid([9.0, 0.5, 9.0])).at(Vec3::Y * -0.5).with_motion(Motion::Kinematic)).unwrap();
    let car = parked(&mut world, car_body().at([3.0, 0.85, 0.0]), car());
    run(&mut world, 200);
    assert!(world.is_asleep(car).unwrap());

    world.set_velocity(deck, Velocity::new([1.0, 0.5, 0.5], [0.0, 0.2, 0.0])).unwrap();
    let on_deck = |world: &Simulation| {
        world.body(deck).unwrap().pose().rotation.inverse() * (position(world, car) - position(world, deck))
    };
    run(&mut world, 120);
    let start = on_deck(&world);
    run(&mut world, 300);
    assert!(
        start.distance([3.0, 1.344, 0.0].into()) < 0.2 && on_deck(&world).distance(start) < 0.02,
        "{start}, {}",
        on_deck(&world)
    );
}

#[test]
fn on_light_rubble_the_chassis_does_not_dip() {
    let mut world = plain();
    for wheel in car_wheels() {
        world.spawn(dynamic(cuboid([0.3, 0.05, 0.3])).with_mass(0.5).at(wheel.position.with_y(0.05))).unwrap();
    }
    let car = parked(&mut world, car_body().at(Vec3::Y * 0.9443), car());
    for _ in 0..240 {
        world.wake(car).unwrap();
        world.step(TICK);
        assert_near(position(&world, car).y, 0.9443, 0.005);
    }
    drive(&mut world, car, COAST().with_throttle(1.0), 2.0);
    assert!(position(&world, car).z > 5.0);
}

#[test]
fn the_ground_gets_the_momentum_that_the_car_gains() {
    let mut world = simulation();
    world.spawn(NewBody::new(cuboid([90.0, 1.0, 90.0])).at(Vec3::Y * -2.0).with_material(ice())).unwrap();
    let mut sliding = tarmac();
    sliding.friction_combine = Combine::Minimum;
    let raft = world
        .spawn(dynamic(cuboid([5.0, 0.5, 20.0])).with_mass(3000.0).at(Vec3::Y * -0.5).with_material(sliding))
        .unwrap();
    let car = parked(&mut world, car_body(), car());
    drive(&mut world, car, COAST().with_throttle(0.5), 1.5);
    let [of_car, of_raft] = [car, raft].map(|id| speed(&world, id));
    assert!(of_car > 3.0);
    assert_near(of_raft / of_car, -0.5, 0.01);
}
