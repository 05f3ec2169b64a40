//! Levels and prefabs: placing them, their markers, and reloading them.

use std::collections::HashMap;

use bevy_asset::{AssetEvent, AssetLoadFailedEvent, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::helper::TransformHelper;
use hullpack::level::Properties;
use hullpack::{Digest, LevelId};

use crate::refusal::Refusals;
use crate::{CollisionPack, CollisionWorld};

/// Spawns a pack's level, or one of its prefabs, where this entity is, as soon as the pack has loaded.
///
/// The instance follows new versions of the asset. It goes with the entity or with this component, and starts afresh if
/// the entity is moved.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform)]
pub struct Level {
    pack: Handle<CollisionPack>,
    prefab: Option<String>,
}

impl Level {
    /// The pack's own level.
    pub fn new(pack: Handle<CollisionPack>) -> Self {
        Self { pack, prefab: None }
    }

    /// The prefab of a name.
    pub fn prefab(pack: Handle<CollisionPack>, name: impl Into<String>) -> Self {
        Self { pack, prefab: Some(name.into()) }
    }
}

/// Added to a [`Level`] once its bodies are in the world.
#[derive(Component, Debug)]
pub struct LevelInstance {
    id: LevelId,
    /// The version that its markers are from.
    pack: Digest,
}

impl LevelInstance {
    /// Its id in the [`CollisionWorld`].
    pub fn id(&self) -> LevelId {
        self.id
    }
}

/// Triggered on a [`Level`] when its bodies and markers have their entities, and again after each reload.
#[derive(EntityEvent, Debug)]
#[non_exhaustive]
pub struct LevelReady {
    /// The entity with the [`Level`].
    pub entity: Entity,
    /// Whether it was there before, in another version.
    pub is_reload: bool,
}

/// The [`Level`] that a body or a marker came from. That is not its parent, since its transform is its place in the world.
#[derive(Component, Debug)]
#[relationship(relationship_target = LevelMembers)]
pub struct InLevel(pub Entity);

/// The bodies and markers of a [`Level`].
#[derive(Component, Debug)]
#[relationship_target(relationship = InLevel, linked_spawn)]
pub struct LevelMembers(Vec<Entity>);

/// A place that an artist has marked, such as a spawn point. Its entity has its `Name` and `Transform`.
#[derive(Component, Debug)]
pub struct Marker {
    kind: String,
    level: LevelId,
    index: usize,
}

impl Marker {
    /// What it marks.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Its custom properties. Those of a body come from [`hullpack::World::properties_of`].
    pub fn properties<'a>(&self, collision: &'a CollisionWorld) -> Properties<'a> {
        let marker = collision.markers_of(self.level).ok().and_then(|mut markers| markers.nth(self.index));
        marker.map(|marker| marker.properties).unwrap_or_default()
    }
}

/// Where a level was placed, or refused. It is not tried again until it or its pack changes.
#[derive(Component)]
pub(crate) struct Tried(GlobalTransform);

pub(crate) fn place(
    waiting: Query<(Entity, &Level, &Transform, Has<ChildOf>), Without<Tried>>,
    (packs, helper): (Res<Assets<CollisionPack>>, TransformHelper),
    mut collision: ResMut<CollisionWorld>,
    mut commands: Commands,
    mut refusals: Refusals,
) {
    for (entity, level, &own, has_parent) in waiting {
        let Some(pack) = packs.get(&level.pack) else { continue };
        let global = helper.compute_global_transform(entity).unwrap_or(own.into());
        commands.entity(entity).insert(Tried(global));
        // Taking a matrix apart rounds, and moves a mirror to X.
        let Transform { translation, rotation, scale } = if has_parent { global.compute_transform() } else { own };
        let at =
            hullpack::Transform::from_translation(translation).with_rotation(rotation.as_dquat()).with_scale(scale);
        let placed = match &level.prefab {
            Some(name) => collision.spawn_prefab(pack, name, at),
            None => collision.instantiate_with(pack, at),
        };
        match placed {
            Ok(id) => {
                collision.links.levels.insert(id, entity);
                commands.entity(entity).insert(LevelInstance { id, pack: pack.id() });
            }
            Err(error) => refusals.report(entity, error),
        }
    }
}

/// A headless app may have nothing that updates global transforms.
type MayHaveMoved = Or<(Changed<Transform>, Changed<GlobalTransform>, With<ChildOf>)>;

