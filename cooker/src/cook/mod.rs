//! Turning validated geometry into artifacts.

mod box_tree;
mod compound;
mod context;
mod decompose;
mod fallback;
mod fit;
mod height_field;
pub(crate) mod hull;
mod key;
mod mesh;
mod payloads;
mod shapes;
mod tree;

use hullpack_schema::format::AlignedBytes;

pub(crate) use self::context::{CookContext, CookMemory};
pub(crate) use self::mesh::seams::close as close_seams;
pub(crate) use self::payloads::{CookedPayload, Engine, cook_payloads};
pub(crate) use self::shapes::{CookedShape, CookedShapes, cook_shapes};
use crate::report::Diagnostic;
use crate::store::{Blob, Placement, Product};

/// What cooking one geometry gives. It depends on nothing but the cook key, so it can be cached.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cooked {
    /// One artifact; the pieces of a decomposition or a fit, which belong in one compound; or none after an error.
    pub(crate) artifacts: Vec<AlignedBytes>,
    /// The material slot of each of those pieces, and otherwise nothing.
    pub(crate) slots: Vec<u32>,
    /// Where each part of a fit stands, and otherwise nothing.
    pub(crate) placements: Vec<Placement>,
    /// Findings, without file or node.
    pub(crate) findings: Vec<Diagnostic>,
}

impl From<Cooked> for Product {
    fn from(Cooked { artifacts, slots, placements, findings }: Cooked) -> Self {
        Self { artifacts: artifacts.into_iter().map(Blob::new).collect(), slots, placements, payload: None, findings }
    }
}
