//! The limits that the cooker enforces on input and the runtime enforces on packs and commits.

/// The most triangles in one mesh or height field. Their indices must fit the 26 bits of a quad's tag.
pub const MAX_TRIANGLES: usize = 50_000_000;
/// The most nodes or instances in a source, and so the most bodies in a pack.
pub const MAX_INSTANCES: usize = 5_000_000;
/// The most levels of nodes, or of compounds, inside one another.
pub const MAX_NESTING: usize = 4096;
/// The largest magnitude of a scale component.
pub const MAX_SCALE: f64 = 1e6;
/// The smallest magnitude of a scale component. The cooker bakes smaller ones into the geometry.
pub const MIN_SCALE: f64 = 1e-6;
/// The largest magnitude of a coordinate, in metres.
pub const MAX_COORDINATE: f64 = 1e7;
/// The highest point limit that a hull can be given.
pub const MAX_HULL_POINTS: usize = 4096;
/// The most layers in a pack or a world.
pub const MAX_LAYERS: usize = 32;
/// The bits of a [`SubShapeId`](crate::SubShapeId), which all levels of a shape share.
pub const SUB_SHAPE_BITS: u32 = 32;
/// The most limits that one joint may have.
pub const MAX_LIMITS: usize = 16;
/// The most drives that one joint may have.
pub const MAX_DRIVES: usize = 12;
/// The most joints that one source may have.
pub const MAX_JOINTS: usize = 1_000_000;
