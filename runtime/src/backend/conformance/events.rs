//! What every backend must report, and what a simulation must say of contacts.

use glam::{Quat, Vec3};

use super::scenes::*;
use super::{Suite, TICK};
use crate::backend::{Backend, BackendErrorKind};
use crate::dynamics::{Contact, Event, Tuning};
use crate::joint::{Anchor, Constraint, NewJoint};
use crate::{Material, Motion, NewBody, Part, Pose, Shape, Transform, World, WorldError};

pub(super) fn run_common<B: Backend>(suite: &Suite<B>) {
    a_kinematic_body_arrives_exactly_and_stays(suite);
    a_trigger_sees_what_enters_crosses_and_goes(suite);
    what_a_backend_lacks_is_refused_by_name(suite);
}

pub(super) fn run_contacts<B: Backend>(suite: &Suite<B>) {
    a_landing_has_its_point_impulse_part_and_material(suite);
    a_wall_of_the_floors_own_body_is_a_hit(suite);
}

fn events(world: &mut World<impl Backend>, steps: usize) -> Vec<Event> {
    let step = |_| {
        world.step(TICK);
        world.events().to_vec()
    };
    (0..steps).flat_map(step).collect()
}

fn a_kinematic_body_arrives_exactly_and_stays<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    let body = world.spawn(NewBody::new(cuboid([0.5; 3])).with_motion(Motion::Kinematic)).unwrap();
    let pose = Pose::new([1.0, 2.0, 3.0], Quat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    world.move_kinematic(body, pose).unwrap();
    world.step(0.5);
    assert_eq!((world.body(body).unwrap().pose(), Vec::from_iter(world.moved_bodies())), (pose, vec![body]));
    assert_at(velocity(&world, body).linear, [2.0, 4.0, 6.0], 1e-5);
    assert_at(velocity(&world, body).angular, Vec3::Y * 4.0 * libm::asinf(0.6), 1e-5);

    run(&mut world, 2);
    assert_at(position(&world, body), pose.position, 1e-6);
    assert_eq!((velocity(&world, body), world.audit()), (moving(Vec3::ZERO), Vec::new()));
}

fn a_trigger_sees_what_enters_crosses_and_goes<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(0.0);
    let trigger = world.spawn(NewBody::new(cuboid([0.01, 1.0, 1.0])).trigger()).unwrap();
    world.spawn(NewBody::new(ball(0.2))).unwrap();
    let flying = |speed: f32, y| {
        NewBody::new(ball(0.1)).with_motion(Motion::Kinematic).at([-1.0, y, 0.0]).with_velocity(moving(Vec3::X * speed))
    };
    let [slow, fast] = [(1.0, 0.5), (100.0, -0.5)].map(|(speed, y)| world.spawn(flying(speed, y)).unwrap());
    world.spawn(flying(100.0, 1.2)).unwrap();
    let [entered, left] = [
        |trigger, visitor| Event::TriggerEntered { trigger, visitor },
        |trigger, visitor| Event::TriggerLeft { trigger, visitor },
    ];
    assert_eq!(events(&mut world, 53), [entered(trigger, fast.into()), left(trigger, fast.into())]);
    assert_eq!(events(&mut world, 1), [entered(trigger, slow.into())]);
    assert_eq!((events(&mut world, 6), Vec::from_iter(world.bodies_inside(trigger))), (Vec::new(), vec![slow]));

    world.set_pose(trigger, Pose::at([5.0, 0.0, 0.0])).unwrap();
    assert_eq!(events(&mut world, 1), [left(trigger, slow.into())]);
    world.set_pose(slow, Pose::at([5.0, 0.0, 0.0])).unwrap();
    assert_eq!(events(&mut world, 1), [entered(trigger, slow.into())]);
    world.remove(slow).unwrap();
    assert_eq!(events(&mut world, 2), [left(trigger, slow.into())]);
}

