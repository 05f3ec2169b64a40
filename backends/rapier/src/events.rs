//! Contacts and trigger overlaps, in the world's own names.

use std::sync::{Mutex, PoisonError};

use hullpack::glam::Vec3;
use hullpack::{BodyId, SubShapeId};
use rapier3d::dynamics::{RigidBodySet, SoftBodySet, SoftBodyTearEvent};
use rapier3d::geometry::{Collider, ColliderHandle, ColliderSet, CollisionEvent, ContactPair};
use rapier3d::parry::query::QueryDispatcher;
use rapier3d::pipeline::EventHandler;
use rustc_hash::FxHashMap;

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

#[derive(Default)]
pub(crate) struct Log {
    events: Vec<Event>,
    /// The beginnings that have no end yet. By the time of an end, a collider may be gone.
    open: FxHashMap<[(u32, u32); 2], Event>,
}

impl Log {
    pub(crate) fn events(&self) -> &[Event] {
        &self.events
    }

    /// Replaces the events with those of a step.
    pub(crate) fn record(&mut self, table: &Table, step: impl FnOnce(&dyn EventHandler)) {
        self.events.clear();
        step(&Recorder { log: Mutex::new(self), table });
    }
}

struct Recorder<'a> {
    log: Mutex<&'a mut Log>,
    table: &'a Table,
}

impl Recorder<'_> {
    fn side(&self, handle: ColliderHandle, collider: &Collider, id: u32) -> Side {
        let owner = collider.parent().and_then(|body| self.table.owner(body));
        let palette = collider.shape().as_shape().map(ScaledShape::materials);
        let sub_shape = SubShapeId::from_bits(id);
        Side {
            body: owner.map(|owner| owner.id),
            collider: handle,
            part: palette.as_ref().and_then(|palette| palette.shape.resolve(sub_shape)?.part_name()),
            material: palette.as_ref().and_then(|palette| Some(palette.at(id)?.name.clone())),
            sub_shape,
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
        let mut key = handles.map(ColliderHandle::into_raw_parts);
        key.sort_unstable();
        let log = &mut **self.log.lock().unwrap_or_else(PoisonError::into_inner);
        if event.stopped() {
            let kind = if event.sensor() { EventKind::TriggerLeft } else { EventKind::ContactEnded };
            log.events.extend(log.open.remove(&key).map(|began| Event { kind, ..began }));
            return;
        }
        let began = match pair {
            Some(pair) => self.contact(bodies, colliders, pair),
            None => self.entry(colliders, handles),
        };
        if let Some(began) = began {
            log.events.push(began.clone());
            log.open.insert(key, began);
        }
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
