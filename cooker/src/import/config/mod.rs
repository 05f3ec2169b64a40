//! `hullpack.toml`: where it is found, and what it holds.

mod parse;

use std::path::{Path, PathBuf};

use globset::GlobSet;
use hullpack_schema::{Layer, Material, PublicKey};

use super::settings::Settings;
use super::{Imported, Unmarked, files};
use crate::Code;

const FILE_NAME: &str = "hullpack.toml";

#[derive(Debug, Default)]
pub(super) struct Config {
    pub(super) path: PathBuf,
    pub(super) signer: Option<PublicKey>,
    pub(super) unmarked: Unmarked,
    /// The `[defaults]` and the `[limits]`.
    pub(super) defaults: Settings,
    pub(super) rules: Vec<Rule>,
    pub(super) materials: Vec<Material>,
    pub(super) layers: Vec<Layer>,
}

/// Settings for the nodes whose paths match.
#[derive(Debug)]
pub(super) struct Rule {
    pub(super) nodes: GlobSet,
    pub(super) settings: Settings,
    /// The line and column of `nodes`.
    pub(super) position: (usize, usize),
}

impl Config {
    /// Reads the `chosen` file, else the nearest one above `input`. Whatever is broken keeps its default.
    pub(super) fn load(input: Option<&Path>, chosen: Option<&Path>, imported: &mut Imported) -> Self {
        let Some(path) = chosen.map(Path::to_owned).or_else(|| find(input?, &mut imported.dependencies)) else {
            return Self::default();
        };
        imported.dependencies.push(path.clone());
        match files::read(&path, Code::InvalidConfig) {
            Ok(bytes) => parse::parse(&files::text(&bytes), path, imported),
            Err(fault) => {
                imported.diagnostics.push(fault.in_file(path));
                Self::default()
            }
        }
    }
}

/// Looks upward from `input`. Each place without the file is `missing`: one that appeared there would take over.
fn find(input: &Path, missing: &mut Vec<PathBuf>) -> Option<PathBuf> {
    let input = std::path::absolute(input).ok()?;
    let folder = input.parent()?;
    // Without this, `../level.glb` would find the configuration of the current folder, which is not above it.
    let climbs = folder.components().any(|part| part == std::path::Component::ParentDir);
    let folder = if climbs { folder.canonicalize().ok()? } else { folder.to_owned() };
    for candidate in folder.ancestors().map(|folder| folder.join(FILE_NAME)) {
        if candidate.exists() {
            return Some(candidate);
        }
        missing.push(candidate);
    }
    None
}
