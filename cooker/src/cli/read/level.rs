//! A pack as a world that commands can query.

use glam::DVec3;
use hullpack::{Placement, World};
use hullpack_inspect::Survey;

use crate::cli::Failure;

/// How far from zero a query or a camera may be, in metres: a hundred times as far as a body.
pub(super) const REACH: f64 = 1e9;

/// A pack's bodies in a world, around an origin of whole metres near the given point, else where it serves best.
pub(super) fn world(survey: &Survey<'_>, near: Option<DVec3>) -> Result<World, Failure> {
    let mut world = World::with_origin(near.map_or_else(|| origin(survey), DVec3::round) + 0.0);
    world
        .instantiate(survey.pack())
        .map_err(|error| Failure::in_file(survey.pack().path().unwrap_or("".as_ref()), error))?;
    Ok(world)
}

/// Where `f32` coordinates serve most bodies best: zero, unless the level lies far from there.
fn origin(survey: &Survey<'_>) -> DVec3 {
    const GRID: f64 = 256.0;
    let nearest_to_zero = |body: &Placement<'_>| {
        let span =
            survey.corners(body).map(|corner| [corner; 2]).reduce(|[min, max], [at, _]| [min.min(at), max.max(at)]);
        span.map_or(body.transform.translation, |[min, max]| DVec3::ZERO.clamp(min, max))
    };
    let mut points: Vec<_> = survey.bodies().iter().map(nearest_to_zero).collect();
    if points.is_empty() {
        return DVec3::ZERO;
    }
    // The median, so that a stray body far away costs the others nothing.
    let middle = points.len() / 2;
    let median = |axis: usize| points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis])).1[axis];
    (DVec3::from_array([0, 1, 2].map(median)) / GRID).trunc() * GRID
}
