//! The force and the torque that a joint carried in a step.
//!
//! Rapier keeps a joint's impulses of the last substep alone. Those give a steady load, and miss an impact, which the
//! first substep absorbs. So each body's change of momentum is held against all that is known to have acted on it, and
//! what is left over is shared among its joints.

use std::iter::Sum;
use std::ops::{Add, Mul, Sub};

use hullpack::glam::{Quat, Vec3};
use rapier3d::dynamics::{ImpulseJoint, JointAxesMask, RigidBody, RigidBodyHandle};
use rapier3d::math::Pose;
use rapier3d::pipeline::PhysicsWorld;
use smallvec::SmallVec;

use super::lower::first_of;
use crate::before::{Before, Motion};
use crate::contacts::solved_points;

/// An impulse at some point, and an angular impulse about it.
#[derive(Clone, Copy, Default)]
struct Wrench {
    linear: Vec3,
    angular: Vec3,
}

impl Wrench {
    fn along(linear: Vec3) -> Self {
        Self { linear, angular: Vec3::ZERO }
    }

    fn about(angular: Vec3) -> Self {
        Self { linear: Vec3::ZERO, angular }
    }

    /// The same, taken at another point.
    fn moved(self, from: Vec3, to: Vec3) -> Self {
        Self { angular: self.angular + (from - to).cross(self.linear), ..self }
    }
}

