//! Narrowing down when a moving shape can touch each of eight triangles, so that few reach an exact kernel.
//!
//! Any axis on which the two are apart proves that they do not touch. So axes may be rounded or guessed: all three
//! corners are projected on each, and a poor one only culls less. For the same reason a NaN decides nothing.

use std::ops::{Mul, Sub};

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::Vec3A;

use super::{Corners, Lanes, Moving};

pub(super) struct TriangleCull<'a, S: Simd> {
    moving: &'a Moving,
    /// Relative to where the shape starts.
    corners: [Vectors<S>; 3],
    /// The stretch of time in which each triangle may be touched.
    entry: f32x8<S>,
    exit: f32x8<S>,
}

impl<'a, S: Simd> TriangleCull<'a, S> {
    #[inline(always)]
    pub(super) fn new(moving: &'a Moving, [a, b, c]: Corners<S>, entry: f32x8<S>, exit: f32x8<S>) -> Self {
        Self { moving, corners: [Vectors(a), Vectors(b), Vectors(c)], entry, exit }
    }

    #[inline(always)]
    pub(super) fn survivors(mut self) -> Lanes<S> {
        let [a, b, c] = self.corners;
        if self.has_any() {
            let normal = (b - a).cross(c - a);
            self.separate(normal);
            match (self.has_any(), self.moving.radius > 0.0) {
                (false, _) => {}
                (true, true) => self.separate(self.towards_nearest_edge()),
                (true, false) => {
                    for edge in [b - a, c - b, a - c] {
                        self.separate(edge.cross(normal));
                    }
                }
            }
        }
        Lanes::new(self.entry, self.entry.simd_le(self.exit))
    }

    #[inline(always)]
    fn has_any(&self) -> bool {
        self.entry.simd_le(self.exit).any_true()
    }

    #[inline(always)]
    fn splat(&self, vector: Vec3A) -> Vectors<S> {
        let simd = self.entry.simd;
        Vectors([f32x8::splat(simd, vector.x), f32x8::splat(simd, vector.y), f32x8::splat(simd, vector.z)])
    }

    /// Keeps only the time in which the shape and the triangle overlap along an axis.
    #[inline(always)]
    fn separate(&mut self, axis: Vectors<S>) {
        let [a, b, c] = self.corners;
        let (a, b, c) = (axis.dot(a), axis.dot(b), axis.dot(c));
        // The least positive float covers what underflows beside a speck of a triangle.
        let length = (axis.dot(axis) + f32::MIN_POSITIVE).sqrt();
        let reach = axis.abs().dot(self.splat(self.moving.core)) + length * self.moving.radius + f32::MIN_POSITIVE;
        let speed = axis.dot(self.splat(self.moving.direction));
        let (first, second) = ((a.min(b).min(c) - reach) / speed, (a.max(b).max(c) + reach) / speed);
        let is_backwards = speed.is_sign_negative();
        let (entry, exit) = (is_backwards.select(second, first), is_backwards.select(first, second));
        self.entry = entry.simd_gt(self.entry).select(entry, self.entry);
        self.exit = exit.simd_lt(self.exit).select(exit, self.exit);
    }

    /// Roughly the shortest way from the core, where it is at the entry, to the rim of the triangle.
    #[inline(always)]
    fn towards_nearest_edge(&self) -> Vectors<S> {
        let Moving { core, radius, direction, .. } = *self.moving;
        // At first the core is taken to be endless along its long axes, as in finding the nearest points of two lines.
        let weights = self.splat(radius * radius / (radius * radius + 16.0 * core * core));
        let (core, center) = (self.splat(core), self.splat(direction) * self.entry);
        let [a, b, c] = self.corners;
        let (mut shortest, mut least) = (center, f32x8::splat(self.entry.simd, f32::INFINITY));
        for (from, along) in [(a - center, b - a), (b - center, c - b), (c - center, a - c)] {
            let weighted = along.scaled(weights);
            let on_core = (from - along * share(weighted.dot(from), weighted.dot(along))).within(core);
            let on_edge = from - along * share(along.dot(from - on_core), along.dot(along));
            let way = on_edge - on_edge.within(core);
            let is_shorter = way.dot(way).simd_lt(least);
            least = is_shorter.select(way.dot(way), least);
            for (shortest, way) in shortest.0.iter_mut().zip(way.0) {
                *shortest = is_shorter.select(way, *shortest);
            }
        }
        shortest
    }
}

/// Minus the share of an edge at which it is nearest a point.
#[inline(always)]
fn share<S: Simd>(along: f32x8<S>, length_squared: f32x8<S>) -> f32x8<S> {
    (along / (length_squared + f32::MIN_POSITIVE)).max(-1.0).min(0.0)
}

/// Eight vectors, by axis.
#[derive(Clone, Copy)]
struct Vectors<S: Simd>([f32x8<S>; 3]);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    fn dot(self, other: Self) -> f32x8<S> {
        let [x, y, z] = self.scaled(other).0;
        x + y + z
    }

    #[inline(always)]
    fn cross(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    #[inline(always)]
    fn scaled(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] * x, self.0[1] * y, self.0[2] * z])
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    /// The nearest point of a box about the origin.
    #[inline(always)]
    fn within(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0].max(-x).min(x), self.0[1].max(-y).min(y), self.0[2].max(-z).min(z)])
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        self.scaled(Self([factor; 3]))
    }
}
