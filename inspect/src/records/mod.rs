//! A pack as plain values. Serialized, they are the JSON that `inspect` prints and `diff` compares.

mod dynamics;

use std::collections::BTreeMap;

use glam::Vec3;
use hullpack::level::{Marker, Properties, Property};
use hullpack::{Bounds, Layer, LayerFilter, Material, Pack, Placement, Shape, Transform};
use serde::Serialize;
use serde_json::Value;

pub use self::dynamics::{DriveRecord, FrameRecord, JointRecord, LimitRecord, TuningRecord};
use crate::Survey;

const SURVEYED: &str = "the survey has checked the pack";

/// A whole pack.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct PackRecord<'a> {
    /// The hash of its content, in hex.
    pub id: String,
    /// The version of its format.
    pub format: u32,
    /// The key that signed it, in hex.
    pub signer: String,
    /// The size of its file.
    pub bytes: usize,
    /// The box around all that is finite in its bodies.
    pub bounds: Option<BoundsRecord>,
    /// The materials that its shapes name.
    pub materials: Vec<MaterialRecord<'a>>,
    /// The layers that it defines or names.
    pub layers: Vec<LayerRecord<'a>>,
    /// Its shapes, with parts before the compounds that hold them.
    pub shapes: Vec<ShapeRecord<'a>>,
    /// The bodies that it places.
    pub bodies: Vec<BodyRecord<'a>>,
    /// The joints between them, in the order of their names.
    pub joints: Vec<JointRecord<'a>>,
    /// The markers of its level.
    pub markers: Vec<MarkerRecord<'a>>,
    /// Its prefabs, in the order of their names.
    pub prefabs: Vec<PrefabRecord<'a>>,
    /// What physics engines have cooked into it, in the order of their tags.
    pub payloads: Vec<PayloadRecord>,
}

/// All the payloads that have one tag.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PayloadRecord {
    /// The engine, the version of its layout, and the platform.
    pub tag: String,
    /// How many distinct hulls, meshes and height fields have one.
    pub shapes: usize,
    /// Their size together.
    pub bytes: usize,
}

impl PayloadRecord {
    fn all_of(pack: &Pack) -> Vec<Self> {
        let mut by_tag = BTreeMap::new();
        for (_, tag, length) in pack.payloads() {
            let record = by_tag.entry(tag).or_insert_with(|| Self { tag: tag.to_string(), shapes: 0, bytes: 0 });
            (record.shapes, record.bytes) = (record.shapes + 1, record.bytes + length);
        }
        by_tag.into_values().collect()
    }
}

/// A box along the axes.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BoundsRecord {
    /// The least coordinates, in metres.
    pub min: [f64; 3],
    /// The greatest coordinates.
    pub max: [f64; 3],
}

/// How a surface behaves in contacts.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MaterialRecord<'a> {
    /// The name that hits report.
    pub name: &'a str,
    /// The coefficient of friction.
    pub friction: f64,
    /// The share of speed that a bounce keeps.
    pub restitution: f64,
    friction_combine: &'static str,
    restitution_combine: &'static str,
}

/// A layer and its filter.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LayerRecord<'a> {
    /// The name by which packs share it.
    pub name: &'a str,
    /// `None` for all.
    collides_with: Option<&'a [String]>,
    ignores: &'a [String],
}

/// A shape, which bodies and parts refer to by name.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ShapeRecord<'a> {
    /// Unique in the pack.
    pub name: &'a str,
    /// As `ShapeKind::name` spells it.
    pub kind: &'static str,
    id: String,
    /// The hash of the cooked geometry. That of a compound would only repeat its parts.
    geometry: Option<String>,
    bounds: Option<BoundsRecord>,
    /// With those of its parts, each time that they are reached.
    pub triangles: u64,
    /// The vertices of a hull.
    pub points: Option<usize>,
    volume: f64,
    mass: f64,
    center_of_mass: [f64; 3],
    materials: Vec<Option<&'a str>>,
    user_data: u64,
    sub_shape_bits: u32,
    /// Whether it stands in for a shape that this runtime cannot read.
    pub is_fallback: bool,
    /// The direct parts of a compound.
    pub parts: Vec<PartRecord<'a>>,
}

/// One part of a compound.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PartRecord<'a> {
    name: &'a str,
    /// The name of its shape.
    pub shape: &'a str,
    #[serde(flatten)]
    pose: TransformRecord,
}

