//! From the keys of a joint to its description.

use std::ops::RangeInclusive;

use glam::Vec3;
use hullpack_schema::{Axes, Axis, Constraint, Drive, Limit};

use super::syntax;
use crate::import::units::Units;
use crate::{Code, Diagnostic, JointDescription};

pub(super) fn joint(name: String, written: &syntax::Joint, units: Units) -> Result<JointDescription, Diagnostic> {
    let mut constraint = short_form(written)?;
    for written in written.limits.iter().flatten() {
        constraint.limits.push(limit(written)?);
    }
    constraint.drives.extend(written.drives.iter().flatten().map(drive));
    constraint.break_force = written.break_force.unwrap_or(constraint.break_force);
    constraint.break_torque = written.break_torque.unwrap_or(constraint.break_torque);
    constraint.collides = written.collides.unwrap_or(constraint.collides);

    let first = written.transform();
    let frames = [first, written.second_frame.as_ref().map_or(first, syntax::Frame::transform)];
    let (bodies, frames) = (written.bodies.each_ref().map(Option::as_deref), frames.map(|it| units.convert(it)));
    Ok(JointDescription::new(name, constraint.stretched(Vec3::splat(units.scale as f32)), bodies, frames))
}

fn short_form(written: &syntax::Joint) -> Result<Constraint, Diagnostic> {
    let along = |form: fn(Axis, RangeInclusive<f32>) -> Constraint| {
        move |&syntax::Travel { axis, min, max }: &syntax::Travel| form(axis.into(), range(min, max))
    };
    let forms = [
        ("fixed", written.fixed.as_ref().map(|_| Constraint::fixed())),
        ("hinge", written.hinge.as_ref().map(along(Constraint::hinge))),
        ("slider", written.slider.as_ref().map(along(Constraint::slider))),
        ("ball", written.ball.as_ref().map(|_| Constraint::ball())),
        ("rope", written.rope.as_ref().map(|rope| Constraint::rope(rope.length))),
    ];
    let mut given = forms.into_iter().filter_map(|(key, form)| Some((key, form?)));
    let message = match (given.next(), given.next()) {
        (Some((_, form)), None) => return Ok(form),
        (None, _) if written.limits.is_some() || written.drives.is_some() => return Ok(Constraint::free()),
        (None, _) => "the joint has no kind, no limits and no drives".to_owned(),
        (Some((first, _)), Some((second, _))) => format!("the joint has the kinds `{first}` and `{second}`"),
    };
    let help = "Give it one of `fixed`, `hinge`, `slider`, `ball` and `rope`, with an object, or `limits` of its own.";
    Err(Diagnostic::error(Code::InvalidShapesFile, message, help))
}

fn range(min: Option<f32>, max: Option<f32>) -> RangeInclusive<f32> {
    min.unwrap_or(f32::NEG_INFINITY)..=max.unwrap_or(f32::INFINITY)
}

fn limit(
    &syntax::Limit { freedom, ref axes, min, max, stiffness, damping }: &syntax::Limit,
) -> Result<Limit, Diagnostic> {
    let hard = Limit::new(freedom.into(), self::axes(axes), range(min, max));
    match (stiffness, damping) {
        (Some(stiffness), damping) => Ok(hard.with_spring(stiffness, damping.unwrap_or(0.0))),
        (None, None) => Ok(hard),
        (None, Some(_)) => {
            let help = "Give it a `stiffness`, which may be 0, or remove the damping.";
            Err(Diagnostic::error(Code::InvalidJoint, "a hard limit has a `damping`", help))
        }
    }
}

fn drive(written: &syntax::Drive) -> Drive {
    let idle = Drive::new(written.freedom.into(), written.axis.into());
    idle.with_mode(written.mode.map_or(idle.mode, Into::into))
        .with_position(written.position.unwrap_or(0.0), written.stiffness.unwrap_or(0.0))
        .with_velocity(written.velocity.unwrap_or(0.0), written.damping.unwrap_or(0.0))
        .with_max_force(written.max_force.unwrap_or(idle.max_force))
}

pub(super) fn axes(written: &[syntax::Axis]) -> Axes {
    written.iter().map(|&axis| Axis::from(axis)).collect()
}
