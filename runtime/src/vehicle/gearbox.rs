//! Choosing gears, and working the clutch.

use super::{Controls, Gearbox};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Shifter {
    pub(crate) gear: i8,
    /// The seconds until the next automatic shift may begin. The clutch is open, then closing, and then closed.
    pub(crate) busy: f32,
}

impl Gearbox {
    /// Negative in reverse, and zero in neutral. `None` for a gear that it does not have.
    pub(crate) fn ratio(&self, gear: i8) -> Option<f32> {
        match usize::from(gear.unsigned_abs()).checked_sub(1) {
            Some(index) if gear > 0 => self.forward.get(index).copied(),
            Some(index) => self.reverse.get(index).map(|ratio| -ratio),
            None => Some(0.0),
        }
    }
}

impl Shifter {
    /// `is_pulling` says that the engine drives the wheels without spinning them, as it must for a shift up.
    pub(super) fn advance(
        &mut self,
        gearbox: &Gearbox,
        controls: &Controls,
        (rpm, is_pulling): (f32, bool),
        seconds: f32,
    ) {
        if let Some(gear) = controls.gear {
            *self = Self { gear, busy: 0.0 };
            return;
        }
        self.busy = (self.busy - seconds).max(0.0);
        let (way, wanted) = (self.gear.signum(), i8::from(controls.throttle > 0.0) - i8::from(controls.throttle < 0.0));
        let gear = match self.gear {
            _ if wanted != 0 && wanted != way => wanted,
            gear if self.busy > 0.0 => gear,
            gear if rpm > gearbox.shift_up_rpm && is_pulling => gear + way,
            gear if rpm < gearbox.shift_down_rpm && gear != wanted => gear - way,
            gear => gear,
        };
        if gear != self.gear && gearbox.ratio(gear).is_some() {
            let open = if self.gear == 0 { 0.0 } else { gearbox.shift_time };
            *self = Self { gear, busy: open + gearbox.clutch_time + gearbox.shift_pause };
        }
    }

    /// How far a shift has closed the clutch again, from 0 to 1.
    pub(super) fn closure(&self, gearbox: &Gearbox) -> f32 {
        let left = self.busy - gearbox.shift_pause;
        if left <= 0.0 { 1.0 } else { (1.0 - left / gearbox.clutch_time).max(0.0) }
    }
}
