//! What a joint allows between two frames. It is the model of `KHR_physics_rigid_bodies`.

use std::ops::{Bound, RangeBounds};

use glam::Vec3;

use crate::kind::coded_enum;
use crate::limits::{MAX_DRIVES, MAX_LIMITS};
use crate::{Axes, Axis};

coded_enum! {
    /// Whether a limit or a drive acts along its axes or about them.
    Freedom {
        /// Along them, in metres and newtons.
        Linear = 0 as "linear",
        /// About them, in radians and newton metres.
        Angular = 1 as "angular",
    }
}

coded_enum! {
    /// What the stiffness and the damping of a drive give.
    #[derive(Default)]
    DriveMode {
        /// A force or a torque.
        #[default]
        Force = 0 as "force",
        /// An acceleration, so that the drive feels the same whatever it moves.
        Acceleration = 1 as "acceleration",
    }
}

/// A force of `stiffness` times an error in position, plus `damping` times an error in velocity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// In N/m or N·m/rad, and at least 0.
    pub stiffness: f32,
    /// In N·s/m or N·m·s/rad, and at least 0.
    pub damping: f32,
}

/// A range within which the second frame of a joint stays, as seen from the first.
///
/// | Axes | Linear | Angular |
/// | --- | --- | --- |
/// | One | The signed distance along it | The turn about it |
/// | Two | The distance from the third axis | The angle between the third axes of the two frames, which makes a cone |
/// | Three | The distance between the frames, as a rope limits it | The whole turn between the frames |
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limit {
    /// Whether it bounds a distance or an angle.
    pub freedom: Freedom,
    /// At least one.
    pub axes: Axes,
    /// The least value, or minus infinity.
    pub min: f32,
    /// The greatest value, or infinity.
    pub max: f32,
    /// What pulls the frames back into the range. Without one, the limit is hard.
    pub spring: Option<Spring>,
}

impl Limit {
    /// A hard limit. The range may be open at either end, as in `..=1.5`.
    pub fn new(freedom: Freedom, axes: impl Into<Axes>, range: impl RangeBounds<f32>) -> Self {
        let or = |bound: Bound<&f32>, open: f32| match bound {
            Bound::Included(&value) | Bound::Excluded(&value) => value,
            Bound::Unbounded => open,
        };
        let (min, max) = (or(range.start_bound(), f32::NEG_INFINITY), or(range.end_bound(), f32::INFINITY));
        Self { freedom, axes: axes.into(), min, max, spring: None }
    }

    /// A hard limit on a distance, in metres.
    pub fn linear(axes: impl Into<Axes>, range: impl RangeBounds<f32>) -> Self {
        Self::new(Freedom::Linear, axes, range)
    }

    /// A hard limit on an angle, in radians.
    pub fn angular(axes: impl Into<Axes>, range: impl RangeBounds<f32>) -> Self {
        Self::new(Freedom::Angular, axes, range)
    }

    /// Makes it soft. The spring acts only outside the range.
    #[must_use]
    pub fn with_spring(self, stiffness: f32, damping: f32) -> Self {
        Self { spring: Some(Spring { stiffness, damping }), ..self }
    }

    fn check(&self) -> Result<(), InvalidConstraint> {
        let Self { axes, min, max, spring, freedom: _ } = *self;
        require(axes != Axes::NONE, "a limit must name at least one axis")?;
        require(!min.is_nan() && !max.is_nan(), "a limit's `min` and `max` must not be NaN")?;
        require(min < f32::INFINITY && max > f32::NEG_INFINITY, "a limit's range must hold a finite value")?;
        require(min <= max, "a limit's `min` must not be above its `max`")?;
        require(
            axes.count() == 1 || max >= 0.0,
            "a limit on several axes is a distance, so its `max` must be 0 or more",
        )?;
        spring.map_or(Ok(()), Spring::check)
    }
}

impl Spring {
    fn check(self) -> Result<(), InvalidConstraint> {
        let is_valid = [self.stiffness, self.damping].iter().all(|value| (0.0..f32::INFINITY).contains(value));
        require(is_valid, "`stiffness` and `damping` must be finite, and 0 or more")
    }
}

/// A motor or a spring on one axis of a joint's first frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drive {
    /// Whether it pushes or turns.
    pub freedom: Freedom,
    /// The axis along or about which it acts.
    pub axis: Axis,
    /// Whether its spring gives a force, as it does by default, or an acceleration.
    pub mode: DriveMode,
    /// Where the stiffness pulls the second frame, in metres or radians.
    pub position: f32,
    /// The speed towards which the damping pushes it, in m/s or rad/s.
    pub velocity: f32,
    /// How hard it pulls and pushes.
    pub spring: Spring,
    /// The most that it exerts, in N or N·m. The default is infinity.
    pub max_force: f32,
}

