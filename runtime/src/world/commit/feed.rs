//! Published commits, in order, for a game to follow.

use crate::backend::Backend;
use crate::body::Body;
use crate::world::World;

/// One body's share of a published commit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FeedEntry {
    /// Rises with each commit. Entries with the same number were one batch, and a replica should apply them as one.
    pub batch: u64,
    /// What happened.
    pub change: Change,
    /// The body as that commit left it, or as it was when it was removed.
    pub body: Body,
}

/// What a commit did to a body.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It was added.
    Spawned,
    /// Its state was committed.
    #[non_exhaustive]
    Changed {
        /// The indices of the parts that were added, removed, moved or replaced, if the shape is otherwise the same.
        edited_parts: Option<Vec<usize>>,
    },
    /// It was removed.
    Removed,
}

#[derive(Default)]
pub(in crate::world) struct Feed {
    entries: Option<Vec<FeedEntry>>,
    batch: u64,
}

impl Feed {
    pub(in crate::world) fn begin_batch(&mut self) {
        self.batch += 1;
    }

    pub(in crate::world) fn record(&mut self, body: &Body, change: impl FnOnce() -> Change) {
        if let Some(entries) = &mut self.entries {
            entries.push(FeedEntry { batch: self.batch, change: change(), body: body.clone() });
        }
    }
}

impl<B: Backend> World<B> {
    /// Starts or stops recording commits for [`drain_feed`](Self::drain_feed).
    ///
    /// It is off at first, because entries that nobody drains would keep their shapes, and so their packs, alive.
    pub fn record_feed(&mut self, is_on: bool) {
        self.feed.entries = is_on.then(|| self.feed.entries.take().unwrap_or_default());
    }

    /// Takes the commits that were published since the last call, in order. Failed ones never appear.
    pub fn drain_feed(&mut self) -> impl Iterator<Item = FeedEntry> {
        self.feed.entries.iter_mut().flat_map(|entries| entries.drain(..))
    }
}
