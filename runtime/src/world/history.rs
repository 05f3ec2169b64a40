//! The ticks that a world has recorded, for queries into the past and for deltas.

use std::collections::{HashSet, VecDeque};

use super::journal::Mark;
use super::{World, WorldError};
use crate::backend::Backend;
use crate::body::Body;
use crate::character::CharacterId;
use crate::past::{Figure, Instant, Past, Subject, Timelines};

/// A little over a second at 60 ticks a second.
const DEFAULT_LENGTH: u64 = 64;

pub(super) struct History {
    /// Oldest first.
    ticks: VecDeque<Recorded>,
    length: u64,
    timelines: Timelines,
    /// The tick that the world is at, or has gone on from.
    pub(super) tick: Option<u64>,
    /// Counts steps, and the ticks of deltas. A rewind sets it back.
    pub(super) clock: u64,
    was_rewound: bool,
    /// Counts the breaks in time, across which nothing is interpolated.
    pub(super) cuts: u64,
}

pub(super) struct Recorded {
    tick: u64,
    pub(super) mark: Mark,
    pub(super) hash: u64,
    clock: u64,
    pub(super) cuts: u64,
}

impl Default for History {
    fn default() -> Self {
        let (ticks, timelines, tick, clock, was_rewound, cuts) = Default::default();
        Self { ticks, length: DEFAULT_LENGTH, timelines, tick, clock, was_rewound, cuts }
    }
}

impl History {
    pub(super) fn rewind(&mut self, tick: Option<u64>, clock: u64) {
        (self.tick, self.clock, self.was_rewound) = (tick, clock, true);
    }

    /// A character's count of teleports at the newest tick.
    pub(super) fn teleports_of(&self, id: CharacterId) -> u16 {
        self.timelines.teleports_of(id)
    }

    pub(super) fn find(&self, tick: u64) -> Result<&Recorded, WorldError> {
        let at = self.ticks.binary_search_by_key(&tick, |recorded| recorded.tick).map_err(|_| self.lacks(tick))?;
        Ok(&self.ticks[at])
    }

    fn lacks(&self, tick: u64) -> WorldError {
        let kept = self.ticks.front().zip(self.ticks.back()).map(|(oldest, newest)| oldest.tick..=newest.tick);
        WorldError::UnknownTick { tick, kept }
    }

    /// `fraction` is at least 0, and below 1.
    fn instant(&self, tick: u64, fraction: f32) -> Option<Instant> {
        let at = self.ticks.partition_point(|recorded| recorded.tick <= tick).checked_sub(1)?;
        let earlier = &self.ticks[at];
        if (earlier.tick, fraction) == (tick, 0.0) {
            return Some(Instant { tick, towards: None });
        }
        let later = self.ticks.get(at + 1)?;
        let share = ((tick - earlier.tick) as f32 + fraction) / (later.tick - earlier.tick) as f32;
        Some(Instant { tick: earlier.tick, towards: (earlier.cuts == later.cuts).then_some((later.tick, share)) })
    }
}

impl<B: Backend> World<B> {
    /// Records the present as the end of a tick, for [`at`](Self::at) and [`delta`](Self::delta). It costs what changed.
    ///
    /// The numbers are the game's own, and may have gaps. One that is not above the newest replaces that tick and
    /// drops the later ones. A rewind leaves the history alone, so that it stays what clients were sent.
    pub fn record_tick(&mut self, tick: u64) {
        let hash = self.state_hash();
        let mut history = std::mem::take(&mut self.history);
        let (ticks, timelines) = (&mut history.ticks, &mut history.timelines);
        if ticks.back().is_some_and(|newest| newest.tick >= tick) {
            ticks.retain(|recorded| recorded.tick < tick);
            timelines.forget_from(tick);
        }
        match ticks.back() {
            Some(newest) => {
                // A rewind that is played forward again is a correction. Any other is a leap.
                history.cuts += u64::from(history.was_rewound && history.clock <= newest.clock);
                self.extend_timelines(timelines, &newest.mark, tick);
            }
            None => {
                *timelines = Timelines::of(self.characters().map(|it| (it.id, Figure::of_character(it, &self.stage))))
            }
        }
        ticks.push_back(Recorded { tick, mark: self.mark(), hash, clock: history.clock, cuts: history.cuts });
        while ticks.pop_front_if(|oldest| tick - oldest.tick > history.length).is_some() {}
        timelines.forget_before(ticks[0].tick);
        self.history = History { tick: Some(tick), was_rewound: false, ..history };
    }

    /// Sets how many ticks before the newest are kept, from the next that is recorded. It is 64 at first.
    pub fn set_history_length(&mut self, ticks: u64) {
        self.history.length = ticks;
    }

    /// The last tick that was recorded, or that a delta or a snapshot brought. A rewind sets it back.
    pub fn tick(&self) -> Option<u64> {
        self.history.tick
    }

    /// The world as it was at the end of a tick, to be queried. A tick that is too old or too new is an error.
    pub fn at(&self, tick: u64) -> Result<Past<'_>, WorldError> {
        self.between(tick, 0.0)
    }

    /// The world a fraction of the way from one tick to the next, as a client draws it.
    ///
    /// The fraction is clamped to the range from 0 to 1, and NaN counts as 0.
    pub fn between(&self, tick: u64, fraction: f32) -> Result<Past<'_>, WorldError> {
        let (tick, fraction) = if fraction >= 1.0 { (tick.saturating_add(1), 0.0) } else { (tick, fraction.max(0.0)) };
        let History { ticks, timelines, .. } = &self.history;
        let (instant, newest) = self.history.instant(tick, fraction).zip(ticks.back()).ok_or_else(|| {
            let is_too_new = ticks.back().is_some_and(|newest| newest.tick == tick);
            self.history.lacks(tick.saturating_add(is_too_new.into()))
        })?;
        // These have no timeline, because they stood still until the newest tick.
        let fresh = self.earlier_bodies(&newest.mark, |slot| !timelines.has_body(slot));
        let figure = |body: &Body| Figure::of_body(body).filter(|_| !timelines.is_inner(body.id));
        let fresh = fresh.into_iter().map(|(slot, body)| (slot, body.and_then(figure))).collect();
        Ok(Past::new(&self.stage, timelines, fresh, instant))
    }

    /// Adds what has changed since a mark.
    fn extend_timelines(&self, timelines: &mut Timelines, since: &Mark, tick: u64) {
        let earlier = self.earlier(since).expect("a world records only marks of its own");
        let were_inner: HashSet<_> = earlier.characters.values().filter_map(|it| it.as_ref()?.inner_body).collect();
        for (&slot, old) in &earlier.bodies {
            // A character stands in for its inner body.
            let is_own = |body: &&Body| self.character_of(body.id).is_none();
            let old = || old.filter(is_own).filter(|it| !were_inner.contains(&it.id)).and_then(Figure::of_body);
            timelines.add(
                Subject::Slot(slot),
                tick,
                old,
                self.stage.bodies.at(slot).filter(is_own).and_then(Figure::of_body),
            );
        }
        for &id in earlier.characters.keys() {
            let new = self.characters.get(id).map(|it| Figure::of_character(it, &self.stage));
            timelines.add(Subject::Character(id), tick, || None, new);
        }
    }
}
