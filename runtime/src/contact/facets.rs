//! Contacts between a convex leaf and the triangles of a surface, without the bumps of its inner edges.
//!
//! Most leaves are *borne* by a triangle: their lowest point along its normal is over it. That takes one support point
//! to find, and then no triangle that is under that one's plane needs GJK.
//!
//! A contact with an edge that is buried by the [rule for seams](super::seam) is not dropped here. Its triangle may still
//! bear the leaf, and so pushes along its own face.

use glam::DVec3;
use smallvec::SmallVec;

use super::convex::{Core, RoundedCore};
use super::leaf::ConvexLeaf;
use super::manifold::{Manifold, Points, SAME_NORMAL};
use super::seam::ContactPlane;
use super::separation::{Separation, is_borne, of_solids, over_plane, separation, tolerance};
use crate::kernel::obstacle::SlopeError;
use crate::math::polygon;

/// The cosine of the 5 degrees beyond which a convex edge is real.
pub(super) const FLAT: f64 = 0.9962;

/// A triangle of a surface whose plane is near the leaf.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    id: u32,
    /// Counter-clockwise about `face`.
    corners: [DVec3; 3],
    active_edges: u8,
    /// Its normal on the leaf's side.
    face: DVec3,
    /// The separation from its plane.
    plane: Separation,
    bears_leaf: bool,
}

impl Facet {
    /// `None` unless `host` is a triangle of a surface, and may be within `margin` of the leaf.
    #[inline]
    pub(super) fn new(host: &ConvexLeaf<'_>, leaf: &RoundedCore<'_>, margin: f64) -> Option<Self> {
        let (&Core::Flat([a, b, c], normal), Some(edges)) = (&host.convex.core, host.active_edges) else { return None };
        let (center, reach) = leaf.ball();
        let height = normal.dot(center - a);
        if height.abs() > reach + margin || leaf.is_clear_of(&[a, b, c], margin) {
            return None;
        }
        let (corners, active_edges, face) = match height >= 0.0 {
            true => ([a, b, c], edges, normal),
            false => ([a, c, b], edges & 0b010 | edges >> 2 & 1 | (edges & 1) << 2, -normal),
        };
        let plane = over_plane(a, face, leaf);
        let is_near = plane.distance <= margin;
        is_near.then(|| Self {
            id: host.id,
            corners,
            active_edges,
            face,
            plane,
            bears_leaf: is_borne(&corners, &plane, leaf),
        })
    }

    fn triangle(&self) -> RoundedCore<'static> {
        RoundedCore::flat(self.corners, self.face)
    }

    /// How far the highest and the lowest of its corners are above the plane of another.
    fn heights_over(&self, other: &Self) -> [f64; 2] {
        let heights = DVec3::from_array(self.corners.map(|corner| other.face.dot(corner - other.corners[0])));
        [heights.max_element(), heights.min_element()]
    }

    /// Whether the leaf is wholly beyond one of its edges. That is cheaper to know than GJK.
    fn is_beside(&self, leaf: &RoundedCore<'_>, margin: f64) -> bool {
        let center = leaf.core_ball().0;
        let outside = |(from, to): (DVec3, DVec3)| {
            let outward = (to - from).cross(self.face);
            (outward.dot(center - from) > 0.0).then_some((from, outward))
        };
        polygon::edges(&self.corners).filter_map(outside).any(|(from, outward)| {
            let gap = outward.dot(leaf.support(-outward) - from);
            gap > 0.0 && gap * gap > (margin + leaf.radius).powi(2) * outward.length_squared()
        })
    }

    fn separation(&self, leaf: &RoundedCore<'_>, margin: f64) -> Option<Separation> {
        match leaf.core {
            _ if self.bears_leaf => Some(self.plane),
            _ if self.is_beside(leaf, margin) => None,
            Core::Point => separation(&self.triangle(), leaf, margin),
            _ => of_solids(&self.triangle(), leaf, margin).filter(|found| found.distance <= margin),
        }
    }
}

