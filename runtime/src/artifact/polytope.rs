//! A cooked hull as the narrow phase walks it: sharp, or shrunk so that rounding it by its convex radius grows nothing.

use glam::DVec3;
use hullpack_schema::MassProperties;
use hullpack_schema::format::payload::hull::Hull;

use crate::math::Cloud;
use crate::math::polygon::{self, Polygon};

pub(crate) struct Polytope {
    points: Vec<DVec3>,
    /// Each with its outward normal.
    faces: Vec<(DVec3, Box<[DVec3]>)>,
    /// The points about their centre of mass, and the normals, as they are searched.
    clouds: [Cloud; 2],
    /// Of the box around the points.
    pub(crate) center: DVec3,
    pub(crate) half_extents: DVec3,
    pub(crate) radius: f64,
    /// Its centre of mass, and how far the points are from it at most.
    pub(crate) ball: (DVec3, f64),
    /// How far that centre is from the nearest face.
    pub(crate) inner_radius: f64,
}

impl Polytope {
    /// `scale` is positive: a mirror has already selected the variant.
    pub(crate) fn new(hull: Hull<'_>, scale: DVec3, is_rounded: bool) -> Self {
        let corner = |index: usize| hull.point(index).as_dvec3() * scale;
        let corners: Vec<_> = (0..hull.points().len()).map(corner).collect();
        let center = centroid(hull, &corners);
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

        if !is_rounded {
            return shrink(0.0);
        }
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

    /// Its farthest point in a direction, to within 1e-7 of its size.
    #[inline]
    pub(crate) fn support(&self, direction: DVec3) -> DVec3 {
        self.points[self.clouds[0].farthest(direction)]
    }

    /// The index and the normal of the face that looks most nearly along a direction, under a positive scale.
    pub(crate) fn facing(&self, direction: DVec3, scale: DVec3) -> (usize, DVec3) {
        if scale.min_element() == scale.max_element() {
            let best = self.clouds[1].farthest(direction);
            return (best, self.faces[best].0);
        }
        let better = |a: (usize, DVec3), b: (usize, DVec3)| if b.1.dot(direction) > a.1.dot(direction) { b } else { a };
        self.normals(scale).enumerate().reduce(better).expect("a hull has faces")
    }

    /// The corners and the normal of that face.
    pub(crate) fn face(&self, direction: DVec3, scale: DVec3) -> (Polygon, Option<DVec3>) {
        let (index, normal) = self.facing(direction, scale);
        (self.faces[index].1.iter().map(|corner| corner * scale).collect(), Some(normal))
    }

    /// The outward normals of its faces, under a positive scale.
    pub(crate) fn normals(&self, scale: DVec3) -> impl Iterator<Item = DVec3> {
        let is_even = scale.min_element() == scale.max_element();
        self.faces.iter().map(move |&(normal, _)| if is_even { normal } else { (normal / scale).normalize() })
    }

    fn of_faces(faces: Vec<(DVec3, Box<[DVec3]>)>, radius: f64, center: DVec3) -> Self {
        let mut points: Vec<_> = faces.iter().flat_map(|(_, corners)| corners.iter().copied()).collect();
        let reach = points.iter().map(|point| point.distance(center)).fold(0.0, f64::max);
        let cell = |point: &DVec3| ((*point - center) * (1e5 / reach)).round().as_ivec3().to_array();
        points.sort_by_key(cell);
        points.dedup_by_key(|point| cell(point));
        let clouds =
            [Cloud::new(points.iter().map(|point| point - center)), Cloud::new(faces.iter().map(|face| face.0))];
        let (min, max) = points.iter().fold((center, center), |(min, max), &point| (min.min(point), max.max(point)));
        let ball = (center, reach);
        let inner_radius = faces.iter().map(|(normal, corners)| normal.dot(corners[0] - center)).fold(reach, f64::min);
        let (center, half_extents) = (min.midpoint(max), (max - min) / 2.0);
        Self { points, faces, clouds, center, half_extents, radius, ball, inner_radius }
    }
}

/// A sweep keeps this point of a body out of a surface, and a spin about the centre of mass cannot carry it through.
fn centroid(hull: Hull<'_>, corners: &[DVec3]) -> DVec3 {
    let fan = |face: usize| {
        let outline: Polygon = hull.face(face).map(|index| corners[index]).collect();
        (2..outline.len()).map(move |at| [outline[0], outline[at - 1], outline[at]])
    };
    let solid = MassProperties::of_polyhedron((0..hull.planes().count()).flat_map(fan));
    if solid.volume() > 0.0 { solid.center() } else { corners.iter().sum::<DVec3>() / corners.len() as f64 }
}
