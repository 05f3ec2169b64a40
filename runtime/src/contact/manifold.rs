//! The points at which two leaves touch.

use glam::DVec3;
use smallvec::SmallVec;

use super::convex::{Face, RoundedCore};
use super::polygon;
use super::separation::{Separation, tolerance};

/// A point on the second leaf, and its distance from the first along the manifold's normal.
pub(super) type Point = (DVec3, f64);

pub(super) struct Manifold {
    /// The sub-shape of each side.
    pub(super) ids: [u32; 2],
    /// From the first leaf towards the second.
    pub(super) normal: DVec3,
    pub(super) points: SmallVec<[Point; 8]>,
}

/// Normals whose cosine is above this are one.
pub(super) const SAME_NORMAL: f64 = 0.9999;

impl Manifold {
    /// Where the faces that meet along the separation's normal overlap, and at least its own point.
    pub(super) fn new(ids: [u32; 2], [a, b]: [&RoundedCore<'_>; 2], found: &Separation, margin: f64) -> Self {
        let mut manifold = Self::of_faces(ids, [a, b], found.normal, margin);
        let noise = tolerance(b.ball().1);
        manifold.points.retain(|point| point.1 >= found.distance - 10.0 * noise);
        if manifold.points.iter().all(|point| point.1 > found.distance + noise) {
            manifold.points.push((found.points[1], found.distance));
        }
        manifold
    }

    /// Where the faces that meet along a normal overlap, which may be nowhere.
    pub(super) fn of_faces(ids: [u32; 2], [a, b]: [&RoundedCore<'_>; 2], normal: DVec3, margin: f64) -> Self {
        let (face_a, face_b) = (a.face(normal, b.core_ball().0), b.face(-normal, a.core_ball().0));
        let rank = |face: &Face| face.normal.map_or(face.corners.len() as f64 - 3.0, |own| own.dot(normal).abs());
        let mut points = SmallVec::new();
        let mut add = |on_core: DVec3, gap: f64| {
            let distance = gap - a.radius - b.radius;
            if distance <= margin {
                points.push((on_core - normal * b.radius, distance));
            }
        };
        if rank(&face_a) >= rank(&face_b) {
            project(&face_a, face_b, normal, &mut add);
        } else {
            project(&face_b, face_a, -normal, |on_a, gap| add(on_a + normal * gap, gap));
        }
        Self { ids, normal, points }
    }

    /// Keeps the deepest point and the outline, which hold a body up as well as all the points would.
    pub(super) fn simplify(&mut self, noise: f64) {
        let all = std::mem::take(&mut self.points);
        let (u, v) = self.normal.any_orthonormal_pair();
        // Askew, so that the sides of an axis-aligned outline do not tie.
        let (u, v) = (u + v * 0.1, v - u * 0.1);
        let deepest = all.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        let outline = [u + v, -u - v, u - v, v - u, u, -u, v, -v]
            .into_iter()
            .filter_map(|outward| all.iter().max_by(|a, b| a.0.dot(outward).total_cmp(&b.0.dot(outward))));
        let floor = outline.clone().map(|point| point.1).fold(f64::MAX, f64::min);
        for point in deepest.filter(|point| point.1 < floor - noise).into_iter().chain(outline) {
            match self.points.iter_mut().find(|kept| kept.0.distance(point.0) <= 10.0 * noise) {
                Some(kept) => kept.1 = kept.1.min(point.1),
                None => self.points.push(*point),
            }
        }
    }
}

/// Reports the corners of the part of `incident` that is over `reference`, each with its height along `up`.
fn project(reference: &Face, incident: Face, up: DVec3, mut report: impl FnMut(DVec3, f64)) {
    let mut corners = incident.corners;
    match (reference.normal, &reference.corners[..]) {
        (Some(normal), &[origin, ..]) if normal.dot(up) > 0.5 => {
            for (from, to) in polygon::edges(&reference.corners) {
                polygon::clip(&mut corners, from, (to - from).cross(up));
            }
            corners.iter().for_each(|&corner| report(corner, normal.dot(corner - origin) / normal.dot(up)));
        }
        (None, &[from, to]) => {
            polygon::clip(&mut corners, from, from - to);
            polygon::clip(&mut corners, to, to - from);
            for corner in corners {
                let offset = corner - polygon::nearest_on_segment((from, to), corner);
                if offset.reject_from_normalized(up).length() <= 0.01 * from.distance(to) {
                    report(corner, offset.dot(up));
                }
            }
        }
        _ => {}
    }
}
