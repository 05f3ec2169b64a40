//! Making sure that an output destroys nothing. A slip such as `cook -o *.glb` names a level as the pack.

use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use hullpack_schema::PublicKey;
use hullpack_schema::format::header::MAGIC;
use unicode_normalization::UnicodeNormalization;

use super::folder_of;
use crate::report::{Code, Diagnostic};

/// Every kind of file shows what it is within this many bytes.
const HEAD: u64 = 4096;

/// What a file is, as far as it matters for replacing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Pack,
    /// A glTF file that `export` wrote.
    Export,
    Picture,
    /// Depfiles have no signature, so this is also what is not recognised.
    Other,
    Gltf,
    /// What an artist edits, and exports glTF from.
    Model,
    Buffer,
    Json,
    Configuration,
    Key,
}

/// A file that is to be written.
#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub(crate) path: PathBuf,
    pub(crate) kind: FileKind,
}

impl Output {
    pub(crate) fn new(path: impl Into<PathBuf>, kind: FileKind) -> Self {
        Self { path: path.into(), kind }
    }

    /// Refuses a path that cannot be a file, or that holds a file of another kind.
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        if resolved(&self.path).is_dir() {
            return Err(self.refusal("a folder is in its place").transient());
        }
        if let Some(file) = self.path.ancestors().skip(1).find(|above| above.exists()).filter(|above| !above.is_dir()) {
            return Err(self.refusal(&format!("{} is a file, and not a folder", file.display())).transient());
        }
        match FileKind::of(&self.path) {
            found if found == self.kind || found == FileKind::Other => Ok(()),
            found => Err(self.refusal(&format!("it would replace {}", found.description())).transient()),
        }
    }

    /// Refuses a path that is one of the files from which the output is made.
    pub(crate) fn check_against<'a>(&self, sources: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Diagnostic> {
        let target = resolved(&self.path);
        match sources.into_iter().any(|source| resolved(source) == target) {
            true => Err(self.refusal("it would replace a file that it is made from")),
            false => Ok(()),
        }
    }

    pub(crate) fn refusal(&self, why: &str) -> Diagnostic {
        let help =
            "Choose another output. If a pattern such as *.glb follows an option, its first match is the output.";
        Diagnostic::error(Code::WriteFailed, format!("cannot write the file: {why}"), help).in_file(&self.path)
    }
}

impl FileKind {
    /// By its content where that tells, and else by its name. What is missing or empty has nothing to lose.
    fn of(path: &Path) -> Self {
        let target = resolved(path);
        if !fs::metadata(&target).is_ok_and(|found| found.is_file() && found.len() > 0) {
            return Self::Other;
        }
        let mut head = Vec::new();
        // A file that cannot be read can still be replaced, so its name must decide.
        let _ = File::open(&target).and_then(|file| file.take(HEAD).read_to_end(&mut head));
        let text = String::from_utf8_lossy(&head);
        let is_named =
            |endings: &[&str]| [path, &target].iter().any(|path| endings.iter().any(|ending| ends_with(path, ending)));
        match &head[..] {
            head if head.starts_with(&MAGIC) => Self::Pack,
            [b'g', b'l', b'T', b'F', ..] if text.contains(r#""generator":"hullpack export""#) => Self::Export,
            [b'g', b'l', b'T', b'F', ..] => Self::Gltf,
            [0x89, b'P', b'N', b'G', ..] => Self::Picture,
            _ if text.contains("-----BEGIN ") || text.parse::<PublicKey>().is_ok() => Self::Key,
            _ if is_named(&[".gltf", ".glb"]) => Self::Gltf,
            _ if is_named(&[".blend", ".fbx", ".obj", ".ma", ".mb", ".max", ".skp", ".dae", ".usd", ".tscn"]) => {
                Self::Model
            }
            _ if is_named(&[".bin"]) => Self::Buffer,
            _ if is_named(&[".toml"]) => Self::Configuration,
            _ if is_named(&[".key", ".pem", ".pub"]) => Self::Key,
            _ if is_named(&[".json"]) || text.trim_start_matches('\u{feff}').trim_start().starts_with('{') => {
                Self::Json
            }
            _ => Self::Other,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Pack => "a pack",
            Self::Export | Self::Gltf => "a glTF file",
            Self::Model => "a model",
            Self::Picture => "a picture",
            Self::Buffer => "the buffer of a glTF file",
            Self::Json => "a description, or other JSON",
            Self::Configuration => "a configuration",
            Self::Key => "a key",
            Self::Other => "another file",
        }
    }
}

/// The file that a path will name once its missing folders are made, without links and without `..`.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let mut inner = match (path.file_name(), path.parent()) {
            (Some(name), _) => resolved(folder_of(path)).join(name),
            (None, Some(_)) if path.ends_with("..") => resolved(folder_of(path)),
            (None, _) => return path::absolute(path).unwrap_or_else(|_| path.to_owned()),
        };
        if path.ends_with("..") {
            inner.pop();
        }
        // `missing/../link` leads back among files that exist.
        fs::canonicalize(&inner).unwrap_or(inner)
    })
}

/// Equal for two paths that are one file on Windows or macOS, where letter case and Unicode form do not count.
pub(crate) fn folded(path: &Path) -> String {
    resolved(path).to_string_lossy().to_lowercase().nfc().collect()
}

fn ends_with(path: &Path, ending: &str) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
}

pub(crate) fn is_shapes_json(path: &Path) -> bool {
    ends_with(path, ".shapes.json")
}

/// Whether a folder's search takes a file of this name.
pub(crate) fn is_source(path: &Path) -> bool {
    is_shapes_json(path) || ends_with(path, ".gltf") || ends_with(path, ".glb")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_way_through_a_missing_folder_does_not_hide_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let (key, level) = (folder.path().join("studio.key"), folder.path().join("level"));
        [&key, &level].into_iter().for_each(|path| fs::write(path, "precious").unwrap());
        let output = |path: &str| Output::new(folder.path().join(path), FileKind::Pack);
        assert!(
            output("new/../studio.key").check().is_err() && output("a/b/../../level").check_against([&level]).is_err()
        );
        assert!(output("new/../new/studio.key").check().is_ok());
    }
}
