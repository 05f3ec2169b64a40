//! Moving bodies, which changes no geometry and so needs no commit.

use std::collections::BTreeMap;

use glam::Vec3;
use hullpack_schema::Motion;

use super::{World, WorldError};
use crate::backend::{Backend, Scene};
use crate::body::{Body, BodyFault, BodyId};
use crate::dynamics::Travel;
use crate::math::{Pose, Velocity};
use crate::stage::Stage;

/// What went wrong in a step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepReport {
    /// The bodies whose pose or velocity became NaN, infinite or out of range in this step, in the order of their ids.
    ///
    /// Each stays where it last was, at rest. Remove it, or commit any candidate for it to bring it back.
    pub lost: Vec<BodyId>,
}

/// Where kinematic bodies are to be after the next step. `None` is for one that has arrived: it keeps its velocity for
/// those who stand on it to read, and stops when the next step begins.
pub(super) type Destinations = BTreeMap<BodyId, Option<Pose>>;

impl<B: Backend> World<B> {
    /// Puts a body somewhere else at once. Its generations stay.
    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), WorldError> {
        let body = self.stage.bodies.get_mut(id).ok_or(WorldError::StaleBody(id))?;
        body.pose = pose.checked().map_err(|fault| WorldError::of_fault(body, fault))?;
        body.teleports = body.teleports.wrapping_add(1);
        self.stage.broad_phase.set_pose(id, body.pose);
        self.backend.set_pose(id, body.pose);
        self.triggers.note(body);
        Ok(())
    }

    /// Sets the velocity of a kinematic or dynamic body. Move platforms this way, so that what stands on them follows.
    pub fn set_velocity(&mut self, id: BodyId, velocity: Velocity) -> Result<(), WorldError> {
        let body = self.stage.bodies.get_mut(id).ok_or(WorldError::StaleBody(id))?;
        velocity.check(body.state.motion).map_err(|fault| WorldError::of_fault(body, fault))?;
        body.velocity = velocity;
        self.backend.set_velocity(id, velocity);
        self.destinations.remove(&id);
        self.track_coasting(id, velocity);
        Ok(())
    }

    /// Takes a kinematic body to a pose in the course of the next step, pushing and carrying what it meets.
    ///
    /// It arrives exactly, and then stays there. Call this each tick to follow an animation.
    pub fn move_kinematic(&mut self, id: BodyId, pose: Pose) -> Result<(), WorldError> {
        let body = self.body(id)?;
        let pose = match body.state.motion {
            Motion::Kinematic => pose.checked(),
            _ => Err(BodyFault::Velocity("only a kinematic body can be moved to a pose; change its motion type")),
        };
        let pose = pose.map_err(|fault| WorldError::of_fault(body, fault))?;
        self.destinations.insert(id, Some(pose));
        Ok(())
    }

    /// Advances time, brings the broad phase up to date, and carries characters with what they stand on.
    ///
    /// A time that is not positive and finite does nothing. Afterwards [`events`](Self::events) and
    /// [`moved_bodies`](Self::moved_bodies) tell what happened, and [`step_report`](Self::step_report) what went wrong.
    pub fn step(&mut self, seconds: f32) {
        if !(seconds > 0.0 && seconds.is_finite()) {
            return;
        }
        self.sweep_journal();
        self.history.clock += 1;
        self.note_riders();
        self.load_dynamic_ground(seconds);
        self.set_off(seconds);
        self.roll_vehicles(seconds);
        self.hold_rigid_characters();
        if let Some(dynamics) = self.backend.as_dynamics_mut() {
            dynamics.prepare(Scene(&self.stage), seconds);
        }
        self.advance(seconds);
        self.carry_riders();
        self.strike_characters(seconds);
        self.ground_rigid_characters();
        self.gather_events();
    }

    /// What went wrong in the last step. It is empty in a healthy game.
    pub fn step_report(&self) -> &StepReport {
        &self.step_report
    }

    /// Gives each body that has a destination the velocity that takes it there, and stops those that have arrived.
    fn set_off(&mut self, seconds: f32) {
        let mut destinations = std::mem::take(&mut self.destinations);
        destinations.retain(|&id, destination| {
            let Some(body) = self.stage.bodies.get(id).filter(|body| body.state.motion == Motion::Kinematic) else {
                return false;
            };
            let velocity = destination.map_or(Velocity::ZERO, |pose| body.velocity_to(pose, seconds));
            // One that is too fast to be a velocity is a jump, which arriving makes anyway.
            self.set_velocity(id, velocity).ok();
            destination.is_some()
        });
        self.destinations = destinations;
    }

    fn advance(&mut self, seconds: f32) {
        let Self { stage: Stage { bodies, broad_phase, .. }, backend, coasting, destinations, .. } = self;
        let (lost, travels) = (&mut self.step_report.lost, &mut self.happenings.travels);
        lost.clear();
        travels.clear();
        let mut move_to = |body: &mut Body, pose: Pose, velocity: Velocity| match pose.checked() {
            Ok(pose) if (pose, velocity) == (body.pose, body.velocity) => {}
            Ok(pose) if velocity.check(Motion::Dynamic).is_ok() => {
                travels.push(Travel { body: body.id, way: pose.position - body.pose.position });
                (body.pose, body.velocity) = (pose, velocity);
            }
            _ => {
                body.velocity = Velocity::ZERO;
                lost.push(body.id);
            }
        };
        let is_free = |id: &BodyId| !destinations.contains_key(id);
        for id in coasting.iter().copied().filter(is_free) {
            if let Some(body) = bodies.get_mut(id) {
                move_to(body, body.pose_after(seconds), body.velocity);
            }
        }
        backend.step(seconds, &mut |id, pose, velocity| {
            if let Some(body) = bodies.get_mut(id).filter(|_| is_free(&id)) {
                move_to(body, pose, velocity);
            }
        });
        // Integration only comes near a destination, and each engine in its own way.
        for (&id, destination) in destinations {
            if let Some((body, pose)) = bodies.get_mut(id).zip(destination.take()) {
                if pose != body.pose {
                    backend.set_pose(id, pose);
                }
                move_to(body, pose, body.velocity);
            }
        }
        travels.sort_unstable_by_key(|travel| travel.body);
        travels.dedup_by_key(|travel| travel.body);
        broad_phase.set_poses(travels.iter().filter_map(|travel| Some((travel.body, bodies.get(travel.body)?.pose))));
        lost.sort_unstable();
        lost.dedup();
        lost.iter().for_each(|id| _ = coasting.remove(id));
    }

    pub(super) fn track_coasting(&mut self, id: BodyId, velocity: Velocity) {
        if velocity == Velocity::ZERO || self.backend.simulates() {
            self.coasting.remove(&id);
        } else {
            self.coasting.insert(id);
        }
    }
}

impl Body {
    /// The velocity for which [`pose_after`](Self::pose_after) is `pose`, by the shorter way round.
    fn velocity_to(&self, pose: Pose, seconds: f32) -> Velocity {
        let center = self.state.mass_properties().center();
        let [from, to] = [self.pose, pose].map(|pose| pose.with_scale(Vec3::ONE));
        let way = (to.translation - from.translation) + (to.rotation * center - from.rotation * center);
        let turn = to.rotation * from.rotation.inverse();
        let (axis, sine) = (turn.xyz() * turn.w.signum()).normalize_and_length();
        let angle = if pose.rotation == self.pose.rotation { 0.0 } else { 2.0 * libm::atan2(sine, turn.w.abs()) };
        Velocity::new(way.as_vec3() / seconds, (axis * angle).as_vec3() / seconds)
    }
}
