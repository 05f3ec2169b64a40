//! Adding, changing and removing characters, and keeping their inner bodies with them.

mod motion;
mod step;

use glam::Vec3;
use hullpack_schema::{Material, Motion, Primitive};

use crate::backend::Backend;
use crate::body::{BodyId, NewBody};
use crate::character::{
    Character, CharacterContact, CharacterId, CharacterSettings, CharacterShape, CharacterState, Mover, Touched,
    check_position,
};
use crate::math::Pose;
use crate::shape::ShapeError;
use crate::world::{World, WorldError};

/// How far, in metres, an inner body may lag. Following every tremor would keep all that it touches awake.
const INNER_BODY_LAG: f32 = 5e-4;

fn invalid(id: CharacterId) -> impl Fn(ShapeError) -> WorldError {
    move |error| WorldError::InvalidCharacter(id, error)
}

impl<B: Backend> World<B> {
    /// Adds a character with its feet at a position. If that is inside something, its moves take it out.
    pub fn add_character(
        &mut self,
        id: CharacterId,
        settings: CharacterSettings,
        position: impl Into<Vec3>,
    ) -> Result<(), WorldError> {
        if self.character(id).is_ok() {
            return Err(WorldError::DuplicateCharacter(id));
        }
        let (shape, position) = (self.character_shape(id, settings)?, position.into());
        check_position(position).map_err(invalid(id))?;
        let state = self.with_trial_mover(id, &shape, |mover| mover.state_at(position));
        // One that is removed and added again within a tick has not walked there.
        let teleports = self.history.teleports_of(id).wrapping_add(1);
        self.store_character(Character { teleports, ..Character::at_rest(id, shape, state) })
    }

    /// Removes a character, and its inner body.
    pub fn remove_character(&mut self, id: CharacterId) -> Result<(), WorldError> {
        let inner_body = self.living_inner_body(self.character(id)?);
        self.characters.remove(id);
        inner_body.map_or(Ok(()), |body| self.remove(body))
    }

    /// The character with an id.
    pub fn character(&self, id: CharacterId) -> Result<&Character, WorldError> {
        self.characters.get(id).ok_or(WorldError::UnknownCharacter(id))
    }

    /// All characters, in the order of their ids.
    pub fn characters(&self) -> impl ExactSizeIterator<Item = &Character> {
        self.characters.iter()
    }

    /// The character whose inner body this is, to tell whom a ray has hit.
    pub fn character_of(&self, body: BodyId) -> Option<CharacterId> {
        self.characters.owner_of(body)
    }

    /// The material at a contact, if it has one and its body still has that shape.
    pub fn contact_material(&self, contact: &CharacterContact) -> Option<&Material> {
        let Touched::Body { body, geometry_generation, sub_shape } = contact.touched else { return None };
        self.resolve_sub_shape(body, geometry_generation, sub_shape).ok()?.material
    }

    /// Puts a character somewhere else at once, at rest.
    pub fn set_character_position(&mut self, id: CharacterId, position: impl Into<Vec3>) -> Result<(), WorldError> {
        let position = position.into();
        check_position(position).map_err(invalid(id))?;
        let state = self.with_mover(id, |mover, _| mover.state_at(position))?;
        self.update_character(id, |character| {
            character.put(state, &CharacterState::default());
        })
    }

    /// Puts a character in a [state](Character::state), such as one that a server has sent. Replay later moves from there.
    pub fn set_character_state(&mut self, id: CharacterId, saved: CharacterState) -> Result<(), WorldError> {
        saved.check().map_err(invalid(id))?;
        let state = self.with_mover(id, |mover, _| mover.adopt(&saved))?;
        self.update_character(id, |character| character.put(state, &saved))
    }

    /// Changes a character's shape if there is room for the new one, and says whether there was. This is crouching.
    pub fn set_character_shape(&mut self, id: CharacterId, shape: Primitive) -> Result<bool, WorldError> {
        self.set_character_settings(id, CharacterSettings { shape, ..*self.character(id)?.settings() })
    }

