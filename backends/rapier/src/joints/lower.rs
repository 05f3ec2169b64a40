//! One constraint as Rapier's joints.
//!
//! One of Rapier's joints has a lock or a limit, and a motor, for each axis, and can couple the limits of some axes once.
//! That is all that most constraints need. What finds no room goes into further joints between the same frames.
//! Those repeat the locks: Rapier solves each joint by itself, and a limit that knew nothing of a hinge would give way.

use std::f32::consts::PI;

use hullpack::backend::JointSpec;
use hullpack::joint::{Axes, Axis, Drive, DriveMode, Freedom, Limit, Spring};
use rapier3d::dynamics::{GenericJoint, JointAxesMask, JointEnabled, JointLimits, JointMotor, MotorModel};

use super::stop::Stop;
use crate::body::to_rapier;

/// One of the joints that make up a constraint.
pub(super) struct Piece {
    pub(super) joint: GenericJoint,
    /// If it is a limit of a kind that Rapier lacks.
    pub(super) stop: Option<Stop>,
}

pub(super) fn lower(spec: &JointSpec<'_>) -> Vec<Piece> {
    let [local_frame1, local_frame2] = spec.anchors.map(|anchor| to_rapier(anchor.frame));
    let mut blank =
        GenericJoint { local_frame1, local_frame2, contacts_enabled: spec.constraint.collides, ..Default::default() };
    let (locks, others): (Vec<&Limit>, Vec<_>) = spec.constraint.limits.iter().partition(|limit| is_lock(limit));
    locks.iter().for_each(|lock| blank.locked_axes |= mask(lock.freedom, lock.axes));
    let mut pieces = Pieces { blank, plain: vec![blank], stops: Vec::new() };
    others.into_iter().for_each(|limit| pieces.add_limit(limit));
    spec.constraint.drives.iter().for_each(|drive| pieces.add_drive(drive));
    pieces.plain.into_iter().map(|joint| Piece { joint, stop: None }).chain(pieces.stops).collect()
}

impl Piece {
    /// Whether one of Rapier's joints is this piece, apart from what steps and the game may change.
    pub(super) fn is(&self, held: &GenericJoint) -> bool {
        let mut held = GenericJoint { user_data: 0, ..*held };
        held.limits.iter_mut().for_each(|limit| limit.impulse = 0.0);
        held.motors.iter_mut().for_each(|motor| motor.impulse = 0.0);
        if held.enabled == JointEnabled::DisabledByAttachedBody {
            held.enabled = JointEnabled::Enabled;
        }
        self.stop.inspect(|stop| stop.release(&mut held));
        held == self.joint
    }
}

fn is_lock(limit: &Limit) -> bool {
    limit.spring.is_none() && is_at_zero(limit)
}

fn is_at_zero(limit: &Limit) -> bool {
    limit.max == 0.0 && (limit.min == 0.0 || limit.axes.count() > 1)
}

pub(super) fn mask(freedom: Freedom, axes: impl Into<Axes>) -> JointAxesMask {
    JointAxesMask::from_bits_truncate(axes.into().to_bits() << if freedom == Freedom::Angular { 3 } else { 0 })
}

/// Coupled axes keep their limit and their motor under the first of them.
pub(super) fn first_of(axes: JointAxesMask) -> usize {
    axes.bits().trailing_zeros() as usize
}

pub(super) fn motor(Spring { stiffness, damping }: Spring, mode: DriveMode) -> JointMotor {
    let model = if mode == DriveMode::Acceleration { MotorModel::AccelerationBased } else { MotorModel::ForceBased };
    JointMotor { stiffness, damping, model, ..Default::default() }
}

/// Rapier would take a spring without strength for a rigid one.
fn is_slack(spring: Spring) -> bool {
    spring.stiffness == 0.0 && spring.damping == 0.0
}

struct Pieces {
    blank: GenericJoint,
    plain: Vec<GenericJoint>,
    stops: Vec<Piece>,
}

