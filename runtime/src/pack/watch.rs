//! Following a pack's file, and checking each new version off the game's thread.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{OpenOptions, Pack, PackError, PackErrorKind, Trust};
use hullpack_schema::Digest;
use hullpack_schema::stamp::Stamp;

/// How often the file is looked at. For one file that costs next to nothing and, unlike notifications, it works on
/// network drives, through links that are swapped, and when the folder itself is replaced.
const INTERVAL: Duration = Duration::from_millis(4);
/// How long a bad file must stay as it is to be reported. Until then it may be half copied. A file that
/// cannot be read is tried again at the same interval, since the fault may pass without the file changing.
const PATIENCE: Duration = Duration::from_millis(250);

/// Follows a pack's file, and opens and verifies each new version on a thread of its own. Dropping this waits for
/// that thread to end.
///
/// ```no_run
/// use hullpack::{PackWatcher, Trust, World};
///
/// let trust = Trust::key(std::fs::read_to_string("studio.key.pub")?.parse()?);
/// let (pack, mut watcher) = PackWatcher::open("level.hpk", &trust)?;
/// let mut world = World::new();
/// let level = world.instantiate(&pack)?;
/// drop(pack); // A handle would keep this version mapped.
///
/// loop {
///     match watcher.poll().map(|pack| world.reload(level, &pack?)) {
///         Some(Ok(report)) => println!("{} bodies changed", report.commits.len()),
///         Some(Err(error)) => eprintln!("keeping the old level: {error}"),
///         None => {}
///     }
///     world.step(1.0 / 60.0);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct PackWatcher {
    /// It is dropped first, which tells the thread to end.
    mailbox: Arc<Mailbox>,
    thread: Joined,
}

/// A thread that does not outlive its owner, so that a host may then unload the library that it runs in.
#[derive(Debug)]
struct Joined(Option<JoinHandle<()>>);

impl Joined {
    fn unpark(&self) {
        self.0.iter().for_each(|handle| handle.thread().unpark());
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        self.unpark();
        self.0.take().map(JoinHandle::join);
    }
}

#[derive(Debug, Default)]
struct Mailbox {
    news: Mutex<News>,
    has_arrived: Condvar,
}

/// What the game has yet to take. Only the newest good pack waits, so a game that never asks keeps one mapped.
#[derive(Debug, Default)]
struct News {
    pack: Option<Pack>,
    /// Of a later version than `pack`.
    error: Option<PackError>,
}

impl Mailbox {
    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl News {
    fn take(&mut self) -> Option<Result<Pack, PackError>> {
        self.pack.take().map(Ok).or_else(|| self.error.take().map(Err))
    }
}

impl PackWatcher {
    /// Maps and verifies a pack, and follows its file from that version on.
    ///
    /// As for [`Pack::open`], the file may only be replaced by renaming, which is what the cooker does.
    pub fn open(path: impl AsRef<Path>, trust: &Trust) -> Result<(Pack, Self), PackError> {
        Self::open_with(path, trust, OpenOptions::new())
    }

    /// As [`open`](Self::open), with options for every version. The watcher's own thread counts as the caller's.
    pub fn open_with(path: impl AsRef<Path>, trust: &Trust, options: OpenOptions) -> Result<(Pack, Self), PackError> {
        Self::start(path.as_ref(), trust, Box::new(move |path, trust| options.open(path, trust)))
    }

    /// As [`open`](Self::open), but with [`Pack::open_copy`], so that the file may be overwritten too.
    pub fn open_copy(path: impl AsRef<Path>, trust: &Trust) -> Result<(Pack, Self), PackError> {
        Self::start(path.as_ref(), trust, Box::new(|path, trust| Pack::open_copy(path, trust)))
    }

    /// The newest pack that has not been taken, fully verified; or else why the file's present version is refused.
    ///
    /// It never blocks. Each is given once, and a file with the id of the last good one is no news.
    pub fn poll(&mut self) -> Option<Result<Pack, PackError>> {
        self.mailbox.news().take()
    }

    /// As [`poll`](Self::poll), but has the file looked at now, and waits up to `timeout` for news.
    pub fn wait(&mut self, timeout: Duration) -> Option<Result<Pack, PackError>> {
        self.thread.unpark();
        let is_empty = |news: &mut News| news.pack.is_none() && news.error.is_none();
        let waited = self.mailbox.has_arrived.wait_timeout_while(self.mailbox.news(), timeout, is_empty);
        waited.unwrap_or_else(PoisonError::into_inner).0.take()
    }

