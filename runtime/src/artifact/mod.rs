//! Cooked geometry that has passed its checks, the bytes that it lives in, and sharing it across packs.

mod payloads;
mod polytope;
mod registry;
mod storage;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use hullpack_schema::format::FormatError;
use hullpack_schema::format::artifact::{self, Summary};
use hullpack_schema::format::payload::mesh::{Mesh, Version, best_payload};
use hullpack_schema::format::payload::{compound::Compound, height_field::HeightField, hull::Hull, primitive};
use hullpack_schema::{Digest, PlainGeometry, Primitive, ShapeKind};

pub use payloads::PayloadError;
pub(crate) use payloads::Payloads;
pub(crate) use polytope::Polytope;
pub use registry::Registry;
pub(crate) use storage::Storage;

const CHECKED: &str = "the payload was checked when it was acquired";

/// A payload whose hash and structure were checked, so that no view of it can fail.
pub(crate) struct Artifact {
    storage: Arc<Storage>,
    payload: Range<usize>,
    version: Version,
    pub(crate) hash: Digest,
    pub(crate) summary: Summary,
    /// Of a hull, by whether it is mirrored and then whether it is rounded. All bodies with the hull share them.
    polytopes: [[OnceLock<Box<Polytope>>; 2]; 2],
}

/// What was found in an intact blob.
#[derive(Clone)]
pub(crate) enum Contents {
    Readable(Arc<Artifact>),
    /// The tags of its payloads, none of which this runtime reads.
    Foreign(Vec<String>),
}

impl Artifact {
    /// Checks the structure of a blob. The caller checks its hash.
    pub(crate) fn check(storage: &Arc<Storage>, blob: Range<usize>, hash: Digest) -> Result<Contents, FormatError> {
        let view = artifact::Artifact::read(&storage.bytes()[blob])?;
        let summary = view.summary()?;
        let best = summary.map_or(Ok(None), |summary| best_payload(&view, summary.kind))?;
        let (Some(summary), Some((version, payload))) = (summary, best) else {
            return Ok(Contents::Foreign(view.tags().map(|tag| tag.to_string()).collect()));
        };
        match summary.kind {
            ShapeKind::Mesh => Mesh::read(version, payload)?.check()?,
            ShapeKind::HeightField => HeightField::read(payload)?.check()?,
            ShapeKind::Hull => {
                [false, true].into_iter().try_for_each(|mirrored| Hull::read(payload, mirrored)?.check())?
            }
            ShapeKind::Compound => Compound::read(payload)?.check()?,
            kind => _ = primitive::read(kind, payload)?,
        }
        let start = payload.as_ptr().addr() - storage.bytes().as_ptr().addr();
        let payload = start..start + payload.len();
        let (storage, polytopes) = (Arc::clone(storage), Default::default());
        Ok(Contents::Readable(Arc::new(Self { storage, payload, version, hash, summary, polytopes })))
    }

    pub(crate) fn lives_in(&self, storage: &Arc<Storage>) -> bool {
        Arc::ptr_eq(&self.storage, storage)
    }

    #[inline]
    fn payload(&self) -> &[u8] {
        &self.storage.bytes()[self.payload.clone()]
    }

    pub(crate) fn plain_geometry(&self) -> Option<PlainGeometry> {
        PlainGeometry::of_payload(self.summary.kind, self.version, self.payload()).expect(CHECKED)
    }

    pub(crate) fn primitive(&self) -> Primitive {
        primitive::read(self.summary.kind, self.payload()).expect(CHECKED)
    }

    #[inline]
    pub(crate) fn hull(&self, mirrored: bool) -> Hull<'_> {
        Hull::read(self.payload(), mirrored).expect(CHECKED)
    }

    /// At a scale of one. It is made when it is first asked for.
    pub(crate) fn polytope(&self, mirrored: bool, is_rounded: bool) -> &Polytope {
        let make = || Box::new(Polytope::new(self.hull(mirrored), DVec3::ONE, is_rounded));
        self.polytopes[usize::from(mirrored)][usize::from(is_rounded)].get_or_init(make)
    }

    #[inline(always)]
    pub(crate) fn mesh(&self) -> Mesh<'_> {
        Mesh::read(self.version, self.payload()).expect(CHECKED)
    }

    #[inline]
    pub(crate) fn height_field(&self) -> HeightField<'_> {
        HeightField::read(self.payload()).expect(CHECKED)
    }

    #[inline]
    pub(crate) fn compound(&self) -> Compound<'_> {
        Compound::read(self.payload()).expect(CHECKED)
    }
}
