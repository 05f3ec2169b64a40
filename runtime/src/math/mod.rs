//! Arithmetic that gives the same bits on every platform: SIMD, quaternions, poses and frames.

mod cloud;
mod frame;
pub(crate) mod polygon;
mod pose;
pub(crate) mod quat;
pub(crate) mod simd;
mod vectors;

pub(crate) use cloud::Cloud;
pub(crate) use frame::Frame;
pub use pose::{Pose, Velocity};
pub(crate) use vectors::Vectors;
