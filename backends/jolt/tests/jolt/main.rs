//! The backend and its payload, tested as a game would use them.

mod conformance;
mod engine;
mod feel;
mod payloads;
mod strain;

#[path = "../../../../tests/simulation/fixtures.rs"]
mod fixtures;
#[path = "../../../../tests/simulation/mod.rs"]
mod simulation;
