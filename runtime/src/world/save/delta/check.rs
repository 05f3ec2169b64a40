//! The rules that hold between the things of a world, checked at the cost of a patch and not of the world.

use std::collections::HashSet;

use crate::backend::Backend;
use crate::body::Body;
use crate::world::World;
use crate::world::commit::Patch;
use crate::world::save::{SnapshotError, require, require_layers};

impl<B: Backend> World<B> {
    /// Its entries are in order, and each is valid by itself.
    pub(super) fn check_patch(&self, patch: &Patch) -> Result<(), SnapshotError> {
        let globals = &patch.globals;
        self.check_slots(patch)?;
        self.check_rigs(patch)?;
        let highest_joint = highest(self.joints.iter().rev().map(|joint| joint.id), &patch.joints);
        require(highest_joint.is_none_or(|id| id.0 < globals.issued_joints), "a joint's id was never given out")?;
        let highest_level = highest(self.levels.keys().rev().copied(), &patch.levels);
        require(highest_level.is_none_or(|id| id.0 < globals.next_level), "a level's id was never given out")?;

        require_layers(
            &globals.layers,
            std::iter::empty(),
            patch.characters.iter().filter_map(|(_, new)| new.as_ref()),
        )?;
        if self.stage.layers.all().any(|(id, _)| globals.layers.get(id).is_none()) {
            let bodies = self.bodies().filter(|body| !has(&patch.bodies, body.id.slot));
            require_layers(&globals.layers, bodies, self.characters().filter(|it| !has(&patch.characters, it.id)))?;
        }
        Ok(())
    }

    fn check_rigs(&self, Patch { bodies, rigs, .. }: &Patch) -> Result<(), SnapshotError> {
        let has_body = |slot| will_have(bodies, slot).unwrap_or(self.stage.bodies.at(slot).is_some());
        let has_rig = |slot| will_have(rigs, slot).unwrap_or(self.rigs.at(slot).is_some());
        let mut slots = bodies.iter().map(|&(slot, _)| slot).chain(rigs.iter().map(|&(slot, _)| slot));
        require(slots.all(|slot| has_body(slot) || !has_rig(slot)), "a vehicle or a rigid character has no body")
    }

    /// Each slot must end with one body or one vacant id, or two bodies would later be given the same.
    fn check_slots(&self, Patch { globals, bodies, vacant: (kept, vacant), .. }: &Patch) -> Result<(), SnapshotError> {
        let (table, count) = (&self.stage.bodies, globals.slot_count);
        let added = table.slot_count()..count;
        require(added.len() <= bodies.len() + vacant.len(), "it has too many slots")?;
        let replaced = bodies.iter().filter_map(|&(slot, _)| table.at(slot).map(Body::id));
        let mut open: HashSet<u32> =
            replaced.clone().chain(table.vacant()[*kept..].iter().copied()).map(|id| id.slot).chain(added).collect();
        require((count..table.slot_count()).all(|slot| open.remove(&slot)), "it drops a slot that is in use")?;

        let filled = bodies.iter().filter(|(_, new)| new.is_some()).map(|&(slot, _)| slot);
        require(filled.chain(vacant.iter().map(|id| id.slot)).all(|slot| open.remove(&slot)), "it uses a slot twice")?;
        replaced.filter(|id| id.successor().is_none()).for_each(|retired| _ = open.remove(&retired.slot));
        require(open.is_empty(), "it loses a slot")
    }
}

/// Whether a key will hold anything, if a patch has an entry for it.
fn will_have<K: Ord, V>(entries: &[(K, Option<V>)], key: K) -> Option<bool> {
    entries.binary_search_by(|(other, _)| other.cmp(&key)).ok().map(|at| entries[at].1.is_some())
}

fn has<K: Ord, V>(entries: &[(K, Option<V>)], key: K) -> bool {
    will_have(entries, key).is_some()
}

/// The highest key that a table will have. `old` are its present ones, highest first.
fn highest<K: Ord + Copy, V>(mut old: impl Iterator<Item = K>, entries: &[(K, Option<V>)]) -> Option<K> {
    let new = entries.iter().rfind(|(_, value)| value.is_some()).map(|&(key, _)| key);
    old.find(|&key| !has(entries, key)).max(new)
}
