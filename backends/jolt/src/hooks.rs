//! What Jolt's threads ask of Rust during a step. Nothing here changes anything.

use std::pin::Pin;

use hullpack::contact::{Collidable, Pair};
use hullpack::{Pose, SubShapeId};
use smallvec::SmallVec;

use crate::contacts::Contacts;
use crate::joint::JointTable;
use crate::native::ffi;
use crate::table::Table;

/// In metres: the gap within which Jolt makes speculative contacts.
const MARGIN: f32 = 0.02;

pub(crate) struct Hooks<'a> {
    pub(crate) table: &'a Table,
    pub(crate) joints: &'a JointTable,
    pub(crate) contacts: &'a Contacts,
}

impl Hooks<'_> {
    /// Whether a joint keeps two bodies from colliding.
    pub(crate) fn are_joined(&self, bodies: &[u64; 2]) -> bool {
        self.joints.keeps_apart(*bodies)
    }

    pub(crate) fn surface(&self, bodies: &[u64; 2], sub_shapes: &[u32; 2]) -> ffi::Surface {
        let [a, b] = [0, 1].map(|side| self.table.known(bodies[side]).grip_at(SubShapeId::from_bits(sub_shapes[side])));
        ffi::Surface {
            friction: a.friction.1.apply(a.friction.0, b.friction.1, b.friction.0),
            restitution: a.restitution.1.apply(a.restitution.0, b.restitution.1, b.restitution.0),
        }
    }

    pub(crate) fn is_news(&self, pair: ffi::SlotPair, speed: f32) -> bool {
        self.contacts.is_news(pair, speed)
    }

    /// Finds the contacts of a dynamic body with some scenery, without those at seams.
    pub(crate) fn judge(
        &self,
        mover: &ffi::Placed,
        scenery: &ffi::Placed,
        neighbours: &[ffi::Placed],
        mut out: Pin<&mut ffi::Manifolds>,
    ) {
        let mut named = SmallVec::<[[u32; 2]; 8]>::new();
        for (own, filter) in self.table.known(mover.id).slices() {
            for host in self.table.known(scenery.id).slices_meeting(filter) {
                let around = |visit: &mut dyn FnMut(&dyn Collidable, Pose)| {
                    for other in neighbours.iter().chain([scenery]) {
                        let slices = self
                            .table
                            .known(other.id)
                            .slices_meeting(filter)
                            .filter(|it| !std::ptr::eq(*it, host) || other.id != scenery.id);
                        slices.for_each(|slice| visit(slice.solid(), relative(scenery.pose, other.pose)));
                    }
                };
                let pair = Pair::among([host.solid(), own.solid()], relative(scenery.pose, mover.pose), 1, &around);
                for manifold in pair.manifolds(MARGIN) {
                    let sub_shapes = [own.sub_shape(manifold.leaves[1]), host.sub_shape(manifold.leaves[0])];
                    // Jolt keeps a manifold under the ids of its leaves, which must therefore differ.
                    if !named.contains(&sub_shapes) {
                        let points = manifold
                            .points()
                            .iter()
                            .map(|it| ffi::Point { position: it.points[1].into(), gap: it.distance });
                        out.as_mut().add(
                            &sub_shapes,
                            &manifold.normals[0].into(),
                            &SmallVec::<[_; 9]>::from_iter(points),
                        );
                        named.push(sub_shapes);
                    }
                }
            }
        }
    }
}

/// One pose in the coordinates of another.
pub(crate) fn relative(frame: impl Into<Pose>, pose: impl Into<Pose>) -> Pose {
    let (frame, pose) = (frame.into(), pose.into());
    let back = frame.rotation.as_dquat().normalize().conjugate();
    Pose::new(
        (back * (pose.position.as_dvec3() - frame.position.as_dvec3())).as_vec3(),
        (back * pose.rotation.as_dquat()).as_quat(),
    )
}
