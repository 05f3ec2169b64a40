//! The plugin in a headless app. `HULLPACK` names the cooker, unless that is installed.

mod bodies;
mod characters;
mod game;
#[cfg(feature = "gizmos")]
mod gizmos;
mod levels;
