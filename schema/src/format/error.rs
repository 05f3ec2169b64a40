//! The ways in which bytes can fail to be a pack.

use crate::Digest;

/// Why some bytes are not an intact pack.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The bytes do not begin like a pack.
    #[error("this is not a hullpack pack, or its first bytes are damaged; make one with `hullpack cook`")]
    NotAPack,
    /// The pack is in a format that this version does not read.
    #[error("the pack is in format {0}, which this version cannot read, or its header is damaged; update hullpack")]
    UnknownFormat(u32),
    /// The end is missing.
    #[error("the pack is truncated, or its length is damaged: it has {found} bytes and needs {needed}; copy it again")]
    #[non_exhaustive]
    Truncated {
        /// The bytes that there are.
        found: u64,
        /// The least that there should be.
        needed: u64,
    },
    /// Bytes follow the end.
    #[error("the pack has {0} trailing byte(s) after its end; copy it again")]
    TrailingBytes(u64),
    /// The header has a value that no writer gives it.
    #[error("the pack's header is damaged; copy it again")]
    DamagedHeader,
    /// The signature is not that of the key that the pack names.
    #[error("the signature does not match: the pack was damaged or altered after signing; copy or sign it again")]
    BadSignature,
    /// Some bytes do not have the hash that was signed for them.
    #[error("{part} is damaged: its bytes do not have the signed hash {expected:.16}; copy the pack again")]
    #[non_exhaustive]
    HashMismatch {
        /// What those bytes hold.
        part: String,
        /// The hash that they should have.
        expected: Digest,
    },
    /// The pack needs a section that this version does not know.
    #[error("the pack requires the section `{kind}` in version {version}, which is unknown here; update hullpack")]
    #[non_exhaustive]
    UnknownSection {
        /// The section's name.
        kind: String,
        /// The section's version.
        version: u32,
    },
    /// The bytes are as they were signed, but make no sense.
    #[error("the pack is malformed ({0}); cook it again")]
    Malformed(&'static str),
}

impl FormatError {
    #[doc(hidden)]
    pub fn hash_mismatch(part: String, expected: Digest) -> Self {
        Self::HashMismatch { part, expected }
    }
}

/// Fails with [`FormatError::Malformed`] unless something holds.
#[inline]
pub(crate) fn ensure(holds: bool, fault: &'static str) -> Result<(), FormatError> {
    if holds { Ok(()) } else { Err(FormatError::Malformed(fault)) }
}
