//! Shapes as plain arrays, from which an engine builds its own. They last as long as the shape's handle.

use std::collections::HashMap;

use hullpack::payload::PlainGeometry;
use hullpack::{Shape, ShapeKind};
use hullpack_inspect::Tessellation;

use crate::handle::{Handle, HpShape};
use crate::memory::{Output, growing};
use crate::status::{HpStatus, guard};
use crate::values::{HP_NONE, HpVec3};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpTriangles {
    pub size: u32,
    pub vertices: *const HpVec3,
    pub vertex_count: usize,
    /// Three for each triangle, counter-clockwise from outside.
    pub indices: *const u32,
    /// For each triangle, an index into the list of hp_shape_materials, or HP_NONE.
    pub materials: *const u32,
    pub triangle_count: usize,
}

/// A grid that is centred on the origin. Each cell is split along its diagonal from the least X and Z.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpHeights {
    pub size: u32,
    /// Rows along +Z, each along +X. NaN removes the triangles that touch the sample.
    pub heights: *const f32,
    pub samples_x: usize,
    pub samples_z: usize,
    /// Its full extent.
    pub size_x: f32,
    pub size_z: f32,
}
growing!(HpTriangles through triangle_count, HpHeights through size_z);

pub(crate) struct Triangles {
    vertices: Vec<HpVec3>,
    corners: Vec<[u32; 3]>,
    materials: Vec<u32>,
}

pub(crate) struct Heights {
    samples: [usize; 2],
    size: [f32; 2],
    heights: Vec<f32>,
}

impl Triangles {
    fn of(shape: &Shape) -> Self {
        let slots = shape.materials().zip(0..).filter_map(|(material, slot)| Some((material?.name.as_str(), slot)));
        let (slots, surface) = (HashMap::<_, _>::from_iter(slots), Tessellation::of(shape, 0.0));
        let (mut corners, mut materials) = (Vec::new(), Vec::new());
        for patch in surface.patches {
            corners.extend(patch.triangles);
            materials
                .resize(corners.len(), patch.material.and_then(|name| slots.get(name).copied()).unwrap_or(HP_NONE));
        }
        Self { vertices: surface.vertices.into_iter().map(HpVec3::from).collect(), corners, materials }
    }
}

impl Heights {
    fn of(shape: &Shape) -> Option<Self> {
        let PlainGeometry::HeightField { samples, size, heights, .. } = shape.plain_geometry()? else { return None };
        Some(Self { samples, size, heights })
    }
}

/// Gives a shape as triangles, in its own coordinates. A mesh, a height field and a hull are exact, and the vertices of
/// a hull are its points. A round primitive has 32 edges to a circle. A plane and a compound are errors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_shape_triangles(shape: HpShape, triangles: *mut HpTriangles) -> HpStatus {
    guard(|| {
        let (held, output) = (shape.get()?, Output::one(triangles)?);
        if let kind @ (ShapeKind::Plane | ShapeKind::Compound) = held.shape.kind() {
            let remedy = "see hp_shape_describe and hp_shape_parts";
            return Err(HpStatus::InvalidArgument.because(format_args!("a {kind} has no triangles; {remedy}")));
        }
        let Triangles { vertices, corners, materials } = held.triangles.get_or_init(|| Triangles::of(&held.shape));
        output.give(HpTriangles {
            size: 0,
            vertices: vertices.as_ptr(),
            vertex_count: vertices.len(),
            indices: corners.as_flattened().as_ptr(),
            materials: materials.as_ptr(),
            triangle_count: corners.len(),
        })
    })
}

/// Gives the samples of a height field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_shape_heights(shape: HpShape, heights: *mut HpHeights) -> HpStatus {
    guard(|| {
        let (held, output) = (shape.get()?, Output::one(heights)?);
        let Some(field) = held.heights.get_or_init(|| Heights::of(&held.shape)) else {
            return Err(HpStatus::InvalidArgument.because(format_args!("a {} has no heights", held.shape.kind())));
        };
        let ([samples_x, samples_z], [size_x, size_z]) = (field.samples, field.size);
        output.give(HpHeights { size: 0, heights: field.heights.as_ptr(), samples_x, samples_z, size_x, size_z })
    })
}
