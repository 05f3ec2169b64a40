//! Collision between two parry shapes, of which at least one is ours.
//!
//! Both are taken apart into convex leaves, straight from the mapping. Leaves are placed, measured and clipped in
//! `f64`, because parry's `f32` kernels are centimetres off on large triangles.

pub(crate) mod cast;
pub(crate) mod convex;
pub(crate) mod hull;
pub(crate) mod leaves;
pub(crate) mod manifolds;
mod patch;
mod polygon;
mod seams;
pub(crate) mod separation;
