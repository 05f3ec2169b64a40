//! Turns source files into a [`Description`]. No file format is known outside this module.

mod config;
mod dynamics;
mod explanation;
mod files;
mod fit;
mod gates;
mod gltf;
mod property;
mod scalar;
mod settings;
mod shapes_json;
mod suggest;
#[cfg(test)]
mod tests;
mod unique;
mod units;
mod unmarked;
mod whole;

use std::path::{Path, PathBuf};

use hullpack_schema::PublicKey;

use self::config::{ConfigCache, FileRules};
#[cfg(feature = "cli")]
pub(crate) use self::explanation::Claim;
pub(crate) use self::explanation::Explanation;
pub(crate) use self::gates::Gates;
#[cfg(feature = "cli")]
pub(crate) use self::shapes_json::read_shape;
pub use self::shapes_json::shapes_json_schema;
#[cfg(feature = "cli")]
pub(crate) use self::suggest::meant_value;
pub(crate) use self::suggest::nearest;
pub use self::unmarked::Unmarked;
use crate::store::is_shapes_json;
use crate::{Code, Description, Diagnostic};

/// The result of a step that one fault ends. The caller adds the node, reports it, and carries on.
type Fallible<T> = Result<T, Box<Diagnostic>>;

/// What the caller can say about an import. Each setting overrides `hullpack.toml`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ImportOptions {
    /// The configuration to use, instead of the nearest `hullpack.toml` above the input.
    pub(crate) config: Option<PathBuf>,
    pub(crate) unmarked: Option<Unmarked>,
    /// Skips custom properties, physics extensions and names. Rules still apply.
    pub(crate) ignore_marks: bool,
    /// Makes a body of each mesh that a game draws, whether it collides or not. Marks give only names and prefabs.
    pub(crate) render_meshes: bool,
    /// A node whose settings are to be traced.
    pub(crate) explain: Option<String>,
    pub(crate) meshes: gltf::Meshes,
    configs: ConfigCache,
}

/// All that could be read from an input, and all that was wrong with it.
#[derive(Debug, Default)]
pub(crate) struct Imported {
    pub(crate) description: Description,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Every file that was read, or looked for and not found. The input comes first.
    pub(crate) dependencies: Vec<PathBuf>,
    /// The only key that may sign the pack, if the configuration names one.
    pub(crate) signer: Option<PublicKey>,
    /// The other keys whose entries in a shared cache are accepted.
    pub(crate) cache_signers: Vec<PublicKey>,
    pub(crate) gates: Gates,
    pub(crate) explanation: Option<Explanation>,
}

impl Imported {
    fn explained(&mut self, explanation: Fallible<Explanation>) {
        self.explanation = explanation.map_err(|fault| self.diagnostics.push(*fault)).ok();
    }
}

/// What is to be imported.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    File(&'a Path),
    Gltf(&'a [u8]),
    ShapesJson(&'a str),
}

impl<'a> Input<'a> {
    pub(crate) fn path(self) -> Option<&'a Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

/// Reads glTF or `.shapes.json`. Faults never stop it: they are reported, and the rest is still read.
pub(crate) fn import(input: Input, options: &ImportOptions) -> Imported {
    let mut imported = Imported { dependencies: Vec::from_iter(input.path().map(Into::into)), ..Imported::default() };
    let config = options.configs.load(input.path(), options.config.as_deref(), &mut imported);
    let rules = FileRules::new(config.clone(), input.path());
    imported.gates = Gates::new(&rules);
    match input {
        Input::Gltf(bytes) => gltf::read(bytes, None, &rules, options, &mut imported),
        Input::ShapesJson(text) => shapes_json::read(&files::text(text.as_bytes()), &rules, options, &mut imported),
        Input::File(path) => match files::read(path, Code::UnreadableFile) {
            Ok(bytes) if is_shapes_json(path) => {
                shapes_json::read(&files::text(&bytes), &rules, options, &mut imported)
            }
            Ok(bytes) => gltf::read(&bytes, path.parent(), &rules, options, &mut imported),
            Err(fault) => imported.diagnostics.push(*fault),
        },
    }
    let description = &mut imported.description;
    description.decomposition = config.defaults.decomposition();
    if options.render_meshes {
        // The project's standards are for its collision.
        imported.gates = Gates::default();
    } else {
        description.budget.clone_from(&config.budget);
    }
    config.materials.iter().for_each(|material| description.define_material(material.clone()));
    config.layers.iter().for_each(|layer| description.define_layer(layer.clone()));
    imported
}
