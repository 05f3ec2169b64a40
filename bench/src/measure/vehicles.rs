//! How vehicles handle on a plain, and what a crowd of cars costs on a level.

use anyhow::{Context, Result, ensure};
use hullpack::glam::{Quat, Vec3};
use hullpack::{Filter, Overlap, Pose, Primitive, Ray};

use super::{BUDGET, Entrant, OURS, Run};
use crate::engine::TICK;
use crate::engine::vehicles::{Garage, Model, OurGarage, Pedals};
use crate::report::Unit;
use crate::workload::queries::Floors;
use crate::workload::town::{Piece, Placed, Town};
use crate::workload::{Random, file, level};

const CARS: usize = 64;
/// A minute.
const TICKS: usize = 3600;

#[cfg_attr(not(feature = "jolt"), expect(unused_variables, unused_mut))]
fn garages(run: &Run<'_>, level: &Town) -> Result<Vec<Entrant<Box<dyn Garage>>>> {
    let mut garages: Vec<Entrant<Box<dyn Garage>>> = vec![(OURS, Box::new(<OurGarage>::new(level)?))];
    #[cfg(feature = "jolt")]
    if run.measure == super::Measure::VehicleJolt {
        garages[0].1 = Box::new(OurGarage::<hullpack_jolt::Jolt>::new(level)?);
    }
    #[cfg(feature = "jolt")]
    if run.options.compares_with(crate::engine::Peer::Jolt) {
        garages.push(("jolt", Box::new(crate::engine::jolt::Arena::new(level)?)));
    }
    Ok(garages)
}

/// Drives the first vehicle until its velocity passes a test, and returns the seconds that this took.
fn drive_until(garage: &mut dyn Garage, pedals: Pedals, is_done: impl Fn(Vec3) -> bool) -> Result<f64> {
    garage.drive(0, pedals)?;
    let ticks = (1..=TICKS).find(|_| (garage.step(), garage.locate(0)).1.is_ok_and(|(_, velocity)| is_done(velocity)));
    Ok(ticks.context("it never got there")? as f64 * f64::from(TICK))
}

/// The seconds to a speed from rest, the metres to stop again in neutral, and the metres across its circle when it crawls.
fn road_test(garage: &mut dyn Garage, model: Model, speed: f32, gear: Option<i8>) -> Result<[f64; 3]> {
    let floored = Pedals { throttle: 1.0, is_manual: gear.is_some(), gear: gear.unwrap_or(0), ..Pedals::default() };
    let braking = Pedals { brake: 1.0, is_manual: true, ..Pedals::default() };
    garage.add(model, Pose::at([0.0, 1.1, -300.0]))?;
    garage.drive(0, braking)?;
    (0..120).for_each(|_| garage.step());
    let seconds = drive_until(garage, floored, |velocity| velocity.z >= speed)?;
    let from = garage.locate(0)?.0.position;
    drive_until(garage, braking, |velocity| velocity.length() < 0.1)?;
    let distance = garage.locate(0)?.0.position.distance(from);

    // Jolt's idling engine lets none go much slower.
    let (steer, pace) = match model {
        Model::Car => (1.0, 4.0),
        Model::Tank => (0.5, 4.0),
        Model::Motorcycle => (1.0, 3.2),
    };
    let (mut least, mut most) = (f32::MAX, f32::MIN);
    for tick in 0..TICKS / 2 {
        let (Pose { position, .. }, velocity) = garage.locate(0)?;
        garage.drive(
            0,
            Pedals { throttle: (0.5 * (pace - velocity.length())).clamp(0.001, 1.0), steer, ..Pedals::default() },
        )?;
        garage.step();
        if tick >= 600 {
            (least, most) = (least.min(position.x), most.max(position.x));
        }
    }
    Ok([seconds, distance.into(), (most - least).into()])
}

pub(super) fn handling(run: &Run<'_>) -> Result<()> {
    let slab = Placed { rotation: Quat::IDENTITY, position: Vec3::NEG_Y, piece: 0, scale: Vec3::ONE };
    let plain = Town { pieces: vec![Piece::Box(Vec3::new(200.0, 1.0, 500.0))], placements: vec![slab] };
    for (name, model, km_h, gear) in [
        ("car", Model::Car, 100_u8, None),
        ("car in second gear", Model::Car, 100, Some(2)),
        ("tank", Model::Tank, 70, None),
        ("motorcycle", Model::Motorcycle, 100, None),
    ] {
        let test = |(peer, mut garage): Entrant<Box<dyn Garage>>| {
            Ok((
                peer,
                road_test(&mut *garage, model, f32::from(km_h) / 3.6, gear)
                    .with_context(|| format!("the {name} of {peer}"))?,
            ))
        };
        let results = garages(run, &plain)?.into_iter().map(test).collect::<Result<Vec<_>>>()?;
        let rows = [
            (format!("to {km_h} km/h"), "s"),
            (format!("stopping from {km_h} km/h"), "m"),
            ("turning circle".into(), "m"),
        ];
        for (at, (what, unit)) in rows.into_iter().enumerate().take(if gear.is_some() { 1 } else { 3 }) {
            for (peer, theirs) in &results[1..] {
                run.report(
                    &format!("{name}, {what}"),
                    Unit::LowerIsBetter(unit),
                    results[0].1[at],
                    (peer, theirs[at]),
                )?;
            }
        }
    }
    Ok(())
}

