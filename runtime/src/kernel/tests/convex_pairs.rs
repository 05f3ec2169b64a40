//! Solids against solids and half-spaces.

use glam::{DQuat, DVec3, Vec3, dvec3};
use hullpack_schema::{Primitive, Transform};

use super::{placed, sweep};
use crate::kernel::obstacle::{HalfSpace, Obstacle};
use crate::kernel::point::primitive_distance;
use crate::kernel::solid::{Convex, Solid};
use crate::kernel::testing::{Random, SOLIDS};

#[test]
fn a_ball_is_as_far_from_any_solid_as_its_centre_less_its_radius() {
    let mut random = Random::new(1);
    for round in 0..30000 {
        let (primitive, rotation, center) = (&SOLIDS[round % SOLIDS.len()], random.rotation(), random.point(1.0));
        let (distance, _) = primitive_distance(primitive, rotation.inverse() * center).unwrap();
        // A true ball would take the closed form.
        let ball = Solid::capsule(center, DVec3::X * 1e-9, 0.25);
        let contact = placed(primitive, DVec3::ZERO, rotation).contact(&ball, 10.0).unwrap();
        let tolerance = if distance > 0.0 { 1e-7 } else { 1e-3 };
        assert!((0.25 - distance - contact.depth).abs() < tolerance, "{primitive:?}: {distance}, {contact:?}");
        let (off_surface, _) = primitive_distance(primitive, rotation.inverse() * contact.point).unwrap();
        assert!(off_surface.abs() < 20.0 * tolerance, "{primitive:?}: {off_surface}");
    }
}

#[test]
fn every_pair_stops_where_a_plane_parts_it_and_a_point_is_shared() {
    let mut random = Random::new(2);
    for round in 0..30000 {
        let (moving, fixed) = (&SOLIDS[round % 10], &SOLIDS[round / 10 % 10]);
        let [turn, fixed_turn] = [(); 2].map(|()| if round < 600 { DQuat::IDENTITY } else { random.rotation() });
        let heading = if round < 300 { DVec3::AXES[round / 100] } else { random.direction() };
        let from = random.point(0.1) - heading * 30.0;
        let (probe, obstacle) = (placed(moving, from, turn), placed(fixed, DVec3::ZERO, fixed_turn));
        let stop = sweep(&probe, heading * 40.0, false, &[obstacle]).unwrap();
        let (contact, at) = (stop.touch.contact, from + heading * stop.distance);
        let lowest = probe.farthest(-contact.normal).unwrap() + heading * stop.distance;
        let gap = contact.normal.dot(lowest - obstacle.farthest(contact.normal).unwrap());
        let off_moving = primitive_distance(moving, turn.inverse() * (contact.point - at)).unwrap().0;
        let off_fixed = primitive_distance(fixed, fixed_turn.inverse() * contact.point).unwrap().0;
        let errors = dvec3(gap, off_moving, off_fixed);
        assert!(errors.abs().max_element() < 1e-5, "{moving:?} at {fixed:?}: {errors}");

        let sunk = obstacle.contact(&placed(moving, at - contact.normal * 0.01, turn), 0.0).unwrap();
        assert!(sunk.depth > 0.0 && sunk.depth < 0.01 + 1e-5, "{moving:?} in {fixed:?}: {sunk:?}");
    }
}

#[test]
fn shapes_with_one_centre_part_the_shortest_way() {
    for (index, depth) in [(0, 1.5), (1, 0.5), (2, 0.6), (6, 1.0)] {
        let solid = placed(&SOLIDS[index], DVec3::ONE, DQuat::IDENTITY);
        let contact = solid.contact(&solid, 0.0).unwrap();
        assert!((contact.depth - depth).abs() < 1e-3 && contact.normal.is_normalized(), "{index}: {contact:?}");
    }
}

#[test]
fn a_users_rounded_shape_lands_on_a_stretched_and_mirrored_plane() {
    struct Lozenge;
    impl Convex for Lozenge {
        fn support(&self, direction: Vec3) -> Vec3 {
            Vec3::new(1.0, 0.0, 2.0).copysign(direction)
        }
        fn radius(&self) -> f32 {
            0.5
        }
    }
    // The plane x + y = 0 becomes -4 x + 3 y = 0.
    let plane = HalfSpace::new(Vec3::new(1.0, 1.0, 0.0), &Transform::IDENTITY.with_scale([-3.0, 4.0, 1.0]));
    let probe = Solid::convex(&Lozenge, &Transform::from_translation([0.0, 10.0, 0.0])).unwrap();
    let stop = sweep(&probe, DVec3::NEG_Y * 20.0, false, &[plane]).unwrap();
    assert!((stop.distance - (6.0 - 0.8 - 0.5) / 0.6).abs() < 1e-12);
    assert!(stop.touch.contact.normal.abs_diff_eq(dvec3(-0.8, 0.6, 0.0), 1e-12));
}

#[test]
fn a_probe_slides_over_flush_boxes_to_the_one_that_stands_out() {
    let tile = Primitive::Box { half_extents: Vec3::new(2.0, 0.5, 2.0) };
    let tiles =
        [12.0, 8.0, 4.0, 0.0].map(|x| placed(&tile, dvec3(x, if x > 10.0 { 0.5 } else { -0.5 }, 0.0), DQuat::IDENTITY));
    for (primitive, sunk) in SOLIDS.iter().flat_map(|primitive| [(primitive, 0.0), (primitive, 0.005)]) {
        let probe = placed(primitive, DVec3::NEG_Y * (f64::from(primitive.bounds().min.y) + sunk), DQuat::IDENTITY);
        let stop = sweep(&probe, DVec3::X * 20.0, true, &tiles).unwrap();
        assert_eq!(stop.touch.tag, 0, "{primitive:?}, sunk {sunk}");
    }
}
