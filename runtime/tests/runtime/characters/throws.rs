//! Launches, knockback, air control and landings.

use hullpack::Filter;

use super::*;

fn standing() -> Stage {
    Stage::new([ground()], CharacterSettings::default(), Vec3::ZERO)
}

/// Plays one input and then another until it lands. Returns the greatest height, and the speed of the landing.
fn fly(stage: &mut Stage, first: Walk<'_>, then: Walk<'_>) -> (f32, f32) {
    let mut top = stage.play(&first).position().y;
    let landing = (0..600).find_map(|_| {
        top = top.max(stage.position().y);
        stage.play(&then).landing_speed()
    });
    (top, landing.unwrap())
}

#[test]
fn a_launch_follows_a_parabola_and_its_landing_is_told_once() {
    let (mut stage, idle) = (standing(), Walk::new(Vec3::ZERO));
    let (top, speed) = fly(&mut stage, idle.with_launch([3.0, 9.81, 0.0]), idle);
    assert_near(top, 4.905, 0.01);
    assert_near(speed, 9.81, 0.17);
    assert_eq!(stage.play(&idle).landing_speed(), None);
    assert_at(stage.position(), [6.0, 0.0, 0.0], 0.06);
}

#[test]
fn a_double_jump_rises_as_far_however_fast_it_was_falling() {
    for ticks in [10, 30, 50] {
        let (mut stage, idle) = (standing(), Walk::new(Vec3::ZERO));
        stage.tick(Vec3::ZERO, 5.0);
        stage.walk(Vec3::ZERO, ticks);
        let start = stage.position().y;
        assert_near(fly(&mut stage, idle.with_launch(4.0 * Vec3::Y), idle).0 - start, 16.0 / 19.62, 0.01);
    }
}

#[test]
fn a_knockback_skids_to_a_stop_or_ends_at_a_wall() {
    let (mut stage, hit) = (standing(), Walk::new(Vec3::ZERO).with_knockback([8.0, 0.0, 0.0]));
    stage.play(&hit);
    assert_eq!(stage.walk(Vec3::ZERO, 60), 60);
    assert_near(stage.position().x, 64.0 / 40.0, 0.07);
    assert_eq!(stage.me().state().momentum, Vec3::ZERO);

    stage.world.spawn(block([2.2, 0.0, -5.0], [3.0, 3.0, 5.0])).unwrap();
    stage.play(&hit);
    stage.walk(Vec3::ZERO, 3);
    assert_at(stage.tick([-1.0, 0.0, 0.0], 0.0).velocity(), [-1.0, 0.0, 0.0], 1e-3);
}

#[test]
fn air_control_bounds_how_fast_it_turns_round() {
    for rate in [0.0, 6.0] {
        let (mut stage, run) = (standing(), |x| Walk::new([x, 0.0, 0.0]).with_air_control(rate));
        fly(&mut stage, run(4.0).with_jump(4.905), run(-4.0));
        assert_near(stage.position().x, 4.0 - rate / 2.0, 0.1);
    }
    assert!(standing().world.walk_character_with(ME, &Walk::new(Vec3::X).with_braking(-1.0), TICK).is_err());
}

#[test]
fn a_filter_lets_it_through_one_wall_and_not_the_next() {
    let wall = |x: f32| block([x, 0.0, -5.0], [x + 0.2, 3.0, 5.0]);
    let mut stage = Stage::new([ground(), wall(1.0), wall(3.0)], CharacterSettings::default(), Vec3::ZERO);
    let open = [stage.bodies[1]];
    (0..60).for_each(|_| _ = stage.play(&Walk::new([4.0, 0.0, 0.0]).with_filter(Filter::new().excluding(&open))));
    assert_at(stage.position(), [3.0 - PADDED, 0.0, 0.0], 1e-3);
}

#[test]
fn it_lands_in_a_corner_over_a_slope_while_pushing_into_it() {
    let walls = || [block([0.0, -9.0, -9.0], [1.0, 9.0, 9.0]), block([-9.0, -9.0, 0.0], [9.0, 9.0, 1.0])];
    for (degrees, shape) in [-40.0, 15.0, 40.0].into_iter().flat_map(|degrees| FIGURES.map(|shape| (degrees, shape))) {
        let bodies = walls().into_iter().chain([slope(degrees)]);
        let mut stage = Stage::new(bodies, CharacterSettings::new(shape), [-0.4, 1.5, -0.4]);
        stage.walk([4.0, 0.0, 3.0], 60);
        assert_eq!(stage.walk([4.0, 0.0, 3.0], 10), 10, "{shape:?} at {degrees}");
    }
}

#[test]
fn it_lands_at_the_foot_of_a_wall_that_leans_back_while_pushing_into_it() {
    for (degrees, height) in
        [60.0, 76.0, 83.0].into_iter().flat_map(|it| [0.7, 0.83, 0.99, 1.5].map(|height| (it, height)))
    {
        let mut stage = Stage::new([ground(), slope(degrees)], CharacterSettings::default(), [-0.3, height, 0.0]);
        stage.walk([5.0, 0.0, 0.0], 90);
        assert_eq!(stage.walk([5.0, 0.0, 0.0], 10), 10, "from {height} at {degrees}");
    }
}
