//! A client's replica of the world, in which it predicts its own moves.
//!
//! ```text
//!  confirmed ticks, each with a checkpoint      inputs that the server has yet to play
//!  ----o-------o---o---o                        . . . . . . . . x   the player sees itself here
//!                  ^ and everything else here, between two ticks
//! ```
//!
//! For each delta it rewinds to the tick that the delta leads from, applies it, and plays those inputs again.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use hullpack::past::Past;
use hullpack::replication::{Delta, DeltaError};
use hullpack::{Character, CharacterId, CharacterState, Checkpoint, Pack, World};

use crate::game::walk;
use crate::protocol::{CHUNK, Input, MOST_REPEATED, Progress};

/// How many ticks behind the newest others are drawn, so that there is a tick on each side even after a loss.
const DRAWING_DELAY: u64 = 3;
/// A client that is so many inputs ahead of the server waits for it.
const MOST_PREDICTED: usize = 120;

#[derive(Default)]
pub(crate) struct Replica {
    world: World,
    player: Option<CharacterId>,
    /// The ticks that a delta may still lead from.
    confirmed: BTreeMap<u64, Checkpoint>,
    predictions: VecDeque<Prediction>,
    sequence: u64,
    /// The tick of the snapshot that is arriving, and its chunks so far.
    download: (u64, BTreeMap<usize, Vec<u8>>),
}

struct Prediction {
    sequence: u64,
    input: Input,
    outcome: CharacterState,
}

/// What a delta said of the newest input that it confirmed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    /// The server's character is where the client's was, to the bit.
    Foreseen,
    Corrected,
    /// It confirmed none, or it was out of date.
    Nothing,
}

impl Replica {
    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    /// The player, where it is predicted to be.
    pub(crate) fn me(&self) -> Option<&Character> {
        self.world.character(self.player?).ok()
    }

    /// The newest tick from the server.
    pub(crate) fn tick(&self) -> Option<u64> {
        self.confirmed.last_key_value().map(|(&tick, _)| tick)
    }

    /// The time at which others are drawn, and the world then.
    pub(crate) fn view(&self) -> Option<((u64, f32), Past<'_>)> {
        let (tick, fraction) = (self.tick()?.checked_sub(DRAWING_DELAY)?, 0.5);
        Some(((tick, fraction), self.world.between(tick, fraction).ok()?))
    }

    /// Moves the player at once, without waiting for the server, and returns the number of that input.
    pub(crate) fn predict(&mut self, input: Input) -> Result<Option<u64>> {
        let Some(player) = self.me().map(Character::id).filter(|_| self.predictions.len() < MOST_PREDICTED) else {
            return Ok(None);
        };
        self.sequence += 1;
        let outcome = walk(&mut self.world, player, &input)?.state();
        self.predictions.push_back(Prediction { sequence: self.sequence, input, outcome });
        Ok(Some(self.sequence))
    }

    /// Its newest input, and what goes with that.
    pub(crate) fn progress(&self) -> (Input, Progress) {
        let mut inputs = self.predictions.iter().rev().map(|prediction| prediction.input);
        let (newest, earlier) = (inputs.next(), inputs.take(MOST_REPEATED).rev().collect());
        (
            newest.unwrap_or_default(),
            Progress { tick: self.tick(), sequence: newest.map_or(0, |_| self.sequence), earlier },
        )
    }

    /// Takes a chunk of a snapshot, and says whether that completed it.
    pub(crate) fn download(&mut self, (tick, length): (u64, usize), chunk: usize, bytes: Vec<u8>, pack: &Pack) -> bool {
        if Some(tick) <= self.tick() || tick < self.download.0 {
            return false;
        }
        if tick > self.download.0 {
            self.download = (tick, BTreeMap::new());
        }
        let chunks = &mut self.download.1;
        chunks.insert(chunk, bytes);
        if chunks.len() < length.div_ceil(CHUNK) {
            return false;
        }
        let snapshot = Vec::from_iter(std::mem::take(chunks).into_values().flatten());
        let is_restored = self.world.restore(&snapshot, [pack]).is_ok();
        if is_restored {
            self.confirmed.clear();
            self.predictions.clear();
            self.confirm(tick);
        }
        is_restored
    }

    /// Follows the server to a newer tick, and predicts on from there.
    pub(crate) fn correct(
        &mut self,
        bytes: &[u8],
        (player, played): (CharacterId, u64),
        pack: &Pack,
    ) -> Result<Verdict> {
        // Datagrams may be damaged, repeated or out of order.
        let delta = Delta::new(bytes).ok().filter(|delta| Some(delta.to()) > self.tick());
        let Some((delta, base)) = delta.and_then(|delta| Some((delta, self.confirmed.get(&delta.from())?))) else {
            return Ok(Verdict::Nothing);
        };
        self.world.rewind(base)?;
        match self.world.apply_delta(&delta, [pack]) {
            Ok(()) => self.confirmed = self.confirmed.split_off(&delta.from()),
            // The level was reloaded twice in a row. Without a tick, it is sent a snapshot.
            Err(DeltaError::MissingPack(_)) => {
                (self.player, self.confirmed) = Default::default();
                return Ok(Verdict::Nothing);
            }
            Err(error) => return Err(error.into()),
        }
        self.confirm(delta.to());
        self.player = Some(player);

        let (truth, mut verdict) = (self.world.character(player)?.state(), Verdict::Nothing);
        while let Some(prediction) = self.predictions.pop_front_if(|prediction| prediction.sequence <= played) {
            verdict = if prediction.outcome == truth { Verdict::Foreseen } else { Verdict::Corrected };
        }
        for Prediction { input, outcome, .. } in &mut self.predictions {
            *outcome = walk(&mut self.world, player, input)?.state();
        }
        Ok(verdict)
    }

    fn confirm(&mut self, tick: u64) {
        self.world.record_tick(tick);
        self.confirmed.extend(self.world.checkpoint().map(|checkpoint| (tick, checkpoint)));
    }
}
