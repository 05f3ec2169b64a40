//! A body of the world as Jolt is given it, and the way back.

use std::ops::RangeInclusive;
use std::sync::Arc;

use hullpack::backend::{
    BackendError, BackendErrorKind, BodySpec, Mismatch, Observation, ObservedGeometry, ObservedShape, ObservedSlice,
    Slice,
};
use hullpack::dynamics::{Axes, Inertia, Tuning};
use hullpack::glam::{Quat, Vec3};
use hullpack::{BodyId, Combine, LayerMask, Motion, Pose, Primitive, SubShapeId, Transform, Velocity};
use smallvec::SmallVec;

use crate::geometry::{Geometry, Grip, SliceGeometry};
use crate::leaf;
use crate::native::ffi;

/// The masses, in kg, and the moments of inertia, in kg·m², for which Jolt's contacts stay finite.
const MASSES: RangeInclusive<f32> = 1e-18..=1e18;
const MOMENTS: RangeInclusive<f32> = 1e-24..=1e30;
/// Jolt works gyroscopic forces out from the square of the angular momentum, which `f32` holds only for these moments.
const GYROSCOPIC_MOMENTS: RangeInclusive<f32> = 1e-14..=1e14;

/// All that it takes to make a body again.
#[derive(Clone)]
pub(crate) struct Body {
    pub(crate) id: BodyId,
    pub(crate) geometry: Arc<Geometry>,
    pub(crate) settings: ffi::BodySettings,
    /// One for each slice.
    filters: SmallVec<[ffi::Filter; 1]>,
    /// What its own material replaces the shape's with.
    grip: Option<Grip>,
    pub(crate) is_continuous: bool,
    /// That of its thinnest piece, in metres.
    pub(crate) inner_radius: f32,
    /// The most that its surface moves, other than along itself, for each radian that it turns.
    pub(crate) lever: f32,
    /// Where it was put. Only a static body is still there.
    pub(crate) pose: Pose,
}

impl Body {
    pub(crate) fn new(spec: &BodySpec<'_>, geometry: Arc<Geometry>) -> Result<Self, BackendError> {
        let (state, tuning) = (spec.state, spec.tuning().unwrap_or_default());
        let grip = state.material.as_deref().map(|material| Grip::of(Some(material)));
        let uniform = grip.or(geometry.grip);
        let Grip { friction, restitution } = uniform.unwrap_or_else(|| Grip::of(None));
        let mut settings = ffi::BodySettings {
            motion: motion_type(state.motion)?,
            is_trigger: state.trigger,
            is_plain: uniform.is_some() && [friction.1, restitution.1] == [Combine::Unspecified; 2],
            is_uniform: uniform.is_some(),
            friction: friction.0,
            restitution: restitution.0,
            center_of_mass: [0.0; 3],
            inverse_mass: 0.0,
            inverse_moments: [0.0; 3],
            inertia_axes: Quat::IDENTITY.into(),
            is_gyroscopic: false,
            gravity_factor: tuning.gravity_factor,
            linear_damping: tuning.linear_damping,
            angular_damping: tuning.angular_damping,
            locked_axes: tuning.locked_translation.to_bits() | tuning.locked_rotation.to_bits() << 3,
        };
        if state.motion != Motion::Static {
            settings.center_of_mass = state.mass_properties().center().as_vec3().into();
        }
        if state.motion == Motion::Dynamic {
            let (mass, Inertia { moments, axes }) = (state.total_mass(), spec.inertia());
            check(mass, moments)?;
            (settings.inverse_mass, settings.inverse_moments, settings.inertia_axes) =
                (mass.recip(), moments.recip().into(), axes.into());
            settings.is_gyroscopic = moments.to_array().iter().all(|moment| GYROSCOPIC_MOMENTS.contains(moment));
        }
        let filter = |slice: Slice| ffi::Filter {
            layers: LayerMask::from(slice.layer).to_bits(),
            accepts: slice.accepts.to_bits(),
        };
        let filters = spec.slices().map(filter).collect();
        let (inner_radius, lever) =
            if state.motion == Motion::Static { (0.0, 0.0) } else { measure(spec, settings.center_of_mass.into()) };
        Ok(Self {
            id: spec.id,
            geometry,
            settings,
            filters,
            grip,
            is_continuous: tuning.continuous,
            inner_radius,
            lever,
            pose: spec.pose,
        })
    }

    pub(crate) fn moved_to(&self, pose: Pose) -> Self {
        Self { pose, ..self.clone() }
    }

    pub(crate) fn is_dynamic(&self) -> bool {
        self.settings.motion == ffi::Motion::Dynamic
    }

    pub(crate) fn is_static(&self) -> bool {
        self.settings.motion == ffi::Motion::Static
    }

