//! Why a world refuses something.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::backend::{BackendError, Mismatch};
use crate::body::{Body, BodyFault, BodyId, LevelId};
use crate::character::CharacterId;
use crate::joint::JointId;
use crate::pack::PackError;
use crate::shape::ShapeError;

/// Why a world refuses something. After any of these but [`Disabled`](Self::Disabled), the world is as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// The body was removed.
    #[error("body {0:?} no longer exists")]
    StaleBody(BodyId),
    /// The level was removed.
    #[error("{0:?} is no longer in this world")]
    StaleLevel(LevelId),
    /// The body has had another commit since the candidate was taken.
    #[error("body {body:?} is at generation {current} and the candidate is from {candidate}; take a new one")]
    #[non_exhaustive]
    StaleCandidate {
        /// The body that the candidate was taken from.
        body: BodyId,
        /// The candidate's generation.
        candidate: u64,
        /// The body's generation.
        current: u64,
    },
    /// The body's shape has changed since the sub-shape id was given, or the id was never one of its own.
    #[error("the sub-shape id is not from the current shape of body {0:?}; query again, or remember parts by name")]
    StaleSubShape(BodyId),
    /// One batch changes or removes a body twice.
    #[error("body {0:?} appears twice in one batch; put all its changes in one candidate")]
    RepeatedInBatch(BodyId),
    /// A body would break a rule.
    #[error("body {name:?}: {error}")]
    #[non_exhaustive]
    Invalid {
        /// The body's name.
        name: String,
        /// Which of its values breaks the rule.
        kind: WorldErrorKind,
        /// The rule that it breaks.
        error: ShapeError,
    },
    /// The body has no part of this name.
    #[error("body {0:?} has no part named {1:?}")]
    UnknownPart(BodyId, String),
    /// No character has this id.
    #[error("there is no character {}", .0.0)]
    UnknownCharacter(CharacterId),
    /// A character already has this id.
    #[error("there already is a character {}; remove it, or choose another id", .0.0)]
    DuplicateCharacter(CharacterId),
    /// A character's settings, position or move would break a rule.
    #[error("character {id}: {1}", id = .0.0)]
    InvalidCharacter(CharacterId, ShapeError),
    /// A 33rd layer was asked for.
    #[error("there is no room for the layer {0:?}: a world has at most 32")]
    TooManyLayers(String),
    /// A pack cannot be used.
    #[error(transparent)]
    Pack(#[from] PackError),
    /// The backend refused, and all that it had done was undone.
    #[error(transparent)]
    Backend(#[from] BackendError),
    /// The backend's shapes were not what it had been asked for, and all that it had done was undone.
    #[error("the backend did not hold what was asked of body {0:?} ({1}), so the change was rolled back")]
    NotObserved(BodyId, Mismatch),
    /// A change failed and could not be undone either, so these bodies now collide with nothing.
    #[error("{cause}; rolling back failed too, so the collision of {bodies:?} is disabled until a commit succeeds")]
    #[non_exhaustive]
    Disabled {
        /// The bodies whose old state could not be restored.
        bodies: Vec<BodyId>,
        /// Why the change failed.
        cause: Box<WorldError>,
    },
    /// The joint was removed, has broken, or went with one of its bodies.
    #[error("joint {0:?} no longer exists")]
    StaleJoint(JointId),
    /// A joint would break a rule.
    #[error("joint {name:?}: {rule}")]
    #[non_exhaustive]
    InvalidJoint {
        /// The joint's name.
        name: String,
        /// The rule that it breaks.
        rule: &'static str,
    },
    /// This cannot be the gravity.
    #[error("the gravity must be finite, and at most 1e9 m/s², not {0}")]
    InvalidGravity(Vec3),
    /// The checkpoint is another world's.
    #[error("the checkpoint was taken of another world; use a snapshot to copy a world")]
    ForeignCheckpoint,
    /// A tick is older than the history, or has not been recorded.
    #[error("tick {tick} is not in the history, {}", describe_history(.kept))]
    #[non_exhaustive]
    UnknownTick {
        /// The tick that was asked for.
        tick: u64,
        /// The oldest and the newest tick of the history, unless it is empty.
        kept: Option<RangeInclusive<u64>>,
    },
    /// The body is no chassis.
    #[error("body {0:?} has no vehicle; give it one with `add_vehicle`")]
    NoVehicle(BodyId),
    /// A vehicle's settings or controls would break a rule.
    #[error("vehicle {name:?}: {rule}")]
    #[non_exhaustive]
    InvalidVehicle {
        /// The name of its chassis.
        name: String,
        /// The setting, and the rule that it breaks.
        rule: String,
    },
    /// The body is no rigid character.
    #[error("body {0:?} is no rigid character; make one with `spawn_rigid_character`")]
    NoRigidCharacter(BodyId),
}

fn describe_history(kept: &Option<RangeInclusive<u64>>) -> String {
    match kept {
        Some(kept) => format!("which has the recorded ticks in {kept:?}; `set_history_length` keeps more"),
        None => "which is empty; call `record_tick` at the end of each tick".to_owned(),
    }
}

/// The kinds of [`WorldError`], for a program to act on or to pass to another language.
///
/// A kind keeps its meaning and its number in every release. No kind is 0, which leaves that for success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum WorldErrorKind {
    /// The body was removed.
    StaleBody = 1,
    /// The level was removed.
    StaleLevel = 2,
    /// The body has had another commit since the candidate was taken.
    StaleCandidate = 3,
    /// The sub-shape id is not from the body's present shape.
    StaleSubShape = 4,
    /// One batch changes or removes a body twice.
    RepeatedInBatch = 5,
    /// A position is not finite or too far out, or a rotation is not a unit quaternion.
    InvalidPose = 6,
    /// A velocity is not finite or too high, or is given to a static body.
    InvalidVelocity = 7,
    /// An impulse, a force or a torque is not finite, or a body that is to be pushed or to sleep is not dynamic.
    InvalidImpulse = 8,
    /// The shape cannot take the scale.
    IllegalScale = 9,
    /// A mass, a tuning, a material, a motion type or an edit of parts breaks a rule.
    InvalidState = 10,
    /// The layer is from another world, or has been freed.
    UnknownLayer = 11,
    /// The body has no part of that name.
    UnknownPart = 12,
    /// No character has the id.
    UnknownCharacter = 13,
    /// A character already has the id.
    DuplicateCharacter = 14,
    /// A character's settings, position or move break a rule.
    InvalidCharacter = 15,
    /// There is no room for another layer.
    TooManyLayers = 16,
    /// A pack cannot be used. [`PackError::kind`] says why.
    Pack = 17,
    /// The backend refused. [`BackendError::kind`] says why.
    Backend = 18,
    /// The backend did not hold what it was asked for, and the change was undone.
    NotObserved = 19,
    /// A change failed and could not be undone, so bodies lost their collision.
    Disabled = 20,
    /// The joint was removed, has broken, or went with one of its bodies.
    StaleJoint = 21,
    /// A joint's frames, limits or drives break a rule, or it joins a body to itself.
    InvalidJoint = 22,
    /// A gravity is not finite, or is too strong.
    InvalidGravity = 23,
    /// The checkpoint is another world's.
    ForeignCheckpoint = 24,
    /// A tick is older than the history, or has not been recorded.
    UnknownTick = 25,
    /// The body is no chassis.
    NoVehicle = 26,
    /// A vehicle's settings or controls break a rule.
    InvalidVehicle = 27,
    /// The body is no rigid character.
    NoRigidCharacter = 28,
}

