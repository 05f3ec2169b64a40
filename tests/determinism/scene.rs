//! The hash changes with Rapier's version, or when the backend is changed on purpose. No input here comes from a sine.

use hullpack::dynamics::Event;
use hullpack::glam::Quat;
use hullpack::joint::{Anchor, Axes, Axis, Constraint, Limit, NewJoint};
use hullpack::vehicle::{Controls, VehicleSettings, Wheel};
use hullpack::{Digest, Motion, NewBody, Pack, Pose, Primitive, Shape, Trust, Velocity, World};
use hullpack_rapier::Rapier;

/// The height of the plane that is under the whole level.
const GROUND: f32 = -1.0;

fn dynamic(shape: Shape) -> NewBody {
    NewBody::new(shape).with_motion(Motion::Dynamic)
}

fn cuboid(half_extents: [f32; 3]) -> Shape {
    Shape::primitive(Primitive::Box { half_extents: half_extents.into() }).unwrap()
}

/// Drops props of each convex kind, mirrored too, on a mesh and on a height field.
fn drop_props(world: &mut World<Rapier>, pack: &Pack) {
    for ground in ["mesh", "height_field"] {
        let bounds = world.body(world.find_body(ground).unwrap()).unwrap().bounds();
        for (name, height) in ["rock", "box", "sphere", "cylinder", "tapered_capsule", "rock"].iter().zip(1_u8..) {
            let (height, mirror) = (f32::from(height), if height > 3 { -0.4 } else { 0.4 });
            let prop = dynamic(pack.shape(name).unwrap()).with_scale([mirror, 0.4, 0.4]);
            let prop = prop.with_rotation(Quat::from_xyzw(0.2, 0.4, 0.4, 0.8));
            world.spawn(prop.at(bounds.center().with_y(bounds.max.y + height))).unwrap();
        }
    }
}

/// Throws a plank against each sort of angular limit.
fn hang_planks(world: &mut World<Rapier>) {
    for (axes, z) in [Axis::Z.into(), Axis::Y | Axis::Z, Axes::ALL].into_iter().zip([-20.0, -24.0, -28.0]) {
        let plank = dynamic(cuboid([0.5, 0.1, 0.2])).with_velocity(Velocity::new([0.0; 3], [3.0, 2.0, -5.0]));
        let (plank, pin) = (world.spawn(plank.at([0.5, 4.0, z])).unwrap(), Pose::at([0.0, 4.0, z]));
        let constraint = Constraint::ball().with_limit(Limit::angular(axes, ..=0.6).with_spring(4e3, 40.0));
        world.add_joint(NewJoint::new(constraint, Anchor::world(pin), world.anchor(plank, pin).unwrap())).unwrap();
    }
}

fn start_car(world: &mut World<Rapier>) {
    let car = world.spawn(dynamic(cuboid([0.9, 0.2, 2.0])).with_mass(1500.0).at([20.0, GROUND + 1.0, -60.0])).unwrap();
    let wheels = [[0.9, 1.4], [-0.9, 1.4], [0.9, -1.4], [-0.9, -1.4]].map(|[x, z]| Wheel::at([x, -0.18, z]));
    world.add_vehicle(car, VehicleSettings::car(wheels)).unwrap();
    world.drive(car, Controls::default().with_throttle(1.0).with_steer(0.5)).unwrap();
}

#[test]
fn three_seconds_of_props_joints_and_a_car() {
    let pack = Pack::from_bytes(include_bytes!("../frozen/1-every-kind.hpk"), &Trust::any_signer()).unwrap();
    let mut world = World::with_backend(Rapier::new(), [0.0; 3]);
    world.instantiate(&pack).unwrap();
    drop_props(&mut world, &pack);
    hang_planks(&mut world);
    start_car(&mut world);

    let mut collisions = 0;
    for _ in 0..180 {
        world.step(1.0 / 60.0);
        collisions += world.events().iter().filter(|event| matches!(event, Event::ContactBegan(_))).count();
    }
    assert!(collisions > 20, "{collisions}");
    assert_eq!(
        Digest::of(&world.snapshot()).to_string(),
        "703af47e2093d4113ae8c9943fb28f31b3eff82d91e280b31e6008b49b50b291"
    );
}
