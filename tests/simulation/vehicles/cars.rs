//! Suspension, engine, brakes and differentials.

use hullpack::glam::Quat;
use hullpack::vehicle::{Differential, Drive, GroundTest, Suspension};
use hullpack::{Pose, Velocity};

use super::*;

#[test]
fn the_suspension_rests_where_its_spring_bears_the_weight() {
    let cases = [
        (0.3, 0.5, 0.0, 0.3643),
        (0.2, 0.5, 0.0, 0.3643),
        (0.4, 0.5, 0.0, 0.4),
        (0.3, 0.6, 0.0, 0.4643),
        (0.3, 0.5, 0.1, 0.4643),
        (0.3, 0.5, 0.05, 0.4143),
    ];
    for test in [GroundTest::Ray, GroundTest::Sphere, GroundTest::Cylinder] {
        for (min, max, preload, length) in cases {
            let spring = Suspension::default().with_min_length(min).with_max_length(max).with_preload(preload);
            let settings = VehicleSettings::car(car_wheels().map(|wheel| wheel.with_suspension(spring)));
            let mut world = plain();
            let car = parked(&mut world, car_body().at([0.0, 1.2, 0.0]), settings.with_ground_test(test));
            run(&mut world, 180);
            assert_near(position(&world, car).y, length + 0.48, 1e-3);
            for (wheel, pose) in wheels(&world, car).iter().zip(world.wheel_poses(car).unwrap()) {
                assert_near(wheel.suspension_length, length, 1e-3);
                assert_near(pose.position.y, 0.3, 1e-3);
                assert_eq!(wheel.is_on_stop(), min == length);
                assert_eq!(world.wheel_material(&wheel.contact.unwrap()), Some(&tarmac()));
            }
            assert_near(wheels(&world, car).iter().map(WheelState::load).sum(), 1500.0 * GRAVITY, 50.0);
        }
    }
}

#[test]
fn it_goes_the_way_that_it_is_driven_even_in_a_mirror() {
    for scale in [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, -1.0]] {
        for (throttle, steer) in [(1.0, 0.0), (-1.0, 0.0), (1.0, 1.0), (1.0, -1.0), (-1.0, 1.0)] {
            let mut world = plain();
            let car = parked(&mut world, car_body().with_scale(scale), car());
            drive(&mut world, car, COAST().with_throttle(throttle).with_steer(steer), 1.2);
            let (ahead, turning) = (position(&world, car).z * scale[2], turn_rate(&world, car));
            assert!(ahead * throttle > 1.5, "{ahead} m for {throttle}, {steer}");
            assert!(if steer == 0.0 { turning.abs() < 0.01 } else { turning * steer * throttle > 0.5 }, "{turning}");
        }
    }
}

#[test]
fn it_stops_within_what_its_tyres_allow() {
    for friction in [1.0_f32, 0.25] {
        let mut world = simulation();
        world
            .spawn(NewBody::new(cuboid([9.0, 1.0, 900.0])).at(-Vec3::Y).with_material(tarmac().with_friction(friction)))
            .unwrap();
        let car =
            parked(&mut world, car_body(), VehicleSettings::car(car_wheels().map(|it| it.with_brake_torque(3000.0))));
        cruise(&mut world, car, COAST(), 25.0, 14.0);
        let (from, start) = (speed(&world, car), position(&world, car).z);
        drive(&mut world, car, COAST().with_brake(1.0), 9.0);
        // Between the peak of their grip and that of a locked wheel.
        let [least, most] = [1.2, 1.0].map(|own: f32| from * from / (2.0 * GRAVITY * (own * friction).sqrt()));
        let distance = position(&world, car).z - start;
        assert!(from > 23.0 && (least..most * 1.02).contains(&distance), "{distance} m from {from} m/s");
        assert!(world.is_asleep(car).unwrap());
    }
}

#[test]
fn a_slow_turn_has_the_radius_of_its_steering() {
    let mut world = plain();
    let car = parked(&mut world, car_body(), car());
    cruise(&mut world, car, COAST().with_steer(0.3), 3.0, 6.0);
    // The rear axle goes round at the wheelbase over the tangent of 9°.
    assert_near(speed(&world, car) / turn_rate(&world, car), 2.8 / 0.1584, 0.6);
}

