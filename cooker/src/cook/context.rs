//! Getting the product for a cook key: from memory or a cache if it is there, and else by cooking.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::DVec3;
use hullpack_schema::Digest;
use hullpack_schema::format::artifact::{self, Artifact, PayloadTag};
use hullpack_schema::format::payload::mesh::best_payload;
use hullpack_schema::format::{AlignedBytes, payload};

use super::{Blob, Cooked, Product, decompose, fit, height_field, hull, mesh};
use crate::MeshVersion;
use crate::description::{Geometry, Shared};
use crate::report::{Progress, Report};
use crate::store::{Caches, Memo};

/// What is kept from one cook of an input to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct CookMemory {
    pub(crate) source_hashes: Memo<Shared, Digest>,
    pub(crate) products: Memo<Digest, Product>,
}

/// What all shapes of one cook share.
pub(crate) struct CookContext<'a> {
    pub(super) memory: &'a CookMemory,
    caches: Caches<'a>,
    pub(super) progress: &'a (dyn Fn(Progress) + Send + Sync),
    pub(super) mesh_version: MeshVersion,
    foreign_payloads: &'a [(String, PayloadTag)],
    cooked: AtomicUsize,
    obtained: AtomicUsize,
}

impl<'a> CookContext<'a> {
    pub(crate) fn new(
        memory: &'a CookMemory,
        caches: Caches<'a>,
        progress: &'a (dyn Fn(Progress) + Send + Sync),
        mesh_version: MeshVersion,
        foreign_payloads: &'a [(String, PayloadTag)],
    ) -> Self {
        Self { memory, caches, progress, mesh_version, foreign_payloads, cooked: 0.into(), obtained: 0.into() }
    }

    /// Says that a geometry's product will be obtained, so that all those in a shared cache are fetched at once.
    pub(super) fn announce(&self, key: Digest, geometry: &Geometry) {
        if is_costly(geometry) && !self.memory.products.has(&self.caches.memory_key(key)) {
            self.caches.prefetch(key);
        }
    }

    pub(super) fn obtain(&self, key: Digest, cook: impl FnOnce() -> Cooked) -> Product {
        self.obtained.fetch_add(1, Relaxed);
        let cook = || {
            self.cooked.fetch_add(1, Relaxed);
            cook().into()
        };
        self.obtain_payload(key, cook)
    }

    /// The same for what is no shape, and so is not counted as one.
    pub(super) fn obtain_payload(&self, key: Digest, cook: impl FnOnce() -> Product) -> Product {
        self.memory.products.recall(|| Some(self.caches.memory_key(key)), || self.caches.load_or_cook(key, cook))
    }

    /// The artifact as it goes into the pack under `name`: the same, unless a test wants its payload under other tags.
    pub(super) fn retagged(&self, name: &str, blob: Arc<Blob>) -> Arc<Blob> {
        let tags = Vec::from_iter(self.foreign_payloads.iter().filter(|(shape, _)| shape == name).map(|&(_, tag)| tag));
        if tags.is_empty() {
            return blob;
        }
        let payload = Artifact::read(&blob.bytes).and_then(|artifact| best_payload(&artifact, blob.summary().kind));
        let payload = payload.ok().flatten().map_or(&[][..], |(_, payload)| payload);
        let append = |out: &mut AlignedBytes| *out = AlignedBytes::copy_of(&[out, payload].concat());
        Blob::new(artifact::write_all(&blob.summary(), tags.into_iter().map(|tag| (tag, append))))
    }

    /// Reports what was done, and closes the caches.
    pub(crate) fn close(self, report: &mut Report) {
        report.cooked = self.cooked.into_inner();
        report.reused = self.obtained.into_inner() - report.cooked;
        self.caches.close(report);
    }
}

/// Cooks any geometry but a compound, which needs its children's artifacts and gives nothing here.
pub(super) fn cook_leaf(geometry: &Geometry, world_scale: DVec3, mesh_version: MeshVersion) -> Cooked {
    match geometry {
        Geometry::Primitive(primitive) => payload::primitive::write(primitive).into(),
        Geometry::Hull(points, settings) => hull::cook(points, settings, world_scale),
        Geometry::Decomposed(mesh, settings) => decompose::cook(mesh, settings, world_scale),
        Geometry::Fitted(mesh, settings) => fit::cook(mesh, settings, world_scale),
        Geometry::Mesh(mesh) => mesh::cook(mesh, mesh_version),
        Geometry::Simplified(mesh, budget) => mesh::simplify::cook(mesh, *budget, world_scale, mesh_version),
        Geometry::HeightField(field) => height_field::cook(field),
        Geometry::Compound(_) => Cooked::default(),
    }
}

/// Roughly how long a geometry takes to cook, in triangles of a mesh.
pub(super) fn effort(geometry: &Geometry) -> u64 {
    const DECOMPOSITION: u64 = 200_000;
    geometry.size() as u64
        + if matches!(geometry, Geometry::Decomposed(..) | Geometry::Fitted(..)) { DECOMPOSITION } else { 0 }
}

/// Whether a geometry takes longer to cook than to fetch. A mesh or a height field cooks about as fast as its bytes
/// would arrive. The rule looks at no clock, so that all machines agree on what is shared.
fn is_costly(geometry: &Geometry) -> bool {
    match geometry {
        Geometry::Decomposed(..) | Geometry::Fitted(..) => true,
        Geometry::Simplified(..) => geometry.size() >= 1_000,
        Geometry::Hull(..) => geometry.size() >= 10_000,
        Geometry::Primitive(_) | Geometry::Mesh(_) | Geometry::HeightField(_) | Geometry::Compound(_) => false,
    }
}

impl From<AlignedBytes> for Cooked {
    fn from(artifact: AlignedBytes) -> Self {
        Self { artifacts: vec![artifact], ..Self::default() }
    }
}
