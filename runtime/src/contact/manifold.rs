//! The points at which two leaves touch.

use arrayvec::ArrayVec;
use glam::DVec3;
use smallvec::SmallVec;

use super::convex::{Face, RoundedCore};
use super::separation::{Separation, tolerance};
use crate::kernel::obstacle::SlopeError;
use crate::math::polygon::{self, Polygon};

/// A point on the second leaf, and its distance from the first along the manifold's normal.
pub(super) type Point = (DVec3, f64);

pub(super) type Points = SmallVec<[Point; 8]>;

pub(super) struct Manifold {
    /// The sub-shape of each side.
    pub(super) ids: [u32; 2],
    /// From the first leaf towards the second.
    pub(super) normal: DVec3,
    pub(super) points: Points,
    pub(super) standing: Standing,
    /// What of the first leaf is touched. Nothing is kept of a face under the centre.
    pub(super) feature: Feature,
    /// Whether it was a ghost, and took its normal from a contact with another body.
    pub(super) leans_on_neighbour: bool,
}

/// A face, an edge or a vertex.
#[derive(Default)]
pub(super) struct Feature {
    pub(super) corners: SmallVec<[DVec3; 4]>,
    /// Its nearest point to each point of the manifold.
    pub(super) touched: SmallVec<[DVec3; 4]>,
}

pub(super) type Manifolds = SmallVec<[Manifold; 2]>;

/// What of the first leaf a manifold is on, from the most to the least trustworthy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// A face that the second leaf's centre is straight above. No floor can hide that.
    UnderCenter,
    /// Some other face, which may be the side of a tile.
    OnFace,
    /// An edge, a corner or a curved surface.
    OnEdge,
}

/// Normals whose cosine is above this are one.
pub(super) const SAME_NORMAL: f64 = 0.9999;

impl Manifold {
    /// Where the faces that meet along the separation's normal overlap, and at least its own point.
    pub(super) fn new(ids: [u32; 2], [a, b]: [&RoundedCore<'_>; 2], found: &Separation, margin: f64) -> Self {
        let noise = tolerance(b.ball().1);
        Self::of_faces(ids, [a, b], found.normal, margin, |points| {
            points.retain(|point| point.1 >= found.distance - 10.0 * noise);
            if points.iter().all(|point| point.1 > found.distance + noise) {
                points.push((found.points[1], found.distance));
            }
        })
    }

    /// Where a leaf is over some triangles that are all in one plane, from which it has a separation.
    pub(super) fn on_plane<'a>(
        ids: [u32; 2],
        triangles: impl Iterator<Item = &'a [DVec3; 3]> + Clone,
        leaf: &RoundedCore<'_>,
        plane: &Separation,
        margin: f64,
    ) -> Self {
        let (Separation { normal, distance: least, points: [origin, lowest] }, (center, reach)) = (*plane, leaf.ball());
        let (sole, mut points) = (leaf.face(-normal, origin).corners, Points::new());
        let mut add = |corner: &DVec3| {
            let distance = normal.dot(corner - origin) - leaf.radius;
            if distance <= margin {
                points.push((corner - normal * leaf.radius, distance));
            }
        };
        // Mostly each corner is over one triangle or another, and nothing needs clipping.
        let is_held = |corner: &DVec3| triangles.clone().any(|corners| polygon::is_over(corners, normal, *corner));
        let is_under_center = is_held(&center);
        if is_under_center && sole.iter().all(is_held) {
            sole.iter().for_each(&mut add);
        } else {
            for corners in triangles.clone() {
                let mut over = sole.clone();
                polygon::edges(corners)
                    .for_each(|(from, to)| polygon::clip(&mut over, from, (to - from).cross(normal)));
                over.iter().for_each(&mut add);
            }
        }
        if points.iter().all(|point| point.1 > least + tolerance(reach)) {
            points.push((lowest, least));
        }

        let (mut standing, mut feature) = (Standing::UnderCenter, Feature::default());
        if !is_under_center {
            standing = Standing::OnFace;
            feature.corners.extend(triangles.clone().flatten().copied());
            feature.touched.extend(points.iter().map(|&(point, distance)| point - normal * distance));
        }
        Self { ids, normal, points, standing, feature, leans_on_neighbour: false }
    }