    /// Changes a character's settings, and says whether it did: a new shape or padding needs room. A new up turns it
    /// about its feet.
    pub fn set_character_settings(&mut self, id: CharacterId, settings: CharacterSettings) -> Result<bool, WorldError> {
        let (old, shape) = (self.character(id)?.clone(), self.character_shape(id, settings)?);
        let is_resized = (settings.shape, settings.padding) != (old.settings().shape, old.settings().padding);
        let state = if is_resized {
            let depth = self.with_mover(id, |mover, _| mover.state_at(old.position()).depth())?;
            self.with_trial_mover(id, &shape, |mover| mover.fit(old.position(), depth))
        } else {
            Some(self.with_trial_mover(id, &shape, |mover| mover.state_at(old.position())))
        };
        let Some(state) = state else { return Ok(false) };
        self.store_character(Character { shape, state, ..old }).map(|()| true)
    }

    fn character_shape(&self, id: CharacterId, settings: CharacterSettings) -> Result<CharacterShape, WorldError> {
        let rule = "the layer is from another world, or a reload has freed it";
        self.layer(settings.layer).ok_or(ShapeError::InvalidValue(rule)).map_err(invalid(id))?;
        CharacterShape::new(settings).map_err(invalid(id))
    }

    /// In a snapshot of the first release, the game may have removed it.
    fn living_inner_body(&self, character: &Character) -> Option<BodyId> {
        character.inner_body.filter(|&body| self.body(body).is_ok())
    }

    /// Stores a new or changed character, with the inner body that its settings ask for.
    fn store_character(&mut self, mut character: Character) -> Result<(), WorldError> {
        let (settings, pose, shape) = (character.settings(), character.shape_pose(), &character.shape.unpadded);
        character.inner_body = match (self.living_inner_body(&character), settings.inner_body) {
            (None, false) => None,
            (Some(body), false) => {
                self.characters.insert(Character { inner_body: None, ..character });
                return self.remove(body);
            }
            (None, true) => {
                let body = NewBody::new(shape.clone()).with_motion(Motion::Kinematic).on_layer(settings.layer);
                Some(self.spawn(body.at(pose.position).with_rotation(pose.rotation))?)
            }
            (Some(body), true) => {
                let mut candidate = self.candidate(body)?;
                if candidate.state().shape.as_primitive() != Some(&settings.shape) {
                    candidate.set_shape(shape.clone());
                } else if candidate.state().layer == settings.layer {
                    // An up that changes on every tick must not cost a commit on every tick.
                    self.set_pose(body, pose)?;
                    self.characters.insert(character);
                    return Ok(());
                }
                candidate.set_layer(settings.layer).set_pose(pose);
                Some(self.commit(candidate)?.body)
            }
        };
        self.characters.insert(character);
        Ok(())
    }

    /// Changes where a character is, and takes its inner body along.
    fn update_character(&mut self, id: CharacterId, change: impl FnOnce(&mut Character)) -> Result<(), WorldError> {
        let mut inner = None;
        self.characters
            .update(id, |character| {
                change(character);
                inner = character.inner_body.map(|body| (body, character.shape_pose()));
            })
            .ok_or(WorldError::UnknownCharacter(id))?;
        let lags = |&(body, pose): &(BodyId, Pose)| {
            self.body(body).is_ok_and(|body| body.pose.position.distance(pose.position) > INNER_BODY_LAG)
        };
        if let Some((body, pose)) = inner.filter(lags) {
            self.set_pose(body, pose).ok();
        }
        Ok(())
    }

    /// Runs queries as a character.
    fn with_mover<T>(
        &mut self,
        id: CharacterId,
        ask: impl FnOnce(&mut Mover<'_>, &Character) -> T,
    ) -> Result<T, WorldError> {
        self.characters.with_mover(&self.stage, (id, None), ask).ok_or(WorldError::UnknownCharacter(id))
    }

    /// Runs queries as a character would with another shape.
    fn with_trial_mover<T>(&self, id: CharacterId, shape: &CharacterShape, ask: impl FnOnce(&mut Mover<'_>) -> T) -> T {
        ask(&mut Mover::new(&self.stage, &self.characters, id, shape, &mut Default::default()))
    }
}
