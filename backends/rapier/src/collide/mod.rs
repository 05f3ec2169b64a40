//! Collision between two parry shapes, of which at least one is ours.
//!
//! Both are taken apart into convex leaves, straight from the mapping. Leaves are placed and clipped in `f64`; parry's
//! `f32` GJK only ever sees the part of a leaf that is near the other one.

pub(crate) mod cast;
pub(crate) mod convex;
pub(crate) mod hull;
pub(crate) mod leaves;
pub(crate) mod manifolds;
mod patch;
mod polygon;
mod seams;
pub(crate) mod separation;
