//! hullpack on its Jolt backend, against plain Jolt.

use anyhow::Result;
use hullpack::{Pack, World};

use super::step::{race, scatter};
use super::{Entrant, OURS, Run};
use crate::engine::WorldEngine;
use crate::engine::dynamics::{OurStock, Simulator, Stocked, trust};
use crate::engine::jolt::{Jolt as MeshSettings, JoltStock, JoltWorld};
use crate::report::Unit;
use crate::workload::file;
use crate::workload::props::Props;

type Backend = hullpack_jolt::Jolt;

pub(super) fn step(run: &Run<'_>, name: &str, level: &file::Level) -> Result<()> {
    for (kinds, kind) in [("boxes", Props::boxes as fn(&mut _) -> _), ("hulls", Props::hulls)] {
        let (props, level) = (scatter(&level.authored, &level.flattened, kind)?, &level.authored);
        race(run, &format!("{name}, {kinds}"), &props, || {
            let ours: Entrant<Box<dyn Stocked>> = (OURS, Box::new(OurStock::<Backend>::new(level, &props)?));
            let [plain, careful] = [false, true].map(|is_careful| JoltStock::new(level, &props, is_careful));
            Ok(vec![ours, ("jolt", Box::new(plain?)), ("jolt_careful", Box::new(careful?))])
        })?;
    }
    Ok(())
}

/// From a pack's file, or from vertices in memory, to a system that holds every body.
pub(super) fn ready(run: &Run<'_>, name: &str, level: &file::Level) -> Result<()> {
    let path = run.folder.join("ready.hpk");
    std::fs::write(&path, Backend::cook(&level.authored)?)?;
    run.compare(name, Unit::MILLISECONDS, &mut [(OURS, true), ("jolt", false)], |&mut is_ours| {
        let seconds = if is_ours {
            let (seconds, world) = crate::race::Clock::Wall.time(|| -> Result<_> {
                let mut world = World::with_backend(Backend::new(), [0.0; 3]);
                world.instantiate(&Pack::open(&path, &trust())?)?;
                Ok(world)
            });
            world.map(|_| seconds)?
        } else {
            let (cooking, shapes) = JoltWorld::build(&level.authored, MeshSettings::WITH_SOURCE_INDICES, run.clock())?;
            let (placing, world) = run.clock().time(|| shapes.instantiate());
            world.map(|_| cooking + placing)?
        };
        Ok(seconds * 1e3)
    })
}
