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

/// The gap between two cores, which is never overstated.
///
/// The search starts from `simplex` or, if that is empty, from the normal `guess`, and leaves its last simplex there. It
/// ends early once `is_enough` accepts a lower and an upper bound on the distance.
pub(super) fn distance(
    support: &impl Fn(DVec3) -> Vertex,
    simplex: &mut Simplex,
    guess: DVec3,
    is_enough: impl Fn(f64, f64) -> bool,
) -> Gap {
    if simplex.is_empty() {
        simplex.push(support(guess));
    }
    let mut nearest = Nearest::on(simplex);
    let mut gap = Gap::closed(DVec3::ZERO);
    for _ in 0..MAX_ITERATIONS {
        nearest.drop_unused(simplex);
        let at_most = nearest.at.length();
        if at_most <= PRECISION || at_most.is_nan() || simplex.is_full() {
            return Gap::closed(nearest.on_obstacle(simplex));
        }
        let normal = nearest.at * -at_most.recip();
        let vertex = support(normal);
        let at_least = -vertex.at.dot(normal);
        if at_least > gap.distance {
            (gap.distance, gap.normal) = (at_least, normal);
        }
        if is_enough(gap.distance, at_most) || at_most - gap.distance <= PRECISION * at_most.clamp(0.01, 1.0) {
            break;
        }
        simplex.push(vertex);
        let next = Nearest::on(simplex);
        // Sliding along a long edge gains less than rounding loses, and still leads on to the answer. But a vertex that
        // is not used would only be found again.
        if next.weights[simplex.len() - 1] == 0.0 || next.at.length() > at_most + PRECISION {
            simplex.pop();
            break;
        }
        nearest = next;
    }
    Gap { point: nearest.on_obstacle(simplex), ..gap }
}

/// Twice the area of a triangle along its normal, taken at the corner where a sliver loses least to rounding.
#[inline]
pub(super) fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    let (u, v, w) = (b - a, c - b, a - c);
    match DVec3::new(u.length_squared(), v.length_squared(), w.length_squared()).max_position() {
        0 => v.cross(w),
        1 => w.cross(u),
        _ => u.cross(v),
    }
}

/// The point of a simplex that is nearest the origin.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub(super) at: DVec3,
    /// How much of each vertex it is made of, up to a common factor.
    weights: [f64; 4],
}

impl Nearest {
    const NOWHERE: Self = Self { at: DVec3::INFINITY, weights: [1.0, 0.0, 0.0, 0.0] };

    pub(super) fn on(simplex: &[Vertex]) -> Self {
        match simplex.len() {
            1 => Self { at: simplex[0].at, ..Self::NOWHERE },
            2 => Self::on_segment(simplex, 0, 1),
            3 => Self::on_triangle(simplex, [0, 1, 2]),
            _ => Self::on_tetrahedron(simplex),
        }
    }

    pub(super) fn on_obstacle(&self, simplex: &[Vertex]) -> DVec3 {
        let sum: DVec3 = simplex.iter().zip(self.weights).map(|(vertex, weight)| vertex.on_obstacle * weight).sum();
        sum / self.weights.iter().sum::<f64>()
    }

    #[inline]
    fn drop_unused(&mut self, simplex: &mut Simplex) {
        for index in (0..simplex.len()).rev() {
            if self.weights[index] == 0.0 && simplex.len() > 1 {
                simplex.swap_remove(index);
                self.weights.swap(index, simplex.len());
            }
        }
    }

    #[inline]
    fn on_segment(simplex: &[Vertex], from: usize, to: usize) -> Self {
        let (a, b) = (simplex[from].at, simplex[to].at);
        let (along, share, mut weights) = (b - a, nearest_share(a, b), [0.0; 4]);
        (weights[from], weights[to]) = (1.0 - share, share);
        let at = match share {
            0.0 => a,
            1.0 => b,
            _ => along.cross(a.cross(along)) * along.length_squared().recip(),
        };
        Self { at, weights }
    }

    fn on_triangle(simplex: &[Vertex], [a, b, c]: [usize; 3]) -> Self {
        let normal = area_normal([simplex[a].at, simplex[b].at, simplex[c].at]);
        let (mut weights, mut outside) = ([0.0; 4], Self::NOWHERE);
        for [opposite, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            weights[opposite] = simplex[from].at.cross(simplex[to].at - simplex[from].at).dot(normal);
            if weights[opposite] <= 0.0 {
                outside.take_if_nearer(Self::on_segment(simplex, from, to));
            }
        }
        if outside.at.x < f64::INFINITY {
            return outside;
        }
        Self { at: normal * (normal.dot(simplex[a].at) / normal.length_squared()), weights }
    }

    fn on_tetrahedron(simplex: &[Vertex]) -> Self {
        let (mut weights, mut outside) = ([0.0; 4], Self::NOWHERE);
        for (opposite, face @ [a, b, c]) in [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]].into_iter().enumerate() {
            let normal = area_normal([simplex[a].at, simplex[b].at, simplex[c].at]);
            let height = normal.dot(simplex[a].at - simplex[opposite].at);
            weights[opposite] = if height == 0.0 { 0.0 } else { normal.dot(simplex[a].at) / height };
            if weights[opposite] <= 0.0 {
                outside.take_if_nearer(Self::on_triangle(simplex, face));
            }
        }
        if outside.at.x < f64::INFINITY { outside } else { Self { at: DVec3::ZERO, weights } }
    }

    #[inline]
    fn take_if_nearer(&mut self, other: Self) {
        if other.at.length_squared() < self.at.length_squared() {
            *self = other;
        }
    }
}
