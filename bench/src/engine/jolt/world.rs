//! Jolt's `PhysicsSystem`.

use std::ffi::c_void;
use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, ensure};
use hullpack::glam::Vec3;

use super::{Jolt, Shape, c_path, ffi};
use crate::engine::{Cooked, Engine, LiveWorld, Loader, Scene, TICK, Walker, WorldEngine};
use crate::race::Clock;
use crate::workload::queries::{Batch, Question};
use crate::workload::town::{Piece, Placed, Town};

/// Shapes that are already built, and where they go.
pub struct JoltWorld {
    pub(super) shapes: Rc<[Shape]>,
    pub(super) placements: Vec<Placed>,
}

struct System {
    system: *mut c_void,
    characters: usize,
    shapes: Rc<[Shape]>,
}

impl JoltWorld {
    pub fn prepare(town: &Town) -> Result<Self> {
        Ok(Self::build(town, Jolt::QUICKEST_QUERIES, Clock::Wall)?.1)
    }

    /// Also gives the seconds that its shapes took to build.
    pub fn build(town: &Town, settings: Jolt, clock: Clock) -> Result<(f64, Self)> {
        let mut total = 0.0;
        let mut build = |piece: &Piece| {
            let (seconds, shape) = match piece {
                Piece::Mesh(mesh) => settings.mesh(mesh, clock).map(|(seconds, shape)| (seconds, Ok(shape)))?,
                Piece::Hull(points) => clock.time(|| Shape::hull(points)),
                // SAFETY: the reference is live.
                Piece::Box(half_extents) => clock.time(|| Shape::new(|| unsafe { ffi::jolt_box(half_extents) })),
            };
            total += seconds;
            shape
        };
        let shapes = town.pieces.iter().map(&mut build).collect::<Result<_>>()?;
        Ok((total, Self { shapes, placements: town.placements.clone() }))
    }
}

/// Whole levels, whose meshes have these settings.
pub struct JoltLevels(pub Jolt);

impl Engine<Town> for JoltLevels {
    fn cook(&self, town: &Town, clock: Clock) -> Result<(f64, Box<dyn Cooked>)> {
        let (seconds, world) = JoltWorld::build(town, self.0, clock)?;
        Ok((seconds, Box::new(world)))
    }
}

impl Loader for JoltLevels {
    fn load(&self, path: &Path) -> Result<Box<dyn Scene>> {
        // SAFETY: the string is live, and names a file that Jolt wrote in this run.
        let system = unsafe { ffi::jolt_load_level(c_path(path)?.as_ptr()) };
        ensure!(!system.is_null(), "Jolt could not read {}", path.display());
        Ok(Box::new(System { system, characters: 0, shapes: Rc::default() }))
    }
}

impl Cooked for JoltWorld {
    fn save(&self, path: &Path) -> Result<()> {
        let (Self { shapes, placements }, name) = (self, c_path(path)?);
        // SAFETY: the slices and the string are live.
        let is_saved = unsafe {
            ffi::jolt_save_level(shapes.as_ptr(), shapes.len(), placements.as_ptr(), placements.len(), name.as_ptr())
        };
        ensure!(is_saved, "Jolt could not write {}", path.display());
        Ok(())
    }

    fn into_scene(self: Box<Self>, _: &Path) -> Result<Box<dyn Scene>> {
        let mut world = self.instantiate()?;
        world.settle();
        Ok(world)
    }
}

impl WorldEngine for JoltWorld {
    fn instantiate(&self) -> Result<Box<dyn LiveWorld>> {
        // SAFETY: the slices are live, and a town places only the pieces that it has.
        let system = unsafe { ffi::jolt_world(self.shapes.as_ptr(), self.placements.as_ptr(), self.placements.len()) };
        Ok(Box::new(System { system, characters: 0, shapes: self.shapes.clone() }))
    }
}

impl LiveWorld for System {
    fn settle(&mut self) {
        // SAFETY: the system is live.
        unsafe { ffi::jolt_world_optimize(self.system) }
    }

    fn swap_shapes(&mut self, swaps: &[[u32; 2]]) -> Result<()> {
        // SAFETY: the system and the slices are live, and the swaps come from the town that it was made of.
        unsafe { ffi::jolt_world_swap_shapes(self.system, self.shapes.as_ptr(), swaps.as_ptr(), swaps.len()) };
        Ok(())
    }

    fn add_characters(&mut self, spots: &[Vec3]) -> Result<()> {
        // SAFETY: the system, the capsule and the slice are live, and the characters take their own references.
        unsafe { ffi::jolt_world_add_characters(self.system, Shape::capsule().0, spots.as_ptr(), spots.len()) };
        self.characters += spots.len();
        Ok(())
    }

    fn walk(&mut self, wishes: &[Vec3], ticks: usize) -> Result<Vec<Walker>> {
        ensure!(ticks == 0 || wishes.len() == self.characters, "each character needs a velocity");
        let mut walkers = vec![Walker::default(); self.characters];
        // SAFETY: the system is live, and each slice that it reads or writes has an item for each character.
        unsafe { ffi::jolt_world_walk(self.system, wishes.as_ptr(), ticks, TICK, walkers.as_mut_ptr()) };
        Ok(walkers)
    }
}

impl Scene for System {
    fn answer(&self, batch: &Batch, answers: &mut [f32]) {
        let (queries, count) = (batch.queries.as_ptr(), batch.queries.len().min(answers.len()));
        let (answers, capsule) = (answers.as_mut_ptr(), Shape::capsule());
        // SAFETY: the system and the capsule outlive the calls, and both slices hold `count` items.
        unsafe {
            match batch.question {
                Question::ClosestHit => ffi::jolt_world_closest_hits(self.system, queries, count, answers),
                Question::Sweep => ffi::jolt_world_sweeps(self.system, capsule.0, queries, count, answers),
                Question::AnyHit | Question::Overlap => unreachable!("worlds are not asked that"),
            }
        }
    }
}

impl Drop for System {
    fn drop(&mut self) {
        // SAFETY: `self` owns the system.
        unsafe { ffi::jolt_world_free(self.system) }
    }
}
