//! Moving bodies, which changes no geometry and so needs no commit.

use glam::Vec3;
use hullpack_schema::Motion;

use super::{World, WorldError, WorldErrorKind};
use crate::backend::Backend;
use crate::body::{Body, BodyId};
use crate::math::{Pose, Velocity};
use crate::shape::ShapeError;
use crate::stage::Stage;

/// What went wrong in a step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepReport {
    /// The bodies whose pose or velocity became NaN, infinite or out of range in this step, in the order of their ids.
    ///
    /// Each stays where it last was, at rest. Remove it, or commit any candidate for it to bring it back.
    pub lost: Vec<BodyId>,
}

impl<B: Backend> World<B> {
    /// Puts a body somewhere else at once. Its generations stay.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), WorldError> {
        let body = self.stage.bodies.get_mut(id).ok_or(WorldError::StaleBody(id))?;
        body.pose = pose.checked().map_err(|fault| WorldError::of_fault(body, fault))?;
        self.stage.broad_phase.set_pose(id, body.pose);
        self.backend.set_pose(id, body.pose);
        Ok(())
    }

    /// Sets the velocity of a kinematic or dynamic body. Move platforms this way, so that what stands on them follows.
    pub fn set_velocity(&mut self, id: BodyId, velocity: Velocity) -> Result<(), WorldError> {
        let body = self.stage.bodies.get_mut(id).ok_or(WorldError::StaleBody(id))?;
        velocity.check(body.state.motion).map_err(|fault| WorldError::of_fault(body, fault))?;
        body.velocity = velocity;
        self.backend.set_velocity(id, velocity);
        self.track_coasting(id, velocity);
        Ok(())
    }

    /// Applies an impulse, in N·s, to a dynamic body at a point in world coordinates. It needs a backend that simulates.
    pub fn apply_impulse(
        &mut self,
        id: BodyId,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), WorldError> {
        let (body, impulse, point) =
            (self.stage.bodies.get_mut(id).ok_or(WorldError::StaleBody(id))?, impulse.into(), point.into());
        if body.state.motion != Motion::Dynamic || !impulse.is_finite() || !point.is_finite() {
            let error = ShapeError::InvalidValue("an impulse must be finite, and its body dynamic");
            return Err(WorldError::breaking(body.name.as_deref(), WorldErrorKind::InvalidImpulse, error));
        }
        body.velocity = self.backend.apply_impulse(id, impulse, point)?;
        Ok(())
    }

    /// Advances time, brings the broad phase up to date, and carries characters with what they stand on.
    ///
    /// A time that is not positive and finite does nothing. [`step_report`](Self::step_report) tells what went wrong.
    pub fn step(&mut self, seconds: f32) {
        if !(seconds > 0.0 && seconds.is_finite()) {
            return;
        }
        self.note_riders();
        let Self {
            stage: Stage { bodies, broad_phase, .. }, backend, coasting, step_report: StepReport { lost }, ..
        } = self;
        lost.clear();
        let mut move_to = |body: &mut Body, pose: Pose, velocity: Velocity| match pose.checked() {
            Ok(pose) if velocity.check(Motion::Dynamic).is_ok() => {
                (body.pose, body.velocity) = (pose, velocity);
                broad_phase.set_pose(body.id, pose);
            }
            _ => {
                body.velocity = Velocity::ZERO;
                lost.push(body.id);
            }
        };
        for &id in coasting.iter() {
            if let Some(body) = bodies.get_mut(id) {
                move_to(body, body.pose_after(seconds), body.velocity);
            }
        }
        backend.step(seconds, &mut |id, pose, velocity| {
            if let Some(body) = bodies.get_mut(id) {
                move_to(body, pose, velocity);
            }
        });
        lost.sort_unstable();
        lost.dedup();
        lost.iter().for_each(|id| _ = coasting.remove(id));
        self.carry_riders();
    }

    /// What went wrong in the last step. It is empty in a healthy game.
    pub fn step_report(&self) -> &StepReport {
        &self.step_report
    }

    pub(super) fn track_coasting(&mut self, id: BodyId, velocity: Velocity) {
        if velocity == Velocity::ZERO || self.backend.simulates() {
            self.coasting.remove(&id);
        } else {
            self.coasting.insert(id);
        }
    }
}
