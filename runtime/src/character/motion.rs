//! Moving characters: by the game, under gravity, and with what they stand on.

use glam::Vec3;

use super::slide::SlideOptions;
use super::state::{FARTHEST, deflect};
use super::{Character, CharacterShape, ContactState, Mover};
use crate::math::Pose;
use crate::shape::ShapeError;

/// Where a move ends.
pub(crate) struct Move {
    pub(crate) end: ContactState,
    /// The velocity that it tried, with which it pushes what was in its way.
    pub(crate) attempted: Vec3,
    pub(crate) momentum: Vec3,
}

impl Mover<'_> {
    /// Moves at a velocity, without gravity.
    pub(crate) fn glide(&mut self, character: &Character, velocity: Vec3, seconds: f32) -> Move {
        let start = self.resume(character);
        Move { end: self.stride(&start, velocity * seconds), attempted: velocity, momentum: Vec3::ZERO }
    }

    /// Moves at the level part of a velocity, with gravity and a jump.
    pub(crate) fn walk(&mut self, character: &Character, wish: Vec3, jump: f32, seconds: f32) -> Move {
        let (shape, start) = (&character.shape, self.resume(character));
        let (own, inherited) = match footing(shape, &start, character.momentum) {
            Some(ground_velocity) => (shape.up * jump.max(0.0), ground_velocity),
            None => (character.momentum, Vec3::ZERO),
        };
        // Half the pull before the move and half after it make a jump the same height at every tick rate.
        let own = pulled(shape, own, seconds / 2.0);
        let attempted = shape.level(wish) + own;
        let end = self.stride(&start, attempted * seconds);
        let momentum = momentum_left(shape, &end, pulled(shape, own, seconds / 2.0) + inherited);
        Move { end, attempted, momentum }
    }

    /// Where a character's feet go when the body that it stands on goes from one pose to another.
    pub(crate) fn ride(&mut self, character: &Character, before: Pose, after: Pose) -> Vec3 {
        // The centre of a round foot keeps its height over a platform that tilts.
        let pivot = (character.position() + character.shape.up * character.shape.rounding).as_dvec3();
        let turn = (after.rotation.as_dquat() * before.rotation.as_dquat().conjugate()).normalize();
        let shift = turn * (pivot - before.position.as_dvec3()) + after.position.as_dvec3() - pivot;
        // Whatever else rides on the body is already ahead, or still behind.
        self.is_static_only = true;
        let start = self.state_at(character.position());
        self.slide(&start, shift.as_vec3(), SlideOptions::default()).unwrap_or(start).position
    }
}

pub(crate) fn check_position(position: Vec3) -> Result<(), ShapeError> {
    let rule = "a position must be finite, and within 2e7 m of the world's origin";
    position.abs().cmple(FARTHEST).all().then_some(()).ok_or(ShapeError::InvalidValue(rule))
}

pub(crate) fn check_move(velocity: Vec3, seconds: f32) -> Result<(), ShapeError> {
    if !(1e-9..=1e7).contains(&seconds) {
        return Err(ShapeError::InvalidValue("a move must take from 1e-9 to 1e7 seconds"));
    }
    let rule = "a velocity must be finite, and cover at most 2e7 m in a move";
    (velocity * seconds).abs().cmple(FARTHEST).all().then_some(()).ok_or(ShapeError::InvalidValue(rule))
}

/// The velocity of the walkable ground, unless there is none or the character only brushes it on its way up.
fn footing(shape: &CharacterShape, state: &ContactState, momentum: Vec3) -> Option<Vec3> {
    let ground = state.ground.filter(|ground| !ground.is_steep)?;
    (momentum.dot(shape.up) <= ground.velocity.dot(shape.up).max(0.0)).then_some(ground.velocity)
}

fn pulled(shape: &CharacterShape, velocity: Vec3, seconds: f32) -> Vec3 {
    let to_gain = (shape.settings.max_fall_speed + velocity.dot(shape.up)).max(0.0);
    velocity - shape.up * to_gain.min(shape.settings.gravity * seconds)
}

/// What the contacts at the end of a move leave of a jump or a fall.
fn momentum_left(shape: &CharacterShape, end: &ContactState, momentum: Vec3) -> Vec3 {
    if footing(shape, end, momentum).is_some() {
        return Vec3::ZERO;
    }
    let left = deflect(momentum, end.touching());
    // A slide down what is unwalkable ends where that levels out.
    let has_bottomed_out = end.ground.is_some() && momentum.dot(shape.up) < 0.0 && left.dot(shape.up) > -1e-4;
    if has_bottomed_out { Vec3::ZERO } else { left }
}
