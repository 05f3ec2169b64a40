//! What each dynamic body has around it, so that the dispatcher can judge seams between bodies.
//!
//! Rapier hands its dispatcher two shapes and nothing else, and hooks would stop it from reusing the contacts of bodies
//! at rest. So before a step, the shape of each moving body is told of the *scenery* near it: the static and kinematic
//! colliders. That list serves until the body has gone some way, or the scenery changes.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak};

use hullpack::backend::Scene;
use hullpack::contact::Collidable;
use hullpack::glam::Vec3;
use hullpack::{BodyId, Bounds, Motion, Pose};
use rapier3d::dynamics::{RigidBody, RigidBodyHandle};
use rapier3d::geometry::Collider;
use rapier3d::math::Pose as RapierPose;
use rapier3d::parry::shape::Shape;
use rapier3d::pipeline::PhysicsWorld;
use smallvec::SmallVec;

use crate::ScaledShape;
use crate::body::from_rapier;
use crate::handles::Table;

/// How far, in metres, a body may go before its list is made anew.
const LEEWAY: f32 = 0.25;
/// More than the distance at which Rapier makes contacts.
const MARGIN: f32 = 0.05;

/// What the shape of one collider knows of other colliders.
#[derive(Default)]
pub(crate) struct Surroundings {
    near: RwLock<Near>,
    /// Whether a contact that Rapier may still be reusing was shaped by a neighbour.
    leans_on_neighbour: AtomicBool,
    /// Whether a sweep stopped it in the last step.
    has_crashed: AtomicBool,
    /// The share of that step which it lost. Floats above zero are in the order of their bits.
    lost: AtomicU32,
}

/// What [`Surroundings`] held between two steps.
pub(crate) struct Recollection {
    near: Near,
    leans_on_neighbour: bool,
    has_crashed: bool,
    lost: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Near {
    /// Weak, so that a sleeping body keeps no removed shape, and no old pack, alive.
    scenery: Vec<(Weak<dyn Shape>, RapierPose)>,
    /// The bodies that a joint keeps it from colliding with.
    joined: SmallVec<[BodyId; 2]>,
    /// Of a kinematic body, how far it goes in this step.
    pub(crate) way: Vec3,
}

impl Surroundings {
    pub(crate) fn near(&self) -> RwLockReadGuard<'_, Near> {
        self.near.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn near_mut(&self) -> RwLockWriteGuard<'_, Near> {
        self.near.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn recollection(&self) -> Recollection {
        Recollection {
            near: self.near().clone(),
            leans_on_neighbour: self.leans_on_neighbour.load(Ordering::Relaxed),
            has_crashed: self.has_crashed.load(Ordering::Relaxed),
            lost: self.lost.load(Ordering::Relaxed),
        }
    }

    pub(crate) fn recall(&self, Recollection { near, leans_on_neighbour, has_crashed, lost }: &Recollection) {
        self.near_mut().clone_from(near);
        self.leans_on_neighbour.store(*leans_on_neighbour, Ordering::Relaxed);
        self.has_crashed.store(*has_crashed, Ordering::Relaxed);
        self.lost.store(*lost, Ordering::Relaxed);
    }

    pub(crate) fn note_crash(&self, share_of_step: f32) {
        self.has_crashed.store(true, Ordering::Relaxed);
        // Rapier stops nothing at the very start of a step.
        if share_of_step > 0.0 {
            self.lost.fetch_max((1.0 - share_of_step).max(0.0).to_bits(), Ordering::Relaxed);
        }
    }

    pub(crate) fn share_of_step(&self) -> f32 {
        1.0 - f32::from_bits(self.lost.load(Ordering::Relaxed))
    }

    pub(crate) fn forget_stop(&self) {
        self.lost.store(0, Ordering::Relaxed);
    }

    pub(crate) fn take_crash(&self) -> bool {
        self.forget_stop();
        self.has_crashed.swap(false, Ordering::Relaxed)
    }

    pub(crate) fn note_leaning(&self) {
        self.leans_on_neighbour.store(true, Ordering::Relaxed);
    }
}

impl Near {
    pub(crate) fn is_joined_to(&self, body: BodyId) -> bool {
        self.joined.contains(&body)
    }

    /// Whether there is any scenery besides one piece.
    pub(crate) fn has_seams(&self) -> bool {
        self.scenery.len() > 1
    }

    /// Visits the scenery other than `host`, each piece with its pose in the host's coordinates.
    pub(crate) fn neighbours_of(&self, host: &ScaledShape, visit: &mut dyn FnMut(&dyn Collidable, Pose)) {
        let is_host = |shape: &Weak<dyn Shape>| std::ptr::addr_eq(shape.as_ptr(), host);
        let Some((_, host_pose)) = self.scenery.iter().find(|(shape, _)| is_host(shape)) else { return };
        for (shape, pose) in self.scenery.iter().filter(|(shape, _)| !is_host(shape)) {
            if let Some(shape) = shape.upgrade().as_deref().and_then(|shape| shape.as_shape::<ScaledShape>()) {
                visit(&shape.inner, from_rapier(&host_pose.inv_mul(pose)));
            }
        }
    }
}

/// When and where a body's list was made.
#[derive(Clone, Copy)]
pub(crate) struct Survey {
    center: Vec3,
    era: u64,
}

/// Keeps the lists up to date.
#[derive(Clone, Default)]
pub(crate) struct Surveyor {
    /// Advances when static scenery changes. Surveying all awake bodies again costs less than finding those near it.
    era: u64,
}

impl Surveyor {
    pub(crate) fn scenery_changed(&mut self) {
        self.era += 1;
    }

