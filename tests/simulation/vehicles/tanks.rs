//! Tracks.

use super::*;

pub(super) fn tank(world: &mut Simulation, scale: [f32; 3]) -> BodyId {
    let wheels = (-3..=3_i8).flat_map(|z| [1.7, -1.7].map(|x| Wheel::at([x, -0.3, f32::from(z) * 0.8])));
    parked(world, chassis([1.7, 0.5, 3.2], 4000.0).at(Vec3::Y * 1.05).with_scale(scale), VehicleSettings::tank(wheels))
}

#[test]
fn it_drives_straight_to_the_speed_of_its_top_gear_and_brakes() {
    let mut world = plain();
    let tank = tank(&mut world, [1.0; 3]);
    drive(&mut world, tank, COAST().with_throttle(1.0), 20.0);
    let top = 418.9 / 6.0 * 0.3;
    assert_near(speed(&world, tank), top, 0.2);
    assert_near(position(&world, tank).x, 0.0, 0.2);

    let start = position(&world, tank).z;
    drive(&mut world, tank, COAST().with_brake(1.0), 4.0);
    assert_near(position(&world, tank).z - start, top * top / (2.0 * 2.0 * GRAVITY), 1.0);
    drive(&mut world, tank, COAST().with_throttle(-1.0), 2.0);
    assert!(speed(&world, tank) < -3.0);
}

#[test]
fn opposite_tracks_turn_it_on_the_spot_even_in_a_mirror() {
    for scale in [[1.0; 3], [-1.0, 1.0, 1.0]] {
        for (controls, way) in [(COAST().with_steer(1.0), 1.0), (COAST().with_tracks([-1.0, 1.0]), -1.0)] {
            let mut world = plain();
            let tank = tank(&mut world, scale);
            drive(&mut world, tank, controls.with_throttle(1.0), 4.0);
            assert!(turn_rate(&world, tank) * way > 1.0, "{}", turn_rate(&world, tank));
            assert_near(position(&world, tank).with_y(0.0).length(), 0.0, 0.15);
        }
    }
}

#[test]
fn its_tracks_keep_their_ratio_and_it_turns_no_tighter_than_that_gives() {
    let mut world = plain();
    let tank = tank(&mut world, [1.0; 3]);
    cruise(&mut world, tank, COAST().with_tracks([1.0, 0.5]), 4.0, 6.0);
    let wheels = wheels(&world, tank);
    assert_near(wheels[1].spin / wheels[0].spin, 0.5, 1e-4);
    // Tracks that did not slip would give their half distance times 1.5 / 0.5.
    let radius = speed(&world, tank) / turn_rate(&world, tank);
    assert!((5.0..7.0).contains(&radius), "{radius}");
}
