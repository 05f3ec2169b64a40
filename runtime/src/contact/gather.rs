//! The manifolds of a pair: each leaf of the guest against the host, and against its neighbours where a seam may be.

use glam::{DAffine3, DVec3};
use hullpack_schema::Bounds;
use smallvec::SmallVec;

use super::facets::{self, NearFacet};
use super::ghosts;
use super::leaf::{Collidable, ConvexLeaf, inverted, mapped, widen};
use super::manifold::{Manifold, Manifolds, SAME_NORMAL, Standing};
use super::pair::Pair;
use super::separation::{separation, tolerance};

/// A shape, its pose in the host's coordinates, and a region to search in its own.
type Ground<'a> = (&'a dyn Collidable, &'a DAffine3, Bounds);

impl Pair<'_> {
    pub(super) fn manifolds_in_host(&self, margin: f32) -> Manifolds {
        let mut all = Manifolds::new();
        self.guest_leaves(margin, &mut |guest| {
            let (mut found, region) = (Manifolds::new(), guest.convex.bounds().grown(margin));
            self.add_manifolds(&mut found, (self.host, &DAffine3::IDENTITY, region), guest, margin);
            let own = found.len();
            if found.iter().any(|manifold| manifold.standing != Standing::UnderCenter) {
                self.neighbours_in(region, &mut |neighbour| self.add_manifolds(&mut found, neighbour, guest, margin));
                if found.len() > 1 {
                    ghosts::sift(&mut found, own, &guest.convex);
                }
            }
            all.extend(found);
        });
        all
    }

    fn neighbours_in(&self, region: Bounds, visit: &mut dyn FnMut(Ground<'_>)) {
        let Some(neighbours) = self.neighbours else { return };
        neighbours(&mut |shape, pose| {
            let pose = widen(pose);
            let region = mapped(region, &inverted(&pose));
            if region.intersects(&shape.bounds()) {
                visit((shape, &pose, region));
            }
        });
    }

    fn add_manifolds(&self, manifolds: &mut Manifolds, ground: Ground<'_>, guest: &ConvexLeaf<'_>, margin: f32) {
        let ((shape, pose, region), margin) = (ground, f64::from(margin));
        let (start, mut near) = (manifolds.len(), SmallVec::<[NearFacet; 4]>::new());
        let is_floor = |point, normal| self.has_face_at(point, normal, ghosts::unevenness(&guest.convex));
        shape.leaves(pose, region, &mut |host| {
            let (ids, leaves) = ([host.id, guest.id], [&host.convex, &guest.convex]);
            let Some(found) = separation(&host.convex, &guest.convex, margin) else { return };
            let facet = NearFacet::new(host, &guest.convex, found);
            let is_known_seam = facet.as_ref().is_some_and(|facet| facet.is_seam);
            let lifted = (!is_known_seam).then(|| ghosts::out_of_seam(ids, leaves, (&found, margin), &is_floor));
            match (lifted.flatten(), facet) {
                (Some(lifted), _) if lifted.points.is_empty() => {}
                (Some(lifted), _) => {
                    manifolds.push(Manifold { leans_on_neighbour: self.neighbours.is_some(), ..lifted })
                }
                (None, Some(facet)) => near.push(facet),
                (None, None) => manifolds.push(Manifold::new(ids, leaves, &found, margin)),
            }
        });
        let solids = manifolds.len();
        facets::manifolds(&mut near, guest, margin, |new| {
            let is_alike = |kept: &&mut Manifold| {
                kept.normal.dot(new.normal) >= SAME_NORMAL && shape.has_one_material([kept.ids[0], new.ids[0]])
            };
            match manifolds[solids..].iter_mut().find(is_alike) {
                _ if new.points.is_empty() => {}
                Some(kept) => kept.absorb(new),
                None => manifolds.push(new),
            }
        });
        manifolds[start..].iter_mut().for_each(|manifold| manifold.simplify(tolerance(guest.convex.ball().1)));
    }

    /// Whether the host or a neighbour has a face with a normal that passes within `noise` of a point.
    fn has_face_at(&self, point: DVec3, normal: DVec3, noise: f64) -> bool {
        let (region, mut is_found) = (Bounds::rounded_outward(point - noise, point + noise), false);
        let mut search = |(shape, pose, region): Ground<'_>| {
            shape.leaves(pose, region, &mut |ConvexLeaf { convex, .. }| {
                is_found |= normal.dot(convex.support(normal) - point).abs() <= noise && convex.is_under(point, normal);
            });
        };
        search((self.host, &DAffine3::IDENTITY, region));
        self.neighbours_in(region, &mut search);
        is_found
    }
}