/// A body that the pack places.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BodyRecord<'a> {
    /// Its node's path, or its `collision_id`.
    pub name: &'a str,
    /// The name of its shape.
    pub shape: &'a str,
    shape_id: String,
    /// Where it stands in the level.
    #[serde(flatten)]
    pub pose: TransformRecord,
    /// `static`, `kinematic` or `dynamic`.
    pub motion: &'static str,
    /// The name of its layer.
    pub layer: &'a str,
    /// Whether it reports overlaps and blocks nothing.
    pub trigger: bool,
    walkable: bool,
    mass: Option<f64>,
    /// `None` if it is the default.
    pub tuning: Option<Box<TuningRecord>>,
    /// The velocity with which it starts, in m/s and in the axes of its level or prefab.
    pub linear_velocity: [f64; 3],
    /// The spin with which it starts, in rad/s.
    pub angular_velocity: [f64; 3],
    /// The layers of the parts that are not on `layer`, by the parts' names.
    pub part_layers: BTreeMap<&'a str, &'a str>,
    /// The custom properties that were kept.
    pub properties: BTreeMap<&'a str, Value>,
}

/// A named place that does not collide.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MarkerRecord<'a> {
    /// Its node's path, or its `collision_id`.
    pub name: &'a str,
    /// What it marks.
    pub kind: &'a str,
    /// Where it stands in its level or prefab.
    #[serde(flatten)]
    pub pose: TransformRecord,
    /// The custom properties that were kept.
    pub properties: BTreeMap<&'a str, Value>,
}

/// Bodies, joints and markers that a game spawns together.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PrefabRecord<'a> {
    /// The name by which it is spawned.
    pub name: &'a str,
    /// Its bodies, in its own frame.
    pub bodies: Vec<BodyRecord<'a>>,
    /// The joints between them.
    pub joints: Vec<JointRecord<'a>>,
    /// Its markers, in its own frame.
    pub markers: Vec<MarkerRecord<'a>>,
}

/// A translation, a rotation and a scale.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TransformRecord {
    /// In metres.
    pub translation: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
}

impl<'a> PackRecord<'a> {
    /// Lists all that a survey found.
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let pack = survey.pack();
        let prefabs = pack.prefabs().map(|prefab| {
            let body = |body: &Placement<'a>| BodyRecord::new(body, prefab.properties(body.name).expect(SURVEYED));
            let bodies = prefab.placements().expect(SURVEYED);
            PrefabRecord {
                name: prefab.name(),
                bodies: bodies.iter().map(body).collect(),
                joints: prefab.joints().expect(SURVEYED).iter().map(|it| JointRecord::new(it, &bodies)).collect(),
                markers: prefab.markers().expect(SURVEYED).map(MarkerRecord::new).collect(),
            }
        });
        let body = |body: &Placement<'a>| BodyRecord::new(body, pack.properties(body.name).expect(SURVEYED));
        Self {
            id: pack.id().to_string(),
            format: pack.format(),
            signer: pack.signer().to_string(),
            bytes: pack.as_bytes().len(),
            bounds: survey.bounds().map(|[min, max]| BoundsRecord { min: min.into(), max: max.into() }),
            materials: pack.materials().map(MaterialRecord::new).collect(),
            layers: pack.layers().iter().map(LayerRecord::new).collect(),
            shapes: survey.shapes().iter().map(|shape| ShapeRecord::new(shape, survey)).collect(),
            bodies: survey.bodies().iter().map(body).collect(),
            joints: pack.joints().expect(SURVEYED).iter().map(|it| JointRecord::new(it, survey.bodies())).collect(),
            markers: pack.markers().expect(SURVEYED).map(MarkerRecord::new).collect(),
            prefabs: prefabs.collect(),
            payloads: PayloadRecord::all_of(pack),
        }
    }
}

impl<'a> MaterialRecord<'a> {
    fn new(material: &'a Material) -> Self {
        Self {
            name: &material.name,
            friction: short(material.friction),
            restitution: short(material.restitution),
            friction_combine: material.friction_combine.name(),
            restitution_combine: material.restitution_combine.name(),
        }
    }
}

