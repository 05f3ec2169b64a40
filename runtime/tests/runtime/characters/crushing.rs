//! Kinematic bodies that leave a character no room, or come at it fast.

use hullpack::{Motion, Velocity};

use super::*;

fn moving(body: NewBody, velocity: [f32; 3]) -> NewBody {
    body.with_motion(Motion::Kinematic).with_velocity(Velocity::new(velocity, Vec3::ZERO))
}

fn sheet(height: f32) -> NewBody {
    extrusion(&[[-5.0, height], [5.0, height]], 5)
}

/// Runs the second body for a distance, rests it, and runs it back. Returns where the character was meanwhile.
fn stroke(stage: &mut Stage, velocity: Vec3, metres: f32) -> Vec<Vec3> {
    let (mut path, ticks) = (Vec::new(), (metres / velocity.length() / TICK).round() as usize);
    for (velocity, ticks, is_crushed) in [(velocity, ticks, true), (Vec3::ZERO, 20, true), (-velocity, ticks, false)] {
        stage.world.set_velocity(stage.bodies[1], Velocity::new(velocity, Vec3::ZERO)).unwrap();
        path.extend((0..ticks).map(|_| stage.tick(Vec3::ZERO, 0.0).position()));
        assert_eq!(stage.me().is_crushed(), is_crushed, "at {velocity} and {}", stage.position());
    }
    stage.world.set_velocity(stage.bodies[1], Velocity::ZERO).unwrap();
    path
}

#[test]
fn a_piston_crushes_it_and_does_not_sink_it() {
    for (speed, floor) in [1.0, 15.0].into_iter().flat_map(|speed| [(speed, ground()), (speed, sheet(0.0))]) {
        let piston = moving(block([-2.0, 2.5, -2.0], [2.0, 6.0, 2.0]), [0.0; 3]);
        let mut stage = Stage::new([floor, piston], CharacterSettings::default(), Vec3::ZERO);
        stroke(&mut stage, Vec3::NEG_Y * speed, 2.5).into_iter().for_each(|feet| assert_at(feet, Vec3::ZERO, 2e-3));
    }
}

#[test]
fn a_lift_that_meets_a_ceiling_crushes_it_and_takes_it_down_again() {
    for speed in [1.0, 6.0] {
        let lift = moving(block([-2.0, -0.2, -2.0], [2.0, 0.0, 2.0]), [0.0; 3]);
        let mut stage = Stage::new([sheet(3.0), lift], CharacterSettings::default(), Vec3::ZERO);
        assert!(stroke(&mut stage, Vec3::Y * speed, 2.8).iter().all(|feet| (-1e-3..1.012).contains(&feet.y)));
        assert_at(stage.landed().position(), Vec3::ZERO, 2e-3);
    }
}

#[test]
fn a_thin_fast_wall_never_passes_through_it() {
    for (speed, shape) in [7.0, 20.0, 100.0].into_iter().flat_map(|speed| FIGURES.map(|shape| (speed, shape))) {
        let wall = moving(block([-1.02, 0.0, -5.0], [-1.0, 3.0, 5.0]), [speed, 0.0, 0.0]);
        let mut stage = Stage::new([ground(), wall], CharacterSettings::new(shape), Vec3::ZERO);
        assert_eq!(stage.walk(Vec3::ZERO, 20), 20);
        assert_at(stage.position(), [-1.0 + speed * 20.0 * TICK + PADDED, 0.0, 0.0], 3e-3);
        assert!(!stage.me().is_crushed());
    }
}

#[test]
fn a_fast_wall_crushes_it_against_another() {
    let wall = moving(block([-1.02, 0.0, -5.0], [-1.0, 3.0, 5.0]), [60.0, 0.0, 0.0]);
    let back = extrusion(&[[2.0, 0.0], [2.0, 5.0]], 5);
    let mut stage = Stage::new([ground(), wall, back], CharacterSettings::default(), Vec3::ZERO);
    let mut was_crushed = false;
    for _ in 0..9 {
        stage.world.step(TICK);
        was_crushed |= stage.me().is_crushed();
        assert!(stage.world.walk_character(ME, Vec3::ZERO, 0.0, TICK).unwrap().position().x < 2.0 - RADIUS);
    }
    assert!(was_crushed);
}