impl Add for Wrench {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Sub for Wrench {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Wrench {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

impl Sum for Wrench {
    fn sum<I: Iterator<Item = Self>>(wrenches: I) -> Self {
        wrenches.fold(Self::default(), Self::add)
    }
}

/// The force in N, and the torque in N·m about the second frame, that the pieces of one joint carried together.
pub(super) fn carried<'a>(
    physics: &PhysicsWorld,
    before: &Before,
    pieces: impl Iterator<Item = &'a ImpulseJoint> + Clone,
) -> (f32, f32) {
    let Some(joint) = pieces.clone().next() else { return (0.0, 0.0) };
    let anchor = frames_of(physics, joint)[1].translation;
    let steady: Wrench = pieces.clone().map(|piece| steady(physics, piece)).sum();
    let share_of = |body: RigidBodyHandle, sign: f32| {
        let share = pieces.clone().count() as f32 / physics.impulse_joints.attached_joints(body).count() as f32;
        let center = physics.bodies[body].center_of_mass();
        Some(steady + unexplained(physics, before, body)?.moved(center, anchor) * (share * sign))
    };
    let estimates = [Some(steady), share_of(joint.body1(), 1.0), share_of(joint.body2(), -1.0)];
    let most = |part: fn(&Wrench) -> Vec3| estimates.iter().flatten().map(|it| part(it).length()).fold(0.0, f32::max);
    let seconds = physics.integration_parameters.dt;
    (most(|wrench| wrench.linear) / seconds, most(|wrench| wrench.angular) / seconds)
}

fn frames_of(physics: &PhysicsWorld, joint: &ImpulseJoint) -> [Pose; 2] {
    [(joint.body1(), joint.data.local_frame1), (joint.body2(), joint.data.local_frame2)]
        .map(|(body, frame)| physics.bodies[body].position() * frame)
}

fn substeps(physics: &PhysicsWorld) -> f32 {
    physics.integration_parameters.num_solver_iterations as f32
}

/// What a joint would have given its first body, at the second frame, if every substep had been like the last.
///
/// Rapier makes each row of a joint orthogonal to the locks before it, and reports the impulses of those rows. So the
/// rows are made again here, in its order.
fn steady(physics: &PhysicsWorld, joint: &ImpulseJoint) -> Wrench {
    let ([first, second], data) = (frames_of(physics, joint), &joint.data);
    let bodies = [joint.body1(), joint.body2()].map(|body| &physics.bodies[body]);
    let coupling = |a: Wrench, b: Wrench| -> f32 {
        let through = |body: &&RigidBody| {
            let [a, b] = [a, b].map(|row| row.moved(second.translation, body.center_of_mass()));
            let mass = body.mass_properties();
            a.linear.dot(mass.effective_inv_mass * b.linear)
                + a.angular.dot(mass.effective_world_inv_inertia.mul_vec(b.angular))
        };
        bodies.iter().filter(|body| body.is_dynamic()).map(through).sum()
    };
    let mut locks = SmallVec::<[Wrench; 6]>::new();
    let apart_from = |locks: &[Wrench], row: Wrench| {
        locks.iter().fold(row, |row, &lock| row - lock * (coupling(row, lock) / coupling(lock, lock).max(1e-20)))
    };

    let has = |axes: JointAxesMask, axis: usize| axes.bits() >> axis & 1 == 1;
    let mut total = Wrench::default();
    for axis in [3, 4, 5, 0, 1, 2].into_iter().filter(|&axis| has(data.locked_axes, axis)) {
        let row = if axis < 3 { free_row(first, second, 1 << axis) } else { locked_turn(first, second, axis - 3) };
        locks.push(apart_from(&locks, row));
        total = total + locks[locks.len() - 1] * joint.impulses[axis];
    }
    for axis in (0..6).filter(|&axis| !has(data.locked_axes, axis)) {
        let axes = if has(data.coupled_axes, axis) { data.coupled_axes.bits() } else { 1 << axis };
        if axis == first_of(JointAxesMask::from_bits_truncate(axes)) {
            let row = free_row(first, second, axes);
            let limit = if has(data.limit_axes, axis) { data.limits[axis].impulse } else { 0.0 };
            let motor = if has(data.motor_axes, axis) { data.motors[axis].impulse } else { 0.0 };
            total = total + apart_from(&locks, row) * limit + row * motor;
        }
    }
    total * substeps(physics)
}

/// The row of a limit or a motor on one axis, or on coupled ones. `axes` has Rapier's bit for each.
fn free_row(first: Pose, second: Pose, axes: u8) -> Wrench {
    let picked = |bits: u8| Vec3::from_array([1, 2, 4].map(|bit| f32::from(bits & bit != 0)));
    match (axes & 0b111, axes >> 3, axes.count_ones()) {
        (0, turns, 1) => Wrench::about(first.rotation * picked(turns)),
        (0, turns, _) => {
            let cone = picked(!turns);
            Wrench::about((first.rotation * cone).cross(second.rotation * cone).normalize_or_zero())
        }
        (slides, _, 1) => Wrench::along(first.rotation * picked(slides)),
        (slides, ..) => {
            let offset = first.inverse_transform_point(second.translation) * picked(slides);
            Wrench::along(first.rotation * offset.normalize_or_zero())
        }
    }
}

/// A locked turn holds one component of the quaternion between the frames at zero. Its row is that one's gradient.
fn locked_turn(first: Pose, second: Pose, axis: usize) -> Wrench {
    let (back, sign) = (first.rotation.inverse(), (first.rotation.inverse() * second.rotation).w.signum());
    let slope = |spin: Vec3| (back * Quat::from_vec4(spin.extend(0.0)) * second.rotation).xyz()[axis];
    Wrench::about(Vec3::from_array(Vec3::AXES.map(slope)) * (0.5 * sign))
}

/// What a body's joints gave it beyond their steady loads, at its centre of mass. `None` if something else may have.
fn unexplained(physics: &PhysicsWorld, before: &Before, handle: RigidBodyHandle) -> Option<Wrench> {
    let (body, seconds) = (&physics.bodies[handle], physics.integration_parameters.dt);
    let mass = &body.mass_properties().local_mprops;
    if !body.is_dynamic()
        || body.is_sleeping()
        || !body.locked_axes().is_empty()
        || mass.inv_principal_inertia.min_element() == 0.0
    {
        return None;
    }
    let momentum = |Motion { rotation, velocity, .. }, [linear_damping, angular_damping]: [f32; 2]| {
        let axes = rotation * mass.principal_inertia_local_frame;
        let angular = axes * (axes.inverse() * velocity.angular / mass.inv_principal_inertia);
        Wrench {
            linear: velocity.linear * body.mass() * (1.0 + seconds * linear_damping),
            angular: angular * (1.0 + seconds * angular_damping),
        }
    };
    let gained = momentum(Motion::of(body), [body.linear_damping(), body.angular_damping()])
        - momentum(before.of(&physics.bodies, handle), [0.0; 2]);
    let weight = physics.gravity * (body.mass() * body.gravity_scale());
    let forces = Wrench { linear: weight + body.user_force(), angular: body.user_torque() } * seconds;
    let of_joint = |(first, _, _, joint): (RigidBodyHandle, _, _, &ImpulseJoint)| {
        let on_first = steady(physics, joint).moved(frames_of(physics, joint)[1].translation, body.center_of_mass());
        if first == handle { on_first } else { on_first * -1.0 }
    };
    let joints: Wrench = physics.impulse_joints.attached_joints(handle).map(of_joint).sum();
    Some(gained - forces - joints - from_contacts(physics, handle))
}

/// Rapier sums a contact's pushes over the step. Its friction, like a joint, is known for the last substep alone.
fn from_contacts(physics: &PhysicsWorld, handle: RigidBodyHandle) -> Wrench {
    let pairs = physics.bodies[handle].colliders().iter().flat_map(|&it| physics.narrow_phase.contact_pairs_with(it));
    let mut total = Wrench::default();
    for manifold in pairs.flat_map(|pair| pair.manifolds()) {
        let is_first = manifold.data.rigid_body1 == Some(handle);
        let friction_share = substeps(physics) / manifold.data.solver_contacts.len() as f32;
        for point in solved_points(manifold).map(|point| &point.data) {
            let on_first = point.warmstart_tangent_world * friction_share - manifold.data.normal * point.impulse;
            let (impulse, arm) = if is_first { (on_first, point.solver_dp1) } else { (-on_first, point.solver_dp2) };
            total = total + Wrench::along(impulse).moved(arm, Vec3::ZERO);
        }
    }
    total
}
