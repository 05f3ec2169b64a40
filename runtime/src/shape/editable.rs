//! Compounds made at run time. All their tables are persistent, so a clone is free and an edit copies a few paths.

use std::sync::Arc;

use rpds::{HashTrieMapSync, VectorSync};

use super::totals::TotalsTree;
use super::{Part, Totals};
use crate::tree::{DynamicBvh, Shared};

/// The index of each part that has a name.
#[derive(Clone)]
pub(super) struct Names(HashTrieMapSync<Arc<str>, usize>);

impl Names {
    /// Where a name is repeated, which only a pack can do, it finds the first such part.
    pub(super) fn new<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Self {
        let mut names = Self(HashTrieMapSync::new_sync());
        parts.into_iter().enumerate().for_each(|(index, part)| names.insert(part, index));
        names
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.0.get(name).copied()
    }

    fn insert(&mut self, part: &Part, index: usize) {
        if let Some(name) = part.shared_name().filter(|&name| !self.0.contains_key(name)) {
            self.0.insert_mut(Arc::clone(name), index);
        }
    }

    fn remove(&mut self, part: &Part, index: usize) {
        if self.find(part.name()) == Some(index) {
            self.0.remove_mut(part.name());
        }
    }
}

/// Parts that have been checked, and the tables that follow from them.
#[derive(Clone)]
pub(crate) struct Editable {
    pub(super) parts: VectorSync<Part>,
    pub(super) names: Names,
    /// Keyed by index.
    pub(super) tree: DynamicBvh<Shared>,
    pub(super) tally: Option<Arc<TotalsTree>>,
}

impl Editable {
    pub(super) fn new(parts: Vec<Part>, names: Names) -> Self {
        let totals: Vec<_> = parts.iter().map(Part::totals).collect();
        let mut tree = DynamicBvh::default();
        tree.extend(totals.iter().enumerate().map(|(key, totals)| (key as u32, totals.bounds)));
        Self { parts: parts.into_iter().collect(), names, tree, tally: TotalsTree::new(&totals) }
    }

    pub(super) fn totals(&self) -> Totals {
        self.tally.as_ref().map_or(Totals::NONE, |tally| tally.totals)
    }

    pub(super) fn push(&mut self, part: Part) {
        let (index, totals) = (self.parts.len(), part.totals());
        self.names.insert(&part, index);
        self.tree.set(index as u32, totals.bounds);
        self.tally = Some(self.tally.as_ref().map_or_else(|| TotalsTree::one(totals), |tally| tally.pushed(totals)));
        self.parts.push_back_mut(part);
    }

    pub(super) fn replace(&mut self, index: usize, part: Part) {
        let totals = part.totals();
        if self.parts[index].name() != part.name() {
            self.names.remove(&self.parts[index], index);
        }
        self.names.insert(&part, index);
        self.tree.set(index as u32, totals.bounds);
        self.tally = self.tally.as_ref().map(|tally| tally.replaced(index, totals));
        self.parts.set_mut(index, part);
    }

    /// Drops the parts from `count` on, and then replaces or adds some, by ascending index.
    pub(super) fn splice(&mut self, count: usize, given: Vec<(usize, Part)>) {
        (count..self.parts.len()).rev().for_each(|last| self.swap_remove(last));
        // Parts may have traded places, so all the old names go before any new one comes.
        for &(index, _) in &given {
            self.parts.get(index).inspect(|old| self.names.remove(old, index));
        }
        for (index, part) in given {
            if index < self.parts.len() { self.replace(index, part) } else { self.push(part) }
        }
    }

    /// The last part takes the place of the one that goes.
    pub(super) fn swap_remove(&mut self, index: usize) {
        let last = self.parts.len() - 1;
        let moved = self.parts[last].clone();
        self.names.remove(&moved, last);
        self.tree.remove(last as u32);
        self.tally = self.tally.as_ref().and_then(|tally| tally.popped());
        self.parts.drop_last_mut();
        if index < last {
            self.replace(index, moved);
        }
    }
}
