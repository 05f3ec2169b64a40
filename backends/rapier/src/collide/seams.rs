//! Contacts between a convex leaf and the triangles of a surface, without the bumps of its inner edges.
//!
//! One triangle cannot tell whether an edge that is not real is flat, a gentle ridge or, from behind, a sharp one. The
//! other contacts can: an edge that does not rise above the plane of a deeper contact is not in the way, so its triangle
//! may only push along its own face.

use hullpack::glam::DVec3;
use smallvec::SmallVec;

use super::convex::{Convex, Core};
use super::leaves::Leaf;
use super::patch::{Patch, SAME_NORMAL};
use super::polygon;
use super::separation::{Separation, tolerance};

/// The cosine of the 5 degrees beyond which a convex edge is real.
const FLAT: f64 = 0.9962;

/// A triangle near the convex leaf.
pub(super) struct Touch {
    id: u32,
    triangle: Convex<'static>,
    /// Its normal on the leaf's side.
    face: DVec3,
    found: Separation,
    is_seam: bool,
}

impl Touch {
    /// `None` unless `leaf` is a triangle of a surface.
    pub(super) fn new(leaf: &Leaf<'_>, other: &Convex<'_>, found: Separation) -> Option<Self> {
        let (Core::Flat(corners, normal), Some(real_edges)) = (&leaf.convex.core, leaf.real_edges) else { return None };
        let ((center, reach), at) = (other.ball(), found.points[0]);
        let distances = || polygon::edges(corners).map(|edge| polygon::nearest_on_segment(edge, at).distance(at));
        let near = distances().fold(f64::MAX, f64::min) + tolerance(reach);
        Some(Self {
            id: leaf.id,
            triangle: Convex::new(Core::Flat(corners.clone(), *normal), 0.0, leaf.convex.pose),
            face: *normal * normal.dot(center - corners[0]).signum(),
            found,
            is_seam: distances().enumerate().any(|(edge, distance)| distance <= near && real_edges >> edge & 1 == 0),
        })
    }

    fn is_on_face(&self) -> bool {
        self.found.normal.dot(self.face) > 1.0 - 1e-9
    }

    fn is_hidden_by(&self, deeper: &Separation, noise: f64) -> bool {
        let offset = self.found.points[0] - deeper.points[0];
        // A real edge can still be met from where the face across it is, as the top of a cliff is from inland.
        (self.is_seam || self.face.dot(deeper.normal).abs() < FLAT)
            && self.found.normal.dot(deeper.normal) < SAME_NORMAL
            && offset.dot(deeper.normal) <= 2.0 * noise + 1e-3 * offset.length()
    }
}

/// Turns the triangles near one leaf into patches, deepest first.
pub(super) fn patches(touches: &mut [Touch], leaf: &Leaf<'_>, margin: f64, mut report: impl FnMut(Patch)) {
    let noise = tolerance(leaf.convex.ball().1);
    let rank = |touch: &Touch| touch.found.distance + if touch.is_on_face() { 0.0 } else { 2.0 * noise };
    touches.sort_unstable_by(|a, b| rank(a).total_cmp(&rank(b)).then(a.id.cmp(&b.id)));

    let mut planes = SmallVec::<[Separation; 8]>::new();
    for touch in &*touches {
        let (ids, pair) = ([touch.id, leaf.id], [&touch.triangle, &leaf.convex]);
        if !touch.is_on_face() && planes.iter().any(|plane| touch.is_hidden_by(plane, noise)) {
            let mut patch = Patch::of_faces(ids, pair, touch.face, margin);
            patch.points.retain(|point| point.1 >= touch.found.distance - noise);
            report(patch);
            continue;
        }
        if planes.iter().all(|plane| plane.normal.dot(touch.found.normal) < SAME_NORMAL) {
            planes.push(touch.found);
        }
        // An edge that is met almost along the face, as a rolling ball meets the next triangle, is that face too.
        let is_level = touch.is_seam && touch.found.normal.dot(touch.face) >= SAME_NORMAL;
        let found = if is_level { Separation { normal: touch.face, ..touch.found } } else { touch.found };
        report(Patch::new(ids, pair, &found, margin));
    }
}
