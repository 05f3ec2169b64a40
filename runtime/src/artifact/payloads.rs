//! What physics engines have cooked into a pack. None of it is read until a backend asks.

use std::ops::Range;
use std::sync::Arc;

use hullpack_schema::Digest;
use hullpack_schema::format::FormatError;
use hullpack_schema::format::artifact::PayloadTag;
use hullpack_schema::format::manifest::Manifest;

use super::Storage;

/// Why a shape has no payload that a backend may use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PayloadError {
    /// Its pack has none with the tag. These are the tags that it has for the shape.
    #[error("its pack has {}", tags(.0))]
    Missing(Vec<PayloadTag>),
    /// Its pack was opened with [`Trust::any_signer`](crate::Trust::any_signer).
    #[error("its pack was not opened with a trusted key, and an engine does not check the bytes that it restores")]
    Untrusted,
    /// The bytes are not those that were signed.
    #[error(transparent)]
    Damaged(FormatError),
}

fn tags(tags: &[PayloadTag]) -> String {
    match tags {
        [] => "no payloads for it".into(),
        _ => format!("only {}", Vec::from_iter(tags.iter().map(PayloadTag::to_string)).join(" and ")),
    }
}

/// The payloads of one pack. A shape finds them through its pack, since packs that share an artifact need not share a signer.
pub(crate) struct Payloads {
    pub(crate) storage: Arc<Storage>,
    /// Of a manifest that was checked.
    pub(crate) manifest: Range<usize>,
    pub(crate) is_trusted: bool,
}

impl Payloads {
    pub(crate) fn get(&self, artifact: Digest, tag: PayloadTag) -> Result<&[u8], PayloadError> {
        let (manifest, blobs) = self.storage.bytes()[self.manifest.start..].split_at(self.manifest.len());
        let manifest = Manifest::read(manifest).expect("the manifest was read when the pack was opened");
        let entries = || manifest.payloads().of(artifact);
        let Some(entry) = entries().find(|entry| entry.tag == tag) else {
            return Err(PayloadError::Missing(entries().map(|entry| entry.tag).collect()));
        };
        if !self.is_trusted {
            return Err(PayloadError::Untrusted);
        }
        let (expected, range) = manifest.blob(entry.blob);
        match &blobs[range] {
            blob if Digest::of(blob) == expected => Ok(&blob[..entry.length]),
            _ => Err(PayloadError::Damaged(FormatError::hash_mismatch(format!("the payload {tag}"), expected))),
        }
    }
}
