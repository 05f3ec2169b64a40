//! Walls, ceilings and overlaps.

use super::*;

fn wall_at(x: f32) -> NewBody {
    block([x, -1.0, -50.0], [x + 1.0, 10.0, 50.0])
}

#[test]
fn the_gap_to_a_wall_equals_the_padding() {
    for shape in FIGURES {
        let least = if shape.as_balls().is_some() { 0.0 } else { 0.01 };
        for padding in [least, 0.02, 0.2] {
            let settings = settings(|it| (it.shape, it.padding) = (shape, padding));
            let mut stage = Stage::new([ground(), wall_at(2.0)], settings, Vec3::ZERO);
            assert_eq!(stage.walk([3.0, 0.0, 0.0], 60), 60, "{shape:?}");
            assert_at(stage.position(), [2.0 - RADIUS - padding, 0.0, 0.0], 2e-4);
            assert_at(stage.me().velocity(), Vec3::ZERO, 1e-4);
            let touched: Vec<_> = stage.me().contacts().iter().map(|it| (it.body(), it.is_walkable)).collect();
            assert_eq!(touched.len(), 2);
            assert!(
                touched.contains(&(Some(stage.bodies[0]), true)) && touched.contains(&(Some(stage.bodies[1]), false))
            );
        }
    }
}