#[test]
fn the_gearbox_goes_up_through_every_gear_and_a_manual_one_stays() {
    let (mut world, mut gears) = (plain(), vec![0]);
    let [automatic, manual] = [0.0, 9.0].map(|x| parked(&mut world, car_body().at([x, 0.85, 0.0]), car()));
    world.drive(manual, COAST().with_throttle(1.0).with_gear(2)).unwrap();
    for _ in 0..1800 {
        drive(&mut world, automatic, COAST().with_throttle(1.0), TICK);
        gears.push(world.vehicle(automatic).unwrap().gear());
    }
    gears.dedup();
    assert_eq!(gears, [0, 1, 2, 3, 4, 5]);
    // At 6,000 rpm, less what the clutch slips.
    assert_near(speed(&world, manual), 628.3 / 1.78 / 3.42 * 0.3, 0.5);
    assert_near(world.vehicle(manual).unwrap().rpm(), 6000.0, 30.0);

    let before = speed(&world, manual);
    drive(&mut world, manual, COAST().with_throttle(1.0).with_gear(5).with_clutch(1.0), 1.0);
    assert!(speed(&world, manual) < before);
}

#[test]
fn a_light_throttle_creeps_and_the_engine_gives_no_more_than_it_has() {
    let mut world = plain();
    let car = parked(&mut world, car_body(), car());
    drive(&mut world, car, COAST().with_throttle(0.05), 3.0);
    // 5% of 425 N·m at idle, through first gear, from when the clutch is half closed. The wheels weigh 40 kg more.
    assert_near(speed(&world, car), 0.05 * 425.0 * 2.66 * 3.42 / 0.3 / 1540.0 * 2.8, 0.06);
}

#[test]
fn one_driven_wheel_without_grip_strands_an_open_differential_alone() {
    for is_in_the_air in [false, true] {
        let gone = [f32::INFINITY, 1.4].map(|limited_slip| {
            let mut world = simulation();
            let lane = NewBody::new(cuboid([2.0, 1.0, 90.0]));
            world.spawn(lane.clone().at([-2.0, -1.0, 0.0]).with_material(tarmac())).unwrap();
            world.spawn(lane.at([2.0, -1.0, 0.0]).with_material(if is_in_the_air { tarmac() } else { ice() })).unwrap();
            let mut wheels = car_wheels();
            wheels[0].position.y += if is_in_the_air { 0.5 } else { 0.0 };
            let front = Drive::wheels([Differential::default().with_limited_slip(limited_slip)]);
            let body = car_body().with_tuning(Tuning::new().with_center_of_mass([-0.3, -0.2, -0.3]));
            let car = parked(&mut world, body, VehicleSettings::car(wheels).with_drive(front));
            drive(&mut world, car, COAST().with_throttle(1.0), 2.0);
            position(&world, car).z
        });
        assert!(gone[0] < 0.8 && gone[1] > 3.0, "{gone:?}");
    }
}

#[test]
fn a_third_axle_drives_when_the_others_are_on_ice() {
    let gone = [f32::INFINITY, 1.4].map(|limited_slip| {
        let mut world = simulation();
        world.spawn(NewBody::new(cuboid([5.0, 1.0, 50.0])).at([0.0, -1.0, 49.0]).with_material(ice())).unwrap();
        world.spawn(NewBody::new(cuboid([5.0, 1.0, 50.0])).at([0.0, -1.0, -51.0]).with_material(tarmac())).unwrap();
        let wheels = [3.0, 1.0, -3.5].into_iter().flat_map(|z| [0.9, -0.9].map(|x| Wheel::at([x, -0.18, z])));
        let axles = [[0, 1], [2, 3], [4, 5]].map(|axle| Differential::default().with_wheels(axle));
        let settings = VehicleSettings::car(wheels).with_drive(Drive::wheels_with_slip(axles, limited_slip));
        let truck = parked(&mut world, chassis([0.9, 0.2, 4.0], 3000.0).at([0.0, 0.85, 0.0]), settings);
        drive(&mut world, truck, COAST().with_throttle(1.0), 1.2);
        position(&world, truck).z
    });
    assert!(gone[0] < 0.6 * gone[1] && gone[1] > 1.0, "{gone:?}");
}

