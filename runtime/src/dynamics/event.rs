//! What happened in a step.

use std::sync::Arc;

use glam::Vec3;
use hullpack_schema::{Material, SubShapeId};

use crate::body::{Body, BodyId};
use crate::character::CharacterId;
use crate::joint::Joint;

/// Something that happened in the last step. A body that it names may have been removed since.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Two solid bodies that were apart now touch. At least one of them is dynamic.
    ContactBegan(Contact),
    /// Two bodies that already touched have struck each other at 0.5 m/s or more, as when a ball that rolls over a
    /// level's mesh meets a wall of that mesh.
    Hit(Contact),
    /// They no longer touch, or one is gone. It repeats the contact with which they began.
    ContactEnded(Contact),
    /// Something now overlaps a trigger. If it has passed right through within the step, it leaves in the next event.
    TriggerEntered {
        /// The trigger.
        trigger: BodyId,
        /// What is in it.
        visitor: Visitor,
    },
    /// It no longer does, or one of the two is gone.
    TriggerLeft {
        /// The trigger.
        trigger: BodyId,
        /// What was in it.
        visitor: Visitor,
    },
    /// This joint carried more than its breaking force or torque, and is no longer in the world.
    JointBroke(Joint),
}

/// What can enter a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Visitor {
    /// A body that is no trigger itself.
    Body(BodyId),
    /// A character, with or without an inner body. It may have been removed since.
    Character(CharacterId),
}

impl From<BodyId> for Visitor {
    fn from(body: BodyId) -> Self {
        Self::Body(body)
    }
}

impl From<CharacterId> for Visitor {
    fn from(character: CharacterId) -> Self {
        Self::Character(character)
    }
}

/// Where and how hard two bodies met.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The two bodies, in the order of their ids.
    pub sides: [Side; 2],
    /// The centre of the contact, in world coordinates.
    pub point: Vec3,
    /// Of unit length, from the first body towards the second.
    pub normal: Vec3,
    /// What pushed them apart during the step, along the normal, in N·s.
    pub impulse: f32,
    /// How fast they were closing along the normal before the step, in m/s.
    pub speed: f32,
}

impl Contact {
    /// If `body` takes part: its side, and then the other.
    pub fn seen_from(&self, body: BodyId) -> Option<[&Side; 2]> {
        let [first, second] = &self.sides;
        [[first, second], [second, first]].into_iter().find(|[own, _]| own.body == body)
    }
}

/// One body of a [`Contact`], and what of it was touched. It stays readable once the body is changed or removed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Side {
    /// The body.
    pub body: BodyId,
    /// The leaf, for [`World::resolve_sub_shape`](crate::World::resolve_sub_shape).
    pub sub_shape: SubShapeId,
    /// The generation that the leaf is from.
    pub geometry_generation: u64,
    part: Option<Arc<str>>,
    material: Option<Arc<Material>>,
}

impl Side {
    pub(crate) fn of(body: &Body, sub_shape: SubShapeId) -> Self {
        let leaf = body.state.shape.resolve(sub_shape);
        Self {
            body: body.id,
            sub_shape,
            geometry_generation: body.geometry_generation,
            part: leaf.and_then(|leaf| leaf.parts().find_map(|part| part.shared_name().cloned())),
            material: body.state.material.as_ref().or_else(|| leaf?.shared_material).cloned(),
        }
    }

    /// The name of the outermost part that has one, on the way down to the leaf.
    pub fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    /// The material that was touched, if there is one.
    pub fn material(&self) -> Option<&Material> {
        self.material.as_deref()
    }
}