    fn start(path: &Path, trust: &Trust, open: Open) -> Result<(Pack, Self), PackError> {
        let failed = |error| PackError::new(Some(path), error);
        // The game may change its working directory.
        let file = File { path: std::path::absolute(path).map_err(failed)?, trust: trust.clone(), open };
        // Stamped first, so that a version that arrives while this one is read is not missed.
        let (stamp, pack) = (Stamp::of(&file.path), file.read()?);
        let mailbox = Arc::<Mailbox>::default();
        let (id, recipient) = (pack.id(), Arc::downgrade(&mailbox));
        let thread = thread::Builder::new().name("hullpack-watch".into());
        let thread = thread.spawn(move || file.follow(stamp, id, &recipient)).map_err(failed)?;
        Ok((pack, Self { mailbox, thread: Joined(Some(thread)) }))
    }
}

type Open = Box<dyn Fn(&Path, &Trust) -> Result<Pack, PackError> + Send>;

struct File {
    path: PathBuf,
    trust: Trust,
    open: Open,
}

impl File {
    fn read(&self) -> Result<Pack, PackError> {
        let pack = (self.open)(&self.path, &self.trust)?;
        pack.verify_own()?;
        // A reload matches shapes by their ids, which they keep once they are computed.
        pack.shapes()?.iter().for_each(|shape| _ = shape.id());
        Ok(pack)
    }

    fn follow(&self, mut stamp: Option<Stamp>, mut id: Digest, recipient: &Weak<Mailbox>) {
        let (mut bad_since, mut is_reported) = (None::<Instant>, false);
        loop {
            thread::park_timeout(INTERVAL);
            let Some(mailbox) = recipient.upgrade() else { return };
            let before = std::mem::replace(&mut stamp, Stamp::of(&self.path));
            let is_new = stamp != before;
            if !is_new && bad_since.is_none_or(|since| since.elapsed() < PATIENCE) {
                continue;
            }
            (bad_since, is_reported) = (None, is_reported && !is_new);
            match self.read() {
                Ok(pack) if pack.id() == id => mailbox.news().error = None,
                Ok(pack) => (id, *mailbox.news()) = (pack.id(), News { pack: Some(pack), error: None }),
                Err(_) if is_new => bad_since = Some(Instant::now()),
                Err(error) => {
                    let may_pass = matches!(error.kind(), PackErrorKind::Io(_));
                    bad_since = may_pass.then(Instant::now);
                    if !(may_pass && is_reported) {
                        (mailbox.news().error, is_reported) = (Some(error), true);
                    }
                }
            }
            mailbox.has_arrived.notify_one();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use hullpack_cooker::{Cooker, Description, ShapeDescription, SigningKey};

    use super::*;

    #[test]
    fn a_passing_fault_is_reported_once_and_the_same_file_is_tried_again() {
        static FAULTS: AtomicU32 = AtomicU32::new(0);
        let flaky = |path: &Path, trust: &Trust| match FAULTS
            .fetch_update(Ordering::SeqCst, Ordering::SeqCst, |left| left.checked_sub(1))
        {
            Ok(_) => Err(PackError::new(Some(path), std::io::Error::other("too many open files"))),
            Err(_) => Pack::open_copy(path, trust),
        };
        let folder = tempfile::tempdir().unwrap();
        let (path, draft) = (folder.path().join("level.hpk"), folder.path().join("draft"));
        let publish = |name: &str| {
            let mut level = Description::new();
            level.add_shape(ShapeDescription::new(name, crate::Primitive::Sphere { radius: 1.0 }));
            std::fs::write(&draft, Cooker::new(SigningKey::from_seed([1; 32])).cook(&level).unwrap().to_bytes())
                .unwrap();
            std::fs::rename(&draft, &path).unwrap();
        };
        publish("old");
        let (_, mut watcher) = PackWatcher::start(&path, &Trust::any_signer(), Box::new(flaky)).unwrap();

        FAULTS.store(4, Ordering::SeqCst);
        publish("new");
        let mut next = || watcher.wait(Duration::from_secs(30)).unwrap();
        assert!(next().unwrap_err().to_string().contains("too many open files"));
        assert!(next().unwrap().shape("new").is_ok());
    }
}
