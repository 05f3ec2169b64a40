//! Settings that bodies are lent for one step, so that fast ones pass through nothing and joined ones land as one.

use hullpack::backend::Scene;
use hullpack::{Bounds, Motion};
use rapier3d::dynamics::{RigidBody, RigidBodyHandle};
use rapier3d::pipeline::PhysicsWorld;

use crate::ScaledShape;
use crate::handles::Table;
use crate::surroundings::{bounds_of, colliders_of};

/// How far, in metres, a kinematic body may be from a body's path and still come into it within a step.
const ONCOMING: f32 = 1.0;
/// The passes of the solver that an island with joined bodies gets besides Rapier's one. Rapier carries a contact's impulse
/// over to the next substep but not a joint's, so with one pass a welded pair bounces at a third of its speed.
const JOINED_PASSES: usize = 7;

#[derive(Default)]
pub(crate) struct Safeguards {
    swept: Vec<RigidBodyHandle>,
    capped: Vec<RigidBodyHandle>,
    joined: Vec<RigidBodyHandle>,
}

impl Safeguards {
    /// `awake` are the bodies that the step will move.
    pub(crate) fn lend(
        &mut self,
        physics: &mut PhysicsWorld,
        table: &Table,
        awake: &[RigidBodyHandle],
        (scene, seconds): (Scene<'_>, f32),
    ) {
        for &handle in awake {
            let body = &physics.bodies[handle];
            if !body.is_dynamic() {
                continue;
            }
            if table.has_kinematic_bodies() && may_pass_through_kinematic(physics, body, scene, seconds) {
                self.swept.push(handle);
            }
            if is_crashing(physics, body) && body.is_fast_rotation_allowed() {
                self.capped.push(handle);
            }
            if body.additional_pgs_iterations() == 0 && is_joined_to_dynamic(physics, handle) {
                self.joined.push(handle);
            }
        }
        self.set(physics, true);
    }

    pub(crate) fn take_back(&mut self, physics: &mut PhysicsWorld) {
        self.set(physics, false);
        self.swept.clear();
        self.capped.clear();
        self.joined.clear();
    }

    fn set(&self, physics: &mut PhysicsWorld, is_on: bool) {
        self.swept.iter().for_each(|&body| physics.bodies[body].enable_ccd(is_on));
        self.capped.iter().for_each(|&body| physics.bodies[body].set_allow_fast_rotation(!is_on));
        let passes = if is_on { JOINED_PASSES } else { 0 };
        self.joined.iter().for_each(|&body| physics.bodies[body].set_additional_pgs_iterations(passes));
    }
}

fn is_joined_to_dynamic(physics: &PhysicsWorld, body: RigidBodyHandle) -> bool {
    let mut joints = physics.impulse_joints.attached_joints(body);
    joints.any(|(first, second, ..)| physics.bodies[first].is_dynamic() && physics.bodies[second].is_dynamic())
}

/// Rapier sweeps a fast body against static ones alone, unless it is a bullet.
fn may_pass_through_kinematic(physics: &PhysicsWorld, body: &RigidBody, scene: Scene<'_>, seconds: f32) -> bool {
    let way = body.linvel() * seconds;
    let is_fast = || colliders_of(physics, body).any(|it| way.length() > 0.5 * it.shape().ccd_thickness());
    if body.is_ccd_enabled() || !is_fast() {
        return false;
    }
    let (here, mut is_in_the_way) = (bounds_of(physics, body), false);
    let passed = here.union(Bounds::new(here.min + way, here.max + way)).grown(ONCOMING);
    scene.bodies_in(passed, |other| is_in_the_way |= other.state().motion == Motion::Kinematic);
    is_in_the_way
}

/// A corner that strikes a floor at great speed can spin its body by several turns a step. Rapier's contacts then turn
/// away with it before they have stopped it, so it gets Rapier's cap on spin for the step of the crash. A ball has no corner.
fn is_crashing(physics: &PhysicsWorld, body: &RigidBody) -> bool {
    let is_ball = |shape: &ScaledShape| shape.native().is_some_and(|native| native.as_ball().is_some());
    let shapes = colliders_of(physics, body).filter_map(ScaledShape::of);
    shapes.filter(|shape| shape.surroundings.take_crash() && !is_ball(shape)).count() > 0
}
