//! hullpack's `World`, with its built-in backend.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hullpack::glam::Vec3;
use hullpack::{Body, BodyId, Character, CharacterId, CharacterSettings, Filter, Primitive, Shape, Transform, World};
use hullpack_cooker::{BodyDescription, Description, Geometry, ShapeDescription};

use super::ours::{CAPSULE, COOKER, OurPack, cook, open_pack, ray, sweep};
use super::{Cooked, Engine, LiveWorld, Loader, Scene, TICK, Walker, WorldEngine, answer_each};
use crate::race::Clock;
use crate::workload::queries::{Batch, Question};
use crate::workload::town::{Piece, Town};

/// A pack on disk. Opening and verifying it is part of instantiating it.
pub struct OurWorld {
    path: PathBuf,
    pieces: usize,
}

struct Live {
    world: World,
    shapes: Vec<Shape>,
    /// By placement, once it has settled.
    bodies: Vec<BodyId>,
}

impl OurWorld {
    pub fn prepare(town: &Town, path: &Path) -> Result<Self> {
        COOKER.cook(&describe(town))?.publish(path)?;
        Ok(Self { path: path.to_owned(), pieces: town.pieces.len() })
    }
}

pub fn describe(town: &Town) -> Description {
    let mut level = Description::new();
    let add = |(index, piece): (usize, &Piece)| {
        let geometry = match piece {
            Piece::Mesh(mesh) => mesh.clone().into(),
            Piece::Hull(points) => Geometry::hull(points.iter().copied()),
            &Piece::Box(half_extents) => Primitive::Box { half_extents }.into(),
        };
        level.add_shape(ShapeDescription::new(piece_name(index), geometry))
    };
    let shapes: Vec<_> = town.pieces.iter().enumerate().map(add).collect();
    for (index, placed) in town.placements.iter().enumerate() {
        let transform = Transform::from_translation(placed.position).with_rotation(placed.rotation.as_dquat());
        let shape = shapes[placed.piece as usize];
        level.add_body(BodyDescription::new(body_name(index), shape, transform.with_scale(placed.scale)));
    }
    level
}

/// Whole levels, from their description to a world.
pub struct OurLevels;

impl Engine<Town> for OurLevels {
    fn cook(&self, town: &Town, clock: Clock) -> Result<(f64, Box<dyn Cooked>)> {
        let (seconds, pack) = cook(&describe(town), 1, clock)?;
        Ok((seconds, Box::new(OurPack(pack, &OurLevels))))
    }
}

impl Loader for OurLevels {
    fn load(&self, path: &Path) -> Result<Box<dyn Scene>> {
        let mut world = World::new();
        world.instantiate(&open_pack(path)?)?;
        Ok(Box::new(Live { world, shapes: Vec::new(), bodies: Vec::new() }))
    }
}

pub fn piece_name(index: usize) -> String {
    format!("Piece{index}")
}

/// Sorts as the placements do.
fn body_name(index: usize) -> String {
    format!("Town/Body{index:07}")
}

impl WorldEngine for OurWorld {
    fn instantiate(&self) -> Result<Box<dyn LiveWorld>> {
        let pack = open_pack(&self.path)?;
        let mut world = World::new();
        world.instantiate(&pack)?;
        let shapes = (0..self.pieces).map(|index| pack.shape(&piece_name(index))).collect::<Result<_, _>>()?;
        Ok(Box::new(Live { world, shapes, bodies: Vec::new() }))
    }
}

impl LiveWorld for Live {
    fn settle(&mut self) {
        let mut bodies: Vec<_> = self.world.bodies().collect();
        bodies.sort_by_key(|body| body.name());
        self.bodies = bodies.into_iter().map(Body::id).collect();
    }

    fn swap_shapes(&mut self, swaps: &[[u32; 2]]) -> Result<()> {
        for &[placement, piece] in swaps {
            let mut candidate = self.world.candidate(self.bodies[placement as usize])?;
            candidate.set_shape(self.shapes[piece as usize].clone());
            self.world.commit(candidate)?;
        }
        Ok(())
    }

    fn add_characters(&mut self, spots: &[Vec3]) -> Result<()> {
        for (id, &spot) in (0..).zip(spots) {
            self.world.add_character(CharacterId(id), CharacterSettings::new(CAPSULE), spot)?;
        }
        Ok(())
    }

    fn walk(&mut self, wishes: &[Vec3], ticks: usize) -> Result<Vec<Walker>> {
        for _ in 0..ticks {
            self.world.step(TICK);
            for (id, &wish) in (0..).zip(wishes) {
                self.world.walk_character(CharacterId(id), wish, 0.0, TICK)?;
            }
        }
        let walker =
            |character: &Character| Walker { position: character.position(), is_grounded: character.is_grounded() };
        Ok(self.world.characters().map(walker).collect())
    }
}

impl Scene for Live {
    fn answer(&self, batch: &Batch, answers: &mut [f32]) {
        let (world, all) = (&self.world, &Filter::new());
        let distance = |hit: hullpack::BodyHit| std::hint::black_box(hit).distance;
        match batch.question {
            Question::ClosestHit => answer_each(batch, answers, |query| world.cast_ray(&ray(query), all).map(distance)),
            Question::Sweep => answer_each(batch, answers, |query| world.sweep(&sweep(query), all).map(distance)),
            Question::AnyHit | Question::Overlap => unreachable!("worlds are not asked that"),
        }
    }
}
