//! A character's settings, worked out into the form that queries take.

use glam::{Quat, Vec3};
use hullpack_schema::{Bounds, Primitive, Transform};

use super::CharacterSettings;
use crate::kernel::solid::{BuiltIn, Convex};
use crate::math::{Pose, quat};
use crate::shape::{Shape, ShapeError};

/// Lets a slope that is exactly at the limit pass, however its normal was rounded.
const COSINE_TOLERANCE: f32 = 1e-4;

/// Valid settings, and all that follows from them.
#[derive(Clone, Debug)]
pub(crate) struct CharacterShape {
    pub(crate) settings: CharacterSettings,
    pub(crate) unpadded: Shape,
    /// Of unit length.
    pub(super) up: Vec3,
    /// Turns Y to `up`.
    pub(super) rotation: Quat,
    /// The radius of the padded shape's sharpest corner.
    pub(super) rounding: f32,
    /// Half the padded shape's least width.
    pub(super) radius: f32,
    /// From the feet to the shape's origin.
    lift: Vec3,
    /// Of the padded shape, with the feet at zero.
    bounds: Bounds,
    least_cosine: f32,
}

impl CharacterShape {
    pub(crate) fn new(settings: CharacterSettings) -> Result<Self, ShapeError> {
        settings.validate()?;
        let CharacterSettings { shape, padding, .. } = settings;
        let (up, upright) = (settings.up.normalize(), shape.bounds().grown(padding));
        let rotation = quat::from_y_to(up);
        let lift = up * -upright.min.y;
        Ok(Self {
            settings,
            unpadded: Shape::primitive(shape)?,
            up,
            rotation,
            rounding: padding + shape.as_balls().map_or(0.0, |(top, bottom, _)| top.min(bottom) as f32),
            radius: upright.max.x.min(upright.max.z),
            lift,
            bounds: upright.transformed(&Pose::new(lift, rotation).with_scale(Vec3::ONE)),
            least_cosine: (libm::cosf(settings.max_slope) - COSINE_TOLERANCE).max(COSINE_TOLERANCE),
        })
    }

    /// The pose of the shape, for a position of the feet.
    pub(super) fn pose(&self, feet: Vec3) -> Pose {
        Pose::new(feet + self.lift, self.rotation)
    }

    pub(super) fn bounds(&self, feet: Vec3) -> Bounds {
        Bounds::new(self.bounds.min + feet, self.bounds.max + feet)
    }

    /// The shape with its padding and a little more, or less.
    pub(super) fn padded(&self, extra: f32) -> Padded {
        let padding = self.settings.padding + extra;
        let grow = |radius: f32| (radius + padding).max(0.0);
        let core = match self.settings.shape {
            Primitive::Sphere { radius } => Primitive::Sphere { radius: grow(radius) },
            Primitive::Capsule { radius, half_height } => Primitive::Capsule { radius: grow(radius), half_height },
            Primitive::TaperedCapsule { top_radius, bottom_radius, half_height } => {
                let (top_radius, bottom_radius) = (grow(top_radius), grow(bottom_radius));
                Primitive::TaperedCapsule { top_radius, bottom_radius, half_height }
            }
            core => return Padded { core, radius: padding.max(0.0) },
        };
        Padded { core, radius: 0.0 }
    }

    /// Whether a surface with this normal is within the slope limit.
    pub(super) fn is_gentle(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_cosine
    }

    /// A vector without its part along `up`.
    pub(super) fn level(&self, vector: Vec3) -> Vec3 {
        vector.reject_from_normalized(self.up)
    }

    /// The level direction in which a surface faces, unless it is itself level.
    pub(super) fn facing(&self, normal: Vec3) -> Option<Vec3> {
        let (facing, length) = self.level(normal).normalize_and_length();
        (length > 1e-3).then_some(facing)
    }
}

/// A primitive and all within a radius of it. A round one is grown instead, so that it keeps its own kernels.
pub(super) struct Padded {
    core: Primitive,
    radius: f32,
}

impl Convex for Padded {
    fn support(&self, direction: Vec3) -> Vec3 {
        self.core.support(direction)
    }

    fn radius(&self) -> f32 {
        self.radius
    }

    #[inline]
    fn built_in(&self, pose: &Transform) -> Option<BuiltIn<'_>> {
        if self.radius == 0.0 { self.core.built_in(pose) } else { None }
    }
}
