//! Rapier behind a [`World`](hullpack::World): a rigid body for each of its bodies, and a collider for each slice.

use std::fmt;

use hullpack::backend::{
    Backend, BackendError, BackendErrorKind, BodySpec, Dynamics, Joints, Mismatch, Observation, Rewind, Scope,
};
use hullpack::glam::Vec3;
use hullpack::{BodyId, Motion, Pose, Velocity};
use rapier3d::dynamics::{MassProperties, RigidBody, RigidBodyHandle};
use rapier3d::geometry::{Collider, ColliderHandle};
use rapier3d::parry::query::QueryDispatcher;
use rapier3d::pipeline::{PhysicsHooks, PhysicsWorld, QueryFilter};

use crate::before::Before;
use crate::body::{self, Colliders, to_rapier, velocity_of};
use crate::contacts::Contacts;
use crate::depot::Depot;
use crate::dynamics::Shove;
use crate::events::{Event, Log};
use crate::handles::{Handles, Table};
use crate::joints::HeldJoints;
use crate::safeguards::Safeguards;
use crate::surroundings::{Surveyor, colliders_of};
use crate::{Dispatcher, Materials, ScaledShape};

/// The backend that simulates a [`World`](hullpack::World) with Rapier.
///
/// The world has forces, joints and events. Solver settings are Rapier's own: see [`physics_mut`](Self::physics_mut).
pub struct Rapier {
    pub(crate) physics: PhysicsWorld,
    pub(crate) table: Table,
    pub(crate) depot: Option<Depot>,
    pub(crate) joints: HeldJoints,
    pub(crate) hooks: Box<dyn PhysicsHooks + Send + Sync>,
    pub(crate) surveyor: Surveyor,
    pub(crate) safeguards: Safeguards,
    /// The bodies that are new or were disturbed since the last step.
    pub(crate) stirred: Vec<RigidBodyHandle>,
    /// During a step, all that it moves.
    pub(crate) awake: Vec<RigidBodyHandle>,
    pub(crate) shoves: Vec<Shove>,
    pub(crate) before: Before,
    pub(crate) contacts: Contacts,
    pub(crate) log: Log,
}

impl Rapier {
    /// An empty simulation with gravity of 9.81 m/s² along -Y, and no cap on speed.
    pub fn new() -> Self {
        let mut physics = PhysicsWorld::new();
        Dispatcher::install(&mut physics);
        physics.integration_parameters.normalized_max_linear_velocity = f32::MAX;
        Self {
            physics,
            table: Table::default(),
            depot: None,
            joints: HeldJoints::default(),
            hooks: Box::new(Materials),
            surveyor: Surveyor::default(),
            safeguards: Safeguards::default(),
            stirred: Vec::new(),
            awake: Vec::new(),
            shoves: Vec::new(),
            before: Before::default(),
            contacts: Contacts::default(),
            log: Log::default(),
        }
    }

    /// Sets the gravity, in m/s².
    #[must_use]
    pub fn with_gravity(mut self, gravity: impl Into<Vec3>) -> Self {
        self.physics.gravity = gravity.into();
        self
    }

    /// Gives Rapier a static body only while something that moves is near it. Use this with checkpoints.
    ///
    /// A checkpoint copies all that Rapier has, and then costs the same in a level of any size. So does removing a body.
    /// In return, a static body that is far from all others has no [handle](Self::body_handle), Rapier's own queries do
    /// not see it, and it forgets what was set on it through Rapier. A body that a blow speeds up by more than 0.4 m a
    /// step may lose the rest of that one step.
    #[must_use]
    pub fn with_scenery_on_demand(self) -> Self {
        Self { depot: Some(Depot::new()), ..self }
    }

    /// Steps with other hooks than [`Materials`], which they should call first.
    #[must_use]
    pub fn with_hooks(self, hooks: impl PhysicsHooks + Send + Sync + 'static) -> Self {
        Self { hooks: Box::new(hooks), ..self }
    }

    /// Rapier's own world, for its queries and for reading its state.
    pub fn physics(&self) -> &PhysicsWorld {
        &self.physics
    }

