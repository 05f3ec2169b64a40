//! The manifolds of a pair: each leaf of the guest against the host, and against its neighbours where a seam may be.

use glam::{DAffine3, DVec3};
use hullpack_schema::Bounds;
use smallvec::SmallVec;

use super::convex::RoundedCore;
use super::facets::{self, Facet, Surface};
use super::ghosts;
use super::leaf::{Collidable, ConvexLeaf, inverted, mapped, widen};
use super::manifold::{Manifold, Manifolds, SAME_NORMAL, Standing};
use super::pair::Pair;
use super::separation::{Separation, separation, tolerance};

/// A shape, its pose in the host's coordinates, and a region to search in its own.
type Ground<'a> = (&'a dyn Collidable, &'a DAffine3, Bounds);

impl Pair<'_> {
    pub(super) fn manifolds_in_host(&self, margin: f32) -> Manifolds {
        let mut all = Manifolds::new();
        self.guest_leaves(margin, &mut |guest| {
            let (start, region) = (all.len(), guest.convex.bounds().grown(margin));
            self.add_manifolds(&mut all, (self.host, &DAffine3::IDENTITY, region), guest, margin);
            let own = all.len() - start;
            if all[start..].iter().any(|manifold| manifold.standing != Standing::UnderCenter) {
                self.neighbours_in(region, &mut |neighbour| self.add_manifolds(&mut all, neighbour, guest, margin));
                ghosts::sift(&mut all[start..], own, &guest.convex);
                all.truncate(start + own);
                for at in (start..all.len()).rev() {
                    all[at].points.is_empty().then(|| all.remove(at));
                }
            }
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
        let (start, mut facets) = (manifolds.len(), SmallVec::<[Facet; 16]>::new());
        let mut gathering = Gathering { pair: self, shape, guest, margin, manifolds, first_facet: start };
        shape.leaves(pose, region, &mut |host| match host.active_edges {
            Some(_) => Facet::new(host, &guest.convex, margin).into_iter().for_each(|facet| facets.push(facet)),
            None => gathering.add_solid(host),
        });
        if !facets.is_empty() {
            gathering.first_facet = gathering.manifolds.len();
            facets::manifolds(&mut facets, guest, margin, &mut gathering);
        }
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

/// Collects the manifolds of one leaf of the guest with one shape.
struct Gathering<'a> {
    pair: &'a Pair<'a>,
    shape: &'a dyn Collidable,
    guest: &'a ConvexLeaf<'a>,
    margin: f64,
    manifolds: &'a mut Manifolds,
    /// From here on they are with triangles, and those that are alike are joined.
    first_facet: usize,
}

impl Gathering<'_> {
    fn add_solid(&mut self, host: &ConvexLeaf<'_>) {
        let (ids, leaves) = ([host.id, self.guest.id], [&host.convex, &self.guest.convex]);
        if let Some(found) = separation(leaves[0], leaves[1], self.margin)
            && !self.lift(host.id, &host.convex, &found)
        {
            self.manifolds.push(Manifold::new(ids, leaves, &found, self.margin));
        }
    }
}

impl Surface for Gathering<'_> {
    fn has_one_material(&self, ids: [u32; 2]) -> bool {
        self.shape.has_one_material(ids)
    }

    fn lift(&mut self, id: u32, host: &RoundedCore<'_>, found: &Separation) -> bool {
        let &mut Self { pair, guest, margin, .. } = self;
        let is_floor = |point, normal| pair.has_face_at(point, normal, ghosts::unevenness(&guest.convex));
        let Some(lifted) = ghosts::out_of_seam([id, guest.id], [host, &guest.convex], (found, margin), &is_floor)
        else {
            return false;
        };
        if !lifted.points.is_empty() {
            self.manifolds.push(Manifold { leans_on_neighbour: pair.neighbours.is_some(), ..lifted });
        }
        true
    }

    #[inline]
    fn add(&mut self, new: Manifold) {
        let ((center, reach), unevenness) = (self.guest.convex.ball(), ghosts::unevenness(&self.guest.convex));
        let clearance = |manifold: &Manifold| manifold.normal.dot(center - manifold.deepest().0);
        // A rug is not joined with the floor under it, whose points would take the place of its own.
        let is_level = |kept: &Manifold| {
            (clearance(kept) - clearance(&new)).abs() <= unevenness + kept.normal.distance(new.normal) * reach
        };
        let is_alike = |kept: &&mut Manifold| {
            kept.normal.dot(new.normal) >= SAME_NORMAL
                && is_level(kept)
                && self.shape.has_one_material([kept.ids[0], new.ids[0]])
        };
        if !new.points.is_empty() {
            match self.manifolds[self.first_facet..].iter_mut().find(is_alike) {
                Some(kept) => kept.absorb(new),
                None => self.manifolds.push(new),
            }
        }
    }
}
