//! Two shapes, and where they touch.

use glam::{DAffine3, DVec3, Vec3};
use smallvec::SmallVec;

use super::convex::RoundedCore;
use super::facets::{Facet, NearFacet};
use super::leaf::{Collidable, ConvexLeaf, bounds_of, inverted, mapped, widen};
use super::manifold::Manifold;
use super::separation::{Separation, separation};
use crate::math::Pose;

/// Two shapes at a relative pose. Every answer lists them in their order, each in its own coordinates.
///
/// The surface, or else the larger shape, is the *host*. The leaves of the other, the *guest*, are looked up in its tree.
pub struct Pair<'a> {
    pub(super) host: &'a dyn Collidable,
    pub(super) guest: &'a dyn Collidable,
    /// Whether the host is the second shape.
    is_flipped: bool,
    guest_to_host: DAffine3,
    pub(super) neighbours: Option<&'a Neighbours<'a>>,
}

/// Visits the shapes around a pair's host, each with its pose in the host's coordinates. See [`Pair::among`].
pub type Neighbours<'a> = dyn Fn(&mut dyn FnMut(&dyn Collidable, Pose)) + 'a;

/// The nearest points of two shapes, or the deepest if they overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosestPoints {
    /// The leaf of each shape.
    pub leaves: [u32; 2],
    /// The point on each shape.
    pub points: [Vec3; 2],
    /// The outward normal of each shape there.
    pub normals: [Vec3; 2],
    /// In metres, and negative where they overlap.
    pub distance: f32,
}

/// The contacts that share a normal: those of two solid leaves, or of one with a plane and a material of a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct ContactManifold {
    /// The leaf of each shape. On a surface, it is the deepest triangle.
    pub leaves: [u32; 2],
    /// The outward normal of each shape.
    pub normals: [Vec3; 2],
    points: SmallVec<[ContactPoint; 9]>,
    leans_on_neighbour: bool,
}

/// A point of a [`ContactManifold`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// The point on each shape.
    pub points: [Vec3; 2],
    /// Along the normal, and negative where they overlap.
    pub distance: f32,
}

impl ContactManifold {
    /// The deepest point and the outline of the contact, which are at most nine.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points
    }

    /// Whether it is at a seam with a [neighbour](Pair::among). It must then be found anew if a neighbour moves or goes.
    pub fn leans_on_neighbour(&self) -> bool {
        self.leans_on_neighbour
    }
}

impl<'a> Pair<'a> {
    /// `second_in_first` is the pose of the second shape in the coordinates of the first.
    pub fn new(first: &'a dyn Collidable, second: &'a dyn Collidable, second_in_first: Pose) -> Self {
        let rank = |shape: &dyn Collidable| (shape.is_surface(), bounds_of(shape).size().length_squared());
        let guest = usize::from(rank(first) >= rank(second));
        Self::with_guest([first, second], second_in_first, guest)
    }

