//! One step of one vehicle.
//!
//! Springs and tyres are too stiff to be forces that are worked out once and then applied. So a copy of the chassis is
//! taken through the step, over the planes that its wheels have found, by sequential impulses. The backend is then given
//! their sum, as one force and one torque, and adds what the chassis itself collides with.
//!
//! The copy moves in substeps of a fixed length, so that the tick rate does not change the path that a vehicle takes.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use super::balance::{Attitude, Brace};
use super::chassis::{Chassis, Compass, Mount};
use super::drivetrain::Drivetrain;
use super::footing::{Footings, Reaction};
use super::tyre::{Patch, Tyre};
use super::{Drive, State, Vehicle, WheelState};
use crate::body::Body;

/// Substeps in a second. A rider's balance and the grip of tracks are far stiffer than a car's springs and tyres.
const RATE: f32 = 120.0;
const STIFF_RATE: f32 = 240.0;
const MOST_SUBSTEPS: f32 = 64.0;
/// Each substep starts from the forces of the last, and a rolling tyre is soft, so one pass will do. Below this speed, in
/// m/s, tyres are nearly rigid, and get a second.
const ROLLING: f32 = 3.0;
/// A driven wheel that slips by more than this keeps the gearbox from shifting up.
const WHEELSPIN: f32 = 0.1;

/// What a vehicle does in a step.
pub(crate) struct Outcome {
    pub(crate) state: State,
    /// At and about the chassis's centre of mass.
    pub(crate) force: Vec3,
    pub(crate) torque: Vec3,
    pub(crate) reactions: SmallVec<[Reaction; 4]>,
}

struct Solver<'a> {
    vehicle: &'a Vehicle,
    state: State,
    chassis: Chassis,
    compass: Compass,
    tyres: SmallVec<[Tyre<'a>; 4]>,
    drivetrain: Drivetrain,
    gravity: Vec3,
    /// All that the chassis has been given in this step.
    angular_impulse: Vec3A,
    /// Of one substep.
    seconds: f32,
}

impl Vehicle {
    fn is_stiff(&self) -> bool {
        self.settings.lean.is_some() || matches!(self.settings.drive, Drive::Tracks(_))
    }

    /// `gravity` is that on the chassis.
    pub(crate) fn solve(&self, body: &Body, Footings(footings): &Footings, gravity: Vec3, seconds: f32) -> Outcome {
        let rate = if self.is_stiff() { STIFF_RATE } else { RATE };
        let substeps = (seconds * rate - 0.01).ceil().clamp(1.0, MOST_SUBSTEPS);
        let (chassis, scale) = (Chassis::of(body), body.state.scale);
        let (compass, center) = (Compass::of(&self.settings, scale), body.pose.transform_point(chassis.center));
        let tyre = |(wheel, &footing)| Tyre::new(wheel, Mount::of(wheel, scale), footing, &chassis, center, compass.up);
        let mut tyres: SmallVec<_> = self.settings.wheels.iter().zip(footings).map(tyre).collect();
        let is_right = |tyre: &Tyre<'_>| tyre.mount.position.dot(compass.right) > 0.0;
        let drivetrain = Drivetrain::new(self, &mut tyres, is_right, seconds / substeps);
        let state = self.state.clone();
        let mut solver = Solver {
            vehicle: self,
            state,
            chassis,
            compass,
            tyres,
            drivetrain,
            gravity,
            angular_impulse: Vec3A::ZERO,
            seconds: seconds / substeps,
        };
        (0..substeps as u8).for_each(|done| solver.substep(done));

        let outcome = solver.finish(seconds);
        match outcome.state.is_finite() && outcome.force.is_finite() && outcome.torque.is_finite() {
            true => outcome,
            false => Outcome {
                state: State::at_rest(&self.settings),
                force: Vec3::ZERO,
                torque: Vec3::ZERO,
                reactions: SmallVec::new(),
            },
        }
    }
}

