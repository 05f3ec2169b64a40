//! The fixed tick.

use std::time::{Duration, Instant};

pub(crate) const TICKS_A_SECOND: u64 = 60;
pub(crate) const TICK: f32 = 1.0 / TICKS_A_SECOND as f32;

/// The numbers of so many ticks, each given when it is due. Time that was lost in a stall is not made up.
pub(crate) fn paced(count: u64) -> impl Iterator<Item = u64> {
    let mut due = Instant::now();
    (0..count).inspect(move |_| {
        let now = Instant::now();
        std::thread::sleep(due.saturating_duration_since(now));
        due = (due + Duration::from_secs_f32(TICK)).max(now);
    })
}
