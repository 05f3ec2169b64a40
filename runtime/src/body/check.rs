//! The rules that a body must keep. Nothing that breaks one reaches a query or a backend.

use glam::Vec3;
use hullpack_schema::limits::MAX_COORDINATE;
use hullpack_schema::{Motion, unit_rotation};

use super::{Body, Layers};
use crate::math::{Pose, Velocity, quat};
use crate::shape::ShapeError;

/// The part of a body that breaks a rule.
#[derive(Clone, Debug)]
pub(crate) enum BodyFault {
    Layer,
    Pose(&'static str),
    Velocity(&'static str),
    State(ShapeError),
}

impl Body {
    /// Checks every rule, and removes the noise from its rotation and scale.
    pub(crate) fn validate(&mut self, layers: &Layers) -> Result<(), BodyFault> {
        layers.accepts(self.state.layer).ok_or(BodyFault::Layer)?;
        self.pose = self.pose.checked()?;
        self.velocity.check(self.state.motion)?;
        self.state.validate().map_err(BodyFault::State)?;
        self.state.part_layers.iter().try_for_each(|(_, layer)| layers.accepts(layer).map(drop).ok_or(BodyFault::Layer))
    }
}

impl Pose {
    /// Normalises the rotation only where it needs it, so that a pose that is read and set again keeps its bits.
    #[inline]
    pub(crate) fn checked(self) -> Result<Self, BodyFault> {
        // A level may reach the limit on one side of an origin that is at the limit on the other.
        if !self.position.abs().cmple(Vec3::splat(2.0 * MAX_COORDINATE as f32)).all() {
            return Err(BodyFault::Pose("a position must be finite, and within 2e7 m of the world's origin"));
        }
        if (quat::length_squared(self.rotation) - 1.0).abs() <= 8.0 * f32::EPSILON {
            return Ok(self);
        }
        let rotation = unit_rotation(self.rotation.as_dquat());
        let rotation = rotation.ok_or(BodyFault::Pose("a rotation must be a unit quaternion"))?;
        Ok(Self { rotation: rotation.as_quat(), ..self })
    }
}

impl Velocity {
    #[inline]
    pub(crate) fn check(&self, motion: Motion) -> Result<(), BodyFault> {
        if motion == Motion::Static && *self != Self::ZERO {
            return Err(BodyFault::Velocity("a static body cannot have a velocity; make it kinematic"));
        }
        let is_in_range = Self::is_in_range(self.linear) && Self::is_in_range(self.angular);
        is_in_range.then_some(()).ok_or(BodyFault::Velocity("a velocity must be finite, and at most 1e9"))
    }
}
