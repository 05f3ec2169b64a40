//! The boundary with the C++ in `native/`, and the only module with `unsafe`.
//!
//! cxx checks each signature on both sides. The functions are safe to call with any arguments: C++ looks bodies up by their
//! full id and skips those that it lacks. Only [`restore_cooked`](ffi::restore_cooked) trusts its bytes.

#![expect(unsafe_code, reason = "calling C++")]
#![allow(unreachable_pub, reason = "cxx makes every item public")]

use std::sync::Once;

use cxx::UniquePtr;
use hullpack::glam::Quat;
use hullpack::payload::{PayloadError, PayloadTag};
use hullpack::{Pose, Shape, Velocity};

use crate::hooks::Hooks;
use crate::joint::JointSolver;

#[cxx::bridge(namespace = "hullpack")]
pub(crate) mod ffi {
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Pose {
        position: [f32; 3],
        rotation: [f32; 4],
    }

    /// Of the centre of mass.
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Velocity {
        linear: [f32; 3],
        angular: [f32; 3],
    }

    enum Kind {
        Sphere,
        Box,
        Capsule,
        TaperedCapsule,
        Cylinder,
        TaperedCylinder,
        Triangle,
        Plane,
        /// A hull, mesh or height field. Its numbers are the corners of its box.
        Cooked,
    }

    /// One piece of a body's shape.
    #[derive(Clone, Copy)]
    struct Leaf {
        kind: Kind,
        /// The fields of the primitive, in their order.
        numbers: [f32; 9],
        pose: Pose,
        scale: [f32; 3],
        /// The first bytes of the hash of a cooked one.
        artifact: u64,
    }

    /// How a leaf is known to the world.
    #[derive(Clone, Copy)]
    struct Label {
        /// Its sub-shape id, or that of its first triangle, and what each further triangle adds.
        first_id: u32,
        id_stride: u32,
        slice: u32,
    }

    #[derive(Clone, Copy, PartialEq)]
    struct Filter {
        layers: u32,
        accepts: u32,
    }

    enum Motion {
        Static,
        Kinematic,
        Dynamic,
    }

    /// All about a body but its shape, its layers, and where and how it moves.
    #[derive(Clone, Copy, PartialEq)]
    struct BodySettings {
        motion: Motion,
        is_trigger: bool,
        /// Whether every point of it has this friction and restitution, and combines them by their mean.
        is_plain: bool,
        /// Whether contacts with different leaves and triangles may be merged, since their materials act alike.
        is_uniform: bool,
        friction: f32,
        restitution: f32,
        center_of_mass: [f32; 3],
        inverse_mass: f32,
        inverse_moments: [f32; 3],
        inertia_axes: [f32; 4],
        is_gyroscopic: bool,
        gravity_factor: f32,
        linear_damping: f32,
        angular_damping: f32,
        /// Three bits for translation, and three above them for rotation.
        locked_axes: u8,
    }

    struct NewBody {
        id: u64,
        settings: BodySettings,
        geometry: SharedPtr<Geometry>,
        /// One for each slice.
        filters: Vec<Filter>,
        pose: Pose,
        velocity: Velocity,
    }

    /// What putting or removing a body does to it and to those around it.
    enum Waking {
        /// Nothing has really changed, or a saved state is about to be restored.
        Nothing,
        Touched,
    }

    #[derive(Clone, Copy, PartialEq)]
    struct Capacity {
        bodies: u32,
        contacts: u32,
    }

    #[derive(Clone, Copy)]
    struct Placed {
        id: u64,
        pose: Pose,
    }

    /// How a body that was awake went through a step.
    #[derive(Clone, Copy)]
    struct Travel {
        id: u64,
        from: Pose,
        to: Pose,
        velocity: Velocity,
    }

    /// A contact that pushes or overlaps.
    #[derive(Clone, Copy)]
    struct Touch {
        bodies: [u64; 2],
        sub_shapes: [u32; 2],
        point: [f32; 3],
        normal: [f32; 3],
        impulse: f32,
        speed: f32,
    }

    /// Two bodies by their slots, the lower first.
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct SlotPair {
        low: u32,
        high: u32,
    }

    /// What a step did. The travels are in the order of their slots, and the rest in none.
    #[derive(Default)]
    struct Outcome {
        travels: Vec<Travel>,
        touches: Vec<Touch>,
        /// Each has lost a manifold, and may have others.
        loosened: Vec<SlotPair>,
    }

    struct Surface {
        friction: f32,
        restitution: f32,
    }

    /// A point of a manifold, on the moving body and in its coordinates.
    #[derive(Clone, Copy)]
    struct Point {
        position: [f32; 3],
        gap: f32,
    }

