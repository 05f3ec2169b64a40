//! Reads source files as tools and people save them.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use super::Fallible;
use crate::{Code, Diagnostic};

/// Reads a whole file. Sources are never mapped, because exporters overwrite them in place.
pub(super) fn read(path: &Path, code: Code) -> Fallible<Vec<u8>> {
    let name = path.file_name().map_or(path, Path::new).display();
    // A pipe or a device might never end.
    let regular = |found: fs::Metadata| found.is_file().then_some(()).ok_or(io::Error::other("it is no regular file"));
    let bytes = fs::metadata(path).and_then(regular).and_then(|()| fs::read(path)).map_err(|error| {
        let help = "Check the path and its letter case. A .gltf file needs its .bin files to move along with it.";
        Diagnostic::error(code, format!("cannot read `{name}`: {error}"), help).transient()
    })?;
    if bytes.starts_with(b"version https://git-lfs.") {
        let message = format!("`{name}` is a Git LFS pointer, not the file that it stands for");
        return Err(Diagnostic::error(code, message, "Install Git LFS and run `git lfs pull`.").into());
    }
    Ok(bytes)
}

/// Decodes UTF-8, or the UTF-16 that Windows tools write, without its byte order mark.
/// Other bytes are read as Latin-1, in which older exporters write names.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => match str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(text.trim_start_matches('\u{feff}')),
            Err(_) => {
                bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars().chain(latin1(chunk.invalid()))).collect()
            }
        },
    }
}

fn latin1(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes.iter().copied().map(char::from)
}
