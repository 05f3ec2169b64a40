//! What a pack holds, for an engine that wants no world of ours.

use std::ffi::c_char;

use hullpack::level::Prefab;
use hullpack::{Layer, Pack, Placement};

use crate::body::{HP_BODY_TRIGGER, HP_BODY_UNWALKABLE, MOTIONS};
use crate::handle::{Handle, HpPack, HpShape};
use crate::memory::{self, List, Output, growing};
use crate::status::{HpStatus, Result, guard};
use crate::values::{HP_NONE, HpText, HpTransform, HpVelocity, encode, join_flags};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpPackInfo {
    pub size: u32,
    /// The version of its format.
    pub format: u32,
    /// The hash of all its collision content.
    pub id: [u8; 32],
    /// The public key that signed it.
    pub signer: [u8; 32],
}

/// A body as its author placed it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpPlacement {
    pub size: u32,
    /// Any of HP_BODY_TRIGGER and HP_BODY_UNWALKABLE.
    pub flags: u32,
    pub name: HpText,
    /// A new handle, which you release.
    pub shape: HpShape,
    pub transform: HpTransform,
    pub velocity: HpVelocity,
    /// One of HP_MOTION_*.
    pub motion: u32,
    /// An index into the list of hp_pack_layers.
    pub layer: u32,
    /// Its authored mass, or 0 if that follows from its shape.
    pub mass: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpPackLayer {
    pub size: u32,
    /// A bit for each layer of the pack that this one collides with.
    pub collides_with: u32,
    pub name: HpText,
}

/// A part of a placement's compound that is not on that placement's layer.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpPartLayer {
    pub size: u32,
    /// An index into the list of hp_pack_placements.
    pub placement: u32,
    /// Its name in the list of hp_shape_parts.
    pub part: HpText,
    /// An index into the list of hp_pack_layers.
    pub layer: u32,
}
growing!(HpPartLayer through layer);
growing!(HpPackInfo through signer, HpPlacement through mass, HpPackLayer through name);

/// The prefab of a name, or none for null, which stands for the level.
pub(crate) unsafe fn find_prefab(pack: &Pack, name: *const c_char) -> Result<Option<Prefab<'_>>> {
    Ok(memory::optional_text(name)?.map(|name| pack.prefab(name)).transpose()?)
}

unsafe fn placements_of(pack: &Pack, prefab: *const c_char) -> Result<Vec<Placement<'_>>> {
    Ok(find_prefab(pack, prefab)?.map_or_else(|| pack.placements(), |prefab| prefab.placements())?)
}

fn index_of(pack: &Pack, layer: &Layer) -> u32 {
    pack.layers().iter().position(|other| other == layer).map_or(HP_NONE, |index| index as u32)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_describe(pack: HpPack, info: *mut HpPackInfo) -> HpStatus {
    guard(|| {
        let pack = pack.get()?;
        let (id, signer) = (*pack.id().as_bytes(), *pack.signer().as_bytes());
        Output::one(info)?.give(HpPackInfo { size: 0, format: pack.format(), id, signer })
    })
}

/// Checks every byte now, so that nothing in the pack can fail later.
#[unsafe(no_mangle)]
pub extern "C" fn hp_pack_verify(pack: HpPack) -> HpStatus {
    guard(|| Ok(pack.get()?.verify()?))
}

/// Gives a new handle to the shape of a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_shape(pack: HpPack, name: *const c_char, shape: *mut HpShape) -> HpStatus {
    guard(|| Output::one(shape)?.give(HpShape::new(pack.get()?.shape(memory::text(name)?)?)))
}

/// Lists the names of its prefabs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_prefabs(
    pack: HpPack,
    names: *mut HpText,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| List::new(names, capacity, count)?.give(pack.get()?.prefabs(), |prefab| prefab.name().into()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_layers(
    pack: HpPack,
    layers: *mut HpPackLayer,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        let pack = pack.get()?;
        let describe = |layer: &Layer| {
            let partners = pack.layers().iter().zip(0..u32::BITS).filter(|(other, _)| layer.collides_with(other));
            let collides_with = partners.map(|(_, index)| 1 << index).sum();
            HpPackLayer { size: 0, collides_with, name: layer.name.as_str().into() }
        };
        List::new(layers, capacity, count)?.give(pack.layers(), describe)
    })
}

/// Lists the bodies of a prefab, or of the level if `prefab` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_placements(
    pack: HpPack,
    prefab: *const c_char,
    placements: *mut HpPlacement,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        let pack = pack.get()?;
        let all = placements_of(&pack, prefab)?;
        let describe = |body: Placement<'_>| HpPlacement {
            size: 0,
            flags: join_flags([(HP_BODY_TRIGGER, body.trigger), (HP_BODY_UNWALKABLE, !body.walkable)]),
            name: body.name.into(),
            shape: HpShape::new(body.shape.clone()),
            transform: body.transform.into(),
            velocity: body.velocity().into(),
            motion: encode(body.motion, MOTIONS),
            layer: index_of(&pack, body.layer),
            mass: body.mass.unwrap_or(0.0),
        };
        List::new(placements, capacity, count)?.give(all, describe)
    })
}

/// Lists the parts that have layers of their own, among the bodies of a prefab, or of the level if `prefab` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_part_layers(
    pack: HpPack,
    prefab: *const c_char,
    parts: *mut HpPartLayer,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        let pack = pack.get()?;
        let bodies = placements_of(&pack, prefab)?;
        let all = (0..).zip(bodies).flat_map(|(placement, body)| body.part_layers().map(move |part| (placement, part)));
        List::new(parts, capacity, count)?.give(all, |(placement, (part, layer))| HpPartLayer {
            size: 0,
            placement,
            part: part.into(),
            layer: index_of(&pack, layer),
        })
    })
}
