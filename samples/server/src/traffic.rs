//! Cars, tanks and motorcycles with nobody at the wheel.

use anyhow::{Context, Result};
use fastrand::Rng;
use hullpack::backend::Backend;
use hullpack::dynamics::Tuning;
use hullpack::glam::Vec3;
use hullpack::vehicle::{Controls, VehicleSettings, Wheel};
use hullpack::{Body, BodyId, Filter, Motion, NewBody, Overlap, Pose, Primitive, Ray, Shape, Velocity, World};
use serde::Serialize;

use crate::spawn::Spawner;

/// In m/s.
const TOP_SPEED: f32 = 20.0;
const TRIES: usize = 500;

/// What all the vehicles have done together.
#[derive(Default, Serialize)]
pub(crate) struct Tally {
    steps: u64,
    tunnelled: u64,
    towed: u64,
    metres: f64,
}

pub(crate) struct Driver {
    chassis: BodyId,
    half_extents: Vec3,
    random: Rng,
    /// Where its centre was after the last step.
    last: Vec3,
    steer: f32,
    /// For how many ticks it has stood, or while negative, has yet to reverse.
    stalled: i32,
}

/// Half the size of a chassis, its mass, and the rest. Of every four, two are cars.
fn design(number: u64) -> (Vec3, f32, VehicleSettings) {
    match number % 4 {
        1 => {
            let [front, rear] = [0.75, -0.75].map(|z| Wheel::at([0.0, -0.27, z]));
            (Vec3::new(0.2, 0.3, 0.9), 240.0, VehicleSettings::motorcycle(front, rear))
        }
        2 => {
            let wheels = (-2..=2_i8).flat_map(|z| [1.2, -1.2].map(|x| Wheel::at([x, -0.2, f32::from(z) * 0.9])));
            (Vec3::new(1.2, 0.4, 2.2), 4000.0, VehicleSettings::tank(wheels))
        }
        _ => {
            let wheels = [[0.9, 1.4], [-0.9, 1.4], [0.9, -1.4], [-0.9, -1.4]].map(|[x, z]| Wheel::at([x, -0.18, z]));
            (Vec3::new(0.9, 0.2, 2.0), 1500.0, VehicleSettings::car(wheels))
        }
    }
}

/// A place for a chassis, with room for its wheels under it.
fn parking(world: &World<impl Backend>, spawner: &Spawner, half_extents: Vec3, random: &mut Rng) -> Result<Vec3> {
    let room = Primitive::Box { half_extents: half_extents + Vec3::new(0.1, 0.5, 0.1) };
    for _ in 0..TRIES {
        let center = spawner.spot(world, random)? + Vec3::Y * (half_extents.y + 0.5);
        if !world.overlaps(&Overlap::new(&room, center), &Filter::new()) {
            return Ok(center);
        }
    }
    None.context("the level has no room for so many vehicles; give a smaller --vehicles")
}

impl Driver {
    pub(crate) fn new(
        world: &mut World<impl Backend>,
        spawner: &Spawner,
        number: u64,
        mut random: Rng,
    ) -> Result<Self> {
        let (half_extents, mass, settings) = design(number);
        let last = parking(world, spawner, half_extents, &mut random)?;
        let low = Tuning::new().with_center_of_mass([0.0, -half_extents.y, 0.0]);
        let hull = NewBody::new(Shape::primitive(Primitive::Box { half_extents })?);
        let chassis = world.spawn(hull.with_motion(Motion::Dynamic).with_mass(mass).with_tuning(low).at(last))?;
        world.add_vehicle(chassis, settings)?;
        Ok(Self { chassis, half_extents, random, last, steer: 0.0, stalled: 0 })
    }

    /// Checks the last step, and drives on. One that has overturned or fallen off is towed to a new place.
    pub(crate) fn tick(&mut self, world: &mut World<impl Backend>, spawner: &Spawner, tally: &mut Tally) -> Result<()> {
        let body = world.body(self.chassis)?;
        let (Pose { position, rotation, .. }, speed) = (body.pose(), body.velocity().linear.length());
        let is_scenery = |other: &Body| other.state().motion == Motion::Static;
        let way = Ray::between(self.last, position);
        tally.steps += 1;
        tally.tunnelled += u64::from(world.blocks_ray(&way, &Filter::new().matching(&is_scenery)));
        tally.metres += f64::from(self.last.distance(position));
        self.last = position;
        if spawner.has_fallen_off(position) || (rotation * Vec3::Y).y < 0.2 {
            tally.towed += 1;
            self.last = parking(world, spawner, self.half_extents, &mut self.random)?;
            world.set_pose(self.chassis, Pose::at(self.last))?;
            world.set_velocity(self.chassis, Velocity::ZERO)?;
        }
        Ok(world.drive(self.chassis, self.decide(speed))?)
    }

    /// It turns about once a second, and backs out of what it runs into.
    fn decide(&mut self, speed: f32) -> Controls {
        if self.random.u8(..60) == 0 {
            self.steer = self.random.f32() - 0.5;
        }
        self.stalled = match self.stalled {
            ..0 => self.stalled + 1,
            60.. => -120,
            _ if speed < 1.0 => self.stalled + 1,
            _ => 0,
        };
        match self.stalled {
            ..0 => Controls::default().with_throttle(-1.0).with_steer(0.5),
            _ => Controls::default().with_throttle((TOP_SPEED - speed).clamp(0.0, 1.0)).with_steer(self.steer),
        }
    }
}
