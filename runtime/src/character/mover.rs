//! The bodies and other characters around one character, behind one set of queries.

use glam::Vec3;

use super::{Character, CharacterContact, CharacterId, CharacterSet, CharacterShape, Touched};
use crate::body::{Body, BodyId, Filter, LayerMask};
use crate::math::{Pose, Velocity, quat};
use crate::query::{Hit, Overlap, Ray, Sweep};
use crate::stage::{BodyHit, Queries, Stage};
use crate::tree::Region;
use hullpack_schema::Motion;

/// A surface within this many metres of the padding is touched.
const TOLERANCE: f32 = 1e-3;

/// Lists that are kept from one move to the next, so that moves allocate nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    body_hits: Vec<BodyHit>,
    hits: Vec<Hit>,
    pub(super) contacts: Vec<CharacterContact>,
}

/// Works out one character's moves among the bodies and the other characters, and changes none of them.
pub(crate) struct Mover<'a> {
    stage: &'a Stage,
    others: &'a CharacterSet,
    pub(super) shape: &'a CharacterShape,
    pub(super) scratch: &'a mut Scratch,
    /// Leaves out all that moves.
    pub(super) is_static_only: bool,
    id: CharacterId,
    layers: LayerMask,
    filter: Option<Filter<'a>>,
}

/// [`TOLERANCE`], or more where `f32` is too coarse for it.
pub(super) fn tolerance_at(position: Vec3) -> f32 {
    TOLERANCE.max(position.abs().max_element() * (8.0 * f32::EPSILON))
}

impl<'a> Mover<'a> {
    pub(crate) fn new(
        stage: &'a Stage,
        others: &'a CharacterSet,
        id: CharacterId,
        shape: &'a CharacterShape,
        scratch: &'a mut Scratch,
    ) -> Self {
        let layers = stage.layers.colliding_with(shape.settings.layer);
        Self { stage, others, shape, scratch, is_static_only: false, id, layers, filter: None }
    }

    /// Leaves out what a filter does not see.
    pub(crate) fn narrow(&mut self, filter: Filter<'a>) {
        (self.layers, self.filter) = (self.layers & filter.layers, Some(filter));
    }

