//! Queries as a game makes them: from where a player could stand, in no coherent order.

use anyhow::{Result, ensure};
use hullpack::glam::Vec3;
use hullpack_cooker::TriangleMesh;

use super::{Random, corners};

pub const CAPSULE_RADIUS: f32 = 0.3;
pub const CAPSULE_HALF_HEIGHT: f32 = 0.6;
pub const SPHERE_RADIUS: f32 = 0.5;

/// What is asked, and what number answers it.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// The distance to a ray's first hit.
    ClosestHit,
    /// Zero if a ray hits anything.
    AnyHit,
    /// How far an upright capsule gets.
    Sweep,
    /// The depth of the deepest of all a sphere's contacts.
    Overlap,
}

/// The answer to a query that hit nothing.
pub const MISS: f32 = f32::INFINITY;

/// Where a query starts and, unless it is an overlap, where it goes. The shim for Jolt shares this layout.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Query {
    pub origin: Vec3,
    /// Of unit length.
    pub direction: Vec3,
    pub length: f32,
}

/// Many queries of one kind.
pub struct Batch {
    pub question: Question,
    pub queries: Vec<Query>,
}

/// Deals out queries over the upward faces of a level.
pub struct Floors {
    /// Each floor triangle, with the sum of the weights up to it.
    triangles: Vec<(f64, [Vec3; 3])>,
}

impl Floors {
    const RAYS: usize = 100_000;
    const SHAPES: usize = 20_000;

    pub fn of(level: &TriangleMesh) -> Result<Self> {
        /// In m². One vast ground plane must not draw all the queries away from the detail.
        const GREATEST_WEIGHT: f32 = 4.0;
        let mut total = 0.0;
        let weigh = |[a, b, c]: [Vec3; 3]| {
            let area = (b - a).cross(c - a) / 2.0;
            (area.y > 0.7 * area.length()).then(|| {
                total += f64::from(area.length().min(GREATEST_WEIGHT));
                (total, [a, b, c])
            })
        };
        let triangles: Vec<_> = corners(level).filter_map(weigh).collect();
        ensure!(!triangles.is_empty(), "the level has no upward faces for queries to start from");
        Ok(Self { triangles })
    }

    /// Shots and lines of sight: 1 km, nearly level, from about eye height.
    pub fn long_rays(&self, question: Question) -> Batch {
        let queries = self.scatter((1.0, 2.0), 1000.0, |random| random.heading(-0.05, 0.05));
        Batch { question, queries: queries.take(Self::RAYS).collect() }
    }

    /// Ground checks: 2 m, straight down.
    pub fn probes(&self) -> Batch {
        let queries = self.scatter((0.2, 2.2), 2.0, |_| Vec3::NEG_Y);
        Batch { question: Question::ClosestHit, queries: queries.take(Self::RAYS).collect() }
    }

    /// Moves of a capsule, level or downhill, from just above a floor.
    pub fn sweeps(&self, length: f32, is_clear: impl Fn(Vec3) -> bool) -> Result<Batch> {
        let standing = CAPSULE_RADIUS + CAPSULE_HALF_HEIGHT;
        let tries = self.scatter((standing + 0.05, standing + 0.5), length, |random| random.heading(-0.3, 0.1));
        let clear = tries.take(20 * Self::SHAPES).filter(|query| is_clear(query.origin));
        let queries: Vec<_> = clear.take(Self::SHAPES).collect();
        ensure!(!queries.is_empty(), "the level has no room for a capsule");
        Ok(Batch { question: Question::Sweep, queries })
    }

    /// Spheres, of which about half touch the floor.
    pub fn overlaps(&self) -> Batch {
        let queries = self.scatter((0.0, 2.0 * SPHERE_RADIUS), 0.0, |_| Vec3::Y);
        Batch { question: Question::Overlap, queries: queries.take(2 * Self::SHAPES).collect() }
    }

    /// Points on the floors, without end.
    pub fn spots(&self) -> impl Iterator<Item = Vec3> {
        self.scatter((0.0, 0.0), 0.0, |_| Vec3::Y).map(|query| query.origin)
    }

    fn scatter(&self, heights: (f32, f32), length: f32, aim: fn(&mut Random) -> Vec3) -> impl Iterator<Item = Query> {
        let mut random = Random::new(2);
        std::iter::repeat_with(move || {
            let origin = self.spot(&mut random) + Vec3::Y * random.between(heights.0, heights.1);
            Query { origin, direction: aim(&mut random), length }
        })
    }

    fn spot(&self, random: &mut Random) -> Vec3 {
        let share = f64::from(random.between(0.0, 1.0)) * self.triangles[self.triangles.len() - 1].0;
        let (_, [a, b, c]) = self.triangles[self.triangles.partition_point(|(sum, _)| *sum < share)];
        a.lerp(b.lerp(c, random.between(0.0, 1.0)), random.between(0.0, 1.0).sqrt())
    }
}
