//! Deltas: the difference between two recorded ticks, as bytes. `docs/network.md` gives the format.

mod check;
mod read;
mod runs;
mod write;

use std::collections::HashMap;

use hullpack_schema::Digest;

use super::wire::{Reader, Writer};
use super::{SnapshotError, malformed};
use crate::backend::Backend;
use crate::body::{Body, BodyId, LevelId};
use crate::pack::{Pack, PackError, Placement};
use crate::world::journal::Globals;
use crate::world::level::Level;
use crate::world::level::catalog::Catalog;
use crate::world::{World, WorldError};

const MAGIC: [u8; 2] = *b"HD";
const VERSION: u8 = 1;
const CHECKSUM: usize = 4;

/// The bits of the byte that begins an entry. Without the first, the thing is gone and nothing follows.
const PRESENT: u8 = 1;
const TELEPORTED: u8 = 2;
/// A body is told apart from its level's placement, and not from what was in its slot.
const PLACED: u8 = 4;
/// The index of a body's shape follows.
const RESHAPED: u8 = 8;
/// Edits of its parts follow.
const EDITED: u8 = 16;

/// The bytes of a delta, whose checksum is right. They say which ticks they lead from and to.
#[derive(Clone, Copy, Debug)]
pub struct Delta<'a> {
    from: u64,
    to: u64,
    base_hash: u64,
    content: &'a [u8],
}

