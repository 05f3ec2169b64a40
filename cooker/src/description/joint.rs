//! Joints between bodies.

use hullpack_schema::{Constraint, Transform};

/// A joint between two bodies, or between a body and the fixed world.
///
/// ```
/// use hullpack_cooker::joint::{Axis, Constraint};
/// use hullpack_cooker::{Description, JointDescription, Transform};
///
/// let post = Transform::from_translation([2.0, 1.0, 0.0]);
/// let swing = Constraint::hinge(Axis::Y, 0.0..=1.8);
/// Description::new().add_joint(JointDescription::new("Hinge", swing, [None, Some("Door")], [post; 2]));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JointDescription {
    /// Unique among the joints of its level or prefab. Reloading matches joints by it.
    pub name: String,
    /// What it allows the second frame, as seen from the first.
    pub constraint: Constraint,
    /// The names of two bodies of its level or prefab. `None` is the fixed world.
    pub bodies: [Option<String>; 2],
    /// Where each body holds the joint while it stands as it is described, in the coordinates of the level or the
    /// prefab. The size of their scale does not count, but a mirror does: it mirrors the joint.
    pub frames: [Transform; 2],
    /// The name of the prefab that it belongs to, unless it belongs to the level.
    pub prefab: Option<String>,
    /// The node that diagnostics name, where that is not `name`.
    pub(crate) node: Option<String>,
}

impl JointDescription {
    /// A joint of the level.
    pub fn new(
        name: impl Into<String>,
        constraint: Constraint,
        bodies: [Option<&str>; 2],
        frames: [Transform; 2],
    ) -> Self {
        let bodies = bodies.map(|body| body.map(str::to_owned));
        Self { name: name.into(), constraint, bodies, frames, prefab: None, node: None }
    }

    /// Makes it part of the prefab with this name, as its bodies must be.
    #[must_use]
    pub fn in_prefab(self, name: impl Into<String>) -> Self {
        Self { prefab: Some(name.into()), ..self }
    }

    /// What diagnostics call it.
    pub(crate) fn node(&self) -> &str {
        self.node.as_deref().unwrap_or(&self.name)
    }
}
