//! How the awake bodies stood and moved when a step began. Impacts and the loads of joints are measured against that.

use hullpack::Velocity;
use hullpack::glam::{Quat, Vec3};
use rapier3d::dynamics::{RigidBody, RigidBodyHandle, RigidBodySet};

use crate::body::velocity_of;
use crate::handles::{index_of, slot};

#[derive(Clone, Copy, Default)]
pub(crate) struct Motion {
    pub(crate) center: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) velocity: Velocity,
}

impl Motion {
    pub(crate) fn of(body: &RigidBody) -> Self {
        Self { center: body.center_of_mass(), rotation: *body.rotation(), velocity: velocity_of(body) }
    }

    pub(crate) fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity.linear + self.velocity.angular.cross(point - self.center)
    }
}

#[derive(Default)]
pub(crate) struct Before {
    /// By the index of the rigid body, each with the number of the step that it is from.
    motions: Vec<(u64, Motion)>,
    pub(crate) step: u64,
}

impl Before {
    pub(crate) fn begin_step(&mut self, bodies: &RigidBodySet, awake: &[RigidBodyHandle]) {
        self.step += 1;
        for &handle in awake {
            *slot(&mut self.motions, index_of(handle)) = (self.step, Motion::of(&bodies[handle]));
        }
    }

    /// All that the next step needs of it.
    pub(crate) fn between_steps(&self) -> Self {
        Self { motions: Vec::new(), step: self.step }
    }

    /// A body that was static or asleep stood still, and cannot have gone far since.
    pub(crate) fn of(&self, bodies: &RigidBodySet, handle: RigidBodyHandle) -> Motion {
        match self.motions.get(index_of(handle)) {
            Some(&(step, motion)) if step == self.step => motion,
            _ => Motion { velocity: Velocity::ZERO, ..Motion::of(&bodies[handle]) },
        }
    }
}
