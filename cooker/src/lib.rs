//! Cooks glTF levels and shape descriptions into signed, content-hashed collision packs.

mod cook;
mod description;
mod diagnostic;
mod import;

pub use description::*;
pub use diagnostic::{Code, Diagnostic, Severity};
pub use glam;
pub use hullpack_schema::{Combine, Digest, Layer, LayerFilter, Material, Motion, Primitive, PublicKey, Transform};
