//! Which packs a program accepts.

use hullpack_schema::format::header::Header;
use hullpack_schema::{Digest, PublicKey};

use super::PackErrorKind;

/// Whose packs to accept, and perhaps which one. There is no default: every open says what it trusts.
#[derive(Clone, Debug)]
pub struct Trust {
    /// `None` accepts any signer.
    keys: Option<Vec<PublicKey>>,
    id: Option<Digest>,
}

impl Trust {
    /// Accepts packs signed by one key.
    pub fn key(key: PublicKey) -> Self {
        Self::keys([key])
    }

    /// Accepts packs signed by any of these keys, and so none if there are none.
    pub fn keys(keys: impl IntoIterator<Item = PublicKey>) -> Self {
        Self { keys: Some(keys.into_iter().collect()), id: None }
    }

    /// Accepts any intact pack. That detects damage, but not tampering, since anyone can sign with a key of their own.
    pub fn any_signer() -> Self {
        Self { keys: None, id: None }
    }

    /// Accepts only the pack with this id. Without it, an older pack with a valid signature is accepted too.
    #[must_use]
    pub fn expecting_id(self, id: Digest) -> Self {
        Self { id: Some(id), ..self }
    }

    pub(super) fn names_keys(&self) -> bool {
        self.keys.is_some()
    }

    pub(super) fn check(&self, header: &Header) -> Result<(), PackErrorKind> {
        if self.keys.as_ref().is_some_and(|keys| !keys.contains(&header.signer)) {
            return Err(PackErrorKind::UntrustedKey(header.signer));
        }
        match self.id {
            Some(expected) if expected != header.id => Err(PackErrorKind::UnexpectedId { expected, found: header.id }),
            _ => Ok(()),
        }
    }
}
