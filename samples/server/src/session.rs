//! The server's side of a client that keeps a replica: its inputs in order, and what it has yet to learn.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use hullpack::CharacterId;

use crate::game::Game;
use crate::protocol::{Answer, CHUNK, Input, LONGEST_ATTACHMENT, MOST_REPEATED, Progress, ShotHit};

/// How many ticks' inputs may be caught up on at once. More would let a client move faster than time.
const MOST_CREDIT: u64 = 8;
/// Of so many ticks' inputs, one has arrived unless the client has stopped. Its character then falls without it.
const PATIENCE: u64 = 30;
const CHUNKS_A_TICK: usize = 16;

#[derive(Default)]
pub(crate) struct Session {
    /// Those that have yet to be played, by their numbers.
    inputs: BTreeMap<u64, Input>,
    played: u64,
    /// The ticks for which no input has been played yet.
    credit: u64,
    hits: Vec<(u64, ShotHit)>,
    /// The newest tick that the client is known to have.
    confirmed: Option<u64>,
    download: Option<Download>,
}

/// Its chunks are sent round and round, until the client says that it has the tick.
struct Download {
    tick: u64,
    snapshot: Rc<[u8]>,
    next_chunk: usize,
}

impl Session {
    pub(crate) fn hear(&mut self, input: Input, Progress { tick, sequence, earlier }: Progress) {
        let newest_first = std::iter::once(input).chain(earlier.into_iter().rev().take(MOST_REPEATED));
        self.inputs.extend((self.played.saturating_add(1)..=sequence).rev().zip(newest_first));
        while self.inputs.len() as u64 > PATIENCE {
            self.inputs.pop_first();
        }
        self.confirmed = tick;
    }

    /// Plays each input exactly once, and none that it has guessed. That is what lets the client predict the result.
    pub(crate) fn play(&mut self, game: &mut Game, player: CharacterId) -> Result<()> {
        self.credit += 1;
        if self.inputs.is_empty() && self.credit > PATIENCE {
            return game.play(player, &Input::default()).map(drop);
        }
        while self.credit > 0
            && let Some((sequence, input)) = self.inputs.pop_first()
        {
            (self.played, self.credit) = (sequence, self.credit.min(MOST_CREDIT) - 1);
            self.hits.extend(game.play(player, &input)?.map(|hit| (sequence, hit)));
        }
        Ok(())
    }

    /// Sends what takes the client to the tick that was just recorded. `snapshot` gives that tick's.
    pub(crate) fn answer(
        &mut self,
        game: &Game,
        (player, tick): (CharacterId, u64),
        snapshot: impl FnOnce() -> Rc<[u8]>,
        mut send: impl FnMut(&Answer, &[u8]),
    ) {
        // Every delta starts from what the client has confirmed, so losing one costs nothing but its time.
        let delta = self.confirmed.and_then(|from| game.world().delta(from, tick).ok());
        if let Some(delta) = delta.filter(|delta| delta.len() <= LONGEST_ATTACHMENT) {
            self.download = None;
            return send(
                &Answer::Delta { player: player.0, played: self.played, hits: std::mem::take(&mut self.hits) },
                &delta,
            );
        }
        self.download
            .take_if(|download| Some(download.tick) == self.confirmed || game.world().at(download.tick).is_err());
        let Download { tick, snapshot, next_chunk } =
            self.download.get_or_insert_with(|| Download { tick, snapshot: snapshot(), next_chunk: 0 });
        let chunks = snapshot.chunks(CHUNK).enumerate();
        for (chunk, bytes) in chunks.clone().cycle().skip(*next_chunk).take(CHUNKS_A_TICK.min(chunks.len())) {
            send(&Answer::Snapshot { tick: *tick, length: snapshot.len(), chunk }, bytes);
            *next_chunk = chunk + 1;
        }
    }
}
