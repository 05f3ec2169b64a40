//! Changing the nodes of a tree: inserting, extracting, refitting and rebuilding.

use hullpack_schema::Bounds;
use hullpack_schema::format::payload::tree::{MAX_DEPTH, WIDTH};

use super::Location;
use super::node::{Aabb, Entry, Node};
use super::partition::{Run, split_overfull};
use super::storage::{List, Storage};
use crate::tree::DynamicBvh;

/// How far a key may stray from its node's box, as a share of that box's longest side.
const LEEWAY: f32 = 1.0 / 8.0;
/// Newcomers that any subtree puts up with, so that small ones are not rebuilt all the time.
const TOLERATED: u32 = 16;
/// From this depth on a build divides by count, so that it ends well before [`MAX_DEPTH`].
const EVEN_FROM: usize = 20;

impl<S: Storage> DynamicBvh<S> {
    pub(super) fn insert(&mut self, entry: Entry) {
        let Some(mut at) = self.root else { return self.rebuild_all(vec![entry]) };
        for depth in 1.. {
            let node = self.node_mut(at);
            (node.keys, node.newcomers) = (node.keys + 1, node.newcomers + 1);
            if S::REBUILDS && node.newcomers > node.keys / 2 + TOLERATED {
                self.rebuild(at, depth, entry);
                break;
            }
            if node.has_keys {
                self.attach(at, depth, entry);
                break;
            }
            let lane = node.best_lane(entry.aabb);
            node.set_aabb(lane, node.aabb(lane).union(entry.aabb));
            at = node.lanes[lane];
        }
        if self.height > MAX_DEPTH {
            self.rebuild_all(Vec::new());
        }
    }

    /// Gives a node one more child, which its own counts and its ancestors already allow for.
    fn attach(&mut self, at: u32, depth: usize, entry: Entry) {
        let node = self.node_mut(at);
        if node.children().len() < WIDTH {
            node.push(entry);
            return self.adopt(at, &[entry]);
        }
        let mut entries = [entry; WIDTH + 1];
        entries.iter_mut().zip(node.entries()).for_each(|(slot, entry)| *slot = entry);
        let middle = split_overfull(&mut entries);

        let whole = node.clone();
        let sibling = self.allocate();
        let halves = [(at, &entries[..middle]), (sibling, &entries[middle..])].map(|(child, entries)| {
            let keys = entries.iter().map(|entry| if whole.has_keys { 1 } else { self.node(entry.child).keys }).sum();
            let newcomers = (u64::from(whole.newcomers) * u64::from(keys) / u64::from(whole.keys)) as u32;
            self.fill(child, Node { keys, newcomers, ..Node::new(whole.parent, whole.has_keys, whole.built) }, entries);
            Entry { aabb: self.node(child).around(), child }
        });
        // Splitting full ancestors spoils what a build made of them, so it is only done where no build will follow.
        if let Some(parent) = whole.parent.filter(|&parent| !S::REBUILDS || self.node(parent).children().len() < WIDTH)
        {
            let node = self.node_mut(parent);
            node.set_aabb(node.lane_of(at), halves[0].aabb);
            return self.attach(parent, depth - 1, halves[1]);
        }
        let (fork, Node { parent, keys, newcomers, built, .. }) = (self.allocate(), whole);
        self.fill(fork, Node { keys, newcomers, ..Node::new(parent, false, built) }, &halves);
        if let Some(parent) = parent {
            let node = self.node_mut(parent);
            node.lanes[node.lane_of(at)] = fork;
            self.height = self.height.max(depth + 1);
        } else {
            (self.root, self.height) = (Some(fork), self.height + 1);
        }
    }

    fn allocate(&mut self) -> u32 {
        self.spare_nodes.pop().unwrap_or_else(|| {
            self.nodes.push(Node::new(None, true, 0));
            self.nodes.len() as u32 - 1
        })
    }

    fn fill(&mut self, at: u32, mut node: Node, entries: &[Entry]) {
        entries.iter().for_each(|&entry| node.push(entry));
        *self.node_mut(at) = node;
        self.adopt(at, entries);
    }

