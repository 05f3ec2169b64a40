//! Where a rigid thing is, and how it moves.

use glam::{Quat, Vec3};
use hullpack_schema::Transform;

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

    /// The pose that turns by `rotation` and then moves to `position`.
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
    #[inline]
    pub fn with_scale(&self, scale: impl Into<Vec3>) -> Transform {
        let rotation = self.rotation.as_dquat().normalize();
        Transform { translation: self.position.into(), rotation, scale: scale.into().into() }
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

    /// A velocity of `linear` m/s, with a spin of `angular` rad/s about that vector.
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
}
