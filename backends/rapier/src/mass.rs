//! Our mass properties as parry's.

use std::ops::RangeInclusive;

use hullpack::backend::{BackendError, BackendErrorKind, BodySpec};
use hullpack::glam::{DMat3, DQuat, DVec3, Quat, Vec3, Vec4};
use hullpack::{MassProperties, Motion};
use rapier3d::parry::mass_properties::MassProperties as ParryMass;

/// The masses, in kg, whose inverses Rapier can tell from zero and infinity.
const MASSES: RangeInclusive<f32> = 1e-18..=1e18;
/// The moments of inertia, in kg·m², for which its contacts stay finite.
const MOMENTS: RangeInclusive<f32> = 1e-24..=1e30;

/// Those of a body. A kinematic one needs its centre of mass, to turn about.
pub(crate) fn of(spec: &BodySpec<'_>) -> Result<ParryMass, BackendError> {
    if spec.state.motion == Motion::Static {
        return Ok(ParryMass::default());
    }
    let mut properties = to_parry(&spec.state.mass_properties());
    let mut moments = properties.principal_inertia();
    if let Some(inertia) = spec.tuning().and_then(|tuning| tuning.inertia) {
        (properties.inv_principal_inertia, properties.principal_inertia_local_frame) =
            (inertia.moments.recip(), inertia.axes);
        moments = inertia.moments.map(|moment| if moment.is_finite() { moment } else { *MOMENTS.end() });
    }
    if spec.state.motion == Motion::Dynamic {
        check(properties.mass(), moments.to_array())?;
    }
    Ok(properties)
}

/// Refuses what Rapier would freeze, or turn into NaN.
fn check(mass: f32, moments: [f32; 3]) -> Result<(), BackendError> {
    let refuse = |message: String| Err(BackendError::new(message).with_kind(BackendErrorKind::OutOfRange));
    if !MASSES.contains(&mass) {
        return refuse(format!("Rapier cannot move {mass:.0e} kg; give the body from 1e-18 to 1e18 kg"));
    }
    moments.into_iter().find(|moment| !MOMENTS.contains(moment)).map_or(Ok(()), |moment| {
        refuse(format!(
            "Rapier cannot turn an inertia of {moment:.0e} kg·m²; give the body a more ordinary size or mass"
        ))
    })
}

pub(crate) fn to_parry(ours: &MassProperties) -> ParryMass {
    let center = ours.center().as_vec3();
    if ours.mass() <= 0.0 {
        return ParryMass::new(center, 0.0, Vec3::ZERO);
    }
    let (moments, axes) = principal_axes(ours.inertia());
    // glam's `normalize` sums in another order on each platform. This is the order of SSE2.
    let frame = Vec4::from(DQuat::from_mat3(&axes).as_quat());
    let squares = frame * frame;
    let frame = Quat::from_vec4(frame / ((squares.x + squares.z) + (squares.y + squares.w)).sqrt());
    ParryMass::with_principal_inertia_frame(center, ours.mass() as f32, moments.as_vec3(), frame)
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
