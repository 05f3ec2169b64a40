//! Turns source files into a [`Description`]. No file format is known outside this module.

mod config;
mod files;
mod fit;
mod gltf;
mod settings;
pub(crate) mod shapes_json;
mod suggest;
#[cfg(test)]
mod tests;
mod unmarked;

use std::path::{Path, PathBuf};

use hullpack_schema::PublicKey;

use self::config::Config;
pub use self::shapes_json::shapes_json_schema;
pub(crate) use self::suggest::nearest;
pub use self::unmarked::{ParseUnmarkedError, Unmarked};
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
}

/// Reads a glTF or `.shapes.json` file. Faults never stop it: they are reported, and the rest is still read.
pub(crate) fn import(path: &Path, options: &ImportOptions) -> Imported {
    let mut imported = Imported { dependencies: vec![path.to_owned()], ..Imported::default() };
    let config = Config::load(path, options.config.as_deref(), &mut imported);
    match files::read(path, Code::UnreadableFile) {
        Ok(bytes) if path.to_string_lossy().to_ascii_lowercase().ends_with(".shapes.json") => {
            let text = files::text(&bytes);
            imported.description =
                shapes_json::read(text.as_bytes(), config.defaults.hull(), &mut imported.diagnostics);
        }
        Ok(bytes) => gltf::read(&bytes, path, &config, options, &mut imported),
        Err(fault) => imported.diagnostics.push(*fault),
    }
    let description = &mut imported.description;
    description.decomposition = config.defaults.decomposition();
    config.materials.into_iter().for_each(|material| description.define_material(material));
    config.layers.into_iter().for_each(|layer| description.define_layer(layer));
    Imported { signer: config.signer, ..imported }
}
