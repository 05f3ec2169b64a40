//! The shapes that a few numbers describe, and that therefore need no cooking.

use glam::{DMat3, DVec3, Vec3};

use crate::limits::MAX_COORDINATE;
use crate::{Bounds, MassProperties, ShapeKind};

/// A shape given by a few lengths in metres, centred on the origin with its long axis along Y.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are lengths that their names describe")]
#[non_exhaustive]
pub enum Primitive {
    /// Nothing: a body with this shape has a pose and collides with nothing.
    Empty,
    /// A ball.
    Sphere { radius: f32 },
    /// A cuboid.
    Box { half_extents: Vec3 },
    /// The hull of two balls, whose centres are `half_height` above and below the origin.
    Capsule { radius: f32, half_height: f32 },
    /// A capsule whose balls differ. One radius may be zero.
    TaperedCapsule { top_radius: f32, bottom_radius: f32, half_height: f32 },
    /// The hull of two discs.
    Cylinder { radius: f32, half_height: f32 },
    /// A cylinder whose discs differ. One radius may be zero, which makes a cone.
    TaperedCylinder { top_radius: f32, bottom_radius: f32, half_height: f32 },
    /// One triangle, whose front is the side from which its points run counter-clockwise.
    Triangle { points: [Vec3; 3] },
    /// All that lies behind a plane through the origin.
    Plane { normal: Vec3 },
}

/// A [`Primitive`] whose numbers describe no shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the {field} of a {kind} must be {expected}")]
#[non_exhaustive]
pub struct InvalidPrimitive {
    /// The kind of the primitive.
    pub kind: ShapeKind,
    /// The field at fault.
    pub field: &'static str,
    /// What it must be.
    pub expected: &'static str,
}

impl Primitive {
    /// Which kind it is.
    pub const fn kind(&self) -> ShapeKind {
        match self {
            Self::Empty => ShapeKind::Empty,
            Self::Sphere { .. } => ShapeKind::Sphere,
            Self::Box { .. } => ShapeKind::Box,
            Self::Capsule { .. } => ShapeKind::Capsule,
            Self::TaperedCapsule { .. } => ShapeKind::TaperedCapsule,
            Self::Cylinder { .. } => ShapeKind::Cylinder,
            Self::TaperedCylinder { .. } => ShapeKind::TaperedCylinder,
            Self::Triangle { .. } => ShapeKind::Triangle,
            Self::Plane { .. } => ShapeKind::Plane,
        }
    }

    /// Checks that the numbers describe a shape.
    pub fn validate(&self) -> Result<(), InvalidPrimitive> {
        let require = |holds: bool, field, expected| {
            if holds { Ok(()) } else { Err(InvalidPrimitive { kind: self.kind(), field, expected }) }
        };
        let in_range = |value: f32| (0.0..=MAX_COORDINATE as f32).contains(&value);
        let positive = |value: f32, field| require(value > 0.0 && in_range(value), field, "above 0 and at most 1e7");
        let length = |value: f32, field| require(in_range(value), field, "from 0 to 1e7");
        let radii = |top: f32, bottom: f32| {
            length(top, "top_radius")?;
            length(bottom, "bottom_radius")?;
            positive(top.max(bottom), "larger radius")
        };
        match *self {
            Self::Empty => Ok(()),
            Self::Sphere { radius } => positive(radius, "radius"),
            Self::Box { half_extents } => half_extents.to_array().iter().try_for_each(|&x| positive(x, "half_extents")),
            Self::Capsule { radius, half_height } => positive(radius, "radius").and(length(half_height, "half_height")),
            Self::TaperedCapsule { top_radius, bottom_radius, half_height } => {
                radii(top_radius, bottom_radius).and(length(half_height, "half_height"))
            }
            Self::Cylinder { radius, half_height } => {
                positive(radius, "radius").and(positive(half_height, "half_height"))
            }
            Self::TaperedCylinder { top_radius, bottom_radius, half_height } => {
                radii(top_radius, bottom_radius).and(positive(half_height, "half_height"))
            }
            Self::Triangle { points } => {
                let near = points.iter().flat_map(|point| point.abs().to_array()).all(in_range);
                require(near, "points", "within 1e7 of the origin")?;
                let [a, b, c] = points.map(Vec3::as_dvec3);
                require((b - a).cross(c - a) != DVec3::ZERO, "points", "three that are not on one line")
            }
            Self::Plane { normal } => require(normal.try_normalize().is_some(), "normal", "finite and not zero"),
        }
    }

