//! Joins a target of `tests/hostile` to libFuzzer.

use hullpack_hostile::{Rng, Target};

/// Declares the entry points of a fuzzer.
#[macro_export]
macro_rules! fuzz {
    ($target:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::plant_seeds(&$target), |input: &[u8]| {
            ($target.run)(input);
        });
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, longest: usize, seed: u32| {
            $crate::mutate(&$target, buffer, length, longest, seed)
        });
    };
}

/// Writes the seeds to the folder in which `cargo fuzz run` keeps the corpus.
pub fn plant_seeds(target: &Target) {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
    std::fs::create_dir_all(&folder).unwrap();
    for (index, seed) in (target.seeds)().iter().enumerate() {
        std::fs::write(folder.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// Mostly keeps the syntax, so that the time goes to what lies behind it. libFuzzer's own mutations try the rest.
pub fn mutate(target: &Target, buffer: &mut [u8], length: usize, longest: usize, seed: u32) -> usize {
    let (mut random, mut input) = (Rng::with_seed(seed.into()), buffer[..length].to_vec());
    if random.u8(..5) > 0 {
        (target.mutate)(&mut input, &mut random);
        if input.len() <= longest && input != buffer[..length] {
            buffer[..input.len()].copy_from_slice(&input);
            return input.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(buffer, length, longest)
}