impl Solver<'_> {
    fn substep(&mut self, done: u8) {
        let mut braces = self.steer_and_balance(done == 0);
        let mut patches = SmallVec::new();
        self.list_patches(&mut patches);
        let (has_traction, seconds) = (self.has_traction(), self.seconds);
        let Self { vehicle, state, chassis, tyres, drivetrain, .. } = self;
        chassis.accelerate(self.gravity * seconds);
        drivetrain.begin_substep(vehicle, state, has_traction, seconds);
        for (index, patch) in &patches {
            patch.warm_start(chassis, &mut drivetrain.rotors[tyres[*index].rotor], tyres[*index].lever);
        }
        let is_rolling = !vehicle.is_stiff() && patches.iter().all(|(_, patch)| patch.speed.abs() > ROLLING);
        for _ in 0..if is_rolling { 1 } else { 2 } {
            patches.iter_mut().for_each(|(_, patch)| patch.solve_suspension(chassis));
            drivetrain.solve(&vehicle.settings.engine);
            braces.iter_mut().flatten().for_each(|brace| brace.solve(chassis));
            for (index, patch) in &mut patches {
                patch.solve_along(chassis, &mut drivetrain.rotors[tyres[*index].rotor], tyres[*index].lever);
                patch.solve_across(chassis);
            }
        }

        drivetrain.end_substep(state, seconds);
        for (index, patch) in &patches {
            let (impulse, angular_impulse) = patch.finish(&mut state.wheels[*index], seconds);
            tyres[*index].impulse += impulse;
            self.angular_impulse += angular_impulse;
        }
        braces.iter().flatten().for_each(|brace| self.angular_impulse += brace.angular_impulse());
        chassis.advance(seconds);
        for (tyre, wheel) in tyres.iter_mut().zip(&mut state.wheels) {
            tyre.follow(chassis, seconds * f32::from(done + 1));
            wheel.spin = drivetrain.rotors[tyre.rotor].speed * tyre.lever / tyre.settings.radius;
            wheel.angle += wheel.spin * seconds;
        }
    }

    fn steer_and_balance(&mut self, is_first: bool) -> [Option<Brace>; 2] {
        let Self { vehicle: Vehicle { settings, controls, .. }, state, chassis, compass, tyres, .. } = self;
        let up = || (-self.gravity).normalize_or(chassis.axes * compass.up);
        let attitude = || Attitude::of(chassis, compass, (up(), self.gravity.length()), (tyres, &state.wheels));
        let rider = settings.lean.map(|lean| (lean, attitude()));
        if is_first || rider.is_some() {
            for (tyre, wheel) in tyres.iter_mut().zip(&mut state.wheels) {
                wheel.steer = match &rider {
                    Some((lean, attitude)) if tyre.settings.max_steer != 0.0 => {
                        lean.steer(controls.steer, attitude, tyre, compass)
                    }
                    _ => controls.steer * tyre.settings.max_steer,
                };
                tyre.axle = (tyre.mount.steering(wheel.steer) * compass.right).into();
            }
        }
        // In the air, a rider has nothing to push against.
        let rider = rider.filter(|_| tyres.iter().any(Tyre::touches));
        let tilt = (settings.max_tilt < PI)
            .then(|| Brace::against_tilt(settings.max_tilt, chassis, compass, up(), self.seconds));
        [rider.map(|(lean, attitude)| lean.brace(&mut state.lean, &attitude, chassis, self.seconds)), tilt.flatten()]
    }

    /// Each with the index of its wheel.
    fn list_patches(&mut self, patches: &mut SmallVec<[(usize, Patch); 4]>) {
        let mut bars = SmallVec::<[f32; 4]>::from_elem(0.0, self.tyres.len());
        for bar in self
            .vehicle
            .settings
            .anti_roll_bars
            .iter()
            .filter(|bar| bar.wheels.iter().all(|&it| self.tyres[it].touches()))
        {
            let [first, second] = bar.wheels;
            let force = bar.stiffness * (self.tyres[second].length - self.tyres[first].length);
            (bars[first], bars[second]) = (bars[first] + force, bars[second] - force);
        }
        for (index, (tyre, wheel)) in self.tyres.iter().zip(&mut self.state.wheels).enumerate() {
            match tyre.patch(wheel, &self.chassis, &self.drivetrain.rotors[tyre.rotor], bars[index], self.seconds) {
                Some(patch) => patches.push((index, patch)),
                None => {
                    *wheel =
                        WheelState { spin: wheel.spin, angle: wheel.angle, steer: wheel.steer, ..Default::default() }
                }
            }
        }
    }

    fn has_traction(&self) -> bool {
        let mut driven = self.tyres.iter().zip(&self.state.wheels).filter(|(tyre, _)| self.drivetrain.is_driven(tyre));
        match self.vehicle.settings.drive {
            // Tracks always slip in a turn.
            Drive::Tracks(_) => {
                driven.clone().any(|(tyre, _)| tyre.touches()) && driven.all(|(tyre, _)| tyre.lever > 0.0)
            }
            Drive::Wheels { .. } => driven.all(|(tyre, wheel)| tyre.touches() && wheel.slip_ratio.abs() <= WHEELSPIN),
        }
    }

    /// `seconds` are those of the whole step.
    fn finish(self, seconds: f32) -> Outcome {
        let Self { mut state, tyres, angular_impulse, .. } = self;
        let (mut force, mut reactions) = (Vec3::ZERO, SmallVec::new());
        for (tyre, wheel) in tyres.iter().zip(&mut state.wheels) {
            let travel = &tyre.settings.suspension;
            wheel.suspension_length = tyre.length.max(travel.min_length).min(travel.max_length);
            wheel.contact =
                tyre.footing.filter(|_| tyre.touches() || wheel.load() > 0.0).map(|footing| footing.contact);
            wheel.angle %= TAU;
            let own = Vec3::from(tyre.impulse) / seconds;
            force += own;
            reactions.extend(tyre.footing.filter(|footing| footing.reaction > 0.0).map(|footing| Reaction {
                body: footing.contact.body,
                force: own * -footing.reaction,
                point: footing.contact.point,
            }));
        }
        Outcome { state, force, torque: Vec3::from(angular_impulse) / seconds, reactions }
    }
}