impl<'a> LayerRecord<'a> {
    fn new(layer: &'a Layer) -> Self {
        let (collides_with, ignores) = match &layer.filter {
            LayerFilter::Only(names) => (Some(&names[..]), &[][..]),
            LayerFilter::Except(names) => (None, &names[..]),
            _ => (None, &[][..]),
        };
        Self { name: &layer.name, collides_with, ignores }
    }
}

impl<'a> ShapeRecord<'a> {
    fn new(shape: &'a Shape, survey: &Survey<'_>) -> Self {
        let (totals, mass) = (survey.totals(shape), shape.mass_properties());
        let Bounds { min, max } = totals.bounds;
        let part = |part: &'a hullpack::Part| PartRecord {
            name: part.name(),
            shape: part.shape().name().unwrap_or_default(),
            pose: TransformRecord::new(part.transform()),
        };
        Self {
            name: shape.name().unwrap_or_default(),
            kind: shape.kind().name(),
            id: shape.id().to_string(),
            geometry: shape.artifact().filter(|_| shape.parts().len() == 0).map(|hash| hash.to_string()),
            bounds: (!totals.bounds.is_empty()).then(|| BoundsRecord { min: short3(min), max: short3(max) }),
            triangles: totals.triangles,
            points: shape.as_hull(false).map(|hull| hull.points().len()),
            volume: short(mass.volume() as f32),
            mass: short(mass.mass() as f32),
            center_of_mass: short3(mass.center().as_vec3()),
            materials: shape.materials().map(|material| Some(material?.name.as_str())).collect(),
            user_data: shape.user_data(),
            sub_shape_bits: shape.sub_shape_bits(),
            is_fallback: shape.is_fallback(),
            parts: shape.parts().map(part).collect(),
        }
    }
}

impl<'a> BodyRecord<'a> {
    fn new(body: &Placement<'a>, properties: Properties<'a>) -> Self {
        Self {
            name: body.name,
            shape: body.shape.name().unwrap_or_default(),
            shape_id: body.shape.id().to_string(),
            pose: TransformRecord::new(&body.transform),
            motion: body.motion.name(),
            layer: &body.layer.name,
            trigger: body.trigger,
            walkable: body.walkable,
            mass: body.mass.map(short),
            tuning: body.tuning().map(|tuning| Box::new(TuningRecord::new(tuning))),
            linear_velocity: short3(body.velocity().linear),
            angular_velocity: short3(body.velocity().angular),
            part_layers: body.part_layers().map(|(part, layer)| (part, &*layer.name)).collect(),
            properties: properties_as_json(properties),
        }
    }
}

impl<'a> MarkerRecord<'a> {
    fn new(Marker { name, kind, transform, properties, .. }: Marker<'a>) -> Self {
        Self { name, kind, pose: TransformRecord::new(&transform), properties: properties_as_json(properties) }
    }
}

/// Custom properties as their author wrote them.
pub fn properties_as_json(properties: Properties<'_>) -> BTreeMap<&str, Value> {
    let value = |property: Property<&str>| match property {
        Property::Flag(flag) => flag.into(),
        Property::Integer(integer) => integer.into(),
        Property::Number(number) => number.into(),
        Property::Vector(vector) => vector.to_array().into(),
        Property::Text(text) => text.into(),
        Property::Json(json) => serde_json::from_str(json).unwrap_or_else(|_| json.into()),
        _ => Value::Null,
    };
    properties.iter().map(|(key, property)| (key, value(property))).collect()
}

impl TransformRecord {
    pub(crate) const KEYS: [&str; 3] = ["translation", "rotation", "scale"];

    fn new(transform: &Transform) -> Self {
        // A translation that came from an `f32` is shown as its author typed it.
        let tidy = |x: f64| if f64::from(x as f32) == x && x.abs() < 1024.0 { short(x as f32) } else { x };
        Self {
            translation: transform.translation.to_array().map(tidy),
            rotation: transform.rotation.to_array().map(|x| short(x as f32)),
            scale: short3(transform.scale.as_vec3()),
        }
    }
}

/// A number as records hold it. It is the shortest decimal that means `value`
/// exactly: 0.1, where widening would give 0.10000000149011612. It is never -0.
pub fn short(value: f32) -> f64 {
    if value == 0.0 {
        return 0.0;
    }
    value.to_string().parse().map_or(value.into(), |wide: f64| wide + 0.0)
}

fn short3(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(short)
}
