//! Lowering a wheel until it lands. Unlike a sweep, it passes what is too steep to land on, even a wall that it starts in.

use glam::{DVec3, Vec3};
use hullpack_schema::{Primitive, SubShapeId};
use smallvec::SmallVec;

use super::convex::region_of;
use super::pieces::{Placed, PlacedSurface, Visitor};
use super::{Hit, Search};
use crate::contact::sweeper::Sweeper;
use crate::kernel::obstacle::{Impact, Obstacle, Path};
use crate::kernel::solid::Solid;
use crate::math::Pose;
use crate::tree::Region;

/// In metres: an edge of a mesh counts only if it may be met this much sooner than a face. Few do, on any road.
const ROUGHNESS: f64 = 5e-4;
/// The cosine of 80°. What is steeper than that to the wheel's own way down is a wall, whichever way is up.
const LEAST_FACING: f64 = 0.173_6;

/// The steepest ground that counts.
#[derive(Clone, Copy)]
pub(crate) struct Incline {
    pub(crate) up: Vec3,
    pub(crate) least_cosine: f32,
}

impl Incline {
    /// Whether something that is lowered along `direction` may land on a surface.
    pub(crate) fn admits(&self, normal: DVec3, direction: DVec3) -> bool {
        normal.dot(self.up.as_dvec3()) >= self.least_cosine.into() && -normal.dot(direction) >= LEAST_FACING
    }
}

pub(crate) struct Landing {
    probe: Solid<'static>,
    /// Of the probe's roundest side, and half the width across that.
    radius: f64,
    half_width: f64,
    path: Path,
    incline: Incline,
}

impl Landing {
    /// A wheel about its own Y axis, whose rim is rounded. It is a ball if the rounding is all of it.
    pub(crate) fn new(
        [radius, half_width, rounding]: [f32; 3],
        start: Pose,
        (direction, reach): (Vec3, f32),
        incline: Incline,
    ) -> Option<Self> {
        let core = match rounding < radius {
            true => Primitive::Cylinder { radius: radius - rounding, half_height: half_width - rounding },
            false => Primitive::Sphere { radius: 0.0 },
        };
        let (core, rounding) = (Solid::primitive(&core, &start.with_scale(Vec3::ONE))?, f64::from(rounding));
        Some(Self {
            probe: Solid { radius: rounding, extent: core.extent + rounding, ..core },
            radius: radius.into(),
            half_width: half_width.into(),
            path: Path { direction: direction.as_dvec3().try_normalize()?, max: reach.into(), near: 0.0 },
            incline,
        })
    }
}

impl Search for Landing {
    fn region(&self) -> Region {
        region_of(&self.probe, 0.0, self.path.direction)
    }

    fn limit(&self) -> f32 {
        self.path.max as f32
    }

    /// A target is searched to the full reach, so that what it answers does not depend on which came before it.
    fn run(&self, target: Placed<'_>, limit: f32, sink: &mut dyn FnMut(Hit) -> f32) -> f32 {
        let mut descent = Descent { landing: self, first: None };
        target.search(&self.region(), self.limit(), &mut descent);
        descent.first.filter(|hit| hit.distance <= limit).map_or(limit, sink)
    }
}

struct Descent<'a> {
    landing: &'a Landing,
    first: Option<Hit>,
}

impl Descent<'_> {
    fn reach(&self) -> f64 {
        self.first.map_or(self.landing.path.max, |hit| hit.distance.into())
    }

    fn consider(&mut self, hit: Hit) {
        if self.first.is_none_or(|first| hit.order(&first).is_lt()) {
            self.first = Some(hit);
        }
    }
}

impl Visitor for Descent<'_> {
    fn visit(&mut self, piece: &impl Obstacle, id: SubShapeId, limit: f32) -> f32 {
        let Landing { probe, path, incline, .. } = self.landing;
        let stop = Sweeper::run(probe, path.direction, path.max, None, |sweeper| sweeper.meet(piece, id));
        if let Some(stop) = stop.filter(|stop| incline.admits(stop.touch.contact.normal, path.direction)) {
            self.consider(Hit::of(&stop.touch, stop.distance, 0.0));
        }
        limit.min(self.reach() as f32)
    }

    /// Faces have a closed form, so they go first. They then rule out nearly all the edges, which have none.
    fn visit_surface(&mut self, surface: &PlacedSurface<'_>, region: &Region, limit: f32) -> f32 {
        let Landing { probe, radius, half_width, path, incline } = self.landing;
        let mut doubtful = SmallVec::<[(crate::Triangle, Impact); 16]>::new();
        surface.shape.search_triangles(region, limit, &mut |source, limit| {
            let triangle = surface.facet(source).triangle;
            // The top edge of a kerb is also an edge of the pavement, so a wall's triangles can all be passed.
            let upper_side = triangle.normal * -triangle.normal.dot(path.direction).signum();
            match incline.admits(upper_side, path.direction).then(|| triangle.cast_at_plane(probe, path)).flatten() {
                Some((Impact { t, normal, point }, true)) => self.consider(Hit {
                    distance: t as f32,
                    point: point.as_vec3(),
                    normal: normal.as_vec3(),
                    depth: 0.0,
                    back_face: triangle.is_back(normal),
                    sub_shape: surface.id(source),
                }),
                Some((impact, false)) => doubtful.push((*source, impact)),
                None => {}
            }
            limit.min(self.reach() as f32)
        });
        doubtful.sort_unstable_by(|a, b| a.1.t.total_cmp(&b.1.t).then(a.0.index.cmp(&b.0.index)));
        for (source, Impact { t, point, .. }) in &doubtful {
            let (lead, facet) = (self.reach() - t, surface.facet(source));
            // Only the cap of the wheel that would by then be below the plane can meet this triangle.
            let cap = (2.0 * radius * lead).sqrt() + 2.0 * half_width + lead;
            if lead > ROUGHNESS && (*t == 0.0 || !facet.triangle.is_beyond(*point, cap)) {
                self.visit(&facet, surface.id(source), limit);
            }
        }
        limit.min(self.reach() as f32)
    }
}
