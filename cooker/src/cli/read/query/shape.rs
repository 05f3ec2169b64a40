//! The convex kinds of `.shapes.json`.

use serde::Deserialize;

use crate::{Geometry, Primitive};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Written {
    Sphere { radius: f32 },
    Box { half_extents: [f32; 3] },
    Capsule { radius: f32, half_height: f32 },
    Cylinder { radius: f32, half_height: f32 },
    TaperedCapsule { top_radius: f32, bottom_radius: f32, half_height: f32 },
    TaperedCylinder { top_radius: f32, bottom_radius: f32, half_height: f32 },
    Triangle { points: [[f32; 3]; 3] },
    Hull { points: Vec<[f32; 3]> },
}

pub(super) fn geometry_from_json(value: serde_json::Value) -> Result<Geometry, String> {
    Ok(Geometry::Primitive(match serde_json::from_value(value).map_err(|error| error.to_string())? {
        Written::Sphere { radius } => Primitive::Sphere { radius },
        Written::Box { half_extents } => Primitive::Box { half_extents: half_extents.into() },
        Written::Capsule { radius, half_height } => Primitive::Capsule { radius, half_height },
        Written::Cylinder { radius, half_height } => Primitive::Cylinder { radius, half_height },
        Written::TaperedCapsule { top_radius, bottom_radius, half_height } => {
            Primitive::TaperedCapsule { top_radius, bottom_radius, half_height }
        }
        Written::TaperedCylinder { top_radius, bottom_radius, half_height } => {
            Primitive::TaperedCylinder { top_radius, bottom_radius, half_height }
        }
        Written::Triangle { points } => Primitive::Triangle { points: points.map(Into::into) },
        Written::Hull { points } => return Ok(Geometry::hull(points)),
    }))
}
