//! Reading a delta into a patch. Nothing in it is trusted, and each entry costs the reader bytes or something that it has.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::{EDITED, PLACED, PRESENT, Placements, RESHAPED, TELEPORTED};
use crate::backend::Backend;
use crate::body::{Body, BodyId, Layers, LevelId};
use crate::character::{Character, CharacterId};
use crate::joint::{Joint, JointId};
use crate::pack::Pack;
use crate::shape::Shape;
use crate::world::World;
use crate::world::commit::Patch;
use crate::world::save::dynamics::SavedJoint;
use crate::world::save::records::{self, Record};
use crate::world::save::wire::{Reader, Writer};
use crate::world::save::{SnapshotError, malformed, require};

/// What a delta leaves of one table's keys, in their order.
pub(super) type Entries<K, V> = Vec<(K, Option<V>)>;

/// The most parts that one delta may have a replica copy, drop or slice by layers without sending them.
const MOST_UNSENT_PARTS: usize = 1 << 20;

impl Reader<'_> {
    /// Reads a table's entries. `read(input, key, flags)` reads one that is present.
    fn take_table<K: Copy, V>(
        &mut self,
        to_key: impl Fn(u64) -> Option<K>,
        mut read: impl FnMut(&mut Self, K, u8) -> Result<V, SnapshotError>,
    ) -> Result<Entries<K, V>, SnapshotError> {
        let (count, mut last): (u32, _) = (self.varint()?, None);
        let entry = |_| {
            let step: u64 = self.varint()?;
            last = last.map_or(Some(step), |last: u64| last.checked_add(step).filter(|_| step > 0));
            let key = last.and_then(&to_key).ok_or_else(|| malformed("an id is repeated or out of range"))?;
            let flags: u8 = self.take()?;
            require(flags == 0 || flags & PRESENT != 0 && flags < 2 * EDITED, "an entry has unknown flags")?;
            Ok((key, (flags != 0).then(|| read(self, key, flags)).transpose()?))
        };
        (0..count).map(entry).collect()
    }

    fn take_over<T: Record, V>(
        &mut self,
        old: Option<&T>,
        read: impl FnOnce(&mut Reader<'_>) -> Result<V, SnapshotError>,
    ) -> Result<V, SnapshotError> {
        let mut scratch = Writer::default();
        self.take_runs(old.map_or(&[], |old| old.record(&mut scratch)), read)
    }

    fn take_edits(&mut self, old: &Shape, budget: &mut usize) -> Result<Shape, SnapshotError> {
        let (count, given): (usize, u32) = (self.varint()?, self.varint()?);
        spend(budget, old.parts().len().saturating_sub(count))?;
        let part = |_| {
            let (index, source): (usize, usize) = (self.varint()?, self.varint()?);
            let part = match source.checked_sub(1) {
                Some(source) => old.existing_part(source).map_err(malformed)?.clone(),
                None => self.take()?,
            };
            Ok((index, part))
        };
        old.spliced(count, (0..given).map(part).collect::<Result<_, SnapshotError>>()?).map_err(malformed)
    }
}

fn spend(budget: &mut usize, parts: usize) -> Result<(), SnapshotError> {
    *budget = budget.checked_sub(parts).ok_or_else(|| malformed("it drops or slices over a million parts"))?;
    Ok(())
}

fn teleports_after(old: Option<u16>, flags: u8) -> u16 {
    old.unwrap_or(0).wrapping_add((flags & TELEPORTED != 0).into())
}

