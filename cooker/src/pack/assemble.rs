//! Laying cooked shapes and bodies out as a pack.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use hullpack_schema::format::AlignedBytes;
use hullpack_schema::format::annotations::AnnotationWriter;
use hullpack_schema::format::dynamics::{DynamicsWriter, PartLayer};
use hullpack_schema::format::engine_payloads::{PayloadEntry, PayloadTable};
use hullpack_schema::format::header::HEADER_LENGTH;
use hullpack_schema::format::joints::JointWriter;
use hullpack_schema::format::level::{self, PlacementEntry};
use hullpack_schema::format::manifest::{ManifestWriter, ShapeEntry};
use hullpack_schema::format::prefabs::Layout;
use hullpack_schema::format::sections::Section;
use hullpack_schema::{Layer, Material, Property};

use crate::cook::{CookedPayload, CookedShapes};
use crate::description::{BodyDescription, Description, JointDescription, MarkerDescription, PropertyMap};
use crate::store::Blob;

/// A pack without its header: everything that the id covers.
#[derive(Clone, Debug)]
pub(crate) struct Content {
    pub(crate) manifest: AlignedBytes,
    pub(crate) blobs: Vec<Arc<Blob>>,
}

impl Content {
    /// The length of the whole pack.
    pub(crate) fn size(&self) -> usize {
        HEADER_LENGTH + self.manifest.len() + self.blobs.iter().map(|blob| blob.bytes.len()).sum::<usize>()
    }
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
pub(crate) fn assemble(
    description: &Description,
    cooked: &CookedShapes<'_>,
    payloads: &[CookedPayload],
    extra: &[Section<'_>],
) -> Content {
    let used = description.shapes.iter().flat_map(|shape| shape.materials.iter().flatten()).map(String::as_str);
    let materials = Table::new(used, &description.materials, Material::new);
    let used = description.bodies.iter().flat_map(BodyDescription::layers).map(String::as_str);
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
            density: shape.density,
            center_of_mass_offset: shape.center_of_mass_offset,
            user_data: shape.origin.user_data,
        });
    }

    let mut add_layout = |Members { bodies, joints, markers }: &Members| {
        let placements = bodies.iter().map(|body| {
            let &&BodyDescription { ref name, shape, transform, motion, ref layer, trigger, walkable, mass, .. } = body;
            let (shape, layer) = (cooked.positions[shape.0], layers.positions[layer]);
            PlacementEntry { name, shape, transform, motion, layer, trigger, walkable, mass }
        });
        let dynamics = dynamics(bodies, cooked, &layers);
        let blob =
            Blob::new(level::write(placements, annotations(bodies, markers), dynamics, self::joints(bodies, joints)));
        Layout { blob: add_blob(&mut manifest, &blob), body_count: bodies.len() }
    };
    let mut members = members(description);
    let level = add_layout(&members.remove(&None).unwrap_or_default());
    let prefabs: Vec<_> = members.iter().filter_map(|(&name, members)| Some((name?, add_layout(members)))).collect();

    // They come last, so that the pages which every server needs hold nothing else.
    let payloads = PayloadTable::new(payloads.iter().map(|&CookedPayload { artifact, tag, ref blob, length }| {
        PayloadEntry { artifact, tag, blob: add_blob(&mut manifest, blob), length }
    }));
    let sections = [payloads.section().as_slice(), extra].concat();
    Content { manifest: manifest.finish(level, &prefabs, &sections), blobs }
}

/// What belongs to the level, or to one prefab.
#[derive(Default)]
struct Members<'a> {
    bodies: Vec<&'a BodyDescription>,
    joints: Vec<&'a JointDescription>,
    markers: Vec<&'a MarkerDescription>,
}

fn members(description: &Description) -> BTreeMap<Option<&str>, Members<'_>> {
    let mut all = BTreeMap::<_, Members>::new();
    description.bodies.iter().for_each(|body| all.entry(body.prefab.as_deref()).or_default().bodies.push(body));
    description.joints.iter().for_each(|joint| all.entry(joint.prefab.as_deref()).or_default().joints.push(joint));
    description.markers.iter().for_each(|marker| all.entry(marker.prefab.as_deref()).or_default().markers.push(marker));
    all
}

fn annotations(bodies: &[&BodyDescription], markers: &[&MarkerDescription]) -> AnnotationWriter {
    fn borrowed(properties: &PropertyMap) -> impl Iterator<Item = (&str, Property<&str>)> {
        properties.iter().map(|(key, value)| (key.as_str(), value.as_deref()))
    }
    let mut writer = AnnotationWriter::default();
    for MarkerDescription { name, kind, transform, prefab: _, properties } in markers {
        writer.add_marker([name, kind], transform, borrowed(properties));
    }
    let mut annotated: Vec<_> = bodies.iter().filter(|body| !body.properties.is_empty()).collect();
    annotated.sort_by_key(|body| &body.name);
    annotated.into_iter().for_each(|body| writer.add_body(&body.name, borrowed(&body.properties)));
    writer
}

fn dynamics(bodies: &[&BodyDescription], cooked: &CookedShapes<'_>, layers: &Table<Layer>) -> DynamicsWriter {
    let (mut writer, mut parts_of_shapes) = (DynamicsWriter::default(), HashMap::new());
    for (at, body) in bodies.iter().enumerate() {
        let shape = cooked.positions[body.shape.0];
        let index_parts = || positions(cooked.shapes[shape].parts.iter().map(|&(name, _)| name));
        let part_layers = body.part_layers.iter().map(|(name, layer)| {
            let part = parts_of_shapes.entry(shape).or_insert_with(index_parts)[&**name];
            PartLayer { name, part, layer: layers.positions[layer] }
        });
        writer.add(at, &body.tuning, [body.linear_velocity, body.angular_velocity], &Vec::from_iter(part_layers));
    }
    writer
}

fn joints(bodies: &[&BodyDescription], joints: &[&JointDescription]) -> JointWriter {
    let (mut writer, mut joints) = (JointWriter::default(), joints.to_vec());
    joints.sort_by_key(|joint| &joint.name);
    let placements = LazyCell::new(|| positions(bodies.iter().map(|body| &*body.name)));
    for JointDescription { name, constraint, bodies, frames, prefab: _, node: _ } in joints {
        writer.add(name, bodies.each_ref().map(|body| Some(placements[body.as_deref()?])), frames, constraint);
    }
    writer
}

fn positions<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    names.zip(0..).collect()
}
