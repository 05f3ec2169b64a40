//! Cooking again whenever a file changes.
//!
//! Editors save in too many ways for events to say what happened, so an event only wakes the watcher. What to cook is
//! decided by comparing the files' [`Stamps`] with those of the last cook, which is also all that polling needs.

mod notifier;
mod stamp;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use rayon::prelude::*;

use self::notifier::Notifier;
pub use self::notifier::Stopper;
use self::stamp::Stamps;
use super::batch::Job;
use super::{Batch, Cooker, Outcome};
use crate::report::Code;
use crate::store::Urgency;

/// Files must rest this long before what was cooked from them is published. The cook itself need not wait for that.
const DEBOUNCE: Duration = Duration::from_millis(25);
/// Files that rest this long are probably saved, and are worth cooking.
const LULL: Duration = Duration::from_millis(1);
/// How long a save that looks unfinished may take to go on: a file is gone, or a `.gltf` is newer than its buffers.
const GRACE: Duration = Duration::from_millis(500);
/// Even with events the files are looked at this often, since systems drop events and limit watches.
const SAFETY_INTERVAL: Duration = Duration::from_secs(1);
/// The pauses between attempts after a fault that may pass. They double from the first to the longest.
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(2);

/// An iterator that cooks a [`Batch`], and then blocks until an input has to be cooked again.
///
/// It follows the inputs, their buffers, their configuration and new files in input folders. A failed cook leaves the
/// last good pack, and only a [`Stopper`] ends it. It keeps each input's meshes and shapes in memory, so that only what
/// was edited is decoded and cooked; a [`Cache`](crate::Cache) spares the first cook too. A file that cannot be read or written is reported once, and tried again until it can.
///
/// ```no_run
/// use hullpack_cooker::{Batch, Cache, Cooker, SigningKey, Watcher};
///
/// let cooker = Cooker::new(SigningKey::read("studio.key")?).with_cache(Cache::new("target/shapes"));
/// for outcome in Watcher::new(cooker, Batch::new(["levels"]).with_output("packs")) {
///     outcome.report.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
/// }
/// # Ok::<(), hullpack_cooker::SigningKeyError>(())
/// ```
pub struct Watcher {
    cooker: Cooker,
    batch: Batch,
    notifier: Notifier,
    interval: Duration,
    inputs: HashMap<PathBuf, Input>,
    ready: VecDeque<Outcome>,
}

/// What is remembered of one input.
struct Input {
    job: Job,
    /// Remembers the meshes and shapes of its last cook.
    cooker: Cooker,
    /// Its files as they were when it was last cooked, if it has been.
    cooked: Option<Stamps>,
    /// Its files as they were last seen, and since when they have been so.
    seen: Stamps,
    since: Instant,
    /// Whether the last cook left a pack, which is put back if it goes missing.
    has_pack: bool,
    retry: Option<Retry>,
}

/// A cook that failed for a reason that may pass, such as a full disk or a file that another program has locked.
struct Retry {
    /// What went wrong with which file. The messages may differ, since they name temporary files.
    faults: Vec<(Code, Option<PathBuf>)>,
    pause: Duration,
    due: Instant,
}

impl Watcher {
    /// Watches through the system's notifications.
    pub fn new(cooker: Cooker, batch: Batch) -> Self {
        Self::with(cooker, batch, Notifier::on_events(), SAFETY_INTERVAL)
    }

    /// Looks at the files at an interval instead, for network drives, which send no notifications.
    pub fn polling(cooker: Cooker, batch: Batch, interval: Duration) -> Self {
        Self::with(cooker, batch, Notifier::silent(), interval.max(DEBOUNCE))
    }

    fn with(cooker: Cooker, batch: Batch, notifier: Notifier, interval: Duration) -> Self {
        Self { cooker, batch, notifier, interval, inputs: HashMap::new(), ready: VecDeque::new() }
    }

    /// A handle with which another thread can end the iteration.
    pub fn stopper(&self) -> Stopper {
        self.notifier.stopper()
    }

