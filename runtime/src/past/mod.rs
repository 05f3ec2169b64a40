//! Queries against the world as it was, to judge a shot by what the shooter saw.
//!
//! ```
//! use hullpack::{CharacterId, CharacterSettings, Filter, Ray, World};
//!
//! let (mut world, runner) = (World::new(), CharacterId(1));
//! world.add_character(runner, CharacterSettings::default(), [0.0; 3])?;
//! for tick in 1..=30 {
//!     world.move_character(runner, [6.0, 0.0, 0.0], 1.0 / 60.0)?;
//!     world.record_tick(tick);
//! }
//!
//! let shot = Ray::new([1.05, 1.0, 10.0], [0.0, 0.0, -1.0]);
//! let hit = world.between(10, 0.5)?.cast_ray(&shot, &Filter::new());
//! assert_eq!(hit.and_then(|hit| hit.character()), Some(runner));
//! assert!(world.at(30)?.cast_ray(&shot, &Filter::new()).is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod figure;
mod timelines;

use std::cmp::Ordering;
use std::fmt;

use glam::Vec3;

pub(crate) use self::figure::Figure;
use self::figure::{Identity, Sighting};
pub(crate) use self::timelines::{Instant, Subject, Timelines};
use crate::body::{Body, BodyId, Filter};
use crate::character::{CharacterId, Touched};
use crate::math::Pose;
use crate::query::{Hit, Overlap, Ray, Sweep};
use crate::shape::Leaf;
use crate::stage::{Proxy, Queries, Stage};
use crate::tree::{Region, STOP};

/// A world as it was at a [tick](crate::World::at), or [between two](crate::World::between). Making one changes nothing.
///
/// Between two ticks, poses are interpolated, and all else is as at the earlier one. So is the pose of what was teleported.
/// Its queries see every character, with or without an inner body, and never the inner body itself. A filter's
/// `excluding` and `matching` are asked about a character's inner body, if it has one.
pub struct Past<'a> {
    /// It answers for the bodies that have not changed since before the oldest tick.
    stage: &'a Stage,
    timelines: &'a Timelines,
    /// By slot: the bodies that have no timeline, and have changed since the newest tick.
    fresh: Vec<(u32, Option<Figure>)>,
    instant: Instant,
    unseen: Option<CharacterId>,
}

/// A [`Hit`] in the past. [`Past::resolve`] gives its part, triangle and material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PastHit {
    /// The body or character that was hit. It may have been removed or reshaped since.
    pub touched: Touched,
    /// Where it was hit, in world coordinates. Its fields can be read straight from this type.
    pub hit: Hit,
}

impl PastHit {
    /// The body that was hit, unless it was a character.
    pub fn body(&self) -> Option<BodyId> {
        if let Touched::Body { body, .. } = self.touched { Some(body) } else { None }
    }

    /// The character that was hit, unless it was a body.
    pub fn character(&self) -> Option<CharacterId> {
        if let Touched::Character(id) = self.touched { Some(id) } else { None }
    }
}

impl std::ops::Deref for PastHit {
    type Target = Hit;

    fn deref(&self) -> &Hit {
        &self.hit
    }
}

impl<'a> Past<'a> {
    pub(crate) fn new(
        stage: &'a Stage,
        timelines: &'a Timelines,
        fresh: Vec<(u32, Option<Figure>)>,
        instant: Instant,
    ) -> Self {
        Self { stage, timelines, fresh, instant, unseen: None }
    }

    /// Hides one character from its queries, such as the one that shoots.
    #[must_use]
    pub fn without(self, character: CharacterId) -> Self {
        Self { unseen: Some(character), ..self }
    }

    /// As [`World::cast_ray`](crate::World::cast_ray).
    pub fn cast_ray(&self, ray: &Ray, filter: &Filter<'_>) -> Option<PastHit> {
        Queries::cast_ray(self, ray, filter)
    }

    /// As [`World::blocks_ray`](crate::World::blocks_ray).
    pub fn blocks_ray(&self, ray: &Ray, filter: &Filter<'_>) -> bool {
        Queries::blocks_ray(self, ray, filter)
    }

    /// As [`World::cast_ray_all`](crate::World::cast_ray_all).
    pub fn cast_ray_all(&self, ray: &Ray, filter: &Filter<'_>, hits: &mut Vec<PastHit>) {
        Queries::cast_ray_all(self, ray, filter, hits);
    }

