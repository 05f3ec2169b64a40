//! Convex polygons and polyhedra, and splitting them by a plane.

use glam::DVec3;
use hullpack_schema::MassProperties;

use super::surface::{Plane, crossing, mean};

/// The corners of a convex polygon, counter-clockwise from its front.
pub(super) type Polygon = Vec<DVec3>;

/// What lies behind a plane and in front of it. A polygon that lies in the plane, within `tolerance`, gives neither.
pub(super) fn split_polygon(polygon: Polygon, plane: Plane, tolerance: f64) -> [Option<Polygon>; 2] {
    match reaches(&polygon, plane, tolerance) {
        [false, false] => [None, None],
        [true, false] => [Some(polygon), None],
        [false, true] => [None, Some(polygon)],
        [true, true] => [plane, plane.flipped()].map(|plane| Some(clip(&polygon, plane, tolerance))),
    }
}

/// Whether some of the points lie behind a plane, and whether some lie in front of it.
pub(super) fn reaches<'a>(points: impl IntoIterator<Item = &'a DVec3>, plane: Plane, tolerance: f64) -> [bool; 2] {
    let heights = points.into_iter().map(|&point| plane.height(point));
    heights.fold([false; 2], |[behind, ahead], height| [behind || height < -tolerance, ahead || height > tolerance])
}

/// Each side of a polygon, from a corner to the next.
fn sides(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// The part of a polygon that is not in front of a plane.
fn clip(polygon: &[DVec3], plane: Plane, tolerance: f64) -> Polygon {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (from, to) in sides(polygon) {
        let height = plane.side(from, tolerance);
        kept.extend((height <= 0.0).then_some(from));
        kept.extend(crossing(from, to, height, plane.side(to, tolerance)));
    }
    kept
}

/// A convex polyhedron that has some volume.
pub(super) struct Polytope {
    faces: Vec<Polygon>,
    /// At a density of 1.
    pub(super) mass: MassProperties,
}

impl Polytope {
    fn new(faces: Vec<Polygon>) -> Option<Self> {
        let fans = faces.iter().flat_map(|face| face[1..].windows(2).map(|pair| [face[0], pair[0], pair[1]]));
        let mass = MassProperties::of_polyhedron(fans);
        (mass.volume() > 0.0).then_some(Self { faces, mass })
    }

    /// The box between two corners, unless it is flat.
    pub(super) fn cuboid(min: DVec3, max: DVec3) -> Option<Self> {
        /// Bits 0, 1 and 2 of a corner's number say whether it is at the high end of X, Y and Z.
        const FACES: [[u8; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner = |number: u8| DVec3::select([1, 2, 4].map(|bit| number & bit != 0).into(), max, min);
        Self::new(FACES.iter().map(|face| face.map(corner).to_vec()).collect())
    }

    /// Its corners, each as often as it has faces.
    pub(super) fn corners(&self) -> impl Iterator<Item = &DVec3> {
        self.faces.iter().flatten()
    }

    /// What lies behind a plane and in front of it.
    pub(super) fn split(self, plane: Plane, tolerance: f64) -> [Option<Self>; 2] {
        match reaches(self.corners(), plane, tolerance) {
            [_, false] => return [Some(self), None],
            [false, true] => return [None, Some(self)],
            [true, true] => {}
        }
        let cap = self.section(plane, tolerance);
        let mut halves = [vec![cap.clone()], vec![cap.into_iter().rev().collect()]];
        for face in self.faces {
            for (half, part) in halves.iter_mut().zip(split_polygon(face, plane, tolerance)) {
                half.extend(part);
            }
        }
        halves.map(Self::new)
    }

    /// Where a plane passes through it, facing as the plane does.
    fn section(&self, plane: Plane, tolerance: f64) -> Polygon {
        // Two faces run along each edge in opposite directions, so each edge leaves for the front at most once.
        let mut corners = Vec::new();
        for (from, to) in self.faces.iter().flat_map(|face| sides(face)) {
            let (start, end) = (plane.side(from, tolerance), plane.side(to, tolerance));
            if start <= 0.0 && end > 0.0 {
                corners.push(crossing(from, to, start, end).unwrap_or(from));
            }
        }
        let (center, x) = (mean(&corners), plane.normal.any_orthonormal_vector());
        let y = plane.normal.cross(x);
        let turn = |&corner: &DVec3| pseudo_angle((corner - center).dot(x), (corner - center).dot(y));
        corners.sort_by(|a, b| turn(a).total_cmp(&turn(b)));
        corners.dedup();
        corners
    }
}

/// A number from -2 to 2 that rises with `atan2(y, x)`, and is far cheaper.
fn pseudo_angle(x: f64, y: f64) -> f64 {
    (1.0 - x / (x.abs() + y.abs()).max(f64::MIN_POSITIVE)).copysign(y)
}
