//! Finding bodies whose live shapes are not the committed ones, in the backend or in the world's own broad phase.

use glam::Vec3;
use hullpack_schema::Transform;

use super::{confirm, joints};
use crate::backend::{
    Backend, BackendError, BackendErrorKind, BodySpec, Mismatch, Observation, ObservedGeometry, ObservedShape,
    ObservedSlice, Scope,
};
use crate::body::{Body, BodyId};
use crate::math::{Pose, Velocity};
use crate::stage::{BroadPhase, Proxy};
use crate::world::{World, WorldError};

/// A body whose live shapes are not the committed ones. Committing any candidate for it repairs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drift {
    /// The body that has drifted.
    pub body: BodyId,
    /// The first difference that was found.
    pub mismatch: Mismatch,
}

impl<B: Backend> World<B> {
    /// What the backend holds of a body. Under the built-in backend, that is what queries use.
    pub fn observe(&self, body: BodyId) -> Result<Observation, WorldError> {
        let holder: &dyn Backend = if self.backend.simulates() { &self.backend } else { &self.stage.broad_phase };
        let observation = holder.observe(self.body(body)?.id, Scope::Everything);
        observation.map_err(|mismatch| WorldError::NotObserved(body, mismatch))
    }

    /// Observes all of every body, and lists those that have drifted.
    ///
    /// Besides reading the backend, it recomputes what queries use: each body's frame, its bounds, and its path in the
    /// tree. That costs about as much as instantiating the level, so it is for tests and debug builds.
    pub fn audit(&self) -> Vec<Drift> {
        let drift = |body: &Body| {
            let (spec, scope) = (BodySpec::of(body, &self.stage.layers), Scope::Everything);
            let verdict =
                confirm(&self.stage.broad_phase, &spec, scope).and_then(|()| confirm(&self.backend, &spec, scope));
            let of_joints = || self.joints.of(body.id).try_for_each(|joint| joints::confirm(&self.backend, joint));
            verdict.and_then(|()| of_joints()).err().map(|mismatch| Drift { body: body.id, mismatch })
        };
        self.bodies().filter_map(drift).collect()
    }
}

/// Compares the plain fields of a proxy. That is enough before a commit, which derives the rest anew.
pub(super) fn compare_proxy(broad_phase: &BroadPhase, spec: &BodySpec<'_>) -> Result<(), Mismatch> {
    let (proxy, state) = (broad_phase.get(spec.id).ok_or(Mismatch::Missing)?, spec.state);
    let is_identical = proxy.shape.is_same(&state.shape)
        && (proxy.pose, proxy.scale, proxy.layer, proxy.layers, proxy.trigger)
            == (spec.pose, state.scale, state.layer, state.layers(), state.trigger);
    if is_identical { Ok(()) } else { observation_of(proxy).compare(spec, Scope::Everything) }
}

fn observation_of(proxy: &Proxy) -> Observation {
    let mut slices = proxy.slices().map(|(layer, shape)| {
        let (geometry, scale) = (ObservedGeometry::Shape(shape.clone()), Transform::IDENTITY.with_scale(proxy.scale));
        ObservedSlice { shape: ObservedShape::new(geometry, scale), layers: layer.into(), accepts: None }
    });
    let ObservedSlice { shape, layers, .. } = slices.next().expect("a body is on its own layer");
    Observation { further_slices: slices.collect(), ..Observation::new(proxy.pose, shape, layers, proxy.trigger) }
}

/// Lets the broad phase be observed as a backend is, and lets tests make it drift through `World::scene_mut`.
impl Backend for BroadPhase {
    fn observe(&self, body: BodyId, _: Scope<'_>) -> Result<Observation, Mismatch> {
        let proxy = self.get(body).ok_or(Mismatch::Missing)?;
        if self.is_consistent(proxy) { Ok(observation_of(proxy)) } else { Err(Mismatch::Pose) }
    }

    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        bodies.iter().try_for_each(|body| self.rebuild(body))
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        bodies.iter().for_each(|&id| Self::remove(self, id));
    }

    fn patch(&mut self, _: &BodySpec<'_>, to: &BodySpec<'_>, _: Scope<'_>) -> Result<bool, BackendError> {
        self.rebuild(to).map(|()| true)
    }

    fn rebuild(&mut self, body: &BodySpec<'_>) -> Result<(), BackendError> {
        self.set(Proxy::new(body.id, body.state, body.pose, body.geometry_generation));
        Ok(())
    }

    fn rebind(&mut self, body: &BodySpec<'_>) {
        Self::rebind(self, body.id, body.state);
    }

    fn set_pose(&mut self, body: BodyId, pose: Pose) {
        Self::set_pose(self, body, pose);
    }

    fn set_velocity(&mut self, _: BodyId, _: Velocity) {}

    fn apply_impulse(&mut self, _: BodyId, _: Vec3, _: Vec3) -> Result<Velocity, BackendError> {
        Err(BackendError::new("the broad phase has no forces").with_kind(BackendErrorKind::Unsupported))
    }

    fn step(&mut self, _: f32, _: &mut dyn FnMut(BodyId, Pose, Velocity)) {}
}
