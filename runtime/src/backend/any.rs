//! A backend that is chosen while the program runs.

use std::any::Any;

use glam::Vec3;

use super::{Backend, BackendError, BodySpec, Dynamics, Joints, Mismatch, Observation, Rewind, Scope};
use crate::body::BodyId;
use crate::math::{Pose, Velocity};

trait Erased: Backend + Any + Send + Sync {}

impl<B: Backend + Any + Send + Sync> Erased for B {}

/// Holds any backend, so that a `World<AnyBackend>` can take its engine from a flag or a setting.
pub struct AnyBackend(Box<dyn Erased>);

impl AnyBackend {
    /// Wraps one.
    pub fn new(backend: impl Backend + Any + Send + Sync) -> Self {
        Self(Box::new(backend))
    }

    /// The backend inside, if it is of this type.
    pub fn downcast_ref<B: Backend + Any>(&self) -> Option<&B> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// The same, to be changed.
    pub fn downcast_mut<B: Backend + Any>(&mut self) -> Option<&mut B> {
        (&mut *self.0 as &mut dyn Any).downcast_mut()
    }
}

impl std::fmt::Debug for AnyBackend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AnyBackend").finish_non_exhaustive()
    }
}

impl Backend for AnyBackend {
    fn simulates(&self) -> bool {
        self.0.simulates()
    }

    fn ignores_bodies(&self) -> bool {
        self.0.ignores_bodies()
    }

    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        self.0.insert(bodies)
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        self.0.remove(bodies);
    }

    fn patch(&mut self, from: &BodySpec<'_>, to: &BodySpec<'_>, scope: Scope<'_>) -> Result<bool, BackendError> {
        self.0.patch(from, to, scope)
    }

    fn rebuild(&mut self, body: &BodySpec<'_>) -> Result<(), BackendError> {
        self.0.rebuild(body)
    }

    fn observe(&self, body: BodyId, scope: Scope<'_>) -> Result<Observation, Mismatch> {
        self.0.observe(body, scope)
    }

    fn disable(&mut self, body: BodyId) {
        self.0.disable(body);
    }

    fn rebind(&mut self, body: &BodySpec<'_>) {
        self.0.rebind(body);
    }

    fn set_pose(&mut self, body: BodyId, pose: Pose) {
        self.0.set_pose(body, pose);
    }

    fn set_velocity(&mut self, body: BodyId, velocity: Velocity) {
        self.0.set_velocity(body, velocity);
    }

    fn apply_impulse(&mut self, body: BodyId, impulse: Vec3, point: Vec3) -> Result<Velocity, BackendError> {
        self.0.apply_impulse(body, impulse, point)
    }

    fn step(&mut self, seconds: f32, moved: &mut dyn FnMut(BodyId, Pose, Velocity)) {
        self.0.step(seconds, moved);
    }

    fn as_dynamics(&self) -> Option<&dyn Dynamics> {
        self.0.as_dynamics()
    }

    fn as_dynamics_mut(&mut self) -> Option<&mut dyn Dynamics> {
        self.0.as_dynamics_mut()
    }

    fn as_joints(&self) -> Option<&dyn Joints> {
        self.0.as_joints()
    }

    fn as_joints_mut(&mut self) -> Option<&mut dyn Joints> {
        self.0.as_joints_mut()
    }

    fn as_rewind(&mut self) -> Option<&mut dyn Rewind> {
        self.0.as_rewind()
    }
}
