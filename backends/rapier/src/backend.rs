//! Rapier behind a [`World`](hullpack::World): one rigid body and one collider for each of its bodies.

use std::{fmt, mem};

use hullpack::backend::{
    Backend, BackendError, BackendErrorKind, BodySpec, Mismatch, Observation, ObservedGeometry, ObservedShape, Scope,
};
use hullpack::glam::Vec3;
use hullpack::{BodyId, LayerMask, Motion, Pose, Velocity};
use rapier3d::dynamics::{MassProperties, RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodyType};
use rapier3d::geometry::{
    ActiveCollisionTypes, Collider, ColliderHandle, Group, InteractionGroups, InteractionTestMode,
};
use rapier3d::math::Pose as RapierPose;
use rapier3d::parry::query::QueryDispatcher;
use rapier3d::pipeline::{ActiveEvents, PhysicsHooks, PhysicsWorld, QueryFilter};

use crate::events::{Event, Log};
use crate::handles::{Handles, Table};
use crate::{Dispatcher, Materials, ScaledShape, mass};

/// The backend that simulates a [`World`](hullpack::World) with Rapier.
///
/// Forces, joints, gravity and solver settings are Rapier's own, reached through [`physics_mut`](Self::physics_mut).
pub struct Rapier {
    physics: PhysicsWorld,
    table: Table,
    log: Log,
    hooks: Box<dyn PhysicsHooks + Send + Sync>,
    /// After the last step. One that falls asleep in the next has still moved in it.
    awake: Vec<RigidBodyHandle>,
}

impl Rapier {
    /// An empty simulation with Rapier's default settings, and gravity of 9.81 m/s² along -Y.
    pub fn new() -> Self {
        let mut physics = PhysicsWorld::new();
        Dispatcher::install(&mut physics);
        Self { physics, table: Table::default(), log: Log::default(), hooks: Box::new(Materials), awake: Vec::new() }
    }

    /// Sets the gravity, in m/s².
    #[must_use]
    pub fn with_gravity(mut self, gravity: impl Into<Vec3>) -> Self {
        self.physics.gravity = gravity.into();
        self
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

    /// The Rapier world, for forces, joints and bodies of your own. Let [`World::step`](hullpack::World::step) step it.
    pub fn physics_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.physics
    }

    /// Rapier's handle of a body, for joints. It lasts through every commit.
    pub fn body_handle(&self, body: BodyId) -> Option<RigidBodyHandle> {
        self.table.get(body).map(|handles| handles.body).filter(|&handle| self.physics.bodies.contains(handle))
    }

    /// Rapier's handle of a body's collider. A rebuild replaces it.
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

    /// Rapier's side of a body, for forces, damping, locked axes and bullets.
    pub fn rigid_body_mut(&mut self, body: BodyId) -> Option<&mut RigidBody> {
        self.physics.bodies.get_mut(self.table.get(body)?.body)
    }

    /// The contacts and overlaps with triggers that began or ended in the last step.
    pub fn events(&self) -> &[Event] {
        self.log.events()
    }

    /// Gives a rigid body that has no collider its own.
    fn attach(&mut self, spec: &BodySpec<'_>, body: RigidBodyHandle, collider: Collider) {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.physics;
        let collider = colliders.insert_with_parent(collider, body, bodies);
        if spec.state.motion != Motion::Static {
            bodies[body].recompute_mass_properties_from_colliders(colliders);
        }
        self.table.set(Handles { id: spec.id, body, collider, geometry_generation: spec.geometry_generation });
        self.wake_those_touching(spec.id);
    }

