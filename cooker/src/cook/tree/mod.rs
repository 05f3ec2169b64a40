//! Building the eight-wide tree: a binary tree by the surface area heuristic, collapsed at the least cost.

mod split;

use std::collections::VecDeque;
use std::ops::Range;

use arrayvec::ArrayVec;
use hullpack_schema::Bounds;
use hullpack_schema::format::payload::tree::{Grid, Link, Node, Tree, WIDTH};

pub(super) use split::{Extent, Item};

/// Smaller runs are not worth handing to another thread.
const PARALLEL_ABOVE: usize = 2048;

/// How items are gathered at the bottom of the tree.
#[derive(Clone, Copy)]
pub(super) struct Grouping {
    /// A power of two. A leaf costs the same to test however full it is.
    pub(super) items_per_leaf: usize,
    pub(super) leaves_per_node: usize,
}

/// The leaves of one node.
pub(super) struct Cluster {
    node: usize,
    /// Each leaf's box, and its run of the reordered items.
    pub(super) leaves: ArrayVec<(Bounds, Range<u32>), WIDTH>,
}

/// A tree whose nodes with leaves are yet to be written, since only the shape knows what its leaves are.
pub(super) struct Skeleton {
    pub(super) bounds: Bounds,
    pub(super) grid: Grid,
    nodes: Vec<Node>,
    /// In the order of their nodes.
    pub(super) clusters: Vec<Cluster>,
}

impl Skeleton {
    /// Builds a tree over items with finite boxes, and reorders them so that each leaf's are neighbours.
    pub(super) fn build(items: &mut [Item], grouping: Grouping) -> Self {
        if items.is_empty() {
            let grid = Grid::covering(Bounds::new([0.0; 3], [1.0; 3]));
            return Self { bounds: Bounds::EMPTY, grid, nodes: Vec::new(), clusters: Vec::new() };
        }
        let root = Subtree::build(items, 0, Extent::around(items), 0, grouping);
        let bounds = root.bounds;
        let mut skeleton = Self { bounds, grid: Grid::covering(bounds), nodes: Vec::new(), clusters: Vec::new() };

        let mut queue = VecDeque::from([root]);
        while let Some(subtree) = queue.pop_front() {
            let node = skeleton.nodes.len();
            match subtree.content {
                Content::Leaves(leaves) => {
                    skeleton.clusters.push(Cluster { node, leaves });
                    skeleton.nodes.push(bytemuck::Zeroable::zeroed());
                }
                Content::Fork(fork) => {
                    let first = queue.len();
                    fork.spread(WIDTH, &mut queue);
                    let boxes: ArrayVec<_, WIDTH> = queue.range(first..).map(|child| child.bounds).collect();
                    let link = Link::to_nodes((node + 1 + first) as u32, boxes.len());
                    skeleton.nodes.push(skeleton.grid.node(&boxes, link));
                }
            }
        }
        skeleton
    }

    /// The node of a cluster whose leaves the shape finds by `target`.
    pub(super) fn node_of(&self, cluster: &Cluster, target: usize) -> Node {
        let boxes: ArrayVec<_, WIDTH> = cluster.leaves.iter().map(|(bounds, _)| *bounds).collect();
        self.grid.node(&boxes, Link::to_leaves(target as u32, boxes.len()))
    }

    /// Completes the tree with a node for each cluster.
    pub(super) fn finish(&mut self, cluster_nodes: impl IntoIterator<Item = Node>) -> Tree<'_> {
        self.clusters.iter().zip(cluster_nodes).for_each(|(cluster, node)| self.nodes[cluster.node] = node);
        Tree { grid: self.grid, nodes: &self.nodes }
    }
}

struct Subtree {
    bounds: Bounds,
    content: Content,
}

#[expect(clippy::large_enum_variant, reason = "boxing would allocate for every leaf")]
enum Content {
    Leaves(ArrayVec<(Bounds, Range<u32>), WIDTH>),
    Fork(Box<Fork>),
}

/// Two subtrees, and the best ways to turn them into wide nodes (Ylitie, Karras and Laine, 2017).
struct Fork {
    halves: [Subtree; 2],
    /// At `n - 1`, the least total area of inner nodes if the fork may take up `n` children of its parent.
    costs: [f32; WIDTH],
    /// At `n - 1`, how many of those `n` go to the first half.
    shares: [u8; WIDTH],
}

impl Subtree {
    fn build(items: &mut [Item], first: u32, extent: Extent, depth: usize, grouping: Grouping) -> Self {
        let (bounds, count) = (extent.into(), items.len());
        if count <= grouping.items_per_leaf {
            let leaves = [(bounds, first..first + count as u32)].into_iter().collect();
            return Self { bounds, content: Content::Leaves(leaves) };
        }
        let (middle, [low_extent, high_extent]) = split::split(items, grouping.items_per_leaf, depth);
        let (low, high) = items.split_at_mut(middle);
        let mut low = || Self::build(low, first, low_extent, depth + 1, grouping);
        let mut high = || Self::build(high, first + middle as u32, high_extent, depth + 1, grouping);
        let (mut low, high) = if count > PARALLEL_ABOVE { rayon::join(low, high) } else { (low(), high()) };

        if let (Content::Leaves(some), Content::Leaves(more)) = (&mut low.content, &high.content)
            && some.len() + more.len() <= grouping.leaves_per_node
        {
            some.extend(more.iter().cloned());
            low.bounds = bounds;
            return low;
        }
        Self { bounds, content: Content::Fork(Box::new(Fork::new([low, high], extent.half_area()))) }
    }

    fn cost(&self, children: usize) -> f32 {
        match &self.content {
            Content::Leaves(_) => 0.0,
            Content::Fork(fork) => fork.costs[children - 1],
        }
    }
}

impl Fork {
    fn new(halves: [Subtree; 2], area: f32) -> Self {
        let (mut costs, mut shares) = ([f32::INFINITY; WIDTH], [1; WIDTH]);
        for children in 2..=WIDTH {
            for share in 1..children {
                let cost = halves[0].cost(share) + halves[1].cost(children - share);
                if cost < costs[children - 1] {
                    (costs[children - 1], shares[children - 1]) = (cost, share as u8);
                }
            }
        }
        costs[0] = area + costs[WIDTH - 1];
        Self { halves, costs, shares }
    }

    /// Queues at most `children` subtrees that together are this fork.
    fn spread(self, children: usize, queue: &mut VecDeque<Subtree>) {
        let share = usize::from(self.shares[children - 1]);
        for (half, children) in self.halves.into_iter().zip([share, children - share]) {
            match half.content {
                Content::Fork(fork) if children > 1 && fork.costs[children - 1] <= fork.costs[0] => {
                    fork.spread(children, queue);
                }
                content => queue.push_back(Subtree { content, ..half }),
            }
        }
    }
}
