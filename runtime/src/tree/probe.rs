//! Testing a region against eight boxes.
//!
//! The tests are conservative: boxes are grown by more than all the rounding in them and in the triangle tests behind
//! them, because a watertight triangle test is worth nothing behind a box test that leaks.

use fearless_simd::{Simd, f32x4, f32x8, prelude::*};
use glam::Vec3A;

use super::cull::TriangleCull;
use super::{Lanes, Moving};

/// Boxes are grown by this share of the largest coordinate involved: 16 times the rounding of one operation.
const PADDING: f32 = 1.0 / (1 << 20) as f32;
/// Direction components are kept above this share of the largest, so that their inverses are finite.
const LEAST_SLOPE: f32 = 1.0 / (1_u64 << 40) as f32;

/// What the boxes of a tree are measured in. Probes convert themselves once, so that no node has to be converted.
#[derive(Clone, Copy)]
pub(crate) struct Units {
    pub(crate) zero: Vec3A,
    /// A power of two, so that converting lengths is exact.
    pub(crate) length: f32,
    /// The largest magnitude of a coordinate whose rounding the boxes do not allow for themselves.
    pub(crate) reach: f32,
}

impl Units {
    /// How much to grow boxes when they are tested from `origin`.
    #[inline(always)]
    fn padding(self, origin: Vec3A) -> f32 {
        (origin.abs().max_element() + self.reach) * PADDING
    }

    #[inline(always)]
    fn point(self, point: Vec3A) -> [f32; 4] {
        ((point - self.zero) * self.length.recip()).extend(0.0).to_array()
    }
}

/// Eight boxes, whose sides are at `origin + step * side` in their tree's [`Units`].
pub(crate) trait Boxes<S: Simd> {
    /// The origin and the step along each axis, in the first three lanes.
    fn frame(&self, simd: S) -> (f32x4<S>, f32x4<S>);
    /// The lower sides along X, Y and Z are rows 0 to 2, and the upper sides rows 3 to 5.
    fn sides(&self, simd: S, row: usize) -> f32x8<S>;
}

impl<S: Simd> Boxes<S> for [[f32; 8]; 6] {
    #[inline(always)]
    fn frame(&self, simd: S) -> (f32x4<S>, f32x4<S>) {
        (f32x4::splat(simd, 0.0), f32x4::splat(simd, 1.0))
    }

    #[inline(always)]
    fn sides(&self, simd: S, row: usize) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self[row])
    }
}

/// Eight triangles, by corner and then by axis.
pub(crate) type Corners<S> = [[f32x8<S>; 3]; 3];

/// A [`Region`](super::Region), prepared for one tree. Its tests give a lower bound on when each lane is reached.
pub(crate) trait Probe {
    fn boxes<S: Simd>(&self, simd: S, boxes: &impl Boxes<S>, limit: f32) -> Lanes<S>;
    fn triangles<S: Simd>(&self, simd: S, corners: &Corners<S>, limit: f32) -> Lanes<S>;
}

/// The lowest and the highest coordinates of eight triangles along an axis.
#[inline(always)]
fn extent<S: Simd>([a, b, c]: &Corners<S>, axis: usize) -> (f32x8<S>, f32x8<S>) {
    (a[axis].min(b[axis]).min(c[axis]), a[axis].max(b[axis]).max(c[axis]))
}

/// The probe of a [`Moving`] box: the slab test, with the box's size folded into the ray's origin.
pub(crate) struct Swept {
    /// The time to cross one of the tree's units.
    pace: [f32; 4],
    /// Where the side of the moving box that meets a slab first starts, and the side that leaves it last.
    leading: [f32; 4],
    trailing: [f32; 4],
    /// For each axis, whether boxes are entered by their upper side.
    backwards: [bool; 3],
    /// Padded, and in the shape's own coordinates, as is the inverse of its direction.
    moving: Moving,
    inverse: Vec3A,
}

impl Swept {
    #[inline(always)]
    pub(crate) fn new(moving: Moving, units: Units) -> Self {
        let Moving { center, core, radius, direction } = moving;
        let slopes = direction.abs().max(Vec3A::splat(direction.abs().max_element() * LEAST_SLOPE));
        let inverse = slopes.copysign(direction).recip();
        let core = core + units.padding(center.abs() + core + radius);
        let ahead = (core + radius).copysign(direction);
        let signs = direction.is_negative_bitmask();
        Self {
            pace: (inverse * units.length).extend(0.0).to_array(),
            leading: units.point(center + ahead),
            trailing: units.point(center - ahead),
            backwards: [signs & 1 != 0, signs & 2 != 0, signs & 4 != 0],
            moving: Moving { core, ..moving },
            inverse,
        }
    }
}

