//! Rigid bodies on a level in plain Jolt.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use hullpack::glam::Vec3;

use super::{Arena, Jolt, JoltWorld, Shape, ffi};
use crate::engine::dynamics::{SETTLING_STEPS, Simulation, Stocked};
use crate::engine::vehicles::Garage;
use crate::race::Clock;
use crate::workload::props::{Prop, Props};
use crate::workload::town::{Placed, Town};

pub struct JoltStock {
    level: JoltWorld,
    /// Whether it has two-sided triangles, edge fixing and sweeps, or its defaults.
    is_careful: bool,
    shapes: Rc<[Shape]>,
}

struct JoltSimulation {
    stage: Arena,
    shapes: Rc<[Shape]>,
    count: usize,
}

impl JoltStock {
    pub fn new(level: &Town, props: &Props, is_careful: bool) -> Result<Self> {
        let shapes = JoltWorld::prepare(&Town { pieces: props.pieces.clone(), placements: Vec::new() })?.shapes;
        Ok(Self { level: JoltWorld::build(level, Jolt::DEFAULT, Clock::Wall)?.1, is_careful, shapes })
    }
}

impl Stocked for JoltStock {
    fn start(&self) -> Result<Box<dyn Simulation>> {
        let mut stage = Arena::of(&self.level);
        if self.is_careful {
            // SAFETY: the arena is live.
            unsafe { ffi::jolt_arena_take_care(stage.arena) };
        }
        (0..SETTLING_STEPS).for_each(|_| stage.step());
        Ok(Box::new(JoltSimulation { stage, shapes: self.shapes.clone(), count: 0 }))
    }
}

impl Simulation for JoltSimulation {
    fn spawn(&mut self, &Prop { piece, position, rotation, linear, angular }: &Prop) -> Result<()> {
        ensure!(piece < self.shapes.len() && self.count < 1024, "the arena has no such shape, or no room");
        let placed = Placed { rotation, position, piece: piece as u32, scale: Vec3::ONE };
        // SAFETY: the arena is live and has room, the shape exists, and the body takes its own reference.
        unsafe { ffi::jolt_arena_throw(self.stage.arena, self.shapes.as_ptr(), &placed, &[linear, angular]) };
        self.count += 1;
        Ok(())
    }

    fn remove(&mut self) -> Result<()> {
        self.count = self.count.checked_sub(1).context("there is no prop")?;
        // SAFETY: the arena is live, and has a prop.
        unsafe { ffi::jolt_arena_remove_prop(self.stage.arena) };
        Ok(())
    }

    fn step(&mut self) {
        self.stage.step();
    }

    fn places(&self) -> Vec<Vec3> {
        let mut places = vec![Vec3::ZERO; self.count];
        // SAFETY: the arena is live, and there is a place for each of its props.
        unsafe { ffi::jolt_arena_places(self.stage.arena, places.as_mut_ptr()) };
        places
    }
}
