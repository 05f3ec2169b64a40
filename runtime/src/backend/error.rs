//! Why a backend refuses something.

/// A backend's refusal, in its own words and with a kind that a program can act on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the physics backend refused: {message}")]
pub struct BackendError {
    kind: BackendErrorKind,
    message: String,
}

/// The kinds of [`BackendError`]. A kind keeps its meaning in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BackendErrorKind {
    /// The engine has no such feature.
    Unsupported,
    /// A value is legal, but beyond what the engine can simulate or hold.
    OutOfRange,
    /// The engine no longer holds the body as it was committed. Any commit repairs that.
    Drifted,
    /// The backend gave no kind.
    Other,
}

impl BackendError {
    /// An error of the kind [`Other`](BackendErrorKind::Other). Say what cannot be done, and what to do instead.
    pub fn new(message: impl Into<String>) -> Self {
        Self { kind: BackendErrorKind::Other, message: message.into() }
    }

    /// The refusal of something that needs a capability which the backend does not offer.
    pub(crate) fn lacking(what: &str) -> Self {
        let message = format!("it has no {what}; do without, or use a backend such as hullpack-rapier");
        Self { kind: BackendErrorKind::Unsupported, message }
    }

    /// Gives it a more exact kind.
    #[must_use]
    pub fn with_kind(self, kind: BackendErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// What a program should match on, since the message may change.
    pub fn kind(&self) -> BackendErrorKind {
        self.kind
    }
}
