//! An entry as a shared cache holds it.
//!
//! ```text
//! signer, 32 bytes | Ed25519 signature, 64 bytes | the entry
//! ```
//!
//! The signature covers the entry's name and all its bytes, and is checked before any of them is parsed.

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use hullpack_schema::{Digest, PublicKey};

use crate::store::{Product, entry};

/// Keeps the signature of an entry from passing for that of a pack, which the same key signs.
const DOMAIN: &[u8] = b"hullpack shared cache entry\0";

/// Why an entry is not used.
#[derive(Debug, PartialEq)]
pub(super) enum Refusal {
    Damaged,
    /// It is intact, and signed by this key, which is not listed.
    Unlisted(PublicKey),
}

fn message(key: Digest, entry: &[u8]) -> Vec<u8> {
    [DOMAIN, entry::name(key).as_bytes(), Digest::of(entry).as_bytes()].concat()
}

pub(super) fn write(key: Digest, product: &Product, signer: &SigningKey) -> Vec<u8> {
    let mut entry = Vec::new();
    entry::write(&mut entry, key, product).expect("writing to memory cannot fail");
    [&signer.verifying_key().to_bytes()[..], &signer.sign(&message(key, &entry)).to_bytes(), &entry].concat()
}

pub(super) fn read(bytes: &[u8], key: Digest, signers: &[PublicKey]) -> Result<Product, Refusal> {
    let (signer, entry) = verify(bytes, key).ok_or(Refusal::Damaged)?;
    if !signers.contains(&signer) {
        return Err(Refusal::Unlisted(signer));
    }
    entry::read(entry, entry.len() as u64, key).ok_or(Refusal::Damaged)
}

fn verify(bytes: &[u8], key: Digest) -> Option<(PublicKey, &[u8])> {
    let (signer, rest) = bytes.split_first_chunk()?;
    let (signature, entry) = rest.split_first_chunk()?;
    let point = VerifyingKey::from_bytes(signer).ok()?;
    point.verify_strict(&message(key, entry), &Signature::from_bytes(signature)).ok()?;
    Some((PublicKey::from_bytes(signer).ok()?, entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_intact_entry_of_a_listed_signer_under_its_own_name_is_read() {
        let [ours, theirs] = [1, 2].map(|seed| SigningKey::from_bytes(&[seed; 32]));
        let public = |key: &SigningKey| PublicKey::from_bytes(key.verifying_key().as_bytes()).unwrap();
        let (key, product) = (Digest::of(b"key"), Product { slots: vec![7], ..Product::default() });
        let slots = |bytes: &[u8], key| read(bytes, key, &[public(&ours)]).map(|product| product.slots);

        let bytes = write(key, &product, &ours);
        assert_eq!(slots(&bytes, key), Ok(vec![7]));
        assert_eq!(slots(&bytes, Digest::of(b"another key")), Err(Refusal::Damaged));
        let mut forged = write(key, &product, &theirs);
        assert_eq!(slots(&forged, key), Err(Refusal::Unlisted(public(&theirs))));
        forged[..32].copy_from_slice(&bytes[..32]);
        assert_eq!(slots(&forged, key), Err(Refusal::Damaged));
    }
}
