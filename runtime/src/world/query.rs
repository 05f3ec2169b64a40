//! Questions about a world, which its stage answers whatever the backend.

use glam::Vec3;
use hullpack_schema::{Bounds, SubShapeId};

use super::{World, WorldError};
use crate::backend::Backend;
use crate::body::{Body, BodyId, Filter};
use crate::math::Frame;
use crate::query::pieces::Placed;
use crate::query::{Overlap, Ray, Sweep};
use crate::shape::Leaf;
use crate::stage::{BodyHit, Queries};

impl<B: Backend> World<B> {
    /// The nearest point at which a ray meets a body. See [`Shape::cast_ray`](crate::Shape::cast_ray).
    pub fn cast_ray(&self, ray: &Ray, filter: &Filter<'_>) -> Option<BodyHit> {
        self.stage.cast_ray(ray, filter)
    }

    /// Whether a ray meets any body, which is quicker to find out than where.
    pub fn blocks_ray(&self, ray: &Ray, filter: &Filter<'_>) -> bool {
        self.stage.blocks_ray(ray, filter)
    }

    /// Replaces the contents of `hits` with every leaf of every body that a ray meets, nearest first.
    pub fn cast_ray_all(&self, ray: &Ray, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        self.stage.cast_ray_all(ray, filter, hits);
    }

    /// The first hit of a moving convex shape. See [`Shape::sweep`](crate::Shape::sweep).
    pub fn sweep(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<BodyHit> {
        self.stage.sweep(sweep, filter)
    }

    /// Replaces the contents of `hits` with every leaf of every body that a convex shape touches, deepest first.
    /// See [`Shape::overlap`](crate::Shape::overlap).
    pub fn overlap(&self, overlap: &Overlap<'_>, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        self.stage.overlap(overlap, filter, hits);
    }

    /// Whether a convex shape touches any body, which is quicker to find out than where.
    pub fn overlaps(&self, overlap: &Overlap<'_>, filter: &Filter<'_>) -> bool {
        self.stage.overlaps(overlap, filter)
    }

    /// The nearest point of any body's surface, if it is within `max_distance`. The distance is negative inside a solid.
    pub fn distance(&self, point: impl Into<Vec3>, max_distance: f32, filter: &Filter<'_>) -> Option<BodyHit> {
        self.stage.distance(point.into(), max_distance, filter)
    }

    /// Replaces the contents of `hits` with one for each body that has a point inside it or on its surface, deepest first.
    pub fn bodies_at(&self, point: impl Into<Vec3>, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        self.stage.bodies_at(point.into(), filter, hits);
    }

    /// Whether a point is inside a solid body, or on a surface. A mesh is hollow, even if it is closed.
    pub fn contains_point(&self, point: impl Into<Vec3>, filter: &Filter<'_>) -> bool {
        self.stage.contains_point(point.into(), filter)
    }

    /// The point of a body that is farthest along a direction. See [`Shape::support_point`](crate::Shape::support_point).
    pub fn support_point(&self, body: BodyId, direction: impl Into<Vec3>) -> Result<Option<Vec3>, WorldError> {
        let body = self.body(body)?;
        let transform = body.transform();
        let placed = Placed { shape: &body.state.shape, placement: Some((&transform, &Frame::new(&transform))) };
        Ok(placed.support_point(direction.into()))
    }

    /// Visits the bodies whose bounds may touch `bounds`, in no particular order.
    pub fn bodies_in<'a>(&'a self, bounds: Bounds, filter: &Filter<'_>, visit: impl FnMut(&'a Body)) {
        self.stage.bodies_in(bounds, filter, visit);
    }

    /// The part, triangle and material of a hit. It is an error if the body has since gone or changed its shape.
    pub fn resolve(&self, hit: &BodyHit) -> Result<Leaf<'_>, WorldError> {
        self.resolve_sub_shape(hit.body, hit.geometry_generation, hit.sub_shape)
    }

    /// As [`resolve`](Self::resolve), for ids that came from a contact event or over the network.
    pub fn resolve_sub_shape(
        &self,
        body: BodyId,
        geometry_generation: u64,
        id: SubShapeId,
    ) -> Result<Leaf<'_>, WorldError> {
        let body = self.body(body)?;
        let leaf = body.leaf_at(body.pose, id).filter(|_| geometry_generation == body.geometry_generation);
        leaf.ok_or(WorldError::StaleSubShape(body.id))
    }
}
