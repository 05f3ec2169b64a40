//! The distance between two convex cores, after Gilbert, Johnson and Keerthi.
//!
//! It searches their difference, the set of every obstacle point minus every probe point, for the point nearest the
//! origin. Directions come from the simplex's edges and never from a weighted sum of its corners, so they stay accurate
//! when a kilometre-long simplex is a micrometre from the origin.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::point::nearest_share;

const MAX_ITERATIONS: usize = 96;
/// In metres: how closely the bounds on a distance or depth must agree.
pub(super) const PRECISION: f64 = 1e-10;

/// A point of the difference, and the point of the obstacle that it came from.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub(super) at: DVec3,
    pub(super) on_obstacle: DVec3,
}

pub(super) type Simplex = ArrayVec<Vertex, 4>;

/// How two cores lie to each other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    /// Along `normal`. Negative if they overlap.
    pub(super) distance: f64,
    /// A unit vector from the obstacle to the probe, or zero if the cores meet and nothing more is known.
    pub(super) normal: DVec3,
    /// On the obstacle's core.
    pub(super) point: DVec3,
}

impl Gap {
    pub(super) fn closed(point: DVec3) -> Self {
        Self { distance: 0.0, normal: DVec3::ZERO, point }
    }
}

/// The gap between two cores, and the simplex that the search ended on.
///
/// The distance is never overstated. The search starts from the normal `guess`, and gives up as soon as the distance is
/// known to be over `limit`.
pub(super) fn distance(support: &impl Fn(DVec3) -> Vertex, guess: DVec3, limit: f64) -> (Gap, Simplex) {
    let mut nearest = Nearest::corner(support(guess));
    let mut gap = Gap::closed(DVec3::ZERO);
    for _ in 0..MAX_ITERATIONS {
        let at_most = nearest.at.length();
        if at_most <= PRECISION || at_most.is_nan() {
            return (Gap::closed(nearest.on_obstacle), nearest.simplex);
        }
        let normal = nearest.at / -at_most;
        let vertex = support(normal);
        let at_least = -vertex.at.dot(normal);
        if at_least > gap.distance {
            (gap.distance, gap.normal) = (at_least, normal);
        }
        if gap.distance > limit || at_most - gap.distance <= PRECISION * at_most.clamp(0.01, 1.0) {
            break;
        }
        let next = match *nearest.simplex {
            [a] => Nearest::on_segment(a, vertex),
            [a, b] => Nearest::on_triangle([a, b, vertex]),
            [a, b, c, ..] => Nearest::on_tetrahedron([a, b, c, vertex]),
            [] => break,
        };
        // Sliding along a long edge gains less than rounding loses, and still leads on to the answer.
        if next.at.length() > at_most + PRECISION {
            break;
        }
        nearest = next;
    }
    (Gap { point: nearest.on_obstacle, ..gap }, nearest.simplex)
}

/// Twice the area of a triangle along its normal, taken at the corner where a sliver loses least to rounding.
pub(super) fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    let edges = [b - a, c - b, a - c];
    let longest = DVec3::from_array(edges.map(DVec3::length_squared)).max_position();
    edges[(longest + 1) % 3].cross(edges[(longest + 2) % 3])
}

/// The point of a simplex that is nearest the origin, and the corners that it lies between.
pub(super) struct Nearest {
    pub(super) at: DVec3,
    pub(super) on_obstacle: DVec3,
    simplex: Simplex,
}

impl Nearest {
    fn corner(vertex: Vertex) -> Self {
        Self { at: vertex.at, on_obstacle: vertex.on_obstacle, simplex: Simplex::from_iter([vertex]) }
    }

    fn on_segment(a: Vertex, b: Vertex) -> Self {
        let along = b.at - a.at;
        match nearest_share(a.at, b.at) {
            0.0 => Self::corner(a),
            1.0 => Self::corner(b),
            share => Self {
                at: along.cross(a.at.cross(along)) / along.length_squared(),
                on_obstacle: a.on_obstacle.lerp(b.on_obstacle, share),
                simplex: Simplex::from_iter([a, b]),
            },
        }
    }

    pub(super) fn on_triangle(corners @ [a, b, c]: [Vertex; 3]) -> Self {
        let normal = area_normal(corners.map(|corner| corner.at));
        let edges = [(b, c), (c, a), (a, b)];
        let weights = edges.map(|(from, to)| from.at.cross(to.at - from.at).dot(normal));
        let facing = edges.into_iter().zip(weights).filter(|&(_, weight)| weight <= 0.0);
        Self::least(facing.map(|((from, to), _)| Self::on_segment(from, to))).unwrap_or_else(|| Self {
            at: normal * (normal.dot(a.at) / normal.length_squared()),
            on_obstacle: blend(corners, weights),
            simplex: Simplex::from_iter(corners),
        })
    }

    fn on_tetrahedron(corners @ [a, b, c, d]: [Vertex; 4]) -> Self {
        let faces = [([b, c, d], a), ([a, c, d], b), ([a, b, d], c), ([a, b, c], d)];
        let weights = faces.map(|(face, opposite)| {
            let normal = area_normal(face.map(|corner| corner.at));
            let height = normal.dot(face[0].at - opposite.at);
            if height == 0.0 { 0.0 } else { normal.dot(face[0].at) / height }
        });
        let facing = faces.into_iter().zip(weights).filter(|&(_, weight)| weight <= 0.0);
        Self::least(facing.map(|((face, _), _)| Self::on_triangle(face))).unwrap_or_else(|| Self {
            at: DVec3::ZERO,
            on_obstacle: blend(corners, weights),
            simplex: corners.into(),
        })
    }

    pub(super) fn least(candidates: impl Iterator<Item = Self>) -> Option<Self> {
        candidates.min_by(|a, b| a.at.length_squared().total_cmp(&b.at.length_squared()))
    }
}

fn blend<const N: usize>(corners: [Vertex; N], weights: [f64; N]) -> DVec3 {
    let sum: DVec3 = corners.iter().zip(weights).map(|(corner, weight)| corner.on_obstacle * weight).sum();
    sum / weights.iter().sum::<f64>()
}
