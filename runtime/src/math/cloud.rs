//! Finding the farthest of many points along a direction.

use fearless_simd::{Simd, dispatch, f32x8, prelude::*, u32x8};
use glam::DVec3;

use super::simd;

/// Points in blocks of eight, one coordinate after another. The last block is filled up with its first point.
pub(crate) struct Cloud(Box<[[[f32; 8]; 3]]>);

impl Cloud {
    pub(crate) fn new(points: impl Iterator<Item = DVec3>) -> Self {
        let points: Vec<_> = points.map(|point| point.as_vec3()).collect();
        let block = |points: &[glam::Vec3]| {
            [0, 1, 2].map(|axis| std::array::from_fn(|lane| points.get(lane).unwrap_or(&points[0])[axis]))
        };
        Self(points.chunks(8).map(block).collect())
    }

    /// The index of the farthest point, as `f32` can tell. Of several, it is the first.
    #[inline]
    pub(crate) fn farthest(&self, direction: DVec3) -> usize {
        // A search may hand over a direction that is far too short, or too long, for `f32`.
        let direction = (direction * direction.abs().max_element().recip()).as_vec3().to_array();
        dispatch!(simd::level(), simd => self.search(simd, direction))
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, direction: [f32; 3]) -> usize {
        let (mut best, mut index) = (f32x8::splat(simd, f32::NEG_INFINITY), u32x8::splat(simd, 0));
        let mut indices = u32x8::from_fn(simd, |lane| lane as u32);
        for block in &self.0 {
            let along = |axis: usize| f32x8::from_slice(simd, &block[axis]) * direction[axis];
            let reach = along(0) + along(1) + along(2);
            let is_farther = reach.simd_gt(best);
            (best, index) = (is_farther.select(reach, best), is_farther.select(indices, index));
            indices += 8;
        }
        let is_best = best.simd_eq(f32x8::splat(simd, best.reduce_max()));
        is_best.select(index, u32x8::splat(simd, u32::MAX)).reduce_min() as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_plain_search_does_on_every_level() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any = || DVec3::from_array([(); 3].map(|()| f64::from(random.i8(..))));
        for count in 1..70 {
            let (points, direction) = (Vec::from_iter((0..count).map(|_| any())), any().with_x(128.0) * 1e-60);
            let reach = |at: usize| (points[at].dot(direction) * 1e60).round() as i64;
            let wanted = (0..count).rev().max_by_key(|&at| reach(at)).unwrap();
            let cloud = Cloud::new(points.iter().copied());
            assert!(simd::on_every_level(|| cloud.farthest(direction)).iter().all(|&found| found == wanted));
            assert!(cloud.farthest(DVec3::NAN) < count && cloud.farthest(DVec3::ZERO) < count);
        }
    }
}
