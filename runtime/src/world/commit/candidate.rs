//! Changes that are not yet committed.

use std::sync::Arc;

use glam::Vec3;
use hullpack_schema::{Material, Motion, Transform, Tuning};

use super::JointEdits;
use crate::backend::Backend;
use crate::body::{Body, BodyId, BodyState, LayerId, NewBody};
use crate::joint::{JointId, NewJoint};
use crate::math::{Pose, Velocity};
use crate::shape::{Part, Shape, ShapeError};
use crate::world::{World, WorldError};

/// An owned copy of a body's committed state, which any thread can edit. Nothing happens until it is committed.
///
/// Taking one costs the same for any shape, and editing a part costs the logarithm of the number of parts.
#[derive(Clone, Debug)]
#[must_use = "a candidate does nothing until it is committed"]
pub struct Candidate {
    pub(in crate::world) body: BodyId,
    pub(in crate::world) name: Option<Arc<str>>,
    pub(in crate::world) generation: u64,
    pub(in crate::world) state: BodyState,
    pub(in crate::world) pose: Option<Pose>,
    pub(in crate::world) velocity: Option<Velocity>,
    /// The parts that were edited, in ascending order; or `None` if the change may be to any part.
    pub(in crate::world) edited_parts: Option<Vec<usize>>,
}

impl<B: Backend> World<B> {
    /// A candidate that starts from a body's committed state.
    pub fn candidate(&self, body: BodyId) -> Result<Candidate, WorldError> {
        self.body(body).map(Candidate::of)
    }
}

impl Candidate {
    pub(in crate::world) fn of(body: &Body) -> Self {
        let (name, state) = (body.name.clone(), body.state.clone());
        Self {
            body: body.id,
            name,
            generation: body.generation,
            state,
            pose: None,
            velocity: None,
            edited_parts: Some(Vec::new()),
        }
    }

    /// The body that it is for.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// The body generation that it was taken from.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// What the body would become.
    pub fn state(&self) -> &BodyState {
        &self.state
    }

    /// Replaces the whole state, as a replica does with one from the feed.
    pub fn set_state(&mut self, state: BodyState) -> &mut Self {
        (self.state, self.edited_parts) = (state, None);
        self
    }

    /// Replaces the shape.
    pub fn set_shape(&mut self, shape: Shape) -> &mut Self {
        (self.state.shape, self.edited_parts) = (shape, None);
        self
    }

    /// Sets the scale. Whether the shape can take it is judged by the commit.
    pub fn set_scale(&mut self, scale: impl Into<Vec3>) -> &mut Self {
        (self.state.scale, self.edited_parts) = (scale.into(), None);
        self
    }

    /// Replaces all the shape's materials, or with `None` brings them back.
    pub fn set_material(&mut self, material: Option<Material>) -> &mut Self {
        (self.state.material, self.edited_parts) = (material.map(Arc::new), None);
        self
    }

    /// Sets the layer.
    pub fn set_layer(&mut self, layer: LayerId) -> &mut Self {
        (self.state.layer, self.edited_parts) = (layer, None);
        self
    }

    /// Puts the part with a name on a layer of its own, or with `None` on that of the body.
    pub fn set_part_layer(&mut self, name: &str, layer: Option<LayerId>) -> Result<&mut Self, WorldError> {
        self.part(name)?;
        self.state.part_layers.set(name, layer);
        self.edited_parts = None;
        Ok(self)
    }

    /// Sets what moves it.
    pub fn set_motion(&mut self, motion: Motion) -> &mut Self {
        (self.state.motion, self.edited_parts) = (motion, None);
        self
    }

    /// Sets whether it only senses.
    pub fn set_trigger(&mut self, trigger: bool) -> &mut Self {
        (self.state.trigger, self.edited_parts) = (trigger, None);
        self
    }

    /// Sets whether characters may stand on it.
    pub fn set_walkable(&mut self, walkable: bool) -> &mut Self {
        self.state.walkable = walkable;
        self
    }

    /// Sets the mass in kg, or with `None` lets it follow from the shape.
    pub fn set_mass(&mut self, mass: Option<f32>) -> &mut Self {
        self.state.mass = mass;
        self
    }

    /// Its tuning, which is the default one if it was never given any.
    pub fn tuning(&self) -> Tuning {
        self.state.tuning.as_deref().copied().unwrap_or_default()
    }

    /// Sets its damping, its locked axes and the like.
    pub fn set_tuning(&mut self, tuning: Tuning) -> &mut Self {
        self.state.tuning = Some(Arc::new(tuning));
        self
    }

