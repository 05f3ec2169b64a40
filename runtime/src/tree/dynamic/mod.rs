//! A tree of boxes that come, go and move: the bodies of a world, or the parts of a compound made at run time.
//!
//! Every node's box is always the tightest around its children. The tree needs no upkeep, because a subtree is built
//! anew as soon as half its keys are newcomers to it. That costs each change a constant amount per level on average,
//! and a few restless bodies never rebuild a level that stands still.
//!
//! A tree on [`Shared`] storage never rebuilds. It stays shallow as an R-tree does, by splitting full nodes upward.

mod edit;
mod node;
mod partition;
mod storage;
#[cfg(test)]
mod tests;

use fearless_simd::{Simd, dispatch, f32x8};
use hullpack_schema::Bounds;
use smallvec::SmallVec;

use self::node::{Aabb, Entry, Node};
pub(crate) use self::storage::Shared;
use self::storage::{List, Owned, Storage};
use super::walk::{Child, Opened, WideTree, walk, with_probe};
use super::{Order, Probe, Region, Units};
use crate::math::simd::{level, prefetch};

/// A tree of fewer keys stays in the second-level cache, from which prefetching gains less than it costs.
const WORTH_PREFETCHING: usize = 2000;

/// How many keys move between two refits.
const BATCH: usize = 512;

type ChangedNodes = SmallVec<[u32; BATCH]>;

/// Boxes by key. Keys should be small and dense, since they index a list.
#[derive(Clone)]
pub(crate) struct DynamicBvh<S: Storage = Owned> {
    nodes: S::List<Node>,
    spare_nodes: S::List<u32>,
    root: Option<u32>,
    records: S::List<Record>,
    /// The keys that every search visits.
    endless: S::List<u32>,
    /// No path from the root has more nodes than this.
    height: usize,
    /// Counts insertions.
    clock: u64,
}

#[derive(Clone, Copy)]
struct Record {
    bounds: Bounds,
    location: Location,
    /// Within this box it may move without looking for a better node.
    leeway: Bounds,
    /// When it was last inserted.
    arrived: u64,
}

/// Where a key is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Location {
    Unknown,
    /// Its bounds are empty.
    Nowhere,
    /// At this index among the endless.
    Everywhere(u32),
    Node(u32),
}

impl Record {
    const UNKNOWN: Self =
        Self { bounds: Bounds::EMPTY, location: Location::Unknown, leeway: Bounds::EMPTY, arrived: 0 };
}

impl<S: Storage> Default for DynamicBvh<S> {
    fn default() -> Self {
        let (nodes, spare_nodes, records, endless) = Default::default();
        Self { nodes, spare_nodes, root: None, records, endless, height: 0, clock: 0 }
    }
}

impl<S: Storage> DynamicBvh<S> {
    /// Inserts a key, or moves it. Empty bounds are never visited, and endless ones always.
    pub(crate) fn set(&mut self, key: u32, bounds: Bounds) {
        if let Some((node, aabb)) = self.keep_in_node(key, bounds) {
            return self.refit(node, key, aabb);
        }
        self.remove(key);
        if let Some(entry) = self.admit(key, bounds) {
            self.insert(entry);
        }
    }

    /// [Sets](Self::set) keys that are all different, and refits each node once for all that moved in it.
    pub(crate) fn set_all(&mut self, items: impl Iterator<Item = (u32, Bounds)>) {
        // It goes in batches that fit the stack, since a step should allocate nothing.
        let (mut items, mut changed) = (items.peekable(), ChangedNodes::new());
        while items.peek().is_some() {
            // The rest of a step has pushed the nodes out of the cache. They load while the bounds are worked out.
            let batch = items.by_ref().take(BATCH).inspect(|&(key, _)| self.prepare_to_set(key));
            let mut strays = SmallVec::<[_; BATCH]>::from_iter(batch);
            strays.retain(|&mut (key, bounds)| {
                let Some((at, aabb)) = self.keep_in_node(key, bounds) else { return true };
                changed.extend(self.node_mut(at).resize(key, aabb).then_some(at));
                false
            });
            self.refit_above(&mut changed);
            strays.iter().for_each(|&(key, bounds)| self.set(key, bounds));
        }
    }

    /// Refits the ancestors of some nodes, a level at a time, until none is left.
    fn refit_above(&mut self, changed: &mut ChangedNodes) {
        while !changed.is_empty() {
            changed.sort_unstable();
            changed.dedup();
            changed.retain_mut(|at| {
                let (child, node) = (*at, self.node(*at));
                let Some((parent, aabb)) = node.parent.map(|parent| (parent, node.around())) else { return false };
                *at = parent;
                self.node_mut(parent).resize(child, aabb)
            });
        }
    }

    /// Records a key's new bounds if it may stay in its node, and returns that node and the box to give it there.
    #[inline]
    fn keep_in_node(&mut self, key: u32, bounds: Bounds) -> Option<(u32, Aabb)> {
        let &Record { location: Location::Node(node), leeway, .. } = self.record(key)? else { return None };
        let aabb = Aabb::of_key(bounds).filter(|_| leeway.contains(&bounds) || self.root == Some(node))?;
        self.records[key as usize].bounds = bounds;
        Some((node, aabb))
    }

