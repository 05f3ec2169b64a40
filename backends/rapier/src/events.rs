//! Rapier's own events in the world's names, for games that have colliders of their own in it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hullpack::glam::Vec3;
use hullpack::{BodyId, Part, SubShapeId};
use rapier3d::dynamics::{RigidBodySet, SoftBodySet, SoftBodyTearEvent};
use rapier3d::geometry::{Collider, ColliderHandle, ColliderSet, CollisionEvent, ContactPair};
use rapier3d::parry::query::QueryDispatcher;
use rapier3d::pipeline::EventHandler;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::contacts::{Contacts, PairKey, key_of};
use crate::handles::Table;
use crate::{Dispatcher, ScaledShape};

/// What happened between two bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// Two solid bodies touch, or are about to within the step.
    ContactBegan,
    /// They no longer do, or one is gone.
    ContactEnded,
    /// A body overlaps a trigger.
    TriggerEntered,
    /// It no longer does, or one of them is gone.
    TriggerLeft,
}

/// A change in whether two bodies touch. An end repeats all but the kind of its beginning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The two bodies. A trigger comes first.
    pub sides: [Side; 2],
    /// The deepest point of the contact. For a trigger, where the other body was.
    pub point: Vec3,
    /// From the first body towards the second. Zero for a trigger.
    pub normal: Vec3,
    /// How fast they closed along the normal, in m/s.
    pub speed: f32,
}

/// One body of an [`Event`], and what of it was touched.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Side {
    /// `None` for a collider that the game put into Rapier itself.
    pub body: Option<BodyId>,
    /// Its collider at the time.
    pub collider: ColliderHandle,
    /// The name of the part of a compound, as [`Leaf::part_name`](hullpack::Leaf::part_name) gives it.
    pub part: Option<String>,
    /// The name of the material there.
    pub material: Option<String>,
    /// The leaf, for [`World::resolve_sub_shape`](hullpack::World::resolve_sub_shape).
    pub sub_shape: SubShapeId,
    /// The generation that the leaf is from.
    pub geometry_generation: u64,
}

impl Event {
    /// If `body` takes part: its side, and then the other.
    pub fn seen_from(&self, body: BodyId) -> Option<[&Side; 2]> {
        let [first, second] = &self.sides;
        [[first, second], [second, first]].into_iter().find(|[own, _]| own.body == Some(body))
    }
}

/// An [`Event`] whose names are shared. Its strings are made only for a game that asks for it.
#[derive(Clone)]
struct Record {
    event: Event,
    /// The part and the material of each side.
    names: [[Option<Arc<str>>; 2]; 2],
}

/// Saved states share its tables until those change.
#[derive(Clone, Default)]
pub(crate) struct Log {
    records: Vec<Record>,
    events: OnceLock<Vec<Event>>,
    /// The beginnings that have no end yet. By the time of an end, a collider may be gone.
    open: Arc<FxHashMap<PairKey, Record>>,
    names: Arc<FxHashSet<Arc<str>>>,
    scratch: String,
}

impl Log {
    pub(crate) fn events(&self) -> &[Event] {
        let spell_out = |Record { event, names }: &Record| {
            let mut event = event.clone();
            for (side, names) in event.sides.iter_mut().zip(names) {
                [side.part, side.material] = names.each_ref().map(|name| name.as_deref().map(str::to_owned));
            }
            event
        };
        self.events.get_or_init(|| self.records.iter().map(spell_out).collect())
    }

    /// Replaces the events with those of a step.
    pub(crate) fn record(&mut self, table: &Table, contacts: &mut Contacts, step: impl FnOnce(&dyn EventHandler)) {
        self.records.clear();
        self.events.take();
        step(&Recorder { books: Mutex::new((self, contacts)), table });
    }

    fn names_of(&mut self, collider: &Collider, sub_shape: SubShapeId) -> [Option<Arc<str>>; 2] {
        let Some(palette) = ScaledShape::of(collider).map(ScaledShape::materials) else { return [None, None] };
        let Some(leaf) = palette.shape.resolve(sub_shape) else { return [None, None] };
        let material = palette.replacement.or(leaf.material).map(|material| &*material.name);
        [self.shared(leaf.parts().map(Part::name).filter(|name| !name.is_empty())), self.shared(material.into_iter())]
    }

