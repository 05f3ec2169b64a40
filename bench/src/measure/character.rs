//! Characters that walk about the seeded level.

use anyhow::{Result, ensure};
use hullpack::glam::Vec3;

use super::{Run, thousands_a_second, world};
use crate::engine::parry;
use crate::report::Unit;
use crate::workload::queries::Floors;
use crate::workload::town::Town;
use crate::workload::{Random, level};

const CHARACTERS: usize = 256;
const TICKS: usize = 60;
/// In m/s.
const SPEED: f32 = 5.0;

pub(super) fn measure(run: &Run<'_>) -> Result<()> {
    let mesh = level::generate(1);
    let clear = Floors::of(&mesh)?.sweeps(0.0, parry::clearance_in(&mesh)?)?.queries;
    let spots: Vec<_> = clear.iter().take(CHARACTERS).map(|query| query.origin - 0.8 * Vec3::Y).collect();
    let mut crowds = world::worlds(run, &Town::of_one_mesh(mesh))?;
    let mut reference = None;
    for (name, crowd) in &mut crowds {
        crowd.add_characters(&spots)?;
        crowd.walk(&[Vec3::ZERO; CHARACTERS], TICKS)?;
        // They need not take the same paths, but a side that hovers or stands still would have less to do.
        let (start, end) = (crowd.walk(&[], 0)?, crowd.walk(&wishes(0), TICKS)?);
        let distance: f32 = start.iter().zip(&end).map(|(start, end)| start.position.distance(end.position)).sum();
        let grounded = end.iter().filter(|walker| walker.is_grounded).count();
        let ours = *reference.get_or_insert(distance);
        ensure!((distance / ours - 1.0).abs() < 0.1, "our characters walked {ours} m, and {name}'s {distance} m");
        ensure!(grounded * 10 > CHARACTERS * 9, "only {grounded} of {name}'s characters are on the ground");
    }
    let mut crowds: Vec<_> = crowds.into_iter().map(|(name, crowd)| (name, (crowd, 0))).collect();
    run.compare(level::NAME, Unit::THOUSANDS_A_SECOND, &mut crowds, |(crowd, round)| {
        *round += 1;
        let wishes = wishes(*round);
        Ok(thousands_a_second(CHARACTERS * TICKS, run.clock().seconds(|| crowd.walk(&wishes, TICKS))?))
    })
}

fn wishes(round: u64) -> Vec<Vec3> {
    let mut random = Random::new(100 + round);
    (0..CHARACTERS).map(|_| random.heading(0.0, 0.0) * SPEED).collect()
}
