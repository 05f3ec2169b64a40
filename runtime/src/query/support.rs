//! The farthest point of a shape in a direction.

use glam::{DVec3, Vec3};
use hullpack_schema::{Bounds, SubShapeId};

use super::pieces::{Placed, Visitor};
use crate::kernel::obstacle::Obstacle;
use crate::shape::Shape;
use crate::tree::Region;

/// The search looks from this many radii away. From there, nearest and farthest along the direction are almost the same.
const STANDOFF: f64 = 512.0;

impl Placed<'_> {
    /// A point that is farthest along `direction`, unless the shape is empty or endless or the direction is not one.
    pub(crate) fn support_point(&self, direction: Vec3) -> Option<Vec3> {
        let bounds = self.placement.map_or(self.shape.bounds(), |(at, _)| self.shape.bounds().transformed(at));
        let Bounds { min, max } = Some(bounds).filter(Bounds::is_finite)?;
        let (min, max, direction) = (min.as_dvec3(), max.as_dvec3(), direction.as_dvec3().try_normalize()?);
        let (center, radius) = (min.midpoint(max), min.distance(max) / 2.0);
        let viewpoint = center + direction * (STANDOFF * radius);
        let mut farthest = Farthest { direction, viewpoint, radius, best: None };
        self.search(&Region::near(viewpoint.as_vec3()), f32::MAX, &mut farthest);
        farthest.best.map(|(_, _, point)| point.as_vec3())
    }
}

struct Farthest {
    direction: DVec3,
    viewpoint: DVec3,
    radius: f64,
    /// How far short of the viewpoint it is, whose it is, and where.
    best: Option<(f64, SubShapeId, DVec3)>,
}

impl Visitor for Farthest {
    fn visit(&mut self, piece: &impl Obstacle, id: SubShapeId, limit: f32) -> f32 {
        let Some(point) = piece.farthest(self.direction) else { return limit };
        let short = self.direction.dot(self.viewpoint - point);
        if self.best.is_some_and(|(best, best_id, _)| (best, best_id) <= (short, id)) {
            return limit;
        }
        self.best = Some((short, id, point));
        // Any better point is less short, and at most a radius to the side.
        let rounding = self.viewpoint.abs().max_element() * 1e-6;
        ((short * short + self.radius * self.radius).sqrt() + rounding) as f32
    }
}

impl Shape {
    /// A point that is farthest along `direction`. An empty or endless shape has none, nor has a zero direction.
    pub fn support_point(&self, direction: impl Into<Vec3>) -> Option<Vec3> {
        Placed::at_origin(self).support_point(direction.into())
    }
}
