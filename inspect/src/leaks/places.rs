//! Where the character has stood, and how it got there.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashSet;

/// A tree of places, with at most one in each cell of a grid.
pub(super) struct Places {
    side: f32,
    taken: FxHashSet<IVec3>,
    list: Vec<Place>,
    /// The way to each place from the one before it, ending at the place itself.
    trails: Vec<Vec3>,
}

struct Place {
    /// A start is its own parent.
    parent: u32,
    trail_end: u32,
    /// Whether there is a jump anywhere on the way from the start.
    jumps: bool,
    footing: Footing,
}

/// What the character noticed as it arrived, which decides the moves that are worth trying.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    pub(super) is_beside_wall: bool,
    pub(super) is_on_edge: bool,
}

impl Places {
    pub(super) fn new(side: f32) -> Self {
        Self { side, taken: FxHashSet::default(), list: Vec::new(), trails: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn area(&self) -> f64 {
        (self.len() as f64 * f64::from(self.side * self.side)).round()
    }

    /// Cells are twice as high as wide, or a slope would have several for each spot. Floors tend to lie at round heights, so
    /// the borders do not.
    pub(super) fn cell(&self, feet: Vec3) -> IVec3 {
        (feet / self.side * Vec3::new(1.0, 0.5, 1.0) + Vec3::new(0.0, 0.37, 0.0)).floor().as_ivec3()
    }

    /// The middle of the cell that lies a `step` away, at the same height.
    pub(super) fn neighbour(&self, feet: Vec3, step: IVec3) -> Vec3 {
        (((self.cell(feet) + step).as_vec3() + 0.5) * self.side).with_y(feet.y)
    }

    pub(super) fn has(&self, feet: Vec3) -> bool {
        self.taken.contains(&self.cell(feet))
    }

    pub(super) fn feet(&self, place: usize) -> Vec3 {
        self.trails[self.list[place].trail_end as usize - 1]
    }

    pub(super) fn footing(&self, place: usize) -> Footing {
        self.list[place].footing
    }

    pub(super) fn needs_jump(&self, place: usize) -> bool {
        self.list[place].jumps
    }

    /// Keeps the end of a trail, unless its cell is taken.
    pub(super) fn add(&mut self, from: Option<usize>, trail: &[Vec3], jumps: bool, footing: Footing) {
        if trail.last().is_some_and(|&feet| self.taken.insert(self.cell(feet))) {
            self.trails.extend(&trail[usize::from(from.is_some())..]);
            self.list.push(Place {
                parent: from.unwrap_or(self.len()) as u32,
                trail_end: self.trails.len() as u32,
                jumps: jumps || from.is_some_and(|from| self.needs_jump(from)),
                footing,
            });
        }
    }

    /// The whole way from a start.
    pub(super) fn path(&self, place: usize) -> Vec<Vec3> {
        let parent = |&place: &usize| Some(self.list[place].parent as usize).filter(|&parent| parent != place);
        let trail = |place: usize| {
            let start = place.checked_sub(1).map_or(0, |before| self.list[before].trail_end);
            &self.trails[start as usize..self.list[place].trail_end as usize]
        };
        let backward: Vec<_> = std::iter::successors(Some(place), parent).collect();
        backward.into_iter().rev().flat_map(trail).copied().collect()
    }
}
