//! A cooked hull under a scale, shrunk so that rounding it by its convex radius grows nothing.

use glam::DVec3;
use hullpack_schema::format::payload::hull::Hull;

use super::polygon::{self, Polygon};

pub(super) struct ShrunkHull {
    pub(super) points: Vec<DVec3>,
    /// Each with its outward normal.
    pub(super) faces: Vec<(DVec3, Box<[DVec3]>)>,
    pub(super) radius: f64,
    /// A point inside, and how far the points are from it at most.
    pub(super) ball: (DVec3, f64),
}

impl ShrunkHull {
    /// `scale` is positive: a mirror has already selected the variant.
    pub(super) fn new(hull: Hull<'_>, scale: DVec3) -> Self {
        let corner = |index: usize| hull.point(index).as_dvec3() * scale;
        let corners: Vec<_> = (0..hull.points().len()).map(corner).collect();
        let center = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let plane = |(normal, offset): (glam::Vec3, f32)| {
            let (normal, length) = (normal.as_dvec3() / scale).normalize_and_length();
            (normal, f64::from(offset) / length)
        };
        let planes: Vec<_> = hull.planes().map(plane).collect();

        // Every plane moves in. Clipping by all the others is exact even where small faces vanish.
        let shrink = |radius: f64| {
            let face = |(index, &(normal, _)): (usize, &(DVec3, f64))| {
                let mut face: Polygon = hull.face(index).map(|index| corner(index) - normal * radius).collect();
                for (_, &(other, offset)) in planes.iter().enumerate().filter(|other| other.0 != index && radius > 0.0)
                {
                    polygon::clip(&mut face, other * (offset - radius), other);
                }
                (face.len() >= 3).then(|| (normal, face.into_boxed_slice()))
            };
            Self::of_faces(planes.iter().enumerate().filter_map(face).collect(), radius, center)
        };

        let depth = planes.iter().map(|(normal, offset)| offset - normal.dot(center)).fold(f64::MAX, f64::min);
        let wanted = (f64::from(hull.convex_radius()) * scale.min_element()).min(depth / 2.0).max(0.0);
        let shrunk = shrink(wanted);
        if shrunk.faces.len() < 4 {
            return shrink(0.0);
        }
        // A sharp tip would recede by many radii, so it gets a radius at which it recedes by about the one wanted.
        let recession = |corner: &DVec3| shrunk.points.iter().map(|at| at.distance(*corner)).fold(f64::MAX, f64::min);
        let worst = corners.iter().map(recession).fold(0.0, f64::max) - wanted;
        if wanted > 0.0 && worst > wanted { shrink(wanted * wanted / worst) } else { shrunk }
    }

    fn of_faces(faces: Vec<(DVec3, Box<[DVec3]>)>, radius: f64, center: DVec3) -> Self {
        let mut points: Vec<_> = faces.iter().flat_map(|(_, corners)| corners.iter().copied()).collect();
        let reach = points.iter().map(|point| point.distance(center)).fold(0.0, f64::max);
        let cell = |point: &DVec3| ((*point - center) * (1e5 / reach)).round().as_ivec3().to_array();
        points.sort_by_key(cell);
        points.dedup_by_key(|point| cell(point));
        Self { points, faces, radius, ball: (center, reach) }
    }
}
