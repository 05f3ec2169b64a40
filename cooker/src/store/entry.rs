//! The bytes of a cache entry.
//!
//! ```text
//! seal | length of the index | index, in JSON | artifacts, or a payload
//! ```
//!
//! The seal is the hash of the cook key, the index and the artifacts' hashes. The pack needs those anyway, so
//! checking an entry reads no byte twice.

use std::io::{self, Read, Write};
use std::sync::Arc;

use hullpack_schema::Digest;
use hullpack_schema::format::AlignedBytes;

use crate::report::{Code, Diagnostic, Severity};
use crate::store::{Blob, Product};

/// Changes with the layout of an entry, so that older ones are passed over and not taken for damaged.
const VERSION: u8 = 3;
const HEAD: u64 = 32 + 8;
pub(super) const EXTENSION: &str = "shape";

/// The name of the file or the object that holds the entry for a cook key.
pub(super) fn name(key: Digest) -> String {
    // Entries hold the text of findings, which a release may change without changing an artifact.
    let name = Digest::of(&[env!("CARGO_PKG_VERSION").as_bytes(), &[VERSION], key.as_bytes()].concat());
    format!("{name}.{EXTENSION}")
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Index {
    artifact_lengths: Vec<u64>,
    slots: Vec<u32>,
    /// Their bits.
    placements: Vec<[u32; 14]>,
    /// With its padding, and without.
    payload_lengths: Option<(u64, usize)>,
    findings: Vec<(Severity, Code, String, String)>,
}

impl Product {
    fn blobs(&self) -> impl Iterator<Item = &Arc<Blob>> {
        self.artifacts.iter().chain(self.payload.as_ref().map(|(blob, _)| blob))
    }
}

fn seal(key: Digest, index: &[u8], product: &Product) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new();
    hasher.update(key.as_bytes()).update(index);
    for blob in product.blobs() {
        hasher.update(blob.digest.as_bytes());
    }
    hasher.finalize().into()
}

/// Writes an entry, and gives its length.
pub(super) fn write(mut out: impl Write, key: Digest, product: &Product) -> io::Result<u64> {
    let (Product { artifacts, slots, placements, payload, findings }, length) =
        (product, |blob: &Arc<Blob>| blob.bytes.len() as u64);
    let finding = |found: &Diagnostic| (found.severity, found.code, found.message.clone(), found.help.clone());
    let text = serde_json::to_vec(&Index {
        artifact_lengths: artifacts.iter().map(length).collect(),
        slots: slots.clone(),
        placements: bytemuck::cast_slice(placements).to_vec(),
        payload_lengths: payload.as_ref().map(|(blob, unpadded)| (length(blob), *unpadded)),
        findings: findings.iter().map(finding).collect(),
    })?;
    out.write_all(&[&seal(key, &text, product)[..], &(text.len() as u64).to_le_bytes(), &text].concat())?;
    product.blobs().try_for_each(|blob| out.write_all(&blob.bytes))?;
    Ok(HEAD + text.len() as u64 + product.blobs().map(length).sum::<u64>())
}

/// Reads an entry of `length` bytes, unless it is damaged or belongs to another key.
pub(super) fn read(mut file: impl Read, length: u64, key: Digest) -> Option<Product> {
    let mut left = length;
    let mut take = |count: u64| {
        left = left.checked_sub(count)?;
        let mut bytes = AlignedBytes::zeroed(usize::try_from(count).ok()?);
        file.read_exact(&mut bytes).ok().map(|()| bytes)
    };
    let head = take(HEAD)?;
    let (stored_seal, text_length) = head.split_first_chunk::<32>()?;
    let text = take(u64::from_le_bytes(text_length.try_into().ok()?))?;
    let Index { artifact_lengths, slots, placements, payload_lengths, findings } =
        serde_json::from_slice(&text).ok()?;
    let artifact = |length| take(length).map(Blob::new).filter(|blob| blob.try_summary().is_some());
    let artifacts = artifact_lengths.into_iter().map(artifact).collect::<Option<_>>()?;
    let payload = match payload_lengths {
        Some((padded, length)) => Some((Blob::new(take(padded)?), length)),
        None => None,
    };
    let finding = |(severity, code, message, help)| Diagnostic::new(severity, code, message, help);
    let (placements, findings) =
        (bytemuck::cast_slice(&placements).to_vec(), findings.into_iter().map(finding).collect());
    let product = Product { artifacts, slots, placements, payload, findings };
    (left == 0 && *stored_seal == seal(key, &text, &product)).then_some(product)
}

#[cfg(test)]
mod tests {
    use hullpack_schema::Primitive;
    use hullpack_schema::format::payload::primitive;

    use super::*;
    use crate::store::Placement;

    #[test]
    fn every_flipped_byte_every_truncation_and_another_key_are_noticed() {
        let product = Product {
            artifacts: vec![Blob::new(primitive::write(&Primitive::Sphere { radius: 1.0 }))],
            slots: vec![0],
            placements: vec![Placement { density: 0.1, ..Placement::NONE }],
            payload: Some((Blob::new(AlignedBytes::zeroed(64)), 3)),
            findings: vec![Diagnostic::warning(Code::FlatHull, "flat", "thicken it")],
        };
        let (key, mut bytes) = (Digest::of(b"key"), Vec::new());
        assert_eq!(write(&mut bytes, key, &product).unwrap(), bytes.len() as u64);
        let read = |bytes: &[u8], key| read(bytes, bytes.len() as u64, key);

        let back = read(&bytes, key).unwrap();
        assert_eq!((back.artifacts[0].digest, back.findings), (product.artifacts[0].digest, product.findings));
        assert_eq!(back.placements, product.placements);
        assert!(read(&bytes, Digest::of(b"other")).is_none());
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 0x10;
            assert!(read(&flipped, key).is_none() && read(&bytes[..at], key).is_none(), "byte {at}");
        }
    }
}
