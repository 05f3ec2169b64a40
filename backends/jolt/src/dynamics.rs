//! Forces, sleep and contact events, and the step that they are part of.

use hullpack::backend::{Backend, BackendError, ContactChange, Dynamics, Mismatch};
use hullpack::dynamics::Tuning;
use hullpack::glam::Vec3;
use hullpack::{BodyId, Pose, Velocity};

use crate::Jolt;
use crate::hooks::Hooks;
use crate::native::ffi;

/// In metres: a body that has gone farther is lost to the world, and Jolt's broad phase would soon fail on it too.
const FARTHEST: f32 = 1e12;

impl Dynamics for Jolt {
    fn gravity(&self) -> Vec3 {
        self.system.gravity().into()
    }

    fn set_gravity(&mut self, gravity: Vec3) {
        self.system.pin_mut().set_gravity(&gravity.into());
    }

    fn add_force(&mut self, body: BodyId, force: Vec3, torque: Vec3) -> Result<(), BackendError> {
        self.wake(body)?;
        self.add_load(body, force, torque)
    }

    fn add_load(&mut self, body: BodyId, force: Vec3, torque: Vec3) -> Result<(), BackendError> {
        self.system.pin_mut().add_force(body.to_bits(), &force.into(), &torque.into());
        Ok(())
    }

    fn apply_angular_impulse(&mut self, body: BodyId, impulse: Vec3) -> Result<Velocity, BackendError> {
        let body = self.wake(body)?;
        self.system.pin_mut().add_impulse(body, &[0.0; 3], &[0.0; 3], &impulse.into());
        Ok(self.system.velocity(body).into())
    }

    fn is_asleep(&self, body: BodyId) -> bool {
        self.system.has(body.to_bits()) && !self.system.is_awake(body.to_bits())
    }

    fn set_asleep(&mut self, body: BodyId, is_asleep: bool) {
        self.system.pin_mut().set_awake(body.to_bits(), !is_asleep);
    }

    fn observe_tuning(&self, body: BodyId) -> Result<Tuning, Mismatch> {
        Ok(self.table.get(body).ok_or(Mismatch::Missing)?.observe_tuning(&self.system))
    }

    fn contacts(&mut self, report: &mut dyn FnMut(ContactChange)) {
        self.contacts.changes.drain(..).for_each(report);
    }
}

impl Jolt {
    pub(crate) fn advance(&mut self, seconds: f32, moved: &mut dyn FnMut(BodyId, Pose, Velocity)) {
        self.contacts.begin_step(&self.table);
        self.make_room(0);
        let mut has_all_contacts = self.try_step(seconds);
        while !has_all_contacts && self.make_more_room() {
            has_all_contacts = self.try_step(seconds);
        }

        let is_lost = |travel: &mut ffi::Travel| {
            let (pose, velocity) = (Pose::from(travel.to), Velocity::from(travel.velocity));
            let is_near = pose.position.abs().cmplt(Vec3::splat(FARTHEST)).all();
            !(has_all_contacts
                && is_near
                && pose.rotation.is_finite()
                && velocity.linear.is_finite()
                && velocity.angular.is_finite())
        };
        let lost = Vec::from_iter(self.outcome.travels.extract_if(.., is_lost).map(|it| BodyId::from_bits(it.id)));
        if !lost.is_empty() {
            self.system.pin_mut().remove(&Vec::from_iter(lost.iter().map(|id| id.to_bits())), ffi::Waking::Nothing);
            self.remove(&lost);
        }
        self.contacts.end_step(&self.system, &mut self.outcome);
        self.stop_fast_bodies(seconds);

        lost.into_iter().for_each(|id| moved(id, Pose::at(Vec3::NAN), Velocity::ZERO));
        for &ffi::Travel { id, to, velocity, .. } in &self.outcome.travels {
            moved(BodyId::from_bits(id), to.into(), velocity.into());
        }
    }

    /// Says whether there was room for all contacts. If not, no time has passed.
    fn try_step(&mut self, seconds: f32) -> bool {
        let Self { system, table, joints, contacts, outcome, .. } = self;
        outcome.travels.clear();
        outcome.touches.clear();
        // What was loosened in a step that is taken again stays so.
        system.pin_mut().step(seconds, &Hooks { table, joints, contacts }, outcome)
    }
}
