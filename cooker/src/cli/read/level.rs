//! A pack's shapes and bodies, with the sums over its shape graph that the commands share.

use glam::DVec3;
use hullpack::{Bounds, Digest, Pack, PackError, Placement, Shape, Transform, World};
use rustc_hash::FxHashMap;

use crate::cli::Failure;

/// How far from zero a query or a camera may be, in metres: a hundred times as far as a body.
pub(super) const REACH: f64 = 1e9;

/// All that a pack holds, checked.
pub(super) struct Level<'a> {
    pub(super) pack: &'a Pack,
    pub(super) shapes: Vec<Shape>,
    pub(super) bodies: Vec<Placement<'a>>,
    compounds: FxHashMap<Digest, Tally>,
}

/// Sums over a shape and its parts, however deep. Parts are shared, so a few shapes can stand for billions.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    /// Around all but its planes.
    pub(super) bounds: Bounds,
    pub(super) triangles: u64,
    /// A part counts each time that it is reached.
    pub(super) parts: u64,
    /// The length of all those parts' names.
    pub(super) name_bytes: u64,
}

impl<'a> Level<'a> {
    pub(super) fn read(pack: &'a Pack) -> Result<Self, PackError> {
        let mut level = Self { pack, shapes: pack.shapes()?, bodies: pack.placements()?, compounds: <_>::default() };
        // Parts come before their compounds, so each sum is ready when it is needed.
        for compound in level.shapes.iter().filter(|shape| shape.parts().len() > 0) {
            let mut sum = Tally { bounds: Bounds::EMPTY, triangles: 0, parts: 0, name_bytes: 0 };
            for part in compound.parts() {
                let Tally { bounds, triangles, parts, name_bytes } = level.tally(part.shape());
                sum.bounds = sum.bounds.union(bounds.transformed(part.transform()));
                sum.triangles = sum.triangles.saturating_add(triangles);
                sum.parts = sum.parts.saturating_add(parts).saturating_add(1);
                sum.name_bytes = sum.name_bytes.saturating_add(name_bytes).saturating_add(part.name().len() as u64);
            }
            level.compounds.insert(compound.id(), sum);
        }
        Ok(level)
    }

    pub(super) fn tally(&self, shape: &Shape) -> Tally {
        if shape.parts().len() > 0 {
            return self.compounds[&shape.id()];
        }
        let bounds = Some(shape.bounds()).filter(Bounds::is_finite).unwrap_or(Bounds::EMPTY);
        Tally { bounds, triangles: shape.triangle_count() as u64, parts: 0, name_bytes: 0 }
    }

    /// The corners of a box around all that is finite in a body, turned with it.
    pub(super) fn corners(&self, body: &Placement<'_>) -> impl Iterator<Item = DVec3> + use<> {
        corners(self.tally(body.shape).bounds, &body.transform)
    }

    /// The least and the greatest coordinates of all that is finite.
    pub(super) fn bounds(&self) -> Option<[DVec3; 2]> {
        span(self.bodies.iter().flat_map(|body| self.corners(body)))
    }

    /// Its bodies in a world, around an origin of whole metres near the given point, else where it serves best.
    pub(super) fn world(&self, near: Option<DVec3>) -> Result<World, Failure> {
        let mut world = World::with_origin(near.map_or_else(|| self.origin(), DVec3::round) + 0.0);
        world
            .instantiate(self.pack)
            .map_err(|error| Failure::in_file(self.pack.path().unwrap_or("".as_ref()), error))?;
        Ok(world)
    }

    /// Where `f32` coordinates serve most bodies best: zero, unless the level lies far from there.
    fn origin(&self) -> DVec3 {
        const GRID: f64 = 256.0;
        let nearest_to_zero = |body: &Placement<'_>| {
            span(self.corners(body)).map_or(body.transform.translation, |[min, max]| DVec3::ZERO.clamp(min, max))
        };
        let mut points: Vec<_> = self.bodies.iter().map(nearest_to_zero).collect();
        if points.is_empty() {
            return DVec3::ZERO;
        }
        // The median, so that a stray body far away costs the others nothing.
        let middle = points.len() / 2;
        let median = |axis: usize| points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis])).1[axis];
        (DVec3::from_array([0, 1, 2].map(median)) / GRID).trunc() * GRID
    }
}

fn corners(bounds: Bounds, transform: &Transform) -> impl Iterator<Item = DVec3> + use<> {
    let place = transform.to_affine();
    (0..if bounds.is_empty() { 0 } else { 8 }).map(move |corner| {
        let is_high = glam::BVec3::from_array([1, 2, 4].map(|bit| corner & bit != 0));
        place.transform_point3(glam::Vec3::select(is_high, bounds.max, bounds.min).into())
    })
}

fn span(points: impl Iterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    points.map(|point| [point; 2]).reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
}