    /// Sets its velocity in the same commit, as for a fixture that comes loose. That alone needs none.
    pub fn set_velocity(&mut self, velocity: Velocity) -> &mut Self {
        self.velocity = Some(velocity);
        self
    }

    /// Moves the body in the same commit. A move alone needs none: see [`World::set_pose`].
    pub fn set_pose(&mut self, pose: Pose) -> &mut Self {
        self.pose = Some(pose);
        self
    }

    /// Adds a part to a compound.
    pub fn add_part(&mut self, part: Part) -> Result<&mut Self, WorldError> {
        let index = self.state.shape.parts().len();
        self.edit_parts(&[index], |shape| shape.with_part_added(part))
    }

    /// Removes the part with a name, and returns it. The last part takes its index.
    pub fn remove_part(&mut self, name: &str) -> Result<Part, WorldError> {
        self.remove_part_at(self.part(name)?.0)
    }

    /// As [`remove_part`](Self::remove_part), by index, for parts without names.
    pub fn remove_part_at(&mut self, index: usize) -> Result<Part, WorldError> {
        let part = self.state.shape.existing_part(index).map_err(|error| self.invalid(error))?.clone();
        let last = self.state.shape.parts().len() - 1;
        self.state.part_layers.set(part.name(), None);
        self.edit_parts(&[index, last], |shape| shape.with_part_removed(index)).map(|_| part)
    }

    /// Moves, turns or scales the part with a name.
    pub fn move_part(&mut self, name: &str, transform: Transform) -> Result<&mut Self, WorldError> {
        let (index, part) = self.part(name)?;
        self.edit_parts(&[index], |shape| shape.with_part_replaced(index, part.with_transform(transform)))
    }

    /// Gives the part with a name another shape.
    pub fn replace_part(&mut self, name: &str, replacement: Shape) -> Result<&mut Self, WorldError> {
        let (index, part) = self.part(name)?;
        self.edit_parts(&[index], |shape| shape.with_part_replaced(index, part.with_shape(replacement)))
    }

    fn part(&self, name: &str) -> Result<(usize, Part), WorldError> {
        let shape = &self.state.shape;
        let found = shape.find_part(name).and_then(|index| Some((index, shape.part(index)?.clone())));
        found.ok_or_else(|| WorldError::UnknownPart(self.body, name.to_owned()))
    }

    fn edit_parts(
        &mut self,
        indices: &[usize],
        edit: impl FnOnce(&Shape) -> Result<Shape, ShapeError>,
    ) -> Result<&mut Self, WorldError> {
        self.state.shape = edit(&self.state.shape).map_err(|error| self.invalid(error))?;
        if let Some(edited) = &mut self.edited_parts {
            for &index in indices {
                if let Err(position) = edited.binary_search(&index) {
                    edited.insert(position, index);
                }
            }
        }
        Ok(self)
    }

    pub(in crate::world) fn invalid(&self, error: ShapeError) -> WorldError {
        WorldError::invalid(self.name.as_deref(), error)
    }
}

/// Changes to many bodies and joints that are committed entirely or not at all.
#[derive(Clone, Debug, Default)]
#[must_use = "a batch does nothing until it is committed"]
pub struct Batch {
    pub(in crate::world) changes: Vec<Candidate>,
    pub(in crate::world) spawns: Vec<NewBody>,
    pub(in crate::world) removals: Vec<BodyId>,
    pub(in crate::world) joints: JointEdits,
}

impl Batch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a change to a body.
    pub fn change(&mut self, candidate: Candidate) -> &mut Self {
        self.changes.push(candidate);
        self
    }

    /// Adds a new body.
    pub fn spawn(&mut self, body: NewBody) -> &mut Self {
        self.spawns.push(body);
        self
    }

    /// Adds the removal of a body.
    pub fn remove(&mut self, body: BodyId) -> &mut Self {
        self.removals.push(body);
        self
    }

    /// Adds a new joint between bodies that exist. Its frames are taken at the scales that the batch gives them.
    pub fn add_joint(&mut self, joint: NewJoint) -> &mut Self {
        self.joints.added.push(joint);
        self
    }

    /// Adds the removal of a joint.
    pub fn remove_joint(&mut self, joint: JointId) -> &mut Self {
        self.joints.removed.push(joint);
        self
    }
}

impl From<Candidate> for Batch {
    fn from(candidate: Candidate) -> Self {
        Self { changes: vec![candidate], ..Self::default() }
    }
}
