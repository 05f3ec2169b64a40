//! Every kind of probe against lone triangles from a millimetre to a kilometre.

use glam::{DQuat, DVec3};
use hullpack_schema::Primitive;

use super::{placed, reference, sweep};
use crate::kernel::obstacle::Obstacle;
use crate::kernel::testing::{Random, SOLIDS};
use crate::kernel::triangle::{ALL_REAL, Triangle};

const ROUNDS: usize = 4200;

struct Case {
    primitive: Primitive,
    rotation: DQuat,
    triangle: Triangle,
    /// A corner, or a point of an edge or of the face.
    target: DVec3,
}

impl Case {
    fn all(seed: u64, mut check: impl FnMut(&Self, &mut Random)) {
        let mut random = Random::new(seed);
        for round in 0..ROUNDS {
            let size = [1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0, 1e3][round % 7];
            // Square poses bring out parallel edges and faces; the others are general.
            let is_square = random.between(0.0, 1.0) < 0.3;
            let flatten = if is_square { DVec3::new(1.0, 0.0, 1.0) } else { DVec3::ONE };
            let [a, mut b, mut c] = [(); 3].map(|()| random.point(size) * flatten);
            if is_square {
                b.z = a.z;
            } else if random.between(0.0, 1.0) < 0.2 {
                c = a.lerp(b, 0.7) + random.point(size * 1e-3);
            }
            let corners @ [a, b, c] = [a, b, c].map(|corner| corner.as_vec3().as_dvec3());
            let on_edge = a.lerp(b, random.between(0.0, 1.0));
            let case = Self {
                primitive: SOLIDS[round % SOLIDS.len()],
                rotation: if is_square { DQuat::IDENTITY } else { random.rotation() },
                triangle: Triangle::new(corners, ALL_REAL, false),
                target: [a, on_edge, on_edge.lerp(c, random.between(0.0, 1.0))][round % 3],
            };
            check(&case, &mut random);
        }
    }

    fn distance(&self, at: DVec3) -> f64 {
        reference::distance(&self.primitive, at, self.rotation, self.triangle.corners)
    }

    /// Checks a sweep: it touches where it stops, and the normal there proves that it was clear a millimetre before.
    #[track_caller]
    fn check_sweep(&self, from: DVec3, motion: DVec3) -> Option<f64> {
        let context =
            format!("{:?} {:?} from {from} by {motion} at {:?}", self.primitive, self.rotation, self.triangle);
        let Some(stop) = sweep(&placed(&self.primitive, from, self.rotation), motion, false, &[self.triangle]) else {
            let (_, least) = reference::minimum(|share| self.distance(from + motion * share));
            assert!(least > -1e-7, "missed by {least}: {context}");
            return None;
        };
        let at = |distance: f64| from + motion.normalize() * distance;
        let gap = self.distance(at(stop.distance));
        assert!(gap < 2e-4 && (stop.distance == 0.0 || gap.abs() < 1e-6), "stopped {gap} away: {context}");
        if stop.distance > 1e-3 {
            let contact = stop.touch.contact;
            assert!(self.distance(at(stop.distance - 1e-3)) > 0.0, "late: {context}");
            let lifted = self.distance(at(stop.distance) + contact.normal * 0.1);
            assert!((lifted - 0.1).abs() < 1e-5, "the normal gains {lifted}: {context}");
            let on_probe = reference::distance(&self.primitive, at(stop.distance), self.rotation, [contact.point; 3]);
            assert!(on_probe.abs() < 1e-4, "the point is {on_probe} off: {context}");
        }
        Some(stop.distance)
    }
}

