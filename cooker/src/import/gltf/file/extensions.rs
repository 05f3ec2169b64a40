//! The names of extensions, and which of them a file may require.

use super::{draco, instancing, json, meshopt};

pub(crate) const KHR_BODY: &str = "KHR_physics_rigid_bodies";
pub(crate) const KHR_SHAPES: &str = "KHR_implicit_shapes";
pub(crate) const OMI_BODY: &str = "OMI_physics_body";
pub(crate) const OMI_SHAPE: &str = "OMI_physics_shape";
pub(crate) const OMI_COLLIDER: &str = "OMI_collider";
pub(crate) const OMI_JOINT: &str = "OMI_physics_joint";

/// Extensions that begin like this only change how things look.
const RENDER_ONLY: [&str; 6] =
    ["KHR_materials_", "KHR_texture_", "KHR_lights_", "EXT_texture_", "EXT_lights_", "MSFT_texture_"];

/// Whether a node has one of the extensions that say what collides.
pub(crate) fn has_physics(node: &json::Node) -> bool {
    [KHR_BODY, OMI_BODY, OMI_SHAPE, OMI_COLLIDER].iter().any(|&name| node.extensions.contains_key(name))
}

pub(super) fn is_supported(extension: &str) -> bool {
    RENDER_ONLY.iter().any(|prefix| extension.starts_with(prefix))
        || ["KHR_mesh_quantization", draco::EXTENSION, instancing::EXTENSION].contains(&extension)
        || meshopt::EXTENSIONS.contains(&extension)
        || [KHR_BODY, KHR_SHAPES, OMI_BODY, OMI_SHAPE, OMI_COLLIDER, OMI_JOINT].contains(&extension)
}
