//! The rules that a vehicle's settings and controls must keep. A refusal names the setting.

use std::fmt::Display;
use std::ops::RangeInclusive;

use glam::Vec3;

use super::{Controls, Curve, Drive, Engine, Gearbox, Vehicle, VehicleSettings, Wheel};

const MOST_WHEELS: usize = 64;
const MOST_GEARS: usize = 32;

type Verdict = Result<(), String>;

pub(super) fn in_range(name: &str, value: f32, range: RangeInclusive<f32>) -> Verdict {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(format!("{name} must be from {} to {}, and is {value}", range.start(), range.end())),
    }
}

fn require(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn within(path: impl Display, verdict: Verdict) -> Verdict {
    verdict.map_err(|rule| format!("{path}.{rule}"))
}

fn each<T>(name: &str, items: &[T], mut check: impl FnMut(&T) -> Verdict) -> Verdict {
    items.iter().enumerate().try_for_each(|(index, item)| within(format_args!("{name}[{index}]"), check(item)))
}

fn direction(name: &str, vector: Vec3) -> Result<Vec3, String> {
    vector.try_normalize().ok_or_else(|| format!("{name} must be finite and not zero"))
}

fn curve(name: &str, curve: &Curve) -> Verdict {
    let rule = || format!("{name} must have 1 to 32 points by rising X, with numbers from 0 to 1000");
    curve.is_valid().then_some(()).ok_or_else(rule)
}

impl VehicleSettings {
    pub(crate) fn check(&self) -> Verdict {
        self.check_numbers()?;
        let (forward, up) = (direction("forward", self.forward)?, direction("up", self.up)?);
        require(forward.dot(up).abs() < 1e-3, "up must be at a right angle to forward")?;
        require((1..=MOST_WHEELS).contains(&self.wheels.len()), "wheels must have from 1 to 64 wheels")?;
        each("wheels", &self.wheels, |wheel| wheel.check(up))?;
        require(self.anti_roll_bars.len() <= MOST_WHEELS, "anti_roll_bars must have at most 64 bars")?;
        each("anti_roll_bars", &self.anti_roll_bars, |bar| {
            require(bar.wheels[0] != bar.wheels[1], "wheels must be two different ones")?;
            self.check_indices(bar.wheels).and_then(|()| bar.check_numbers())
        })?;
        within("engine", self.engine.check())?;
        within("gearbox", self.gearbox.check(&self.engine))?;
        within("drive", self.check_drive(forward.cross(up)))?;
        self.lean.map_or(Ok(()), |lean| within("lean", lean.check_numbers()))
    }

    fn check_indices(&self, wheels: [usize; 2]) -> Verdict {
        require(wheels.iter().all(|&wheel| wheel < self.wheels.len()), "wheels must be indices of the vehicle's wheels")
    }

    fn check_drive(&self, right: Vec3) -> Verdict {
        match &self.drive {
            Drive::Wheels { differentials, limited_slip } => {
                in_range("limited_slip", *limited_slip, 1.0..=f32::INFINITY)?;
                let mut driven = 0_u64;
                each("differentials", differentials, |differential| {
                    self.check_indices(differential.wheels).and_then(|()| differential.check_numbers())?;
                    let own = 1 << differential.wheels[0] | 1 << differential.wheels[1];
                    require(driven & own == 0, "wheels must be in no other differential").map(|()| driven |= own)
                })
            }
            Drive::Tracks(tracks) => {
                let has_side = |sign: f32| self.wheels.iter().any(|wheel| wheel.position.dot(right) * sign > 0.0);
                require(has_side(1.0) && has_side(-1.0), "tracks need wheels on both sides of the chassis's origin")?;
                tracks.check_numbers()
            }
        }
    }

    pub(crate) fn check_controls(&self, controls: &Controls) -> Verdict {
        controls.check_numbers()?;
        require(controls.gear.is_none_or(|gear| self.gearbox.ratio(gear).is_some()), "gear must be one that it has")?;
        let Some(tracks) = controls.tracks else { return Ok(()) };
        require(matches!(self.drive, Drive::Tracks(_)), "tracks is only for a vehicle that has some; use steer")?;
        tracks.into_iter().try_for_each(|speed| in_range("tracks", speed, -1.0..=1.0))?;
        require(tracks.iter().any(|speed| speed.abs() > 1e-6), "tracks must not both be 0; use the brake")
    }
}

impl Wheel {
    fn check(&self, up: Vec3) -> Verdict {
        self.check_numbers()?;
        require(self.position.abs().cmple(Vec3::splat(1e4)).all(), "position must be within 1e4 m of the origin")?;
        require(direction("steering_axis", self.steering_axis)?.dot(up) > 0.1, "steering_axis must point up")?;
        curve("forward_grip", &self.forward_grip).and_then(|()| curve("side_grip", &self.side_grip))?;
        let suspension = &self.suspension;
        within("suspension", suspension.check_numbers())?;
        require(
            suspension.min_length <= suspension.max_length,
            "suspension.max_length must be at least its min_length",
        )?;
        let way = direction("suspension.direction", suspension.direction)?;
        require(way.dot(up) < -0.1, "suspension.direction must point down")
    }
}

impl Engine {
    fn check(&self) -> Verdict {
        self.check_numbers()?;
        require(self.min_rpm < self.max_rpm, "max_rpm must be above min_rpm")?;
        curve("torque_curve", &self.torque_curve)
    }
}

impl Gearbox {
    fn check(&self, engine: &Engine) -> Verdict {
        self.check_numbers()?;
        require(self.shift_up_rpm < engine.max_rpm, "shift_up_rpm must be below the engine's max_rpm")?;
        require(self.shift_down_rpm < self.shift_up_rpm, "shift_down_rpm must be below shift_up_rpm")?;
        require(
            self.forward.len().max(self.reverse.len()) <= MOST_GEARS,
            "forward and reverse must have at most 32 gears",
        )?;
        self.forward.iter().try_for_each(|&ratio| in_range("forward", ratio, 1e-3..=1e3))?;
        self.reverse.iter().try_for_each(|&ratio| in_range("reverse", ratio, 1e-3..=1e3))
    }
}

impl Vehicle {
    /// For one that was read from bytes.
    pub(crate) fn check(&self) -> Verdict {
        self.settings.check()?;
        self.settings.check_controls(&self.controls)?;
        require(self.state.wheels.len() == self.settings.wheels.len(), "it has not one state for each wheel")?;
        require(self.settings.gearbox.ratio(self.gear()).is_some(), "it is in a gear that it does not have")
    }
}
