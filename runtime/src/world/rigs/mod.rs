//! What makes a body more than a body: a vehicle on it, or a rigid character in it. Either lasts as long as the body.

mod rigid_characters;
mod vehicles;

use std::collections::BTreeMap;

use super::{World, WorldError};
use crate::backend::{Backend, BackendError};
use crate::body::BodyId;
use crate::character::RigidCharacter;
use crate::journal::Before;
use crate::vehicle::Vehicle;

#[derive(Clone)]
pub(super) enum Rig {
    Vehicle(Vehicle),
    Character(RigidCharacter),
}

/// By the slot of the body.
#[derive(Default)]
pub(super) struct Rigs {
    rigs: BTreeMap<u32, Rig>,
    pub(super) before: Before<u32, Rig>,
}

impl Rigs {
    pub(super) fn at(&self, slot: u32) -> Option<&Rig> {
        self.rigs.get(&slot)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &Rig)> {
        self.rigs.iter().map(|(&slot, rig)| (slot, rig))
    }

    /// Adds, replaces or removes one.
    pub(super) fn put(&mut self, slot: u32, rig: Option<Rig>) {
        let old = match rig {
            Some(rig) => self.rigs.insert(slot, rig),
            None => self.rigs.remove(&slot),
        };
        self.before.note(slot, old.as_ref());
    }

    /// Replaces each for which `next` gives a successor.
    fn update(&mut self, mut next: impl FnMut(u32, &Rig) -> Option<Rig>) {
        for (&slot, rig) in &mut self.rigs {
            if let Some(new) = next(slot, rig) {
                self.before.note(slot, Some(rig));
                *rig = new;
            }
        }
    }
}

impl<B: Backend> World<B> {
    fn rig(&self, body: BodyId) -> Result<Option<&Rig>, WorldError> {
        self.body(body).map(|_| self.rigs.at(body.slot))
    }

    /// The built-in backend keeps rigs as it keeps joints, to be read and saved, and moves nothing by them.
    pub(super) fn require_forces(&self, wanted: &str) -> Result<(), BackendError> {
        let is_able = !self.backend.simulates() || self.backend.as_dynamics().is_some();
        if is_able { Ok(()) } else { Err(BackendError::lacking(&format!("forces, which {wanted} need"))) }
    }
}
