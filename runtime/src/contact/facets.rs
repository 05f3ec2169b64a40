//! Contacts between a convex leaf and the triangles of a surface, without the bumps of its inner edges.
//!
//! A contact with an edge that is buried by the [rule for seams](super::seam) is not dropped here. Its triangle may still
//! bear the leaf, and so pushes along its own face.

use glam::DVec3;
use smallvec::SmallVec;

use super::convex::{Core, RoundedCore};
use super::leaf::ConvexLeaf;
use super::manifold::{Manifold, Points, SAME_NORMAL};
use super::seam::ContactPlane;
use super::separation::{Separation, above, tolerance};
use crate::kernel::obstacle::SlopeError;
use crate::math::polygon;

/// The cosine of the 5 degrees beyond which a convex edge is real.
pub(super) const FLAT: f64 = 0.9962;

/// A triangle near the convex leaf.
pub(super) struct NearFacet {
    id: u32,
    triangle: RoundedCore<'static>,
    /// Its normal on the leaf's side.
    face: DVec3,
    found: Separation,
    /// The edges that are nearest to the contact.
    edges: SmallVec<[(DVec3, DVec3); 3]>,
    /// Whether one of those is not real.
    pub(super) is_seam: bool,
    /// Whether none of them is.
    is_inland: bool,
}

impl NearFacet {
    /// `None` unless `leaf` is a triangle of a surface.
    pub(super) fn new(leaf: &ConvexLeaf<'_>, other: &RoundedCore<'_>, found: Separation) -> Option<Self> {
        let (Core::Flat(corners, normal), Some(active_edges)) = (&leaf.convex.core, leaf.active_edges) else {
            return None;
        };
        let ((center, reach), at) = (other.ball(), found.points[0]);
        let distance = |edge| polygon::nearest_on_segment(edge, at).distance(at);
        let near = polygon::edges(corners).map(distance).fold(f64::MAX, f64::min) + tolerance(reach);
        let nearest = || polygon::edges(corners).enumerate().filter(|&(_, edge)| distance(edge) <= near);
        Some(Self {
            id: leaf.id,
            triangle: RoundedCore::new(Core::Flat(corners.clone(), *normal), 0.0, leaf.convex.pose),
            face: *normal * normal.dot(center - corners[0]).signum(),
            found,
            edges: nearest().map(|(_, edge)| edge).collect(),
            is_seam: nearest().any(|(index, _)| active_edges >> index & 1 == 0),
            is_inland: nearest().all(|(index, _)| active_edges >> index & 1 == 0),
        })
    }

    /// How deep the leaf is under the face, if its shortest way out of this triangle only leads into the next one.
    pub(super) fn under_seam(&self, other: &RoundedCore<'_>) -> Option<Separation> {
        let under = above(&self.triangle, other, self.face);
        let corners = self.triangle.face(self.face, DVec3::ZERO).corners;
        let is_sunk = self.is_seam && self.found.distance < 0.0;
        (is_sunk && polygon::is_over(&corners, self.face, under.points[1])).then_some(under)
    }

    fn is_on_face(&self) -> bool {
        self.found.normal.dot(self.face) > 1.0 - 1e-9
    }

    fn is_hidden_by(&self, deeper: &Separation, noise: f64) -> bool {
        let plane =
            ContactPlane { point: deeper.points[0], normal: deeper.normal, noise: 2.0 * noise, tilt: SlopeError::MOST };
        // A real edge can still be met from where the face across it is, as the top of a cliff is from inland.
        (self.is_seam || self.face.dot(deeper.normal).abs() < FLAT)
            && self.found.normal.dot(deeper.normal) < SAME_NORMAL
            && plane.buries(self.found.points[0])
    }
}

/// Turns the triangles near one leaf into manifolds, deepest first.
pub(super) fn manifolds(
    touches: &mut [NearFacet],
    leaf: &ConvexLeaf<'_>,
    margin: f64,
    mut report: impl FnMut(Manifold),
) {
    let noise = tolerance(leaf.convex.ball().1);
    // A corner that has sunk in beside a seam has its shortest way out of both triangles aslant, across that seam.
    let is_aslant = |touch: &NearFacet| !touch.is_on_face() && touch.found.normal.dot(touch.face) > 0.5;
    for touch in touches.iter_mut().filter(|touch| touch.is_inland && is_aslant(touch)) {
        touch.found = touch.under_seam(&leaf.convex).unwrap_or(touch.found);
    }
    let rank = |touch: &NearFacet| touch.found.distance + if touch.is_on_face() { 0.0 } else { 2.0 * noise };
    touches.sort_unstable_by(|a, b| rank(a).total_cmp(&rank(b)).then(a.id.cmp(&b.id)));

    let mut planes = SmallVec::<[Separation; 8]>::new();
    for touch in &*touches {
        let (ids, pair) = ([touch.id, leaf.id], [&touch.triangle, &leaf.convex]);
        if !touch.is_on_face() && planes.iter().any(|plane| touch.is_hidden_by(plane, noise)) {
            let no_deeper = |points: &mut Points| points.retain(|point| point.1 >= touch.found.distance - noise);
            report(Manifold::of_faces(ids, pair, touch.face, margin, no_deeper));
            continue;
        }
        if planes.iter().all(|plane| plane.normal.dot(touch.found.normal) < SAME_NORMAL) {
            planes.push(touch.found);
        }
        // An edge that is met almost along the face, as a rolling ball meets the next triangle, is that face too.
        let is_level = touch.is_seam && touch.found.normal.dot(touch.face) >= SAME_NORMAL;
        let mut found = touch.found;
        if is_level {
            found.points[1] += (found.normal - touch.face) * leaf.convex.radius;
            found.normal = touch.face;
        }
        let mut manifold = Manifold::new(ids, pair, &found, margin);
        if !is_level && !touch.is_on_face() {
            // A solver keeps four points, widest first, and so would drop an end of a ridge for the slopes beside it.
            manifold.points.retain(|&mut (point, distance)| {
                let at = point - found.normal * distance;
                let is_on = |&edge| polygon::nearest_on_segment(edge, at).distance(at) <= noise;
                distance <= found.distance + noise || touch.edges.iter().any(is_on)
            });
        }
        report(manifold);
    }
}
