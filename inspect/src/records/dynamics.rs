//! Joints and tunings as plain values. JSON has no infinity, so whatever is endless is `None`.

use hullpack::dynamics::{Axes, Axis, Tuning};
use hullpack::joint::{Drive, Limit};
use hullpack::level::JointPlacement;
use hullpack::{Placement, Transform};
use serde::Serialize;

use super::{TransformRecord, short, short3};

/// A joint between two bodies.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JointRecord<'a> {
    /// Its node's path, or its `collision_id`.
    pub name: &'a str,
    /// The names of its bodies. `None` is the fixed world.
    pub bodies: [Option<&'a str>; 2],
    /// Where each body holds it, in its level or prefab.
    pub frames: [FrameRecord; 2],
    /// The ranges within which the second frame stays.
    pub limits: Vec<LimitRecord>,
    /// Its motors and springs.
    pub drives: Vec<DriveRecord>,
    break_force: Option<f64>,
    break_torque: Option<f64>,
    collides: bool,
}

/// A translation and a rotation.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameRecord {
    /// In metres.
    pub translation: [f64; 3],
    rotation: [f64; 4],
}

/// One limit of a joint.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LimitRecord {
    #[serde(rename = "type")]
    freedom: &'static str,
    axes: Vec<&'static str>,
    min: Option<f64>,
    max: Option<f64>,
    /// `None` for a hard limit, as the damping is.
    stiffness: Option<f64>,
    damping: Option<f64>,
}

/// One drive of a joint.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DriveRecord {
    #[serde(rename = "type")]
    freedom: &'static str,
    axis: &'static str,
    mode: &'static str,
    position: f64,
    velocity: f64,
    stiffness: f64,
    damping: f64,
    max_force: Option<f64>,
}

/// How a body moves, beyond what its shape and its mass decide.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TuningRecord {
    center_of_mass: Option<[f64; 3]>,
    inertia: Option<[Option<f64>; 3]>,
    inertia_axes: Option<[f64; 4]>,
    gravity_factor: f64,
    linear_damping: f64,
    angular_damping: f64,
    locked_translation: Vec<&'static str>,
    locked_rotation: Vec<&'static str>,
    continuous: bool,
}

impl<'a> JointRecord<'a> {
    pub(super) fn new(joint: &JointPlacement<'a>, bodies: &[Placement<'a>]) -> Self {
        let JointPlacement { name, frames, constraint, .. } = joint;
        Self {
            name,
            bodies: joint.bodies.map(|body| Some(bodies[body?].name)),
            frames: frames.each_ref().map(FrameRecord::new),
            limits: constraint.limits.iter().map(LimitRecord::new).collect(),
            drives: constraint.drives.iter().map(DriveRecord::new).collect(),
            break_force: finite(constraint.break_force),
            break_torque: finite(constraint.break_torque),
            collides: constraint.collides,
        }
    }
}

impl FrameRecord {
    fn new(frame: &Transform) -> Self {
        let TransformRecord { translation, rotation, .. } = TransformRecord::new(frame);
        Self { translation, rotation }
    }
}

impl LimitRecord {
    fn new(limit: &Limit) -> Self {
        Self {
            freedom: limit.freedom.name(),
            axes: names(limit.axes),
            min: finite(limit.min),
            max: finite(limit.max),
            stiffness: limit.spring.map(|spring| short(spring.stiffness)),
            damping: limit.spring.map(|spring| short(spring.damping)),
        }
    }
}

impl DriveRecord {
    fn new(drive: &Drive) -> Self {
        Self {
            freedom: drive.freedom.name(),
            axis: drive.axis.name(),
            mode: drive.mode.name(),
            position: short(drive.position),
            velocity: short(drive.velocity),
            stiffness: short(drive.spring.stiffness),
            damping: short(drive.spring.damping),
            max_force: finite(drive.max_force),
        }
    }
}

impl TuningRecord {
    pub(super) fn new(tuning: Tuning) -> Self {
        Self {
            center_of_mass: tuning.center_of_mass.map(short3),
            inertia: tuning.inertia.map(|inertia| inertia.moments.to_array().map(finite)),
            inertia_axes: tuning.inertia.map(|inertia| inertia.axes.to_array().map(short)),
            gravity_factor: short(tuning.gravity_factor),
            linear_damping: short(tuning.linear_damping),
            angular_damping: short(tuning.angular_damping),
            locked_translation: names(tuning.locked_translation),
            locked_rotation: names(tuning.locked_rotation),
            continuous: tuning.continuous,
        }
    }
}

/// The record of a body that has no tuning.
impl Default for TuningRecord {
    fn default() -> Self {
        Self::new(Tuning::new())
    }
}

fn finite(value: f32) -> Option<f64> {
    value.is_finite().then(|| short(value))
}

fn names(axes: Axes) -> Vec<&'static str> {
    axes.iter().map(Axis::name).collect()
}
