//! The hullpack pack format, and the rules that its cooker and its runtime share.
//!
//! This crate works on plain values and byte slices; it never touches files or threads. Games and tools should use
//! `hullpack` and `hullpack-cooker`, which re-export the types that are meant for them.

mod axes;
mod bounds;
mod constraint;
mod digest;
mod engine;
pub mod format;
mod key;
mod kind;
pub mod limits;
mod mass;
#[doc(hidden)]
pub mod nearest;
mod primitive;
mod property;
mod rules;
mod scale;
#[doc(hidden)]
pub mod stamp;
mod sub_shape;
mod surface;
mod tessellate;
mod transform;
mod tuning;

pub use axes::{Axes, Axis};
pub use bounds::Bounds;
pub use constraint::{Constraint, Drive, DriveMode, Freedom, InvalidConstraint, Limit, Spring};
pub use digest::{Digest, ParseDigestError};
pub use engine::{PayloadCooker, PlainGeometry};
pub use key::{KeyError, PublicKey};
pub use kind::{Motion, ShapeKind};
pub use mass::MassProperties;
pub use primitive::{InvalidPrimitive, Primitive};
pub use property::Property;
pub use rules::ShapeRules;
pub use scale::{IllegalScale, ScaleRule};
pub use sub_shape::{SubShapeId, SubShapePath, SubShapeReader, index_bits};
pub use surface::{Combine, Layer, LayerFilter, Material};
pub use tessellate::{Tessellation, tessellate};
pub use transform::{Transform, unit_rotation};
pub use tuning::{Inertia, InvalidTuning, Tuning};
