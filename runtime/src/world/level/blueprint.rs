//! What a level is an instance of, and where it stands.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use hullpack_schema::format::annotations::Annotations;
use hullpack_schema::format::joints::JointPlacement;
use hullpack_schema::format::prefabs::Layout;
use hullpack_schema::{Layer, ScaleRule, Transform, unit_rotation};

use crate::body::{BodyState, LayerId, Layers, LevelId, NewBody};
use crate::math::{Pose, Velocity};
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

    pub(in crate::world) fn placements(&self) -> Result<Vec<Placement<'_>>, PackError> {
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

    /// The body that a placement becomes, in a world with these layers and this origin.
    #[inline]
    pub(in crate::world) fn body(
        &self,
        placement: &Placement<'_>,
        level: LevelId,
        layers: &Layers,
        origin: DVec3,
    ) -> Result<NewBody, WorldError> {
        let Placement { name, shape, motion, layer, trigger, walkable, mass, .. } = *placement;
        let id_of = |layer: &Layer| layers.find(&layer.name).unwrap_or(LayerId::DEFAULT);
        let transform = self.place(placement)?;
        let state = BodyState {
            shape: shape.clone(),
            scale: transform.scale.as_vec3(),
            material: None,
            layer: id_of(layer),
            motion,
            trigger,
            walkable,
            mass,
            tuning: placement.tuning().map(Arc::new),
            part_layers: placement.part_layers().map(|(part, layer)| (part, id_of(layer))).collect(),
        };
        let pose = Pose::new((transform.translation - origin).as_vec3(), transform.rotation.as_quat());
        let velocity = self.aim(placement.velocity());
        Ok(NewBody { pose, velocity, level: Some(level), ..NewBody::from(state).named(name) })
    }
}
