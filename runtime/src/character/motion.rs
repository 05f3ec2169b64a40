//! Moving characters: by the game, under gravity, and with what they stand on.

use glam::Vec3;

use super::slide::SlideOptions;
use super::state::{FARTHEST, deflect};
use super::{Character, CharacterShape, CharacterState, ContactState, Mover, Walk};
use crate::body::Body;
use crate::math::Pose;
use crate::shape::ShapeError;

/// Where a move ends.
pub(crate) struct Move {
    pub(crate) end: ContactState,
    /// The velocity that it tried, with which it pushes what was in its way.
    pub(crate) attempted: Vec3,
    pub(crate) momentum: Vec3,
    pub(crate) is_crushed: bool,
    pub(crate) landing_speed: Option<f32>,
}

impl Move {
    fn to(end: ContactState, attempted: Vec3, is_crushed: bool) -> Self {
        Self { end, attempted, momentum: Vec3::ZERO, is_crushed, landing_speed: None }
    }
}

impl Mover<'_> {
    /// Moves at a velocity, without gravity.
    pub(crate) fn glide(&mut self, character: &Character, velocity: Vec3, seconds: f32) -> Move {
        let start = self.resume(character);
        let is_crushed = self.is_crushed(&start, character.is_crushed);
        let end =
            if is_crushed { self.wriggle(&start, velocity * seconds) } else { self.stride(&start, velocity * seconds) };
        Move::to(end, velocity, is_crushed)
    }

    /// Moves as a player asks, under gravity.
    pub(crate) fn walk(&mut self, character: &Character, walk: &Walk<'_>, seconds: f32) -> Move {
        let (shape, start) = (&character.shape, self.resume(character));
        let wish = shape.level(walk.wish);
        if self.is_crushed(&start, character.is_crushed) {
            return Move::to(self.wriggle(&start, wish * seconds), wish, true);
        }
        let stance = footing(shape, &start, character.momentum);
        // What it had of a jump or a fall has ended on the ground, and a skid goes on.
        let skid = if character.is_grounded() { shape.level(character.momentum) } else { Vec3::ZERO };
        let (own, stride) = match (stance, walk.air_control) {
            (Some(_), _) => (walk.thrown(skid + shape.up * walk.jump.max(0.0)), wish),
            (None, None) => (walk.thrown(character.momentum), wish),
            (None, Some(rate)) => (walk.thrown(steered(shape, character.momentum, wish, rate * seconds)), Vec3::ZERO),
        };
        // Half the pull before the move and half after it make a jump the same height at every tick rate.
        let own = pulled(shape, own, seconds / 2.0);
        let attempted = stride + own;
        let end = self.stride(&start, attempted * seconds);

        let kept = if walk.air_control.is_some() { stride } else { Vec3::ZERO };
        let flight = pulled(shape, own, seconds / 2.0) + stance.unwrap_or_default() + kept;
        let landed_on = footing(shape, &end, flight);
        let momentum = match stance.and(landed_on) {
            Some(_) => skid_left(shape, &end, own, walk.braking * seconds),
            None => momentum_left(shape, &end, flight),
        };
        // Ground that moves can reach it before the move.
        let impact = if stance.is_some() { stance.filter(|_| !character.is_grounded()) } else { landed_on };
        let fall = if stance.is_some() { character.momentum } else { own };
        let landing_speed = impact.map(|ground| (ground - fall).dot(shape.up)).filter(|&speed| speed > 0.0);
        Move { end, attempted, momentum, is_crushed: false, landing_speed }
    }

    /// The contacts of a character that is put in a state, with the footing that the state claims if that is near.
    pub(crate) fn adopt(&mut self, saved: &CharacterState) -> ContactState {
        let mut state = self.state_at(saved.position);
        state.ground.take_if(|ground| !ground.is_steep && !saved.is_grounded);
        let lower = saved.is_grounded && !state.is_grounded();
        lower.then(|| self.settle(&state, self.shape.settings.stick_down)).flatten().unwrap_or(state)
    }

    /// Where a character's feet go when the body that it stands on goes from one pose to another.
    pub(crate) fn ride(&mut self, character: &Character, before: Pose, after: Pose) -> Vec3 {
        // The centre of a round foot keeps its height over a platform that tilts.
        let pivot = (character.position() + character.shape.up * character.shape.rounding).as_dvec3();
        let turn = (after.rotation.as_dquat() * before.rotation.as_dquat().conjugate()).normalize();
        let shift = turn * (pivot - before.position.as_dvec3()) + after.position.as_dvec3() - pivot;
        self.displace(character, shift.as_vec3())
    }

    /// Where a character's feet go when a kinematic body has run into it, too fast for the overlap to tell from which side,
    /// and whether scenery then kept it from getting clear.
    pub(crate) fn be_struck(&mut self, character: &Character, body: &Body, seconds: f32) -> Option<(Vec3, bool)> {
        let way = body.velocity_at(character.shape_pose().position) * seconds;
        let is_fast = (character.shape.radius / 4.0..=FARTHEST.x).contains(&way.length());
        let shove = is_fast.then(|| self.shove_of(body.id, character.position(), way))??;
        let (feet, (direction, length)) = (self.displace(character, shove), shove.normalize_and_length());
        Some((feet, (feet - character.position()).dot(direction) < length - character.shape.radius))
    }

    fn displace(&mut self, character: &Character, shift: Vec3) -> Vec3 {
        // Whatever else moves with the body is already ahead, or still behind.
        self.is_static_only = true;
        let start = self.state_at(character.position());
        self.slide(&start, shift, SlideOptions::default()).unwrap_or(start).position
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

/// Turns the level part of a momentum towards a wish. No wish does not brake, so that a blast still carries.
fn steered(shape: &CharacterShape, momentum: Vec3, wish: Vec3, most: f32) -> Vec3 {
    let change = if wish == Vec3::ZERO { wish } else { wish - shape.level(momentum) };
    momentum + change.clamp_length_max(most)
}

/// What walls and braking leave of a skid.
fn skid_left(shape: &CharacterShape, end: &ContactState, momentum: Vec3, loss: f32) -> Vec3 {
    let skid = shape.level(momentum);
    if skid.length() <= loss.max(1e-4) {
        return Vec3::ZERO;
    }
    let skid = shape.level(deflect(skid, end.touching().filter(|contact| !contact.is_walkable)));
    // A trace of a fall keeps rounding from making a jump of it.
    skid.move_towards(Vec3::ZERO, loss) - shape.up * (1e-5 * skid.length())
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
