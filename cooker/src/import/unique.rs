//! Hands out names that differ from all handed out before.

use rustc_hash::FxHashMap;

/// Each name that is taken, and the last number that was tried after it.
#[derive(Default)]
pub(super) struct UniqueNames(FxHashMap<String, usize>);

impl UniqueNames {
    pub(super) fn is_taken(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// `wanted` itself the first time, and then `wanted#1`, `wanted#2` and so on.
    pub(super) fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.is_taken(&name) {
            let number = self.0.get_mut(wanted).expect("only a taken name is numbered");
            *number += 1;
            name = format!("{wanted}#{number}");
        }
        self.0.insert(name.clone(), 0);
        name
    }
}