    /// The Rapier world, for solver settings and bodies of your own. Let [`World::step`](hullpack::World::step) step it.
    pub fn physics_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.physics
    }

    /// Rapier's handle of a body, for joints with bodies of your own. It lasts through every commit.
    pub fn body_handle(&self, body: BodyId) -> Option<RigidBodyHandle> {
        self.table.get(body).map(|handles| handles.body).filter(|&handle| self.physics.bodies.contains(handle))
    }

    /// Rapier's handle of a body's collider: that for its own layer, if it is on several. A rebuild replaces it.
    pub fn collider_handle(&self, body: BodyId) -> Option<ColliderHandle> {
        self.table.get(body).map(|handles| handles.collider).filter(|&handle| self.physics.colliders.contains(handle))
    }

    /// The body that one of Rapier's colliders belongs to, unless the collider is your own.
    pub fn body_of(&self, collider: ColliderHandle) -> Option<BodyId> {
        self.table.owner(self.physics.colliders.get(collider)?.parent()?).map(|handles| handles.id)
    }

    /// Rapier's side of a body.
    pub fn rigid_body(&self, body: BodyId) -> Option<&RigidBody> {
        self.physics.bodies.get(self.table.get(body)?.body)
    }

    /// Rapier's side of a body, for what a [`Tuning`](hullpack::dynamics::Tuning) does not have.
    pub fn rigid_body_mut(&mut self, body: BodyId) -> Option<&mut RigidBody> {
        self.physics.bodies.get_mut(self.table.get(body)?.body)
    }

    /// The contacts and overlaps with triggers that began or ended in the last step, as Rapier sees them.
    ///
    /// These include colliders of your own. [`World::events`](hullpack::World::events) is the same on every backend.
    pub fn events(&self) -> &[Event] {
        self.log.events()
    }

    /// Offers a new or changed body to the depot, and says whether that leaves nothing for Rapier to do.
    fn is_left_to_depot(&mut self, spec: &BodySpec<'_>) -> Result<bool, BackendError> {
        let Some(depot) = &mut self.depot else { return Ok(false) };
        Ok(depot.offer(spec)? && self.table.get(spec.id).is_none())
    }

    /// Gives a rigid body that has no colliders its own.
    fn attach(&mut self, spec: &BodySpec<'_>, body: RigidBodyHandle, new: Colliders) {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.physics;
        new.into_iter().for_each(|collider| _ = colliders.insert_with_parent(collider, body, bodies));
        if spec.state.motion != Motion::Static {
            bodies[body].recompute_mass_properties_from_colliders(colliders);
        }
        self.table.set(Handles::new(spec, body, bodies[body].colliders()));
        self.arrived(spec.id);
    }

    /// Wakes a dynamic body, and lists it for the next step.
    pub(crate) fn stir_dynamic(&mut self, id: BodyId) -> Result<RigidBodyHandle, BackendError> {
        let is_sound = |&handle: &RigidBodyHandle| {
            self.physics.bodies[handle].is_enabled() && self.physics.bodies[handle].is_dynamic()
        };
        let handle = self.body_handle(id).filter(is_sound).ok_or_else(|| {
            BackendError::new("the body has drifted or is disabled; commit it first")
                .with_kind(BackendErrorKind::Drifted)
        })?;
        self.physics.wake_up(handle, true);
        self.stir(handle);
        Ok(handle)
    }

    fn stir(&mut self, handle: RigidBodyHandle) {
        if self.stirred.last() != Some(&handle) {
            self.stirred.push(handle);
        }
    }

    /// Call it before a body is moved, changed or removed. What was near scenery must find its contacts anew.
    fn leaving(&mut self, id: BodyId) {
        let Some(body) = self.body_handle(id).map(|handle| &self.physics.bodies[handle]) else { return };
        if body.is_dynamic() {
            return;
        }
        self.surveyor.scenery_changed();
        let pairs = body.colliders().iter().flat_map(|&own| self.physics.narrow_phase.contact_pairs_with(own));
        let near = pairs.flat_map(|it| [it.collider1, it.collider2]);
        self.stirred.extend(near.filter_map(|collider| self.physics.colliders.get(collider)?.parent()));
    }

    /// Call it once a body is new, changed or elsewhere.
    pub(crate) fn arrived(&mut self, id: BodyId) {
        let Some(handle) = self.body_handle(id) else { return };
        let body = &self.physics.bodies[handle];
        if !body.is_dynamic() {
            self.surveyor.scenery_changed();
        }
        if !body.is_fixed() {
            self.stir(handle);
        }
        self.wake_those_touching(handle);
    }

    /// Rapier looks for contacts only around bodies that are awake, so it would leave a sleeper inside a wall that appears.
    fn wake_those_touching(&mut self, body: RigidBodyHandle) {
        let (physics, mut sleepers) = (&self.physics, Vec::new());
        let body = &physics.bodies[body];
        let walls = body.colliders().iter().map(|&handle| &physics.colliders[handle]);
        for wall in walls.filter(|wall| !body.is_dynamic() && !wall.is_sensor()) {
            let (pose, filter) = (body.position(), QueryFilter::only_dynamic().groups(wall.collision_groups()));
            let is_touched = |other: &Collider| {
                let test = Dispatcher.intersection_test(&pose.inv_mul(other.position()), wall.shape(), other.shape());
                test.is_ok_and(|test| test.intersecting)
            };
            let sleeper = |(_, other): (_, &Collider)| {
                other.parent().filter(|&body| physics.bodies[body].is_sleeping() && is_touched(other))
            };
            sleepers.extend(
                physics.intersect_aabb_conservative(wall.shape().compute_aabb(pose), filter).filter_map(sleeper),
            );
        }
        sleepers.into_iter().for_each(|sleeper| self.physics.wake_up(sleeper, true));
    }

    fn detach_all(&mut self, body: RigidBodyHandle) {
        let PhysicsWorld { bodies, colliders, islands, soft_bodies, .. } = &mut self.physics;
        while let Some(&collider) = bodies[body].colliders().last() {
            colliders.remove(collider, islands, bodies, soft_bodies, false);
        }
    }
}

