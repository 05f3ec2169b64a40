//! Surfaces of many triangles: flat seams are never felt, and ridges always are.

use glam::{DQuat, DVec3, dvec3};
use hullpack_schema::{Primitive, SubShapeId};

use super::{placed, sweep};
use crate::contact::surface::{SeamFilter, SurfaceContact};
use crate::kernel::obstacle::{Contact, Obstacle};
use crate::kernel::solid::Solid;
use crate::kernel::testing::{Random, SOLIDS};
use crate::kernel::triangle::{ALL_REAL, Triangle};

/// A floor of 16 by 16 cells about the origin, facing up or down, turned and then rounded to `f32`.
fn floor(cell: f64, turn: DQuat, faces_down: bool) -> Vec<Triangle> {
    let at = |x: i32, z: i32| (turn * dvec3(x.into(), 0.0, z.into()) * cell).as_vec3().as_dvec3();
    let cells = (-8..8).flat_map(|x| (-8..8).map(move |z| (x, z)));
    let halves = cells
        .flat_map(|(x, z)| [[at(x, z), at(x, z + 1), at(x + 1, z + 1)], [at(x + 1, z + 1), at(x + 1, z), at(x, z)]]);
    halves.map(|corners| Triangle::new(corners, 0, faces_down)).collect()
}

/// Two wings that meet along Z in an edge that is not real, each falling away by `slope`.
fn ridge(slope: f64, faces_down: bool) -> [Triangle; 2] {
    let (near, far, wing) = (DVec3::Z * 20.0, DVec3::Z * -20.0, dvec3(1.0, -slope, 0.0).normalize() * 20.0);
    [[far, near, wing], [near, far, wing.with_x(-wing.x)]].map(|corners| Triangle::new(corners, 0b110, faces_down))
}

fn contacts(probe: &Solid<'_>, surface: &[Triangle], margin: f64) -> Vec<Contact> {
    let mut filter = SeamFilter::new();
    let touches = surface
        .iter()
        .zip(0..)
        .filter_map(|(it, id)| SurfaceContact::within(probe, it, margin, SubShapeId::from_bits(id)));
    let mut found: Vec<_> = touches.filter(|touch| filter.admit(touch)).collect();
    found.extend(filter.ridges());
    found.iter().map(|touch| touch.contact).collect()
}

/// The primitive over `foot`, with its lowest point `sunk` below the plane through the origin.
fn standing(primitive: &Primitive, rotation: DQuat, foot: DVec3, up: DVec3, sunk: f64) -> Solid<'static> {
    let lowest = placed(primitive, DVec3::ZERO, rotation).farthest(-up).unwrap();
    placed(primitive, (foot - up * (lowest.dot(up) + sunk)).as_vec3().as_dvec3(), rotation)
}

#[test]
fn a_flat_floor_has_only_its_own_normal_and_stops_nothing_that_slides() {
    let mut random = Random::new(1);
    for round in 0..7200 {
        let (primitive, sunk) = (&SOLIDS[round % 10], [0.0, 1e-4, 0.02][round / 10 % 3]);
        let (cell, faces_down) = ([0.5, 3.0, 100.0][round / 30 % 3], round / 90 % 2 == 1);
        let (is_level, is_square) = (round / 180 % 2 == 0, round / 360 % 2 == 0);
        let turn = if is_level { DQuat::IDENTITY } else { random.rotation() };
        let rotation = if is_square { turn } else { random.rotation() };
        let foot = random.point(cell).with_y(0.0);
        let foot = turn * if random.between(0.0, 1.0) < 0.5 { (foot * 2.0).round() / 2.0 } else { foot };
        let along = turn * if is_square { DVec3::X } else { random.direction().with_y(0.0).normalize() };
        let (up, along) = (turn * DVec3::Y, along.as_vec3().as_dvec3());

        let mut surface = floor(cell, turn, faces_down);
        let probe = standing(primitive, rotation, foot, up, sunk);
        let context = format!("round {round}: {primitive:?}");
        let is_up = |normal: DVec3| normal.abs_diff_eq(up, 1e-4);
        for margin in [1e-5, 0.1] {
            let found = contacts(&probe, &surface, margin);
            assert!(found.iter().all(|contact| is_up(contact.normal)), "{context}: {found:?}");
            let deepest = found.iter().map(|contact| contact.depth).fold(f64::MIN, f64::max);
            assert!((deepest - sunk).abs() < 1e-3, "{context}: {deepest}");
        }

        let stop = sweep(&probe, along - up, true, &surface).unwrap();
        assert!(stop.distance < 1e-4 && is_up(stop.touch.contact.normal), "{context}: {stop:?}");
        assert_eq!(stop.touch.back_face, faces_down, "{context}");
        let dropped =
            sweep(&standing(primitive, rotation, foot, up, -0.5), (along - up) * 2.0, false, &surface).unwrap();
        assert!((dropped.distance - 0.5_f64.sqrt()).abs() < 1e-4 && is_up(dropped.touch.contact.normal), "{context}");

        let length = 3.0 * cell;
        let stop = sweep(&probe, along * length, true, &surface);
        assert!(stop.is_none(), "{context}: {stop:?}");
        let base = probe.farthest(along).unwrap().reject_from(up) + along * length / 2.0;
        let wall = [base + along.cross(up) * 9.0, base - along.cross(up) * 9.0, base + up * 9.0];
        surface.push(Triangle::new(wall, 0b110, false));
        let stop = sweep(&probe, along * length, true, &surface).unwrap();
        assert!(stop.touch.tag == 512 && (stop.distance - length / 2.0).abs() < 0.05, "{context}: {stop:?}");
    }
}

