//! What the plan makes of each node.

use std::sync::Arc;

use hullpack_schema::Layer;

use super::Rank;
use super::joints::PlannedJoint;
use super::physics::{BodyMotion, NodePhysics, Source};
use crate::import::settings::{Kind, Settings};
use crate::report::Gate;

/// One shape on one node.
#[derive(Debug)]
pub(crate) struct Collider {
    pub(crate) node: usize,
    /// The node whose body it belongs to.
    pub(crate) owner: usize,
    /// The render mesh that it stands in for, if it is a piece.
    pub(crate) serves: Option<usize>,
    pub(crate) source: Source,
    pub(crate) kind: Kind,
    /// With the defaults filled in, except for the material: render materials come before that default.
    pub(crate) settings: Settings,
    /// Its own layer in a group, where `settings` have that of the body.
    pub(crate) part_layer: Option<Arc<str>>,
    /// Whether the author asked for it, so that losing it deserves a warning.
    pub(crate) is_marked: bool,
    /// Who gave it its material, which decides between that and its faces' own.
    pub(crate) material_rank: Rank,
    pub(crate) gate: Gate,
}

impl Collider {
    pub(super) fn new(node: usize, owner: usize, source: Source, kind: Kind, settings: Settings) -> Self {
        Self {
            node,
            owner,
            serves: None,
            source,
            kind,
            settings,
            part_layer: None,
            is_marked: true,
            material_rank: Rank::Mark,
            gate: Gate::default(),
        }
    }

    pub(crate) fn layer(&self) -> &str {
        self.part_layer.as_deref().or(self.settings.layer.as_deref()).unwrap_or(Layer::DEFAULT)
    }
}

/// Why a node with a mesh or a shape does not collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Omission {
    Marked,
    Unmarked,
    OtherLod,
    Replaced,
    MeshHasAKind,
    Skinned,
    Marker,
}

impl Omission {
    /// Whether its author asked for that, which explains why the node's other marks do nothing.
    pub(super) fn is_deliberate(self) -> bool {
        !matches!(self, Self::Unmarked | Self::Skinned | Self::Marker)
    }
}

/// What becomes of each node.
pub(crate) struct Planned {
    pub(crate) colliders: Vec<Collider>,
    pub(crate) joints: Vec<PlannedJoint>,
    pub(crate) omitted: Vec<(usize, Omission)>,
    pub(super) extensions: Vec<Option<Box<NodePhysics>>>,
}

impl Planned {
    /// The `motion` that a physics extension gives to a node.
    pub(crate) fn motion(&self, at: usize) -> Option<&BodyMotion> {
        self.extensions[at].as_ref()?.motion.as_deref()
    }
}
