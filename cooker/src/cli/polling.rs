//! How a command that follows its inputs learns of a save.

use std::time::Duration;

use crate::driver::{Batch, Cooker, Watcher};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Polling {
    /// Look at the sources at an interval instead of waiting for notifications, which network drives do not send
    #[arg(long, value_name = "MILLISECONDS", num_args = 0..=1, require_equals = true, default_missing_value = "250")]
    poll: Option<u64>,
}

impl Polling {
    pub(super) fn is_given(self) -> bool {
        self.poll.is_some()
    }

    pub(super) fn watcher(self, cooker: Cooker, batch: Batch) -> Watcher {
        match self.poll {
            Some(interval) => Watcher::polling(cooker, batch, Duration::from_millis(interval)),
            None => Watcher::new(cooker, batch),
        }
    }
}
