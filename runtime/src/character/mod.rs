//! Characters: convex shapes that move by queries. They read a stage, and return where they end and what they push.

mod contact;
mod motion;
mod mover;
mod push;
mod rigid;
mod saved;
mod set;
mod settings;
mod shape;
mod slide;
mod solver;
mod squeeze;
mod state;
mod stride;
mod walk;

use glam::Vec3;
use hullpack_schema::Bounds;

pub use contact::{CharacterContact, Ground, Touched};
pub(crate) use motion::{Move, check_move, check_position};
pub(crate) use mover::Mover;
pub(crate) use push::{Pushes, load};
pub use rigid::{RigidCharacter, RigidCharacterSettings};
pub use saved::CharacterState;
pub(crate) use set::CharacterSet;
pub use settings::CharacterSettings;
pub(crate) use shape::CharacterShape;
pub(crate) use state::ContactState;
pub use walk::Walk;

use crate::body::BodyId;
use crate::math::Pose;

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
    pub(crate) shape: CharacterShape,
    pub(crate) state: ContactState,
    pub(crate) velocity: Vec3,
    /// The velocity of its jump, fall or skid.
    pub(crate) momentum: Vec3,
    pub(crate) inner_body: Option<BodyId>,
    pub(crate) is_crushed: bool,
    /// Where it was when triggers last looked, if it has moved since and the world has any.
    pub(crate) trail: Option<Vec3>,
    pub(crate) landing_speed: Option<f32>,
    pub(crate) platform_turn: f32,
    /// Counts the times that it was put elsewhere at once, so that the past is not interpolated across them.
    pub(crate) teleports: u16,
}

impl Character {
    pub(crate) fn at_rest(id: CharacterId, shape: CharacterShape, state: ContactState) -> Self {
        let (velocity, momentum, inner_body, is_crushed, trail, landing_speed, platform_turn, teleports) =
            Default::default();
        Self {
            id,
            shape,
            state,
            velocity,
            momentum,
            inner_body,
            is_crushed,
            trail,
            landing_speed,
            platform_turn,
            teleports,
        }
    }

    /// The id that the game gave it.
    pub fn id(&self) -> CharacterId {
        self.id
    }

    /// Its shape and limits.
    pub fn settings(&self) -> &CharacterSettings {
        &self.shape.settings
    }

    /// Where its feet are: the bottom of its padding, which is on the floor when it stands on a level one.
    pub fn position(&self) -> Vec3 {
        self.state.position
    }

    /// Where the centre of its shape is, and how the shape is turned.
    pub fn shape_pose(&self) -> Pose {
        self.shape.pose(self.position())
    }

    /// A box around it and its padding.
    pub fn bounds(&self) -> Bounds {
        self.shape.bounds(self.position())
    }

    /// How fast it really went in its last move, in m/s. Being carried does not count.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// What is under its feet, steep or not, unless it is in the air.
    pub fn ground(&self) -> Option<&Ground> {
        self.state.ground.as_ref()
    }

    /// Whether it stands on something that it can walk on and jump from.
    pub fn is_grounded(&self) -> bool {
        self.state.is_grounded()
    }

    /// The surfaces that it touches or is about to, nearest first. Those that are flush with one another count as one.
    pub fn contacts(&self) -> &[CharacterContact] {
        &self.state.contacts
    }

    /// Whether it is near more than 256 leaves, so that contacts within 2.5 degrees of one another were merged.
    pub fn is_crowded(&self) -> bool {
        self.state.is_crowded
    }

    /// The kinematic body that follows it, if its settings ask for one.
    pub fn inner_body(&self) -> Option<BodyId> {
        self.inner_body
    }

    /// Whether a kinematic body presses it against something that does not give way.
    ///
    /// It then stays where it is, and can only walk out sideways. Kill it, or turn the body back.
    pub fn is_crushed(&self) -> bool {
        self.is_crushed
    }

    /// If its last walk ended a jump or a fall: how fast it met the ground, along `up` and in m/s.
    pub fn landing_speed(&self) -> Option<f32> {
        self.landing_speed
    }

    /// How far the body that it stands on turned about `up` in the last step, in radians. Add this to the way it faces.
    pub fn platform_turn(&self) -> f32 {
        self.platform_turn
    }
}
