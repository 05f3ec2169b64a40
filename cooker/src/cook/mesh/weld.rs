//! Merging vertices that are at exactly the same place.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use rayon::prelude::*;

use super::{gather, map_in_chunks, shards};

const VACANT: u32 = u32::MAX;

/// The triangles, with each corner replaced by the first vertex at its position.
pub(super) fn weld(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let hashes = map_in_chunks(vertices, hash);
    let firsts: Vec<AtomicU32> = (0..vertices.len() as u32).map(AtomicU32::new).collect();
    shards(256, vertices.len()).for_each(|top_bytes| {
        let is_mine = |hash: u32| top_bytes.contains(&(hash as usize >> 24));
        let mask = (2 * hashes.iter().filter(|&&hash| is_mine(hash)).count()).next_power_of_two() - 1;
        let mut table = vec![VACANT; mask + 1];
        for (index, &hash) in hashes.iter().enumerate().filter(|&(_, &hash)| is_mine(hash)) {
            let mut slot = hash as usize & mask;
            while table[slot] != VACANT && vertices[table[slot] as usize] != vertices[index] {
                slot = (slot + 1) & mask;
            }
            match table[slot] {
                VACANT => table[slot] = index as u32,
                first => firsts[index].store(first, Relaxed),
            }
        }
    });
    let firsts: Vec<u32> = firsts.into_iter().map(AtomicU32::into_inner).collect();
    map_in_chunks(triangles, |&corners| gather(&firsts, corners))
}

/// Mixes well even for whole-numbered coordinates, whose low bits are all zero.
#[inline]
fn hash(vertex: &Vec3) -> u32 {
    // Adding zero turns -0 into +0, which it equals.
    let bits = |coordinate: f32| u64::from((coordinate + 0.0).to_bits());
    let (x, y, z) = (bits(vertex.x), bits(vertex.y), bits(vertex.z));
    let mix = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(x << 32 | y) ^ z) >> 32) as u32
}
