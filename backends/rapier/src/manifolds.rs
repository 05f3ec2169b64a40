//! Contact manifolds, which carry the solver's impulses from one step to the next.

use hullpack::contact::{ContactPoint, Pair};
use hullpack::glam::Vec3;
use rapier3d::geometry::{ContactData, ContactManifold};
use rapier3d::parry::query::{ContactManifoldsWorkspace, TrackedContact, TypedWorkspaceData, WorkspaceData};
use rapier3d::parry::shape::PackedFeatureId;
use smallvec::SmallVec;

/// Tells Rapier that a pair's manifolds trade places. All else that lasts is in the manifolds themselves.
#[derive(Clone)]
struct Workspace;

impl WorkspaceData for Workspace {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(Self)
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
        workspace.get_or_insert_with(|| Workspace.into());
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
