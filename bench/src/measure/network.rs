//! Rolling a match back, and shooting into its past.

use anyhow::{Result, ensure};
use hullpack::glam::Vec3;
use hullpack::{Filter, Ray};

use super::step::scatter;
use super::{OURS, Run, thousands_a_second};
use crate::engine::ours_match::Match;
#[cfg(feature = "jolt")]
use crate::engine::{Peer, jolt::JoltMatch};
use crate::report::Unit;
use crate::workload::Random;
use crate::workload::props::Props;
use crate::workload::town::Town;

const CHARACTERS: usize = 64;
const PROPS: usize = 200;
const REPLAYED: u64 = 8;
/// So many rollbacks are timed in each round.
const REPEATS: u64 = 15;
/// The ticks before anything is timed, in which the piles of props topple.
const WARM_UP: u64 = 120;

/// A town, its props, and where its characters start.
fn stage(statics: usize) -> Result<(Town, Props, Vec<Vec3>)> {
    let town = Town::generate(statics);
    let mut props = scatter(&town, &town.ground(), Props::boxes)?;
    let starts =
        props.props.split_off(PROPS).into_iter().step_by(4).take(CHARACTERS).map(|prop| prop.position).collect();
    Ok((town, props, starts))
}

/// How a side goes through the same eight ticks.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// Once, in a world that has never had a checkpoint.
    Straight,
    /// Twice, with a rewind between. The rewind and the second time count.
    Rewinding,
    /// As that, and it also takes a checkpoint before each tick, as a game that may have to go back again does.
    Checkpointing,
}

/// Takes a match eight ticks on, and returns the seconds that count.
fn advance(run: &Run<'_>, game: &mut Match, way: Way, first: u64) -> Result<f64> {
    let mut ticks = first..first + REPLAYED;
    if way == Way::Straight {
        return run.clock().seconds(|| ticks.try_for_each(|tick| game.play(tick)));
    }
    let play = |game: &mut Match| {
        let mut checkpoints = Vec::new();
        for tick in ticks.clone() {
            checkpoints.extend((way == Way::Checkpointing).then(|| game.world.checkpoint()).transpose()?);
            game.play(tick)?;
        }
        Ok::<_, anyhow::Error>(checkpoints)
    };
    let (start, abandoned) = (game.world.checkpoint()?, play(game)?);
    run.clock().seconds(|| {
        game.world.rewind(&start)?;
        drop(abandoned);
        play(game)
    })
}

pub(super) fn rollback(run: &Run<'_>) -> Result<()> {
    for (name, statics) in [("town_100", 100), ("town_100k", 100_000)] {
        let (town, props, starts) = stage(statics)?;
        let mut sides = Vec::new();
        for way in [Way::Straight, Way::Rewinding, Way::Checkpointing] {
            let mut game = Match::new(&town, &props, &starts)?;
            (0..WARM_UP).try_for_each(|tick| game.play(tick))?;
            sides.push((game, way, WARM_UP));
        }
        let times = run.medians(&mut sides, |(game, way, tick)| {
            let eight_ticks = |_| advance(run, game, *way, std::mem::replace(tick, *tick + REPLAYED));
            Ok((0..REPEATS).map(eight_ticks).sum::<Result<f64>>()? * 1e3 / REPEATS as f64)
        })?;
        let hashes = Vec::from_iter(sides.iter_mut().map(|(game, ..)| game.world.state_hash()));
        ensure!(hashes.iter().all(|&hash| hash == hashes[0]), "a replay gave other bits");
        run.report(name, Unit::MILLISECONDS, times[1], ("ticks_alone", times[0]))?;
        run.report(
            &format!("{name}, a checkpoint each tick"),
            Unit::MILLISECONDS,
            times[2],
            ("ticks_alone", times[0]),
        )?;

        #[cfg(feature = "jolt")]
        if run.options.compares_with(Peer::Jolt) {
            let (game, _, tick) = sides.swap_remove(1);
            save_and_restore(run, name, (game, tick), JoltMatch::new(&town, &props, &starts)?)?;
        }
    }
    Ok(())
}

/// One checkpoint and one rewind over a tick, against Jolt's `SaveState` and `RestoreState`.
#[cfg(feature = "jolt")]
fn save_and_restore(run: &Run<'_>, name: &str, (mut game, tick): (Match, u64), mut jolt: JoltMatch) -> Result<()> {
    let clock = run.clock();
    (0..WARM_UP).for_each(|tick| jolt.play(tick));
    let mut ours = || {
        let (saving, checkpoint) = clock.time(|| game.world.checkpoint());
        game.play(tick)?;
        Ok(saving + clock.seconds(|| Ok(game.world.rewind(&checkpoint?)?))?)
    };
    let mut theirs = || {
        let saving = clock.time(|| jolt.save()).0;
        jolt.play(WARM_UP);
        Ok(saving + clock.seconds(|| jolt.restore())?)
    };
    let mut sides: [(_, &mut dyn FnMut() -> Result<f64>); 2] = [(OURS, &mut ours), ("jolt", &mut theirs)];
    run.compare(&format!("{name}, save and restore"), Unit::MILLISECONDS, &mut sides, |once| {
        Ok((0..REPEATS).map(|_| once()).sum::<Result<f64>>()? * 1e3 / REPEATS as f64)
    })
}

/// Each ray is a shot from one character, at another or past it, and asks about a time of its own.
pub(super) fn past_ray(run: &Run<'_>) -> Result<()> {
    const RAYS: usize = 50_000;
    for (name, statics) in [("town_100", 100), ("town_20k", 20_000)] {
        let (town, props, starts) = stage(statics)?;
        let (mut game, mut random) = (Match::new(&town, &props, &starts)?, Random::new(6));
        for tick in 0..=WARM_UP {
            game.play(tick)?;
            game.world.record_tick(tick);
        }
        let (world, filter) = (&game.world, Filter::new());
        let eyes = Vec::from_iter(world.characters().map(|character| character.position() + Vec3::Y * 1.6));
        let shots = Vec::from_iter((0..RAYS).map(|index| {
            let [from, target] =
                [index, index + 1 + index / CHARACTERS % (CHARACTERS - 1)].map(|at| eyes[at % CHARACTERS]);
            let way = (target + random.in_box([-1.0; 3], [1.0, 0.0, 1.0]) - from).normalize();
            let age = random.between(1.0, 30.0);
            (Ray::new(from + way, way).with_max_distance(500.0), WARM_UP - age.ceil() as u64, age.fract())
        }));
        let mut hits = [0; 2];
        run.compare(name, Unit::THOUSANDS_A_SECOND, &mut [(OURS, true), ("live_ray", false)], |&mut is_past| {
            let cast = |(ray, tick, fraction): &(Ray, u64, f32)| match is_past {
                true => world.between(*tick, *fraction).is_ok_and(|past| past.cast_ray(ray, &filter).is_some()),
                false => world.cast_ray(ray, &filter).is_some(),
            };
            let (seconds, count) = run.clock().time(|| shots.iter().filter(|shot| cast(shot)).count());
            hits[usize::from(is_past)] = count;
            Ok(thousands_a_second(RAYS, seconds))
        })?;
        ensure!(hits[0].abs_diff(hits[1]) < RAYS / 10, "{} live rays hit, and {} past ones", hits[0], hits[1]);
    }
    Ok(())
}
