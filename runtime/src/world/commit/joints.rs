//! The joints' share of a commit: those that it names, and those of the bodies that it changes or removes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::Vec3;

use crate::backend::{Backend, BackendError, JointSpec, Mismatch};
use crate::body::{Body, BodyId};
use crate::joint::{Joint, JointId, JointTable, NewJoint, Rigging};
use crate::world::{World, WorldError};

/// What a batch asks of joints.
#[derive(Clone, Debug, Default)]
pub(in crate::world) struct JointEdits {
    pub(in crate::world) added: Vec<NewJoint>,
    /// Joints that have their ids. A new one must have one of the table's next, and `added` must then be empty.
    pub(in crate::world) put: Vec<Joint>,
    pub(in crate::world) removed: Vec<JointId>,
}

/// Edits that have passed validation.
#[derive(Default)]
pub(super) struct JointPlan {
    /// As they will be. This has every joint of a changed body, since a commit repairs those too.
    kept: BTreeMap<JointId, Joint>,
    removed: BTreeSet<JointId>,
    pub(super) added: Vec<JointId>,
}

impl<B: Backend> World<B> {
    /// `changed` and `spawned` are bodies as the batch leaves them.
    pub(super) fn plan_joints<'a>(
        &self,
        edits: JointEdits,
        changed: impl Iterator<Item = &'a Body> + Clone,
        spawned: &'a [Body],
        removals: &[BodyId],
    ) -> Result<JointPlan, WorldError> {
        let JointEdits { added, put, removed } = edits;
        removed.iter().try_for_each(|&id| self.joint(id).map(drop))?;
        let mut plan = JointPlan { removed: removed.into_iter().collect(), ..JointPlan::default() };
        plan.removed.extend(removals.iter().flat_map(|&body| self.joints.of(body)).map(Joint::id));
        let carried = changed.clone().flat_map(|body| self.joints.of(body.id));
        plan.kept.extend(carried.map(|joint| (joint.id, joint.clone())));
        plan.kept.retain(|id, _| !plan.removed.contains(id));
        plan.kept.extend(put.into_iter().map(|joint| (joint.id, joint)));
        plan.removed.retain(|id| !plan.kept.contains_key(id));
        if plan.kept.is_empty() && added.is_empty() {
            return Ok(plan);
        }

        let mut scales: HashMap<_, _> = changed.chain(spawned).map(|body| (body.id, Some(body.state.scale))).collect();
        scales.extend(removals.iter().map(|&body| (body, None)));
        let scale_of = |body: Option<BodyId>| {
            let Some(id) = body else { return Ok(Vec3::ONE) };
            let unchanged = || self.stage.bodies.get(id).map(|body| body.state.scale);
            scales.get(&id).copied().unwrap_or_else(unchanged).ok_or(WorldError::StaleBody(id))
        };
        for (NewJoint { name, anchors, constraint }, id) in added.into_iter().zip(self.joints.next_ids()) {
            let scales = [scale_of(anchors[0].body)?, scale_of(anchors[1].body)?];
            plan.kept
                .insert(id, Joint::new(id, name, None, Rigging { anchors, constraint: constraint.into(), scales }));
            plan.added.push(id);
        }
        for joint in plan.kept.values_mut() {
            let [first, second] = joint.given.anchors.map(|anchor| anchor.body);
            joint.fit([scale_of(first)?, scale_of(second)?])?;
        }
        Ok(plan)
    }
}

impl Joint {
    /// Checks it, and brings it to the scales of its bodies.
    pub(in crate::world) fn fit(&mut self, scales: [Vec3; 2]) -> Result<(), WorldError> {
        let name = &self.name;
        let invalid = |rule| WorldError::InvalidJoint { name: name.as_deref().unwrap_or_default().to_owned(), rule };
        self.given.validate().map_err(invalid)?;
        self.present = self.given.following(scales);
        self.present.validate().map_err(invalid)
    }
}

impl JointPlan {
    /// Gives a backend the joints that it does not hold as planned, and reads them back.
    pub(super) fn apply(&self, backend: &mut dyn Backend, table: &JointTable) -> Result<(), WorldError> {
        let is_as_before = |joint: &Joint| table.get(joint.id).is_some_and(|old| old.present == joint.present);
        for joint in self.kept.values() {
            if !is_as_before(joint) || confirm(backend, joint).is_err() {
                put(backend, joint)?;
            }
        }
        Ok(())
    }

    /// Removes the new joints from a backend, which must happen before their bodies go.
    pub(super) fn withdraw(&self, backend: &mut dyn Backend, table: &JointTable) {
        if let Some(joints) = backend.as_joints_mut() {
            self.kept.keys().filter(|&&id| table.get(id).is_none()).for_each(|&id| joints.remove_joint(id));
        }
    }

    /// Puts back the joints that were there before. One that cannot be is left for an audit to find.
    pub(super) fn restore(&self, backend: &mut dyn Backend, table: &JointTable) {
        for old in self.kept.keys().filter_map(|&id| table.get(id)) {
            if confirm(backend, old).is_err() {
                put(backend, old).ok();
            }
        }
    }

    pub(super) fn publish(self, backend: &mut dyn Backend, table: &mut JointTable) {
        for id in self.removed {
            table.remove(id);
            backend.as_joints_mut().into_iter().for_each(|joints| joints.remove_joint(id));
        }
        self.kept.into_values().for_each(|joint| table.put(joint));
    }
}

pub(super) fn confirm(backend: &dyn Backend, joint: &Joint) -> Result<(), Mismatch> {
    backend.as_joints().map_or(Ok(()), |joints| joints.confirm_joint(&JointSpec::of(joint)))
}

pub(super) fn put(backend: &mut dyn Backend, joint: &Joint) -> Result<(), WorldError> {
    if backend.simulates() {
        let lacking = || BackendError::lacking(&format!("joints, such as {:?}", joint.name()));
        backend.as_joints_mut().ok_or_else(lacking)?.put_joint(&JointSpec::of(joint))?;
    }
    let body = joint.bodies().next().expect("a valid joint has a body");
    confirm(backend, joint).map_err(|mismatch| WorldError::NotObserved(body, mismatch))
}
