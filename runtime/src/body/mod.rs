//! Bodies as plain data: their ids, state and layers, and the rules that they keep.

mod check;
mod filter;
mod layers;
mod part_layers;
mod state;
mod table;

use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3};
use hullpack_schema::{Bounds, Material, Motion, SubShapeId, Transform, Tuning};

pub(crate) use check::BodyFault;
pub use filter::Filter;
pub(crate) use layers::Layers;
pub use layers::{LayerId, LayerMask};
pub(crate) use part_layers::PartLayers;
pub use state::BodyState;
pub(crate) use table::BodyTable;

use crate::math::{Pose, Velocity, quat};
use crate::shape::{Leaf, Shape};

/// Names one instance of a pack's level, or of a prefab, in one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LevelId(pub(crate) u64);

impl LevelId {
    /// The id as a number, for storing or sending it.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) gave a number for.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Names one body of one world for good: once the body is removed, the id is an error and never another body.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId {
    pub(crate) slot: u32,
    pub(crate) slot_generation: u32,
}

impl BodyId {
    /// A small number that no other living body has, for indexing tables of your own.
    pub fn index(self) -> usize {
        self.slot as usize
    }

    /// The id as a number, for storing or sending it.
    pub fn to_bits(self) -> u64 {
        u64::from(self.slot_generation) << 32 | u64::from(self.slot)
    }

    /// The id that [`to_bits`](Self::to_bits) gave a number for.
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, slot_generation: (bits >> 32) as u32 }
    }

    /// The next id of its slot. A slot that has used up its generations is retired.
    pub(crate) fn successor(self) -> Option<Self> {
        Some(Self { slot_generation: self.slot_generation.checked_add(1)?, ..self })
    }
}

impl fmt::Debug for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.slot, self.slot_generation)
    }
}

/// One instance of a shape in a world, as of its last commit.
#[derive(Clone, Debug)]
pub struct Body {
    pub(crate) id: BodyId,
    pub(crate) name: Option<Arc<str>>,
    pub(crate) level: Option<LevelId>,
    pub(crate) state: BodyState,
    pub(crate) pose: Pose,
    pub(crate) velocity: Velocity,
    pub(crate) generation: u64,
    pub(crate) geometry_generation: u64,
    pub(crate) is_disabled: bool,
    /// Whether it was split from a body of its level, and so stands for no placement.
    pub(crate) is_piece: bool,
    /// Counts the times that it was put elsewhere at once, so that the past is not interpolated across them.
    pub(crate) teleports: u16,
}

impl Body {
    /// The id that names it for as long as it exists.
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// Its node's path, or the name that it was spawned with. It may be empty.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// The level that placed it, if one did.
    pub fn level(&self) -> Option<LevelId> {
        self.level
    }

    /// Its shape, scale, layer and all else that commits change.
    pub fn state(&self) -> &BodyState {
        &self.state
    }

    /// Where its shape's origin is, and how it is turned, as of the last step or change.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// Its pose and its scale together.
    pub fn transform(&self) -> Transform {
        self.pose.with_scale(self.state.scale)
    }

    /// The box around it, along the world's axes.
    pub fn bounds(&self) -> Bounds {
        self.state.shape.bounds_under(&self.transform())
    }

    /// Where its centre of mass is.
    pub fn center_of_mass(&self) -> Vec3 {
        self.pose.transform_point(self.state.mass_properties().center().as_vec3())
    }

    /// Its velocity, as the game or the last step left it. That of a static body is zero.
    pub fn velocity(&self) -> Velocity {
        self.velocity
    }

    /// The velocity of the point of it that is now at `point`.
    pub fn velocity_at(&self, point: impl Into<Vec3>) -> Vec3 {
        let Velocity { linear, angular } = self.velocity;
        if angular == Vec3::ZERO { linear } else { linear + angular.cross(point.into() - self.center_of_mass()) }
    }

    /// Where it will be after some time at its present velocity.
    pub fn pose_after(&self, seconds: f32) -> Pose {
        let Pose { position, rotation } = self.pose;
        let travel = self.velocity.linear * seconds;
        if self.velocity.angular == Vec3::ZERO {
            return Pose { position: position + travel, rotation };
        }
        let (turn, center) = (self.velocity.rotation_over(seconds), self.center_of_mass());
        Pose {
            position: center + turn * (position - center) + travel,
            rotation: quat::normalize(quat::mul(turn, rotation)),
        }
    }

