//! A world's joints, as a game reads and changes them. Every change is a commit.

use glam::Vec3;

use super::{Batch, World, WorldError};
use crate::backend::Backend;
use crate::body::BodyId;
use crate::joint::{Anchor, Constraint, Joint, JointId, NewJoint, Rigging, frame_in};
use crate::math::Pose;

impl<B: Backend> World<B> {
    /// The end of a joint that is on a body, and is now at a frame in the world.
    pub fn anchor(&self, body: BodyId, frame: Pose) -> Result<Anchor, WorldError> {
        // A rotation that is not a unit one is passed on as it is, for the joint to be refused by name.
        let mut in_world = frame.with_scale(Vec3::ONE);
        in_world.rotation = frame.rotation.as_dquat();
        Ok(Anchor::on(body, frame_in(&self.body(body)?.transform(), &in_world)))
    }

    /// Adds a joint. It lasts until it is removed, it breaks, or one of its bodies is removed.
    ///
    /// The built-in backend keeps joints as it keeps masses, to be read and saved, and moves nothing by them.
    pub fn add_joint(&mut self, joint: NewJoint) -> Result<JointId, WorldError> {
        let mut batch = Batch::new();
        batch.add_joint(joint);
        self.commit_batch(batch).map(|report| report.joints[0])
    }

    /// Removes a joint.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), WorldError> {
        let mut batch = Batch::new();
        batch.remove_joint(id);
        self.commit_batch(batch).map(drop)
    }

    /// Gives a joint other limits and drives, as for unlocking a door or speeding up a motor. It keeps its frames.
    pub fn set_constraint(&mut self, id: JointId, constraint: Constraint) -> Result<(), WorldError> {
        let joint = self.joint(id)?;
        let mut batch = Batch::new();
        batch.joints.put.push(joint.rerigged(Rigging { constraint: constraint.into(), ..joint.present.clone() }));
        self.commit_batch(batch).map(drop)
    }

    /// The joint with an id. An id whose joint was removed or has broken is an error, and never another joint.
    pub fn joint(&self, id: JointId) -> Result<&Joint, WorldError> {
        self.joints.get(id).ok_or(WorldError::StaleJoint(id))
    }

    /// All joints, oldest first.
    pub fn joints(&self) -> impl Iterator<Item = &Joint> {
        self.joints.iter()
    }

    /// The joints that have an end on a body, oldest first.
    pub fn joints_of(&self, body: BodyId) -> impl Iterator<Item = &Joint> {
        self.joints.of(body)
    }

    /// The first joint with a name.
    pub fn find_joint(&self, name: &str) -> Option<JointId> {
        self.joints().find(|joint| joint.name() == name).map(Joint::id)
    }

    /// Where a joint's second frame now is, as seen from its first: how far a door is open, or a drawer is out.
    pub fn joint_pose(&self, id: JointId) -> Result<Pose, WorldError> {
        let in_world = |Anchor { body, frame }| -> Result<_, WorldError> {
            let carrier = body.map_or(Ok(Pose::IDENTITY), |body| self.body(body).map(|body| body.pose))?;
            Ok(carrier.with_scale(Vec3::ONE).nest(&frame.with_scale(Vec3::ONE)))
        };
        let [first, second] = self.joint(id)?.anchors();
        Ok(frame_in(&in_world(first)?, &in_world(second)?))
    }
}
