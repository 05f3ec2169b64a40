//! The JSON of the physics extensions. The dialects differ so little that they share these records.

use std::collections::BTreeSet;

use hullpack_schema::{Axes, Axis};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::import::gltf::file::json::Whole;

/// An index, which OMI writes as -1 when there is none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reference(pub(super) Option<usize>);

impl<'de> Deserialize<'de> for Reference {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = Option::<f64>::deserialize(deserializer)?.filter(|&number| number != -1.0);
        let whole = number.map(|number| Whole::deserialize(serde::de::value::F64Deserializer::new(number)));
        Ok(Self(whole.transpose()?.map(|whole| whole.0)))
    }
}

#[derive(Default, Deserialize)]
pub(super) struct Body {
    pub(super) motion: Option<Motion>,
    pub(super) collider: Option<Volume>,
    pub(super) trigger: Option<Volume>,
    /// Early OMI files have the motion's fields on the body itself.
    #[serde(flatten)]
    pub(super) flat_motion: Motion,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Motion {
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) is_kinematic: bool,
    pub(super) mass: Option<f32>,
    pub(super) center_of_mass: Vec<f32>,
    pub(super) inertia_diagonal: Vec<f32>,
    pub(super) inertia_orientation: Vec<f32>,
    pub(super) inertia_tensor: Vec<f32>,
    pub(super) linear_velocity: Vec<f32>,
    pub(super) angular_velocity: Vec<f32>,
    pub(super) gravity_factor: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Volume {
    pub(super) geometry: Option<Geometry>,
    pub(super) shape: Reference,
    pub(super) nodes: Vec<Whole>,
    pub(super) physics_material: Reference,
    pub(super) collision_filter: Reference,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Geometry {
    pub(super) shape: Reference,
    pub(super) mesh: Reference,
    pub(super) node: Reference,
    pub(super) convex_hull: bool,
}

/// How early OMI nodes name their shape.
#[derive(Deserialize)]
pub(super) struct Attachment {
    #[serde(default, alias = "collider")]
    pub(super) shape: Reference,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Shape {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) name: Option<String>,
    #[serde(default)]
    pub(super) is_trigger: bool,
}

/// The fields of every type of shape. They sit under the type's name, or in early OMI files beside it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Dimensions {
    pub(super) size: Option<[f32; 3]>,
    pub(super) radius: Option<f32>,
    pub(super) radius_top: Option<f32>,
    pub(super) radius_bottom: Option<f32>,
    pub(super) height: Option<f32>,
    pub(super) size_x: Option<f32>,
    pub(super) size_z: Option<f32>,
    pub(super) double_sided: bool,
    pub(super) mesh: Reference,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub(super) name: Option<String>,
    pub(super) static_friction: Option<f32>,
    pub(super) dynamic_friction: Option<f32>,
    pub(super) restitution: Option<f32>,
    pub(super) friction_combine: Option<String>,
    pub(super) restitution_combine: Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Filter {
    pub(super) name: Option<String>,
    pub(super) collision_systems: BTreeSet<String>,
    pub(super) collide_with_systems: Option<BTreeSet<String>>,
    pub(super) not_collide_with_systems: BTreeSet<String>,
}

impl Filter {
    /// Every system that it names.
    pub(super) fn systems(&self) -> impl Iterator<Item = &String> {
        let accepted = self.collide_with_systems.iter().flatten();
        self.collision_systems.iter().chain(accepted).chain(&self.not_collide_with_systems)
    }
}

/// The joint of a KHR node, which is read by itself so that a fault in it hides nothing else.
#[derive(Deserialize)]
pub(super) struct Jointed<'a> {
    #[serde(borrow)]
    pub(super) joint: Option<&'a RawValue>,
}

/// The joint of a node. Early OMI files have the last three fields in place of the others.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Link {
    pub(super) connected_node: Reference,
    pub(super) joint: Reference,
    pub(super) enable_collision: bool,
    pub(super) node_a: Reference,
    pub(super) node_b: Reference,
    pub(super) constraints: Option<Vec<Whole>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Joint {
    pub(super) limits: Vec<Limit>,
    pub(super) drives: Vec<Drive>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Limit {
    pub(super) linear_axes: AxisList,
    pub(super) angular_axes: AxisList,
    pub(super) min: Option<f64>,
    pub(super) max: Option<f64>,
    pub(super) stiffness: Option<f64>,
    pub(super) damping: Option<f64>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EarlyLimit {
    pub(super) linear_axes: AxisList,
    pub(super) angular_axes: AxisList,
    pub(super) lower_limit: f64,
    pub(super) upper_limit: f64,
    pub(super) stiffness: Option<f64>,
    pub(super) damping: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Drive {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) mode: Option<String>,
    pub(super) axis: AxisIndex,
    pub(super) max_force: Option<f64>,
    pub(super) position_target: Option<f64>,
    pub(super) velocity_target: Option<f64>,
    pub(super) stiffness: Option<f64>,
    pub(super) damping: Option<f64>,
}

#[derive(Deserialize)]
#[serde(try_from = "Whole")]
pub(super) struct AxisIndex(pub(super) Axis);

impl TryFrom<Whole> for AxisIndex {
    type Error = String;

    fn try_from(Whole(index): Whole) -> Result<Self, String> {
        Axis::ALL.get(index).copied().map(Self).ok_or_else(|| format!("an axis must be 0, 1 or 2, not {index}"))
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(from = "Vec<AxisIndex>")]
pub(super) struct AxisList(pub(super) Axes);

impl From<Vec<AxisIndex>> for AxisList {
    fn from(axes: Vec<AxisIndex>) -> Self {
        Self(axes.into_iter().map(|axis| axis.0).collect())
    }
}
