//! Steps of rigid bodies, through hullpack and in plain Rapier.

use anyhow::{Result, ensure};
use hullpack::glam::Vec3;
use hullpack::{Filter, Pack, World};
use hullpack_cooker::TriangleMesh;

use super::{Entrant, Measure, OURS, Run};
use crate::engine::dynamics::{OurStock, PlainStock, Simulation, Stocked};
use crate::engine::ours::{COOKER, trust};
use crate::engine::ours_world::describe;
use crate::report::Unit;
use crate::workload::props::{Props, REACH};
use crate::workload::queries::Floors;
use crate::workload::town::{Piece, Town};
use crate::workload::{Random, file};

const STEPS: usize = 180;
const TOWN: &str = "town_20k";

/// `step_boxes`, `step_hulls` or `step_first`, on one file.
pub(super) fn on_level(run: &Run<'_>, name: &str, level: &file::Level) -> Result<()> {
    compare(run, name, &level.authored, &level.flattened)
}

/// The same, on the seeded town.
pub(super) fn on_town(run: &Run<'_>) -> Result<()> {
    let town = Town::generate(20_000);
    compare(run, TOWN, &town, &town.ground())
}

fn compare(run: &Run<'_>, name: &str, level: &Town, floors: &TriangleMesh) -> Result<()> {
    let props = scatter(level, floors, if run.measure == Measure::StepBoxes { Props::boxes } else { Props::hulls })?;
    race(run, name, &props, || entrants(level, &props))
}

/// Ours comes first.
pub(super) fn race(
    run: &Run<'_>,
    name: &str,
    props: &Props,
    entrants: impl Fn() -> Result<Vec<Entrant<Box<dyn Stocked>>>>,
) -> Result<()> {
    // A level that is too small for them all is left out.
    if props.props.len() < 1000 {
        return Ok(());
    }
    let steps = if run.measure == Measure::StepFirst { 1 } else { STEPS };
    let mut drops = Vec::new();
    run.compare(name, Unit::MILLISECONDS, &mut entrants()?, |stock| {
        let mut simulation = stock.start()?;
        props.props.iter().try_for_each(|prop| simulation.spawn(prop))?;
        let seconds = run.clock().time(|| (0..steps).for_each(|_| simulation.step())).0;
        drops.push(median_drop(props, &*simulation));
        Ok(seconds * 1e3 / steps as f64)
    })?;
    ensure!(drops.iter().all(|drop| (drop - drops[0]).abs() < 0.5), "the props fell by {drops:?} m");
    Ok(())
}

/// What a step costs among 100,000 static bodies, without and with one prop that comes and one that goes.
pub(super) fn churn(run: &Run<'_>) -> Result<()> {
    let town = Town::generate(100_000);
    let props = scatter(&town, &town.ground(), Props::boxes)?;
    let start = |(name, stock): Entrant<Box<dyn Stocked>>| {
        let mut simulation = stock.start()?;
        props.props[..100].iter().try_for_each(|prop| simulation.spawn(prop))?;
        Ok((name, simulation))
    };
    let mut simulations = entrants(&town, &props)?.into_iter().map(start).collect::<Result<Vec<_>>>()?;
    for (workload, spawns, removes) in [
        ("town_100k, still", false, false),
        ("town_100k, spawn", true, false),
        ("town_100k, spawn and removal", true, true),
    ] {
        let mut spare = props.props[100..].iter().cycle();
        run.compare(workload, Unit::MILLISECONDS, &mut simulations, |simulation| {
            let tick = |_| {
                if removes {
                    simulation.remove()?;
                }
                spare.next().filter(|_| spawns).map(|prop| simulation.spawn(prop)).transpose()?;
                simulation.step();
                Ok(())
            };
            Ok(run.clock().seconds(|| (0..4).try_for_each(tick))? * 1e3 / 4.0)
        })?;
    }
    Ok(())
}

pub(super) fn scatter(level: &Town, floors: &TriangleMesh, kind: fn(&mut Random) -> Piece) -> Result<Props> {
    let mut world = World::new();
    world.instantiate(&Pack::from_bytes(COOKER.cook(&describe(level))?.to_bytes(), &trust())?)?;
    let has_room = |at: Vec3| world.distance(at, REACH, &Filter::new()).is_none();
    Ok(Props::scatter(kind, Floors::of(floors)?.spots().take(20_000), has_room))
}

fn entrants(level: &Town, props: &Props) -> Result<Vec<Entrant<Box<dyn Stocked>>>> {
    Ok(vec![
        (OURS, Box::new(OurStock::<hullpack_rapier::Rapier>::new(level, props)?)),
        ("rapier", Box::new(PlainStock::new(level, props)?)),
    ])
}

/// Paths differ from the first bounce on, so this is what shows that both sides did the same work.
fn median_drop(props: &Props, simulation: &dyn Simulation) -> f32 {
    let mut drops: Vec<_> =
        props.props.iter().zip(simulation.places()).map(|(from, to)| from.position.y - to.y).collect();
    drops.sort_by(f32::total_cmp);
    drops[drops.len() / 2]
}
