//! A car, a tank and a motorcycle that drive well as they are. Each faces +Z, with +Y up.

use std::f32::consts::FRAC_PI_6;

use glam::Vec3;

use super::{AntiRollBar, Curve, Differential, Drive, Engine, Gearbox, Lean, Tracks, VehicleSettings, Wheel};

/// The indices of the outermost wheels of each axle, from the front.
fn axles(wheels: &[Wheel]) -> Vec<[usize; 2]> {
    let at = |index: &usize| wheels[*index].position;
    let mut order = Vec::from_iter(0..wheels.len());
    order.sort_by(|a, b| at(b).z.total_cmp(&at(a).z));
    let outermost = |axle: &[usize]| {
        let across = |a: &&usize, b: &&usize| at(a).x.total_cmp(&at(b).x);
        Some([*axle.iter().max_by(across)?, *axle.iter().min_by(across)?])
    };
    order.chunk_by(|a, b| at(a).z - at(b).z < wheels[*a].radius).filter_map(outermost).collect()
}

impl VehicleSettings {
    /// A car of about 1,500 kg, with any number of axles, all of which are driven and have an anti-roll bar.
    ///
    /// Unless a wheel already steers, the front axle does so by 30°. Unless one has a handbrake, the others get one of
    /// 4,000 N·m.
    pub fn car(wheels: impl IntoIterator<Item = Wheel>) -> Self {
        let mut wheels = Vec::from_iter(wheels);
        let axles = axles(&wheels);
        if wheels.iter().all(|wheel| wheel.max_steer == 0.0) {
            axles.iter().take(1).flatten().for_each(|&front| wheels[front].max_steer = FRAC_PI_6);
        }
        if wheels.iter().all(|wheel| wheel.handbrake_torque == 0.0) {
            axles.iter().skip(1).flatten().for_each(|&rear| wheels[rear].handbrake_torque = 4000.0);
        }
        let bars =
            axles.iter().filter(|[left, right]| left != right).map(|&axle| AntiRollBar::default().with_wheels(axle));
        let drive = Drive::wheels(axles.iter().map(|&axle| Differential::default().with_wheels(axle)));
        Self { wheels, anti_roll_bars: bars.collect(), drive, ..Self::default() }
    }

    /// A tank of about 4,000 kg. Its wheels get the grip of tracks, which is 4 along and 2 across at any slip.
    pub fn tank(wheels: impl IntoIterator<Item = Wheel>) -> Self {
        let shod =
            |wheel: Wheel| wheel.with_forward_grip(Curve::new([(0.0, 4.0)])).with_side_grip(Curve::new([(0.0, 2.0)]));
        let engine =
            Engine::default().with_max_torque(1000.0).with_min_rpm(500.0).with_max_rpm(4000.0).with_inertia(0.1);
        let gearbox =
            Gearbox::default().with_forward([4.0, 3.0, 2.0, 1.0]).with_reverse([4.0, 3.0]).with_clutch_strength(100.0);
        let gearbox = gearbox.with_shift_down_rpm(1000.0).with_shift_up_rpm(3500.0);
        let (wheels, drive) = (wheels.into_iter().map(shod).collect(), Drive::Tracks(Tracks::default()));
        Self { wheels, engine, gearbox, drive, ..Self::default() }
    }

    /// A motorcycle of about 240 kg. Its front wheel gets a fork that is raked by 30° and steers by 30°, and both get brakes
    /// of their size: 400 and 250 N·m. The fork is moved so that the hub stays where it was at half its travel.
    pub fn motorcycle(front: Wheel, rear: Wheel) -> Self {
        let (fork, spring) = (Vec3::new(0.0, -0.866_025_4, 0.5), front.suspension);
        let shift = (spring.direction.normalize_or_zero() - fork) * (spring.min_length + spring.max_length) / 2.0;
        let front = Wheel { position: front.position + shift, ..front }.with_suspension(spring.with_direction(fork));
        let front = front.with_steering_axis(-fork).with_max_steer(FRAC_PI_6).with_brake_torque(400.0);
        let gearbox = Gearbox::default().with_forward([2.27, 1.63, 1.3, 1.09, 0.96, 0.88]).with_reverse([4.0]);
        Self {
            wheels: vec![front, rear.with_brake_torque(250.0).with_handbrake_torque(250.0)],
            engine: Engine::default().with_max_torque(150.0).with_max_rpm(10_000.0),
            gearbox: gearbox.with_shift_up_rpm(8000.0).with_clutch_strength(2.0),
            drive: Drive::wheels([Differential::default().with_wheels([1, 1]).with_ratio(4.825)]),
            lean: Some(Lean::default()),
            ..Self::default()
        }
    }
}
