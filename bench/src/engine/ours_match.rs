//! A match in full swing: characters that run about a town, among props that never come to rest.

use anyhow::Result;
use hullpack::glam::Vec3;
use hullpack::{BodyId, CharacterId, CharacterSettings, Motion, NewBody, Pack, Velocity, World};
use hullpack_rapier::Rapier;

use super::TICK;
use super::ours::{COOKER, trust};
use super::ours_world::{describe, piece_name};
use crate::workload::Random;
use crate::workload::props::Props;
use crate::workload::town::Town;

/// Each prop is kicked once in so many ticks, which is too often for it to fall asleep.
pub const BETWEEN_KICKS: u64 = 40;

pub struct Match {
    pub world: World<Rapier>,
    props: Vec<BodyId>,
    characters: u64,
}

impl Match {
    pub fn new(town: &Town, props: &Props, starts: &[Vec3]) -> Result<Self> {
        let pack =
            |town: &Town| Ok::<_, anyhow::Error>(Pack::from_bytes(COOKER.cook(&describe(town))?.to_bytes(), &trust())?);
        let mut world = World::with_backend(Rapier::new().with_scenery_on_demand(), [0.0; 3]);
        world.instantiate(&pack(town)?)?;
        let shapes = pack(&Town { pieces: props.pieces.clone(), placements: Vec::new() })?;
        let mut ids = Vec::new();
        for prop in &props.props {
            let body =
                NewBody::new(shapes.shape(&piece_name(prop.piece))?).at(prop.position).with_rotation(prop.rotation);
            ids.push(world.spawn(body.with_motion(Motion::Dynamic))?);
        }
        for (id, &start) in (0..).zip(starts) {
            world.add_character(CharacterId(id), CharacterSettings::default().with_inner_body(true), start)?;
        }
        Ok(Self { world, props: ids, characters: starts.len() as u64 })
    }

    /// The same tick always has the same inputs.
    pub fn play(&mut self, tick: u64) -> Result<()> {
        for (number, &prop) in
            (0..).zip(&self.props).filter(|(number, _)| (number + tick).is_multiple_of(BETWEEN_KICKS))
        {
            self.world.set_velocity(prop, Velocity::new(kick(number, tick), Vec3::ZERO))?;
        }
        self.world.step(TICK);
        for id in 0..self.characters {
            // To and fro, so that they stay in a small town.
            let way = Random::new(id + tick / 120 * 1000).heading(0.0, 0.0) * if tick % 120 < 60 { 5.0 } else { -5.0 };
            self.world.walk_character(CharacterId(id), way, 0.0, TICK)?;
        }
        Ok(())
    }
}

pub fn kick(prop: u64, tick: u64) -> Vec3 {
    Random::new(prop << 32 | tick).heading(0.0, 0.0) * 2.0 + Vec3::Y * 0.5
}