    /// Starts loading the node that [`set`](Self::set) will change, which among many keys is most of its cost.
    #[inline]
    pub(crate) fn prepare_to_set(&self, key: u32) {
        if let Some(&Record { location: Location::Node(node), .. }) = self.record(key) {
            dispatch!(level(), simd => prefetch::<4>(simd, std::ptr::from_ref(self.node(node)).cast()));
        }
    }

    /// Forgets a key, if it is known.
    pub(crate) fn remove(&mut self, key: u32) {
        let Some(&Record { location, arrived, .. }) = self.record(key) else { return };
        match location {
            Location::Unknown | Location::Nowhere => {}
            Location::Everywhere(index) => {
                if let Some(last) = self.endless.pop().filter(|&last| last != key) {
                    self.endless[index as usize] = last;
                    self.records[last as usize].location = location;
                }
            }
            Location::Node(node) => self.extract(node, key, arrived),
        }
        self.records[key as usize] = Record::UNKNOWN;
    }

    /// Inserts keys that are all new and all different.
    pub(crate) fn extend(&mut self, items: impl ExactSizeIterator<Item = (u32, Bounds)>) {
        // An insertion costs about as much as building this many keys.
        const INSERTION: usize = 4;
        let present = self.root.map_or(0, |root| self.node(root).keys as usize);
        if items.len() * INSERTION <= present {
            return items.for_each(|(key, bounds)| self.set(key, bounds));
        }
        self.records.reserve(items.len());
        let mut entries = Vec::with_capacity(items.len() + present);
        entries.extend(items.filter_map(|(key, bounds)| self.admit(key, bounds)));
        self.rebuild_all(entries);
    }

    /// Exactly what was last set.
    pub(crate) fn bounds_of(&self, key: u32) -> Option<Bounds> {
        self.record(key).map(|record| record.bounds)
    }

    /// Calls `visit(key, limit)` for the keys that may be in a region, roughly nearest first. Returns the last limit.
    pub(crate) fn search(&self, region: &Region, limit: f32, visit: &mut dyn FnMut(u32, f32) -> f32) -> f32 {
        self.search_among::<()>(&[], region, limit, visit)
    }

    /// The same, for a visitor that will read the start of `items[key]`, which is loaded ahead.
    pub(crate) fn search_among<T>(
        &self,
        items: &[T],
        region: &Region,
        mut limit: f32,
        visit: &mut dyn FnMut(u32, f32) -> f32,
    ) -> f32 {
        for index in 0..self.endless.len() {
            limit = visit(self.endless[index], limit);
            if limit < 0.0 {
                return limit;
            }
        }
        let tree = &Searched { tree: self, items };
        with_probe!(region, tree, |simd, probe| walk(simd, tree, probe, Order::NearestFirst, limit, visit))
    }

    #[inline(always)]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline]
    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    #[inline]
    fn record(&self, key: u32) -> Option<&Record> {
        let key = key as usize;
        (key < self.records.len()).then(|| &self.records[key]).filter(|record| record.location != Location::Unknown)
    }

    /// Records a new key, and returns its entry if it needs a node.
    fn admit(&mut self, key: u32, bounds: Bounds) -> Option<Entry> {
        debug_assert!(self.record(key).is_none(), "the key {key} is not new");
        while self.records.len() <= key as usize {
            self.records.push(Record::UNKNOWN);
        }
        let (aabb, mut location) = (Aabb::of_key(bounds), Location::Nowhere);
        if aabb.is_none() && !bounds.is_empty() {
            location = Location::Everywhere(self.endless.len() as u32);
            self.endless.push(key);
        }
        self.clock += 1;
        self.records[key as usize] = Record { bounds, location, arrived: self.clock, ..Record::UNKNOWN };
        aabb.map(|aabb| Entry { aabb, child: key })
    }
}

/// A tree, and what its keys index.
struct Searched<'a, Store: Storage, T> {
    tree: &'a DynamicBvh<Store>,
    items: &'a [T],
}

impl<'a, Store: Storage, T> WideTree for Searched<'a, Store, T> {
    type Floats<S: Simd> = f32x8<S>;
    type Node = u32;
    type Leaf = u32;
    type Children = &'a Node;

    #[inline(always)]
    fn root(&self) -> Option<Child<Self>> {
        self.tree.root.map(Child::Node)
    }

    /// Each box allows for its own rounding.
    #[inline(always)]
    fn units(&self) -> Units {
        Units::plain(0.0)
    }

    #[inline(always)]
    fn open<S: Simd>(&self, simd: S, node: u32, probe: &impl Probe, limit: f32) -> Opened<S, Self> {
        let node = self.tree.node(node);
        (probe.boxes(simd, &node.sides, limit).below(node.len.into()), node)
    }

    #[inline(always)]
    fn child(node: &Node, lane: usize) -> Child<Self> {
        if node.has_keys { Child::Leaf(node.lanes[lane]) } else { Child::Node(node.lanes[lane]) }
    }

    #[inline(always)]
    fn prefetch(&self, simd: impl Simd, node: &'a Node, lane: usize) {
        if self.items.len() > WORTH_PREFETCHING {
            match Self::child(node, lane) {
                Child::Leaf(key) => prefetch::<2>(simd, self.items.as_ptr().wrapping_add(key as usize).cast()),
                Child::Node(node) => prefetch::<4>(simd, std::ptr::from_ref(self.tree.node(node)).cast()),
            }
        }
    }
}
