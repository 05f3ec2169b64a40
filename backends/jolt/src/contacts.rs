//! Which bodies touch, from what Jolt says of single manifolds.

use std::collections::BTreeSet;
use std::sync::Arc;

use hullpack::backend::{ContactChange, Touch};
use hullpack::{BodyId, SubShapeId};
use rustc_hash::FxHashMap;

use crate::native::ffi::{self, SlotPair};
use crate::table::Table;

/// Saved states share its tables until those change.
#[derive(Clone, Default)]
pub(crate) struct Contacts {
    touching: Arc<FxHashMap<SlotPair, Touching>>,
    /// Jolt forgets the contacts of sleepers, which touch all the same. Each pair is here in both orders.
    dormant: Arc<BTreeSet<(u32, u32)>>,
    /// Whether a body was removed since the last step.
    has_lost_bodies: bool,
    step: u64,
    /// Those of the last step.
    pub(crate) changes: Vec<ContactChange>,
}

#[derive(Clone, Copy)]
struct Touching {
    bodies: [BodyId; 2],
    /// The step in which it last began or was hit.
    reported: u64,
}

fn pair_of(a: u32, b: u32) -> SlotPair {
    SlotPair { low: a.min(b), high: a.max(b) }
}

impl Contacts {
    pub(crate) fn note_removal(&mut self) {
        self.has_lost_bodies = true;
    }

    /// Ends the contacts of bodies that are gone.
    pub(crate) fn begin_step(&mut self, table: &Table) {
        self.step += 1;
        self.changes.clear();
        if std::mem::take(&mut self.has_lost_bodies) {
            let is_broken = |it: &Touching| it.bodies.iter().any(|&body| table.get(body).is_none());
            let mut broken =
                Vec::from_iter(self.touching.iter().filter(|(_, it)| is_broken(it)).map(|(&pair, _)| pair));
            broken.sort_unstable();
            broken.into_iter().for_each(|pair| self.end(pair));
        }
    }

    /// Whether two bodies that touch, closing at some speed, make an event.
    pub(crate) fn is_news(&self, pair: SlotPair, speed: f32) -> bool {
        // One impact can span two steps.
        self.touching.get(&pair).is_none_or(|it| speed >= Touch::HIT_SPEED && it.reported + 1 < self.step)
    }

    /// The travels must be in the order of their slots.
    pub(crate) fn end_step(&mut self, system: &ffi::System, outcome: &mut ffi::Outcome) {
        let ffi::Outcome { travels, touches, loosened } = outcome;
        if !self.dormant.is_empty() {
            let of = |slot: u32| self.dormant.range((slot, 0)..=(slot, u32::MAX)).map(|&(a, b)| pair_of(a, b));
            loosened.extend(travels.iter().flat_map(|travel| of(travel.id as u32)));
        }
        loosened.sort_unstable();
        loosened.dedup();
        let was_awake = |slot: u32| travels.binary_search_by_key(&slot, |travel| travel.id as u32).is_ok();
        for pair in loosened.drain(..) {
            match system.are_touching(pair) {
                _ if !self.touching.contains_key(&pair) => {}
                true => self.set_dormant(pair, false),
                false if was_awake(pair.low) || was_awake(pair.high) => self.end(pair),
                false => self.set_dormant(pair, true),
            }
        }

        touches.sort_unstable_by_key(|touch| (touch.bodies, touch.sub_shapes));
        touches.chunk_by(|a, b| a.bodies == b.bodies).for_each(|manifolds| self.report(manifolds));
    }

    /// The manifolds of one pair make one event, at the place of the hardest.
    fn report(&mut self, manifolds: &[ffi::Touch]) {
        let Some(hardest) = manifolds.iter().max_by(|a, b| a.impulse.total_cmp(&b.impulse)) else { return };
        let touch = Touch {
            bodies: hardest.bodies.map(BodyId::from_bits),
            sub_shapes: hardest.sub_shapes.map(SubShapeId::from_bits),
            point: hardest.point.into(),
            normal: hardest.normal.into(),
            impulse: manifolds.iter().map(|manifold| manifold.impulse).sum(),
            speed: hardest.speed,
        };
        let (pair, touching) = (
            pair_of(hardest.bodies[0] as u32, hardest.bodies[1] as u32),
            Touching { bodies: touch.bodies, reported: self.step },
        );
        let is_new = Arc::make_mut(&mut self.touching).insert(pair, touching).is_none();
        self.changes.push(if is_new { ContactChange::Began(touch) } else { ContactChange::Hit(touch) });
    }

    fn end(&mut self, pair: SlotPair) {
        self.set_dormant(pair, false);
        self.changes.extend(Arc::make_mut(&mut self.touching).remove(&pair).map(|it| ContactChange::Ended(it.bodies)));
    }

    fn set_dormant(&mut self, SlotPair { low, high }: SlotPair, is_dormant: bool) {
        if self.dormant.contains(&(low, high)) != is_dormant {
            let dormant = Arc::make_mut(&mut self.dormant);
            for key in [(low, high), (high, low)] {
                if is_dormant {
                    dormant.insert(key)
                } else {
                    dormant.remove(&key)
                };
            }
        }
    }
}
