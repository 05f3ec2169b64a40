//! Telling the game what could not be done.

use std::error::Error;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::GlobalTransform;
use bevy_transform::helper::TransformHelper;

use crate::{Body, Character};

/// A component asked for something that could not be done, such as a scale that its shape cannot take. It is also logged.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// The entity with the component.
    pub entity: Entity,
    /// Why. It is a [`hullpack::WorldError`] if the world refused.
    pub error: Box<dyn Error + Send + Sync>,
}

#[derive(SystemParam)]
pub(crate) struct Refusals<'w, 's> {
    messages: MessageWriter<'w, Refused>,
    names: Query<'w, 's, NameOrEntity>,
}

impl Refusals<'_, '_> {
    pub(crate) fn report(&mut self, entity: Entity, error: impl Into<Box<dyn Error + Send + Sync>>) {
        let (error, name) = (error.into(), self.names.get(entity).map_or(entity.to_string(), |name| name.to_string()));
        tracing::warn!("{name}: {error}");
        self.messages.write(Refused { entity, error });
    }
}

type NewlyNested = (Or<(With<Body>, With<Character>)>, Or<(Changed<ChildOf>, Added<Body>, Added<Character>)>);

/// The transform of a body or a character is its place in the world, which a parent would add its own to.
pub(crate) fn check_parents(
    children: Query<(Entity, &ChildOf), NewlyNested>,
    helper: TransformHelper,
    mut refusals: Refusals,
) {
    for (entity, child_of) in children {
        if helper.compute_global_transform(child_of.parent()).is_ok_and(|parent| parent != GlobalTransform::IDENTITY) {
            refusals
                .report(entity, "its parent's transform does not move its collision; give it a parent that has none");
        }
    }
}
