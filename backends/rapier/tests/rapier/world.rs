//! Rapier's own events, hooks and objects, and commits that keep or repair those.

use hullpack::backend::Mismatch;
use hullpack::glam::Vec3;
use hullpack::{Applied, BodyId, Material, Motion, NewBody, Part, Shape, Transform, World, WorldError};
use hullpack_cooker::{BodyDescription, Description, ShapeDescription};
use hullpack_rapier::rapier3d::prelude::{
    ActiveHooks, Collider, ColliderBuilder, ContactModificationContext, PhysicsHooks, RopeJointBuilder, SharedShape,
};
use hullpack_rapier::{Event, EventKind, Rapier, ScaledShape};

use crate::fixtures::*;

fn events(world: &mut World<Rapier>, steps: usize) -> Vec<Event> {
    let step = |_| {
        world.step(TICK);
        world.backend().events().to_vec()
    };
    (0..steps).flat_map(step).collect()
}

fn collider(world: &mut World<Rapier>, body: BodyId) -> &mut Collider {
    let handle = world.backend().collider_handle(body).unwrap();
    &mut world.backend_mut().physics_mut().colliders[handle]
}

#[test]
fn events_name_body_part_and_material() {
    let mut world = simulation();
    let part = |name, x| Part::new(name, cuboid([1.0; 3]), Transform::from_translation([x, -1.0, 0.0]));
    let floor = Shape::compound([part("west", -1.0), part("east", 1.0)]).unwrap().with_material(ice()).unwrap();
    let floor = world.spawn(NewBody::new(floor)).unwrap();
    let gate = world.spawn(NewBody::new(cuboid([2.0, 0.2, 2.0])).at([0.0, 1.0, 0.0]).trigger()).unwrap();
    let ball = world.spawn(dynamic(ball(0.1)).with_material(Material::new("steel")).at([1.0, 2.1, 0.0])).unwrap();

    let [entered, left, landed] = &events(&mut world, 90)[..] else { panic!("not three events") };
    assert_eq!([entered.kind, left.kind], [EventKind::TriggerEntered, EventKind::TriggerLeft]);
    assert_eq!(entered.sides.each_ref().map(|side| side.body), [Some(gate), Some(ball)]);
    let [own, other] = landed.seen_from(ball).unwrap();
    assert_eq!((landed.kind, own.material.as_deref()), (EventKind::ContactBegan, Some("steel")));
    assert_eq!(
        (other.body, other.part.as_deref(), other.material.as_deref()),
        (Some(floor), Some("east"), Some("ice"))
    );
    assert!(world.resolve_sub_shape(floor, other.geometry_generation, other.sub_shape).is_ok());
    assert!(landed.point.distance(Vec3::X) < 0.03);
    assert_near(landed.speed, (2.0_f32 * 9.81 * 2.0).sqrt(), 0.2);

    world.remove(floor).unwrap();
    let [ended] = &events(&mut world, 2)[..] else { panic!("not one event") };
    assert_eq!((ended.kind, &ended.sides), (EventKind::ContactEnded, &landed.sides));
}

#[test]
fn a_trigger_senses_kinematic_bodies_and_bullets() {
    let mut world = World::with_backend(Rapier::new().with_gravity(Vec3::ZERO), [0.0; 3]);
    world.spawn(NewBody::new(flat_mesh(8.0, 2)).trigger()).unwrap();
    for (motion, speed) in [(Motion::Kinematic, 3.0), (Motion::Dynamic, 200.0)] {
        let body = NewBody::new(ball(0.1)).with_motion(motion).at([speed / 100.0, 0.5, 0.3]);
        world.spawn(body.with_velocity(moving([0.0, -speed, 0.0]))).unwrap();
        let kinds: Vec<_> = events(&mut world, 30).iter().map(|event| event.kind).collect();
        assert_eq!(kinds, [EventKind::TriggerEntered, EventKind::TriggerLeft], "{motion}");
    }
}

#[test]
fn a_rebuild_keeps_velocity_sleep_and_joints() {
    let mut world = simulation();
    let hook = world.spawn(NewBody::new(ball(0.1))).unwrap();
    let weight = world.spawn(dynamic(ball(0.1)).at([0.0, -1.0, 0.0])).unwrap();
    let [first, second] = [hook, weight].map(|body| world.backend().body_handle(body).unwrap());
    world.backend_mut().physics_mut().insert_impulse_joint(first, second, RopeJointBuilder::new(1.0));
    let rebuild = |world: &mut World<Rapier>| {
        collider(world, weight).set_shape(SharedShape::ball(0.3));
        assert_eq!(world.set_scale(weight, [1.0; 3]).unwrap().applied, Applied::Rebuilt);
    };
    run(&mut world, 120);
    rebuild(&mut world);
    assert!(is_asleep(&world, weight));

    let mass = world.body(weight).unwrap().state().total_mass();
    world.apply_impulse(weight, [mass, 0.0, 0.0], position(&world, weight)).unwrap();
    rebuild(&mut world);
    assert_near(world.backend().rigid_body(weight).unwrap().linvel().x, 1.0, 1e-4);
    run(&mut world, 30);
    assert!(position(&world, weight).x > 0.2);
    assert_near(position(&world, weight).length(), 1.0, 0.01);
}

