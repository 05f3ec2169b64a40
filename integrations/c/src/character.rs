//! Characters, which you name by numbers of your own. Their positions are at their feet.

use hullpack::{Character, CharacterId, CharacterSettings, CharacterState, Walk};

use crate::handle::HpWorld;
use crate::memory::{self, Output, growing};
use crate::query::{HpFilter, with_filter};
use crate::shape::HpPrimitive;
use crate::status::{HpStatus, Result, guard};
use crate::values::{self, HpBody, HpVec3, join_flags, split_flags};

/// A kinematic body follows the character, so that rays and dynamic bodies can hit it.
pub const HP_CHARACTER_INNER_BODY: u32 = 1;
/// In the air it keeps its velocity, which the wish steers by at most `air_control`.
pub const HP_WALK_AIR_CONTROL: u32 = 1;
/// It stands on ground that it can walk on.
pub const HP_STANCE_GROUNDED: u32 = 1;
/// It rests against ground that is too steep, and slides.
pub const HP_STANCE_STEEP: u32 = 2;
/// Its last walk ended a jump or a fall.
pub const HP_STANCE_LANDED: u32 = 4;
/// A kinematic body has left it no room.
pub const HP_STANCE_CRUSHED: u32 = 8;
/// The bytes of a character's state.
pub const HP_CHARACTER_STATE_SIZE: u32 = 38;
const _: () = assert!(HP_CHARACTER_STATE_SIZE as usize == CharacterState::SIZE);

/// Start from hp_character_default_settings. The manual's page on characters explains each field.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct HpCharacterSettings {
    pub size: u32,
    /// Any of HP_CHARACTER_INNER_BODY.
    pub flags: u32,
    pub shape: HpPrimitive,
    pub up: HpVec3,
    pub padding: f32,
    pub predictive_distance: f32,
    pub recovery: f32,
    pub max_slope: f32,
    pub step_up: f32,
    pub stick_down: f32,
    pub min_step_forward: f32,
    pub step_forward_test: f32,
    pub gravity: f32,
    pub max_fall_speed: f32,
    pub mass: f32,
    pub push_force: f32,
    pub layer: u32,
}

/// One tick of input.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpWalk {
    pub size: u32,
    /// Any of HP_WALK_*.
    pub flags: u32,
    /// The velocity to walk at. Only its level part counts.
    pub wish: HpVec3,
    /// The speed to jump at, if it is on the ground.
    pub jump: f32,
    /// A velocity to set off at, on the ground or in the air.
    pub launch: HpVec3,
    /// A velocity to add, with which it skids.
    pub knockback: HpVec3,
    /// An acceleration, for HP_WALK_AIR_CONTROL.
    pub air_control: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpCharacterInfo {
    pub size: u32,
    /// Any of HP_STANCE_*.
    pub stance: u32,
    /// What it stands on, if that is a body.
    pub ground: HpBody,
    pub inner_body: HpBody,
    pub position: HpVec3,
    pub velocity: HpVec3,
    pub ground_normal: HpVec3,
    pub ground_velocity: HpVec3,
    /// With HP_STANCE_LANDED, how fast it met the ground.
    pub landing_speed: f32,
    /// The angle by which its platform turned in the last step. Add it to the way that it faces.
    pub platform_turn: f32,
}
growing!(HpCharacterSettings through layer, HpWalk through air_control, HpCharacterInfo through platform_turn);

/// Both conversions, for the fields that differ only in their types.
macro_rules! settings {
    ($($field:ident),*) => {
        impl Default for HpCharacterSettings {
            fn default() -> Self {
                let defaults = CharacterSettings::default();
                let (flags, layer) = (join_flags([(HP_CHARACTER_INNER_BODY, defaults.inner_body)]), defaults.layer.index() as u32);
                Self { size: 0, flags, shape: defaults.shape.into(), layer, $($field: defaults.$field.into()),* }
            }
        }

        impl HpCharacterSettings {
            fn read(self) -> Result<CharacterSettings> {
                let mut settings = CharacterSettings::new(self.shape.read()?);
                [settings.inner_body] = split_flags(self.flags, [HP_CHARACTER_INNER_BODY])?;
                settings.layer = values::layer(self.layer)?;
                $(settings.$field = self.$field.into();)*
                Ok(settings)
            }
        }
    };
}

settings! {
    up, padding, predictive_distance, recovery, max_slope, step_up, stick_down, min_step_forward, step_forward_test,
    gravity, max_fall_speed, mass, push_force
}

impl HpWalk {
    fn read(self) -> Result<Walk<'static>> {
        let [steers] = split_flags(self.flags, [HP_WALK_AIR_CONTROL])?;
        let walk = Walk::new(self.wish).with_jump(self.jump).with_launch(self.launch).with_knockback(self.knockback);
        Ok(if steers { walk.with_air_control(self.air_control) } else { walk })
    }
}

