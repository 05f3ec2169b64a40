//! Hostile input for every parser. The tests here run a few thousand seeded mutations, and `fuzz/` any number.

mod character;
mod delta;
mod gltf;
mod mutate;
mod pack;
mod queries;
mod shapes_json;
mod shared_entry;
mod snapshot;

pub use fastrand::Rng;

pub use self::character::CHARACTER;
pub use self::delta::DELTA;
pub use self::gltf::GLTF;
pub use self::pack::PACK;
pub use self::shapes_json::SHAPES_JSON;
pub use self::shared_entry::SHARED_ENTRY;
pub use self::snapshot::SNAPSHOT;

/// A kind of input.
pub struct Target {
    /// That of its fuzz target.
    pub name: &'static str,
    /// Good inputs, which together use every feature.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Changes an input a little, in a way that is likely to get past the syntax.
    pub mutate: fn(&mut Vec<u8>, &mut Rng),
    /// Uses an input as a game would, and says whether it was accepted. It panics if a promise is broken.
    pub run: fn(&[u8]) -> bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn survives(target: Target, mutants: u64) {
        let seeds = (target.seeds)();
        for (index, seed) in seeds.iter().enumerate() {
            assert!((target.run)(seed), "seed {index} is refused");
        }
        let is_accepted = |&mutant: &u64| {
            let mut random = Rng::with_seed(mutant);
            let mut input = seeds[random.usize(..seeds.len())].clone();
            (0..random.usize(1..4)).for_each(|_| (target.mutate)(&mut input, &mut random));
            std::panic::catch_unwind(|| (target.run)(&input)).unwrap_or_else(|_| panic!("in mutant {mutant}"))
        };
        // Mutants that are all refused, or all harmless, would show nothing.
        let share = (0..mutants).filter(is_accepted).count() as f64 / mutants as f64;
        assert!((0.05..0.95).contains(&share), "a share of {share} was accepted");
    }

    #[test]
    fn mutated_gltf_is_refused_or_gives_a_pack_that_works() {
        survives(GLTF, 600);
    }

    #[test]
    fn mutated_shapes_are_refused_or_give_a_pack_that_works() {
        survives(SHAPES_JSON, 600);
    }

    #[test]
    fn mutated_packs_that_are_signed_again_are_refused_or_work() {
        survives(PACK, 1500);
    }

    #[test]
    fn mutated_snapshots_with_a_good_checksum_are_refused_or_work() {
        survives(SNAPSHOT, 1500);
    }

    #[test]
    fn mutated_states_of_characters_are_refused_or_work() {
        survives(CHARACTER, 1500);
    }

    #[test]
    fn mutated_deltas_with_a_good_checksum_are_refused_whole_or_work() {
        survives(DELTA, 4000);
    }

    #[test]
    fn mutated_entries_of_a_shared_cache_are_passed_over_and_replaced() {
        survives(SHARED_ENTRY, 150);
    }
}
