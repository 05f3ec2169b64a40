//! All that turns: the engine, the clutch, the differentials, and the wheels or tracks with their brakes.

use smallvec::SmallVec;

use super::tyre::Tyre;
use super::{Controls, Drive, Engine, RPM, State, Tracks, Vehicle, WheelState};

/// A wheel, or both tracks: their ratio is fixed, so they have one speed between them.
#[derive(Clone, Copy, Default)]
pub(super) struct Rotor {
    /// In rad/s.
    pub(super) speed: f32,
    pub(super) inverse_inertia: f32,
    damping: f32,
    /// The gearbox's turns for each of its own, times its share of the torque.
    gearing: f32,
    /// The most that its brake can give in a substep, and what that has given so far.
    brake_limit: f32,
    brake_impulse: f32,
}

impl Rotor {
    #[inline]
    pub(super) fn push(&mut self, impulse: f32) {
        self.speed += impulse * self.inverse_inertia;
    }

    /// Sets its brake to hold it still once it has had one more impulse, and says whether the brake is strong enough.
    #[inline]
    pub(super) fn brake_against(&mut self, impulse: f32) -> bool {
        if self.brake_limit == 0.0 {
            return false;
        }
        let needed = self.brake_impulse - self.speed / self.inverse_inertia - impulse;
        let given = needed.max(-self.brake_limit).min(self.brake_limit);
        let change = given - std::mem::replace(&mut self.brake_impulse, given);
        self.push(change);
        given == needed
    }
}

/// One side of a differential: two rotors, or one twice, and the gearbox's turns for each of theirs.
#[derive(Clone, Copy)]
struct Shaft {
    rotors: [usize; 2],
    ratio: f32,
}

/// Limited slip. It moves torque from the faster shaft to the slower, but no more than the engine gives the faster.
struct Coupling {
    shafts: [Shaft; 2],
    most_slip: f32,
    impulse: f32,
}

pub(super) struct Drivetrain {
    pub(super) rotors: SmallVec<[Rotor; 4]>,
    couplings: SmallVec<[Coupling; 3]>,
    engine: Rotor,
    /// That of the gear.
    ratio: f32,
    /// The clutch's impulse for each rad/s of slip, and what it has given so far.
    clutch_gain: f32,
    clutch_impulse: f32,
    /// What the throttle has given the engine in this substep, and how much of that the limiter has taken back.
    fuel: f32,
    cut: f32,
}

impl Controls {
    /// For the left and the right track, of which the faster has 1.
    fn track_speeds(&self) -> [f32; 2] {
        let [left, right] = self.tracks.unwrap_or([self.steer, -self.steer].map(|steer| (1.0 + 2.0 * steer).min(1.0)));
        [left, right].map(|speed| speed / left.abs().max(right.abs()))
    }
}

