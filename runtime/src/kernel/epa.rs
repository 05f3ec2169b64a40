//! How deeply two convex cores overlap, by expanding a polytope inside their difference (van den Bergen).

use arrayvec::ArrayVec;
use glam::DVec3;

use super::gjk::{Gap, Nearest, PRECISION, Simplex, Vertex, area_normal};

/// Flat-faced shapes need a dozen or two. Curved ones that are nearly concentric use them all.
const MAX_VERTICES: usize = 128;
const MAX_FACES: usize = 2 * MAX_VERTICES;

#[derive(Clone, Copy)]
struct Face {
    corners: [u8; 3],
    normal: DVec3,
    /// From the origin, which may be a rounding error outside.
    distance: f64,
}

/// The shortest way out for cores that meet, starting from the simplex that showed they do.
///
/// Even if the polytope fills up first, moving the probe by the depth along the normal parts them.
pub(super) fn penetration(support: &impl Fn(DVec3) -> Vertex, mut simplex: Simplex, touching: DVec3) -> Gap {
    if let Err(normal) = inflate(support, &mut simplex) {
        return Gap { distance: -support(normal).at.dot(normal), normal, point: touching };
    }
    let mut vertices: ArrayVec<Vertex, MAX_VERTICES> = simplex.into_iter().collect();
    let base = area_normal([0, 1, 2].map(|index| vertices[index].at));
    if base.dot(vertices[3].at - vertices[0].at) > 0.0 {
        vertices.swap(0, 1);
    }
    let tetrahedron = [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]];
    let mut faces: ArrayVec<_, MAX_FACES> = tetrahedron.into_iter().filter_map(|at| face(&vertices, at)).collect();

    let mut gap = Gap { distance: f64::NEG_INFINITY, normal: DVec3::Y, point: touching };
    while let Some(&nearest) = faces.iter().min_by(|a, b| a.distance.total_cmp(&b.distance)) {
        let vertex = support(nearest.normal);
        let depth = vertex.at.dot(nearest.normal);
        if -depth > gap.distance {
            (gap.distance, gap.normal) = (-depth, nearest.normal);
        }
        let is_settled = -gap.distance - nearest.distance <= 10.0 * PRECISION;
        if is_settled || vertices.try_push(vertex).is_err() || expand(&vertices, &mut faces).is_none() {
            break;
        }
    }
    // Where a curved side has used up the polytope, a face that was never the nearest may still have the best way out.
    for face in
        faces.iter().filter(|face| face.distance < -gap.distance - 10.0 * PRECISION).collect::<ArrayVec<_, MAX_FACES>>()
    {
        let depth = support(face.normal).at.dot(face.normal);
        if -depth > gap.distance {
            (gap.distance, gap.normal) = (-depth, face.normal);
        }
    }
    // A flat side of the difference is split into several faces, and only one of them holds the way out.
    let exit = gap.normal * -gap.distance;
    let around_exit = |index: u8| Vertex { at: vertices[usize::from(index)].at - exit, ..vertices[usize::from(index)] };
    let facing = faces.iter().filter(|face| face.normal.dot(gap.normal) > 0.9);
    let candidates = facing.map(|face| {
        let corners = face.corners.map(around_exit);
        let nearest = Nearest::on(&corners);
        (nearest.at.length_squared(), nearest.on_obstacle(&corners))
    });
    Gap { point: candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(touching, |(_, point)| point), ..gap }
}

/// Grows a simplex into a tetrahedron, or finds a normal along which the difference has no thickness.
fn inflate(support: &impl Fn(DVec3) -> Vertex, simplex: &mut Simplex) -> Result<(), DVec3> {
    loop {
        let across = match **simplex {
            [_] => DVec3::AXES,
            [a, b] => {
                let (u, v) = (b.at - a.at).normalize_or(DVec3::X).any_orthonormal_pair();
                [v, u, v]
            }
            [a, b, c] => [area_normal([a.at, b.at, c.at]).normalize_or(DVec3::Y); 3],
            _ => return Ok(()),
        };
        let directions = across[..4 - simplex.len()].iter().flat_map(|&direction| [direction, -direction]);
        let rise = |direction| {
            let vertex = support(direction);
            (direction.dot(vertex.at - simplex[0].at), vertex)
        };
        match directions.map(rise).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((height, vertex)) if height > PRECISION => simplex.push(vertex),
            _ => return Err(across[1]),
        }
    }
}

fn face(vertices: &[Vertex], corners: [u8; 3]) -> Option<Face> {
    let points = corners.map(|index| vertices[usize::from(index)].at);
    let normal = area_normal(points).try_normalize()?;
    Some(Face { corners, normal, distance: normal.dot(points[0]) })
}

/// Replaces the faces that the last vertex sees by a fan around it. `None` if there is no room or no progress.
fn expand(vertices: &[Vertex], faces: &mut ArrayVec<Face, MAX_FACES>) -> Option<()> {
    let apex = vertices.len() - 1;
    let is_seen = |face: &Face| face.normal.dot(vertices[apex].at) - face.distance > 0.1 * PRECISION;
    let mut horizon = ArrayVec::<[u8; 2], MAX_FACES>::new();
    for &Face { corners: [a, b, c], .. } in faces.iter().filter(|face| is_seen(face)) {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            match horizon.iter().position(|&edge| edge == [to, from]) {
                Some(shared) => _ = horizon.swap_remove(shared),
                None => horizon.try_push([from, to]).ok()?,
            }
        }
    }
    faces.retain(|face| !is_seen(face));
    for &[from, to] in &horizon {
        faces.try_push(face(vertices, [from, to, apex as u8])?).ok()?;
    }
    (!horizon.is_empty()).then_some(())
}
