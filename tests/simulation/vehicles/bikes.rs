//! Motorcycles.

use super::*;

pub(super) fn bike(world: &mut Simulation) -> BodyId {
    let [front, rear] = [0.75, -0.75].map(|z| Wheel::at([0.0, -0.27, z]).with_radius(0.31).with_width(0.05));
    parked(world, chassis([0.2, 0.3, 0.9], 240.0).at(Vec3::Y * 0.95), VehicleSettings::motorcycle(front, rear))
}

/// To the right, in radians.
fn lean(world: &Simulation, bike: BodyId) -> f32 {
    axis(world, bike, Vec3::X).y.asin()
}

#[test]
fn it_leans_as_its_turn_asks_and_stands_up_again() {
    for (wanted, steer) in [(5.0, 0.5), (12.0, 1.0), (25.0, -1.0), (40.0, 0.5)] {
        let mut world = plain();
        let bike = bike(&mut world);
        cruise(&mut world, bike, COAST(), wanted, 9.0);
        cruise(&mut world, bike, COAST().with_steer(steer), wanted, 5.0);
        let balanced = (speed(&world, bike) * turn_rate(&world, bike) / GRAVITY).atan();
        assert!(balanced * steer.signum() > 0.25 && speed(&world, bike) > 0.8 * wanted, "{balanced} at {wanted} m/s");
        assert_near(lean(&world, bike), balanced, 0.04);

        cruise(&mut world, bike, COAST(), wanted, 3.0);
        assert_near(lean(&world, bike), 0.0, 0.01);
        drive(&mut world, bike, COAST().with_brake(1.0), 9.0);
        assert!(lean(&world, bike).abs() < 0.01 && world.is_asleep(bike).unwrap());
    }
}

#[test]
fn it_takes_the_same_path_at_any_tick_rate() {
    for (throttle, steer) in [(0.3, 0.3), (0.5, 1.0), (1.0, 0.2), (1.0, -1.0), (0.1, -0.6)] {
        let ends = [60_u8, 120, 240].map(|rate| {
            let mut world = plain();
            let bike = bike(&mut world);
            world.drive(bike, COAST().with_throttle(throttle).with_steer(steer)).unwrap();
            (0..4 * u32::from(rate)).for_each(|_| world.step(f32::from(rate).recip()));
            assert!(speed(&world, bike) > 3.0 && lean(&world, bike).abs() < 0.8);
            position(&world, bike)
        });
        let apart = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| ends[a].distance(ends[b]));
        assert!(apart.iter().all(|&apart| apart < 0.1), "{apart:?} for {throttle}, {steer}");
    }
}

#[test]
fn any_steering_at_any_speed_and_throttle_leaves_it_upright_and_facing_its_way() {
    for seed in 0..12 {
        let (mut world, mut random) = (plain(), Random::new(seed));
        let bike = bike(&mut world);
        for turn in 0..30 {
            let steer = (random.number() * 3.0).clamp(-1.0, 1.0);
            let controls =
                COAST().with_throttle(random.number().abs()).with_brake(f32::from(random.below(6) == 0) * 0.5);
            drive(&mut world, bike, controls.with_steer(steer), 1.0);
            let pace = world.body(bike).unwrap().velocity().linear.length();
            assert!(lean(&world, bike).abs() < 0.85, "seed {seed}, turn {turn}");
            assert!(
                pace < 3.0 || speed(&world, bike) > 0.9 * pace,
                "seed {seed}, turn {turn}: {} of {pace}",
                speed(&world, bike)
            );
        }
    }
}
