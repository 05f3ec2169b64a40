//! What a convex shape touches where it stands.

use glam::{DVec3, Quat, Vec3};
use hullpack_schema::SubShapeId;

use super::convex::{Posed, region_of};
use super::pieces::{Placed, Visitor};
use super::{Convex, Hit, Search};
use crate::contact::surface::{SeamFilter, SurfaceContact};
use crate::kernel::obstacle::Obstacle;
use crate::kernel::solid::Solid;
use crate::shape::Shape;
use crate::tree::{Region, STOP};

/// A convex shape at rest. One whose margin is negative, or that holds a NaN, hits nothing.
///
/// ```
/// use hullpack::{Overlap, Primitive, Shape};
///
/// let ground = Shape::primitive(Primitive::Plane { normal: [0.0, 1.0, 0.0].into() })?;
/// let mut hits = Vec::new();
/// ground.overlap(&Overlap::new(&Primitive::Sphere { radius: 0.5 }, [0.0, 0.25, 0.0]), &mut hits);
/// assert_eq!((hits[0].depth, hits[0].normal.y), (0.25, 1.0));
/// # Ok::<(), hullpack::ShapeError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Overlap<'a> {
    posed: Posed<'a>,
    margin: f32,
}

impl<'a> Overlap<'a> {
    /// Puts `shape` at `origin`.
    #[inline]
    pub fn new(shape: &'a impl Convex, origin: impl Into<Vec3>) -> Self {
        Self { posed: Posed::new(shape, origin.into()), margin: 0.0 }
    }

    /// Turns the shape about its origin.
    #[inline]
    #[must_use]
    pub fn with_rotation(mut self, rotation: Quat) -> Self {
        self.posed.rotation = rotation;
        self
    }

    /// Also finds what is up to `margin` metres away, with the gap as a negative depth.
    #[inline]
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// The overlap as searches take it, unless it is one that hits nothing.
    #[inline]
    pub(crate) fn prepare(&self) -> Option<OverlapQuery<'a>> {
        Some(OverlapQuery { probe: self.posed.solid()?, margin: (self.margin >= 0.0).then_some(self.margin.into())? })
    }
}

/// An [`Overlap`] that is ready to run.
pub(crate) struct OverlapQuery<'a> {
    probe: Solid<'a>,
    margin: f64,
}

impl Search for OverlapQuery<'_> {
    #[inline]
    fn region(&self) -> Region {
        region_of(&self.probe, self.margin, DVec3::ONE)
    }

    #[inline]
    fn limit(&self) -> f32 {
        0.0
    }

    fn run(&self, target: Placed<'_>, limit: f32, sink: &mut dyn FnMut(Hit) -> f32) -> f32 {
        let mut seams = SeamFilter::new();
        let mut collector = OverlapCollector { overlap: self, seams: &mut seams, sink };
        let limit = target.search(&self.region(), limit, &mut collector);
        collector
            .seams
            .ridges()
            .iter()
            .fold(limit, |limit, ridge| if limit < 0.0 { limit } else { (collector.sink)(hit_of(ridge)) })
    }
}

struct OverlapCollector<'a> {
    overlap: &'a OverlapQuery<'a>,
    seams: &'a mut SeamFilter,
    sink: &'a mut dyn FnMut(Hit) -> f32,
}

impl Visitor for OverlapCollector<'_> {
    #[inline]
    fn visit(&mut self, piece: &impl Obstacle, id: SubShapeId, limit: f32) -> f32 {
        match SurfaceContact::within(&self.overlap.probe, piece, self.overlap.margin, id) {
            Some(touch) if self.seams.admit(&touch) => (self.sink)(hit_of(&touch)),
            _ => limit,
        }
    }
}

fn hit_of(touch: &SurfaceContact<SubShapeId>) -> Hit {
    Hit::of(touch, 0.0, touch.contact.depth)
}

impl Shape {
    /// Replaces the contents of `hits` with every leaf that a convex shape touches, deepest first.
    ///
    /// A triangle that is touched only on an inner edge of a flat or hollow surface is left out: its neighbour has the
    /// true normal.
    pub fn overlap(&self, overlap: &Overlap<'_>, hits: &mut Vec<Hit>) {
        hits.clear();
        self.touch(overlap, &mut |hit| {
            hits.push(hit);
            0.0
        });
        hits.sort_unstable_by(Hit::order);
    }

    /// Whether a convex shape touches it at all, which is quicker to find out than where.
    pub fn overlaps(&self, overlap: &Overlap<'_>) -> bool {
        self.touch(overlap, &mut |_| STOP) == Some(STOP)
    }

    #[inline]
    fn touch(&self, overlap: &Overlap<'_>, sink: &mut dyn FnMut(Hit) -> f32) -> Option<f32> {
        Some(overlap.prepare().as_ref()?.run(Placed::at_origin(self), 0.0, sink))
    }
}
