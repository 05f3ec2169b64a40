//! Volume, mass and how the mass is spread.

use glam::{DMat3, DQuat, DVec3, Quat, Vec4};

use crate::{Inertia, Transform};

/// The volume, mass, centre of mass and inertia of a solid. All zero for shapes that have no inside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    volume: f64,
    mass: f64,
    center: DVec3,
    /// The integral of `r rᵀ dm` about the centre. Unlike the inertia tensor, it follows any linear map simply.
    moments: DMat3,
}

fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

impl MassProperties {
    /// Of nothing, and the identity of [`combined`](Self::combined).
    pub const ZERO: Self = Self { volume: 0.0, mass: 0.0, center: DVec3::ZERO, moments: DMat3::ZERO };
    /// The density of shapes that are given none, in kg/m³: water's.
    pub const DEFAULT_DENSITY: f32 = 1000.0;

    /// In m³. Parts of a compound that overlap count twice. The hulls of a decomposition add up to its mesh's solid.
    pub fn volume(&self) -> f64 {
        self.volume
    }

    /// In kg.
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// The centre of mass.
    pub fn center(&self) -> DVec3 {
        self.center
    }

    /// The inertia tensor about the centre of mass, in kg·m².
    pub fn inertia(&self) -> DMat3 {
        let trace = self.moments.x_axis.x + self.moments.y_axis.y + self.moments.z_axis.z;
        DMat3::from_diagonal(DVec3::splat(trace)) - self.moments
    }

    /// The same as principal moments and axes.
    pub fn principal_inertia(&self) -> Inertia {
        let (moments, axes) = principal_axes(self.inertia());
        // glam's `normalize` sums in another order on each platform. This is the order of SSE2.
        let frame = Vec4::from(DQuat::from_mat3(&axes).as_quat());
        let squares = frame * frame;
        let axes = Quat::from_vec4(frame / ((squares.x + squares.z) + (squares.y + squares.w)).sqrt());
        Inertia { moments: moments.as_vec3(), axes }
    }

    /// Of the same material after `transform`, so the mass changes with the volume. A mirror keeps both positive.
    #[must_use]
    pub fn transformed(&self, transform: &Transform) -> Self {
        let linear = transform.linear();
        let growth = transform.scale.element_product().abs();
        Self {
            volume: self.volume * growth,
            mass: self.mass * growth,
            center: linear * self.center + transform.translation,
            moments: linear * self.moments * linear.transpose() * growth,
        }
    }

    /// Of both solids, joined rigidly.
    #[must_use]
    pub fn combined(&self, other: &Self) -> Self {
        if other.mass == 0.0 {
            return *self;
        }
        let mass = self.mass + other.mass;
        let apart = other.center - self.center;
        Self {
            volume: self.volume + other.volume,
            mass,
            center: if self.mass == 0.0 { other.center } else { self.center + apart * (other.mass / mass) },
            moments: self.moments + other.moments + outer(apart, apart) * (self.mass * other.mass / mass),
        }
    }

    /// Of the same solid made `factor` times as dense.
    #[must_use]
    pub fn weighted(&self, factor: f64) -> Self {
        Self { mass: self.mass * factor, moments: self.moments * factor, ..*self }
    }

    /// Of a `fraction` of the solid that is spread as the whole is.
    #[doc(hidden)]
    #[must_use]
    pub fn portion(&self, fraction: f64) -> Self {
        Self { volume: self.volume * fraction, ..self.weighted(fraction) }
    }

    /// With the centre of mass moved, and the same inertia about the new centre.
    #[doc(hidden)]
    #[must_use]
    pub fn with_center_offset(&self, offset: DVec3) -> Self {
        Self { center: self.center + offset, ..*self }
    }

    /// Of a solid of density 1, from its second moments about its centre.
    pub(crate) fn from_moments(volume: f64, center: DVec3, moments: DMat3) -> Self {
        Self { volume, mass: volume, center, moments }
    }

    pub(crate) fn moments(&self) -> DMat3 {
        self.moments
    }

    /// Of the solid of density 1 inside a closed surface of outward-facing triangles.
    #[doc(hidden)]
    pub fn of_polyhedron(triangles: impl IntoIterator<Item = [DVec3; 3]>) -> Self {
        let mut triangles = triangles.into_iter().peekable();
        // Tetrahedra are measured from a point of the surface, or a solid far from the origin would lose its digits.
        let Some(&[apex, ..]) = triangles.peek() else { return Self::ZERO };
        let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| corner - apex);
            let (piece, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += piece;
            first += sum * (piece / 4.0);
            second += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (piece / 20.0);
        }
        if volume <= 0.0 {
            return Self::ZERO;
        }
        let center = first / volume;
        Self::from_moments(volume, apex + center, second - outer(center, center) * volume)
    }

    /// Of the solid of density 1 that lies between two heights and is round about Y.
    ///
    /// Exact if the squared radius is at most quadratic in the height, as it is for cones and for slices of balls:
    /// every integrand then has degree 4, and three Gauss points integrate degree 5.
    pub(crate) fn of_revolution(bottom: f64, top: f64, radius_squared: impl Fn(f64) -> f64) -> Self {
        let (middle, half) = ((top + bottom) / 2.0, (top - bottom) / 2.0);
        let spread = 0.6_f64.sqrt();
        let discs = [(-spread, 5.0), (0.0, 8.0), (spread, 5.0)].map(|(node, ninths)| {
            let y = middle + half * node;
            let volume = std::f64::consts::PI * radius_squared(y) * half * ninths / 9.0;
            let radial = volume * radius_squared(y) / 4.0;
            Self::from_moments(volume, DVec3::Y * y, DMat3::from_diagonal(DVec3::new(radial, 0.0, radial)))
        });
        discs.iter().fold(Self::ZERO, |all, disc| all.combined(disc))
    }
}

/// The eigenvalues of an inertia tensor and a rotation to its eigenvectors, by Jacobi's method.
///
/// In `f64`, because the least moment of a long thin body is lost beside the others in `f32`.
fn principal_axes(mut tensor: DMat3) -> (DVec3, DMat3) {
    let mut axes = DMat3::IDENTITY;
    for (p, q) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(24) {
        let (first, second, coupling) = (tensor.col(p)[p], tensor.col(q)[q], tensor.col(p)[q]);
        if coupling.abs() <= 1e-12 * first.min(second) {
            continue;
        }
        let ratio = (second - first) / (2.0 * coupling);
        let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
        let cosine = (tangent * tangent + 1.0).sqrt().recip();
        let mut turn = DMat3::IDENTITY;
        *turn.col_mut(p) = (DVec3::AXES[p] - DVec3::AXES[q] * tangent) * cosine;
        *turn.col_mut(q) = (DVec3::AXES[q] + DVec3::AXES[p] * tangent) * cosine;
        (tensor, axes) = (turn.transpose() * tensor * turn, axes * turn);
    }
    (DVec3::new(tensor.x_axis.x, tensor.y_axis.y, tensor.z_axis.z), axes)
}
