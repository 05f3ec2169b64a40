//! Worlds of many placed pieces: filling them, changing them and querying them.

use anyhow::Result;

use super::{Entrant, OURS, Run, queries, thousands_a_second};
use crate::engine::ours_world::OurWorld;
use crate::engine::rapier::Rapier;
use crate::engine::{LiveWorld, Peer, Scene, WorldEngine};
use crate::race::Clock;
use crate::report::Unit;
use crate::workload::queries::{Batch, Floors, Question};
use crate::workload::town::Town;

const TOWN: &str = "town_20k";
const PLACEMENTS: usize = 20_000;

pub(super) fn instantiate(run: &Run<'_>) -> Result<()> {
    run.compare("town_100k", Unit::MILLISECONDS, &mut engines(run, &Town::generate(100_000))?, |engine| {
        Ok(Clock::Wall.seconds(|| engine.instantiate())? * 1e3)
    })
}

pub(super) fn commits(run: &Run<'_>) -> Result<()> {
    let town = Town::generate(PLACEMENTS);
    let mut worlds: Vec<_> = worlds(run, &town)?.into_iter().map(|(name, world)| (name, (world, 0))).collect();
    run.compare(TOWN, Unit::THOUSANDS_A_SECOND, &mut worlds, |(world, round)| {
        let swaps = town.swaps(*round);
        *round += 1;
        Ok(thousands_a_second(swaps.len(), run.clock().seconds(|| world.swap_shapes(&swaps))?))
    })
}

pub(super) fn rays(run: &Run<'_>) -> Result<()> {
    let town = Town::generate(PLACEMENTS);
    query(run, TOWN, &town, &Floors::of(&town.ground())?.long_rays(Question::ClosestHit))
}

pub(super) fn sweeps(run: &Run<'_>) -> Result<()> {
    let town = Town::generate(PLACEMENTS);
    let referee = Rapier::prepare(&town)?.colliders();
    query(run, TOWN, &town, &Floors::of(&town.ground())?.sweeps(5.0, |at| referee.is_clear(at))?)
}

fn query(run: &Run<'_>, workload: &str, town: &Town, batch: &Batch) -> Result<()> {
    let worlds = worlds(run, town)?;
    let mut scenes: Vec<_> = worlds.iter().map(|(name, world)| (*name, world.as_ref() as &dyn Scene)).collect();
    queries::compare(run, workload, batch, &mut scenes)
}

pub(super) fn worlds(run: &Run<'_>, town: &Town) -> Result<Vec<Entrant<Box<dyn LiveWorld>>>> {
    let bring_to_life = |(name, engine): Entrant<Box<dyn WorldEngine>>| {
        let mut world = engine.instantiate()?;
        world.settle();
        Ok((name, world))
    };
    engines(run, town)?.into_iter().map(bring_to_life).collect()
}

fn engines(run: &Run<'_>, town: &Town) -> Result<Vec<Entrant<Box<dyn WorldEngine>>>> {
    let mut engines: Vec<Entrant<Box<dyn WorldEngine>>> =
        vec![(OURS, Box::new(OurWorld::prepare(town, &run.folder.join("town.hpk"))?))];
    #[cfg(feature = "jolt")]
    if run.options.compares_with(Peer::Jolt) {
        engines.push(("jolt", Box::new(crate::engine::jolt::JoltWorld::prepare(town)?)));
    }
    if run.options.compares_with(Peer::Rapier) {
        engines.push(("rapier", Box::new(Rapier::prepare(town)?)));
    }
    Ok(engines)
}
