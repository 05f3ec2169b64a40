//! An artifact: one piece of cooked geometry, with no name and no materials, so that equal shapes have equal bytes.

use std::fmt;

use glam::{DMat3, DVec3};
use rend::{f32_le, f64_le, u32_le, u64_le};

use super::bytes::{self, ALIGNMENT, AlignedBytes, Reader, records};
use super::error::{FormatError, ensure};
use crate::{Bounds, MassProperties, ShapeKind};

records! {
    struct Head {
        kind: u32_le,
        payload_count: u32_le,
        bounds: [[f32_le; 3]; 2],
        volume: f64_le,
        center: [f64_le; 3],
        /// Second moments about the centre: xx, yy, zz, xy, xz, yz.
        moments: [f64_le; 6],
    }

    pub(super) struct TagRecord {
        backend: [u8; 16],
        platform: [u8; 16],
        version: u64_le,
    }

    struct PayloadRecord {
        tag: TagRecord,
        offset: u64_le,
        length: u64_le,
    }
}

/// Says who can read a payload.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PayloadTag {
    backend: [u8; 16],
    platform: [u8; 16],
    version: u64,
}

impl PayloadTag {
    /// A tag from two names of up to 16 ASCII characters, and a version.
    pub fn new(backend: &str, version: u64, platform: &str) -> Self {
        Self { backend: bytes::store_label(backend), version, platform: bytes::store_label(platform) }
    }

    /// The tag of the layouts in [`payload`](super::payload). Only meshes have [a later one](super::payload::mesh::Version).
    #[doc(hidden)]
    pub fn portable() -> Self {
        Self::portable_of(1)
    }

    pub(super) fn portable_of(version: u64) -> Self {
        Self::new("portable", version, "any")
    }
}

impl From<PayloadTag> for TagRecord {
    fn from(PayloadTag { backend, platform, version }: PayloadTag) -> Self {
        Self { backend, platform, version: version.into() }
    }
}

impl From<TagRecord> for PayloadTag {
    fn from(TagRecord { backend, platform, version }: TagRecord) -> Self {
        Self { backend, platform, version: version.into() }
    }
}

impl fmt::Debug for PayloadTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for PayloadTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", bytes::label(&self.backend), self.version, bytes::label(&self.platform))
    }
}

/// What an artifact tells about itself, whichever payloads it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// Decides the layout of its portable payload.
    pub kind: ShapeKind,
    /// The box around it, in its own coordinates.
    pub bounds: Bounds,
    /// At a density of 1.
    pub mass: MassProperties,
}

/// Writes an artifact with one payload, which `payload` appends.
pub fn write(summary: &Summary, tag: PayloadTag, payload: impl FnOnce(&mut AlignedBytes)) -> AlignedBytes {
    write_all(summary, std::iter::once((tag, payload)))
}

/// Writes an artifact with several payloads of the same geometry, of which each reader takes the one that it prefers.
pub fn write_all(
    summary: &Summary,
    payloads: impl ExactSizeIterator<Item = (PayloadTag, impl FnOnce(&mut AlignedBytes))>,
) -> AlignedBytes {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = summary.mass.moments();
    let store = |value: f64| f64_le::from(value + 0.0);
    let mut out = AlignedBytes::default();
    out.push(&[Head {
        kind: (summary.kind as u32).into(),
        payload_count: (payloads.len() as u32).into(),
        bounds: bytes::store_bounds(summary.bounds),
        volume: store(summary.mass.volume()),
        center: summary.mass.center().to_array().map(store),
        moments: [x.x, y.y, z.z, x.y, x.z, y.z].map(store),
    }]);
    let table = out.len();
    (0..payloads.len()).for_each(|_| out.push(&[0_u8; size_of::<PayloadRecord>()]));
    for (index, (tag, payload)) in payloads.enumerate() {
        out.align(ALIGNMENT);
        let offset = out.len();
        payload(&mut out);
        let (offset, length) = ((offset as u64).into(), ((out.len() - offset) as u64).into());
        let record = PayloadRecord { tag: tag.into(), offset, length };
        let record = bytemuck::bytes_of(&record);
        out[table + index * record.len()..][..record.len()].copy_from_slice(record);
    }
    out.align(ALIGNMENT);
    out
}

/// A view of an artifact.
#[derive(Clone, Copy)]
pub struct Artifact<'a> {
    bytes: &'a [u8],
    head: &'a Head,
    payloads: &'a [PayloadRecord],
}

impl<'a> Artifact<'a> {
    /// Finds the head and the list of payloads.
    pub fn read(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(bytes);
        let head: &Head = reader.one()?;
        Ok(Self { bytes, head, payloads: reader.many(head.payload_count.to_native() as usize)? })
    }

    /// The summary, or `None` for a kind of shape that a later version added.
    pub fn summary(&self) -> Result<Option<Summary>, FormatError> {
        let Some(kind) = ShapeKind::from_code(self.head.kind.into()) else { return Ok(None) };
        let bounds = bytes::bounds(self.head.bounds);
        ensure(bounds.is_finite() || [Bounds::EMPTY, Bounds::EVERYTHING].contains(&bounds), "bounds are not a box")?;
        let (volume, center) = (self.head.volume.to_native(), DVec3::from_array(self.head.center.map(f64::from)));
        let [xx, yy, zz, xy, xz, yz] = self.head.moments.map(f64::from);
        let moments = DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]);
        ensure(
            volume >= 0.0 && volume.is_finite() && center.is_finite() && moments.is_finite(),
            "a mass is not finite",
        )?;
        Ok(Some(Summary { kind, bounds, mass: MassProperties::from_moments(volume, center, moments) }))
    }

    /// The tags of its payloads.
    pub fn tags(&self) -> impl Iterator<Item = PayloadTag> + 'a {
        self.payloads.iter().map(|payload| payload.tag.into())
    }

    /// The first payload with a tag.
    pub fn payload(&self, wanted: PayloadTag) -> Result<Option<&'a [u8]>, FormatError> {
        let Some(index) = self.tags().position(|tag| tag == wanted) else { return Ok(None) };
        let record = &self.payloads[index];
        ensure(record.offset % ALIGNMENT as u64 == 0, "a payload is misaligned")?;
        bytes::span(self.bytes, record.offset.into(), record.length.into()).map(Some)
    }
}
