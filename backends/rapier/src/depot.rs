//! Static bodies that wait outside Rapier until something comes near.
//!
//! Rapier's state can only be saved by copying all of it, and a removal refits its whole tree. With the level in a depot,
//! which is a persistent map, both cost only what moves and the scenery around that.
//!
//! Each body that can meet scenery has a *cover*: a box within which Rapier has all of it. A body that is about to leave
//! its cover gets a new one. Scenery that no cover touches is sent back once there is much of it.

use hullpack::backend::{BackendError, BodySpec, Mismatch, Observation, Scene};
use hullpack::glam::Vec3;
use hullpack::{BodyId, Bounds, Motion, Pose};
use rapier3d::dynamics::{RigidBody, RigidBodyBuilder, RigidBodyHandle};
use rapier3d::geometry::Collider;
use rapier3d::pipeline::PhysicsWorld;
use rpds::HashTrieMapSync;
use rustc_hash::FxHashSet;

use crate::Rapier;
use crate::body::{self, Colliders, to_rapier};
use crate::handles::{Handles, index_of, slot};
use crate::surroundings::{colliders_of, radius_of};

/// How far, in metres, a body may go in a step beyond what its speed foretold. At 60 Hz, that is a blow of 24 m/s.
const SURPRISE: f32 = 0.4;
/// How much larger than needed, in metres, a new cover is, so that it lasts some steps.
const SLACK: f32 = 0.2;

/// A static body, ready to be inserted.
#[derive(Clone)]
struct Stored {
    pose: Pose,
    colliders: Colliders,
    geometry_generation: u64,
}

impl Stored {
    fn rigid_body(&self) -> RigidBody {
        RigidBodyBuilder::fixed().pose(to_rapier(self.pose)).build()
    }

    fn bounds(&self) -> Bounds {
        let boxes = self.colliders.iter().map(|collider| collider.shape().compute_aabb(&to_rapier(self.pose)));
        Bounds::around(boxes.flat_map(|aabb| [aabb.mins, aabb.maxs]))
    }
}

#[derive(Clone, Copy)]
struct Cover {
    body: RigidBodyHandle,
    bounds: Bounds,
    /// The ball that held the body when it last began a step.
    center: Vec3,
    radius: f32,
}

#[derive(Clone)]
pub(crate) struct Depot {
    /// A body stays here while Rapier has a copy of it.
    stored: HashTrieMapSync<BodyId, Stored>,
    /// By the index of the rigid body.
    covers: Vec<Option<Cover>>,
    /// Around all that was stored or moved since the last step.
    arrivals: Bounds,
    /// When Rapier has more bodies than this, those that are not needed are sent back.
    crowd: usize,
}

impl Depot {
    pub(crate) fn new() -> Self {
        Self { stored: HashTrieMapSync::new_sync(), covers: Vec::new(), arrivals: Bounds::EMPTY, crowd: 0 }
    }

    /// Stores a new or changed body if it is plain scenery, or else forgets it, and says which.
    pub(crate) fn offer(&mut self, spec: &BodySpec<'_>) -> Result<bool, BackendError> {
        let is_scenery = spec.state.motion == Motion::Static && !spec.state.trigger && spec.state.tuning.is_none();
        if is_scenery {
            let colliders = body::new_colliders(spec)?;
            self.store(spec.id, Stored { pose: spec.pose, colliders, geometry_generation: spec.geometry_generation });
        } else {
            self.remove(spec.id);
        }
        Ok(is_scenery)
    }

    pub(crate) fn remove(&mut self, id: BodyId) {
        self.stored.remove_mut(&id);
    }

    pub(crate) fn set_pose(&mut self, id: BodyId, pose: Pose) {
        if let Some(stored) = self.stored.get(&id) {
            self.store(id, Stored { pose, ..stored.clone() });
        }
    }

    pub(crate) fn colliders(&self, id: BodyId) -> &[Collider] {
        self.stored.get(&id).map_or(&[], |stored| &stored.colliders)
    }

    pub(crate) fn observe(&self, id: BodyId) -> Result<Observation, Mismatch> {
        let stored = self.stored.get(&id).ok_or(Mismatch::Missing)?;
        body::observe(&stored.rigid_body(), &stored.colliders[0], stored.colliders[1..].iter())
    }

    fn store(&mut self, id: BodyId, stored: Stored) {
        self.arrivals = self.arrivals.union(stored.bounds());
        self.stored.insert_mut(id, stored);
    }

