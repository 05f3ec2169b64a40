//! Jolt behind a [`World`](hullpack::World): one of its bodies for each of the world's.

use std::fmt;
use std::num::NonZero;

use cxx::UniquePtr;
use hullpack::backend::{
    Backend, BackendError, BackendErrorKind, BodySpec, Dynamics, Joints, Mismatch, Observation, Rewind, Scope,
};
use hullpack::glam::Vec3;
use hullpack::{BodyId, Pose, Ray, Velocity};

use crate::body::Body;
use crate::contacts::Contacts;
use crate::joint::JointTable;
use crate::library::Library;
use crate::native::ffi::{self, Waking};
use crate::rewind::{FIRST_CAPACITY, MOST_BODIES};
use crate::sweep::Sweeps;
use crate::table::Table;

/// In metres: a kinematic body that is set this near to where it is disturbs nothing that its velocity has not.
const NUDGE: f32 = 0.01;
/// In metres. Jolt's rays have a length.
const LONGEST_RAY: f32 = 1e4;

/// The backend that simulates a [`World`](hullpack::World) with Jolt.
///
/// The world has forces, joints, events and checkpoints. Jolt's tables grow with it, so there are no capacities to choose.
pub struct Jolt {
    pub(crate) system: UniquePtr<ffi::System>,
    pub(crate) capacity: ffi::Capacity,
    /// How many contacts the last step that ran out of room was given.
    pub(crate) contacts_needed: u32,
    pub(crate) threads: u32,
    pub(crate) table: Table,
    pub(crate) joints: JointTable,
    pub(crate) contacts: Contacts,
    pub(crate) outcome: ffi::Outcome,
    pub(crate) sweeps: Sweeps,
    library: Library,
}

impl Jolt {
    /// An empty simulation with gravity of 9.81 m/s² along -Y, which steps on the caller's thread alone.
    pub fn new() -> Self {
        // The library starts Jolt, so it comes first.
        let library = Library::new();
        Self {
            system: ffi::new_system(FIRST_CAPACITY, 1),
            capacity: FIRST_CAPACITY,
            contacts_needed: 0,
            threads: 1,
            table: Table::default(),
            joints: JointTable::default(),
            contacts: Contacts::default(),
            outcome: ffi::Outcome::default(),
            sweeps: Sweeps::default(),
            library,
        }
    }

    /// Sets the gravity, in m/s².
    #[must_use]
    pub fn with_gravity(mut self, gravity: impl Into<Vec3>) -> Self {
        self.set_gravity(gravity.into());
        self
    }

    /// Steps on this many threads, the caller's among them, up to Jolt's 32. Any number gives the same bits.
    #[must_use]
    pub fn with_threads(mut self, threads: NonZero<usize>) -> Self {
        self.threads = threads.get().min(32) as u32;
        self.move_house(self.capacity);
        self
    }

    /// Each body that collides by a declared fallback for want of a payload, with the name of the shape that it replaces.
    ///
    /// Queries still see the shape itself. Call this after loading a level, and log what it gives.
    pub fn fallbacks(&self) -> impl Iterator<Item = (BodyId, &str)> {
        self.table.iter().flat_map(|body| body.geometry.replaced().map(|name| (body.id, name)))
    }

    /// The distance to the first solid body within 10 km, by Jolt's own shapes. It is for checking what Jolt holds.
    pub fn cast_ray(&self, ray: &Ray) -> Option<f32> {
        let reach = ray.max_distance().min(LONGEST_RAY);
        Some(self.system.cast_ray(&ray.origin().into(), &ray.direction().into(), reach)).filter(|it| it.is_finite())
    }

    fn describe(&mut self, spec: &BodySpec<'_>) -> Result<Body, BackendError> {
        if spec.id.index() >= MOST_BODIES {
            let error = BackendError::new(format!("Jolt holds {MOST_BODIES} bodies; merge static ones into compounds"));
            return Err(error.with_kind(BackendErrorKind::OutOfRange));
        }
        Body::new(spec, self.library.geometry(spec)?)
    }

