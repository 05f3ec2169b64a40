//! The watertight ray test (Woop, Benthin and Wald, 2013), on eight triangles at once.
//!
//! Vertices are sheared so that the ray becomes an axis. A vertex lands on the same two floats in every triangle that
//! shares it, so the sheared mesh is as closed as the real one, and the sign of each edge is then found exactly.

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::{Vec3, Vec3A};
use hullpack_schema::SubShapePath;

use super::ray::{Crossing, Line, Sink};
use crate::shape::{Triangle, Triangles};
use crate::tree::walk::{WideTree, walk};
use crate::tree::{Corners, Moving, Swept};

/// Below this cosine between ray and normal, a triangle's plane no longer says where the ray meets the triangle.
const GRAZING: f64 = 1e-3;

pub(super) fn cast(
    triangles: &impl Triangles,
    line: &Line,
    path: SubShapePath,
    limit: f32,
    sink: &mut Sink<'_>,
) -> f32 {
    dispatch!(crate::simd::level(), simd => {
        let probe = Swept::new(Moving::point(line.origin, line.direction), triangles.tree().units());
        let shear = Shear::new(line);
        walk(simd, &triangles.tree(), &probe, limit, #[inline(always)] |link, leaf, mut limit| {
            let Candidates { mut lanes, positive, negative } = shear.candidates(&triangles.gather(simd, link, leaf));
            while lanes != 0 && limit >= 0.0 {
                let lane = lanes.trailing_zeros() as usize % 8;
                lanes &= lanes - 1;
                let sign = ((positive | negative) >> lane & 1 == 1).then_some(positive >> lane & 1 == 1);
                if let Some(triangle) = triangles.triangle(link, leaf, lane)
                    && let Some((distance, normal, back_face)) = shear.confirm(line, &triangle, sign, limit)
                {
                    let sub_shape = path.push(triangle.index, triangles.source_count()).id();
                    limit = sink(Crossing { distance, normal, back_face, sub_shape });
                }
            }
            limit
        })
    })
}

/// A bit for each lane of a leaf.
struct Candidates {
    /// Those that the ray's line may pass through.
    lanes: u32,
    /// Those that it surely does, by the sign that all their edges have.
    positive: u32,
    negative: u32,
}

struct Shear {
    /// The two axes across the ray, then the one along which it runs most.
    axes: [usize; 3],
    origin: [f32; 3],
    slopes: [f32; 2],
    /// Along the last axis.
    speed: f32,
}

impl Shear {
    #[inline(always)]
    fn new(line: &Line) -> Self {
        let (origin, direction) = (line.origin.to_array(), line.direction.to_array());
        let lengths = line.direction.abs();
        let longest = lengths.cmpge(Vec3A::splat(lengths.max_element())).bitmask() | 0b100;
        let z = longest.trailing_zeros() as usize;
        let axes @ [x, y, _] = [(z + 1) % 3, (z + 2) % 3, z];
        let slopes = [direction[x] / direction[z], direction[y] / direction[z]];
        Self { axes, origin: [origin[x], origin[y], origin[z]], slopes, speed: direction[z] }
    }

    /// One function for single floats and for lanes, because the two must round alike.
    #[inline(always)]
    fn apply<T>(&self, vertex: &[T; 3]) -> [T; 3]
    where
        T: Copy + std::ops::Sub<f32, Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        let [x, y, z] = self.axes;
        let along = vertex[z] - self.origin[2];
        let across = |axis: usize, index: usize| vertex[axis] - self.origin[index] - along * self.slopes[index];
        [across(x, 0), across(y, 1), along]
    }

    /// Rounding is monotonic, so rounded products that differ compare as the exact ones do. Only a tie leaves doubt.
    #[inline(always)]
    fn candidates<S: Simd>(&self, corners: &Corners<S>) -> Candidates {
        let ([ax, ay, _], [bx, by, _]) = (self.apply(&corners[0]), self.apply(&corners[1]));
        // A lane's third corner is the first corner of the quad's other half.
        let (cx, cy) = (ax.rotate_elements_left::<4>(), ay.rotate_elements_left::<4>());
        let products = [(ax * by, ay * bx), (bx * cy, by * cx), (cx * ay, cy * ax)];
        let [(p, q), (r, s), (t, u)] = products;
        let inside = (p.simd_ge(q) & r.simd_ge(s) & t.simd_ge(u)) | (p.simd_le(q) & r.simd_le(s) & t.simd_le(u));
        Candidates {
            lanes: (inside & !(ax.simd_eq(bx) & ay.simd_eq(by))).to_bitmask() as u32,
            positive: (p.simd_gt(q) & r.simd_gt(s) & t.simd_gt(u)).to_bitmask() as u32,
            negative: (p.simd_lt(q) & r.simd_lt(s) & t.simd_lt(u)).to_bitmask() as u32,
        }
    }

    /// The sign of the edges around the ray's line, and how far along the longest axis it crosses, if it does.
    /// Products of two `f32` are exact in `f64`, and so are these signs.
    #[cold]
    fn cross_exactly(&self, corners: &[Vec3; 3]) -> Option<(bool, f64)> {
        let [p, q, r] = corners.map(|corner| Vec3::from_array(self.apply(&corner.to_array())).as_dvec3());
        let (u, v, w) = (q.x * r.y - q.y * r.x, r.x * p.y - r.y * p.x, p.x * q.y - p.y * q.x);
        // No sign at all means that the triangle is edge-on, and its neighbours take the ray.
        let (is_positive, is_negative) = ((u > 0.0) | (v > 0.0) | (w > 0.0), (u < 0.0) | (v < 0.0) | (w < 0.0));
        (is_positive != is_negative).then(|| (is_positive, (u * p.z + v * q.z + w * r.z) / (u + v + w)))
    }

    /// The distance, unit normal and side of a hit on a candidate, whose `sign` may be known.
    #[inline(always)]
    fn confirm(&self, line: &Line, triangle: &Triangle, sign: Option<bool>, limit: f32) -> Option<(f32, Vec3A, bool)> {
        let [a, b, c] = triangle.corners;
        let is_positive = sign.or_else(|| Some(self.cross_exactly(&[a, b, c])?.0))?;
        let (start, direction) = (a.as_dvec3(), line.direction.as_dvec3());
        let normal = (b.as_dvec3() - start).cross(c.as_dvec3() - start);
        let (approach, area_squared) = (normal.dot(direction), normal.length_squared());
        let speed = f64::from(self.speed);
        let distance = if approach * approach > GRAZING * GRAZING * area_squared * (speed * speed) {
            normal.dot(start - line.origin.as_dvec3()) / approach
        } else {
            self.cross_exactly(&[a, b, c])?.1 / speed
        } as f32;
        let back_face = is_positive == (speed > 0.0);
        ((0.0..=limit).contains(&distance) && (line.back_faces || !back_face))
            .then(|| (distance + 0.0, (normal * (1.0 / area_squared.sqrt())).as_vec3().into(), back_face))
    }
}

#[cfg(test)]
mod tests;
