//! Meshes and height fields, seen alike: a tree whose leaves each give eight triangles.

use fearless_simd::{Simd, f32x4, f32x8, prelude::*};
use glam::Vec3;
use hullpack_schema::format::f32_le;
use hullpack_schema::format::payload::height_field::{HeightField, Lattice};
use hullpack_schema::format::payload::mesh::{LEAF_QUADS, Leaf, Mesh};
use hullpack_schema::format::payload::tree::{Link, Tree};

use crate::math::simd::{load_little_endian, prefetch, transpose};
use crate::tree::walk::{WideTree, walk, with_probe};
use crate::tree::{Corners, Lanes, Probe, Region, Units};

/// A triangle of a mesh or height field, in that shape's own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Triangle {
    /// Counter-clockwise from the front, exactly as authored, but not always from the same first corner.
    pub corners: [Vec3; 3],
    /// Its index in the source.
    pub index: u32,
    /// Bit `i` is set if the edge from corner `i` to the next can be bumped into: it has one triangle or more than
    /// two, or is convex by more than 5 degrees.
    pub real_edges: u8,
}

pub(crate) trait Triangles {
    fn tree(&self) -> impl WideTree<Children = Link>;
    /// Every triangle's index is below this.
    fn source_count(&self) -> usize;
    /// The eight triangles of a leaf. Lanes without one hold NaN or a triangle whose first two corners coincide.
    fn gather<S: Simd>(&self, simd: S, link: Link, leaf: usize) -> Corners<S>;
    fn triangle(&self, link: Link, leaf: usize, lane: usize) -> Option<Triangle>;

    /// Calls `visit(triangle, limit)` for the triangles that may be in a region, roughly nearest first.
    fn search(&self, region: &Region, limit: f32, visit: &mut dyn FnMut(&Triangle, f32) -> f32) -> f32 {
        with_probe!(region, &self.tree(), |simd, probe| walk(
            simd,
            &self.tree(),
            probe,
            limit,
            #[inline(always)]
            |link, leaf, limit| {
                let lanes = probe.triangles(simd, &self.gather(simd, link, leaf), limit);
                lanes.nearest_first(
                    limit,
                    #[inline(always)]
                    |lane, limit| self.triangle(link, leaf, lane).map_or(limit, |triangle| visit(&triangle, limit)),
                )
            },
        ))
    }
}

/// The lanes of four quads, from their corners `A`, `B`, `C` and `D` by axis.
#[inline(always)]
fn halves<S: Simd>([a, b, c, d]: [[f32x4<S>; 3]; 4]) -> Corners<S> {
    #[inline(always)]
    fn join<S: Simd>(low: [f32x4<S>; 3], high: [f32x4<S>; 3]) -> [f32x8<S>; 3] {
        [low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2])]
    }
    [join(a, c), join(b, d), join(c, a)]
}

/// The triangles of a leaf. Each vertex is loaded as four floats, for which the format leaves room.
#[inline(always)]
fn gather_leaf<S: Simd>(simd: S, leaf: &Leaf, words: &[f32_le]) -> Corners<S> {
    let (first, second) = (transposed(simd, words, leaf.first), transposed(simd, words, leaf.second));
    let [x, y, z] = first;
    [first, second, [x.rotate_elements_left::<4>(), y.rotate_elements_left::<4>(), z.rotate_elements_left::<4>()]]
}

#[inline(always)]
fn transposed<S: Simd>(simd: S, words: &[f32_le], vertices: [u8; 8]) -> [f32x8<S>; 3] {
    let mut loaded = [f32x4::splat(simd, 0.0); 8];
    for (loaded, vertex) in loaded.iter_mut().zip(vertices) {
        let at = 3 * usize::from(vertex);
        *loaded = load_little_endian(simd, &words[at..at + 4]);
    }
    let [a, b, c, d, e, f, g, h] = loaded;
    transpose([a.combine(e), b.combine(f), c.combine(g), d.combine(h)])
}

/// The tree of a mesh, which fetches a node's children or triangles while their boxes are tested.
struct Prefetching<'a>(&'a Mesh<'a>);

