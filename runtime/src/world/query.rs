//! Questions about a world: through the tree of bodies, then through each body's shape.

use std::cmp::Ordering;

use glam::Vec3;
use hullpack_schema::{Bounds, SubShapeId, SubShapePath};

use super::backend::Backend;
use super::scene::Collider;
use super::{Body, BodyId, Filter, World, WorldError};
use crate::query::{Measuring, Search, pieces::Placed};
use crate::shape::Frame;
use crate::tree::{Region, STOP};
use crate::{Hit, Leaf, Overlap, Ray, Sweep};

/// A [`Hit`] on a body. [`World::resolve`] gives its part, triangle and material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyHit {
    /// The body.
    pub body: BodyId,
    /// The body's geometry generation, for which alone the hit's sub-shape id holds.
    pub geometry_generation: u64,
    /// Where it was hit, in world coordinates. Its fields can be read straight from this type.
    pub hit: Hit,
}

impl std::ops::Deref for BodyHit {
    type Target = Hit;

    fn deref(&self) -> &Hit {
        &self.hit
    }
}

impl BodyHit {
    /// Nearest first. Ties go by id, so that the order never depends on how the tree of bodies grew.
    fn order(&self, other: &Self) -> Ordering {
        self.closeness(other).then(self.body.cmp(&other.body)).then(self.sub_shape.cmp(&other.sub_shape))
    }
}

/// Takes a hit within the limit, and returns the new limit.
type Sink<'a> = dyn FnMut(BodyHit) -> f32 + 'a;

