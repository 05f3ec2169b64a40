//! Moving characters: a mover works out each move, and the world applies it.

use glam::Vec3;

use super::invalid;
use crate::backend::Backend;
use crate::character::{Character, CharacterId, Move, Pushes, Walk, check_move, load};
use crate::world::{World, WorldError};

/// A character that is slower than this, in m/s, is only settling.
const STILL: f32 = 0.05;

impl<B: Backend> World<B> {
    /// Moves a character for some time at a velocity, which is all that moves it: gravity is yours to add.
    ///
    /// It slides along what it meets, follows the ground down and climbs steps, unless the velocity has a part upward.
    /// Leave the ground's velocity out, since [`step`](Self::step) carries a character with what it stands on.
    pub fn move_character(
        &mut self,
        id: CharacterId,
        velocity: impl Into<Vec3>,
        seconds: f32,
    ) -> Result<&Character, WorldError> {
        let velocity = velocity.into();
        check_move(velocity, seconds).map_err(invalid(id))?;
        let planned = self.with_mover(id, |mover, character| mover.glide(character, velocity, seconds))?;
        self.apply_move(id, planned, seconds)
    }

    /// As [`move_character`](Self::move_character), with gravity and jumps.
    ///
    /// The level part of `wish` is its velocity, on the ground and in the air. If it is on the ground, it leaves at
    /// `jump` m/s; give 0 not to jump. In the air it keeps the velocity of the ground that it left.
    pub fn walk_character(
        &mut self,
        id: CharacterId,
        wish: impl Into<Vec3>,
        jump: f32,
        seconds: f32,
    ) -> Result<&Character, WorldError> {
        self.walk_character_with(id, &Walk::new(wish).with_jump(jump), seconds)
    }

    /// As [`walk_character`](Self::walk_character), with launches, knockback, air control and a filter.
    pub fn walk_character_with(
        &mut self,
        id: CharacterId,
        walk: &Walk<'_>,
        seconds: f32,
    ) -> Result<&Character, WorldError> {
        walk.check(seconds).map_err(invalid(id))?;
        let planned =
            self.characters.with_mover(&self.stage, (id, walk.filter), |mover, it| mover.walk(it, walk, seconds));
        self.apply_move(id, planned.ok_or(WorldError::UnknownCharacter(id))?, seconds)
    }

    fn apply_move(&mut self, id: CharacterId, planned: Move, seconds: f32) -> Result<&Character, WorldError> {
        let Move { end, attempted, momentum, is_crushed, landing_speed } = planned;
        let has_triggers = !self.triggers.is_empty();
        self.update_character(id, |character| {
            character.trail = character.trail.or(has_triggers.then_some(character.position()));
            character.velocity = (end.position - character.position()) / seconds;
            (character.state, character.momentum) = (end, momentum);
            (character.is_crushed, character.landing_speed) = (is_crushed, landing_speed);
        })?;
        if self.backend.simulates() {
            // Its weight lets a body sleep, until it shifts.
            let character = self.character(id)?;
            let has_shifted = character.velocity.length() > STILL;
            if let Some(ground) = load(character, &self.stage).filter(|_| has_shifted).map(|(body, ..)| body.id) {
                self.wake(ground).ok();
            }
            let mut pushes = Pushes::new(self.character(id)?, attempted, seconds);
            while let Some(push) = pushes.next(self.character(id)?, &self.stage) {
                // Only a body that has drifted refuses. That is for an audit to report, and the move stands.
                self.apply_impulse(push.body, push.impulse, push.point).ok();
            }
        }
        self.character(id)
    }
}
