//! A body of the world as a rigid body and colliders, and the way back.

use hullpack::backend::{
    BackendError, BackendErrorKind, BodySpec, Mismatch, Observation, ObservedGeometry, ObservedShape, ObservedSlice,
    Slice,
};
use hullpack::dynamics::{Axes, Inertia, Tuning};
use hullpack::{LayerMask, Motion, Pose, Velocity};
use rapier3d::dynamics::{LockedAxes, MassProperties, RigidBody, RigidBodyBuilder, RigidBodyType};
use rapier3d::geometry::{ActiveCollisionTypes, Collider, Group, InteractionGroups, InteractionTestMode};
use rapier3d::math::Pose as RapierPose;
use rapier3d::pipeline::ActiveEvents;
use smallvec::SmallVec;

use crate::{ScaledShape, mass};

/// One for each of a body's slices.
pub(crate) type Colliders = SmallVec<[Collider; 1]>;

/// The speed, in m/s, above which a kinematic body outruns the margin within which Rapier looks for contacts.
const BRISK: f32 = 1.0;

fn body_type(motion: Motion) -> Result<RigidBodyType, BackendError> {
    match motion {
        Motion::Static => Ok(RigidBodyType::Fixed),
        Motion::Kinematic => Ok(RigidBodyType::KinematicVelocityBased),
        Motion::Dynamic => Ok(RigidBodyType::Dynamic),
        other => {
            Err(BackendError::new(format!("Rapier has no {other} bodies")).with_kind(BackendErrorKind::Unsupported))
        }
    }
}

pub(crate) fn to_rapier(pose: Pose) -> RapierPose {
    RapierPose::from_parts(pose.position, pose.rotation)
}

pub(crate) fn from_rapier(pose: &RapierPose) -> Pose {
    Pose::new(pose.translation, pose.rotation)
}

pub(crate) fn velocity_of(body: &RigidBody) -> Velocity {
    Velocity::new(body.linvel(), body.angvel())
}

pub(crate) fn set_velocity(body: &mut RigidBody, velocity: Velocity) {
    body.set_linvel(velocity.linear, true);
    body.set_angvel(velocity.angular, true);
    if body.is_kinematic() {
        // Rapier never sweeps a kinematic body. This has it look as far ahead as one goes, so that it passes nothing.
        let speed = velocity.linear.length();
        body.set_soft_ccd_prediction(if speed > BRISK { speed } else { 0.0 });
    }
}

/// The first collider has all of the body's mass.
pub(crate) fn new_colliders(spec: &BodySpec<'_>) -> Result<Colliders, BackendError> {
    let (state, mut mass) = (spec.state, Some(mass::of(spec)?));
    let collider = |Slice { shape, layer, accepts, .. }| {
        let shape = ScaledShape::new(shape, state.scale).map_err(|error| BackendError::new(error.to_string()))?;
        let [layer, accepts] = [layer.into(), accepts].map(|mask: LayerMask| Group::from_bits_retain(mask.to_bits()));
        let collider = (shape.of_body(spec).into_collider())
            .collision_groups(InteractionGroups::new(layer, accepts, InteractionTestMode::And))
            .active_events(ActiveEvents::COLLISION_EVENTS)
            .sensor(state.trigger);
        let collider = match state.trigger {
            true => collider.active_collision_types(ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED),
            false => collider,
        };
        Ok(collider.mass_properties(mass.take().unwrap_or_else(MassProperties::default)).build())
    };
    spec.slices().map(collider).collect()
}

pub(crate) fn new_body(spec: &BodySpec<'_>) -> Result<RigidBody, BackendError> {
    let builder = RigidBodyBuilder::new(body_type(spec.state.motion)?).pose(to_rapier(spec.pose));
    // Or Rapier would cap its spin at 45° a step.
    let mut body = builder.allow_fast_rotation(true).build();
    set_velocity(&mut body, spec.velocity);
    spec.tuning().inspect(|tuning| tune(&mut body, tuning));
    Ok(body)
}

