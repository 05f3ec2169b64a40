//! Characters as entities.

use std::mem::take;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use hullpack::{CharacterId, CharacterSettings, Ground, Walk};

use crate::CollisionWorld;
use crate::refusal::Refusals;

/// Makes an entity a character, which walks by its [`CharacterInput`] after each step. Its `Transform` is at its feet, and
/// turns with the platform that it stands on. Changing the translation teleports it.
///
/// New settings, as for crouching or standing up, take effect at the first step at which there is room for them.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform, CharacterInput, CharacterStatus)]
pub struct Character(pub CharacterSettings);

impl Character {
    /// The id that the character of an entity has in the [`CollisionWorld`].
    pub fn id_of(entity: Entity) -> CharacterId {
        CharacterId(entity.to_bits())
    }
}

/// What a [`Character`] is to do. A jump, a launch or a knockback waits for the next step, which uses it up.
#[derive(Component, Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CharacterInput {
    /// The velocity to walk at. Only its level part counts.
    pub wish: Vec3,
    /// The speed to jump at, if it is on the ground.
    pub jump: f32,
    /// A velocity to set off at, on the ground or in the air.
    pub launch: Vec3,
    /// A velocity to add, with which it skids.
    pub knockback: Vec3,
    /// If given, it keeps its velocity in the air, and the wish steers that by at most so many m/s².
    pub air_control: Option<f32>,
}

/// What came of a [`Character`]'s last walk.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterStatus {
    /// How fast it moved.
    pub velocity: Vec3,
    /// Whether it stands on ground that it can walk on.
    pub is_grounded: bool,
    /// What is under it, even if that is too steep.
    pub ground: Option<Ground>,
    /// If that walk ended a jump or a fall, how fast it met the ground.
    pub landing_speed: Option<f32>,
    /// Whether a kinematic body has left it no room.
    pub is_crushed: bool,
    /// Where the walk ended. A transform that differs was changed by the game.
    position: Vec3,
    /// Those that it walked with. If the world has others, the game changed them there.
    settings: CharacterSettings,
}

/// Adds new characters, and takes the game's changes to the others. What is refused is taken back.
pub(crate) fn prepare(
    characters: Query<(Entity, &mut Character, &CharacterStatus, &Transform)>,
    mut collision: ResMut<CollisionWorld>,
    mut commands: Commands,
    mut refusals: Refusals,
) {
    let CollisionWorld { world, links } = collision.bypass_change_detection();
    for (entity, mut character, status, transform) in characters {
        let id = Character::id_of(entity);
        let Ok(present) = world.character(id).map(|present| *present.settings()) else {
            if !links.characters.insert(id) && !character.is_added() {
                // The game has removed it through the resource.
                commands.entity(entity).remove::<Character>();
            } else if let Err(error) = world.add_character(id, character.0, transform.translation) {
                commands.entity(entity).remove::<Character>();
                refusals.report(entity, error);
            }
            continue;
        };
        if transform.translation != status.position
            && let Err(error) = world.set_character_position(id, transform.translation)
        {
            refusals.report(entity, error);
        }
        if present != status.settings {
            character.0 = present;
        } else if character.0 != present
            && let Err(error) = world.set_character_settings(id, character.0)
        {
            character.0 = present;
            refusals.report(entity, error);
        }
    }
}

pub(crate) fn walk(
    characters: Query<(Entity, &mut CharacterInput, &mut CharacterStatus, &mut Transform), With<Character>>,
    mut collision: ResMut<CollisionWorld>,
    time: Res<Time<Fixed>>,
    mut refusals: Refusals,
) {
    let world = &mut collision.bypass_change_detection().world;
    for (entity, mut input, mut status, mut transform) in characters {
        let walk = input.bypass_change_detection().take_walk();
        let character = match world.walk_character_with(Character::id_of(entity), &walk, time.delta_secs()) {
            Ok(character) => character,
            Err(error) => {
                *input = CharacterInput::default();
                refusals.report(entity, error);
                continue;
            }
        };
        let rotation =
            Quat::from_axis_angle(character.settings().up.normalize(), character.platform_turn()) * transform.rotation;
        transform.set_if_neq(Transform { translation: character.position(), rotation, ..*transform });
        status.set_if_neq(CharacterStatus {
            velocity: character.velocity(),
            is_grounded: character.is_grounded(),
            ground: character.ground().copied(),
            landing_speed: character.landing_speed(),
            is_crushed: character.is_crushed(),
            position: character.position(),
            settings: *character.settings(),
        });
    }
}

impl CharacterInput {
    fn take_walk(&mut self) -> Walk<'static> {
        let walk = Walk::new(self.wish).with_jump(take(&mut self.jump));
        let walk = walk.with_launch(take(&mut self.launch)).with_knockback(take(&mut self.knockback));
        self.air_control.map_or(walk, |acceleration| walk.with_air_control(acceleration))
    }
}

pub(crate) fn on_remove(remove: On<Remove<Character>>, mut collision: ResMut<CollisionWorld>) {
    // It may not have been added yet.
    _ = collision.bypass_change_detection().remove_character(Character::id_of(remove.entity));
}