/// Why a delta cannot be made or applied. The world is as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeltaError {
    /// The bytes are something else.
    #[error("this is not a hullpack delta")]
    NotADelta,
    /// Another release wrote it.
    #[error("the delta has version {0}, which this runtime does not read; use one release on both sides")]
    UnknownVersion(u8),
    /// Its checksum is wrong.
    #[error("the delta is damaged or cut short; wait for another")]
    Damaged,
    /// It is, or would be, longer than [`Delta::MAX_SIZE`].
    #[error("a delta of {0} bytes is over the limit of 8 MiB; send a snapshot")]
    TooLong(usize),
    /// The replica is already at or past the tick that it leads to.
    #[error("the delta leads to tick {to}, and the replica is already at {at}; drop it")]
    #[non_exhaustive]
    Repeated {
        /// The replica's tick.
        at: u64,
        /// The tick that the delta leads to.
        to: u64,
    },
    /// It leads from another tick than the replica's.
    #[error("the delta leads from tick {from}, and the replica is at {at}; ask for one from {at}")]
    #[non_exhaustive]
    Missed {
        /// The replica's tick.
        at: u64,
        /// The tick that the delta leads from.
        from: u64,
    },
    /// The replica is not what the sender was at the tick that the delta leads from.
    #[error("the replica differs from the sender at tick {0}; rewind what was predicted, or restore a snapshot")]
    Diverged(u64),
    /// Its checksum is right, but no world could have written it.
    #[error("the delta is malformed ({0}); use one that a world wrote")]
    Malformed(String),
    /// It has a level from the pack with this id, which was not given.
    #[error("the delta needs the pack {0}; apply it again with that very pack")]
    MissingPack(Digest),
    /// It has a cooked shape with this id, which is in none of the packs.
    #[error("the delta needs the shape {0}; apply it again with the pack that this is from")]
    MissingShape(Digest),
    /// One of the packs cannot be used.
    #[error(transparent)]
    Pack(#[from] PackError),
    /// A tick is not in the sender's history, or the replica's backend cannot hold a body or a joint.
    #[error(transparent)]
    World(#[from] WorldError),
}

impl DeltaError {
    /// Deltas are read by the code that reads snapshots.
    fn of(error: SnapshotError) -> Self {
        match error {
            SnapshotError::Malformed(fault) => Self::Malformed(fault),
            SnapshotError::MissingPack(id) => Self::MissingPack(id),
            SnapshotError::MissingShape { id, .. } => Self::MissingShape(id),
            SnapshotError::Pack(error) => Self::Pack(error),
            other => Self::Malformed(other.to_string()),
        }
    }
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM] {
    let digest = Digest::of(bytes);
    std::array::from_fn(|at| digest.as_bytes()[at])
}

impl<'a> Delta<'a> {
    /// The most bytes that a delta may have.
    pub const MAX_SIZE: usize = 8 << 20;

    /// Checks the length, version and checksum of some bytes, and reads their header.
    pub fn new(bytes: &'a [u8]) -> Result<Self, DeltaError> {
        if bytes.len() > Self::MAX_SIZE {
            return Err(DeltaError::TooLong(bytes.len()));
        }
        let rest = bytes.strip_prefix(&MAGIC).ok_or(DeltaError::NotADelta)?;
        let Some(([version, rest @ ..], sum)) = rest.split_last_chunk() else { return Err(DeltaError::Damaged) };
        if checksum(&bytes[..bytes.len() - CHECKSUM]) != *sum {
            return Err(DeltaError::Damaged);
        }
        if *version != VERSION {
            return Err(DeltaError::UnknownVersion(*version));
        }
        Self::with_header(Reader::bare(rest)).map_err(DeltaError::of)
    }

    fn with_header(mut input: Reader<'a>) -> Result<Self, SnapshotError> {
        let (from, span): (u64, u64) = (input.varint()?, input.varint()?);
        let to = from.checked_add(span).ok_or_else(|| malformed("a tick is too large"))?;
        Ok(Self { from, to, base_hash: input.take()?, content: input.rest() })
    }

    /// The tick at which a replica must be.
    pub fn from(&self) -> u64 {
        self.from
    }

    /// The tick at which it leaves the replica.
    pub fn to(&self) -> u64 {
        self.to
    }
}

impl<B: Backend> World<B> {
    /// What changed from one [recorded](Self::record_tick) tick to a later one, as bytes for a replica.
    ///
    /// It has the net changes to bodies, parts, poses, characters, joints, layers and levels, and costs only those.
    ///
    /// ```
    /// use hullpack::replication::Delta;
    /// use hullpack::{NewBody, Primitive, Shape, World};
    ///
    /// let (mut server, mut replica) = (World::new(), World::new());
    /// server.record_tick(0);
    /// let ball = server.spawn(NewBody::new(Shape::primitive(Primitive::Sphere { radius: 0.5 })?))?;
    /// server.record_tick(1);
    ///
    /// let bytes = server.delta(0, 1)?;
    /// replica.apply_delta(&Delta::new(&bytes)?, [])?;
    /// assert!(replica.body(ball).is_ok());
    /// assert_eq!(replica.state_hash(), server.state_hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn delta(&self, from: u64, to: u64) -> Result<Vec<u8>, DeltaError> {
        let (base, goal) = (self.history.find(from)?, self.history.find(to)?);
        let span = to.checked_sub(from).ok_or(DeltaError::Repeated { at: from, to })?;
        let mut out = Writer::default();
        out.put(&MAGIC).put(&VERSION).put_varint(from).put_varint(span).put(&base.hash);
        self.put_changes([base, goal], &mut out);
        out.put(&checksum(&out.bytes));
        if out.bytes.len() > Delta::MAX_SIZE { Err(DeltaError::TooLong(out.bytes.len())) } else { Ok(out.bytes) }
    }

    /// Makes this world what the sender was at a delta's last tick, with the same ids and generations, or changes nothing.
    ///
    /// It must be what the sender was at the first tick. Levels and cooked shapes are looked for among this world's
    /// levels and in `packs`. All is validated as a commit is, and the feed tells of each body that changes.
    pub fn apply_delta<'a>(
        &mut self,
        delta: &Delta<'_>,
        packs: impl IntoIterator<Item = &'a Pack>,
    ) -> Result<(), DeltaError> {
        let Delta { from, to, base_hash, content } = *delta;
        match self.tick().filter(|&at| at != from) {
            Some(at) if to <= at => return Err(DeltaError::Repeated { at, to }),
            Some(at) => return Err(DeltaError::Missed { at, from }),
            None if self.state_hash() != base_hash => return Err(DeltaError::Diverged(from)),
            None => {}
        }
        let patch = self.take_changes(Reader::bare(content), &self.with_own_packs(packs)).map_err(DeltaError::of)?;

        let (mut brought, mut is_reload) = (Vec::<Pack>::new(), false);
        for (id, level) in patch.levels.iter().filter_map(|(id, level)| Some((id, level.as_ref()?))) {
            let pack = &level.blueprint.pack;
            is_reload |= self.levels.get(id).is_some_and(|old| old.blueprint.pack.id() != pack.id());
            if brought.iter().all(|other| other.id() != pack.id()) {
                brought.push(pack.clone());
            }
        }
        let newest = is_reload.then(|| Catalog::of(&brought)).transpose()?;
        self.commit_patch(patch)?;
        for pack in &brought {
            if is_reload || !pack.is_in(&self.registry) {
                self.registry.share(pack);
            }
        }
        if let Some(newest) = newest {
            self.rebind(&newest);
            self.release_shapes();
        }
        (self.history.tick, self.history.clock) = (Some(to), self.history.clock.saturating_add(to - from));
        Ok(())
    }
}

/// The placements of the levels in a delta. A body that is as its author made it then costs a few bytes.
struct Placements<'a> {
    by_slot: HashMap<u32, (LevelId, &'a Level, Placement<'a>)>,
    globals: &'a Globals,
}

impl<'a> Placements<'a> {
    fn of(levels: impl Iterator<Item = (LevelId, &'a Level)>, globals: &'a Globals) -> Self {
        let mut by_slot = HashMap::new();
        for (id, level) in levels {
            // A pack that cannot be read leaves its bodies without a placement, and those are then refused.
            let placed = level.bodies.iter().zip(level.blueprint.placements().unwrap_or_default());
            by_slot.extend(placed.map(|(body, placement)| (body.slot, (id, level, placement))));
        }
        Self { by_slot, globals }
    }

    fn body(&self, slot: u32) -> Option<Body> {
        let (id, level, placement) = self.by_slot.get(&slot)?;
        let body = level.blueprint.body(placement, *id, &self.globals.layers, self.globals.origin).ok()?;
        Some(body.born(BodyId { slot, slot_generation: 0 }))
    }
}
