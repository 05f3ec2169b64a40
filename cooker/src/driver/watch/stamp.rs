//! Telling that a file changed without reading it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// File times come from a clock that ticks this coarsely, or more finely.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// What differs between any two versions of a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// Tells a file from another that took its name.
    pub(super) identity: (u64, Option<SystemTime>),
    /// Catches tools that put the old modification time back.
    status_changed: (i64, i64),
}

impl Stamp {
    /// `None` if the file is not there.
    pub(super) fn of(path: &Path) -> Option<Self> {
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

/// The files of one input at one moment.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Stamps(BTreeMap<PathBuf, Option<Stamp>>);

impl Stamps {
    pub(super) fn of<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self(files.into_iter().map(|file| (file.clone(), Stamp::of(file))).collect())
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// Whether the change from `cooked` is likely the first step of a save. Some tools delete before they create, and
    /// Blender writes a `.gltf` before its `.bin`; the two halves of different saves may well cook, into nonsense.
    pub(super) fn looks_unfinished(&self, cooked: &Self, source: &Path) -> bool {
        let is_same = |file: &Path| self.0.get(file) == cooked.0.get(file);
        let is_gone = |(file, stamp): (&PathBuf, &Option<Stamp>)| stamp.is_none() && !is_same(file);
        let is_setting = |file: &Path| file.extension().is_some_and(|ending| ending == "toml" || ending == "pub");
        let is_buffer = |file: &Path| file != source && !is_setting(file);
        let buffer_lags = !is_same(source) && self.files().any(|file| is_buffer(file) && is_same(file));
        buffer_lags || self.0.iter().any(is_gone)
    }

    /// Whether no file changed during a cook. Those that it was the first to need have only their times to go by.
    pub(super) fn held_still(&self, before: &Self, started: SystemTime) -> bool {
        self.0.iter().all(|(file, stamp)| match before.0.get(file) {
            Some(earlier) => earlier == stamp,
            None => stamp.and_then(|stamp| stamp.modified).is_none_or(|modified| modified < started - CLOCK_TICK),
        })
    }
}
