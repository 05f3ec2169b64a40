//! What the narrow phase needs of a shape: its convex leaves.

use glam::{DAffine3, DVec3, Vec3};
use hullpack_schema::{Bounds, Primitive};

use super::convex::{Core, RoundedCore};
use crate::math::Pose;

/// A shape that can be taken apart into convex leaves. Implement it for an engine's own shapes, so that they collide
/// with [`ContactShape`](super::ContactShape)s.
pub trait Collidable {
    /// The box around it, in its own coordinates.
    fn bounds(&self) -> Bounds;

    /// Whether it holds triangles or a plane. Seams are judged only on one side of a pair, and this chooses the side.
    fn is_surface(&self) -> bool;

    /// The radius of a ball that fits in its thinnest leaf, or zero if that is flat.
    fn thickness(&self) -> f32;

    /// Visits the leaves that may touch `region`, which is in its own coordinates. Each is moved by the rigid `pose`.
    fn leaves(&self, pose: &DAffine3, region: Bounds, visit: &mut dyn FnMut(&ConvexLeaf<'_>));

    /// Whether two leaves have the same material, so that their contacts may share a manifold.
    fn has_one_material(&self, _leaves: [u32; 2]) -> bool {
        true
    }
}

/// A convex shape of an engine's own, in its own coordinates and without any rounding radius.
pub trait SupportMap {
    /// Its farthest point in a direction, which need not be of unit length.
    fn support(&self, direction: Vec3) -> Vec3;

    /// Gives the corners of the face, edge or vertex that looks most nearly along a unit direction, in order round it.
    fn face(&self, direction: Vec3, corner: &mut dyn FnMut(Vec3));

    /// A point inside it, and how far it reaches from there.
    fn bounding_ball(&self) -> (Vec3, f32);
}

/// One convex piece of a [`Collidable`], in place. Its id comes back in manifolds and hits.
pub struct ConvexLeaf<'a> {
    pub(super) id: u32,
    pub(super) convex: RoundedCore<'a>,
    /// As [`Triangle::real_edges`](crate::Triangle::real_edges), if it is a triangle of a surface.
    pub(super) active_edges: Option<u8>,
}

impl<'a> ConvexLeaf<'a> {
    /// A primitive at a rigid pose. An empty one, or a triangle without area, gives `None`.
    pub fn primitive(id: u32, primitive: Primitive, pose: DAffine3) -> Option<Self> {
        Some(Self { id, convex: RoundedCore::primitive(primitive, pose)?, active_edges: None })
    }

    /// A triangle of a surface, unless it has no area. Bit `i` of `active_edges` is set if the edge from corner `i` to the
    /// next can be bumped into. Where that is not known, give 0, and the other contacts will decide.
    pub fn triangle(id: u32, corners: [DVec3; 3], active_edges: u8) -> Option<Self> {
        Some(Self { id, convex: RoundedCore::triangle(corners)?, active_edges: Some(active_edges) })
    }

    /// All that is within `radius` of a convex shape at a rigid pose.
    pub fn rounded(id: u32, core: &'a dyn SupportMap, radius: f32, pose: DAffine3) -> Self {
        Self { id, convex: RoundedCore::new(Core::Foreign(core), radius.into(), pose), active_edges: None }
    }
}

impl std::fmt::Debug for ConvexLeaf<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ConvexLeaf").field("id", &self.id).finish_non_exhaustive()
    }
}

pub(super) fn widen(pose: Pose) -> DAffine3 {
    DAffine3::from_rotation_translation(pose.rotation.as_dquat().normalize(), pose.position.into())
}

/// The inverse of a rigid pose.
pub(super) fn inverted(pose: &DAffine3) -> DAffine3 {
    let back = pose.matrix3.transpose();
    DAffine3::from_mat3_translation(back, -(back * pose.translation))
}

/// A box around `bounds` after a map.
pub(super) fn mapped(bounds: Bounds, map: &DAffine3) -> Bounds {
    if bounds.is_empty() {
        return bounds;
    }
    let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
    let (center, reach) = (map.transform_point3(min.midpoint(max)), map.matrix3.abs() * (max - min) / 2.0);
    let is_endless = !(center.abs() + reach).cmplt(DVec3::splat(1e18)).all();
    if is_endless { Bounds::EVERYTHING } else { Bounds::rounded_outward(center - reach, center + reach) }
}

/// A shape's bounds, with those of half-spaces made endless.
pub(super) fn bounds_of(shape: &dyn Collidable) -> Bounds {
    mapped(shape.bounds(), &DAffine3::IDENTITY)
}
