//! hullpack for C, and for every language that can call it. `include/hullpack.h` is generated from this crate.
//!
//! Every function has one condition for safety: a pointer is null, or points to as many values as the call says, and
//! a text ends in a zero. Nothing else that a caller does wrong can do more than give an error.

#![expect(clippy::missing_safety_doc, unsafe_op_in_unsafe_fn, reason = "the condition above serves for all")]

pub mod annotations;
pub mod body;
pub mod character;
pub mod commit;
pub mod geometry;
pub mod handle;
pub mod level;
mod memory;
pub mod open;
pub mod pack;
pub mod query;
pub mod shape;
pub mod status;
pub mod step;
pub mod values;
pub mod world;