#[test]
fn parked_on_a_slope_it_does_not_creep_and_falls_asleep() {
    let slope = Quat::from_rotation_x(-20_f32.to_radians());
    for (heading, brakes) in
        [(0.0, COAST().with_brake(1.0)), (1.0, COAST().with_brake(1.0)), (3.1, COAST().with_handbrake(1.0))]
    {
        let mut world = simulation();
        world.spawn(NewBody::new(flat_mesh(40.0, 10)).with_material(tarmac()).with_rotation(slope)).unwrap();
        let body = car_body().at(slope * Vec3::Y * 0.86).with_rotation(slope * Quat::from_rotation_y(heading));
        let car = parked(&mut world, body, car());
        drive(&mut world, car, brakes, 2.0);
        let start = position(&world, car);
        // Kept awake, so that sleep hides no creep.
        (0..600).for_each(|_| world.wake(car).map(|()| world.step(TICK)).unwrap());
        assert_near(position(&world, car).distance(start), 0.0, 1e-3);
        run(&mut world, 180);
        assert!(world.is_asleep(car).unwrap());

        drive(&mut world, car, COAST(), 2.0);
        assert!(position(&world, car).y < start.y - 0.3, "without brakes it rolls off");
    }
}

#[test]
fn the_handbrake_locks_the_rear_wheels() {
    let mut world = plain();
    let car = parked(&mut world, car_body(), car());
    cruise(&mut world, car, COAST(), 15.0, 5.0);
    drive(&mut world, car, COAST().with_handbrake(1.0).with_clutch(1.0), 0.5);
    let slips = wheels(&world, car).into_iter().map(|wheel| (wheel.slip_ratio * 10.0).round() / 10.0);
    assert_eq!(Vec::from_iter(slips), [0.0, 0.0, -1.0, -1.0]);
}

#[test]
fn anti_roll_bars_lessen_the_roll_by_their_share_of_the_stiffness() {
    let [with, without] = [car(), car().with_anti_roll_bars([])].map(|settings| {
        let mut world = plain();
        let car = parked(&mut world, car_body(), settings);
        for _ in 0..240 {
            world.apply_torque(car, Vec3::Z * 2000.0).unwrap();
            world.step(TICK);
        }
        let wheels = wheels(&world, car);
        wheels[0].suspension_length - wheels[1].suspension_length
    });
    assert_near(with / without, 27_100.0 / (27_100.0 + 2.0 * 5000.0), 0.04);
}

#[test]
fn a_default_car_stays_on_its_wheels_through_a_fast_slalom_and_a_drop() {
    let mut world = plain();
    let car = parked(&mut world, car_body(), car());
    cruise(&mut world, car, COAST(), 30.0, 10.0);
    for turn in 0..8 {
        drive(&mut world, car, COAST().with_throttle(1.0).with_steer(if turn % 2 == 0 { 1.0 } else { -1.0 }), 1.0);
        assert!(axis(&world, car, Vec3::Y).y > 0.98 && speed(&world, car) > 10.0, "after turn {turn}");
    }
    world.set_pose(car, Pose::at([0.0, 8.0, 0.0])).unwrap();
    world.set_velocity(car, Velocity::ZERO).unwrap();
    drive(&mut world, car, COAST().with_brake(1.0), 4.0);
    assert_near(position(&world, car).y, 0.8443, 0.01);
}

#[test]
fn a_limit_on_tilt_holds_in_the_air() {
    let mut world = plain();
    let car =
        world.spawn(car_body().at(Vec3::Y * 50.0).with_velocity(Velocity::new(Vec3::ZERO, [1.0, 0.0, 4.0]))).unwrap();
    world.add_vehicle(car, super::car().with_max_tilt(0.5)).unwrap();
    let uprightness = (0..120).map(|_| (world.step(TICK), axis(&world, car, Vec3::Y).y).1);
    assert_near(uprightness.fold(1.0, f32::min).acos(), 0.5, 0.04);
}
