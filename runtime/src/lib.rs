//! Memory-mapped collision packs: exact queries and generation-checked bodies.

mod character;
mod kernel;
mod pack;
mod query;
mod shape;
mod simd;
mod tree;
#[cfg(feature = "watch")]
mod watch;
mod world;

pub use character::{Character, CharacterContact, CharacterId, CharacterSettings, Ground, Touched};
pub use glam;
pub use hullpack_schema::format::FormatError;
pub use hullpack_schema::format::payload::hull::Hull;
pub use hullpack_schema::{
    Bounds, Combine, Digest, IllegalScale, InvalidPrimitive, KeyError, Layer, LayerFilter, MassProperties, Material,
    Motion, ParseDigestError, Primitive, PublicKey, ScaleRule, ShapeKind, SubShapeId, Transform,
};
pub use pack::{Pack, PackError, PackErrorKind, Placement, Registry, Trust};
pub use query::*;
pub use shape::*;
#[cfg(feature = "watch")]
pub use watch::PackWatcher;
pub use world::*;
