//! Characters: convex shapes that the game moves through a world by queries, on any backend.

mod contact;
mod figure;
mod motion;
mod push;
mod roster;
mod settings;
mod slide;
mod solver;
mod stance;
mod stride;
mod surroundings;

use glam::Vec3;
use hullpack_schema::{Bounds, Material, Motion, Primitive};

pub use contact::{CharacterContact, Ground, Touched};
pub(crate) use figure::Figure;
pub(crate) use roster::Roster;
pub use settings::CharacterSettings;
use stance::FARTHEST;
pub(crate) use stance::Stance;
use surroundings::{Surroundings, tolerance_at};

use crate::backend::Backend;
use crate::{BodyId, NewBody, Pose, ShapeError, World, WorldError};

/// Names a character. The game chooses it, so that it is the same on every machine, whatever the order of creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CharacterId(pub u64);

/// A shape that walks through a world, as of its last move.
///
/// ```
/// use hullpack::{CharacterId, CharacterSettings, NewBody, Primitive, Shape, World};
///
/// let mut world = World::new();
/// world.spawn(NewBody::new(Shape::primitive(Primitive::Plane { normal: [0.0, 1.0, 0.0].into() })?))?;
/// let player = CharacterId(1);
/// world.add_character(player, CharacterSettings::default(), [0.0, 2.0, 0.0])?;
/// for _ in 0..60 {
///     world.step(1.0 / 60.0);
///     world.walk_character(player, [3.0, 0.0, 0.0], 0.0, 1.0 / 60.0)?;
/// }
/// assert!(world.character(player)?.is_grounded());
/// assert!(world.character(player)?.position().abs_diff_eq([3.0, 0.0, 0.0].into(), 1e-3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Character {
    pub(crate) id: CharacterId,
    pub(crate) figure: Figure,
    pub(crate) stance: Stance,
    pub(crate) velocity: Vec3,
    /// The velocity of its jump or fall.
    pub(crate) momentum: Vec3,
    pub(crate) inner_body: Option<BodyId>,
}

impl Character {
    /// Its id.
    pub fn id(&self) -> CharacterId {
        self.id
    }

    /// Its shape and limits.
    pub fn settings(&self) -> &CharacterSettings {
        &self.figure.settings
    }

    /// Where its feet are: the bottom of its padding, which is on the floor when it stands on a level one.
    pub fn position(&self) -> Vec3 {
        self.stance.position
    }

    /// Where the centre of its shape is, and how the shape is turned.
    pub fn shape_pose(&self) -> Pose {
        self.figure.pose(self.position())
    }

    /// A box around it and its padding.
    pub fn bounds(&self) -> Bounds {
        self.figure.bounds(self.position())
    }

    /// How fast it really went in its last move, in m/s. Being carried does not count.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// What is under its feet, steep or not, unless it is in the air.
    pub fn ground(&self) -> Option<&Ground> {
        self.stance.ground.as_ref()
    }

    /// Whether it stands on something that it can walk on and jump from.
    pub fn is_grounded(&self) -> bool {
        self.stance.is_grounded()
    }

    /// The surfaces that it touches or is about to, nearest first. Those that are flush with one another count as one.
    pub fn contacts(&self) -> &[CharacterContact] {
        &self.stance.contacts
    }

    /// Whether it is near more than 256 leaves, so that contacts within 2.5 degrees of one another were merged.
    pub fn is_crowded(&self) -> bool {
        self.stance.is_crowded
    }

    /// The kinematic body that follows it, if its settings ask for one.
    pub fn inner_body(&self) -> Option<BodyId> {
        self.inner_body
    }

    /// Whether moves could have left it like this. The fastest jump covers 2e7 m in 1e-9 s.
    pub(crate) fn is_in_range(&self) -> bool {
        self.position().abs().cmple(FARTHEST).all() && self.momentum.abs().max_element() <= 1e18
    }
}

fn invalid(id: CharacterId, rule: &'static str) -> WorldError {
    WorldError::InvalidCharacter(id, ShapeError::InvalidValue(rule))
}