    /// `awake` are the bodies that the step will move.
    pub(crate) fn prepare(
        &self,
        physics: &mut PhysicsWorld,
        table: &mut Table,
        awake: &[RigidBodyHandle],
        (scene, seconds): (Scene<'_>, f32),
    ) {
        for platform in awake.iter().filter_map(|&handle| physics.bodies.get(handle)).filter(|it| it.is_kinematic()) {
            let way = platform.linvel() * seconds;
            colliders_of(physics, platform)
                .filter_map(ScaledShape::of)
                .for_each(|it| it.surroundings.near_mut().way = way);
            if platform.is_moving() {
                scene.bodies_in(bounds_of(physics, platform).grown(MARGIN + LEEWAY), |body| {
                    table.forget_survey(body.id())
                });
            }
        }
        for &handle in awake {
            let Some((body, owner)) = physics.bodies.get(handle).zip(table.owner(handle)) else { continue };
            if !body.is_dynamic() {
                continue;
            }
            let (center, id) = (body.center_of_mass(), owner.id);
            let is_sound = owner.survey.is_some_and(|survey| survey.era == self.era);
            if !is_sound || owner.survey.is_some_and(|survey| survey.center.distance_squared(center) > LEEWAY * LEEWAY)
            {
                let is_still = survey(physics, table, handle, scene);
                table.set_survey(id, is_still.then_some(Survey { center, era: self.era }));
            }
            if !is_sound {
                refresh_leaning_contacts(physics, handle);
            }
        }
    }
}

pub(crate) fn colliders_of<'a>(physics: &'a PhysicsWorld, body: &'a RigidBody) -> impl Iterator<Item = &'a Collider> {
    body.colliders().iter().map(|&handle| &physics.colliders[handle])
}

/// A collider's own pose lags behind that of a body that was put elsewhere, until the next step.
fn pose_of(body: &RigidBody, collider: &Collider) -> RapierPose {
    collider.position_wrt_parent().map_or(*body.position(), |place| body.position() * place)
}

pub(crate) fn bounds_of(physics: &PhysicsWorld, body: &RigidBody) -> Bounds {
    let boxes = colliders_of(physics, body).map(|collider| collider.shape().compute_aabb(&pose_of(body, collider)));
    Bounds::around(boxes.flat_map(|aabb| [aabb.mins, aabb.maxs]))
}

/// Of a ball about a body's centre of mass that holds a collider however the body turns.
pub(crate) fn radius_of(body: &RigidBody, collider: &Collider) -> f32 {
    let ball = collider.shape().compute_local_bounding_sphere();
    let center = collider.position_wrt_parent().map_or(ball.center, |place| place * ball.center);
    ball.radius + center.distance(body.local_center_of_mass())
}

/// Makes a body's list, and says whether all in it stands still.
fn survey(physics: &PhysicsWorld, table: &Table, handle: RigidBodyHandle, scene: Scene<'_>) -> bool {
    let (body, mut is_still) = (&physics.bodies[handle], true);
    for collider in colliders_of(physics, body).filter(|collider| !collider.is_sensor()) {
        let Some(shape) = ScaledShape::of(collider) else { continue };
        let Near { scenery, joined, .. } = &mut *shape.surroundings.near_mut();

        joined.clear();
        for (first, second, _, joint) in physics.impulse_joints.attached_joints(handle) {
            let other = table.owner(if first == handle { second } else { first });
            joined.extend(other.filter(|_| !joint.data.contacts_enabled).map(|other| other.id));
        }

        let (center, reach) = (body.center_of_mass(), radius_of(body, collider) + LEEWAY + MARGIN);
        let mut near = SmallVec::<[BodyId; 16]>::new();
        scene.bodies_in(Bounds::new(center, center).grown(reach), |other| {
            near.extend(
                (other.state().motion != Motion::Dynamic && !joined.contains(&other.id())).then_some(other.id()),
            );
        });
        // The world's tree has another order after a rewind.
        near.sort_unstable();
        scenery.clear();
        for other in near.into_iter().filter_map(|id| physics.bodies.get(table.get(id)?.body)) {
            is_still &= !other.is_moving();
            let pieces =
                colliders_of(physics, other).filter(|it| it.collision_groups().test(collider.collision_groups()));
            scenery.extend(pieces.map(|piece| (Arc::downgrade(&piece.shared_shape().0), pose_of(other, piece))));
        }
    }
    is_still
}

/// Rapier would reuse a contact at a seam after the other side of the seam had gone, unless a shape seems new to it.
fn refresh_leaning_contacts(physics: &mut PhysicsWorld, body: RigidBodyHandle) {
    for &handle in physics.bodies[body].colliders() {
        let collider = &physics.colliders[handle];
        if ScaledShape::of(collider).is_some_and(|it| it.surroundings.leans_on_neighbour.swap(false, Ordering::Relaxed))
        {
            let same = collider.shared_shape().clone();
            physics.colliders[handle].set_shape(same);
        }
    }
}