#[test]
fn it_slides_along_a_wall_and_stepping_adds_no_speed() {
    for rate in [60, 360] {
        let wall = block([-50.0, 0.0, -2.0], [50.0, 5.0, -PADDED]);
        let mut stage = Stage::new([ground(), wall], CharacterSettings::default(), Vec3::ZERO);
        stage.tick = 1.0 / rate as f32;
        assert_eq!(stage.walk([5.0, 0.0, -1.0], rate), rate);
        assert_at(stage.position(), [5.0, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn it_slides_and_jumps_along_an_89_degree_wall_without_standing_on_it() {
    let lean = 1.0 / 89_f32.to_radians().tan();
    let profile: Vec<_> = (0..12).map(|row| [1.0 + row as f32 * 0.25 * lean, row as f32 * 0.25]).collect();
    let mut stage = Stage::new([ground(), extrusion(&profile, 20)], CharacterSettings::default(), [0.6, 0.0, -18.0]);
    let mut highest = 0.0_f32;
    for tick in 0..400 {
        let me = stage.tick([2.0, 0.0, 5.0], if tick >= 60 { 5.0 } else { 0.0 });
        assert_near(me.velocity().z, 5.0, 1e-2);
        assert_eq!(me.is_grounded(), me.position().y < 1e-3, "at {}", me.position());
        highest = highest.max(me.position().y);
    }
    assert_near(highest, 25.0 / (2.0 * 9.81), 0.01);
}

#[test]
fn it_comes_to_rest_in_a_sharp_corner() {
    let side = |sign: f32| {
        let turn = Quat::from_rotation_y(sign * 15_f32.to_radians());
        NewBody::new(cuboid([10.0, 5.0, 0.5])).with_rotation(turn).at(turn * Vec3::Z * sign * 0.5)
    };
    let mut stage = Stage::new([ground(), side(1.0), side(-1.0)], CharacterSettings::default(), [-4.0, 0.0, 0.3]);
    stage.walk([4.0, 0.0, 0.2], 90);
    let rest = stage.position();
    assert_at(rest, [-PADDED / libm::sinf(15_f32.to_radians()), 0.0, 0.0], 1e-3);
    stage.walk([4.0, 0.0, 0.2], 10);
    assert_at(stage.position(), rest, 1e-6);
}

#[test]
fn no_speed_takes_it_through_a_thin_wall() {
    for shape in FIGURES {
        for speed in [1.0, 6.0, 30.0, 600.0, 60_000.0] {
            let wall = extrusion(&[[2.0, -1.0], [2.0, 5.0]], 5);
            let mut stage = Stage::new([ground(), wall], CharacterSettings::new(shape), Vec3::ZERO);
            stage.walk([speed, 0.0, 0.0], 120);
            assert_at(stage.position(), [2.0 - PADDED, 0.0, 0.0], 1e-3);
        }
    }
}

#[test]
fn a_jump_is_as_high_at_every_rate_and_ends_at_a_ceiling() {
    let flight = |rate: usize, ceiling: f32| {
        let bodies = [ground(), block([-5.0, ceiling, -5.0], [5.0, ceiling + 1.0, 5.0])];
        let mut stage = Stage::new(bodies, CharacterSettings::default(), Vec3::ZERO);
        stage.tick = 1.0 / rate as f32;
        let (mut highest, mut ticks) = (stage.tick(Vec3::ZERO, 4.905).position().y, 1);
        while !stage.me().is_grounded() {
            (highest, ticks) = (highest.max(stage.tick(Vec3::ZERO, 0.0).position().y), ticks + 1);
        }
        (highest, ticks as f32 / rate as f32)
    };
    for rate in [20, 60, 240] {
        let (height, seconds) = flight(rate, 10.0);
        assert_near(height, 9.81 / 8.0, 1e-3);
        assert_near(seconds, 1.0, 1.1 / rate as f32);
    }
    let (height, seconds) = flight(240, 1.99 + 0.2);
    assert_near(height, 0.2, 1e-3);
    assert_near(seconds, 0.043 + (0.4_f32 / 9.81).sqrt(), 0.01);
}

#[test]
fn recovery_undoes_its_share_of_an_overlap_in_each_move() {
    for recovery in [0.0, 0.5, 1.0] {
        let mut stage =
            Stage::new([ground(), wall_at(PADDED - 0.1)], settings(|it| it.recovery = recovery), Vec3::ZERO);
        let mut overlap = 0.1;
        for _ in 0..6 {
            overlap *= 1.0 - recovery;
            assert_at(stage.tick(Vec3::ZERO, 0.0).position(), [overlap - 0.1, 0.0, 0.0], 1e-5);
        }
    }
}

#[test]
fn wedged_between_two_slabs_it_rises_and_walks_free() {
    let slab = |sign: f32| {
        let turn = Quat::from_rotation_z(sign * 75_f32.to_radians());
        NewBody::new(cuboid([3.0, 0.1, 1.0])).with_rotation(turn).at(turn * Vec3::NEG_Y * 0.1)
    };
    let mut stage = Stage::new([ground(), slab(1.0), slab(-1.0)], CharacterSettings::default(), [0.0, 0.3, 0.0]);
    assert!(stage.me().contacts()[0].gap < -0.15);
    stage.walk(Vec3::ZERO, 5);
    assert_at(stage.position(), [0.0, PADDED / libm::cosf(75_f32.to_radians()) - PADDED, 0.0], 1e-3);
    stage.walk([0.0, 0.0, 2.0], 120);
    assert_at(stage.position(), [0.0, 0.0, 4.0], 0.05);
}

#[test]
fn it_walks_along_a_passage_that_is_too_narrow_for_its_padding() {
    let mut stage = Stage::new([ground(), wall_at(0.31), wall_at(-1.31)], CharacterSettings::default(), Vec3::ZERO);
    assert_eq!(stage.walk([0.5, 0.0, 3.0], 60), 60);
    assert_at(stage.position(), [0.0, 0.0, 3.0], 1e-3);
}

#[test]
fn it_reaches_both_ends_of_a_trough_with_more_contacts_than_it_keeps() {
    let around = |segment: usize| libm::sincosf(std::f32::consts::PI * segment as f32 / 768.0);
    let profile: Vec<_> = (0..=768).map(around).map(|(sin, cos)| [-0.3201 * cos, 0.3201 - 0.3201 * sin]).collect();
    let ends = [block([-1.0, -1.0, 2.0], [1.0, 3.0, 3.0]), block([-1.0, -1.0, -3.0], [1.0, 3.0, -2.0])];
    let mut stage =
        Stage::new(ends.into_iter().chain([extrusion(&profile, 2)]), CharacterSettings::default(), Vec3::ZERO);
    for way in [1.0, -1.0] {
        assert_eq!(stage.walk([0.0, 0.0, way * 4.0], 60), 60);
        assert_at(stage.position(), [0.0, 0.0, way * (2.0 - PADDED)], 0.01);
        assert!(stage.me().is_crowded() && stage.me().contacts().len() <= 256);
    }
}
