//! Adding and driving vehicles, and their share of a step.

use glam::Vec3;
use hullpack_schema::{Material, Motion};

use super::Rig;
use crate::backend::Backend;
use crate::body::{Body, BodyId, Filter, LevelId};
use crate::math::Pose;
use crate::vehicle::{Controls, Reaction, State, Vehicle, VehicleSettings, Wheel, WheelContact};
use crate::world::{World, WorldError};

/// A chassis that is slower than this, in m/s, lets what it stands on sleep.
const STILL: f32 = 0.05;

fn invalid(chassis: &Body) -> impl Fn(String) -> WorldError {
    |rule| WorldError::InvalidVehicle { name: chassis.name().to_owned(), rule }
}

impl<B: Backend> World<B> {
    /// Makes a dynamic body the chassis of a vehicle. That lasts through commits and reloads, until either is removed.
    ///
    /// If it is one already, it gets the new settings. With as many wheels and its gear, it drives on as it was.
    pub fn add_vehicle(&mut self, chassis: BodyId, settings: VehicleSettings) -> Result<(), WorldError> {
        self.require_forces("vehicles")?;
        let (body, mut vehicle) = (self.body(chassis)?, Vehicle::new(settings.into(), Controls::default()));
        vehicle.settings.check().map_err(invalid(body))?;
        match self.rig(chassis)? {
            _ if body.state.motion != Motion::Dynamic => {
                return Err(invalid(body)("its chassis must be dynamic".into()));
            }
            Some(Rig::Character(_)) => return Err(invalid(body)("its chassis must not be a rigid character".into())),
            Some(Rig::Vehicle(old)) => {
                let retuned = Vehicle { settings: vehicle.settings.clone(), ..old.clone() };
                vehicle = retuned.check().map_or(vehicle, |()| retuned);
            }
            None => {}
        }
        self.rigs.put(chassis.slot, Some(Rig::Vehicle(vehicle)));
        self.wake(chassis).ok();
        Ok(())
    }

    /// Takes a vehicle's wheels away, and leaves its chassis.
    pub fn remove_vehicle(&mut self, chassis: BodyId) -> Result<(), WorldError> {
        self.vehicle(chassis)?;
        self.rigs.put(chassis.slot, None);
        self.wake(chassis).ok();
        Ok(())
    }

    /// The vehicle on a chassis.
    pub fn vehicle(&self, chassis: BodyId) -> Result<&Vehicle, WorldError> {
        match self.rig(chassis)? {
            Some(Rig::Vehicle(vehicle)) => Ok(vehicle),
            _ => Err(WorldError::NoVehicle(chassis)),
        }
    }

    /// All vehicles, each with its chassis, in the order of those ids.
    pub fn vehicles(&self) -> impl Iterator<Item = (BodyId, &Vehicle)> {
        self.rigs.iter().filter_map(|(slot, rig)| match rig {
            Rig::Vehicle(vehicle) => Some((self.stage.bodies.at(slot)?.id, vehicle)),
            Rig::Character(_) => None,
        })
    }

    /// Sets what a vehicle's driver asks for from now on. A change wakes it.
    pub fn drive(&mut self, chassis: BodyId, controls: Controls) -> Result<(), WorldError> {
        let vehicle = self.vehicle(chassis)?;
        if vehicle.controls != controls {
            vehicle.settings.check_controls(&controls).map_err(invalid(self.body(chassis)?))?;
            self.rigs.put(chassis.slot, Some(Rig::Vehicle(Vehicle { controls, ..vehicle.clone() })));
            if self.is_asleep(chassis)? {
                self.wake(chassis)?;
            }
        }
        Ok(())
    }

    /// Where to draw each wheel: its hub, and the chassis's rotation with the wheel's steering and rolling.
    pub fn wheel_poses(&self, chassis: BodyId) -> Result<impl ExactSizeIterator<Item = Pose>, WorldError> {
        Ok(self.vehicle(chassis)?.wheel_poses(self.body(chassis)?))
    }

    /// The material under a wheel, if the ground has one and still has that shape.
    pub fn wheel_material(&self, contact: &WheelContact) -> Option<&Material> {
        self.resolve_sub_shape(contact.body, contact.geometry_generation, contact.sub_shape).ok()?.material
    }

