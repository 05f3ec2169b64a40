//! Random walks with jumps all over a level, of which none may hang, stick or tunnel.

use anyhow::Result;
use hullpack::glam::Vec3;
use hullpack::{CharacterId, CharacterSettings, Filter, Overlap, Pack, Ray, World};

use super::{BUDGET, Run};
use crate::engine::TICK;
use crate::engine::ours::{COOKER, trust};
use crate::engine::ours_world::describe;
use crate::report::Unit;
use crate::workload::queries::Floors;
use crate::workload::{Random, file};

const WALKS: usize = 2000;
const TICKS: usize = 300;
const ME: CharacterId = CharacterId(0);
/// In m/s.
const SPEED: f32 = 5.0;

pub(super) fn on_level(run: &Run<'_>, name: &str, level: &file::Level) -> Result<()> {
    let (mut world, settings) = (World::new(), CharacterSettings::default());
    world.instantiate(&Pack::from_bytes(COOKER.cook(&describe(&level.authored))?.to_bytes(), &trust())?)?;
    // With room to take a step, so that no walk starts in a cupboard.
    let has_room =
        |&feet: &Vec3| !world.overlaps(&Overlap::new(&settings.shape, feet + Vec3::Y).with_margin(0.2), &Filter::new());
    let spots = Floors::of(&level.flattened)?;
    let starts =
        Vec::from_iter(spots.spots().take(100 * WALKS).map(|spot| spot + Vec3::Y * 0.3).filter(has_room).take(WALKS));
    world.add_character(ME, settings, Vec3::ZERO)?;
    let mut sound = 0;
    for (seed, &start) in (0..).zip(&starts) {
        world.set_character_position(ME, start)?;
        sound += u32::from(walks_soundly(&mut world, &mut Random::new(seed))? && can_leave(&mut world)?);
    }
    run.report(name, Unit::HigherIsBetter("sound walks"), sound.into(), (BUDGET, starts.len() as f64))
}

/// Whether its centre crosses no surface, and it never stays put for half a second with nothing under it.
fn walks_soundly(world: &mut World, random: &mut Random) -> Result<bool> {
    let (mut wish, mut hanging) = (Vec3::ZERO, 0);
    for tick in 0..TICKS {
        if tick % 60 == 0 {
            wish = random.heading(0.0, 0.0) * SPEED;
        }
        let before = world.character(ME)?.shape_pose().position;
        let me = world.walk_character(ME, wish, if random.between(0.0, 40.0) < 1.0 { SPEED } else { 0.0 }, TICK)?;
        let after = me.shape_pose().position;
        hanging = if me.ground().is_none() && before.distance(after) < 1e-4 { hanging + 1 } else { 0 };
        if hanging > 30 || world.blocks_ray(&Ray::between(before, after), &Filter::new()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether walking and jumping in some direction takes it 10 cm away.
fn can_leave(world: &mut World) -> Result<bool> {
    let (state, mut random) = (world.character(ME)?.state(), Random::new(0));
    for _ in 0..16 {
        let wish = random.heading(0.0, 0.0) * SPEED;
        for _ in 0..30 {
            if world.walk_character(ME, wish, SPEED, TICK)?.position().distance(state.position) > 0.1 {
                return Ok(true);
            }
        }
        world.set_character_state(ME, state)?;
    }
    Ok(false)
}
