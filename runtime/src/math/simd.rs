//! Choosing the widest SIMD instructions that the processor has, and the few that have no portable name.
//! Every level gives the same bits.

use fearless_simd::{Level, Simd, f32x8, f32x16, prelude::*};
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

/// A float for each child of a node or each triangle of a leaf: eight or sixteen, as the tree has it. The width never
/// depends on the processor, so that neither does the order of a search.
pub(crate) trait Floats<S: Simd>: SimdFloat<S, Element = f32> {
    /// Exchanges the lower half of the lanes with the upper.
    fn swap_halves(self) -> Self;
    /// Interleaves each block of four lanes with the same block of `other`.
    fn interleave_blocks(self, other: Self) -> (Self, Self);
}

impl<S: Simd> Floats<S> for f32x8<S> {
    #[inline(always)]
    fn swap_halves(self) -> Self {
        self.rotate_elements_left::<4>()
    }

    #[inline(always)]
    fn interleave_blocks(self, other: Self) -> (Self, Self) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.simd.level().as_avx2() {
            let (low, high) = x86::unpack_256(avx2, self.into(), other.into());
            return (low.simd_into(self.simd), high.simd_into(self.simd));
        }
        let ((a, b), (c, d)) = (self.split(), other.split());
        let (first, second) = (a.interleave(c), b.interleave(d));
        (first.0.combine(second.0), first.1.combine(second.1))
    }
}

impl<S: Simd> Floats<S> for f32x16<S> {
    #[inline(always)]
    fn swap_halves(self) -> Self {
        let (low, high) = self.split();
        high.combine(low)
    }

    #[inline(always)]
    fn interleave_blocks(self, other: Self) -> (Self, Self) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = self.simd.level().as_avx512() {
            let (low, high) = x86::unpack_512(avx512, self.into(), other.into());
            return (low.simd_into(self.simd), high.simd_into(self.simd));
        }
        let ((a, b), (c, d)) = (self.split(), other.split());
        let (first, second) = (a.interleave_blocks(c), b.interleave_blocks(d));
        (first.0.combine(second.0), first.1.combine(second.1))
    }
}

/// Loads exactly as many stored floats as a vector has.
#[inline(always)]
pub(crate) fn load_little_endian<S: Simd, F: SimdBase<S, Element = f32>>(simd: S, floats: &[f32_le]) -> F {
    if cfg!(target_endian = "little") {
        // One wide load. Converting lane by lane lets the compiler split it.
        F::from_slice(simd, bytemuck::cast_slice(floats))
    } else {
        F::from_fn(simd, |lane| floats[lane].to_native())
    }
}

/// The first three rows of the transposes of 4 by 4 matrices that lie side by side.
#[inline(always)]
pub(crate) fn transpose<S: Simd, F: Floats<S>>([a, b, c, d]: [F; 4]) -> [F; 3] {
    let ((xy_even, z_even), (xy_odd, z_odd)) = (a.interleave_blocks(c), b.interleave_blocks(d));
    let ((x, y), (z, _)) = (xy_even.interleave_blocks(xy_odd), z_even.interleave_blocks(z_odd));
    [x, y, z]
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
    use std::arch::x86_64::*;

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn unpack_256(avx2: Avx2, a: __m256, b: __m256) -> (__m256, __m256) {
            (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b))
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub(super) fn unpack_512(avx512: Avx512, a: __m512, b: __m512) -> (__m512, __m512) {
            (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b))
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

#[cfg(test)]
mod tests {
    /// Otherwise equal hashes on these platforms would say nothing about their SIMD.
    #[test]
    fn the_platforms_own_simd_is_in_use() {
        #[cfg(target_arch = "x86_64")]
        assert!(super::level().as_sse2().is_some());
        #[cfg(target_arch = "aarch64")]
        assert!(super::level().as_neon().is_some());
        #[cfg(all(target_family = "wasm", target_feature = "simd128"))]
        assert!(super::level().as_wasm_simd128().is_some());
    }
}
