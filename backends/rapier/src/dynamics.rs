//! Forces, sleep and contact events, and the step that they are part of.

use hullpack::backend::{BackendError, ContactChange, Dynamics, Mismatch, Scene};
use hullpack::dynamics::Tuning;
use hullpack::glam::Vec3;
use hullpack::{BodyId, Pose, Velocity};
use rapier3d::dynamics::{RigidBody, RigidBodyHandle};

use crate::Rapier;
use crate::assembly::stop_together;
use crate::body::{self, from_rapier, velocity_of};

/// A force and a torque for one step. Those that a game gives Rapier itself last until it resets them.
#[derive(Clone)]
pub(crate) struct Shove {
    body: RigidBodyHandle,
    force: Vec3,
    torque: Vec3,
}

impl Dynamics for Rapier {
    fn gravity(&self) -> Vec3 {
        self.physics.gravity
    }

    fn set_gravity(&mut self, gravity: Vec3) {
        self.physics.gravity = gravity;
        let sleepers = self.physics.bodies.iter().filter(|(_, body)| body.is_dynamic() && body.is_sleeping());
        Vec::from_iter(sleepers.map(|(handle, _)| handle)).into_iter().for_each(|it| self.physics.wake_up(it, true));
    }

    fn add_force(&mut self, body: BodyId, force: Vec3, torque: Vec3) -> Result<(), BackendError> {
        let body = self.stir_dynamic(body)?;
        self.shoves.push(Shove { body, force, torque });
        Ok(())
    }

    fn add_load(&mut self, body: BodyId, force: Vec3, torque: Vec3) -> Result<(), BackendError> {
        let awake = self.body_handle(body).filter(|_| !self.is_asleep(body));
        self.shoves.extend(awake.map(|body| Shove { body, force, torque }));
        Ok(())
    }

    fn apply_angular_impulse(&mut self, body: BodyId, impulse: Vec3) -> Result<Velocity, BackendError> {
        let body = self.stir_dynamic(body)?;
        self.physics.bodies[body].apply_torque_impulse(impulse, true);
        Ok(velocity_of(&self.physics.bodies[body]))
    }

    fn is_asleep(&self, body: BodyId) -> bool {
        self.rigid_body(body).is_some_and(RigidBody::is_sleeping)
    }

    fn set_asleep(&mut self, body: BodyId, is_asleep: bool) {
        if is_asleep {
            self.rigid_body_mut(body).into_iter().for_each(RigidBody::sleep);
        } else {
            self.stir_dynamic(body).ok();
        }
    }

    fn observe_tuning(&self, body: BodyId) -> Result<Tuning, Mismatch> {
        self.rigid_body(body).map(body::observe_tuning).ok_or(Mismatch::Missing)
    }

    fn prepare(&mut self, scene: Scene<'_>, seconds: f32) {
        self.list_awake();
        self.supply_scenery(scene, seconds);
        self.surveyor.prepare(&mut self.physics, &mut self.table, &self.awake, (scene, seconds));
        self.safeguards.lend(&mut self.physics, &self.table, &self.awake, (scene, seconds));
    }

    fn contacts(&mut self, report: &mut dyn FnMut(ContactChange)) {
        self.contacts.changes.drain(..).for_each(report);
    }
}

impl Rapier {
    /// Lists Rapier's active bodies, and those that were stirred, which it has yet to notice.
    fn list_awake(&mut self) {
        let Self { physics, awake, stirred, .. } = self;
        awake.clear();
        awake.extend(physics.islands.active_bodies().filter(|&handle| physics.bodies.contains(handle)));
        if !stirred.is_empty() {
            awake.extend(stirred.drain(..).filter(|&it| physics.bodies.get(it).is_some_and(|body| !body.is_fixed())));
            awake.sort_unstable_by_key(|handle| handle.into_raw_parts());
            awake.dedup();
        }
    }

    pub(crate) fn advance(&mut self, seconds: f32, moved: &mut dyn FnMut(BodyId, Pose, Velocity)) {
        // Only a caller that is no world comes here unprepared.
        if self.awake.is_empty() {
            self.list_awake();
        }
        let Self { physics, table, log, contacts, joints, hooks, awake, before, shoves, safeguards, depot, .. } = self;
        physics.integration_parameters.dt = seconds;
        before.begin_step(&physics.bodies, awake);
        joints.steer(physics, seconds);
        shoves.retain(|shove| physics.bodies.contains(shove.body));
        shoves.iter_mut().for_each(|shove| shove.add_to(&mut physics.bodies[shove.body]));

        contacts.changes.clear();
        log.record(table, contacts, |recorder| physics.step_with_events(&**hooks, recorder));

        joints.weigh(physics, before);
        shoves.drain(..).rev().for_each(|shove| shove.undo(&mut physics.bodies[shove.body]));
        safeguards.take_back(physics);
        stop_together(physics, before, awake);

        // One that has fallen asleep in this step has still moved in it.
        awake.retain(|&handle| physics.bodies[handle].is_sleeping());
        awake.extend(physics.islands.active_bodies());
        contacts.examine(physics, before, awake);
        depot.iter().for_each(|depot| depot.hold_back(physics, awake));
        for handle in awake.drain(..) {
            if let Some((handles, body)) = table.owner(handle).zip(physics.bodies.get(handle)) {
                moved(handles.id, from_rapier(body.position()), velocity_of(body));
            }
        }
        // Rapier disables a body that goes NaN, and puts it back where it was.
        for handles in physics.quarantine().bodies().iter().filter_map(|&handle| table.owner(handle)) {
            moved(handles.id, Pose::at(Vec3::NAN), Velocity::ZERO);
        }
    }
}

impl Shove {
    /// Afterwards it holds what the body had before.
    fn add_to(&mut self, body: &mut RigidBody) {
        let had = (body.user_force(), body.user_torque());
        body.add_force(self.force, false);
        body.add_torque(self.torque, false);
        (self.force, self.torque) = had;
    }

    fn undo(&self, body: &mut RigidBody) {
        body.reset_forces(false);
        body.reset_torques(false);
        body.add_force(self.force, false);
        body.add_torque(self.torque, false);
    }
}
