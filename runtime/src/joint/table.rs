//! The table of joints, by id and by body.

use std::collections::{BTreeMap, BTreeSet};

use super::{Joint, JointId};
use crate::body::BodyId;
use crate::journal::Before;

#[derive(Default)]
pub(crate) struct JointTable {
    joints: BTreeMap<JointId, Joint>,
    by_body: BTreeSet<(BodyId, JointId)>,
    /// How many ids have been given out.
    pub(crate) issued: u64,
    pub(crate) before: Before<JointId, Joint>,
}

impl JointTable {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.joints.is_empty()
    }

    pub(crate) fn get(&self, id: JointId) -> Option<&Joint> {
        self.joints.get(&id)
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Joint> {
        self.joints.values()
    }

    pub(crate) fn of(&self, body: BodyId) -> impl Iterator<Item = &Joint> {
        self.by_body.range((body, JointId(0))..=(body, JointId(u64::MAX))).map(|(_, id)| &self.joints[id])
    }

    /// The ids for the next joints, in order. Looking takes none, so a failed batch leaves no trace.
    pub(crate) fn next_ids(&self) -> impl Iterator<Item = JointId> + use<> {
        (self.issued..).map(JointId)
    }

    /// Adds a joint, or replaces the one with its id.
    pub(crate) fn put(&mut self, joint: Joint) {
        self.remove(joint.id);
        self.issued = self.issued.max(joint.id.0 + 1);
        self.by_body.extend(joint.bodies().map(|body| (body, joint.id)));
        self.joints.insert(joint.id, joint);
    }

    pub(crate) fn remove(&mut self, id: JointId) -> Option<Joint> {
        self.before.note(id, self.joints.get(&id));
        let joint = self.joints.remove(&id)?;
        joint.bodies().for_each(|body| _ = self.by_body.remove(&(body, id)));
        Some(joint)
    }
}
