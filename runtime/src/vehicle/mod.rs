//! Cars, tanks and motorcycles. `docs/vehicles.md` is their manual.
//!
//! A vehicle is one dynamic body, its *chassis*. Its wheels are no bodies: before each step, each finds the ground with a
//! query, and the world gives the chassis and the ground the forces of the springs and the tyres.
//!
//! ```
//! use hullpack::vehicle::{Controls, VehicleSettings, Wheel};
//! use hullpack::{Motion, NewBody, Primitive, Shape, World};
//!
//! let mut world = World::new(); // It takes a backend with dynamics to move it.
//! let hull = Shape::primitive(Primitive::Box { half_extents: [0.9, 0.2, 2.0].into() })?;
//! let car = world.spawn(NewBody::new(hull).with_motion(Motion::Dynamic).with_mass(1500.0))?;
//! let wheels = [[0.9, 1.4], [-0.9, 1.4], [0.9, -1.4], [-0.9, -1.4]].map(|[x, z]| Wheel::at([x, -0.18, z]));
//! world.add_vehicle(car, VehicleSettings::car(wheels))?;
//! world.drive(car, Controls::default().with_throttle(1.0).with_steer(0.3))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod balance;
mod chassis;
mod check;
mod curve;
mod drivetrain;
mod footing;
mod gearbox;
mod presets;
mod settings;
mod solver;
mod tyre;

use std::sync::Arc;

use glam::Vec3;
use hullpack_schema::SubShapeId;

pub use self::curve::Curve;
pub(crate) use self::footing::Reaction;
pub(crate) use self::gearbox::Shifter;
pub use self::settings::{
    AntiRollBar, Controls, Differential, Drive, Engine, Gearbox, GroundTest, Lean, Suspension, Tracks, VehicleSettings,
    Wheel,
};
use crate::body::BodyId;

/// Revolutions a minute, in one radian a second.
const RPM: f32 = 60.0 / std::f32::consts::TAU;

/// A vehicle, as of the last step.
#[derive(Clone, Debug)]
pub struct Vehicle {
    pub(crate) settings: Arc<VehicleSettings>,
    pub(crate) controls: Controls,
    pub(crate) state: State,
}

/// All that a step changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// In rad/s.
    pub(crate) engine_speed: f32,
    pub(crate) shifter: Shifter,
    /// How far to the right it means to lean, in radians.
    pub(crate) lean: f32,
    /// In N·m. Like the forces of the wheels, this is the solver's first guess for the next step.
    pub(crate) clutch_torque: f32,
    pub(crate) wheels: Vec<WheelState>,
}

/// A wheel, as of the last step. [`World::wheel_poses`](crate::World::wheel_poses) says where to draw it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WheelState {
    /// How fast it turns, in rad/s. Forward is positive.
    pub spin: f32,
    /// How far it has turned, in radians, within one turn either way.
    pub angle: f32,
    /// How far it is steered to the right, in radians.
    pub steer: f32,
    /// From where it hangs to its hub, in metres.
    pub suspension_length: f32,
    /// The spring's force along the ground's normal, in N.
    pub spring_force: f32,
    /// The hard stop's force along that normal, in N. It is zero unless the suspension has bottomed out.
    pub stop_force: f32,
    /// The ground's force on the tyre, forward and to the right, in N.
    pub tyre_force: [f32; 2],
    /// How much faster than the ground its tread moves, as a share of the ground's speed. It is -1 for a locked wheel.
    pub slip_ratio: f32,
    /// The angle from the way that it points to the way that it goes, to the right, in radians.
    pub slip_angle: f32,
    /// Where it touches the ground, unless it is in the air.
    pub contact: Option<WheelContact>,
}

/// Where a wheel touched the ground as the last step began.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelContact {
    /// The body that it is on.
    pub body: BodyId,
    /// That body's geometry generation, for which alone the sub-shape id holds.
    pub geometry_generation: u64,
    /// The triangle or solid. [`World::wheel_material`](crate::World::wheel_material) gives its material.
    pub sub_shape: SubShapeId,
    /// In world coordinates.
    pub point: Vec3,
    /// Of unit length, out of the ground.
    pub normal: Vec3,
}

impl WheelState {
    /// Whether its suspension is as short as it can be, and bears on the hard stop.
    pub fn is_on_stop(&self) -> bool {
        self.stop_force > 0.0
    }

    /// All the force with which it presses on the ground, in N.
    pub fn load(&self) -> f32 {
        self.spring_force + self.stop_force
    }
}

impl Vehicle {
    pub(crate) fn new(settings: Arc<VehicleSettings>, controls: Controls) -> Self {
        Self { state: State::at_rest(&settings), settings, controls }
    }

    /// Its wheels, engine and the rest, as they were given.
    pub fn settings(&self) -> &VehicleSettings {
        &self.settings
    }

    /// What its driver last asked for.
    pub fn controls(&self) -> Controls {
        self.controls
    }

    /// In the order of its settings.
    pub fn wheels(&self) -> &[WheelState] {
        &self.state.wheels
    }

    /// How fast its engine turns, in revolutions a minute.
    pub fn rpm(&self) -> f32 {
        self.state.engine_speed * RPM
    }

    /// The gear that it is in: from 1 up forward, from -1 down in reverse, and 0 in neutral.
    pub fn gear(&self) -> i8 {
        self.state.shifter.gear
    }

    /// Its state once its chassis has gone to sleep: still bearing its weight, with nothing turning.
    pub(crate) fn state_asleep(&self) -> Option<State> {
        let (rest, State { engine_speed, wheels, .. }) = (self.settings.engine.min_rpm / RPM, &self.state);
        (*engine_speed != rest || wheels.iter().any(|wheel| wheel.spin != 0.0)).then(|| {
            let still = |wheel: &WheelState| WheelState { spin: 0.0, slip_ratio: 0.0, slip_angle: 0.0, ..*wheel };
            State { engine_speed: rest, wheels: wheels.iter().map(still).collect(), ..self.state.clone() }
        })
    }
}

impl State {
    fn at_rest(settings: &VehicleSettings) -> Self {
        let hanging =
            |wheel: &Wheel| WheelState { suspension_length: wheel.suspension.max_length, ..Default::default() };
        let wheels = settings.wheels.iter().map(hanging).collect();
        Self { engine_speed: settings.engine.min_rpm / RPM, wheels, ..Self::default() }
    }

    /// Whether its wheels still roll or its springs still move, a step after an earlier state. A backend would let it sleep
    /// at speeds that leave it millimetres from rest.
    pub(crate) fn is_restless(&self, earlier: &Self, seconds: f32) -> bool {
        self.wheels.iter().zip(&earlier.wheels).any(|(now, then)| {
            now.spin.abs() > 0.05 || (now.suspension_length - then.suspension_length).abs() > 2e-3 * seconds
        })
    }

    /// Absurd settings or speeds can overflow, and a state that is not finite could not be saved.
    fn is_finite(&self) -> bool {
        let sum_of = |it: &WheelState| {
            let (forces, slips) = (it.load() + it.tyre_force[0] + it.tyre_force[1], it.slip_ratio + it.slip_angle);
            it.spin + it.angle + it.steer + it.suspension_length + forces + slips
        };
        (self.wheels.iter().map(sum_of).sum::<f32>() + self.engine_speed + self.lean + self.clutch_torque).is_finite()
    }
}
