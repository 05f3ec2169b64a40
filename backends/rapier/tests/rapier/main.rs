//! The backend and its shapes, tested as a game would use them.

mod characters;
mod conformance;
mod depot;
mod dynamics;
mod fixtures;
mod groups;
mod joints;
mod network;
mod own_world;
mod rigid_characters;
mod seams;
mod vehicles;
mod world;
