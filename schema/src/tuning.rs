//! How a body moves, beyond what its shape and its mass decide.

use glam::{Quat, Vec3};

use crate::limits::MAX_COORDINATE;
use crate::{Axes, unit_rotation};

/// How hard a body is to turn about its centre of mass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inertia {
    /// About each principal axis, in kg·m², and above 0. Nothing can turn a body about an axis of infinite moment.
    pub moments: Vec3,
    /// Turns the body's own axes into the principal ones. A mirror of the body mirrors them too.
    pub axes: Quat,
}

impl Inertia {
    /// Moments about the body's own axes.
    pub fn diagonal(moments: impl Into<Vec3>) -> Self {
        Self { moments: moments.into(), axes: Quat::IDENTITY }
    }
}

/// How a body moves, beyond what its shape and its mass decide.
///
/// A kinematic body uses only the centre of mass, to turn about. The rest waits until the body is dynamic.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// In the shape's own coordinates, so it follows the body's scale. By default it is that of the shape.
    pub center_of_mass: Option<Vec3>,
    /// By default it follows from the shape and the mass. One that is given does not change with the scale.
    pub inertia: Option<Inertia>,
    /// Multiplies gravity. The default is 1, and a balloon's is negative.
    pub gravity_factor: f32,
    /// The rate at which it loses speed, in 1/s, and at least 0, which is the default.
    pub linear_damping: f32,
    /// The rate at which it loses spin, in 1/s, and at least 0, which is the default.
    pub angular_damping: f32,
    /// The axes of the world along which no force can move it.
    pub locked_translation: Axes,
    /// The axes of the world about which no torque can turn it.
    pub locked_rotation: Axes,
    /// Whether it is swept against moving bodies when it is fast. It always is against static ones.
    pub continuous: bool,
}

/// The rule that a [`Tuning`] breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidTuning(#[doc(hidden)] pub &'static str);

impl Default for Tuning {
    fn default() -> Self {
        Self::new()
    }
}

impl Tuning {
    /// Changes nothing.
    pub const fn new() -> Self {
        Self {
            center_of_mass: None,
            inertia: None,
            gravity_factor: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            locked_translation: Axes::NONE,
            locked_rotation: Axes::NONE,
            continuous: false,
        }
    }

    /// Sets the centre of mass, in the shape's own coordinates.
    #[must_use]
    pub fn with_center_of_mass(self, center: impl Into<Vec3>) -> Self {
        Self { center_of_mass: Some(center.into()), ..self }
    }

    /// Sets the inertia about the centre of mass.
    #[must_use]
    pub fn with_inertia(self, inertia: Inertia) -> Self {
        Self { inertia: Some(inertia), ..self }
    }

    /// Multiplies gravity.
    #[must_use]
    pub fn with_gravity_factor(self, gravity_factor: f32) -> Self {
        Self { gravity_factor, ..self }
    }

    /// Sets the rates at which it loses speed and spin, in 1/s.
    #[must_use]
    pub fn with_damping(self, linear_damping: f32, angular_damping: f32) -> Self {
        Self { linear_damping, angular_damping, ..self }
    }

    /// Keeps it from moving along some axes of the world.
    #[must_use]
    pub fn with_locked_translation(self, axes: impl Into<Axes>) -> Self {
        Self { locked_translation: axes.into(), ..self }
    }

    /// Keeps it from turning about some axes of the world.
    #[must_use]
    pub fn with_locked_rotation(self, axes: impl Into<Axes>) -> Self {
        Self { locked_rotation: axes.into(), ..self }
    }

    /// Says whether it is swept against moving bodies, as a bullet or a grenade should be.
    #[must_use]
    pub fn with_continuous(self, continuous: bool) -> Self {
        Self { continuous, ..self }
    }

    /// Checks it by the rules that the cooker and the runtime share.
    pub fn check(&self) -> Result<(), InvalidTuning> {
        let is_near = |center: Vec3| center.abs().cmple(Vec3::splat(MAX_COORDINATE as f32)).all();
        let is_rate = |rate: f32| (0.0..f32::INFINITY).contains(&rate);
        let rules = [
            (self.center_of_mass.is_none_or(is_near), "a centre of mass must be finite, and within 1e7 m"),
            (self.inertia.is_none_or(|it| it.moments.cmpgt(Vec3::ZERO).all()), "a moment of inertia must be above 0"),
            (
                self.inertia.is_none_or(|it| unit_rotation(it.axes.as_dquat()).is_some()),
                "the axes of an inertia must be a unit quaternion",
            ),
            (self.gravity_factor.is_finite(), "a gravity factor must be finite"),
            (is_rate(self.linear_damping) && is_rate(self.angular_damping), "damping must be finite, and 0 or more"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(InvalidTuning(rule)))
    }

    /// The names of the fields that differ from their defaults.
    #[doc(hidden)]
    pub fn changed(&self) -> impl Iterator<Item = &'static str> + use<> {
        let fields = [
            ("center_of_mass", self.center_of_mass.is_some()),
            ("inertia", self.inertia.is_some()),
            ("gravity_factor", self.gravity_factor != 1.0),
            ("linear_damping", self.linear_damping != 0.0),
            ("angular_damping", self.angular_damping != 0.0),
            ("locked_translation", self.locked_translation != Axes::NONE),
            ("locked_rotation", self.locked_rotation != Axes::NONE),
            ("continuous", self.continuous),
        ];
        fields.into_iter().filter_map(|(name, is_changed)| is_changed.then_some(name))
    }
}
