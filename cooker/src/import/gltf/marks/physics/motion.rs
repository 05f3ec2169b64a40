//! The `motion` of a node, which gathers the colliders below it into one body.

use hullpack_schema::Motion;

use super::{Dialect, IN_THE_GAME, invalid, records};
use crate::import::Fallible;
use crate::{Code, Diagnostic};

#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyMotion {
    pub(crate) motion: Motion,
    pub(crate) mass: Option<f32>,
    /// Early OMI files make a trigger by giving the body that type.
    pub(crate) is_trigger: bool,
}

impl BodyMotion {
    pub(super) fn read(
        body: &records::Body,
        dialect: Dialect,
        findings: &mut Vec<Diagnostic>,
    ) -> Fallible<Option<Self>> {
        let is_khr = dialect == Dialect::Khr;
        let flat = Some(&body.flat_motion).filter(|flat| !is_khr && flat.kind.is_some());
        let Some(record) = body.motion.as_ref().or(flat) else { return Ok(None) };
        let motion = match record.kind.as_deref() {
            _ if is_khr && record.is_kinematic => Motion::Kinematic,
            _ if is_khr => Motion::Dynamic,
            Some("static" | "trigger") => Motion::Static,
            Some("kinematic" | "character") => Motion::Kinematic,
            Some("dynamic" | "rigid" | "vehicle") => Motion::Dynamic,
            None => {
                let message = "the motion has no type, and was read as dynamic, as Godot reads it";
                findings.push(Diagnostic::note(
                    Code::InvalidCollider,
                    message,
                    "Give it a type if it should not fall.",
                ));
                Motion::Dynamic
            }
            Some(found) => {
                return Err(invalid(format!("the motion type must be static, kinematic or dynamic, not {found:?}")));
            }
        };
        let mass = record.mass.or((!is_khr && motion == Motion::Dynamic).then_some(1.0));
        if let Some(mass) = mass.filter(|mass| !(0.0..f32::INFINITY).contains(mass)) {
            return Err(invalid(format!("the mass is {mass}, and must be above 0")));
        }
        let lost = left_out(record, is_khr);
        if !lost.is_empty() && motion != Motion::Static {
            let message = format!("these parts of the motion were not cooked: {}", lost.join(", "));
            findings.push(Diagnostic::warning(Code::NotCooked, message, IN_THE_GAME));
        }
        let is_trigger = record.kind.as_deref() == Some("trigger");
        Ok(Some(Self { motion, mass: mass.filter(|&mass| mass > 0.0), is_trigger }))
    }
}

/// The fields that packs do not hold, unless they have the values that exporters write for "not set".
fn left_out(record: &records::Motion, is_khr: bool) -> Vec<&'static str> {
    let is_set = |values: &[f32]| values.iter().any(|&value| value != 0.0);
    let fields = [
        ("a mass of 0, which stands for infinity", record.mass == Some(0.0)),
        ("centerOfMass", is_set(&record.center_of_mass)),
        // To KHR, an inertia of zero locks the axis.
        ("inertiaDiagonal", record.inertia_diagonal.as_ref().is_some_and(|inertia| is_khr || is_set(inertia))),
        ("inertiaTensor", is_set(&record.inertia_tensor)),
        ("linearVelocity", is_set(&record.linear_velocity)),
        ("angularVelocity", is_set(&record.angular_velocity)),
        ("gravityFactor", record.gravity_factor.is_some_and(|factor| factor != 1.0)),
    ];
    fields.into_iter().filter(|&(_, is_set)| is_set).map(|(name, _)| name).collect()
}