    /// As [`World::sweep`](crate::World::sweep).
    pub fn sweep(&self, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<PastHit> {
        Queries::sweep(self, sweep, filter)
    }

    /// As [`World::overlap`](crate::World::overlap).
    pub fn overlap(&self, overlap: &Overlap<'_>, filter: &Filter<'_>, hits: &mut Vec<PastHit>) {
        Queries::overlap(self, overlap, filter, hits);
    }

    /// As [`World::overlaps`](crate::World::overlaps).
    pub fn overlaps(&self, overlap: &Overlap<'_>, filter: &Filter<'_>) -> bool {
        Queries::overlaps(self, overlap, filter)
    }

    /// A body as it was at the earlier tick, with its pose at this instant, if it existed.
    pub fn body(&self, id: BodyId) -> Option<(&Body, Pose)> {
        let sighting = if let Some(at) = self.fresh_index(id.slot) {
            Sighting::still(self.fresh[at].1.as_ref()?)
        } else if self.timelines.has_body(id.slot) {
            self.timelines.sighting(Subject::Slot(id.slot), self.instant)?
        } else {
            return self.stage.bodies.get(id).filter(|_| !self.timelines.is_inner(id)).map(|body| (body, body.pose));
        };
        Some((sighting.figure.body.as_ref().filter(|body| body.id == id)?, sighting.pose()))
    }

    /// Where a character's feet were, if it existed.
    pub fn character_position(&self, id: CharacterId) -> Option<Vec3> {
        self.timelines.sighting(Subject::Character(id), self.instant)?.feet()
    }

    /// The part, triangle and material of a hit of its own on a body, in the shape that the body had then.
    pub fn resolve(&self, hit: &PastHit) -> Option<Leaf<'_>> {
        let Touched::Body { body, geometry_generation, sub_shape } = hit.touched else { return None };
        let (body, pose) = self.body(body).filter(|(body, _)| body.geometry_generation == geometry_generation)?;
        body.leaf_at(pose, sub_shape)
    }

    fn fresh_index(&self, slot: u32) -> Option<usize> {
        self.fresh.binary_search_by_key(&slot, |&(slot, _)| slot).ok()
    }
}

impl Queries for Past<'_> {
    type Hit = PastHit;
    type Owner = Option<CharacterId>;

    #[inline]
    fn search_bodies(
        &self,
        region: &Region,
        mut limit: f32,
        filter: &Filter<'_>,
        mut visit: impl FnMut(&Proxy, Self::Owner, f32) -> f32,
    ) -> f32 {
        limit = self.stage.broad_phase.search(region, limit, |proxy, limit| {
            let is_live = !self.timelines.answers_for(proxy.id) && self.fresh_index(proxy.id.slot).is_none();
            if is_live && proxy.is_seen(filter, || self.stage.bodies.get(proxy.id)) {
                visit(proxy, None, limit)
            } else {
                limit
            }
        });
        let mut visit_sighting = |sighting: Sighting<'_>, limit| {
            let Figure { proxy, body, identity, .. } = sighting.figure;
            let owner = if let Identity::Character { id, .. } = identity { Some(*id) } else { None };
            if limit == STOP || owner.is_some() && owner == self.unseen || !proxy.is_seen(filter, || body.as_ref()) {
                return limit;
            }
            match sighting.towards {
                Some(_) => visit(&proxy.moved_to(sighting.pose()), owner, limit),
                None => visit(proxy, owner, limit),
            }
        };
        for figure in self.fresh.iter().filter_map(|(_, figure)| figure.as_ref()) {
            if region.may_touch(figure.bounds, limit) {
                limit = visit_sighting(Sighting::still(figure), limit);
            }
        }
        if limit == STOP { STOP } else { self.timelines.search(self.instant, region, limit, visit_sighting) }
    }

    #[inline]
    fn hit(proxy: &Proxy, owner: Self::Owner, hit: Hit) -> PastHit {
        let body =
            Touched::Body { body: proxy.id, geometry_generation: proxy.geometry_generation, sub_shape: hit.sub_shape };
        PastHit { touched: owner.map_or(body, Touched::Character), hit }
    }

    fn break_tie(a: &PastHit, b: &PastHit) -> Ordering {
        a.touched.cmp(&b.touched)
    }
}

impl fmt::Debug for Past<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Past").field("instant", &self.instant).finish_non_exhaustive()
    }
}
