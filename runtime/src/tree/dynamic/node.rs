//! Eight boxes, and what is in them.

use glam::{Vec3A, Vec3Swizzles, Vec4};
use hullpack_schema::Bounds;
use hullpack_schema::format::payload::tree::WIDTH;

/// A box in two SIMD registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Aabb {
    pub(super) min: Vec3A,
    pub(super) max: Vec3A,
}

impl Aabb {
    pub(super) const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    /// The box of a key, unless that is empty, or so large that areas would overflow.
    ///
    /// It is grown by the rounding in its own coordinates. If probes allowed for that instead, as they do in cooked
    /// trees, one body that falls out of the world would fatten all the others.
    #[inline]
    pub(super) fn of_key(bounds: Bounds) -> Option<Self> {
        let exact = Self { min: bounds.min.into(), max: bounds.max.into() };
        let reach = exact.min.abs().max(exact.max.abs()).max_element();
        (!bounds.is_empty() && reach < 1e15).then(|| exact.grown(reach * (8.0 * f32::EPSILON)))
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(super) fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub(super) fn longest_side(self) -> f32 {
        (self.max - self.min).max_element()
    }

    /// In proportion to the chance that a ray meets it.
    #[inline]
    pub(super) fn area(self) -> f32 {
        let size = self.max - self.min;
        size.dot(size.yzx())
    }
}

/// A key or a node, with its box.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) aabb: Aabb,
    pub(super) child: u32,
}

/// Four cache lines, of which a search reads all but the last few bytes.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Node {
    /// Lanes without a child hold the empty box.
    pub(super) sides: [[f32; WIDTH]; 6],
    pub(super) lanes: [u32; WIDTH],
    pub(super) len: u8,
    /// Whether its children are keys.
    pub(super) has_keys: bool,
    pub(super) parent: Option<u32>,
    /// The keys below it.
    pub(super) keys: u32,
    /// How many of those came after it was built.
    pub(super) newcomers: u32,
    /// When it was built, by the tree's clock.
    pub(super) built: u64,
}

impl Node {
    pub(super) fn new(parent: Option<u32>, has_keys: bool, built: u64) -> Self {
        let sides = std::array::from_fn(|row| [if row < 3 { f32::INFINITY } else { f32::NEG_INFINITY }; WIDTH]);
        Self { sides, lanes: [0; WIDTH], len: 0, has_keys, parent, keys: 0, newcomers: 0, built }
    }

    #[inline]
    pub(super) fn children(&self) -> &[u32] {
        &self.lanes[..self.len.into()]
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> {
        self.children().iter().enumerate().map(|(lane, &child)| Entry { aabb: self.aabb(lane), child })
    }

    #[inline]
    pub(super) fn lane_of(&self, child: u32) -> usize {
        let matches = (0..WIDTH).fold(0_u32, |all, lane| all | u32::from(self.lanes[lane] == child) << lane);
        matches.trailing_zeros() as usize
    }

    #[inline]
    pub(super) fn aabb(&self, lane: usize) -> Aabb {
        let corner =
            |row: usize| Vec3A::new(self.sides[row][lane], self.sides[row + 1][lane], self.sides[row + 2][lane]);
        Aabb { min: corner(0), max: corner(3) }
    }

    #[inline]
    pub(super) fn set_aabb(&mut self, lane: usize, aabb: Aabb) {
        for axis in 0..3 {
            (self.sides[axis][lane], self.sides[axis + 3][lane]) = (aabb.min[axis], aabb.max[axis]);
        }
    }

    /// Gives a child a box, and says whether that was a change.
    #[inline]
    pub(super) fn resize(&mut self, child: u32, aabb: Aabb) -> bool {
        let lane = self.lane_of(child);
        let is_new = self.aabb(lane) != aabb;
        if is_new {
            self.set_aabb(lane, aabb);
        }
        is_new
    }

    #[inline]
    pub(super) fn push(&mut self, entry: Entry) {
        self.lanes[usize::from(self.len)] = entry.child;
        self.set_aabb(self.len.into(), entry.aabb);
        self.len += 1;
    }

    pub(super) fn remove(&mut self, child: u32) {
        let (lane, last) = (self.lane_of(child), usize::from(self.len - 1));
        self.lanes[lane] = self.lanes[last];
        self.set_aabb(lane, self.aabb(last));
        self.set_aabb(last, Aabb::EMPTY);
        self.len -= 1;
    }

    #[inline]
    fn four_sides(&self, row: usize, half: usize) -> Vec4 {
        Vec4::from_slice(&self.sides[row][4 * half..])
    }

    /// The box around all its children.
    #[inline]
    pub(super) fn around(&self) -> Aabb {
        let low = |row| self.four_sides(row, 0).min(self.four_sides(row, 1)).min_element();
        let high = |row| self.four_sides(row, 0).max(self.four_sides(row, 1)).max_element();
        Aabb { min: Vec3A::new(low(0), low(1), low(2)), max: Vec3A::new(high(3), high(4), high(5)) }
    }

    /// The lane that suits a new box best: the one that grows least, with a slight preference for small ones.
    #[inline]
    pub(super) fn best_lane(&self, aabb: Aabb) -> usize {
        const GROWTH_OVER_SIZE: f32 = 63.0 / 64.0;
        let area = |[x, y, z]: [Vec4; 3]| x * y + y * z + z * x;
        let costs = [0, 1].map(|half| {
            let (low, high) = (|axis| self.four_sides(axis, half), |axis| self.four_sides(axis + 3, half));
            let joined =
                |axis| high(axis).max(Vec4::splat(aabb.max[axis])) - low(axis).min(Vec4::splat(aabb.min[axis]));
            let alone = |axis| high(axis) - low(axis);
            (area([joined(0), joined(1), joined(2)]) - area([alone(0), alone(1), alone(2)]) * GROWTH_OVER_SIZE)
                .to_array()
        });
        let costs = costs.as_flattened();
        (1..self.len.into()).fold(0, |best, lane| if costs[lane] < costs[best] { lane } else { best })
    }
}
