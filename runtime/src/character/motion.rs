//! Moving characters: by the game, under gravity, and with what they stand on.

use glam::Vec3;

use super::figure::Figure;
use super::slide::Manner;
use super::stance::{FARTHEST, Stance, deflect};
use super::{Character, CharacterId, invalid};
use crate::backend::Backend;
use crate::{BodyId, Motion, Pose, World, WorldError};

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
        check_motion(id, velocity, seconds)?;
        let end = self.around(id, |surroundings, character| {
            let start = surroundings.resume(character);
            surroundings.stride(&start, velocity * seconds)
        })?;
        self.finish_move(id, end, velocity, Vec3::ZERO, seconds)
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
        check_motion(id, wish, seconds)?;
        check_motion(id, Vec3::splat(jump), seconds)?;
        let (end, velocity, momentum) = self.around(id, |surroundings, character| {
            let (figure, start) = (&character.figure, surroundings.resume(character));
            let (own, inherited) = match footing(figure, &start, character.momentum) {
                Some(ground_velocity) => (figure.up * jump.max(0.0), ground_velocity),
                None => (character.momentum, Vec3::ZERO),
            };
            // Half the pull before the move and half after it make a jump the same height at every tick rate.
            let own = pulled(figure, own, seconds / 2.0);
            let velocity = figure.level(wish) + own;
            let end = surroundings.stride(&start, velocity * seconds);
            let momentum = pulled(figure, own, seconds / 2.0) + inherited;
            let momentum = momentum_left(figure, &end, momentum);
            (end, velocity, momentum)
        })?;
        self.finish_move(id, end, velocity, momentum, seconds)
    }

    fn finish_move(
        &mut self,
        id: CharacterId,
        end: Stance,
        attempted: Vec3,
        momentum: Vec3,
        seconds: f32,
    ) -> Result<&Character, WorldError> {
        self.update_character(id, |character| {
            character.velocity = (end.position - character.position()) / seconds;
            (character.stance, character.momentum) = (end, momentum);
        })?;
        self.push_bodies(id, attempted, seconds)?;
        self.character(id)
    }

    /// Before a step, notes where the bodies that characters stand on are.
    pub(crate) fn note_riders(&mut self) {
        let mut riders = std::mem::take(&mut self.characters.riders);
        riders.clear();
        riders.extend(self.characters().filter_map(|character| {
            let body = self.body(character.ground()?.contact.body()?).ok()?;
            (body.state().motion != Motion::Static).then(|| (character.id, body.id(), body.pose()))
        }));
        self.characters.riders = riders;
    }

    /// After a step, takes each of those characters to where its spot on the body has gone.
    pub(crate) fn carry_riders(&mut self) {
        let mut riders = std::mem::take(&mut self.characters.riders);
        riders.retain(|&(id, body, before)| self.carry(id, body, before).unwrap_or(false));
        // Only when all have been carried can any of them tell what it touches.
        riders.retain(|&(id, ..)| self.refresh(id).is_ok());
        self.characters.riders = riders;
    }

    /// Says whether the body has moved.
    fn carry(&mut self, id: CharacterId, body: BodyId, before: Pose) -> Result<bool, WorldError> {
        let after = self.body(body)?.pose();
        if after == before {
            return Ok(false);
        }
        let position = self.around(id, |surroundings, character| {
            // The centre of a round foot keeps its height over a platform that tilts.
            let pivot = (character.position() + character.figure.up * character.figure.rounding).as_dvec3();
            let turn = (after.rotation.as_dquat() * before.rotation.as_dquat().conjugate()).normalize();
            let shift = turn * (pivot - before.position.as_dvec3()) + after.position.as_dvec3() - pivot;
            // Whatever else rides on the body is already ahead, or still behind.
            surroundings.is_static_only = true;
            let start = surroundings.stance_at(character.position());
            surroundings.slide(&start, shift.as_vec3(), Manner::default()).unwrap_or(start).position
        })?;
        self.characters.update(id, |character| character.stance.position = position).map(|()| true)
    }

    fn refresh(&mut self, id: CharacterId) -> Result<(), WorldError> {
        let stance = self.around(id, |surroundings, character| surroundings.resume(character))?;
        self.update_character(id, |character| character.stance = stance)
    }
}

fn check_motion(id: CharacterId, velocity: Vec3, seconds: f32) -> Result<(), WorldError> {
    if !(1e-9..=1e7).contains(&seconds) {
        return Err(invalid(id, "a move must take from 1e-9 to 1e7 seconds"));
    }
    let is_in_range = (velocity * seconds).abs().cmple(FARTHEST).all();
    is_in_range.then_some(()).ok_or_else(|| invalid(id, "a velocity must be finite, and cover at most 2e7 m in a move"))
}

/// The velocity of the walkable ground, unless there is none or the character only brushes it on its way up.
fn footing(figure: &Figure, stance: &Stance, momentum: Vec3) -> Option<Vec3> {
    let ground = stance.ground.filter(|ground| !ground.is_steep)?;
    (momentum.dot(figure.up) <= ground.velocity.dot(figure.up).max(0.0)).then_some(ground.velocity)
}

fn pulled(figure: &Figure, velocity: Vec3, seconds: f32) -> Vec3 {
    let to_gain = (figure.settings.max_fall_speed + velocity.dot(figure.up)).max(0.0);
    velocity - figure.up * to_gain.min(figure.settings.gravity * seconds)
}

/// What the contacts at the end of a move leave of a jump or a fall.
fn momentum_left(figure: &Figure, end: &Stance, momentum: Vec3) -> Vec3 {
    if footing(figure, end, momentum).is_some() {
        return Vec3::ZERO;
    }
    let left = deflect(momentum, end.touching());
    // A slide down what is unwalkable ends where that levels out.
    let has_bottomed_out = end.ground.is_some() && momentum.dot(figure.up) < 0.0 && left.dot(figure.up) > -1e-4;
    if has_bottomed_out { Vec3::ZERO } else { left }
}
