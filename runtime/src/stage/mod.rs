//! All that a query can see: the bodies, the broad phase over them, and their layers. It knows no backend.

use crate::body::{BodyTable, Layers};

mod broad_phase;
mod query;

pub(crate) use broad_phase::{BroadPhase, Proxy};
pub use query::BodyHit;
pub(crate) use query::Queries;

/// The part of a world that characters and queries read. Only a `World` changes it, and keeps its three parts in step.
#[derive(Default)]
pub(crate) struct Stage {
    pub(crate) bodies: BodyTable,
    pub(crate) broad_phase: BroadPhase,
    pub(crate) layers: Layers,
}
