//! Reads the keys of a query. What the runtime would answer with a silent miss is refused here, by name.

use std::fmt::Display;
use std::sync::Arc;

use glam::{DQuat, DVec3, Quat, Vec3};
use hullpack::{Convex, Primitive};
use hullpack_schema::limits::MAX_COORDINATE;
use hullpack_schema::unit_rotation;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::cli::read::level::REACH;
use crate::description::Geometry;
use crate::import::{nearest, read_shape};

/// A fault is the text of an `{"error": ...}`.
pub(super) type Result<T> = std::result::Result<T, String>;

/// The keys that have yet to be read.
pub(super) struct Fields(Map<String, Value>);

pub(super) enum QueryShape {
    Primitive(Primitive),
    Hull(PointCloud),
}

/// Stands for its convex hull, which need not be built to be swept.
pub(super) struct PointCloud(Arc<[Vec3]>);

impl Convex for PointCloud {
    fn support(&self, direction: Vec3) -> Vec3 {
        let reach = |point: &Vec3| point.as_dvec3().dot(direction.as_dvec3());
        self.0.iter().copied().max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap_or_default()
    }
}

/// Says that a word is none of the `known` ones, and which of them may have been meant.
pub(super) fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    match nearest(word, known.iter().copied()) {
        Some(meant) => format!("unknown {what} `{word}`; did you mean `{meant}`?"),
        None => format!("unknown {what} `{word}`; expected one of `{}`", known.join("`, `")),
    }
}

fn fault(key: &str, reason: impl Display) -> String {
    format!("`{key}`: {reason}")
}

impl Fields {
    /// Refuses unknown keys at once, since a misspelt key explains a missing one.
    pub(super) fn new(value: Value, known: &[&str]) -> Result<Self> {
        let Value::Object(object) = value else { return Err(format!("expected an object with `{}`", known[0])) };
        match object.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(unknown("key", key, known)),
            None => Ok(Self(object)),
        }
    }

    /// `null` counts as absent.
    pub(super) fn optional<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        serde_json::from_value(self.0.remove(key).unwrap_or_default()).map_err(|error| fault(key, error))
    }

    pub(super) fn required<T: DeserializeOwned>(&mut self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| missing(key))
    }

    pub(super) fn flag(&mut self, key: &str) -> Result<bool> {
        Ok(self.optional(key)?.unwrap_or(false))
    }

    fn numbers<const N: usize>(&mut self, key: &str) -> Result<Option<[f64; N]>> {
        let sized =
            |numbers: Vec<f64>| numbers.try_into().map_err(|_| fault(key, format_args!("expected {N} numbers")));
        self.optional(key)?.map(sized).transpose()
    }

    pub(super) fn point(&mut self, key: &str) -> Result<DVec3> {
        let point = DVec3::from(self.numbers(key)?.ok_or_else(|| missing(key))?);
        let is_near = point.abs().max_element() <= REACH;
        is_near.then_some(point).ok_or_else(|| fault(key, format_args!("a coordinate is beyond {REACH:e} m")))
    }

    pub(super) fn direction(&mut self) -> Result<Vec3> {
        let direction = DVec3::from(self.numbers("direction")?.ok_or_else(|| missing("direction"))?);
        match direction.abs().max_element() {
            0.0 => Err(fault("direction", "it has no length")),
            1e-20..1e20 => Ok(direction.as_vec3()),
            // Too long or too short for `f32`.
            longest => Ok((direction / longest).as_vec3()),
        }
    }

    /// What is too long for `f32` is as good as endless.
    pub(super) fn length(&mut self, key: &str) -> Result<Option<f32>> {
        match self.optional::<f64>(key)? {
            Some(metres) if metres < 0.0 => Err(fault(key, "it is negative")),
            metres => Ok(metres.map(|metres| (metres as f32).min(f32::MAX) + 0.0)),
        }
    }

    pub(super) fn rotation(&mut self) -> Result<Quat> {
        let rotation = unit_rotation(self.numbers("rotation")?.map_or(DQuat::IDENTITY, DQuat::from_array));
        rotation
            .map(DQuat::as_quat)
            .ok_or_else(|| fault("rotation", "expected a quaternion [x, y, z, w] of unit length"))
    }

    pub(super) fn shape(&mut self) -> Result<QueryShape> {
        let is_near = |point: &Vec3| point.abs().cmple(Vec3::splat(MAX_COORDINATE as f32)).all();
        let written = read_shape(&self.required::<Value>("shape")?.to_string());
        let shape =
            written.map_err(|fault| format!("{}. {}", fault.message, fault.help)).and_then(|geometry| match geometry {
                Geometry::Primitive(primitive) if !matches!(primitive, Primitive::Empty | Primitive::Plane { .. }) => {
                    primitive.validate().map(|()| QueryShape::Primitive(primitive)).map_err(|error| error.to_string())
                }
                Geometry::Hull(points, _) if !points.is_empty() && points.iter().all(is_near) => {
                    Ok(QueryShape::Hull(PointCloud(points)))
                }
                Geometry::Hull(..) => {
                    Err(format!("a hull needs points, each within {MAX_COORDINATE:e} m of its origin"))
                }
                _ => Err("it must be convex and finite: a sphere, box, capsule, cylinder, triangle or hull".to_owned()),
            });
        shape.map_err(|reason| fault("shape", reason))
    }
}

pub(super) fn missing(key: &str) -> String {
    format!("`{key}` is missing")
}
