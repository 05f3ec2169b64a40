//! The same car, tank and motorcycle in each engine. jolt/vehicles.inl has Jolt's.

use anyhow::Result;
use hullpack::dynamics::{Inertia, Tuning};
use hullpack::glam::Vec3;
use hullpack::vehicle::{Controls, VehicleSettings, Wheel};
use hullpack::{BodyId, Motion, NewBody, Pack, Pose, Primitive, Shape, Velocity, World};
use hullpack_rapier::Rapier;

use super::TICK;
use super::dynamics::{Simulator, trust};
use crate::workload::town::Town;

/// The shim for Jolt shares these numbers.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum Model {
    Car,
    Tank,
    Motorcycle,
}

/// The shim for Jolt shares this layout.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Pedals {
    pub throttle: f32,
    /// For a tank, how much slower its right track runs than its left.
    pub steer: f32,
    pub brake: f32,
    /// Whether `gear` is chosen by hand.
    pub is_manual: bool,
    pub gear: i8,
}

/// A level with vehicles on it, each named by the order in which it came.
pub trait Garage {
    fn add(&mut self, model: Model, pose: Pose) -> Result<()>;

    fn drive(&mut self, vehicle: usize, pedals: Pedals) -> Result<()>;

    /// Puts a vehicle somewhere else, at rest.
    fn tow(&mut self, vehicle: usize, pose: Pose) -> Result<()>;

    fn step(&mut self);

    /// Its pose and its velocity.
    fn locate(&self, vehicle: usize) -> Result<(Pose, Vec3)>;
}

pub struct OurGarage<B: Simulator = Rapier> {
    pub world: World<B>,
    vehicles: Vec<(Model, BodyId)>,
}

impl<B: Simulator> OurGarage<B> {
    pub fn new(level: &Town) -> Result<Self> {
        let mut world = World::with_backend(B::default(), [0.0; 3]);
        world.instantiate(&Pack::from_bytes(B::cook(level)?, &trust())?)?;
        Ok(Self { world, vehicles: Vec::new() })
    }
}

impl Model {
    /// Half the size of its chassis, its mass, and the rest. Jolt's anti-roll bars are in other units, so neither has any.
    fn design(self) -> ([f32; 3], f32, VehicleSettings) {
        match self {
            Self::Car => {
                let wheels =
                    [[0.9, 1.4], [-0.9, 1.4], [0.9, -1.4], [-0.9, -1.4]].map(|[x, z]| Wheel::at([x, -0.18, z]));
                ([0.9, 0.2, 2.0], 1500.0, VehicleSettings::car(wheels).with_anti_roll_bars([]))
            }
            Self::Tank => {
                let wheels = (-3..=3_i8).flat_map(|z| [1.7, -1.7].map(|x| Wheel::at([x, -0.3, f32::from(z) * 0.8])));
                ([1.7, 0.5, 3.2], 4000.0, VehicleSettings::tank(wheels))
            }
            Self::Motorcycle => {
                let [front, rear] =
                    [0.75, -0.75].map(|z| Wheel::at([0.0, -0.27, z]).with_radius(0.31).with_width(0.05));
                ([0.2, 0.3, 0.9], 240.0, VehicleSettings::motorcycle(front, rear))
            }
        }
    }
}

impl<B: Simulator> Garage for OurGarage<B> {
    fn add(&mut self, model: Model, pose: Pose) -> Result<()> {
        let (half_extents, mass, settings) = model.design();
        // Its centre of mass is on its underside. Jolt moves the inertia there by the parallel-axis rule.
        let [x, y, z] = half_extents.map(|half| half * half);
        let inertia = Inertia::diagonal(Vec3::new((y + z) / 3.0 + y, (x + z) / 3.0, (x + y) / 3.0 + y) * mass);
        let tuning = Tuning::new().with_center_of_mass([0.0, -half_extents[1], 0.0]).with_inertia(inertia);
        let body = NewBody::new(Shape::primitive(Primitive::Box { half_extents: half_extents.into() })?);
        let body = body.with_motion(Motion::Dynamic).with_mass(mass).with_tuning(tuning);
        let chassis = self.world.spawn(body.at(pose.position).with_rotation(pose.rotation))?;
        self.vehicles.push((model, chassis));
        Ok(self.world.add_vehicle(chassis, settings)?)
    }

    fn drive(&mut self, vehicle: usize, Pedals { throttle, steer, brake, is_manual, gear }: Pedals) -> Result<()> {
        let ((model, chassis), controls) = (
            self.vehicles[vehicle],
            Controls::default().with_throttle(throttle).with_brake(brake).with_gear(is_manual.then_some(gear)),
        );
        let controls =
            if model == Model::Tank { controls.with_tracks([1.0, 1.0 - steer]) } else { controls.with_steer(steer) };
        Ok(self.world.drive(chassis, controls)?)
    }

    fn tow(&mut self, vehicle: usize, pose: Pose) -> Result<()> {
        self.world.set_pose(self.vehicles[vehicle].1, pose)?;
        Ok(self.world.set_velocity(self.vehicles[vehicle].1, Velocity::ZERO)?)
    }

    fn step(&mut self) {
        self.world.step(TICK);
    }

    fn locate(&self, vehicle: usize) -> Result<(Pose, Vec3)> {
        let chassis = self.world.body(self.vehicles[vehicle].1)?;
        Ok((chassis.pose(), chassis.velocity().linear))
    }
}
