//! Seeded inputs for tests.

use glam::{DQuat, DVec3, Vec3};
use hullpack_schema::Primitive;

/// Seeded geometry.
pub(crate) struct Random(fastrand::Rng);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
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
