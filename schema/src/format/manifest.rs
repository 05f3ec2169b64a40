//! The manifest: everything in a pack except geometry and placements, and the hashes of those.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use rend::{f32_le, u32_le, u64_le};

use super::bytes::{self, ALIGNMENT, AlignedBytes, records};
use super::engine_payloads::{self, EnginePayloads};
use super::error::{FormatError, ensure};
use super::prefabs::{self, Layout, Prefabs};
use super::sections::{self, Section};
use super::strings::{Run, Tiling};
use crate::limits::{MAX_COORDINATE, MAX_LAYERS};
use crate::{Combine, Digest, Layer, LayerFilter, Material};

const SECTIONS: [&str; 10] =
    ["strings", "blobs", "materials", "layers", "layer-filters", "shapes", "shape-order", "slots", "parts", "level"];
const NONE: u32 = u32::MAX;

records! {
    struct BlobRecord {
        hash: [u8; 32],
        /// From the end of the manifest.
        offset: u64_le,
        length: u64_le,
    }

    struct MaterialRecord {
        name: Run,
        friction: f32_le,
        restitution: f32_le,
        friction_combine: u32_le,
        restitution_combine: u32_le,
    }

    struct LayerRecord {
        name: Run,
        /// 0 if `filter` lists the layers that are refused, 1 if it lists the only ones accepted.
        only: u32_le,
        filter: Run,
    }

    struct ShapeRecord {
        source_hash: [u8; 32],
        cook_key: [u8; 32],
        user_data: u64_le,
        name: Run,
        slots: Run,
        parts: Run,
        artifact: u32_le,
        fallback: u32_le,
        density: f32_le,
        center_of_mass_offset: [f32_le; 3],
    }

    struct PartRecord {
        name: Run,
        shape: u32_le,
    }

    struct LevelRecord {
        blob: u32_le,
        body_count: u32_le,
    }
}

/// A named shape: an artifact, and all about it that is not geometry.
#[derive(Clone, Debug, PartialEq)]
pub struct ShapeEntry<'a> {
    /// Unique in the pack.
    pub name: &'a str,
    /// The hash of the geometry as it was authored.
    pub source_hash: Digest,
    /// The hash of all that went into cooking it.
    pub cook_key: Digest,
    /// The blob that holds its artifact.
    pub artifact: usize,
    /// An earlier shape, to use if the artifact has no readable payload.
    pub fallback: Option<usize>,
    /// The material in each of the artifact's slots.
    pub slots: Vec<Option<usize>>,
    /// For each child of a compound, its name (empty for none) and its shape, which is an earlier one.
    pub parts: Vec<(&'a str, usize)>,
    /// In kg/m³. Unused by compounds, whose parts have their own.
    pub density: f32,
    /// Added to the centre of mass.
    pub center_of_mass_offset: Vec3,
    /// The author's own.
    pub user_data: u64,
}

/// Collects a manifest. Every method that adds something returns its index.
#[derive(Default)]
pub struct ManifestWriter {
    strings: Vec<u8>,
    blobs: Vec<BlobRecord>,
    blob_indices: HashMap<Digest, usize>,
    materials: Vec<MaterialRecord>,
    layers: Vec<LayerRecord>,
    filters: Vec<Run>,
    shapes: Vec<ShapeRecord>,
    slots: Vec<u32_le>,
    parts: Vec<PartRecord>,
}

pub(super) fn store_index(index: Option<usize>) -> u32_le {
    index.map_or(NONE, |index| index as u32).into()
}

pub(super) fn optional_index(stored: u32_le, count: usize) -> Result<Option<usize>, FormatError> {
    if stored == NONE { Ok(None) } else { index(stored, count).map(Some) }
}

pub(super) fn index(stored: u32_le, count: usize) -> Result<usize, FormatError> {
    let index = stored.to_native() as usize;
    ensure(index < count, "an index is out of range").map(|()| index)
}

