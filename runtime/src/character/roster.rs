//! The characters of a world, by id and by place.

use std::collections::BTreeMap;

use super::surroundings::Scratch;
use super::{Character, CharacterId};
use crate::tree::{DynamicTree, Region};
use crate::{BodyId, Pose, WorldError};

/// A character's seat depends on the order of creation, so nothing that it does may depend on its seat.
#[derive(Default)]
pub(crate) struct Roster {
    seated: Vec<Character>,
    seats: BTreeMap<CharacterId, u32>,
    tree: DynamicTree,
    /// Whose each inner body is.
    pub(super) owners: BTreeMap<BodyId, CharacterId>,
    /// During a step, the characters that stand on something that can move, and its pose before the step.
    pub(super) riders: Vec<(CharacterId, BodyId, Pose)>,
    pub(super) scratch: Scratch,
}

impl Roster {
    fn seat(&self, id: CharacterId) -> Result<u32, WorldError> {
        self.seats.get(&id).copied().ok_or(WorldError::UnknownCharacter(id))
    }

    pub(super) fn get(&self, id: CharacterId) -> Result<&Character, WorldError> {
        Ok(&self.seated[self.seat(id)? as usize])
    }

    /// Changes a character, but not its id or its inner body.
    pub(super) fn update(&mut self, id: CharacterId, change: impl FnOnce(&mut Character)) -> Result<(), WorldError> {
        let seat = self.seat(id)?;
        let character = &mut self.seated[seat as usize];
        change(character);
        self.tree.set(seat, character.bounds());
        Ok(())
    }

    /// In the order of their ids.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &Character> {
        self.seats.values().map(|&seat| &self.seated[seat as usize])
    }

    /// Visits the characters that may be in a region, in no particular order.
    pub(super) fn search<'a>(&'a self, region: &Region, limit: f32, mut visit: impl FnMut(&'a Character)) {
        self.tree.search(region, limit, &mut |seat, limit| {
            visit(&self.seated[seat as usize]);
            limit
        });
    }

    /// Adds a character, or replaces the one with its id.
    pub(crate) fn insert(&mut self, character: Character) {
        self.remove(character.id);
        let seat = self.seated.len() as u32;
        self.seats.insert(character.id, seat);
        self.owners.extend(character.inner_body.map(|body| (body, character.id)));
        self.tree.set(seat, character.bounds());
        self.seated.push(character);
    }

    pub(super) fn remove(&mut self, id: CharacterId) {
        let Some(seat) = self.seats.remove(&id) else { return };
        if let Some(body) = self.seated.swap_remove(seat as usize).inner_body {
            self.owners.remove(&body);
        }
        self.tree.remove(self.seated.len() as u32);
        if let Some(moved) = self.seated.get(seat as usize) {
            self.seats.insert(moved.id, seat);
            self.tree.set(seat, moved.bounds());
        }
    }
}
