//! The pack reader, facing a signer who is trusted and writes nonsense.

use std::sync::LazyLock;

use hullpack::backend::{BackendError, Piece};
use hullpack::glam::Vec3;
use hullpack::payload::{PayloadCooker, PayloadTag, PlainGeometry};
use hullpack::{Digest, Pack, Trust, World};
use hullpack_cooker::{CookError, CookedPack, Cooker, MeshVersion, SigningKey};
use hullpack_schema::format::AlignedBytes;
use hullpack_schema::format::header::{self, HEADER_LENGTH};
use hullpack_schema::format::manifest::Manifest;

use crate::{Target, mutate, queries, shapes_json};

/// Packs. Their hashes and signature are made again before they are opened.
pub const PACK: Target = Target { name: "pack", seeds, mutate: |bytes, random| mutate::word(bytes, random), run };

const SECRET: [u8; 32] = [7; 32];
/// Where the header keeps it.
const MANIFEST_LENGTH_AT: usize = 24;

pub(crate) fn cooker() -> &'static Cooker {
    static COOKER: LazyLock<Cooker> = LazyLock::new(|| Cooker::new(SigningKey::from_seed(SECRET)));
    &COOKER
}

/// A refusal must say why, and the runtime must accept whatever the cooker did.
pub(crate) fn use_cooked(cooked: Result<CookedPack, CookError>) -> bool {
    let cooked = match cooked {
        Ok(cooked) => cooked,
        Err(error) => {
            assert!(error.to_string().starts_with("error["));
            return false;
        }
    };
    let pack = Pack::from_bytes(cooked.to_bytes(), &Trust::any_signer()).unwrap();
    pack.verify().unwrap();
    queries::read_dynamics(&pack);
    let mut world = World::new();
    world.instantiate(&pack).unwrap();
    queries::spawn_prefabs(&mut world, &pack).unwrap();
    queries::ask_around(&world);
    true
}

/// An engine whose payload is a count of triangles.
struct Counter(u64);

impl PayloadCooker for Counter {
    fn tag(&self) -> PayloadTag {
        PayloadTag::new("counter", self.0, "any")
    }

    fn cook(&self, geometry: &PlainGeometry) -> Result<Vec<u8>, String> {
        Ok(geometry.triangles().len().to_string().into())
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let cook = |cooker: &Cooker, text: &str| cooker.cook_shapes_json(text).unwrap().to_bytes();
    let foreign =
        cooker().clone().with_foreign_payload("rock", "other", 1, "any").with_section("note", 1, false, b"hi");
    let plain = shapes_json::SEEDS.map(|text| cook(cooker(), text));
    let first_meshes = cook(&cooker().clone().with_mesh_version(MeshVersion::V1), shapes_json::SEEDS[3]);
    let with_payloads =
        cook(&cooker().clone().with_payload(Counter(1)).with_payload(Counter(2)), shapes_json::SEEDS[1]);
    let others = [with_payloads, cook(cooker(), shapes_json::JOINTS), cook(cooker(), &terrain())];
    plain.into_iter().chain([cook(&foreign, shapes_json::SEEDS[1]), first_meshes]).chain(others).collect()
}

/// A mesh with two levels of nodes, and more cells than a leaf's window.
fn terrain() -> String {
    let vertices = Vec::from_iter((0..256).map(|index| [index % 16, index * index % 3, index / 16]));
    let cells = (0..240).filter(|cell| cell % 16 < 15);
    let triangles = Vec::from_iter(cells.flat_map(|a| [[a, a + 16, a + 1], [a + 1, a + 16, a + 17]]));
    let shapes = format!(r#"{{"land": {{"mesh": {{"vertices": {vertices:?}, "triangles": {triangles:?}}}}}}}"#);
    format!(r#"{{"shapes": {shapes}, "bodies": [{{"shape": "land"}}]}}"#)
}

fn run(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    seal(&mut bytes);
    let Ok(pack) = Pack::from_bytes(bytes, &Trust::key(SigningKey::from_seed(SECRET).public_key())) else {
        return false;
    };
    // A game need not verify, so what it can acquire must work even if the rest is broken.
    let mut world = World::new();
    let is_placed = world.instantiate(&pack).is_ok() & queries::spawn_prefabs(&mut world, &pack).is_ok();
    queries::ask_around(&world);
    queries::read_dynamics(&pack);
    pack.shapes().iter().flatten().for_each(queries::read_shape);
    for shape in pack.shapes().iter().flatten() {
        pack.payloads().take(4).for_each(|(_, tag, _)| _ = shape.payload(tag).map_err(|error| error.to_string()));
        Piece::list(shape, Vec3::NEG_ONE, |_| Err(BackendError::new("it has no payload"))).ok();
    }
    pack.verify().is_ok() && is_placed
}

/// Brings the hashes and the signature up to date, as far as the pack can be understood.
fn seal(pack: &mut [u8]) -> Option<()> {
    static KEY: LazyLock<ed25519_dalek::SigningKey> = LazyLock::new(|| ed25519_dalek::SigningKey::from_bytes(&SECRET));
    let length = u64::from_le_bytes(*pack.get(MANIFEST_LENGTH_AT..)?.first_chunk()?);
    let (head, body) = pack.split_at_mut_checked(HEADER_LENGTH)?;
    let stale = AlignedBytes::copy_of(body.get(..usize::try_from(length).ok()?)?);

    if let Ok(manifest) = Manifest::read(&stale)
        && manifest.check(stale.len(), body.len()).is_ok()
    {
        // In order, so that a compound takes its parts' new hashes before it is hashed itself.
        for (old, range) in (0..manifest.blob_count()).map(|index| manifest.blob(index)) {
            let new = Digest::of(&body[stale.len()..][range]);
            if new != old {
                replace(body, old.as_bytes(), new.as_bytes());
            }
        }
    }
    head.copy_from_slice(&header::write(&body[..stale.len()], &KEY));
    Some(())
}

fn replace(bytes: &mut [u8], old: &[u8; 32], new: &[u8; 32]) {
    for at in (0..bytes.len()).step_by(4) {
        if let Some(found) = bytes[at..].first_chunk_mut().filter(|found| **found == *old) {
            *found = *new;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Random mutants seldom meet these sections, which are a small part of a pack.
    #[test]
    fn each_word_of_the_joints_and_dynamics_is_checked_or_harmless() {
        let seed = cooker().cook_shapes_json(shapes_json::JOINTS).unwrap().to_bytes();
        let table_of_the_level = seed.windows(9).position(|label| label == b"dynamics\0").unwrap();
        let (mut accepted, mut refused) = (0, 0);
        for at in (table_of_the_level..seed.len()).step_by(4) {
            for word in [0, 1, 3, 0x0101_0101, u32::MAX, f32::NEG_INFINITY.to_bits()] {
                let mut bytes = seed.clone();
                bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
                seal(&mut bytes);
                let pack = Pack::from_bytes(bytes, &Trust::any_signer()).unwrap();
                queries::read_dynamics(&pack);
                *if pack.verify().is_ok() { &mut accepted } else { &mut refused } += 1;
            }
        }
        assert!(accepted > 500 && refused > 500, "{accepted} were accepted, and {refused} refused");
    }
}
