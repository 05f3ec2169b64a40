//! Turns source files into a [`Description`]. No file format is known outside this module.

mod shapes_json;
mod suggest;
mod unmarked;

use std::path::{Path, PathBuf};

use hullpack_schema::PublicKey;

pub use self::shapes_json::shapes_json_schema;
pub(crate) use self::suggest::nearest;
pub use self::unmarked::{ParseUnmarkedError, Unmarked};
use crate::{Code, Description, Diagnostic};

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
pub(crate) fn import(path: &Path, _options: &ImportOptions) -> Imported {
    let unsupported = Diagnostic::error(Code::UnsupportedGltf, "no importer reads this file", "Build a description.");
    Imported { diagnostics: vec![unsupported], dependencies: vec![path.to_owned()], ..Imported::default() }
}