    /// Advances with every commit. A candidate from an earlier generation is refused.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Advances when its shape is replaced or edited. A sub-shape id from an earlier one is refused.
    pub fn geometry_generation(&self) -> u64 {
        self.geometry_generation
    }

    /// Whether its collision is off, because a commit failed and so did the rollback. A successful commit turns it on.
    pub fn is_disabled(&self) -> bool {
        self.is_disabled
    }

    /// A leaf of its shape with its material, and placed in the world as it would be at a pose.
    pub(crate) fn leaf_at(&self, pose: Pose, id: SubShapeId) -> Option<Leaf<'_>> {
        let mut leaf = self.state.shape.resolve(id)?;
        leaf.transform = pose.with_scale(self.state.scale).nest(&leaf.transform);
        leaf.material = self.state.material.as_deref().or(leaf.material);
        Some(leaf)
    }
}

/// A body to be spawned.
#[derive(Clone, Debug)]
#[must_use]
pub struct NewBody {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) level: Option<LevelId>,
    pub(crate) is_piece: bool,
    pub(crate) state: BodyState,
    pub(crate) pose: Pose,
    pub(crate) velocity: Velocity,
}

impl From<BodyState> for NewBody {
    fn from(state: BodyState) -> Self {
        Self { name: None, level: None, is_piece: false, state, pose: Pose::IDENTITY, velocity: Velocity::ZERO }
    }
}

impl NewBody {
    /// A solid, static body at the origin.
    pub fn new(shape: Shape) -> Self {
        BodyState::new(shape).into()
    }

    /// Names it. Names need not be unique.
    pub fn named(self, name: &str) -> Self {
        Self { name: (!name.is_empty()).then(|| name.into()), ..self }
    }

    /// Puts its shape's origin at a position, relative to the world's origin.
    pub fn at(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// Turns it about its shape's origin, by a unit quaternion.
    pub fn with_rotation(mut self, rotation: Quat) -> Self {
        self.pose.rotation = rotation;
        self
    }

    /// Scales it along its own axes. A negative component mirrors it, and a round shape must stay round.
    pub fn with_scale(mut self, scale: impl Into<Vec3>) -> Self {
        self.state.scale = scale.into();
        self
    }

    /// Makes it static, kinematic (moved by the game) or dynamic (moved by the backend).
    pub fn with_motion(mut self, motion: Motion) -> Self {
        self.state.motion = motion;
        self
    }

    /// Sets its velocity, which a static body cannot have.
    pub fn with_velocity(self, velocity: Velocity) -> Self {
        Self { velocity, ..self }
    }

    /// Gives it a mass in kg, in place of its shape's volume times its density.
    pub fn with_mass(mut self, mass: f32) -> Self {
        self.state.mass = Some(mass);
        self
    }

    /// Sets its damping, its locked axes and the like.
    pub fn with_tuning(mut self, tuning: Tuning) -> Self {
        self.state.tuning = Some(Arc::new(tuning));
        self
    }

    /// Replaces all the shape's materials.
    pub fn with_material(mut self, material: Material) -> Self {
        self.state.material = Some(Arc::new(material));
        self
    }

    /// Puts it on a layer, which decides what it collides with and which filters see it.
    pub fn on_layer(mut self, layer: LayerId) -> Self {
        self.state.layer = layer;
        self
    }

    /// Puts one part of its compound on another layer than the rest. The spawn fails if there is no such part.
    pub fn with_part_on_layer(mut self, part: &str, layer: LayerId) -> Self {
        self.state.part_layers.set(part, Some(layer));
        self
    }

    /// Makes it a trigger, which reports overlaps and blocks nothing.
    pub fn trigger(mut self) -> Self {
        self.state.trigger = true;
        self
    }

    /// Makes characters treat it as too steep to stand on.
    pub fn unwalkable(mut self) -> Self {
        self.state.walkable = false;
        self
    }

    #[inline]
    pub(crate) fn born(self, id: BodyId) -> Body {
        let Self { name, level, is_piece, state, pose, velocity } = self;
        let (generation, geometry_generation, is_disabled, teleports) = Default::default();
        Body {
            id,
            name,
            level,
            state,
            pose,
            velocity,
            generation,
            geometry_generation,
            is_disabled,
            is_piece,
            teleports,
        }
    }
}
