//! Choosing the widest SIMD instructions that the processor has. Every level gives the same bits.

use fearless_simd::Level;

#[cfg(test)]
thread_local! {
    static FORCED: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) };
}

#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = FORCED.get() {
        return level;
    }
    Level::new()
}

/// Runs `work` once on each level that this machine has, and returns the results.
#[cfg(test)]
pub(crate) fn on_every_level<T>(mut work: impl FnMut() -> T) -> Vec<T> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
        best.as_avx512().map(Level::Avx512),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [Some(best)];
    let run = |level| {
        FORCED.set(Some(level));
        let result = work();
        FORCED.set(None);
        result
    };
    levels.into_iter().flatten().map(run).collect()
}
