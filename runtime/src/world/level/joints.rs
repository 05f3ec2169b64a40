//! The joints of a level, when it is placed and when it is reloaded.

use std::collections::HashMap;

use glam::Vec3;
use hullpack_schema::Transform;
use hullpack_schema::format::joints::JointPlacement;

use super::Blueprint;
use crate::backend::Backend;
use crate::body::{BodyId, LevelId};
use crate::joint::{Anchor, Joint, JointId, Rigging, frame_in, right_handed};
use crate::world::commit::JointEdits;
use crate::world::{World, WorldError};

/// A joint's name, and its rigging as it was authored.
pub(super) type Authored<'a> = (&'a str, Rigging);

impl<B: Backend> World<B> {
    /// The joints of a blueprint whose placements are, or will be, these bodies.
    pub(super) fn authored_joints<'a>(
        &self,
        blueprint: &'a Blueprint,
        bodies: &[BodyId],
    ) -> Result<Vec<Authored<'a>>, WorldError> {
        let joints = blueprint.joints()?;
        let placements = if joints.is_empty() { Vec::new() } else { blueprint.placements()? };
        let rig = |JointPlacement { name, bodies: ends, frames, constraint, .. }| {
            let carrier = |end: usize| match ends[end] {
                Some(at) => blueprint.place(&placements[at]),
                None => Ok(Transform::from_translation(self.origin)),
            };
            let (carriers, frames) = ([carrier(0)?, carrier(1)?], frames.map(|frame| blueprint.frame.nest(&frame)));
            let anchors = [0, 1].map(|end| {
                let frame = frames[end].with_rotation(right_handed(&frames[end]));
                Anchor { body: ends[end].map(|at| bodies[at]), frame: frame_in(&carriers[end], &frame) }
            });
            let sign = if blueprint.frame.is_mirrored() { Vec3::NEG_ONE } else { Vec3::ONE };
            let constraint = constraint.stretched(frames[0].scale.abs().as_vec3() * sign).into();
            Ok((name, Rigging { anchors, constraint, scales: carriers.map(|carrier| carrier.scale.as_vec3()) }))
        };
        joints.into_iter().map(rig).collect()
    }
}

/// Turns what authors changed about the joints of some levels into the edits of one batch.
pub(super) struct JointChanges<'a, Ids> {
    /// The joints of those levels that are still there.
    living: HashMap<(LevelId, &'a str), JointId>,
    new_ids: Ids,
    pub(super) edits: JointEdits,
}

impl<'a, Ids: Iterator<Item = JointId>> JointChanges<'a, Ids> {
    pub(super) fn new(living: impl Iterator<Item = &'a Joint>, new_ids: Ids) -> Self {
        let living = living.filter_map(|joint| Some(((joint.level?, joint.name()), joint.id))).collect();
        Self { living, new_ids, edits: JointEdits::default() }
    }

    /// A joint that its author left alone stays as the game has it, even if that is broken. One that was changed is
    /// made anew, unless the game has removed one of its bodies.
    pub(super) fn add_level(
        &mut self,
        level: LevelId,
        [old, new]: [Vec<Authored<'_>>; 2],
        will_exist: impl Fn(BodyId) -> bool,
    ) {
        let mut old: HashMap<_, _> = old.into_iter().collect();
        for (name, rigging) in new {
            let has_bodies = rigging.anchors.iter().all(|anchor| anchor.body.is_none_or(&will_exist));
            if old.remove(name).as_ref() != Some(&rigging) && has_bodies {
                let id = self.living.get(&(level, name)).copied().or_else(|| self.new_ids.next());
                self.edits.put.extend(id.map(|id| Joint::new(id, Some(name.into()), Some(level), rigging)));
            }
        }
        self.edits.removed.extend(old.into_keys().filter_map(|name| self.living.get(&(level, name))));
    }
}
