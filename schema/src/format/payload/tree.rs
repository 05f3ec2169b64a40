//! The eight-wide tree of boxes that meshes, height fields and compounds share.
//!
//! A node is one cache line. It has an origin on a 24-bit grid over the whole shape, and gives its children's boxes in
//! 8-bit steps from there, rounded outward. Nodes are stored breadth first, so a node's children are neighbours and one
//! link finds them all. Those children are all nodes or all leaves; what a leaf is depends on the shape.

use glam::{DVec3, Vec3};
use rend::{f32_le, u32_le};

use crate::Bounds;
use crate::format::bytes::{self, ALIGNMENT, AlignedBytes, Reader, records};
use crate::format::error::{FormatError, ensure};

/// The most children of a node.
pub const WIDTH: usize = 8;
/// The most nodes on the way from the root to a leaf, which bounds a traversal's stack.
pub const MAX_DEPTH: usize = 64;
/// A link's target is below this.
pub const MAX_TARGET: u32 = 1 << 28;
/// The cells of the grid along each axis.
pub const GRID_CELLS: f32 = (1 << 24) as f32;

records! {
    /// Up to eight boxes, and where their contents are.
    pub struct Node {
        /// For each axis, the origin in grid cells (high 24 bits) and the code of the [`step`] (low 8); then the [`Link`].
        pub words: [u32_le; 4],
        /// The children's lower sides along X, Y and Z, then their upper sides, in steps from the origin.
        pub sides: [[u8; WIDTH]; 6],
    }

    struct Head {
        origin: [f32_le; 3],
        cell: f32_le,
        node_count: u32_le,
    }
}

/// The length of a step in grid cells: a small float with five bits of exponent and three of mantissa.
#[inline]
pub fn step(code: u8) -> f32 {
    f32::from_bits((u32::from(code) << 20) + 1.0_f32.to_bits())
}

/// Where a node's children are: 28 bits of target, a flag for leaves, and 3 bits for the count less one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link(u32);

impl Link {
    const LEAVES: u32 = 8;

    /// To `count` nodes from index `first`.
    pub fn to_nodes(first: u32, count: usize) -> Self {
        Self(first << 4 | (count as u32 - 1))
    }

    /// To `count` leaves, which the shape finds by `target`.
    pub fn to_leaves(target: u32, count: usize) -> Self {
        Self(Self::to_nodes(target, count).0 | Self::LEAVES)
    }

    /// The first child node, or what the shape finds the leaves by.
    #[inline(always)]
    pub fn target(self) -> usize {
        (self.0 >> 4) as usize
    }

    /// Whether the children are leaves.
    #[inline(always)]
    pub fn has_leaves(self) -> bool {
        self.0 & Self::LEAVES != 0
    }

    /// How many children there are, from 1 to 8.
    #[inline(always)]
    pub fn count(self) -> usize {
        (self.0 & 7) as usize + 1
    }
}

/// The grid on which the nodes of one tree have their origins.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The lowest corner.
    pub origin: Vec3,
    /// The edge of a cell: a power of two, so that scaling by it is exact.
    pub cell: f32,
}

impl Grid {
    /// The finest grid that covers finite `bounds`.
    pub fn covering(bounds: Bounds) -> Self {
        let extent = (bounds.max.as_dvec3() - bounds.min.as_dvec3()).max_element().max(1e-20);
        let (_, exponent) = libm::frexp(extent);
        Self { origin: bounds.min, cell: libm::ldexpf(1.0, exponent) / GRID_CELLS }
    }

    /// A node around some boxes inside the grid. An empty box is stored inside out.
    pub fn node(&self, children: &[Bounds], link: Link) -> Node {
        let per_cell = 1.0 / f64::from(self.cell);
        let in_cells = |point: Vec3| (point.as_dvec3() - self.origin.as_dvec3()) * per_cell;
        let all = children.iter().fold(Bounds::EMPTY, |all, child| all.union(*child));
        // Casts round towards zero, which is down here; `floor` would be a library call on baseline x86-64.
        let origin = in_cells(all.min).as_uvec3();
        let needed = (in_cells(all.max) - origin.as_dvec3()) / 255.0;
        let codes = needed.to_array().map(|needed| {
            let above_one = (needed as f32).next_up().max(1.0).to_bits() - 1.0_f32.to_bits();
            above_one.div_ceil(1 << 20) as u8
        });
        let steps = DVec3::from_array(codes.map(|code| step(code).into()));

        let mut sides = [[u8::MAX; WIDTH], [u8::MAX; WIDTH], [u8::MAX; WIDTH], [0; WIDTH], [0; WIDTH], [0; WIDTH]];
        for (lane, child) in children.iter().enumerate().filter(|(_, child)| !child.is_empty()) {
            let [low, high] = [child.min, child.max].map(|corner| (in_cells(corner) - origin.as_dvec3()) / steps);
            for axis in 0..3 {
                sides[axis][lane] = low[axis] as u8;
                sides[axis + 3][lane] = u8::MAX - (255.0 - high[axis]) as u8;
            }
        }
        let word = |axis: usize| u32_le::from(origin[axis] << 8 | u32::from(codes[axis]));
        Node { words: [word(0), word(1), word(2), link.0.into()], sides }
    }
}

