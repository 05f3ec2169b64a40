//! What a character does to the dynamic bodies that it touches.

use glam::Vec3;
use hullpack_schema::{Axes, Inertia, Motion};

use super::{Character, CharacterContact};
use crate::body::{Body, BodyId};
use crate::stage::Stage;

/// An impulse for a dynamic body, at a point in world coordinates.
pub(crate) struct Push {
    pub(crate) body: BodyId,
    pub(crate) impulse: Vec3,
    pub(crate) point: Vec3,
}

/// The impulses that follow a move: the character's weight, and then a push on each body that was in its way.
///
/// Each must be applied before the next is asked for, so that two contacts with one body do not both bring it up to speed.
pub(crate) struct Pushes {
    /// Until it has been given to the ground.
    weight: Option<Vec3>,
    velocity: Vec3,
    /// What is left of the impulse that it can give in this move.
    strength: f32,
    next_contact: usize,
}

impl Pushes {
    pub(crate) fn new(character: &Character, velocity: Vec3, seconds: f32) -> Self {
        let settings = character.settings();
        let weight = character.shape.up * (-settings.mass * settings.gravity * seconds);
        Self { weight: Some(weight), velocity, strength: settings.push_force * seconds, next_contact: 0 }
    }

    pub(crate) fn next(&mut self, character: &Character, stage: &Stage) -> Option<Push> {
        let dynamic = |contact: &CharacterContact| {
            stage.bodies.get(contact.body()?).filter(|body| body.state.motion == Motion::Dynamic)
        };
        if let Some(impulse) = self.weight.take().filter(|&weight| weight != Vec3::ZERO)
            && let Some(ground) = character.ground()
            && let Some(body) = dynamic(&ground.contact)
        {
            return Some(Push { body: body.id, impulse, point: ground.contact.point });
        }
        for contact in character.state.touching().skip(self.next_contact) {
            self.next_contact += 1;
            let Some(body) = dynamic(contact).filter(|_| !contact.is_walkable) else { continue };
            let Some(outward) = character.shape.facing(contact.normal) else { continue };
            let closing = (body.velocity_at(contact.point) - self.velocity).dot(outward);
            if closing > 0.0 && self.strength > 0.0 {
                let impulse = self.strength.min(closing * mass_felt(body, contact.point, outward));
                self.strength -= impulse;
                return Some(Push { body: body.id, impulse: outward * -impulse, point: contact.point });
            }
        }
        None
    }
}

/// The impulse that changes the speed of a point of a body by 1 m/s along a unit direction.
fn mass_felt(body: &Body, point: Vec3, direction: Vec3) -> f32 {
    let (properties, tuning) =
        (body.state.mass_properties(), body.state.tuning.as_deref().copied().unwrap_or_default());
    let free = |mut vector: Vec3, locked: Axes| {
        locked.iter().for_each(|axis| vector[axis.index()] = 0.0);
        vector
    };
    let torque = free((point - body.center_of_mass()).cross(direction), tuning.locked_rotation);
    let torque = body.pose.rotation.inverse() * torque;
    let turning = match body.state.given_inertia() {
        Some(Inertia { moments, axes }) => (axes.inverse() * torque / moments.map(f32::sqrt)).length_squared().into(),
        None => torque.as_dvec3().dot(properties.inertia().inverse_or_zero() * torque.as_dvec3()),
    };
    let sliding = f64::from(free(direction, tuning.locked_translation).length_squared());
    (sliding / properties.mass() + turning).recip() as f32
}
