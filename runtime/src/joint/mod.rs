//! Joints between bodies: hinges, sliders, ropes, and any other set of limits and drives.
//!
//! A joint has a frame on each of two bodies, and a [`Constraint`] that says how the second frame may move as seen from
//! the first.
//!
//! ```
//! use hullpack::joint::{Anchor, Axis, Constraint, NewJoint};
//! use hullpack::{Motion, NewBody, Pose, Primitive, Shape, World};
//!
//! let mut world = World::new();
//! let leaf = Shape::primitive(Primitive::Box { half_extents: [0.5, 1.0, 0.03].into() })?;
//! let door = world.spawn(NewBody::new(leaf).with_motion(Motion::Dynamic).at([0.5, 1.0, 0.0]))?;
//!
//! let (pin, swing) = (Pose::at([0.0, 1.0, 0.0]), Constraint::hinge(Axis::Y, 0.0..=2.0));
//! let hinge = world.add_joint(NewJoint::new(swing, Anchor::world(pin), world.anchor(door, pin)?))?;
//!
//! world.set_scale(door, [2.0, 1.0, 1.0])?;
//! assert_eq!(world.joint(hinge)?.anchors()[1].frame.position.x, -1.0, "it stays on the door's edge");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod rigging;
mod table;

use std::fmt;
use std::sync::Arc;

pub use hullpack_schema::{Axes, Axis, Constraint, Drive, DriveMode, Freedom, InvalidConstraint, Limit, Spring};

pub(crate) use self::rigging::{Rigging, frame_in, right_handed};
pub(crate) use self::table::JointTable;
use crate::body::{BodyId, LevelId};
use crate::math::Pose;

/// Names one joint of one world for good: once the joint is removed or broken, the id is an error and never another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(pub(crate) u64);

impl JointId {
    /// The id as a number, for storing or sending it.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) gave a number for.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl fmt::Debug for JointId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One end of a joint. [`World::anchor`](crate::World::anchor) makes one from a frame in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// The body that carries it, or `None` for the fixed world.
    pub body: Option<BodyId>,
    /// Relative to that body's pose, in metres. The body's scale does not multiply it.
    pub frame: Pose,
}

impl Anchor {
    /// A frame that moves with a body.
    pub fn on(body: BodyId, frame: Pose) -> Self {
        Self { body: Some(body), frame }
    }

    /// A frame that never moves.
    pub fn world(frame: Pose) -> Self {
        Self { body: None, frame }
    }
}

/// A joint to be added.
#[derive(Clone, Debug)]
#[must_use]
pub struct NewJoint {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) anchors: [Anchor; 2],
    pub(crate) constraint: Constraint,
}

impl NewJoint {
    /// The constraint measures the second frame from the first, along the axes of the first.
    pub fn new(constraint: Constraint, first: Anchor, second: Anchor) -> Self {
        Self { name: None, anchors: [first, second], constraint }
    }

    /// Names it. Names need not be unique.
    pub fn named(self, name: &str) -> Self {
        Self { name: (!name.is_empty()).then(|| name.into()), ..self }
    }
}

/// A joint in a world, as it is at the present scales of its bodies.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub(crate) id: JointId,
    pub(crate) name: Option<Arc<str>>,
    pub(crate) level: Option<LevelId>,
    /// All later riggings derive from this one, so that scaling a body there and back leaves no trace.
    pub(crate) given: Rigging,
    pub(crate) present: Rigging,
}

impl Joint {
    /// It has yet to [follow](Rigging::following) the present scales of its bodies.
    pub(crate) fn new(id: JointId, name: Option<Arc<str>>, level: Option<LevelId>, given: Rigging) -> Self {
        Self { id, name, level, present: given.clone(), given }
    }

    /// The same joint, rigged in another way.
    pub(crate) fn rerigged(&self, given: Rigging) -> Self {
        Self::new(self.id, self.name.clone(), self.level, given)
    }

    /// The id that names it for as long as it exists.
    pub fn id(&self) -> JointId {
        self.id
    }

    /// Its node's path, or the name that it was added with. It may be empty.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// The level that placed it, if one did.
    pub fn level(&self) -> Option<LevelId> {
        self.level
    }

    /// Its first and its second end.
    pub fn anchors(&self) -> [Anchor; 2] {
        self.present.anchors
    }

    /// What it allows between them.
    pub fn constraint(&self) -> &Constraint {
        &self.present.constraint
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = BodyId> + use<> {
        self.given.anchors.into_iter().filter_map(|anchor| anchor.body)
    }
}
