//! The convex kernel on bare support functions, for backends that take shapes apart themselves.

use glam::DVec3;

use super::advance::TOO_CLOSE_TO_AIM;
use super::epa;
use super::gjk::{self, Gap, Simplex, Vertex};

/// The gap or overlap of a difference. It is exact unless it is more than `beyond`.
#[inline]
pub(super) fn signed_gap(difference: &impl Fn(DVec3) -> Vertex, guess: DVec3, beyond: f64) -> Gap {
    let mut simplex = Simplex::new();
    let gap = gjk::distance(difference, &mut simplex, guess, |at_least, _| at_least > beyond);
    if gap.distance > TOO_CLOSE_TO_AIM {
        return gap;
    }
    let inside = epa::penetration(difference, simplex, gap.point);
    if gap.normal == DVec3::ZERO || inside.distance >= gap.distance { inside } else { gap }
}

/// The signed distance between two convex sets, the normal from the first to the second, and the first's nearest point.
///
/// `None` if they are more than `beyond` apart. The search starts from the normal `guess`.
pub fn gap_between(
    first: &dyn Fn(DVec3) -> DVec3,
    second: &dyn Fn(DVec3) -> DVec3,
    guess: DVec3,
    beyond: f64,
) -> Option<(f64, DVec3, DVec3)> {
    let difference = |direction: DVec3| {
        let on_obstacle = first(direction);
        Vertex { at: on_obstacle - second(-direction), on_obstacle }
    };
    let Gap { distance, normal, point } = signed_gap(&difference, guess, beyond);
    (distance <= beyond).then_some((distance, normal, point))
}