impl ManifestWriter {
    /// Starts with the materials and layers that shapes and placements will refer to by index.
    pub fn new(materials: &[Material], layers: &[Layer]) -> Self {
        let mut writer = Self::default();
        for material in materials {
            let Material { name, friction, restitution, friction_combine, restitution_combine } = material;
            let [friction, restitution] = bytes::store([*friction, *restitution]);
            writer.materials.push(MaterialRecord {
                name: Run::append(&mut writer.strings, name.bytes()),
                friction,
                restitution,
                friction_combine: (*friction_combine as u32).into(),
                restitution_combine: (*restitution_combine as u32).into(),
            });
        }
        for Layer { name, filter } in layers {
            let (is_only, names) = filter.as_list();
            let only = u32::from(is_only);
            let name = Run::append(&mut writer.strings, name.bytes());
            let names = names.iter().map(|name| Run::append(&mut writer.strings, name.bytes()));
            writer.layers.push(LayerRecord {
                name,
                only: only.into(),
                filter: Run::append(&mut writer.filters, names),
            });
        }
        writer
    }

    /// Lists a blob, unless an equal one is listed. The flag says that it is new, and so must be written next.
    pub fn add_blob(&mut self, hash: Digest, length: usize) -> (usize, bool) {
        let next = self.blobs.len();
        let index = *self.blob_indices.entry(hash).or_insert(next);
        if index == next {
            let offset = self.blobs.last().map_or(0, |last| last.offset + last.length);
            self.blobs.push(BlobRecord {
                hash: *hash.as_bytes(),
                offset: offset.into(),
                length: (length as u64).into(),
            });
        }
        (index, index == next)
    }

    /// Lists a shape.
    pub fn add_shape(&mut self, shape: &ShapeEntry<'_>) -> usize {
        let name = Run::append(&mut self.strings, shape.name.bytes());
        let parts = shape.parts.iter().map(|&(name, shape)| PartRecord {
            name: Run::append(&mut self.strings, name.bytes()),
            shape: (shape as u32).into(),
        });
        self.shapes.push(ShapeRecord {
            source_hash: *shape.source_hash.as_bytes(),
            cook_key: *shape.cook_key.as_bytes(),
            user_data: shape.user_data.into(),
            name,
            slots: Run::append(&mut self.slots, shape.slots.iter().copied().map(store_index)),
            parts: Run::append(&mut self.parts, parts),
            artifact: (shape.artifact as u32).into(),
            fallback: store_index(shape.fallback),
            density: shape.density.into(),
            center_of_mass_offset: bytes::store(shape.center_of_mass_offset),
        });
        self.shapes.len() - 1
    }

    /// The manifest's bytes, given the level, the prefabs in the order of their names, and any further sections.
    pub fn finish(self, level: Layout, prefabs: &[(&str, Layout)], extra: &[Section<'_>]) -> AlignedBytes {
        let mut order: Vec<u32_le> = (0..self.shapes.len() as u32).map(u32_le::from).collect();
        order.sort_by_key(|index| self.shapes[index.to_native() as usize].name.of(&self.strings).ok());
        let level = [LevelRecord { blob: (level.blob as u32).into(), body_count: (level.body_count as u32).into() }];
        let [strings, blobs, materials, layers, filters, shapes, shape_order, slots, parts, level_kind] = SECTIONS;
        let own = [
            Section::of(strings, &self.strings),
            Section::of(blobs, &self.blobs),
            Section::of(materials, &self.materials),
            Section::of(layers, &self.layers),
            Section::of(filters, &self.filters),
            Section::of(shapes, &self.shapes),
            Section::of(shape_order, &order),
            Section::of(slots, &self.slots),
            Section::of(parts, &self.parts),
            Section::of(level_kind, &level),
        ];
        let prefabs = (!prefabs.is_empty()).then(|| prefabs::write(prefabs));
        let prefabs = prefabs.as_deref().map(|bytes| prefabs::SECTION.holding(bytes));
        sections::write(&[&own, prefabs.as_slice(), extra].concat())
    }
}

/// A view of a manifest. Making one costs the same for any size of pack; entries are checked as they are read.
#[derive(Clone, Copy)]
pub struct Manifest<'a> {
    strings: &'a [u8],
    blobs: &'a [BlobRecord],
    materials: &'a [MaterialRecord],
    layers: &'a [LayerRecord],
    filters: &'a [Run],
    shapes: &'a [ShapeRecord],
    order: &'a [u32_le],
    slots: &'a [u32_le],
    parts: &'a [PartRecord],
    level: &'a LevelRecord,
    prefabs: Prefabs<'a>,
    payloads: EnginePayloads<'a>,
}

