//! A character that is a dynamic body. The backend moves it, and a probe like any character's finds its ground.

use glam::Vec3;
use hullpack_schema::{Axes, Combine, Material, Motion, Primitive, Tuning};

use super::settings::setters;
use super::{CharacterId, CharacterSet, CharacterSettings, CharacterShape, Ground, Mover};
use crate::body::{Body, Filter, LayerId, NewBody};
use crate::math::{Velocity, quat};
use crate::shape::{Shape, ShapeError};
use crate::stage::Stage;

/// In metres: ground that is this near bears it. A solver leaves it a little above or in the floor.
const REACH: f32 = 0.05;

/// How big a [`RigidCharacter`] is, and how quickly it gets up to speed. The defaults suit a person.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigidCharacterSettings {
    /// Any primitive with a volume, with its Y axis along `up`. By default, a capsule of radius 0.3 that is 1.95 tall.
    pub shape: Primitive,
    /// Which way is up, at any length. +Y by default.
    pub up: Vec3,
    /// In kg, and above 0. 80 by default.
    pub mass: f32,
    /// Against walls and floors, unless theirs is less. At least 0, and 0.2 by default.
    pub friction: f32,
    /// The steepest slope that it stands on, in radians, below a right angle. 50 degrees by default.
    pub max_slope: f32,
    /// How quickly it takes on the velocity that it is asked for on the ground, in m/s². From 0 to 1e7, and 50 by default.
    pub acceleration: f32,
    /// The same in the air, and on what is too steep. 5 by default.
    pub air_acceleration: f32,
    /// The layer of its body.
    pub layer: LayerId,
}

impl Default for RigidCharacterSettings {
    fn default() -> Self {
        let CharacterSettings { shape, up, max_slope, layer, .. } = CharacterSettings::default();
        Self { shape, up, mass: 80.0, friction: 0.2, max_slope, acceleration: 50.0, air_acceleration: 5.0, layer }
    }
}

impl RigidCharacterSettings {
    setters! {
        with_shape: shape = Primitive,
        with_up: up = impl Into<Vec3>,
        with_mass: mass = f32,
        with_friction: friction = f32,
        with_max_slope: max_slope = f32,
        with_acceleration: acceleration = f32,
        with_air_acceleration: air_acceleration = f32,
        with_layer: layer = LayerId,
    }

    /// Its body with its feet at a position, and the rest of it.
    pub(crate) fn build(&self, feet: Vec3) -> Result<(NewBody, RigidCharacter), ShapeError> {
        let Self { shape, up, mass, friction, max_slope, acceleration, air_acceleration, layer } = *self;
        CharacterSettings::new(shape).with_up(up).with_max_slope(max_slope).validate()?;
        let character = RigidCharacter { max_slope, acceleration, air_acceleration, ground: None };
        character.check()?;
        let (up, mut material) = (up.normalize(), Material::new("").with_friction(friction));
        material.friction_combine = Combine::Minimum;
        let body = NewBody::new(Shape::primitive(shape)?)
            .at(feet - up * shape.bounds().min.y)
            .with_rotation(quat::from_y_to(up));
        let body = body.with_motion(Motion::Dynamic).with_mass(mass).with_material(material).on_layer(layer);
        Ok((body.with_tuning(Tuning::new().with_locked_rotation(Axes::ALL)), character))
    }
}

/// An upright dynamic body that a game drives by its velocity, as of the last step. Blasts and vehicles push it.
///
/// It is named by the id of that body, which rays hit and commits change like any other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RigidCharacter {
    pub(crate) max_slope: f32,
    pub(crate) acceleration: f32,
    pub(crate) air_acceleration: f32,
    pub(crate) ground: Option<Ground>,
}

impl RigidCharacter {
    /// What is within 5 cm under its feet, steep or not, unless it is in the air.
    pub fn ground(&self) -> Option<&Ground> {
        self.ground.as_ref()
    }

    /// Whether it stands on something that it can walk on and jump from.
    pub fn is_grounded(&self) -> bool {
        self.floor().is_some()
    }

    pub(crate) fn floor(&self) -> Option<&Ground> {
        self.ground().filter(|ground| !ground.is_steep)
    }

    pub(crate) fn check(&self) -> Result<(), ShapeError> {
        let is_in_range = [self.acceleration, self.air_acceleration].iter().all(|it| (0.0..=1e7).contains(it));
        is_in_range
            .then_some(())
            .ok_or(ShapeError::InvalidValue("acceleration and air_acceleration must be from 0 to 1e7"))
    }

    /// The ground under a body, in the shape that it now has. One that is no primitive with a volume has none.
    pub(crate) fn probe(&self, body: &Body, stage: &Stage, others: &CharacterSet) -> Option<Ground> {
        let (primitive, up) = (body.state.shape.as_primitive()?.scaled(body.state.scale), body.pose.rotation * Vec3::Y);
        let settings =
            CharacterSettings::new(primitive).with_up(up).with_max_slope(self.max_slope).with_layer(body.state.layer);
        let shape = CharacterShape::new(settings.with_padding(REACH).with_predictive_distance(0.0)).ok()?;
        let (own, mut scratch) = ([body.id], Default::default());
        let mut mover = Mover::new(stage, others, CharacterId(u64::MAX), &shape, &mut scratch);
        mover.narrow(Filter::new().excluding(&own));
        let mut ground = mover.state_at(body.pose.position + up * (primitive.bounds().min.y - REACH)).ground?;
        ground.contact.gap += REACH;
        Some(ground)
    }

    /// The velocity with which a body goes on, after some seconds of trying to walk at `wish` over its ground.
    pub(crate) fn stride(&self, body: &Body, wish: Vec3, jump: f32, seconds: f32) -> Velocity {
        let (up, velocity) = (body.pose.rotation * Vec3::Y, body.velocity.linear);
        let level = |vector: Vec3| vector.reject_from_normalized(up);
        let linear = match self.floor() {
            Some(Ground { normal, velocity: ground, .. }) => {
                // It keeps its level pace on a slope, and whatever takes it off the ground.
                let wanted = level(wish) - up * (level(wish).dot(*normal) / up.dot(*normal));
                let change = (wanted - (velocity - *ground)).reject_from_normalized(*normal);
                let walking = velocity + change.clamp_length_max(self.acceleration * seconds);
                if jump > 0.0 { level(walking) + up * (jump + ground.dot(up)) } else { walking }
            }
            // With no wish, it flies on.
            None if level(wish) == Vec3::ZERO => velocity,
            None => velocity + level(wish - velocity).clamp_length_max(self.air_acceleration * seconds),
        };
        Velocity::new(linear, Vec3::ZERO)
    }
}