impl Drivetrain {
    /// Also tells each tyre what turns it. `is_right` says which side one is on.
    pub(super) fn new(
        vehicle: &Vehicle,
        tyres: &mut [Tyre<'_>],
        is_right: impl Fn(&Tyre<'_>) -> bool,
        seconds: f32,
    ) -> Self {
        let (&Engine { inertia, damping, .. }, controls) = (&vehicle.settings.engine, &vehicle.controls);
        let engine =
            Rotor { speed: vehicle.state.engine_speed, inverse_inertia: inertia.recip(), damping, ..Rotor::default() };
        let (rotors, couplings, ratio, clutch_gain, clutch_impulse, fuel, cut) = Default::default();
        let mut train = Self { rotors, couplings, engine, ratio, clutch_gain, clutch_impulse, fuel, cut };
        match &vehicle.settings.drive {
            Drive::Tracks(tracks) => {
                train.rotors.push(tracks.rotor(controls, tyres, vehicle.wheels(), is_right, seconds))
            }
            Drive::Wheels { differentials, limited_slip } => {
                for (index, (tyre, state)) in tyres.iter_mut().zip(vehicle.wheels()).enumerate() {
                    let wheel = tyre.settings;
                    let brake_limit =
                        (controls.brake * wheel.brake_torque + controls.handbrake * wheel.handbrake_torque) * seconds;
                    let (inverse_inertia, damping) = (wheel.inertia.recip(), wheel.damping);
                    train.rotors.push(Rotor {
                        speed: state.spin,
                        inverse_inertia,
                        damping,
                        brake_limit,
                        ..Rotor::default()
                    });
                    tyre.rotor = index;
                }
                let (all_shares, mut last) = (differentials.iter().map(|it| it.share).sum::<f32>(), None);
                for differential in differentials {
                    let (wheels, ratio) = (differential.wheels, differential.ratio);
                    wheels.iter().for_each(|&wheel| {
                        train.rotors[wheel].gearing += ratio * differential.share / all_shares / 2.0
                    });
                    train.couple(wheels.map(|wheel| Shaft { rotors: [wheel; 2], ratio }), differential.limited_slip);
                    let axle = Shaft { rotors: wheels, ratio };
                    last.replace(axle).inspect(|&last| train.couple([last, axle], *limited_slip));
                }
            }
        }
        train
    }

    fn couple(&mut self, shafts: [Shaft; 2], most_slip: f32) {
        if most_slip.is_finite() && shafts[0].rotors != shafts[1].rotors {
            self.couplings.push(Coupling { shafts, most_slip, impulse: 0.0 });
        }
    }

    /// Shifts, burns fuel, and applies the clutch's last torque again as a first guess.
    pub(super) fn begin_substep(&mut self, vehicle: &Vehicle, state: &mut State, has_traction: bool, seconds: f32) {
        let (engine, gearbox, controls) = (&vehicle.settings.engine, &vehicle.settings.gearbox, &vehicle.controls);
        let rpm = self.engine.speed * RPM;
        let is_pulling = has_traction && state.clutch_torque > 0.0 && controls.throttle != 0.0;
        state.shifter.advance(gearbox, controls, (rpm, is_pulling), seconds);
        let closure = state.shifter.closure(gearbox);
        self.ratio = gearbox.ratio(state.shifter.gear).unwrap_or_default();
        let is_connected = self.ratio != 0.0 && self.rotors.iter().any(|rotor| rotor.gearing != 0.0);
        self.clutch_gain =
            if is_connected { gearbox.clutch_strength * closure * (1.0 - controls.clutch) * seconds } else { 0.0 };

        for rotor in self.rotors.iter_mut().chain([&mut self.engine]) {
            (rotor.speed, rotor.brake_impulse) = (rotor.speed / (1.0 + rotor.damping * seconds), 0.0);
        }
        self.engine.speed = self.engine.speed.max(engine.min_rpm / RPM);
        let torque = engine.max_torque * engine.torque_curve.at(rpm / engine.max_rpm);
        (self.fuel, self.cut) = (controls.throttle.abs() * closure * torque * seconds, 0.0);
        self.engine.push(self.fuel);

        self.clutch_impulse = 0.0;
        self.set_clutch(if self.clutch_gain > 0.0 { state.clutch_torque * seconds } else { 0.0 });
        for index in 0..self.couplings.len() {
            let last = std::mem::take(&mut self.couplings[index].impulse);
            self.set_coupling(index, last);
        }
    }

    pub(super) fn solve(&mut self, engine: &Engine) {
        let inertia = engine.inertia;
        let cut = (self.cut + (self.engine.speed - engine.max_rpm / RPM) * inertia).max(0.0).min(self.fuel);
        self.engine.push(std::mem::replace(&mut self.cut, cut) - cut);

        if self.clutch_gain > 0.0 {
            let (mut slip, mut inverse_inertia) = (self.engine.speed, self.engine.inverse_inertia);
            for rotor in &self.rotors {
                let gearing = rotor.gearing * self.ratio;
                (slip, inverse_inertia) =
                    (slip - rotor.speed * gearing, inverse_inertia + gearing * gearing * rotor.inverse_inertia);
            }
            let change = (self.clutch_gain * slip - self.clutch_impulse) / (1.0 + self.clutch_gain * inverse_inertia);
            // It slips rather than drag the engine below its idle speed.
            let spare = (self.engine.speed - engine.min_rpm / RPM) * inertia;
            self.set_clutch(self.clutch_impulse + change.min(spare));
            (0..self.couplings.len()).for_each(|index| self.solve_coupling(index));
        }
        self.rotors.iter_mut().for_each(|rotor| _ = rotor.brake_against(0.0));
    }

    fn set_clutch(&mut self, total: f32) {
        let change = total - std::mem::replace(&mut self.clutch_impulse, total);
        self.engine.push(-change);
        self.rotors.iter_mut().for_each(|rotor| rotor.push(change * rotor.gearing * self.ratio));
    }

    fn solve_coupling(&mut self, index: usize) {
        let Coupling { shafts, most_slip, impulse } = self.couplings[index];
        let mean = |shaft: Shaft, of: fn(&Rotor) -> f32| {
            (of(&self.rotors[shaft.rotors[0]]) + of(&self.rotors[shaft.rotors[1]])) / 2.0
        };
        let [first, second] = shafts.map(|shaft| mean(shaft, |rotor| rotor.speed) * shaft.ratio);
        let yields = |shaft: Shaft| {
            let share = if shaft.rotors[0] == shaft.rotors[1] { 1.0 } else { 0.5 };
            mean(shaft, |rotor| rotor.inverse_inertia) * share * shaft.ratio * shaft.ratio
        };
        let (inverse_inertia, allowed) =
            (yields(shafts[0]) + yields(shafts[1]), (most_slip - 1.0) * first.abs().min(second.abs()));
        let uncoupled = first - second + impulse * inverse_inertia;
        self.set_coupling(index, (uncoupled - uncoupled.max(-allowed).min(allowed)) / inverse_inertia);
    }

    /// Sets the impulse that a coupling takes from its first shaft and gives to its second.
    fn set_coupling(&mut self, index: usize, wanted: f32) {
        let Coupling { shafts, impulse, .. } = &mut self.couplings[index];
        let most = (self.clutch_impulse * self.ratio).abs() / 2.0;
        let change = wanted.max(-most).min(most) - *impulse;
        *impulse += change;
        for (shaft, sign) in shafts.iter().zip([-1.0, 1.0]) {
            shaft.rotors.iter().for_each(|&rotor| self.rotors[rotor].push(sign * change * shaft.ratio / 2.0));
        }
    }

    pub(super) fn is_driven(&self, tyre: &Tyre<'_>) -> bool {
        self.rotors[tyre.rotor].gearing != 0.0
    }

    pub(super) fn end_substep(&self, state: &mut State, seconds: f32) {
        (state.engine_speed, state.clutch_torque) = (self.engine.speed, self.clutch_impulse / seconds);
    }
}

impl Tracks {
    /// When their ratio changes, the tracks keep as much of their speeds as the new one allows.
    fn rotor(
        &self,
        controls: &Controls,
        tyres: &mut [Tyre<'_>],
        states: &[WheelState],
        is_right: impl Fn(&Tyre<'_>) -> bool,
        seconds: f32,
    ) -> Rotor {
        let (shares @ [left, right], mut speeds) = (controls.track_speeds(), [0.0; 2]);
        for (tyre, state) in tyres.iter_mut().zip(states) {
            let side = usize::from(is_right(tyre));
            speeds[side] = state.spin * tyre.settings.radius / self.sprocket_radius;
            tyre.lever = shares[side] * self.sprocket_radius;
        }
        let weight = left * left + right * right;
        Rotor {
            speed: (left * speeds[0] + right * speeds[1]) / weight,
            inverse_inertia: (self.inertia * weight).recip(),
            damping: self.damping,
            gearing: self.ratio,
            brake_limit: controls.brake.max(controls.handbrake)
                * self.brake_torque
                * (left.abs() + right.abs())
                * seconds,
            brake_impulse: 0.0,
        }
    }
}
