//! The world's joints as Rapier's.

mod load;
mod lower;
mod stop;

use std::collections::{BTreeMap, BTreeSet};

use hullpack::backend::{BackendError, BackendErrorKind, JointSpec, Joints, Mismatch};
use hullpack::joint::{Anchor, JointId};
use rapier3d::dynamics::{GenericJoint, ImpulseJointHandle, RigidBodyBuilder, RigidBodyHandle};
use rapier3d::pipeline::PhysicsWorld;
use smallvec::SmallVec;

use self::lower::{Piece, lower};
use self::stop::Stop;
use crate::Rapier;
use crate::before::Before;

#[derive(Clone)]
struct Held {
    bodies: [RigidBodyHandle; 2],
    pieces: SmallVec<[(ImpulseJointHandle, Option<Stop>); 1]>,
    break_force: f32,
    break_torque: f32,
}

#[derive(Clone, Default)]
pub(crate) struct HeldJoints {
    held: BTreeMap<JointId, Held>,
    /// Those that need attention at each step, because they have stops or can break.
    watched: BTreeSet<JointId>,
    overloaded: Vec<JointId>,
    /// Stands for the fixed world, once a joint needs that.
    ground: Option<RigidBodyHandle>,
}

impl HeldJoints {
    fn awake<'a>(&'a self, physics: &PhysicsWorld) -> impl Iterator<Item = (JointId, &'a Held)> {
        let is_awake = |&body| physics.bodies.get(body).is_some_and(|body| body.is_dynamic() && !body.is_sleeping());
        self.watched.iter().map(|id| (*id, &self.held[id])).filter(move |(_, held)| held.bodies.iter().any(is_awake))
    }

    /// Before a step, engages the stops that it may reach. Those of sleepers too, since the step may wake them.
    pub(crate) fn steer(&self, physics: &mut PhysicsWorld, seconds: f32) {
        for (handle, stop) in self.watched.iter().flat_map(|id| &self.held[id].pieces) {
            stop.iter().for_each(|stop| _ = stop.steer(physics, *handle, seconds));
        }
    }

    /// After a step, notes the joints that it overloaded.
    pub(crate) fn weigh(&mut self, physics: &PhysicsWorld, before: &Before) {
        let mut overloaded = std::mem::take(&mut self.overloaded);
        overloaded.clear();
        for (id, held) in self.awake(physics).filter(|(_, held)| held.can_break()) {
            let pieces = held.pieces.iter().filter_map(|&(handle, _)| physics.impulse_joints.get(handle));
            let (force, torque) = load::carried(physics, before, pieces);
            overloaded.extend((force > held.break_force || torque > held.break_torque).then_some(id));
        }
        self.overloaded = overloaded;
    }
}

impl Held {
    fn can_break(&self) -> bool {
        self.break_force.min(self.break_torque).is_finite()
    }
}

impl Rapier {
    /// `None` if the body has drifted away, or if the ground is asked for and has yet to be made.
    fn carrier(&self, anchor: Anchor) -> Option<RigidBodyHandle> {
        let ground = self.joints.ground.filter(|&ground| self.physics.bodies.contains(ground));
        anchor.body.map_or(ground, |body| self.body_handle(body))
    }

    /// Has the contacts between two bodies, and the seams around them, judged anew.
    fn rejoin(&mut self, bodies: [RigidBodyHandle; 2]) {
        for id in bodies.map(|body| self.table.owner(body).map(|owner| owner.id)).into_iter().flatten() {
            self.table.forget_survey(id);
            let Ok(body) = self.stir_dynamic(id) else { continue };
            for &handle in self.physics.bodies[body].colliders() {
                let same = self.physics.colliders[handle].shared_shape().clone();
                self.physics.colliders[handle].set_shape(same);
            }
        }
    }

