//! Small meshes, from which levels are put together. The closed ones span -1 to 1.

use std::f32::consts::{PI, TAU};

use hullpack::glam::{Vec2, Vec3};
use hullpack_cooker::TriangleMesh;

use super::Random;

/// A square of ground around the origin, with two triangles to a cell.
pub fn ground(cells: u32, side: f32, height: impl Fn(Vec2) -> f32) -> TriangleMesh {
    let row = cells + 1;
    let vertices = (0..row * row).map(|index| {
        let at = (Vec2::new((index % row) as f32, (index / row) as f32) / cells as f32 - 0.5) * side;
        Vec3::new(at.x, height(at), at.y)
    });
    let triangles = (0..cells * cells).map(|cell| cell / cells * row + cell % cells);
    let triangles = triangles.flat_map(|a| [[a, a + row, a + row + 1], [a, a + row + 1, a + 1]]);
    TriangleMesh::new(vertices, triangles.collect::<Vec<_>>())
}

/// 12 triangles.
pub fn cube() -> TriangleMesh {
    prism(&[Vec2::new(1.0, 1.0), Vec2::new(1.0, -1.0), Vec2::new(-1.0, -1.0), Vec2::new(-1.0, 1.0)])
}

/// 16 sides, 60 triangles.
pub fn pillar() -> TriangleMesh {
    prism(&circle(16))
}

/// A lumpy ball of 320 triangles.
pub fn rock(random: &mut Random) -> TriangleMesh {
    const SIDES: u32 = 16;
    const RINGS: u32 = 10;
    let mut vertices = Vec::new();
    for ring in 1..=RINGS {
        let (radius, depth) = libm::sincosf(PI * ring as f32 / (RINGS + 1) as f32);
        vertices.extend(circle(SIDES).iter().map(|at| Vec3::new(at.x * radius, -depth, at.y * radius)));
    }
    vertices.extend([Vec3::NEG_Y, Vec3::Y]);

    let (bottom, top, last_ring) = (RINGS * SIDES, RINGS * SIDES + 1, (RINGS - 1) * SIDES);
    let mut triangles: Vec<_> = (0..RINGS - 1).flat_map(|ring| band(ring * SIDES, SIDES)).collect();
    for (a, b) in around(SIDES) {
        triangles.extend([[bottom, b, a], [top, last_ring + a, last_ring + b]]);
    }
    TriangleMesh::new(vertices.into_iter().map(|vertex| vertex * random.between(0.85, 1.0)), triangles)
}

/// A convex outline in X and Z, counter-clockwise from above, drawn out along Y.
fn prism(outline: &[Vec2]) -> TriangleMesh {
    let sides = outline.len() as u32;
    let vertices = [-1.0, 1.0].into_iter().flat_map(|y| outline.iter().map(move |at| Vec3::new(at.x, y, at.y)));
    let caps = (1..sides - 1).flat_map(|a| [[0, a + 1, a], [sides, sides + a, sides + a + 1]]);
    TriangleMesh::new(vertices, band(0, sides).chain(caps).collect::<Vec<_>>())
}

fn circle(sides: u32) -> Vec<Vec2> {
    (0..sides).map(|side| libm::sincosf(TAU * side as f32 / sides as f32).into()).collect()
}

/// Joins the ring of vertices that begins at `first` to the ring after it.
fn band(first: u32, sides: u32) -> impl Iterator<Item = [u32; 3]> {
    let quads = around(sides).map(move |(a, b)| (first + a, first + b));
    quads.flat_map(move |(a, b)| [[a, b, b + sides], [a, b + sides, a + sides]])
}

fn around(sides: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..sides).map(move |side| (side, (side + 1) % sides))
}
