//! The records of version 1. Never change one: what a body or a character gains goes into a section.
//!
//! They are types of their own, so that the live structs are free to change. A new field there fails to compile here
//! until it is given the value that a snapshot without it means.

use std::sync::Arc;

use glam::Vec3;
use hullpack_schema::{Material, Motion, Primitive};
use smallvec::SmallVec;

use super::wire::{Reader, Wire, Writer};
use super::{SnapshotError, malformed};
use crate::body::{Body, BodyId, BodyState, LayerId, LevelId, PartLayers};
use crate::character::{
    Character, CharacterContact, CharacterId, CharacterSettings, CharacterShape, ContactState, Ground, Touched,
};
use crate::math::{Pose, Velocity};
use crate::shape::{Details, Shape};

/// Defines a record, whose fields are stored in this order, and stores a live struct by way of it.
/// After `lacking` come the live struct's later fields, each with its value in a snapshot that has no section for it.
macro_rules! frozen {
    ($record:ident for $live:ident { $($field:ident: $stored:ty),* $(,)? } $(lacking $($later:ident = $value:expr),*)?) => {
        struct $record { $($field: $stored),* }

        super::wire::record!($record { $($field),* });

        impl Wire for $live {
            fn put(&self, out: &mut Writer) {
                $(<$stored as Wire>::put(&self.$field, out);)*
            }

            fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
                let $record { $($field),* } = input.take()?;
                Ok(Self { $($field,)* $($($later: $value,)*)? })
            }
        }
    };
}

frozen!(DetailsV1 for Details {
    name: Option<Arc<str>>,
    materials: Box<[Option<Arc<Material>>]>,
    density: f32,
    center_of_mass_offset: Vec3,
    user_data: u64,
    is_fallback: bool,
} lacking fallback = None, payloads = None);

frozen!(BodyV1 for Body {
    id: BodyId,
    name: Option<Arc<str>>,
    level: Option<LevelId>,
    state: BodyState,
    pose: Pose,
    velocity: Velocity,
    generation: u64,
    geometry_generation: u64,
    is_disabled: bool,
} lacking is_piece = false, teleports = 0);

frozen!(BodyStateV1 for BodyState {
    shape: Shape,
    scale: Vec3,
    material: Option<Arc<Material>>,
    layer: LayerId,
    motion: Motion,
    trigger: bool,
    walkable: bool,
    mass: Option<f32>,
} lacking tuning = None, part_layers = PartLayers::default());

frozen!(CharacterV1 for Character {
    id: CharacterId,
    shape: CharacterShape,
    state: ContactState,
    velocity: Vec3,
    momentum: Vec3,
    inner_body: Option<BodyId>,
} lacking is_crushed = false, trail = None, landing_speed = None, platform_turn = 0.0, teleports = 0);

/// Only its settings are stored, since all else follows from them.
impl Wire for CharacterShape {
    fn put(&self, out: &mut Writer) {
        out.put(&self.settings);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        Self::new(input.take()?).map_err(malformed)
    }
}

frozen!(CharacterSettingsV1 for CharacterSettings {
    shape: Primitive,
    up: Vec3,
    padding: f32,
    predictive_distance: f32,
    recovery: f32,
    max_slope: f32,
    step_up: f32,
    stick_down: f32,
    min_step_forward: f32,
    step_forward_test: f32,
    gravity: f32,
    max_fall_speed: f32,
    mass: f32,
    push_force: f32,
    layer: LayerId,
    inner_body: bool,
});

frozen!(ContactStateV1 for ContactState {
    position: Vec3,
    contacts: SmallVec<[CharacterContact; 6]>,
    ground: Option<Ground>,
    is_crowded: bool,
});

frozen!(GroundV1 for Ground { contact: CharacterContact, normal: Vec3, velocity: Vec3, is_steep: bool });

frozen!(ContactV1 for CharacterContact { touched: Touched, point: Vec3, normal: Vec3, gap: f32, is_walkable: bool });
