//! Quickhull (Barber, Dobkin and Huhdanpaa, 1996) on exact predicates: a closed, convex surface of triangles that
//! grows by one point at a time. Nothing here has a tolerance, so nothing here can fail.

use std::collections::BinaryHeap;

use super::cloud::{Cloud, Plane};
use super::nearest_on_triangle;

const NONE: u32 = u32::MAX;

pub(super) struct Triangle {
    pub(super) plane: Plane,
    /// Counter-clockwise from outside.
    pub(super) corners: [u32; 3],
    /// The triangle across the edge that starts at each corner.
    pub(super) neighbours: [u32; 3],
    /// The head of its list of waiting points, which are in front of it. Each point outside waits at one triangle.
    waiting: u32,
    /// The highest waiting point.
    peak: u32,
    peak_height: f64,
    /// The last search that found it visible.
    seen: u32,
    buried: bool,
}

pub(super) struct Shell<'a> {
    pub(super) cloud: &'a Cloud<'a>,
    /// All that were ever made, of which `live` are not buried.
    pub(super) triangles: Vec<Triangle>,
    live: usize,
    /// For a waiting point, the next in its list. For a vertex, the newest triangle that starts at it.
    links: Vec<u32>,
    visible: Vec<u32>,
    searches: u32,
}

impl<'a> Shell<'a> {
    pub(super) fn new(cloud: &'a Cloud<'a>, [a, b, c, d]: [u32; 4]) -> Self {
        let count = cloud.cells.len();
        let mut shell = Self {
            cloud,
            triangles: Vec::with_capacity(4 * count.min(128)),
            live: 0,
            links: vec![NONE; count],
            visible: Vec::with_capacity(32),
            searches: 0,
        };
        shell.push([a, b, c], [1, 2, 3]);
        shell.push([b, a, d], [0, 3, 2]);
        shell.push([c, b, d], [0, 1, 3]);
        shell.push([a, c, d], [0, 2, 1]);
        (0..count as u32).for_each(|point| shell.assign(point, 0));
        shell
    }

    /// By Euler's formula.
    pub(super) fn vertex_count(&self) -> usize {
        self.live / 2 + 2
    }

    /// The triangles of the surface.
    pub(super) fn surface(&self) -> impl Iterator<Item = (u32, &Triangle)> {
        (0..).zip(&self.triangles).filter(|(_, triangle)| !triangle.buried)
    }

    /// Adds points in the cheapest order. Returns whether `limit` vertices were enough for all of them.
    pub(super) fn grow(&mut self, limit: usize) -> bool {
        let mut next = 0;
        while let Some(triangle) = self.triangles.get(next) {
            if !triangle.buried && triangle.peak != NONE {
                if self.vertex_count() >= limit {
                    return false;
                }
                self.add(triangle.peak, next as u32);
            }
            next += 1;
        }
        true
    }

    /// Adds the point that is farthest from the surface, again and again, up to `limit` vertices. Only `eligible`
    /// points are added; the others just wait, to have their distance measured.
    pub(super) fn grow_farthest_first(&mut self, limit: usize, eligible: impl Fn(u32) -> bool) {
        // Distances only shrink as the shell grows, so a queued one is an upper bound until it is measured again.
        // Floats that are not negative order as their bits do.
        let mut queue = BinaryHeap::new();
        let mut unmeasured = 0..self.triangles.len() as u32;
        while self.vertex_count() < limit {
            queue.extend(unmeasured.by_ref().filter_map(|index| self.farthest(index, &eligible)));
            let Some((distance, index, point)) = queue.pop() else { break };
            if self.triangles[index as usize].buried {
                continue;
            }
            if self.distance(point, index, 0.0).to_bits() < distance {
                queue.extend(self.farthest(index, &eligible));
            } else {
                self.add(point, index);
                unmeasured.end = self.triangles.len() as u32;
            }
        }
    }

    /// Of the points that wait at a triangle: the bits of the greatest distance, the triangle and the point.
    fn farthest(&mut self, index: u32, eligible: impl Fn(u32) -> bool) -> Option<(u64, u32, u32)> {
        let (mut farthest, mut reach) = (NONE, 0.0);
        let mut point = self.triangles[index as usize].waiting;
        while point != NONE {
            if eligible(point) {
                let distance = self.distance(point, index, reach);
                if distance > reach || (distance == reach && (farthest == NONE || self.cloud.precedes(point, farthest)))
                {
                    (farthest, reach) = (point, distance);
                }
            }
            point = self.links[point as usize];
        }
        (farthest != NONE).then_some((reach.to_bits(), index, farthest))
    }

