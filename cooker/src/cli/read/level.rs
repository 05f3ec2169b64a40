//! A pack as a world that commands can query.

use glam::DVec3;
use hullpack::level::Prefab;
use hullpack::{PackError, Transform, World};
use hullpack_inspect::Survey;

use crate::cli::Failure;

/// How far from zero a query or a camera may be, in metres: a hundred times as far as a body.
pub(super) const REACH: f64 = 1e9;
/// The room between prefabs, in metres.
const SHELF_GAP: f64 = 2.0;

/// A pack's bodies in a world, around an origin of whole metres near the given point, else where it serves best.
pub(super) fn world(survey: &Survey<'_>, near: Option<DVec3>) -> Result<World, Failure> {
    let mut world = World::with_origin(near.map_or_else(|| survey.origin(), DVec3::round) + 0.0);
    world
        .instantiate(survey.pack())
        .map_err(|error| Failure::in_file(survey.pack().path().unwrap_or("".as_ref()), error))?;
    Ok(world)
}

/// Prefabs have no place in the level, so tools shelve them in a row beside it.
pub(in crate::cli) fn shelves<'a>(survey: &Survey<'a>) -> Result<Vec<(Prefab<'a>, Transform)>, PackError> {
    let mut end = survey.bounds().map_or(0.0, |[_, max]| max.x);
    let shelve = |prefab: Prefab<'a>| {
        let bodies = prefab.placements()?;
        let corners = bodies.iter().flat_map(|body| survey.corners(body));
        let (left, right) = corners.fold((0.0, 0.0), |(left, right), corner| (corner.x.min(left), corner.x.max(right)));
        let origin = (end + SHELF_GAP - left).ceil();
        end = origin + right;
        Ok((prefab, Transform::from_translation([origin, 0.0, 0.0])))
    };
    survey.pack().prefabs().map(shelve).collect()
}
