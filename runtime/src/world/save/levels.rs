//! Levels in a snapshot: their records, and the section for those that are prefabs, or are turned or scaled.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use hullpack_schema::{Digest, Transform};

use super::wire::{Reader, Tag, Writer, record};
use super::{SnapshotError, malformed, require};
use crate::body::{Body, BodyId, BodyTable, LevelId};
use crate::pack::Pack;
use crate::world::level::{Blueprint, Level};

pub(super) struct SavedLevel {
    id: LevelId,
    pack: Digest,
    offset: DVec3,
    bodies: Vec<BodyId>,
}

record!(SavedLevel { id, pack, offset, bodies });

impl SavedLevel {
    pub(super) fn of((&id, Level { blueprint, bodies }): (&LevelId, &Level)) -> Self {
        Self { id, pack: blueprint.pack.id(), offset: blueprint.frame.translation, bodies: bodies.to_vec() }
    }
}

/// What a [`SavedLevel`] cannot say. A level without one is its pack's own, and is only moved.
pub(super) struct Instance {
    id: LevelId,
    prefab: Option<Arc<str>>,
    rotation: DQuat,
    scale: DVec3,
}

record!(Instance { id, prefab, rotation, scale });

impl Instance {
    pub(super) const TAG: Tag = *b"INST";

    pub(super) fn of((&id, Level { blueprint, .. }): (&LevelId, &Level)) -> Option<Self> {
        let Blueprint { pack: _, prefab, frame: Transform { translation: _, rotation, scale } } = blueprint;
        let is_needed = prefab.is_some() || !blueprint.is_upright();
        is_needed.then(|| Self { id, prefab: prefab.clone(), rotation: *rotation, scale: *scale })
    }
}

/// Finds each level's pack. That comes before the shapes, so that a missing pack is named and not one of its shapes.
pub(super) fn with_packs(saved: Vec<SavedLevel>, packs: &[Pack]) -> Result<BTreeMap<LevelId, Level>, SnapshotError> {
    let level = |SavedLevel { id, pack, offset, bodies }| {
        let pack = packs.iter().find(|known| known.id() == pack).ok_or(SnapshotError::MissingPack(pack))?;
        let blueprint = Blueprint { pack: pack.clone(), prefab: None, frame: Transform::from_translation(offset) };
        Ok((id, Level { blueprint, bodies: Vec::into(bodies) }))
    };
    saved.into_iter().map(level).collect()
}

/// Completes the levels from the rest of the snapshot, checks them against it, and tells the bodies that are pieces.
pub(super) fn complete(
    levels: &mut BTreeMap<LevelId, Level>,
    instances: Vec<Instance>,
    bodies: &mut BodyTable,
    next: u64,
) -> Result<(), SnapshotError> {
    require(next < u64::MAX / 2, "it has had too many levels")?;
    for Instance { id, prefab, rotation, scale } in instances {
        let blueprint = &mut levels.get_mut(&id).ok_or_else(|| malformed("an instance is of no level"))?.blueprint;
        let frame = Transform { rotation, scale, ..blueprint.frame };
        *blueprint = Blueprint::new(&blueprint.pack, prefab, frame).map_err(malformed)?;
    }
    let mut is_placed = vec![false; bodies.slot_count() as usize];
    for (id, level) in &*levels {
        let body_count = level.blueprint.layout().map_or(0, |layout| layout.body_count);
        require(id.0 < next && level.bodies.len() == body_count, "a level does not match its pack")?;
        level.bodies.iter().filter_map(|&id| bodies.get(id)).for_each(|body| is_placed[body.id.index()] = true);
    }
    let pieces =
        Vec::from_iter(bodies.iter().filter(|it| it.level.is_some() && !is_placed[it.id.index()]).map(Body::id));
    for id in pieces {
        bodies.get_mut(id).into_iter().for_each(|piece| piece.is_piece = true);
    }
    Ok(())
}
