//! Translation, rotation and scale, and how they nest.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// Scales, then rotates, then translates. It can mirror, and cannot shear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In metres.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: DQuat,
    /// Along the shape's own axes. Any component may be negative.
    pub scale: DVec3,
}

/// Normalises a quaternion that is within 1% of unit length. Anything further off is a mistake, not rounding.
pub fn unit_rotation(rotation: DQuat) -> Option<DQuat> {
    ((rotation.length() - 1.0).abs() <= 0.01).then(|| rotation.normalize())
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// Only moves.
    pub fn from_translation(translation: impl Into<DVec3>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// Sets the rotation.
    #[must_use]
    pub fn with_rotation(self, rotation: DQuat) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the scale.
    #[must_use]
    pub fn with_scale(self, scale: impl Into<DVec3>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Whether it turns right-handed into left-handed.
    #[inline]
    pub fn is_mirrored(&self) -> bool {
        self.scale.is_negative_bitmask().count_ones() % 2 == 1
    }

    /// The rotation as a matrix.
    ///
    /// No quaternion holds a quarter turn exactly. Entries within `f32` rounding of 0 or ±1 are made exact, so that
    /// modular pieces turned by quarter turns meet without a crack.
    #[doc(hidden)]
    #[inline]
    pub fn axes(&self) -> DMat3 {
        const ROUNDING: f64 = 3e-7;
        let snap = |axis: DVec3| {
            let kept = DVec3::select(axis.abs().cmplt(DVec3::splat(ROUNDING)), DVec3::ZERO, axis);
            let is_aligned = kept.cmpeq(DVec3::ZERO).bitmask().count_ones() == 2;
            if is_aligned { kept / kept.abs().max_element() } else { kept }
        };
        let axes = DMat3::from_quat(self.rotation);
        if axes.x_axis.abs().min(axes.y_axis.abs()).min(axes.z_axis.abs()).min_element() >= ROUNDING {
            return axes;
        }
        DMat3::from_cols(snap(axes.x_axis), snap(axes.y_axis), snap(axes.z_axis))
    }

    /// The rotation and the scale as one matrix.
    #[inline]
    pub fn linear(&self) -> DMat3 {
        self.axes() * DMat3::from_diagonal(self.scale)
    }

    /// The whole transform as a matrix.
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear(), self.translation)
    }

    /// Where `point` ends up.
    pub fn transform_point(&self, point: impl Into<DVec3>) -> DVec3 {
        self.linear() * point.into() + self.translation
    }

    /// The transform of something that `child` places inside this frame.
    ///
    /// Exact if this scale does not shear the child, which is what a legal scale guarantees. A mirror never shears:
    /// it passes through the child's rotation, conjugating it.
    #[must_use]
    pub fn nest(&self, child: &Self) -> Self {
        let signs = self.scale.signum();
        let axis = child.rotation.xyz() * signs * signs.element_product();
        let conjugated = DQuat::from_xyzw(axis.x, axis.y, axis.z, child.rotation.w);

        let magnitudes = self.scale.abs();
        let stretch = if magnitudes.min_element() == magnitudes.max_element() {
            magnitudes
        } else {
            let axes = child.axes();
            DVec3::from_array([axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| (axis * magnitudes).length()))
        };
        Self {
            translation: self.transform_point(child.translation),
            rotation: self.rotation * conjugated,
            scale: signs * stretch * child.scale,
        }
    }

    /// The same transform with a positive scale, and whether the shape must first be reflected in X.
    ///
    /// Every pattern of signs is a half turn, with or without that one reflection. This is why a hull needs only one
    /// mirrored variant.
    pub fn split_mirror(&self) -> (Self, bool) {
        let mirrored = self.is_mirrored();
        let half_turn = match self.scale.is_negative_bitmask() ^ u32::from(mirrored) {
            0b110 => DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0),
            0b101 => DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0),
            0b011 => DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0),
            _ => DQuat::IDENTITY,
        };
        (Self { rotation: self.rotation * half_turn, scale: self.scale.abs(), ..*self }, mirrored)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signs() -> impl Iterator<Item = DVec3> {
        (0..8).map(|bits| DVec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 })))
    }

    #[test]
    fn nesting_equals_the_matrix_product_under_every_mirror() {
        let child = Transform::from_translation([1.0, 2.0, 3.0])
            .with_rotation(DQuat::from_rotation_z(0.7))
            .with_scale([2.0, -3.0, 0.5]);
        for signs in signs() {
            let parent = Transform::from_translation([5.0, 0.0, -1.0])
                .with_rotation(DQuat::from_rotation_x(1.1))
                .with_scale(signs * DVec3::new(2.0, 2.0, 7.0));
            assert!(parent.nest(&child).to_affine().abs_diff_eq(parent.to_affine() * child.to_affine(), 1e-12));
        }
    }

    #[test]
    fn every_pattern_of_signs_is_a_turn_and_at_most_one_reflection() {
        for signs in signs() {
            let transform = Transform::IDENTITY.with_rotation(DQuat::from_rotation_y(0.4)).with_scale(signs * 3.0);
            let (positive, mirrored) = transform.split_mirror();
            let reflection = DMat3::from_diagonal(DVec3::new(if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0));
            assert!((positive.linear() * reflection).abs_diff_eq(transform.linear(), 1e-12));
            assert_eq!(positive.scale, DVec3::splat(3.0));
        }
    }

    #[test]
    fn a_quarter_turn_stored_as_f32_is_exact() {
        let rotation = glam::Quat::from_rotation_y(std::f32::consts::FRAC_PI_2).as_dquat();
        let turned = Transform::IDENTITY.with_rotation(rotation).transform_point([1000.0, 2.0, 0.0]);
        assert_eq!(turned, DVec3::new(0.0, 2.0, -1000.0));
    }
}
