//! What a world gains from Rapier: materials, layers, events, joints, and commits that keep all of those.

use hullpack::backend::Mismatch;
use hullpack::glam::Vec3;
use hullpack::{
    Applied, BodyId, Combine, Layer, LayerFilter, Material, Motion, NewBody, Part, Shape, Transform, Velocity, World,
    WorldError,
};
use hullpack_cooker::{BodyDescription, Description, ShapeDescription};
use hullpack_rapier::rapier3d::prelude::{
    ActiveHooks, Collider, ColliderBuilder, ContactModificationContext, PhysicsHooks, RopeJointBuilder, SharedShape,
};
use hullpack_rapier::{Event, EventKind, Rapier, ScaledShape};

use crate::fixtures::*;

fn moving(velocity: [f32; 3]) -> Velocity {
    Velocity::new(velocity, Vec3::ZERO)
}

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

/// The friction that stops a flat box in the distance that it slides from 2 m/s.
fn friction(floor: Shape, start: Vec3, material: Material) -> f32 {
    let mut world = simulation();
    world.spawn(NewBody::new(floor)).unwrap();
    let slider = dynamic(cuboid([0.2, 0.02, 0.2])).with_material(material).at(start + Vec3::Y * 0.02);
    let slider = world.spawn(slider.with_velocity(moving([2.0, 0.0, 0.0]))).unwrap();
    run(&mut world, 150);
    4.0 / (2.0 * 9.81 * (position(&world, slider).x - start.x))
}

#[test]
fn friction_is_combined_by_every_mode() {
    let floor = flat_mesh(8.0, 8).with_material(Material::new("floor").with_friction(0.8)).unwrap();
    use Combine::*;
    for (mode, want) in [(Unspecified, 0.5), (Average, 0.5), (Minimum, 0.2), (Maximum, 0.8), (Multiply, 0.16)] {
        let mut material = Material::new("slider").with_friction(0.2);
        material.friction_combine = mode;
        assert_near(friction(floor.clone(), Vec3::ZERO, material), want, 0.05 * want);
    }
}

#[test]
fn each_triangle_and_each_part_has_its_own_material() {
    let (mut level, mut mesh) = (Description::new(), grid(8.0, 8, |_, _| 0.0));
    mesh.slots = (0..128).map(|triangle| triangle / 64).collect();
    level.define_material(ice());
    level.define_material(Material::new("rubber").with_friction(1.0));
    level.add_shape(ShapeDescription::new("floor", mesh).with_material("ice").with_material("rubber"));
    let half = |z, material| {
        let slab = cuboid([4.0, 1.0, 2.0]).with_material(material).unwrap();
        Part::new("", slab, Transform::from_translation([0.0, -1.0, z]))
    };
    let halves = Shape::compound([half(-2.0, ice()), half(2.0, Material::new("rubber").with_friction(1.0))]);
    for floor in [pack(&level).shape("floor").unwrap(), halves.unwrap()] {
        for (z, want) in [(-2.0, 0.2), (2.0, 0.7)] {
            assert_near(friction(floor.clone(), Vec3::Z * z, Material::new("").with_friction(0.4)), want, 0.03);
        }
    }
}

#[test]
fn a_bounce_keeps_the_share_of_speed_that_the_materials_give() {
    let mut world = World::with_backend(Rapier::new().with_gravity(Vec3::ZERO), [0.0; 3]);
    let mut rubber = Material::new("rubber").with_restitution(0.8);
    rubber.restitution_combine = Combine::Maximum;
    world.spawn(NewBody::new(flat_mesh(8.0, 8)).with_material(rubber)).unwrap();
    let ball = world.spawn(dynamic(ball(0.1)).at([0.3, 1.0, 0.4]).with_velocity(moving([0.0, -20.0, 0.0]))).unwrap();
    run(&mut world, 10);
    assert_near(world.body(ball).unwrap().velocity().linear.y, 16.0, 0.5);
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
fn layers_decide_what_collides_and_can_change() {
    let mut world = simulation();
    world.spawn(NewBody::new(flat_mesh(8.0, 2))).unwrap();
    let layer = world.define_layer(&Layer::new("ghost")).unwrap();
    let ghost = world.spawn(dynamic(ball(0.1)).on_layer(layer).at([0.0, 0.1, 0.0])).unwrap();
    run(&mut world, 120);
    assert!(is_asleep(&world, ghost));
    world.define_layer(&Layer::new("ghost").with_filter(LayerFilter::Only(Vec::new()))).unwrap();
    run(&mut world, 30);
    assert!(position(&world, ghost).y < -1.0);
}

#[test]
fn a_moving_mesh_carries_what_stands_on_it() {
    let mut world = simulation();
    let lift = NewBody::new(flat_mesh(4.0, 4)).with_motion(Motion::Kinematic).with_velocity(moving([0.5, 0.2, 0.0]));
    let lift = world.spawn(lift).unwrap();
    let cargo = world.spawn(dynamic(cuboid([0.1; 3])).at([0.0, 0.1, 0.0])).unwrap();
    run(&mut world, 120);
    assert!(position(&world, lift).distance(Vec3::new(1.0, 0.4, 0.0)) < 1e-3);
    assert!(position(&world, cargo).distance(Vec3::new(1.0, 0.5, 0.0)) < 0.03);
}

#[test]
fn a_sleeping_body_feels_a_commit() {
    for shape in [cuboid([0.1; 3]), wedge()] {
        let mut world = simulation();
        let slab = |name, y| Part::new(name, cuboid([2.0, 0.1, 2.0]), Transform::from_translation([0.0, y, 0.0]));
        let shelves =
            world.spawn(NewBody::new(Shape::compound([slab("top", -0.1), slab("low", -1.1)]).unwrap())).unwrap();
        let body = world.spawn(dynamic(shape).at([0.0, 0.1, 0.0])).unwrap();
        run(&mut world, 120);

        let mass = world.backend().rigid_body(body).unwrap().mass();
        assert_eq!(world.set_scale(body, [-0.5, 0.5, 0.5]).unwrap().applied, Applied::Patched);
        assert_near(world.backend().rigid_body(body).unwrap().mass(), mass / 8.0, 1e-4);
        run(&mut world, 120);
        assert_near(position(&world, body).y, 0.05, 1e-3);

        let mut edit = world.candidate(shelves).unwrap();
        edit.remove_part("top").unwrap();
        assert_eq!(world.commit(edit).unwrap().applied, Applied::Patched);
        run(&mut world, 120);
        assert_near(position(&world, body).y, -0.95, 1e-3);
    }
}

#[test]
fn a_body_that_shrinks_does_not_start_to_tunnel() {
    let mut world = simulation();
    world.spawn(NewBody::new(flat_mesh(8.0, 2))).unwrap();
    let body = world.spawn(dynamic(ball(2.0)).at([0.3, 2.25, 0.4]).with_velocity(moving([0.0, -30.0, 0.0]))).unwrap();
    world.set_scale(body, [0.01; 3]).unwrap();
    run(&mut world, 30);
    assert_near(position(&world, body).y, 0.02, 1e-3);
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
