//! The watertight ray test (Woop, Benthin and Wald, 2013), on eight triangles at once.
//!
//! Vertices are sheared so that the ray becomes an axis. A vertex lands on the same two floats in every triangle that
//! shares it, so the sheared mesh is as closed as the real one, and the sign of each edge is then found exactly.
//! Meshes that merely stand side by side share no vertices, and are sealed by the [leeway](crate::kernel::leeway).

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::{Vec3, Vec3A};
use hullpack_schema::SubShapePath;
use hullpack_schema::format::payload::tree::Link;

use super::ray::{Crossing, Line, Sink};
use crate::kernel::ray::{GRAZING, graze_triangle};
use crate::shape::{Triangle, Triangles};
use crate::tree::walk::{WideTree, walk};
use crate::tree::{Corners, Swept};

pub(super) fn cast(
    triangles: &impl Triangles,
    line: &Line,
    path: SubShapePath,
    limit: f32,
    sink: &mut Sink<'_>,
) -> f32 {
    dispatch!(crate::math::simd::level(), simd => {
        let units = triangles.tree().units();
        let probe = Swept::new(line.moving(), units);
        let shear = Shear::new(line, units.reach);
        walk(simd, &triangles.tree(), &probe, limit, #[inline(always)] |link, leaf, mut limit| {
            let Candidates { positive, negative, doubtful } = shear.candidates(&triangles.gather(simd, link, leaf));
            let mut lanes = positive | negative;
            while lanes != 0 && limit >= 0.0 {
                let lane = lanes.trailing_zeros() as usize % 8;
                lanes &= lanes - 1;
                if let Some(triangle) = triangles.triangle(link, leaf, lane)
                    && let Some(hit) = shear.confirm(line, &triangle.corners, positive >> lane & 1 == 1, limit)
                {
                    limit = sink(crossing(hit, path.push(triangle.index, triangles.source_count())));
                }
            }
            // Hardly ever taken, so the processor need not wait for this mask, which takes longer than the others.
            if doubtful != 0 { settle(triangles, (link, leaf), doubtful, line, path, limit, sink) } else { limit }
        })
    })
}

/// Tests the lanes of a leaf in which the line is on an edge, or just outside one.
#[cold]
#[inline(never)]
fn settle(
    triangles: &impl Triangles,
    (link, leaf): (Link, usize),
    lanes: u32,
    line: &Line,
    path: SubShapePath,
    mut limit: f32,
    sink: &mut Sink<'_>,
) -> f32 {
    let shear = Shear::new(line, 0.0);
    for triangle in (0..8).filter(|lane| lanes >> lane & 1 == 1).filter_map(|lane| triangles.triangle(link, leaf, lane))
    {
        let hit = match shear.cross_exactly(&triangle.corners) {
            Some((is_positive, _)) => shear.confirm(line, &triangle.corners, is_positive, limit),
            None => near_miss(line, &triangle, limit),
        };
        if let Some(hit) = hit {
            limit = sink(crossing(hit, path.push(triangle.index, triangles.source_count())));
        }
    }
    limit
}

#[inline(always)]
fn crossing((distance, normal, back_face): Piercing, path: SubShapePath) -> Crossing {
    Crossing { distance, normal, back_face, sub_shape: path.id() }
}

/// The distance of a hit, its unit normal, and whether it is from behind.
type Piercing = (f32, Vec3A, bool);

/// A bit for each lane of a leaf.
struct Candidates {
    /// Those that the ray's line surely passes through, by the sign that all their edges have.
    positive: u32,
    negative: u32,
    /// The others that it may pass through, or within the leeway of.
    doubtful: u32,
}

struct Shear {
    /// The two axes across the ray, then the one along which it runs most.
    axes: [usize; 3],
    origin: [f32; 3],
    slopes: [f32; 2],
    /// Along the last axis.
    speed: f32,
    /// At least the leeway of any triangle, as it appears after the shear.
    leeway: f32,
}

impl Shear {
    #[inline(always)]
    fn new(line: &Line, reach: f32) -> Self {
        let (origin, direction) = (line.origin.to_array(), line.direction.to_array());
        let lengths = line.direction.abs();
        let longest = lengths.cmpge(Vec3A::splat(lengths.max_element())).bitmask() | 0b100;
        let z = longest.trailing_zeros() as usize;
        let axes @ [x, y, _] = [(z + 1) % 3, (z + 2) % 3, z];
        let slopes = [direction[x] / direction[z], direction[y] / direction[z]];
        // The shear stretches a distance by up to √3.
        let leeway = 2.0 * line.precision.widest_leeway(line.origin, reach);
        Self { axes, origin: [origin[x], origin[y], origin[z]], slopes, speed: direction[z], leeway }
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
        let [(p, q), (r, s), (t, u)] = [(ax * by, ay * bx), (bx * cy, by * cx), (cx * ay, cy * ax)];
        let positive = (p.simd_gt(q) & r.simd_gt(s) & t.simd_gt(u)).to_bitmask() as u32;
        let negative = (p.simd_lt(q) & r.simd_lt(s) & t.simd_lt(u)).to_bitmask() as u32;

        // Each difference is an edge's length times its distance from the line, and no edge is longer than `size`.
        let (ab, bc, ca) = (p - q, r - s, t - u);
        let first = ax.abs() + ay.abs();
        let size = first + first.rotate_elements_left::<4>() + bx.abs() + by.abs();
        let outside = (-ab.min(bc).min(ca)).min(ab.max(bc).max(ca));
        let near = outside.simd_le(size * self.leeway) & !(ax.simd_eq(bx) & ay.simd_eq(by));
        Candidates { positive, negative, doubtful: near.to_bitmask() as u32 & !(positive | negative) }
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

    /// The hit on a triangle that the ray's line passes through, given the sign of its edges.
    #[inline(always)]
    fn confirm(&self, line: &Line, &[a, b, c]: &[Vec3; 3], is_positive: bool, limit: f32) -> Option<Piercing> {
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

/// As [`Shear::confirm`], for a candidate that the ray's line does not pass through.
fn near_miss(line: &Line, triangle: &Triangle, limit: f32) -> Option<Piercing> {
    let reach = triangle.corners.iter().fold(Vec3::ZERO, |reach, corner| reach.max(corner.abs()));
    let impact =
        graze_triangle(triangle.corners.map(Vec3::as_dvec3), triangle.real_edges, &line.widened(reach.into()))?;
    (impact.t as f32 <= limit && (line.back_faces || !impact.back_face))
        .then(|| (impact.t as f32, impact.normal.normalize().as_vec3().into(), impact.back_face))
}

#[cfg(test)]
mod tests;
