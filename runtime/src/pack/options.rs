//! Opening a pack with other settings than the defaults.

use std::path::Path;

use super::{Pack, PackError, Trust};
use crate::artifact::Storage;

/// How packs are opened. [`Pack::open`] and its siblings use the defaults.
///
/// ```no_run
/// use hullpack::{OpenOptions, Trust};
///
/// // An engine with a job system of its own wants no threads but its own.
/// let pack = OpenOptions::new().with_threads(1).open("level.hpk", &Trust::any_signer())?;
/// # Ok::<(), hullpack::PackError>(())
/// ```
#[derive(Clone, Debug)]
pub struct OpenOptions {
    threads: usize,
}

impl Default for OpenOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl OpenOptions {
    /// The defaults: a pack of a megabyte or more is checked on up to 8 threads, which end before the call returns.
    pub const fn new() -> Self {
        Self { threads: 8 }
    }

    /// Limits the threads that check the pack, counting the one that calls. With 1 or 0, none is ever started.
    #[must_use]
    pub const fn with_threads(self, threads: usize) -> Self {
        Self { threads }
    }

    /// As [`Pack::open`], whose conditions hold here too.
    pub fn open(&self, path: impl AsRef<Path>, trust: &Trust) -> Result<Pack, PackError> {
        Pack::load(Storage::map(path.as_ref()), Some(path.as_ref()), trust, self.threads)
    }

    /// As [`Pack::open_copy`].
    pub fn open_copy(&self, path: impl AsRef<Path>, trust: &Trust) -> Result<Pack, PackError> {
        Pack::load(Storage::copy(path.as_ref()), Some(path.as_ref()), trust, self.threads)
    }

    /// As [`Pack::from_bytes`].
    pub fn open_bytes(&self, bytes: impl AsRef<[u8]>, trust: &Trust) -> Result<Pack, PackError> {
        Pack::load(Ok(Storage::copy_of(bytes.as_ref())), None, trust, self.threads)
    }

    /// As [`Pack::from_static`].
    pub fn open_static(&self, bytes: &'static [u8], trust: &Trust) -> Result<Pack, PackError> {
        self.open_owner(bytes, trust)
    }

    /// As [`Pack::from_owner`].
    pub fn open_owner(&self, owner: impl AsRef<[u8]> + Send + 'static, trust: &Trust) -> Result<Pack, PackError> {
        Pack::load(Ok(Storage::keep_or_copy(owner)), None, trust, self.threads)
    }
}
