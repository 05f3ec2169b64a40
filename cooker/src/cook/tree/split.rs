//! Splitting a run of boxes in two by the binned surface area heuristic.

use bytemuck::Zeroable;
use glam::{Vec3, Vec4, Vec4Swizzles};
use hullpack_schema::Bounds;
use hullpack_schema::format::payload::tree::MAX_DEPTH;
use rayon::prelude::*;

/// From this depth on, runs are halved by count, so that any 2³² items stay within the format's depth.
const BALANCED_FROM: usize = MAX_DEPTH - 32;
const PARALLEL_CHUNK: usize = 1 << 15;

/// A box in two SIMD registers. The fourth lanes mean nothing.
#[derive(Clone, Copy, Zeroable)]
pub(in crate::cook) struct Extent {
    min: Vec4,
    max: Vec4,
}

impl Extent {
    const EMPTY: Self = Self { min: Vec4::INFINITY, max: Vec4::NEG_INFINITY };

    #[inline(always)]
    pub(in crate::cook) fn of_triangle([a, b, c]: [Vec3; 3]) -> Self {
        let (a, b, c) = (a.extend(0.0), b.extend(0.0), c.extend(0.0));
        Self { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    pub(super) fn around(items: &[Item]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.union(item.0))
    }

    pub(in crate::cook) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(in crate::cook) fn half_area(self) -> f32 {
        let size = self.max - self.min;
        let faces = size * size.yzxw();
        faces.x + faces.y + faces.z
    }
}

impl From<Extent> for Bounds {
    fn from(extent: Extent) -> Self {
        Self::new(extent.min.truncate(), extent.max.truncate())
    }
}

impl From<Bounds> for Extent {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min.extend(0.0), max: bounds.max.extend(0.0) }
    }
}

/// A box and a number, in half a cache line.
#[derive(Clone, Copy, Zeroable)]
pub(in crate::cook) struct Item(Extent);

impl Item {
    /// The number rides in a spare lane. This makes it an ordinary float there, as denormals can be slow.
    const ID_BIAS: u32 = 1.0_f32.to_bits();

    pub(in crate::cook) fn new(id: u32, extent: Extent) -> Self {
        Self(Extent { min: extent.min.with_w(f32::from_bits(id + Self::ID_BIAS)), ..extent })
    }

    pub(in crate::cook) fn id(&self) -> usize {
        (self.0.min.w.to_bits() - Self::ID_BIAS) as usize
    }

    /// Twice the centre, which sorts the same.
    fn centre(&self) -> Vec4 {
        self.0.min + self.0.max
    }
}

/// Reorders at least two items into two runs. Returns the length of the first, and the boxes of both.
pub(super) fn split(items: &mut [Item], leaf_size: usize, depth: usize) -> (usize, [Extent; 2]) {
    let centres = fold_chunks(items, Extent::union, |items| {
        items.iter().fold(Extent::EMPTY, |all, item| all.union(Extent { min: item.centre(), max: item.centre() }))
    });
    // Sweeping the bins outweighs filling them in short runs, which are most runs.
    let best = match items.len() {
        _ if depth >= BALANCED_FROM => None,
        ..=32 => split_binned::<8>(items, centres, leaf_size),
        _ => split_binned::<16>(items, centres, leaf_size),
    };
    best.unwrap_or_else(|| {
        let axis = (centres.max - centres.min).truncate().max_position();
        let middle = (items.len() / 2).next_multiple_of(leaf_size);
        // A stable sort has only one result, whichever version of the standard library does it.
        items.sort_by(|a, b| a.centre()[axis].total_cmp(&b.centre()[axis]));
        (middle, [Extent::around(&items[..middle]), Extent::around(&items[middle..])])
    })
}

/// Measures long runs in parallel. Minima, maxima and counts merge exactly, so threads do not change the result.
fn fold_chunks<T: Send>(items: &[Item], merge: impl Fn(T, T) -> T + Sync, measure: impl Fn(&[Item]) -> T + Sync) -> T {
    if items.len() <= PARALLEL_CHUNK {
        return measure(items);
    }
    items.par_chunks(PARALLEL_CHUNK).map(&measure).reduce(|| measure(&[]), &merge)
}

struct Bins<const N: usize> {
    extents: [[Extent; N]; 3],
    counts: [[u32; N]; 3],
}

impl<const N: usize> Bins<N> {
    fn merged(mut self, other: Self) -> Self {
        for (axis, bin) in (0..3).flat_map(|axis| (0..N).map(move |bin| (axis, bin))) {
            self.extents[axis][bin] = self.extents[axis][bin].union(other.extents[axis][bin]);
            self.counts[axis][bin] += other.counts[axis][bin];
        }
        self
    }
}

/// Fails only if all centres coincide.
fn split_binned<const N: usize>(items: &mut [Item], centres: Extent, leaf_size: usize) -> Option<(usize, [Extent; 2])> {
    let scale = (N as f32 - 0.01) / (centres.max - centres.min).max(Vec4::splat(1e-30));
    // Between 2²³ and 2²⁴ floats are whole numbers, so the sum holds the bin in its low bits. That is one instruction
    // for all axes, where a cast saturates one lane at a time.
    let bins_of = |item: &Item| {
        let rounded = ((item.centre() - centres.min) * scale - 0.5) + 1.5 * (1 << 23) as f32;
        rounded.to_array().map(|lane| lane.to_bits() as usize % N)
    };
    let bins = fold_chunks(items, Bins::merged, |items| {
        let mut bins = Bins::<N> { extents: [[Extent::EMPTY; N]; 3], counts: [[0; N]; 3] };
        for item in items {
            for (axis, bin) in bins_of(item).into_iter().take(3).enumerate() {
                bins.extents[axis][bin] = bins.extents[axis][bin].union(item.0);
                bins.counts[axis][bin] += 1;
            }
        }
        bins
    });

    let shift = leaf_size.trailing_zeros();
    let cost = |extent: Extent, count: u32| extent.half_area() * ((count + leaf_size as u32 - 1) >> shift) as f32;
    // A side without items costs infinity times zero, and NaN is never the least.
    let (mut least, mut best) = (f32::INFINITY, (0, 0));
    for axis in 0..3 {
        let (mut above, mut extent, mut count) = ([0.0; N], Extent::EMPTY, 0);
        for bin in (1..N).rev() {
            (extent, count) = (extent.union(bins.extents[axis][bin]), count + bins.counts[axis][bin]);
            above[bin] = cost(extent, count);
        }
        let (mut extent, mut count) = (Extent::EMPTY, 0);
        for (bin, above) in above.into_iter().enumerate().skip(1) {
            (extent, count) = (extent.union(bins.extents[axis][bin - 1]), count + bins.counts[axis][bin - 1]);
            let total = cost(extent, count) + above;
            (least, best) = std::hint::select_unpredictable(total < least, (total, (axis, bin)), (least, best));
        }
    }
    let (axis, first_above) = (least < f32::INFINITY).then_some(best)?;

    // Swapping every item avoids a branch that would be mispredicted half the time.
    let mut middle = 0;
    for index in 0..items.len() {
        let is_below = bins_of(&items[index])[axis] < first_above;
        items.swap(index, middle);
        middle += usize::from(is_below);
    }
    let (below, above) = bins.extents[axis].split_at(first_above);
    Some((middle, [below, above].map(|side| side.iter().copied().fold(Extent::EMPTY, Extent::union))))
}
