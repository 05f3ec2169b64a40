//! Our mass properties as parry's.

use std::ops::RangeInclusive;

use hullpack::backend::{BackendError, BackendErrorKind, BodySpec};
use hullpack::dynamics::Inertia;
use hullpack::glam::Vec3;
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
    let Inertia { moments, axes } = ours.principal_inertia();
    ParryMass::with_principal_inertia_frame(center, ours.mass() as f32, moments, axes)
}