#[test]
fn whatever_is_done_to_rapiers_own_objects_is_observed_and_repaired() {
    type Meddle = fn(&mut World<Rapier>, BodyId);
    let meddlings: [(Mismatch, Meddle); 8] = [
        (Mismatch::Shape, |world, body| collider(world, body).set_shape(SharedShape::ball(1.0))),
        (Mismatch::Size, |world, body| {
            let larger = collider(world, body).shape().scale_dyn(Vec3::splat(2.0), 0).unwrap();
            collider(world, body).set_shape(SharedShape(larger.into()));
        }),
        (Mismatch::Pose, |world, body| collider(world, body).set_translation_wrt_parent(Vec3::X)),
        (Mismatch::Mass, |world, body| collider(world, body).set_mass(1.0)),
        (Mismatch::Filter, |world, body| collider(world, body).set_sensor(true)),
        (Mismatch::Missing, |world, body| collider(world, body).set_enabled(false)),
        (Mismatch::Missing, |world, body| world.backend_mut().rigid_body_mut(body).unwrap().set_enabled(false)),
        (Mismatch::Shape, |world, body| {
            let parent = world.backend().body_handle(body);
            world.backend_mut().physics_mut().insert_collider(ColliderBuilder::ball(1.0), parent);
        }),
    ];
    for (mismatch, meddle) in meddlings {
        let mut world = simulation();
        world.spawn(NewBody::new(flat_mesh(8.0, 2))).unwrap();
        let body = world.spawn(dynamic(cuboid([0.1; 3])).at([0.0, 0.5, 0.0])).unwrap();
        run(&mut world, 1);
        meddle(&mut world, body);
        assert_eq!(world.set_scale(body, [1.0; 3]).unwrap().repaired, Some(mismatch));
        run(&mut world, 90);
        assert_eq!(world.audit(), []);
        assert_near(position(&world, body).y, 0.1, 1e-3);
    }
}

#[test]
fn a_mass_that_rapier_cannot_move_is_an_error() {
    let mut world = simulation();
    let error = world.spawn(dynamic(ball(1.0)).with_mass(1e30)).unwrap_err();
    assert!(matches!(error, WorldError::Backend(_)) && error.to_string().contains("1e30 kg"), "{error}");
    assert_eq!((world.body_count(), world.backend().physics().bodies.len()), (0, 0));
}

#[test]
fn a_reload_moves_colliders_to_the_new_pack_and_wakes_nothing() {
    let mut level = Description::new();
    let floor = level.add_shape(ShapeDescription::new("floor", grid(8.0, 8, |_, _| 0.0)));
    level.add_body(BodyDescription::new("Floor", floor, Transform::IDENTITY));
    let mut world = simulation();
    let id = world.instantiate(&pack(&level)).unwrap();
    let sleeper = world.spawn(dynamic(ball(0.1)).at([0.0, 0.1, 0.0])).unwrap();
    run(&mut world, 120);

    let newer = pack(&level);
    world.reload(id, &newer).unwrap();
    run(&mut world, 1);
    assert!(is_asleep(&world, sleeper));
    let floor = world.find_body("Floor").unwrap();
    let held = collider(&mut world, floor).shape().as_shape::<ScaledShape>().unwrap().shape();
    assert!(held.is_same(&newer.shape("floor").unwrap()));
}

#[test]
fn the_games_own_hooks_see_contacts_and_its_own_colliders_are_no_bodies() {
    struct Ghostly;
    impl PhysicsHooks for Ghostly {
        fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
            context.rigid_mut().unwrap().solver_contacts.clear();
        }
    }
    let mut world = World::with_backend(Rapier::new().with_hooks(Ghostly), [0.0; 3]);
    let floor = world.spawn(NewBody::new(flat_mesh(8.0, 2))).unwrap();
    let faller = world.spawn(dynamic(ball(0.5)).at([0.0, 0.5, 0.0])).unwrap();
    collider(&mut world, floor).set_active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
    run(&mut world, 60);
    assert!(position(&world, faller).y < -1.0);

    let own = world.backend_mut().physics_mut().insert_collider(ColliderBuilder::ball(1.0), None);
    let rapier = world.backend();
    assert_eq!([rapier.collider_handle(floor).unwrap(), own].map(|it| rapier.body_of(it)), [Some(floor), None]);
}
