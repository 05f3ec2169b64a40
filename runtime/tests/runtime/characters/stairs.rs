//! Steps, up and down.

use super::*;

const TREAD: f32 = 0.4;

/// Ten steps from x = 1 with a landing at each end, as one mesh and as boxes.
fn flights(rise: f32) -> [Vec<NewBody>; 2] {
    let nose = |step: usize| [1.0 + step as f32 * TREAD, (step + 1) as f32 * rise];
    let steps = (0..10).map(nose).flat_map(|[x, y]| [[x, y - rise], [x, y]]);
    let profile: Vec<_> = [[-20.0, 0.0]].into_iter().chain(steps).chain([[20.0, 10.0 * rise]]).collect();
    let boxes = (0..10).map(nose).map(|[x, y]| block([x, y - rise, -20.0], [20.0, y, 20.0]));
    [vec![extrusion(&profile, 20)], boxes.chain([ground()]).collect()]
}

/// Walks until it is past `x`, on the ground all the way, and returns the seconds that it took.
#[track_caller]
fn cross(stage: &mut Stage, wish: [f32; 3], x: f32) -> f32 {
    let mut seconds = 0.0;
    while (x - stage.position().x) * wish[0] > 0.0 {
        let me = stage.tick(wish, 0.0);
        assert!(me.is_grounded() && seconds < 20.0, "after {seconds} s: {me:#?}");
        seconds += stage.tick;
    }
    seconds
}

#[test]
fn it_climbs_and_descends_stairs_at_every_rate() {
    for rise in [0.1, 0.2, 0.3, 0.4] {
        for flight in flights(rise) {
            for rate in [60.0, 120.0, 240.0, 360.0] {
                let mut stage = Stage::new(flight.clone(), CharacterSettings::default(), Vec3::ZERO);
                stage.tick = 1.0 / rate;
                let pace = cross(&mut stage, [4.0, 0.0, 0.0], 5.0) / 1.25;
                assert!((0.8..1.5).contains(&pace), "{rise} m at {rate} Hz took {pace} of the ideal time");
                assert_near(stage.position().y, 10.0 * rise, 1e-3);
                assert_near(cross(&mut stage, [-4.0, 0.0, 0.0], 0.0), 1.25, 0.1);
                assert_near(stage.position().y, 0.0, 1e-3);
            }
        }
    }
}

#[test]
fn every_shape_climbs_stairs_at_an_angle_and_at_a_crawl() {
    for flight in flights(0.25) {
        for shape in FIGURES {
            for wish in [[4.0, 0.0, 0.0], [2.0, 0.0, 4.0], [0.4, 0.0, 0.0], [12.0, 0.0, 1.0]] {
                let mut stage = Stage::new(flight.clone(), CharacterSettings::new(shape), Vec3::ZERO);
                cross(&mut stage, wish, 5.0);
                assert_near(stage.position().y, 2.5, 1e-3);
            }
        }
    }
}

#[test]
fn with_stepping_off_it_climbs_none() {
    for flight in [0.1, 0.2, 0.3, 0.4].into_iter().flat_map(flights) {
        for rate in [60, 120, 240, 360] {
            let mut stage = Stage::new(flight.clone(), settings(|it| it.step_up = 0.0), Vec3::ZERO);
            stage.tick = 1.0 / rate as f32;
            assert_eq!(stage.walk([4.0, 0.0, 0.0], rate), rate);
            assert!(stage.position().x < 1.0 && stage.position().y < 1e-3, "at {}", stage.position());
        }
    }
}

#[test]
fn with_stepping_off_it_still_climbs_a_ramp() {
    let mut stage = Stage::new([ground(), slope(30.0)], settings(|it| it.step_up = 0.0), [-1.0, 0.0, 0.0]);
    cross(&mut stage, [4.0, 0.0, 0.0], 3.0);
}

#[test]
fn a_round_foot_does_not_roll_over_a_step_that_is_too_high() {
    for flight in flights(0.42) {
        for shape in FIGURES {
            for speed in [1.0, 4.0, 20.0] {
                let mut stage = Stage::new(flight.clone(), CharacterSettings::new(shape), Vec3::ZERO);
                stage.walk([speed, 0.0, 0.0], 90);
                assert!(stage.position().x < 1.0 && stage.position().y < 1e-3, "{shape:?} at {}", stage.position());
            }
        }
    }
}

#[test]
fn it_takes_a_step_with_a_bevelled_nose() {
    let profile = [[-5.0, 0.0], [1.0, 0.0], [1.0, 0.2], [1.08, 0.35], [9.0, 0.35]];
    let climbed = |settings| {
        let mut stage = Stage::new([extrusion(&profile, 2)], settings, Vec3::ZERO);
        stage.walk([1.0, 0.0, 0.0], 120);
        stage.position().y
    };
    assert_near(climbed(CharacterSettings::default()), 0.35, 1e-3);
    assert_near(climbed(settings(|it| it.step_forward_test = 0.0)), 0.0, 1e-3);
}

#[test]
fn it_steps_up_under_a_ceiling_only_if_it_fits() {
    for (ceiling, fits) in [(2.2, true), (2.1, false)] {
        let step = block([1.0, 0.0, -5.0], [9.0, 0.2, 5.0]);
        let bodies = [ground(), step, block([-5.0, ceiling, -5.0], [9.0, 3.0, 5.0])];
        let mut stage = Stage::new(bodies, CharacterSettings::default(), Vec3::ZERO);
        stage.walk([3.0, 0.0, 0.0], 60);
        assert_eq!(stage.position().x > 1.0, fits);
        assert!(stage.position().y + 1.99 < ceiling + 2e-3);
    }
}

#[test]
fn it_falls_from_a_ledge_that_is_too_high_to_stick_to() {
    let ledge = block([-5.0, 0.0, -5.0], [1.0, 2.0, 5.0]);
    let mut stage = Stage::new([ground(), ledge], CharacterSettings::default(), [0.0, 2.0, 0.0]);
    let airborne = 90 - stage.walk([3.0, 0.0, 0.0], 90);
    assert_near(airborne as f32 * TICK, (2.0 * 1.85_f32 / 9.81).sqrt(), 0.05);
    assert_at(stage.position(), [4.5, 0.0, 0.0], 0.01);
}

#[test]
fn it_keeps_an_even_pace_up_and_down_a_flight() {
    for speed in [1.5, 4.0, -1.5, -4.0_f32] {
        let flight = (0..20).map(|step| block([0.28 * step as f32, 0.0, -2.0], [9.0, 0.18 * (step + 1) as f32, 2.0]));
        let start = if speed > 0.0 { [-0.5, 0.0, 0.0] } else { [5.5, 3.6, 0.0] };
        let mut stage = Stage::new(flight.chain([ground()]), CharacterSettings::default(), start);
        let paces: Vec<_> = (0..(300.0 / speed.abs()) as usize)
            .map(|_| stage.tick([speed, 0.0, 0.0], 0.0).velocity().x / speed)
            .collect();
        assert!(paces.iter().all(|pace| (pace - 1.0).abs() < 0.05), "at {speed}: {:.2?}", &paces[..40]);
    }
}
