//! Joints. Each is one constraint in Jolt's solver, whose rows are worked out here.
//!
//! Jolt's own constraints have no limit on a distance from an axis or on a whole turn, no soft limit on an angle, and one
//! drive for each axis. A joint of the world may have any of those, so one form serves all.

mod rows;
mod solver;

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;

use hullpack::BodyId;
use hullpack::backend::{BackendError, JointSpec, Joints, Mismatch};
use hullpack::joint::{Anchor, Constraint, JointId};
use rustc_hash::FxHashMap;

pub(crate) use self::solver::JointSolver;
use crate::Jolt;
use crate::native::ffi::{self, Waking};

const FIXED_WORLD: u64 = u64::MAX;

#[derive(PartialEq)]
struct Definition {
    anchors: [Anchor; 2],
    constraint: Constraint,
}

impl Definition {
    fn bodies(&self) -> [u64; 2] {
        self.anchors.map(|anchor| anchor.body.map_or(FIXED_WORLD, BodyId::to_bits))
    }

    /// Each of its bodies, with the link that it makes from there.
    fn links(&self) -> impl Iterator<Item = (u64, Link)> {
        let ([a, b], collides) = (self.bodies(), self.constraint.collides);
        let both = [(a, Link { other: b, collides }), (b, Link { other: a, collides })];
        both.into_iter().filter(move |_| a != FIXED_WORLD && b != FIXED_WORLD)
    }

    fn can_break(&self) -> bool {
        self.constraint.break_force.min(self.constraint.break_torque).is_finite()
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Link {
    other: u64,
    collides: bool,
}

/// Saved states share it until it changes.
#[derive(Clone, Default)]
pub(crate) struct JointTable(Arc<Tables>);

#[derive(Clone, Default)]
struct Tables {
    joints: BTreeMap<JointId, Arc<Definition>>,
    /// By body.
    links: FxHashMap<u64, Vec<Link>>,
}

impl JointTable {
    pub(crate) fn keeps_apart(&self, [body, other]: [u64; 2]) -> bool {
        self.0.links.get(&body).is_some_and(|links| links.contains(&Link { other, collides: false }))
    }

    pub(crate) fn joined_to(&self, body: u64) -> impl Iterator<Item = u64> {
        self.0.links.get(&body).into_iter().flatten().map(|link| link.other)
    }

    fn set(&mut self, id: JointId, new: Option<Arc<Definition>>) {
        let Tables { joints, links } = Arc::make_mut(&mut self.0);
        for (body, link) in joints.remove(&id).iter().flat_map(|old| old.links()) {
            let mut own = links.remove(&body).unwrap_or_default();
            own.iter().position(|&it| it == link).map(|at| own.swap_remove(at));
            links.extend((!own.is_empty()).then_some((body, own)));
        }
        new.iter().flat_map(|new| new.links()).for_each(|(body, link)| links.entry(body).or_default().push(link));
        joints.extend(new.map(|new| (id, new)));
    }

    /// Gives a system that has the joints of `old` these instead.
    pub(crate) fn catch_up(&self, old: &Self, mut system: Pin<&mut ffi::System>) {
        if Arc::ptr_eq(&self.0, &old.0) {
            return;
        }
        let (old, new) = (&old.0.joints, &self.0.joints);
        old.keys()
            .filter(|id| !new.contains_key(id))
            .for_each(|id| system.as_mut().remove_joint(id.to_bits(), Waking::Nothing));
        for (id, joint) in new.iter().filter(|(id, joint)| old.get(id).is_none_or(|old| !Arc::ptr_eq(old, joint))) {
            system.as_mut().put_joint(id.to_bits(), &joint.bodies(), JointSolver::new(joint), Waking::Nothing);
        }
    }
}

impl Joints for Jolt {
    fn put_joint(&mut self, spec: &JointSpec<'_>) -> Result<(), BackendError> {
        let joint = Arc::new(Definition { anchors: spec.anchors, constraint: spec.constraint.clone() });
        self.system.pin_mut().put_joint(spec.id.to_bits(), &joint.bodies(), JointSolver::new(&joint), Waking::Touched);
        self.joints.set(spec.id, Some(joint));
        Ok(())
    }

    fn remove_joint(&mut self, joint: JointId) {
        self.system.pin_mut().remove_joint(joint.to_bits(), Waking::Touched);
        self.joints.set(joint, None);
    }

    fn confirm_joint(&self, spec: &JointSpec<'_>) -> Result<(), Mismatch> {
        let held = self.system.solver_of(spec.id.to_bits()).map(JointSolver::definition);
        let is_as_asked = held.is_some_and(|held| held.anchors == spec.anchors && held.constraint == *spec.constraint);
        is_as_asked.then_some(()).ok_or(Mismatch::Joint)
    }

    fn overloaded_joints(&self, report: &mut dyn FnMut(JointId)) {
        let breakable = self.joints.0.joints.iter().filter(|(_, joint)| joint.can_break()).map(|(&id, _)| id);
        breakable
            .filter(|id| self.system.solver_of(id.to_bits()).is_some_and(JointSolver::is_overloaded))
            .for_each(report);
    }
}
