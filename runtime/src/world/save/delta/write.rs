//! Writing what differs between two marks of the journal.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{EDITED, PLACED, PRESENT, Placements, RESHAPED, TELEPORTED};
use crate::backend::Backend;
use crate::body::Body;
use crate::shape::{Part, Shape};
use crate::world::World;
use crate::world::history::Recorded;
use crate::world::journal::Overlay;
use crate::world::level::catalog::is_made;
use crate::world::save::records::Record;
use crate::world::save::wire::Writer;

/// A key, and what it held at the first and at the last tick.
type Change<'a, K, V> = (K, [Option<&'a V>; 2]);

/// The keys that were touched since either of two marks, in order.
fn changes<'a, K: Ord + Copy, V>(
    overlays: [&Overlay<'a, K, V>; 2],
    now: impl Fn(K) -> Option<&'a V>,
) -> Vec<Change<'a, K, V>> {
    // The overlay of the mark that is earlier in the journal has all the keys of the other.
    let keys = overlays.into_iter().max_by_key(|overlay| overlay.len()).into_iter().flat_map(Overlay::keys);
    keys.map(|&key| (key, overlays.map(|overlay| overlay.get(&key).copied().unwrap_or_else(|| now(key))))).collect()
}

/// Compares records, in memory that is used again.
#[derive(Default)]
struct Differ([Writer; 2]);

impl Differ {
    fn records<T: Record>(&mut self, [old, new]: [Option<&T>; 2]) -> [&[u8]; 2] {
        let [first, second] = &mut self.0;
        [(old, first), (new, second)].map(|(thing, scratch)| thing.map_or(&[][..], |thing| thing.record(scratch)))
    }

    fn differs<T: Record>(&mut self, things: [Option<&T>; 2]) -> bool {
        let [old, new] = self.records(things);
        old != new
    }

    fn put<T: Record>(&mut self, things: [Option<&T>; 2], out: &mut Writer) {
        let [old, new] = self.records(things);
        out.put_runs(old, new);
    }

    /// Writes a table's entries: their number, and for each the step from the last key, its flags and its runs.
    fn put_table<T: Record>(&mut self, entries: &[(u64, u8, [Option<&T>; 2])], out: &mut Writer) {
        out.put_varint(entries.len() as u64);
        let mut last = 0;
        for &(key, flags, things @ [_, new]) in entries {
            out.put_varint(key - std::mem::replace(&mut last, key)).put(&new.map_or(0, |_| flags | PRESENT));
            new.inspect(|_| self.put(things, out));
        }
    }
}

/// How a body's new shape follows from that of its base.
enum Reshaping<'a> {
    Replaced(&'a Shape),
    /// The new number of parts, and the parts that differ, each with the index at which the base has its equal.
    Edited(usize, Vec<(usize, &'a Part, Option<usize>)>),
}

impl<'a> Reshaping<'a> {
    fn between(old: Option<&Shape>, new: &'a Shape) -> Option<Self> {
        let Some(old) = old else { return Some(Self::Replaced(new)) };
        if old.is_same(new) || old.fingerprint() == new.fingerprint() {
            return None;
        }
        // A cooked compound is named by its hash, which is shorter than its edits.
        let Some(unlike) = is_made(new).then(|| new.parts_unlike(old)).flatten() else {
            return Some(Self::Replaced(new));
        };
        let moved: HashMap<_, _> = unlike.iter().filter_map(|&at| Some((old.part(at)?.fingerprint(), at))).collect();
        let given = unlike
            .iter()
            .filter_map(|&at| new.part(at).map(|part| (at, part, moved.get(&part.fingerprint()).copied())));
        Some(Self::Edited(new.parts().len(), given.collect()))
    }

    /// The shapes that it needs in the table.
    fn shapes(&self) -> Vec<&'a Shape> {
        match self {
            Self::Replaced(shape) => vec![shape],
            Self::Edited(_, given) => given.iter().filter(|it| it.2.is_none()).map(|it| it.1.shape()).collect(),
        }
    }

    fn flag(&self) -> u8 {
        if matches!(self, Self::Replaced(_)) { RESHAPED } else { EDITED }
    }

    fn put(&self, out: &mut Writer) {
        match self {
            Self::Replaced(shape) => _ = out.put(*shape),
            Self::Edited(count, given) => {
                out.put_varint(*count as u64).put_varint(given.len() as u64);
                for &(index, part, source) in given {
                    out.put_varint(index as u64).put_varint(source.map_or(0, |source| source as u64 + 1));
                    if source.is_none() {
                        out.put(part);
                    }
                }
            }
        }
    }
}

struct BodyEntry<'a> {
    slot: u32,
    flags: u8,
    base: Option<Cow<'a, Body>>,
    new: Option<&'a Body>,
    reshaping: Option<Reshaping<'a>>,
}