    /// Where the faces that meet along a normal overlap, which may be nowhere, once `amend` has had those points.
    pub(super) fn of_faces(
        ids: [u32; 2],
        [a, b]: [&RoundedCore<'_>; 2],
        normal: DVec3,
        margin: f64,
        amend: impl FnOnce(&mut Points),
    ) -> Self {
        let center = b.core_ball().0;
        let (face_a, face_b) = (a.face(normal, center), b.face(-normal, a.core_ball().0));
        let rank = |face: &Face| face.normal.map_or(face.corners.len() as f64 - 3.0, |own| own.dot(normal).abs());
        let mut points = Points::new();
        let mut add = |on_core: DVec3, gap: f64| {
            let distance = gap - a.radius - b.radius;
            if distance <= margin {
                points.push((on_core - normal * b.radius, distance));
            }
        };
        if rank(&face_a) >= rank(&face_b) {
            project(&face_a, face_b.corners, normal, &mut add);
        } else {
            project(&face_b, face_a.corners.clone(), -normal, |on_a, gap| add(on_a + normal * gap, gap));
        }
        amend(&mut points);

        let standing = match face_a.normal.filter(|own| own.dot(normal) > 1.0 - 1e-9) {
            Some(_) if polygon::is_over(&face_a.corners, normal, center) => Standing::UnderCenter,
            Some(_) => Standing::OnFace,
            None => Standing::OnEdge,
        };
        let mut feature = Feature::default();
        if standing != Standing::UnderCenter && !points.is_empty() {
            let (top, rounding) = (a.support(normal), normal * a.radius);
            let is_level = |corner: &&DVec3| normal.dot(top - *corner) <= SlopeError::MOST * top.distance(**corner);
            feature.corners.extend(face_a.corners.iter().filter(is_level).map(|corner| corner + rounding));
            let touched = |&(point, distance): &Point| match standing {
                Standing::OnEdge => face_a.nearest(point - normal * distance - rounding) + rounding,
                _ => point - normal * distance,
            };
            feature.touched.extend(points.iter().map(touched));
        }
        Self { ids, normal, points, standing, feature, leans_on_neighbour: false }
    }

    /// Takes in the points of one with nearly the same normal, and keeps the more trustworthy of the two normals.
    pub(super) fn absorb(&mut self, other: Self) {
        if other.standing < self.standing {
            (self.normal, self.standing) = (other.normal, other.standing);
        }
        self.points.extend_from_slice(&other.points);
        if self.standing != Standing::UnderCenter {
            self.feature.corners.extend_from_slice(&other.feature.corners);
            self.feature.touched.extend_from_slice(&other.feature.touched);
        }
    }

    /// The point of the first leaf at which the second is deepest, and how deep. It must have a point.
    pub(super) fn deepest(&self) -> (DVec3, f64) {
        let (point, distance) = *self.points.iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("it has a point");
        (point - self.normal * distance, distance)
    }

    /// Keeps the deepest point and the outline, which hold a body up as well as all the points would.
    pub(super) fn simplify(&mut self, noise: f64) {
        if self.points.len() > 4 {
            self.keep_outline(noise);
        }
        let (points, mut count) = (&mut self.points[..], 0);
        for at in 0..points.len() {
            let (point, distance) = points[at];
            match points[..count].iter_mut().find(|kept| kept.0.distance_squared(point) <= 100.0 * noise * noise) {
                Some(kept) => kept.1 = kept.1.min(distance),
                None => (points[count], count) = ((point, distance), count + 1),
            }
        }
        self.points.truncate(count);
    }

    fn keep_outline(&mut self, noise: f64) {
        let (u, v) = self.normal.any_orthonormal_pair();
        // Askew, so that the sides of an axis-aligned outline do not tie.
        let (u, v, all) = (u + v * 0.1, v - u * 0.1, &self.points[..]);
        let (mut outline, mut deepest) = ([(f64::MIN, 0); 8], 0);
        for (at, &(point, distance)) in all.iter().enumerate() {
            let (x, y) = (point.dot(u), point.dot(v));
            for (best, reach) in outline.iter_mut().zip([x + y, -x - y, x - y, y - x, x, -x, y, -y]) {
                *best = if reach >= best.0 { (reach, at) } else { *best };
            }
            deepest = if distance < all[deepest].1 { at } else { deepest };
        }
        let floor = outline.iter().map(|&(_, at)| all[at].1).fold(f64::MAX, f64::min);
        let mut kept = ArrayVec::<usize, 9>::from_iter((all[deepest].1 < floor - noise).then_some(deepest));
        outline.into_iter().for_each(|(_, at)| kept.extend((!kept.contains(&at)).then_some(at)));
        self.points = kept.iter().map(|&at| all[at]).collect();
    }
}

/// Reports the corners of the part of a polygon that is over `reference`, each with its height along `up`.
fn project(reference: &Face, mut corners: Polygon, up: DVec3, mut report: impl FnMut(DVec3, f64)) {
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
