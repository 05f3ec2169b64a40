//! Shapes as triangles.

use std::collections::BTreeMap;

use glam::Vec3;
use hullpack::{Bounds, Hull, Primitive, Shape};
use hullpack_schema::{SubShapePath, tessellate};
use rustc_hash::FxHashMap;

/// The edges around each circle of a round shape.
const SEGMENTS: u32 = 32;

/// A shape as triangles that face outward. Meshes, height fields and hulls are exact, and circles have 32 edges.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tessellation<'a> {
    /// In the shape's own coordinates.
    pub vertices: Vec<Vec3>,
    /// One for each material that has a triangle.
    pub patches: Vec<Patch<'a>>,
}

/// The triangles of one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Patch<'a> {
    /// The material's name, if the triangles have one.
    pub material: Option<&'a str>,
    /// Indices of vertices, counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl<'a> Tessellation<'a> {
    /// Tessellates a shape. A plane is cut off `plane_reach` metres from its origin.
    ///
    /// A compound gives nothing. Draw each of its parts under the part's transform, so that shared shapes are made once.
    pub fn of(shape: &'a Shape, plane_reach: f32) -> Self {
        let (vertices, triangles) = match (shape.as_primitive(), shape.as_hull(false)) {
            (Some(&Primitive::Plane { normal }), _) => square(normal.normalize(), plane_reach),
            (Some(primitive), _) => {
                let surface = tessellate(primitive, SEGMENTS);
                (surface.vertices, surface.triangles)
            }
            (None, Some(hull)) => (hull.points().collect(), fans(&hull)),
            (None, None) => return Self::of_triangles(shape),
        };
        let material = shape.materials().next().flatten().map(|material| material.name.as_str());
        let patch = (!triangles.is_empty()).then_some(Patch { material, triangles });
        Self { vertices, patches: patch.into_iter().collect() }
    }

    /// Keeps the source's order within each material, and with it the triangle indices of most glTF meshes.
    fn of_triangles(shape: &'a Shape) -> Self {
        let mut triangles = Vec::new();
        shape.triangles_in(Bounds::EVERYTHING, |triangle| triangles.push(*triangle));
        triangles.sort_unstable_by_key(|triangle| triangle.index);

        let mut surface = Self::default();
        let (mut vertices, mut patches) = (FxHashMap::default(), BTreeMap::new());
        for triangle in triangles {
            let corners = triangle.corners.map(|corner| {
                *vertices.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                    surface.vertices.push(corner);
                    surface.vertices.len() as u32 - 1
                })
            });
            let id = SubShapePath::default().push(triangle.index, shape.triangle_count()).id();
            let material = shape.resolve(id).and_then(|leaf| Some(leaf.material?.name.as_str()));
            let patch = *patches.entry(material).or_insert_with(|| {
                surface.patches.push(Patch { material, triangles: Vec::new() });
                surface.patches.len() - 1
            });
            surface.patches[patch].triangles.push(corners);
        }
        surface
    }
}

fn square(normal: Vec3, reach: f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let across = normal.any_orthonormal_vector() * reach;
    let along = normal.cross(across);
    (vec![across + along, along - across, -across - along, across - along], vec![[0, 1, 2], [0, 2, 3]])
}

fn fans(hull: &Hull<'_>) -> Vec<[u32; 3]> {
    let fan = |face| {
        let corners: Vec<_> = hull.face(face).map(|corner| corner as u32).collect();
        (2..corners.len()).map(move |last| [corners[0], corners[last - 1], corners[last]])
    };
    (0..hull.planes().len()).flat_map(fan).collect()
}
