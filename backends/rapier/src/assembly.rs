//! Keeps joined bodies together when a sweep stops one of them.
//!
//! Rapier cuts short the step of that body alone. The others go on and stretch their joints, which then snap back, so
//! that a welded pair bounces off a floor that has no bounce.

use std::collections::BTreeMap;

use rapier3d::dynamics::{RigidBody, RigidBodyHandle};
use rapier3d::math::Pose;
use rapier3d::pipeline::PhysicsWorld;

use crate::ScaledShape;
use crate::before::{Before, Motion};
use crate::handles::index_of;
use crate::surroundings::colliders_of;

/// Ends the step of each assembly where that of its earliest member ended. `awake` are the bodies that it moved.
pub(crate) fn stop_together(physics: &mut PhysicsWorld, before: &Before, awake: &[RigidBodyHandle]) {
    if physics.impulse_joints.is_empty() {
        return;
    }
    for &stopped in awake {
        if !physics.bodies.get(stopped).is_some_and(|body| share_of_step(physics, body) < 1.0) {
            continue;
        }
        let members: Vec<_> = assembly(physics, stopped)
            .map(|handle| (handle, share_of_step(physics, &physics.bodies[handle])))
            .collect();
        let least = members.iter().map(|&(_, share)| share).fold(1.0, f32::min);
        for (handle, share) in members {
            shapes_of(physics, &physics.bodies[handle]).for_each(|shape| shape.surroundings.forget_stop());
            if share > least {
                let start = before.of(&physics.bodies, handle);
                cut_short(&mut physics.bodies[handle], &start, least / share);
            }
        }
    }
}

fn shapes_of<'a>(physics: &'a PhysicsWorld, body: &'a RigidBody) -> impl Iterator<Item = &'a ScaledShape> {
    colliders_of(physics, body).filter_map(ScaledShape::of)
}

/// How much of the step passed before a sweep stopped the body, up to 1.
fn share_of_step(physics: &PhysicsWorld, body: &RigidBody) -> f32 {
    shapes_of(physics, body).map(|shape| shape.surroundings.share_of_step()).fold(1.0, f32::min)
}

/// A body, and the dynamic bodies that joints lead to from it.
fn assembly(physics: &PhysicsWorld, body: RigidBodyHandle) -> impl Iterator<Item = RigidBodyHandle> {
    let (mut members, mut open) = (BTreeMap::new(), vec![body]);
    while let Some(body) = open.pop() {
        if physics.bodies[body].is_dynamic() && members.insert(index_of(body), body).is_none() {
            let joints = physics.impulse_joints.attached_joints(body).filter(|(.., joint)| joint.data.is_enabled());
            open.extend(joints.map(|(first, second, ..)| if first == body { second } else { first }));
        }
    }
    members.into_values()
}

/// Moves a body back along the path that it came by, and on which it met nothing.
fn cut_short(body: &mut RigidBody, start: &Motion, share: f32) {
    let turn = (start.rotation.as_dquat()).lerp(body.rotation().as_dquat(), share.into()).as_quat();
    let center = start.center.lerp(body.center_of_mass(), share);
    body.set_position(Pose::from_parts(center - turn * body.local_center_of_mass(), turn), false);
}
