//! What counts as being in a level.

use glam::{Affine3A, DAffine3, DVec3, Vec3};
use hullpack::level::Marker;
use hullpack::{Bounds, Motion, Pack, World, WorldError};

use super::LeakSearch;
use crate::Survey;

pub(super) struct Level<'a> {
    pack: &'a Pack,
    pub(super) origin: DVec3,
    /// Around all that is finite and bears a character.
    pub(super) bounds: Bounds,
    /// For each box that is marked as open, what takes a point to its axes, and its half extents.
    open_ledges: Vec<(Affine3A, Vec3)>,
}

impl<'a> Level<'a> {
    pub(super) fn new(survey: &Survey<'a>) -> Self {
        let (pack, origin) = (survey.pack(), survey.origin());
        let solid = survey.bodies().iter().filter(|body| !body.trigger && body.motion != Motion::Dynamic);
        let markers: Vec<_> = pack.markers().into_iter().flatten().collect();
        // A plane has no corners, so what stands on it tells where the level is.
        let points = solid.flat_map(|body| survey.corners(body).chain([body.transform.translation]));
        let bounds = Bounds::around(points.map(|point| (point - origin).as_vec3()));
        let open = markers.iter().filter(|marker| marker.kind == LeakSearch::OPEN_LEDGE);
        let open_ledges = open.map(|&Marker { transform, .. }| {
            let to_box = transform.with_scale(DVec3::ONE).to_affine().inverse() * DAffine3::from_translation(origin);
            (to_box.as_affine3a(), transform.scale.abs().as_vec3())
        });
        Self { pack, origin, bounds, open_ledges: open_ledges.collect() }
    }

    pub(super) fn world(&self) -> Result<World, WorldError> {
        let mut world = World::with_origin(self.origin);
        world.instantiate(self.pack)?;
        let loose = world.bodies().filter(|body| body.state().motion == Motion::Dynamic);
        Vec::from_iter(loose.map(|body| body.id())).into_iter().try_for_each(|body| world.remove(body))?;
        Ok(world)
    }

    /// Whether a point is more than a `margin` below or beside everything.
    pub(super) fn is_left_at(&self, point: Vec3, margin: f32) -> bool {
        let Bounds { min, max } = self.bounds.grown(margin);
        point.cmplt(min).any() || point.x > max.x || point.z > max.z
    }

    /// Whether a way out comes within a `radius` of a box that is marked as open, or jumps over one.
    pub(super) fn is_meant(&self, trail: &[Vec3], radius: f32) -> bool {
        let passes = |ceiling: f32, &(to_box, half_extents): &(Affine3A, Vec3)| {
            let in_cube =
                |feet: Vec3| to_box.transform_point3(feet.with_y(feet.y.min(ceiling))) / (half_extents + radius);
            trail.array_windows().any(|ends| crosses_cube(ends.map(in_cube)))
        };
        self.open_ledges.iter().any(|ledge| passes(f32::INFINITY, ledge) || passes(trail[0].y, ledge))
    }
}

/// The slab test, for a segment and the cube from -1 to 1.
fn crosses_cube([from, to]: [Vec3; 2]) -> bool {
    let [low, high] = [-1.0, 1.0].map(|side| (side - from) / (to - from));
    low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
}
