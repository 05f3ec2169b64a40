//! The faults of a body's tuning, its velocity and the layers of its parts.

use std::collections::{HashMap, HashSet};

use glam::{DMat3, DQuat, Vec3};
use hullpack_schema::{Motion, Tuning, unit_rotation};

use super::values::not_finite;
use crate::description::{BodyDescription, Description};
use crate::report::{Code, Diagnostic};

/// Resets what is faulty, and drops the part layers that say nothing. The bodies' shapes must exist.
pub(super) fn check(Description { shapes, bodies, .. }: &mut Description, diagnostics: &mut Vec<Diagnostic>) {
    let mut part_names = HashMap::new();
    for body in bodies {
        let mut faults = Vec::new();
        faults.extend(check_tuning(&mut body.tuning).err());
        check_velocity(body, &mut faults);
        if !body.part_layers.is_empty() {
            let parts = shapes[body.shape.0].children().iter().map(|child| &*child.name);
            check_part_layers(body, part_names.entry(body.shape).or_insert_with(|| parts.collect()), &mut faults);
        }
        if body.motion == Motion::Static && body.tuning != Tuning::new() {
            let fields = body.tuning.changed().collect::<Vec<_>>().join("`, `");
            let message = format!("the body is static, so its tuning does nothing until the game moves it: `{fields}`");
            faults.push(Diagnostic::warning(Code::UnusedMark, message, "Make the body dynamic, or remove the tuning."));
        }
        diagnostics.extend(faults.into_iter().map(|fault| fault.at_node(body.node())));
    }
}

fn check_tuning(tuning: &mut Tuning) -> Result<(), Diagnostic> {
    if let Err(rule) = tuning.check() {
        *tuning = Tuning::new();
        return Err(Diagnostic::error(Code::InvalidValue, rule.to_string(), "Mend the body's tuning."));
    }
    if let Some(inertia) = &mut tuning.inertia {
        inertia.axes = unit_rotation(inertia.axes.as_dquat()).map_or(inertia.axes, DQuat::as_quat);
    }
    Ok(())
}

fn check_velocity(body: &mut BodyDescription, faults: &mut Vec<Diagnostic>) {
    for (what, velocity) in [("linear", &mut body.linear_velocity), ("angular", &mut body.angular_velocity)] {
        if !velocity.is_finite() {
            faults.push(not_finite(format_args!("the {what} velocity"), std::mem::take(velocity)));
        } else if body.motion == Motion::Static && std::mem::take(velocity) != Vec3::ZERO {
            let message = format!("the body is static, so its {what} velocity was left out");
            faults.push(Diagnostic::warning(Code::UnusedMark, message, "Make the body kinematic or dynamic."));
        }
    }
}

fn check_part_layers(body: &mut BodyDescription, parts: &HashSet<&str>, faults: &mut Vec<Diagnostic>) {
    body.part_layers.retain(|part, layer| {
        let exists = !part.is_empty() && parts.contains(&**part);
        if !exists {
            let message = format!("the layer `{layer}` is for the part `{part}`, which the body's shape does not have");
            let help = "Name a part of the body's own compound. The parts of its parts cannot have layers.";
            faults.push(Diagnostic::error(Code::UnknownPart, message, help));
        }
        exists && *layer != body.layer
    });
}

/// Makes a tuning follow a map that does not mirror, and that is baked into its body's shape.
pub(super) fn bake(tuning: &mut Tuning, map: DMat3) -> Result<(), Diagnostic> {
    if map == DMat3::IDENTITY {
        return Ok(());
    }
    if let Some(center) = &mut tuning.center_of_mass {
        *center = (map * center.as_dvec3()).as_vec3();
    }
    if let Some(inertia) = &mut tuning.inertia {
        // An inertia that is given does not stretch, so it takes only the turn in the map.
        let (x, z) = (map.x_axis.normalize(), map.x_axis.cross(map.y_axis).normalize());
        inertia.axes = (DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)) * inertia.axes.as_dquat()).as_quat();
    }
    check_tuning(tuning)
}