impl WorldError {
    /// What a program should match on, since the message may change.
    pub fn kind(&self) -> WorldErrorKind {
        match self {
            Self::Invalid { kind, .. } => *kind,
            Self::StaleBody(..) => WorldErrorKind::StaleBody,
            Self::StaleLevel(..) => WorldErrorKind::StaleLevel,
            Self::StaleCandidate { .. } => WorldErrorKind::StaleCandidate,
            Self::StaleSubShape(..) => WorldErrorKind::StaleSubShape,
            Self::RepeatedInBatch(..) => WorldErrorKind::RepeatedInBatch,
            Self::UnknownPart(..) => WorldErrorKind::UnknownPart,
            Self::UnknownCharacter(..) => WorldErrorKind::UnknownCharacter,
            Self::DuplicateCharacter(..) => WorldErrorKind::DuplicateCharacter,
            Self::InvalidCharacter(..) => WorldErrorKind::InvalidCharacter,
            Self::TooManyLayers(..) => WorldErrorKind::TooManyLayers,
            Self::Pack(..) => WorldErrorKind::Pack,
            Self::Backend(..) => WorldErrorKind::Backend,
            Self::NotObserved(..) => WorldErrorKind::NotObserved,
            Self::Disabled { .. } => WorldErrorKind::Disabled,
            Self::StaleJoint(..) => WorldErrorKind::StaleJoint,
            Self::InvalidJoint { .. } => WorldErrorKind::InvalidJoint,
            Self::InvalidGravity(..) => WorldErrorKind::InvalidGravity,
            Self::ForeignCheckpoint => WorldErrorKind::ForeignCheckpoint,
            Self::UnknownTick { .. } => WorldErrorKind::UnknownTick,
            Self::NoVehicle(..) => WorldErrorKind::NoVehicle,
            Self::InvalidVehicle { .. } => WorldErrorKind::InvalidVehicle,
            Self::NoRigidCharacter(..) => WorldErrorKind::NoRigidCharacter,
        }
    }

    /// The error of a body whose state or shape would break a rule.
    pub(super) fn invalid(name: Option<&str>, error: ShapeError) -> Self {
        let is_scale = matches!(error, ShapeError::IllegalScale(_));
        Self::breaking(name, if is_scale { WorldErrorKind::IllegalScale } else { WorldErrorKind::InvalidState }, error)
    }

    pub(super) fn of_fault(body: &Body, fault: BodyFault) -> Self {
        let (kind, rule) = match fault {
            BodyFault::State(error) => return Self::invalid(body.name.as_deref(), error),
            BodyFault::Layer => {
                (WorldErrorKind::UnknownLayer, "the layer is from another world, or a reload has freed it")
            }
            BodyFault::Pose(rule) => (WorldErrorKind::InvalidPose, rule),
            BodyFault::Velocity(rule) => (WorldErrorKind::InvalidVelocity, rule),
        };
        Self::breaking(body.name.as_deref(), kind, ShapeError::InvalidValue(rule))
    }

    pub(super) fn breaking(name: Option<&str>, kind: WorldErrorKind, error: ShapeError) -> Self {
        Self::Invalid { name: name.unwrap_or_default().to_owned(), kind, error }
    }
}
