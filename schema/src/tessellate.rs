//! Primitives as triangles, for drawing them and for turning them into hulls.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, Vec3};

use crate::Primitive;

/// A closed surface of outward-facing triangles whose vertices lie on a primitive.
#[derive(Clone, Debug, Default)]
pub struct Tessellation {
    /// The corners.
    pub vertices: Vec<Vec3>,
    /// Indices into `vertices`, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

/// Tessellates a primitive with `segments` edges around each circle. Planes and the empty shape give nothing.
pub fn tessellate(primitive: &Primitive, segments: u32) -> Tessellation {
    let segments = segments.max(3);
    if let Some((top, bottom, half_height)) = primitive.as_balls() {
        return revolve(balls_profile(top, bottom, half_height, segments), segments);
    }
    if let Some((top, bottom, half_height)) = primitive.as_discs() {
        return revolve(
            vec![(0.0, -half_height), (bottom, -half_height), (top, half_height), (0.0, half_height)],
            segments,
        );
    }
    match *primitive {
        Primitive::Box { half_extents } => cuboid(half_extents),
        Primitive::Triangle { points } => Tessellation { vertices: points.to_vec(), triangles: vec![[0, 1, 2]] },
        _ => Tessellation::default(),
    }
}

fn cuboid(half_extents: Vec3) -> Tessellation {
    let corner = |index: u32| Vec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Tessellation {
        vertices: (0..8).map(|index| corner(index) * half_extents).collect(),
        triangles: faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
    }
}

/// The outline of the hull of two balls, as (radius, height) from the bottom pole to the top one.
fn balls_profile(top: f64, bottom: f64, half_height: f64, segments: u32) -> Vec<(f64, f64)> {
    let lean = if top == bottom { 0.0 } else { ((bottom - top) / (2.0 * half_height)).clamp(-1.0, 1.0) };
    let seam = libm::asin(lean);
    let mut profile = Vec::new();
    for (center, radius, from, to) in [(-half_height, bottom, -FRAC_PI_2, seam), (half_height, top, seam, FRAC_PI_2)] {
        let steps = ((to - from) / TAU * f64::from(segments)).ceil() as u32;
        if steps == 0 {
            continue; // This ball lies inside the other.
        }
        for step in 0..=steps {
            let (sin, cos) = libm::sincos(from + (to - from) * f64::from(step) / f64::from(steps));
            profile.push((if cos < 1e-12 { 0.0 } else { radius * cos }, center + radius * sin));
        }
    }
    profile
}

fn revolve(mut profile: Vec<(f64, f64)>, segments: u32) -> Tessellation {
    profile.dedup();
    let mut surface = Tessellation::default();
    let mut below = None;
    for (radius, height) in profile {
        let (first, count) = (surface.vertices.len() as u32, if radius == 0.0 { 1 } else { segments });
        surface.vertices.extend((0..count).map(|step| {
            let (sin, cos) = libm::sincos(TAU * f64::from(step) / f64::from(segments));
            DVec3::new(radius * sin, height, radius * cos).as_vec3()
        }));
        if let Some((low_first, low_count)) = below.replace((first, count)) {
            let (low, high) = (|step: u32| low_first + step % low_count, |step: u32| first + step % count);
            let band = (0..segments).flat_map(|s| [[low(s), low(s + 1), high(s + 1)], [high(s + 1), high(s), low(s)]]);
            surface.triangles.extend(band.filter(|[a, b, _]| a != b));
        }
    }
    surface
}