    /// Rapier looks for contacts only around bodies that are awake, so it would leave a sleeper inside a wall that appears.
    fn wake_those_touching(&mut self, id: BodyId) {
        let Some((body, handle)) = self.rigid_body(id).zip(self.collider_handle(id)) else { return };
        let (physics, wall) = (&self.physics, &self.physics.colliders[handle]);
        if body.is_dynamic() || wall.is_sensor() {
            return;
        }
        let (pose, filter) = (body.position(), QueryFilter::only_dynamic().groups(wall.collision_groups()));
        let is_touched = |other: &Collider| {
            let test = Dispatcher.intersection_test(&pose.inv_mul(other.position()), wall.shape(), other.shape());
            test.is_ok_and(|test| test.intersecting)
        };
        let near = physics.intersect_aabb_conservative(wall.shape().compute_aabb(pose), filter);
        let sleeper = |(_, other): (_, &Collider)| {
            other.parent().filter(|&body| physics.bodies[body].is_sleeping() && is_touched(other))
        };
        for sleeper in Vec::from_iter(near.filter_map(sleeper)) {
            self.physics.wake_up(sleeper, true);
        }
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

fn body_type(motion: Motion) -> Result<RigidBodyType, BackendError> {
    match motion {
        Motion::Static => Ok(RigidBodyType::Fixed),
        Motion::Kinematic => Ok(RigidBodyType::KinematicVelocityBased),
        Motion::Dynamic => Ok(RigidBodyType::Dynamic),
        other => {
            Err(BackendError::new(format!("Rapier has no {other} bodies")).with_kind(BackendErrorKind::Unsupported))
        }
    }
}

fn to_rapier(pose: Pose) -> RapierPose {
    RapierPose::from_parts(pose.position, pose.rotation)
}

fn pose_of(body: &RigidBody) -> Pose {
    Pose::new(body.translation(), *body.rotation())
}

fn velocity_of(body: &RigidBody) -> Velocity {
    Velocity::new(body.linvel(), body.angvel())
}

fn new_collider(spec: &BodySpec<'_>) -> Result<Collider, BackendError> {
    let state = spec.state;
    let shape =
        ScaledShape::new(state.shape.clone(), state.scale).map_err(|error| BackendError::new(error.to_string()))?;
    let [layer, accepts] = [state.layer.into(), spec.accepts].map(|mask| Group::from_bits_retain(mask.to_bits()));
    let collider = (shape.with_material(state.material.clone()).into_collider())
        .collision_groups(InteractionGroups::new(layer, accepts, InteractionTestMode::And))
        .active_events(ActiveEvents::COLLISION_EVENTS)
        .sensor(state.trigger);
    let collider = match state.trigger {
        true => collider.active_collision_types(ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED),
        false => collider,
    };
    // A kinematic body needs its centre of mass, to turn about.
    let is_static = state.motion == Motion::Static;
    let mass = if is_static { MassProperties::default() } else { mass::to_parry(&state.mass_properties()) };
    if state.motion == Motion::Dynamic {
        mass::check(&mass)?;
    }
    Ok(collider.mass_properties(mass).build())
}

fn new_body(spec: &BodySpec<'_>) -> Result<RigidBodyBuilder, BackendError> {
    let body = RigidBodyBuilder::new(body_type(spec.state.motion)?).pose(to_rapier(spec.pose));
    Ok(body.linvel(spec.velocity.linear).angvel(spec.velocity.angular))
}

/// Brings what is not the collider up to date, and leaves alone what already is.
fn update_body(body: &mut RigidBody, spec: &BodySpec<'_>) -> Result<(), BackendError> {
    body.set_body_type(body_type(spec.state.motion)?, true);
    body.set_enabled(true);
    if pose_of(body) != spec.pose {
        body.set_position(to_rapier(spec.pose), true);
    }
    Ok(())
}

impl Backend for Rapier {
    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        for spec in bodies {
            let collider = new_collider(spec)?;
            let body = self.physics.bodies.insert(new_body(spec)?);
            self.attach(spec, body, collider);
        }
        Ok(())
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        for &id in bodies {
            if let Some(handles) = self.table.remove(id) {
                self.physics.remove_body(handles.body);
                self.physics.remove_collider(handles.collider);
            }
        }
    }

    fn patch(&mut self, from: &BodySpec<'_>, to: &BodySpec<'_>, _: Scope<'_>) -> Result<bool, BackendError> {
        // Rapier keeps the contacts of a solid and the overlaps of a sensor in different graphs.
        let Some(handles) = self.table.get(to.id).filter(|_| from.state.trigger == to.state.trigger) else {
            return Ok(false);
        };
        let wanted = new_collider(to)?;
        let PhysicsWorld { bodies, colliders, .. } = &mut self.physics;
        let (Some(body), Some(collider)) = (bodies.get_mut(handles.body), colliders.get_mut(handles.collider)) else {
            return Ok(false);
        };
        update_body(body, to)?;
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
        self.table.set(Handles { geometry_generation: to.geometry_generation, ..handles });
        self.wake_those_touching(to.id);
        Ok(true)
    }

    fn rebuild(&mut self, spec: &BodySpec<'_>) -> Result<(), BackendError> {
        let Some(handle) = self.body_handle(spec.id) else {
            self.remove(&[spec.id]);
            return self.insert(&[*spec]);
        };
        let collider = new_collider(spec)?;
        self.detach_all(handle);
        if let Some(strayed) = self.collider_handle(spec.id) {
            self.physics.remove_collider(strayed);
        }
        let body = &mut self.physics.bodies[handle];
        let has_lost_velocity = body.is_fixed() && spec.state.motion != Motion::Static;
        update_body(body, spec)?;
        body.set_additional_mass_properties(MassProperties::default(), false);
        if has_lost_velocity {
            self.set_velocity(spec.id, spec.velocity);
        }
        self.attach(spec, handle, collider);
        Ok(())
    }

    fn observe(&self, id: BodyId, _: Scope<'_>) -> Result<Observation, Mismatch> {
        let handles = self.table.get(id).ok_or(Mismatch::Missing)?;
        let body = self.physics.bodies.get(handles.body).filter(|body| body.is_enabled());
        let collider = self.physics.colliders.get(handles.collider).filter(|collider| collider.is_enabled());
        let (body, collider) = body.zip(collider).ok_or(Mismatch::Missing)?;
        let place = collider.position_wrt_parent().filter(|_| collider.parent() == Some(handles.body));
        let place = place.ok_or(Mismatch::Missing)?;
        let held = collider.shape().as_shape::<ScaledShape>().filter(|_| body.colliders().len() == 1);
        let held = held.ok_or(Mismatch::Shape)?;

        let (groups, mass) = (collider.collision_groups(), collider.mass());
        if collider.contact_skin() != 0.0 {
            return Err(Mismatch::Size);
        }
        if groups.test_mode != InteractionTestMode::And || collider.solver_groups() != InteractionGroups::all() {
            return Err(Mismatch::Filter);
        }
        if body.is_dynamic() && (body.mass() - mass).abs() > 1e-5 * mass {
            return Err(Mismatch::Mass);
        }
        let motion = match body.body_type() {
            RigidBodyType::Fixed => Motion::Static,
            RigidBodyType::Dynamic => Motion::Dynamic,
            RigidBodyType::KinematicVelocityBased => Motion::Kinematic,
            _ => return Err(Mismatch::Motion),
        };
        let transform = Pose::new(place.translation, place.rotation).with_scale(held.scale());
        let shape = ObservedShape::new(ObservedGeometry::Shape(held.shape()), transform);
        let [layers, accepts] = [groups.memberships, groups.filter].map(|group| LayerMask::from_bits(group.bits()));
        Ok(Observation::new(pose_of(body), shape, layers, collider.is_sensor()).with_dynamics(motion, mass, accepts))
    }

    fn disable(&mut self, id: BodyId) {
        // The rigid body stays, and with it its joints. It stands still, or it would fall through the floor.
        if let Some(collider) = self.collider_handle(id) {
            self.physics.remove_collider(collider);
        }
        if let Some(body) = self.body_handle(id) {
            self.detach_all(body);
            self.physics.bodies[body].set_enabled(false);
        }
    }

    fn rebind(&mut self, spec: &BodySpec<'_>) {
        let collider = self.collider_handle(spec.id).map(|handle| &self.physics.colliders[handle]);
        let held = collider.and_then(|collider| collider.shape().as_shape::<ScaledShape>());
        // One that has drifted to another shape stays so, for the next observation to find.
        if let Some(held) = held {
            held.inner.rebind(&spec.state.shape);
        }
    }

    fn set_pose(&mut self, id: BodyId, pose: Pose) {
        if let Some(body) = self.rigid_body_mut(id) {
            body.set_position(to_rapier(pose), true);
        }
        self.wake_those_touching(id);
    }

    fn set_velocity(&mut self, id: BodyId, velocity: Velocity) {
        if let Some(body) = self.rigid_body_mut(id) {
            body.set_linvel(velocity.linear, true);
            body.set_angvel(velocity.angular, true);
        }
    }

    fn apply_impulse(&mut self, id: BodyId, impulse: Vec3, point: Vec3) -> Result<Velocity, BackendError> {
        let body = self.rigid_body_mut(id).filter(|body| body.is_enabled() && body.is_dynamic());
        let body = body.ok_or_else(|| {
            BackendError::new("the body has drifted or is disabled; commit it first")
                .with_kind(BackendErrorKind::Drifted)
        })?;
        body.apply_impulse_at_point(impulse, point, true);
        Ok(velocity_of(body))
    }

    fn step(&mut self, seconds: f32, moved: &mut dyn FnMut(BodyId, Pose, Velocity)) {
        let Self { physics, table, log, hooks, awake } = self;
        physics.integration_parameters.dt = seconds;
        log.record(table, |recorder| physics.step_with_events(&**hooks, recorder));

        let were_awake = mem::replace(awake, physics.islands.active_bodies().collect());
        let has_stopped = |handle: &&_| physics.bodies.get(**handle).is_some_and(RigidBody::is_sleeping);
        for &handle in were_awake.iter().filter(has_stopped).chain(&*awake) {
            if let Some((handles, body)) = table.owner(handle).zip(physics.bodies.get(handle)) {
                moved(handles.id, pose_of(body), velocity_of(body));
            }
        }
        // Rapier disables a body that goes NaN, and puts it back where it was.
        for handles in physics.quarantine().bodies().iter().filter_map(|&handle| table.owner(handle)) {
            moved(handles.id, Pose::at(Vec3::NAN), Velocity::ZERO);
        }
    }
}
