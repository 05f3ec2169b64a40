//! Instances of packs and prefabs, and reloading them.

use std::ffi::c_char;

use hullpack::ReloadReport;

use crate::handle::{Handle, HpPack, HpWorld};
use crate::memory::{self, List, Output, growing};
use crate::status::{HpStatus, guard};
use crate::values::{HpBody, HpLevel, HpTransform};

/// How many bodies a reload touched.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpReloadReport {
    pub size: u32,
    pub changed: usize,
    pub spawned: usize,
    pub removed: usize,
}
growing!(HpReloadReport through removed);

impl From<ReloadReport> for HpReloadReport {
    fn from(report: ReloadReport) -> Self {
        Self { size: 0, changed: report.commits.len(), spawned: report.spawned.len(), removed: report.removed.len() }
    }
}

/// Adds all bodies and joints of a pack's level, or none. `transform` and `level` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_instantiate(
    world: HpWorld,
    pack: HpPack,
    transform: *const HpTransform,
    level: *mut HpLevel,
) -> HpStatus {
    guard(|| {
        let (pack, transform) = (pack.get()?, memory::read_or_default(transform)?.into());
        Output::optional(level)?.give(world.write(|world| Ok(world.instantiate_with(&pack, transform)?))?.into())
    })
}

/// The same for a prefab. Its instance is a level like any other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_spawn_prefab(
    world: HpWorld,
    pack: HpPack,
    prefab: *const c_char,
    transform: *const HpTransform,
    level: *mut HpLevel,
) -> HpStatus {
    guard(|| {
        let (pack, name, transform) = (pack.get()?, memory::text(prefab)?, memory::read_or_default(transform)?.into());
        Output::optional(level)?.give(world.write(|world| Ok(world.spawn_prefab(&pack, name, transform)?))?.into())
    })
}

/// Removes what is left of an instance.
#[unsafe(no_mangle)]
pub extern "C" fn hp_level_remove(world: HpWorld, level: HpLevel) -> HpStatus {
    world.change(|world| world.remove_level(level.into()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_level_bodies(
    world: HpWorld,
    level: HpLevel,
    bodies: *mut HpBody,
    capacity: usize,
    count: *mut usize,
) -> HpStatus {
    guard(|| {
        let list = List::new(bodies, capacity, count)?;
        world.read(|world| list.give(world.bodies_of(level.into())?, |body| body.id().into()))
    })
}

/// Takes every level and prefab that came from one pack to a newer one, all at once or not at all. Bodies are matched by
/// name, and those that the author did not change keep their ids and all that the game did. `report` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_reload(
    world: HpWorld,
    older: HpPack,
    newer: HpPack,
    report: *mut HpReloadReport,
) -> HpStatus {
    guard(|| {
        let (older, newer) = (older.get()?.id(), newer.get()?);
        Output::optional(report)?.give(world.write(|world| Ok(world.reload_all(older, &newer)?))?.into())
    })
}
