//! The glTF importer, and all that follows it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fastrand::Rng;
use serde_json::Value;

use crate::pack::{cooker, use_cooked};
use crate::{Target, mutate};

/// `.glb` and `.gltf` files.
pub const GLTF: Target = Target { name: "gltf", seeds, mutate, run: |bytes| use_cooked(cooker().cook_gltf(bytes)) };

const SEEDS: [&str; 8] = [
    include_str!("../seeds/accessors.gltf"),
    include_str!("../seeds/compressed.gltf"),
    include_str!("../seeds/groups.gltf"),
    include_str!("../seeds/joints.gltf"),
    include_str!("../seeds/khr.gltf"),
    include_str!("../seeds/names.gltf"),
    include_str!("../seeds/omi.gltf"),
    include_str!("../seeds/properties.gltf"),
];

/// Each as a `.glb`, in which the bytes of the buffer can be mutated too.
fn seeds() -> Vec<Vec<u8>> {
    let as_glb = |text: &str| {
        let mut document: Value = serde_json::from_str(text).unwrap();
        let uri = document["buffers"][0].as_object_mut().unwrap().remove("uri").unwrap();
        let buffer = BASE64_STANDARD.decode(uri.as_str().unwrap().split_once(',').unwrap().1).unwrap();
        join(document.to_string().into_bytes(), &buffer)
    };
    SEEDS.map(as_glb).into()
}

fn mutate(input: &mut Vec<u8>, random: &mut Rng) {
    let Some((mut json, mut buffer)) = split(input) else { return mutate::json(input, random) };
    if random.u8(..4) == 0 {
        mutate::word(&mut buffer, random)
    } else {
        mutate::json(&mut json, random)
    }
    *input = join(json, &buffer);
}

fn split(glb: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let length = u32::from_le_bytes(*glb.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?);
    let (json, rest) = glb.get(20..)?.split_at_checked(length as usize)?;
    Some((json.to_vec(), rest.get(8..)?.to_vec()))
}

fn join(mut json: Vec<u8>, buffer: &[u8]) -> Vec<u8> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + buffer.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(buffer.len()), b"BIN\0", buffer].concat()
}
