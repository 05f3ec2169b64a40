//! Exact tests between two simple shapes.
//!
//! Kernels are pure, allocate nothing, work in `f64` and bound their iterations. Given NaN they answer nonsense or
//! nothing, and never panic.

pub(crate) mod point;
pub(crate) mod ray;
#[cfg(test)]
pub(crate) mod testing;
