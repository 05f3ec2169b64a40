//! The part of a body that only a commit can change.

use std::sync::Arc;

use glam::{Quat, Vec3};
use hullpack_schema::{Inertia, MassProperties, Material, Motion, Primitive, Transform, Tuning};

use super::{LayerId, PartLayers};
use crate::shape::{Shape, ShapeError};

/// All about a body that only a commit can change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BodyState {
    /// Its geometry and materials, which any number of bodies may share.
    pub shape: Shape,
    /// Along its own axes. Negative components mirror it, which selects stored data and cooks nothing.
    pub scale: Vec3,
    /// Replaces all the shape's materials.
    pub material: Option<Arc<Material>>,
    /// Decides what it collides with, and which filters see it.
    pub layer: LayerId,
    /// Whether it is static, moved by the game, or moved by the backend.
    pub motion: Motion,
    /// Whether it reports overlaps and blocks nothing.
    pub trigger: bool,
    /// Whether characters may stand on it.
    pub walkable: bool,
    /// In kg, if it is not to follow from the shape's volume and density.
    pub mass: Option<f32>,
    /// Its damping, locked axes and the like. A body that was never given a tuning is left to the backend's defaults.
    pub tuning: Option<Arc<Tuning>>,
    pub(crate) part_layers: PartLayers,
}

impl BodyState {
    /// Solid, static, unscaled and on the default layer.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            scale: Vec3::ONE,
            material: None,
            layer: LayerId::DEFAULT,
            motion: Motion::Static,
            trigger: false,
            walkable: true,
            mass: None,
            tuning: None,
            part_layers: PartLayers::default(),
        }
    }

    /// In kg. A dynamic body without volume weighs 1 kg unless it is given a mass.
    pub fn total_mass(&self) -> f32 {
        let own = self.shape.mass_properties().mass() * self.scale.as_dvec3().element_product().abs();
        self.mass.unwrap_or(if own == 0.0 && self.motion == Motion::Dynamic { 1.0 } else { own as f32 })
    }

    /// Its mass properties in its own frame, scale included. Mass without volume is spread over the shape's bounds.
    ///
    /// They have the centre of mass of its tuning. An inertia that the tuning gives is not in them, as it may be infinite.
    pub fn mass_properties(&self) -> MassProperties {
        let own = self.untuned_mass_properties();
        let center = self.tuning.as_ref().and_then(|tuning| tuning.center_of_mass);
        center.map_or(own, |center| own.with_center_offset((center * self.scale).as_dvec3() - own.center()))
    }

    /// Whether both have the very same shape, and are equal in all else.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let Self { shape, scale, material, layer, motion, trigger, walkable, mass, tuning, part_layers } = other;
        self.shape.is_same(shape)
            && (self.scale, self.layer, self.motion, self.mass) == (*scale, *layer, *motion, *mass)
            && (self.trigger, self.walkable) == (*trigger, *walkable)
            && (&self.material, &self.tuning, &self.part_layers) == (material, tuning, part_layers)
    }

    /// The inertia that its tuning gives it, mirrored as the body is.
    pub(crate) fn given_inertia(&self) -> Option<Inertia> {
        let Inertia { moments, axes } = self.tuning.as_ref()?.inertia?;
        let signs = self.scale.signum();
        let mirrored = Quat::from_vec4((axes.xyz() * signs * signs.element_product()).extend(axes.w));
        Some(Inertia { moments, axes: crate::math::quat::normalize(mirrored) })
    }

    /// Forgets a centre of mass and an inertia that were given, for a body that is no longer the one that they describe.
    pub(crate) fn forget_mass_distribution(&mut self) {
        if let Some(tuning) = self.tuning.as_mut().map(Arc::make_mut) {
            (tuning.center_of_mass, tuning.inertia) = (None, None);
        }
    }

    fn untuned_mass_properties(&self) -> MassProperties {
        let scaling = Transform::IDENTITY.with_scale(self.scale);
        let mut properties = self.shape.mass_properties().transformed(&scaling);
        if properties.mass() == 0.0 && self.motion == Motion::Dynamic {
            let bounds = Some(self.shape.bounds().transformed(&scaling)).filter(|bounds| bounds.is_finite());
            let (center, size) = bounds.map_or((Vec3::ZERO, Vec3::ONE), |bounds| (bounds.center(), bounds.size()));
            let slab = Primitive::Box { half_extents: (size / 2.0).max(Vec3::splat(0.005)) };
            properties = slab.mass_properties().with_center_offset(center.into());
        } else if self.mass.is_none() || properties.mass() == 0.0 {
            return properties;
        }
        properties.weighted(f64::from(self.total_mass()) / properties.mass())
    }

    /// Checks it by the rules that the cooker applies, and removes the noise from its scale.
    pub(crate) fn validate(&mut self) -> Result<(), ShapeError> {
        self.scale = self.shape.check_scale(self.scale)?;
        self.shape.check_motion(self.motion)?;
        if self.mass.is_some_and(|mass| !(mass > 0.0 && mass.is_finite())) {
            return Err(ShapeError::InvalidValue("a mass must be positive and finite"));
        }
        if let Some(tuning) = &self.tuning {
            tuning.check().map_err(|fault| ShapeError::InvalidValue(fault.0))?;
        }
        self.part_layers.keep_those_of(&self.shape);
        self.material.as_deref().map_or(Ok(()), ShapeError::check_material)
    }
}