/// A facet, and where it is nearest to the leaf.
#[derive(Clone, Copy)]
pub(super) struct NearFacet {
    facet: Facet,
    found: Separation,
    /// A bit for each of the edges that are nearest to the contact.
    edges: u8,
}

impl NearFacet {
    pub(super) fn new(facet: Facet, leaf: &RoundedCore<'_>, found: Separation) -> Self {
        let (at, [a, b, c]) = (found.points[0], facet.corners);
        let distances = [(a, b), (b, c), (c, a)].map(|edge| polygon::nearest_on_segment(edge, at).distance(at));
        let distances = DVec3::from_array(distances);
        let edges = distances.cmple(DVec3::splat(distances.min_element() + tolerance(leaf.ball().1))).bitmask() as u8;
        Self { facet, found, edges }
    }

    /// Whether one of the nearest edges is not real.
    fn is_seam(&self) -> bool {
        self.edges & !self.facet.active_edges != 0
    }

    /// How deep the leaf is under the face, if its shortest way out of this triangle only leads into the next one.
    pub(super) fn under_seam(&self) -> Option<Separation> {
        let Facet { corners, face, plane: under, .. } = self.facet;
        // On rough ground, the plane of a steep triangle can pass over the centre of what rests on its edge.
        let is_sunk = self.is_seam() && self.found.distance < 0.0 && self.found.normal.dot(face) > -0.1;
        (is_sunk && polygon::is_over(&corners, face, under.points[1])).then_some(under)
    }

    fn is_on_face(&self) -> bool {
        self.found.normal.dot(self.facet.face) > 1.0 - 1e-9
    }

    fn is_hidden_by(&self, deeper: &Separation, noise: f64) -> bool {
        let plane =
            ContactPlane { point: deeper.points[0], normal: deeper.normal, noise: 2.0 * noise, tilt: SlopeError::MOST };
        // A real edge can still be met from where the face across it is, as the top of a cliff is from inland.
        (self.is_seam() || self.facet.face.dot(deeper.normal).abs() < FLAT)
            && self.found.normal.dot(deeper.normal) < SAME_NORMAL
            && plane.buries(self.found.points[0])
    }

    /// The manifold of a contact that nothing hides.
    fn manifold(&self, leaf: &ConvexLeaf<'_>, margin: f64, noise: f64) -> Manifold {
        let (Facet { id, corners, face, .. }, mut found) = (self.facet, self.found);
        // An edge that is met almost along the face, as a rolling ball meets the next triangle, is that face too.
        let is_level = self.is_seam() && found.normal.dot(face) >= SAME_NORMAL;
        if is_level {
            found.points[1] += (found.normal - face) * leaf.convex.radius;
            found.normal = face;
        }
        let mut manifold = Manifold::new([id, leaf.id], [&self.facet.triangle(), &leaf.convex], &found, margin);
        if !is_level && !self.is_on_face() {
            // A solver keeps four points, widest first, and so would drop an end of a ridge for the slopes beside it.
            let edges = || polygon::edges(&corners).enumerate().filter(|&(index, _)| self.edges >> index & 1 == 1);
            manifold.points.retain(|&mut (point, distance)| {
                let at = point - found.normal * distance;
                let is_on = |(_, edge)| polygon::nearest_on_segment(edge, at).distance(at) <= noise;
                distance <= found.distance + noise || edges().any(is_on)
            });
        }
        manifold
    }
}

/// What turning facets into manifolds needs to know, and where the manifolds go.
pub(super) trait Surface {
    fn has_one_material(&self, ids: [u32; 2]) -> bool;

