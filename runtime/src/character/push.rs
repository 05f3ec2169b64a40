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

/// How many times its own weight a body bears at most. Solvers sink and shake under more.
const MAX_LOAD: f32 = 10.0;
/// The speed at which a body is put out of a character, in m/s for each metre of overlap.
const EXPULSION: f32 = 5.0;

/// The dynamic body that a character stands on, the force on it, and where that acts.
pub(crate) fn load<'a>(character: &Character, stage: &'a Stage) -> Option<(&'a Body, Vec3, Vec3)> {
    let (contact, settings) = (&character.ground()?.contact, character.settings());
    let body = dynamic(stage, contact)?;
    let mass = settings.mass.min(MAX_LOAD * body.state.mass_properties().mass() as f32);
    Some((body, character.shape.up * (-mass * settings.gravity), contact.point))
}

fn dynamic<'a>(stage: &'a Stage, contact: &CharacterContact) -> Option<&'a Body> {
    stage.bodies.get(contact.body()?).filter(|body| body.state.motion == Motion::Dynamic)
}

/// The impulses that follow a move: one for each body that was in the character's way, or has run into it.
///
/// Each must be applied before the next is asked for, so that two contacts with one body do not both bring it up to speed.
pub(crate) struct Pushes {
    velocity: Vec3,
    /// What is left of the impulse that it can give in this move.
    strength: f32,
    next_contact: usize,
}

impl Pushes {
    pub(crate) fn new(character: &Character, velocity: Vec3, seconds: f32) -> Self {
        Self { velocity, strength: character.settings().push_force * seconds, next_contact: 0 }
    }

    pub(crate) fn next(&mut self, character: &Character, stage: &Stage) -> Option<Push> {
        let settings = character.settings();
        for contact in character.state.touching().skip(self.next_contact) {
            self.next_contact += 1;
            let Some(body) = dynamic(stage, contact).filter(|_| !contact.is_walkable) else { continue };
            let Some(outward) = character.shape.facing(contact.normal) else { continue };
            let (mass, oncoming) =
                (mass_felt(body, contact.point, outward), body.velocity_at(contact.point).dot(outward));
            let closing =
                oncoming - self.velocity.dot(outward) + EXPULSION * (-contact.gap - settings.padding).max(0.0);
            // Its mass stops what runs into it, and only going further takes strength.
            let blow = oncoming.min(closing).max(0.0) / (mass.recip() + settings.mass.recip());
            let effort = self.strength.min(closing * mass - blow).max(0.0);
            if closing > 0.0 && blow + effort > 0.0 {
                self.strength -= effort;
                return Some(Push { body: body.id, impulse: outward * -(blow + effort), point: contact.point });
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
