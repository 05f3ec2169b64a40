//! The section of a snapshot for what a character's record lacks, and for the triggers that characters are in.

use glam::Vec3;

use super::wire::{Reader, Tag, Writer, record};
use super::{SnapshotError, malformed, require};
use crate::backend::Backend;
use crate::body::BodyId;
use crate::character::{Character, CharacterId, CharacterSet, check_position};
use crate::world::World;

const TAG: Tag = *b"CHAR";

struct Supplement {
    id: CharacterId,
    is_crushed: bool,
    trail: Option<Vec3>,
}

record!(Supplement { id, is_crushed, trail });

impl<B: Backend> World<B> {
    pub(super) fn put_characters(&self, out: &mut Writer) {
        let supplements = self.characters().filter(|character| character.is_crushed || character.trail.is_some());
        let supplements: Vec<_> =
            supplements.map(|&Character { id, is_crushed, trail, .. }| Supplement { id, is_crushed, trail }).collect();
        if !supplements.is_empty() || !self.visits.inside.is_empty() {
            out.put_section(TAG, &(supplements, self.visits.inside.clone()));
        }
    }
}

/// Completes the characters, and returns each trigger with each character in it.
pub(super) fn take(
    input: &mut Reader<'_>,
    characters: &mut CharacterSet,
) -> Result<Vec<(BodyId, CharacterId)>, SnapshotError> {
    let (supplements, inside): (Vec<Supplement>, Vec<_>) = input.take_section(TAG)?.unwrap_or_default();
    for Supplement { id, is_crushed, trail } in supplements {
        trail.map_or(Ok(()), check_position).map_err(malformed)?;
        let completed = characters.update(id, |it| (it.is_crushed, it.trail) = (is_crushed, trail));
        completed.ok_or_else(|| malformed("a character is missing"))?;
    }
    require(inside.is_sorted_by(|a, b| a < b), "the characters in triggers are out of order")?;
    Ok(inside)
}