    pub(super) fn body_of(&self, contact: &CharacterContact) -> Option<&'a Body> {
        self.stage.bodies.get(contact.body()?)
    }

    /// How far beyond the padding contacts are found.
    pub(super) fn margin_at(&self, feet: Vec3) -> f32 {
        self.shape.settings.predictive_distance.max(2.0 * tolerance_at(feet))
    }

    /// Puts the contacts within the margin in the scratch list, nearest first.
    pub(super) fn overlap(&mut self, feet: Vec3) {
        let Scratch { mut body_hits, mut hits, mut contacts } = std::mem::take(self.scratch);
        let (shape, pose, margin) = (self.shape.padded(0.0), self.shape.pose(feet), self.margin_at(feet));
        let at = |pose: Pose| Overlap::new(&shape, pose.position).with_rotation(pose.rotation);
        self.with_filter(|filter| self.stage.overlap(&at(pose).with_margin(margin), filter, &mut body_hits));
        contacts.clear();
        contacts.extend(body_hits.iter().map(|hit| self.body_contact(hit)));

        self.for_others(&Region::resting(self.shape.bounds(feet).grown(margin)), 0.0, |other| {
            let padding = other.settings().padding;
            other.shape.unpadded.overlap(&at(other.seen_from_inside(pose)).with_margin(margin + padding), &mut hits);
            let is_same_spot = other.position().abs_diff_eq(feet, tolerance_at(feet));
            contacts.extend(hits.iter().map(|hit| {
                let contact = self.character_contact(other, hit, hit.depth + padding);
                if is_same_spot {
                    CharacterContact { normal: self.way_out(), is_walkable: false, ..contact }
                } else {
                    contact
                }
            }));
        });
        if contacts.len() > body_hits.len() {
            contacts.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap).then(a.touched.cmp(&b.touched)));
        }
        *self.scratch = Scratch { body_hits, hits, contacts };
    }

    /// How far the character can go along a unit direction, and what stops it, if anything does within `reach`.
    pub(super) fn sweep(&self, feet: Vec3, direction: Vec3, reach: f32) -> Option<(f32, CharacterContact)> {
        self.sweep_among(true, feet, direction, reach)
    }

    /// The same, with or without the other characters.
    pub(super) fn sweep_among(
        &self,
        sees_others: bool,
        feet: Vec3,
        direction: Vec3,
        reach: f32,
    ) -> Option<(f32, CharacterContact)> {
        // A slightly thinner shape starts clear of all that the character only touches.
        let (tolerance, pose) = (tolerance_at(feet), self.shape.pose(feet));
        let shape = self.shape.padded(-tolerance);
        let sweep = Sweep::new(&shape, pose.position, direction, reach).with_rotation(pose.rotation);
        let hit = self.with_filter(|filter| self.stage.sweep(&sweep.ignoring_separating(), filter));
        let mut first = hit.map(|hit| (hit.distance, self.body_contact(&hit)));

        self.for_others(&Region::swept(self.shape.bounds(feet), direction), reach, |other| {
            if !sees_others {
                return;
            }
            let (shape, pose) = (self.shape.padded(other.settings().padding - tolerance), other.seen_from_inside(pose));
            let sweep = Sweep::new(&shape, pose.position, other.shape.rotation.inverse() * direction, reach);
            if let Some(hit) = other.shape.unpadded.sweep(&sweep.with_rotation(pose.rotation).ignoring_separating()) {
                let contact = self.character_contact(other, &hit, hit.depth);
                if first.is_none_or(|(distance, first)| (hit.distance, contact.touched) < (distance, first.touched)) {
                    first = Some((hit.distance, contact));
                }
            }
        });
        // Back off to where the full shape touches. After a graze that would be too far to trust.
        let back_off = |normal: Vec3| tolerance / (-normal.dot(direction)).max(0.05);
        first.map(|(distance, contact)| ((distance - back_off(contact.normal)).max(0.0), contact))
    }

    /// How far a body that has just come by `way` must shove the character, to have it still on the side where it was.
    pub(super) fn shove_of(&self, body: BodyId, feet: Vec3, way: Vec3) -> Option<Vec3> {
        let (shape, start) = (self.shape.padded(-tolerance_at(feet)), self.shape.pose(feet + way));
        let (back, length) = (-way).normalize_and_length();
        let sweep = Sweep::new(&shape, start.position, back, length).with_rotation(start.rotation);
        let is_it = |other: &Body| other.id() == body;
        let hit =
            self.stage.sweep(&sweep.ignoring_separating(), &Filter::new().on_layers(self.layers).matching(&is_it))?;
        Some(hit.normal * (-back.dot(hit.normal) * (length - hit.distance)).max(0.0))
    }

    /// The first surface of a body on the way between two points, unless the way starts inside one.
    pub(super) fn probe(&self, from: Vec3, to: Vec3) -> Option<CharacterContact> {
        let mut hit = self.with_filter(|filter| self.stage.cast_ray(&Ray::between(from, to), filter))?;
        if hit.back_face {
            hit.hit.normal = -hit.normal;
        }
        (hit.distance > 0.0).then(|| self.body_contact(&hit))
    }

    /// Whether the contact's body is marked unwalkable.
    pub(super) fn is_forbidden(&self, contact: &CharacterContact) -> bool {
        self.body_of(contact).is_some_and(|body| !body.state().walkable)
    }

    pub(super) fn velocity_at(&self, contact: &CharacterContact) -> Vec3 {
        let velocity = match contact.touched {
            Touched::Body { body, .. } => self.stage.bodies.get(body).map(|body| body.velocity_at(contact.point)),
            Touched::Character(id) => self.others.get(id).map(Character::velocity),
        };
        // A body can turn about a centre of mass so far off that this overflows.
        velocity.filter(|&velocity| Velocity::is_in_range(velocity)).unwrap_or_default()
    }

    /// Runs a query that sees no inner bodies, since characters meet as characters.
    fn with_filter<T>(&self, query: impl FnOnce(&Filter<'_>) -> T) -> T {
        let (owners, is_static_only) = (&self.others.owners, self.is_static_only);
        let own = self.filter;
        let accepts = |body: &Body| {
            let is_seen = body.state().motion == Motion::Static || !is_static_only && !owners.contains_key(&body.id());
            is_seen && own.is_none_or(|filter| filter.sees(body))
        };
        let filter = Filter::new().on_layers(self.layers);
        query(&if is_static_only || own.is_some() || !owners.is_empty() { filter.matching(&accepts) } else { filter })
    }

    fn for_others(&self, region: &Region, limit: f32, mut visit: impl FnMut(&Character)) {
        if !self.is_static_only {
            self.others.search(region, limit, |other| {
                if other.id != self.id && self.layers.contains(other.settings().layer) {
                    visit(other);
                }
            });
        }
    }

    fn body_contact(&self, hit: &BodyHit) -> CharacterContact {
        let BodyHit { body, geometry_generation, hit: Hit { point, normal, depth, sub_shape, .. } } = *hit;
        let touched = Touched::Body { body, geometry_generation, sub_shape };
        let contact = CharacterContact { touched, point, normal, gap: -depth, is_walkable: false };
        CharacterContact { is_walkable: self.shape.is_gentle(normal) && !self.is_forbidden(&contact), ..contact }
    }

    /// The level direction in which it leaves others who are in the very same spot. Ids fan out by the golden angle.
    fn way_out(&self) -> Vec3 {
        let (sine, cosine) = libm::sincosf((self.id.0 % 1024) as f32 * 2.399_963);
        self.shape.rotation * Vec3::new(cosine, 0.0, sine)
    }

    /// The contact for a hit in the frame of another character's shape.
    fn character_contact(&self, other: &Character, hit: &Hit, depth: f32) -> CharacterContact {
        let pose = other.shape_pose();
        let normal = pose.rotation * hit.normal;
        CharacterContact {
            touched: Touched::Character(other.id),
            point: pose.transform_point(hit.point) + normal * other.settings().padding,
            normal,
            gap: -depth,
            is_walkable: self.shape.is_gentle(normal),
        }
    }
}

impl Character {
    /// A pose in the frame of this character's shape.
    fn seen_from_inside(&self, pose: Pose) -> Pose {
        let own = self.shape_pose();
        Pose::new(
            own.rotation.inverse() * (pose.position - own.position),
            quat::mul(own.rotation.inverse(), pose.rotation),
        )
    }
}
