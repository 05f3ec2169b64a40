//! How a physics engine adds its own cooked form of each hull, mesh and height field to a pack.

use glam::Vec3;

use crate::ShapeKind;
use crate::format::FormatError;
use crate::format::artifact::{Artifact, PayloadTag};
use crate::format::payload::height_field::{HeightField, Lattice};
use crate::format::payload::hull::Hull;
use crate::format::payload::mesh::{Mesh, Version, best_payload};

/// Cooks geometry into an engine's own bytes, which a pack then holds beside the portable ones.
pub trait PayloadCooker: Send + Sync {
    /// Names the engine, its layout and its platform. Results are cached by it, so it must change whenever they would.
    fn tag(&self) -> PayloadTag;

    /// The same geometry must give the same bytes. An error says why the engine cannot hold it, and what to change.
    fn cook(&self, geometry: &PlainGeometry) -> Result<Vec<u8>, String>;
}

/// What a pack holds of one shape, as plain values in its own coordinates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PlainGeometry {
    /// A convex hull.
    #[non_exhaustive]
    Hull {
        /// Its vertices.
        points: Vec<Vec3>,
        /// The radius by which contacts may round its corners.
        convex_radius: f32,
    },
    /// A triangle mesh. Both sides of a triangle collide.
    #[non_exhaustive]
    Mesh {
        /// Each triangle's index in the source, by which contacts must name it, and its corners.
        triangles: Vec<(u32, [Vec3; 3])>,
    },
    /// A grid of heights, centred on the origin. The cell at `(x, z)` has the triangles `2 * (z * (samples[0] - 1) + x)`
    /// and the next. They share its diagonal from the least X and Z, and the first is on the side of +Z.
    #[non_exhaustive]
    HeightField {
        /// How many there are along X and along Z.
        samples: [usize; 2],
        /// Its full extent along X and along Z.
        size: [f32; 2],
        /// Rows along +Z, each along +X. NaN removes the triangles that touch the sample.
        heights: Vec<f32>,
    },
}

impl PlainGeometry {
    /// The geometry of a sound artifact. Primitives and compounds have none, since an engine makes those without cooking.
    #[doc(hidden)]
    pub fn of(artifact: &[u8]) -> Result<Option<Self>, FormatError> {
        let artifact = Artifact::read(artifact)?;
        let Some(kind) = artifact.summary()?.map(|summary| summary.kind) else { return Ok(None) };
        let Some((version, payload)) = best_payload(&artifact, kind)? else { return Ok(None) };
        Self::of_payload(kind, version, payload)
    }

    #[doc(hidden)]
    pub fn of_payload(kind: ShapeKind, version: Version, payload: &[u8]) -> Result<Option<Self>, FormatError> {
        Ok(Some(match kind {
            ShapeKind::Hull => {
                let hull = Hull::read(payload, false)?;
                Self::Hull { points: hull.points().collect(), convex_radius: hull.convex_radius() }
            }
            ShapeKind::Mesh => Self::Mesh { triangles: Mesh::read(version, payload)?.triangles() },
            ShapeKind::HeightField => {
                let field = HeightField::read(payload)?;
                let samples @ [columns, rows] = field.lattice.samples;
                let heights = (0..columns * rows).map(|sample| field.height(sample)).collect();
                Self::HeightField { samples, size: field.lattice.size.into(), heights }
            }
            _ => return Ok(None),
        }))
    }

    /// Its triangles, each with its index in the source, for an engine that has only meshes. A hull has none.
    pub fn triangles(&self) -> Vec<(u32, [Vec3; 3])> {
        match self {
            Self::Hull { .. } => Vec::new(),
            Self::Mesh { triangles } => triangles.clone(),
            Self::HeightField { samples, size, heights } => {
                let (lattice, cells) = (Lattice { samples: *samples, size: (*size).into() }, samples[0] - 1);
                let triangle = |index: usize| {
                    let corners = lattice.triangle([index / 2 % cells, index / 2 / cells], index % 2, |at| heights[at]);
                    Some((index as u32, corners?))
                };
                (0..2 * lattice.cell_count()).filter_map(triangle).collect()
            }
        }
    }
}