    /// The primitive under a scale that is legal for it. Mirrors included: a triangle is rewound, a taper turned over.
    #[must_use]
    pub fn scaled(&self, scale: Vec3) -> Self {
        let Vec3 { x: across, y: along, .. } = scale.abs();
        let ends = |top: f32, bottom: f32| {
            if scale.y < 0.0 { (bottom * across, top * across) } else { (top * across, bottom * across) }
        };
        match *self {
            Self::Empty => Self::Empty,
            Self::Sphere { radius } => Self::Sphere { radius: radius * across },
            Self::Box { half_extents } => Self::Box { half_extents: half_extents * scale.abs() },
            Self::Capsule { radius, half_height } => {
                Self::Capsule { radius: radius * across, half_height: half_height * along }
            }
            Self::Cylinder { radius, half_height } => {
                Self::Cylinder { radius: radius * across, half_height: half_height * along }
            }
            Self::TaperedCapsule { top_radius, bottom_radius, half_height } => {
                let (top_radius, bottom_radius) = ends(top_radius, bottom_radius);
                Self::TaperedCapsule { top_radius, bottom_radius, half_height: half_height * along }
            }
            Self::TaperedCylinder { top_radius, bottom_radius, half_height } => {
                let (top_radius, bottom_radius) = ends(top_radius, bottom_radius);
                Self::TaperedCylinder { top_radius, bottom_radius, half_height: half_height * along }
            }
            Self::Triangle { points: [a, b, c] } => {
                let points = if scale.signum().element_product() < 0.0 { [a, c, b] } else { [a, b, c] };
                Self::Triangle { points: points.map(|point| point * scale) }
            }
            Self::Plane { normal } => Self::Plane { normal: (normal / scale).normalize() },
        }
    }

    /// The smallest box around it.
    pub fn bounds(&self) -> Bounds {
        if let Some((top, bottom, half_height)) = self.as_balls() {
            let radius = top.max(bottom);
            let low = (-half_height - bottom).min(half_height - top);
            let high = (half_height + top).max(bottom - half_height);
            return Bounds::rounded_outward(DVec3::new(-radius, low, -radius), DVec3::new(radius, high, radius));
        }
        if let Some((top, bottom, half_height)) = self.as_discs() {
            let reach = DVec3::new(top.max(bottom), half_height, top.max(bottom));
            return Bounds::rounded_outward(-reach, reach);
        }
        match *self {
            Self::Box { half_extents } => Bounds::new(-half_extents, half_extents),
            Self::Triangle { points } => Bounds::around(points),
            Self::Plane { .. } => Bounds::EVERYTHING,
            _ => Bounds::EMPTY,
        }
    }

    /// Its mass properties at a density of 1.
    pub fn mass_properties(&self) -> MassProperties {
        let cone = |low: f64, low_radius: f64, high: f64, high_radius: f64| {
            MassProperties::of_revolution(low, high, |y| {
                let radius = low_radius + (high_radius - low_radius) * (y - low) / (high - low);
                radius * radius
            })
        };
        if let Some((top, bottom, half_height)) = self.as_balls() {
            // The side touches each ball at `lean` radii above its centre.
            let lean = (bottom - top) / (2.0 * half_height);
            let slice = |center: f64, radius: f64, from: f64, to: f64| {
                let squared = |y: f64| radius * radius - (y - center) * (y - center);
                MassProperties::of_revolution(center + from * radius, center + to * radius, squared)
            };
            if lean.is_nan() || lean.abs() >= 1.0 {
                return slice(if top > bottom { half_height } else { -half_height }, top.max(bottom), -1.0, 1.0);
            }
            let width = (1.0 - lean * lean).sqrt();
            let side = cone(bottom * lean - half_height, bottom * width, top * lean + half_height, top * width);
            return slice(-half_height, bottom, -1.0, lean).combined(&side).combined(&slice(
                half_height,
                top,
                lean,
                1.0,
            ));
        }
        if let Some((top, bottom, half_height)) = self.as_discs() {
            return cone(-half_height, bottom, half_height, top);
        }
        let Self::Box { half_extents } = *self else { return MassProperties::ZERO };
        let half = half_extents.as_dvec3();
        let volume = 8.0 * half.element_product();
        MassProperties::from_moments(volume, DVec3::ZERO, DMat3::from_diagonal(half * half * (volume / 3.0)))
    }

