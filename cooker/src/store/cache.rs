//! A folder of cooked shapes, named by their cook keys.
//!
//! Entries appear by rename and carry their own hash, so any number of cookers can share the folder, be killed or
//! clear it at any moment: an entry is whole, absent, or found out.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use hullpack_schema::Digest;

use super::entry::{self, EXTENSION};
use super::publish::{ABANDONED_AFTER, TEMPORARY_PREFIX, temporary_beside};
use super::{Product, home};
use crate::report::{Code, Diagnostic};

/// A file takes whole blocks of the disk, and most entries are far smaller than one.
const BLOCK: u64 = 4096;
/// Holds an estimate of the bytes in use, so that a cook need not list the folder to know that there is room.
const TALLY: &str = "hullpack-cache-size";
/// An entry's time of last use is refreshed at most this often.
const USE_RESOLUTION: Duration = Duration::from_secs(600);

/// Where cooked shapes are kept between cooks. Deleting the folder is always safe.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    limit: u64,
}

struct Listed {
    last_used: SystemTime,
    size: u64,
    path: PathBuf,
}

impl Cache {
    /// The size that a cache keeps to unless it is given another: 2 GiB.
    pub const DEFAULT_LIMIT: u64 = 2 << 30;

    /// The cache in a folder, which is made when it is first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), limit: Self::DEFAULT_LIMIT }
    }

    /// The cache that the `hullpack` command uses, if this user has a folder for caches.
    pub fn of_user() -> Option<Self> {
        home::cache_folder().map(|folder| Self::new(folder.join("shapes")))
    }

    /// Sets the size in bytes. A cook that exceeds it removes the entries that have gone unused the longest.
    #[must_use]
    pub fn with_limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// The folder that holds its entries.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The bytes that its entries take on a disk with blocks of 4 KiB.
    pub fn size(&self) -> io::Result<u64> {
        Ok(self.list()?.iter().map(|entry| entry.size).sum())
    }

    /// Removes every entry. Other files in the folder stay.
    pub fn clear(&self) -> io::Result<()> {
        self.shrink_to(0).and_then(|_| remove(&self.folder.join(TALLY)))
    }

    /// Lists the entries, and sweeps away the temporary files of cookers that were killed.
    fn list(&self) -> io::Result<Vec<Listed>> {
        let files = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files?,
        };
        let mut entries = Vec::new();
        for file in files {
            let file = file?;
            // Another cooker may have removed it since it was listed.
            let Ok((size, last_used)) = file.metadata().and_then(|data| Ok((data.len(), data.modified()?))) else {
                continue;
            };
            let name = file.file_name().to_string_lossy().into_owned();
            if name.split_once('.').is_some_and(|(key, rest)| rest == EXTENSION && key.parse::<Digest>().is_ok()) {
                entries.push(Listed { last_used, size: size.next_multiple_of(BLOCK), path: file.path() });
            } else if name.starts_with(TEMPORARY_PREFIX) && is_older(last_used, ABANDONED_AFTER) {
                remove(&file.path())?;
            }
        }
        Ok(entries)
    }

    /// Removes the entries that have gone unused the longest until the rest fit, and gives their size.
    fn shrink_to(&self, size: u64) -> io::Result<u64> {
        let mut entries = self.list()?;
        entries.sort_by_key(|entry| entry.last_used);
        let mut used: u64 = entries.iter().map(|entry| entry.size).sum();
        for entry in entries {
            if size > 0 && used <= size {
                break;
            }
            remove(&entry.path)?;
            used -= entry.size;
        }
        Ok(used)
    }

    /// Counts bytes that were added, and makes room if they passed the limit.
    fn account_for(&self, added: u64) -> io::Result<()> {
        let mut tally =
            File::options().read(true).write(true).create(true).truncate(false).open(self.folder.join(TALLY))?;
        // Where locks are not supported, a lost update only delays the next recount.
        let _ = tally.lock();
        let mut stored = [0; 8];
        let mut used = match tally.read_exact(&mut stored) {
            Ok(()) => u64::from_le_bytes(stored).saturating_add(added),
            Err(_) => self.size()?,
        };
        if used > self.limit {
            // The slack spares the next cooks from listing the folder again.
            used = self.shrink_to(self.limit - self.limit / 8)?;
        }
        tally.rewind()?;
        tally.write_all(&used.to_le_bytes())
    }
}

fn is_older(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed > age)
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// One cook's use of a cache. Nothing that goes wrong here fails the cook, or changes the pack.
pub(crate) struct CacheSession<'a> {
    cache: &'a Cache,
    added: AtomicU64,
    damaged: AtomicU64,
    failure: OnceLock<io::Error>,
}

impl<'a> CacheSession<'a> {
    pub(crate) fn new(cache: &'a Cache) -> Self {
        Self { cache, added: 0.into(), damaged: 0.into(), failure: OnceLock::new() }
    }

    fn path(&self, key: Digest) -> PathBuf {
        self.cache.folder.join(entry::name(key))
    }

    pub(crate) fn has(&self, key: Digest) -> bool {
        self.path(key).exists()
    }

    pub(crate) fn load(&self, key: Digest) -> Option<Product> {
        let file = File::open(self.path(key)).ok()?;
        let metadata = file.metadata().ok()?;
        let product = entry::read(&file, metadata.len(), key);
        if product.is_none() {
            self.damaged.fetch_add(1, Relaxed);
        } else if metadata.modified().is_ok_and(|time| is_older(time, USE_RESOLUTION)) {
            // A cache that we may only read is still of use.
            let writable = File::options().append(true).open(self.path(key));
            let _ = writable.and_then(|file| file.set_modified(SystemTime::now()));
        }
        product
    }

    pub(crate) fn store(&self, key: Digest, product: &Product) {
        let path = self.path(key);
        // Entries are not synced: one that a power cut tears fails its hash, and is cooked again.
        let store = || -> io::Result<()> {
            let mut file = temporary_beside(&path)?;
            self.added.fetch_add(entry::write(file.as_file_mut(), key, product)?.next_multiple_of(BLOCK), Relaxed);
            Ok(file.persist(&path).map(drop)?)
        };
        if self.failure.get().is_none()
            && let Err(error) = store()
        {
            let _ = self.failure.set(error);
        }
    }

    /// Keeps the cache to its limit, and says what went wrong with it.
    pub(crate) fn end(self) -> impl Iterator<Item = Diagnostic> {
        let (added, damaged) = (self.added.into_inner(), self.damaged.into_inner());
        let accounted = if added > 0 { self.cache.account_for(added) } else { Ok(()) };
        let unwritable = self.failure.into_inner().or(accounted.err()).map(|error| {
            let help = "The pack is not affected. Make the folder writable, choose another, or pass --no-cache.";
            Diagnostic::note(Code::CacheFault, format!("cannot write to the cook cache: {error}"), help)
        });
        let repaired = (damaged > 0).then(|| {
            let message = format!("{damaged} damaged entry(s) of the cook cache had to be cooked again");
            Diagnostic::note(Code::CacheFault, message, "The pack is not affected. If it recurs, check the disk.")
        });
        unwritable.into_iter().chain(repaired).map(|note| note.in_file(&self.cache.folder))
    }
}
