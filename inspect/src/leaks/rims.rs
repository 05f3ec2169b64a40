//! One open ledge gives thousands of falls. Those that leave next to each other are one leak.

use glam::{DVec3, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::Leak;
use super::places::Places;

/// In metres. It is high, since a jump leaves above a walk.
const CELL: Vec3 = Vec3::new(1.0, 2.0, 1.0);
/// A point of a path that is this near to the line between its neighbours, in metres, is left out.
const STRAIGHT: f32 = 0.005;

/// The first fall out of each cell of a coarse grid.
#[derive(Default)]
pub(super) struct Rims {
    falls: Vec<Fall>,
    by_cell: FxHashMap<IVec3, usize>,
}

struct Fall {
    from: Option<usize>,
    /// It ends where it leaves the level.
    trail: Vec<Vec3>,
    jumps: bool,
    bodies: Vec<String>,
}

impl Fall {
    fn exit(&self) -> Vec3 {
        self.trail[self.trail.len() - 1]
    }

    fn cell(&self) -> IVec3 {
        (self.exit() / CELL).floor().as_ivec3()
    }
}

impl Rims {
    pub(super) fn add(&mut self, from: Option<usize>, trail: Vec<Vec3>, jumps: bool, bodies: Vec<String>) {
        let fall = Fall { from, trail, jumps, bodies };
        self.by_cell.entry(fall.cell()).or_insert_with(|| {
            self.falls.push(fall);
            self.falls.len() - 1
        });
    }

    pub(super) fn into_leaks(mut self, places: &Places, origin: DVec3) -> Vec<Leak> {
        let in_level = |point: Vec3| (((origin + point.as_dvec3()) * 1e3).round() / 1e3 + 0.0).to_array();
        let mut leaks = Vec::new();
        for first in &self.falls {
            let Some(index) = self.by_cell.remove(&first.cell()) else { continue };
            let mut rim = vec![index];
            for next in 0.. {
                let Some(middle) = rim.get(next).map(|&index| self.falls[index].cell()) else { break };
                let around = (0..27).map(|at| middle + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
                rim.extend(around.filter_map(|cell| self.by_cell.remove(&cell)));
            }
            // Of the falls above one another, the first is most likely the walk.
            rim.sort_unstable_by_key(|&index| (self.falls[index].cell().xz().to_array(), index));
            rim.dedup_by_key(|&mut index| self.falls[index].cell().xz());
            let way = first.from.into_iter().flat_map(|from| places.path(from)).chain(first.trail.iter().copied());
            leaks.push(Leak {
                position: in_level(first.exit()),
                bodies: first.bodies.clone(),
                path: corners(way).into_iter().map(in_level).collect(),
                jumps: first.jumps || first.from.is_some_and(|from| places.needs_jump(from)),
                rim: rim.into_iter().map(|index| in_level(self.falls[index].exit())).collect(),
            });
        }
        leaks
    }
}

fn corners(way: impl Iterator<Item = Vec3>) -> Vec<Vec3> {
    let mut corners: Vec<Vec3> = Vec::new();
    for point in way {
        if let [.., before, last] = corners[..]
            && last.distance(before + (point - before).clamp_length_max(last.distance(before))) < STRAIGHT
        {
            corners.pop();
        }
        if corners.last() != Some(&point) {
            corners.push(point);
        }
    }
    corners
}
