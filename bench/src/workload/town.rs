//! A level as games build them: many placements of a few shapes.

use hullpack::glam::{Affine3A, Quat, Vec2, Vec3};
use hullpack_cooker::TriangleMesh;

use super::level::yaw;
use super::{Random, append, solids};

#[derive(Clone)]
pub enum Piece {
    Mesh(TriangleMesh),
    Hull(Vec<Vec3>),
    /// With its half extents.
    Box(Vec3),
}

/// The shim for Jolt shares this layout.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Placed {
    pub rotation: Quat,
    pub position: Vec3,
    /// An index into [`Town::pieces`].
    pub piece: u32,
    /// One, but in files. Rapier is not given those.
    pub scale: Vec3,
}

pub struct Town {
    pub pieces: Vec<Piece>,
    pub placements: Vec<Placed>,
}

impl Town {
    /// The index of the ground tile. All other pieces are props.
    const TILE: u32 = 0;
    const TILE_SIDE: f32 = 16.0;

    /// So many placements of 41 shapes. One in eight is a tile of bumpy ground, and the others stand on those.
    pub fn generate(count: usize) -> Self {
        let mut random = Random::new(4);
        // Level along the edges, so that tiles meet.
        let bumps = |at: Vec2| 0.2 * (1.0 - (at * 2.0 / Self::TILE_SIDE).powf(2.0)).element_product();
        let mut pieces = vec![Piece::Mesh(solids::ground(8, Self::TILE_SIDE, bumps))];
        let mut heights = vec![0.0];
        for _ in 0..8 {
            let mut add = |smallest, largest, make: fn(Vec3, &mut Random) -> Piece| {
                let half_size = random.in_box(smallest, largest);
                pieces.push(make(half_size, &mut random));
                heights.push(0.9 * half_size.y);
            };
            add([0.25; 3], [1.5; 3], |size, _| Piece::Box(size));
            add([2.0, 1.0, 0.1], [5.0, 3.0, 0.3], |size, _| Piece::Box(size));
            add([0.3, 2.0, 0.3], [0.8, 6.0, 0.8], |size, _| Piece::Mesh(scaled(solids::pillar(), size)));
            add([0.5; 3], [2.0; 3], |size, random| Piece::Mesh(scaled(solids::rock(random), size)));
            add([0.5; 3], [2.0; 3], |size, random| {
                Piece::Hull(scaled(solids::rock(random), size).vertices.into_iter().step_by(5).collect())
            });
        }

        let row = (count / 8).isqrt();
        let half_side = row as f32 * Self::TILE_SIDE / 2.0;
        let tile = |index: usize| {
            let [x, z] = [index % row, index / row].map(|step| (step as f32 + 0.5) * Self::TILE_SIDE - half_side);
            Placed { rotation: Quat::IDENTITY, position: Vec3::new(x, 0.0, z), piece: Self::TILE, scale: Vec3::ONE }
        };
        let prop = |index: usize| {
            let piece = 1 + index % (pieces.len() - 1);
            let position = random.in_box([-half_side; 3], [half_side; 3]).with_y(heights[piece]);
            Placed { rotation: yaw(&mut random), position, piece: piece as u32, scale: Vec3::ONE }
        };
        let placements = (0..row * row).map(tile).chain((row * row..count).map(prop)).collect();
        Self { pieces, placements }
    }

    pub fn of_one_mesh(mesh: TriangleMesh) -> Self {
        let placed = Placed { rotation: Quat::IDENTITY, position: Vec3::ZERO, piece: Self::TILE, scale: Vec3::ONE };
        Self { pieces: vec![Piece::Mesh(mesh)], placements: vec![placed] }
    }

    /// The ground, as one mesh.
    pub fn ground(&self) -> TriangleMesh {
        let mut ground = TriangleMesh::default();
        for placed in self.placements.iter().filter(|placed| placed.piece == Self::TILE) {
            if let Piece::Mesh(tile) = &self.pieces[placed.piece as usize] {
                append(&mut ground, tile, Affine3A::from_translation(placed.position));
            }
        }
        ground
    }

    /// Gives every prop another shape, which is a different one in each round: pairs of placement and piece.
    pub fn swaps(&self, round: u32) -> Vec<[u32; 2]> {
        let props = (0..).zip(&self.placements).filter(|(_, placed)| placed.piece != Self::TILE);
        props.map(|(index, placed)| [index, 1 + (placed.piece + round) % (self.pieces.len() as u32 - 1)]).collect()
    }
}

fn scaled(mut mesh: TriangleMesh, scale: Vec3) -> TriangleMesh {
    mesh.vertices.iter_mut().for_each(|vertex| *vertex *= scale);
    mesh
}
