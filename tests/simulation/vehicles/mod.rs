//! Vehicles, against closed forms where there are any.

mod bikes;
mod cars;
mod ground;
mod lifecycle;
mod tanks;

use hullpack::dynamics::{Inertia, Tuning};
use hullpack::glam::Vec3;
use hullpack::vehicle::{Controls, VehicleSettings, Wheel, WheelState};
use hullpack::{BodyId, Material, NewBody, Primitive};

use crate::fixtures::*;

const GRAVITY: f32 = 9.81;
/// Of the road. With it, a tyre's friction is the square root of its own.
const FRICTION: f32 = 1.0;
const COAST: fn() -> Controls = Controls::default;

fn tarmac() -> Material {
    Material::new("tarmac").with_friction(FRICTION)
}

fn plain() -> Simulation {
    let mut world = simulation();
    world.spawn(NewBody::new(primitive(Primitive::Plane { normal: Vec3::Y })).with_material(tarmac())).unwrap();
    world
}

/// A box whose centre of mass is on its underside, with its inertia moved there by the parallel-axis rule.
fn chassis(half_extents: [f32; 3], mass: f32) -> NewBody {
    let [x, y, z] = half_extents.map(|half| half * half);
    let inertia = Inertia::diagonal(Vec3::new((y + z) / 3.0 + y, (x + z) / 3.0, (x + y) / 3.0 + y) * mass);
    let tuning = Tuning::new().with_center_of_mass([0.0, -half_extents[1], 0.0]).with_inertia(inertia);
    dynamic(cuboid(half_extents)).with_mass(mass).with_tuning(tuning)
}

fn car_body() -> NewBody {
    chassis([0.9, 0.2, 2.0], 1500.0).named("Car").at([0.0, 0.85, 0.0])
}

/// Front left, front right, rear left, rear right.
fn car_wheels() -> [Wheel; 4] {
    [[0.9, 1.4], [-0.9, 1.4], [0.9, -1.4], [-0.9, -1.4]].map(|[x, z]| Wheel::at([x, -0.18, z]))
}

fn car() -> VehicleSettings {
    VehicleSettings::car(car_wheels())
}

/// A vehicle that has had a second to settle, with its brakes on.
fn parked(world: &mut Simulation, body: NewBody, settings: VehicleSettings) -> BodyId {
    let id = world.spawn(body).unwrap();
    world.add_vehicle(id, settings).unwrap();
    drive(world, id, COAST().with_brake(1.0), 1.0);
    id
}

fn drive(world: &mut Simulation, id: BodyId, controls: Controls, seconds: f32) {
    world.drive(id, controls).unwrap();
    run(world, (seconds / TICK).round() as usize);
}

/// Holds a speed with the throttle.
fn cruise(world: &mut Simulation, id: BodyId, controls: Controls, wanted: f32, seconds: f32) {
    for _ in 0..(seconds / TICK).round() as usize {
        drive(world, id, controls.with_throttle((0.5 * (wanted - speed(world, id))).clamp(0.01, 1.0)), TICK);
    }
}

fn axis(world: &Simulation, id: BodyId, own: Vec3) -> Vec3 {
    world.body(id).unwrap().pose().rotation * own
}

/// Forward.
fn speed(world: &Simulation, id: BodyId) -> f32 {
    world.body(id).unwrap().velocity().linear.dot(axis(world, id, Vec3::Z))
}

/// To the right, in rad/s.
fn turn_rate(world: &Simulation, id: BodyId) -> f32 {
    -world.body(id).unwrap().velocity().angular.y
}

fn wheels(world: &Simulation, id: BodyId) -> Vec<WheelState> {
    world.vehicle(id).unwrap().wheels().to_vec()
}
