//! Keeping bodies and their entities in step, in both directions.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use hullpack::backend::AnyBackend;
use hullpack::{BodyId, Motion, NewBody, Pose, WorldError};

use crate::level::InLevel;
use crate::refusal::Refusals;
use crate::world::{CollisionWorld, Link, Links};

/// The body that an entity stands for. It counts as changed after each commit to that body.
///
/// The entity's `Transform` follows the body. Changing it moves a kinematic body there over the next step, and teleports
/// any other, and a new scale is committed. Despawning the entity, or removing this, removes the body.
#[derive(Component, Debug)]
#[require(Transform)]
pub struct Body(BodyId);

impl Body {
    /// Its id in the [`CollisionWorld`].
    pub fn id(&self) -> BodyId {
        self.0
    }
}

/// Makes an entity of your own a body, whose pose and scale come from its `Transform`. A [`Body`] then replaces this.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct MakeBody(pub NewBody);

impl Link {
    fn new(body: &hullpack::Body, entity: Entity, is_adopted: bool) -> Self {
        Self { body: body.id(), entity, transform: transform_of(body), generation: body.generation(), is_adopted }
    }

    /// Does to the entity what befits the loss of its body.
    fn let_go(self, commands: &mut Commands) {
        match commands.get_entity(self.entity) {
            Ok(mut entity) if self.is_adopted => _ = entity.try_remove::<Body>(),
            Ok(mut entity) => entity.try_despawn(),
            Err(_) => {}
        }
    }
}

fn transform_of(body: &hullpack::Body) -> Transform {
    Transform { translation: body.pose().position, rotation: body.pose().rotation, scale: body.state().scale }
}

fn link(links: &mut Links, link: Link, commands: &mut Commands) {
    if let Some(stale) = links.insert(link) {
        stale.let_go(commands);
    }
}

pub(crate) fn make(
    wanted: Query<(Entity, &MakeBody, &Transform)>,
    mut collision: ResMut<CollisionWorld>,
    mut commands: Commands,
    mut refusals: Refusals,
) {
    let CollisionWorld { world, links } = collision.bypass_change_detection();
    for (entity, MakeBody(new), transform) in wanted {
        commands.entity(entity).remove::<MakeBody>();
        let new = new.clone().at(transform.translation).with_rotation(transform.rotation).with_scale(transform.scale);
        match world.spawn(new).and_then(|id| world.body(id)) {
            Ok(body) => {
                link(links, Link { transform: *transform, ..Link::new(body, entity, true) }, &mut commands);
                commands.entity(entity).insert(Body(body.id()));
            }
            Err(error) => refusals.report(entity, error),
        }
    }
}

/// Takes the transforms that the game has changed to the world. One that is refused is put back.
pub(crate) fn push(
    edited: Query<(&Body, &mut Transform), Changed<Transform>>,
    mut collision: ResMut<CollisionWorld>,
    mut refusals: Refusals,
) {
    for (&Body(id), mut transform) in edited {
        let CollisionWorld { world, links } = collision.bypass_change_detection();
        let Some(link) = links.get_mut(id).filter(|link| link.transform != *transform) else { continue };
        let is_rescaled = link.transform.scale != transform.scale;
        match place(world, id, &transform, is_rescaled) {
            Ok(()) => link.transform = *transform,
            Err(error) => {
                *transform = link.transform;
                refusals.report(link.entity, error);
            }
        }
        if is_rescaled {
            collision.set_changed();
        }
    }
}

fn place(
    world: &mut hullpack::World<AnyBackend>,
    id: BodyId,
    to: &Transform,
    is_rescaled: bool,
) -> Result<(), WorldError> {
    if is_rescaled {
        world.set_scale(id, to.scale)?;
    }
    match world.body(id)?.state().motion {
        Motion::Kinematic => world.move_kinematic(id, Pose::new(to.translation, to.rotation)),
        _ => world.set_pose(id, Pose::new(to.translation, to.rotation)),
    }
}

/// Gives each body an entity, and each entity its body's transform.
pub(crate) fn follow(
    mut collision: ResMut<CollisionWorld>,
    mut entities: Query<(&mut Body, &mut Transform)>,
    mut commands: Commands,
) {
    let is_edited = collision.is_changed();
    let CollisionWorld { world, links } = collision.bypass_change_detection();
    if !is_edited {
        let moved = world.moved_bodies().filter_map(|id| world.body(id).ok());
        return moved
            .for_each(|body| links.get_mut(body.id()).into_iter().for_each(|link| copy(body, link, &mut entities)));
    }
    for gone in Vec::from_iter(links.bodies().filter(|&id| world.body(id).is_err())) {
        links.remove(gone).into_iter().for_each(|link| link.let_go(&mut commands));
    }
    for body in world.bodies() {
        if let Some(link) = links.get_mut(body.id()) {
            copy(body, link, &mut entities);
        } else if world.character_of(body.id()).and_then(|id| links.character(id)).is_none() {
            let mut entity = commands.spawn((Body(body.id()), transform_of(body), Name::new(body.name().to_owned())));
            if let Some(&level) = body.level().and_then(|level| links.levels.get(&level)) {
                entity.insert(InLevel(level));
            }
            link(links, Link::new(body, entity.id(), false), &mut commands);
        }
    }
}

/// It writes only what has changed, so that Bevy's change detection stays of use, and an edit that waits for the next step stays.
fn copy(body: &hullpack::Body, link: &mut Link, entities: &mut Query<(&mut Body, &mut Transform)>) {
    let (is_moved, is_committed) = (link.transform != transform_of(body), link.generation != body.generation());
    if (is_moved || is_committed)
        && let Ok((mut component, mut transform)) = entities.get_mut(link.entity)
    {
        *link = Link::new(body, link.entity, link.is_adopted);
        if is_moved {
            *transform = link.transform;
        }
        if is_committed {
            component.set_changed();
        }
    }
}

pub(crate) fn on_discard(discard: On<Discard<Body>>, bodies: Query<&Body>, mut collision: ResMut<CollisionWorld>) {
    let CollisionWorld { world, links } = collision.bypass_change_detection();
    if let Some(link) = bodies.get(discard.entity).ok().and_then(|body| links.remove(body.0)) {
        // It may have gone with its level.
        _ = world.remove(link.body);
    }
}
