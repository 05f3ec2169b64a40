//! What a search looks for, and its test against eight boxes.
//!
//! The tests are conservative: boxes are grown by more than all the rounding in them and in the triangle tests behind
//! them, because a watertight triangle test is worth nothing behind a box test that leaks.

use fearless_simd::{Simd, f32x4, f32x8, prelude::*};
use glam::{Vec3, Vec3A};
use hullpack_schema::Bounds;

use crate::shape::Frame;

/// Boxes are grown by this share of the largest coordinate involved: 16 times the rounding of one operation.
const PADDING: f32 = 1.0 / (1 << 20) as f32;
/// Direction components are kept above this share of the largest, so that their inverses are finite.
const LEAST_SLOPE: f32 = 1.0 / (1_u64 << 40) as f32;

/// Eight boxes, whose sides are at `origin + step * side`.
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

/// Which of eight lanes a probe reaches, and a lower bound on when.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd> {
    pub(crate) entries: f32x8<S>,
    pub(crate) mask: u32,
}

/// A [`Region`], prepared for the boxes of one tree.
pub(crate) trait Probe {
    fn boxes<S: Simd>(&self, simd: S, boxes: &impl Boxes<S>, limit: f32) -> Lanes<S>;

    #[inline(always)]
    fn triangles<S: Simd>(&self, simd: S, corners: &Corners<S>, limit: f32) -> Lanes<S> {
        self.boxes(simd, &bounds_of(corners), limit)
    }
}

#[inline(always)]
fn bounds_of<S: Simd>([a, b, c]: &Corners<S>) -> [[f32; 8]; 6] {
    let mut sides = [[0.0; 8]; 6];
    for axis in 0..3 {
        sides[axis] = a[axis].min(b[axis]).min(c[axis]).to_array();
        sides[axis + 3] = a[axis].max(b[axis]).max(c[axis]).to_array();
    }
    sides
}

/// The part of space that a query can touch.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Region {
    /// A box that moves by `direction` for each unit of the limit. A ray has no size, and an overlap a limit of zero.
    Swept { center: Vec3A, half_extents: Vec3A, direction: Vec3A },
    /// All within the limit of a point, where lengths along each axis count `stretch` times.
    Near { point: Vec3A, stretch: Vec3A },
}

impl Region {
    pub(crate) fn swept(bounds: Bounds, direction: Vec3) -> Self {
        // Kept finite, so that a caller can ask for everything.
        let [min, max] = [bounds.min, bounds.max].map(|corner| Vec3A::from(corner).clamp(-FAR, FAR));
        let center = (min + max) * 0.5;
        Self::Swept { center, half_extents: (max - center).max(center - min), direction: direction.into() }
    }

    /// A box at rest, to be searched with a limit of zero.
    pub(crate) fn resting(bounds: Bounds) -> Self {
        Self::swept(bounds, Vec3::ONE)
    }

    pub(crate) fn near(point: Vec3) -> Self {
        Self::Near { point: point.into(), stretch: Vec3A::ONE }
    }

    /// The same region, or a little more, as seen from inside a frame whose scale does not shear it.
    #[inline]
    pub(crate) fn inside(&self, frame: &Frame) -> Self {
        match *self {
            Self::Swept { center, half_extents, direction } => Self::Swept {
                center: frame.point_to_local(center),
                half_extents: frame.extents_to_local(half_extents + frame.rounding_at(center)),
                direction: frame.vector_to_local(direction),
            },
            Self::Near { point, stretch } => {
                Self::Near { point: frame.point_to_local(point), stretch: frame.stretch_to_local(stretch) }
            }
        }
    }
}

const FAR: Vec3A = Vec3A::splat(1e15);

/// How much to grow boxes whose coordinates are up to `reach`, when they are tested from `origin`.
#[inline(always)]
fn padding(origin: Vec3A, reach: f32) -> f32 {
    (origin.abs().max_element() + reach) * PADDING
}

/// The probe of [`Region::Swept`]: the slab test, with the moving box's size folded into the ray's origin.
pub(crate) struct Swept {
    inverse: [f32; 4],
    /// Where the side of the moving box that meets a slab first starts, and the side that leaves it last.
    leading: [f32; 4],
    trailing: [f32; 4],
    /// For each axis, whether boxes are entered by their upper side.
    backwards: [bool; 3],
    center: Vec3A,
    half_extents: Vec3A,
    direction: Vec3A,
}

impl Swept {
    #[inline(always)]
    pub(crate) fn new(center: Vec3A, half_extents: Vec3A, direction: Vec3A, reach: f32) -> Self {
        let slopes = direction.abs().max(Vec3A::splat(direction.abs().max_element() * LEAST_SLOPE));
        let half_extents = half_extents + padding(center.abs() + half_extents, reach);
        let ahead = half_extents.copysign(direction);
        let signs = direction.is_negative_bitmask();
        Self {
            inverse: slopes.copysign(direction).recip().extend(0.0).to_array(),
            leading: (center + ahead).extend(0.0).to_array(),
            trailing: (center - ahead).extend(0.0).to_array(),
            backwards: [signs & 1 != 0, signs & 2 != 0, signs & 4 != 0],
            center,
            half_extents,
            direction,
        }
    }

