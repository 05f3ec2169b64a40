//! The world, and which entity stands for what in it.

use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use hullpack::backend::{AnyBackend, Backend, QueryOnly};
use hullpack::{BodyId, CharacterId, LevelId};

/// The [`hullpack::World`] of an app. Entities follow whatever is done to it, from spawning a body to restoring a snapshot.
///
/// Finding out what was done costs a look at each body, so prefer `Res` to `ResMut` where that is enough.
#[derive(Resource)]
pub struct CollisionWorld {
    pub(crate) world: hullpack::World<AnyBackend>,
    pub(crate) links: Links,
}

#[derive(Default)]
pub(crate) struct Links {
    /// By the indices of their ids.
    bodies: Vec<Option<Link>>,
    /// The bodies that have gone since the last step, whose events may still name them.
    departed: HashMap<BodyId, Entity>,
    pub(crate) characters: HashSet<CharacterId>,
    pub(crate) levels: HashMap<LevelId, Entity>,
}

pub(crate) struct Link {
    pub(crate) body: BodyId,
    pub(crate) entity: Entity,
    /// What both sides last agreed on. The one that differs from it has moved.
    pub(crate) transform: Transform,
    pub(crate) generation: u64,
    /// Whether the entity was there first, and so outlives the body.
    pub(crate) is_adopted: bool,
}

impl CollisionWorld {
    /// A world that a physics engine simulates. Insert it in place of the default, which has no dynamics.
    pub fn with_backend(backend: impl Backend + Any + Send + Sync) -> Self {
        Self { world: hullpack::World::with_backend(AnyBackend::new(backend), [0.0; 3]), links: Links::default() }
    }

    /// The entity of a body, or of the character whose inner body it is. One that was spawned through this resource has
    /// none until the plugin's systems next run.
    pub fn entity_of(&self, body: BodyId) -> Option<Entity> {
        let linked = self.links.get(body).map(|link| link.entity).or_else(|| self.links.departed.get(&body).copied());
        linked.or_else(|| self.links.character(self.world.character_of(body)?))
    }

    /// Forgets what is gone, once the events that could name it have been sent.
    pub(crate) fn forget_departed(&mut self) {
        self.links.departed.clear();
        self.links.characters.retain(|&id| self.world.character(id).is_ok());
    }
}

impl Default for CollisionWorld {
    fn default() -> Self {
        Self::with_backend(QueryOnly::default())
    }
}

impl Deref for CollisionWorld {
    type Target = hullpack::World<AnyBackend>;

    fn deref(&self) -> &Self::Target {
        &self.world
    }
}

impl DerefMut for CollisionWorld {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.world
    }
}

impl Links {
    pub(crate) fn get(&self, body: BodyId) -> Option<&Link> {
        self.bodies.get(body.index())?.as_ref().filter(|link| link.body == body)
    }

    pub(crate) fn get_mut(&mut self, body: BodyId) -> Option<&mut Link> {
        self.bodies.get_mut(body.index())?.as_mut().filter(|link| link.body == body)
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.bodies.iter().flatten().map(|link| link.body)
    }

    /// Gives the link of the removed body that had its slot, if that has not been noticed yet.
    #[must_use]
    pub(crate) fn insert(&mut self, link: Link) -> Option<Link> {
        let index = link.body.index();
        self.bodies.resize_with(self.bodies.len().max(index + 1), || None);
        self.bodies[index].replace(link).inspect(|old| _ = self.departed.insert(old.body, old.entity))
    }

    pub(crate) fn remove(&mut self, body: BodyId) -> Option<Link> {
        let link = self.bodies.get_mut(body.index())?.take_if(|link| link.body == body)?;
        self.departed.insert(body, link.entity);
        Some(link)
    }

    pub(crate) fn character(&self, id: CharacterId) -> Option<Entity> {
        self.characters.contains(&id).then(|| Entity::from_bits(id.0))
    }
}

/// The world says which bodies a step moved, so it does not count as a change.
pub(crate) fn step(mut collision: ResMut<CollisionWorld>, time: Res<Time<Fixed>>) {
    collision.bypass_change_detection().step(time.delta_secs());
}