impl Probe for Swept {
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, boxes: &impl Boxes<S>, limit: f32) -> Lanes<S> {
        let (origin, step) = boxes.frame(simd);
        let pace = f32x4::load_array(simd, self.pace);
        let per_step = (step * pace).to_array();
        let to_enter = ((origin - f32x4::load_array(simd, self.leading)) * pace).to_array();
        let to_leave = ((origin - f32x4::load_array(simd, self.trailing)) * pace).to_array();
        let (mut entries, mut exits) = ([f32x8::splat(simd, 0.0); 3], [f32x8::splat(simd, 0.0); 3]);
        for axis in 0..3 {
            let flip = 3 * usize::from(self.backwards[axis]);
            entries[axis] = boxes.sides(simd, axis + flip) * per_step[axis] + to_enter[axis];
            exits[axis] = boxes.sides(simd, axis + 3 - flip) * per_step[axis] + to_leave[axis];
        }
        let entry = entries[0].max(entries[1]).max(entries[2].max(0.0));
        Lanes::new(entry, entry.simd_le(exits[0].min(exits[1]).min(exits[2].min(limit))))
    }

    #[inline(always)]
    fn triangles<S: Simd>(&self, simd: S, corners: &Corners<S>, limit: f32) -> Lanes<S> {
        let Moving { center, core, radius, .. } = self.moving;
        let (mut entry, mut exit) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, limit));
        let mut relative = *corners;
        for axis in 0..3 {
            relative.iter_mut().for_each(
                #[inline(always)]
                |corner| corner[axis] -= center[axis],
            );
            let ((low, high), half) = (extent(&relative, axis), core[axis] + radius);
            let (first, second) = ((low - half) * self.inverse[axis], (high + half) * self.inverse[axis]);
            (entry, exit) = (entry.max(first.min(second)), exit.min(first.max(second)));
        }
        TriangleCull::new(&self.moving, relative, entry, exit).survivors()
    }
}

/// The probe of a point, whose limit is a distance.
pub(crate) struct Near {
    point: Vec3A,
    stretch: Vec3A,
    padding: f32,
    units: Units,
    point_in_units: [f32; 4],
}

impl Near {
    #[inline(always)]
    pub(crate) fn new(point: Vec3A, stretch: Vec3A, units: Units) -> Self {
        Self { point, stretch, padding: units.padding(point), units, point_in_units: units.point(point) }
    }

    /// `offsets(axis)` leads from the point to the lower and the upper sides.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, limit: f32, offsets: impl Fn(usize) -> (f32x8<S>, f32x8<S>)) -> Lanes<S> {
        let mut squared = f32x8::splat(simd, 0.0);
        for axis in 0..3 {
            let (below, above) = offsets(axis);
            let gap = (below.max(-above) - self.padding).max(0.0) * self.stretch[axis];
            squared += gap * gap;
        }
        let entries = squared.sqrt();
        Lanes::new(entries, entries.simd_le(limit))
    }
}

impl Probe for Near {
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, boxes: &impl Boxes<S>, limit: f32) -> Lanes<S> {
        let (origin, step) = boxes.frame(simd);
        let offset = ((origin - f32x4::load_array(simd, self.point_in_units)) * self.units.length).to_array();
        let step = (step * self.units.length).to_array();
        self.test(
            simd,
            limit,
            #[inline(always)]
            |axis| {
                let (low, high) = (boxes.sides(simd, axis), boxes.sides(simd, axis + 3));
                (low * step[axis] + offset[axis], high * step[axis] + offset[axis])
            },
        )
    }

    #[inline(always)]
    fn triangles<S: Simd>(&self, simd: S, corners: &Corners<S>, limit: f32) -> Lanes<S> {
        self.test(
            simd,
            limit,
            #[inline(always)]
            |axis| {
                let (low, high) = extent(corners, axis);
                (low - self.point[axis], high - self.point[axis])
            },
        )
    }
}
