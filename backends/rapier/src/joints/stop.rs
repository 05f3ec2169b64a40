//! The limits that Rapier lacks: soft ranges, and a least distance or whole turn.
//!
//! Each is a joint of its own with one motor. Before a step, it is engaged at the nearer end of the range if the frames are outside it,
//! or will be by the end of the step, or are being held at that end. Otherwise it is off.

use hullpack::glam::{Quat, Vec3};
use hullpack::joint::{Axis, DriveMode, Freedom, Limit, Spring};
use libm::atan2f;
use rapier3d::dynamics::{GenericJoint, ImpulseJointHandle, JointAxesMask};
use rapier3d::math::Pose;
use rapier3d::pipeline::PhysicsWorld;

use super::lower::{first_of, mask, motor, third};

/// The accelerations of a hard stop. It gives by less than a micron under its body's weight.
const HARD: Spring = Spring { stiffness: 2.5e7, damping: 1e4 };

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stop {
    limit: Limit,
    frames: [Pose; 2],
}

impl Stop {
    pub(super) fn new(limit: Limit, frames: [Pose; 2]) -> Self {
        Self { limit, frames }
    }

    /// A turn about several axes has no motor in Rapier. It is measured about X, and the frames are aimed to suit.
    fn is_aimed(&self) -> bool {
        self.limit.freedom == Freedom::Angular && self.limit.axes.count() > 1
    }

    fn axes(&self) -> JointAxesMask {
        mask(self.limit.freedom, if self.is_aimed() { Axis::X.into() } else { self.limit.axes })
    }

    /// Its joint, when it is off.
    pub(super) fn released(&self, mut blank: GenericJoint) -> GenericJoint {
        let (axes, hard) = (self.axes(), motor(HARD, DriveMode::Acceleration));
        blank.motors[first_of(axes)] = self.limit.spring.map_or(hard, |spring| motor(spring, DriveMode::Force));
        if self.is_aimed() {
            // Only a lock on all three linear axes means the same in frames that are turned.
            let is_pinned = blank.locked_axes.contains(JointAxesMask::LIN_AXES);
            blank.locked_axes = if is_pinned { JointAxesMask::LIN_AXES } else { JointAxesMask::empty() };
        } else if self.limit.axes.count() > 1 {
            (blank.coupled_axes, blank.locked_axes) = (axes, blank.locked_axes - axes);
        }
        blank
    }

    /// Undoes all that steering does.
    pub(super) fn release(&self, joint: &mut GenericJoint) {
        let at = first_of(self.axes());
        [joint.local_frame1, joint.local_frame2] = self.frames;
        (joint.motor_axes, joint.motors[at].target_pos) = (JointAxesMask::empty(), 0.0);
    }

    pub(super) fn steer(&self, physics: &mut PhysicsWorld, handle: ImpulseJointHandle, seconds: f32) -> Option<()> {
        let (held, at) = (physics.impulse_joints.get(handle)?, first_of(self.axes()));
        let bodies = [held.body1(), held.body2()].map(|body| &physics.bodies[body]);
        let between = |poses: [Pose; 2]| (poses[0] * self.frames[0]).inv_mul(&(poses[1] * self.frames[1]));
        let now = between(bodies.map(|body| *body.position()));
        let soon = between(bodies.map(|body| body.predict_position_using_velocity(seconds)));

        let mut joint = held.data;
        self.release(&mut joint);
        let Limit { min, max, spring, .. } = self.limit;
        let outside =
            |(value, axis): (f32, Vec3)| (value < min || value > max).then_some((value.clamp(min, max), axis));
        // A positive impulse lowers the value.
        let (measured, impulse) = (self.measure(&now), joint.motors[at].impulse);
        let nearer = if max - measured.0 < measured.0 - min { max } else { min };
        let is_holding = spring.is_none() && (nearer == max && impulse > 0.0 || nearer == min && impulse < 0.0);
        let holding = (is_holding || min == max).then_some((nearer, measured.1));
        match outside(measured).or(holding).or_else(|| outside(self.measure(&soon))) {
            Some((bound, axis)) if self.is_aimed() => {
                // The frames are turned so that they differ by a turn about X alone, and coincide at the bound.
                let aim = Quat::from_rotation_arc(Vec3::X, axis);
                joint.local_frame1.rotation *= aim;
                joint.local_frame2.rotation *= now.rotation.inverse() * aim * Quat::from_rotation_x(measured.0 - bound);
                joint.motor_axes = self.axes();
            }
            Some((bound, _)) => (joint.motor_axes, joint.motors[at].target_pos) = (self.axes(), bound),
            None => joint.motors[at].impulse = 0.0,
        }
        // Rapier assembles all its joints anew once one has been touched.
        if joint != held.data {
            physics.impulse_joints.get_mut(handle, false)?.data = joint;
        }
        Some(())
    }

    /// The value that the limit bounds, for a pose of the second frame in the first. With an angle comes its axis.
    fn measure(&self, pose: &Pose) -> (f32, Vec3) {
        let (axes, unit) = (self.limit.axes, |axis: Axis| Vec3::AXES[axis.index()]);
        let named: Vec3 = axes.iter().map(unit).sum();
        let turn = if pose.rotation.w < 0.0 { -pose.rotation } else { pose.rotation };
        match (self.limit.freedom, axes.count(), third(axes)) {
            (Freedom::Angular, 1, _) => (2.0 * atan2f(turn.xyz().dot(named), turn.w), named),
            (Freedom::Angular, _, Some(third)) => {
                let (from, to) = (unit(third), turn * unit(third));
                let across = from.cross(to);
                (atan2f(across.length(), from.dot(to)), across.normalize_or(from.any_orthonormal_vector()))
            }
            (Freedom::Angular, ..) => (2.0 * atan2f(turn.xyz().length(), turn.w), turn.xyz().normalize_or(Vec3::X)),
            (_, 1, _) => (pose.translation.dot(named), named),
            _ => ((pose.translation * named).length(), named),
        }
    }
}
