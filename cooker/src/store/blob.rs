//! Cooked bytes with their hash: what the cache keeps, and what packs are made of.

use std::sync::Arc;

use hullpack_schema::Digest;
use hullpack_schema::format::AlignedBytes;
use hullpack_schema::format::artifact::{Artifact, Summary};

use crate::report::Diagnostic;

/// A smaller blob is not worth sharing among threads.
const PARALLEL_HASH_FROM: usize = 1 << 20;

/// The artifacts and findings that one cook key gives, hashed and ready to be shared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Product {
    pub(crate) artifacts: Vec<Arc<Blob>>,
    /// The material slot of each artifact, if they are the pieces of a decomposition.
    pub(crate) slots: Vec<u32>,
    pub(crate) findings: Vec<Diagnostic>,
}

/// Bytes that go into a pack, and their hash.
#[derive(Debug)]
pub(crate) struct Blob {
    pub(crate) bytes: AlignedBytes,
    pub(crate) digest: Digest,
}

impl Blob {
    pub(crate) fn new(bytes: AlignedBytes) -> Arc<Self> {
        let digest = match bytes.len() {
            ..PARALLEL_HASH_FROM => Digest::of(&bytes),
            _ => Digest::from_bytes(blake3::Hasher::new().update_rayon(&bytes).finalize().into()),
        };
        Arc::new(Self { digest, bytes })
    }

    /// The summary, if these bytes are an artifact of a known kind.
    pub(crate) fn try_summary(&self) -> Option<Summary> {
        Artifact::read(&self.bytes).ok()?.summary().ok()?
    }

    /// The summary of an artifact that was cooked here, or checked on its way out of the cache.
    pub(crate) fn summary(&self) -> Summary {
        self.try_summary().expect("cooked artifacts are well formed")
    }
}
