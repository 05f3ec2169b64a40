//! Moving a convex shape along a line until it hits.

use std::cell::{Cell, RefCell};

use glam::{DVec3, Quat, Vec3};
use hullpack_schema::SubShapeId;

use super::convex::{Posed, region_of};
use super::pieces::{Placed, Visitor};
use super::{Convex, Hit, Search};
use crate::contact::sweeper::{RestingPlanes, Sweeper};
use crate::kernel::obstacle::Obstacle;
use crate::kernel::solid::Solid;
use crate::shape::Shape;
use crate::tree::Region;

/// A convex shape that moves along a line without turning.
///
/// One whose direction is zero, whose range is negative, or that holds a NaN, hits nothing.
///
/// ```
/// use hullpack::{Primitive, Shape, Sweep};
///
/// let ground = Shape::primitive(Primitive::Plane { normal: [0.0, 1.0, 0.0].into() })?;
/// let ball = Primitive::Sphere { radius: 0.5 };
/// let hit = ground.sweep(&Sweep::new(&ball, [0.0, 3.0, 0.0], [0.0, -1.0, 0.0], 10.0));
/// assert_eq!(hit.map(|hit| hit.distance), Some(2.5));
/// # Ok::<(), hullpack::ShapeError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Sweep<'a> {
    start: Posed<'a>,
    direction: Vec3,
    max_distance: f32,
    ignore_separating: bool,
}

impl<'a> Sweep<'a> {
    /// Moves `shape` from `origin` for up to `max_distance` metres. The direction need not be of unit length.
    #[inline]
    pub fn new(shape: &'a impl Convex, origin: impl Into<Vec3>, direction: impl Into<Vec3>, max_distance: f32) -> Self {
        let start = Posed::new(shape, origin.into());
        Self { start, direction: direction.into(), max_distance, ignore_separating: false }
    }

    /// Turns the shape about its origin before it sets off.
    #[inline]
    #[must_use]
    pub fn with_rotation(mut self, rotation: Quat) -> Self {
        self.start.rotation = rotation;
        self
    }

    /// Lets it slide along, or leave, the surfaces that it starts on or in.
    ///
    /// Whatever is flush with such a surface is ignored as well, so that it slides from one floor tile to the next.
    #[inline]
    #[must_use]
    pub fn ignoring_separating(self) -> Self {
        Self { ignore_separating: true, ..self }
    }

    /// The sweep as searches take it, unless it is one that hits nothing.
    #[inline]
    pub(crate) fn prepare(&self) -> Option<SweepQuery<'a>> {
        Some(SweepQuery {
            probe: self.start.solid()?,
            direction: self.direction.as_dvec3().try_normalize()?,
            limit: (self.max_distance >= 0.0).then(|| self.max_distance.min(f32::MAX))?,
            resting: self.ignore_separating.then(|| RefCell::new(RestingPlanes::new())),
            changes_at_first_hit: Cell::new(None),
        })
    }
}

/// A [`Sweep`] under way. It remembers what it rests on from one target to the next.
pub(crate) struct SweepQuery<'a> {
    probe: Solid<'a>,
    direction: DVec3,
    limit: f32,
    resting: Option<RefCell<RestingPlanes>>,
    changes_at_first_hit: Cell<Option<u32>>,
}

impl SweepQuery<'_> {
    fn changes(&self) -> u32 {
        self.resting.as_ref().map_or(0, |resting| resting.borrow().changes())
    }
}

impl Search for SweepQuery<'_> {
    #[inline]
    fn region(&self) -> Region {
        region_of(&self.probe, 0.0, self.direction)
    }

    #[inline]
    fn limit(&self) -> f32 {
        self.limit
    }

    fn run(&self, target: Placed<'_>, limit: f32, sink: &mut dyn FnMut(Hit) -> f32) -> f32 {
        let stop = {
            let mut resting = self.resting.as_ref().map(RefCell::borrow_mut);
            // A little more than the limit, which was rounded, so that ties reach the sink.
            let max = f64::from(limit) * (1.0 + f64::from(f32::EPSILON));
            Sweeper::run(&self.probe, self.direction, max, resting.as_deref_mut(), |sweeper| {
                target.search(&self.region(), limit, sweeper);
            })
        };
        let Some(stop) = stop.filter(|stop| stop.distance as f32 <= limit) else { return limit };
        self.changes_at_first_hit.update(|changes| changes.or(Some(self.changes())));
        sink(Hit::of(&stop.touch, stop.distance, stop.touch.contact.depth.max(0.0)))
    }

    fn must_repeat(&self) -> bool {
        self.changes_at_first_hit.get().is_some_and(|changes| changes != self.changes())
    }
}

impl Visitor for Sweeper<'_, SubShapeId> {
    #[inline]
    fn visit(&mut self, piece: &impl Obstacle, id: SubShapeId, limit: f32) -> f32 {
        self.meet(piece, id);
        limit.min(self.reach() as f32)
    }
}

impl Shape {
    /// The first hit of a moving convex shape.
    ///
    /// One that starts inside or touching hits at distance 0, with the normal and depth of its deepest contact.
    /// Triangles are hit from both sides, and the inner edges of a flat surface are never reported.
    pub fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        self.only_hit(sweep.prepare().as_ref()?)
    }
}
