//! How far a cooked surface is from the meshes that the game draws.

use glam::Vec3;
use hullpack::{Body, Filter, World};

use super::drawing::Surface;
use super::surfaces::Mesh;

/// A triangle that is this near to the source at its corners, its edges and its middle, in metres, is not divided.
const ON_SOURCE: f32 = 0.002;
/// Any distance beyond this, in metres, looks the same.
const FARTHEST: f32 = 1.0;
/// How many samples span a shape, and one of its triangles at most.
const ACROSS_SHAPE: f32 = 32.0;
const ACROSS_TRIANGLE: u32 = 16;

/// Divides the faces of a surface, and gives each vertex its distance from the `source` where the surface is first used.
///
/// A hull's corners lie on its mesh, and its error is in the middle of its faces, so the corners alone would show nothing.
pub(super) fn measure(faces: &Mesh, Surface { shape, body, place }: &Surface, source: &World) -> Mesh {
    // A neighbour's mesh must not hide a body's error. One whose meshes are not named after it takes any.
    let is_own =
        |other: &Body| other.name().strip_prefix(body).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    let filter = if source.find_body(body).is_some() || source.bodies().any(is_own) {
        Filter::new().matching(&is_own)
    } else {
        Filter::new()
    };
    let distance =
        |point| source.distance(place.transform_point3(point), FARTHEST, &filter).map_or(FARTHEST, |hit| hit.distance);
    let spacing = shape.bounds().size().length() / ACROSS_SHAPE;

    let at_vertices = faces.vertices.iter().copied().map(distance).collect();
    let mut mesh = Mesh { vertices: faces.vertices.clone(), distances: at_vertices, ..Mesh::default() };
    for corners in faces.indices.as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|at| faces.vertices[at as usize]);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let rows = ((longest / spacing).ceil() as u32).min(ACROSS_TRIANGLE);
        let between = [a.midpoint(b), b.midpoint(c), c.midpoint(a), (a + b + c) / 3.0].into_iter().map(distance);
        if rows < 2 || corners.iter().map(|&at| mesh.distances[at as usize]).chain(between).all(|it| it < ON_SOURCE) {
            mesh.indices.extend(corners);
        } else {
            divide(&mut mesh, [a, b, c], rows);
            mesh.distances.extend(mesh.vertices[mesh.distances.len()..].iter().copied().map(distance));
        }
    }
    // The page multiplies by the scale of each instance.
    let scale = libm::cbrtf(place.matrix3.determinant().abs());
    mesh.distances.iter_mut().for_each(|distance| *distance /= scale);
    mesh.patches = vec![(mesh.indices.len(), None)];
    mesh
}

/// Adds a triangle as `rows` rows of smaller ones, from its first corner to the opposite edge.
fn divide(mesh: &mut Mesh, [a, b, c]: [Vec3; 3], rows: u32) {
    let first = mesh.vertices.len() as u32;
    let index = |row: u32, column: u32| first + row * (row + 1) / 2 + column;
    for (row, column) in (0..=rows).flat_map(|row| (0..=row).map(move |column| (row, column))) {
        mesh.vertices.push(a + ((b - a) * row as f32 + (c - b) * column as f32) / rows as f32);
        if row < rows {
            mesh.indices.extend([index(row, column), index(row + 1, column), index(row + 1, column + 1)]);
        }
        if row < rows && column < row {
            mesh.indices.extend([index(row, column), index(row + 1, column + 1), index(row, column + 1)]);
        }
    }
}