fn checked_position(id: CharacterId, position: Vec3) -> Result<Vec3, WorldError> {
    let position = position.abs().cmple(FARTHEST).all().then_some(position);
    position.ok_or_else(|| invalid(id, "a position must be finite, and within 2e7 m of the world's origin"))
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
        let (figure, position) = (self.figure(id, settings)?, checked_position(id, position.into())?);
        let stance = self.around_figure(id, &figure, |surroundings| surroundings.stance_at(position));
        self.enrol(Character { id, figure, stance, velocity: Vec3::ZERO, momentum: Vec3::ZERO, inner_body: None })
    }

    /// Removes a character, and its inner body.
    pub fn remove_character(&mut self, id: CharacterId) -> Result<(), WorldError> {
        if let Some(body) = self.living_inner_body(self.character(id)?) {
            self.remove(body)?;
        }
        self.characters.remove(id);
        Ok(())
    }

    /// The character with an id.
    pub fn character(&self, id: CharacterId) -> Result<&Character, WorldError> {
        self.characters.get(id)
    }

    /// All characters, in the order of their ids.
    pub fn characters(&self) -> impl ExactSizeIterator<Item = &Character> {
        self.characters.iter()
    }

    /// The character whose inner body this is, to tell whom a ray has hit.
    pub fn character_of(&self, body: BodyId) -> Option<CharacterId> {
        self.characters.owners.get(&body).copied()
    }

    /// The material at a contact, if it has one and its body still has that shape.
    pub fn contact_material(&self, contact: &CharacterContact) -> Option<&Material> {
        let Touched::Body { body, geometry_generation, sub_shape } = contact.touched else { return None };
        self.resolve_sub_shape(body, geometry_generation, sub_shape).ok()?.material
    }

    /// Puts a character somewhere else at once, at rest.
    pub fn set_character_position(&mut self, id: CharacterId, position: impl Into<Vec3>) -> Result<(), WorldError> {
        let position = checked_position(id, position.into())?;
        let stance = self.around(id, |surroundings, _| surroundings.stance_at(position))?;
        self.update_character(id, |character| {
            (character.stance, character.velocity, character.momentum) = (stance, Vec3::ZERO, Vec3::ZERO);
        })
    }

    /// Changes a character's shape if there is room for the new one, and says whether there was. This is crouching.
    pub fn set_character_shape(&mut self, id: CharacterId, shape: Primitive) -> Result<bool, WorldError> {
        self.set_character_settings(id, CharacterSettings { shape, ..*self.character(id)?.settings() })
    }

    /// Changes a character's settings, and says whether it did: a new shape or padding needs room. A new up turns it
    /// about its feet.
    pub fn set_character_settings(&mut self, id: CharacterId, settings: CharacterSettings) -> Result<bool, WorldError> {
        let (old, figure) = (self.character(id)?.clone(), self.figure(id, settings)?);
        let is_resized = (settings.shape, settings.padding) != (old.settings().shape, old.settings().padding);
        let stance = if is_resized {
            let depth = self.around(id, |surroundings, _| surroundings.stance_at(old.position()).depth())?;
            self.around_figure(id, &figure, |surroundings| surroundings.fit(old.position(), depth))
        } else {
            Some(self.around_figure(id, &figure, |surroundings| surroundings.stance_at(old.position())))
        };
        let Some(stance) = stance else { return Ok(false) };
        self.enrol(Character { figure, stance, ..old }).map(|()| true)
    }

    fn figure(&self, id: CharacterId, settings: CharacterSettings) -> Result<Figure, WorldError> {
        self.layer(settings.layer).ok_or_else(|| invalid(id, "the layer is from another world"))?;
        Figure::new(settings).map_err(|error| WorldError::InvalidCharacter(id, error))
    }

    /// The game may have removed it.
    fn living_inner_body(&self, character: &Character) -> Option<BodyId> {
        character.inner_body.filter(|&body| self.body(body).is_ok())
    }

    /// Stores a new or changed character, with the inner body that its settings ask for.
    fn enrol(&mut self, mut character: Character) -> Result<(), WorldError> {
        let (settings, pose, shape) = (character.settings(), character.shape_pose(), &character.figure.shape);
        character.inner_body = match (self.living_inner_body(&character), settings.inner_body) {
            (None, false) => None,
            (Some(body), false) => self.remove(body).map(|()| None)?,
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
        self.characters.update(id, |character| {
            change(character);
            inner = character.inner_body.map(|body| (body, character.shape_pose()));
        })?;
        if let Some((body, pose)) = inner {
            // The game may have removed the body, and the character goes on without it.
            self.set_pose(body, pose).ok();
        }
        Ok(())
    }

    /// Runs queries as a character.
    fn around<T>(
        &mut self,
        id: CharacterId,
        ask: impl FnOnce(&mut Surroundings<'_, B>, &Character) -> T,
    ) -> Result<T, WorldError> {
        let mut scratch = std::mem::take(&mut self.characters.scratch);
        let answer = (self.character(id))
            .map(|character| ask(&mut Surroundings::new(self, id, &character.figure, &mut scratch), character));
        self.characters.scratch = scratch;
        answer
    }

    /// Runs queries as a character would with another figure.
    fn around_figure<T>(&self, id: CharacterId, figure: &Figure, ask: impl FnOnce(&mut Surroundings<'_, B>) -> T) -> T {
        ask(&mut Surroundings::new(self, id, figure, &mut Default::default()))
    }
}

impl<B: Backend> Surroundings<'_, B> {
    /// The stance at a position, if the figure overlaps no deeper there than the one that it replaces.
    fn fit(&mut self, position: Vec3, old_depth: f32) -> Option<Stance> {
        let (up, stance) = (self.figure.up, self.stance_at(position));
        let fits = |stance: &Stance| stance.depth() <= old_depth + 2.0 * tolerance_at(position);
        if fits(&stance) {
            return Some(stance);
        }
        // A wider foot stands higher on a slope.
        let floors = stance.contacts.iter().filter(|contact| contact.is_walkable);
        let lift = floors.map(|floor| -floor.gap / floor.normal.dot(up)).fold(0.0, f32::max);
        Some(self.stance_at(position + up * lift.min(self.figure.radius))).filter(fits)
    }
}
