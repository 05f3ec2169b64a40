//! Questions about a world: through the tree of bodies, then through each body's shape.

use std::cmp::Ordering;

use glam::Vec3;
use hullpack_schema::{Bounds, SubShapePath};

use super::{Proxy, Stage};
use crate::body::{Body, BodyId, Filter};
use crate::query::pieces::Placed;
use crate::query::{DistanceQuery, Hit, Overlap, Ray, Search, Sweep, Wanted};
use crate::shape::Shape;
use crate::tree::{Region, STOP};

/// A [`Hit`] on a body. [`World::resolve`](crate::World::resolve) gives its part, triangle and material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyHit {
    /// The body that was hit.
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

/// The methods of the same names on `World` document these.
impl Stage {
    pub(crate) fn cast_ray(&self, ray: &Ray, filter: &Filter<'_>) -> Option<BodyHit> {
        nearest(|sink| _ = self.trace(ray, Wanted::Nearest, filter, sink))
    }

    pub(crate) fn blocks_ray(&self, ray: &Ray, filter: &Filter<'_>) -> bool {
        self.trace(ray, Wanted::Any, filter, &mut |_| STOP) == Some(STOP)
    }

    pub(crate) fn cast_ray_all(&self, ray: &Ray, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        all(hits, ray.max_distance(), |sink| _ = self.trace(ray, Wanted::All, filter, sink));
    }

    pub(crate) fn sweep(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<BodyHit> {
        let search = sweep.prepare();
        let first = nearest(|sink| self.run(search.as_ref(), filter, sink));
        if search.as_ref()?.must_repeat() { nearest(|sink| self.run(search.as_ref(), filter, sink)) } else { first }
    }

    pub(crate) fn overlap(&self, overlap: &Overlap<'_>, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        all(hits, 0.0, |sink| self.run(overlap.prepare().as_ref(), filter, sink));
    }

    pub(crate) fn overlaps(&self, overlap: &Overlap<'_>, filter: &Filter<'_>) -> bool {
        any(|sink| self.run(overlap.prepare().as_ref(), filter, sink))
    }

    pub(crate) fn distance(&self, point: Vec3, max_distance: f32, filter: &Filter<'_>) -> Option<BodyHit> {
        nearest(|sink| self.run(DistanceQuery::new(point, max_distance).as_ref(), filter, sink))
    }

    pub(crate) fn bodies_at(&self, point: Vec3, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        all(hits, 0.0, |sink| self.run(DistanceQuery::new(point, 0.0).as_ref(), filter, sink));
        // A body answers once for each of its layers, if the filter sees only some of them.
        for at in (1..hits.len()).rev() {
            if hits[..at].iter().any(|deeper| deeper.body == hits[at].body) {
                hits.remove(at);
            }
        }
    }

    pub(crate) fn contains_point(&self, point: Vec3, filter: &Filter<'_>) -> bool {
        any(|sink| self.run(DistanceQuery::new(point, 0.0).as_ref(), filter, sink))
    }

    pub(crate) fn bodies_in<'a>(&'a self, bounds: Bounds, filter: &Filter<'_>, mut visit: impl FnMut(&'a Body)) {
        if !bounds.is_empty() {
            self.search_bodies(&Region::resting(bounds), 0.0, filter, |proxy, limit| {
                self.bodies.get(proxy.id).into_iter().for_each(&mut visit);
                limit
            });
        }
    }

    #[inline]
    fn search_bodies(
        &self,
        region: &Region,
        limit: f32,
        filter: &Filter<'_>,
        mut visit: impl FnMut(&Proxy, f32) -> f32,
    ) -> f32 {
        self.broad_phase.search(region, limit, |proxy, limit| {
            let is_seen = filter.admits(proxy.id, proxy.layers, proxy.trigger)
                && filter.predicate.is_none_or(|accepts| self.bodies.get(proxy.id).is_some_and(accepts));
            if is_seen { visit(proxy, limit) } else { limit }
        })
    }

    /// As `search_bodies`, with the shape of each, or with those of its slices that the filter sees.
    #[inline]
    fn search_shapes(
        &self,
        region: &Region,
        limit: f32,
        filter: &Filter<'_>,
        mut visit: impl FnMut(&Proxy, &Shape, f32) -> f32,
    ) -> f32 {
        self.search_bodies(region, limit, filter, |proxy, limit| {
            if proxy.layers & filter.layers == proxy.layers {
                return visit(proxy, &proxy.shape, limit);
            }
            let seen = proxy.slices().filter(|&(layer, _)| filter.layers.contains(layer));
            seen.fold(limit, |limit, (_, shape)| if limit == STOP { STOP } else { visit(proxy, shape, limit) })
        })
    }

    fn run(&self, search: Option<&impl Search>, filter: &Filter<'_>, sink: &mut Sink<'_>) {
        let Some(search) = search else { return };
        self.search_shapes(&search.region(), search.limit(), filter, |proxy, shape, limit| {
            let placement = Some((&proxy.transform(), &proxy.frame));
            search.run(Placed { shape, placement }, limit, &mut |hit| sink(proxy.hit(hit)))
        });
    }

    fn trace(&self, ray: &Ray, wanted: Wanted, filter: &Filter<'_>, sink: &mut Sink<'_>) -> Option<f32> {
        let line = ray.line(wanted)?;
        Some(self.search_shapes(&line.region(), ray.max_distance(), filter, |proxy, shape, limit| {
            let mut pass_on = |crossing| sink(proxy.hit(ray.hit(crossing)));
            line.cast_into(&proxy.frame, shape, SubShapePath::default(), limit, &mut pass_on)
        }))
    }
}

impl Proxy {
    #[inline]
    fn hit(&self, hit: Hit) -> BodyHit {
        BodyHit { body: self.id, geometry_generation: self.geometry_generation, hit }
    }
}
