//! Timing: interleaved, shuffled rounds, and their medians.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

/// What a stopwatch counts.
#[derive(Clone, Copy)]
pub enum Clock {
    Wall,
    /// The processor time of all this process's threads.
    Cpu,
}

impl Clock {
    /// The seconds that `work` takes, and its result, so that dropping the result is not counted.
    pub fn time<T>(self, work: impl FnOnce() -> T) -> (f64, T) {
        let (wall, cpu) = (Instant::now(), cpu_seconds());
        let result = black_box(work());
        let seconds = match self {
            Self::Wall => wall.elapsed().as_secs_f64(),
            Self::Cpu => cpu_seconds() - cpu,
        };
        (seconds, result)
    }

    /// The seconds that `work` takes, if it succeeds.
    pub fn seconds<T>(self, work: impl FnOnce() -> Result<T>) -> Result<f64> {
        let (seconds, result) = self.time(work);
        result.map(|_| seconds)
    }
}

fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes one `timespec`, through a valid pointer.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// Gives every entrant one turn a round, in a new order each time, and returns the median that each one scored.
///
/// So a slow spell of the machine falls on all alike, and none always inherits the caches of the same rival.
pub fn medians<T>(rounds: usize, entrants: &mut [T], mut turn: impl FnMut(&mut T) -> Result<f64>) -> Result<Vec<f64>> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut order: Vec<_> = (0..entrants.len()).collect();
    let mut scores = vec![Vec::new(); entrants.len()];
    for _ in 0..rounds {
        random.shuffle(&mut order);
        for &entrant in &order {
            scores[entrant].push(turn(&mut entrants[entrant])?);
        }
    }
    Ok(scores.into_iter().map(median).collect())
}

fn median(mut scores: Vec<f64>) -> f64 {
    scores.sort_by(f64::total_cmp);
    f64::midpoint(scores[(scores.len() - 1) / 2], scores[scores.len() / 2])
}