impl From<&Character> for HpCharacterInfo {
    fn from(character: &Character) -> Self {
        let ground = character.ground();
        Self {
            size: 0,
            stance: join_flags([
                (HP_STANCE_GROUNDED, character.is_grounded()),
                (HP_STANCE_STEEP, ground.is_some_and(|ground| ground.is_steep)),
                (HP_STANCE_LANDED, character.landing_speed().is_some()),
                (HP_STANCE_CRUSHED, character.is_crushed()),
            ]),
            ground: ground.and_then(|ground| ground.contact.body()).map(HpBody::from).unwrap_or_default(),
            inner_body: character.inner_body().map(HpBody::from).unwrap_or_default(),
            position: character.position().into(),
            velocity: character.velocity().into(),
            ground_normal: ground.map(|ground| ground.normal.into()).unwrap_or_default(),
            ground_velocity: ground.map(|ground| ground.velocity.into()).unwrap_or_default(),
            landing_speed: character.landing_speed().unwrap_or(0.0),
            platform_turn: character.platform_turn(),
        }
    }
}

/// Gives the settings of a person: a capsule that is 1.95 m tall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_character_default_settings(settings: *mut HpCharacterSettings) -> HpStatus {
    guard(|| Output::one(settings)?.give(HpCharacterSettings::default()))
}

/// `settings` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_character_add(
    world: HpWorld,
    character: u64,
    settings: *const HpCharacterSettings,
    position: HpVec3,
) -> HpStatus {
    guard(|| {
        let settings = memory::read_or_default(settings)?.read()?;
        world.write(|world| Ok(world.add_character(CharacterId(character), settings, position)?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hp_character_remove(world: HpWorld, character: u64) -> HpStatus {
    world.change(|world| world.remove_character(CharacterId(character)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_character_describe(world: HpWorld, character: u64, info: *mut HpCharacterInfo) -> HpStatus {
    guard(|| world.read(|world| Output::one(info)?.give(world.character(CharacterId(character))?.into())))
}

/// Walks for one tick, under gravity. It passes through what a `filter` does not see. That and `info` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_character_walk(
    world: HpWorld,
    character: u64,
    walk: *const HpWalk,
    filter: *const HpFilter,
    seconds: f32,
    info: *mut HpCharacterInfo,
) -> HpStatus {
    guard(|| {
        let (walk, info) = (memory::read(walk)?.read()?, Output::optional(info)?);
        with_filter(filter, |seen| {
            let walk = if filter.is_null() { walk } else { walk.with_filter(*seen) };
            world.write(|world| info.give(world.walk_character_with(CharacterId(character), &walk, seconds)?.into()))
        })
    })
}

/// Moves at a velocity without gravity, for flying, swimming or a gravity of your own. `info` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_character_move(
    world: HpWorld,
    character: u64,
    velocity: HpVec3,
    seconds: f32,
    info: *mut HpCharacterInfo,
) -> HpStatus {
    guard(|| {
        let info = Output::optional(info)?;
        world.write(|world| info.give(world.move_character(CharacterId(character), velocity, seconds)?.into()))
    })
}

/// Teleports a character.
#[unsafe(no_mangle)]
pub extern "C" fn hp_character_set_position(world: HpWorld, character: u64, position: HpVec3) -> HpStatus {
    world.change(|world| world.set_character_position(CharacterId(character), position))
}

/// Changes its settings, as for crouching. `fits` becomes 0, and nothing changes, if there is no room for the new shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_character_set_settings(
    world: HpWorld,
    character: u64,
    settings: *const HpCharacterSettings,
    fits: *mut u8,
) -> HpStatus {
    guard(|| {
        let (settings, fits) = (memory::read(settings)?.read()?, Output::one(fits)?);
        world.write(|world| fits.give(world.set_character_settings(CharacterId(character), settings)?.into()))
    })
}

/// Writes all that its next moves depend on, as HP_CHARACTER_STATE_SIZE bytes that a server can send.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_character_save(world: HpWorld, character: u64, state: *mut u8) -> HpStatus {
    guard(|| {
        let mut state = Output::many(state, CharacterState::SIZE)?;
        let saved = world.read(|world| Ok(world.character(CharacterId(character))?.state()))?;
        saved.to_bytes().into_iter().for_each(|byte| state.push(byte));
        Ok(())
    })
}

/// Puts a character in such a state, from which a client replays its inputs. Any bytes are safe to pass.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_character_restore(
    world: HpWorld,
    character: u64,
    state: *const u8,
    length: usize,
) -> HpStatus {
    guard(|| {
        let state = CharacterState::from_bytes(memory::bytes(state, length)?)?;
        world.write(|world| Ok(world.set_character_state(CharacterId(character), state)?))
    })
}
