//! The reader of `.shapes.json`, and all that follows it.

use crate::pack::{cooker, use_cooked};
use crate::{Target, mutate};

/// `.shapes.json` files.
pub const SHAPES_JSON: Target = Target {
    name: "shapes_json",
    seeds: || SEEDS.into_iter().chain([JOINTS]).map(Vec::from).collect(),
    mutate: mutate::json,
    run: |bytes| use_cooked(cooker().cook_shapes_json(&String::from_utf8_lossy(bytes))),
};

pub(crate) const SEEDS: [&str; 5] = [
    include_str!("../seeds/compounds.shapes.json"),
    include_str!("../seeds/hulls.shapes.json"),
    include_str!("../seeds/primitives.shapes.json"),
    include_str!("../seeds/triangles.shapes.json"),
    include_str!("../seeds/prefabs.shapes.json"),
];

/// Joints, tunings, velocities and part layers.
pub(crate) const JOINTS: &str = include_str!("../seeds/joints.shapes.json");
