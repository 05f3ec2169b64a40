//! Gravity, forces, impulses and sleep, all of which are the backend's to carry out.

use glam::Vec3;
use hullpack_schema::Motion;

use super::{World, WorldError, WorldErrorKind};
use crate::backend::{Backend, BackendError, Dynamics};
use crate::body::{Body, BodyId, BodyTable};
use crate::math::Velocity;
use crate::shape::ShapeError;

/// The body that may be pushed by some vectors.
fn pushed<'a>(
    bodies: &'a mut BodyTable,
    id: BodyId,
    vectors: &[Vec3],
    rule: &'static str,
) -> Result<&'a mut Body, WorldError> {
    let body = bodies.get_mut(id).ok_or(WorldError::StaleBody(id))?;
    if body.state.motion == Motion::Dynamic && vectors.iter().all(|vector| vector.is_finite()) {
        return Ok(body);
    }
    Err(WorldError::breaking(body.name.as_deref(), WorldErrorKind::InvalidImpulse, ShapeError::InvalidValue(rule)))
}

/// A velocity that is out of range is left for the next step to report, so that the world can still be saved and sent.
fn adopt(body: &mut Body, velocity: Velocity) {
    if velocity.check(Motion::Dynamic).is_ok() {
        body.velocity = velocity;
    }
}

fn dynamics<'a>(backend: &'a mut impl Backend, wanted: &str) -> Result<&'a mut dyn Dynamics, BackendError> {
    backend.as_dynamics_mut().ok_or_else(|| BackendError::lacking(wanted))
}

const IMPULSE: &str = "an impulse must be finite, and its body dynamic";
const FORCE: &str = "a force or a torque must be finite, and its body dynamic";
const SLEEP: &str = "only a dynamic body sleeps";

impl<B: Backend> World<B> {
    /// The gravity on dynamic bodies, in m/s², unless the backend has no forces. Characters have their own.
    pub fn gravity(&self) -> Option<Vec3> {
        self.backend.as_dynamics().map(Dynamics::gravity)
    }

    /// Sets the gravity on dynamic bodies, in m/s², and wakes them.
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<(), WorldError> {
        let gravity = gravity.into();
        if !Velocity::is_in_range(gravity) {
            return Err(WorldError::InvalidGravity(gravity));
        }
        dynamics(&mut self.backend, "gravity")?.set_gravity(gravity);
        Ok(())
    }

    /// Pushes a dynamic body throughout the next step, with a force in N at a point in world coordinates.
    ///
    /// Forces add up, and end with that step. One at [the centre of mass](Body::center_of_mass) does not turn the body.
    pub fn apply_force(
        &mut self,
        id: BodyId,
        force: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), WorldError> {
        let force = force.into();
        let torque = (point.into() - self.body(id)?.center_of_mass()).cross(force);
        pushed(&mut self.stage.bodies, id, &[force, torque], FORCE)?;
        Ok(dynamics(&mut self.backend, "forces")?.add_force(id, force, torque)?)
    }

    /// Turns a dynamic body throughout the next step, with a torque in N·m about the world's axes.
    pub fn apply_torque(&mut self, id: BodyId, torque: impl Into<Vec3>) -> Result<(), WorldError> {
        let torque = torque.into();
        pushed(&mut self.stage.bodies, id, &[torque], FORCE)?;
        Ok(dynamics(&mut self.backend, "torques")?.add_force(id, Vec3::ZERO, torque)?)
    }

    /// Applies an impulse, in N·s, to a dynamic body at a point in world coordinates. It needs a backend that simulates.
    pub fn apply_impulse(
        &mut self,
        id: BodyId,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), WorldError> {
        let (impulse, point) = (impulse.into(), point.into());
        let body = pushed(&mut self.stage.bodies, id, &[impulse, point], IMPULSE)?;
        adopt(body, self.backend.apply_impulse(id, impulse, point)?);
        Ok(())
    }

    /// Applies an angular impulse, in N·m·s about the world's axes, to a dynamic body.
    pub fn apply_angular_impulse(&mut self, id: BodyId, impulse: impl Into<Vec3>) -> Result<(), WorldError> {
        let impulse = impulse.into();
        let body = pushed(&mut self.stage.bodies, id, &[impulse], IMPULSE)?;
        adopt(body, dynamics(&mut self.backend, "angular impulses")?.apply_angular_impulse(id, impulse)?);
        Ok(())
    }

    /// Whether a body is dynamic, and the backend has stopped simulating it until something disturbs it.
    pub fn is_asleep(&self, id: BodyId) -> Result<bool, WorldError> {
        let is_dynamic = self.body(id)?.state.motion == Motion::Dynamic;
        Ok(is_dynamic && self.backend.as_dynamics().is_some_and(|dynamics| dynamics.is_asleep(id)))
    }

    /// Wakes a dynamic body, and with it those that it touches or is joined to.
    pub fn wake(&mut self, id: BodyId) -> Result<(), WorldError> {
        pushed(&mut self.stage.bodies, id, &[], SLEEP)?;
        dynamics(&mut self.backend, "sleep")?.set_asleep(id, false);
        Ok(())
    }

    /// Stops a dynamic body where it is, even in the air, until something touches, pushes or wakes it.
    pub fn put_to_sleep(&mut self, id: BodyId) -> Result<(), WorldError> {
        let body = pushed(&mut self.stage.bodies, id, &[], SLEEP)?;
        dynamics(&mut self.backend, "sleep")?.set_asleep(id, true);
        body.velocity = Velocity::ZERO;
        Ok(())
    }
}
