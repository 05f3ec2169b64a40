//! Cooking hulls, meshes and height fields into Jolt's own bytes.

use std::env::consts::{ARCH, OS};

use hullpack::glam::Vec3;
use hullpack::payload::{PayloadCooker, PayloadTag, PlainGeometry};

use crate::native::{self, ffi};

/// Raise it with any change to what `native/cook.cpp` writes.
const LAYOUT: u64 = 1;
const MOST_HULL_POINTS: usize = 256;
/// Jolt's height fields are square. One that is longer than this many times its width is smaller as a mesh.
const MOST_OBLONG: usize = 4;

/// Gives a cooker the payload that [`Jolt`](crate::Jolt) needs. Pass it to `Cooker::with_payload`.
#[derive(Clone, Copy, Debug)]
pub struct JoltPayload(PayloadTag);

impl JoltPayload {
    /// For the Jolt that this program is linked with, on this platform.
    pub fn new() -> Self {
        let [patch, minor, major, low_options, high_options, ..] = native::start().to_le_bytes();
        let engine = format!("jolt-{major}.{minor}.{patch}-{high_options:x}{low_options:02x}");
        Self(PayloadTag::new(&engine, LAYOUT, &format!("{ARCH}-{OS}")))
    }
}

impl Default for JoltPayload {
    fn default() -> Self {
        Self::new()
    }
}

impl PayloadCooker for JoltPayload {
    fn tag(&self) -> PayloadTag {
        self.0
    }

    fn cook(&self, geometry: &PlainGeometry) -> Result<Vec<u8>, String> {
        let mut error = String::new();
        let bytes = match geometry {
            // Jolt would leave the others out without a word.
            PlainGeometry::Hull { points, .. } if points.len() > MOST_HULL_POINTS => {
                return Err(format!(
                    "the hull has {} points, and Jolt holds {MOST_HULL_POINTS}; lower its limit",
                    points.len()
                ));
            }
            PlainGeometry::Hull { points, convex_radius, .. } => {
                ffi::cook_hull(&Vec::from_iter(points.iter().map(Vec3::to_array)), *convex_radius, &mut error)
            }
            &PlainGeometry::HeightField { samples: [columns, rows], ref size, ref heights, .. }
                if columns.max(rows) <= MOST_OBLONG * columns.min(rows) =>
            {
                ffi::cook_height_field(heights, columns as u32, size, &mut error)
            }
            _ => {
                let triangle = |(source, corners): (u32, [Vec3; 3])| (source, corners.map(Into::into));
                let (sources, corners): (Vec<_>, Vec<[[f32; 3]; 3]>) =
                    geometry.triangles().into_iter().map(triangle).unzip();
                ffi::cook_mesh(corners.as_flattened(), &sources, &mut error)
            }
        };
        if bytes.is_empty() { Err(format!("Jolt says {error:?}")) } else { Ok(bytes) }
    }
}