pub(crate) fn lift_moved(
    levels: Query<(Entity, &Tried), MayHaveMoved>,
    helper: TransformHelper,
    mut commands: Commands,
) {
    for (entity, Tried(at)) in levels {
        if helper.compute_global_transform(entity).is_ok_and(|now| now != *at) {
            commands.entity(entity).remove::<(Tried, LevelInstance)>();
        }
    }
}

pub(crate) fn reload(
    (mut changes, mut failures): (
        MessageReader<AssetEvent<CollisionPack>>,
        MessageReader<AssetLoadFailedEvent<CollisionPack>>,
    ),
    mut levels: Query<(Entity, &Level, Option<&mut LevelInstance>)>,
    packs: Res<Assets<CollisionPack>>,
    mut collision: ResMut<CollisionWorld>,
    mut commands: Commands,
    mut refusals: Refusals,
) {
    for failure in failures.read() {
        for (entity, ..) in levels.iter().filter(|(_, level, _)| level.pack.id() == failure.id) {
            refusals.report(entity, failure.error.clone());
        }
    }
    for change in changes.read() {
        let &AssetEvent::Modified { id } = change else { continue };
        let Some(pack) = packs.get(id) else { continue };
        for (entity, _, instance) in levels.iter_mut().filter(|(_, level, _)| level.pack.id() == id) {
            match instance.map(|instance| (collision.reload(instance.id, pack), instance)) {
                Some((Ok(_), mut instance)) => instance.set_changed(),
                Some((Err(error), _)) => refusals.report(entity, error),
                None => _ = commands.entity(entity).remove::<Tried>(),
            }
        }
    }
}

/// Notices the levels that the game has reloaded or removed through the resource.
pub(crate) fn follow(
    levels: Query<(Entity, &mut LevelInstance)>,
    collision: Res<CollisionWorld>,
    mut commands: Commands,
) {
    if !collision.is_changed() {
        return;
    }
    let packs = HashMap::<_, _>::from_iter(collision.levels().map(|(id, pack)| (id, pack.id())));
    for (entity, mut instance) in levels {
        match packs.get(&instance.id) {
            Some(&pack) if pack != instance.pack => instance.pack = pack,
            Some(_) => {}
            None => _ = commands.entity(entity).remove::<LevelInstance>(),
        }
    }
}

/// Matches a level's markers to their entities by name, and says that it is ready.
pub(crate) fn announce(
    levels: Query<(Entity, Ref<LevelInstance>), Changed<LevelInstance>>,
    members: Query<&LevelMembers>,
    markers: Query<(Entity, &Name), With<Marker>>,
    collision: Res<CollisionWorld>,
    mut commands: Commands,
) {
    for (entity, instance) in levels {
        let members = members.relationship_sources(entity).filter_map(|member| markers.get(member).ok());
        let mut old = HashMap::<_, _>::from_iter(members.map(|(marker, name)| (name.as_str(), marker)));
        for (index, marker) in collision.markers_of(instance.id).into_iter().flatten().enumerate() {
            let hullpack::Transform { translation, rotation, scale } = marker.transform;
            let transform =
                Transform { translation: translation.as_vec3(), rotation: rotation.as_quat(), scale: scale.as_vec3() };
            let new = || commands.spawn((Name::new(marker.name.to_owned()), InLevel(entity))).id();
            let kept = old.remove(marker.name).unwrap_or_else(new);
            commands
                .entity(kept)
                .insert((Marker { kind: marker.kind.to_owned(), level: instance.id, index }, transform));
        }
        old.into_values().for_each(|gone| commands.entity(gone).despawn());
        commands.trigger(LevelReady { entity, is_reload: !instance.is_added() });
    }
}

pub(crate) fn on_discard(discard: On<Discard<Level>>, mut commands: Commands) {
    commands.entity(discard.entity).try_remove::<(Tried, LevelInstance)>();
}

pub(crate) fn on_instance_discarded(
    discard: On<Discard<LevelInstance>>,
    levels: Query<(&LevelInstance, Option<&LevelMembers>)>,
    mut collision: ResMut<CollisionWorld>,
    mut commands: Commands,
) {
    let Ok((&LevelInstance { id, .. }, members)) = levels.get(discard.entity) else { return };
    collision.links.levels.remove(&id);
    // The game may have removed it through the resource.
    _ = collision.remove_level(id);
    // From the back, where the list of members finds each at once.
    members.into_iter().flat_map(LevelMembers::iter).rev().for_each(|member| commands.entity(member).try_despawn());
}