    fn put(&mut self, bodies: Vec<(Body, Velocity)>, waking: Waking) {
        self.make_room(bodies.iter().map(|(body, _)| body.id.index() + 1).max().unwrap_or(0));
        self.system
            .pin_mut()
            .put(&Vec::from_iter(bodies.iter().map(|(body, velocity)| body.for_jolt(*velocity))), waking);
        bodies.into_iter().for_each(|(body, _)| self.table.insert(body));
    }

    /// Wakes a dynamic body, and gives its id as Jolt's side takes it.
    pub(crate) fn wake(&mut self, id: BodyId) -> Result<u64, BackendError> {
        if !self.table.get(id).is_some_and(Body::is_dynamic) {
            let error = BackendError::new("the body has drifted or is disabled; commit it first");
            return Err(error.with_kind(BackendErrorKind::Drifted));
        }
        self.system.pin_mut().set_awake(id.to_bits(), true);
        Ok(id.to_bits())
    }
}

impl Default for Jolt {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Jolt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jolt").field("threads", &self.threads).finish_non_exhaustive()
    }
}

impl Backend for Jolt {
    fn insert(&mut self, bodies: &[BodySpec<'_>]) -> Result<(), BackendError> {
        let bodies = bodies.iter().map(|spec| Ok((self.describe(spec)?, spec.velocity))).collect::<Result<_, _>>()?;
        self.put(bodies, Waking::Touched);
        Ok(())
    }

    fn remove(&mut self, bodies: &[BodyId]) {
        self.system.pin_mut().remove(&Vec::from_iter(bodies.iter().map(|id| id.to_bits())), Waking::Touched);
        bodies.iter().for_each(|&id| self.table.remove(id));
        self.contacts.note_removal();
    }

    // Jolt's body is always made anew. It keeps its id, and with that its joints and the impulses of its contacts.
    fn patch(&mut self, _: &BodySpec<'_>, to: &BodySpec<'_>, _: Scope<'_>) -> Result<bool, BackendError> {
        self.rebuild(to).map(|()| true)
    }

    fn rebuild(&mut self, spec: &BodySpec<'_>) -> Result<(), BackendError> {
        let body = self.describe(spec)?;
        let is_in_place = || spec.pose == self.system.pose(spec.id.to_bits()).into();
        let is_same = self
            .table
            .get(spec.id)
            .is_some_and(|old| old.is_like(&body) && (old.is_static() && old.pose == spec.pose || is_in_place()));
        self.put(vec![(body, spec.velocity)], if is_same { Waking::Nothing } else { Waking::Touched });
        Ok(())
    }

    fn observe(&self, id: BodyId, _: Scope<'_>) -> Result<Observation, Mismatch> {
        self.table.get(id).ok_or(Mismatch::Missing)?.observe(&self.system)
    }

    fn rebind(&mut self, spec: &BodySpec<'_>) {
        let held = self.table.get(spec.id).into_iter().flat_map(Body::slices);
        held.zip(spec.slices()).for_each(|((held, _), slice)| held.original.rebind(&slice.shape));
    }

    fn set_pose(&mut self, id: BodyId, pose: Pose) {
        let (Some(body), bits) = (self.table.get(id), id.to_bits()) else { return };
        let is_nudge = !body.is_dynamic()
            && self.system.is_awake(bits)
            && pose.position.distance(self.system.pose(bits).position.into()) < NUDGE;
        if body.is_static() {
            self.table.insert(body.moved_to(pose));
        }
        self.system.pin_mut().set_pose(bits, &pose.into(), if is_nudge { Waking::Nothing } else { Waking::Touched });
    }

    fn set_velocity(&mut self, id: BodyId, velocity: Velocity) {
        self.system.pin_mut().set_velocity(id.to_bits(), &velocity.into());
    }

    fn apply_impulse(&mut self, id: BodyId, impulse: Vec3, point: Vec3) -> Result<Velocity, BackendError> {
        let id = self.wake(id)?;
        self.system.pin_mut().add_impulse(id, &impulse.into(), &point.into(), &[0.0; 3]);
        Ok(self.system.velocity(id).into())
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
