//! A `PhysicsSystem` that is stepped.

use std::ffi::c_void;

use anyhow::{Context, Result, ensure};
use hullpack::Pose;
use hullpack::glam::{Quat, Vec3};

use super::{JoltWorld, Shape, ffi};
use crate::engine::ours_match::{BETWEEN_KICKS, kick};
use crate::engine::vehicles::{Garage, Model, Pedals};
use crate::engine::{TICK, Walker};
use crate::workload::props::{Prop, Props};
use crate::workload::town::{Placed, Town};

/// A level, with room for 1,024 bodies that move.
pub struct Arena {
    pub(super) arena: *mut c_void,
    models: Vec<Model>,
}

impl Arena {
    pub fn new(level: &Town) -> Result<Self> {
        Ok(Self::of(&JoltWorld::prepare(level)?))
    }

    pub(super) fn of(JoltWorld { shapes, placements }: &JoltWorld) -> Self {
        // SAFETY: the slices are live, a town places only the pieces that it has, and bodies take their own references.
        let arena = unsafe { ffi::jolt_arena(shapes.as_ptr(), placements.as_ptr(), placements.len()) };
        Self { arena, models: Vec::new() }
    }

    fn model(&self, vehicle: usize) -> Result<Model> {
        self.models.get(vehicle).copied().context("there is no such vehicle")
    }
}

fn place(pose: Pose) -> ffi::Place {
    ffi::Place { position: pose.position, rotation: pose.rotation.to_array(), velocity: Vec3::ZERO }
}

impl Garage for Arena {
    fn add(&mut self, model: Model, pose: Pose) -> Result<()> {
        // SAFETY: the arena is live.
        unsafe { ffi::jolt_arena_add_vehicle(self.arena, model, &place(pose)) };
        self.models.push(model);
        Ok(())
    }

    fn drive(&mut self, vehicle: usize, pedals: Pedals) -> Result<()> {
        // SAFETY: the arena is live, and has that vehicle, of that model.
        self.model(vehicle).map(|model| unsafe { ffi::jolt_arena_drive(self.arena, vehicle, model, pedals) })
    }

    fn tow(&mut self, vehicle: usize, pose: Pose) -> Result<()> {
        // SAFETY: the arena is live, and has that vehicle.
        self.model(vehicle).map(|_| unsafe { ffi::jolt_arena_tow(self.arena, vehicle, &place(pose)) })
    }

    fn step(&mut self) {
        // SAFETY: the arena is live.
        unsafe { ffi::jolt_arena_step(self.arena, TICK) }
    }

    fn locate(&self, vehicle: usize) -> Result<(Pose, Vec3)> {
        let mut place = ffi::Place::default();
        // SAFETY: the arena is live, and has that vehicle.
        self.model(vehicle).map(|_| unsafe { ffi::jolt_arena_locate(self.arena, vehicle, &mut place) })?;
        Ok((Pose::new(place.position, Quat::from_array(place.rotation)), place.velocity))
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: `self` owns the arena.
        unsafe { ffi::jolt_arena_free(self.arena) }
    }
}

/// The bodies and characters of a [`Match`](crate::engine::ours_match::Match), whose state is to be saved.
pub struct JoltMatch {
    stage: Arena,
    props: u64,
    walkers: Vec<Walker>,
}

impl JoltMatch {
    pub fn new(town: &Town, props: &Props, starts: &[Vec3]) -> Result<Self> {
        let place = |&Prop { piece, position, rotation, .. }: &Prop| Placed {
            rotation,
            position,
            piece: piece as u32,
            scale: Vec3::ONE,
        };
        let loose = JoltWorld::prepare(&Town {
            pieces: props.pieces.clone(),
            placements: props.props.iter().map(place).collect(),
        })?;
        let stage = Arena::new(town)?;
        // SAFETY: the arena, the capsule and the slices are live, and bodies and characters take their own references.
        unsafe {
            ffi::jolt_arena_add_props(
                stage.arena,
                loose.shapes.as_ptr(),
                loose.placements.as_ptr(),
                loose.placements.len(),
            );
            ffi::jolt_world_add_characters(
                ffi::jolt_arena_world(stage.arena),
                Shape::capsule().0,
                starts.as_ptr(),
                starts.len(),
            );
        }
        Ok(Self { stage, props: props.props.len() as u64, walkers: vec![Walker::default(); starts.len()] })
    }

    pub fn play(&mut self, tick: u64) {
        for prop in (0..self.props).filter(|prop| (prop + tick).is_multiple_of(BETWEEN_KICKS)) {
            // SAFETY: the arena is live, and has that many props.
            unsafe { ffi::jolt_arena_kick(self.stage.arena, prop as usize, &kick(prop, tick)) }
        }
        self.stage.step();
        let wishes = vec![Vec3::X; self.walkers.len()];
        // SAFETY: the arena is live, and both slices have an item for each character.
        unsafe {
            ffi::jolt_world_walk(
                ffi::jolt_arena_world(self.stage.arena),
                wishes.as_ptr(),
                1,
                TICK,
                self.walkers.as_mut_ptr(),
            )
        }
    }

    pub fn save(&mut self) {
        // SAFETY: the arena is live.
        unsafe { ffi::jolt_arena_save(self.stage.arena) }
    }

    /// Call [`save`](Self::save) first.
    pub fn restore(&mut self) -> Result<()> {
        // SAFETY: the arena is live, and has had the same bodies since it was saved.
        ensure!(unsafe { ffi::jolt_arena_restore(self.stage.arena) }, "Jolt could not restore its state");
        Ok(())
    }
}
