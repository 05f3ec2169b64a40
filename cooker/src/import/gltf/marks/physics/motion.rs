//! The `motion` of a node, which gathers the colliders below it into one body.

use glam::{DQuat, Mat3, Quat, Vec3};
use hullpack_schema::{Axes, Inertia, Motion, unit_rotation};

use super::{Dialect, inertia, invalid, records};
use crate::import::Fallible;
use crate::import::settings::Settings;
use crate::{Code, Diagnostic};

#[derive(Debug)]
pub(crate) struct BodyMotion {
    pub(crate) motion: Motion,
    /// That motion again, with the mass, the tuning and the velocity.
    pub(crate) settings: Settings,
    /// Early OMI files make a trigger by giving the body that type.
    pub(crate) is_trigger: bool,
}

impl BodyMotion {
    pub(super) fn read(
        body: &records::Body,
        dialect: Dialect,
        findings: &mut Vec<Diagnostic>,
    ) -> Fallible<Option<Box<Self>>> {
        let is_khr = dialect == Dialect::Khr;
        let flat = Some(&body.flat_motion).filter(|flat| !is_khr && flat.kind.is_some());
        let Some(record) = body.motion.as_ref().or(flat) else { return Ok(None) };
        let motion = motion(record, is_khr, findings)?;
        let mass = record.mass.or((!is_khr && motion == Motion::Dynamic).then_some(1.0));
        if let Some(mass) = mass.filter(|mass| !(0.0..f32::INFINITY).contains(mass)) {
            return Err(invalid(format!("the mass is {mass}, and must be above 0")));
        }
        let is_set = |vector: &Vec3| *vector != Vec3::ZERO;
        let settings = Settings {
            motion: Some(motion),
            mass: mass.filter(|&mass| mass > 0.0),
            // A mass of 0 stands for infinity, which no force moves.
            locked_translation: (mass == Some(0.0) && motion == Motion::Dynamic).then_some(Axes::ALL),
            // OMI's exporters write zeros for what is not set.
            center_of_mass: vector("centerOfMass", &record.center_of_mass)?.filter(|it| is_khr || is_set(it)),
            inertia: inertia(record, is_khr, findings)?,
            gravity_factor: record.gravity_factor.filter(|&factor| factor != 1.0),
            linear_velocity: vector("linearVelocity", &record.linear_velocity)?.filter(is_set),
            angular_velocity: vector("angularVelocity", &record.angular_velocity)?.filter(is_set),
            ..Settings::default()
        };
        Ok(Some(Box::new(Self { motion, settings, is_trigger: record.kind.as_deref() == Some("trigger") })))
    }

    /// Its settings, beneath those that rules and properties give to its node.
    pub(crate) fn under(&self, explicit: &Settings) -> Settings {
        let mut settings = explicit.or(&self.settings);
        // The lock only stands for an infinite mass, and goes with it.
        if explicit.mass.is_some() {
            settings.locked_translation = explicit.locked_translation;
        }
        settings
    }
}

fn motion(record: &records::Motion, is_khr: bool, findings: &mut Vec<Diagnostic>) -> Fallible<Motion> {
    Ok(match record.kind.as_deref() {
        _ if is_khr && record.is_kinematic => Motion::Kinematic,
        _ if is_khr => Motion::Dynamic,
        Some("static" | "trigger") => Motion::Static,
        Some("kinematic" | "character") => Motion::Kinematic,
        Some("dynamic" | "rigid" | "vehicle") => Motion::Dynamic,
        None => {
            let message = "the motion has no type, and was read as dynamic, as Godot reads it";
            findings.push(Diagnostic::note(Code::InvalidCollider, message, "Give it a type if it should not fall."));
            Motion::Dynamic
        }
        Some(found) => {
            return Err(invalid(format!("the motion type must be static, kinematic or dynamic, not {found:?}")));
        }
    })
}

fn inertia(record: &records::Motion, is_khr: bool, findings: &mut Vec<Diagnostic>) -> Fallible<Option<Inertia>> {
    let tensor = numbers("inertiaTensor", &record.inertia_tensor)?.map(|tensor| Mat3::from_cols_array(&tensor));
    let axes = numbers("inertiaOrientation", &record.inertia_orientation)?.map_or(Quat::IDENTITY, Quat::from_array);
    let mut given = match (vector("inertiaDiagonal", &record.inertia_diagonal)?, tensor) {
        (Some(moments), _) if is_khr || moments != Vec3::ZERO => {
            let axes = unit_rotation(axes.as_dquat()).map(DQuat::as_quat);
            Inertia { moments, axes: axes.ok_or_else(|| invalid("`inertiaOrientation` is not a unit quaternion"))? }
        }
        (_, Some(tensor)) if tensor != Mat3::ZERO => inertia::principal(tensor.as_dmat3()),
        _ => {
            let message = "`inertiaOrientation` has no effect without an `inertiaDiagonal`";
            let note = || Diagnostic::note(Code::UnusedMark, message, "Give both, or neither.");
            findings.extend((axes != Quat::IDENTITY).then(note));
            return Ok(None);
        }
    };
    if given.moments.min_element() < 0.0 {
        return Err(invalid(format!("the moments of inertia are {}, and must be above 0", given.moments)));
    }
    // To KHR, a moment of 0 is infinite. To OMI, it is one to be computed.
    if !is_khr && given.moments.min_element() == 0.0 {
        let message = "only some moments of inertia are given, so all three follow from the shape";
        findings.push(Diagnostic::warning(Code::NotCooked, message, "Give a moment above 0 for each axis."));
        return Ok(None);
    }
    given.moments = given.moments.map(|moment| if moment == 0.0 { f32::INFINITY } else { moment });
    Ok(Some(given))
}

fn vector(name: &str, values: &[f32]) -> Fallible<Option<Vec3>> {
    Ok(numbers(name, values)?.map(Vec3::from_array))
}

/// A field that is absent or has `N` numbers.
fn numbers<const N: usize>(name: &str, values: &[f32]) -> Fallible<Option<[f32; N]>> {
    let read =
        || values.try_into().map_err(|_| invalid(format!("`{name}` needs {N} numbers, and has {}", values.len())));
    (!values.is_empty()).then(read).transpose()
}
