//! hullpack and its peers, behind common traits. Calls take whole batches, so no side pays for the indirection.

pub mod dynamics;
#[cfg(feature = "embree")]
pub mod embree;
#[cfg(feature = "jolt")]
pub mod jolt;
pub mod ours;
pub mod ours_match;
pub mod ours_world;
pub mod parry;
pub mod rapier;
pub mod vehicles;

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use hullpack::glam::Vec3;

use crate::race::Clock;
use crate::workload::queries::{Batch, MISS, Query};

/// A library to compare with.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Peer {
    Jolt,
    Parry,
    Rapier,
    Embree,
}

impl Peer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Jolt => "jolt",
            Self::Parry => "parry",
            Self::Rapier => "rapier",
            Self::Embree => "embree",
        }
    }

    pub fn is_built(self) -> bool {
        match self {
            Self::Jolt => cfg!(feature = "jolt"),
            Self::Embree => cfg!(feature = "embree"),
            Self::Parry | Self::Rapier => true,
        }
    }
}

/// Geometry that is ready for queries.
pub trait Scene {
    /// Writes one answer for each query.
    fn answer(&self, batch: &Batch, answers: &mut [f32]);
}

/// One library's way with a level, as one mesh or as a town, under one choice of settings.
pub trait Engine<Source>: Loader {
    /// Cooks it on one thread. Returns the seconds that took, not counting copies of the input, and the result.
    fn cook(&self, source: &Source, clock: Clock) -> Result<(f64, Box<dyn Cooked>)>;
}

pub trait Loader {
    /// Opens what [`Cooked::save`] wrote, on one thread.
    fn load(&self, path: &Path) -> Result<Box<dyn Scene>>;
}

pub trait Cooked {
    fn save(&self, path: &Path) -> Result<()>;

    /// Makes it ready for queries as a game would have it, by way of a file at `path` if it needs one.
    fn into_scene(self: Box<Self>, path: &Path) -> Result<Box<dyn Scene>>;
}

/// One library's way with a [`Town`](crate::workload::town::Town), whose shapes it has already cooked.
pub trait WorldEngine {
    /// Places every piece in a new world, which is then ready for queries.
    fn instantiate(&self) -> Result<Box<dyn LiveWorld>>;
}

pub trait LiveWorld: Scene {
    /// Does, untimed, whatever a game would do once or in its first frames to speed up what follows.
    fn settle(&mut self);

    /// Gives placements other pieces, one at a time, so that queries would see each change at once.
    fn swap_shapes(&mut self, swaps: &[[u32; 2]]) -> Result<()>;

    /// Adds upright capsules with their feet at some spots. They climb steps and stick to the floor.
    fn add_characters(&mut self, spots: &[Vec3]) -> Result<()>;

    /// Has each character walk at its velocity under gravity, one tick after another, and says where they end.
    fn walk(&mut self, wishes: &[Vec3], ticks: usize) -> Result<Vec<Walker>>;
}

/// A character. The shim for Jolt shares this layout.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Walker {
    pub position: Vec3,
    pub is_grounded: bool,
}

/// In seconds.
pub const TICK: f32 = 1.0 / 60.0;

/// The loop of every [`Scene`] that is written in Rust.
#[inline]
fn answer_each(batch: &Batch, answers: &mut [f32], mut ask: impl FnMut(&Query) -> Option<f32>) {
    for (query, answer) in batch.queries.iter().zip(answers) {
        *answer = ask(query).unwrap_or(MISS);
    }
}