    #[inline(always)]
    fn slabs<S: Simd>(&self, simd: S, boxes: &impl Boxes<S>, limit: f32) -> (f32x8<S>, f32x8<S>) {
        let (origin, step) = boxes.frame(simd);
        let inverse = f32x4::load_array(simd, self.inverse);
        let per_step = (step * inverse).to_array();
        let to_enter = ((origin - f32x4::load_array(simd, self.leading)) * inverse).to_array();
        let to_leave = ((origin - f32x4::load_array(simd, self.trailing)) * inverse).to_array();
        let (mut entries, mut exits) = ([f32x8::splat(simd, 0.0); 3], [f32x8::splat(simd, 0.0); 3]);
        for axis in 0..3 {
            let flip = 3 * usize::from(self.backwards[axis]);
            entries[axis] = boxes.sides(simd, axis + flip) * per_step[axis] + to_enter[axis];
            exits[axis] = boxes.sides(simd, axis + 3 - flip) * per_step[axis] + to_leave[axis];
        }
        (entries[0].max(entries[1]).max(entries[2].max(0.0)), exits[0].min(exits[1]).min(exits[2].min(limit)))
    }
}

impl Probe for Swept {
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, boxes: &impl Boxes<S>, limit: f32) -> Lanes<S> {
        let (entries, exits) = self.slabs(simd, boxes, limit);
        Lanes { entries, mask: entries.simd_le(exits).to_bitmask() as u32 }
    }

    /// Adds each triangle's own slab, and the planes that stand on its edges. All three corners are projected, so it
    /// holds however badly the normals are rounded.
    #[inline(always)]
    fn triangles<S: Simd>(&self, simd: S, corners: &Corners<S>, limit: f32) -> Lanes<S> {
        let (entries, exits) = self.slabs(simd, &bounds_of(corners), limit);
        let [a, b, c] = *corners;
        let (u, v) = (minus(b, a), minus(c, a));
        let normal = cross(u, v);
        let (along_u, along_v) = (dot(normal, u), dot(normal, v));
        let gap = dot(normal, minus(a, splat(simd, self.center)));
        let reach = dot([normal[0].abs(), normal[1].abs(), normal[2].abs()], splat(simd, self.half_extents));
        let low = gap + along_u.min(along_v).min(0.0) - reach;
        let high = gap + along_u.max(along_v).max(0.0) + reach;

        // Where along the normal the box is when it enters and leaves the triangle's bounds.
        let speed = dot(normal, splat(simd, self.direction));
        let (first, last) = (entries * speed, exits * speed);
        let misses = first.max(last).simd_lt(low) | first.min(last).simd_gt(high);
        let mut reached = entries.simd_le(exits) & !misses;
        if reached.to_bitmask() == 0 {
            return Lanes { entries, mask: 0 };
        }
        let offset = minus(splat(simd, self.center), a);
        for edge in [u, minus(c, b), minus(a, c)] {
            let outward = cross(edge, normal);
            let reach = dot([outward[0].abs(), outward[1].abs(), outward[2].abs()], splat(simd, self.half_extents));
            let high = dot(outward, u).max(dot(outward, v)).max(f32::MIN_POSITIVE) + reach;
            let speed = dot(outward, splat(simd, self.direction));
            reached &= !((entries * speed).min(exits * speed) + dot(outward, offset)).simd_gt(high);
        }
        Lanes { entries, mask: reached.to_bitmask() as u32 }
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, vector: Vec3A) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, vector.x), f32x8::splat(simd, vector.y), f32x8::splat(simd, vector.z)]
}

#[inline(always)]
fn minus<S: Simd>(a: [f32x8<S>; 3], b: [f32x8<S>; 3]) -> [f32x8<S>; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn cross<S: Simd>(a: [f32x8<S>; 3], b: [f32x8<S>; 3]) -> [f32x8<S>; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
fn dot<S: Simd>(a: [f32x8<S>; 3], b: [f32x8<S>; 3]) -> f32x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The probe of [`Region::Near`].
pub(crate) struct Near {
    point: [f32; 4],
    stretch: Vec3A,
    padding: f32,
}

impl Near {
    #[inline(always)]
    pub(crate) fn new(point: Vec3A, stretch: Vec3A, reach: f32) -> Self {
        Self { point: point.extend(0.0).to_array(), stretch, padding: padding(point, reach) }
    }
}

impl Probe for Near {
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, boxes: &impl Boxes<S>, limit: f32) -> Lanes<S> {
        let (origin, step) = boxes.frame(simd);
        let (offset, step) = ((origin - f32x4::load_array(simd, self.point)).to_array(), step.to_array());
        let mut squared = f32x8::splat(simd, 0.0);
        for axis in 0..3 {
            let below = boxes.sides(simd, axis) * step[axis] + offset[axis];
            let above = boxes.sides(simd, axis + 3) * step[axis] + offset[axis];
            let gap = (below.max(-above) - self.padding).max(0.0) * self.stretch[axis];
            squared += gap * gap;
        }
        let entries = squared.sqrt();
        Lanes { entries, mask: entries.simd_le(limit).to_bitmask() as u32 }
    }
}
