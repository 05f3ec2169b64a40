//! Drives a car, a tank and a motorcycle side by side: away, round to the right, and to a stop.

#![expect(clippy::print_stdout, reason = "an example")]

use examples::Outcome;
use hullpack::dynamics::Tuning;
use hullpack::glam::Vec3;
use hullpack::vehicle::{Controls, VehicleSettings, Wheel};
use hullpack::{Material, Motion, NewBody, Primitive, Shape, World};
use hullpack_rapier::Rapier;

const TICK: f32 = 1.0 / 60.0;

fn main() -> Outcome {
    let mut world = World::with_backend(Rapier::new(), [0.0; 3]);
    let road = NewBody::new(Shape::primitive(Primitive::Plane { normal: Vec3::Y })?);
    world.spawn(road.with_material(Material::new("tarmac").with_friction(1.0)))?;

    let car = [[0.9, 1.4], [-0.9, 1.4], [0.9, -1.4], [-0.9, -1.4]].map(|[x, z]| Wheel::at([x, -0.18, z]));
    let tank = (-3..=3_i8).flat_map(|z| [1.7, -1.7].map(|x| Wheel::at([x, -0.3, f32::from(z) * 0.8])));
    let [front, rear] = [0.75, -0.75].map(|z| Wheel::at([0.0, -0.27, z]));
    for (name, x, size, mass, settings) in [
        ("car", 0.0, Vec3::new(1.8, 0.4, 4.0), 1500.0, VehicleSettings::car(car)),
        ("tank", 200.0, Vec3::new(3.4, 1.0, 6.4), 4000.0, VehicleSettings::tank(tank)),
        ("motorcycle", 400.0, Vec3::new(0.4, 0.6, 1.8), 240.0, VehicleSettings::motorcycle(front, rear)),
    ] {
        // A real chassis is heaviest low down, which a box is not.
        let low = Tuning::new().with_center_of_mass([0.0, -size.y / 2.0, 0.0]);
        let hull = NewBody::new(Shape::primitive(Primitive::Box { half_extents: size / 2.0 })?).named(name);
        let chassis =
            world.spawn(hull.with_motion(Motion::Dynamic).with_mass(mass).with_tuning(low).at([x, 1.0, 0.0]))?;
        world.add_vehicle(chassis, settings)?;
    }

    let (fleet, coast) = (Vec::from_iter(world.vehicles().map(|(chassis, _)| chassis)), Controls::default());
    for (what, controls) in [
        ("at full throttle", coast.with_throttle(1.0)),
        ("turning right", coast.with_throttle(0.2).with_steer(0.2)),
        ("braking", coast.with_brake(1.0)),
    ] {
        fleet.iter().try_for_each(|&chassis| world.drive(chassis, controls))?;
        (0..300).for_each(|_| world.step(TICK));
        println!("After 5 s {what}:");
        for (chassis, vehicle) in world.vehicles() {
            let body = world.body(chassis)?;
            let (speed, lean) =
                (body.velocity().linear.length() * 3.6, (body.pose().rotation * Vec3::X).y.abs() * 100.0);
            let (name, gear, rpm) = (body.name(), vehicle.gear(), vehicle.rpm());
            println!("  the {name} does {speed:.0} km/h in gear {gear} at {rpm:.0} rpm, and leans by {lean:.0}%");
        }
    }
    Ok(())
}
