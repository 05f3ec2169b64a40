//! Moving characters: a mover works out each move, and the world applies it.

use glam::Vec3;
use hullpack_schema::Motion;

use super::invalid;
use crate::backend::Backend;
use crate::body::BodyId;
use crate::character::{Character, CharacterId, Move, Pushes, check_move};
use crate::math::Pose;
use crate::world::{World, WorldError};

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
        let wish = wish.into();
        check_move(wish, seconds).and_then(|()| check_move(Vec3::splat(jump), seconds)).map_err(invalid(id))?;
        let planned = self.with_mover(id, |mover, character| mover.walk(character, wish, jump, seconds))?;
        self.apply_move(id, planned, seconds)
    }

    fn apply_move(&mut self, id: CharacterId, planned: Move, seconds: f32) -> Result<&Character, WorldError> {
        let Move { end, attempted, momentum } = planned;
        self.update_character(id, |character| {
            character.velocity = (end.position - character.position()) / seconds;
            (character.state, character.momentum) = (end, momentum);
        })?;
        if self.backend.simulates() {
            let mut pushes = Pushes::new(self.character(id)?, attempted, seconds);
            while let Some(push) = pushes.next(self.character(id)?, &self.stage) {
                // Only a body that has drifted refuses. That is for an audit to report, and the move stands.
                self.apply_impulse(push.body, push.impulse, push.point).ok();
            }
        }
        self.character(id)
    }

    /// Before a step, notes where the bodies that characters stand on are.
    pub(in crate::world) fn note_riders(&mut self) {
        self.riders.clear();
        self.riders.extend(self.characters.iter().filter_map(|character| {
            let body = self.stage.bodies.get(character.ground()?.contact.body()?)?;
            (body.state.motion != Motion::Static).then_some((character.id, body.id, body.pose))
        }));
    }

    /// After a step, takes each of those characters to where its spot on the body has gone.
    pub(in crate::world) fn carry_riders(&mut self) {
        let mut riders = std::mem::take(&mut self.riders);
        riders.retain(|&(id, body, before)| self.carry(id, body, before).is_some());
        // Only when all have been carried can any of them tell what it touches.
        for &(id, ..) in &riders {
            let state = self.with_mover(id, |mover, character| mover.resume(character));
            state.and_then(|state| self.update_character(id, |character| character.state = state)).ok();
        }
        self.riders = riders;
    }

    /// Returns `None` if the body has not moved.
    fn carry(&mut self, id: CharacterId, body: BodyId, before: Pose) -> Option<()> {
        let after = Some(self.stage.bodies.get(body)?.pose).filter(|&after| after != before)?;
        let feet = self.with_mover(id, |mover, character| mover.ride(character, before, after)).ok()?;
        self.characters.update(id, |character| character.state.position = feet)
    }
}
