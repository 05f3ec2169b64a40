//! The payload of a height field: exact heights, one byte of edges a cell, and a tree over tiles of cells.
//!
//! A node with leaves is a tile of 8 by 4 cells, and each leaf is a block of 2 by 2. Like a mesh's leaf, that is four quads.

use glam::{Vec2, Vec3};
use rend::{f32_le, u32_le};

use super::all_in_range;
use super::mesh::RealEdges;
use super::tree::{Tree, WIDTH};
use crate::format::artifact::{self, PayloadTag, Summary};
use crate::format::bytes::{self, AlignedBytes, Reader, records};
use crate::format::error::{FormatError, ensure};
use crate::limits::{MAX_COORDINATE, MAX_TRIANGLES};
use crate::{Bounds, MassProperties, ShapeKind};

const TILE_CELLS: [usize; 2] = [8, 4];

records! {
    struct Head {
        samples: [u32_le; 2],
        size: [f32_le; 2],
        /// Zero, or the number of triangles.
        slot_count: u32_le,
    }
}

/// Where the samples of a height field stand. Cell `(x, z)` has the triangles `2 * (z * cells along X + x)` and the next.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    /// The samples along X and along Z, at least two each.
    pub samples: [usize; 2],
    /// The full extent along X and along Z, centred on the origin.
    pub size: Vec2,
}

impl Lattice {
    /// How many cells there are.
    #[inline]
    pub fn cell_count(&self) -> usize {
        (self.samples[0] - 1) * (self.samples[1] - 1)
    }

    /// The index of a cell, if it is on the field.
    #[inline]
    pub fn cell_index(&self, [x, z]: [usize; 2]) -> Option<usize> {
        (x < self.samples[0] - 1 && z < self.samples[1] - 1).then(|| z * (self.samples[0] - 1) + x)
    }

    /// How many tiles cover the cells.
    pub fn tile_count(&self) -> usize {
        self.tiles_along(0) * self.tiles_along(1)
    }

    #[inline]
    fn tiles_along(&self, axis: usize) -> usize {
        (self.samples[axis] - 1).div_ceil(TILE_CELLS[axis])
    }

    /// The four cells of one of a tile's eight blocks. At the rim, some may be off the field.
    #[inline]
    pub fn block(&self, tile: usize, block: usize) -> [[usize; 2]; 4] {
        let x = tile % self.tiles_along(0) * TILE_CELLS[0] + block % 4 * 2;
        let z = tile / self.tiles_along(0) * TILE_CELLS[1] + block / 4 * 2;
        [[x, z], [x + 1, z], [x, z + 1], [x + 1, z + 1]]
    }

    /// The samples at the corners `ABCD` of a cell, whose triangles `ABC` and `CDA` face up.
    #[inline]
    pub fn corners([x, z]: [usize; 2]) -> [[usize; 2]; 4] {
        [[x, z], [x, z + 1], [x + 1, z + 1], [x + 1, z]]
    }

    /// The position of a sample, given how to look up heights by sample index.
    #[inline]
    pub fn vertex(&self, [x, z]: [usize; 2], height: impl FnOnce(usize) -> f32) -> Vec3 {
        let along = |index: usize, axis: usize| {
            let cells = (self.samples[axis] - 1) as f64;
            ((index as f64 - cells / 2.0) * (f64::from(self.size[axis]) / cells)) as f32
        };
        Vec3::new(along(x, 0), height(z * self.samples[0] + x), along(z, 1))
    }

    /// The corners of one half of a cell, unless that is off the field or touches a hole.
    #[inline]
    pub fn triangle(&self, cell: [usize; 2], half: usize, height: impl Fn(usize) -> f32) -> Option<[Vec3; 3]> {
        self.cell_index(cell)?;
        let quad = Self::corners(cell);
        let corners = [0, 1, 2].map(|corner| self.vertex(quad[(2 * half + corner) % 4], &height));
        corners.iter().all(|corner| corner.is_finite()).then_some(corners)
    }
}

