//! The faults of joints, and making their frames right-handed.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec3};
use hullpack_schema::limits::MAX_JOINTS;
use hullpack_schema::{Drive, Motion, Transform};

use super::values::{check_names, check_transform};
use crate::description::{BodyDescription, Description, JointDescription};
use crate::report::{Code, Diagnostic};

/// A body's prefab and its name.
type Address<'a> = (Option<&'a str>, &'a str);

fn address(body: &BodyDescription) -> Address<'_> {
    (body.prefab.as_deref(), &body.name)
}

fn ends(joint: &JointDescription) -> impl Iterator<Item = Address<'_>> {
    joint.bodies.iter().flatten().map(|name| (joint.prefab.as_deref(), &**name))
}

/// Drops faulty joints, and gives the others rigid frames. It runs while the description still has its faulty bodies.
pub(super) fn check(Description { bodies, joints, .. }: &mut Description, diagnostics: &mut Vec<Diagnostic>) {
    if joints.is_empty() {
        return;
    }
    if joints.len() > MAX_JOINTS {
        let message = format!("the level has {} joints, and the limit is {MAX_JOINTS}", joints.len());
        diagnostics.push(Diagnostic::error(Code::OverLimit, message, "Split it into several packs."));
    }
    check_names(
        "joints",
        joints.iter().map(|joint| (joint.prefab.as_deref(), &*joint.name, joint.node())),
        diagnostics,
    );
    let motions: HashMap<_, _> = bodies.iter().map(|body| (address(body), body.motion)).collect();
    joints.retain_mut(|joint| {
        let faults = [check_bodies(joint, &motions), check_constraint(joint), make_rigid(joint)];
        let is_sound = faults.iter().all(Result::is_ok);
        let is_idle = is_sound && ends(joint).all(|end| motions[&end] != Motion::Dynamic);
        let notes = [is_idle.then(idle), joint.constraint.drives.iter().find_map(check_gains)];
        for mut finding in faults.into_iter().filter_map(Result::err).chain(notes.into_iter().flatten()) {
            finding.message = format!("the joint `{}`: {}", joint.name, finding.message);
            diagnostics.push(finding.at_node(joint.node()));
        }
        is_sound
    });
}

/// Drops the joints of the bodies that validation left out.
pub(super) fn drop_orphans(Description { bodies, joints, .. }: &mut Description, diagnostics: &mut Vec<Diagnostic>) {
    if joints.is_empty() {
        return;
    }
    let kept: HashSet<_> = bodies.iter().map(address).collect();
    joints.retain(|joint| {
        let Some((_, lost)) = ends(joint).find(|end| !kept.contains(end)) else { return true };
        let message = format!("the joint `{}` was left out with its body `{lost}`", joint.name);
        diagnostics.push(Diagnostic::warning(Code::NotCooked, message, "Mend that body.").at_node(joint.node()));
        false
    });
}

fn check_bodies(joint: &JointDescription, motions: &HashMap<Address, Motion>) -> Result<(), Diagnostic> {
    if let Some((prefab, name)) = ends(joint).find(|end| !motions.contains_key(end)) {
        let place = prefab.map_or("the level".to_owned(), |prefab| format!("the prefab `{prefab}`"));
        let help = "Name a body of the joint's own level or prefab, or none for the fixed world.";
        return Err(Diagnostic::error(Code::UnknownBody, format!("{place} has no body named `{name}`"), help));
    }
    let [first, second] = &joint.bodies;
    if first == second {
        let what = first.as_ref().map_or("the world".to_owned(), |name| format!("`{name}`"));
        let help = "Put its two ends on different bodies, or one of them on the fixed world.";
        return Err(Diagnostic::error(Code::InvalidJoint, format!("it joins {what} to itself"), help));
    }
    Ok(())
}

fn check_constraint(joint: &JointDescription) -> Result<(), Diagnostic> {
    let help = "Mend its limits, its drives, or the force at which it breaks.";
    joint.constraint.check().map_err(|rule| Diagnostic::error(Code::InvalidJoint, rule.to_string(), help))
}

fn idle() -> Diagnostic {
    let message = "neither of its bodies is dynamic, so it holds nothing until the game makes one so";
    Diagnostic::note(Code::InvalidJoint, message, "Make one of them dynamic, or remove the joint.")
}

/// Exporters write every field of a drive, so a target that nothing pulls towards is only a note.
fn check_gains(drive: &Drive) -> Option<Diagnostic> {
    let pairs = [
        ("position", drive.position, "stiffness", drive.spring.stiffness),
        ("velocity", drive.velocity, "damping", drive.spring.damping),
    ];
    let (target, _, gain, _) = pairs.into_iter().find(|&(_, target, _, gain)| target != 0.0 && gain == 0.0)?;
    let message = format!("the {target} of a drive has no effect, because its {gain} is 0");
    Some(Diagnostic::note(Code::InvalidJoint, message, format!("Give the drive a `{gain}`.")))
}

/// Takes the scale out of both frames, and keeps what a mirror in it means.
fn make_rigid(joint: &mut JointDescription) -> Result<(), Diagnostic> {
    for frame in &mut joint.frames {
        if check_transform(frame, None)?.determinant() == 0.0 {
            let message = "a frame's scale is zero along an axis, so it has no direction there";
            return Err(Diagnostic::error(Code::InvalidJoint, message, "Give it a scale on every axis."));
        }
    }
    let [first, second] = joint.frames;
    joint.frames = if first.is_mirrored() == second.is_mirrored() {
        [right_handed(first), right_handed(second)]
    } else {
        [right_handed(first), right_handed(nearest_of_the_same_hand(second, first))]
    };
    if first.is_mirrored() {
        joint.constraint = joint.constraint.clone().stretched(Vec3::NEG_ONE);
    }
    Ok(())
}

/// A frame without its scale. A left-handed one has all three axes reversed, which keeps the angles about them.
fn right_handed(frame: Transform) -> Transform {
    let signs = frame.scale.signum() * if frame.is_mirrored() { -1.0 } else { 1.0 };
    frame.with_scale(signs).split_mirror().0
}

/// No turn brings frames of two hands together, so one axis of `frame` must be reversed. This takes the axis that
/// points most against that of `other`, which leaves the joint nearest to rest.
fn nearest_of_the_same_hand(frame: Transform, other: Transform) -> Transform {
    let [ours, theirs] = [frame, other].map(|frame| frame.with_scale(frame.scale.signum()).linear());
    let agreement = DVec3::from_array([0, 1, 2].map(|axis| ours.col(axis).dot(theirs.col(axis))));
    let mut scale = frame.scale;
    scale[agreement.min_position()] *= -1.0;
    frame.with_scale(scale)
}
