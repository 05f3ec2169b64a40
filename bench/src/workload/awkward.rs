//! Meshes of a million triangles that turn naive cookers quadratic.

use hullpack::glam::Vec3;
use hullpack_cooker::TriangleMesh;

use super::{Random, corners};

const TRIANGLES: usize = 1_000_000;

/// The same triangles, with three vertices of their own each.
pub fn unindexed(mesh: &TriangleMesh) -> TriangleMesh {
    soup(corners(mesh))
}

/// A cone, whose every triangle has its own copy of the tip.
pub fn coincident_vertices() -> TriangleMesh {
    let rim = |step: usize| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * step as f64 / TRIANGLES as f64);
        Vec3::new(sin as f32, 0.0, cos as f32) * 500.0
    };
    soup((0..TRIANGLES).map(|step| [Vec3::Y * 100.0, rim(step), rim(step + 1)]))
}

/// Needles 1 cm wide, which run right across 1 km in all directions.
pub fn long_thin_triangles() -> TriangleMesh {
    let mut random = Random::new(5);
    soup((0..TRIANGLES).map(|_| {
        let (middle, reach) = (random.in_box([-50.0; 3], [50.0; 3]), random.heading(-0.2, 0.2) * 500.0);
        [middle - reach, middle + reach, middle + reach + Vec3::Y * 0.01]
    }))
}

fn soup(triangles: impl Iterator<Item = [Vec3; 3]>) -> TriangleMesh {
    let vertices: Vec<_> = triangles.flatten().collect();
    let triangles: Vec<_> = (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    TriangleMesh::new(vertices, triangles)
}
