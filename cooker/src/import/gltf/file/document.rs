//! Opens a `.gltf` or `.glb`, and decides whether we can read it.

use std::borrow::Cow;

use ::gltf::Glb;
use hullpack_schema::limits::MAX_INSTANCES;
use rayon::prelude::*;

use super::extensions::is_supported;
use super::json::{self, EXPORT_AGAIN, List};
use crate::import::Fallible;
use crate::{Code, Diagnostic};

type Chunk<'a> = Cow<'a, [u8]>;

/// Splits a file into its JSON and its binary chunk. The content says which form it has, whatever its name.
pub(crate) fn split(bytes: &[u8]) -> Fallible<(Chunk<'_>, Option<Chunk<'_>>)> {
    let invalid = |message: String| Diagnostic::error(Code::InvalidGltf, message, EXPORT_AGAIN);
    if bytes.is_empty() {
        return Err(invalid("the file is empty".into()).into());
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((Cow::Borrowed(bytes), None));
    }
    if bytes.get(4..8) == Some(&1_u32.to_le_bytes()) {
        return Err(unsupported_version("1.0").into());
    }
    // The reader trusts the length in the header.
    const HEADER: usize = 12;
    let declared = bytes.as_chunks().0.get(2).map_or(0, |&word| u32::from_le_bytes(word) as usize).max(HEADER);
    let cut_short = || invalid(format!("the file is cut short: it has {} of {declared} bytes", bytes.len()));
    let bytes = bytes.get(..declared).filter(|_| declared > HEADER).ok_or_else(cut_short)?;
    let glb = Glb::from_slice(bytes).map_err(|error| invalid(format!("the binary container is broken: {error}")))?;
    Ok((glb.json, glb.bin))
}

/// The JSON of a file, with its nodes and meshes parsed.
pub(crate) struct Document<'a> {
    pub(crate) root: json::Root<'a>,
    pub(crate) nodes: Vec<Fallible<json::Node<'a>>>,
    meshes: Vec<Fallible<json::Mesh<'a>>>,
    /// A broken render material has no name and no properties.
    pub(crate) materials: Vec<json::Named<'a>>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, Vec<Diagnostic>> {
        // Some writers pad the JSON chunk with zeros instead of spaces.
        let text = text.trim_end_matches('\0');
        let root: json::Root = serde_json::from_str(text)
            .map_err(|error| vec![older_version(text).unwrap_or_else(|| syntax(text, &error))])?;
        let refusals: Vec<_> = refusals(&root).collect();
        if !refusals.is_empty() {
            return Err(refusals);
        }
        let materials: List = root.materials.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
        Ok(Self {
            nodes: parse_all(&root.nodes, "node", Code::InvalidGltf),
            meshes: parse_all(&root.meshes, "mesh", Code::InvalidMesh),
            materials: parse_all(&materials, "material", Code::InvalidGltf)
                .into_iter()
                .map(Result::unwrap_or_default)
                .collect(),
            root,
        })
    }

    pub(crate) fn node(&self, index: usize) -> Fallible<&json::Node<'a>> {
        look_up(&self.nodes, index, "node", Code::InvalidHierarchy)
    }

    pub(crate) fn mesh(&self, index: usize) -> Fallible<&json::Mesh<'a>> {
        look_up(&self.meshes, index, "mesh", Code::InvalidMesh)
    }

    /// The mesh of a node, if it has one that can be read.
    pub(crate) fn mesh_of(&self, node: &json::Node) -> Option<&json::Mesh<'a>> {
        self.meshes.get(node.mesh?.0)?.as_ref().ok()
    }
}

fn parse_all<'a, T: serde::Deserialize<'a> + Send>(list: &List<'a>, what: &str, code: Code) -> Vec<Fallible<T>> {
    (0..list.items().len()).into_par_iter().with_min_len(256).map(|index| list.get(index, what, code)).collect()
}

fn look_up<'a, T>(items: &'a [Fallible<T>], index: usize, what: &str, code: Code) -> Fallible<&'a T> {
    items.get(index).ok_or_else(|| json::missing(what, index, items.len(), code))?.as_ref().map_err(Clone::clone)
}

fn syntax(text: &str, error: &serde_json::Error) -> Diagnostic {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let fault = if rest.starts_with("NaN") || rest.starts_with("Infinity") {
        Diagnostic::error(
            Code::NotFinite,
            "a number is NaN or infinite",
            "Mend the object that has it, and export again.",
        )
    } else if text.trim_start().starts_with('{') {
        Diagnostic::error(
            Code::InvalidGltf,
            format!("the JSON is broken: {}", json::without_position(error)),
            EXPORT_AGAIN,
        )
    } else {
        return Diagnostic::error(
            Code::InvalidGltf,
            "this is not a glTF file",
            "Export it as glTF 2.0: .glb or .gltf.",
        );
    };
    fault.at_position(error.line(), error.column().max(1))
}

fn unsupported_version(version: &str) -> Diagnostic {
    let message = format!("the file is glTF {version}, and only 2.0 is supported");
    Diagnostic::error(Code::UnsupportedGltf, message, "Export it as glTF 2.0, or convert it with gltf-pipeline.")
}

/// Before 2.0, the lists of glTF were objects, so such a file does not even parse. Its version may be a number.
fn older_version(text: &str) -> Option<Diagnostic> {
    let root: json::Object = serde_json::from_str(text).ok()?;
    let asset: json::Object = serde_json::from_str(root.get("asset")?.get()).ok()?;
    let version = asset.get("version")?.get().trim_matches('"');
    version.starts_with(['0', '1']).then(|| unsupported_version(version))
}

fn refusals(root: &json::Root) -> impl Iterator<Item = Diagnostic> {
    let version = match &root.asset {
        None => {
            let help = "Export it as glTF 2.0. The name of a shape description must end in .shapes.json.";
            Some(Diagnostic::error(Code::InvalidGltf, "this JSON is not glTF: it has no `asset`", help))
        }
        Some(asset) if asset.version.split('.').next() != Some("2") => Some(unsupported_version(&asset.version)),
        Some(asset) => asset
            .min_version
            .as_deref()
            .filter(|version| !matches!(version.parse(), Ok(..=2.0)))
            .map(unsupported_version),
    };
    let extensions = root.extensions_required.iter().filter(|name| !is_supported(name)).map(|name| {
        let message = format!("the file requires the extension {name}, which is not supported");
        Diagnostic::error(Code::UnsupportedGltf, message, "Export it without that extension.")
    });
    let count = root.nodes.items().len();
    let too_many = (count > MAX_INSTANCES).then(|| {
        let message = format!("the file has {count} nodes, and the limit is {MAX_INSTANCES}");
        Diagnostic::error(Code::OverLimit, message, "Split the level into several files.")
    });
    version.into_iter().chain(extensions).chain(too_many)
}
