//! hullpack's collision packs as Bevy assets, and their bodies as entities.
//!
//! | To | Use |
//! | --- | --- |
//! | Set it up | [`HullpackPlugin`], and [`CollisionWorld::with_backend`] for dynamics |
//! | Spawn a level or a prefab | [`Level`], [`CollisionPack`], [`LevelReady`], [`Marker`] |
//! | Move, add or remove a body | Its `Transform`, [`MakeBody`], and despawning its entity |
//! | Cast rays and shapes | [`SpatialQuery`] |
//! | Move players | [`Character`], [`CharacterInput`] |
//! | Hear what touched | [`ContactBegan`], [`TriggerEntered`] and their siblings |
//! | Do anything else that a [`hullpack::World`] can | [`CollisionWorld`], with the id in a [`Body`] |

mod asset;
mod body;
mod character;
mod events;
#[cfg(feature = "gizmos")]
mod gizmos;
mod level;
mod query;
mod refusal;
mod world;

use bevy_app::{App, FixedPostUpdate, Plugin, PreUpdate};
use bevy_asset::{AssetApp, AssetTrackingSystems};
use bevy_ecs::prelude::*;
pub use hullpack;
use hullpack::Trust;

pub use self::asset::CollisionPack;
pub use self::body::{Body, MakeBody};
pub use self::character::{Character, CharacterInput, CharacterStatus};
pub use self::events::{ContactBegan, ContactEnded, ContactHit, JointBroke, TriggerEntered, TriggerLeft};
#[cfg(feature = "gizmos")]
pub use self::gizmos::{CollisionGizmos, CollisionGizmosPlugin};
pub use self::level::{InLevel, Level, LevelInstance, LevelMembers, LevelReady, Marker};
pub use self::query::{EntityHit, SpatialFilter, SpatialQuery};
pub use self::refusal::Refused;
pub use self::world::CollisionWorld;

/// Loads packs and steps their world. Add it after Bevy's plugins for assets and time.
pub struct HullpackPlugin {
    trust: Trust,
}

/// When the plugin works, for ordering your own systems.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HullpackSystems {
    /// In `PreUpdate`: spawns and reloads levels, and brings the entities up to date with the world.
    Load,
    /// In `FixedPostUpdate`: takes the entities' changes to the world, steps it, walks the characters, and sends events.
    Step,
}

impl HullpackPlugin {
    /// Packs that `trust` does not accept fail to load. A `.meta` file cannot change that.
    pub fn new(trust: Trust) -> Self {
        Self { trust }
    }
}

impl Plugin for HullpackPlugin {
    fn build(&self, app: &mut App) {
        let load =
            (level::lift_moved, level::reload, level::place, body::make, body::follow, level::follow, level::announce);
        let step = (
            (body::make, body::push, character::prepare, refusal::check_parents).chain(),
            (world::step, character::walk, body::follow, events::send).chain(),
        );
        app.init_asset::<CollisionPack>()
            .register_asset_loader(asset::Loader(self.trust.clone()))
            .init_resource::<CollisionWorld>()
            .add_message::<Refused>()
            .add_plugins(events::plugin)
            .add_observer(level::on_discard)
            .add_observer(level::on_instance_discarded)
            .add_observer(body::on_discard)
            .add_observer(character::on_remove)
            .add_systems(PreUpdate, load.chain().in_set(HullpackSystems::Load).after(AssetTrackingSystems))
            .add_systems(FixedPostUpdate, step.chain().in_set(HullpackSystems::Step));
    }
}

/// The examples of the manual's page.
#[cfg(all(doctest, feature = "gizmos"))]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}