impl<'a> Manifest<'a> {
    /// Finds the sections.
    pub fn read(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let found = sections::read(bytes, SECTIONS, [prefabs::SECTION, engine_payloads::SECTION])?;
        let [strings, blobs, materials, layers, filters, shapes, order, slots, parts, level] = found.base;
        Ok(Self {
            strings,
            blobs: bytes::table(blobs)?,
            materials: bytes::table(materials)?,
            layers: bytes::table(layers)?,
            filters: bytes::table(filters)?,
            shapes: bytes::table(shapes)?,
            order: bytes::table(order)?,
            slots: bytes::table(slots)?,
            parts: bytes::table(parts)?,
            level: bytes::Reader::new(level).one()?,
            prefabs: found.optional[0].map_or(Ok(Prefabs::default()), |(_, bytes)| Prefabs::read(bytes))?,
            payloads: found.optional[1]
                .map_or(Ok(EnginePayloads::default()), |(_, bytes)| EnginePayloads::read(bytes))?,
        })
    }

    /// Checks how the tables fit together, and that the blobs fill the pack from `first_blob` to `pack_length`.
    pub fn check(&self, first_blob: usize, pack_length: usize) -> Result<(), FormatError> {
        let mut end = 0_u64;
        for blob in self.blobs {
            ensure(blob.offset == end && blob.length % ALIGNMENT as u64 == 0, "the blobs overlap or leave a gap")?;
            end = end.saturating_add(blob.length.into());
        }
        let (found, needed) = (pack_length as u64, end.saturating_add(first_blob as u64));
        if found != needed {
            let excess = found.checked_sub(needed);
            return Err(excess.map_or(FormatError::Truncated { found, needed }, FormatError::TrailingBytes));
        }
        index(self.level.blob, self.blobs.len())?;
        self.prefabs.check(self.blobs.len())?;
        self.payloads.check(self.blobs.len(), |blob| self.blobs[blob].length.into())?;
        ensure(self.layers.len() <= MAX_LAYERS, "there are too many layers")?;
        self.check_tiling()?;

        ensure(self.order.len() == self.shapes.len(), "the shapes are not all in their index")?;
        let mut previous = None;
        for &entry in self.order {
            let name = Some(self.shapes[index(entry, self.shapes.len())?].name.of(self.strings)?);
            ensure(previous < name, "the shapes' names are out of order, or not unique")?;
            previous = name;
        }
        Ok(())
    }

    fn check_tiling(&self) -> Result<(), FormatError> {
        let [mut strings, mut filters, mut slots, mut parts] = std::array::from_fn(|_| Tiling::default());
        self.materials.iter().try_for_each(|material| strings.next(material.name))?;
        for layer in self.layers {
            strings.next(layer.name)?;
            filters.next(layer.filter)?;
            layer.filter.of(self.filters)?.iter().try_for_each(|&name| strings.next(name))?;
        }
        for shape in self.shapes {
            strings.next(shape.name)?;
            slots.next(shape.slots)?;
            parts.next(shape.parts)?;
            shape.parts.of(self.parts)?.iter().try_for_each(|part| strings.next(part.name))?;
        }
        Ok(())
    }

    /// How many blobs follow the manifest.
    pub fn blob_count(&self) -> usize {
        self.blobs.len()
    }

    /// The hash of a blob, and where it lies from the end of a checked manifest.
    pub fn blob(&self, index: usize) -> (Digest, Range<usize>) {
        let blob = &self.blobs[index];
        (Digest::from_bytes(blob.hash), blob.offset.to_native() as usize..(blob.offset + blob.length) as usize)
    }

