//! The part of space that a query can touch.

use glam::{Vec3, Vec3A};
use hullpack_schema::Bounds;

use crate::math::Frame;

/// Regions are kept within this, so that a caller can ask for everything.
pub(crate) const FAR: Vec3A = Vec3A::splat(1e15);

/// What a search looks for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Region {
    /// All that a rounded box passes through. A ray has no size, and an overlap a limit of zero.
    Swept(Moving),
    /// All within the limit of a point, where lengths along each axis count `stretch` times.
    Near { point: Vec3A, stretch: Vec3A },
}

/// A box with a radius around it, which is exactly a sphere or an upright capsule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moving {
    pub(crate) center: Vec3A,
    /// The half extents of the box.
    pub(crate) core: Vec3A,
    pub(crate) radius: f32,
    /// How far it moves for each unit of the limit.
    pub(crate) direction: Vec3A,
}

impl Moving {
    #[inline(always)]
    pub(crate) fn point(center: Vec3A, direction: Vec3A) -> Self {
        Self { center, core: Vec3A::ZERO, radius: 0.0, direction }
    }
}

impl Region {
    /// A box at rest, to be searched with a limit of zero.
    pub(crate) fn resting(bounds: Bounds) -> Self {
        Self::swept(bounds, Vec3::ONE)
    }

    pub(crate) fn swept(bounds: Bounds, direction: Vec3) -> Self {
        let [min, max] = [bounds.min, bounds.max].map(|corner| Vec3A::from(corner).clamp(-FAR, FAR));
        let center = (min + max) * 0.5;
        Self::Swept(Moving { core: (max - center).max(center - min), ..Moving::point(center, direction.into()) })
    }

    pub(crate) fn near(point: Vec3) -> Self {
        Self::Near { point: point.into(), stretch: Vec3A::ONE }
    }

    /// False only if it stays clear of a box. This is for one box; a tree tests many at once.
    #[inline]
    pub(crate) fn may_touch(&self, bounds: Bounds, limit: f32) -> bool {
        let Self::Swept(Moving { center, core, radius, direction }) = *self else { return true };
        let [min, max] = [bounds.min, bounds.max].map(|corner| Vec3A::from(corner).clamp(-FAR, FAR));
        let reach = core + radius + 1e-5 * (center.abs() + min.abs().max(max.abs()) + core + radius);
        let speed = Vec3A::select(direction.cmpeq(Vec3A::ZERO), Vec3A::splat(1e-20), direction);
        let (first, second) = ((min - reach - center) / speed, (max + reach - center) / speed);
        first.min(second).max_element().max(0.0) <= first.max(second).min_element().min(limit)
    }

    /// The same region, or a little more, as seen from inside a frame whose scale does not shear it.
    #[inline]
    pub(crate) fn inside(&self, frame: &Frame) -> Self {
        match *self {
            Self::Swept(Moving { center, core, radius, direction }) => {
                // A stretched ball fits in a rounded box whose radius is its shortest axis.
                let radii = frame.ellipsoid_to_local(Vec3A::ONE) * radius;
                let radius = radii.min_element();
                Self::Swept(Moving {
                    center: frame.point_to_local(center),
                    core: frame.extents_to_local(core + frame.rounding_at(center)) + (radii - radius),
                    radius,
                    direction: frame.vector_to_local(direction),
                })
            }
            Self::Near { point, stretch } => {
                Self::Near { point: frame.point_to_local(point), stretch: frame.stretch_to_local(stretch) }
            }
        }
    }
}
