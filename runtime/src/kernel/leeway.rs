//! How near a ray must pass to a face to hit it.
//!
//! Tiles that an artist laid flush are placed by different transforms, and each rounds in its own way. That opens gaps
//! of a few ulps, through which an exact ray would slip. So a ray that misses a flat face by no more than rounding can
//! explain still hits it. Such a hit is reported a little late, so that an exact hit on the neighbour comes first.

use glam::{DVec3, Vec3A};

/// The leeway, as a share of the lengths that were rounded.
const ROUNDING: f32 = 2.0 * f32::EPSILON;

/// What the transforms above a shape have done to a ray.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precision {
    /// The length of a world metre along each of the shape's axes.
    pub(crate) metre: Vec3A,
    /// The part of any leeway that is due to the placement, along each axis. A tree allows for the rest by itself.
    pub(crate) padding: Vec3A,
    /// The translations that place the shape, added up, in metres.
    pub(crate) placement: f32,
    /// The longest of the metres over the shortest.
    stretch: f32,
}

impl Precision {
    pub(crate) const WORLD: Self = Self { metre: Vec3A::ONE, padding: Vec3A::ZERO, placement: 0.0, stretch: 1.0 };

    #[inline]
    pub(crate) fn new(metre: Vec3A, placement: f32) -> Self {
        Self {
            metre,
            padding: metre * (ROUNDING * placement),
            placement,
            stretch: metre.max_element() / metre.min_element(),
        }
    }

    /// The leeway of a ray from `origin` at points whose coordinates are within `reach`.
    #[inline]
    pub(crate) fn leeway(self, origin: Vec3A, reach: Vec3A) -> Leeway {
        // The points are rounded, and so is the way from the origin to them.
        let local = ((origin.abs() + 2.0 * reach) / self.metre).max_element();
        Leeway { metres: ROUNDING * (self.placement + local), metre: self.metre }
    }

    /// A bound on that leeway along any axis, in the shape's lengths, that takes no division.
    #[inline(always)]
    pub(crate) fn widest_leeway(&self, origin: Vec3A, reach: f32) -> f32 {
        ((origin.abs() + 2.0 * reach) * (ROUNDING * self.stretch) + self.padding).max_element()
    }
}

/// The distance within which a miss counts as a hit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leeway {
    metres: f32,
    metre: Vec3A,
}

impl Leeway {
    pub(crate) const NONE: Self = Self { metres: 0.0, metre: Vec3A::ONE };

    /// Along each of the shape's axes, in its own lengths.
    #[inline]
    pub(crate) fn extents(self) -> Vec3A {
        self.metre * self.metres
    }

    /// Along a unit normal, in the shape's lengths.
    #[inline]
    pub(super) fn along(self, normal: DVec3) -> f64 {
        (normal * self.extents().as_dvec3()).length()
    }

    /// How much later than an exact hit a near miss is reported.
    #[inline]
    pub(super) fn lag(self) -> f64 {
        2.0 * f64::from(self.metres)
    }

    /// When a ray passes an edge, if it does so within the leeway.
    pub(super) fn passes(self, edge: [DVec3; 2], origin: DVec3, direction: DVec3) -> Option<f64> {
        let metre = self.metre.as_dvec3();
        let (direction, [from, to]) = (direction / metre, edge.map(|end| (end - origin) / metre));
        let time = |point: DVec3| point.dot(direction) / direction.length_squared();
        let across = |point: DVec3| point - direction * time(point);
        let along = across(to - from);
        let nearest = from.lerp(to, (-across(from).dot(along) / along.length_squared()).clamp(0.0, 1.0));
        (across(nearest).length() <= f64::from(self.metres)).then(|| time(nearest))
    }
}
