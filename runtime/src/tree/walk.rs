//! The order of a search: depth first, nearest child first, skipping all that lies past the limit.
//!
//! Everything here is inlined into one function for each SIMD level, closures included.

use arrayvec::ArrayVec;
use fearless_simd::{Simd, prelude::*};
use hullpack_schema::format::payload::tree::{MAX_DEPTH, WIDTH};

use super::{Lanes, Probe};

/// A tree with up to eight children a node, which are all nodes or all leaves, and at most [`MAX_DEPTH`] levels.
pub(crate) trait WideTree {
    /// What a node tells about where its children are.
    type Children: Copy;

    fn root(&self) -> Option<u32>;
    /// The largest magnitude of any coordinate in the tree.
    fn reach(&self) -> f32;
    /// Tests the children of a node. The mask has no bits for children that do not exist.
    fn open<S: Simd>(&self, simd: S, node: u32, probe: &impl Probe, limit: f32) -> (Lanes<S>, Self::Children);
    fn are_leaves(children: Self::Children) -> bool;
    fn child_node(children: Self::Children, lane: usize) -> u32;
}

/// Calls `visit(children, lane, limit)` for each leaf that the probe reaches, and returns the last limit.
#[inline(always)]
pub(crate) fn walk<S: Simd, T: WideTree>(
    simd: S,
    tree: &T,
    probe: &impl Probe,
    mut limit: f32,
    mut visit: impl FnMut(T::Children, usize, f32) -> f32,
) -> f32 {
    let Some(mut node) = tree.root() else { return limit };
    let mut stack = ArrayVec::<(f32, u32), { MAX_DEPTH * (WIDTH - 1) + 1 }>::new();
    loop {
        let (lanes, children) = tree.open(simd, node, probe, limit);
        let mut mask = lanes.mask;
        if T::are_leaves(children) {
            limit = nearest_first(
                lanes,
                limit,
                #[inline(always)]
                |lane, limit| visit(children, lane, limit),
            );
            if limit < 0.0 {
                return limit;
            }
        } else if mask != 0 {
            let first = take_lowest(&mut mask);
            node = T::child_node(children, first);
            if mask == 0 {
                continue;
            }
            // The nearest child stays in hand. The others are sorted into the stack, farthest at the bottom.
            let entries = lanes.entries.to_array();
            let (mut nearest, base) = ((entries[first], node), stack.len());
            while mask != 0 {
                let lane = take_lowest(&mut mask);
                let other = (entries[lane], T::child_node(children, lane));
                let farther;
                (nearest, farther) =
                    std::hint::select_unpredictable(other.0 < nearest.0, (other, nearest), (nearest, other));
                stack.push(farther);
                for at in (base + 1..stack.len()).rev() {
                    let (upper, lower) = (stack[at], stack[at - 1]);
                    (stack[at], stack[at - 1]) =
                        std::hint::select_unpredictable(lower.0 < upper.0, (lower, upper), (upper, lower));
                }
            }
            node = nearest.1;
            continue;
        }
        node = loop {
            match stack.pop() {
                Some((entry, node)) if entry <= limit => break node,
                Some(_) => {}
                None => return limit,
            }
        };
    }
}

#[inline(always)]
pub(crate) fn take_lowest(mask: &mut u32) -> usize {
    let lane = mask.trailing_zeros() as usize % WIDTH;
    *mask &= *mask - 1;
    lane
}

/// Calls `visit(lane, limit)` for the lanes that were reached, in order, while they are within the limit.
#[inline(always)]
pub(crate) fn nearest_first<S: Simd>(lanes: Lanes<S>, mut limit: f32, mut visit: impl FnMut(usize, f32) -> f32) -> f32 {
    let (entries, mut left) = (lanes.entries.to_array(), lanes.mask);
    while left != 0 {
        let mut others = left;
        let mut nearest = take_lowest(&mut others);
        while others != 0 {
            let lane = take_lowest(&mut others);
            nearest = std::hint::select_unpredictable(entries[lane] < entries[nearest], lane, nearest);
        }
        if entries[nearest] > limit {
            break;
        }
        left &= !(1 << nearest);
        limit = visit(nearest, limit);
    }
    limit
}

/// Runs `$work` on the best SIMD level, with `$probe` prepared from a [`Region`](super::Region) for a tree.
macro_rules! with_probe {
    ($region:expr, $tree:expr, |$simd:ident, $probe:ident| $work:expr) => {{
        let reach = $crate::tree::walk::WideTree::reach($tree);
        match *$region {
            $crate::tree::Region::Swept { center, half_extents, direction } => {
                fearless_simd::dispatch!($crate::simd::level(), $simd => {
                    let $probe = &$crate::tree::Swept::new(center, half_extents, direction, reach);
                    $work
                })
            }
            $crate::tree::Region::Near { point, stretch } => {
                fearless_simd::dispatch!($crate::simd::level(), $simd => {
                    let $probe = &$crate::tree::Near::new(point, stretch, reach);
                    $work
                })
            }
        }
    }};
}
pub(crate) use with_probe;