    /// Makes sure that a body's cover will hold it through a step. Returns the cover, if it is a new one.
    fn cover(&mut self, physics: &PhysicsWorld, handle: RigidBodyHandle, seconds: f32) -> Option<Bounds> {
        let (body, cover) = (physics.bodies.get(handle)?, slot(&mut self.covers, index_of(handle)));
        let old = cover.take().filter(|old| old.body == handle);
        if !body.is_dynamic() && !colliders_of(physics, body).any(Collider::is_sensor) {
            return None;
        }
        let radius = colliders_of(physics, body).map(|collider| radius_of(body, collider)).fold(0.0, f32::max);
        let center = body.center_of_mass();
        let needed = Bounds::new(center, center).grown(radius + SURPRISE + body.linvel().length() * seconds);
        let kept = old.map(|old| old.bounds).filter(|bounds| bounds.contains(&needed));
        let bounds = kept.unwrap_or(needed.grown(SLACK));
        *cover = Some(Cover { body: handle, bounds, center, radius });
        kept.is_none().then_some(bounds)
    }

    /// Ends the step of each body that a blow has sent out of its cover, at the edge. It keeps its velocity.
    pub(crate) fn hold_back(&self, physics: &mut PhysicsWorld, moved: &[RigidBodyHandle]) {
        for &handle in moved {
            let Some(cover) = self.covers.get(index_of(handle)).copied().flatten().filter(|it| it.body == handle)
            else {
                continue;
            };
            let (body, room) = (&physics.bodies[handle], cover.bounds.grown(-cover.radius));
            let (end, way) = (body.center_of_mass(), body.center_of_mass() - cover.center);
            let excess = end - end.max(room.min).min(room.max);
            if excess != Vec3::ZERO && body.is_dynamic() {
                let lost = Vec3::select(excess.cmpeq(Vec3::ZERO), Vec3::ZERO, excess / way).max_element().min(1.0);
                let position = body.translation() - way * lost;
                physics.bodies[handle].set_translation(position, false);
            }
        }
    }
}

impl Rapier {
    /// Before a step, gives Rapier the scenery that its bodies may meet, and takes back what they have left behind.
    pub(crate) fn supply_scenery(&mut self, scene: Scene<'_>, seconds: f32) {
        let Some(depot) = &mut self.depot else { return };
        let physics = &self.physics;
        let new = Vec::from_iter(self.awake.iter().filter_map(|&handle| depot.cover(physics, handle, seconds)));
        let arrivals = std::mem::replace(&mut depot.arrivals, Bounds::EMPTY);
        if !arrivals.is_empty() {
            // What appears beside a body may change its seams, or wake it.
            for id in self.scenery_in(scene, self.covers().filter(|cover| cover.intersects(&arrivals))) {
                if self.fetch(id) {
                    self.arrived(id);
                }
            }
        }
        self.scenery_in(scene, new.into_iter()).into_iter().for_each(|id| _ = self.fetch(id));
        if self.depot.as_ref().is_some_and(|depot| self.table.ids().len() > depot.crowd) {
            self.send_back(scene);
        }
    }

    /// Gives Rapier a body from the depot, and says whether it lacked it.
    pub(crate) fn fetch(&mut self, id: BodyId) -> bool {
        let stored = self.depot.as_ref().filter(|_| self.table.get(id).is_none()).and_then(|it| it.stored.get(&id));
        let Some(stored) = stored else { return false };
        let PhysicsWorld { bodies, colliders, .. } = &mut self.physics;
        let body = bodies.insert(stored.rigid_body());
        stored.colliders.iter().for_each(|collider| _ = colliders.insert_with_parent(collider.clone(), body, bodies));
        self.table.set(Handles::plain(id, stored.geometry_generation, body, bodies[body].colliders()));
        true
    }

    fn covers(&self) -> impl Iterator<Item = Bounds> {
        let covers = self.depot.iter().flat_map(|depot| &depot.covers).flatten();
        covers.filter(|cover| self.physics.bodies.contains(cover.body)).map(|cover| cover.bounds)
    }

    /// In the order of their ids, since that of the world's tree depends on how it grew.
    fn scenery_in(&self, scene: Scene<'_>, covers: impl Iterator<Item = Bounds>) -> Vec<BodyId> {
        let mut ids = Vec::new();
        for cover in covers {
            scene.bodies_in(cover, |body| ids.extend((body.state().motion == Motion::Static).then_some(body.id())));
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn send_back(&mut self, scene: Scene<'_>) {
        let needed = FxHashSet::from_iter(self.scenery_in(scene, self.covers()));
        let (Some(depot), physics) = (&mut self.depot, &mut self.physics) else { return };
        let mut spare =
            Vec::from_iter(self.table.ids().filter(|id| !needed.contains(id) && depot.stored.contains_key(id)));
        spare.sort_unstable();
        for Handles { id, body, .. } in Vec::from_iter(spare.into_iter().filter_map(|id| self.table.get(id))) {
            if physics.impulse_joints.attached_joints(body).next().is_none() {
                self.table.remove(id);
                physics.remove_body(body);
            }
        }
        // One that has just become static is still listed.
        self.awake.retain(|&handle| physics.bodies.contains(handle));
        depot.crowd = self.table.ids().len() * 5 / 4 + 16;
    }
}
