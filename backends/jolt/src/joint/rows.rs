//! A constraint, at one pose of its bodies, as rows: each is one number that the joint keeps in a range or drives.

use std::f64::consts::{PI, TAU};

use hullpack::glam::{DQuat, DVec3, Quat, Vec3};
use hullpack::joint::{Axes, Axis, Drive, DriveMode, Freedom, Limit, Spring};

use super::Definition;
use crate::native::ffi::End;

/// How fast a number grows with the linear and the angular velocity of the first body, and then with those of the second.
pub(super) type Jacobian = [DVec3; 4];

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) jacobian: Jacobian,
    /// How far the number is above where it should be, or above the end of its range.
    pub(super) error: f64,
    pub(super) law: Law,
}

#[derive(Clone, Copy)]
pub(super) enum Law {
    /// The error is zero.
    Lock,
    /// The error is zero or more.
    Stop,
    /// A spring acts on the error, by a force within a range.
    Spring { spring: Spring, mode: DriveMode, velocity: f64, forces: [f64; 2] },
}

/// The two frames of a joint, in the world.
pub(super) struct Frames {
    axes: DQuat,
    /// From each centre of mass to the second frame.
    pub(super) arms: [DVec3; 2],
    /// The second frame, as seen from the first. The turn is the shorter of the two.
    offset: DVec3,
    turn: DQuat,
}

impl Frames {
    pub(super) fn new(joint: &Definition, ends: &[End; 2]) -> Self {
        let [first, second] = [0, 1].map(|side| {
            let (end, frame) = (&ends[side], joint.anchors[side].frame);
            let rotation = Quat::from_array(end.pose.rotation).as_dquat().normalize();
            let arm = rotation * (frame.position - Vec3::from(end.center_of_mass)).as_dvec3();
            (Vec3::from(end.pose.position).as_dvec3(), arm, rotation * frame.rotation.as_dquat().normalize())
        });
        let (point, axes) = (second.0 + second.1, first.2);
        let turn = axes.conjugate() * second.2;
        let offset = axes.conjugate() * (point - first.0 - first.1);
        Self { axes, arms: [point - first.0, second.1], offset, turn: turn * 1.0_f64.copysign(turn.w) }
    }

    /// The angle about an axis, within half a turn of `near`.
    pub(super) fn twist(&self, axis: Axis, near: f64) -> f64 {
        near + wrapped(2.0 * libm::atan2(self.turn.xyz()[axis.index()], self.turn.w) - near)
    }

    /// Visits the locks first. Their number and their order are the same at every pose.
    ///
    /// `twists` are the last known angles about each axis, by which a limit tells one whole turn from the next.
    pub(super) fn rows(&self, joint: &Definition, twists: &[f64], visit: &mut impl FnMut(Row)) {
        let limits = &joint.constraint.limits;
        for freedom in [Freedom::Linear, Freedom::Angular] {
            let is_locked =
                |&axis: &Axis| limits.iter().any(|it| is_lock(it) && it.freedom == freedom && it.axes.contains(axis));
            Axes::ALL.iter().filter(is_locked).for_each(|axis| visit(self.lock(freedom, axis)));
        }
        let is_exact = |limit: &&Limit| limit.spring.is_none() && limit.min == limit.max;
        let others = || limits.iter().filter(|limit| !is_lock(limit));
        others().filter(is_exact).for_each(|limit| self.limit(limit, twists, visit));
        joint.constraint.drives.iter().for_each(|drive| visit(self.drive(drive)));
        // Stops come last, so that they have the last word.
        others().filter(|limit| !is_exact(limit)).for_each(|limit| self.limit(limit, twists, visit));
    }

    /// `direction` is in the axes of the first frame.
    fn jacobian(&self, freedom: Freedom, direction: DVec3) -> Jacobian {
        let direction = self.axes * direction;
        match freedom {
            Freedom::Linear => [-direction, direction.cross(self.arms[0]), direction, self.arms[1].cross(direction)],
            _ => [DVec3::ZERO, -direction, DVec3::ZERO, direction],
        }
    }

    /// An angle is locked by a component of the turn's quaternion, which stays well behaved however far the free axes turn.
    fn lock(&self, freedom: Freedom, axis: Axis) -> Row {
        let (unit, vector) = (DVec3::AXES[axis.index()], self.turn.xyz());
        let (error, direction) = match freedom {
            Freedom::Linear => (self.offset.dot(unit), unit),
            _ => (2.0 * vector.dot(unit), unit * self.turn.w + vector.cross(unit)),
        };
        Row { jacobian: self.jacobian(freedom, direction), error, law: Law::Lock }
    }

