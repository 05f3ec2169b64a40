//! Each thing of a world as one *record* of bytes, which the state hash sums up and a delta patches.
//!
//! What changes often comes first, and what varies in length comes last, so that a change leaves most bytes in place.

use std::sync::Arc;

use hullpack_schema::{Digest, Layer};

use super::dynamics::SavedJoint;
use super::wire::{Reader, Writer};
use super::{LayerUse, SnapshotError, checked_layers, malformed, require};
use crate::body::{Body, BodyId, BodyState, LayerId, Layers};
use crate::character::{Character, CharacterId, ContactState, Ground};
use crate::joint::Joint;
use crate::pack::Pack;
use crate::shape::Shape;
use crate::world::WorldError;
use crate::world::journal::Globals;
use crate::world::level::{Blueprint, Level};

pub(super) trait Record {
    fn put_record(&self, out: &mut Writer);

    /// The record alone, in a writer whose memory is used again.
    fn record<'a>(&self, scratch: &'a mut Writer) -> &'a [u8] {
        scratch.bytes.clear();
        self.put_record(scratch);
        &scratch.bytes
    }
}

/// All but its slot and its shape.
impl Record for Body {
    fn put_record(&self, out: &mut Writer) {
        let Self {
            id,
            name,
            level,
            state,
            pose,
            velocity,
            generation,
            geometry_generation,
            is_disabled,
            is_piece,
            teleports: _,
        } = self;
        let BodyState { shape: _, scale, material, layer, motion, trigger, walkable, mass, tuning, part_layers } =
            state;
        out.put(pose).put(velocity).put(generation).put(geometry_generation).put(&id.slot_generation);
        out.put(scale).put(layer).put(motion).put(&[*trigger, *walkable, *is_disabled, *is_piece]);
        out.put(level).put(name).put(mass).put(tuning).put(material);
        out.counted(|out| part_layers.iter().map(|(part, layer)| _ = out.put(part).put(&layer)).count());
    }
}

pub(super) fn take_body(
    input: &mut Reader<'_>,
    slot: u32,
    shape: Shape,
    layers: &Layers,
) -> Result<Body, SnapshotError> {
    let (pose, velocity, generation, geometry_generation) =
        (input.take()?, input.take()?, input.take()?, input.take()?);
    let (id, scale, layer, motion) =
        (BodyId { slot, slot_generation: input.take()? }, input.take()?, input.take()?, input.take()?);
    let [trigger, walkable, is_disabled, is_piece] = input.take()?;
    let (level, name, mass, tuning, material) =
        (input.take()?, input.take()?, input.take()?, input.take()?, input.take()?);
    let part_layers = input.take::<Vec<(Arc<str>, LayerId)>>()?.into_iter().collect();
    let state = BodyState { shape, scale, material, layer, motion, trigger, walkable, mass, tuning, part_layers };
    let mut body = Body {
        id,
        name,
        level,
        state,
        pose,
        velocity,
        generation,
        geometry_generation,
        is_disabled,
        is_piece,
        teleports: 0,
    };
    body.validate(layers).map_err(|fault| malformed(WorldError::of_fault(&body, fault)))?;
    Ok(body)
}

/// What its next moves and the next step depend on. Its other contacts are found anew by each move.
impl Record for Character {
    fn put_record(&self, out: &mut Writer) {
        out.put(&self.position()).put(&self.velocity).put(&self.momentum).put(&self.is_crushed);
        out.put(&self.inner_body).put(&self.shape).put(&self.state.ground);
    }
}

pub(super) fn take_character(input: &mut Reader<'_>, id: CharacterId) -> Result<Character, SnapshotError> {
    let (position, velocity, momentum, is_crushed) = (input.take()?, input.take()?, input.take()?, input.take()?);
    let (inner_body, shape, ground): (_, _, Option<Ground>) = (input.take()?, input.take()?, input.take()?);
    let contacts = ground.iter().map(|ground| ground.contact).collect();
    let standing = Character::at_rest(id, shape, ContactState { position, contacts, ground, is_crowded: false });
    let character = Character { velocity, momentum, is_crushed, inner_body, ..standing };
    character.state().check().map_err(malformed)?;
    Ok(character)
}

impl Record for Joint {
    fn put_record(&self, out: &mut Writer) {
        out.put(&SavedJoint::of(self));
    }
}

impl Record for Level {
    fn put_record(&self, out: &mut Writer) {
        let Self { blueprint: Blueprint { pack, prefab, frame }, bodies } = self;
        out.put(&pack.id()).put(frame).put(prefab);
        // Ids mostly follow one another, so each is stored as the zigzag of its step from the last.
        bodies.iter().fold(0_u64, |last, id| {
            let step = id.to_bits().wrapping_sub(last).cast_signed();
            out.put_varint((step << 1 ^ step >> 63).cast_unsigned());
            id.to_bits()
        });
    }
}

pub(super) fn take_level(input: &mut Reader<'_>, packs: &[Pack]) -> Result<Level, SnapshotError> {
    let (id, frame, prefab): (Digest, _, _) = (input.take()?, input.take()?, input.take()?);
    let pack = packs.iter().find(|pack| pack.id() == id).ok_or(SnapshotError::MissingPack(id))?;
    let (blueprint, mut last) = (Blueprint::new(pack, prefab, frame).map_err(malformed)?, 0_u64);
    let next_id = |_| {
        let zigzag: u64 = input.varint()?;
        last = last.wrapping_add(zigzag >> 1 ^ (zigzag & 1).wrapping_neg());
        Ok(BodyId::from_bits(last))
    };
    let count = blueprint.layout().map_or(0, |layout| layout.body_count);
    Ok(Level { blueprint, bodies: (0..count).map(next_id).collect::<Result<_, SnapshotError>>()? })
}

impl Record for Globals {
    fn put_record(&self, out: &mut Writer) {
        let Self { origin, layers, slot_count, issued_joints, next_level } = self;
        out.put(slot_count).put(issued_joints).put(next_level).put(origin).put(&LayerUse::of(layers));
        out.put_all(layers.slots().map(|(_, layer)| layer));
    }
}

pub(super) fn take_globals(input: &mut Reader<'_>) -> Result<Globals, SnapshotError> {
    let (slot_count, issued_joints, next_level, origin): (_, u64, u64, _) =
        (input.take()?, input.take()?, input.take()?, input.take()?);
    require(issued_joints.max(next_level) < u64::MAX / 2, "it has had too many joints or levels")?;
    let layer_use: LayerUse = input.take()?;
    let mut layers = checked_layers(&input.take::<Vec<Layer>>()?)?;
    layer_use.apply(&mut layers)?;
    Ok(Globals { origin, layers, slot_count, issued_joints, next_level })
}

/// A vacant id.
impl Record for BodyId {
    fn put_record(&self, out: &mut Writer) {
        out.put(self);
    }
}
