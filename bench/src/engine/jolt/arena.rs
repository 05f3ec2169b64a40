//! A `PhysicsSystem` that is stepped.

use std::ffi::c_void;

use anyhow::{Result, ensure};
use hullpack::glam::Vec3;

use super::{JoltWorld, Shape, ffi};
use crate::engine::ours_match::{BETWEEN_KICKS, kick};
use crate::engine::{TICK, Walker};
use crate::workload::props::{Prop, Props};
use crate::workload::town::{Placed, Town};

/// A level, with room for 1,024 bodies that move.
pub(super) struct Arena(pub(super) *mut c_void);

impl Arena {
    pub(super) fn new(level: &Town) -> Result<Self> {
        let JoltWorld { shapes, placements } = JoltWorld::prepare(level)?;
        // SAFETY: the slices are live, a town places only the pieces that it has, and bodies take their own references.
        Ok(Self(unsafe { ffi::jolt_arena(shapes.as_ptr(), placements.as_ptr(), placements.len()) }))
    }

    pub(super) fn step(&mut self, seconds: f32) {
        // SAFETY: the arena is live.
        unsafe { ffi::jolt_arena_step(self.0, seconds) }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: `self` owns the arena.
        unsafe { ffi::jolt_arena_free(self.0) }
    }
}

/// The bodies and characters of a [`Match`](crate::engine::ours_match::Match), whose state is to be saved.
pub struct JoltMatch {
    arena: Arena,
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
        let arena = Arena::new(town)?;
        // SAFETY: the arena, the capsule and the slices are live, and bodies and characters take their own references.
        unsafe {
            ffi::jolt_arena_add_props(
                arena.0,
                loose.shapes.as_ptr(),
                loose.placements.as_ptr(),
                loose.placements.len(),
            );
            ffi::jolt_world_add_characters(
                ffi::jolt_arena_world(arena.0),
                Shape::capsule().0,
                starts.as_ptr(),
                starts.len(),
            );
        }
        Ok(Self { arena, props: props.props.len() as u64, walkers: vec![Walker::default(); starts.len()] })
    }

    pub fn play(&mut self, tick: u64) {
        for prop in (0..self.props).filter(|prop| (prop + tick).is_multiple_of(BETWEEN_KICKS)) {
            // SAFETY: the arena is live, and has that many props.
            unsafe { ffi::jolt_arena_kick(self.arena.0, prop as usize, &kick(prop, tick)) }
        }
        self.arena.step(TICK);
        let wishes = vec![Vec3::X; self.walkers.len()];
        // SAFETY: the arena is live, and both slices have an item for each character.
        unsafe {
            ffi::jolt_world_walk(
                ffi::jolt_arena_world(self.arena.0),
                wishes.as_ptr(),
                1,
                TICK,
                self.walkers.as_mut_ptr(),
            )
        }
    }

    pub fn save(&mut self) {
        // SAFETY: the arena is live.
        unsafe { ffi::jolt_arena_save(self.arena.0) }
    }

    /// Call [`save`](Self::save) first.
    pub fn restore(&mut self) -> Result<()> {
        // SAFETY: the arena is live, and has had the same bodies since it was saved.
        ensure!(unsafe { ffi::jolt_arena_restore(self.arena.0) }, "Jolt could not restore its state");
        Ok(())
    }
}
