//! The first 192 bytes of a pack: what it is, its id, and who signed that id.

use ed25519_dalek::{Signer, SigningKey};
use rend::{u32_le, u64_le};

use super::bytes::{self, ALIGNMENT, records};
use super::error::FormatError;
use crate::{Digest, PublicKey};

/// The format that this version writes.
pub const FORMAT: u32 = 1;
/// Where the manifest begins.
pub const HEADER_LENGTH: usize = size_of::<HeaderRecord>();

/// The first bytes of every pack.
pub const MAGIC: [u8; 8] = *b"HULLPACK";
const DOMAIN: &[u8] = b"hullpack signed pack\0";

records! {
    struct HeaderRecord {
        magic: [u8; 8],
        format: u32_le,
        zero: [u8; 12],
        manifest_length: u64_le,
        id: [u8; 32],
        signer: [u8; 32],
        signature: [u8; 64],
        padding: [u8; 32],
    }
}

/// A header whose signature is that of the key it names. Whether to trust that key is for the caller to decide.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// The pack's format version.
    pub format: u32,
    /// The hash of the manifest.
    pub id: Digest,
    /// Who signed it.
    pub signer: PublicKey,
    manifest_length: u64,
}

fn signed_message(format: u32, id: &Digest) -> Vec<u8> {
    [DOMAIN, &format.to_le_bytes(), id.as_bytes()].concat()
}

/// The header that signs `manifest` with `key`.
pub fn write(manifest: &[u8], key: &SigningKey) -> [u8; HEADER_LENGTH] {
    let id = Digest::of(manifest);
    bytemuck::cast(HeaderRecord {
        magic: MAGIC,
        format: FORMAT.into(),
        zero: [0; 12],
        manifest_length: (manifest.len() as u64).into(),
        id: *id.as_bytes(),
        signer: key.verifying_key().to_bytes(),
        signature: key.sign(&signed_message(FORMAT, &id)).to_bytes(),
        padding: [0; 32],
    })
}

impl Header {
    /// Reads the header at the start of `pack` and checks its signature.
    pub fn read(pack: &[u8]) -> Result<Self, FormatError> {
        if !MAGIC.starts_with(&pack[..pack.len().min(MAGIC.len())]) {
            return Err(FormatError::NotAPack);
        }
        let truncated = FormatError::Truncated { found: pack.len() as u64, needed: HEADER_LENGTH as u64 };
        let record: HeaderRecord = bytemuck::pod_read_unaligned(pack.get(..HEADER_LENGTH).ok_or(truncated)?);
        let (format, manifest_length) = (record.format.to_native(), record.manifest_length.to_native());
        if format != FORMAT {
            return Err(FormatError::UnknownFormat(format));
        }
        if record.zero != [0; 12] || record.padding != [0; 32] || manifest_length % ALIGNMENT as u64 != 0 {
            return Err(FormatError::DamagedHeader);
        }
        let id = Digest::from_bytes(record.id);
        match PublicKey::from_bytes(&record.signer) {
            Ok(signer) if signer.signed(&signed_message(format, &id), &record.signature) => {
                Ok(Self { format, id, signer, manifest_length })
            }
            _ => Err(FormatError::BadSignature),
        }
    }

    /// The manifest's bytes, if they are the ones that were signed.
    pub fn manifest<'a>(&self, pack: &'a [u8]) -> Result<&'a [u8], FormatError> {
        let needed = self.manifest_length.saturating_add(HEADER_LENGTH as u64);
        let manifest = bytes::span(pack, HEADER_LENGTH as u64, self.manifest_length)
            .or(Err(FormatError::Truncated { found: pack.len() as u64, needed }))?;
        if Digest::of(manifest) != self.id {
            return Err(FormatError::HashMismatch { part: "the manifest".into(), expected: self.id });
        }
        Ok(manifest)
    }
}
