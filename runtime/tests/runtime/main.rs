//! The runtime through its public API, on packs that the real cooker makes.

mod allocation;
mod characters;
mod checkpoints;
mod commits;
mod damage;
mod deltas;
mod engine;
mod joints;
mod kits;
mod layers;
mod levels;
mod mesh_versions;
mod model;
mod packs;
mod parts;
mod past;
mod pinned;
mod prefabs;
mod simplified;
mod snapshots;
mod support;
mod triggers;
#[cfg(feature = "watch")]
mod watching;
