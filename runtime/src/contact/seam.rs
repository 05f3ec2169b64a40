//! The one rule for seams, which overlaps, sweeps, characters and rigid bodies share.
//!
//! A shape that rests on one triangle also comes near the edge of the next, and the shortest way out of that edge points
//! sideways. Taken as it is, that *ghost contact* would make the shape bump on a flat floor. The edge alone cannot tell
//! a flat seam from a ridge. The other contacts can:
//!
//! ```text
//!          .-----.                             .-----.
//!         (       )                           (       )
//!          `--a--'  b                          `--a--'b
//!     --------+-----+------              ---------+--/ \------
//!
//!     b is in the plane of a: a seam      b stands above it: a ridge
//! ```
//!
//! So a contact is dropped if it does not rise above the plane of a deeper one. That plane already keeps the shape off it.

use glam::DVec3;

/// The plane of a contact, with the uncertainty of its height.
#[derive(Clone, Copy)]
pub(crate) struct ContactPlane {
    pub(crate) point: DVec3,
    /// Of unit length, towards the shape.
    pub(crate) normal: DVec3,
    /// The height, in metres, that rounding can account for.
    pub(crate) noise: f64,
    /// The slope by which the normal may be wrong, which counts for more the farther away a point is.
    pub(crate) tilt: f64,
}

impl ContactPlane {
    /// Whether a point of a shallower contact is on or below the plane.
    #[inline]
    pub(crate) fn buries(&self, point: DVec3) -> bool {
        let offset = point - self.point;
        let above = self.normal.dot(offset) - self.noise;
        above <= 0.0 || above * above <= self.tilt * self.tilt * offset.length_squared()
    }
}
