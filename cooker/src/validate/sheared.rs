//! Splitting a linear map into what a transform can say and what must be baked into a shape.

use glam::{DMat3, DQuat, DVec3};
use hullpack_schema::Transform;

/// Axes whose cosine is below this are at right angles. Rotations in `f32` leave noise of about 1e-7.
const SQUARE_WITHIN: f64 = 1e-6;

/// Where a shape stands, which may shear it.
#[derive(Clone, Copy)]
pub(super) struct ShearedTransform {
    pub(super) transform: Transform,
    /// Acts before `transform`. It is there only if no transform could say the same.
    pub(super) shear: Option<DMat3>,
}

impl ShearedTransform {
    pub(super) fn new(transform: Transform, shear: Option<DMat3>) -> Self {
        let Some(shear) = shear else { return Self { transform, shear } };
        match rotation_and_scale(DMat3::from_diagonal(transform.scale) * shear) {
            Some((turn, scale)) => {
                Self { transform: Transform { rotation: transform.rotation * turn, scale, ..transform }, shear: None }
            }
            None => Self { transform, shear: Some(shear) },
        }
    }

    /// The same, seen from outside a compound that `map` is baked into.
    pub(super) fn mapped(self, map: DMat3) -> Self {
        if map == DMat3::IDENTITY {
            return self;
        }
        let linear = map * self.transform.linear() * self.shear.unwrap_or(DMat3::IDENTITY);
        let translation = map * self.transform.translation;
        // Where the map only stretches the part along its own axes, the rotation stays as it was authored.
        let own = self.transform.axes().transpose() * linear;
        let scale = own.diagonal();
        let is_stretch = (0..3)
            .all(|axis| own.col(axis).abs_diff_eq(DVec3::AXES[axis] * scale[axis], scale[axis].abs() * SQUARE_WITHIN));
        if is_stretch {
            return Self { transform: Transform { translation, scale, ..self.transform }, shear: None };
        }
        Self::new(Transform::from_translation(translation), Some(linear))
    }

    /// A map that does not mirror, to be baked into the shape, and the transform that is left: a pose, and signs.
    pub(super) fn split(self) -> (DMat3, Transform) {
        let scale = self.transform.scale;
        let Some(shear) = self.shear else {
            return (DMat3::from_diagonal(scale.abs()), self.transform.with_scale(scale.signum()));
        };
        let map = DMat3::from_diagonal(scale) * shear;
        let mirror = DVec3::new(map.determinant().signum(), 1.0, 1.0);
        (DMat3::from_diagonal(mirror) * map, self.transform.with_scale(mirror))
    }
}

/// The rotation and the scale that make up `linear`, unless it shears.
fn rotation_and_scale(linear: DMat3) -> Option<(DQuat, DVec3)> {
    let mut scale = DVec3::from_array([0, 1, 2].map(|axis| linear.col(axis).length()));
    scale.x *= linear.determinant().signum();
    let axes = linear * DMat3::from_diagonal(scale.recip());
    let is_square = (0..3).all(|axis| axes.col(axis).dot(axes.col((axis + 1) % 3)).abs() < SQUARE_WITHIN);
    is_square.then(|| (DQuat::from_mat3(&axes).normalize(), scale))
}
