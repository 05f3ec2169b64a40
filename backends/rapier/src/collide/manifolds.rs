//! Contact manifolds, which carry the solver's impulses from one step to the next.

use hullpack::glam::{DAffine3, Vec3};
use rapier3d::geometry::{ContactData, ContactManifold};
use rapier3d::parry::query::{ContactManifoldsWorkspace, TrackedContact, TypedWorkspaceData, WorkspaceData};
use rapier3d::parry::shape::{PackedFeatureId, Shape as ParryShape};
use smallvec::SmallVec;

use super::leaves::{Pair, leaves};
use super::patch::{Patch, SAME_NORMAL};
use super::seams::{self, Touch};
use super::separation::{separation, tolerance};
use crate::ScaledShape;

/// Tells Rapier that a pair's manifolds come and go. All else that lasts is in the manifolds themselves.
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

fn is_one_leaf(shape: &dyn ParryShape) -> bool {
    shape.as_shape::<ScaledShape>().map_or(shape.is_convex(), |ours| ours.is_one_leaf)
}

impl Pair<'_> {
    pub(crate) fn update_manifolds(
        &self,
        margin: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) {
        // Rapier rebuilds its solver graph for a pair with a workspace, so two convex shapes keep one manifold instead.
        let is_simple = is_one_leaf(self.host) && is_one_leaf(self.guest) && manifolds.len() <= 1;
        if !is_simple {
            workspace.get_or_insert_with(|| Workspace.into());
        }
        let mut earlier = self.take_contacts(manifolds);
        let patches = self.patches(margin);
        manifolds.resize_with(patches.len().max(is_simple.into()), ContactManifold::new);

        for (manifold, patch) in manifolds.iter_mut().zip(patches) {
            [manifold.subshape1, manifold.subshape2] = self.ordered(patch.ids);
            [manifold.local_n1, manifold.local_n2] = self.normals(patch.normal);
            manifold.subshape_poses = None;
            let start = earlier.partition_point(|contact| contact.guest_leaf < patch.ids[1]);
            let count = earlier[start..].partition_point(|contact| contact.guest_leaf == patch.ids[1]);
            // A point is the same if it stayed put on either shape. A lone one may also have rolled.
            let reach = if count == 1 && patch.points.len() == 1 { f32::MAX } else { margin };
            for (point, distance) in patch.points {
                let [first, second] = self.points([point - patch.normal * distance, point]);
                let drift = |old: &Earlier| old.points[0].distance(first).min(old.points[1].distance(second));
                let same = (earlier[start..start + count].iter_mut())
                    .filter(|old| old.data.is_some() && old.normal.dot(patch.normal.as_vec3()) > 0.95)
                    .filter(|old| drift(old) <= reach)
                    .min_by(|a, b| drift(a).total_cmp(&drift(b)));
                let data = same.and_then(|old| old.data.take()).unwrap_or_default();
                let feature = PackedFeatureId::UNKNOWN;
                let contact = TrackedContact::new(first, second, feature, feature, distance as f32);
                manifold.points.push(TrackedContact { data, ..contact });
            }
        }
    }

    /// Empties the manifolds, and sorts their contacts by the guest's leaf.
    fn take_contacts(&self, manifolds: &mut [ContactManifold]) -> SmallVec<[Earlier; 8]> {
        let mut contacts = SmallVec::<[Earlier; 8]>::new();
        for manifold in manifolds {
            let [_, guest_leaf] = self.ordered([manifold.subshape1, manifold.subshape2]);
            let [normal, _] = self.ordered([manifold.local_n1, manifold.local_n2]);
            contacts.extend(manifold.points.drain(..).map(|contact| Earlier {
                guest_leaf,
                normal,
                points: [contact.local_p1, contact.local_p2],
                data: Some(contact.data),
            }));
        }
        contacts.sort_by_key(|contact| contact.guest_leaf);
        contacts
    }

    /// One patch for each two solids that touch, and for each plane and material of a surface that a solid touches.
    fn patches(&self, margin: f32) -> SmallVec<[Patch; 2]> {
        let palette = self.host.as_shape().map(ScaledShape::materials);
        let material = |id: u32| palette.as_ref().and_then(|palette| palette.at(id));
        let (mut patches, mut touches) = (SmallVec::<[Patch; 2]>::new(), Vec::new());
        self.guest_leaves(margin, &mut |guest| {
            let start = patches.len();
            touches.clear();
            leaves(self.host, &DAffine3::IDENTITY, guest.convex.bounds().grown(margin), &mut |host| {
                let Some(found) = separation(&host.convex, &guest.convex, margin.into()) else { return };
                let pair = [&host.convex, &guest.convex];
                match Touch::new(host, &guest.convex, found) {
                    Some(touch) => touches.push(touch),
                    None => patches.push(Patch::new([host.id, guest.id], pair, &found, margin.into())),
                }
            });
            let solids = patches.len();
            seams::patches(&mut touches, guest, margin.into(), |patch| {
                let is_alike = |kept: &&mut Patch| {
                    kept.normal.dot(patch.normal) >= SAME_NORMAL && material(kept.ids[0]) == material(patch.ids[0])
                };
                match patches[solids..].iter_mut().find(is_alike) {
                    Some(kept) => kept.points.extend(patch.points),
                    None if patch.points.is_empty() => {}
                    None => patches.push(patch),
                }
            });
            patches[start..].iter_mut().for_each(|patch| patch.simplify(tolerance(guest.convex.ball().1)));
        });
        patches
    }
}
