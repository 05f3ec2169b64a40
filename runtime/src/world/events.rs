//! The events of a step, gathered from the backend and the stage.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::World;
use crate::backend::{Backend, ContactChange, Touch};
use crate::body::{BodyId, BodyTable};
use crate::character::CharacterId;
use crate::dynamics::{Contact, Event, Side, Travel};

/// What the last step did. Its lists keep their memory, so a running game's events allocate nothing.
#[derive(Clone, Default)]
pub(super) struct Happenings {
    pub(super) events: Vec<Event>,
    /// In the order of the bodies' ids.
    pub(super) travels: Vec<Travel>,
    /// For each pair that touches: how it began, and how many of the backend's contacts have yet to end.
    /// Checkpoints share it until it changes.
    touching: Arc<HashMap<[BodyId; 2], (Contact, usize)>>,
}

impl Happenings {
    fn record(&mut self, bodies: &BodyTable, change: ContactChange) -> Option<()> {
        let event = match change {
            ContactChange::Hit(touch) => Event::Hit(contact(bodies, touch)?),
            ContactChange::Began(touch) => {
                let contact = contact(bodies, touch)?;
                let pair = contact.sides.each_ref().map(|side| side.body);
                let (_, count) = Arc::make_mut(&mut self.touching).entry(pair).or_insert_with(|| (contact.clone(), 0));
                *count += 1;
                match *count {
                    1 => Event::ContactBegan(contact),
                    _ => (contact.speed >= Touch::HIT_SPEED).then_some(Event::Hit(contact))?,
                }
            }
            ContactChange::Ended([a, b]) => {
                let Entry::Occupied(mut open) = Arc::make_mut(&mut self.touching).entry([a.min(b), a.max(b)]) else {
                    return None;
                };
                open.get_mut().1 -= 1;
                (open.get().1 == 0).then(|| Event::ContactEnded(open.remove().0))?
            }
        };
        self.events.push(event);
        Some(())
    }
}

fn contact(bodies: &BodyTable, touch: Touch) -> Option<Contact> {
    let Touch { bodies: ids, sub_shapes, point, normal, impulse, speed } = touch;
    let side = |at: usize| Some(Side::of(bodies.get(ids[at])?, sub_shapes[at]));
    let (sides, normal) =
        if ids[0] < ids[1] { ([side(0)?, side(1)?], normal) } else { ([side(1)?, side(0)?], -normal) };
    Some(Contact { sides, point, normal, impulse, speed })
}

impl<B: Backend> World<B> {
    /// What happened in the last step: contacts, then broken joints, then triggers.
    ///
    /// Events are cheap to clone, for a game that changes the world as it reads them. Those of triggers come from the
    /// world's own geometry, so the same moves give the same ones under every backend, the built-in one included.
    pub fn events(&self) -> &[Event] {
        &self.happenings.events
    }

    /// The bodies whose pose or velocity the last step changed, in the order of their ids.
    pub fn moved_bodies(&self) -> impl ExactSizeIterator<Item = BodyId> + '_ {
        self.happenings.travels.iter().map(|travel| travel.body)
    }

    /// The bodies that were in a trigger after the last step, in the order of their ids.
    pub fn bodies_inside(&self, trigger: BodyId) -> impl Iterator<Item = BodyId> + '_ {
        let inside = self.triggers.inside();
        let own = &inside[inside.partition_point(|pair| pair[0] < trigger)..];
        own.iter().take_while(move |pair| pair[0] == trigger).map(|pair| pair[1])
    }

    /// The characters that were in a trigger after the last step, in the order of their ids.
    pub fn characters_inside(&self, trigger: BodyId) -> impl Iterator<Item = CharacterId> + '_ {
        let inside = &self.visits.inside;
        let own = &inside[inside.partition_point(|pair| pair.0 < trigger)..];
        own.iter().take_while(move |pair| pair.0 == trigger).map(|pair| pair.1)
    }

    pub(super) fn gather_events(&mut self) {
        let Self { backend, happenings, stage, joints, triggers, visits, characters, .. } = self;
        happenings.events.clear();
        if let Some(dynamics) = backend.as_dynamics_mut() {
            dynamics.contacts(&mut |change| _ = happenings.record(&stage.bodies, change));
        }
        if let Some(held) = backend.as_joints_mut() {
            let first = happenings.events.len();
            held.overloaded_joints(&mut |id| happenings.events.extend(joints.remove(id).map(Event::JointBroke)));
            for event in &happenings.events[first..] {
                if let Event::JointBroke(joint) = event {
                    held.remove_joint(joint.id);
                }
            }
        }
        let Happenings { travels, events, .. } = happenings;
        triggers.update(stage, travels, |body| characters.owner_of(body).is_some(), events);
        if !triggers.is_empty() || !visits.inside.is_empty() {
            visits.update(stage, characters.iter(), travels, events);
        }
        characters.update_each(|it| it.trail.is_some(), |it| it.trail = None);
    }
}