    /// Visits the points that are more than `floor` world metres outside. `visit` takes a point and its distance, and
    /// returns the floor for the rest.
    pub(super) fn visit_outliers(&mut self, mut floor: f64, mut visit: impl FnMut(u32, f64) -> f64) {
        for index in 0..self.triangles.len() {
            let mut point = self.triangles[index].waiting;
            while point != NONE {
                let distance = self.distance(point, index as u32, floor);
                if distance > floor {
                    floor = visit(point, distance);
                }
                point = self.links[point as usize];
            }
        }
    }

    /// The distance from the surface to a point in front of triangle `start`, or any value below `floor` if it is
    /// less than that. A height over one plane will not do: beside a sharp edge it is far too small.
    fn distance(&mut self, point: u32, start: u32, floor: f64) -> f64 {
        let (cloud, position) = (self.cloud, self.cloud.world(point));
        let mut nearest = f64::INFINITY;
        self.find_visible(point, start, |triangle| {
            let corners = triangle.corners.map(|corner| cloud.world(corner));
            nearest = nearest.min(nearest_on_triangle(position, corners).distance(position));
            nearest >= floor
        });
        nearest
    }

    /// Gathers in `visible` the triangles that a point is in front of, for as long as `go_on` agrees.
    #[inline]
    fn find_visible(&mut self, point: u32, start: u32, mut go_on: impl FnMut(&Triangle) -> bool) {
        let cell = self.cloud.cell(point);
        self.searches += 1;
        self.triangles[start as usize].seen = self.searches;
        self.visible.clear();
        self.visible.push(start);
        let mut next = 0;
        while let Some(&index) = self.visible.get(next)
            && go_on(&self.triangles[index as usize])
        {
            for neighbour in self.triangles[index as usize].neighbours {
                let triangle = &mut self.triangles[neighbour as usize];
                if triangle.seen != self.searches && triangle.plane.height(cell) > 0.0 {
                    triangle.seen = self.searches;
                    self.visible.push(neighbour);
                }
            }
            next += 1;
        }
    }

    /// Replaces all that a point in front of triangle `start` sees by a cone from it to the horizon.
    fn add(&mut self, peak: u32, start: u32) {
        self.find_visible(peak, start, |_| true);
        let visible = std::mem::take(&mut self.visible);
        let cone = self.triangles.len();
        for &index in &visible {
            let Triangle { corners: [a, b, c], neighbours, .. } = self.triangles[index as usize];
            for ((from, to), beyond) in [(a, b), (b, c), (c, a)].into_iter().zip(neighbours) {
                let new = self.triangles.len() as u32;
                let kept = &mut self.triangles[beyond as usize];
                if kept.seen != self.searches {
                    kept.neighbours[kept.edge_from(to)] = new;
                    self.links[from as usize] = new;
                    self.push([from, to, peak], [beyond, NONE, NONE]);
                }
            }
        }
        for index in cone..self.triangles.len() {
            let following = self.links[self.triangles[index].corners[1] as usize];
            self.triangles[index].neighbours[1] = following;
            self.triangles[following as usize].neighbours[2] = index as u32;
        }
        for &index in &visible {
            let triangle = &mut self.triangles[index as usize];
            triangle.buried = true;
            let mut point = std::mem::replace(&mut triangle.waiting, NONE);
            while point != NONE {
                let next = self.links[point as usize];
                if point != peak {
                    self.assign(point, cone);
                }
                point = next;
            }
        }
        self.live -= visible.len();
        self.visible = visible;
    }

    #[inline]
    fn push(&mut self, corners: [u32; 3], neighbours: [u32; 3]) {
        let [a, b, c] = corners;
        self.live += 1;
        self.triangles.push(Triangle {
            plane: Plane::through([self.cloud.cell(a), self.cloud.cell(b), self.cloud.cell(c)]),
            corners,
            neighbours,
            waiting: NONE,
            peak: NONE,
            peak_height: 0.0,
            seen: 0,
            buried: false,
        });
    }

    /// Lets a point wait at the first triangle from `first` on that it is in front of. If there is none, it is inside.
    #[inline]
    fn assign(&mut self, point: u32, first: usize) {
        let cell = self.cloud.cell(point);
        for triangle in &mut self.triangles[first..] {
            let height = triangle.plane.height(cell);
            if height > 0.0 {
                self.links[point as usize] = std::mem::replace(&mut triangle.waiting, point);
                if height >= triangle.peak_height
                    && (height > triangle.peak_height || self.cloud.precedes(point, triangle.peak))
                {
                    (triangle.peak, triangle.peak_height) = (point, height);
                }
                return;
            }
        }
    }
}

impl Triangle {
    /// The edge that starts at one of its corners.
    #[inline]
    pub(super) fn edge_from(&self, corner: u32) -> usize {
        usize::from(self.corners[1] == corner) + 2 * usize::from(self.corners[2] == corner)
    }
}
