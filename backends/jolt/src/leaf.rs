//! One piece of a shape as the C++ side takes it, and as that reads it back.

use hullpack::backend::{Mismatch, ObservedGeometry, ObservedShape, Piece};
use hullpack::glam::Vec3;
use hullpack::{Bounds, Digest, Pose, Primitive, Transform};

use crate::native::ffi::{Kind, Leaf};

/// As much of an artifact's hash as the user data of Jolt's shape holds.
pub(crate) fn prefix(artifact: Digest) -> u64 {
    u64::from_le_bytes(*artifact.as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

pub(crate) fn of(piece: &Piece) -> Leaf {
    let (primitive, transform) = piece.primitive().unwrap_or((Primitive::Empty, piece.transform));
    let (kind, given): (_, &[f32]) = match primitive {
        Primitive::Sphere { radius } => (Kind::Sphere, &[radius]),
        Primitive::Box { half_extents } => (Kind::Box, &half_extents.to_array()),
        Primitive::Capsule { radius, half_height } => (Kind::Capsule, &[radius, half_height]),
        Primitive::TaperedCapsule { top_radius, bottom_radius, half_height } => {
            (Kind::TaperedCapsule, &[top_radius, bottom_radius, half_height])
        }
        Primitive::Cylinder { radius, half_height } => (Kind::Cylinder, &[radius, half_height]),
        Primitive::TaperedCylinder { top_radius, bottom_radius, half_height } => {
            (Kind::TaperedCylinder, &[top_radius, bottom_radius, half_height])
        }
        Primitive::Triangle { points: [a, b, c] } => (Kind::Triangle, &[a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z]),
        Primitive::Plane { normal } => (Kind::Plane, &normal.to_array()),
        _ => (Kind::Cooked, &[]),
    };
    let Transform { translation, rotation, scale } = transform;
    Leaf {
        kind,
        numbers: std::array::from_fn(|at| given.get(at).copied().unwrap_or(0.0)),
        pose: Pose::new(translation.as_vec3(), rotation.as_quat()).into(),
        scale: scale.as_vec3().into(),
        artifact: 0,
    }
}

/// `artifact` is the whole hash of what the leaf should have been restored from.
pub(crate) fn observe(leaf: &Leaf, artifact: Option<Digest>) -> Result<ObservedShape, Mismatch> {
    let ([a, b, c, ..], vector) = (leaf.numbers, |at: usize| Vec3::from_slice(&leaf.numbers[3 * at..]));
    let placed = |geometry| Ok(ObservedShape::new(geometry, Pose::from(leaf.pose).with_scale(leaf.scale)));
    placed(ObservedGeometry::Primitive(match leaf.kind {
        Kind::Sphere => Primitive::Sphere { radius: a },
        Kind::Box => Primitive::Box { half_extents: vector(0) },
        Kind::Capsule => Primitive::Capsule { radius: a, half_height: b },
        Kind::TaperedCapsule => Primitive::TaperedCapsule { top_radius: a, bottom_radius: b, half_height: c },
        Kind::Cylinder => Primitive::Cylinder { radius: a, half_height: b },
        Kind::TaperedCylinder => Primitive::TaperedCylinder { top_radius: a, bottom_radius: b, half_height: c },
        Kind::Triangle => Primitive::Triangle { points: [0, 1, 2].map(vector) },
        Kind::Plane => Primitive::Plane { normal: vector(0) },
        _ => {
            let artifact = artifact.filter(|&artifact| prefix(artifact) == leaf.artifact).ok_or(Mismatch::Shape)?;
            return placed(ObservedGeometry::Cooked(artifact, Bounds::new(vector(0), vector(1))));
        }
    }))
}
