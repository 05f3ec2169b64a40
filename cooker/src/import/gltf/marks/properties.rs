//! Custom properties, which glTF calls `extras`.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Context, Marks, overlay};
use crate::import::gltf::file::json::{Named, Object};
use crate::import::scalar::{Refusal, Scalar, words};
use crate::import::settings::Settings;
use crate::import::suggest::fold;
use crate::import::{gates, nearest};
use crate::report::Gate;
use crate::{Code, Diagnostic, Severity};

pub(super) const ID: &str = "collision_id";
/// A name with at most this many typos was meant to be one of ours.
const MAX_TYPOS: usize = 2;
const SHORTEST_TYPO: usize = "collision".len() - MAX_TYPOS;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Properties {
    pub(super) settings: Settings,
    pub(super) id: Option<Arc<str>>,
    gate: Gate,
}

fn keys() -> impl Iterator<Item = &'static str> {
    Settings::all_keys().chain([ID]).chain(gates::PROPERTIES.iter().copied())
}

/// Whether a custom property is a mark, and so none of the game's.
pub(crate) fn is_ours(name: &str) -> bool {
    name == overlay::MARKER || keys().any(|key| fold(key).eq(fold(name)))
}

fn scalar(value: &Value) -> Scalar<'_> {
    match value {
        Value::String(text) => Scalar::Text(text),
        Value::Bool(flag) => Scalar::Flag(*flag),
        Value::Array(items) => Scalar::list(items.iter().map(scalar)),
        other => other.as_f64().map_or(Scalar::Other, Scalar::Number),
    }
}

/// The items of a list, or the words of a text.
fn items(value: &Value) -> Vec<Scalar<'_>> {
    match value {
        Value::Array(items) => items.iter().map(scalar).collect(),
        Value::String(text) => words(text).collect(),
        other => vec![scalar(other)],
    }
}

impl Properties {
    /// Reads the properties that are ours. The rest belong to the game.
    pub(super) fn read(extras: &RawValue, faults: &mut Vec<Diagnostic>) -> Self {
        let mut properties = Self::default();
        for (name, raw) in serde_json::from_str::<Object>(extras.get()).unwrap_or_default() {
            let Some(key) = keys().find(|key| fold(key).eq(fold(&name))) else {
                faults.extend(near_miss(&name, keys()));
                continue;
            };
            let value = serde_json::from_str(raw.get()).unwrap_or(Value::Null);
            for scalar in if gates::PROPERTIES.contains(&key) { items(&value) } else { vec![scalar(&value)] } {
                faults.extend(properties.set(key, scalar).err().map(|refusal| refused(key, scalar, &refusal)));
            }
        }
        properties
    }

    fn set(&mut self, key: &str, value: Scalar) -> Result<(), Refusal> {
        match key {
            ID => value.name().map(|id| self.id = Some(id)),
            _ if gates::PROPERTIES.contains(&key) => gates::add_code(&mut self.gate, key, value),
            _ => self.settings.set(key, value),
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'static str> {
        let gate = (self.gate != Gate::default()).then_some(gates::PROPERTIES[0]);
        self.settings.keys().chain(self.id.as_ref().map(|_| ID)).chain(gate)
    }
}

fn refused(key: &str, value: Scalar, refusal: &Refusal) -> Diagnostic {
    let (message, help) = refusal.explain(key, value);
    if key != "collision_group" {
        return Diagnostic::error(Code::InvalidMark, message, help);
    }
    // Other engines call a layer by this name, and a file that was made for one of them must still cook.
    Diagnostic::warning(
        Code::InvalidMark,
        message,
        help + " It makes one body of a subtree; for a layer, use `collision_layer`.",
    )
}

#[derive(Default)]
pub(super) struct PropertyReader {
    of_meshes: FxHashMap<usize, Properties>,
    /// A property that is merely unknown is mentioned once, not for every node that has it.
    mentioned: FxHashSet<String>,
}

impl PropertyReader {
    /// Lays the properties of a node and of its mesh over the `marks` that it inherits.
    pub(super) fn apply(&mut self, context: &Context, at: usize, marks: &mut Marks) -> Vec<Diagnostic> {
        let node = context.scene.nodes[at].json;
        let mut faults = Vec::new();
        let of_mesh =
            node.mesh.zip(context.document.mesh_of(node).and_then(|mesh| mesh.extras)).map(|(mesh, extras)| {
                self.of_meshes.entry(mesh.0).or_insert_with(|| Properties::read(extras, &mut faults)).clone()
            });
        let of_node = node.extras.map(|extras| Properties::read(extras, &mut faults));
        let (of_mesh, of_node) = (of_mesh.unwrap_or_default(), of_node.unwrap_or_default());
        let own = of_node.settings.or(&of_mesh.settings);
        if own != Settings::default() {
            // A marker is one node, so that setting does not pass down.
            marks.properties = Rc::new(Settings { marker: None, ..own.or(&marks.properties) });
            marks.own = Some(Rc::new(own));
        }
        marks.id = of_node.id.or(of_mesh.id);
        marks.gate = of_node.gate.over(of_mesh.gate).over(marks.gate);
        faults.retain(|fault| fault.severity != Severity::Note || self.mentioned.insert(fault.message.clone()));
        faults
    }
}

/// Warnings for our properties on the file, on its scene and on primitives, where they are not read.
pub(super) fn misplaced(context: &Context) -> Vec<Diagnostic> {
    let Context { document, scene, .. } = context;
    let warning = |extras: &RawValue, place: &str| {
        let key = Properties::read(extras, &mut Vec::new()).keys().next()?;
        let help = "Put it on an object, from which it passes down, or under [defaults] in hullpack.toml.";
        Some(Diagnostic::warning(Code::UnusedMark, format!("`{key}` has no effect on {place}"), help))
    };
    let root = &document.root;
    let cooked_scene = root.scenes.get::<Named>(root.scene.unwrap_or_default().0, "scene", Code::InvalidGltf);
    let on_scene = cooked_scene.ok().and_then(|named| warning(named.extras?, "a scene"));
    let on_file = root.extras.and_then(|extras| warning(extras, "the file as a whole"));

    let mut seen = FxHashSet::default();
    let first_users = scene.nodes.iter().enumerate().filter(|(_, node)| seen.insert(node.json.mesh));
    let on_primitives = first_users.filter_map(|(at, node)| {
        let mut primitives = document.mesh_of(node.json)?.primitives.iter();
        Some(
            primitives
                .find_map(|primitive| warning(primitive.extras?, "a primitive of a mesh"))?
                .at_node(scene.path(at)),
        )
    });
    on_file.into_iter().chain(on_scene).chain(on_primitives).collect()
}

fn near_miss(name: &str, keys: impl Iterator<Item = &'static str>) -> Option<Diagnostic> {
    // Most properties are the game's, and there may be millions. This keeps them from the slow comparison.
    let lowercase = name.get(..name.len().min(32)).filter(|name| name.len() >= SHORTEST_TYPO)?.to_lowercase();
    let keys = keys.filter(|key| key.as_bytes()[0] == lowercase.as_bytes()[0]);
    let key = nearest(&lowercase, keys)?;
    let message = format!("the custom property `{name}` is not known, and was ignored");
    let help = format!("Did you mean `{key}`?");
    if strsim::damerau_levenshtein(&lowercase, key) <= MAX_TYPOS {
        return Some(Diagnostic::warning(Code::InvalidMark, message, help));
    }
    lowercase.starts_with("collision_").then(|| Diagnostic::note(Code::InvalidMark, message, help))
}
