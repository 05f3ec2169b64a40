//! Carrying a query into a shape's own coordinates.

use glam::{DMat3, Mat3A, Vec3A};
use hullpack_schema::Transform;

/// The inverse of a [`Transform`], in one cache line and ready to apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    inverse: Mat3A,
    origin: Vec3A,
}

impl Frame {
    #[inline]
    pub(crate) fn new(transform: &Transform) -> Self {
        let inverse = DMat3::from_diagonal(transform.scale.recip()) * transform.axes().transpose();
        Self { inverse: inverse.as_mat3().into(), origin: transform.translation.as_vec3().into() }
    }

    /// The frame of something that stands in `child` inside this one.
    #[inline]
    pub(crate) fn nest(&self, child: &Self) -> Self {
        Self { inverse: child.inverse * self.inverse, origin: self.origin + self.inverse.inverse() * child.origin }
    }

    /// Where it stands, in outer coordinates.
    #[inline]
    pub(crate) fn origin(&self) -> Vec3A {
        self.origin
    }

    /// Subtracts first, so that a body far from the world's origin loses no more than the query already has.
    #[inline]
    pub(crate) fn point_to_local(&self, point: Vec3A) -> Vec3A {
        self.inverse * (point - self.origin)
    }

    #[inline]
    pub(crate) fn vector_to_local(&self, vector: Vec3A) -> Vec3A {
        self.inverse * vector
    }

    /// The half extents of a local box around an outer one.
    #[inline]
    pub(crate) fn extents_to_local(&self, half_extents: Vec3A) -> Vec3A {
        self.inverse.abs() * half_extents
    }

    /// The half extents of a local box around an outer ellipsoid.
    #[inline]
    pub(crate) fn ellipsoid_to_local(&self, radii: Vec3A) -> Vec3A {
        let Mat3A { x_axis, y_axis, z_axis } = self.inverse;
        let (x, y, z) = (x_axis * radii.x, y_axis * radii.y, z_axis * radii.z);
        (x * x + y * y + z * z).map(f32::sqrt)
    }

    /// A bound, in outer lengths, on the rounding of [`point_to_local`](Self::point_to_local).
    #[inline]
    pub(crate) fn rounding_at(&self, point: Vec3A) -> f32 {
        (point.abs() + self.origin.abs()).max_element() * (4.0 * f32::EPSILON)
    }

    /// How long each local axis is, given how long each outer one is.
    pub(crate) fn stretch_to_local(&self, stretch: Vec3A) -> Vec3A {
        let rows = self.inverse.transpose();
        Vec3A::from_array([rows.x_axis, rows.y_axis, rows.z_axis].map(|row| (row / stretch).length_recip()))
    }

    /// By the inverse transpose, which keeps a normal outward under a mirror and upright under a stretch.
    #[inline]
    pub(crate) fn normal_to_outer(&self, normal: Vec3A) -> Vec3A {
        (self.inverse.transpose() * normal).normalize_or_zero()
    }
}
