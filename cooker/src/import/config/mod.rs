//! `hullpack.toml`: where it is found, and what it holds.

mod parse;
mod reader;
mod rules;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use globset::GlobSet;
use hullpack_schema::{KeyError, Layer, Material, PublicKey};

use self::rules::Rules;
pub(super) use self::rules::{FileRules, Rule, Subject};
use super::settings::Settings;
use super::units::Units;
use super::{Imported, Unmarked, files};
use crate::description::Resource;
use crate::report::Gate;
use crate::{Code, Diagnostic};

const FILE_NAME: &str = "hullpack.toml";

#[derive(Debug, Default)]
pub(super) struct Config {
    pub(super) path: PathBuf,
    signer: Option<NamedKey>,
    cache_signers: Vec<NamedKey>,
    pub(super) unmarked: Unmarked,
    /// The `[defaults]` and the `[limits]`.
    pub(super) defaults: Settings,
    /// The `[limits]` alone, since the `[defaults]` are only for glTF.
    pub(super) limits: Settings,
    rules: Rules,
    pub(super) units: Units,
    /// The custom properties to store.
    pub(super) keep: GlobSet,
    pub(super) gate: Gate,
    pub(super) budget: Vec<(Resource, usize)>,
    pub(super) materials: Vec<Material>,
    pub(super) layers: Vec<Layer>,
    faults: Vec<Diagnostic>,
}

/// The text that gives a public key or its file, and the line and column of that text.
type NamedKey = (Arc<str>, (usize, usize));

/// The configurations that have been parsed, each with its bytes. Thousands of inputs may share one with thousands
/// of rules. The file is still read for every input, so an edit is never missed.
#[derive(Clone, Debug, Default)]
pub(crate) struct ConfigCache(Arc<Mutex<HashMap<PathBuf, Parsed>>>);

type Parsed = (Vec<u8>, Arc<Config>);

impl ConfigCache {
    /// Reads the `chosen` file, else the nearest one above `input`. Whatever is broken keeps its default.
    pub(super) fn load(&self, input: Option<&Path>, chosen: Option<&Path>, imported: &mut Imported) -> Arc<Config> {
        let Some(path) = chosen.map(Path::to_owned).or_else(|| find(input?, &mut imported.dependencies)) else {
            return Arc::default();
        };
        imported.dependencies.push(path.clone());
        let config = match files::read(&path, Code::InvalidConfig) {
            Ok(bytes) => self.parse(path, bytes),
            Err(fault) => Arc::new(Config { faults: vec![fault.in_file(path)], ..Config::default() }),
        };
        imported.signer = config.signer.as_ref().and_then(|key| config.read_key("signer", key, imported));
        imported.cache_signers =
            config.cache_signers.iter().filter_map(|key| config.read_key("signers", key, imported)).collect();
        imported.diagnostics.extend_from_slice(&config.faults);
        config
    }

    fn parse(&self, path: PathBuf, bytes: Vec<u8>) -> Arc<Config> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, config)) = known.get(&path).filter(|(parsed, _)| *parsed == bytes) {
            return Arc::clone(config);
        }
        let config = Arc::new(parse::parse(&files::text(&bytes), path.clone()));
        known.insert(path, (bytes, Arc::clone(&config)));
        config
    }
}

impl Config {
    fn read_key(&self, setting: &str, (text, (line, column)): &NamedKey, imported: &mut Imported) -> Option<PublicKey> {
        let parse = |text: &str| text.parse().map_err(|error: KeyError| error.to_string());
        let key = if text.contains("-----") || text.chars().all(|c| c.is_ascii_hexdigit()) {
            parse(text)
        } else {
            let path = self.path.with_file_name("").join(text.replace('\\', "/"));
            let bytes = files::read(&path, Code::InvalidConfig).map_err(|fault| fault.message);
            imported.dependencies.push(path);
            bytes.and_then(|bytes| parse(&files::text(&bytes)))
        };
        let report = |why| {
            let help = "Give the public key as 64 hex digits, as a PEM block, or as the path of its .pub file.";
            let fault = Diagnostic::error(Code::InvalidConfig, format!("`{setting}` names no key: {why}"), help);
            imported.diagnostics.push(fault.in_file(&self.path).at_position(*line, *column));
        };
        key.map_err(report).ok()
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
