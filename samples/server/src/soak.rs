//! Characters and vehicles that wander as fast as the machine goes, and a check on every step that they take.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fastrand::Rng;
use hullpack::backend::{AnyBackend, QueryOnly};
use hullpack::{CharacterId, CharacterSettings, Digest, Filter, Ray, World};
use serde_json::json;

use crate::engine::{Engine, Simulation, warn_of_fallbacks};
use crate::game::walk;
use crate::level::{Level, origin_for};
use crate::report;
use crate::spawn::Spawner;
use crate::tick::TICK;
use crate::traffic::{Driver, Tally};
use crate::wander::Wanderer;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    level: Level,
    /// How many characters
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u64).range(1..))]
    bots: u64,
    /// How many cars, motorcycles and tanks. With any, a physics engine moves the level's rigid bodies too
    #[arg(long, default_value_t = 0)]
    vehicles: u64,
    /// The physics engine [default: rapier if there are vehicles, and otherwise none]
    #[arg(long, value_enum)]
    backend: Option<Engine>,
    /// How many ticks, of 1/60 s each
    #[arg(long, default_value_t = 3600, value_parser = clap::value_parser!(u64).range(1..))]
    ticks: u64,
    /// The same seed gives the same run
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let pack = options.level.open()?;
    let mut world = match options.backend.or((options.vehicles > 0).then_some(Engine::Rapier)) {
        Some(engine) => engine.world_for(&pack)?,
        None => World::with_backend(AnyBackend::new(QueryOnly::default()), origin_for(&pack)?),
    };
    let level = world.instantiate(&pack)?;
    warn_of_fallbacks(&world);
    let (spawner, mut random) = (Spawner::new(&world, level)?, Rng::with_seed(options.seed));
    let file = || options.level.pack.display().to_string();
    let spot = |world: &Simulation, random: &mut Rng| spawner.spot(world, random).with_context(file);
    let (mut drivers, mut traffic) = (Vec::new(), Tally::default());
    for number in 0..options.vehicles {
        drivers.push(Driver::new(&mut world, &spawner, number, random.fork()).with_context(file)?);
    }
    let mut bots = Vec::new();
    for id in (0..options.bots).map(CharacterId) {
        world.add_character(id, CharacterSettings::default(), spot(&world, &mut random)?)?;
        bots.push((id, Wanderer::new(random.fork())));
    }

    // Whoever is run over has not found a hole in the level.
    let fleet = Vec::from_iter(world.vehicles().map(|(chassis, _)| chassis));
    let (mut steps, mut tunnelled, mut grounded, mut dropped_again, mut time) = (0_u64, 0, 0_u64, 0, Duration::ZERO);
    for _ in 0..options.ticks {
        world.step(TICK);
        drivers.iter_mut().try_for_each(|driver| driver.tick(&mut world, &spawner, &mut traffic)).with_context(file)?;
        for (id, wanderer) in &mut bots {
            let (before, input, start) =
                (world.character(*id)?.shape_pose().position, wanderer.input(), Instant::now());
            let character = walk(&mut world, *id, &input)?;
            time += start.elapsed();
            let after = character.shape_pose().position;
            steps += 1;
            grounded += u64::from(character.is_grounded());
            tunnelled += u64::from(world.blocks_ray(&Ray::between(before, after), &Filter::new().excluding(&fleet)));
            if spawner.has_fallen_off(after) {
                dropped_again += 1;
                world.set_character_position(*id, spot(&world, &mut random)?)?;
            }
        }
    }
    report(&json!({
        "steps": steps,
        "tunnelled": tunnelled,
        "grounded_share": grounded as f64 / steps as f64,
        "dropped_again": dropped_again,
        "micros_per_step": time.as_secs_f64() * 1e6 / steps as f64,
        "vehicles": traffic,
        "state_hash": Digest::of(&world.snapshot()).to_string(),
    }));
    Ok(())
}
