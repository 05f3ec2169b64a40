//! Doing equal work once.

use std::hash::Hash;
use std::ops::Index;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A value for each item of a list, where items with equal keys share theirs.
pub(crate) struct Distinct<T> {
    values: Vec<T>,
    value_of_item: Vec<usize>,
}

impl Distinct<usize> {
    /// Gives each item the position of the first one with its key.
    pub(crate) fn by<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Self {
        let (mut values, mut seen) = (Vec::new(), FxHashMap::default());
        let find = |(position, key)| {
            *seen.entry(key).or_insert_with(|| {
                values.push(position);
                values.len() - 1
            })
        };
        let value_of_item = keys.into_iter().enumerate().map(find).collect();
        Self { values, value_of_item }
    }

    /// Calls `work` in parallel, with the position of one item for each key.
    pub(crate) fn map<T: Send>(self, work: impl Fn(usize) -> T + Send + Sync) -> Distinct<T> {
        // One item may be a million times the work of the next, so threads must be able to steal each singly.
        let values = self.values.into_par_iter().with_max_len(1).map(work).collect();
        Distinct { values, value_of_item: self.value_of_item }
    }
}

impl<T> Distinct<T> {
    /// The value for each key.
    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }
}

impl<T> Index<usize> for Distinct<T> {
    type Output = T;

    fn index(&self, item: usize) -> &T {
        &self.values[self.value_of_item[item]]
    }
}
