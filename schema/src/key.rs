//! The public half of a signing key.

use std::{fmt, str::FromStr};

use ed25519_dalek::pkcs8::{DecodePublicKey, EncodePublicKey, spki::der::pem::LineEnding};
use ed25519_dalek::{Signature, VerifyingKey};

use crate::Digest;

/// An Ed25519 public key. Prints as 64 hex digits, and parses from those or from PEM.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PublicKey([u8; 32]);

/// Why some text or bytes are not a [`PublicKey`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// A private key was given where the public one belongs.
    #[error("this is a private key; use the public one, which `hullpack keygen` writes beside it as FILE.pub")]
    Private,
    /// It is no Ed25519 public key at all.
    #[error("this is not an Ed25519 public key; expected a `BEGIN PUBLIC KEY` block or 64 hex digits")]
    Invalid,
}

impl PublicKey {
    /// Reads the 32 bytes of RFC 8032.
    pub fn from_bytes(bytes: &[u8; 32]) -> Result<Self, KeyError> {
        VerifyingKey::from_bytes(bytes).map(|_| Self(*bytes)).map_err(|_| KeyError::Invalid)
    }

    /// The 32 bytes of RFC 8032.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The key as an SPKI PEM block, as `openssl pkey -pubout` writes it.
    pub fn to_pem(&self) -> String {
        self.point().to_public_key_pem(LineEnding::LF).expect("a key of fixed size always encodes")
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8; 64]) -> bool {
        self.point().verify_strict(message, &Signature::from_bytes(signature)).is_ok()
    }

    /// Six times the size, so it is not kept.
    fn point(&self) -> VerifyingKey {
        VerifyingKey::from_bytes(&self.0).expect("the bytes were checked when the key was made")
    }
}

impl FromStr for PublicKey {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        const BEGIN: &str = "-----BEGIN PUBLIC KEY-----";
        const END: &str = "-----END PUBLIC KEY-----";
        let text = text.trim_start_matches('\u{feff}').trim();
        if text.contains("PRIVATE KEY") {
            return Err(KeyError::Private);
        }
        if let Ok(hex) = text.parse::<Digest>() {
            return Self::from_bytes(hex.as_bytes());
        }
        // Configuration files indent the block, editors leave spaces, and stores of secrets join or escape its lines.
        let (body, _) = text.split_once(BEGIN).and_then(|(_, rest)| rest.split_once(END)).ok_or(KeyError::Invalid)?;
        let digits: String = body.replace("\\n", "").split_whitespace().collect();
        let key = VerifyingKey::from_public_key_pem(&format!("{BEGIN}\n{digits}\n{END}"));
        key.map(|key| Self(key.to_bytes())).map_err(|_| KeyError::Invalid)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Digest::from_bytes(*self.as_bytes()).fmt(f)
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_parses_from_hex_and_from_pem_as_windows_saves_it() {
        let key = PublicKey(ed25519_dalek::SigningKey::from_bytes(&[7; 32]).verifying_key().to_bytes());
        assert_eq!(key.to_string().parse(), Ok(key));
        assert_eq!(format!("\u{feff}{}", key.to_pem().replace('\n', "\r\n")).parse(), Ok(key));
        for line_break in ["  \n", "\n\t  ", " ", "\\n"] {
            assert_eq!(format!("# ours\n  {}", key.to_pem().replace('\n', line_break)).parse(), Ok(key));
        }
        assert_eq!("-----BEGIN PRIVATE KEY-----".parse::<PublicKey>(), Err(KeyError::Private));
    }
}