    /// Where the placements of the level are.
    pub fn level(&self) -> Layout {
        Layout { blob: self.level.blob.to_native() as usize, body_count: self.level.body_count.to_native() as usize }
    }

    /// The prefabs, which may be none.
    pub fn prefabs(&self) -> Prefabs<'a> {
        self.prefabs
    }

    /// What physics engines have made of its artifacts, which may be nothing.
    pub fn payloads(&self) -> EnginePayloads<'a> {
        self.payloads
    }

    /// How many shapes there are.
    pub fn shape_count(&self) -> usize {
        self.shapes.len()
    }

    /// The shape with a name, in a checked manifest.
    pub fn find_shape(&self, name: &str) -> Option<usize> {
        let name_of = |entry: &u32_le| self.shapes[entry.to_native() as usize].name.of(self.strings).ok();
        let position = self.order.binary_search_by_key(&Some(name.as_bytes()), name_of).ok()?;
        Some(self.order[position].to_native() as usize)
    }

    /// The hash of the artifact of the shape at an index, without reading the rest of its entry.
    pub fn artifact_hash(&self, shape: usize) -> Result<Digest, FormatError> {
        Ok(self.blob(index(self.shapes[shape].artifact, self.blobs.len())?).0)
    }

    /// Reads the shape at an index below [`shape_count`](Self::shape_count).
    pub fn shape(&self, at: usize) -> Result<ShapeEntry<'a>, FormatError> {
        let record = &self.shapes[at];
        let (density, offset) = (record.density.to_native(), bytes::vector(record.center_of_mass_offset));
        ensure(density > 0.0 && density.is_finite(), "a density is not positive")?;
        ensure(offset.abs().cmple(Vec3::splat(MAX_COORDINATE as f32)).all(), "a centre of mass is out of range")?;
        let slots = record.slots.of(self.slots)?.iter().map(|&slot| optional_index(slot, self.materials.len()));
        // Only earlier shapes may be referred to, which rules out cycles.
        let parts = record.parts.of(self.parts)?.iter();
        let parts = parts.map(|part| Ok((part.name.text(self.strings)?, index(part.shape, at)?)));
        Ok(ShapeEntry {
            name: record.name.text(self.strings)?,
            source_hash: Digest::from_bytes(record.source_hash),
            cook_key: Digest::from_bytes(record.cook_key),
            artifact: index(record.artifact, self.blobs.len())?,
            fallback: optional_index(record.fallback, at)?,
            slots: slots.collect::<Result<_, _>>()?,
            parts: parts.collect::<Result<_, _>>()?,
            density,
            center_of_mass_offset: offset,
            user_data: record.user_data.into(),
        })
    }

    /// Reads the materials.
    pub fn materials(&self) -> Result<Vec<Material>, FormatError> {
        let combine =
            |code: u32_le| Combine::from_code(code.into()).ok_or(FormatError::Malformed("unknown combine mode"));
        let read = |record: &MaterialRecord| {
            let material = Material {
                name: record.name.text(self.strings)?.to_owned(),
                friction: record.friction.into(),
                restitution: record.restitution.into(),
                friction_combine: combine(record.friction_combine)?,
                restitution_combine: combine(record.restitution_combine)?,
            };
            ensure(material.is_valid(), "a friction or restitution is negative or not finite").map(|()| material)
        };
        self.materials.iter().map(read).collect()
    }

    /// Reads the layers.
    pub fn layers(&self) -> Result<Vec<Layer>, FormatError> {
        let read = |record: &LayerRecord| {
            let names = record.filter.of(self.filters)?.iter().map(|name| name.text(self.strings).map(str::to_owned));
            let names = names.collect::<Result<_, _>>()?;
            ensure(record.only <= 1, "unknown kind of layer filter")?;
            let filter = if record.only == 1 { LayerFilter::Only(names) } else { LayerFilter::Except(names) };
            Ok(Layer { name: record.name.text(self.strings)?.to_owned(), filter })
        };
        self.layers.iter().map(read).collect()
    }
}
