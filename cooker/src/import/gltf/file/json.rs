//! The parts of glTF's JSON that collision needs.
//!
//! The `gltf` crate's own records would refuse a whole file for one broken material, and round translations to `f32`.
//! Here each item stays text until it is asked for, so a fault costs only what depends on it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny};
use serde_json::value::RawValue;

use crate::import::Fallible;
pub(crate) use crate::import::whole::Whole;
use crate::{Code, Diagnostic};

pub(crate) const EXPORT_AGAIN: &str = "Export the file again. If that does not help, run it through a glTF validator.";

/// An object whose values are parsed on demand.
pub(crate) type Object<'a> = BTreeMap<String, &'a RawValue>;

/// A list whose items are parsed on demand.
#[derive(Default, Deserialize)]
pub(crate) struct List<'a>(#[serde(borrow)] Option<Vec<&'a RawValue>>);

impl<'a> List<'a> {
    pub(crate) fn items(&self) -> &[&'a RawValue] {
        self.0.as_deref().unwrap_or_default()
    }

    /// Parses an item. Faults have this `code`, and call the item `what`.
    pub(crate) fn get<T: Deserialize<'a>>(&self, index: usize, what: &str, code: Code) -> Fallible<T> {
        let item = self.items().get(index).ok_or_else(|| missing(what, index, self.items().len(), code))?;
        parse(item, format_args!("{what} {index}"), code)
    }
}

pub(crate) fn parse<'a, T: Deserialize<'a>>(
    raw: &'a RawValue,
    what: impl std::fmt::Display,
    code: Code,
) -> Fallible<T> {
    serde_json::from_str(raw.get()).map_err(|error| {
        Diagnostic::error(code, format!("{what} is malformed: {}", without_position(&error)), EXPORT_AGAIN).into()
    })
}

pub(crate) fn missing(what: &str, index: usize, count: usize, code: Code) -> Diagnostic {
    Diagnostic::error(code, format!("{what} {index} does not exist; the file has {count}"), EXPORT_AGAIN)
}

/// The fault of geometry that breaks the specification.
pub(crate) fn invalid_mesh(message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::error(Code::InvalidMesh, message, EXPORT_AGAIN).into()
}

pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(text.as_str(), |(reason, _)| reason).to_owned()
}

/// Takes `null`, which some exporters write for what they lack, as the default.
fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"), expecting = "a glTF object")]
pub(crate) struct Root<'a> {
    pub(crate) asset: Option<Asset>,
    #[serde(deserialize_with = "nullable")]
    pub(crate) extensions_required: Vec<String>,
    #[serde(deserialize_with = "nullable")]
    pub(crate) extensions: Object<'a>,
    pub(crate) scene: Option<Whole>,
    pub(crate) scenes: List<'a>,
    pub(crate) nodes: List<'a>,
    pub(crate) meshes: List<'a>,
    pub(crate) accessors: List<'a>,
    pub(crate) buffer_views: List<'a>,
    pub(crate) buffers: List<'a>,
    pub(crate) materials: Option<&'a RawValue>,
    pub(crate) extras: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Asset {
    pub(crate) version: String,
    pub(crate) min_version: Option<String>,
    /// Any value, since no file should be refused for it.
    #[serde(default)]
    pub(crate) generator: serde_json::Value,
}

/// What every item of a list may have.
#[derive(Default, Deserialize)]
pub(crate) struct Named<'a> {
    #[serde(default, deserialize_with = "nullable")]
    pub(crate) name: String,
    #[serde(borrow)]
    pub(crate) extras: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub(crate) struct Scene {
    #[serde(default, deserialize_with = "nullable")]
    pub(crate) nodes: Vec<Whole>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object")]
pub(crate) struct Node<'a> {
    #[serde(deserialize_with = "nullable")]
    pub(crate) name: String,
    #[serde(deserialize_with = "nullable")]
    pub(crate) children: Vec<Whole>,
    pub(crate) mesh: Option<Whole>,
    pub(crate) skin: Option<Whole>,
    pub(crate) camera: Option<IgnoredAny>,
    pub(crate) weights: Option<Vec<f32>>,
    pub(crate) matrix: Option<Box<[f64; 16]>>,
    pub(crate) translation: Option<[f64; 3]>,
    pub(crate) rotation: Option<[f64; 4]>,
    pub(crate) scale: Option<[f64; 3]>,
    pub(crate) extras: Option<&'a RawValue>,
    #[serde(deserialize_with = "nullable")]
    pub(crate) extensions: Object<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object")]
pub(crate) struct Mesh<'a> {
    #[serde(deserialize_with = "nullable")]
    pub(crate) name: String,
    #[serde(deserialize_with = "nullable")]
    pub(crate) primitives: Vec<Primitive<'a>>,
    #[serde(deserialize_with = "nullable")]
    pub(crate) weights: Vec<f32>,
    pub(crate) extras: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"), expecting = "an object")]
pub(crate) struct Primitive<'a> {
    pub(crate) attributes: Attributes,
    pub(crate) indices: Option<Whole>,
    pub(crate) mode: Option<Whole>,
    material: Option<&'a RawValue>,
    #[serde(deserialize_with = "nullable")]
    pub(crate) targets: Vec<Attributes>,
    pub(crate) extras: Option<&'a RawValue>,
    #[serde(deserialize_with = "nullable")]
    pub(crate) extensions: Object<'a>,
}

impl Primitive<'_> {
    /// The index of its render material. A broken one is as good as none.
    pub(crate) fn material(&self) -> Option<usize> {
        serde_json::from_str(self.material?.get()).ok().map(|Whole(index)| index)
    }
}

#[derive(Default, Deserialize)]
pub(crate) struct Attributes {
    #[serde(rename = "POSITION")]
    pub(crate) position: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Accessor {
    pub(crate) buffer_view: Option<Whole>,
    #[serde(default)]
    pub(crate) byte_offset: Whole,
    pub(crate) component_type: Whole,
    #[serde(default)]
    pub(crate) normalized: bool,
    pub(crate) count: Whole,
    #[serde(rename = "type")]
    pub(crate) dimensions: String,
    pub(crate) sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(crate) struct Sparse {
    pub(crate) count: Whole,
    pub(crate) indices: SparseData,
    pub(crate) values: SparseData,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SparseData {
    pub(crate) buffer_view: Whole,
    #[serde(default)]
    pub(crate) byte_offset: Whole,
    #[serde(default)]
    pub(crate) component_type: Whole,
}

/// A buffer view, or the compressed bytes that stand in for one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct View<'a> {
    pub(crate) buffer: Whole,
    #[serde(default)]
    pub(crate) byte_offset: Whole,
    pub(crate) byte_length: Whole,
    #[serde(default, deserialize_with = "nullable")]
    pub(crate) byte_stride: Whole,
    #[serde(default, borrow, deserialize_with = "nullable")]
    pub(crate) extensions: Object<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Buffer {
    pub(crate) uri: Option<String>,
    pub(crate) byte_length: Whole,
}