/// Brings what is not a collider up to date, and leaves alone what already is.
///
/// A body that has never been tuned keeps whatever the game has set on it through Rapier.
pub(crate) fn update(body: &mut RigidBody, spec: &BodySpec<'_>, was_tuned: bool) -> Result<(), BackendError> {
    if body.is_kinematic() && spec.state.motion != Motion::Kinematic {
        body.set_soft_ccd_prediction(0.0);
    }
    body.set_body_type(body_type(spec.state.motion)?, true);
    body.set_enabled(true);
    if from_rapier(body.position()) != spec.pose {
        body.set_position(to_rapier(spec.pose), true);
    }
    spec.tuning().or(was_tuned.then(Tuning::new)).inspect(|tuning| tune(body, tuning));
    Ok(())
}

fn tune(body: &mut RigidBody, tuning: &Tuning) {
    let locked = tuning.locked_translation.to_bits() | tuning.locked_rotation.to_bits() << 3;
    body.set_locked_axes(LockedAxes::from_bits_truncate(locked), true);
    body.set_gravity_scale(tuning.gravity_factor, true);
    body.set_linear_damping(tuning.linear_damping);
    body.set_angular_damping(tuning.angular_damping);
    body.enable_ccd(tuning.continuous);
    // Rapier works those forces out from the angular momentum, which an infinite moment does not have.
    body.enable_gyroscopic_forces(tuning.inertia.is_none_or(|inertia| inertia.moments.is_finite()));
}

pub(crate) fn observe_tuning(body: &RigidBody) -> Tuning {
    let (mass, locked) = (&body.mass_properties().local_mprops, body.locked_axes().bits());
    let axes = |bits: u8| Axes::from_bits(bits & 0b111).unwrap_or_default();
    Tuning::new()
        .with_center_of_mass(mass.local_com)
        .with_inertia(Inertia { moments: mass.inv_principal_inertia.recip(), axes: mass.principal_inertia_local_frame })
        .with_gravity_factor(body.gravity_scale())
        .with_damping(body.linear_damping(), body.angular_damping())
        .with_locked_translation(axes(locked))
        .with_locked_rotation(axes(locked >> 3))
        .with_continuous(body.is_ccd_enabled())
}

/// `first` is the collider that has the body's mass, and `further` are its other ones.
pub(crate) fn observe<'a>(
    body: &RigidBody,
    first: &Collider,
    further: impl Iterator<Item = &'a Collider>,
) -> Result<Observation, Mismatch> {
    let (ObservedSlice { shape, layers, accepts }, mass) = (observe_slice(first)?, first.mass());
    let further = further.map(|other| match other.is_sensor() == first.is_sensor() {
        true => observe_slice(other),
        false => Err(Mismatch::Filter),
    });
    let further = further.collect::<Result<_, _>>()?;
    if body.is_dynamic() && (body.mass() - mass).abs() > 1e-5 * mass {
        return Err(Mismatch::Mass);
    }
    let motion = match body.body_type() {
        RigidBodyType::Fixed => Motion::Static,
        RigidBodyType::Dynamic => Motion::Dynamic,
        RigidBodyType::KinematicVelocityBased => Motion::Kinematic,
        _ => return Err(Mismatch::Motion),
    };
    let mut observation = Observation::new(from_rapier(body.position()), shape, layers, first.is_sensor());
    observation.further_slices = further;
    Ok(observation.with_dynamics(motion, mass, accepts.unwrap_or(LayerMask::NONE)))
}

fn observe_slice(collider: &Collider) -> Result<ObservedSlice, Mismatch> {
    // One that waits in the depot has no parent yet.
    let place = collider.position_wrt_parent().unwrap_or(collider.position());
    if !collider.is_enabled() {
        return Err(Mismatch::Missing);
    }
    let (held, groups) = (ScaledShape::of(collider).ok_or(Mismatch::Shape)?, collider.collision_groups());
    if collider.contact_skin() != 0.0 {
        return Err(Mismatch::Size);
    }
    if groups.test_mode != InteractionTestMode::And || collider.solver_groups() != InteractionGroups::all() {
        return Err(Mismatch::Filter);
    }
    let shape = ObservedShape::new(ObservedGeometry::Shape(held.shape()), from_rapier(place).with_scale(held.scale()));
    let [layers, accepts] = [groups.memberships, groups.filter].map(|group| LayerMask::from_bits(group.bits()));
    Ok(ObservedSlice { shape, layers, accepts: Some(accepts) })
}
