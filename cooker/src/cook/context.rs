//! Getting the product for a cook key: from the cache if it is there, and else by cooking.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::DVec3;
use hullpack_schema::Digest;
use hullpack_schema::format::artifact::{self, Artifact, PayloadTag};
use hullpack_schema::format::{AlignedBytes, payload};

use super::{Blob, Cooked, Product, decompose, height_field, hull, mesh};
use crate::description::Geometry;
use crate::report::{Progress, Report};
use crate::store::{Cache, CacheSession};

/// What all shapes of one cook share.
pub(crate) struct CookContext<'a> {
    cache: Option<CacheSession<'a>>,
    pub(super) progress: &'a (dyn Fn(Progress) + Send + Sync),
    foreign_payloads: &'a [(String, PayloadTag)],
    cooked: AtomicUsize,
    reused: AtomicUsize,
}

impl<'a> CookContext<'a> {
    pub(crate) fn new(
        cache: Option<&'a Cache>,
        progress: &'a (dyn Fn(Progress) + Send + Sync),
        foreign_payloads: &'a [(String, PayloadTag)],
    ) -> Self {
        Self { cache: cache.map(CacheSession::new), progress, foreign_payloads, cooked: 0.into(), reused: 0.into() }
    }

    pub(super) fn obtain(&self, key: Digest, cook: impl FnOnce() -> Cooked) -> Product {
        if let Some(product) = self.cache.as_ref().and_then(|cache| cache.load(key)) {
            self.reused.fetch_add(1, Relaxed);
            return product;
        }
        let Cooked { artifacts, slots, findings } = cook();
        let product = Product { artifacts: artifacts.into_iter().map(Blob::new).collect(), slots, findings };
        self.cooked.fetch_add(1, Relaxed);
        if let Some(cache) = &self.cache {
            cache.store(key, &product);
        }
        product
    }

    /// The artifact as it goes into the pack under `name`: the same, unless a test wants its payload under other tags.
    pub(super) fn retagged(&self, name: &str, blob: Arc<Blob>) -> Arc<Blob> {
        let tags = Vec::from_iter(self.foreign_payloads.iter().filter(|(shape, _)| shape == name).map(|&(_, tag)| tag));
        if tags.is_empty() {
            return blob;
        }
        let payload = Artifact::read(&blob.bytes).and_then(|artifact| artifact.payload(PayloadTag::portable()));
        let append = |out: &mut AlignedBytes| {
            *out = AlignedBytes::copy_of(&[out, payload.clone().ok().flatten().unwrap_or_default()].concat());
        };
        Blob::new(artifact::write_all(&blob.summary(), tags.into_iter().map(|tag| (tag, append))))
    }

    /// Reports what was done, and leaves the cache within its limit.
    pub(crate) fn close(self, report: &mut Report) {
        (report.cooked, report.reused) = (self.cooked.into_inner(), self.reused.into_inner());
        report.diagnostics.extend(self.cache.into_iter().flat_map(CacheSession::end));
    }
}

/// Cooks any geometry but a compound, which needs its children's artifacts and gives nothing here.
pub(super) fn cook_leaf(geometry: &Geometry, world_scale: DVec3) -> Cooked {
    match geometry {
        Geometry::Primitive(primitive) => payload::primitive::write(primitive).into(),
        Geometry::Hull(points, settings) => hull::cook(points, settings, world_scale),
        Geometry::Decomposed(mesh, settings) => decompose::cook(mesh, settings, world_scale),
        Geometry::Mesh(mesh) => mesh::cook(mesh),
        Geometry::HeightField(field) => height_field::cook(field),
        Geometry::Compound(_) => Cooked::default(),
    }
}

/// Roughly how long a geometry takes to cook, in triangles of a mesh.
pub(super) fn effort(geometry: &Geometry) -> u64 {
    const DECOMPOSITION: u64 = 200_000;
    geometry.size() as u64 + if matches!(geometry, Geometry::Decomposed(..)) { DECOMPOSITION } else { 0 }
}

impl From<AlignedBytes> for Cooked {
    fn from(artifact: AlignedBytes) -> Self {
        Self { artifacts: vec![artifact], ..Self::default() }
    }
}
