//! From triangles to faces: what is flat but for rounding becomes one polygon.

use glam::{DVec3, Vec3};
use hullpack_schema::format::payload::hull::Polyhedron;

use super::shell::{Shell, Triangle};

const NONE: u32 = u32::MAX;

/// Tells which triangles of a shell lie in one plane.
pub(super) struct Faces<'a> {
    shell: &'a Shell<'a>,
    /// How far rounding may have moved a point off its plane along each axis, in cells.
    noise: DVec3,
    /// The surface, largest triangle first: the larger it is, the less rounding has tilted it.
    seeds: Vec<u32>,
}

impl<'a> Faces<'a> {
    /// `noise` is in world metres.
    pub(super) fn new(shell: &'a Shell<'a>, noise: DVec3) -> Self {
        let size = |triangle: &Triangle| shell.cloud.world_normal(&triangle.plane).length_squared().to_bits();
        let mut by_size = Vec::with_capacity(2 * shell.vertex_count());
        by_size.extend(shell.surface().map(|(index, triangle)| (!size(triangle), index)));
        by_size.sort_unstable();
        Self { shell, noise: noise / shell.cloud.metres, seeds: by_size.into_iter().map(|(_, index)| index).collect() }
    }

    fn triangle(&self, index: u32) -> &'a Triangle {
        &self.shell.triangles[index as usize]
    }

    /// The far corner of a triangle whose edge from `start` is on the face of `seed`, if it is on that face too.
    #[inline]
    fn continues(&self, seed: &Triangle, triangle: &Triangle, start: u32) -> Option<u32> {
        let (cloud, far) = (self.shell.cloud, triangle.corners[(triangle.edge_from(start) + 2) % 3]);
        let is_level = -seed.plane.height(cloud.cell(far)) <= seed.plane.normal.abs().dot(self.noise);
        (is_level && cloud.world_normal(&seed.plane).dot(cloud.world_normal(&triangle.plane)) > 0.0).then_some(far)
    }

    /// The vertices where three or more faces meet. The others lie on an edge or in a face.
    pub(super) fn corners(&self) -> Vec<u32> {
        let mut taken = vec![false; self.shell.triangles.len()];
        // For each point, the last face that was found to touch it, and how many do.
        let mut touches = vec![(NONE, 0_u32); self.shell.cloud.cells.len()];
        let (mut corners, mut pending) = (Vec::with_capacity(self.shell.vertex_count()), Vec::new());
        for &seed in &self.seeds {
            if !std::mem::replace(&mut taken[seed as usize], true) {
                pending.push(seed);
            }
            while let Some(triangle) = pending.pop().map(|index| self.triangle(index)) {
                for (edge, neighbour) in triangle.neighbours.into_iter().enumerate() {
                    let end = triangle.corners[(edge + 1) % 3];
                    let (last, count) = &mut touches[end as usize];
                    if std::mem::replace(last, seed) != seed {
                        *count += 1;
                        corners.extend((*count == 3).then_some(end));
                    }
                    if !taken[neighbour as usize]
                        && self.continues(self.triangle(seed), self.triangle(neighbour), end).is_some()
                    {
                        taken[neighbour as usize] = true;
                        pending.push(neighbour);
                    }
                }
            }
        }
        corners
    }

    /// The shell with its triangles merged into convex polygons, on the points as they were given.
    pub(super) fn polyhedron(&self) -> Polyhedron {
        let (cloud, most_faces) = (self.shell.cloud, self.seeds.len());
        let mut hull = Polyhedron {
            points: Vec::with_capacity(self.shell.vertex_count()),
            planes: Vec::with_capacity(most_faces),
            face_ends: Vec::with_capacity(most_faces),
            corners: Vec::with_capacity(3 * most_faces),
        };
        let mut taken = vec![false; self.shell.triangles.len()];
        let mut numbers = vec![u16::MAX; cloud.cells.len()];
        let (mut outline, mut open) = (Vec::new(), Vec::new());
        for &seed in &self.seeds {
            if std::mem::replace(&mut taken[seed as usize], true) {
                continue;
            }
            let normal = self.spread(self.triangle(seed), &mut taken, &mut outline, &mut open);
            for point in outline.drain(..).map(|point| point as usize) {
                if numbers[point] == u16::MAX {
                    numbers[point] = hull.points.len() as u16;
                    // Adding zero turns -0 into +0; a tie between the two may have gone either way.
                    hull.points.push(cloud.source[point] + 0.0);
                }
                hull.corners.push(numbers[point]);
            }
            hull.face_ends.push(hull.corners.len() as u16);
            hull.planes.push(((normal / cloud.step).normalize().as_vec3() + 0.0, f32::NEG_INFINITY));
        }
        enclose(&mut hull.planes, &hull.points);
        hull
    }

    /// Walks round a face from its seed, taking in each neighbour that leaves it flat and convex. Fills `outline` and
    /// returns the normal on the grid. `open` holds the edges still ahead: a start, and the triangle beyond.
    fn spread(&self, seed: &Triangle, taken: &mut [bool], outline: &mut Vec<u32>, open: &mut Vec<(u32, u32)>) -> DVec3 {
        let cell = |point| self.shell.cloud.cell(point);
        let turns_left = |a, b, c| (cell(b) - cell(a)).cross(cell(c) - cell(b)).dot(seed.plane.normal) > 0.0;
        let mut normal = seed.plane.normal;
        open.extend(seed.corners.into_iter().zip(seed.neighbours).rev());
        while let Some((from, beyond)) = open.pop() {
            let ahead = |steps: usize| match open.len().checked_sub(steps) {
                Some(index) => open[index].0,
                None => outline.get(steps - open.len() - 1).copied().unwrap_or(from),
            };
            let behind = || outline.last().copied().unwrap_or_else(|| open[0].0);
            let (to, triangle) = (ahead(1), self.triangle(beyond));
            if !taken[beyond as usize]
                && let Some(far) = self.continues(seed, triangle, to)
                && turns_left(behind(), from, far)
                && turns_left(from, far, to)
                && turns_left(far, to, ahead(2))
            {
                taken[beyond as usize] = true;
                normal += triangle.plane.normal;
                open.extend([far, from].map(|start| (start, triangle.neighbours[triangle.edge_from(start)])));
            } else {
                outline.push(from);
            }
        }
        normal
    }
}

/// Sets each offset from the normal as it is stored, and rounds it up, so that no plane cuts off a point.
fn enclose(planes: &mut [(Vec3, f32)], points: &[Vec3]) {
    // Four planes at a time, which the compiler turns into vector instructions.
    for planes in planes.chunks_mut(4) {
        let normals: [DVec3; 4] = std::array::from_fn(|lane| planes[lane % planes.len()].0.as_dvec3());
        let mut reach = [f64::NEG_INFINITY; 4];
        for point in points.iter().map(|point| point.as_dvec3()) {
            for (reach, normal) in reach.iter_mut().zip(normals) {
                let height = normal.dot(point);
                *reach = if height > *reach { height } else { *reach };
            }
        }
        for ((_, offset), reach) in planes.iter_mut().zip(reach) {
            let nearest = reach as f32 + 0.0;
            *offset = if f64::from(nearest) < reach { nearest.next_up() } else { nearest };
        }
    }
}
