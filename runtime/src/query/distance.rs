//! How far a point is from a shape, and whether it is inside.

use glam::Vec3;
use hullpack_schema::SubShapeId;

use super::pieces::{Placed, Visitor};
use super::{Hit, Search};
use crate::contact::surface::SurfaceContact;
use crate::kernel::obstacle::Obstacle;
use crate::kernel::solid::Solid;
use crate::shape::Shape;
use crate::tree::Region;

/// A distance query that is ready to run. Its hits may be at negative distances, and its limit never is.
pub(crate) struct DistanceQuery {
    point: Vec3,
    limit: f32,
}

impl DistanceQuery {
    /// `None` for a query that hits nothing.
    pub(crate) fn new(point: Vec3, max_distance: f32) -> Option<Self> {
        (point.is_finite() && max_distance >= 0.0).then(|| Self { point, limit: max_distance.min(f32::MAX) })
    }
}

impl Search for DistanceQuery {
    fn region(&self) -> Region {
        Region::near(self.point)
    }

    fn limit(&self) -> f32 {
        self.limit
    }

    fn run(&self, target: Placed<'_>, limit: f32, sink: &mut dyn FnMut(Hit) -> f32) -> f32 {
        let mut nearest = Nearest { point: Solid::point(self.point.into()), touch: None };
        target.search(&self.region(), limit, &mut nearest);
        nearest.touch.map_or(limit, |touch| sink(Hit::of(&touch, (-touch.contact.depth).min(limit.into()), 0.0)))
    }
}

struct Nearest {
    point: Solid<'static>,
    touch: Option<SurfaceContact<SubShapeId>>,
}

impl Visitor for Nearest {
    fn visit(&mut self, piece: &impl Obstacle, id: SubShapeId, limit: f32) -> f32 {
        let touch = SurfaceContact::within(&self.point, piece, limit.into(), id);
        let Some(touch) = touch.filter(|touch| self.touch.as_ref().is_none_or(|best| touch.outranks(best))) else {
            return limit;
        };
        self.touch = Some(touch);
        (-touch.contact.depth as f32).next_up().clamp(0.0, limit)
    }
}

impl Shape {
    /// The nearest point of the surface, if it is within `max_distance`.
    ///
    /// The distance is negative inside a solid; where parts overlap, it is that of the part that the point is deepest
    /// in. Triangles, meshes and height fields have no inside. A point or a range that is NaN finds nothing.
    pub fn distance(&self, point: impl Into<Vec3>, max_distance: f32) -> Option<Hit> {
        self.only_hit(&DistanceQuery::new(point.into(), max_distance)?)
    }

    /// Whether a point is inside a solid, or on a surface. A mesh is hollow, even if it is closed.
    pub fn contains_point(&self, point: impl Into<Vec3>) -> bool {
        self.distance(point, 0.0).is_some()
    }
}
