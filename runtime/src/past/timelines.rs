//! What each character, and each body that has changed of late, was at each tick.
//!
//! One tree holds every timeline under a box around all of it. A query thus searches two trees, this and the live one,
//! whichever tick it asks about, and nothing is built for it.

use std::collections::{HashMap, VecDeque};

use hullpack_schema::Bounds;

use super::figure::{Figure, Sighting};
use crate::body::BodyId;
use crate::character::CharacterId;
use crate::tree::{DynamicBvh, Region};

/// A recorded tick, or a time after one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instant {
    pub(crate) tick: u64,
    /// The next recorded tick, and the share of the time to it that has passed.
    pub(crate) towards: Option<(u64, f32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    /// Whichever body is in a slot.
    Slot(u32),
    Character(CharacterId),
}

struct Timeline {
    subject: Subject,
    /// Each holds from its tick until the next one's. The first has held since before the oldest tick.
    states: VecDeque<State>,
    /// Whether its box in the tree is out of date.
    is_stale: bool,
}

struct State {
    tick: u64,
    /// Around the figure, and its way to the next.
    bounds: Bounds,
    figure: Option<Box<Figure>>,
}

impl State {
    fn new(tick: u64, figure: Option<Figure>) -> Self {
        Self { tick, bounds: figure.as_ref().map_or(Bounds::EMPTY, |it| it.bounds), figure: figure.map(Box::new) }
    }
}

impl Timeline {
    fn newest(&self) -> &State {
        &self.states[self.states.len() - 1]
    }

    /// The index of the state that holds at a tick.
    #[inline]
    fn find(&self, tick: u64) -> usize {
        // What moves has a state for every tick, so counting back is usually right.
        let guess = (self.states.len() as u64 - 1).saturating_sub(self.newest().tick.saturating_sub(tick)) as usize;
        let is_right = self.states[guess].tick == tick;
        if is_right { guess } else { self.states.partition_point(|state| state.tick <= tick).saturating_sub(1) }
    }

    fn sighting(&self, at: usize, instant: Instant) -> Option<Sighting<'_>> {
        let figure = self.states[at].figure.as_deref()?;
        let towards = instant.towards.and_then(|(tick, share)| {
            let later = self.states.get(at + 1).filter(|next| next.tick == tick)?.figure.as_deref()?;
            later.continues(figure).then_some((later, share))
        });
        Some(Sighting { figure, towards })
    }
}

/// How a slot's bodies are answered for.
#[derive(Clone, Copy, Default)]
struct Slot {
    has_timeline: bool,
    /// The body in it that has been a character's inner one.
    inner: Option<BodyId>,
}

#[derive(Default)]
pub(crate) struct Timelines {
    /// By their keys in the tree.
    timelines: Vec<Timeline>,
    keys: HashMap<Subject, u32>,
    tree: DynamicBvh,
    slots: Vec<Slot>,
}

impl Timelines {
    /// Those of a history's first tick.
    pub(crate) fn of(characters: impl Iterator<Item = (CharacterId, Figure)>) -> Self {
        let mut timelines = Self::default();
        for (id, figure) in characters {
            timelines.note_inner_body(&figure);
            timelines.begin(Subject::Character(id), Some(figure));
        }
        timelines
    }

    #[inline]
    pub(crate) fn has_body(&self, slot: u32) -> bool {
        self.slots.get(slot as usize).is_some_and(|slot| slot.has_timeline)
    }

    pub(crate) fn is_inner(&self, id: BodyId) -> bool {
        self.slots.get(id.index()).is_some_and(|slot| slot.inner == Some(id))
    }

    /// Whether a live body is to be passed over, for its timeline or its character's.
    #[inline]
    pub(super) fn answers_for(&self, id: BodyId) -> bool {
        self.slots.get(id.index()).is_some_and(|slot| slot.has_timeline || slot.inner == Some(id))
    }

    pub(crate) fn teleports_of(&self, id: CharacterId) -> u16 {
        let newest = self.get(Subject::Character(id)).and_then(|timeline| timeline.newest().figure.as_ref());
        newest.map_or(0, |figure| figure.teleports)
    }