impl Pieces {
    /// The first joint that has room, which may be a new one.
    fn with_room(&mut self, has_room: impl Fn(&GenericJoint) -> bool) -> &mut GenericJoint {
        let at = self.plain.iter().position(has_room).unwrap_or_else(|| {
            self.plain.push(self.blank);
            self.plain.len() - 1
        });
        &mut self.plain[at]
    }

    fn add_limit(&mut self, limit: &Limit) {
        let (&Limit { freedom, axes, min, max, spring, .. }, count) = (limit, limit.axes.count());
        let is_angular = freedom == Freedom::Angular;
        match spring {
            Some(spring) if is_slack(spring) => {}
            // A range of one value is a spring that is never at rest elsewhere.
            Some(Spring { stiffness, damping }) if is_at_zero(limit) || count == 1 && min == max => {
                let pull = |axis| Drive::new(freedom, axis).with_position(max, stiffness).with_velocity(0.0, damping);
                axes.iter().for_each(|axis| self.add_drive(&pull(axis)));
            }
            None if count == 1 && is_angular => {
                // An angle is read between -π and π, and Rapier drops a limit whose range is a whole turn or more.
                let closed = |bound: f32| if bound.is_finite() { bound } else { PI.copysign(bound) };
                self.add_range(mask(freedom, axes), closed(min).min(max), closed(max).max(min));
            }
            None if count == 1 => self.add_range(mask(freedom, axes), min, max),
            None if count == 2 && is_angular => self.add_range(mask(freedom, axes), min, max),
            // A turn swings the axes across it by its whole angle, so three cones are exact unless it is about a diagonal.
            None if is_angular && min <= 0.0 => {
                for cone in [Axis::Y | Axis::Z, Axis::X | Axis::Z, Axis::X | Axis::Y] {
                    self.add_range(mask(freedom, cone), min, max);
                }
            }
            None if !is_angular => {
                self.add_range(mask(freedom, axes), 0.0, max);
                if min > 0.0 {
                    self.add_stop(limit);
                }
            }
            _ => self.add_stop(limit),
        }
    }

    fn add_range(&mut self, axes: JointAxesMask, min: f32, max: f32) {
        let coupled = if axes.bits().count_ones() > 1 { axes } else { JointAxesMask::empty() };
        if self.blank.locked_axes.contains(axes) {
            return;
        }
        let joint = self.with_room(|joint| {
            let is_free = !(joint.locked_axes | joint.limit_axes).intersects(axes);
            is_free && (coupled.is_empty() || joint.coupled_axes.is_empty() && !joint.motor_axes.intersects(axes))
        });
        // A joint that is new for want of room may lock an axis that this couples with a free one.
        joint.locked_axes -= axes;
        (joint.limit_axes, joint.coupled_axes) = (joint.limit_axes | axes, joint.coupled_axes | coupled);
        joint.limits[first_of(axes)] = JointLimits { min: min.max(-f32::MAX), max: max.min(f32::MAX), impulse: 0.0 };
    }

    fn add_stop(&mut self, limit: &Limit) {
        let stop = Stop::new(*limit, [self.blank.local_frame1, self.blank.local_frame2]);
        self.stops.push(Piece { joint: stop.released(self.blank), stop: Some(stop) });
    }

    fn add_drive(&mut self, drive: &Drive) {
        let (&Drive { position, velocity, max_force, spring, mode, .. }, axis) =
            (drive, mask(drive.freedom, drive.axis));
        if is_slack(spring) || self.blank.locked_axes.contains(axis) {
            return;
        }
        let joint = self.with_room(|joint| !(joint.motor_axes | joint.coupled_axes).intersects(axis));
        joint.motor_axes |= axis;
        joint.motors[first_of(axis)] = JointMotor {
            target_pos: position,
            target_vel: velocity,
            max_force: max_force.min(f32::MAX),
            ..motor(spring, mode)
        };
    }
}

/// The axis that is not one of two.
pub(super) fn third(axes: Axes) -> Option<Axis> {
    Axes::ALL.iter().find(|&axis| !axes.contains(axis))
}