    /// Looks at every input once and cooks those that are due. Gives how long the next look can wait.
    fn look(&mut self) -> Duration {
        let listing = self.batch.list();
        let files = self.inputs.values().flat_map(|input| input.seen.files());
        // Watches are set before the files are looked at, so that no change falls between the two.
        self.notifier.follow(files, &listing.folders);

        let mut earlier = std::mem::take(&mut self.inputs);
        let mut inputs: Vec<_> =
            listing.jobs.into_iter().map(|job| Input::new(job, &self.cooker, &mut earlier)).collect();
        let delays: Vec<_> = inputs.iter_mut().map(Input::delay).collect();
        let due = inputs.par_iter_mut().zip(&delays).filter(|(_, delay)| delay.is_some_and(|delay| delay.is_zero()));
        self.ready.par_extend(due.filter_map(|(input, _)| input.cook(&self.batch)));
        self.inputs = inputs.into_iter().map(|input| (input.job.source.clone(), input)).collect();
        delays.into_iter().flatten().fold(self.interval, Duration::min)
    }
}

impl Iterator for Watcher {
    type Item = Outcome;

    fn next(&mut self) -> Option<Outcome> {
        while self.ready.is_empty() && !self.notifier.is_stopped() {
            let delay = self.look();
            if self.ready.is_empty() {
                self.notifier.wait(delay);
            }
        }
        self.ready.pop_front()
    }
}

impl Input {
    /// What was remembered of a job, or a fresh start.
    fn new(job: Job, cooker: &Cooker, earlier: &mut HashMap<PathBuf, Self>) -> Self {
        earlier.remove(&job.source).filter(|input| input.job == job).unwrap_or_else(|| {
            let seen = Stamps::of([&job.source]);
            Self {
                job,
                cooker: cooker.remembering(),
                cooked: None,
                seen,
                since: Instant::now(),
                has_pack: false,
                retry: None,
            }
        })
    }

    /// Looks at its files, and says how long it should be left before it is cooked, if it needs that at all.
    fn delay(&mut self) -> Option<Duration> {
        let now = Stamps::of(self.seen.files());
        let lost_pack = self.has_pack && self.job.pack.as_ref().is_ok_and(|pack| !pack.exists());
        if now != self.seen || lost_pack {
            (self.seen, self.since) = (now, Instant::now());
        }
        if lost_pack {
            self.has_pack = false;
            self.cooked = Some(Stamps::default());
        }
        let rest = match &self.cooked {
            Some(cooked) if *cooked == self.seen => {
                return self.retry.as_ref().map(|retry| retry.due.saturating_duration_since(Instant::now()));
            }
            Some(cooked) if self.seen.looks_unfinished(cooked, &self.job.source) => GRACE,
            _ => LULL,
        };
        Some(rest.saturating_sub(self.since.elapsed()))
    }

    /// Waits out the debounce, and says whether its files are still as they were seen.
    fn rests(&self) -> bool {
        while let Some(left) = DEBOUNCE.checked_sub(self.since.elapsed()) {
            std::thread::sleep(left.min(2 * LULL));
            if Stamps::of(self.seen.files()) != self.seen {
                return false;
            }
        }
        true
    }

    /// Cooks and publishes, unless a file changed while it was read or soon after: that could mix two saves in one pack.
    fn cook(&mut self, batch: &Batch) -> Option<Outcome> {
        let started = SystemTime::now();
        let attempt = batch.attempt(&self.job, &self.cooker);
        let after = Stamps::of(attempt.report().dependencies.iter().chain([&self.job.source]));
        let before = std::mem::replace(&mut self.seen, after);
        if !(self.seen.held_still(&before, started) && self.rests()) {
            self.since = Instant::now();
            return None;
        }
        let outcome = attempt.publish(Urgency::Live);
        let is_retry = self.cooked.replace(self.seen.clone()).is_some_and(|cooked| cooked == self.seen);
        self.has_pack = outcome.pack.as_ref().is_some_and(|pack| pack.published.is_some());

        let last = self.retry.take().filter(|_| is_retry);
        let faults = outcome.report.diagnostics.iter().filter(|diagnostic| diagnostic.is_transient);
        let faults: Vec<_> = faults.map(|fault| (fault.code, fault.file.clone())).collect();
        let is_news = last.as_ref().is_none_or(|last| last.faults != faults);
        if !faults.is_empty() {
            let pause = last.as_ref().map_or(FIRST_RETRY, |last| (2 * last.pause).min(LONGEST_RETRY));
            // However slow the cook is, a fault that stays keeps the machine busy for at most half of the time.
            let due = Instant::now() + pause.max(outcome.duration);
            self.retry = Some(Retry { faults, pause, due });
        }
        is_news.then_some(outcome)
    }
}
