//! The backend and its shapes, tested as a game would use them.

mod conformance;
mod depot;
mod engine;
mod own_api;
mod own_world;
mod world;

#[path = "../../../../tests/simulation/fixtures.rs"]
mod fixtures;
#[path = "../../../../tests/simulation/mod.rs"]
mod simulation;
