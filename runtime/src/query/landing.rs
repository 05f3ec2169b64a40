//! Lowering a wheel until it lands. Unlike a sweep, it passes what is too steep to land on, even a wall that it starts in.
//!
//! The wheels of a vehicle are mostly over the same few triangles. So those are gathered once, for all of them.

use glam::{DVec3, Vec3};
use hullpack_schema::{Bounds, Primitive, SubShapeId, Transform};
use smallvec::SmallVec;

use super::Hit;
use super::pieces::{Placed, PlacedSurface, Visitor};
use crate::contact::sweeper::Sweeper;
use crate::kernel::obstacle::Obstacle;
use crate::kernel::solid::Solid;
use crate::kernel::triangle::Triangle;
use crate::math::{Frame, Pose, quat};
use crate::shape::Shape;
use crate::tree::{Region, STOP};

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

/// What there is to land on within some bounds. Each piece has the `Owner` that it was added with.
pub(crate) struct Pieces<Owner> {
    bounds: Bounds,
    incline: Incline,
    most_triangles: usize,
    triangles: SmallVec<[(Triangle, Owner, SubShapeId); 16]>,
    /// The shapes that have other pieces than triangles of surfaces. Each wheel searches those for itself.
    others: SmallVec<[(Shape, Transform, Owner); 2]>,
}

impl<Owner: Copy + Ord> Pieces<Owner> {
    pub(crate) fn new(bounds: Bounds, incline: Incline, most_triangles: usize) -> Self {
        Self { bounds, incline, most_triangles, triangles: SmallVec::new(), others: SmallVec::new() }
    }

    pub(crate) fn region(&self) -> Region {
        Region::resting(self.bounds)
    }

    /// Whether it has all that is within some bounds.
    pub(crate) fn covers(&self, bounds: &Bounds) -> bool {
        self.triangles.len() <= self.most_triangles && self.bounds.contains(bounds)
    }

    /// Adds those of a shape, and returns [`STOP`] if there are too many.
    pub(crate) fn add(&mut self, shape: &Shape, (transform, frame): (&Transform, &Frame), owner: Owner) -> f32 {
        let (region, mut gatherer) = (self.region(), Gatherer { pieces: self, owner, has_others: false });
        let limit = Placed { shape, placement: Some((transform, frame)) }.search(&region, 0.0, &mut gatherer);
        if gatherer.has_others {
            self.others.push((shape.clone(), *transform, owner));
        }
        limit
    }
}

struct Gatherer<'a, Owner> {
    pieces: &'a mut Pieces<Owner>,
    owner: Owner,
    has_others: bool,
}

impl<Owner: Copy> Visitor for Gatherer<'_, Owner> {
    fn visit(&mut self, _: &impl Obstacle, _: SubShapeId, limit: f32) -> f32 {
        self.has_others = true;
        limit
    }

    fn visit_surface(&mut self, surface: &PlacedSurface<'_>, region: &Region, limit: f32) -> f32 {
        let Pieces { incline, most_triangles, triangles, .. } = self.pieces;
        surface.shape.search_triangles(region, limit, &mut |source, limit| {
            let triangle = surface.facet(source).triangle;
            // The top edge of a kerb is also an edge of the pavement, so a wall's triangles can all be passed.
            if triangle.normal.dot(incline.up.as_dvec3()).abs() >= incline.least_cosine.into() {
                triangles.push((triangle, self.owner, surface.id(source)));
            }
            if triangles.len() > *most_triangles { STOP } else { limit }
        })
    }
}

/// A wheel on its way down: a cylinder with a rounded rim, which is a ball if the rounding is all of it.
#[derive(Clone, Copy)]
pub(crate) struct Landing {
    pub(crate) center: Vec3,
    /// Both of unit length.
    pub(crate) axle: Vec3,
    pub(crate) direction: Vec3,
    pub(crate) reach: f32,
    pub(crate) radius: f32,
    pub(crate) half_width: f32,
    pub(crate) rounding: f32,
}

/// The nearest hit so far. Ties go by owner and id, so the order of the pieces does not matter.
struct First<Owner>(Option<(Hit, Owner)>);

impl<Owner: Copy + Ord> First<Owner> {
    fn consider(&mut self, hit: Hit, owner: Owner) {
        let key = |(hit, owner): (Hit, Owner)| (hit.distance, owner, hit.sub_shape);
        if self.0.is_none_or(|first| key((hit, owner)) < key(first)) {
            self.0 = Some((hit, owner));
        }
    }
}

impl Landing {
    /// Around all that it passes through.
    pub(crate) fn bounds(&self) -> Bounds {
        let across = (1.0 - self.axle * self.axle).max(Vec3::ZERO).map(f32::sqrt);
        let core = across * (self.radius - self.rounding) + self.axle.abs() * (self.half_width - self.rounding);
        let (extent, end) = (core + self.rounding + 1e-3, self.center + self.direction * self.reach);
        Bounds::new(self.center.min(end) - extent, self.center.max(end) + extent)
    }

