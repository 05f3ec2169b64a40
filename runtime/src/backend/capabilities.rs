//! What a backend may offer beyond holding and moving bodies. A world refuses whatever needs one that is absent.

use std::any::Any;

use glam::Vec3;
use hullpack_schema::{Bounds, Constraint, SubShapeId, Tuning};

use super::{BackendError, Mismatch};
use crate::body::{Body, BodyId, Filter};
use crate::joint::{Anchor, Joint, JointId};
use crate::math::Velocity;
use crate::stage::Stage;

/// Forces, sleep and contact events. A backend that offers this also honours [`BodySpec::tuning`] and
/// [`BodySpec::slices`] in every call that gives it a body.
///
/// [`BodySpec::tuning`]: super::BodySpec::tuning
/// [`BodySpec::slices`]: super::BodySpec::slices
pub trait Dynamics {
    /// In m/s².
    fn gravity(&self) -> Vec3;

    /// Sets the gravity, and wakes every dynamic body.
    fn set_gravity(&mut self, gravity: Vec3);

    /// Wakes a dynamic body, and adds a force at its centre of mass and a torque to those of the next step alone.
    fn add_force(&mut self, body: BodyId, force: Vec3, torque: Vec3) -> Result<(), BackendError>;

    /// As [`add_force`](Self::add_force), for a weight that rests on the body. It should neither wake it nor keep it awake.
    fn add_load(&mut self, body: BodyId, force: Vec3, torque: Vec3) -> Result<(), BackendError> {
        if self.is_asleep(body) { Ok(()) } else { self.add_force(body, force, torque) }
    }

    /// Wakes a dynamic body, applies an angular impulse to it, and returns its new velocity.
    fn apply_angular_impulse(&mut self, body: BodyId, impulse: Vec3) -> Result<Velocity, BackendError>;

    /// Whether a dynamic body is asleep.
    fn is_asleep(&self, body: BodyId) -> bool;

    /// Wakes a dynamic body, or stops it and puts it to sleep.
    fn set_asleep(&mut self, body: BodyId, is_asleep: bool);

    /// Reads a body's tuning back from the engine's own objects, with its centre of mass and its inertia filled in.
    fn observe_tuning(&self, body: BodyId) -> Result<Tuning, Mismatch>;

    /// Called before each step, so that the backend can look up what its moving bodies are near.
    fn prepare(&mut self, _scene: Scene<'_>, _seconds: f32) {}

    /// Reports how contacts changed in the last step. Two bodies may begin to touch several times, as their slices
    /// meet, and must then end as often. Contacts of a body that was removed or rebuilt end in the next step.
    fn contacts(&mut self, report: &mut dyn FnMut(ContactChange));
}

/// The world's solid bodies, as they stand before a step.
#[derive(Clone, Copy)]
pub struct Scene<'a>(pub(crate) &'a Stage);

impl<'a> Scene<'a> {
    /// Visits the bodies whose bounds may touch `bounds`, in no particular order.
    pub fn bodies_in(&self, bounds: Bounds, visit: impl FnMut(&'a Body)) {
        self.0.bodies_in(bounds, &Filter::new(), visit);
    }
}

impl std::fmt::Debug for Scene<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene").finish_non_exhaustive()
    }
}

/// What a backend says of two solid bodies. The world makes [events](crate::dynamics::Event) of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ContactChange {
    /// They touch or push each other, and did not before. A speculative contact does not count until it pushes.
    Began(Touch),
    /// They touched already, and have met at a point that was closing at [`Touch::HIT_SPEED`] or more.
    Hit(Touch),
    /// They no longer touch.
    Ended([BodyId; 2]),
}

/// A contact as a backend reports it. [`Contact`](crate::dynamics::Contact) describes its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// In any order.
    pub bodies: [BodyId; 2],
    /// The leaf of each.
    pub sub_shapes: [SubShapeId; 2],
    /// In world coordinates.
    pub point: Vec3,
    /// From the first body towards the second.
    pub normal: Vec3,
    /// In N·s.
    pub impulse: f32,
    /// In m/s.
    pub speed: f32,
}

impl Touch {
    /// The least speed of a hit, in m/s. It is well above what gravity adds to a resting body in one step.
    pub const HIT_SPEED: f32 = 0.5;
}

/// Joints. The world keeps the table, so a backend only holds what it is given.
pub trait Joints {
    /// Adds a joint, or replaces the one with its id, and wakes its bodies. The backend has those.
    fn put_joint(&mut self, joint: &JointSpec<'_>) -> Result<(), BackendError>;

    /// Removes a joint and wakes its bodies. An id that it does not have is skipped. A joint goes before its bodies do.
    fn remove_joint(&mut self, joint: JointId);

    /// Checks that the engine's own objects are what `joint` asks for, never consulting a memory of what was asked.
    ///
    /// Engines spread one constraint over several joints of their own, so only the backend can compare the two.
    fn confirm_joint(&self, joint: &JointSpec<'_>) -> Result<(), Mismatch>;

    /// Reports the joints that carried more than their breaking force or torque in the last step, in the order of
    /// their ids. The world then removes them.
    fn overloaded_joints(&self, report: &mut dyn FnMut(JointId));
}

/// Going back to an earlier state, for [checkpoints](crate::World::checkpoint).
pub trait Rewind {
    /// Saves all that later calls depend on: bodies, shapes, joints, contacts, sleep, gravity and pending forces.
    ///
    /// Saving must not change what happens next, and should cost little for bodies that stand still.
    fn save(&mut self) -> Saved;

    /// Goes back, or forward, to a state that it saved, so that the same calls give the same bits as they did from there.
    ///
    /// The world tells it nothing else, so it brings back removed bodies itself. A state may be restored many times.
    fn restore(&mut self, saved: &Saved) -> Result<(), BackendError>;
}

/// A backend's state, in a type that only that backend knows.
pub type Saved = Box<dyn Any + Send + Sync>;

/// A joint as a backend should hold it. Everything in it has been validated, and scaled and mirrored with its bodies.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JointSpec<'a> {
    /// The handle by which the backend knows it.
    pub id: JointId,
    /// Its first and its second end.
    pub anchors: [Anchor; 2],
    /// What it allows between them.
    pub constraint: &'a Constraint,
}

impl<'a> JointSpec<'a> {
    pub(crate) fn of(joint: &'a Joint) -> Self {
        Self { id: joint.id, anchors: joint.anchors(), constraint: joint.constraint() }
    }
}
