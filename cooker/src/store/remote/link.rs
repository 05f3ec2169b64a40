//! Talking to a store: many requests at once, none to a store that has just failed, and one warning in all.

use std::cell::Cell;
use std::fmt;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder, Yield};

use super::RemoteStore;
use crate::report::{Code, Diagnostic, Severity};
use crate::store::memo::lock;

/// How many requests are under way at once. They wait for the network, and not for a core.
const REQUESTS: usize = 32;
/// How many other jobs a cooking thread may start while it waits. Each keeps an input on its stack.
const NESTED_WAITS: usize = 16;
/// How long a store is left alone after a failure. A watcher outlives most outages.
const REST: Duration = Duration::from_secs(60);

pub(super) struct Link {
    store: Box<dyn RemoteStore>,
    /// Started by the first request, which a cook that is warm never makes.
    threads: OnceLock<Option<ThreadPool>>,
    fetching: Breaker,
    /// Apart from fetching, since credentials often allow only that.
    uploading: Breaker,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Breaker {
    failed_at: Mutex<Option<Instant>>,
}

#[derive(Default)]
struct Findings {
    untold: Vec<Diagnostic>,
    seen: Vec<Severity>,
}

/// What a request will give.
pub(super) struct Reply<T>(Receiver<Option<T>>);

impl Link {
    pub(super) fn new(store: Box<dyn RemoteStore>) -> Self {
        let (fetching, uploading) = Default::default();
        Self { store, threads: OnceLock::new(), fetching, uploading, findings: Mutex::default() }
    }

    /// Runs a request on one of the link's threads, in the order in which they were started.
    pub(super) fn start<T: Send + 'static>(
        self: &Arc<Self>,
        request: impl FnOnce(&Self) -> Option<T> + Send + 'static,
    ) -> Reply<T> {
        let start_threads = || {
            // Without a handler, a panic in the client would end the process. With one, its reply is empty.
            let threads = ThreadPoolBuilder::new().num_threads(REQUESTS).panic_handler(drop).build();
            threads.map_err(|error| self.warn_of_failure("reach", &error.to_string())).ok()
        };
        let (link, (sender, receiver)) = (Arc::clone(self), mpsc::channel());
        if let Some(threads) = self.threads.get_or_init(start_threads) {
            threads.spawn_fifo(move || _ = sender.send(request(&link)));
        }
        Reply(receiver)
    }

    pub(super) fn get(&self, name: &str) -> Option<Vec<u8>> {
        self.attempt(&self.fetching, "fetch from", || self.store.get(name)).flatten()
    }

    pub(super) fn put(&self, name: &str, bytes: Vec<u8>) -> Option<()> {
        if self.fetching.is_resting() {
            return None;
        }
        self.attempt(&self.uploading, "upload to", || self.store.put(name, bytes))
    }

    fn attempt<T>(&self, breaker: &Breaker, action: &str, request: impl FnOnce() -> Result<T, String>) -> Option<T> {
        if breaker.is_resting() {
            return None;
        }
        let fail = |reason: String| {
            *lock(&breaker.failed_at) = Some(Instant::now());
            self.warn_of_failure(action, &reason);
        };
        request().map_err(fail).ok()
    }

    fn warn_of_failure(&self, action: &str, reason: &str) {
        let help = "The pack is not affected. Check the URL, the AWS_ variables and the store.";
        self.warn(format!("cannot {action} the shared cache: {reason}"), help);
    }

    pub(super) fn warn(&self, message: impl Into<String>, help: &str) {
        self.tell(Diagnostic::warning(Code::RemoteCacheFault, message, help));
    }

    pub(super) fn note(&self, message: &str, help: &str) {
        self.tell(Diagnostic::note(Code::RemoteCacheFault, message, help));
    }

    /// Only the first of each severity is kept: a store that is down fails every shape of every input.
    fn tell(&self, finding: Diagnostic) {
        let mut findings = lock(&self.findings);
        if !findings.seen.contains(&finding.severity) {
            findings.seen.push(finding.severity);
            findings.untold.push(finding);
        }
    }

    pub(super) fn take_findings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut lock(&self.findings).untold)
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Link").finish_non_exhaustive()
    }
}

impl Breaker {
    fn is_resting(&self) -> bool {
        lock(&self.failed_at).is_some_and(|time| time.elapsed() < REST)
    }
}

impl<T> Reply<T> {
    /// A cooking thread takes other jobs meanwhile. A folder of props would otherwise be fetched one for each core at a time.
    pub(super) fn wait(self) -> Option<T> {
        thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
        let depth = DEPTH.replace(DEPTH.get() + 1);
        let reply = loop {
            match self.0.try_recv() {
                Err(TryRecvError::Empty) if depth < NESTED_WAITS && rayon::yield_now() == Some(Yield::Executed) => {}
                Err(_) => break self.0.recv().ok().flatten(),
                Ok(reply) => break reply,
            }
        };
        DEPTH.set(depth);
        reply
    }
}
