//! The bytes of a pack: its records, their writers and their checked readers. `docs/format.md` is the specification.
//!
//! ```text
//! header | signature | manifest | blobs (artifacts and placements), each a multiple of 64 bytes
//! ```

pub mod annotations;
pub mod artifact;
mod bytes;
pub mod dynamics;
pub mod engine_payloads;
mod error;
pub mod header;
pub mod joints;
pub mod level;
pub mod manifest;
pub mod payload;
pub mod prefabs;
pub mod sections;
mod strings;

pub use bytes::{ALIGNMENT, AlignedBytes};
pub use error::FormatError;
pub use rend::{f32_le, u16_le, u32_le};