impl WideTree for Prefetching<'_> {
    type Children = Link;

    #[inline(always)]
    fn root(&self) -> Option<u32> {
        self.0.tree.root()
    }

    #[inline(always)]
    fn units(&self) -> Units {
        self.0.tree.units()
    }

    #[inline(always)]
    fn open<S: Simd>(&self, simd: S, node: u32, probe: &impl Probe, limit: f32) -> (Lanes<S>, Link) {
        let link = self.0.tree.nodes[node as usize].link();
        prefetch::<8>(simd, self.0.behind(link));
        self.0.tree.open(simd, node, probe, limit)
    }

    #[inline(always)]
    fn are_leaves(link: Link) -> bool {
        Tree::are_leaves(link)
    }

    #[inline(always)]
    fn child_node(link: Link, lane: usize) -> u32 {
        Tree::child_node(link, lane)
    }
}

impl Triangles for Mesh<'_> {
    #[inline(always)]
    fn tree(&self) -> impl WideTree<Children = Link> {
        Prefetching(self)
    }

    #[inline(always)]
    fn source_count(&self) -> usize {
        self.source_count()
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, link: Link, leaf: usize) -> Corners<S> {
        let (leaves, words) = self.cluster(link);
        // No byte can index past this many words, so all but a mesh's last clusters need no bounds checks.
        match words.first_chunk::<{ 3 * 256 + 1 }>() {
            Some(roomy) => gather_leaf(simd, &leaves[leaf], roomy),
            None => gather_leaf(simd, &leaves[leaf], words),
        }
    }

    #[inline(always)]
    fn triangle(&self, link: Link, leaf: usize, lane: usize) -> Option<Triangle> {
        let (leaves, words) = self.cluster(link);
        let vertex = |corner: u8| {
            let [x, y, z] = words.as_chunks().0[usize::from(corner)];
            Vec3::new(x.into(), y.into(), z.into())
        };
        let leaf = &leaves[leaf];
        let [a, b, c] = leaf.corners(lane)?;
        let corners = [vertex(a), vertex(b), vertex(c)];
        Some(Triangle { corners, index: leaf.source(lane), real_edges: leaf.real_edges(lane) })
    }
}

impl Triangles for HeightField<'_> {
    #[inline(always)]
    fn tree(&self) -> impl WideTree<Children = Link> {
        self.tree
    }

    #[inline(always)]
    fn source_count(&self) -> usize {
        self.source_count()
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, link: Link, leaf: usize) -> Corners<S> {
        let [[x, z], ..] = self.lattice.block(link.target(), leaf);
        let mut samples = [[Vec3::NAN; 3]; 3];
        for (along_x, row) in samples.iter_mut().enumerate().take(self.lattice.samples[0].saturating_sub(x)) {
            for (along_z, sample) in row.iter_mut().enumerate().take(self.lattice.samples[1].saturating_sub(z)) {
                *sample = self.lattice.vertex([x + along_x, z + along_z], |sample| self.height(sample));
            }
        }
        let mut quads = [[f32x4::splat(simd, 0.0); 3]; 4];
        for (corner, [x, z]) in quads.iter_mut().zip(Lattice::corners([0, 0])) {
            let [a, b, c, d] = [samples[x][z], samples[x + 1][z], samples[x][z + 1], samples[x + 1][z + 1]];
            for axis in 0..3 {
                corner[axis] = f32x4::load_array(simd, [a[axis], b[axis], c[axis], d[axis]]);
            }
        }
        halves(quads)
    }

    #[inline]
    fn triangle(&self, link: Link, leaf: usize, lane: usize) -> Option<Triangle> {
        let (cell, half) = (self.lattice.block(link.target(), leaf)[lane % LEAF_QUADS], lane / LEAF_QUADS);
        let corners = self.lattice.triangle(cell, half, |sample| self.height(sample))?;
        let index = (2 * self.lattice.cell_index(cell)? + half) as u32;
        Some(Triangle { corners, index, real_edges: self.real_edges(index) })
    }
}