#[test]
fn a_sunk_ball_does_trip_over_edges_that_are_real_and_not_flush() {
    let ball = Solid::capsule(dvec3(-1.0, 0.45, 0.0), DVec3::ZERO, 0.5);
    let sheet =
        |x: f64, y: f64| Triangle::new([dvec3(0.0, y, -9.0), dvec3(0.0, y, 9.0), dvec3(x, y, 0.0)], ALL_REAL, false);
    assert!(sweep(&ball, DVec3::X * 5.0, true, &[sheet(9.0, 0.0), sheet(-9.0, 0.0)]).is_none());
    let stop = sweep(&ball, DVec3::X * 5.0, true, &[sheet(9.0, 0.05), sheet(-9.0, 0.0)]).unwrap();
    assert!((stop.distance - 0.7).abs() < 1e-8 && stop.touch.contact.normal.abs_diff_eq(dvec3(-0.6, 0.8, 0.0), 1e-7));
}

#[test]
fn a_corner_sunk_among_tiny_triangles_is_pushed_straight_out() {
    let mut random = Random::new(2);
    for round in 0..40 {
        let rotation = DQuat::from_rotation_arc((DVec3::ONE + random.point(0.3)).normalize(), DVec3::Y);
        let corner = placed(&SOLIDS[1], DVec3::ZERO, rotation).farthest(DVec3::NEG_Y).unwrap();
        let probe = placed(&SOLIDS[1], DVec3::NEG_Y * 0.002 - corner, rotation);
        let found = contacts(&probe, &floor(1e-3, DQuat::IDENTITY, round % 2 == 0), 0.0);
        assert!(found.iter().all(|contact| contact.normal.abs_diff_eq(DVec3::Y, 1e-9)), "{found:?}");
        assert!(found.iter().any(|contact| (contact.depth - 0.002).abs() < 1e-9), "{found:?}");
    }
}

#[test]
fn gentle_ridges_and_sharp_ones_from_behind_are_as_solid_as_real_edges() {
    let mut random = Random::new(3);
    for round in 0..12000 {
        let (slope, faces_down) = [(0.03, false), (0.03, true), (1.0, true), (8.0, true)][round / 10 % 4];
        let surface = ridge(slope, faces_down);
        let real = surface.map(|triangle| Triangle::new(triangle.corners, ALL_REAL, false));
        let (primitive, rotation, heading) = (&SOLIDS[round % 10], random.rotation(), random.direction());
        let heading = heading.with_y(-heading.y.abs());
        let from = random.point(0.5) + DVec3::Y - heading * 4.0;
        let probe = placed(primitive, from, rotation);
        let Some(want) = sweep(&probe, heading * 9.0, false, &real).filter(|stop| stop.distance > 0.0) else {
            continue;
        };
        let got = sweep(&probe, heading * 9.0, true, &surface).unwrap();
        let normal = want.touch.contact.normal;
        assert!(got.distance == want.distance && got.touch.contact.normal.abs_diff_eq(normal, 5e-3), "round {round}");

        let sunk = placed(primitive, from + heading * want.distance - normal * 1e-3, rotation);
        let deepest = contacts(&sunk, &surface, 0.0).iter().map(|contact| contact.depth).fold(0.0, f64::max);
        // The way out of a blade may be taken through a face, which is longer.
        assert!((5e-4..if slope > 1.0 { 16e-3 } else { 4e-3 }).contains(&deepest), "round {round}: {deepest}");
    }
}

#[test]
fn a_sunk_probe_slides_off_a_ridge_and_is_stopped_by_a_ramp() {
    for (primitive, faces_down) in SOLIDS.iter().flat_map(|primitive| [(primitive, false), (primitive, true)]) {
        for slope in [0.03, 1.0, -0.03, -0.3] {
            // A sharp ridge is real from the front.
            if slope == 1.0 && !faces_down {
                continue;
            }
            let (up, along) = (dvec3(-slope, 1.0, 0.0).normalize(), dvec3(1.0, slope, 0.0).normalize());
            let probe = standing(primitive, DQuat::IDENTITY, along * -4.0, up, 0.005);
            let stop = sweep(&probe, along * 9.0, true, &ridge(slope, faces_down));
            let normal = stop.map(|stop| stop.touch.contact.normal);
            let is_ramp = normal.is_some_and(|normal| normal.abs_diff_eq(up.with_x(-up.x), 1e-6));
            assert!(if slope > 0.0 { normal.is_none() } else { is_ramp }, "{primitive:?} on {slope}: {stop:?}");
        }
    }
}