    /// Faces have a closed form, so they go first. They then rule out nearly all the edges, which have none.
    pub(crate) fn land<Owner: Copy + Ord>(&self, pieces: &Pieces<Owner>) -> Option<(Hit, Owner)> {
        let (bounds, direction, mut first) = (self.bounds(), self.direction.as_dvec3(), First(None));
        let (low, high) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
        let mut doubtful = SmallVec::<[(f64, DVec3, usize); 8]>::new();
        for (index, (triangle, owner, sub_shape)) in pieces.triangles.iter().enumerate() {
            let ([a, b, c], normal) = (triangle.corners, triangle.normal * -triangle.normal.dot(direction).signum());
            let is_clear = (a.min(b).min(c).cmpgt(high) | a.max(b).max(c).cmplt(low)).any();
            if is_clear || !pieces.incline.admits(normal, direction) {
                continue;
            }
            let lowest = self.lowest(normal);
            let distance = (normal.dot(lowest - a) / -normal.dot(direction)).max(0.0);
            let point = lowest + direction * distance;
            if distance == 0.0 || !triangle.is_under(point) {
                doubtful.push((distance, point, index));
            } else if distance <= self.reach.into() {
                let (distance, back_face) = (distance as f32, triangle.is_back(normal));
                let (point, normal) = (point.as_vec3(), normal.as_vec3());
                first.consider(Hit { distance, point, normal, depth: 0.0, back_face, sub_shape: *sub_shape }, *owner);
            }
        }

        let on_face = f64::from(first.0.map_or(self.reach, |(hit, _)| hit.distance));
        doubtful.retain(|&mut (distance, point, index)| {
            // Only the cap of the wheel that would by then be below its plane can meet a triangle.
            let (lead, triangle) = (on_face - distance, &pieces.triangles[index].0);
            let cap = (2.0 * f64::from(self.radius) * lead).sqrt() + 2.0 * f64::from(self.half_width) + lead;
            lead > ROUGHNESS && (distance == 0.0 || !triangle.is_beyond(point, cap)) && !self.passes(triangle, on_face)
        });
        if doubtful.is_empty() && pieces.others.is_empty() {
            return first.0;
        }
        let mut descent =
            Descent { probe: self.solid()?, direction, reach: on_face, incline: pieces.incline, first: First(None) };
        for &(.., index) in &doubtful {
            let (triangle, owner, id) = &pieces.triangles[index];
            descent.meet(triangle, *id).into_iter().for_each(|hit| first.consider(hit, *owner));
        }
        for (shape, transform, owner) in &pieces.others {
            Placed { shape, placement: Some((transform, &Frame::new(transform))) }.search(
                &Region::resting(bounds),
                0.0,
                &mut descent,
            );
            descent.first.0.take().into_iter().for_each(|(hit, ())| first.consider(hit, *owner));
        }
        first.0
    }

    /// Whether one of a few likely axes separates a triangle from all that the wheel sweeps on its way down.
    fn passes(&self, triangle: &Triangle, reach: f64) -> bool {
        let (axle, direction) = (self.axle.as_dvec3(), self.direction.as_dvec3());
        let [a, b, c] = triangle.corners.map(|corner| corner - self.center.as_dvec3());
        let separates = |axis: DVec3| {
            let (tilt, travel, [a, b, c]) =
                (axis.dot(axle), axis.dot(direction) * reach, [a, b, c].map(|it| it.dot(axis)));
            let extent = tilt.abs() * f64::from(self.half_width) + axis.cross(axle).length() * f64::from(self.radius);
            a.min(b).min(c) > travel.max(0.0) + extent || a.max(b).max(c) < travel.min(0.0) - extent
        };
        let sides = [b - a, c - b, a - c].map(|edge| edge.cross(direction));
        [axle, triangle.normal].into_iter().chain(sides).any(separates)
    }

    /// Its point that is farthest against a unit normal.
    fn lowest(&self, normal: DVec3) -> DVec3 {
        let (axle, rounding) = (self.axle.as_dvec3(), f64::from(self.rounding));
        let tilt = normal.dot(axle);
        let rim = (normal - axle * tilt).normalize_or_zero() * (f64::from(self.radius) - rounding);
        self.center.as_dvec3() - rim - axle * (f64::from(self.half_width) - rounding).copysign(tilt) - normal * rounding
    }

    fn solid(&self) -> Option<Solid<'static>> {
        let core = match self.rounding < self.radius {
            true => Primitive::Cylinder {
                radius: self.radius - self.rounding,
                half_height: self.half_width - self.rounding,
            },
            false => Primitive::Sphere { radius: 0.0 },
        };
        let (pose, rounding) = (Pose::new(self.center, quat::from_y_to(self.axle)), f64::from(self.rounding));
        let core = Solid::primitive(&core, &pose.with_scale(Vec3::ONE))?;
        Some(Solid { radius: rounding, extent: core.extent + rounding, ..core })
    }
}

/// Sweeps a wheel against single pieces.
struct Descent {
    probe: Solid<'static>,
    direction: DVec3,
    reach: f64,
    incline: Incline,
    /// Among the pieces that it has visited.
    first: First<()>,
}

impl Descent {
    fn meet(&self, piece: &impl Obstacle, id: SubShapeId) -> Option<Hit> {
        let stop = Sweeper::run(&self.probe, self.direction, self.reach, None, |sweeper| sweeper.meet(piece, id))?;
        self.incline.admits(stop.touch.contact.normal, self.direction).then(|| Hit::of(&stop.touch, stop.distance, 0.0))
    }
}

impl Visitor for Descent {
    fn visit(&mut self, piece: &impl Obstacle, id: SubShapeId, limit: f32) -> f32 {
        self.meet(piece, id).into_iter().for_each(|hit| self.first.consider(hit, ()));
        limit
    }

    /// Their triangles were gathered.
    fn visit_surface(&mut self, _: &PlacedSurface<'_>, _: &Region, limit: f32) -> f32 {
        limit
    }
}