    /// The signed distance along one axis or angle about it, and the direction in which that grows.
    fn along(&self, freedom: Freedom, axis: Axis, near: f64) -> (f64, DVec3) {
        let unit = DVec3::AXES[axis.index()];
        if freedom == Freedom::Linear {
            return (self.offset.dot(unit), unit);
        }
        // The twist has no meaning where the second frame's axis points the other way.
        let other = self.turn * unit;
        (self.twist(axis, near), (unit + other) / (1.0 + unit.dot(other)).max(0.01))
    }

    /// The distance or the angle on several axes together, as a vector.
    fn spread(&self, freedom: Freedom, axes: Axes) -> DVec3 {
        let mask: DVec3 = axes.iter().map(|axis| DVec3::AXES[axis.index()]).sum();
        let third = DVec3::ONE - mask;
        let (sine, cosine, whole) = match freedom {
            Freedom::Linear => return self.offset * mask,
            _ if axes == Axes::ALL => (self.turn.xyz(), self.turn.w, 2.0),
            _ => (third.cross(self.turn * third), third.dot(self.turn * third), 1.0),
        };
        sine.normalize_or(mask.normalize()) * whole * libm::atan2(sine.length(), cosine)
    }

    fn limit(&self, limit: &Limit, twists: &[f64], visit: &mut impl FnMut(Row)) {
        let &Limit { freedom, axes, min, max, spring, .. } = limit;
        let spring_law = |spring, forces| Law::Spring { spring, mode: DriveMode::Force, velocity: 0.0, forces };
        let both_ways = spring.map_or(Law::Lock, |spring| spring_law(spring, [f64::NEG_INFINITY, f64::INFINITY]));
        let first = axes.iter().next().expect("a limit has an axis");
        let (value, direction) = match axes.count() {
            1 => self.along(freedom, first, twists[first.index()]),
            // A spring towards a point has no one direction, so it acts on each axis.
            _ if max == 0.0 => {
                let spread = self.spread(freedom, axes);
                let row = |axis: Axis| Row {
                    jacobian: self.jacobian(freedom, DVec3::AXES[axis.index()]),
                    error: spread[axis.index()],
                    law: both_ways,
                };
                return axes.iter().map(row).for_each(visit);
            }
            _ => {
                let spread = self.spread(freedom, axes);
                (spread.length(), spread.normalize_or(DVec3::AXES[first.index()]))
            }
        };
        if min == max {
            return visit(Row {
                jacobian: self.jacobian(freedom, direction),
                error: value - f64::from(min),
                law: both_ways,
            });
        }
        let has_floor = if axes.count() == 1 { min.is_finite() } else { min > 0.0 };
        for (sign, end) in has_floor.then_some((1.0, min)).into_iter().chain(max.is_finite().then_some((-1.0, max))) {
            let error = sign * (value - f64::from(end));
            let law = spring
                .map_or(Law::Stop, |spring| spring_law(spring, [0.0, if error < 0.0 { f64::INFINITY } else { 0.0 }]));
            visit(Row { jacobian: self.jacobian(freedom, direction * sign), error, law });
        }
    }

    fn drive(&self, &Drive { freedom, axis, mode, position, velocity, spring, max_force, .. }: &Drive) -> Row {
        let (value, direction) = self.along(freedom, axis, position.into());
        let law =
            Law::Spring { spring, mode, velocity: velocity.into(), forces: [-max_force, max_force].map(f64::from) };
        Row { jacobian: self.jacobian(freedom, direction), error: value - f64::from(position), law }
    }
}

/// The angle about an axis that a new joint is taken to be nearest to: the middle of its range.
pub(super) fn first_twist(joint: &Definition, axis: Axis) -> f64 {
    let is_about = |limit: &&Limit| limit.freedom == Freedom::Angular && limit.axes == axis.into();
    joint.constraint.limits.iter().find(is_about).map_or(0.0, |&Limit { min, max, .. }| {
        let [min, max] = [min, max].map(f64::from);
        if max - min < TAU { min.midpoint(max) } else { 0.0_f64.clamp(min, max) }
    })
}

fn is_lock(limit: &Limit) -> bool {
    limit.spring.is_none() && limit.max == 0.0 && (limit.min == 0.0 || limit.axes.count() > 1)
}

fn wrapped(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}
