//! One wheel on the ground, for one substep: its spring, its hard stop, and its tyre along and across.

use glam::{Vec3, Vec3A};

use super::chassis::{Chassis, Mount, Row, Spring, sum};
use super::curve::{Grip, GripCurve};
use super::drivetrain::Rotor;
use super::footing::Footing;
use super::{Wheel, WheelState};

/// In m/s. Slip is measured against at least this speed, so that a tyre at rest has its peak of grip.
const CRAWL: f32 = 0.5;
/// The share of an overrun of the hard stop that is undone in a second, and the most m/s at which that is.
const RECOVERY: f32 = 30.0;
const FASTEST_RECOVERY: f32 = 1.0;
/// The spring pushes along the ground's normal, by as much more as that slants. On a kerb's edge, this bounds it.
const LEAST_FACING: f32 = 0.5;

/// What lasts for a step.
pub(super) struct Tyre<'a> {
    pub(super) settings: &'a Wheel,
    pub(super) mount: Mount,
    pub(super) footing: Option<Footing>,
    /// Its axle once it is steered, in the chassis's coordinates.
    pub(super) axle: Vec3A,
    /// Along, and across.
    pub(super) grips: [GripCurve<'a>; 2],
    /// The index of what turns it, and how many m/s of its tread go with each rad/s of that.
    pub(super) rotor: usize,
    pub(super) lever: f32,
    /// The chassis's own point that was at the contact as the step began, and the way from the centre of mass to it then.
    anchor: Vec3A,
    first_arm: Vec3A,
    stiffness: f32,
    damping: f32,
    /// The cosine between its suspension and the ground's normal.
    facing: f32,
    /// That of its suspension, were that free to pass its ends.
    pub(super) length: f32,
    /// All that the ground has given it in this step.
    pub(super) impulse: Vec3A,
}

impl<'a> Tyre<'a> {
    pub(super) fn new(
        settings: &'a Wheel,
        mount: Mount,
        footing: Option<Footing>,
        chassis: &Chassis,
        center: Vec3,
        up: Vec3,
    ) -> Self {
        let travel = &settings.suspension;
        let first_arm = Vec3A::from(footing.map_or(Vec3::ZERO, |footing| footing.contact.point - center));
        let hub = mount.position + mount.direction * (travel.min_length + travel.max_length) / 2.0;
        let mass = chassis.mass_at(hub, up);
        let mut tyre = Self {
            settings,
            mount,
            footing,
            axle: Vec3A::ZERO,
            grips: [GripCurve::new(&settings.forward_grip), GripCurve::new(&settings.side_grip)],
            rotor: 0,
            lever: settings.radius,
            anchor: chassis.axes.transpose() * first_arm,
            first_arm,
            stiffness: mass * travel.stiffness_per_kg(),
            damping: mass * travel.damping_per_kg(),
            facing: 1.0,
            length: f32::INFINITY,
            impulse: Vec3A::ZERO,
        };
        tyre.follow(chassis, 0.0);
        tyre
    }

    pub(super) fn touches(&self) -> bool {
        self.length <= self.settings.suspension.max_length
    }

    /// Brings its length up to date, some seconds into the step.
    pub(super) fn follow(&mut self, chassis: &Chassis, elapsed: f32) {
        let Some(Footing { length, normal, velocity, .. }) = self.footing else { return };
        let (normal, gone) = (Vec3A::from(normal), Vec3A::from(velocity) * elapsed);
        let lift = sum((chassis.shift + chassis.axes * self.anchor - self.first_arm - gone) * normal);
        self.facing = (-sum(normal * (chassis.axes * Vec3A::from(self.mount.direction)))).max(0.1);
        self.length = length + lift / self.facing;
    }

    /// Sets up a substep, and measures its slip. `bar` is the force of its anti-roll bars.
    #[inline]
    pub(super) fn patch(
        &self,
        state: &mut WheelState,
        chassis: &Chassis,
        rotor: &Rotor,
        bar: f32,
        seconds: f32,
    ) -> Option<Patch> {
        let Footing { length: first_length, normal, velocity, grip, .. } = self.footing?;
        let (travel, &Self { stiffness, damping, facing, .. }) = (&self.settings.suspension, self);
        let (normal, velocity) = (Vec3A::from(normal), Vec3A::from(velocity));
        let arm = chassis.axes * (self.anchor + Vec3A::from(self.mount.direction) * (self.length - first_length));
        let ahead = normal.cross(chassis.axes * self.axle);
        let ahead = ahead / Some(sum(ahead * ahead)).filter(|&squared| squared > 1e-6)?.sqrt();
        let (upward, along) = (chassis.row_along(normal, arm, velocity), chassis.row_along(ahead, arm, velocity));
        let across = chassis.row_along(ahead.cross(normal), arm, velocity);

        let squeeze = travel.max_length + travel.preload - self.length.max(travel.min_length);
        let lever = seconds / facing.max(LEAST_FACING);
        let spring = Spring { bias: (stiffness * squeeze + bar) * lever, gain: (damping + stiffness * lever) * lever };
        let room = (self.length - travel.min_length) * facing;

        let (speed, drift) = (chassis.speed(&along), chassis.speed(&across));
        state.slip_ratio = (rotor.speed * self.lever - speed) / speed.abs().max(CRAWL);
        state.slip_angle = arc_tangent(drift / speed.abs().max(CRAWL));
        // Slip is a speed over the ground's speed, so at rest a tyre does not creep at all.
        let on_ground =
            |Grip { limit, creep }| Grip { limit: limit * grip, creep: creep * speed.abs() / grip.max(1e-6) };
        let (forward, side) = (self.grips[0].at(state.slip_ratio.abs()), self.grips[1].at(state.slip_angle.abs()));
        Some(Patch {
            speed,
            upward,
            along,
            across,
            spring: if self.touches() { spring } else { Spring::default() },
            least_speed: if room > 0.0 { -room / seconds } else { (-room * RECOVERY).min(FASTEST_RECOVERY) },
            grips: [on_ground(forward), on_ground(side)],
            spring_impulse: state.spring_force * seconds,
            stop_impulse: state.stop_force * seconds,
            tyre_impulse: [state.tyre_force[0] * seconds, state.tyre_force[1] * seconds],
        })
    }
}