impl Node {
    /// Where its children are.
    #[inline(always)]
    pub fn link(&self) -> Link {
        Link(self.words[3].to_native())
    }

    /// Points it at other children.
    pub fn set_link(&mut self, link: Link) {
        self.words[3] = link.0.into();
    }
}

/// A view of a tree. One without nodes holds nothing.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    /// What the nodes' origins are measured on.
    pub grid: Grid,
    /// The root, then each level in turn.
    pub nodes: &'a [Node],
}

impl<'a> Tree<'a> {
    pub(super) fn write(&self, out: &mut AlignedBytes) {
        let node_count = (self.nodes.len() as u32).into();
        out.push(&[Head { origin: bytes::store(self.grid.origin), cell: self.grid.cell.into(), node_count }]);
        out.align(ALIGNMENT);
        out.push(self.nodes);
    }

    #[inline]
    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self, FormatError> {
        let head = &reader.many::<Head>(1)?[0];
        reader.align(ALIGNMENT);
        let grid = Grid { origin: bytes::vector(head.origin), cell: head.cell.into() };
        Ok(Self { grid, nodes: reader.many(head.node_count.to_native() as usize)? })
    }

    /// Checks that the nodes form one tree of bounded depth, and passes on each link to leaves, in stored order.
    #[inline(always)]
    pub(super) fn check(&self, mut leaves: impl FnMut(Link) -> Result<(), FormatError>) -> Result<(), FormatError> {
        ensure(self.grid.origin.is_finite() && (1e-30..1e20).contains(&self.grid.cell), "a tree's grid is not finite")?;
        let (mut linked, mut level_end, mut depth) = (self.nodes.len().min(1), 0, 0);
        for (index, node) in self.nodes.iter().enumerate() {
            ensure(index < linked, "a tree has a node without a parent")?;
            if index == level_end {
                (level_end, depth) = (linked, depth + 1);
            }
            let link = node.link();
            if link.has_leaves() {
                leaves(link)?;
            } else {
                ensure(link.target() == linked, "a tree is not in breadth-first order")?;
                linked += link.count();
            }
        }
        ensure(linked == self.nodes.len(), "a tree links to nodes that it does not have")?;
        ensure(depth <= MAX_DEPTH, "a tree is too deep")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn stored_boxes_contain_the_real_ones_and_little_more(
            corners in prop::collection::vec(prop::array::uniform6(-1.0_f32..1.0), 1..=WIDTH),
            size in 1e-3_f32..100.0,
            offset in -900.0_f32..900.0,
        ) {
            let place = |corner: &[f32]| Vec3::from_slice(corner) * size + offset;
            let boxes: Vec<_> = corners.iter().map(|both| Bounds::around([place(both), place(&both[3..])])).collect();
            let grid = Grid::covering(Bounds::new([-1000.0; 3], [1000.0; 3]));
            let node = grid.node(&boxes, Link::to_leaves(0, boxes.len()));
            for (lane, real) in boxes.iter().enumerate() {
                for axis in 0..3 {
                    let word = node.words[axis].to_native();
                    let side = |row: usize| {
                        let cells = f64::from(word >> 8) + f64::from(node.sides[row][lane]) * f64::from(step(word as u8));
                        f64::from(grid.origin[axis]) + cells * f64::from(grid.cell)
                    };
                    let slack = 0.0..f64::from(size / 100.0 + 2.0 * grid.cell);
                    prop_assert!(slack.contains(&(f64::from(real.min[axis]) - side(axis))));
                    prop_assert!(slack.contains(&(side(axis + 3) - f64::from(real.max[axis]))));
                }
            }
        }
    }
}