impl Default for Rapier {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Rapier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rapier").field("bodies", &self.physics.bodies.len()).finish_non_exhaustive()
    }
}

impl Backend for Rapier {
    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        for spec in bodies {
            if self.is_left_to_depot(spec)? {
                continue;
            }
            let colliders = body::new_colliders(spec)?;
            let body = self.physics.bodies.insert(body::new_body(spec)?);
            self.attach(spec, body, colliders);
        }
        Ok(())
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        for &id in bodies {
            self.depot.iter_mut().for_each(|depot| depot.remove(id));
            self.leaving(id);
            if let Some(handles) = self.table.remove(id) {
                self.physics.remove_body(handles.body);
                self.physics.remove_collider(handles.collider);
            }
        }
    }

    fn patch(&mut self, from: &BodySpec<'_>, to: &BodySpec<'_>, _: Scope<'_>) -> Result<bool, BackendError> {
        if self.is_left_to_depot(to)? {
            return Ok(true);
        }
        // Rapier keeps the contacts of a solid and the overlaps of a sensor in different graphs.
        let Some(handles) = self.table.get(to.id).filter(|_| from.state.trigger == to.state.trigger) else {
            return Ok(false);
        };
        let wanted = body::new_colliders(to)?;
        let ([wanted], 1) = (&wanted[..], handles.slice_count) else { return Ok(false) };
        self.leaving(to.id);
        let PhysicsWorld { bodies, colliders, .. } = &mut self.physics;
        let (Some(body), Some(collider)) = (bodies.get_mut(handles.body), colliders.get_mut(handles.collider)) else {
            return Ok(false);
        };
        body::update(body, to, handles.is_tuned)?;
        let is_thinner = wanted.shape().ccd_thickness() < collider.shape().ccd_thickness();
        // A compound is one collider, so editing a part swaps a handle, however many others there are.
        collider.set_shape(wanted.shared_shape().clone());
        collider.set_mass_properties(wanted.mass_properties());
        collider.set_collision_groups(wanted.collision_groups());
        collider.set_friction(wanted.friction());
        collider.set_restitution(wanted.restitution());
        collider.set_active_hooks(collider.active_hooks() | wanted.active_hooks());
        if is_thinner {
            // Rapier decides how fast is too fast for a body only when a collider joins it.
            colliders.set_parent(handles.collider, None, bodies);
            colliders.set_parent(handles.collider, Some(handles.body), bodies);
        }
        bodies[handles.body].recompute_mass_properties_from_colliders(colliders);
        self.table.set(Handles::new(to, handles.body, &[handles.collider]));
        self.arrived(to.id);
        Ok(true)
    }

    fn rebuild(&mut self, spec: &BodySpec<'_>) -> Result<(), BackendError> {
        let Some(handle) = self.body_handle(spec.id) else {
            self.remove(&[spec.id]);
            return self.insert(&[*spec]);
        };
        self.is_left_to_depot(spec)?;
        let (colliders, was_tuned) =
            (body::new_colliders(spec)?, self.table.get(spec.id).is_some_and(|it| it.is_tuned));
        self.leaving(spec.id);
        self.detach_all(handle);
        if let Some(strayed) = self.collider_handle(spec.id) {
            self.physics.remove_collider(strayed);
        }
        let body = &mut self.physics.bodies[handle];
        let has_lost_velocity = body.is_fixed() && spec.state.motion != Motion::Static;
        body::update(body, spec, was_tuned)?;
        body.set_additional_mass_properties(MassProperties::default(), false);
        if has_lost_velocity {
            self.set_velocity(spec.id, spec.velocity);
        }
        self.attach(spec, handle, colliders);
        Ok(())
    }

    fn observe(&self, id: BodyId, _: Scope<'_>) -> Result<Observation, Mismatch> {
        let Some(handles) = self.table.get(id) else {
            return self.depot.as_ref().ok_or(Mismatch::Missing)?.observe(id);
        };
        let body = self.physics.bodies.get(handles.body).filter(|body| body.is_enabled());
        let first = self.physics.colliders.get(handles.collider).filter(|first| first.parent() == Some(handles.body));
        let (body, first) = body.zip(first).ok_or(Mismatch::Missing)?;
        if body.colliders().len() != handles.slice_count {
            return Err(Mismatch::Shape);
        }
        let further = body.colliders().iter().filter(|&&other| other != handles.collider);
        body::observe(body, first, further.map(|&other| &self.physics.colliders[other]))
    }

    fn disable(&mut self, id: BodyId) {
        // The rigid body stays, and with it its joints. It stands still, or it would fall through the floor.
        self.depot.iter_mut().for_each(|depot| depot.remove(id));
        self.leaving(id);
        if let Some(collider) = self.collider_handle(id) {
            self.physics.remove_collider(collider);
        }
        if let Some(body) = self.body_handle(id) {
            self.detach_all(body);
            self.physics.bodies[body].set_enabled(false);
        }
    }

    fn rebind(&mut self, spec: &BodySpec<'_>) {
        let live = self.rigid_body(spec.id).into_iter().flat_map(|body| colliders_of(&self.physics, body));
        let stored = self.depot.iter().flat_map(|depot| depot.colliders(spec.id));
        for (collider, slice) in live.zip(spec.slices()).chain(stored.zip(spec.slices())) {
            // One that has drifted to another shape stays so, for the next observation to find.
            ScaledShape::of(collider).inspect(|held| held.inner.rebind(&slice.shape));
        }
    }

    fn set_pose(&mut self, id: BodyId, pose: Pose) {
        self.depot.iter_mut().for_each(|depot| depot.set_pose(id, pose));
        let Some(handle) = self.body_handle(id) else { return };
        let body = &mut self.physics.bodies[handle];
        // A platform that is set on its exact destination at each step changes nothing that is far from it.
        let is_nudge =
            body.is_kinematic() && !body.is_sleeping() && body.position().translation.distance(pose.position) < 0.01;
        body.set_position(to_rapier(pose), true);
        if is_nudge {
            self.stir(handle);
            self.wake_those_touching(handle);
        } else {
            self.leaving(id);
            self.arrived(id);
        }
    }

    fn set_velocity(&mut self, id: BodyId, velocity: Velocity) {
        if let Some(handle) = self.body_handle(id) {
            body::set_velocity(&mut self.physics.bodies[handle], velocity);
            self.stir(handle);
        }
    }

    fn apply_impulse(&mut self, id: BodyId, impulse: Vec3, point: Vec3) -> Result<Velocity, BackendError> {
        let handle = self.stir_dynamic(id)?;
        self.physics.bodies[handle].apply_impulse_at_point(impulse, point, true);
        Ok(velocity_of(&self.physics.bodies[handle]))
    }

    fn step(&mut self, seconds: f32, moved: &mut dyn FnMut(BodyId, Pose, Velocity)) {
        self.advance(seconds, moved);
    }

    fn as_dynamics(&self) -> Option<&dyn Dynamics> {
        Some(self)
    }

    fn as_dynamics_mut(&mut self) -> Option<&mut dyn Dynamics> {
        Some(self)
    }

    fn as_joints(&self) -> Option<&dyn Joints> {
        Some(self)
    }

    fn as_joints_mut(&mut self) -> Option<&mut dyn Joints> {
        Some(self)
    }

    fn as_rewind(&mut self) -> Option<&mut dyn Rewind> {
        Some(self)
    }
}
