//! A pack's shapes and bodies, with the sums over its shape graph that tools share.

use glam::DVec3;
use hullpack::{Bounds, Digest, Pack, PackError, Placement, Shape, Transform};
use rustc_hash::FxHashMap;

/// All that a pack holds, checked and summed up.
#[derive(Debug)]
pub struct Survey<'a> {
    pack: &'a Pack,
    shapes: Vec<Shape>,
    bodies: Vec<Placement<'a>>,
    compounds: FxHashMap<Digest, Totals>,
}

/// Sums over a shape and its parts, however deep. Parts are shared, so a few shapes can stand for billions.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Totals {
    /// Around all but its planes.
    pub bounds: Bounds,
    /// Of its meshes and height fields.
    pub triangles: u64,
    /// A part counts each time that it is reached.
    pub parts: u64,
    /// The length of all those parts' names.
    pub name_bytes: u64,
}

impl<'a> Survey<'a> {
    /// Acquires and checks every shape, body, joint and prefab of a pack.
    pub fn read(pack: &'a Pack) -> Result<Self, PackError> {
        let mut survey = Self { pack, shapes: pack.shapes()?, bodies: pack.placements()?, compounds: <_>::default() };
        pack.joints()?;
        pack.prefabs().try_for_each(|prefab| prefab.placements().and_then(|_| prefab.joints()).map(drop))?;
        // Parts come before their compounds, so each sum is ready when it is needed.
        for compound in survey.shapes.iter().filter(|shape| shape.parts().len() > 0) {
            let mut sum = Totals { bounds: Bounds::EMPTY, triangles: 0, parts: 0, name_bytes: 0 };
            for part in compound.parts() {
                let Totals { bounds, triangles, parts, name_bytes } = survey.totals(part.shape());
                sum.bounds = sum.bounds.union(bounds.transformed(part.transform()));
                sum.triangles = sum.triangles.saturating_add(triangles);
                sum.parts = sum.parts.saturating_add(parts).saturating_add(1);
                sum.name_bytes = sum.name_bytes.saturating_add(name_bytes).saturating_add(part.name().len() as u64);
            }
            survey.compounds.insert(compound.id(), sum);
        }
        Ok(survey)
    }

    /// The pack that was read.
    pub fn pack(&self) -> &'a Pack {
        self.pack
    }

    /// As [`Pack::shapes`], without reading them again.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// As [`Pack::placements`], without reading them again.
    pub fn bodies(&self) -> &[Placement<'a>] {
        &self.bodies
    }

    /// The sums over one of the pack's shapes.
    ///
    /// # Panics
    ///
    /// If it is a compound from elsewhere.
    pub fn totals(&self, shape: &Shape) -> Totals {
        if shape.parts().len() > 0 {
            return self.compounds[&shape.id()];
        }
        let bounds = Some(shape.bounds()).filter(Bounds::is_finite).unwrap_or(Bounds::EMPTY);
        Totals { bounds, triangles: shape.triangle_count() as u64, parts: 0, name_bytes: 0 }
    }

    /// The corners of a box around all that is finite in a body, turned with it.
    pub fn corners(&self, body: &Placement<'_>) -> impl Iterator<Item = DVec3> + use<> {
        corners(self.totals(body.shape).bounds, &body.transform)
    }

    /// The least and the greatest coordinates of all that is finite.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        span(self.bodies.iter().flat_map(|body| self.corners(body)))
    }

    /// The origin of a world at which `f32` coordinates serve most bodies best: zero, unless the level lies far from there.
    pub fn origin(&self) -> DVec3 {
        const GRID: f64 = 256.0;
        let nearest_to_zero = |body: &Placement<'_>| {
            let span =
                self.corners(body).map(|corner| [corner; 2]).reduce(|[min, max], [at, _]| [min.min(at), max.max(at)]);
            span.map_or(body.transform.translation, |[min, max]| DVec3::ZERO.clamp(min, max))
        };
        let mut points: Vec<_> = self.bodies().iter().map(nearest_to_zero).collect();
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