    /// Some names joined by `/`, unless there are none.
    fn shared<'a>(&mut self, mut names: impl Iterator<Item = &'a str>) -> Option<Arc<str>> {
        names.next()?.clone_into(&mut self.scratch);
        names.for_each(|name| self.scratch.extend(["/", name]));
        if !self.names.contains(&*self.scratch) {
            // A game may make up names without end, so the set is swept before it grows.
            if self.names.len() >= self.names.capacity().max(1024) {
                Arc::make_mut(&mut self.names).retain(|name| Arc::strong_count(name) > 1);
            }
            Arc::make_mut(&mut self.names).insert(self.scratch.as_str().into());
        }
        self.names.get(&*self.scratch).cloned()
    }
}

struct Recorder<'a> {
    books: Mutex<(&'a mut Log, &'a mut Contacts)>,
    table: &'a Table,
}

impl Recorder<'_> {
    fn side(&self, handle: ColliderHandle, collider: &Collider, id: u32) -> Side {
        let owner = collider.parent().and_then(|body| self.table.owner(body));
        Side {
            body: owner.map(|owner| owner.id),
            collider: handle,
            part: None,
            material: None,
            sub_shape: SubShapeId::from_bits(id),
            geometry_generation: owner.map_or(0, |owner| owner.geometry_generation),
        }
    }

    fn contact(&self, bodies: &RigidBodySet, colliders: &ColliderSet, pair: &ContactPair) -> Option<Event> {
        let (first, second) = (colliders.get(pair.collider1)?, colliders.get(pair.collider2)?);
        let (manifold, contact) = pair.find_deepest_contact()?;
        let on_first = manifold.subshape_pos1().map_or(contact.local_p1, |place| place * contact.local_p1);
        let (point, normal) = (first.position() * on_first, manifold.data.normal);
        let velocity = |of: &Collider| of.parent().map_or(Vec3::ZERO, |body| bodies[body].velocity_at_point(point));
        let sides = [
            self.side(pair.collider1, first, manifold.subshape1),
            self.side(pair.collider2, second, manifold.subshape2),
        ];
        let speed = (velocity(first) - velocity(second)).dot(normal);
        Some(Event { kind: EventKind::ContactBegan, sides, point, normal, speed })
    }

    fn entry(&self, colliders: &ColliderSet, mut handles: [ColliderHandle; 2]) -> Option<Event> {
        if !colliders.get(handles[0])?.is_sensor() {
            handles.reverse();
        }
        let (trigger, other) = (colliders.get(handles[0])?, colliders.get(handles[1])?);
        // The nearest leaves, since a fast body may be through a trigger within one step.
        let place = trigger.position().inv_mul(other.position());
        let nearest = Dispatcher.distance(&place, trigger.shape(), other.shape()).unwrap_or(0.0.into());
        let sides =
            [self.side(handles[0], trigger, nearest.subshape1), self.side(handles[1], other, nearest.subshape2)];
        Some(Event {
            kind: EventKind::TriggerEntered,
            sides,
            point: other.translation(),
            normal: Vec3::ZERO,
            speed: 0.0,
        })
    }
}

impl EventHandler for Recorder<'_> {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        let handles = [event.collider1(), event.collider2()];
        let (key, (log, contacts)) = (key_of(handles), &mut *self.books.lock().unwrap_or_else(PoisonError::into_inner));
        if event.stopped() {
            contacts.stop(key);
            if let Some(mut record) = Arc::make_mut(&mut log.open).remove(&key) {
                record.event.kind = if event.sensor() { EventKind::TriggerLeft } else { EventKind::ContactEnded };
                log.records.push(record);
            }
            return;
        }
        let began = match pair {
            Some(pair) => {
                let owner = |collider| self.table.owner(colliders.get(collider)?.parent()?);
                if let [Some(first), Some(second)] = [pair.collider1, pair.collider2].map(owner) {
                    contacts.start(key, [first, second]);
                }
                self.contact(bodies, colliders, pair)
            }
            None => self.entry(colliders, handles),
        };
        if let Some(event) = began {
            let names = event.sides.each_ref().map(|side| log.names_of(&colliders[side.collider], side.sub_shape));
            log.records.push(Record { event, names });
            Arc::make_mut(&mut log.open).extend(log.records.last().map(|record| (key, record.clone())));
        }
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
