//! The payloads of a triangle mesh, and what their versions share.
//!
//! Triangles that follow one another in the source and share an edge are stored as a quad `ABCD`, meaning `ABC` and
//! `CDA`. A single triangle is a quad whose `D` is its `C`.

pub mod v1;
pub mod v2;

use glam::Vec3;
use rend::u32_le;

use crate::format::artifact::{self, Artifact, PayloadTag, Summary};
use crate::format::bytes::{AlignedBytes, records};
use crate::format::error::{FormatError, ensure};
use crate::limits::MAX_TRIANGLES;
use crate::{Bounds, MassProperties, ShapeKind};

/// The layout in which triangle meshes are stored. The two give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Version {
    /// For games that shipped with a runtime that reads no other.
    V1 = 1,
    /// Smaller, and quicker to cook and to query.
    #[default]
    V2 = 2,
}

impl Version {
    fn tag(self) -> PayloadTag {
        PayloadTag::portable_of(self as u64)
    }
}

/// The portable payload of an artifact that a reader should take, and its version, which is 1 for all but meshes.
pub fn best_payload<'a>(artifact: &Artifact<'a>, kind: ShapeKind) -> Result<Option<(Version, &'a [u8])>, FormatError> {
    let is_known = |version: &Version| kind == ShapeKind::Mesh || *version == Version::V1;
    let find = |version: Version| Ok(artifact.payload(version.tag())?.map(|payload| (version, payload)));
    [Version::V2, Version::V1].into_iter().filter(is_known).find_map(|version| find(version).transpose()).transpose()
}

/// Which edges of a triangle can be bumped into: bit `i` is for the edge from corner `i` to the next.
///
/// An edge is real if it has one triangle or more than two, or is convex by more than 5 degrees.
pub type RealEdges = u8;

/// The source index of a quad's first triangle, above three bits of [`RealEdges`] for each half.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tag(u32);

impl Tag {
    const EDGE_BITS: u32 = 6;

    /// The second triangle, if there is one, is the next in the source.
    #[inline]
    pub fn new(first_source: u32, [first, second]: [RealEdges; 2]) -> Self {
        Self(first_source << Self::EDGE_BITS | u32::from(second << 3 | first))
    }

    /// The source index and the real edges of the first half (0) or the second (1).
    #[inline(always)]
    pub fn of_half(self, half: usize) -> (u32, RealEdges) {
        ((self.0 >> Self::EDGE_BITS) + half as u32, (self.0 >> (3 * half) & 7) as u8)
    }
}

impl From<Tag> for u32_le {
    fn from(tag: Tag) -> Self {
        tag.0.into()
    }
}

records! {
    /// The source triangles from `first` up to the next run, which all have one material.
    pub struct MaterialRun {
        /// A source index.
        pub first: u32_le,
        /// A material slot of the shape.
        pub slot: u32_le,
    }
}

/// What is written of a mesh besides its tree and its triangles.
pub struct Outline<'a> {
    /// The box around its vertices.
    pub bounds: Bounds,
    /// The triangles that are stored.
    pub triangle_count: usize,
    /// The triangles that were authored, dropped ones included.
    pub source_count: usize,
    /// The materials, beginning at source index 0.
    pub runs: &'a [MaterialRun],
}

impl Outline<'_> {
    fn write(&self, version: Version, payload: impl FnOnce(&mut AlignedBytes)) -> AlignedBytes {
        let summary = Summary { kind: ShapeKind::Mesh, bounds: self.bounds, mass: MassProperties::ZERO };
        artifact::write(&summary, version.tag(), payload)
    }
}

/// A view of a mesh of either version.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the modules describe them")]
pub enum Mesh<'a> {
    V1(v1::Mesh<'a>),
    V2(v2::Mesh<'a>),
}

impl<'a> Mesh<'a> {
    /// Finds the tables in a payload.
    #[inline(always)]
    pub fn read(version: Version, payload: &'a [u8]) -> Result<Self, FormatError> {
        match version {
            Version::V1 => v1::Mesh::read(payload).map(Self::V1),
            Version::V2 => v2::Mesh::read(payload).map(Self::V2),
        }
    }

    /// The triangles that were authored. Every source index is below this.
    #[inline]
    pub fn source_count(&self) -> usize {
        match self {
            Self::V1(mesh) => mesh.source_count(),
            Self::V2(mesh) => mesh.source_count(),
        }
    }

    /// The material slot of a source triangle.
    #[inline]
    pub fn slot(&self, source: u32) -> usize {
        let after = self.runs().partition_point(|run| run.first <= source);
        self.runs()[after - 1].slot.to_native() as usize
    }

    /// The source index and the corners of each triangle of a checked mesh, in the order of the source.
    pub fn triangles(&self) -> Vec<(u32, [Vec3; 3])> {
        let mut triangles = Vec::new();
        match self {
            Self::V1(mesh) => mesh.list_triangles(&mut triangles),
            Self::V2(mesh) => mesh.list_triangles(&mut triangles),
        }
        triangles.sort_unstable_by_key(|&(source, _)| source);
        triangles
    }

    /// Checks every index and every coordinate.
    pub fn check(&self) -> Result<(), FormatError> {
        ensure(self.source_count() <= MAX_TRIANGLES, "a mesh has too many triangles")?;
        let ordered = self.runs().is_sorted_by(|a, b| a.first < b.first);
        let begins_at_zero = self.runs().first().is_some_and(|run| run.first == 0);
        ensure(ordered && begins_at_zero, "a mesh's materials are out of order")?;
        match self {
            Self::V1(mesh) => mesh.check(),
            Self::V2(mesh) => mesh.check(),
        }
    }

    #[inline]
    fn runs(&self) -> &'a [MaterialRun] {
        match self {
            Self::V1(mesh) => mesh.runs,
            Self::V2(mesh) => mesh.runs,
        }
    }
}
