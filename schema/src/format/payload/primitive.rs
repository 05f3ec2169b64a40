//! The payload of a primitive: its numbers, in the order of its fields.

use glam::Vec3;
use rend::f32_le;

use crate::format::artifact::{self, PayloadTag, Summary};
use crate::format::{AlignedBytes, FormatError, bytes};
use crate::{Primitive, ShapeKind};

/// The numbers that describe a primitive, given its kind.
pub fn numbers(primitive: &Primitive) -> Vec<f32> {
    match *primitive {
        Primitive::Empty => vec![],
        Primitive::Sphere { radius } => vec![radius],
        Primitive::Box { half_extents: vector } | Primitive::Plane { normal: vector } => vector.to_array().to_vec(),
        Primitive::Capsule { radius, half_height } | Primitive::Cylinder { radius, half_height } => {
            vec![radius, half_height]
        }
        Primitive::TaperedCapsule { top_radius, bottom_radius, half_height }
        | Primitive::TaperedCylinder { top_radius, bottom_radius, half_height } => {
            vec![top_radius, bottom_radius, half_height]
        }
        Primitive::Triangle { points } => points.iter().flat_map(Vec3::to_array).collect(),
    }
}

/// The artifact of a valid primitive.
pub fn write(primitive: &Primitive) -> AlignedBytes {
    let summary = Summary { kind: primitive.kind(), bounds: primitive.bounds(), mass: primitive.mass_properties() };
    artifact::write(&summary, PayloadTag::portable(), |out| {
        numbers(primitive).into_iter().for_each(|number| out.push(&bytes::store([number])));
    })
}

/// Reads and checks the payload of a primitive.
pub fn read(kind: ShapeKind, payload: &[u8]) -> Result<Primitive, FormatError> {
    let numbers: Vec<f32> = bytes::table::<f32_le>(payload)?.iter().take(10).map(f32::from).collect();
    from_numbers(kind, &numbers).ok_or(FormatError::Malformed("a primitive has invalid dimensions"))
}

/// The valid primitive that has these [`numbers`], if there is one.
pub fn from_numbers(kind: ShapeKind, numbers: &[f32]) -> Option<Primitive> {
    let primitive = match (kind, numbers) {
        (ShapeKind::Empty, []) => Primitive::Empty,
        (ShapeKind::Sphere, &[radius]) => Primitive::Sphere { radius },
        (ShapeKind::Box, &[x, y, z]) => Primitive::Box { half_extents: Vec3::new(x, y, z) },
        (ShapeKind::Plane, &[x, y, z]) => Primitive::Plane { normal: Vec3::new(x, y, z) },
        (ShapeKind::Capsule, &[radius, half_height]) => Primitive::Capsule { radius, half_height },
        (ShapeKind::Cylinder, &[radius, half_height]) => Primitive::Cylinder { radius, half_height },
        (ShapeKind::TaperedCapsule, &[top_radius, bottom_radius, half_height]) => {
            Primitive::TaperedCapsule { top_radius, bottom_radius, half_height }
        }
        (ShapeKind::TaperedCylinder, &[top_radius, bottom_radius, half_height]) => {
            Primitive::TaperedCylinder { top_radius, bottom_radius, half_height }
        }
        (ShapeKind::Triangle, all) if all.len() == 9 => {
            Primitive::Triangle { points: [0, 3, 6].map(|first| Vec3::from_slice(&all[first..])) }
        }
        _ => return None,
    };
    primitive.validate().ok().map(|()| primitive)
}
