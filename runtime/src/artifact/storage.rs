//! Where a pack's bytes live.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use hullpack_schema::format::{ALIGNMENT, AlignedBytes};
use memmap2::Mmap;

/// Bytes that begin on a cache line and do not change.
pub(crate) enum Storage {
    Mapped(Mmap),
    Owned(AlignedBytes),
    Static(&'static [u8]),
}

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
        if length == 0 {
            return Ok(Self::Owned(AlignedBytes::default()));
        }
        // SAFETY: the mapping is read-only, and sound while nobody writes to or truncates the file. Packs are only ever
        // replaced by renaming a new file over them, which leaves this one as it is. `Pack::open` passes that condition
        // on to its caller, and offers `open_copy` for paths where it may not hold.
        unsafe { Mmap::map(&file) }.map(Self::Mapped)
    }

    pub(crate) fn copy(path: &Path) -> io::Result<Self> {
        let (mut file, length) = open(path)?;
        let mut bytes = AlignedBytes::zeroed(length);
        file.read_exact(&mut bytes)?;
        Ok(Self::Owned(bytes))
    }

    pub(crate) fn borrow_or_copy(bytes: &'static [u8]) -> Self {
        let is_aligned = bytes.as_ptr().addr().is_multiple_of(ALIGNMENT);
        if is_aligned { Self::Static(bytes) } else { Self::Owned(AlignedBytes::copy_of(bytes)) }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(mapping) => mapping,
            Self::Owned(bytes) => bytes,
            Self::Static(bytes) => bytes,
        }
    }
}
