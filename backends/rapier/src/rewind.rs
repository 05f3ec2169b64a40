//! Saving the whole simulation, and going back to it.

use hullpack::backend::{BackendError, Rewind, Saved};
use rapier3d::geometry::SharedShape;
use rapier3d::pipeline::PhysicsWorld;

use crate::surroundings::{Recollection, colliders_of};
use crate::{Rapier, ScaledShape};

struct State {
    /// A copy, but for its hooks.
    rapier: Rapier,
    /// Shapes are shared with the copy, and those of moving bodies change in place.
    surroundings: Vec<(SharedShape, Recollection)>,
}

/// The pipelines hold only caches, which are keyed by counters that a rewind sets back. So they start empty.
fn copy_of(physics: &PhysicsWorld) -> PhysicsWorld {
    PhysicsWorld {
        gravity: physics.gravity,
        integration_parameters: physics.integration_parameters,
        physics_pipeline: Default::default(),
        collision_pipeline: Default::default(),
        islands: physics.islands.clone(),
        broad_phase: physics.broad_phase.clone(),
        narrow_phase: physics.narrow_phase.clone(),
        bodies: physics.bodies.clone(),
        colliders: physics.colliders.clone(),
        impulse_joints: physics.impulse_joints.clone(),
        multibody_joints: physics.multibody_joints.clone(),
        soft_bodies: physics.soft_bodies.clone(),
        ccd_solver: physics.ccd_solver.clone(),
    }
}

impl Rapier {
    fn copy(&self) -> Self {
        Self {
            physics: copy_of(&self.physics),
            table: self.table.clone(),
            depot: self.depot.clone(),
            joints: self.joints.clone(),
            hooks: Box::new(()),
            surveyor: self.surveyor.clone(),
            stirred: self.stirred.clone(),
            shoves: self.shoves.clone(),
            before: self.before.between_steps(),
            contacts: self.contacts.clone(),
            log: self.log.clone(),
            // These are empty between steps.
            safeguards: Default::default(),
            awake: Vec::new(),
        }
    }
}

impl Rewind for Rapier {
    fn save(&mut self) -> Saved {
        let moving = self.physics.bodies.iter().filter(|(_, body)| !body.is_fixed());
        let surroundings = moving.flat_map(|(_, body)| colliders_of(&self.physics, body)).filter_map(|collider| {
            Some((collider.shared_shape().clone(), ScaledShape::of(collider)?.surroundings.recollection()))
        });
        Box::new(State { surroundings: surroundings.collect(), rapier: self.copy() })
    }

    fn restore(&mut self, saved: &Saved) -> Result<(), BackendError> {
        let State { rapier, surroundings } =
            saved.downcast_ref().ok_or_else(|| BackendError::new("another backend saved this state"))?;
        let hooks = std::mem::replace(&mut self.hooks, Box::new(()));
        *self = Self { hooks, ..rapier.copy() };
        for (shape, recollection) in surroundings {
            shape.as_shape::<ScaledShape>().inspect(|shape| shape.surroundings.recall(recollection));
        }
        Ok(())
    }
}