impl Drive {
    /// A drive that does nothing until it is given [a position](Self::with_position) or [a velocity](Self::with_velocity).
    pub fn new(freedom: Freedom, axis: Axis) -> Self {
        let spring = Spring { stiffness: 0.0, damping: 0.0 };
        Self { freedom, axis, mode: DriveMode::Force, position: 0.0, velocity: 0.0, spring, max_force: f32::INFINITY }
    }

    /// An idle drive along an axis.
    pub fn linear(axis: Axis) -> Self {
        Self::new(Freedom::Linear, axis)
    }

    /// An idle drive about an axis.
    pub fn angular(axis: Axis) -> Self {
        Self::new(Freedom::Angular, axis)
    }

    /// Pulls towards a position, with a force of `stiffness` times the way that is left.
    #[must_use]
    pub fn with_position(self, position: f32, stiffness: f32) -> Self {
        Self { position, spring: Spring { stiffness, ..self.spring }, ..self }
    }

    /// Pushes towards a velocity, with a force of `damping` times the difference. At a velocity of 0 it is a brake.
    #[must_use]
    pub fn with_velocity(self, velocity: f32, damping: f32) -> Self {
        Self { velocity, spring: Spring { damping, ..self.spring }, ..self }
    }

    /// Caps its force or torque.
    #[must_use]
    pub fn with_max_force(self, max_force: f32) -> Self {
        Self { max_force, ..self }
    }

    /// Says whether its stiffness and damping give a force or an acceleration.
    #[must_use]
    pub fn with_mode(self, mode: DriveMode) -> Self {
        Self { mode, ..self }
    }

    fn check(&self) -> Result<(), InvalidConstraint> {
        require(self.position.is_finite() && self.velocity.is_finite(), "a drive's targets must be finite")?;
        require(self.max_force >= 0.0, "a drive's greatest force must be 0 or more")?;
        self.spring.check()
    }
}

/// What a joint allows between its two frames. An axis that no limit names is free.
///
/// The short forms turn about, or slide along, an axis of the joint's frames.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Constraint {
    /// All of them hold at once. There may be 16.
    pub limits: Vec<Limit>,
    /// All of them act at once. There may be 12.
    pub drives: Vec<Drive>,
    /// The force, in N, above which the joint breaks. The default is infinity.
    pub break_force: f32,
    /// The torque, in N·m, above which the joint breaks. The default is infinity.
    pub break_torque: f32,
    /// Whether the two bodies still collide with each other. By default they do not.
    pub collides: bool,
}

/// The rule that a [`Constraint`] breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidConstraint(#[doc(hidden)] pub &'static str);

fn require(holds: bool, rule: &'static str) -> Result<(), InvalidConstraint> {
    if holds { Ok(()) } else { Err(InvalidConstraint(rule)) }
}

const HELD: std::ops::RangeInclusive<f32> = 0.0..=0.0;

impl Constraint {
    /// Allows everything, until it is given limits.
    pub fn free() -> Self {
        let never = f32::INFINITY;
        Self { limits: Vec::new(), drives: Vec::new(), break_force: never, break_torque: never, collides: false }
    }

    /// Welds the frames together.
    pub fn fixed() -> Self {
        Self::ball().with_limit(Limit::angular(Axes::ALL, HELD))
    }

    /// Keeps the frames at one point, and lets them turn freely.
    pub fn ball() -> Self {
        Self::free().with_limit(Limit::linear(Axes::ALL, HELD))
    }

    /// Lets the frames turn about one axis, within a range in radians. With the range `..` it is a wheel.
    pub fn hinge(axis: Axis, range: impl RangeBounds<f32>) -> Self {
        Self::ball().with_limit(Limit::angular(others(axis), HELD)).with_bounds(Limit::angular(axis, range))
    }

    /// Lets the frames slide along one axis, within a range in metres.
    pub fn slider(axis: Axis, range: impl RangeBounds<f32>) -> Self {
        let rail = Self::free().with_limit(Limit::linear(others(axis), HELD));
        rail.with_limit(Limit::angular(Axes::ALL, HELD)).with_bounds(Limit::linear(axis, range))
    }

    /// Keeps the frames at most `length` metres apart. Its bodies collide with each other.
    pub fn rope(length: f32) -> Self {
        Self::free().with_limit(Limit::linear(Axes::ALL, 0.0..=length)).with_collision(true)
    }

    /// Adds a limit.
    #[must_use]
    pub fn with_limit(mut self, limit: Limit) -> Self {
        self.limits.push(limit);
        self
    }

