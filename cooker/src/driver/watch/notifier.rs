//! Sleeping until something may have changed.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::stamp::Stamp;
use crate::store::is_source;

const SNOOZE: Duration = Duration::from_millis(1);

/// Ends a [`Watcher`](crate::Watcher) from another thread, once the cook that is under way has been published.
#[derive(Clone, Debug)]
pub struct Stopper {
    stopped: Arc<AtomicBool>,
    bell: SyncSender<()>,
}

impl Stopper {
    /// Asks the watcher to end.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
        self.ring();
    }

    fn ring(&self) {
        // The channel holds one ring, and a second would say nothing more.
        let _ = self.bell.try_send(());
    }
}

pub(super) struct Notifier {
    stopper: Stopper,
    rings: Receiver<()>,
    /// Absent when polling, or where the system has no watches left; the files are then looked at on a timer.
    events: Option<RecommendedWatcher>,
    /// The folders that are watched, and which folder had each name when it was. A watch dies with its folder.
    watched: HashMap<PathBuf, (u64, Option<SystemTime>)>,
    /// The names of the files that matter and of the folders above them. Packs and temporary files are not among them.
    names: Arc<Mutex<HashSet<OsString>>>,
}

impl Notifier {
    /// Rings only to stop.
    pub(super) fn silent() -> Self {
        let (bell, rings) = sync_channel(1);
        let stopper = Stopper { stopped: Arc::default(), bell };
        Self { stopper, rings, events: None, watched: HashMap::new(), names: Arc::default() }
    }

    pub(super) fn on_events() -> Self {
        let notifier = Self::silent();
        let (stopper, names) = (notifier.stopper(), Arc::clone(&notifier.names));
        let handle = move |event: notify::Result<Event>| {
            let names = names.lock().unwrap_or_else(PoisonError::into_inner);
            let is_named = |path: &Path| path.file_name().is_some_and(|name| names.contains(name));
            let matters = |path: &PathBuf| is_named(path) || is_source(path) || path.is_dir();
            let is_noise =
                |event: Event| event.kind.is_access() || !(event.need_rescan() || event.paths.iter().any(matters));
            if !event.is_ok_and(is_noise) {
                stopper.ring();
            }
        };
        Self { events: notify::recommended_watcher(handle).ok(), ..notifier }
    }

    pub(super) fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stopper.stopped.load(Relaxed)
    }

    /// Listens for changes to `files` and inside `folders`, and for nothing else.
    ///
    /// Files are followed through their folders, since saving by rename or by deletion would end a watch on the file
    /// itself. One whose folder is missing is followed through the nearest that exists.
    pub(super) fn follow<'a>(&mut self, files: impl Iterator<Item = &'a PathBuf>, folders: &[PathBuf]) {
        let Some(events) = &mut self.events else { return };
        let files: HashSet<_> = files.collect();
        let spellings = files.into_iter().flat_map(|file| [std::path::absolute(file), fs::canonicalize(file)]);
        let spellings: HashSet<_> = spellings.flatten().collect();
        let names = spellings.iter().flat_map(|file| file.iter().map(OsString::from));
        *self.names.lock().unwrap_or_else(PoisonError::into_inner) = names.collect();

        let homes =
            spellings.iter().filter_map(|file| file.ancestors().skip(1).find_map(|at| fs::canonicalize(at).ok()));
        let folders: HashSet<_> = folders.iter().flat_map(fs::canonicalize).collect();
        // On Windows a watch holds its folder open, and the folders above it can then be neither renamed nor removed. So one
        // watch at the top of each input serves all that is below.
        let is_deep = |folder: &Path| cfg!(windows) && folders.contains(folder);
        let wanted = homes.chain(folders.iter().cloned()).filter(|at| !at.ancestors().skip(1).any(is_deep));
        let wanted: HashMap<_, _> = wanted.filter_map(|at| Stamp::of(&at).map(|stamp| (at, stamp.identity))).collect();
        // A watch that cannot be set or removed costs only latency, so failures are not passed on.
        for (folder, _) in self.watched.extract_if(|folder, identity| wanted.get(folder) != Some(identity)) {
            let _ = events.unwatch(&folder);
        }
        for (folder, identity) in wanted {
            let mode = if is_deep(&folder) { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            if !self.watched.contains_key(&folder) && events.watch(&folder, mode).is_ok() {
                self.watched.insert(folder, identity);
            }
        }
    }

    /// Sleeps until it rings, or for `longest`.
    pub(super) fn wait(&self, longest: Duration) {
        if self.rings.recv_timeout(longest).is_ok() {
            // A file that is being written raises an event for each block, and one look can serve many of them.
            std::thread::sleep(SNOOZE);
            let _ = self.rings.try_recv();
        }
    }
}