/// It wanders at up to 20 m/s, backs out of what it runs into, and is towed home if it overturns or falls off.
struct Driver {
    home: Pose,
    random: Random,
    steer: f32,
    /// For how many ticks it has stood, or while negative, has yet to reverse.
    stalled: i32,
}

impl Driver {
    /// `None` if it must be towed.
    fn decide(&mut self, tick: usize, (pose, velocity): (Pose, Vec3)) -> Option<Pedals> {
        if tick.is_multiple_of(60) {
            self.steer = self.random.between(-0.3, 0.3);
        }
        self.stalled = match self.stalled {
            ..0 => self.stalled + 1,
            60.. => -120,
            _ if velocity.length() < 1.0 => self.stalled + 1,
            _ => 0,
        };
        let (throttle, steer) =
            if self.stalled < 0 { (-1.0, 1.0) } else { ((20.0 - velocity.length()).clamp(0.01, 1.0), self.steer) };
        let is_lost = (pose.rotation * Vec3::Y).y < 0.2 || pose.position.y < self.home.position.y - 50.0;
        (!is_lost).then_some(Pedals { throttle, steer, ..Pedals::default() })
    }
}

struct Race {
    seconds: f64,
    distance: f32,
    tunnelled: usize,
    ends: Vec<Pose>,
}

/// `level` holds no cars, and judges whether one's centre has passed through a surface.
fn race(run: &Run<'_>, garage: &mut dyn Garage, level: &OurGarage, homes: &[Pose]) -> Result<Race> {
    homes.iter().try_for_each(|&home| garage.add(Model::Car, home))?;
    let driver = |(seed, &home)| Driver { home, random: Random::new(seed), steer: 0.0, stalled: 0 };
    let mut drivers = Vec::from_iter((0..).zip(homes).map(driver));
    let mut race = Race { seconds: 0.0, distance: 0.0, tunnelled: 0, ends: homes.to_vec() };
    for tick in 0..TICKS {
        for (car, driver) in drivers.iter_mut().enumerate() {
            let state @ (pose, _) = garage.locate(car)?;
            let before = std::mem::replace(&mut race.ends[car], pose).position;
            race.distance += before.distance(pose.position);
            race.tunnelled += usize::from(level.world.blocks_ray(&Ray::between(before, pose.position), &Filter::new()));
            match driver.decide(tick, state) {
                Some(pedals) => garage.drive(car, pedals)?,
                None => garage.tow(car, driver.home).map(|()| race.ends[car] = driver.home)?,
            }
        }
        race.seconds += run.clock().time(|| garage.step()).0;
    }
    Ok(race)
}

/// Level places that have room for a car, at least 8 m apart.
fn homes(level: &OurGarage, floors: &Floors) -> Vec<Pose> {
    let (mut homes, mut random, room) =
        (Vec::<Pose>::new(), Random::new(7), Primitive::Box { half_extents: [3.0, 0.6, 3.0].into() });
    for spot in floors.spots().take(200_000) {
        let has_floor = |[x, z]: [f32; 2]| {
            let above = spot + Vec3::new(x, 0.15, z);
            level.world.blocks_ray(&Ray::between(above, above - Vec3::Y * 0.3), &Filter::new())
        };
        let home = Pose::new(spot + Vec3::Y * 0.9, level::yaw(&mut random));
        if homes.len() < CARS
            && [[3.0, 3.0], [3.0, -3.0], [-3.0, 3.0], [-3.0, -3.0]].into_iter().all(has_floor)
            && !level.world.overlaps(&Overlap::new(&room, home.position), &Filter::new())
            && homes.iter().all(|other| other.position.distance(home.position) > 8.0)
        {
            homes.push(home);
        }
    }
    homes
}

pub(super) fn on_level(run: &Run<'_>, name: &str, level: &file::Level) -> Result<()> {
    let judge = OurGarage::new(&level.authored)?;
    let homes = homes(&judge, &Floors::of(&level.flattened)?);
    // A level that is too small for them all is left out.
    if homes.len() < CARS {
        return Ok(());
    }
    let names = Vec::from_iter(garages(run, &level.authored)?.into_iter().map(|(name, _)| name));
    let mut sides = Vec::from_iter((0..names.len()).map(|side| (side, Vec::new())));
    let times = run.medians(&mut sides, |(side, races)| {
        let race =
            races.push_mut(race(run, &mut *garages(run, &level.authored)?.swap_remove(*side).1, &judge, &homes)?);
        Ok(race.seconds * 1e3 / TICKS as f64)
    })?;
    let (ours, steps) = (&sides[0].1, (CARS * TICKS) as f64);
    ensure!(ours.iter().all(|race| race.ends == ours[0].ends), "two runs gave other bits");
    let clean = Unit::HigherIsBetter("steps without tunnelling");
    run.report(&format!("{name}, soundness"), clean, steps - ours[0].tunnelled as f64, (BUDGET, steps))?;
    for (side, races) in &sides[1..] {
        let (ours, theirs) = (ours[0].distance, races[0].distance);
        ensure!(
            (ours / theirs - 1.0).abs() < 0.25,
            "our cars drove {ours} m, and those of {} {theirs} m",
            names[*side]
        );
        run.report(name, Unit::MILLISECONDS, times[0], (names[*side], times[*side]))?;
    }
    Ok(())
}
