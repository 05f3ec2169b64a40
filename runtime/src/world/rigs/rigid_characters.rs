//! Spawning and walking rigid characters, and their share of a step.

use glam::Vec3;
use hullpack_schema::Motion;

use super::Rig;
use crate::backend::Backend;
use crate::body::BodyId;
use crate::character::{RigidCharacter, RigidCharacterSettings, Walk};
use crate::world::{World, WorldError, WorldErrorKind};

impl<B: Backend> World<B> {
    /// Adds a rigid character with its feet at a position, and returns its body. Remove that to remove it.
    pub fn spawn_rigid_character(
        &mut self,
        settings: RigidCharacterSettings,
        feet: impl Into<Vec3>,
    ) -> Result<BodyId, WorldError> {
        self.require_forces("rigid characters")?;
        let invalid = |error| WorldError::breaking(None, WorldErrorKind::InvalidCharacter, error);
        let (body, character) = settings.build(feet.into()).map_err(invalid)?;
        let id = self.spawn(body)?;
        let ground = character.probe(self.body(id)?, &self.stage, &self.characters);
        self.rigs.put(id.slot, Some(Rig::Character(RigidCharacter { ground, ..character })));
        Ok(id)
    }

    /// The rigid character that a body is.
    pub fn rigid_character(&self, body: BodyId) -> Result<&RigidCharacter, WorldError> {
        match self.rig(body)? {
            Some(Rig::Character(character)) => Ok(character),
            _ => Err(WorldError::NoRigidCharacter(body)),
        }
    }

    /// Brings a rigid character's velocity over its ground towards the level part of `wish`, for a step of some seconds.
    ///
    /// It does so at its acceleration, so a blast or a car still carries it off. If it is on the ground, it leaves at
    /// `jump` m/s; give 0 not to jump. [`set_velocity`](Self::set_velocity) drives it too, and at once.
    pub fn walk_rigid_character(
        &mut self,
        body: BodyId,
        wish: impl Into<Vec3>,
        jump: f32,
        seconds: f32,
    ) -> Result<(), WorldError> {
        let (character, own, wish) = (self.rigid_character(body)?, self.body(body)?, wish.into());
        let invalid = |error| WorldError::breaking(own.name.as_deref(), WorldErrorKind::InvalidCharacter, error);
        Walk::new(wish).with_jump(jump).check(seconds).map_err(invalid)?;
        let velocity = character.stride(own, wish, jump, seconds);
        // Setting a velocity wakes it, and it should be able to sleep where it stands.
        if wish == Vec3::ZERO && velocity.linear.abs_diff_eq(own.velocity.linear, 1e-3) {
            Ok(())
        } else {
            self.set_velocity(body, velocity)
        }
    }

    /// Before a step, keeps those that stand on a slope from sliding down it, which their low friction would allow.
    pub(in crate::world) fn hold_rigid_characters(&mut self) {
        let Some(dynamics) = self.backend.as_dynamics_mut() else { return };
        for (slot, rig) in self.rigs.iter() {
            let (Rig::Character(character), Some(body)) = (rig, self.stage.bodies.at(slot)) else { continue };
            if let Some(floor) = character.floor().filter(|_| body.state.motion == Motion::Dynamic) {
                let factor = body.state.tuning.as_ref().map_or(1.0, |tuning| tuning.gravity_factor);
                let weight = dynamics.gravity() * factor * body.state.total_mass();
                dynamics.add_load(body.id, -weight.reject_from_normalized(floor.normal), Vec3::ZERO).ok();
            }
        }
    }

    /// After a step, finds what each stands on.
    pub(in crate::world) fn ground_rigid_characters(&mut self) {
        self.rigs.update(|slot, rig| {
            let Rig::Character(character) = rig else { return None };
            let ground = character.probe(self.stage.bodies.at(slot)?, &self.stage, &self.characters);
            (ground != character.ground).then_some(Rig::Character(RigidCharacter { ground, ..*character }))
        });
    }
}