    /// The top radius, bottom radius and half height, if it is the hull of two balls on the Y axis.
    #[doc(hidden)]
    #[inline]
    pub fn as_balls(&self) -> Option<(f64, f64, f64)> {
        let (top, bottom, half_height) = match *self {
            Self::Sphere { radius } => (radius, radius, 0.0),
            Self::Capsule { radius, half_height } => (radius, radius, half_height),
            Self::TaperedCapsule { top_radius, bottom_radius, half_height } => (top_radius, bottom_radius, half_height),
            _ => return None,
        };
        Some((top.into(), bottom.into(), half_height.into()))
    }

    /// The top radius, bottom radius and half height, if it is the hull of two discs about the Y axis.
    #[doc(hidden)]
    #[inline]
    pub fn as_discs(&self) -> Option<(f64, f64, f64)> {
        let (top, bottom, half_height) = match *self {
            Self::Cylinder { radius, half_height } => (radius, radius, half_height),
            Self::TaperedCylinder { top_radius, bottom_radius, half_height } => {
                (top_radius, bottom_radius, half_height)
            }
            _ => return None,
        };
        Some((top.into(), bottom.into(), half_height.into()))
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::{Transform, tessellate};

    #[track_caller]
    fn assert_close(got: f64, want: f64, relative: f64) {
        assert!((got - want).abs() <= relative * want.abs().max(1.0), "{got} is not {want}");
    }

    #[test]
    fn round_shapes_have_their_textbook_mass() {
        let ball = Primitive::Sphere { radius: 2.0 }.mass_properties();
        assert_close(ball.volume(), 4.0 / 3.0 * PI * 8.0, 1e-12);
        assert_close(ball.inertia().x_axis.x, 0.4 * ball.mass() * 4.0, 1e-12);

        let cone = Primitive::TaperedCylinder { top_radius: 0.0, bottom_radius: 2.0, half_height: 3.0 };
        let cone = cone.mass_properties();
        assert_close(cone.volume(), PI * 4.0 * 6.0 / 3.0, 1e-12);
        assert_close(cone.center().y, -1.5, 1e-12);
        assert_close(cone.inertia().y_axis.y, 0.3 * cone.mass() * 4.0, 1e-12);

        let capsule = Primitive::Capsule { radius: 1.0, half_height: 2.0 }.mass_properties();
        assert_close(capsule.volume(), PI * 4.0 + 4.0 / 3.0 * PI, 1e-12);
    }

    #[test]
    fn mass_matches_the_tessellated_solid_under_stretch_and_mirror() {
        let transform = Transform::from_translation([1.0, 2.0, 3.0])
            .with_rotation(glam::DQuat::from_rotation_x(0.5))
            .with_scale([-2.0, 1.0, 3.0]);
        for primitive in [
            Primitive::Box { half_extents: Vec3::new(1.0, 2.0, 0.5) },
            Primitive::TaperedCapsule { top_radius: 0.25, bottom_radius: 1.0, half_height: 1.0 },
            Primitive::TaperedCapsule { top_radius: 2.0, bottom_radius: 0.5, half_height: 0.25 },
            Primitive::TaperedCylinder { top_radius: 1.5, bottom_radius: 0.5, half_height: 1.0 },
        ] {
            let surface = tessellate(&primitive, 256);
            let placed = |index: u32| transform.transform_point(surface.vertices[index as usize]);
            let want = MassProperties::of_polyhedron(surface.triangles.iter().map(|&[a, b, c]| [a, c, b].map(placed)));
            let got = primitive.mass_properties().transformed(&transform);
            assert_close(got.volume(), want.volume(), 1e-3);
            assert!(got.center().abs_diff_eq(want.center(), 1e-3), "{primitive:?}");
            assert!(got.inertia().abs_diff_eq(want.inertia(), 2e-3 * want.inertia().x_axis.x), "{primitive:?}");
        }
    }

    #[test]
    fn nonsense_names_its_field() {
        let error = Primitive::Capsule { radius: 1.0, half_height: f32::NAN }.validate().unwrap_err();
        assert_eq!(error.field, "half_height");
        assert!(Primitive::Triangle { points: [Vec3::ZERO, Vec3::X, Vec3::X * 2.0] }.validate().is_err());
    }
}
