//! Version 2 of the mesh payload: sixteen boxes or sixteen triangles at every step of a search.
//!
//! A query's time goes to the chain of instructions that leads from one step to the next, and to the branch that follows
//! it, and hardly to how wide each step is. So there are few steps. A node's children can be nodes and leaves together,
//! which puts a level's large floors and walls near the root.
//!
//! Vertices and leaves alternate in one row of twelve-byte cells, each leaf after the vertices that it is the first to
//! need. A corner is one of the 256 cells before its leaf, so all that a leaf needs is near it, and known from its link.

mod check;
mod write;

use glam::Vec3;
use rend::{f32_le, u32_le};
pub use write::{Leaves, Nodes, write};

use super::{MaterialRun, RealEdges, Tag};
use crate::format::bytes::{self, ALIGNMENT, Reader, records};
use crate::format::error::FormatError;

/// The most children of a node, and the most triangles in a leaf.
pub const WIDTH: usize = 16;
/// The most quads in a leaf.
pub const LEAF_QUADS: usize = WIDTH / 2;
/// How many cells a leaf can take its vertices from, since a corner is one byte.
pub const WINDOW: usize = 256;
const CELL_WORDS: usize = 3;

records! {
    /// To a node or to a leaf, by its lowest bit. Three bits above that count a leaf's quads less one, and the rest is
    /// the index of the node, or of the leaf's first cell.
    pub struct Link {
        bits: u32_le,
    }

    /// Up to sixteen boxes and what is in them, in three cache lines.
    pub struct Node {
        /// The lowest corner of all the boxes.
        pub origin: [f32_le; 3],
        /// How many children it has.
        pub count: u32_le,
        /// The length of a step along each axis.
        pub step: [f32_le; 3],
        reserved: u32_le,
        /// The children's lower sides along X, Y and Z, then their upper sides, in steps from the origin.
        pub sides: [[u8; WIDTH]; 6],
        /// Where each child is.
        pub links: [Link; WIDTH],
    }

    struct Head {
        triangle_count: u32_le,
        source_count: u32_le,
        reach: f32_le,
        root: Link,
        node_count: u32_le,
        cell_count: u32_le,
        run_count: u32_le,
    }
}

impl Link {
    fn to_node(index: usize) -> Self {
        Self { bits: ((index << 4) as u32).into() }
    }

    fn to_leaf(first_cell: usize, quads: usize) -> Self {
        Self { bits: ((first_cell << 4 | (quads - 1) << 1 | 1) as u32).into() }
    }

    /// Whether it leads to a leaf, and not to a node.
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.bits.to_native() & 1 == 1
    }

    #[inline(always)]
    fn as_node(self) -> usize {
        self.bits.to_native() as usize >> 4
    }

    /// How many cells are before it, and how many quads it has.
    #[inline(always)]
    fn as_leaf(self) -> (usize, usize) {
        let bits = self.bits.to_native() as usize;
        (bits >> 4, (bits >> 1) % LEAF_QUADS + 1)
    }
}

/// The bits in which a mesh with so many source triangles stores a [`Tag`].
#[inline(always)]
fn tag_bits(source_count: usize) -> usize {
    (source_count.next_power_of_two().trailing_zeros() + Tag::EDGE_BITS) as usize
}

/// The cells that a leaf's corners and tags take.
#[inline(always)]
fn leaf_cells(quads: usize, tag_bits: usize) -> usize {
    (quads * (32 + tag_bits)).div_ceil(32 * CELL_WORDS)
}

/// A view of a mesh.
#[derive(Clone, Copy)]
pub struct Mesh<'a> {
    head: &'a Head,
    nodes: &'a [Node],
    cells: &'a [u32_le],
    pub(super) runs: &'a [MaterialRun],
}

impl<'a> Mesh<'a> {
    #[inline(always)]
    pub(super) fn read(payload: &'a [u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(payload);
        let head = &reader.many::<Head>(1)?[0];
        let node_count = head.node_count.to_native() as usize;
        reader.align(if node_count == 0 { 1 } else { ALIGNMENT });
        let nodes = reader.many(node_count)?;
        let cells = reader.many::<[u32_le; CELL_WORDS]>(head.cell_count.to_native() as usize)?.as_flattened();
        Ok(Self { head, nodes, cells, runs: reader.many(head.run_count.to_native() as usize)? })
    }

