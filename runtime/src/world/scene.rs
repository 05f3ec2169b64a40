//! The bodies as queries see them. To a commit, this is one more backend that must be observed.

use glam::Vec3;
use hullpack_schema::{Bounds, Transform};

use super::backend::{Backend, BackendError, BodySpec, Mismatch, Observation, ObservedGeometry, ObservedShape, Scope};
use super::{BodyId, LayerId, Pose, Velocity};
use crate::shape::{Frame, Shape};
use crate::tree::{DynamicTree, Region};

/// All that a query needs of a body. A ray reads only the fields before `pose`.
#[repr(C)]
pub(super) struct Collider {
    pub(super) frame: Frame,
    pub(super) shape: Shape,
    pub(super) id: BodyId,
    pub(super) geometry_generation: u64,
    pub(super) layer: LayerId,
    pub(super) trigger: bool,
    pose: Pose,
    scale: Vec3,
}

impl Collider {
    fn new(spec: &BodySpec<'_>) -> (Self, Bounds) {
        let BodySpec { id, state, pose, geometry_generation, .. } = *spec;
        let (frame, bounds) = place(&state.shape, pose, state.scale);
        let (shape, layer, trigger) = (state.shape.clone(), state.layer, state.trigger);
        (Self { frame, shape, id, geometry_generation, layer, trigger, pose, scale: state.scale }, bounds)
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
pub(super) struct Scene {
    colliders: Vec<Option<Collider>>,
    tree: DynamicTree,
}

impl Scene {
    /// Calls `visit(collider, limit)` for the bodies that may be in a region, nearest first.
    #[inline]
    pub(super) fn search(&self, region: &Region, limit: f32, mut visit: impl FnMut(&Collider, f32) -> f32) -> f32 {
        self.tree.search(region, limit, &mut |slot, limit| {
            self.colliders[slot as usize].as_ref().map_or(limit, |collider| visit(collider, limit))
        })
    }

    pub(super) fn add(&mut self, bodies: &[BodySpec<'_>]) {
        self.colliders.reserve(bodies.len());
        let items: Vec<_> = bodies.iter().map(|spec| self.store(spec)).collect();
        self.tree.extend(&items);
    }

    pub(super) fn replace(&mut self, body: &BodySpec<'_>) {
        let (slot, bounds) = self.store(body);
        self.tree.set(slot, bounds);
    }

    fn get_mut(&mut self, id: BodyId) -> Option<&mut Collider> {
        self.colliders.get_mut(id.index())?.as_mut().filter(|collider| collider.id == id)
    }

    /// Stores a collider, and returns the key and the bounds that the tree must be given.
    fn store(&mut self, spec: &BodySpec<'_>) -> (u32, Bounds) {
        if self.colliders.len() <= spec.id.index() {
            self.colliders.resize_with(spec.id.index() + 1, || None);
        }
        let (collider, bounds) = Collider::new(spec);
        self.colliders[spec.id.index()] = Some(collider);
        (spec.id.slot, bounds)
    }
}

impl Backend for Scene {
    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        self.add(bodies);
        Ok(())
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        for &id in bodies {
            if self.get_mut(id).is_some() {
                self.colliders[id.index()] = None;
                self.tree.remove(id.slot);
            }
        }
    }

    fn patch(&mut self, _: &BodySpec<'_>, to: &BodySpec<'_>, _: Scope<'_>) -> Result<bool, BackendError> {
        self.rebuild(to).map(|()| true)
    }

    fn rebuild(&mut self, body: &BodySpec<'_>) -> Result<(), BackendError> {
        self.replace(body);
        Ok(())
    }

    fn observe(&self, body: BodyId, _: Scope<'_>) -> Result<Observation, Mismatch> {
        let collider = self.colliders.get(body.index()).and_then(Option::as_ref);
        let collider = collider.filter(|collider| collider.id == body && self.tree.bounds_of(body.slot).is_some());
        let Collider { shape, layer, trigger, pose, scale, .. } = collider.ok_or(Mismatch::Missing)?;
        let shape = ObservedShape::new(ObservedGeometry::Shape(shape.clone()), Transform::IDENTITY.with_scale(*scale));
        Ok(Observation::new(*pose, shape, (*layer).into(), *trigger))
    }

    fn rebind(&mut self, body: &BodySpec<'_>) {
        if let Some(collider) = self.get_mut(body.id) {
            collider.shape = body.state.shape.clone();
        }
    }

    fn set_pose(&mut self, body: BodyId, pose: Pose) {
        if let Some(collider) = self.get_mut(body) {
            let bounds;
            (collider.pose, (collider.frame, bounds)) = (pose, place(&collider.shape, pose, collider.scale));
            self.tree.set(body.slot, bounds);
        }
    }

    fn set_velocity(&mut self, _: BodyId, _: Velocity) {}

    fn apply_impulse(&mut self, _: BodyId, _: Vec3, _: Vec3) -> Result<Velocity, BackendError> {
        Err(BackendError::new("the query scene has no forces"))
    }

    fn step(&mut self, _: f32, _: &mut dyn FnMut(BodyId, Pose, Velocity)) {}
}
