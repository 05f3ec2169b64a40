//! Laying cooked shapes and bodies out as a pack.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hullpack_schema::format::AlignedBytes;
use hullpack_schema::format::level::{self, PlacementEntry};
use hullpack_schema::format::manifest::{ManifestWriter, ShapeEntry};
use hullpack_schema::format::sections::Section;
use hullpack_schema::{Layer, Material};

use crate::cook::CookedShapes;
use crate::description::{BodyDescription, Description};
use crate::store::Blob;

/// A pack without its header: everything that the id covers.
#[derive(Clone, Debug)]
pub(crate) struct Content {
    pub(crate) manifest: AlignedBytes,
    pub(crate) blobs: Vec<Arc<Blob>>,
}

/// The materials or layers that are used, in the order of their names, so that neither unused definitions nor their
/// order reach the id.
struct Table<T> {
    entries: Vec<T>,
    positions: BTreeMap<String, usize>,
}

impl<T: Clone> Table<T> {
    fn new<'a>(used: impl Iterator<Item = &'a str>, defined: &BTreeMap<String, T>, new: fn(String) -> T) -> Self {
        let used: BTreeSet<&str> = used.collect();
        Self {
            entries: used.iter().map(|&name| defined.get(name).cloned().unwrap_or_else(|| new(name.into()))).collect(),
            positions: used.iter().enumerate().map(|(position, &name)| (name.to_owned(), position)).collect(),
        }
    }
}

/// Writes the manifest and the placements of a valid description.
pub(crate) fn assemble(description: &Description, cooked: &CookedShapes<'_>, extra: &[Section<'_>]) -> Content {
    let used = description.shapes.iter().flat_map(|shape| shape.materials.iter().flatten()).map(String::as_str);
    let materials = Table::new(used, &description.materials, Material::new);
    let used = description.bodies.iter().map(|body| body.layer.as_str());
    let layers = Table::new(used, &description.layers, Layer::new);

    let mut manifest = ManifestWriter::new(&materials.entries, &layers.entries);
    let mut blobs = Vec::new();
    let mut add_blob = |manifest: &mut ManifestWriter, blob: &Arc<Blob>| {
        let (index, is_new) = manifest.add_blob(blob.digest, blob.bytes.len());
        blobs.extend(is_new.then(|| Arc::clone(blob)));
        index
    };

    for shape in &cooked.shapes {
        let artifact = add_blob(&mut manifest, &shape.artifact);
        manifest.add_shape(&ShapeEntry {
            name: &shape.name,
            source_hash: shape.source_hash,
            cook_key: shape.cook_key,
            artifact,
            fallback: shape.fallback,
            slots: shape.materials.iter().map(|name| name.as_ref().map(|name| materials.positions[name])).collect(),
            parts: shape.parts.clone(),
            density: shape.origin.density,
            center_of_mass_offset: shape.center_of_mass_offset,
            user_data: shape.origin.user_data,
        });
    }

    let placements = description.bodies.iter().map(|body| {
        let &BodyDescription { ref name, shape, transform, motion, ref layer, trigger, walkable, mass, shear: _ } =
            body;
        let (shape, layer) = (cooked.positions[shape.0], layers.positions[layer]);
        PlacementEntry { name, shape, transform, motion, layer, trigger, walkable, mass }
    });
    let level = add_blob(&mut manifest, &Blob::new(level::write(placements)));
    Content { manifest: manifest.finish(level, description.bodies.len(), extra), blobs }
}