    /// Adds a subject's figure at the newest tick. `old` is asked what it was until then, if it has no timeline.
    pub(crate) fn add(
        &mut self,
        subject: Subject,
        tick: u64,
        old: impl FnOnce() -> Option<Figure>,
        new: Option<Figure>,
    ) {
        match (subject, &new) {
            (Subject::Character(_), Some(figure)) => self.note_inner_body(figure),
            // After a rewind, the id of an inner body may be given to another.
            (Subject::Slot(slot), Some(_)) => self.slot_mut(slot).inner = None,
            (_, None) => {}
        }
        let key = self.keys.get(&subject).copied().unwrap_or_else(|| self.begin(subject, old()));
        let Timeline { states, is_stale, .. } = &mut self.timelines[key as usize];
        if let Some(State { bounds, figure: Some(figure), .. }) = states.back_mut()
            && let Some(new) = new.as_ref().filter(|new| new.continues(figure))
        {
            *bounds = figure.bounds_towards(new);
        }
        states.push_back(State::new(tick, new));
        *is_stale = true;
    }

    /// Forgets a tick and all after it, which are about to be recorded again.
    pub(crate) fn forget_from(&mut self, tick: u64) {
        for Timeline { states, .. } in &mut self.timelines {
            states.truncate(states.partition_point(|state| state.tick < tick).max(1));
        }
    }

    /// Forgets what ended before the oldest tick, and brings the tree up to date.
    pub(crate) fn forget_before(&mut self, oldest: u64) {
        for key in (0..self.timelines.len() as u32).rev() {
            let Timeline { subject, states, is_stale } = &mut self.timelines[key as usize];
            while states.get(1).is_some_and(|next| next.tick <= oldest) {
                states.pop_front();
                *is_stale = true;
            }
            // The live tree can answer for a body that has not changed, but knows no characters.
            if states.len() == 1 && (matches!(subject, Subject::Slot(_)) || states[0].figure.is_none()) {
                self.end(key);
            } else if std::mem::take(is_stale) {
                self.tree.set(key, states.iter().fold(Bounds::EMPTY, |all, state| all.union(state.bounds)));
            }
        }
    }

    pub(super) fn sighting(&self, subject: Subject, instant: Instant) -> Option<Sighting<'_>> {
        self.get(subject).and_then(|timeline| timeline.sighting(timeline.find(instant.tick), instant))
    }

    /// Calls `visit(sighting, limit)` for all that may have been in a region at an instant.
    #[inline]
    pub(super) fn search(
        &self,
        instant: Instant,
        region: &Region,
        limit: f32,
        mut visit: impl FnMut(Sighting<'_>, f32) -> f32,
    ) -> f32 {
        self.tree.search(region, limit, &mut |key, limit| {
            let timeline = &self.timelines[key as usize];
            let at =
                Some(timeline.find(instant.tick)).filter(|&at| region.may_touch(timeline.states[at].bounds, limit));
            at.and_then(|at| timeline.sighting(at, instant)).map_or(limit, |sighting| visit(sighting, limit))
        })
    }

    fn get(&self, subject: Subject) -> Option<&Timeline> {
        Some(&self.timelines[*self.keys.get(&subject)? as usize])
    }

    fn slot_mut(&mut self, slot: u32) -> &mut Slot {
        self.slots.resize(self.slots.len().max(slot as usize + 1), Slot::default());
        &mut self.slots[slot as usize]
    }

    fn note_inner_body(&mut self, character: &Figure) {
        if let Some(body) = &character.body {
            self.slot_mut(body.id.slot).inner = Some(body.id);
        }
    }

    fn begin(&mut self, subject: Subject, figure: Option<Figure>) -> u32 {
        let key = self.timelines.len() as u32;
        self.timelines.push(Timeline { subject, states: [State::new(0, figure)].into(), is_stale: true });
        self.keys.insert(subject, key);
        if let Subject::Slot(slot) = subject {
            self.slot_mut(slot).has_timeline = true;
        }
        key
    }

    /// The last timeline takes its key.
    fn end(&mut self, key: u32) {
        let (Timeline { subject, .. }, last) = (self.timelines.swap_remove(key as usize), self.timelines.len() as u32);
        self.keys.remove(&subject);
        if let Subject::Slot(slot) = subject {
            self.slot_mut(slot).has_timeline = false;
        }
        if let Some(moved) = self.timelines.get(key as usize) {
            self.keys.insert(moved.subject, key);
            self.tree.set(key, self.tree.bounds_of(last).unwrap_or(Bounds::EMPTY));
        }
        self.tree.remove(last);
    }
}