    /// One body of a joint, as Jolt's solver has it. What it cannot move has no inverse mass.
    #[derive(Clone, Copy)]
    struct End {
        /// Its centre of mass in the world, and its rotation.
        pose: Pose,
        /// The same point in its own coordinates.
        center_of_mass: [f32; 3],
        /// Along each axis of the world, since some may be locked.
        inverse_mass: [f32; 3],
        inverse_inertia: [f32; 9],
    }

    extern "Rust" {
        fn copy_bytes(bytes: &[u8]) -> Vec<u8>;

        type Hooks<'a>;
        fn are_joined(self: &Hooks, bodies: &[u64; 2]) -> bool;
        fn surface(self: &Hooks, bodies: &[u64; 2], sub_shapes: &[u32; 2]) -> Surface;
        fn is_news(self: &Hooks, pair: SlotPair, speed: f32) -> bool;
        fn judge(self: &Hooks, mover: &Placed, scenery: &Placed, neighbours: &[Placed], out: Pin<&mut Manifolds>);

        type JointSolver;
        fn set_up(self: &mut JointSolver, ends: &[End; 2], seconds: f32);
        fn warm_start(self: &mut JointSolver, velocities: &mut [Velocity; 2], ratio: f32);
        fn solve(self: &mut JointSolver, velocities: &mut [Velocity; 2]) -> bool;
        fn correct(self: &JointSolver, ends: &[End; 2], steps: &mut [Velocity; 2]) -> bool;
        fn memory(self: &JointSolver) -> &[f64];
        fn recall(self: &mut JointSolver) -> &mut [f64];
    }

    // SAFETY: each function keeps to its signature, and holds no reference past its return.
    unsafe extern "C++" {
        include!("hullpack-jolt/native/bridge.h");

        /// Jolt's version and the options that it was built with. It is 0 if the library's are not those of the headers.
        fn version_id() -> u64;

        /// Each returns nothing, and says why in `error`, if Jolt refuses.
        fn cook_hull(points: &[[f32; 3]], convex_radius: f32, error: &mut String) -> Vec<u8>;
        fn cook_mesh(corners: &[[f32; 3]], sources: &[u32], error: &mut String) -> Vec<u8>;
        fn cook_height_field(heights: &[f32], columns: u32, size: &[f32; 2], error: &mut String) -> Vec<u8>;

        type Cooked;
        /// # Safety
        ///
        /// The bytes must be what one of the functions above gave, in a build with this [`version_id`].
        unsafe fn restore_cooked(bytes: &[u8], artifact: u64) -> UniquePtr<Cooked>;

        type GeometryBuilder;
        fn new_geometry_builder(is_dynamic: bool) -> UniquePtr<GeometryBuilder>;
        fn add_primitive(self: Pin<&mut GeometryBuilder>, leaf: &Leaf, label: &Label);
        fn add_cooked(self: Pin<&mut GeometryBuilder>, cooked: &Cooked, leaf: &Leaf, label: &Label);
        fn finish(self: Pin<&mut GeometryBuilder>, error: &mut String) -> SharedPtr<Geometry>;
        type Geometry;

        type Manifolds;
        /// The mover's sub-shape comes first. The normal is the scenery's, in its own coordinates.
        fn add(self: Pin<&mut Manifolds>, sub_shapes: &[u32; 2], normal: &[f32; 3], points: &[Point]);

        type System;
        fn new_system(capacity: Capacity, threads: u32) -> UniquePtr<System>;
        /// Adds bodies. One that it has already is replaced, and keeps its velocity, its forces and its joints.
        fn put(self: Pin<&mut System>, bodies: &[NewBody], waking: Waking);
        fn remove(self: Pin<&mut System>, bodies: &[u64], waking: Waking);
        fn has(self: &System, body: u64) -> bool;
        fn read_settings(self: &System, body: u64, settings: &mut BodySettings);
        fn read_shape(self: &System, body: u64, leaves: &mut Vec<Leaf>, filters: &mut Vec<Filter>);
        fn pose(self: &System, body: u64) -> Pose;
        fn velocity(self: &System, body: u64) -> Velocity;
        fn is_awake(self: &System, body: u64) -> bool;
        fn are_touching(self: &System, pair: SlotPair) -> bool;
        /// Appends the solid bodies whose boxes touch a box. The tree of the dynamic ones costs the most to search.
        fn find_bodies(self: &System, min: &[f32; 3], max: &[f32; 3], with_dynamic: bool, found: &mut Vec<Placed>);
        /// The distance to the first solid body, or infinity.
        fn cast_ray(self: &System, origin: &[f32; 3], direction: &[f32; 3], reach: f32) -> f32;

        fn set_pose(self: Pin<&mut System>, body: u64, pose: &Pose, waking: Waking);
        fn set_velocity(self: Pin<&mut System>, body: u64, velocity: &Velocity);
        fn set_awake(self: Pin<&mut System>, body: u64, is_awake: bool);
        /// These two wake nothing, and leave a sleeping body alone.
        fn add_force(self: Pin<&mut System>, body: u64, force: &[f32; 3], torque: &[f32; 3]);
        fn add_impulse(self: Pin<&mut System>, body: u64, impulse: &[f32; 3], point: &[f32; 3], angular: &[f32; 3]);
        fn gravity(self: &System) -> [f32; 3];
        fn set_gravity(self: Pin<&mut System>, gravity: &[f32; 3]);

        /// An end that is `u64::MAX` is the fixed world. The joint acts while the system has both its bodies.
        fn put_joint(self: Pin<&mut System>, joint: u64, bodies: &[u64; 2], solver: Box<JointSolver>, waking: Waking);
        fn remove_joint(self: Pin<&mut System>, joint: u64, waking: Waking);
        fn joint(self: &System, joint: u64) -> *const JointSolver;

        /// Returns false if contacts found no room. The bodies are then as they were, and all are awake.
        fn step(self: Pin<&mut System>, seconds: f32, hooks: &Hooks, outcome: &mut Outcome) -> bool;
        /// What steps change. It can be restored into any system that has the same bodies and joints.
        fn save(self: &System) -> Vec<u8>;
        /// # Safety
        ///
        /// The bytes must be what `save` gave.
        unsafe fn restore(self: Pin<&mut System>, state: &[u8]) -> bool;
    }
}

