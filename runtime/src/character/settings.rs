//! How big a character is, and what it can climb.

use glam::Vec3;
use hullpack_schema::Primitive;

use crate::body::LayerId;
use crate::shape::ShapeError;

/// How big a character is, and what it can climb. Lengths are in metres. The defaults suit a person.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterSettings {
    /// Any primitive with a volume, with its Y axis along `up`. Capsules and spheres are the quickest. By default, a
    /// capsule of radius 0.3 that is 1.95 tall.
    pub shape: Primitive,
    /// Which way is up, at any length. +Y by default.
    pub up: Vec3,
    /// The gap that it keeps around its shape. A box or cylinder needs at least 0.01. 0.02 by default.
    pub padding: f32,
    /// How far beyond the padding it looks for contacts. A longer move costs a sweep as well. 0.1 by default.
    pub predictive_distance: f32,
    /// The share of an overlap that each move undoes, from 0 to 1. 1 by default.
    pub recovery: f32,
    /// The steepest slope that it stands on, in radians, below a right angle. 50 degrees by default.
    pub max_slope: f32,
    /// The highest step that it walks up, or 0 for none. 0.4 by default.
    pub step_up: f32,
    /// The deepest drop that it follows without leaving the ground, or 0 for none. 0.5 by default.
    pub stick_down: f32,
    /// The least that it advances when it takes a step, so that short ticks reach the tread. 0.02 by default.
    pub min_step_forward: f32,
    /// How far ahead it looks for a tread when a step lands on something steep. 0.15 by default.
    pub step_forward_test: f32,
    /// Against `up`, in m/s². 9.81 by default.
    pub gravity: f32,
    /// The speed at which a fall stops gaining, in m/s. 55 by default.
    pub max_fall_speed: f32,
    /// How much it weighs on dynamic bodies, and how little they can shove it, in kg. 70 by default.
    pub mass: f32,
    /// How hard it pushes dynamic bodies, in newtons. 400 by default.
    pub push_force: f32,
    /// It collides with the bodies and characters that a body on this layer would.
    pub layer: LayerId,
    /// Whether a kinematic body of its shape follows it, for rays and dynamic bodies to hit. Off by default.
    pub inner_body: bool,
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self::new(Primitive::Capsule { radius: 0.3, half_height: 0.675 })
    }
}

macro_rules! setters {
    ($($name:ident: $field:ident = $value:ty,)*) => {$(
        #[doc = concat!("The same settings with another [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $name(self, $field: $value) -> Self {
            Self { $field: $field.into(), ..self }
        }
    )*};
}
pub(super) use setters;

impl CharacterSettings {
    /// The defaults, with another shape.
    pub fn new(shape: Primitive) -> Self {
        Self {
            shape,
            up: Vec3::Y,
            padding: 0.02,
            predictive_distance: 0.1,
            recovery: 1.0,
            max_slope: 50_f32.to_radians(),
            step_up: 0.4,
            stick_down: 0.5,
            min_step_forward: 0.02,
            step_forward_test: 0.15,
            gravity: 9.81,
            max_fall_speed: 55.0,
            mass: 70.0,
            push_force: 400.0,
            layer: LayerId::DEFAULT,
            inner_body: false,
        }
    }

    setters! {
        with_shape: shape = Primitive,
        with_up: up = impl Into<Vec3>,
        with_padding: padding = f32,
        with_predictive_distance: predictive_distance = f32,
        with_recovery: recovery = f32,
        with_max_slope: max_slope = f32,
        with_step_up: step_up = f32,
        with_stick_down: stick_down = f32,
        with_min_step_forward: min_step_forward = f32,
        with_step_forward_test: step_forward_test = f32,
        with_gravity: gravity = f32,
        with_max_fall_speed: max_fall_speed = f32,
        with_mass: mass = f32,
        with_push_force: push_force = f32,
        with_layer: layer = LayerId,
        with_inner_body: inner_body = bool,
    }

    pub(super) fn validate(&self) -> Result<(), ShapeError> {
        let require = |holds: bool, rule| holds.then_some(()).ok_or(ShapeError::InvalidValue(rule));
        self.shape.validate()?;
        let is_round = self.shape.as_balls().is_some();
        let is_flat = self.shape.as_discs().is_some() || matches!(self.shape, Primitive::Box { .. });
        require(is_round || is_flat, "the shape must have a volume; use a capsule")?;
        // On a sharp corner, the foot of a wall and a seam in the floor make the same contact.
        require(is_round || self.padding >= 0.01, "a box or cylinder needs a padding of at least 0.01")?;
        require(self.up.try_normalize().is_some(), "up must be finite and not zero")?;
        require((0.0..=1.0).contains(&self.recovery), "recovery must be from 0 to 1")?;
        let is_slope = (0.0..std::f32::consts::FRAC_PI_2).contains(&self.max_slope);
        require(is_slope, "max_slope must be in radians, from 0 to below a right angle")?;
        let amounts = [
            (self.padding, "padding must be from 0 to 1e7"),
            (self.predictive_distance, "predictive_distance must be from 0 to 1e7"),
            (self.step_up, "step_up must be from 0 to 1e7"),
            (self.stick_down, "stick_down must be from 0 to 1e7"),
            (self.min_step_forward, "min_step_forward must be from 0 to 1e7"),
            (self.step_forward_test, "step_forward_test must be from 0 to 1e7"),
            (self.gravity, "gravity must be from 0 to 1e7; it pulls against up"),
            (self.max_fall_speed, "max_fall_speed must be from 0 to 1e7"),
            (self.mass, "mass must be from 0 to 1e7"),
            (self.push_force, "push_force must be from 0 to 1e7"),
        ];
        amounts.into_iter().try_for_each(|(amount, rule)| require((0.0..=1e7).contains(&amount), rule))
    }
}
