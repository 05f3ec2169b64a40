//! What keeps a chassis up: a rider's lean, and a limit on its tilt.

use glam::{Vec3, Vec3A};

use super::chassis::{Chassis, Compass, Row, Spring};
use super::tyre::Tyre;
use super::{Lean, WheelState};

/// The share of its tyres' peak of grip that a rider steers for at most.
const NERVE: f32 = 0.75;
/// How much harder than the present lean balances a rider steers, as a share of gravity. That is what tips it in.
const EAGERNESS: f32 = 0.3;
/// The share of an overrun of the tilt's limit that is undone in a second.
const RECOVERY: f32 = 10.0;

/// A torque on the chassis, for one substep.
pub(super) struct Brace {
    row: Row,
    law: Law,
    impulse: f32,
}

enum Law {
    Spring(Spring),
    /// It keeps the speed about its axis at least this high.
    Stop(f32),
}

impl Brace {
    /// `up` is of unit length.
    pub(super) fn against_tilt(
        max_tilt: f32,
        chassis: &Chassis,
        compass: &Compass,
        up: Vec3,
        seconds: f32,
    ) -> Option<Self> {
        let own = chassis.axes * compass.up;
        let (axis, sine) = own.cross(up).normalize_and_length();
        let room = max_tilt - libm::atan2f(sine, own.dot(up));
        let least_speed = -room * if room > 0.0 { seconds.recip() } else { RECOVERY };
        (sine > 0.0).then(|| Self { row: chassis.row_about(axis), law: Law::Stop(least_speed), impulse: 0.0 })
    }

    pub(super) fn angular_impulse(&self) -> Vec3A {
        self.row.moment * self.impulse
    }

    pub(super) fn solve(&mut self, chassis: &mut Chassis) {
        let speed = chassis.speed(&self.row);
        let total = match self.law {
            Law::Spring(spring) => spring.solve(&self.row, self.impulse, speed),
            Law::Stop(least) => (self.impulse + (least - speed) / self.row.inverse_mass).max(0.0),
        };
        chassis.set(&self.row, &mut self.impulse, total);
    }
}

/// How a motorcycle stands and moves.
pub(super) struct Attitude {
    forward: Vec3,
    /// To the right, in radians.
    angle: f32,
    speed: f32,
    /// To the right, in rad/s.
    turn_rate: f32,
    gravity: f32,
    wheelbase: f32,
    /// By how much the slip angle of its rear tyre, to the right, is past that tyre's peak.
    skid: f32,
}

impl Attitude {
    pub(super) fn of(
        chassis: &Chassis,
        compass: &Compass,
        (up, gravity): (Vec3, f32),
        wheels: (&[Tyre<'_>], &[WheelState]),
    ) -> Self {
        let (tyres, states) = wheels;
        let ahead = |tyre: &Tyre<'_>| {
            let length = tyre.length.min(tyre.settings.suspension.max_length);
            (tyre.mount.position + tyre.mount.direction * length).dot(compass.forward)
        };
        let rear = (0..tyres.len()).min_by(|&a, &b| ahead(&tyres[a]).total_cmp(&ahead(&tyres[b]))).unwrap_or_default();
        let ground = tyres.iter().find_map(|tyre| tyre.footing).map_or(Vec3::ZERO, |footing| footing.velocity);
        let [forward, own_up, right] = [compass.forward, compass.up, compass.right].map(|axis| chassis.axes * axis);
        let speed = (Vec3::from(chassis.linear) - ground).dot(forward);
        Self {
            forward,
            angle: libm::atan2f(-right.dot(up), own_up.dot(up)),
            speed,
            turn_rate: -up.dot(chassis.angular.into()),
            gravity,
            wheelbase: tyres.iter().map(ahead).fold(f32::MIN, f32::max) - ahead(&tyres[rear]),
            skid: if speed > 0.0 { tyres[rear].grips[1].excess(states[rear].slip_angle) } else { 0.0 },
        }
    }
}

impl Lean {
    /// The angle of a wheel for an input. It asks for no harder a turn than the lean allows and the tyre can hold.
    pub(super) fn steer(&self, input: f32, attitude: &Attitude, tyre: &Tyre<'_>, compass: &Compass) -> f32 {
        let Attitude { angle, speed, gravity, wheelbase, skid, .. } = *attitude;
        let grip = tyre.footing.map_or(1.0, |footing| footing.grip) * tyre.grips[1].peak;
        let hardest = libm::tanf(self.max_angle).min(NERVE * grip);
        let balanced = libm::tanf((angle * input.signum()).clamp(0.0, 1.5)) + EAGERNESS;
        // A raked fork turns the wheel less on the ground, and a lean turns it more.
        let to_fork = libm::cosf(angle).max(0.0) / tyre.mount.steering_axis.dot(compass.up).max(0.1);
        let angle_for = |share_of_gravity: f32| {
            libm::atan2f(wheelbase * gravity * share_of_gravity * to_fork, speed * speed + 1e-6)
        };
        let full = tyre.settings.max_steer;
        let turn = (input.abs() * full.abs().min(angle_for(hardest))).min(angle_for(balanced)).copysign(input * full);
        // A real fork's trail does this by itself. Without it, a rear tyre that lets go spins the motorcycle round.
        (turn + skid * to_fork).max(-full.abs()).min(full.abs())
    }

    /// Moves `aim` towards the lean that balances the present turn, and returns the spring that leads there.
    pub(super) fn brace(&self, aim: &mut f32, attitude: &Attitude, chassis: &Chassis, seconds: f32) -> Brace {
        let balanced = libm::atan2f(attitude.speed * attitude.turn_rate, attitude.gravity);
        *aim += (balanced.max(-self.max_angle).min(self.max_angle) - *aim) * seconds / (self.delay + seconds);
        let bias = self.stiffness * (*aim - attitude.angle) * seconds;
        let spring = Spring { bias, gain: (self.damping + self.stiffness * seconds) * seconds };
        Brace { row: chassis.row_about(attitude.forward), law: Law::Spring(spring), impulse: 0.0 }
    }
}
