//! A record as the runs of bytes in which it differs from one that the reader has.

use std::ops::Range;

use smallvec::SmallVec;

use crate::world::save::wire::{Reader, Writer};
use crate::world::save::{SnapshotError, require};

/// The old record counts as followed by so many zeros, which are most of a new one. All beyond must be sent, so a short
/// delta cannot ask for much memory.
const PADDING: usize = 256;
/// A run costs two bytes, so it is carried on over a gap of up to so many.
const LONGEST_GAP: usize = 2;

impl Writer {
    /// Writes the number of runs; for each its gap from the last, its length and its bytes; and the gap to the end.
    pub(super) fn put_runs(&mut self, old: &[u8], new: &[u8]) {
        let is_known = |at: usize| at < old.len() + PADDING && new[at] == old.get(at).copied().unwrap_or(0);
        let mut runs = SmallVec::<[Range<usize>; 8]>::new();
        for at in (0..new.len()).filter(|&at| !is_known(at)) {
            match runs.last_mut() {
                Some(run) if at - run.end <= LONGEST_GAP => run.end = at + 1,
                _ => runs.push(at..at + 1),
            }
        }
        self.put_varint(runs.len() as u64);
        let end = runs.into_iter().fold(0, |end, run| {
            self.put_varint((run.start - end) as u64).put_varint(run.len() as u64).bytes.extend(&new[run.clone()]);
            run.end
        });
        self.put_varint((new.len() - end) as u64);
    }
}

impl Reader<'_> {
    /// Reads runs over an old record, and then reads the whole of the new one.
    pub(super) fn take_runs<T>(
        &mut self,
        old: &[u8],
        read: impl FnOnce(&mut Reader<'_>) -> Result<T, SnapshotError>,
    ) -> Result<T, SnapshotError> {
        let mut new = Vec::with_capacity(old.len());
        let keep = |new: &mut Vec<u8>, gap: u32| {
            let end = new.len().saturating_add(gap as usize);
            require(gap == 0 || end <= old.len() + PADDING, "a record skips what it must send")?;
            new.extend(old.get(new.len()..end.min(old.len())).unwrap_or_default());
            new.resize(end, 0);
            Ok::<_, SnapshotError>(())
        };
        for _ in 0..self.varint::<u32>()? {
            keep(&mut new, self.varint()?)?;
            let length = self.varint()?;
            new.extend(self.bytes(length)?);
        }
        keep(&mut new, self.varint()?)?;
        let mut record = Reader::bare(&new);
        read(&mut record).and_then(|value| record.finish().map(|()| value))
    }
}
