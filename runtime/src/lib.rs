//! Memory-mapped collision packs: exact queries and generation-checked bodies.
//!
//! ```no_run
//! use hullpack::{Filter, Pack, Ray, Trust, World};
//!
//! let trust = Trust::key(std::fs::read_to_string("studio.key.pub")?.parse()?);
//! let mut world = World::new();
//! world.instantiate(&Pack::open("level.hpk", &trust)?)?;
//!
//! if let Some(hit) = world.cast_ray(&Ray::new([0.0, 9.0, 0.0], [0.0, -1.0, 0.0]), &Filter::new()) {
//!     println!("{} at {}", world.body(hit.body)?.name(), hit.point);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Open what `hullpack-cooker` made | [`Pack`], [`Trust`] |
//! | Take shapes from it, or make them at run time | [`Shape`], [`Primitive`], [`Part`] |
//! | Place them | [`World`], [`NewBody`] |
//! | Read spawn points and custom properties, or spawn prefabs | [`level`], [`World::spawn_prefab`] |
//! | Ask about a shape or a world | [`Ray`], [`Sweep`], [`Overlap`], [`Filter`] |
//! | Scale, mirror or edit a body | [`Candidate`], [`World::commit`] |
//! | Join bodies, tune them, or hear what they touch | [`joint`], [`dynamics`], [`World::events`] |
//! | Move players | [`Character`], [`World::walk_character`], [`RigidCharacter`] |
//! | Drive cars, tanks and motorcycles | [`vehicle`] |
//! | Follow a new cook, or save a world | [`World::reload`], [`World::snapshot`] |
//! | Play over a network | [`World::checkpoint`], [`past`], [`replication`] |
//!
//! Units are metres, kilograms and seconds, and +Y is up. The feature `watch` adds `PackWatcher`, which follows a pack's
//! file. The crates `hullpack-rapier` and `hullpack-jolt` add rigid-body dynamics.

mod artifact;
pub mod backend;
mod body;
mod character;
pub mod contact;
pub mod dynamics;
pub mod joint;
mod journal;
mod kernel;
mod math;
mod pack;
pub mod past;
mod query;
mod shape;
mod stage;
mod tree;
pub mod vehicle;
mod world;

/// What a pack holds beside its level's bodies: prefabs, markers and custom properties.
pub mod level {
    pub use hullpack_schema::Property;
    pub use hullpack_schema::format::annotations::{Marker, Properties};
    pub use hullpack_schema::format::joints::JointPlacement;

    pub use crate::pack::Prefab;
}

/// What a physics engine cooks into a pack for itself, and reads with [`Shape::payload`]. Games need nothing from here.
pub mod payload {
    pub use hullpack_schema::format::artifact::PayloadTag;
    pub use hullpack_schema::{PayloadCooker, PlainGeometry};

    pub use crate::artifact::PayloadError;
}

/// Changes as bytes, which [`World::delta`] writes and [`World::apply_delta`] applies to a replica.
pub mod replication {
    pub use crate::world::{Delta, DeltaError};
}

pub use artifact::Registry;
pub use body::{Body, BodyId, BodyState, Filter, LayerId, LayerMask, LevelId, NewBody};
pub use character::{
    Character, CharacterContact, CharacterId, CharacterSettings, CharacterState, Ground, RigidCharacter,
    RigidCharacterSettings, Touched, Walk,
};
pub use glam;
pub use hullpack_schema::format::FormatError;
pub use hullpack_schema::format::payload::hull::Hull;
pub use hullpack_schema::{
    Bounds, Combine, Digest, IllegalScale, InvalidPrimitive, KeyError, Layer, LayerFilter, MassProperties, Material,
    Motion, ParseDigestError, Primitive, PublicKey, ShapeKind, SubShapeId, Transform,
};
pub use math::{Pose, Velocity};
#[cfg(feature = "watch")]
pub use pack::PackWatcher;
pub use pack::{OpenOptions, Pack, PackError, PackErrorKind, Placement, Trust};
pub use query::{Convex, Hit, Overlap, Ray, Sweep};
pub use shape::{Leaf, Part, Shape, ShapeError, Triangle};
pub use stage::BodyHit;
pub use world::{
    Applied, Batch, BatchReport, Candidate, Change, Checkpoint, Commit, CommitQueue, Drift, FeedEntry, ReloadReport,
    SnapshotError, StepReport, World, WorldError, WorldErrorKind,
};