impl<B: Backend> World<B> {
    pub(super) fn take_changes(&self, mut input: Reader<'_>, packs: &[Pack]) -> Result<Patch, SnapshotError> {
        let globals = input.take_over(Some(&self.globals()), records::take_globals)?;
        let levels = input.take_table(
            |id| (id < globals.next_level.max(self.next_level)).then_some(LevelId(id)),
            |input, id, _| input.take_over(self.levels.get(&id), |record| records::take_level(record, packs)),
        )?;

        input.take_shapes(packs)?;
        let placements = Placements::of(levels.iter().filter_map(|(id, level)| Some((*id, level.as_ref()?))), &globals);
        let mut budget = MOST_UNSENT_PARTS;
        let bodies = input.take_table(
            |slot| {
                u32::try_from(slot).ok().filter(|&slot| slot < globals.slot_count.max(self.stage.bodies.slot_count()))
            },
            |input, slot, flags| self.take_body(input, (slot, flags), (&placements, &globals.layers), &mut budget),
        )?;

        let (dropped, added): (usize, u32) = (input.varint()?, input.varint()?);
        let kept =
            self.stage.bodies.vacant().len().checked_sub(dropped).ok_or_else(|| malformed("too few ids are vacant"))?;
        let vacant_id = |_| Ok(BodyId { slot: input.varint()?, slot_generation: input.varint()? });
        let vacant = (kept, (0..added).map(vacant_id).collect::<Result<_, SnapshotError>>()?);

        let joints = self.take_joints(&mut input, &bodies)?;
        let characters = input.take_table(
            |id| Some(CharacterId(id)),
            |input, id, flags| {
                let old = self.characters.get(id);
                let character = input.take_over(old, |record| records::take_character(record, id))?;
                Ok(Character { teleports: teleports_after(old.map(|old| old.teleports), flags), ..character })
            },
        )?;
        let rigs = input.take_table(
            |slot| u32::try_from(slot).ok(),
            |input, slot, _| input.take_over(self.rigs.at(slot), |record| record.take()),
        )?;
        input.finish()?;

        let patch = Patch { globals, bodies, vacant, characters, joints, rigs, levels };
        self.check_patch(&patch).map(|()| patch)
    }

    fn take_body(
        &self,
        input: &mut Reader<'_>,
        (slot, flags): (u32, u8),
        (placements, layers): (&Placements<'_>, &Layers),
        budget: &mut usize,
    ) -> Result<Body, SnapshotError> {
        let old = self.stage.bodies.at(slot);
        let placed =
            (flags & PLACED != 0).then(|| placements.body(slot).ok_or_else(|| malformed("a body has no placement")));
        let placed = placed.transpose()?;
        let base = placed.as_ref().or(old);
        let shape = match (flags & (RESHAPED | EDITED), base) {
            (RESHAPED, _) => input.take()?,
            (EDITED, Some(base)) => input.take_edits(&base.state.shape, budget)?,
            (0, Some(base)) => base.state.shape.clone(),
            _ => return Err(malformed("a body has no shape")),
        };
        let body = input.take_over(base, |record| records::take_body(record, slot, shape, layers))?;
        let (state, layer_count) = (&body.state, body.state.layers().iter().count());
        if layer_count > 1 {
            spend(budget, layer_count * state.shape.parts().len())?;
        }
        Ok(Body { teleports: teleports_after(old.map(|old| old.teleports), flags), ..body })
    }

    /// Also has the joints that a delta leaves alone while it rescales or removes one of their bodies.
    fn take_joints(
        &self,
        input: &mut Reader<'_>,
        bodies: &Entries<u32, Body>,
    ) -> Result<Entries<JointId, Joint>, SnapshotError> {
        let body = |id: BodyId| match bodies.binary_search_by_key(&id.slot, |&(slot, _)| slot) {
            Ok(at) => bodies[at].1.as_ref().filter(|body| body.id == id),
            Err(_) => self.stage.bodies.get(id),
        };
        let sent = input.take_table(
            |id| Some(JointId(id)),
            |input, id, _| {
                let joint =
                    input.take_over(self.joints.get(id), |record| record.take::<SavedJoint>())?.restored(body)?;
                require(joint.id == id, "a joint has two ids").map(|()| joint)
            },
        )?;
        let mut joints = BTreeMap::from_iter(sent);
        let touched = bodies.iter().filter_map(|&(slot, _)| self.stage.bodies.at(slot));
        for old in touched.filter(|old| body(old.id).is_none_or(|new| new.state.scale != old.state.scale)) {
            for joint in self.joints.of(old.id) {
                if let Entry::Vacant(unsent) = joints.entry(joint.id) {
                    unsent.insert(Some(SavedJoint::of(joint).restored(body)?));
                }
            }
        }
        Ok(joints.into_iter().collect())
    }
}