/// A tyre that grips has a slip angle for which two terms of the series are as good as all.
#[inline]
fn arc_tangent(slope: f32) -> f32 {
    if slope.abs() < 0.1 { slope - slope * slope * slope / 3.0 } else { libm::atanf(slope) }
}

/// The rows of a tyre's contact patch, and the impulses that they have had so far in a substep.
pub(super) struct Patch {
    /// Forward over the ground, as the substep began.
    pub(super) speed: f32,
    upward: Row,
    along: Row,
    across: Row,
    spring: Spring,
    /// The hard stop keeps the chassis from coming down any faster.
    least_speed: f32,
    grips: [Grip; 2],
    spring_impulse: f32,
    stop_impulse: f32,
    tyre_impulse: [f32; 2],
}

impl Patch {
    /// Applies the forces of the last substep again, as a first guess.
    pub(super) fn warm_start(&self, chassis: &mut Chassis, rotor: &mut Rotor, lever: f32) {
        chassis.push(&self.upward, self.spring_impulse + self.stop_impulse);
        chassis.push(&self.along, self.tyre_impulse[0]);
        chassis.push(&self.across, self.tyre_impulse[1]);
        rotor.push(-self.tyre_impulse[0] * lever);
    }

    pub(super) fn solve_suspension(&mut self, chassis: &mut Chassis) {
        let row = &self.upward;
        let spring = self.spring.solve(row, self.spring_impulse, chassis.speed(row)).max(0.0);
        chassis.set(row, &mut self.spring_impulse, spring);
        let stop = (self.stop_impulse + (self.least_speed - chassis.speed(row)) / row.inverse_mass).max(0.0);
        if stop != self.stop_impulse {
            chassis.set(row, &mut self.stop_impulse, stop);
        }
    }

    /// The total impulse along one of the tyre's axes, at which the tread slides as its curve says that it must.
    #[inline]
    fn friction(&self, axis: usize, sliding: f32, inverse_mass: f32) -> f32 {
        let (Grip { limit, creep }, load, impulse) =
            (self.grips[axis], self.spring_impulse + self.stop_impulse, self.tyre_impulse[axis]);
        let total = impulse - (sliding * load + creep * impulse) / (inverse_mass * load + creep);
        if load > 0.0 { total.max(-limit * load).min(limit * load) } else { 0.0 }
    }

    /// The tyre and its brake are solved as one. In turn, a light wheel between a brake and a heavy car would take for ever.
    pub(super) fn solve_along(&mut self, chassis: &mut Chassis, rotor: &mut Rotor, lever: f32) {
        let (speed, old) = (chassis.speed(&self.along), self.tyre_impulse[0]);
        let mut total = self.friction(0, speed, self.along.inverse_mass);
        if !rotor.brake_against((old - total) * lever) {
            let inverse_mass = self.along.inverse_mass + lever * lever * rotor.inverse_inertia;
            total = self.friction(0, speed - rotor.speed * lever, inverse_mass);
        }
        rotor.push((old - total) * lever);
        chassis.set(&self.along, &mut self.tyre_impulse[0], total);
    }

    pub(super) fn solve_across(&mut self, chassis: &mut Chassis) {
        let total = self.friction(1, chassis.speed(&self.across), self.across.inverse_mass);
        chassis.set(&self.across, &mut self.tyre_impulse[1], total);
    }

    /// Notes its forces, and returns all its impulse and its angular impulse.
    pub(super) fn finish(&self, state: &mut WheelState, seconds: f32) -> (Vec3A, Vec3A) {
        let (Self { upward, along, across, spring_impulse, stop_impulse, tyre_impulse: [forward, side], .. }, rate) =
            (self, seconds.recip());
        (state.spring_force, state.stop_force) = (spring_impulse * rate, stop_impulse * rate);
        state.tyre_force = [forward * rate, side * rate];
        let total = |of: fn(&Row) -> Vec3A| {
            of(upward) * (spring_impulse + stop_impulse) + of(along) * forward + of(across) * side
        };
        (total(|row| row.direction), total(|row| row.moment))
    }
}