    fn with_bounds(self, limit: Limit) -> Self {
        if (limit.min, limit.max) == (f32::NEG_INFINITY, f32::INFINITY) { self } else { self.with_limit(limit) }
    }

    /// Adds a drive.
    #[must_use]
    pub fn with_drive(mut self, drive: Drive) -> Self {
        self.drives.push(drive);
        self
    }

    /// Makes it break when it carries more than a force, in N.
    #[must_use]
    pub fn with_break_force(self, break_force: f32) -> Self {
        Self { break_force, ..self }
    }

    /// Makes it break when it carries more than a torque, in N·m.
    #[must_use]
    pub fn with_break_torque(self, break_torque: f32) -> Self {
        Self { break_torque, ..self }
    }

    /// Says whether the two bodies still collide with each other.
    #[must_use]
    pub fn with_collision(self, collides: bool) -> Self {
        Self { collides, ..self }
    }

    /// Checks it by the rules that the cooker and the runtime share.
    pub fn check(&self) -> Result<(), InvalidConstraint> {
        require(self.limits.len() <= MAX_LIMITS, "a joint may have at most 16 limits")?;
        require(self.drives.len() <= MAX_DRIVES, "a joint may have at most 12 drives")?;
        require(self.break_force > 0.0 && self.break_torque > 0.0, "a joint must break at a force or torque above 0")?;
        self.limits.iter().try_for_each(Limit::check)?;
        self.drives.iter().try_for_each(Drive::check)
    }

    /// The same joint with its lengths multiplied by a factor for each axis of its first frame.
    ///
    /// A limit on several axes takes the largest of their factors. Negative factors are for mirrors. The mirror image
    /// of a frame is left-handed, and reversing all three of its axes makes it right-handed again. That reverses
    /// distances along the axes, and keeps angles about them. So a mirrored joint is this one stretched by -1.
    #[doc(hidden)]
    #[must_use]
    pub fn stretched(mut self, factors: Vec3) -> Self {
        for limit in self.limits.iter_mut().filter(|limit| limit.freedom == Freedom::Linear) {
            let along = limit.axes.iter().map(|axis| factors[axis.index()]);
            let factor = along.reduce(|a, b| a.abs().max(b.abs())).unwrap_or(1.0);
            let [from, to] = [limit.min, limit.max].map(|bound| bound * factor + 0.0);
            (limit.min, limit.max) = if factor < 0.0 { (to, from) } else { (from, to) };
        }
        for drive in self.drives.iter_mut().filter(|drive| drive.freedom == Freedom::Linear) {
            [drive.position, drive.velocity] =
                [drive.position, drive.velocity].map(|target| target * factors[drive.axis.index()] + 0.0);
        }
        self
    }
}

fn others(axis: Axis) -> Axes {
    Axes::ALL.iter().filter(|&other| other != axis).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_reverses_signed_distances_and_nothing_else() {
        let drawer = |range, speed| {
            Constraint::slider(Axis::Z, range).with_drive(Drive::linear(Axis::Z).with_velocity(speed, 1.0))
        };
        assert_eq!(drawer(0.0..=0.5, 1.0).stretched(Vec3::new(-1.0, -1.0, -2.0)), drawer(-1.0..=0.0, -2.0));
        assert_eq!(Constraint::rope(1.5).stretched(Vec3::splat(-2.0)), Constraint::rope(3.0));
        let door = Constraint::hinge(Axis::Y, 0.0..=2.0);
        assert_eq!(door.clone().stretched(Vec3::NEG_ONE), door);
    }

    #[test]
    fn nonsense_is_refused() {
        let faults = [
            Constraint::rope(f32::NAN),
            Constraint::rope(-1.0),
            Constraint::hinge(Axis::Y, 1.0..=-1.0),
            Constraint::slider(Axis::Y, f32::INFINITY..),
            Constraint::fixed().with_break_force(f32::NAN),
            Constraint::fixed().with_break_torque(0.0),
            Constraint::free().with_limit(Limit::linear(Axes::NONE, HELD)),
            Constraint::free().with_limit(Limit::linear(Axis::X, HELD).with_spring(-1.0, 0.0)),
            Constraint::free().with_drive(Drive::angular(Axis::X).with_position(f32::INFINITY, 1.0)),
            Constraint::free().with_drive(Drive::angular(Axis::X).with_max_force(f32::NAN)),
        ];
        faults.iter().for_each(|fault| assert!(fault.check().is_err(), "{fault:?}"));
        assert_eq!(Constraint::hinge(Axis::Y, ..).check(), Ok(()));
    }
}
