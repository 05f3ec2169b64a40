//! The [rule for seams](super::seam) applied to whole manifolds, whichever triangles, parts or bodies they are from.
//!
//! ```text
//!          +-------+
//!          |  -->  | b          The box has sunk a little, so the side of the next tile is in its way.
//!     -----+---a---+-+-----     That side does not rise above the plane of the deeper contact a.
//!       tile         | tile
//! ```
//!
//! It is the host's face or edge that must be under the plane, and not only the points of contact: a ramp is first met
//! at its foot. A ghost that is flush with the plane is turned to push along it, and not dropped. Engines reuse a pair's
//! contacts for a few centimetres of travel, and by then the leaf may have nothing else to stand on.

use glam::DVec3;
use smallvec::SmallVec;

use super::convex::RoundedCore;
use super::facets::FLAT;
use super::manifold::{Manifold, Standing};
use super::seam::ContactPlane;
use super::separation::{Separation, above, tolerance};
use crate::kernel::obstacle::SlopeError;

/// Normals whose cosine is above this differ by rounding alone.
const PARALLEL: f64 = 1.0 - 1e-12;

/// The height that a flush piece may have above its neighbour, to a leaf: 0.2% of its reach, and at most 2 mm.
pub(super) fn unevenness(leaf: &RoundedCore<'_>) -> f64 {
    2.0 * tolerance(leaf.ball().1)
}

/// The plane of a real contact.
#[derive(Clone, Copy)]
struct Support {
    plane: ContactPlane,
    is_face: bool,
    /// Whether it is that of another body than the host.
    is_neighbour: bool,
}

impl Support {
    fn buries(&self, manifold: &Manifold) -> bool {
        // A face that is nearly level with a support is the next face of a gentle slope.
        let steepest = match manifold.standing {
            Standing::OnFace if self.is_face => FLAT,
            Standing::OnEdge => PARALLEL,
            _ => return false,
        };
        // The far corners of a large piece are allowed some tilt. Near the contact, that would hide a step.
        let near = ContactPlane { tilt: if self.is_face { 0.0 } else { self.plane.tilt }, ..self.plane };
        self.plane.normal.dot(manifold.normal) < steepest
            && manifold.feature.touched.iter().all(|&point| near.buries(point))
            && manifold.feature.corners.iter().all(|&corner| self.plane.buries(corner))
    }
}

/// Sifts the manifolds of one leaf. The first `own` are with the host. The rest are with its neighbours. A ghost
/// that is not flush is left without points.
pub(super) fn sift(manifolds: &mut [Manifold], own: usize, leaf: &RoundedCore<'_>) {
    let noise = unevenness(leaf);
    let rank = |at: usize| manifolds[at].deepest().1 + noise * f64::from(manifolds[at].standing as u8);
    let mut order: SmallVec<[(f64, usize); 8]> = (0..manifolds.len()).map(|at| (rank(at), at)).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let mut supports = SmallVec::<[Support; 8]>::new();
    for (_, at) in order {
        let manifold = &mut manifolds[at];
        match supports.iter().find(|support| support.buries(manifold)) {
            Some(support) => level(manifold, support, leaf),
            None => {
                let point = manifold.deepest().0;
                let plane = ContactPlane { point, normal: manifold.normal, noise, tilt: SlopeError::MOST };
                supports.push(Support {
                    plane,
                    is_face: manifold.standing != Standing::OnEdge,
                    is_neighbour: at >= own,
                });
            }
        }
    }
}

/// Replaces the points of a ghost by those where the leaf, as near to them as it gets, meets the support's plane.
fn level(ghost: &mut Manifold, support: &Support, leaf: &RoundedCore<'_>) {
    let ContactPlane { point: origin, normal, noise, .. } = support.plane;
    ghost.points.clear();
    for &flush in ghost.feature.touched.iter().filter(|&point| normal.dot(point - origin).abs() <= noise) {
        let on_leaf = leaf.face(-normal, flush).nearest(flush) - normal * leaf.radius;
        ghost.points.push((on_leaf, normal.dot(on_leaf - origin)));
    }
    (ghost.normal, ghost.leans_on_neighbour) = (normal, support.is_neighbour);
    ghost.simplify(noise / 2.0);
}

/// The contact with a face of `host`, if the shortest way out of it only leads into a piece that continues that face.
///
/// A corner that lands in a seam has its shortest way out of each piece towards the other, so neither gives the plane
/// that would bury them. `is_floor(point, normal)` says whether any piece has a face there that looks that way.
pub(super) fn out_of_seam(
    ids: [u32; 2],
    [host, leaf]: [&RoundedCore<'_>; 2],
    (found, margin): (&Separation, f64),
    is_floor: &dyn Fn(DVec3, DVec3) -> bool,
) -> Option<Manifold> {
    let (noise, center) = (unevenness(leaf), leaf.core_ball().0);
    if found.distance >= -noise / 2.0 || host.is_under(center, found.normal) {
        return None;
    }
    let normal = host.face_normals().find(|&normal| {
        // The way out of a seam is never away from the floor.
        if normal.dot(found.normal) < -0.1 {
            return false;
        }
        let top = host.support(normal);
        let Some(outward) = found.normal.reject_from_normalized(normal).try_normalize() else { return false };
        let beyond = found.points[0] + normal * normal.dot(top - found.points[0]) + outward * (2.0 * noise);
        normal.dot(found.normal) < PARALLEL
            && normal.dot(center - top) > 0.0
            && normal.dot(top - found.points[0]) <= leaf.ball().1
            && !host.is_under(beyond, normal)
            && is_floor(beyond, normal)
    })?;
    let lowest = above(host, leaf, normal);
    let lowest = host.is_under(lowest.points[1], normal).then_some((lowest.points[1], lowest.distance));
    Some(Manifold::of_faces(ids, [host, leaf], normal, margin, |points| points.extend(lowest)))
}
