//! Moving bodies, which changes no geometry and so needs no commit.

use glam::{Quat, Vec3};
use hullpack_schema::limits::MAX_COORDINATE;
use hullpack_schema::{Motion, Transform, unit_rotation};

use super::backend::Backend;
use super::{Body, BodyId, World, WorldError};
use crate::ShapeError;

/// Where a body is, relative to its world's origin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Of the shape's origin, in metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, and not turned.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// A position and a rotation.
    pub fn new(position: impl Into<Vec3>, rotation: Quat) -> Self {
        Self { position: position.into(), rotation }
    }

    /// A position, not turned.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// Where a point of the body is in the world.
    pub fn transform_point(&self, point: impl Into<Vec3>) -> Vec3 {
        self.rotation * point.into() + self.position
    }

    /// The transform that scales, and then takes this pose.
    pub fn with_scale(&self, scale: impl Into<Vec3>) -> Transform {
        let rotation = self.rotation.as_dquat().normalize();
        Transform { translation: self.position.into(), rotation, scale: scale.into().into() }
    }

    /// Normalises the rotation only where it needs it, so that a pose that is read and set again keeps its bits.
    pub(super) fn checked(self) -> Result<Self, ShapeError> {
        // A level may reach the limit on one side of an origin that is at the limit on the other.
        if !self.position.abs().cmple(Vec3::splat(2.0 * MAX_COORDINATE as f32)).all() {
            return Err(ShapeError::InvalidValue("a position must be finite, and within 2e7 m of the world's origin"));
        }
        if (self.rotation.length_squared() - 1.0).abs() <= 8.0 * f32::EPSILON {
            return Ok(self);
        }
        let rotation = unit_rotation(self.rotation.as_dquat());
        let rotation = rotation.ok_or(ShapeError::InvalidValue("a rotation must be a unit quaternion"))?;
        Ok(Self { rotation: rotation.as_quat(), ..self })
    }
}

/// How a body moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// Of its centre of mass, in m/s.
    pub linear: Vec3,
    /// About its centre of mass, in world axes and rad/s.
    pub angular: Vec3,
}

impl Velocity {
    /// At rest.
    pub const ZERO: Self = Self { linear: Vec3::ZERO, angular: Vec3::ZERO };

    /// A linear and an angular velocity.
    pub fn new(linear: impl Into<Vec3>, angular: impl Into<Vec3>) -> Self {
        Self { linear: linear.into(), angular: angular.into() }
    }

    /// The turn that it makes in some time.
    pub fn rotation_over(&self, seconds: f32) -> Quat {
        let (axis, speed) = self.angular.normalize_and_length();
        let (sin, cos) = libm::sincosf(speed * seconds / 2.0);
        Quat::from_vec4((axis * sin).extend(cos))
    }

    pub(crate) fn is_in_range(part: Vec3) -> bool {
        part.abs().cmple(Vec3::splat(1e9)).all()
    }

    pub(super) fn check(&self, motion: Motion) -> Result<(), ShapeError> {
        if motion == Motion::Static && *self != Self::ZERO {
            return Err(ShapeError::InvalidValue("a static body cannot have a velocity; make it kinematic"));
        }
        let is_in_range = Self::is_in_range(self.linear) && Self::is_in_range(self.angular);
        is_in_range.then_some(()).ok_or(ShapeError::InvalidValue("a velocity must be finite, and at most 1e9"))
    }
}

impl Body {
    /// Where it will be after some time at its present velocity.
    pub fn pose_after(&self, seconds: f32) -> Pose {
        let Pose { position, rotation } = self.pose;
        let travel = self.velocity.linear * seconds;
        if self.velocity.angular == Vec3::ZERO {
            return Pose { position: position + travel, rotation };
        }
        let (turn, center) = (self.velocity.rotation_over(seconds), self.center_of_mass());
        Pose { position: center + turn * (position - center) + travel, rotation: (turn * rotation).normalize() }
    }
}

impl<B: Backend> World<B> {
    /// Puts a body somewhere else at once. Its generations stay.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), WorldError> {
        let body = self.bodies.get_mut(id)?;
        body.pose = pose.checked().map_err(|error| WorldError::invalid(body.name.as_deref(), error))?;
        self.scene.set_pose(id, body.pose);
        self.backend.set_pose(id, body.pose);
        Ok(())
    }

    /// Sets the velocity of a kinematic or dynamic body. Move platforms this way, so that what stands on them follows.
    pub fn set_velocity(&mut self, id: BodyId, velocity: Velocity) -> Result<(), WorldError> {
        let body = self.bodies.get_mut(id)?;
        velocity.check(body.state.motion).map_err(|error| WorldError::invalid(body.name.as_deref(), error))?;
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
        let (body, impulse, point) = (self.bodies.get_mut(id)?, impulse.into(), point.into());
        if body.state.motion != Motion::Dynamic || !impulse.is_finite() || !point.is_finite() {
            let error = ShapeError::InvalidValue("an impulse must be finite, and its body dynamic");
            return Err(WorldError::invalid(body.name.as_deref(), error));
        }
        body.velocity = self.backend.apply_impulse(id, impulse, point)?;
        Ok(())
    }

    /// Advances time, brings the query scene up to date, and carries characters with what they stand on.
    ///
    /// A time that is not positive and finite does nothing.
    pub fn step(&mut self, seconds: f32) {
        if !(seconds > 0.0 && seconds.is_finite()) {
            return;
        }
        self.note_riders();
        let Self { bodies, scene, backend, coasting, .. } = self;
        let mut move_to = |body: &mut Body, pose: Pose| {
            // A body that has left the finite world stays where it last was, and shows in an audit.
            if let Ok(pose) = pose.checked() {
                body.pose = pose;
                scene.set_pose(body.id, pose);
            }
        };
        for &id in coasting.iter() {
            if let Ok(body) = bodies.get_mut(id) {
                move_to(body, body.pose_after(seconds));
            }
        }
        backend.step(seconds, &mut |id, pose, velocity| {
            if let Ok(body) = bodies.get_mut(id) {
                body.velocity = velocity;
                move_to(body, pose);
            }
        });
        self.carry_riders();
    }

    pub(super) fn track_coasting(&mut self, id: BodyId, velocity: Velocity) {
        if velocity == Velocity::ZERO || self.backend.simulates() {
            self.coasting.remove(&id);
        } else {
            self.coasting.insert(id);
        }
    }
}
