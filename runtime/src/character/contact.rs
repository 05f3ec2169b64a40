//! What a character touches, and what it stands on.

use glam::Vec3;
use hullpack_schema::SubShapeId;

use super::CharacterId;
use crate::body::BodyId;

/// What a character has a contact with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Touched {
    /// A leaf of a body, as [`World::resolve_sub_shape`](crate::World::resolve_sub_shape) takes it.
    #[non_exhaustive]
    Body {
        /// The body that is touched. It may have been removed since.
        body: BodyId,
        /// Its geometry generation, for which alone the sub-shape id holds.
        geometry_generation: u64,
        /// The triangle or solid that is touched.
        sub_shape: SubShapeId,
    },
    /// Another character.
    Character(CharacterId),
}

/// A surface that a character touches, or that is within its predictive distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterContact {
    /// Whose surface it is.
    pub touched: Touched,
    /// The point of the surface that is nearest the character.
    pub point: Vec3,
    /// Of unit length, towards the character.
    pub normal: Vec3,
    /// How far the surface is beyond the padding, in metres. It is negative for an overlap.
    pub gap: f32,
    /// Whether the character may walk up it. It may not if it is too steep, too high an edge, or marked unwalkable.
    pub is_walkable: bool,
}

impl CharacterContact {
    /// The body, unless the contact is with another character.
    pub fn body(&self) -> Option<BodyId> {
        match self.touched {
            Touched::Body { body, .. } => Some(body),
            Touched::Character(_) => None,
        }
    }
}

/// What is under a character's feet. [`World::contact_material`](crate::World::contact_material) gives its material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The contact that bears the character, with its body and point.
    pub contact: CharacterContact,
    /// Of the surface. On the edge of a stair it is the tread's, and in a funnel it is that of all the faces together.
    pub normal: Vec3,
    /// Of the surface at that point, in m/s.
    pub velocity: Vec3,
    /// Whether the character slides on it, because it is beyond the slope limit or marked unwalkable.
    pub is_steep: bool,
}
