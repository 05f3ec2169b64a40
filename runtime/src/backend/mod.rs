//! What a physics engine implements to stand behind a [`World`](crate::World). Games need nothing from this module.
//!
//! The world trusts no call: after each, it reads the backend's shapes back with [`Backend::observe`], and publishes a
//! commit only if they are the ones that it asked for. An engine that lets its user supply contacts can take them from
//! [`contact`](crate::contact). One that needs shapes of its own can make them from [`Piece`]s and [payloads](crate::payload).
//! [`Dynamics`], [`Joints`] and [`Rewind`] are optional.
//! With the feature `conformance`, the module of that name tests a backend.

mod any;
mod capabilities;
#[cfg(feature = "conformance")]
pub mod conformance;
mod error;
mod observation;
mod piece;

use glam::Vec3;
use hullpack_schema::{Inertia, Tuning};

use crate::body::{Body, BodyId, BodyState, LayerId, LayerMask, Layers};
use crate::math::{Pose, Velocity};
use crate::shape::Shape;

pub use any::AnyBackend;
pub use capabilities::{ContactChange, Dynamics, JointSpec, Joints, Rewind, Saved, Scene, Touch};
pub use error::{BackendError, BackendErrorKind};
pub(crate) use observation::compare_tuning;
pub use observation::{Mismatch, Observation, ObservedDynamics, ObservedGeometry, ObservedShape, ObservedSlice};
pub use piece::Piece;

// The first release of `hullpack-rapier` calls it.
#[doc(hidden)]
pub use crate::kernel::between::gap_between;

/// A body as a backend should hold it. Everything in it has been validated.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BodySpec<'a> {
    /// The handle by which the backend knows it.
    pub id: BodyId,
    /// Its shape, scale, motion type and the rest.
    pub state: &'a BodyState,
    /// Where its shape's origin is, relative to the world's origin.
    pub pose: Pose,
    /// Its last known velocity, for a body that the backend does not have.
    pub velocity: Velocity,
    /// Two bodies collide if each accepts the other's layer.
    pub accepts: LayerMask,
    /// To be reported with sub-shape ids, for [`World::resolve_sub_shape`](crate::World::resolve_sub_shape).
    pub geometry_generation: u64,
    /// By the index of the layer.
    all_accepts: &'a [LayerMask],
}

/// What a body has on one layer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slice {
    /// The body's shape, with the parts on other layers emptied. Its sub-shape ids are those of the whole.
    pub shape: Shape,
    /// The layer that it is on.
    pub layer: LayerId,
    /// The layers that it accepts.
    pub accepts: LayerMask,
}

/// The parts of a compound that a change touches, or that an observation should cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope<'a> {
    /// The whole shape.
    Everything,
    /// The parts at these indices, in ascending order; the others are as they were. An index past the compound's end is
    /// that of a part which is gone, or has yet to come.
    Parts(&'a [usize]),
}

/// A physics engine. A setting that it cannot honour is an error, never ignored.
///
/// A call that fails may leave its bodies in any state: the world then rebuilds or removes them.
pub trait Backend {
    /// Whether it holds and moves bodies at all. If not, it is never observed, and the world moves bodies itself.
    fn simulates(&self) -> bool {
        true
    }

    /// Whether the world may spare itself describing new bodies to it.
    #[doc(hidden)]
    fn ignores_bodies(&self) -> bool {
        false
    }

    /// Adds bodies whose ids it does not have yet. A whole level comes in one call.
    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError>;

    /// Removes bodies. Ids that it does not have are skipped.
    fn remove(&mut self, bodies: &[BodyId]);