    /// The bytes of its cells, which are most of it.
    #[inline(always)]
    pub fn size(&self) -> usize {
        size_of_val(self.cells)
    }

    /// Where the leaf behind a link is, for prefetching. Most of its vertices are just before that.
    #[inline(always)]
    pub fn leaf_address(&self, link: Link) -> *const u8 {
        self.cells.as_ptr().wrapping_add(link.as_leaf().0 * CELL_WORDS).cast()
    }

    /// The triangles that were authored. Every source index is below this.
    #[inline(always)]
    pub fn source_count(&self) -> usize {
        self.head.source_count.to_native() as usize
    }

    /// The largest magnitude of a coordinate.
    #[inline(always)]
    pub fn reach(&self) -> f32 {
        self.head.reach.into()
    }

    /// Where a search begins. A mesh of a few quads is one leaf.
    #[inline(always)]
    pub fn root(&self) -> Link {
        self.head.root
    }

    /// The node behind a link to one.
    #[inline(always)]
    pub fn node(&self, link: Link) -> &'a Node {
        &self.nodes[link.as_node()]
    }

    /// The leaf behind a link to one.
    #[inline(always)]
    pub fn leaf(&self, link: Link) -> Leaf<'a> {
        let (first, count) = link.as_leaf();
        let (quads, tags) = self.cells[first * CELL_WORDS..].split_at(count);
        let window = bytemuck::cast_slice(&self.cells[first.saturating_sub(WINDOW) * CELL_WORDS..]);
        Leaf { quads: bytemuck::cast_slice(quads), window, tags, source_count: self.source_count() }
    }

    pub(super) fn list_triangles(&self, triangles: &mut Vec<(u32, [Vec3; 3])>) {
        let links = self.nodes.iter().flat_map(|node| &node.links[..node.count.to_native() as usize]);
        for leaf in links.chain([&self.head.root]).filter(|link| link.is_leaf()).map(|&link| self.leaf(link)) {
            let lanes = (0..WIDTH).filter_map(|lane| leaf.triangle(lane));
            triangles.extend(lanes.map(|(corners, source, _)| (source, corners)));
        }
    }
}

/// Up to eight quads. Lanes 0 to 7 are their first halves, and lanes 8 to 15 their second halves.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    /// The corners `A`, `B`, `C` and `D` of each quad, as indices into the window.
    pub quads: &'a [[u8; 4]],
    /// The words from the first cell that it can use. Each vertex is followed by at least one more.
    pub window: &'a [f32_le],
    tags: &'a [u32_le],
    source_count: usize,
}

impl Leaf<'_> {
    /// The corners of the triangle in a lane, its source index and its real edges, if there is one.
    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> Option<([Vec3; 3], u32, RealEdges)> {
        let (quad, half) = (lane % LEAF_QUADS, lane / LEAF_QUADS % 2);
        let [a, b, c, _] = u32::from_le_bytes(*self.quads.get(quad)?).rotate_right(16 * half as u32).to_le_bytes();
        if a == b {
            return None;
        }
        let (source, real_edges) = self.tag(quad).of_half(half);
        Some(([self.vertex(a), self.vertex(b), self.vertex(c)], source, real_edges))
    }

    #[inline(always)]
    fn vertex(&self, corner: u8) -> Vec3 {
        bytes::vector(*self.window[3 * usize::from(corner)..].first_chunk().expect("corners were checked"))
    }

    #[inline(always)]
    fn tag(&self, quad: usize) -> Tag {
        let bits = tag_bits(self.source_count);
        let (start, end) = (quad * bits, quad * bits + bits - 1);
        let word = |bit: usize| u64::from(self.tags[bit / 32].to_native());
        Tag(((word(end) << 32 | word(start)) >> (start % 32) & ((1 << bits) - 1)) as u32)
    }
}
