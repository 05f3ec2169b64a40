//! The manifest's list of engine payloads. Each is a blob of its own, so it changes no artifact's hash, and a program that
//! does not ask for it never reads it.

use rend::{u32_le, u64_le};

use super::artifact::{PayloadTag, TagRecord};
use super::bytes::{self, ALIGNMENT, AlignedBytes, records};
use super::error::{FormatError, ensure};
use super::manifest::index;
use super::sections::{Optional, Section};
use crate::Digest;

pub(super) const SECTION: Optional = Optional { kind: "payloads", newest: 1 };

records! {
    struct PayloadRecord {
        artifact: [u8; 32],
        tag: TagRecord,
        blob: u32_le,
        reserved: u32_le,
        length: u64_le,
    }
}

/// What one engine made of one artifact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PayloadEntry {
    /// The hash of the artifact.
    pub artifact: Digest,
    /// Who can read it.
    pub tag: PayloadTag,
    /// An index into the manifest's blobs.
    pub blob: usize,
    /// How many of that blob's bytes are the payload. Zeros follow.
    pub length: usize,
}

/// The blob that holds a payload.
pub fn blob_of(payload: &[u8]) -> AlignedBytes {
    let mut blob = AlignedBytes::copy_of(payload);
    blob.align(ALIGNMENT);
    blob
}

/// The bytes of the section.
pub struct PayloadTable(Vec<PayloadRecord>);

impl PayloadTable {
    /// Lists some payloads, of which no two have both artifact and tag in common.
    pub fn new(entries: impl IntoIterator<Item = PayloadEntry>) -> Self {
        let record = |PayloadEntry { artifact, tag, blob, length }| PayloadRecord {
            artifact: *artifact.as_bytes(),
            tag: tag.into(),
            blob: (blob as u32).into(),
            reserved: 0.into(),
            length: (length as u64).into(),
        };
        let mut records = Vec::from_iter(entries.into_iter().map(record));
        records.sort_by_key(PayloadRecord::key);
        Self(records)
    }

    /// A pack without payloads has no section for them.
    pub fn section(&self) -> Option<Section<'_>> {
        (!self.0.is_empty()).then(|| SECTION.holding(bytemuck::cast_slice(&self.0)))
    }
}

impl PayloadRecord {
    fn key(&self) -> ([u8; 32], PayloadTag) {
        (self.artifact, self.tag.into())
    }

    fn entry(&self) -> PayloadEntry {
        let (blob, length) = (self.blob.to_native() as usize, self.length.to_native() as usize);
        PayloadEntry { artifact: Digest::from_bytes(self.artifact), tag: self.tag.into(), blob, length }
    }
}

/// A view of the section. [`Manifest::check`](super::manifest::Manifest::check) must pass before it is used.
#[derive(Clone, Copy, Default)]
pub struct EnginePayloads<'a>(&'a [PayloadRecord]);

impl<'a> EnginePayloads<'a> {
    pub(super) fn read(section: &'a [u8]) -> Result<Self, FormatError> {
        bytes::table(section).map(Self)
    }

    pub(super) fn check(&self, blob_count: usize, length_of: impl Fn(usize) -> u64) -> Result<(), FormatError> {
        ensure(self.0.is_sorted_by(|a, b| a.key() < b.key()), "the payloads are out of order, or not unique")?;
        self.0.iter().try_for_each(|record| {
            ensure(record.length <= length_of(index(record.blob, blob_count)?), "a payload is longer than its blob")
        })
    }

    /// All of them, by the hash of the artifact and then by the tag.
    pub fn all(self) -> impl ExactSizeIterator<Item = PayloadEntry> + use<'a> {
        self.0.iter().map(PayloadRecord::entry)
    }

    /// Those of one artifact.
    pub fn of(self, artifact: Digest) -> impl Iterator<Item = PayloadEntry> + use<'a> {
        let first = self.0.partition_point(|record| record.artifact < *artifact.as_bytes());
        Self(&self.0[first..]).all().take_while(move |entry| entry.artifact == artifact)
    }
}
