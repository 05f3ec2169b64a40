//! Telling that a file changed without reading it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub(super) use hullpack_schema::stamp::Stamp;

/// File times come from a clock that ticks this coarsely, or more finely.
const CLOCK_TICK: Duration = Duration::from_millis(20);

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
