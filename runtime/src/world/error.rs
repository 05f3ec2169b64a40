//! Why a world refuses something.

use super::backend::{BackendError, Mismatch};
use super::{BodyId, LevelId};
use crate::{CharacterId, PackError, ShapeError};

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
        /// The body.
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
        /// The rule.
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
}

impl WorldError {
    pub(super) fn invalid(name: Option<&str>, error: ShapeError) -> Self {
        Self::Invalid { name: name.unwrap_or_default().to_owned(), error }
    }
}
