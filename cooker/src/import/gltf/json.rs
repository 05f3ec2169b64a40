//! The parts of glTF's JSON that collision needs.
//!
//! The `gltf` crate's own records would refuse a whole file for one broken material, and round translations to `f32`.
//! Here each item stays text until it is asked for, so a fault costs only what depends on it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::Deserializer;
use serde_json::value::RawValue;

use crate::import::Fallible;
pub(super) use crate::import::whole::Whole;
use crate::{Code, Diagnostic};

pub(super) const EXPORT_AGAIN: &str = "Export the file again. If that does not help, run it through a glTF validator.";

/// An object whose values are parsed on demand.
pub(super) type Object<'a> = BTreeMap<String, &'a RawValue>;

/// A list whose items are parsed on demand.
#[derive(Default, Deserialize)]
pub(super) struct List<'a>(#[serde(borrow)] Option<Vec<&'a RawValue>>);

impl<'a> List<'a> {
    pub(super) fn items(&self) -> &[&'a RawValue] {
        self.0.as_deref().unwrap_or_default()
    }

    /// Parses an item. Faults have this `code`, and call the item `what`.
    pub(super) fn get<T: Deserialize<'a>>(&self, index: usize, what: &str, code: Code) -> Fallible<T> {
        let item = self.items().get(index).ok_or_else(|| missing(what, index, self.items().len(), code))?;
        parse(item, format_args!("{what} {index}"), code)
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(
    raw: &'a RawValue,
    what: impl std::fmt::Display,
    code: Code,
) -> Fallible<T> {
    serde_json::from_str(raw.get()).map_err(|error| {
        Diagnostic::error(code, format!("{what} is malformed: {}", without_position(&error)), EXPORT_AGAIN).into()
    })
}

pub(super) fn missing(what: &str, index: usize, count: usize, code: Code) -> Diagnostic {
    Diagnostic::error(code, format!("{what} {index} does not exist; the file has {count}"), EXPORT_AGAIN)
}

/// The fault of geometry that breaks the specification.
pub(super) fn invalid_mesh(message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::error(Code::InvalidMesh, message, EXPORT_AGAIN).into()
}

pub(super) fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(text.as_str(), |(reason, _)| reason).to_owned()
}

/// Takes `null`, which some exporters write for what they lack, as the default.
fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = "a glTF object")]
pub(super) struct Root<'a> {
    pub(super) asset: Option<Asset>,
    #[serde(deserialize_with = "nullable")]
    pub(super) extensions_required: Vec<String>,
    #[serde(deserialize_with = "nullable")]
    pub(super) extensions: Object<'a>,
    pub(super) scene: Option<Whole>,
    pub(super) scenes: List<'a>,
    pub(super) nodes: List<'a>,
    pub(super) meshes: List<'a>,
    pub(super) accessors: List<'a>,
    pub(super) buffer_views: List<'a>,
    pub(super) buffers: List<'a>,
    pub(super) materials: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Asset {
    pub(super) version: String,
    pub(super) min_version: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Named {
    pub(super) name: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default, deserialize_with = "nullable")]
    pub(super) nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object")]
pub(super) struct Node<'a> {
    #[serde(deserialize_with = "nullable")]
    pub(super) name: String,
    #[serde(deserialize_with = "nullable")]
    pub(super) children: Vec<Whole>,
    pub(super) mesh: Option<Whole>,
    pub(super) skin: Option<Whole>,
    pub(super) weights: Option<Vec<f32>>,
    pub(super) matrix: Option<Box<[f64; 16]>>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) extras: Option<&'a RawValue>,
    #[serde(deserialize_with = "nullable")]
    pub(super) extensions: Object<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object")]
pub(super) struct Mesh<'a> {
    #[serde(deserialize_with = "nullable")]
    pub(super) name: String,
    #[serde(deserialize_with = "nullable")]
    pub(super) primitives: Vec<Primitive<'a>>,
    #[serde(deserialize_with = "nullable")]
    pub(super) weights: Vec<f32>,
    pub(super) extras: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object")]
pub(super) struct Primitive<'a> {
    pub(super) attributes: Attributes,
    pub(super) indices: Option<Whole>,
    pub(super) mode: Option<Whole>,
    pub(super) material: Option<&'a RawValue>,
    #[serde(deserialize_with = "nullable")]
    pub(super) targets: Vec<Attributes>,
    #[serde(deserialize_with = "nullable")]
    pub(super) extensions: Object<'a>,
}

#[derive(Default, Deserialize)]
pub(super) struct Attributes {
    #[serde(rename = "POSITION")]
    pub(super) position: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<Whole>,
    #[serde(default)]
    pub(super) byte_offset: Whole,
    pub(super) component_type: Whole,
    #[serde(default)]
    pub(super) normalized: bool,
    pub(super) count: Whole,
    #[serde(rename = "type")]
    pub(super) dimensions: String,
    pub(super) sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub(super) count: Whole,
    pub(super) indices: SparseData,
    pub(super) values: SparseData,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseData {
    pub(super) buffer_view: Whole,
    #[serde(default)]
    pub(super) byte_offset: Whole,
    #[serde(default)]
    pub(super) component_type: Whole,
}

/// A buffer view, or the compressed bytes that stand in for one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View<'a> {
    pub(super) buffer: Whole,
    #[serde(default)]
    pub(super) byte_offset: Whole,
    pub(super) byte_length: Whole,
    #[serde(default, deserialize_with = "nullable")]
    pub(super) byte_stride: Whole,
    #[serde(default, borrow, deserialize_with = "nullable")]
    pub(super) extensions: Object<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
    pub(super) byte_length: Whole,
}