    /// Changes, in place, a body that was just observed to be `from`, and recomputes its mass. Returns false, having
    /// done nothing, if this change needs a [`rebuild`](Self::rebuild).
    fn patch(&mut self, from: &BodySpec<'_>, to: &BodySpec<'_>, scope: Scope<'_>) -> Result<bool, BackendError>;

    /// Makes a body anew from whatever is left of it, which may be nothing. Keeps its velocity, sleep state and joints.
    fn rebuild(&mut self, body: &BodySpec<'_>) -> Result<(), BackendError>;

    /// Reads a body back from the engine's own objects, never from a memory of what was asked.
    fn observe(&self, body: BodyId, scope: Scope<'_>) -> Result<Observation, Mismatch>;

    /// Turns a body's collision off until it is rebuilt. This is the last resort, so it cannot fail.
    fn disable(&mut self, body: BodyId) {
        self.remove(&[body]);
    }

    /// Swaps a body's shape for an equal one in a newer pack, and drops every handle to the old one. Wakes nothing.
    fn rebind(&mut self, body: &BodySpec<'_>);

    /// Puts a body somewhere else at once.
    fn set_pose(&mut self, body: BodyId, pose: Pose);

    /// Sets the velocity of a kinematic or dynamic body.
    fn set_velocity(&mut self, body: BodyId, velocity: Velocity);

    /// Applies an impulse to a dynamic body, at a point in world coordinates, and returns its new velocity.
    fn apply_impulse(&mut self, body: BodyId, impulse: Vec3, point: Vec3) -> Result<Velocity, BackendError>;

    /// Advances by `seconds`, and reports every body whose pose or velocity has changed since the last step.
    ///
    /// A body whose simulation is no longer finite must be reported too, with a NaN in its pose or its velocity.
    fn step(&mut self, seconds: f32, moved: &mut dyn FnMut(BodyId, Pose, Velocity));

    /// Its forces, tuning and contact events, if it has them.
    fn as_dynamics(&self) -> Option<&dyn Dynamics> {
        None
    }

    /// The same, to be changed.
    fn as_dynamics_mut(&mut self) -> Option<&mut dyn Dynamics> {
        None
    }

    /// Its joints, if it has them.
    fn as_joints(&self) -> Option<&dyn Joints> {
        None
    }

    /// The same, to be changed.
    fn as_joints_mut(&mut self) -> Option<&mut dyn Joints> {
        None
    }

    /// Its way back to an earlier state, if it has one.
    fn as_rewind(&mut self) -> Option<&mut dyn Rewind> {
        None
    }
}

/// The built-in backend: the world's own broad phase and nothing else.
///
/// There are no forces or contacts. Kinematic and dynamic bodies alike keep the velocity that the game gives them.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct QueryOnly;

impl Backend for QueryOnly {
    fn simulates(&self) -> bool {
        false
    }

    fn ignores_bodies(&self) -> bool {
        true
    }

    fn insert(&mut self, _: &[BodySpec<'_>]) -> Result<(), BackendError> {
        Ok(())
    }

    fn remove(&mut self, _: &[BodyId]) {}

    fn patch(&mut self, _: &BodySpec<'_>, _: &BodySpec<'_>, _: Scope<'_>) -> Result<bool, BackendError> {
        Ok(true)
    }

    fn rebuild(&mut self, _: &BodySpec<'_>) -> Result<(), BackendError> {
        Ok(())
    }

    fn observe(&self, _: BodyId, _: Scope<'_>) -> Result<Observation, Mismatch> {
        Err(Mismatch::Missing)
    }

    fn rebind(&mut self, _: &BodySpec<'_>) {}

    fn set_pose(&mut self, _: BodyId, _: Pose) {}

    fn set_velocity(&mut self, _: BodyId, _: Velocity) {}

    fn apply_impulse(&mut self, _: BodyId, _: Vec3, _: Vec3) -> Result<Velocity, BackendError> {
        let error = BackendError::new("the built-in backend has no forces; set a velocity, or use hullpack-rapier");
        Err(error.with_kind(BackendErrorKind::Unsupported))
    }

    fn step(&mut self, _: f32, _: &mut dyn FnMut(BodyId, Pose, Velocity)) {}
}

impl<'a> BodySpec<'a> {
    pub(crate) fn of(body: &'a Body, layers: &'a Layers) -> Self {
        let Body { id, ref state, pose, velocity, geometry_generation, .. } = *body;
        let accepts = layers.accepts(state.layer).unwrap_or(LayerMask::NONE);
        Self { id, state, pose, velocity, accepts, geometry_generation, all_accepts: layers.all_accepts() }
    }

    /// A body at rest that accepts every layer, for testing a backend by itself.
    pub fn new(id: BodyId, state: &'a BodyState, pose: Pose) -> Self {
        let (velocity, accepts) = (Velocity::ZERO, LayerMask::ALL);
        Self { id, state, pose, velocity, accepts, geometry_generation: 0, all_accepts: &[] }
    }

    /// Its tuning, if it was ever given one, with the centre of mass and the inertia scaled and mirrored as it is.
    pub fn tuning(&self) -> Option<Tuning> {
        let mut tuning = *self.state.tuning.as_deref()?;
        tuning.center_of_mass = tuning.center_of_mass.map(|center| center * self.state.scale);
        tuning.inertia = self.state.given_inertia();
        Some(tuning)
    }

    /// The inertia that it was given, or else that of its shape and its mass.
    pub fn inertia(&self) -> Inertia {
        self.state.given_inertia().unwrap_or_else(|| self.state.mass_properties().principal_inertia())
    }

    /// What it has on each of its layers, its own first. For most bodies that is the whole shape, and nothing else.
    pub fn slices(&self) -> impl Iterator<Item = Slice> {
        self.state.slices().map(|(layer, shape)| {
            let of_part = self.all_accepts.get(layer.index()).filter(|_| layer != self.state.layer);
            Slice { shape, layer, accepts: of_part.copied().unwrap_or(self.accepts) }
        })
    }
}
