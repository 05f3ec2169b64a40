//! The part of a character that a server sends to correct a client.

use glam::Vec3;

use super::{Character, ContactState, check_position};
use crate::shape::ShapeError;

/// All that a character's next moves depend on, besides its settings and the world.
///
/// From an equal state in an equal world, the same moves give the same bits.
///
/// ```
/// use hullpack::{CharacterId, CharacterSettings, CharacterState, World};
///
/// let (mut server, mut client, player) = (World::new(), World::new(), CharacterId(1));
/// for world in [&mut server, &mut client] {
///     world.add_character(player, CharacterSettings::default(), [0.0; 3])?;
/// }
/// let packet = server.walk_character(player, [3.0, 0.0, 0.0], 0.0, 0.5)?.state().to_bytes();
/// client.set_character_state(player, CharacterState::from_bytes(&packet)?)?;
/// assert_eq!(client.character(player)?.state(), server.character(player)?.state());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// Where its feet are.
    pub position: Vec3,
    /// How fast it really went in its last move.
    pub velocity: Vec3,
    /// The velocity of its jump, fall or skid.
    pub momentum: Vec3,
    /// Whether it stands on something walkable.
    pub is_grounded: bool,
    /// Whether a kinematic body has left it no room.
    pub is_crushed: bool,
}

const VERSION: u8 = 1;

impl CharacterState {
    /// The length of its byte form.
    pub const SIZE: usize = 38;

    /// A version, the two flags as bits 0 and 1, and then the three vectors as little-endian `f32`.
    pub fn to_bytes(&self) -> [u8; Self::SIZE] {
        let mut bytes = [VERSION; Self::SIZE];
        bytes[1] = u8::from(self.is_grounded) | u8::from(self.is_crushed) << 1;
        let numbers = [self.position, self.velocity, self.momentum].map(|vector| vector.to_array());
        for (place, number) in bytes[2..].as_chunks_mut().0.iter_mut().zip(numbers.as_flattened()) {
            *place = number.to_le_bytes();
        }
        bytes
    }

    /// Reads the byte form, and refuses what no character could be in.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ShapeError> {
        let Ok(&[VERSION, flags @ 0..4, ref numbers @ ..]) = <&[u8; Self::SIZE]>::try_from(bytes) else {
            return Err(ShapeError::InvalidValue("these are not the 38 bytes of a character's state, in version 1"));
        };
        let number = |index: usize| f32::from_le_bytes(numbers.as_chunks().0[index]);
        let [position, velocity, momentum] = [0, 3, 6].map(|at| Vec3::new(number(at), number(at + 1), number(at + 2)));
        let state = Self { position, velocity, momentum, is_grounded: flags & 1 != 0, is_crushed: flags & 2 != 0 };
        state.check().map(|()| state)
    }

    /// Whether moves could have left a character like this. The fastest jump covers 2e7 m in 1e-9 s.
    pub(crate) fn check(&self) -> Result<(), ShapeError> {
        check_position(self.position)?;
        let is_in_range = [self.velocity, self.momentum].iter().all(|it| it.abs().cmple(Vec3::splat(1e18)).all());
        is_in_range.then_some(()).ok_or(ShapeError::InvalidValue("a velocity or a momentum must be finite"))
    }
}

impl Character {
    /// What [`World::set_character_state`](crate::World::set_character_state) takes to make another like it.
    pub fn state(&self) -> CharacterState {
        let Self { velocity, momentum, is_crushed, .. } = *self;
        CharacterState { position: self.position(), velocity, momentum, is_grounded: self.is_grounded(), is_crushed }
    }

    /// Teleports it to some contacts, with the motion of a state.
    pub(crate) fn put(&mut self, contacts: ContactState, motion: &CharacterState) {
        (self.velocity, self.momentum, self.is_crushed) = (motion.velocity, motion.momentum, motion.is_crushed);
        (self.state, self.trail, self.landing_speed) = (contacts, None, None);
        self.teleports = self.teleports.wrapping_add(1);
    }
}