    /// Takes over a contact with a real edge that only leads into another piece, and says whether it did.
    fn lift(&mut self, id: u32, triangle: &RoundedCore<'_>, found: &Separation) -> bool;

    fn add(&mut self, manifold: Manifold);
}

/// Turns the triangles near one leaf into manifolds.
pub(super) fn manifolds(facets: &mut [Facet], leaf: &ConvexLeaf<'_>, margin: f64, surface: &mut impl Surface) {
    let (convex, noise) = (&leaf.convex, tolerance(leaf.convex.ball().1));
    let (bearers, rest) = bear(facets, leaf, margin, surface);
    let on_its_face = |facet: &Facet, least: f64| {
        let no_deeper = |points: &mut Points| points.retain(|point| point.1 >= least - noise);
        Manifold::of_faces([facet.id, leaf.id], [&facet.triangle(), convex], facet.face, margin, no_deeper)
    };

    let mut touches = SmallVec::<[NearFacet; 4]>::new();
    for facet in &*rest {
        if let Some(bearer) = bearers.iter().find(|bearer| facet.heights_over(bearer)[0] <= noise) {
            // The leaf is above all of it. One that slopes gently away may be what it sinks onto next.
            if facet.face.dot(bearer.face) > 0.5 {
                surface.add(on_its_face(facet, bearer.plane.distance));
            }
        } else if let Some(found) = facet.separation(convex, margin) {
            let mut touch = NearFacet::new(*facet, convex, found);
            // A corner that has sunk in beside a seam has its shortest way out of both triangles aslant, across the seam.
            if touch.edges & facet.active_edges == 0 && !touch.is_on_face() && found.normal.dot(facet.face) > 0.5 {
                touch.found = touch.under_seam().unwrap_or(found);
            }
            if touch.is_seam() || !surface.lift(facet.id, &facet.triangle(), &found) {
                touches.push(touch);
            }
        }
    }

    let rank = |touch: &NearFacet| touch.found.distance + if touch.is_on_face() { 0.0 } else { 2.0 * noise };
    touches.sort_unstable_by(|a, b| rank(a).total_cmp(&rank(b)).then(a.facet.id.cmp(&b.facet.id)));
    let mut planes: SmallVec<[Separation; 8]> = bearers.iter().map(|bearer| bearer.plane).collect();
    for touch in &touches {
        let hides = |plane: &Separation| plane.distance <= rank(touch) && touch.is_hidden_by(plane, noise);
        if !touch.is_on_face() && planes.iter().any(hides) {
            surface.add(on_its_face(&touch.facet, touch.found.distance));
            continue;
        }
        if planes.iter().all(|plane| plane.normal.dot(touch.found.normal) < SAME_NORMAL) {
            planes.push(touch.found);
        }
        surface.add(touch.manifold(leaf, margin, noise));
    }
}

/// Makes a manifold for each facet that bears the leaf, with all that are in its plane and of its material.
///
/// Returns the bearers that the leaf's centre is above, which no floor can hide, and the facets that are left.
fn bear<'a>(
    mut facets: &'a mut [Facet],
    leaf: &ConvexLeaf<'_>,
    margin: f64,
    surface: &mut impl Surface,
) -> (SmallVec<[Facet; 2]>, &'a mut [Facet]) {
    let (mut bearers, (center, reach)) = (SmallVec::new(), leaf.convex.ball());
    let flatness = 0.05 * tolerance(reach);
    while let Some(&bearer) = facets.iter().filter(|facet| facet.bears_leaf).min_by_key(|facet| facet.id) {
        let mut count = 0;
        for at in 0..facets.len() {
            let (facet, [highest, lowest]) = (&facets[at], facets[at].heights_over(&bearer));
            let is_level = highest.max(-lowest) <= flatness && facet.face.dot(bearer.face) >= SAME_NORMAL;
            if facet.id == bearer.id || is_level && surface.has_one_material([bearer.id, facet.id]) {
                facets.swap(count, at);
                count += 1;
            }
        }
        let (level, rest) = facets.split_at_mut(count);
        let triangles = level.iter().map(|facet| &facet.corners);
        surface.add(Manifold::on_plane([bearer.id, leaf.id], triangles, &leaf.convex, &bearer.plane, margin));
        // The side of a tile can bear a corner that has sunk into the floor, but the leaf's centre is never level with it.
        let is_floor = level.iter().any(|facet| polygon::is_over(&facet.corners, bearer.face, center));
        bearers.extend(is_floor.then_some(bearer));
        facets = rest;
    }
    (bearers, facets)
}
