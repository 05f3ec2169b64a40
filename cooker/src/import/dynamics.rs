//! From the settings of a moving body to its tuning and its velocity.

use glam::{DMat3, DQuat, DVec3, Vec3};
use hullpack_schema::{Axes, Inertia, Transform, Tuning};

use super::settings::Settings;
use super::units::Units;

/// The tuning that some settings give, in the coordinates of their node.
///
/// A conversion of units goes into the body's transform. The centre of mass follows that, and the inertia does not.
pub(super) fn tuning(settings: &Settings, units: Units) -> Tuning {
    let (mut tuning, area) = (Tuning::new(), units.scale * units.scale);
    tuning.center_of_mass = settings.center_of_mass;
    tuning.inertia = settings.inertia.map(|it| Inertia { moments: (it.moments.as_dvec3() * area).as_vec3(), ..it });
    tuning.gravity_factor = settings.gravity_factor.unwrap_or(tuning.gravity_factor);
    tuning.linear_damping = settings.linear_damping.unwrap_or(tuning.linear_damping);
    tuning.angular_damping = settings.angular_damping.unwrap_or(tuning.angular_damping);
    tuning.locked_translation = units.axes(settings.locked_translation.unwrap_or(Axes::NONE));
    tuning.locked_rotation = units.axes(settings.locked_rotation.unwrap_or(Axes::NONE));
    tuning.continuous = settings.continuous.unwrap_or(tuning.continuous);
    tuning
}

/// The linear and angular velocity that some settings give in the axes of a `node`, in the axes of its level or prefab.
pub(super) fn velocity(settings: &Settings, units: Units, node: &Transform) -> [Vec3; 2] {
    // A spin is no arrow: in a mirror, it also changes its sense.
    let sense = if node.is_mirrored() { -1.0 } else { 1.0 };
    [(settings.linear_velocity, units.scale), (settings.angular_velocity, sense)]
        .map(|(velocity, factor)| velocity.map_or(Vec3::ZERO, |it| tidy(directions(node) * it.as_dvec3() * factor)))
}

/// The axes of an inertia that is given for a `node`, in the coordinates of a shape that stands at `shape`.
pub(super) fn inertia_in(inertia: Inertia, node: &Transform, shape: &Transform) -> Inertia {
    let axes = directions(shape).transpose() * directions(node) * DMat3::from_quat(inertia.axes.as_dquat());
    // A principal axis is the same one when it is reversed.
    Inertia { axes: DQuat::from_mat3(&(axes * axes.determinant().signum())).normalize().as_quat(), ..inertia }
}

/// Where the axes of a transform point. They are left-handed if it mirrors.
fn directions(transform: &Transform) -> DMat3 {
    transform.with_scale(transform.scale.signum()).linear()
}

/// Drops the noise that rotations leave in components that were zero.
pub(super) fn tidy(vector: DVec3) -> Vec3 {
    const NOISE: f64 = 1e-9;
    DVec3::select(vector.abs().cmplt(DVec3::splat(NOISE * vector.abs().max_element())), DVec3::ZERO, vector).as_vec3()
}
