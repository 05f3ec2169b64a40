//! The characters of a world, by id and by place.

use std::collections::BTreeMap;

use super::mover::{Mover, Scratch};
use super::{Character, CharacterId};
use crate::body::{BodyId, Filter};
use crate::journal::Before;
use crate::stage::Stage;
use crate::tree::{DynamicBvh, Region};

/// A character's index depends on the order of creation, so nothing that it does may depend on its index.
#[derive(Default)]
pub(crate) struct CharacterSet {
    characters: Vec<Character>,
    indices: BTreeMap<CharacterId, u32>,
    tree: DynamicBvh,
    /// Whose each inner body is.
    pub(super) owners: BTreeMap<BodyId, CharacterId>,
    scratch: Scratch,
    pub(crate) before: Before<CharacterId, Character>,
}

impl CharacterSet {
    pub(crate) fn get(&self, id: CharacterId) -> Option<&Character> {
        Some(&self.characters[*self.indices.get(&id)? as usize])
    }

    pub(crate) fn owner_of(&self, inner_body: BodyId) -> Option<CharacterId> {
        self.owners.get(&inner_body).copied()
    }

    /// Changes a character, but not its id or its inner body.
    pub(crate) fn update(&mut self, id: CharacterId, change: impl FnOnce(&mut Character)) -> Option<()> {
        let index = *self.indices.get(&id)?;
        let character = &mut self.characters[index as usize];
        self.before.note(id, Some(character));
        change(character);
        self.tree.set(index, character.bounds());
        Some(())
    }

    /// Runs queries as a character. It changes nothing but the scratch lists, which it lends to the mover.
    pub(crate) fn with_mover<T>(
        &mut self,
        stage: &Stage,
        (id, filter): (CharacterId, Option<Filter<'_>>),
        ask: impl FnOnce(&mut Mover<'_>, &Character) -> T,
    ) -> Option<T> {
        let mut scratch = std::mem::take(&mut self.scratch);
        let answer = self.get(id).map(|own| {
            let mut mover = Mover::new(stage, self, id, &own.shape, &mut scratch);
            filter.into_iter().for_each(|filter| mover.narrow(filter));
            ask(&mut mover, own)
        });
        self.scratch = scratch;
        answer
    }

    /// Changes those that `is_due` picks, but neither their ids, their inner bodies nor their bounds.
    pub(crate) fn update_each(&mut self, is_due: impl Fn(&Character) -> bool, change: impl Fn(&mut Character)) {
        for character in self.characters.iter_mut().filter(|character| is_due(character)) {
            self.before.note(character.id, Some(character));
            change(character);
        }
    }

    /// In the order of their ids.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &Character> {
        self.indices.values().map(|&index| &self.characters[index as usize])
    }

    /// Visits the characters that may be in a region, in no particular order.
    pub(crate) fn search<'a>(&'a self, region: &Region, limit: f32, mut visit: impl FnMut(&'a Character)) {
        self.tree.search(region, limit, &mut |index, limit| {
            visit(&self.characters[index as usize]);
            limit
        });
    }

    /// Adds a character, or replaces the one with its id.
    pub(crate) fn insert(&mut self, character: Character) {
        if self.get(character.id).is_some_and(|old| old.inner_body == character.inner_body) {
            self.update(character.id, |old| *old = character);
            return;
        }
        self.remove(character.id);
        self.before.note(character.id, None);
        let index = self.characters.len() as u32;
        self.indices.insert(character.id, index);
        self.owners.extend(character.inner_body.map(|body| (body, character.id)));
        self.tree.set(index, character.bounds());
        self.characters.push(character);
    }

    pub(crate) fn remove(&mut self, id: CharacterId) {
        let Some(index) = self.indices.remove(&id) else { return };
        let removed = self.characters.swap_remove(index as usize);
        self.before.note(id, Some(&removed));
        // After a rewind, the id of its inner body may already be that of another's.
        if let Some(body) = removed.inner_body.filter(|&body| self.owner_of(body) == Some(id)) {
            self.owners.remove(&body);
        }
        self.tree.remove(self.characters.len() as u32);
        if let Some(moved) = self.characters.get(index as usize) {
            self.indices.insert(moved.id, index);
            self.tree.set(index, moved.bounds());
        }
    }
}