    /// A pair of which one shape, `mover` (0 or 1), may slide from the other onto that one's neighbours.
    ///
    /// Its manifolds have no bumps where the two are flush. The neighbours should be all static and kinematic shapes
    /// near the mover that it collides with. They are visited only if a contact may be at a seam.
    pub fn among(
        shapes: [&'a dyn Collidable; 2],
        second_in_first: Pose,
        mover: usize,
        neighbours: &'a Neighbours<'a>,
    ) -> Self {
        Self { neighbours: Some(neighbours), ..Self::with_guest(shapes, second_in_first, mover) }
    }

    fn with_guest([first, second]: [&'a dyn Collidable; 2], second_in_first: Pose, guest: usize) -> Self {
        let (is_flipped, pose) = (guest == 0, widen(second_in_first));
        let (host, guest, guest_to_host) =
            if is_flipped { (second, first, inverted(&pose)) } else { (first, second, pose) };
        Self { host, guest, is_flipped, guest_to_host, neighbours: None }
    }

    /// Which of the two is the guest: 0 or 1. A contact keeps the guest's leaf while it slides over the host's triangles,
    /// so that is the leaf by which to match contacts from one step to the next.
    pub fn guest(&self) -> usize {
        usize::from(!self.is_flipped)
    }

    /// The nearest or deepest two leaves, if they are within `margin` metres.
    pub fn closest_points(&self, margin: f32) -> Option<ClosestPoints> {
        let mut best = None::<([u32; 2], Separation)>;
        self.guest_leaves(margin, &mut |leaf| {
            let limit = best.map_or(margin.into(), |(_, best)| best.distance);
            best = nearest_leaf(self.host, &leaf.convex, limit).map(|(id, found)| ([id, leaf.id], found)).or(best);
        });
        best.map(|(ids, found)| ClosestPoints {
            leaves: self.ordered(ids),
            points: self.points(found.points),
            normals: self.normals(found.normal),
            distance: found.distance as f32,
        })
    }

    /// The manifolds of all leaves that are within `margin` metres.
    pub fn manifolds(&self, margin: f32) -> impl ExactSizeIterator<Item = ContactManifold> {
        self.manifolds_in_host(margin).into_iter().map(
            |Manifold { ids, normal, points, leans_on_neighbour, .. }| {
                let point = |(on_guest, distance): (DVec3, f64)| ContactPoint {
                    points: self.points([on_guest - normal * distance, on_guest]),
                    distance: distance as f32,
                };
                let points = points.into_iter().map(point).collect();
                ContactManifold { leaves: self.ordered(ids), normals: self.normals(normal), points, leans_on_neighbour }
            },
        )
    }

    /// Visits the guest's leaves that may be within `margin` of the host, in the host's coordinates.
    pub(super) fn guest_leaves(&self, margin: f32, visit: &mut dyn FnMut(&ConvexLeaf<'_>)) {
        let region = mapped(self.host.bounds().grown(margin.max(0.0)), &inverted(&self.guest_to_host));
        self.guest.leaves(&self.guest_to_host, region, visit);
    }

    /// A point of the host and one of the guest, each in its own coordinates, in the order of the shapes.
    fn points(&self, [on_host, on_guest]: [DVec3; 2]) -> [Vec3; 2] {
        let on_guest = self.guest_to_host.matrix3.transpose() * (on_guest - self.guest_to_host.translation);
        self.ordered([on_host.as_vec3(), on_guest.as_vec3()])
    }

    /// The outward normal of each shape, in its own coordinates, from the host's.
    fn normals(&self, normal: DVec3) -> [Vec3; 2] {
        self.ordered([normal.as_vec3(), (self.guest_to_host.matrix3.transpose() * -normal).as_vec3()])
    }

    /// Between the order of host and guest and the order of the shapes, either way.
    pub(super) fn ordered<T>(&self, [a, b]: [T; 2]) -> [T; 2] {
        if self.is_flipped { [b, a] } else { [a, b] }
    }
}

impl std::fmt::Debug for Pair<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pair").field("guest", &self.guest()).finish_non_exhaustive()
    }
}

/// The leaf of a shape that is nearest to a convex in the shape's coordinates, or deepest in it, if within `margin`.
fn nearest_leaf(shape: &dyn Collidable, convex: &RoundedCore<'_>, margin: f64) -> Option<(u32, Separation)> {
    let (all, around) = (bounds_of(shape), convex.bounds());
    let away = (all.min - around.max).max(around.min - all.max).max(Vec3::ZERO).length();
    // The trees can only be asked for a box, so the box grows until the answer is certain.
    let mut radius = (f64::from(away) + convex.ball().1).max(0.01).min(margin);
    loop {
        let (region, mut best) = (around.grown(radius.max(0.0) as f32), None::<(u32, Separation)>);
        let region = mapped(region, &DAffine3::IDENTITY);
        shape.leaves(&DAffine3::IDENTITY, region, &mut |leaf| {
            let limit = best.map_or(margin, |(_, best)| best.distance);
            let Some(found) = separation(&leaf.convex, convex, limit.max(0.0)) else { return };
            let facet = Facet::new(leaf, convex, f64::MAX);
            let found = facet.and_then(|facet| NearFacet::new(facet, convex, found).under_seam()).unwrap_or(found);
            if found.distance <= limit {
                best = Some((leaf.id, found));
            }
        });
        let needed = best.map_or(margin, |(_, best)| best.distance);
        if needed <= radius || region.contains(&all) || !region.is_finite() {
            return best;
        }
        radius = needed.min(radius * 4.0);
    }
}
