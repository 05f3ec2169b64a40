//! Finds the nodes at the ends of each joint.

use hullpack_schema::Constraint;
use rustc_hash::FxHashMap;

use super::physics::{Ends, Joint, Physics};
use super::{Context, Marks};
use crate::import::Fallible;
use crate::import::gltf::file::json;
use crate::{Code, Diagnostic};

/// A joint between nodes of the scene.
pub(crate) struct PlannedJoint {
    /// The node that names it.
    pub(crate) node: usize,
    pub(crate) frames: [usize; 2],
    /// Each end is held by the body at or above this node, or else by the world.
    pub(crate) holders: [Option<usize>; 2],
    /// In the file's units.
    pub(crate) constraint: Constraint,
}

/// The joints of the scene, in the order of their nodes. Those that are broken are reported.
pub(super) fn plan(
    context: &Context,
    marks: &[Marks],
    physics: &mut Physics,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<PlannedJoint> {
    let Context { document, scene, ignore_marks, .. } = context;
    let in_scene = std::cell::LazyCell::new(|| -> FxHashMap<usize, usize> {
        scene.nodes.iter().enumerate().map(|(at, node)| (node.index, at)).collect()
    });
    let find = |index: usize| -> Fallible<usize> {
        if index >= document.nodes.len() {
            return Err(json::missing("the joint's node", index, document.nodes.len(), Code::InvalidJoint).into());
        }
        in_scene.get(&index).copied().ok_or_else(|| {
            let message = format!("the joint was left out, because node {index} at its other end is not in the scene");
            Diagnostic::warning(Code::NotCooked, message, "Add that node to the scene, and give it a scale.").into()
        })
    };
    let place = |node: usize, Joint { ends, constraint, collides }| -> Fallible<PlannedJoint> {
        let (frames, holders) = match ends {
            Ends::Connected(other) => find(other).map(|other| ([node, other], [Some(node), Some(other)]))?,
            Ends::Between([a, b]) => ([node; 2], [a.map(find).transpose()?, b.map(find).transpose()?]),
        };
        Ok(PlannedJoint { node, frames, holders, constraint: Constraint::clone(&constraint).with_collision(collides) })
    };

    let mut joints = Vec::new();
    for at in (0..marks.len()).filter(|&at| !ignore_marks && !marks[at].is_dropped()) {
        let mut findings = Vec::new();
        match physics.joint(at, &mut findings).and_then(|joint| joint.map(|joint| place(at, joint)).transpose()) {
            Ok(joint) => joints.extend(joint),
            Err(fault) => findings.push(*fault),
        }
        diagnostics.extend(findings.into_iter().map(|finding| finding.at_node(scene.path(at))));
    }
    joints
}
