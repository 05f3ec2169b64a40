//! Points snapped to a grid on which the side of a plane can be told exactly.

use glam::{DVec3, Vec3};

/// The grid spans at most this many cells on each axis. That is finer than `f32`, and yet coarse enough for the
/// cross product of two edges to be exact in `f64`.
const CELLS: f64 = (1_u32 << 26) as f64;

/// The input of a hull. Each axis has its own cell size, which is harmless: stretching keeps a solid convex.
pub(super) struct Cloud<'a> {
    pub(super) source: &'a [Vec3],
    /// Whole numbers from 0 to [`CELLS`].
    pub(super) cells: Vec<DVec3>,
    /// The size of a cell in the shape's frame.
    pub(super) step: DVec3,
    /// The size of a cell in world metres.
    pub(super) metres: DVec3,
    /// The size of the bounding box in world metres.
    pub(super) size: DVec3,
    /// The widest gap between neighbouring `f32` values on each axis, in world metres.
    pub(super) spacing: DVec3,
}

impl<'a> Cloud<'a> {
    /// `source` is finite and not empty.
    pub(super) fn new(source: &'a [Vec3], world_scale: DVec3) -> Self {
        let bounds = hullpack_schema::Bounds::around(source.iter().copied());
        let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
        let step = (max - min).map(|extent| if extent > 0.0 { power_of_two_above(extent) / CELLS } else { 1.0 });
        // Adding this pushes the fraction out of an f64. `round` is a library call on baseline x86-64.
        let rounder = DVec3::splat((1_u64 << 52) as f64);
        let per_step = step.recip();
        Self {
            source,
            cells: source.iter().map(|point| (point.as_dvec3() - min) * per_step + rounder - rounder).collect(),
            step,
            metres: step * world_scale,
            size: (max - min) * world_scale,
            spacing: min.abs().max(max.abs()) * world_scale * f64::from(f32::EPSILON),
        }
    }

    #[inline]
    pub(super) fn cell(&self, point: u32) -> DVec3 {
        self.cells[point as usize]
    }

    /// A point in world metres, from the lowest corner of the bounding box.
    #[inline]
    pub(super) fn world(&self, point: u32) -> DVec3 {
        self.cell(point) * self.metres
    }

    /// The world direction of a normal on the grid, not of unit length.
    #[inline]
    pub(super) fn world_normal(&self, plane: &Plane) -> DVec3 {
        plane.normal / self.metres
    }

    /// Breaks a tie by position, never by index, so that no choice depends on the order of the input.
    #[inline]
    pub(super) fn precedes(&self, point: u32, other: u32) -> bool {
        self.source[point as usize].to_array() < self.source[other as usize].to_array()
    }

    /// The point with the highest score, and that score.
    pub(super) fn best(&self, among: &[u32], score: impl Fn(u32) -> f64) -> (u32, f64) {
        let mut best = (among[0], f64::NEG_INFINITY);
        for &point in among {
            let score = score(point);
            if score >= best.1 && (score > best.1 || self.precedes(point, best.0)) {
                best = (point, score);
            }
        }
        best
    }
}

fn power_of_two_above(value: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    f64::from_bits(value.to_bits() & EXPONENT) * 2.0
}

/// The plane through three grid points.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// Exact, and as long as twice the triangle's area.
    pub(super) normal: DVec3,
    origin: DVec3,
    /// A height smaller than this may have got its sign from rounding.
    doubt: f64,
}

impl Plane {
    #[inline]
    pub(super) fn through([a, b, c]: [DVec3; 3]) -> Self {
        let normal = (b - a).cross(c - a);
        Self { normal, origin: a, doubt: normal.abs().element_sum() * (CELLS * 2.0 * f64::EPSILON) }
    }

    /// How far a grid point is in front, times the normal's length. The sign is exact, and so is zero.
    #[inline]
    pub(super) fn height(&self, cell: DVec3) -> f64 {
        let offset = cell - self.origin;
        let height = self.normal.dot(offset);
        if height.abs() > self.doubt { height } else { self.small_height(offset) }
    }

    /// The terms need 80 bits, but their sum is known to be small, so its low 64 bits are all of it.
    #[cold]
    fn small_height(&self, offset: DVec3) -> f64 {
        let [x, y, z] = self.normal.as_i64vec3().wrapping_mul(offset.as_i64vec3()).to_array();
        x.wrapping_add(y).wrapping_add(z) as f64
    }
}
