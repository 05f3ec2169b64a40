//! Version 1 of the mesh payload, on the eight-wide [tree](crate::format::payload::tree).
//!
//! A leaf has four quads, so it fills eight SIMD lanes. The leaves of one node form a cluster, and are followed by the
//! exact vertices that they share, which lets a corner be one byte.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16, u32x4};
use glam::Vec3;
use rend::{f32_le, u32_le};

use super::{MaterialRun, Outline, RealEdges, Tag, Version};
use crate::format::bytes::{self, AlignedBytes, Reader, records};
use crate::format::error::{FormatError, ensure};
use crate::format::payload::tree::{Link, Node, Tree};
use crate::limits::MAX_COORDINATE;

/// The quads in a leaf.
pub const LEAF_QUADS: usize = 4;
/// Clusters begin on multiples of this many words, and a link's target counts those.
pub const CLUSTER_WORDS: usize = 4;
const LEAF_WORDS: usize = size_of::<Leaf>() / 4;

records! {
    /// Eight lanes of triangles: the first halves of four quads, then their second halves.
    pub struct Leaf {
        /// Each lane's first corner (`A`, or `C` in a second half), as an index into the cluster's vertices.
        /// A lane's third corner is the first corner of the quad's other half.
        pub first: [u8; 2 * LEAF_QUADS],
        /// Each lane's second corner (`B`, or `D`). A lane whose first two corners are the same holds no triangle.
        pub second: [u8; 2 * LEAF_QUADS],
        /// Each quad's [`Tag`].
        pub tags: [u32_le; LEAF_QUADS],
    }

    struct Head {
        triangle_count: u32_le,
        source_count: u32_le,
        cluster_units: u32_le,
        run_count: u32_le,
    }
}

impl Leaf {
    /// The corners of the triangle in a lane, if it has one.
    #[inline(always)]
    pub fn corners(&self, lane: usize) -> Option<[u8; 3]> {
        let corners = [self.first[lane], self.second[lane], self.first[lane ^ LEAF_QUADS]];
        (corners[0] != corners[1]).then_some(corners)
    }

    /// The source index and the real edges of the triangle in a lane.
    #[inline(always)]
    pub fn label(&self, lane: usize) -> (u32, RealEdges) {
        Tag(self.tags[lane % LEAF_QUADS].into()).of_half(lane / LEAF_QUADS)
    }
}

/// Appends a cluster to `words`, with -0 as +0, and returns the target by which a link finds it.
pub fn push_cluster(words: &mut Vec<f32_le>, leaves: &[Leaf], vertices: impl IntoIterator<Item = Vec3>) -> usize {
    let target = words.len() / CLUSTER_WORDS;
    words.extend_from_slice(bytemuck::cast_slice(leaves));
    for Vec3 { x, y, z } in vertices.into_iter().map(|vertex| vertex + 0.0) {
        words.extend([f32_le::from(x), y.into(), z.into()]);
    }
    words.resize(words.len().next_multiple_of(CLUSTER_WORDS), 0.0.into());
    target
}

/// The artifact of a mesh. Its clusters are in the order of their nodes, in any number of pieces.
pub fn write(outline: &Outline<'_>, tree: Tree<'_>, clusters: &[Vec<f32_le>]) -> AlignedBytes {
    let words: usize = clusters.iter().map(Vec::len).sum();
    outline.write(Version::V1, |out| {
        out.reserve(size_of_val(tree.nodes) + 4 * words + size_of_val(outline.runs) + 256);
        out.push(&[Head {
            triangle_count: (outline.triangle_count as u32).into(),
            source_count: (outline.source_count as u32).into(),
            cluster_units: ((words / CLUSTER_WORDS + 1) as u32).into(),
            run_count: (outline.runs.len() as u32).into(),
        }]);
        tree.write(out);
        clusters.iter().for_each(|piece| out.push(piece));
        // So that the last vertex too can be loaded as four floats.
        out.push(&[0_u32; CLUSTER_WORDS]);
        out.push(outline.runs);
    })
}

/// A view of a mesh.
#[derive(Clone, Copy)]
pub struct Mesh<'a> {
    /// Its tree, whose leaves are found by [`cluster`](Self::cluster).
    pub tree: Tree<'a>,
    head: &'a Head,
    words: &'a [f32_le],
    pub(super) runs: &'a [MaterialRun],
}

impl<'a> Mesh<'a> {
    /// Finds the tables in a payload.
    #[inline]
    pub(super) fn read(payload: &'a [u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(payload);
        let head = &reader.many::<Head>(1)?[0];
        let tree = Tree::read(&mut reader)?;
        let words = reader.many::<[f32_le; CLUSTER_WORDS]>(head.cluster_units.to_native() as usize)?.as_flattened();
        Ok(Self { tree, head, words, runs: reader.many(head.run_count.to_native() as usize)? })
    }

