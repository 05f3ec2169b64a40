//! Where a pack's bytes live.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;
use hullpack_schema::format::{ALIGNMENT, AlignedBytes};
use memmap2::Mmap;

/// Bytes that begin on a cache line and do not change, with whatever keeps them alive.
pub(crate) struct Storage(Bytes);

fn open(path: &Path) -> io::Result<(File, usize)> {
    // Checked before opening, which would wait for ever on a named pipe.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let file = File::open(path)?;
    let length = file.metadata()?.len().try_into().map_err(io::Error::other)?;
    Ok((file, length))
}

impl Storage {
    #[expect(unsafe_code, reason = "mapping a file")]
    pub(crate) fn map(path: &Path) -> io::Result<Self> {
        let (file, length) = open(path)?;
        if length == 0 || cfg!(target_family = "wasm") {
            return Self::copy(path);
        }
        // SAFETY: the mapping is read-only, and sound while nobody writes to or truncates the file. Packs are only ever
        // replaced by renaming a new file over them, which leaves this one as it is. `Pack::open` passes that condition
        // on to its caller, and offers `open_copy` for paths where it may not hold.
        unsafe { Mmap::map(&file) }.map(Self::keep_or_copy)
    }

    pub(crate) fn copy(path: &Path) -> io::Result<Self> {
        let (mut file, length) = open(path)?;
        let mut bytes = AlignedBytes::zeroed(length);
        file.read_exact(&mut bytes)?;
        Ok(Self::keep_or_copy(bytes))
    }

    pub(crate) fn copy_of(bytes: &[u8]) -> Self {
        Self(Bytes::from_owner(AlignedBytes::copy_of(bytes)))
    }

    pub(crate) fn keep_or_copy(owner: impl AsRef<[u8]> + Send + 'static) -> Self {
        let bytes = Bytes::from_owner(owner);
        if bytes.as_ptr().addr().is_multiple_of(ALIGNMENT) { Self(bytes) } else { Self::copy_of(&bytes) }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }
}
