//! What a player asks of a character in one tick.

use glam::Vec3;

use super::check_move;
use crate::body::Filter;
use crate::shape::ShapeError;

/// One tick of input, for [`World::walk_character_with`](crate::World::walk_character_with).
///
/// ```
/// use hullpack::{CharacterId, CharacterSettings, Walk, World};
///
/// let (mut world, player) = (World::new(), CharacterId(1));
/// world.add_character(player, CharacterSettings::default(), [0.0; 3])?;
/// let double_jump = Walk::new([3.0, 0.0, 0.0]).with_air_control(12.0).with_launch([0.0, 5.0, 0.0]);
/// assert!(world.walk_character_with(player, &double_jump, 1.0 / 60.0)?.velocity().y > 4.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Walk<'a> {
    pub(super) wish: Vec3,
    pub(super) jump: f32,
    launch: Vec3,
    knockback: Vec3,
    pub(super) air_control: Option<f32>,
    pub(super) braking: f32,
    pub(crate) filter: Option<Filter<'a>>,
}

impl<'a> Walk<'a> {
    /// Walks at the level part of a velocity, in m/s.
    pub fn new(wish: impl Into<Vec3>) -> Self {
        let (launch, knockback) = (Vec3::ZERO, Vec3::ZERO);
        Self { wish: wish.into(), jump: 0.0, launch, knockback, air_control: None, braking: 20.0, filter: None }
    }

    /// Leaves the ground at a speed, if it is on the ground.
    pub fn with_jump(self, speed: f32) -> Self {
        Self { jump: speed, ..self }
    }

    /// Sets off at a velocity, on the ground or in the air, in place of what it had along that line. This is a launch pad,
    /// or a double jump.
    pub fn with_launch(self, velocity: impl Into<Vec3>) -> Self {
        Self { launch: velocity.into(), ..self }
    }

    /// Adds a velocity to what it has. On the ground it skids until [braking](Self::with_braking) has used that up.
    pub fn with_knockback(self, velocity: impl Into<Vec3>) -> Self {
        Self { knockback: velocity.into(), ..self }
    }

    /// Keeps in the air the velocity with which it left the ground, and steers that towards the wish by at most so many m/s².
    ///
    /// Without this, the wish holds in the air as it does on the ground. Give it on every tick, or on none.
    pub fn with_air_control(self, acceleration: f32) -> Self {
        Self { air_control: Some(acceleration), ..self }
    }

    /// How quickly a skid ends, in m/s². It is 20 by default.
    pub fn with_braking(self, deceleration: f32) -> Self {
        Self { braking: deceleration, ..self }
    }

    /// Passes through the bodies that a filter does not see, and the characters that are not on its layers.
    pub fn with_filter(self, filter: Filter<'a>) -> Self {
        Self { filter: Some(filter), ..self }
    }

    pub(crate) fn check(&self, seconds: f32) -> Result<(), ShapeError> {
        let velocities = [self.wish, Vec3::splat(self.jump), self.launch, self.knockback];
        velocities.into_iter().try_for_each(|velocity| check_move(velocity, seconds))?;
        let is_rate = |rate: f32| (0.0..=1e7).contains(&rate);
        let rule = ShapeError::InvalidValue("air control and braking must be from 0 to 1e7 m/s²");
        (is_rate(self.braking) && self.air_control.is_none_or(is_rate)).then_some(()).ok_or(rule)
    }

    /// A momentum after the launch and the knockback.
    pub(super) fn thrown(&self, momentum: Vec3) -> Vec3 {
        let launched = self.launch.try_normalize().map(|line| momentum.reject_from_normalized(line) + self.launch);
        launched.unwrap_or(momentum) + self.knockback
    }
}
