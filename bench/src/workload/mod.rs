//! What is measured: geometry and queries, as plain values that every engine gets alike.

pub mod awkward;
pub mod file;
pub mod glb;
pub mod level;
pub mod props;
pub mod queries;
pub mod solids;
pub mod town;

use std::f32::consts::TAU;

use hullpack::glam::{Affine3A, Vec3};
use hullpack_cooker::TriangleMesh;

/// Seeded random numbers.
pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    pub fn in_box(&mut self, low: [f32; 3], high: [f32; 3]) -> Vec3 {
        Vec3::from_array(std::array::from_fn(|axis| self.between(low[axis], high[axis])))
    }

    pub fn angle(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    /// A unit vector of any heading, which rises by between `low` and `high` for each metre along the ground.
    pub fn heading(&mut self, low: f32, high: f32) -> Vec3 {
        let (sin, cos) = libm::sincosf(self.angle());
        Vec3::new(cos, self.between(low, high), sin).normalize()
    }
}

/// Adds a placed copy of `piece` to `mesh`.
pub fn append(mesh: &mut TriangleMesh, piece: &TriangleMesh, placement: Affine3A) {
    let base = mesh.vertices.len() as u32;
    mesh.vertices.extend(piece.vertices.iter().map(|&vertex| placement.transform_point3(vertex)));
    mesh.triangles.extend(piece.triangles.iter().map(|triangle| triangle.map(|index| base + index)));
}

pub fn corners(mesh: &TriangleMesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.vertices[index as usize]))
}

/// Indexes triangles, sharing equal corners.
pub fn weld(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> TriangleMesh {
    let mut mesh = TriangleMesh::default();
    let mut indices = std::collections::HashMap::new();
    for corners in triangles {
        mesh.triangles.push(corners.map(|corner| {
            *indices.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                mesh.vertices.push(corner);
                mesh.vertices.len() as u32 - 1
            })
        }));
    }
    mesh
}
