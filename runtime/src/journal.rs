//! What a table held before it was changed. Each table notes that itself, so that no change can escape the journal.

use std::collections::HashMap;
use std::hash::Hash;

/// What some keys held at one moment. `None` is for a key that held nothing.
pub(crate) type Images<K, V> = HashMap<K, Option<V>>;

/// A table's share of the journal's open page. It costs one test for each change until the journal is needed.
pub(crate) struct Before<K, V>(Option<Images<K, V>>);

impl<K, V> Default for Before<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: Hash + Eq, V: Clone> Before<K, V> {
    pub(crate) fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Call it before a key is changed. Only its first change on a page is kept.
    #[inline]
    pub(crate) fn note(&mut self, key: K, old: Option<&V>) {
        if let Some(images) = &mut self.0 {
            images.entry(key).or_insert_with(|| old.cloned());
        }
    }

    pub(crate) fn images(&self) -> Option<&Images<K, V>> {
        self.0.as_ref()
    }

    /// Returns what was noted, and goes on noting or stops.
    pub(crate) fn turn(&mut self, is_on: bool) -> Images<K, V> {
        let noted = self.0.take().unwrap_or_default();
        // One tick changes about as much as the last, unless that loaded a level.
        self.0 = is_on.then(|| HashMap::with_capacity(noted.len().min(1024)));
        noted
    }
}
