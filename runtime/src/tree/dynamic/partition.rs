//! Sharing boxes out among nodes by the surface area heuristic.

use arrayvec::ArrayVec;
use glam::Vec4;
use hullpack_schema::format::payload::tree::WIDTH;

use super::node::{Aabb, Entry};

/// The fewest children that a node keeps when it splits, which is what keeps a growing tree shallow.
const LEAST_FILL: usize = 3;
const BINS: usize = 16;
/// A cut through a long run is chosen from about this many of its boxes.
const SAMPLES: usize = 128;

/// Where a box lies along four axes: twice its centre, and twice its size. Cutting along the last parts a terrain from
/// the pebbles on it.
#[inline]
fn position(aabb: Aabb) -> Vec4 {
    (aabb.min + aabb.max).extend(2.0 * aabb.longest_side())
}

/// Boxes that will share a subtree.
pub(super) struct Run<'a> {
    pub(super) entries: &'a mut [Entry],
    pub(super) aabb: Aabb,
    /// A range around their positions.
    low: Vec4,
    high: Vec4,
}

impl<'a> Run<'a> {
    pub(super) fn new(entries: &'a mut [Entry]) -> Self {
        let [mut aabb, mut centers, mut sizes] = [Aabb::EMPTY; 3];
        let point = |at| Aabb { min: at, max: at };
        for &Entry { aabb: own @ Aabb { min, max }, .. } in &*entries {
            (aabb, centers, sizes) = (aabb.union(own), centers.union(point(min + max)), sizes.union(point(max - min)));
        }
        let low = centers.min.extend(2.0 * sizes.min.max_element());
        Self { entries, aabb, low, high: centers.max.extend(2.0 * sizes.max.max_element()) }
    }

    /// Cuts it into the runs of up to eight children. Cutting `evenly` bounds the depth, whatever the boxes are.
    pub(super) fn divide(self, evenly: bool) -> ArrayVec<Self, WIDTH> {
        let urgency = |run: &Self| if evenly { run.entries.len() as f32 } else { run.aabb.area() };
        let mut runs = ArrayVec::from_iter([self]);
        while !runs.is_full() {
            let too_long = runs.iter().enumerate().filter(|(_, run)| run.entries.len() > WIDTH);
            let by_urgency = |(_, a): &(usize, &Self), (_, b): &(usize, &Self)| {
                urgency(a).total_cmp(&urgency(b)).then(a.entries.len().cmp(&b.entries.len()))
            };
            let Some((index, _)) = too_long.max_by(by_urgency) else { break };
            let mut run = runs.swap_remove(index);
            let middle = if evenly { None } else { run.cut() };
            let middle = middle.unwrap_or((run.entries.len() / 2).next_multiple_of(WIDTH));
            let (below, above) = run.entries.split_at_mut(middle);
            runs.extend([Self::new(below), Self::new(above)]);
        }
        runs
    }

    /// Reorders it into two runs along its longest axis, and returns the length of the first, unless one is empty.
    fn cut(&mut self) -> Option<usize> {
        let axis = (self.high - self.low).max_position();
        let (low, scale) = (self.low[axis], BINS as f32 / (self.high[axis] - self.low[axis]));
        if !scale.is_finite() {
            return None;
        }
        let along = |aabb: Aabb| if axis < 3 { aabb.min[axis] + aabb.max[axis] } else { position(aabb).w };
        let bin_of = |entry: &Entry| (along(entry.aabb) - low) * scale;

        let mut bins = [(Aabb::EMPTY, 0_u32); BINS];
        for entry in self.entries.iter().step_by((self.entries.len() / SAMPLES) | 1) {
            let (aabb, count) = &mut bins[(bin_of(entry) as u32 as usize).min(BINS - 1)];
            (*aabb, *count) = (aabb.union(entry.aabb), *count + 1);
        }
        let first_above = cheapest_cut(&bins).unwrap_or(BINS / 2) as f32;

        // No branch depends on the side, since it could not be predicted.
        let mut middle = 0;
        for index in 0..self.entries.len() {
            let is_below = bin_of(&self.entries[index]) < first_above;
            self.entries.swap(middle, index);
            middle += usize::from(is_below);
        }
        (1..self.entries.len()).contains(&middle).then_some(middle)
    }
}

/// How many of some groups, each a box and a count, are best kept apart from the rest.
#[inline]
fn cheapest_cut<const N: usize>(groups: &[(Aabb, u32); N]) -> Option<usize> {
    let costs = cut_costs(groups, |aabb, count| aabb.area() * count.div_ceil(WIDTH as u32) as f32);
    // With nothing on one side the cost is NaN, which is less than nothing else.
    let cheaper = |best: (f32, Option<usize>), at: usize| if costs[at] < best.0 { (costs[at], Some(at)) } else { best };
    (1..N).fold((f32::INFINITY, None), cheaper).1
}

/// The cost of cutting before each group.
#[inline]
fn cut_costs<const N: usize>(groups: &[(Aabb, u32); N], cost: impl Fn(Aabb, u32) -> f32) -> [f32; N] {
    let join = |a: (Aabb, u32), b: (Aabb, u32)| (a.0.union(b.0), a.1 + b.1);
    let (mut costs, mut below, mut above) = ([0.0; N], (Aabb::EMPTY, 0), (Aabb::EMPTY, 0));
    for step in 1..N {
        (below, above) = (join(below, groups[step - 1]), join(above, groups[N - step]));
        costs[step] += cost(below.0, below.1);
        costs[N - step] += cost(above.0, above.1);
    }
    costs
}

/// Reorders the children of a node that has one too many into two nodes' worth, and returns the length of the first.
pub(super) fn split_overfull(entries: &mut [Entry; WIDTH + 1]) -> usize {
    let positions = entries.map(|entry| position(entry.aabb));
    let (mut least, mut best) = (f32::INFINITY, (*entries, WIDTH / 2));
    for along in (0..4).map(|axis| positions.map(|position| position[axis])) {
        let mut order: [usize; WIDTH + 1] = std::array::from_fn(|index| index);
        order.sort_by(|&a, &b| along[a].total_cmp(&along[b]));
        let costs = cut_costs(&order.map(|index| (entries[index].aabb, 1)), |aabb, _| aabb.area());
        for (middle, &cost) in costs.iter().enumerate().take(entries.len() - LEAST_FILL + 1).skip(LEAST_FILL) {
            if cost < least {
                (least, best) = (cost, (order.map(|index| entries[index]), middle));
            }
        }
    }
    *entries = best.0;
    best.1
}