#[test]
fn gaps_match_the_reference_and_depths_are_the_shortest_way_out() {
    Case::all(1, |case, random| {
        let at = case.target + random.point(1.0);
        let probe = placed(&case.primitive, at, case.rotation);
        let contact = case.triangle.contact(&probe, 10.0).unwrap();
        let context = format!("{:?} at {at}: {contact:?} with {:?}", case.primitive, case.triangle);
        let want = case.distance(at);
        assert!(
            if want > 0.0 { (want + contact.depth).abs() < 1e-6 } else { contact.depth >= -want - 1e-6 },
            "{want}: {context}"
        );
        let parted = case.distance(at + contact.normal * contact.depth);
        assert!(parted.abs() < 1e-4, "{parted}: {context}");
        for step in 0..200 {
            let other = (contact.normal + random.point(f64::from(step * step) * 1e-4)).normalize();
            let depth = case.triangle.reach(other) - other.dot(probe.center + probe.support(-other));
            assert!(depth > contact.depth - 1e-4, "{depth} along {other}: {context}");
        }
    });
}

#[test]
fn sweeps_match_the_reference() {
    let mut hits = 0;
    Case::all(2, |case, random| {
        let heading = random.direction();
        hits +=
            usize::from(case.check_sweep(case.target + random.point(0.4) - heading * 5.0, heading * 20.0).is_some());
    });
    assert!(hits > ROUNDS / 2, "{hits} hits");
}

#[test]
fn grazing_and_touching_sweeps_are_never_missed() {
    Case::all(3, |case, random| {
        // Put the probe in touch with the triangle, and come at that pose almost along the surface.
        let near = case.target + random.point(1.0);
        let contact = case.triangle.contact(&placed(&case.primitive, near, case.rotation), 10.0).unwrap();
        let touching = near + contact.normal * contact.depth;
        let along = random.direction().reject_from(contact.normal).normalize();
        let heading = (along - contact.normal * random.between(1e-3, 1e-2)).normalize();
        let aim = touching - contact.normal * 1e-7;
        match case.check_sweep(aim - heading * 10.0, heading * 20.0) {
            Some(distance) => assert!((distance - 10.0).abs() < 1e-3, "{distance}, {:?}", case.primitive),
            None => assert!(case.distance(aim) > -1e-9, "only two sharp tips can pass each other"),
        }

        let probe = placed(&case.primitive, touching.as_vec3().as_dvec3(), case.rotation);
        // Corners and rims have many normals, so ask again.
        let contact = case.triangle.contact(&probe, 1.0).unwrap();
        let along = along.reject_from(contact.normal);
        let context = format!("{:?} at {touching}: {contact:?}", case.primitive);
        let stop = |motion, slides| sweep(&probe, motion, slides, &[case.triangle]).map(|stop| stop.distance);
        assert_eq!(stop(random.direction(), false), Some(0.0), "{context}");
        assert_eq!(stop(along - contact.normal, true), Some(0.0), "{context}");
        assert_eq!(stop(along + contact.normal, true), None, "{context}");
    });
}

#[test]
fn nonsense_never_panics_and_a_triangle_without_area_is_still_an_edge() {
    let line = Triangle::new([DVec3::NEG_X, DVec3::X, DVec3::ZERO], 0, false);
    for primitive in &SOLIDS {
        let probe = placed(primitive, DVec3::Y * 3.0, DQuat::IDENTITY);
        let stop = sweep(&probe, DVec3::NEG_Y * 5.0, false, &[line]).unwrap();
        assert!((stop.distance - 3.0 - f64::from(primitive.bounds().min.y)).abs() < 1e-6, "{primitive:?}");
        for bad in [DVec3::NAN, DVec3::INFINITY, DVec3::MAX] {
            let broken = placed(primitive, bad, DQuat::IDENTITY);
            let triangles = [line, Triangle::new([bad, DVec3::X, DVec3::Z], 0, false)];
            sweep(&broken, DVec3::X, true, &triangles);
            sweep(&probe, bad, true, &triangles);
            sweep(&probe, DVec3::NEG_Y * 5.0, true, &triangles);
            sweep(&probe, DVec3::X, true, &[broken]);
            probe.contact(&broken, f64::INFINITY);
        }
    }
}
