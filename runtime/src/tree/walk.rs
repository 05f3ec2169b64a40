//! The order of a search: depth first, nearest child first, skipping all that lies past the limit.
//!
//! Everything here is inlined into one function for each SIMD level, closures included.

use arrayvec::ArrayVec;
use fearless_simd::Simd;
use hullpack_schema::format::payload::tree::MAX_DEPTH;

use super::{Lanes, Probe, Units};

/// A tree with up to eight children a node, which are all nodes or all leaves, and at most [`MAX_DEPTH`] levels.
pub(crate) trait WideTree {
    /// What a node tells about where its children are.
    type Children: Copy;

    fn root(&self) -> Option<u32>;
    fn units(&self) -> Units;
    /// Tests the children of a node. Those that do not exist are never reached.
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
    // For each node on the way down that has any, the children that are still to be visited.
    let mut stack = ArrayVec::<(Lanes<S>, T::Children), MAX_DEPTH>::new();
    loop {
        let (mut lanes, mut children) = tree.open(simd, node, probe, limit);
        let lane = if !T::are_leaves(children) && !lanes.is_empty() {
            lanes.take_nearest()
        } else {
            limit = lanes.nearest_first(
                limit,
                #[inline(always)]
                |lane, limit| visit(children, lane, limit),
            );
            loop {
                let Some(top) = stack.pop().filter(|_| limit >= 0.0) else { return limit };
                (lanes, children) = top;
                if let Some(lane) = lanes.take_within(limit) {
                    break lane;
                }
            }
        };
        node = T::child_node(children, lane);
        // Pushing and taking back avoids a branch that is as good as random.
        stack.push((lanes, children));
        stack.truncate(stack.len() - usize::from(lanes.is_empty()));
    }
}

/// Runs `$work` on the best SIMD level, with `$probe` prepared from a [`Region`](super::Region) for a tree.
macro_rules! with_probe {
    ($region:expr, $tree:expr, |$simd:ident, $probe:ident| $work:expr) => {{
        let units = $crate::tree::walk::WideTree::units($tree);
        match *$region {
            $crate::tree::Region::Swept(moving) => {
                fearless_simd::dispatch!($crate::math::simd::level(), $simd => {
                    let $probe = &$crate::tree::Swept::new(moving, units);
                    $work
                })
            }
            $crate::tree::Region::Near { point, stretch } => {
                fearless_simd::dispatch!($crate::math::simd::level(), $simd => {
                    let $probe = &$crate::tree::Near::new(point, stretch, units);
                    $work
                })
            }
        }
    }};
}
pub(crate) use with_probe;
