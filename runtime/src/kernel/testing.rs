//! Seeded inputs for tests.

use glam::{DQuat, DVec3, Vec3};
use hullpack_schema::Primitive;

/// A SplitMix64 stream.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((bits ^ bits >> 31) as f64 / u64::MAX as f64)
    }

    /// A point in the cube of that half extent.
    pub(crate) fn point(&mut self, reach: f64) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.between(-reach, reach)))
    }

    pub(crate) fn direction(&mut self) -> DVec3 {
        self.point(1.0).normalize()
    }

    pub(crate) fn rotation(&mut self) -> DQuat {
        DQuat::from_vec4(self.point(1.0).extend(self.between(-1.0, 1.0))).normalize()
    }
}

/// Every kind of bounded solid, with the degenerate forms of each.
pub(crate) const SOLIDS: [Primitive; 10] = [
    Primitive::Sphere { radius: 0.75 },
    Primitive::Box { half_extents: Vec3::new(0.5, 1.0, 0.25) },
    Primitive::Capsule { radius: 0.3, half_height: 0.6 },
    Primitive::TaperedCapsule { top_radius: 0.2, bottom_radius: 0.6, half_height: 0.5 },
    Primitive::TaperedCapsule { top_radius: 0.5, bottom_radius: 0.0, half_height: 0.5 },
    Primitive::TaperedCapsule { top_radius: 1.0, bottom_radius: 0.25, half_height: 0.25 },
    Primitive::Cylinder { radius: 0.5, half_height: 0.75 },
    Primitive::TaperedCylinder { top_radius: 0.9, bottom_radius: 0.3, half_height: 0.4 },
    Primitive::TaperedCylinder { top_radius: 0.0, bottom_radius: 0.5, half_height: 1.0 },
    Primitive::TaperedCylinder { top_radius: 1.0, bottom_radius: 0.0, half_height: 0.25 },
];