fn what_a_backend_lacks_is_refused_by_name<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(0.0);
    let body = world.spawn(prop(ball(0.5))).unwrap();
    let is_refused = |error: Option<WorldError>, name: &str| {
        matches!(error, Some(WorldError::Backend(error))
            if error.kind() == BackendErrorKind::Unsupported && error.to_string().contains(name))
    };
    let (simulates, backend) = (world.backend().simulates(), world.backend());
    let (lacks_dynamics, lacks_joints) = (backend.as_dynamics().is_none(), backend.as_joints().is_none());
    assert_eq!(is_refused(world.apply_torque(body, Vec3::X).err(), "torque"), lacks_dynamics);
    assert_eq!(is_refused(world.set_gravity(Vec3::X).err(), "gravity"), lacks_dynamics);

    let damped = world.spawn(prop(ball(0.5)).with_tuning(Tuning::new().with_damping(0.0, 1.0)));
    assert_eq!(is_refused(damped.err(), "angular_damping"), simulates && lacks_dynamics);
    let weld = NewJoint::new(Constraint::fixed(), Anchor::world(Pose::IDENTITY), Anchor::on(body, Pose::IDENTITY));
    assert_eq!(is_refused(world.add_joint(weld.named("weld")).err(), "weld"), simulates && lacks_joints);
}

/// A floor whose top is at y = 0, and a wall whose face is at x = 3, as one body.
fn room() -> NewBody {
    let part = |name, size: [f32; 3], at: [f64; 3], material| {
        Part::new(name, cuboid(size).with_material(Material::new(material)).unwrap(), Transform::from_translation(at))
    };
    let parts = [
        part("floor", [9.0, 0.5, 9.0], [0.0, -0.5, 0.0], "oak"),
        part("wall", [0.5, 2.0, 9.0], [3.5, 2.0, 0.0], "brick"),
    ];
    NewBody::new(Shape::compound(parts).unwrap())
}

fn a_landing_has_its_point_impulse_part_and_material<B: Backend>(suite: &Suite<B>) {
    // From each of these heights it is at another distance from the floor when its last step in the air ends.
    for height in [1.0, 1.01, 1.02, 1.03, 1.04] {
        let mut world = suite.world(0.0);
        let room = world.spawn(room()).unwrap();
        let falling = prop(ball(0.5)).with_material(Material::new("lead")).with_velocity(moving([0.0, -3.0, 0.0]));
        let body = world.spawn(falling.at([1.0, height, 2.0])).unwrap();
        let landing = events(&mut world, 13);
        let [Event::ContactBegan(contact), ..] = &landing[..] else { panic!("{landing:?}") };
        assert!(
            !landing[1..].iter().any(|event| matches!(event, Event::ContactBegan(_) | Event::Hit(_))),
            "{landing:?}"
        );
        let Contact { point, normal, impulse, speed, .. } = *contact;
        assert_at(point, [1.0, 0.0, 2.0], 0.03);
        assert_at(normal, Vec3::Y, 1e-3);
        assert_near(speed, 3.0, 0.01);
        assert_near(impulse, 2.0 * 3.0, 1.5);

        world.remove(room).unwrap();
        let [own, other] = contact.seen_from(body).unwrap();
        let materials = [own, other].map(|side| &*side.material().unwrap().name);
        assert_eq!((other.body, other.part(), own.part(), materials), (room, Some("floor"), None, ["lead", "oak"]));
        assert_eq!([&landing[1..], &events(&mut world, 2)].concat(), [Event::ContactEnded(contact.clone())]);
    }
}

fn a_wall_of_the_floors_own_body_is_a_hit<B: Backend>(suite: &Suite<B>) {
    let mut world = suite.world(GRAVITY);
    world.spawn(room()).unwrap();
    let ice = Material::new("ice").with_friction(0.0);
    let rolling = crate::Velocity::new([4.0, 0.0, 0.0], [0.0, 0.0, -20.0]);
    world.spawn(prop(ball(0.2)).with_material(ice).at([0.0, 0.2, 0.0]).with_velocity(rolling)).unwrap();
    let events = events(&mut world, 44);
    let [Event::ContactBegan(_), Event::Hit(hit)] = &events[..] else { panic!("{events:?}") };
    assert_eq!(hit.sides[0].part(), Some("wall"));
    assert_at(hit.normal, Vec3::NEG_X, 1e-3);
    assert_near(hit.speed, 4.0, 0.05);
}