    /// A wheel for each marker of the kind `wheel` in a level or a spawned prefab, from the front to the back.
    ///
    /// A marker is where the hub should be at rest, and its properties `radius` and `width` give those. Call this before
    /// the chassis has moved from where the prefab put it.
    pub fn marked_wheels(&self, level: LevelId, chassis: BodyId) -> Result<Vec<Wheel>, WorldError> {
        let (body, gravity) = (self.body(chassis)?, self.gravity().map_or(9.81, Vec3::length));
        let markers = Vec::from_iter(self.markers_of(level)?.filter(|marker| marker.kind == "wheel"));
        if markers.is_empty() {
            return Err(invalid(body)("its prefab has no marker of the kind `wheel`; add one at each hub".into()));
        }
        let mut wheels = Vec::new();
        for marker in &markers {
            let size = |key: &str, default: f32| match marker.properties.get(key) {
                None => Ok(default),
                Some(value) => value.as_number().map(|number| number as f32).ok_or_else(|| {
                    invalid(body)(format!("the property `{key}` of the marker {:?} must be a number", marker.name))
                }),
            };
            let wheel = Wheel::default();
            let (radius, width) = (size("radius", wheel.radius)?, size("width", wheel.width)?);
            let hub = body.pose.rotation.inverse() * (self.to_local(marker.transform.translation) - body.pose.position);
            wheels.push(wheel.with_radius(radius).with_width(width).resting_at(hub, body, (markers.len(), gravity)));
        }
        wheels.sort_by(|a, b| b.position.z.total_cmp(&a.position.z));
        Ok(wheels)
    }

    /// Before a step, gives each chassis and its ground the forces of its wheels.
    pub(in crate::world) fn roll_vehicles(&mut self, seconds: f32) {
        let Self { rigs, stage, backend, characters, joints, .. } = self;
        let Some(dynamics) = backend.as_dynamics_mut() else { return };
        let gravity = dynamics.gravity();
        rigs.update(|slot, rig| {
            let Rig::Vehicle(vehicle) = rig else { return None };
            let chassis = stage.bodies.at(slot).filter(|it| it.state.motion == Motion::Dynamic && !it.is_disabled)?;
            let is_ground = |other: &Body| {
                let is_joined = || {
                    joints.of(chassis.id).any(|it| !it.constraint().collides && it.bodies().any(|id| id == other.id))
                };
                other.state.motion == Motion::Static
                    || other.id != chassis.id && characters.owner_of(other.id).is_none() && !is_joined()
            };
            let filter = Filter::new().on_layers(stage.layers.colliding_with(chassis.state.layer)).matching(&is_ground);
            let footings = vehicle.find_ground(chassis, (stage, &filter), (-gravity).try_normalize(), seconds);
            let is_driven = vehicle.controls.throttle != 0.0;
            let was_asleep = dynamics.is_asleep(chassis.id);
            if was_asleep && !is_driven && !vehicle.is_disturbed(&footings) {
                return vehicle.state_asleep().map(|state| vehicle.with_state(state));
            }

            let factor = chassis.state.tuning.as_ref().map_or(1.0, |tuning| tuning.gravity_factor);
            let outcome = vehicle.solve(chassis, &footings, gravity * factor, seconds);
            // Only a body that has drifted refuses, and that is for an audit to report.
            let mut apply = |wakes: bool, body, force, torque| match wakes {
                true => _ = dynamics.add_force(body, force, torque),
                false => _ = dynamics.add_load(body, force, torque),
            };
            let is_restless = outcome.state.is_restless(&vehicle.state, seconds);
            apply(is_driven || was_asleep || is_restless, chassis.id, outcome.force, outcome.torque);
            for Reaction { body, force, point } in outcome.reactions {
                let arm = point - stage.bodies.get(body).map_or(point, Body::center_of_mass);
                apply(is_driven || chassis.velocity.linear.length() > STILL, body, force, arm.cross(force));
            }
            Some(vehicle.with_state(outcome.state))
        });
    }
}

impl Vehicle {
    fn with_state(&self, state: State) -> Rig {
        Rig::Vehicle(Self { settings: self.settings.clone(), controls: self.controls, state })
    }
}