/// The nearest of the hits that `search` gives its sink.
#[inline]
fn nearest(search: impl FnOnce(&mut Sink<'_>)) -> Option<BodyHit> {
    let mut nearest: Option<BodyHit> = None;
    search(&mut |hit| nearest.insert(nearest.filter(|best| best.order(&hit).is_le()).unwrap_or(hit)).distance.max(0.0));
    nearest
}

/// Whether `search` gives its sink anything.
#[inline]
fn any(search: impl FnOnce(&mut Sink<'_>)) -> bool {
    let mut is_hit = false;
    search(&mut |_| {
        is_hit = true;
        STOP
    });
    is_hit
}

/// All that `search` gives its sink, in order.
fn all(hits: &mut Vec<BodyHit>, limit: f32, search: impl FnOnce(&mut Sink<'_>)) {
    hits.clear();
    search(&mut |hit| {
        hits.push(hit);
        limit
    });
    hits.sort_unstable_by(BodyHit::order);
}

impl<B: Backend> World<B> {
    /// The nearest point at which a ray meets a body. See [`Shape::cast_ray`](crate::Shape::cast_ray).
    pub fn cast_ray(&self, ray: &Ray, filter: &Filter<'_>) -> Option<BodyHit> {
        nearest(|sink| self.trace(ray, filter, sink))
    }

    /// Whether a ray meets any body, which is quicker to find out than where.
    pub fn blocks_ray(&self, ray: &Ray, filter: &Filter<'_>) -> bool {
        any(|sink| self.trace(ray, filter, sink))
    }

    /// Replaces the contents of `hits` with every leaf of every body that a ray meets, nearest first.
    pub fn cast_ray_all(&self, ray: &Ray, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        all(hits, ray.max_distance(), |sink| self.trace(ray, filter, sink));
    }

    /// The first hit of a moving convex shape. See [`Shape::sweep`](crate::Shape::sweep).
    pub fn sweep(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<BodyHit> {
        let search = sweep.prepare();
        let first = nearest(|sink| self.run(search.as_ref(), filter, sink));
        if search.as_ref()?.must_repeat() { nearest(|sink| self.run(search.as_ref(), filter, sink)) } else { first }
    }

    /// Replaces the contents of `hits` with every leaf of every body that a convex shape touches, deepest first.
    /// See [`Shape::overlap`](crate::Shape::overlap).
    pub fn overlap(&self, overlap: &Overlap<'_>, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        all(hits, 0.0, |sink| self.run(overlap.prepare().as_ref(), filter, sink));
    }

    /// Whether a convex shape touches any body, which is quicker to find out than where.
    pub fn overlaps(&self, overlap: &Overlap<'_>, filter: &Filter<'_>) -> bool {
        any(|sink| self.run(overlap.prepare().as_ref(), filter, sink))
    }

    /// The nearest point of any body's surface, if it is within `max_distance`. The distance is negative inside a solid.
    pub fn distance(&self, point: impl Into<Vec3>, max_distance: f32, filter: &Filter<'_>) -> Option<BodyHit> {
        nearest(|sink| self.run(Measuring::new(point.into(), max_distance).as_ref(), filter, sink))
    }

    /// Replaces the contents of `hits` with one for each body that has a point inside it or on its surface, deepest first.
    pub fn bodies_at(&self, point: impl Into<Vec3>, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        all(hits, 0.0, |sink| self.run(Measuring::new(point.into(), 0.0).as_ref(), filter, sink));
    }

    /// Whether a point is inside a solid body, or on a surface. A mesh is hollow, even if it is closed.
    pub fn contains_point(&self, point: impl Into<Vec3>, filter: &Filter<'_>) -> bool {
        any(|sink| self.run(Measuring::new(point.into(), 0.0).as_ref(), filter, sink))
    }

    /// The point of a body that is farthest along a direction. See [`Shape::support_point`](crate::Shape::support_point).
    pub fn support_point(&self, body: BodyId, direction: impl Into<Vec3>) -> Result<Option<Vec3>, WorldError> {
        let body = self.body(body)?;
        let transform = body.transform();
        let placed = Placed { shape: &body.state.shape, placement: Some((&transform, &Frame::new(&transform))) };
        Ok(placed.support_point(direction.into()))
    }

    /// Visits the bodies whose bounds may touch `bounds`, in no particular order.
    pub fn bodies_in<'a>(&'a self, bounds: Bounds, filter: &Filter<'_>, mut visit: impl FnMut(&'a Body)) {
        if !bounds.is_empty() {
            self.search_bodies(&Region::resting(bounds), 0.0, filter, |collider, limit| {
                self.body(collider.id).into_iter().for_each(&mut visit);
                limit
            });
        }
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
        let leaf = body.state.shape.resolve(id).filter(|_| geometry_generation == body.geometry_generation);
        let mut leaf = leaf.ok_or(WorldError::StaleSubShape(body.id))?;
        leaf.transform = body.transform().nest(&leaf.transform);
        leaf.material = body.state.material.as_deref().or(leaf.material);
        Ok(leaf)
    }

    #[inline]
    fn search_bodies(
        &self,
        region: &Region,
        limit: f32,
        filter: &Filter<'_>,
        mut visit: impl FnMut(&Collider, f32) -> f32,
    ) {
        self.scene.search(region, limit, |collider, limit| {
            let is_seen = filter.admits(collider.id, collider.layer, collider.trigger)
                && filter.predicate.is_none_or(|accepts| self.body(collider.id).is_ok_and(accepts));
            if is_seen { visit(collider, limit) } else { limit }
        });
    }

    fn run(&self, search: Option<&impl Search>, filter: &Filter<'_>, sink: &mut Sink<'_>) {
        let Some(search) = search else { return };
        self.search_bodies(&search.region(), search.limit(), filter, |collider, limit| {
            let placement = Some((&collider.transform(), &collider.frame));
            search.run(Placed { shape: &collider.shape, placement }, limit, &mut |hit| sink(collider.hit(hit)))
        });
    }

    fn trace(&self, ray: &Ray, filter: &Filter<'_>, sink: &mut Sink<'_>) {
        let Some(line) = ray.line() else { return };
        self.search_bodies(&line.region(), ray.max_distance(), filter, |collider, limit| {
            let mut pass_on = |crossing| sink(collider.hit(ray.hit(crossing)));
            line.cast_into(&collider.frame, &collider.shape, SubShapePath::default(), limit, &mut pass_on)
        });
    }
}

impl Collider {
    #[inline]
    fn hit(&self, hit: Hit) -> BodyHit {
        BodyHit { body: self.id, geometry_generation: self.geometry_generation, hit }
    }
}
