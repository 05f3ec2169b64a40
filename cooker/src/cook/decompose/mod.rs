//! Convex decomposition. `docs/convex.md` says what it promises.

use glam::DVec3;

use super::{Cooked, hull};
use crate::{DecompositionSettings, TriangleMesh};

/// Part of the cook key. It changes whenever the same input would give other bytes.
pub(crate) const VERSION: u32 = 1;

/// Cooks one hull for each piece of a mesh. So far the whole mesh is one piece.
pub(crate) fn cook(mesh: &TriangleMesh, settings: &DecompositionSettings, world_scale: DVec3) -> Cooked {
    let points: Vec<_> = mesh.triangles.as_flattened().iter().map(|&corner| mesh.vertices[corner as usize]).collect();
    hull::cook(&points, &settings.hull, world_scale)
}
