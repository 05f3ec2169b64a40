//! What must hold on every backend that simulates. Each backend's tests include this folder, and have a module `engine`
//! that says which backend it is.

mod characters;
pub(crate) mod dynamics;
mod groups;
pub(crate) mod joints;
mod meshes;
pub(crate) mod network;
mod rigid_characters;
pub(crate) mod seams;
mod surfaces;
mod vehicles;
