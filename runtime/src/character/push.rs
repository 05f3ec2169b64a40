//! What a character does to the dynamic bodies that it touches.

use glam::Vec3;

use super::CharacterId;
use crate::backend::Backend;
use crate::{Body, BodyId, Motion, World, WorldError};

impl<B: Backend> World<B> {
    /// Pushes the bodies that were in the way of a velocity, and weighs on the one underfoot.
    pub(super) fn push_bodies(&mut self, id: CharacterId, velocity: Vec3, seconds: f32) -> Result<(), WorldError> {
        if !self.backend().simulates() {
            return Ok(());
        }
        let character = self.character(id)?;
        let (settings, up, ground) = (*character.settings(), character.figure.up, character.stance.ground);
        if let Some(ground) = ground
            && let Some(body) = self.dynamic(ground.contact.body())
        {
            self.nudge(body.id(), up * (-settings.mass * settings.gravity * seconds), ground.contact.point);
        }
        // One at a time, so that two contacts with one body do not both bring it up to speed.
        let mut strength = settings.push_force * seconds;
        for index in 0..self.character(id)?.stance.touching().count() {
            let character = self.character(id)?;
            let contact = character.contacts()[index];
            let Some(body) = self.dynamic(contact.body()).filter(|_| !contact.is_walkable) else { continue };
            let Some(outward) = character.figure.facing(contact.normal) else { continue };
            let closing = (body.velocity_at(contact.point) - velocity).dot(outward);
            if closing > 0.0 && strength > 0.0 {
                let impulse = strength.min(closing * mass_felt(body, contact.point, outward));
                strength -= impulse;
                self.nudge(body.id(), outward * -impulse, contact.point);
            }
        }
        Ok(())
    }

    fn dynamic(&self, body: Option<BodyId>) -> Option<&Body> {
        self.body(body?).ok().filter(|body| body.state().motion == Motion::Dynamic)
    }

    fn nudge(&mut self, body: BodyId, impulse: Vec3, point: Vec3) {
        if impulse != Vec3::ZERO {
            // Only a body that has drifted refuses. That is for an audit to report, and the move stands.
            self.apply_impulse(body, impulse, point).ok();
        }
    }
}

/// The impulse that changes the speed of a point of a body by 1 m/s along a unit direction.
fn mass_felt(body: &Body, point: Vec3, direction: Vec3) -> f32 {
    let properties = body.state().mass_properties();
    let torque = (point - body.center_of_mass()).cross(direction);
    let torque = (body.pose().rotation.inverse() * torque).as_dvec3();
    let turning = torque.dot(properties.inertia().inverse_or_zero() * torque);
    (properties.mass().recip() + turning).recip() as f32
}
