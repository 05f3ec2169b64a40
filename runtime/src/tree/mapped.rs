//! Searching a cooked tree where it lies in the pack.

use fearless_simd::{Simd, f32x4, f32x8, i32x4, i32x8, prelude::*, u32x4};
use glam::Vec3A;
use hullpack_schema::format::payload::tree::{GRID_CELLS, Link, Node, Tree};

use super::walk::WideTree;
use super::{Boxes, Lanes, Probe, Units};
use crate::math::simd::load_little_endian;

impl<S: Simd> Boxes<S> for Node {
    #[inline(always)]
    fn frame(&self, simd: S) -> (f32x4<S>, f32x4<S>) {
        let words: u32x4<S> = load_little_endian(simd, bytemuck::cast_slice(&self.words)).bitcast();
        // A step's code is the top of a float.
        let step = (((words & 0xff) << 20) + 1.0_f32.to_bits()).bitcast();
        ((words >> 8).bitcast::<i32x4<S>>().to_float(), step)
    }

    #[inline(always)]
    fn sides(&self, simd: S, row: usize) -> f32x8<S> {
        let mut widened = [0; 8];
        for (wide, &narrow) in widened.iter_mut().zip(&self.sides[row]) {
            *wide = i32::from(narrow);
        }
        i32x8::load_array(simd, widened).to_float()
    }
}

impl WideTree for Tree<'_> {
    type Children = Link;

    #[inline(always)]
    fn root(&self) -> Option<u32> {
        (!self.nodes.is_empty()).then_some(0)
    }

    #[inline(always)]
    fn units(&self) -> Units {
        let (zero, length) = (Vec3A::from(self.grid.origin), self.grid.cell);
        Units { zero, length, reach: zero.abs().max((zero + length * GRID_CELLS).abs()).max_element() }
    }

    #[inline(always)]
    fn open<S: Simd>(&self, simd: S, node: u32, probe: &impl Probe, limit: f32) -> (Lanes<S>, Link) {
        let node = &self.nodes[node as usize];
        (probe.boxes(simd, node, limit).below(node.link().count()), node.link())
    }

    #[inline(always)]
    fn are_leaves(link: Link) -> bool {
        link.has_leaves()
    }

    #[inline(always)]
    fn child_node(link: Link, lane: usize) -> u32 {
        (link.target() + lane) as u32
    }
}