// SAFETY: Jolt's shapes do not change once they are made, and count their references atomically.
unsafe impl Send for ffi::Cooked {}
// SAFETY: as above.
unsafe impl Sync for ffi::Cooked {}
// SAFETY: it is such a shape, and a table that does not change.
unsafe impl Send for ffi::Geometry {}
// SAFETY: as above.
unsafe impl Sync for ffi::Geometry {}
// SAFETY: a system belongs to no thread, and what it owns of Rust's is `Send`.
unsafe impl Send for ffi::System {}
// SAFETY: the methods that take `&self` only read.
unsafe impl Sync for ffi::System {}

/// Jolt's threads share the hooks during a step, and each joint is solved by whichever of them is free.
const _: () = {
    const fn is_thread_safe<T: Send + Sync>() {}
    is_thread_safe::<(Hooks<'_>, JointSolver)>();
};

/// C++ could only push them one by one.
fn copy_bytes(bytes: &[u8]) -> Vec<u8> {
    bytes.to_vec()
}

/// Registers Jolt's allocator and its types, which all else needs, and gives its [`version_id`](ffi::version_id).
pub(crate) fn start() -> u64 {
    static STARTED: Once = Once::new();
    let version = ffi::version_id();
    assert_ne!(version, 0, "Jolt was built with other options than hullpack-jolt; build it from source");
    // SAFETY: it is called once, before any other use of Jolt here, and does nothing if the game has called it already.
    STARTED.call_once(|| _ = unsafe { oxijolt_sys::JPH_Init() });
    version
}

/// Jolt's own form of a hull, mesh or height field, or null if it does not take the bytes. `tag` is that of this build.
pub(crate) fn restore(shape: &Shape, tag: PayloadTag, artifact: u64) -> Result<UniquePtr<ffi::Cooked>, PayloadError> {
    let bytes = shape.payload(tag)?;
    // SAFETY: a payload is given out only if it is intact, and if a key that the program trusts has signed for it that it
    // was cooked by a build with this tag.
    Ok(unsafe { ffi::restore_cooked(bytes, artifact) })
}

/// Bytes that a system has saved.
pub(crate) struct SystemState(Vec<u8>);

impl SystemState {
    pub(crate) fn of(system: &ffi::System) -> Self {
        Self(system.save())
    }

    /// Returns false if the system has other bodies or joints than the one that saved it, or too little room.
    pub(crate) fn restore(&self, system: std::pin::Pin<&mut ffi::System>) -> bool {
        // SAFETY: the bytes come from `save` alone.
        unsafe { system.restore(&self.0) }
    }
}

impl ffi::System {
    pub(crate) fn solver_of(&self, joint: u64) -> Option<&JointSolver> {
        // SAFETY: it is null, or owned by the system, which is borrowed.
        unsafe { self.joint(joint).as_ref() }
    }
}

impl From<Pose> for ffi::Pose {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position.into(), rotation: pose.rotation.into() }
    }
}

impl From<ffi::Pose> for Pose {
    fn from(pose: ffi::Pose) -> Self {
        Self::new(pose.position, Quat::from_array(pose.rotation))
    }
}

impl From<Velocity> for ffi::Velocity {
    fn from(velocity: Velocity) -> Self {
        Self { linear: velocity.linear.into(), angular: velocity.angular.into() }
    }
}

impl From<ffi::Velocity> for Velocity {
    fn from(velocity: ffi::Velocity) -> Self {
        Self::new(velocity.linear, velocity.angular)
    }
}
