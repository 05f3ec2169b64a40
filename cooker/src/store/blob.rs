//! Cooked bytes with their hash: what the cache keeps, and what packs are made of.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::DQuat;
use hullpack_schema::format::AlignedBytes;
use hullpack_schema::format::artifact::{Artifact, Summary};
use hullpack_schema::{Digest, Transform};

use crate::report::Diagnostic;

/// A smaller blob is not worth sharing among threads.
const PARALLEL_HASH_FROM: usize = 1 << 20;

/// The artifacts and findings that one cook key gives, hashed and ready to be shared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Product {
    pub(crate) artifacts: Vec<Arc<Blob>>,
    /// The material slot of each artifact, if they are the pieces of a decomposition or a fit.
    pub(crate) slots: Vec<u32>,
    /// Where each artifact stands, if they are the parts of a fit.
    pub(crate) placements: Vec<Placement>,
    /// Or in place of all those, what a physics engine made of an artifact, and its length without padding.
    pub(crate) payload: Option<(Arc<Blob>, usize)>,
    pub(crate) findings: Vec<Diagnostic>,
}

/// Where a part of a fit stands, and how it comes to weigh what its share of the solid does.
///
/// A runtime works out the mass of a primitive from its dimensions, so a share must be told by density and offset.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Placement {
    pub(crate) translation: [f32; 3],
    pub(crate) rotation: [f32; 4],
    pub(crate) scale: [f32; 3],
    /// As a multiple of the density of the whole.
    pub(crate) density: f32,
    /// In the part's own frame.
    pub(crate) center_of_mass_offset: [f32; 3],
}

impl Placement {
    /// Of a part that needs none.
    pub(crate) const NONE: Self = Self {
        translation: [0.0; 3],
        rotation: [0.0, 0.0, 0.0, 1.0],
        scale: [1.0; 3],
        density: 1.0,
        center_of_mass_offset: [0.0; 3],
    };

    pub(crate) fn transform(&self) -> Transform {
        let rotation = DQuat::from_array(self.rotation.map(f64::from)).normalize();
        Transform::from_translation(self.translation.map(f64::from))
            .with_rotation(rotation)
            .with_scale(self.scale.map(f64::from))
    }
}

/// Bytes that go into a pack, and their hash.
#[derive(Debug)]
pub(crate) struct Blob {
    pub(crate) bytes: AlignedBytes,
    pub(crate) digest: Digest,
}

impl Blob {
    pub(crate) fn new(bytes: AlignedBytes) -> Arc<Self> {
        let digest = match bytes.len() {
            ..PARALLEL_HASH_FROM => Digest::of(&bytes),
            _ => Digest::from_bytes(blake3::Hasher::new().update_rayon(&bytes).finalize().into()),
        };
        Arc::new(Self { digest, bytes })
    }

    /// The summary, if these bytes are an artifact of a known kind.
    pub(crate) fn try_summary(&self) -> Option<Summary> {
        Artifact::read(&self.bytes).ok()?.summary().ok()?
    }

    /// The summary of an artifact that was cooked here, or checked on its way out of the cache.
    pub(crate) fn summary(&self) -> Summary {
        self.try_summary().expect("cooked artifacts are well formed")
    }
}
