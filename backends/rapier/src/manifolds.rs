//! Contact manifolds, which carry the solver's impulses from one step to the next.

use hullpack::contact::{ContactPoint, Pair};
use hullpack::glam::Vec3;
use rapier3d::geometry::{ContactData, ContactManifold};
use rapier3d::math::Pose;
use rapier3d::parry::query::{ContactManifoldsWorkspace, TrackedContact, TypedWorkspaceData, WorkspaceData};
use rapier3d::parry::shape::{PackedFeatureId, Shape};
use smallvec::SmallVec;

/// How far, in metres, a body may move over scenery before its contacts are found anew.
const REUSE: f32 = 0.01;

/// Tells Rapier that a pair's manifolds trade places. It holds where the mover was on the scenery when they were found.
#[derive(Clone)]
struct Workspace(Option<Pose>);

impl WorkspaceData for Workspace {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(self.clone())
    }
}

/// A contact of the last step.
struct Earlier {
    guest_leaf: u32,
    /// The host's.
    normal: Vec3,
    points: [Vec3; 2],
    data: Option<ContactData>,
}

/// Replaces a pair's manifolds, and says whether one leans on a neighbour.
pub(crate) fn update(
    pair: &Pair<'_>,
    margin: f32,
    manifolds: &mut Vec<ContactManifold>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) -> bool {
    let guest = pair.guest();
    let (mut earlier, found) = (take_contacts(manifolds, guest), pair.manifolds(margin));
    // Spare manifolds are kept for their memory. Rapier rebuilds its whole solver graph for a pair with a workspace, which
    // one that has never had a second manifold does not need.
    manifolds.resize_with(found.len().max(manifolds.len()), ContactManifold::new);
    if manifolds.len() > 1 {
        workspace.get_or_insert_with(|| Workspace(None).into());
    }

    let mut leans_on_neighbour = false;
    for (manifold, found) in manifolds.iter_mut().zip(found) {
        leans_on_neighbour |= found.leans_on_neighbour();
        [manifold.subshape1, manifold.subshape2] = found.leaves;
        [manifold.local_n1, manifold.local_n2] = found.normals;
        manifold.subshape_poses = None;
        let start = earlier.partition_point(|contact| contact.guest_leaf < found.leaves[guest]);
        let count = earlier[start..].partition_point(|contact| contact.guest_leaf == found.leaves[guest]);
        // A point is the same if it stayed put on either shape. A lone one may also have rolled.
        let reach = if count == 1 && found.points().len() == 1 { f32::MAX } else { margin };
        for &ContactPoint { points: [first, second], distance, .. } in found.points() {
            let drift = |old: &Earlier| old.points[0].distance(first).min(old.points[1].distance(second));
            let same = (earlier[start..start + count].iter_mut())
                .filter(|old| old.data.is_some() && old.normal.dot(found.normals[1 - guest]) > 0.95)
                .filter(|old| drift(old) <= reach)
                .min_by(|a, b| drift(a).total_cmp(&drift(b)));
            let data = same.and_then(|old| old.data.take()).unwrap_or_default();
            let feature = PackedFeatureId::UNKNOWN;
            manifold
                .points
                .push(TrackedContact { data, ..TrackedContact::new(first, second, feature, feature, distance) });
        }
    }
    leans_on_neighbour
}

/// Notes where a body is on some scenery whose contacts with it were just found, so that they can be [reused](reuse).
pub(crate) fn remember(
    on_scenery: Pose,
    manifolds: &[ContactManifold],
    workspace: &mut Option<ContactManifoldsWorkspace>,
) {
    if workspace.is_some() || manifolds.iter().any(|manifold| !manifold.points.is_empty()) {
        let workspace = workspace.get_or_insert_with(|| Workspace(None).into());
        workspace.0.downcast_mut().into_iter().for_each(|Workspace(pose)| *pose = Some(on_scenery));
    }
}

/// Brings the contacts of a body that has hardly moved on some scenery up to date, and says whether it could.
///
/// Rapier has such a test too. But it multiplies a turn by the size of the larger shape, so on a level's mesh it fails.
pub(crate) fn reuse(
    (side, mover, on_scenery): (usize, &dyn Shape, Pose),
    pos12: &Pose,
    manifolds: &mut [ContactManifold],
    workspace: &Option<ContactManifoldsWorkspace>,
) -> bool {
    let Some(Workspace(Some(found_at))) = workspace.as_ref().and_then(|it| it.0.downcast_ref()) else { return false };
    let (moved, ball) = (found_at.inv_mul(&on_scenery), mover.compute_local_bounding_sphere());
    let drift = (moved * ball.center).distance(ball.center) + 2.0 * moved.rotation.xyz().length() * ball.radius;
    if drift > REUSE.min(0.05 * ball.radius) {
        return false;
    }
    for manifold in manifolds {
        // The normal stays with the scenery.
        match side {
            0 => manifold.local_n1 = pos12.rotation * -manifold.local_n2,
            _ => manifold.local_n2 = pos12.rotation.inverse() * -manifold.local_n1,
        }
        for point in &mut manifold.points {
            let gap = pos12 * point.local_p2 - point.local_p1;
            point.dist = gap.dot(manifold.local_n1);
            let slip = gap - manifold.local_n1 * point.dist;
            match side {
                0 => point.local_p2 -= pos12.rotation.inverse() * slip,
                _ => point.local_p1 += slip,
            }
        }
    }
    true
}

/// Empties the manifolds, and sorts their contacts by the guest's leaf.
fn take_contacts(manifolds: &mut [ContactManifold], guest: usize) -> SmallVec<[Earlier; 8]> {
    let mut contacts = SmallVec::<[Earlier; 8]>::new();
    for manifold in manifolds {
        let guest_leaf = [manifold.subshape1, manifold.subshape2][guest];
        let normal = [manifold.local_n1, manifold.local_n2][1 - guest];
        contacts.extend(manifold.points.drain(..).map(|contact| Earlier {
            guest_leaf,
            normal,
            points: [contact.local_p1, contact.local_p2],
            data: Some(contact.data),
        }));
    }
    contacts.sort_unstable_by_key(|contact| contact.guest_leaf);
    contacts
}
