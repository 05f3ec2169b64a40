//! The bytes behind buffer views. Buffers are loaded on first use, so one that only holds images never is.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;

use super::json::{self, EXPORT_AGAIN, Root, invalid_mesh};
use super::meshopt;
use crate::import::{Fallible, files};
use crate::{Code, Diagnostic};

type Lazy<T> = OnceLock<Fallible<T>>;
type Shared = Arc<Vec<u8>>;

pub(crate) struct Buffers<'a> {
    pub(crate) root: &'a Root<'a>,
    folder: Option<&'a Path>,
    binary_chunk: Option<&'a [u8]>,
    /// For each buffer that has a URI, what that refers to.
    loaded: Vec<Lazy<Option<Shared>>>,
    /// For each view that is compressed, its plain bytes.
    decompressed: Vec<Lazy<Vec<u8>>>,
    is_within_limit: Lazy<()>,
    files: Mutex<Files>,
}

#[derive(Default)]
struct Files {
    consulted: BTreeSet<PathBuf>,
    /// By canonical path: any number of buffers may name one file, in any spelling.
    read: FxHashMap<PathBuf, Fallible<Shared>>,
}

impl<'a> Buffers<'a> {
    pub(crate) fn new(root: &'a Root<'a>, folder: Option<&'a Path>, binary_chunk: Option<&'a [u8]>) -> Self {
        let loaded = root.buffers.items().iter().map(|_| OnceLock::new()).collect();
        let decompressed = root.buffer_views.items().iter().map(|_| OnceLock::new()).collect();
        Self {
            root,
            folder,
            binary_chunk,
            loaded,
            decompressed,
            is_within_limit: OnceLock::new(),
            files: Mutex::default(),
        }
    }

    /// The files that were read or looked for.
    pub(crate) fn into_files(self) -> Vec<PathBuf> {
        self.files.into_inner().unwrap_or_else(PoisonError::into_inner).consulted.into_iter().collect()
    }

    /// The bytes of a view, and its stride, which is 0 if its elements are packed.
    pub(crate) fn view(&self, index: usize) -> Fallible<(&[u8], usize)> {
        let view: json::View = self.root.buffer_views.get(index, "buffer view", Code::InvalidMesh)?;
        let bytes = match meshopt::compression_of(&view) {
            None => self.slice(&view, index)?,
            Some(extension) => {
                let decompress = || {
                    self.is_within_limit.get_or_init(|| meshopt::check_total(&self.root.buffer_views)).clone()?;
                    let source = json::parse(extension, format_args!("buffer view {index}"), Code::InvalidMesh)?;
                    meshopt::decode(extension, self.slice(&source, index)?)
                };
                self.decompressed[index].get_or_init(decompress).as_ref().map_err(Clone::clone)?
            }
        };
        Ok((bytes, view.byte_stride.0))
    }

    fn slice(&self, view: &json::View, index: usize) -> Fallible<&[u8]> {
        let buffer = view.buffer.0;
        let missing = || json::missing("buffer", buffer, self.loaded.len(), Code::InvalidBuffer);
        let loaded = self.loaded.get(buffer).ok_or_else(missing)?.get_or_init(|| self.load(buffer));
        let bytes = loaded.as_ref().map_err(Clone::clone)?.as_deref().map(Vec::as_slice).or(self.binary_chunk);
        let rest = bytes.and_then(|bytes| bytes.get(view.byte_offset.0..));
        rest.and_then(|rest| rest.get(..view.byte_length.0))
            .ok_or_else(|| invalid_mesh(format!("buffer view {index} runs past the end of buffer {buffer}")))
    }

    fn load(&self, index: usize) -> Fallible<Option<Shared>> {
        let invalid = |message, help| Diagnostic::error(Code::InvalidBuffer, message, help);
        let buffer: json::Buffer = self.root.buffers.get(index, "buffer", Code::InvalidBuffer)?;
        let mut name = format!("buffer {index}");
        let loaded = match buffer.uri.as_deref() {
            None => None,
            Some(uri) if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) => Some(
                decode_data(uri)
                    .map(Arc::new)
                    .ok_or_else(|| invalid(format!("the data URI of {name} is broken"), EXPORT_AGAIN))?,
            ),
            Some(uri) => {
                name = format!("`{uri}`");
                Some(self.read_file(uri)?)
            }
        };
        let bytes = loaded.as_deref().map(Vec::as_slice).or(self.binary_chunk.filter(|_| index == 0));
        let bytes =
            bytes.ok_or_else(|| invalid(format!("{name} has neither a URI nor a binary chunk"), EXPORT_AGAIN))?;
        if bytes.len() < buffer.byte_length.0 {
            let message = format!("{name} is too short: it has {} of {} bytes", bytes.len(), buffer.byte_length.0);
            return Err(invalid(message, "It may be half written, or left from an older export. Export again.").into());
        }
        Ok(loaded)
    }

    fn read_file(&self, uri: &str) -> Fallible<Shared> {
        let Some(folder) = self.folder else {
            let message = format!("the buffer `{uri}` is another file, and glTF that is cooked from memory has none");
            return Err(Diagnostic::error(Code::InvalidBuffer, message, "Export a .glb, or cook the file.").into());
        };
        let literal = uri.replace('\\', "/");
        let decoded = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let has_scheme = decoded.split('/').next().is_some_and(|first| first.contains(':'));
        if has_scheme || decoded.starts_with('/') {
            let help = "Keep the buffer beside the .gltf file and refer to it by a relative path, or export a .glb.";
            return Err(Diagnostic::error(Code::InvalidBuffer, format!("`{uri}` is not a relative path"), help).into());
        }
        // Not every exporter encodes its URIs, and a file's name may hold a percent sign.
        let candidates = [decoded, literal].map(|relative| folder.join(relative));
        let found = candidates.iter().position(|path| path.exists());
        let consulted = &candidates[..found.map_or(candidates.len(), |found| found + 1)];
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        files.consulted.extend(consulted.iter().cloned());
        let path = &candidates[found.unwrap_or(0)];
        let canonical = fs::canonicalize(path).unwrap_or_else(|_| path.clone());
        files.read.entry(canonical).or_insert_with(|| files::read(path, Code::InvalidBuffer).map(Arc::new)).clone()
    }
}

fn decode_data(uri: &str) -> Option<Vec<u8>> {
    let (header, data) = uri.split_once(',')?;
    let unescaped = || percent_decode_str(data);
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Some(unescaped().collect());
    }
    STANDARD_NO_PAD.decode(data.trim_end_matches('=')).ok().or_else(|| {
        let tidied: Vec<u8> = unescaped().filter(|&byte| byte != b'=' && !byte.is_ascii_whitespace()).collect();
        STANDARD_NO_PAD.decode(tidied).ok()
    })
}