    /// Whether it would act as another does, in the same place.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.geometry, &other.geometry)
            && (self.settings, &self.filters, self.grip) == (other.settings, &other.filters, other.grip)
    }

    pub(crate) fn grip_at(&self, id: SubShapeId) -> Grip {
        self.grip.unwrap_or_else(|| self.geometry.grip_at(id))
    }

    pub(crate) fn slices(&self) -> impl Iterator<Item = (&SliceGeometry, ffi::Filter)> {
        self.geometry.slices.iter().zip(self.filters.iter().copied())
    }

    /// Those of its slices that collide with a slice of another body.
    pub(crate) fn slices_meeting(&self, other: ffi::Filter) -> impl Iterator<Item = &SliceGeometry> {
        let meets = move |own: ffi::Filter| own.layers & other.accepts != 0 && other.layers & own.accepts != 0;
        self.slices().filter(move |&(_, own)| meets(own)).map(|(slice, _)| slice)
    }

    pub(crate) fn for_jolt(&self, velocity: Velocity) -> ffi::NewBody {
        ffi::NewBody {
            id: self.id.to_bits(),
            settings: self.settings,
            geometry: self.geometry.native.clone(),
            filters: self.filters.to_vec(),
            pose: self.pose.into(),
            velocity: velocity.into(),
        }
    }

    /// Its own fields only say which of Jolt's leaves are on which layer, and complete the hashes that those hold.
    pub(crate) fn observe(&self, system: &ffi::System) -> Result<Observation, Mismatch> {
        let (id, mut leaves, mut filters) = (self.id.to_bits(), Vec::new(), Vec::new());
        system.read_shape(id, &mut leaves, &mut filters);
        let slices = &self.geometry.slices;
        if filters.len() != slices.len() || leaves.len() != slices.iter().map(|it| it.artifacts.len()).sum() {
            return Err(if filters.is_empty() { Mismatch::Missing } else { Mismatch::Shape });
        }
        let mut leaves = leaves.iter();
        let mut slices = slices.iter().zip(filters).map(|(slice, filter)| {
            let pieces = slice.artifacts.iter().zip(&mut leaves).map(|(&artifact, leaf)| leaf::observe(leaf, artifact));
            let shape = ObservedShape::new(
                ObservedGeometry::Pieces(pieces.collect::<Result<_, _>>()?),
                Transform::IDENTITY.with_scale(slice.original.scale()),
            );
            let [layers, accepts] = [filter.layers, filter.accepts].map(LayerMask::from_bits);
            Ok(ObservedSlice { shape, layers, accepts: Some(accepts) })
        });
        let (first, held) = (slices.next().ok_or(Mismatch::Missing)??, self.held_settings(system));
        let motion = match held.motion {
            ffi::Motion::Static => Motion::Static,
            ffi::Motion::Kinematic => Motion::Kinematic,
            _ => Motion::Dynamic,
        };
        let mut observation = Observation::new(system.pose(id).into(), first.shape, first.layers, held.is_trigger);
        observation.further_slices = slices.collect::<Result<_, _>>()?;
        Ok(observation.with_dynamics(motion, held.inverse_mass.recip(), first.accepts.unwrap_or(LayerMask::NONE)))
    }

    pub(crate) fn observe_tuning(&self, system: &ffi::System) -> Tuning {
        let (held, axes) = (self.held_settings(system), |bits: u8| Axes::from_bits(bits & 0b111).unwrap_or_default());
        Tuning::new()
            .with_center_of_mass(held.center_of_mass)
            .with_inertia(Inertia {
                moments: Vec3::from(held.inverse_moments).recip(),
                axes: Quat::from_array(held.inertia_axes),
            })
            .with_gravity_factor(held.gravity_factor)
            .with_damping(held.linear_damping, held.angular_damping)
            .with_locked_translation(axes(held.locked_axes))
            .with_locked_rotation(axes(held.locked_axes >> 3))
            // The sweeps are this crate's, so Jolt has no such setting.
            .with_continuous(self.is_continuous)
    }

    fn held_settings(&self, system: &ffi::System) -> ffi::BodySettings {
        let mut held = self.settings;
        system.read_settings(self.id.to_bits(), &mut held);
        held
    }
}

/// A body's inner radius and its lever.
fn measure(spec: &BodySpec<'_>, center: Vec3) -> (f32, f32) {
    let (shape, scale) = (&spec.state.shape, spec.state.scale);
    let bounds = shape.bounds().transformed(&Transform::IDENTITY.with_scale(scale));
    let inner_radius = shape.inner_radius() * scale.abs().min_element();
    let lever = match shape.as_primitive() {
        Some(Primitive::Sphere { .. }) => center.length(),
        _ if bounds.is_finite() => (bounds.max - center).max(center - bounds.min).length() - inner_radius,
        _ => 0.0,
    };
    (inner_radius, lever)
}

fn motion_type(motion: Motion) -> Result<ffi::Motion, BackendError> {
    match motion {
        Motion::Static => Ok(ffi::Motion::Static),
        Motion::Kinematic => Ok(ffi::Motion::Kinematic),
        Motion::Dynamic => Ok(ffi::Motion::Dynamic),
        other => Err(BackendError::new(format!("Jolt has no {other} bodies")).with_kind(BackendErrorKind::Unsupported)),
    }
}

fn check(mass: f32, moments: Vec3) -> Result<(), BackendError> {
    let message = match moments.to_array().into_iter().find(|it| !MOMENTS.contains(it) && *it != f32::INFINITY) {
        _ if !MASSES.contains(&mass) => format!("Jolt cannot move {mass:.0e} kg; give the body from 1e-18 to 1e18 kg"),
        Some(moment) => {
            format!("Jolt cannot turn an inertia of {moment:.0e} kg·m²; give the body a more ordinary size or mass")
        }
        None => return Ok(()),
    };
    Err(BackendError::new(message).with_kind(BackendErrorKind::OutOfRange))
}
