//! Eight children or triangles, queued by when a search reaches them.

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*, u32x8};

const LANE_BITS: u32 = 7;
const GONE: u32 = u32::MAX;

/// A priority queue in one register. Taking the nearest lane has no branch, where sorting a few would mispredict often.
///
/// A key is a lower bound on a lane's entry, as the bits of a float that is not negative, with the lane in its low bits.
/// Such keys order as integers. A lane that is not in the queue has its top bit set.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd>(u32x8<S>);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub(crate) fn new(entries: f32x8<S>, reached: mask32x8<S>) -> Self {
        let simd = entries.simd;
        let keys = entries.to_bits() & (GONE >> 1 & !LANE_BITS) | Self::numbers(simd).bitcast::<u32x8<S>>();
        Self(keys).without(!reached)
    }

    /// Only the first `count` lanes.
    #[inline(always)]
    pub(crate) fn below(self, count: usize) -> Self {
        self.without(Self::numbers(self.0.simd).simd_gt(count as i32 - 1))
    }

    #[inline(always)]
    fn numbers(simd: S) -> i32x8<S> {
        i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7])
    }

    #[inline(always)]
    fn without(self, lanes: mask32x8<S>) -> Self {
        Self(self.0 | lanes.to_vector().bitcast::<u32x8<S>>())
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.0.bitcast::<i32x8<S>>().simd_lt(0).to_bitmask() == 0xff
    }

    /// Removes the nearest lane, and returns its key.
    #[inline(always)]
    fn take(&mut self) -> u32 {
        let key = self.0.reduce_min();
        *self = self.without(self.0.simd_eq(key));
        key
    }

    /// Removes the nearest lane of a queue that is not empty.
    #[inline(always)]
    pub(crate) fn take_nearest(&mut self) -> usize {
        (self.take() & LANE_BITS) as usize
    }

    /// Removes the nearest lane, and returns it if it is within a limit that is not negative.
    #[inline(always)]
    pub(crate) fn take_within(&mut self, limit: f32) -> Option<usize> {
        let key = self.take();
        (key <= limit.abs().to_bits() | LANE_BITS).then_some((key & LANE_BITS) as usize)
    }

    /// Calls `visit(lane, limit)` for the lanes in order, while they are within the limit, and returns the last limit.
    #[inline(always)]
    pub(crate) fn nearest_first(mut self, mut limit: f32, mut visit: impl FnMut(usize, f32) -> f32) -> f32 {
        while !self.is_empty()
            && limit >= 0.0
            && let Some(lane) = self.take_within(limit)
        {
            limit = visit(lane, limit);
        }
        limit
    }
}
