//! What a batch of rays costs through the C ABI, against the same rays from Rust. Both write whole hits to an array.

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use hullpack::{Filter, Pack, Ray, Trust, World};
use hullpack_c::handle::{HpPack, HpWorld};
use hullpack_c::level::hp_world_instantiate;
use hullpack_c::open::{HP_OPEN_ANY_SIGNER, HpOpenOptions, hp_pack_open, hp_pack_release};
use hullpack_c::query::{HpHit, HpRay, hp_world_cast_rays};
use hullpack_c::status::{HpStatus, hp_last_error};
use hullpack_c::world::{hp_world_create, hp_world_release};

use super::{OURS, Run, thousands_a_second};
use crate::engine::ours_world::OurWorld;
use crate::report::Unit;
use crate::workload::file;
use crate::workload::queries::{Floors, Query, Question};

fn check(status: HpStatus) -> Result<()> {
    // SAFETY: the message is never null, and lasts until the next failure.
    ensure!(status == HpStatus::Ok, "{:?}", unsafe { CStr::from_ptr(hp_last_error()) });
    Ok(())
}

fn world_of(path: &CStr) -> Result<HpWorld> {
    let options =
        HpOpenOptions { size: size_of::<HpOpenOptions>() as u32, flags: HP_OPEN_ANY_SIGNER, ..Default::default() };
    let (mut pack, mut world) = (HpPack::default(), HpWorld::default());
    // SAFETY: each pointer is null, or to one value.
    unsafe {
        check(hp_pack_open(path.as_ptr(), &options, &mut pack))?;
        check(hp_world_create(null(), &mut world))?;
        check(hp_world_instantiate(world, pack, null(), null_mut()))?;
    }
    check(hp_pack_release(pack)).map(|()| world)
}

pub(super) fn rays(run: &Run<'_>, name: &str, level: &file::Level) -> Result<()> {
    let path = run.folder.join("c.hpk");
    OurWorld::prepare(&level.authored, &path)?;
    let (mut native, foreign) = (World::new(), world_of(&CString::new(path.as_os_str().as_encoded_bytes())?)?);
    native.instantiate(&Pack::open(&path, &Trust::any_signer())?)?;

    let floors = Floors::of(&level.flattened)?;
    for (kind, batch) in [("long", floors.long_rays(Question::ClosestHit)), ("probe", floors.probes())] {
        let to_c = |&Query { origin, direction, length }: &Query| {
            let size = size_of::<HpRay>() as u32;
            HpRay { size, flags: 0, origin: origin.into(), direction: direction.into(), max_distance: length }
        };
        let (rays, count) = (Vec::from_iter(batch.queries.iter().map(to_c)), batch.queries.len());
        let mut c_hits = vec![HpHit { size: size_of::<HpHit>() as u32, ..HpHit::default() }; count];
        let mut rust_hits = vec![None; count];
        let mut cast = |is_c: bool| {
            if is_c {
                // SAFETY: both arrays have `count` elements.
                return check(unsafe {
                    hp_world_cast_rays(foreign, rays.as_ptr(), count, null(), c_hits.as_mut_ptr())
                });
            }
            for (query, hit) in batch.queries.iter().zip(&mut rust_hits) {
                *hit = native
                    .cast_ray(&Ray::new(query.origin, query.direction).with_max_distance(query.length), &Filter::new());
            }
            Ok(())
        };
        let turn = |is_c: &mut bool| Ok(thousands_a_second(count, run.clock().seconds(|| cast(*is_c))?));
        run.compare(&format!("{name} {kind}"), Unit::THOUSANDS_A_SECOND, &mut [(OURS, true), ("rust", false)], turn)?;
        let theirs = c_hits.iter().map(|hit| (hit.body.id != 0).then_some(hit.distance));
        ensure!(theirs.eq(rust_hits.iter().map(|hit| hit.map(|hit| hit.distance))), "the answers do not match");
    }
    check(hp_world_release(foreign))
}
