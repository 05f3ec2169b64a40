//! What a watcher remembers of one cook for the next.

use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

/// The results of one stage, by all that they depend on. The default remembers nothing, and clones share their entries.
#[derive(Clone)]
pub(crate) struct Memo<K, V>(Option<Arc<Entries<K, V>>>);

type Entries<K, V> = Mutex<FxHashMap<K, Entry<V>>>;

struct Entry<V> {
    value: V,
    /// Whether the current round has used it.
    is_used: bool,
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub(crate) fn remembering() -> Self {
        Self(Some(Arc::default()))
    }

    /// What `make` gives, or gave for an equal key. Failures are not kept, and neither is what has no key.
    pub(crate) fn try_recall<E>(
        &self,
        key: impl FnOnce() -> Option<K>,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E> {
        let Some((entries, key)) = self.0.as_ref().and_then(|entries| Some((entries, key()?))) else { return make() };
        if let Some(entry) = lock(entries).get_mut(&key) {
            entry.is_used = true;
            return Ok(entry.value.clone());
        }
        let value = make()?;
        lock(entries).insert(key, Entry { value: value.clone(), is_used: true });
        Ok(value)
    }

    pub(crate) fn recall(&self, key: impl FnOnce() -> Option<K>, make: impl FnOnce() -> V) -> V {
        let Ok(value) = self.try_recall(key, || Ok::<_, std::convert::Infallible>(make()));
        value
    }

    pub(crate) fn has(&self, key: &K) -> bool {
        self.0.as_deref().is_some_and(|entries| lock(entries).contains_key(key))
    }

    /// Forgets what this cook did not use. One that used nothing met a broken or half-written file, and forgets nothing.
    pub(crate) fn end_round(&self) {
        if let Some(mut entries) = self.0.as_deref().map(lock)
            && entries.values().any(|entry| entry.is_used)
        {
            entries.retain(|_, entry| std::mem::take(&mut entry.is_used));
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K, V> fmt::Debug for Memo<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memo").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_lasts_while_every_round_that_uses_any_uses_it() {
        let memo = Memo::remembering();
        let round = |keys: &[u32], fresh: u32| {
            let values: Vec<_> = keys.iter().map(|&key| memo.recall(|| Some(key), || fresh)).collect();
            memo.end_round();
            values
        };
        assert_eq!(round(&[1, 2], 10), [10, 10]);
        assert_eq!(round(&[], 20), [0_u32; 0]);
        assert_eq!(round(&[1, 3], 30), [10, 30]);
        assert_eq!(round(&[1, 2, 3], 40), [10, 40, 30]);
    }
}
