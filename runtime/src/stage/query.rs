//! Questions about a world: through the tree of bodies, then through each body's shape.

use std::cmp::Ordering;
use std::ops::Deref;

use glam::Vec3;
use hullpack_schema::{Bounds, SubShapePath};

use super::{Proxy, Stage};
use crate::body::{Body, BodyId, Filter};
use crate::query::pieces::Placed;
use crate::query::{DistanceQuery, Hit, Overlap, Pieces, Ray, Search, Sweep, Wanted};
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

impl Deref for BodyHit {
    type Target = Hit;

    fn deref(&self) -> &Hit {
        &self.hit
    }
}

/// Takes a hit within the limit, and returns the new limit.
type Sink<'a, H> = dyn FnMut(H) -> f32 + 'a;

/// Whether `search` gives its sink anything.
#[inline]
fn any<H>(search: impl FnOnce(&mut Sink<'_, H>)) -> bool {
    let mut is_hit = false;
    search(&mut |_| {
        is_hit = true;
        STOP
    });
    is_hit
}

/// The queries of whatever can list its proxies: a stage, or the past. The methods of the same names on `World` document them.
pub(crate) trait Queries {
    type Hit: Copy + Deref<Target = Hit>;
    /// Whose a proxy is, as far as the proxy does not say.
    type Owner: Copy;

    /// Calls `visit(proxy, owner, limit)` for all that a filter sees and that may be in a region. Returns the last limit.
    fn search_bodies(
        &self,
        region: &Region,
        limit: f32,
        filter: &Filter<'_>,
        visit: impl FnMut(&Proxy, Self::Owner, f32) -> f32,
    ) -> f32;

    fn hit(proxy: &Proxy, owner: Self::Owner, hit: Hit) -> Self::Hit;

    /// Orders hits that are equally near by id, so that the order never depends on how a tree grew.
    fn break_tie(a: &Self::Hit, b: &Self::Hit) -> Ordering;

    fn cast_ray(&self, ray: &Ray, filter: &Filter<'_>) -> Option<Self::Hit> {
        Self::nearest(|sink| _ = self.trace(ray, Wanted::Nearest, filter, sink))
    }

    fn blocks_ray(&self, ray: &Ray, filter: &Filter<'_>) -> bool {
        self.trace(ray, Wanted::Any, filter, &mut |_| STOP) == Some(STOP)
    }

    fn cast_ray_all(&self, ray: &Ray, filter: &Filter<'_>, hits: &mut Vec<Self::Hit>) {
        Self::all(hits, ray.max_distance(), |sink| _ = self.trace(ray, Wanted::All, filter, sink));
    }

    fn sweep(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<Self::Hit> {
        let search = sweep.prepare();
        let nearest = || Self::nearest(|sink| self.run(search.as_ref(), filter, sink));
        let first = nearest();
        if search.as_ref()?.must_repeat() { nearest() } else { first }
    }

    fn overlap(&self, overlap: &Overlap<'_>, filter: &Filter<'_>, hits: &mut Vec<Self::Hit>) {
        Self::all(hits, 0.0, |sink| self.run(overlap.prepare().as_ref(), filter, sink));
    }

    fn overlaps(&self, overlap: &Overlap<'_>, filter: &Filter<'_>) -> bool {
        any(|sink| self.run(overlap.prepare().as_ref(), filter, sink))
    }

    fn order(a: &Self::Hit, b: &Self::Hit) -> Ordering {
        a.closeness(b).then_with(|| Self::break_tie(a, b))
    }

    /// The nearest of the hits that `search` gives its sink.
    #[inline]
    fn nearest(search: impl FnOnce(&mut Sink<'_, Self::Hit>)) -> Option<Self::Hit> {
        let mut nearest: Option<Self::Hit> = None;
        search(&mut |hit| {
            nearest.insert(nearest.filter(|best| Self::order(best, &hit).is_le()).unwrap_or(hit)).distance.max(0.0)
        });
        nearest
    }

    /// All that `search` gives its sink, in order.
    fn all(hits: &mut Vec<Self::Hit>, limit: f32, search: impl FnOnce(&mut Sink<'_, Self::Hit>)) {
        hits.clear();
        search(&mut |hit| {
            hits.push(hit);
            limit
        });
        hits.sort_unstable_by(Self::order);
    }

    /// As `search_bodies`, with the shape of each, or with those of its slices that the filter sees.
    #[inline]
    fn search_shapes(
        &self,
        region: &Region,
        limit: f32,
        filter: &Filter<'_>,
        mut visit: impl FnMut(&Proxy, Self::Owner, &Shape, f32) -> f32,
    ) -> f32 {
        self.search_bodies(region, limit, filter, |proxy, owner, limit| {
            if proxy.layers & filter.layers == proxy.layers {
                return visit(proxy, owner, &proxy.shape, limit);
            }
            let seen = proxy.slices().filter(|&(layer, _)| filter.layers.contains(layer));
            seen.fold(limit, |limit, (_, shape)| if limit == STOP { STOP } else { visit(proxy, owner, shape, limit) })
        })
    }

    fn run(&self, search: Option<&impl Search>, filter: &Filter<'_>, sink: &mut Sink<'_, Self::Hit>) {
        let Some(search) = search else { return };
        self.search_shapes(&search.region(), search.limit(), filter, |proxy, owner, shape, limit| {
            let placement = Some((&proxy.transform(), &proxy.frame));
            search.run(Placed { shape, placement }, limit, &mut |hit| sink(Self::hit(proxy, owner, hit)))
        });
    }

    fn trace(&self, ray: &Ray, wanted: Wanted, filter: &Filter<'_>, sink: &mut Sink<'_, Self::Hit>) -> Option<f32> {
        let line = ray.line(wanted)?;
        Some(self.search_shapes(&line.region(), ray.max_distance(), filter, |proxy, owner, shape, limit| {
            let mut pass_on = |crossing| sink(Self::hit(proxy, owner, ray.hit(crossing)));
            line.cast_into(&proxy.frame, shape, SubShapePath::default(), limit, &mut pass_on)
        }))
    }
}

impl Queries for Stage {
    type Hit = BodyHit;
    type Owner = ();

    #[inline]
    fn search_bodies(
        &self,
        region: &Region,
        limit: f32,
        filter: &Filter<'_>,
        mut visit: impl FnMut(&Proxy, (), f32) -> f32,
    ) -> f32 {
        self.broad_phase.search(region, limit, |proxy, limit| {
            if proxy.is_seen(filter, || self.bodies.get(proxy.id)) { visit(proxy, (), limit) } else { limit }
        })
    }

    #[inline]
    fn hit(proxy: &Proxy, (): (), hit: Hit) -> BodyHit {
        BodyHit { body: proxy.id, geometry_generation: proxy.geometry_generation, hit }
    }

    fn break_tie(a: &BodyHit, b: &BodyHit) -> Ordering {
        (a.body, a.sub_shape).cmp(&(b.body, b.sub_shape))
    }
}

impl Stage {
    pub(crate) fn distance(&self, point: Vec3, max_distance: f32, filter: &Filter<'_>) -> Option<BodyHit> {
        Self::nearest(|sink| self.run(DistanceQuery::new(point, max_distance).as_ref(), filter, sink))
    }

    pub(crate) fn bodies_at(&self, point: Vec3, filter: &Filter<'_>, hits: &mut Vec<BodyHit>) {
        Self::all(hits, 0.0, |sink| self.run(DistanceQuery::new(point, 0.0).as_ref(), filter, sink));
        // A body answers once for each of its layers, if the filter sees only some of them.
        for at in (1..hits.len()).rev() {
            if hits[..at].iter().any(|deeper| deeper.body == hits[at].body) {
                hits.remove(at);
            }
        }
    }

    /// Fills a list of what wheels can land on.
    pub(crate) fn gather(&self, filter: &Filter<'_>, pieces: &mut Pieces<BodyId>) {
        self.search_shapes(&pieces.region(), 0.0, filter, |proxy, (), shape, _| {
            pieces.add(shape, (&proxy.transform(), &proxy.frame), proxy.id)
        });
    }

    pub(crate) fn contains_point(&self, point: Vec3, filter: &Filter<'_>) -> bool {
        any(|sink| self.run(DistanceQuery::new(point, 0.0).as_ref(), filter, sink))
    }

    pub(crate) fn bodies_in<'a>(&'a self, bounds: Bounds, filter: &Filter<'_>, mut visit: impl FnMut(&'a Body)) {
        if !bounds.is_empty() {
            self.search_bodies(&Region::resting(bounds), 0.0, filter, |proxy, (), limit| {
                self.bodies.get(proxy.id).into_iter().for_each(&mut visit);
                limit
            });
        }
    }
}