/// The parts of a height field to be written.
pub struct HeightFieldParts<'a> {
    /// The box around its triangles.
    pub bounds: Bounds,
    /// Where its samples stand.
    pub lattice: Lattice,
    /// Its tree, whose links to leaves each name a tile.
    pub tree: Tree<'a>,
    /// Rows along +Z, each along +X. NaN removes the triangles that touch the sample.
    pub heights: &'a [f32],
    /// For each cell, the [`RealEdges`] of its first triangle, and above them those of its second.
    pub edges: &'a [u8],
    /// The material slot of each triangle, or nothing if all have slot 0.
    pub slots: &'a [u8],
}

/// The artifact of a height field.
pub fn write(parts: &HeightFieldParts<'_>) -> AlignedBytes {
    const HOLE: u32 = 0x7fc0_0000;
    let summary = Summary { kind: ShapeKind::HeightField, bounds: parts.bounds, mass: MassProperties::ZERO };
    let store = |&height: &f32| u32_le::from(if height.is_nan() { HOLE } else { (height + 0.0).to_bits() });
    artifact::write(&summary, PayloadTag::portable(), |out| {
        out.push(&[Head {
            samples: parts.lattice.samples.map(|count| (count as u32).into()),
            size: bytes::store(parts.lattice.size),
            slot_count: (parts.slots.len() as u32).into(),
        }]);
        parts.tree.write(out);
        out.push(&parts.heights.iter().map(store).collect::<Vec<_>>());
        out.push(parts.edges);
        out.push(parts.slots);
    })
}

/// A view of a height field.
#[derive(Clone, Copy)]
pub struct HeightField<'a> {
    /// Its tree, whose links to leaves each name a tile.
    pub tree: Tree<'a>,
    /// Where its samples stand.
    pub lattice: Lattice,
    heights: &'a [f32_le],
    edges: &'a [u8],
    slots: &'a [u8],
}

impl<'a> HeightField<'a> {
    /// Finds the tables in a payload.
    #[inline]
    pub fn read(payload: &'a [u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(payload);
        let head = &reader.many::<Head>(1)?[0];
        let samples = head.samples.map(|count| count.to_native() as usize);
        ensure(samples[0] >= 2 && samples[1] >= 2, "a height field has no cells")?;
        let lattice = Lattice { samples, size: Vec2::from_array(head.size.map(f32::from)) };
        Ok(Self {
            tree: Tree::read(&mut reader)?,
            lattice,
            heights: reader.many(samples[0].saturating_mul(samples[1]))?,
            edges: reader.many(lattice.cell_count())?,
            slots: reader.many(head.slot_count.to_native() as usize)?,
        })
    }

    /// The triangles of all cells, holes included. Every triangle index is below this.
    #[inline]
    pub fn source_count(&self) -> usize {
        2 * self.lattice.cell_count()
    }

    /// The height of the sample at an index, or NaN for a hole.
    #[inline]
    pub fn height(&self, sample: usize) -> f32 {
        self.heights[sample].into()
    }

    /// The real edges of a triangle.
    #[inline]
    pub fn real_edges(&self, triangle: u32) -> RealEdges {
        self.edges[triangle as usize / 2] >> (triangle % 2 * 3) & 7
    }

    /// The material slot of a triangle.
    #[inline]
    pub fn slot(&self, triangle: u32) -> usize {
        self.slots.get(triangle as usize).map_or(0, |&slot| slot.into())
    }

    /// Checks every index and every height.
    pub fn check(&self) -> Result<(), FormatError> {
        ensure(self.source_count() <= MAX_TRIANGLES, "a height field has too many triangles")?;
        ensure([0, self.source_count()].contains(&self.slots.len()), "a height field miscounts its materials")?;
        let size = self.lattice.size;
        ensure(size.min_element() > 0.0 && all_in_range(&bytes::store(size / 2.0)), "a height field has no size")?;
        let too_high = |height: &f32_le| height.to_native().abs() > MAX_COORDINATE as f32;
        ensure(!self.heights.iter().any(too_high), "a height is out of range")?;
        let mut linked = vec![false; self.lattice.tile_count()];
        self.tree.check(|link| {
            let is_new = linked.get_mut(link.target()).is_some_and(|linked| !std::mem::replace(linked, true));
            ensure(is_new && link.count() == WIDTH, "a height field's tile is out of range, or linked twice")
        })
    }
}
