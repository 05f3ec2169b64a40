//! Arithmetic that gives the same bits on every platform: SIMD, quaternions, poses and frames.

mod frame;
mod pose;
pub(crate) mod quat;
pub(crate) mod simd;

pub(crate) use frame::Frame;
pub use pose::{Pose, Velocity};
