//! The broad phase: a dynamic BVH of the bodies' bounds, and a compact copy of what a query needs of each body.

use std::sync::Arc;

use glam::Vec3;
use hullpack_schema::{Bounds, Transform};

use crate::body::{Body, BodyId, BodyState, Filter, LayerId, LayerMask};
use crate::math::{Frame, Pose};
use crate::shape::Shape;
use crate::tree::{DynamicBvh, Region, STOP};

/// All that a query needs of a body. A ray reads only the fields before `pose`.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Proxy {
    pub(super) frame: Frame,
    pub(crate) shape: Shape,
    pub(crate) id: BodyId,
    pub(crate) geometry_generation: u64,
    pub(crate) layer: LayerId,
    pub(crate) trigger: bool,
    /// Its own layer, and those of its parts.
    pub(crate) layers: LayerMask,
    pub(crate) pose: Pose,
    pub(crate) scale: Vec3,
    /// The [slices](BodyState::slices) of a body that is on several layers.
    slices: Option<Arc<[(LayerId, Shape)]>>,
}

fn slices_of(state: &BodyState) -> Option<Arc<[(LayerId, Shape)]>> {
    (state.layers() != state.layer.into()).then(|| state.slices().collect())
}

impl Proxy {
    /// A proxy, and the bounds under which the tree must hold it.
    pub(crate) fn new(id: BodyId, state: &BodyState, pose: Pose, geometry_generation: u64) -> (Self, Bounds) {
        let (frame, bounds) = place(&state.shape, pose, state.scale);
        let (shape, layer, trigger) = (state.shape.clone(), state.layer, state.trigger);
        let (layers, slices) = (state.layers(), slices_of(state));
        (
            Self { frame, shape, id, geometry_generation, layer, trigger, layers, pose, scale: state.scale, slices },
            bounds,
        )
    }

    /// What is on each of its layers.
    pub(crate) fn slices(&self) -> impl Iterator<Item = (LayerId, &Shape)> {
        let whole = self.slices.is_none().then_some((self.layer, &self.shape));
        whole
            .into_iter()
            .chain(self.slices.iter().flat_map(|slices| slices.iter()).map(|(layer, shape)| (*layer, shape)))
    }

    pub(crate) fn of(body: &Body) -> (Self, Bounds) {
        Self::new(body.id, &body.state, body.pose, body.geometry_generation)
    }

    /// Returns its new bounds.
    fn move_to(&mut self, pose: Pose) -> Bounds {
        let (frame, bounds) = place(&self.shape, pose, self.scale);
        (self.pose, self.frame) = (pose, frame);
        bounds
    }

    pub(crate) fn moved_to(&self, pose: Pose) -> Self {
        Self { frame: Frame::new(&pose.with_scale(self.scale)), pose, ..self.clone() }
    }

    /// Whether a filter sees it. Its body, if it has one, is looked up only for a predicate.
    #[inline]
    pub(crate) fn is_seen<'a>(&self, filter: &Filter<'_>, body: impl FnOnce() -> Option<&'a Body>) -> bool {
        filter.admits(self.id, self.layers, self.trigger)
            && filter.predicate.is_none_or(|accepts| body().is_none_or(accepts))
    }

    pub(super) fn transform(&self) -> Transform {
        self.pose.with_scale(self.scale)
    }
}

fn place(shape: &Shape, pose: Pose, scale: Vec3) -> (Frame, Bounds) {
    let transform = pose.with_scale(scale);
    (Frame::new(&transform), shape.bounds_under(&transform))
}

#[derive(Default)]
pub(crate) struct BroadPhase {
    /// By the slot of the body's id, which is also its key in the tree.
    proxies: Vec<Option<Proxy>>,
    tree: DynamicBvh,
}

impl BroadPhase {
    /// Calls `visit(proxy, limit)` for the bodies that may be in a region, nearest first.
    #[inline]
    pub(crate) fn search(&self, region: &Region, limit: f32, mut visit: impl FnMut(&Proxy, f32) -> f32) -> f32 {
        self.tree.search_among(&self.proxies, region, limit, &mut |slot, limit| {
            self.proxies[slot as usize].as_ref().map_or(limit, |proxy| visit(proxy, limit))
        })
    }

    pub(crate) fn get(&self, id: BodyId) -> Option<&Proxy> {
        self.proxies.get(id.index())?.as_ref().filter(|proxy| proxy.id == id)
    }

