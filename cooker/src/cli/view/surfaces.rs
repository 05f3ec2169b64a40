//! The triangles and edges of shapes, for the page. It asks only for those that it does not have.

use axum::body::Bytes;
use glam::Vec3;
use hullpack::{Bounds, Shape, ShapeKind};
use hullpack_inspect::Tessellation;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::bundle::{Bundle, Span};
use super::feed::Feed;
use super::{Refusal, deviation};
use crate::cli::read::palette::Color;

#[derive(Deserialize)]
pub(super) struct Request {
    form: Form,
    keys: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    Faces,
    /// The edges that a sliding body can bump into, as lines.
    Edges,
    /// Faces that are divided finely enough to show their distance from the source.
    Measured,
    /// The faces of the source.
    Ghost,
}

/// Triangles or lines.
#[derive(Default)]
pub(super) struct Mesh {
    pub(super) vertices: Vec<Vec3>,
    pub(super) indices: Vec<u32>,
    /// For each run of indices, its length and the colour of its material.
    pub(super) patches: Vec<(usize, Option<u32>)>,
    /// One for each vertex, or none.
    pub(super) distances: Vec<f32>,
}

#[derive(Serialize)]
struct Record<'a> {
    key: &'a str,
    bounds: [[f32; 3]; 2],
    vertices: Span,
    indices: Span,
    distances: Span,
    patches: &'a [(usize, Option<u32>)],
}

/// A key that a newer save has dropped gets no answer. The page is about to hear of that save.
pub(super) fn answer(feed: &Feed, Request { form, keys }: Request) -> Result<Bytes, Refusal> {
    let level = if let Form::Ghost = form { feed.ghost() } else { feed.level() }?;
    let ghost = matches!(form, Form::Measured).then(|| feed.ghost()).transpose()?;
    let source = ghost.as_ref().map(|ghost| ghost.world()).transpose()?;
    let (source, drawing) = (source.as_deref(), &level.drawing);
    let make = |key: &String| {
        let surface = drawing.surfaces.get(key)?;
        Some(match (form, source) {
            (Form::Edges, _) => edges(&surface.shape),
            (_, Some(source)) => deviation::measure(&faces(&surface.shape, drawing.plane_reach), surface, source),
            (_, None) => faces(&surface.shape, drawing.plane_reach),
        })
    };
    let (meshes, mut bundle): (Vec<_>, _) = (keys.par_iter().map(make).collect(), Bundle::default());
    let mut records = Vec::new();
    for (key, mesh) in keys.iter().zip(&meshes).filter_map(|(key, mesh)| Some((key, mesh.as_ref()?))) {
        let Bounds { min, max } = Bounds::around(mesh.vertices.iter().copied());
        let (vertices, indices, distances) =
            (bundle.add(&mesh.vertices), bundle.add(&mesh.indices), bundle.add(&mesh.distances));
        records.push(Record {
            key,
            bounds: [min.into(), max.into()],
            vertices,
            indices,
            distances,
            patches: &mesh.patches,
        });
    }
    Ok(bundle.finish(&records))
}

fn faces(shape: &Shape, plane_reach: f32) -> Mesh {
    let Tessellation { vertices, patches, .. } = Tessellation::of(shape, plane_reach);
    let color = |material: Option<&str>| material.map(|name| Color::of_name(name).0);
    Mesh {
        vertices,
        indices: patches.iter().flat_map(|patch| patch.triangles.as_flattened()).copied().collect(),
        patches: patches.iter().map(|patch| (3 * patch.triangles.len(), color(patch.material))).collect(),
        distances: Vec::new(),
    }
}

fn edges(shape: &Shape) -> Mesh {
    let (mut vertices, mut seen) = (Vec::new(), FxHashSet::default());
    let mut add = |ends: [Vec3; 2]| {
        if seen.insert(name_of(ends)) {
            vertices.extend(ends);
        }
    };
    if shape.triangle_count() > 0 {
        shape.triangles_in(Bounds::EVERYTHING, |triangle| {
            let real = (0..3).filter(|edge| triangle.real_edges >> edge & 1 != 0);
            real.for_each(|edge| add([edge, (edge + 1) % 3].map(|corner| triangle.corners[corner])));
        });
    } else {
        // The facets of a round shape are only how it is drawn.
        let least_bend = if shape.kind() == ShapeKind::Hull { 1_f32 } else { 30.0 };
        creases(&faces(shape, 0.0), libm::cosf(least_bend.to_radians())).into_iter().for_each(add);
    }
    Mesh {
        indices: (0..vertices.len() as u32).collect(),
        patches: vec![(vertices.len(), None)],
        vertices,
        ..Mesh::default()
    }
}

/// The edges at which the cosine between two faces is below a limit.
fn creases(mesh: &Mesh, limit: f32) -> Vec<[Vec3; 2]> {
    let (mut normals, mut creases) = (FxHashMap::default(), Vec::new());
    for [a, b, c] in mesh.indices.as_chunks().0.iter().map(|corners| corners.map(|at| mesh.vertices[at as usize])) {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
        let is_crease =
            |&ends: &[Vec3; 2]| normals.insert(name_of(ends), normal).is_some_and(|other| other.dot(normal) < limit);
        creases.extend([[a, b], [b, c], [c, a]].into_iter().filter(is_crease));
    }
    creases
}

/// The same for both directions of an edge.
fn name_of(ends: [Vec3; 2]) -> [[u32; 3]; 2] {
    let [a, b] = ends.map(|end| (end + 0.0).to_array().map(f32::to_bits));
    [a.min(b), a.max(b)]
}
