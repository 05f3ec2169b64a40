//! What a level is an instance of, and where it stands.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use hullpack_schema::format::annotations::Annotations;
use hullpack_schema::format::joints::JointPlacement;
use hullpack_schema::format::prefabs::Layout;
use hullpack_schema::{ScaleRule, Transform, unit_rotation};

use crate::math::Velocity;
use crate::pack::{Pack, PackError, Placement};
use crate::shape::ShapeError;
use crate::world::{WorldError, WorldErrorKind};

#[derive(Clone)]
pub(in crate::world) struct Blueprint {
    pub(in crate::world) pack: Pack,
    /// `None` for the pack's own level.
    pub(in crate::world) prefab: Option<Arc<str>>,
    pub(in crate::world) frame: Transform,
}

impl Blueprint {
    /// Checks the frame, and normalises its rotation where that needs it.
    pub(in crate::world) fn new(pack: &Pack, prefab: Option<Arc<str>>, frame: Transform) -> Result<Self, WorldError> {
        let invalid = |rule| WorldError::breaking(prefab.as_deref(), WorldErrorKind::InvalidPose, rule);
        let rotation = unit_rotation(frame.rotation).filter(|_| frame.translation.is_finite()).ok_or_else(|| {
            invalid(ShapeError::InvalidValue("a position must be finite, and a rotation must be a unit quaternion"))
        })?;
        ScaleRule::FREE.check(frame.scale).map_err(|error| WorldError::invalid(prefab.as_deref(), error.into()))?;
        // A frame that is saved and restored must keep its bits.
        let is_unit = (frame.rotation.length_squared() - 1.0).abs() <= 8.0 * f64::EPSILON;
        Ok(Self { pack: pack.clone(), prefab, frame: if is_unit { frame } else { frame.with_rotation(rotation) } })
    }

    /// The same instance of another pack.
    pub(super) fn following(&self, pack: &Pack) -> Self {
        Self { pack: pack.clone(), ..self.clone() }
    }

    /// Whether its frame only moves what it places.
    pub(in crate::world) fn is_upright(&self) -> bool {
        self.frame.rotation == DQuat::IDENTITY && self.frame.scale == DVec3::ONE
    }

    /// `None` for a prefab that a reload has taken away.
    pub(in crate::world) fn layout(&self) -> Option<Layout> {
        match &self.prefab {
            Some(name) => self.pack.prefab(name).ok().map(|prefab| prefab.layout),
            None => Some(self.pack.level()),
        }
    }

    pub(super) fn placements(&self) -> Result<Vec<Placement<'_>>, PackError> {
        self.layout().map_or(Ok(Vec::new()), |layout| self.pack.read_placements(layout)?.collect())
    }

    pub(super) fn joints(&self) -> Result<Vec<JointPlacement<'_>>, PackError> {
        self.layout().map_or(Ok(Vec::new()), |layout| self.pack.read_joints(layout))
    }

    /// An authored velocity, turned and mirrored with the level. A scale does not make it faster.
    #[inline]
    pub(super) fn aim(&self, velocity: Velocity) -> Velocity {
        if self.is_upright() || velocity == Velocity::ZERO {
            return velocity;
        }
        let signs = self.frame.scale.signum();
        let turn = self.frame.with_scale(signs).linear().as_mat3();
        // A mirror reverses the sense of a spin.
        Velocity::new(turn * velocity.linear, turn * velocity.angular * signs.element_product() as f32)
    }

    pub(super) fn annotations(&self) -> Result<Annotations<'_>, PackError> {
        self.layout().map_or(Ok(Annotations::default()), |layout| self.pack.annotations(layout))
    }

    /// Where a placement ends up, unless the frame's scale would shear it.
    #[inline]
    pub(super) fn place(&self, Placement { name, transform, .. }: &Placement<'_>) -> Result<Transform, WorldError> {
        if self.is_upright() {
            return Ok(Transform { translation: transform.translation + self.frame.translation, ..*transform });
        }
        let unsheared = ScaleRule::FREE.placed(transform).check(self.frame.scale);
        unsheared.map_err(|error| WorldError::invalid(Some(name), error.into()))?;
        Ok(self.frame.nest(transform))
    }
}