    /// The triangles that were authored. Every source index is below this.
    #[inline]
    pub fn source_count(&self) -> usize {
        self.head.source_count.to_native() as usize
    }

    /// The leaves behind a link, and the words from their first vertex on.
    #[inline(always)]
    pub fn cluster(&self, link: Link) -> (&'a [Leaf], &'a [f32_le]) {
        let (leaves, vertices) = self.words[link.target() * CLUSTER_WORDS..].split_at(link.count() * LEAF_WORDS);
        (bytemuck::cast_slice(leaves), vertices)
    }

    /// Where the nodes or the leaves behind a link begin, for prefetching. It has no branch to mispredict.
    #[inline(always)]
    pub fn behind(&self, link: Link) -> *const u8 {
        let node = self.tree.nodes.as_ptr().wrapping_add(link.target());
        let cluster = self.words.as_ptr().wrapping_add(link.target() * CLUSTER_WORDS);
        std::hint::select_unpredictable(link.has_leaves(), cluster.cast(), node.cast())
    }

    pub(super) fn list_triangles(&self, triangles: &mut Vec<(u32, [Vec3; 3])>) {
        for link in self.tree.nodes.iter().map(Node::link).filter(|link| link.has_leaves()) {
            let (leaves, words) = self.cluster(link);
            let vertex = |corner: u8| bytes::vector(words.as_chunks().0[usize::from(corner)]);
            for leaf in leaves {
                let triangle = |lane| Some((leaf.label(lane).0, leaf.corners(lane)?.map(vertex)));
                triangles.extend((0..2 * LEAF_QUADS).filter_map(triangle));
            }
        }
    }

    /// Checks every index and every coordinate. That is much of the work of opening a pack, so it uses SIMD.
    pub(super) fn check(&self) -> Result<(), FormatError> {
        let (mut position, mut triangles) = (0, 0);
        dispatch!(Level::new(), simd => self.tree.check(#[inline(always)] |link| {
            let vertices_at = position + link.count() * LEAF_WORDS;
            let is_in_place = link.target() * CLUSTER_WORDS == position && vertices_at < self.words.len();
            ensure(is_in_place, "a cluster is misplaced")?;
            let (leaves, words) = self.cluster(link);
            let (last_vertex, last_source, present) = survey(simd, leaves);
            ensure((last_source as usize) < self.source_count(), "a triangle's source index is out of range")?;
            let length = (3 * (usize::from(last_vertex) + 1)).next_multiple_of(CLUSTER_WORDS);
            ensure(length < words.len(), "a triangle's corner is out of range")?;
            ensure(units_in_range(simd, &words[..length]), "a vertex is not finite, or too far out")?;
            (position, triangles) = (vertices_at + length, triangles + present);
            Ok(())
        }))?;
        ensure(triangles == self.head.triangle_count.to_native() as usize, "a mesh miscounts its triangles")
    }
}

/// The highest corner and the highest source index in some leaves, and their count of triangles.
#[inline(always)]
fn survey<S: Simd>(simd: S, leaves: &[Leaf]) -> (u8, u32, usize) {
    let (mut corners, mut sources, mut count) = (u8x16::splat(simd, 0), u32x4::splat(simd, 0), 0);
    let second_halves = u32x4::load_array(simd, [1 << 4, 1 << 5, 1 << 6, 1 << 7]);
    for leaf in leaves {
        let both = u8x16::from_slice(simd, &bytemuck::bytes_of(leaf)[..4 * LEAF_QUADS]);
        let present = !both.simd_eq(both.rotate_elements_left::<8>()).to_bitmask() as u32 & 0xff;
        let [a, b, c, d] = leaf.tags;
        let firsts = u32x4::load_array(simd, [a.to_native(), b.to_native(), c.to_native(), d.to_native()]) >> 6;
        (corners, sources) = (corners.max(both), sources.max(firsts + (second_halves & present).min(1)));
        count += present.count_ones() as usize;
    }
    (corners.reduce_max(), sources.reduce_max(), count)
}

/// Whether the coordinates in some whole units are finite and within the limit.
#[inline(always)]
fn units_in_range<S: Simd>(simd: S, words: &[f32_le]) -> bool {
    let mut highest = u32x4::splat(simd, 0);
    for &[a, b, c, d] in bytemuck::cast_slice::<_, u32_le>(words).as_chunks().0 {
        // Magnitudes order as their bits do, with NaN last.
        let bits = u32x4::load_array(simd, [a.to_native(), b.to_native(), c.to_native(), d.to_native()]);
        highest = highest.max(bits & (u32::MAX >> 1));
    }
    highest.reduce_max() <= (MAX_COORDINATE as f32).to_bits()
}
