//! Choosing the widest SIMD instructions that the processor has, and the few that have no portable name.
//! Every level gives the same bits.

use fearless_simd::{Level, Simd, f32x4, f32x8, prelude::*};
use hullpack_schema::format::f32_le;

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

/// Loads exactly four stored floats.
#[inline(always)]
pub(crate) fn load_little_endian<S: Simd>(simd: S, four: &[f32_le]) -> f32x4<S> {
    if cfg!(target_endian = "little") {
        // One wide load. Converting lane by lane lets the compiler split it.
        f32x4::from_slice(simd, bytemuck::cast_slice(four))
    } else {
        f32x4::from_fn(simd, |lane| four[lane].to_native())
    }
}

/// The first three rows of the transposes of two 4 by 4 matrices that lie side by side.
#[inline(always)]
pub(crate) fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 3] {
    let ((xy_even, z_even), (xy_odd, z_odd)) = (interleave_halves(a, c), interleave_halves(b, d));
    let ((x, y), (z, _)) = (interleave_halves(xy_even, xy_odd), interleave_halves(z_even, z_odd));
    [x, y, z]
}

#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        let (low, high) = x86::unpack(avx2, a.into(), b.into());
        return (low.simd_into(a.simd), high.simd_into(a.simd));
    }
    let ((a_first, a_second), (b_first, b_second)) = (a.split(), b.split());
    let (first, second) = (a_first.interleave(b_first), a_second.interleave(b_second));
    (first.0.combine(second.0), first.1.combine(second.1))
}

/// Starts loading so many cache lines, from an address on. Any address is harmless.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only x86 has a stable prefetch"))]
pub(crate) fn prefetch<const LINES: usize>(simd: impl Simd, address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        for line in 0..LINES {
            x86::prefetch(sse2, address.cast::<i8>().wrapping_add(64 * line));
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{__m256, _MM_HINT_T0, _mm_prefetch, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn unpack(avx2: Avx2, a: __m256, b: __m256) -> (__m256, __m256) {
            (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b))
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn prefetch(sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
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
