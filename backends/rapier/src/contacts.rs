//! Which bodies really touch, and how hard they met.
//!
//! Rapier says that a contact has started when two shapes are within 2 cm, which may be steps before they meet, or
//! never. So such a pair is *pending* until it pushes or overlaps, and its event has the impulse of the impact.

use hullpack::backend::{ContactChange, Touch};
use hullpack::glam::Vec3;
use hullpack::{BodyId, SubShapeId};
use rapier3d::dynamics::{RigidBodyHandle, RigidBodySet};
use rapier3d::geometry::{ColliderHandle, Contact, ContactManifold, ContactPair};
use rapier3d::pipeline::PhysicsWorld;
use rustc_hash::FxHashMap;

use crate::before::Before;
use crate::handles::{Handles, index_of, slot};

/// Names a pair of colliders, whichever comes first.
pub(crate) type PairKey = [(u32, u32); 2];

pub(crate) fn key_of(colliders: [ColliderHandle; 2]) -> PairKey {
    let [a, b] = colliders.map(ColliderHandle::into_raw_parts);
    [a.min(b), a.max(b)]
}

#[derive(Clone, Copy)]
struct Started {
    /// In the order of Rapier's pair.
    bodies: [(BodyId, RigidBodyHandle); 2],
    /// The step of its last event, unless it is pending.
    reported: Option<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct Contacts {
    started: FxHashMap<PairKey, Started>,
    /// How many pending pairs each rigid body is in, by its index.
    pending: Vec<u32>,
    /// Those of the last step.
    pub(crate) changes: Vec<ContactChange>,
}

impl Contacts {
    pub(crate) fn start(&mut self, key: PairKey, owners: [Handles; 2]) {
        self.stop(key);
        owners.iter().for_each(|owner| *slot(&mut self.pending, index_of(owner.body)) += 1);
        self.started.insert(key, Started { bodies: owners.map(|owner| (owner.id, owner.body)), reported: None });
    }

    pub(crate) fn stop(&mut self, key: PairKey) {
        let Some(Started { bodies, reported }) = self.started.remove(&key) else { return };
        match reported {
            Some(_) => self.changes.push(ContactChange::Ended(bodies.map(|(id, _)| id))),
            None => bodies.iter().for_each(|&(_, body)| self.pending[index_of(body)] -= 1),
        }
    }

    /// After a step, looks at the pairs of those bodies that have a pending one, or were jolted as by a hit.
    pub(crate) fn examine(&mut self, physics: &PhysicsWorld, before: &Before, moved: &[RigidBodyHandle]) {
        for &handle in moved {
            let body = &physics.bodies[handle];
            let (was, extent) = (before.of(&physics.bodies, handle).velocity, body.mass_properties().max_extent());
            let jolt = was.linear.distance(body.linvel()) + was.angular.distance(body.angvel()) * extent;
            if 2.5 * jolt >= Touch::HIT_SPEED || self.pending.get(index_of(handle)).is_some_and(|&count| count > 0) {
                let pairs = body.colliders().iter().flat_map(|&it| physics.narrow_phase.contact_pairs_with(it));
                for pair in pairs.filter(|pair| pair.has_any_active_contact()) {
                    self.examine_pair(&physics.bodies, before, pair);
                }
            }
        }
    }

    fn examine_pair(&mut self, bodies: &RigidBodySet, before: &Before, pair: &ContactPair) -> Option<()> {
        let started = self.started.get_mut(&key_of([pair.collider1, pair.collider2]))?;
        // One impact can span two steps.
        if started.reported.is_some_and(|step| step + 1 >= before.step) {
            return None;
        }
        let touches = pair.manifolds().iter().filter_map(|manifold| touch(bodies, before, started.bodies, manifold));
        let hits = touches.filter(|touch| started.reported.is_none() || touch.speed >= Touch::HIT_SPEED);
        let touch =
            hits.reduce(|a, b| Touch { impulse: a.impulse + b.impulse, ..if b.impulse > a.impulse { b } else { a } })?;
        if started.reported.replace(before.step).is_some() {
            self.changes.push(ContactChange::Hit(touch));
        } else {
            started.bodies.iter().for_each(|&(_, body)| self.pending[index_of(body)] -= 1);
            self.changes.push(ContactChange::Began(touch));
        }
        Some(())
    }
}

/// The points of a manifold that the solver saw.
pub(crate) fn solved_points(manifold: &ContactManifold) -> impl Iterator<Item = &Contact> {
    manifold.data.solver_contacts.iter().map(|solved| &manifold.points[solved.contact_indices()[0] as usize])
}

/// `None` if the manifold neither pushed nor overlaps.
fn touch(
    bodies: &RigidBodySet,
    before: &Before,
    pair: [(BodyId, RigidBodyHandle); 2],
    manifold: &ContactManifold,
) -> Option<Touch> {
    let (mut impulse, mut weight, mut arms) = (0.0, 0.0, [Vec3::ZERO; 2]);
    for Contact { data, .. } in solved_points(manifold).filter(|point| point.data.impulse > 0.0 || point.dist <= 0.0) {
        let share = data.impulse.max(f32::EPSILON);
        (impulse, weight) = (impulse + data.impulse, weight + share);
        arms = [arms[0] + data.solver_dp1 * share, arms[1] + data.solver_dp2 * share];
    }
    if weight == 0.0 {
        return None;
    }
    // The solver's arms start at the centre of mass of a body that it can push, and at the origin otherwise.
    let (motions, dominance) = (pair.map(|(_, body)| before.of(bodies, body)), manifold.data.relative_dominance);
    let is_pushed = [dominance <= 0, dominance >= 0];
    let points =
        [0, 1].map(|side| arms[side] / weight + if is_pushed[side] { motions[side].center } else { Vec3::ZERO });
    let normal = manifold.data.normal;
    Some(Touch {
        bodies: pair.map(|(id, _)| id),
        sub_shapes: [manifold.subshape1, manifold.subshape2].map(SubShapeId::from_bits),
        point: points[0].midpoint(points[1]),
        normal,
        impulse,
        speed: (motions[0].velocity_at(points[0]) - motions[1].velocity_at(points[1])).dot(normal),
    })
}