    /// Changes a joint's limits and drives in place, if it has the same bodies and as many pieces as before.
    fn amend(
        &mut self,
        id: JointId,
        bodies: [RigidBodyHandle; 2],
        pieces: &[Piece],
    ) -> Option<Vec<ImpulseJointHandle>> {
        let held = self.joints.held.get(&id).filter(|held| held.pieces.len() == pieces.len())?;
        let handles: Vec<_> = held.pieces.iter().map(|&(handle, _)| handle).collect();
        for (&handle, piece) in handles.iter().zip(pieces) {
            let joint = self.physics.impulse_joints.get_mut(handle, true)?;
            let is_alike = [joint.body1(), joint.body2()] == bodies
                && (joint.data.contacts_enabled, joint.data.enabled)
                    == (piece.joint.contacts_enabled, piece.joint.enabled);
            is_alike.then(|| joint.data = GenericJoint { user_data: joint.data.user_data, ..piece.joint })?;
        }
        Some(handles)
    }
}

impl Joints for Rapier {
    fn put_joint(&mut self, spec: &JointSpec<'_>) -> Result<(), BackendError> {
        spec.anchors.iter().filter_map(|anchor| anchor.body).for_each(|body| _ = self.fetch(body));
        if spec.anchors.iter().any(|&anchor| anchor.body.is_none() && self.carrier(anchor).is_none()) {
            self.joints.ground = Some(self.physics.insert_body(RigidBodyBuilder::fixed()));
        }
        let [Some(first), Some(second)] = spec.anchors.map(|anchor| self.carrier(anchor)) else {
            let error = BackendError::new("a body of the joint has drifted; commit it first");
            return Err(error.with_kind(BackendErrorKind::Drifted));
        };
        let (bodies, pieces) = ([first, second], lower(spec));
        let handles = self.amend(spec.id, bodies, &pieces).unwrap_or_else(|| {
            self.remove_joint(spec.id);
            self.rejoin(bodies);
            pieces.iter().map(|piece| self.physics.insert_impulse_joint(first, second, piece.joint)).collect()
        });
        let (break_force, break_torque) = (spec.constraint.break_force, spec.constraint.break_torque);
        let pieces = handles.into_iter().zip(pieces.into_iter().map(|piece| piece.stop)).collect();
        let held = Held { bodies, pieces, break_force, break_torque };
        if held.can_break() || held.pieces.iter().any(|(_, stop)| stop.is_some()) {
            self.joints.watched.insert(spec.id);
        } else {
            self.joints.watched.remove(&spec.id);
        }
        self.joints.held.insert(spec.id, held);
        Ok(())
    }

    fn remove_joint(&mut self, id: JointId) {
        let Some(held) = self.joints.held.remove(&id) else { return };
        self.joints.watched.remove(&id);
        held.pieces.iter().for_each(|&(handle, _)| _ = self.physics.remove_impulse_joint(handle));
        self.rejoin(held.bodies);
    }

    fn confirm_joint(&self, spec: &JointSpec<'_>) -> Result<(), Mismatch> {
        let (held, wanted) = (self.joints.held.get(&spec.id).ok_or(Mismatch::Joint)?, lower(spec));
        let holds = |(&(handle, stop), wanted): (&(ImpulseJointHandle, _), &Piece)| {
            self.physics.impulse_joints.get(handle).is_some_and(|joint| {
                let bodies = [joint.body1(), joint.body2()].map(Some);
                bodies == spec.anchors.map(|anchor| self.carrier(anchor))
                    && stop == wanted.stop
                    && wanted.is(&joint.data)
            })
        };
        let is_whole = held.pieces.len() == wanted.len()
            && held.pieces.iter().zip(&wanted).all(holds)
            && (held.break_force, held.break_torque) == (spec.constraint.break_force, spec.constraint.break_torque);
        is_whole.then_some(()).ok_or(Mismatch::Joint)
    }

    fn overloaded_joints(&self, report: &mut dyn FnMut(JointId)) {
        self.joints.overloaded.iter().copied().for_each(report);
    }
}
