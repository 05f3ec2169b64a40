//! The table of bodies, by id and by name.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::{Body, BodyId, LevelId};
use crate::journal::Before;

#[derive(Default)]
pub(crate) struct BodyTable {
    bodies: Vec<Option<Body>>,
    /// The ids that vacant slots will give out next; the last goes first.
    vacant: Vec<BodyId>,
    len: usize,
    /// Made on first use, since most worlds never ask.
    names: OnceLock<BTreeSet<(Arc<str>, BodyId)>>,
    /// The bodies that were split from those of each level.
    pieces: BTreeSet<(LevelId, BodyId)>,
    /// By slot.
    pub(crate) before: Before<u32, Body>,
    /// By the place in `vacant`.
    pub(crate) vacant_before: Before<u32, BodyId>,
}

impl BodyTable {
    /// The table that had these contents, unless an id is repeated or past the last slot.
    pub(crate) fn restored(slot_count: u32, vacant: Vec<BodyId>, bodies: Vec<Body>) -> Option<Self> {
        let mut is_taken = vec![false; slot_count as usize];
        for id in vacant.iter().copied().chain(bodies.iter().map(Body::id)) {
            *is_taken.get_mut(id.index()).filter(|is_taken| !**is_taken)? = true;
        }
        let mut slots = Self { bodies: vec![None; is_taken.len()], vacant, len: bodies.len(), ..Self::default() };
        for body in bodies {
            let slot = body.id.index();
            slots.bodies[slot] = Some(body);
        }
        Some(slots)
    }

    pub(crate) fn slot_count(&self) -> u32 {
        self.bodies.len() as u32
    }

    pub(crate) fn vacant(&self) -> &[BodyId] {
        &self.vacant
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn at(&self, slot: u32) -> Option<&Body> {
        self.bodies.get(slot as usize)?.as_ref()
    }

    #[inline]
    pub(crate) fn get(&self, id: BodyId) -> Option<&Body> {
        self.at(id.slot).filter(|body| body.id == id)
    }

    /// A body to be changed, but not in its id, its name or its level.
    #[inline]
    pub(crate) fn get_mut(&mut self, id: BodyId) -> Option<&mut Body> {
        let body = self.bodies.get_mut(id.index())?.as_mut().filter(|body| body.id == id)?;
        self.before.note(id.slot, Some(body));
        Some(body)
    }

    pub(crate) fn into_slots(self) -> Vec<Option<Body>> {
        self.bodies
    }

    pub(crate) fn pieces_of(&self, level: LevelId) -> impl Iterator<Item = BodyId> {
        self.pieces.range((level, BodyId::from_bits(0))..=(level, BodyId::from_bits(u64::MAX))).map(|&(_, id)| id)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().flatten()
    }

    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &Body> {
        let names = self.names.get_or_init(|| self.iter().filter_map(name_key).collect());
        let name: Arc<str> = name.into();
        let found = names.range((Arc::clone(&name), BodyId::from_bits(0))..=(name, BodyId::from_bits(u64::MAX)));
        found.filter_map(|&(_, id)| self.get(id))
    }

    /// The ids that the next bodies must be inserted with, in order. Looking takes none, so a failed batch leaves no trace.
    pub(crate) fn next_ids(&self) -> impl Iterator<Item = BodyId> {
        let fresh = (self.bodies.len() as u32..).map(|slot| BodyId { slot, slot_generation: 0 });
        self.vacant.iter().rev().copied().chain(fresh)
    }

    /// Takes bodies that have the [next ids](Self::next_ids).
    pub(crate) fn extend(&mut self, bodies: Vec<Body>) {
        if self.bodies.is_empty() && !self.before.is_on() {
            // A level's first bodies stay in the memory that they came in.
            *self = Self { len: bodies.len(), bodies: bodies.into_iter().map(Some).collect(), ..Self::default() };
        } else {
            self.bodies.reserve(bodies.len().saturating_sub(self.vacant.len()));
            bodies.into_iter().for_each(|body| self.insert(body));
        }
    }

    fn insert(&mut self, body: Body) {
        self.truncate_vacant(self.vacant.len().saturating_sub(1));
        self.put(body.id.slot, Some(body));
    }

    pub(crate) fn remove(&mut self, id: BodyId) {
        if self.get(id).is_some() {
            self.put(id.slot, None);
            id.successor().into_iter().for_each(|next| self.push_vacant(next));
        }
    }

    /// Fills or empties a slot, and leaves the vacant ids to the caller.
    pub(crate) fn put(&mut self, slot: u32, new: Option<Body>) {
        if self.slot_count() <= slot {
            self.set_slot_count(slot + 1);
        }
        let old = &mut self.bodies[slot as usize];
        self.before.note(slot, old.as_ref());
        self.len = self.len + usize::from(new.is_some()) - usize::from(old.is_some());
        if let Some(names) = self.names.get_mut() {
            let [old, new] = [&*old, &new].map(|body| body.as_ref().and_then(name_key));
            if old != new {
                old.inspect(|key| _ = names.remove(key));
                names.extend(new);
            }
        }
        old.as_ref().and_then(piece_key).inspect(|key| _ = self.pieces.remove(key));
        self.pieces.extend(new.as_ref().and_then(piece_key));
        *old = new;
    }

    /// The slots that this cuts off must be empty.
    pub(crate) fn set_slot_count(&mut self, count: u32) {
        self.bodies.resize(count as usize, None);
    }

    pub(crate) fn truncate_vacant(&mut self, kept: usize) {
        for (at, id) in (kept as u32..).zip(self.vacant.drain(kept..)) {
            self.vacant_before.note(at, Some(&id));
        }
    }

    pub(crate) fn push_vacant(&mut self, id: BodyId) {
        self.vacant_before.note(self.vacant.len() as u32, None);
        self.vacant.push(id);
    }
}

fn piece_key(body: &Body) -> Option<(LevelId, BodyId)> {
    Some((body.level.filter(|_| body.is_piece)?, body.id))
}

fn name_key(body: &Body) -> Option<(Arc<str>, BodyId)> {
    Some((body.name.clone()?, body.id))
}
