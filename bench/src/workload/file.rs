//! A glTF level, flattened into one mesh.

use std::path::Path;

use anyhow::{Result, ensure};
use hullpack::glam::{DAffine3, Vec3};
use hullpack::{Bounds, Pack, Shape};
use hullpack_cooker::TriangleMesh;

use super::weld;
use crate::engine::ours;

/// Every placed triangle of a file, in source order, whatever its marks say.
///
/// The result is welded, because the peers need shared vertices to find a mesh's edges and to store it compactly.
pub fn flatten(path: &Path) -> Result<TriangleMesh> {
    let cooked = ours::COOKER.clone().ignore_marks(true).cook_file(path)?;
    let pack = Pack::from_bytes(cooked.to_bytes(), &ours::trust())?;
    let mut triangles = Vec::new();
    for placement in pack.placements()? {
        gather(placement.shape, placement.transform.to_affine(), &mut triangles);
    }
    ensure!(!triangles.is_empty(), "{} places no triangles", path.display());
    Ok(weld(triangles))
}

/// Adds the triangles of a placed mesh.
pub fn gather(shape: &Shape, placement: DAffine3, placed: &mut Vec<[Vec3; 3]>) {
    let mut triangles = Vec::new();
    shape.triangles_in(Bounds::EVERYTHING, |triangle| triangles.push(*triangle));
    triangles.sort_by_key(|triangle| triangle.index);
    let mirrored = placement.matrix3.determinant() < 0.0;
    placed.extend(triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.corners.map(|corner| placement.transform_point3(corner.as_dvec3()).as_vec3());
        if mirrored { [a, c, b] } else { [a, b, c] }
    }));
}