    /// Whether all that was derived from a proxy is what its pose, scale and shape give now: the frame that carries
    /// queries into it, its bounds in the tree, and the boxes that lead to those.
    pub(crate) fn is_consistent(&self, proxy: &Proxy) -> bool {
        let (frame, bounds) = place(&proxy.shape, proxy.pose, proxy.scale);
        let is_found_at = |corner: Vec3| {
            let stop_here = |found: &Proxy, limit| if found.id == proxy.id { STOP } else { limit };
            self.search(&Region::resting(Bounds::new(corner, corner)), 0.0, stop_here) == STOP
        };
        // Boxes are convex, so one that holds two opposite corners holds all that is between them.
        let is_reachable =
            || !bounds.is_finite() || bounds.is_empty() || is_found_at(bounds.min) && is_found_at(bounds.max);
        proxy.frame == frame && self.tree.bounds_of(proxy.id.slot) == Some(bounds) && is_reachable()
    }

    /// Adds many at once, which builds a better tree than adding them one by one.
    pub(crate) fn extend(&mut self, proxies: impl ExactSizeIterator<Item = (Proxy, Bounds)>) {
        self.proxies.reserve(proxies.len());
        let slots = &mut self.proxies;
        self.tree.extend(proxies.map(|(proxy, bounds)| (store(slots, proxy), bounds)));
    }

    /// Starts loading what [`set`](Self::set) will change.
    #[inline]
    pub(crate) fn prepare_to_set(&self, id: BodyId) {
        self.tree.prepare_to_set(id.slot);
    }

    /// Adds a proxy, or replaces the one in its slot.
    pub(crate) fn set(&mut self, (proxy, bounds): (Proxy, Bounds)) {
        let slot = store(&mut self.proxies, proxy);
        self.tree.set(slot, bounds);
    }

    pub(crate) fn remove(&mut self, id: BodyId) {
        if self.get(id).is_some() {
            self.proxies[id.index()] = None;
            self.tree.remove(id.slot);
        }
    }

    /// Swaps a shape for an equal one, which leaves its bounds as they are.
    pub(crate) fn rebind(&mut self, id: BodyId, equal: &BodyState) {
        if let Some(proxy) = find_mut(&mut self.proxies, id) {
            (proxy.shape, proxy.slices) = (equal.shape.clone(), slices_of(equal));
        }
    }

    pub(crate) fn set_pose(&mut self, id: BodyId, pose: Pose) {
        if let Some(proxy) = find_mut(&mut self.proxies, id) {
            let bounds = proxy.move_to(pose);
            self.tree.set(id.slot, bounds);
        }
    }

    /// The same for many bodies, each at most once.
    pub(crate) fn set_poses(&mut self, poses: impl Iterator<Item = (BodyId, Pose)>) {
        let moved = |(id, pose): (BodyId, Pose)| Some((id.slot, find_mut(&mut self.proxies, id)?.move_to(pose)));
        self.tree.set_all(poses.filter_map(moved));
    }
}

fn find_mut(slots: &mut [Option<Proxy>], id: BodyId) -> Option<&mut Proxy> {
    slots.get_mut(id.index())?.as_mut().filter(|proxy| proxy.id == id)
}

/// Returns the proxy's key in the tree.
#[inline]
fn store(slots: &mut Vec<Option<Proxy>>, proxy: Proxy) -> u32 {
    let id = proxy.id;
    if slots.len() <= id.index() {
        slots.resize_with(id.index() + 1, || None);
    }
    slots[id.index()] = Some(proxy);
    id.slot
}

#[cfg(test)]
mod tests {
    use hullpack_schema::Primitive;

    use super::*;

    #[test]
    fn a_stale_frame_and_stale_bounds_are_found_although_every_plain_field_is_right() {
        let state = BodyState::new(Shape::primitive(Primitive::Sphere { radius: 1.0 }).unwrap());
        let (id, here, there) = (BodyId::from_bits(0), Pose::IDENTITY, Pose::at([5.0, 0.0, 0.0]));
        let is_consistent = |frame_at, bounds_at| {
            let proxy = |pose| Proxy::new(id, &state, pose, 0);
            let mut broad_phase = BroadPhase::default();
            broad_phase.set((Proxy { frame: proxy(frame_at).0.frame, ..proxy(here).0 }, proxy(bounds_at).1));
            broad_phase.is_consistent(broad_phase.get(id).unwrap())
        };
        assert_eq!(
            [is_consistent(here, here), is_consistent(there, here), is_consistent(here, there)],
            [true, false, false]
        );
    }
}