    /// Tells some children of a node where they are.
    fn adopt(&mut self, at: u32, entries: &[Entry]) {
        if !self.node(at).has_keys {
            return entries.iter().for_each(|entry| self.node_mut(entry.child).parent = Some(at));
        }
        let around = self.node(at).around();
        let Aabb { min, max } = around.grown(around.longest_side() * LEEWAY);
        for entry in entries {
            let record = &mut self.records[entry.child as usize];
            (record.location, record.leeway) = (Location::Node(at), Bounds::new(min, max));
        }
    }

    /// Changes the box of a node's child, and those of as many ancestors as that affects.
    #[inline]
    pub(super) fn refit(&mut self, mut at: u32, mut child: u32, mut aabb: Aabb) {
        loop {
            let node = self.node_mut(at);
            if !node.resize(child, aabb) {
                return;
            }
            let Some(parent) = node.parent else { return };
            (at, child, aabb) = (parent, at, node.around());
        }
    }

    /// Takes a key out of its node. Nodes that are left with nothing, or with one other node, go too.
    pub(super) fn extract(&mut self, mut at: u32, key: u32, arrived: u64) {
        self.node_mut(at).remove(key);
        loop {
            let node = self.node_mut(at);
            node.keys -= 1;
            node.newcomers = node.newcomers.saturating_sub((arrived > node.built).into());
            let (parent, aabb) = (node.parent, node.around());
            let heir = match *node.children() {
                [] => None,
                [only] if !node.has_keys => Some(only),
                _ => Some(at),
            };
            if heir != Some(at) {
                self.spare_nodes.push(at);
                heir.into_iter().for_each(|heir| self.node_mut(heir).parent = parent);
            }
            let Some(parent) = parent else { return self.root = heir };
            let node = self.node_mut(parent);
            if let Some(heir) = heir {
                let lane = node.lane_of(at);
                node.lanes[lane] = heir;
                node.set_aabb(lane, aabb);
            } else {
                node.remove(at);
            }
            at = parent;
        }
    }

    /// Builds the whole tree anew, with some more keys.
    pub(super) fn rebuild_all(&mut self, mut entries: Vec<Entry>) {
        if let Some(root) = self.root {
            self.dismantle(root, &mut entries);
        }
        (self.nodes, self.spare_nodes, self.root, self.height) = Default::default();
        if !entries.is_empty() {
            self.nodes.reserve(entries.len() / 4);
            let root = self.allocate();
            self.root = Some(root);
            self.build(root, None, 1, Run::new(&mut entries));
        }
    }

    /// Builds a subtree anew, with one more key.
    fn rebuild(&mut self, at: u32, depth: usize, entry: Entry) {
        let &Node { parent, keys, .. } = self.node(at);
        let mut entries = Vec::with_capacity(keys as usize);
        entries.push(entry);
        if parent.is_none() {
            return self.rebuild_all(entries);
        }
        self.dismantle(at, &mut entries);
        self.build(at, parent, depth, Run::new(&mut entries));
    }

    /// Collects the keys below a node, and frees the nodes below it.
    fn dismantle(&mut self, at: u32, entries: &mut Vec<Entry>) {
        let node = self.node(at);
        if node.has_keys {
            return entries.extend(node.entries());
        }
        for child in node.lanes.into_iter().take(node.len.into()) {
            self.dismantle(child, entries);
            self.spare_nodes.push(child);
        }
    }

    fn build(&mut self, at: u32, parent: Option<u32>, depth: usize, run: Run<'_>) {
        let keys = run.entries.len();
        let mut node = Node { keys: keys as u32, ..Node::new(parent, keys <= WIDTH, self.clock) };
        if node.has_keys {
            self.height = self.height.max(depth);
            return self.fill(at, node, run.entries);
        }
        for run in run.divide(depth >= EVEN_FROM) {
            let child = self.allocate();
            node.push(Entry { aabb: run.aabb, child });
            self.build(child, Some(at), depth + 1, run);
        }
        *self.node_mut(at) = node;
    }
}
