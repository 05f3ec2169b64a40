//! Damaged, foreign and hostile packs are refused, and never panic.

use hullpack::glam::Vec3;
use hullpack::{Digest, FormatError, Overlap, Pack, PackErrorKind, Primitive, Ray, Sweep, Trust, World};
use hullpack_cooker::SigningKey;
use hullpack_schema::format::header::{self, HEADER_LENGTH, Header};
use hullpack_schema::format::{AlignedBytes, manifest::Manifest};

use crate::support::*;

fn intact() -> Vec<u8> {
    cooker().cook(&one_of_each()).unwrap().to_bytes()
}

#[track_caller]
fn refusal(bytes: &[u8], trust: &Trust) -> PackErrorKind {
    let opened = Pack::from_bytes(bytes, trust).and_then(|pack| pack.verify());
    opened.expect_err("the pack was accepted").kind().clone()
}

#[test]
fn every_flipped_bit_is_refused_as_damage() {
    let (mut bytes, trust) = (intact(), trust());
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        let message = refusal(&bytes, &trust).to_string();
        assert!(message.contains("damaged"), "bit {bit}: {message}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn every_truncation_and_an_appended_byte_are_refused_as_such() {
    let (mut bytes, trust) = (intact(), trust());
    for length in 0..bytes.len() {
        let kind = refusal(&bytes[..length], &trust);
        assert!(matches!(kind, PackErrorKind::Format(FormatError::Truncated { .. })), "{length}: {kind}");
    }
    bytes.push(0);
    assert!(matches!(refusal(&bytes, &trust), PackErrorKind::Format(FormatError::TrailingBytes(1))));
}

#[test]
fn an_untrusted_key_and_an_unexpected_id_are_refused_as_such() {
    let (bytes, stranger) = (intact(), SigningKey::from_seed([8; 32]).public_key());
    let pack = Pack::from_bytes(&bytes, &trust()).unwrap();
    assert!(matches!(refusal(&bytes, &Trust::key(stranger)), PackErrorKind::UntrustedKey(key) if key == pack.signer()));
    assert!(matches!(refusal(&bytes, &Trust::keys([])), PackErrorKind::UntrustedKey(_)));
    let other = refusal(&bytes, &trust().expecting_id(Digest::of(b"another level")));
    assert!(matches!(other, PackErrorKind::UnexpectedId { found, .. } if found == pack.id()));
    assert!(Pack::from_bytes(&bytes, &Trust::keys([stranger, pack.signer()]).expecting_id(pack.id())).is_ok());
}

#[test]
fn a_damaged_shape_is_named_stays_out_of_the_registry_and_leaves_the_others_usable() {
    let mut bytes = intact();
    let corner = [-2.0_f32, 1.0, 2.0].map(f32::to_le_bytes).concat();
    let at = bytes.windows(corner.len()).position(|window| window == corner).unwrap();
    bytes[at] ^= 1;
    let (pack, mut world) = (Pack::from_bytes(&bytes, &trust()).unwrap(), World::new());
    assert!(world.instantiate(&pack).unwrap_err().to_string().contains("\"mesh\" is damaged"));
    assert!(pack.shape("hull").is_ok() && world.body_count() == 0);

    world.instantiate(&pack_of(&one_of_each())).unwrap();
    assert_eq!(height_at(&world, -1.9, 1.99), Some(1.0));
}

/// Signs a mutated pack again, so that the mutation gets past the hashes and reaches the checks of structure.
fn reseal(original: &[u8], mutated: &mut [u8]) {
    let manifest = AlignedBytes::copy_of(Header::read(original).unwrap().manifest(original).unwrap());
    let (blobs, manifest) = (HEADER_LENGTH + manifest.len(), Manifest::read(&manifest).unwrap());
    // In order, so that a compound takes its children's new hashes before it is hashed itself.
    for (old, range) in (0..manifest.blob_count()).map(|index| manifest.blob(index)) {
        let new = Digest::of(&mutated[blobs..][range]);
        for at in
            (0..mutated.len() - 32).step_by(4).filter(|&at| new != old && original[at..at + 32] == *old.as_bytes())
        {
            mutated[at..at + 32].copy_from_slice(new.as_bytes());
        }
    }
    let header = header::write(&mutated[HEADER_LENGTH..blobs], &ed25519_dalek::SigningKey::from_bytes(&SEED));
    mutated[..HEADER_LENGTH].copy_from_slice(&header);
}

#[test]
fn signed_nonsense_is_refused_or_answers_queries() {
    let (original, trust, mut random) = (intact(), trust(), Random::new(5));
    let floats = [f32::NAN, f32::INFINITY, -1.0, 1e30, 1e-40, 1e7].map(f32::to_bits);
    let (mut accepted, mut malformed, mut hits) = (0, 0, Vec::new());
    for _ in 0..4000 {
        let mut bytes = original.clone();
        for _ in 0..=random.below(2) {
            let at = HEADER_LENGTH + 4 * random.below((bytes.len() - HEADER_LENGTH) / 4);
            let word = u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
            let choices = [0, u32::MAX, word.wrapping_add(1), word ^ 1 << random.below(32), random.pick(&floats)];
            bytes[at..at + 4].copy_from_slice(&random.pick(&choices).to_le_bytes());
        }
        reseal(&original, &mut bytes);
        let pack = match Pack::from_bytes(&bytes, &trust).and_then(|pack| pack.verify().map(|()| pack)) {
            Ok(pack) => pack,
            Err(error) => {
                malformed += usize::from(error.to_string().contains("malformed"));
                continue;
            }
        };
        let mut world = World::new();
        accepted += usize::from(world.instantiate(&pack).is_ok());
        let ball = Primitive::Sphere { radius: 1.5 };
        for x in [0.0, 10.0, 20.0, 30.0, 40.0] {
            let origin = Vec3::new(x, 1.0, 0.0) + random.point(1.0);
            world.overlap(&Overlap::new(&ball, origin), ALL, &mut hits);
            hits.extend(world.cast_ray(&Ray::new(origin + Vec3::Y * 5.0, Vec3::NEG_Y), ALL));
            hits.extend(world.sweep(&Sweep::new(&ball, origin + Vec3::Y * 5.0, Vec3::NEG_Y, 10.0), ALL));
            hits.extend(world.distance(origin, 5.0, ALL));
            assert!(hits.iter().all(|hit| world.resolve(hit).is_ok()));
        }
    }
    assert!(accepted > 500 && malformed > 500, "{accepted} accepted, {malformed} malformed");
}
