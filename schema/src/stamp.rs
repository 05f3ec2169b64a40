//! Telling that a file has changed without reading it, for the watchers of sources and of packs.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

/// What differs between any two versions of a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    length: u64,
    /// When its content was last written, if the platform knows.
    pub modified: Option<SystemTime>,
    /// Tells a file from another that took its name.
    pub identity: (u64, Option<SystemTime>),
    /// Catches tools that put the old modification time back.
    status_changed: (i64, i64),
}

impl Stamp {
    /// `None` if the file is not there.
    pub fn of(path: &Path) -> Option<Self> {
        let data = fs::metadata(path).ok()?;
        #[cfg(unix)]
        let (inode, status_changed) = {
            use std::os::unix::fs::MetadataExt;
            (data.ino(), (data.ctime(), data.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (inode, status_changed) = Default::default();
        Some(Self {
            length: data.len(),
            modified: data.modified().ok(),
            identity: (inode, data.created().ok()),
            status_changed,
        })
    }
}
