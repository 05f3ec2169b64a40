//! A pack as plain values: what `inspect` prints, and `diff` compares.

use hullpack::{Bounds, Layer, LayerFilter, Material, Placement, Shape, Transform};
use serde::Serialize;

use super::level::Level;
use super::numbers::{short, short3};

#[derive(Serialize)]
pub(super) struct PackRecord<'a> {
    pub(super) id: String,
    pub(super) format: u32,
    pub(super) signer: String,
    pub(super) bytes: usize,
    pub(super) bounds: Option<BoundsRecord>,
    pub(super) materials: Vec<MaterialRecord<'a>>,
    pub(super) layers: Vec<LayerRecord<'a>>,
    pub(super) shapes: Vec<ShapeRecord<'a>>,
    pub(super) bodies: Vec<BodyRecord<'a>>,
}

#[derive(PartialEq, Serialize)]
pub(super) struct BoundsRecord {
    pub(super) min: [f64; 3],
    pub(super) max: [f64; 3],
}

#[derive(PartialEq, Serialize)]
pub(super) struct MaterialRecord<'a> {
    pub(super) name: &'a str,
    pub(super) friction: f64,
    pub(super) restitution: f64,
    friction_combine: &'static str,
    restitution_combine: &'static str,
}

#[derive(PartialEq, Serialize)]
pub(super) struct LayerRecord<'a> {
    pub(super) name: &'a str,
    /// `None` for all.
    collides_with: Option<&'a [String]>,
    ignores: &'a [String],
}

#[derive(PartialEq, Serialize)]
pub(super) struct ShapeRecord<'a> {
    pub(super) name: &'a str,
    pub(super) kind: &'static str,
    id: String,
    /// The hash of the cooked geometry. That of a compound would only repeat its parts.
    geometry: Option<String>,
    bounds: Option<BoundsRecord>,
    pub(super) triangles: u64,
    pub(super) points: Option<usize>,
    volume: f64,
    mass: f64,
    center_of_mass: [f64; 3],
    materials: Vec<Option<&'a str>>,
    user_data: u64,
    sub_shape_bits: u32,
    pub(super) is_fallback: bool,
    pub(super) parts: Vec<PartRecord<'a>>,
}

#[derive(PartialEq, Serialize)]
pub(super) struct PartRecord<'a> {
    name: &'a str,
    pub(super) shape: &'a str,
    #[serde(flatten)]
    pose: Pose,
}

#[derive(PartialEq, Serialize)]
pub(super) struct BodyRecord<'a> {
    pub(super) name: &'a str,
    pub(super) shape: &'a str,
    shape_id: String,
    #[serde(flatten)]
    pub(super) pose: Pose,
    pub(super) motion: &'static str,
    pub(super) layer: &'a str,
    pub(super) trigger: bool,
    walkable: bool,
    mass: Option<f64>,
}

#[derive(PartialEq, Serialize)]
pub(super) struct Pose {
    pub(super) translation: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
}

impl<'a> PackRecord<'a> {
    pub(super) fn new(level: &'a Level<'a>) -> Self {
        let pack = level.pack;
        Self {
            id: pack.id().to_string(),
            format: pack.format(),
            signer: pack.signer().to_string(),
            bytes: pack.as_bytes().len(),
            bounds: level.bounds().map(|[min, max]| BoundsRecord { min: min.into(), max: max.into() }),
            materials: pack.materials().map(MaterialRecord::new).collect(),
            layers: pack.layers().iter().map(LayerRecord::new).collect(),
            shapes: level.shapes.iter().map(|shape| ShapeRecord::new(shape, level)).collect(),
            bodies: level.bodies.iter().map(BodyRecord::new).collect(),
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
    fn new(shape: &'a Shape, level: &Level<'_>) -> Self {
        let (tally, mass) = (level.tally(shape), shape.mass_properties());
        let Bounds { min, max } = tally.bounds;
        let part = |part: &'a hullpack::Part| PartRecord {
            name: part.name(),
            shape: part.shape().name().unwrap_or_default(),
            pose: Pose::new(part.transform()),
        };
        Self {
            name: shape.name().unwrap_or_default(),
            kind: shape.kind().name(),
            id: shape.id().to_string(),
            geometry: shape.artifact().filter(|_| shape.parts().len() == 0).map(|hash| hash.to_string()),
            bounds: (!tally.bounds.is_empty()).then(|| BoundsRecord { min: short3(min), max: short3(max) }),
            triangles: tally.triangles,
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
    fn new(body: &Placement<'a>) -> Self {
        Self {
            name: body.name,
            shape: body.shape.name().unwrap_or_default(),
            shape_id: body.shape.id().to_string(),
            pose: Pose::new(&body.transform),
            motion: body.motion.name(),
            layer: &body.layer.name,
            trigger: body.trigger,
            walkable: body.walkable,
            mass: body.mass.map(short),
        }
    }
}

impl Pose {
    pub(super) const KEYS: [&str; 3] = ["translation", "rotation", "scale"];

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