impl<'a> BodyEntry<'a> {
    /// `None` if the body is as it was.
    fn of(
        (slot, [old, new]): Change<'a, u32, Body>,
        placements: &Placements<'_>,
        is_cut: bool,
        differ: &mut Differ,
    ) -> Option<Self> {
        let Some(body) = new else { return old.map(|_| Self { slot, flags: 0, base: None, new, reshaping: None }) };
        let placed = old.is_none_or(|old| old.id != body.id).then(|| placements.body(slot)).flatten();
        let is_teleported = is_cut || old.is_some_and(|old| old.teleports != body.teleports);
        let flags = PRESENT | flag(PLACED, placed.is_some()) | flag(TELEPORTED, is_teleported);
        let base = placed.map(Cow::Owned).or(old.map(Cow::Borrowed));
        let reshaping = Reshaping::between(base.as_ref().map(|base| &base.state.shape), &body.state.shape);
        let flags = flags | reshaping.as_ref().map_or(0, Reshaping::flag);
        (reshaping.is_some() || differ.differs([old, new])).then_some(Self { slot, flags, base, new, reshaping })
    }
}

fn flag(bit: u8, is_set: bool) -> u8 {
    if is_set { bit } else { 0 }
}

impl<B: Backend> World<B> {
    pub(super) fn put_changes(&self, ticks: [&Recorded; 2], out: &mut Writer) {
        let [old, new] = ticks.map(|tick| self.earlier(&tick.mark).expect("a world records only marks of its own"));
        let (is_cut, table, differ) = (ticks[0].cuts != ticks[1].cuts, &self.stage.bodies, &mut Differ::default());
        differ.put([Some(old.globals), Some(new.globals)], out);

        let mut levels = changes([&old.levels, &new.levels], |id| self.levels.get(&id));
        levels.retain(|&(_, levels)| differ.differs(levels));
        differ.put_table(&Vec::from_iter(levels.iter().map(|&(id, levels)| (id.0, 0, levels))), out);

        let placements = Placements::of(levels.iter().filter_map(|&(id, [_, level])| Some((id, level?))), new.globals);
        let bodies = changes([&old.bodies, &new.bodies], |slot| table.at(slot)).into_iter();
        put_bodies(
            &Vec::from_iter(bodies.filter_map(|it| BodyEntry::of(it, &placements, is_cut, differ))),
            differ,
            out,
        );

        let vacant = changes([&old.vacant, &new.vacant], |place| table.vacant().get(place as usize));
        let top = || vacant.iter().skip_while(|(_, [old, new])| old == new).map(|&(_, ids)| ids);
        out.put_varint(top().filter(|[old, _]| old.is_some()).count() as u64);
        out.put_varint(top().filter(|[_, new]| new.is_some()).count() as u64);
        top()
            .filter_map(|[_, new]| new)
            .for_each(|id| _ = out.put_varint(id.slot.into()).put_varint(id.slot_generation.into()));

        let mut joints = changes([&old.joints, &new.joints], |id| self.joints.get(id));
        joints.retain(|&(_, joints)| differ.differs(joints));
        differ.put_table(&Vec::from_iter(joints.into_iter().map(|(id, joints)| (id.0, 0, joints))), out);

        let mut characters = changes([&old.characters, &new.characters], |id| self.characters.get(id));
        characters.retain(|&(_, characters)| differ.differs(characters));
        let entries = characters.into_iter().map(|(id, characters)| {
            let [old, new] = characters.map(|character| character.map(|it| it.teleports));
            (id.0, flag(TELEPORTED, is_cut || old != new), characters)
        });
        differ.put_table(&Vec::from_iter(entries), out);

        let mut rigs = changes([&old.rigs, &new.rigs], |slot| self.rigs.at(slot));
        rigs.retain(|&(_, rigs)| differ.differs(rigs));
        differ.put_table(&Vec::from_iter(rigs.into_iter().map(|(slot, rigs)| (slot.into(), 0, rigs))), out);
    }
}

fn put_bodies(entries: &[BodyEntry<'_>], differ: &mut Differ, out: &mut Writer) {
    out.put_shapes(entries.iter().filter_map(|entry| entry.reshaping.as_ref()).flat_map(Reshaping::shapes));
    out.put_varint(entries.len() as u64);
    let mut last = 0;
    for BodyEntry { slot, flags, base, new, reshaping } in entries {
        out.put_varint((slot - std::mem::replace(&mut last, *slot)).into()).put(flags);
        reshaping.iter().for_each(|reshaping| reshaping.put(out));
        new.inspect(|_| differ.put([base.as_deref(), *new], out));
    }
}
