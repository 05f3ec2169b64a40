//! A backend that fails on demand.

use std::cell::Cell;

use glam::Vec3;

use crate::backend::{
    Backend, BackendError, BodySpec, Dynamics, JointSpec, Joints, Mismatch, Observation, Rewind, Scope,
};
use crate::joint::JointId;
use crate::{BodyId, Pose, Velocity};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    /// Fails before doing anything.
    Refuses,
    /// Does the work, and then fails.
    FailsLate,
    /// Does nothing, and says that it did.
    Lies,
}

/// Passes calls on, but fails those whose number is in `failing`.
pub(super) struct Faulty<B> {
    pub(super) inner: B,
    pub(super) calls: Cell<usize>,
    pub(super) failing: std::ops::Range<usize>,
    pub(super) fault: Fault,
}

impl<B> Faulty<B> {
    pub(super) fn new(inner: B) -> Self {
        Self { inner, calls: Cell::new(0), failing: 0..0, fault: Fault::Refuses }
    }

    fn is_due(&self) -> bool {
        self.failing.contains(&self.calls.replace(self.calls.get() + 1))
    }

    fn call<T>(&mut self, lie: T, work: impl FnOnce(&mut B) -> Result<T, BackendError>) -> Result<T, BackendError> {
        match self.is_due().then_some(self.fault) {
            None => work(&mut self.inner),
            Some(Fault::Lies) => Ok(lie),
            Some(Fault::Refuses) => Err(BackendError::new("refused")),
            Some(Fault::FailsLate) => work(&mut self.inner).and(Err(BackendError::new("failed late"))),
        }
    }
}

impl<B: Backend> Backend for Faulty<B> {
    fn simulates(&self) -> bool {
        self.inner.simulates()
    }

    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        self.call((), |inner| inner.insert(bodies))
    }

    fn patch(&mut self, from: &BodySpec<'_>, to: &BodySpec<'_>, scope: Scope<'_>) -> Result<bool, BackendError> {
        self.call(true, |inner| inner.patch(from, to, scope))
    }

    fn rebuild(&mut self, body: &BodySpec<'_>) -> Result<(), BackendError> {
        self.call((), |inner| inner.rebuild(body))
    }

    fn observe(&self, body: BodyId, scope: Scope<'_>) -> Result<Observation, Mismatch> {
        if self.is_due() { Err(Mismatch::Missing) } else { self.inner.observe(body, scope) }
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        self.inner.remove(bodies);
    }

    fn disable(&mut self, body: BodyId) {
        self.inner.disable(body);
    }

    fn rebind(&mut self, body: &BodySpec<'_>) {
        self.inner.rebind(body);
    }

    fn set_pose(&mut self, body: BodyId, pose: Pose) {
        self.inner.set_pose(body, pose);
    }

    fn set_velocity(&mut self, body: BodyId, velocity: Velocity) {
        self.inner.set_velocity(body, velocity);
    }

    fn apply_impulse(&mut self, body: BodyId, impulse: Vec3, point: Vec3) -> Result<Velocity, BackendError> {
        self.inner.apply_impulse(body, impulse, point)
    }

    fn step(&mut self, seconds: f32, moved: &mut dyn FnMut(BodyId, Pose, Velocity)) {
        self.inner.step(seconds, moved);
    }

    fn as_dynamics(&self) -> Option<&dyn Dynamics> {
        self.inner.as_dynamics()
    }

    fn as_dynamics_mut(&mut self) -> Option<&mut dyn Dynamics> {
        self.inner.as_dynamics_mut()
    }

    fn as_joints(&self) -> Option<&dyn Joints> {
        self.inner.as_joints().and(Some(self))
    }

    fn as_joints_mut(&mut self) -> Option<&mut dyn Joints> {
        self.inner.as_joints()?;
        Some(self)
    }

    fn as_rewind(&mut self) -> Option<&mut dyn Rewind> {
        self.inner.as_rewind()
    }
}

/// It is only handed out if the inner backend has joints.
impl<B: Backend> Joints for Faulty<B> {
    fn put_joint(&mut self, joint: &JointSpec<'_>) -> Result<(), BackendError> {
        self.call((), |inner| inner.as_joints_mut().unwrap().put_joint(joint))
    }

    fn confirm_joint(&self, joint: &JointSpec<'_>) -> Result<(), Mismatch> {
        if self.is_due() { Err(Mismatch::Joint) } else { self.inner.as_joints().unwrap().confirm_joint(joint) }
    }

    fn remove_joint(&mut self, joint: JointId) {
        self.inner.as_joints_mut().unwrap().remove_joint(joint);
    }

    fn overloaded_joints(&self, report: &mut dyn FnMut(JointId)) {
        self.inner.as_joints().unwrap().overloaded_joints(report);
    }
}
