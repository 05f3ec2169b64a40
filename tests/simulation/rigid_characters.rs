//! Characters that are dynamic bodies.

use hullpack::glam::{Quat, Vec3};
use hullpack::vehicle::{VehicleSettings, Wheel};
use hullpack::{
    BodyId, CharacterId, CharacterSettings, Filter, Motion, NewBody, Primitive, Ray, RigidCharacterSettings, Velocity,
    WorldErrorKind,
};

use crate::fixtures::*;

fn on(floor: NewBody) -> (Simulation, BodyId, BodyId) {
    let mut world = simulation();
    let floor = world.spawn(floor).unwrap();
    let walker = world.spawn_rigid_character(RigidCharacterSettings::default(), Vec3::Y * 0.3).unwrap();
    walk(&mut world, walker, Vec3::ZERO, 40);
    (world, floor, walker)
}

fn floor() -> NewBody {
    NewBody::new(flat_mesh(100.0, 50))
}

fn walk(world: &mut Simulation, walker: BodyId, wish: Vec3, ticks: usize) {
    (0..ticks).for_each(|_| world.walk_rigid_character(walker, wish, 0.0, TICK).map(|()| world.step(TICK)).unwrap());
}

#[test]
fn it_pushes_a_box_along_and_stays_upright() {
    let (mut world, _, walker) = on(floor());
    let parcel = world.spawn(dynamic(cuboid([0.4; 3])).with_mass(5.0).at([1.5, 0.4, 0.0])).unwrap();
    for _ in 0..60 {
        world.set_velocity(walker, Velocity::new(Vec3::X * 4.0, Vec3::ZERO)).unwrap();
        world.step(TICK);
    }
    assert_near(position(&world, walker).x, 4.0, 0.15);
    assert!(position(&world, parcel).x > position(&world, walker).x + 0.65);
    assert_eq!(world.body(walker).unwrap().pose().rotation, Quat::IDENTITY);
    assert_eq!(world.cast_ray(&Ray::new([-9.0, 1.5, 0.0], Vec3::X), &Filter::new()).unwrap().body, walker);
}

#[test]
fn it_reports_the_ground_that_a_virtual_character_does_and_slides_only_where_that_is_steep() {
    for degrees in [0.0_f32, 30.0, 45.0, 60.0] {
        let (mut world, slope, walker) =
            on(floor().with_rotation(Quat::from_rotation_z(degrees.to_radians())).with_material(ice()));
        world.add_character(CharacterId(1), CharacterSettings::default(), [0.0, 0.5, 5.0]).unwrap();
        (0..30).for_each(|_| _ = world.walk_character(CharacterId(1), Vec3::ZERO, 0.0, TICK));
        let (own, other) = (
            *world.rigid_character(walker).unwrap().ground().unwrap(),
            *world.character(CharacterId(1)).unwrap().ground().unwrap(),
        );
        assert_eq!((own.contact.body(), own.is_steep), (Some(slope), other.is_steep));
        assert!(own.normal.distance(other.normal) < 1e-3 && world.contact_material(&own.contact) == Some(&ice()));

        let start = position(&world, walker);
        walk(&mut world, walker, Vec3::ZERO, 120);
        let slid = position(&world, walker).distance(start);
        assert!(if degrees < 50.0 { slid < 0.005 } else { slid > 5.0 }, "{slid} m on {degrees}°");
    }
}

#[test]
fn it_keeps_its_pace_up_a_slope_jumps_as_high_as_it_should_and_sleeps() {
    let (mut world, _, walker) = on(floor().with_rotation(Quat::from_rotation_z(0.3)));
    let start = position(&world, walker);
    walk(&mut world, walker, Vec3::X * 4.0, 120);
    assert_near(position(&world, walker).x - start.x, 7.8, 0.15);
    walk(&mut world, walker, Vec3::ZERO, 200);
    assert!(world.is_asleep(walker).unwrap());

    let start = position(&world, walker);
    world.walk_rigid_character(walker, Vec3::ZERO, 5.0, TICK).unwrap();
    run(&mut world, 30);
    assert!(!world.rigid_character(walker).unwrap().is_grounded());
    assert_near(position(&world, walker).y - start.y, 25.0 / (2.0 * 9.81), 0.04);
}

#[test]
fn a_platform_carries_it() {
    let (mut world, deck, walker) = on(NewBody::new(cuboid([9.0, 0.1, 9.0])).with_motion(Motion::Kinematic));
    world.set_velocity(deck, Velocity::new([2.0, 0.5, 0.0], Vec3::ZERO)).unwrap();
    walk(&mut world, walker, Vec3::ZERO, 180);
    assert_near(position(&world, walker).x, 6.0, 0.1);
    assert_eq!(world.rigid_character(walker).unwrap().ground().unwrap().velocity, Vec3::new(2.0, 0.5, 0.0));
}

#[test]
fn a_blast_and_a_car_carry_it_off() {
    let (mut world, _, walker) = on(floor());
    world.apply_impulse(walker, Vec3::new(6.0, 4.0, 0.0) * 80.0, position(&world, walker)).unwrap();
    walk(&mut world, walker, Vec3::ZERO, 120);
    assert_near(position(&world, walker).x, 6.0 * 8.0 / 9.81, 1.0);

    let start = position(&world, walker);
    let car = dynamic(cuboid([0.9, 0.2, 2.0])).with_mass(1500.0).at([start.x, 0.85, -4.0]);
    let car = world.spawn(car.with_velocity(Velocity::new(Vec3::Z * 10.0, Vec3::ZERO))).unwrap();
    let wheels = [[0.9, 1.4], [-0.9, 1.4], [0.9, -1.4], [-0.9, -1.4]].map(|[x, z]| Wheel::at([x, -0.18, z]));
    world.add_vehicle(car, VehicleSettings::car(wheels)).unwrap();
    walk(&mut world, walker, Vec3::ZERO, 60);
    assert!(position(&world, walker).z > position(&world, car).z + 2.0 && position(&world, walker).z > 3.0);
}

#[test]
fn a_commit_makes_it_crouch_and_nonsense_is_refused() {
    let (mut world, _, walker) = on(floor());
    let mut candidate = world.candidate(walker).unwrap();
    candidate.set_shape(ball(0.3));
    world.commit(candidate).unwrap();
    walk(&mut world, walker, Vec3::ZERO, 60);
    assert!(world.rigid_character(walker).unwrap().is_grounded() && position(&world, walker).y < 0.31);

    let person = RigidCharacterSettings::default();
    for (settings, named) in [
        (person.with_max_slope(50.0), "max_slope"),
        (person.with_mass(0.0), "mass"),
        (person.with_friction(-1.0), "friction"),
        (person.with_acceleration(f32::NAN), "acceleration"),
        (person.with_shape(Primitive::Plane { normal: Vec3::Y }), "volume"),
    ] {
        assert!(world.spawn_rigid_character(settings, Vec3::ZERO).unwrap_err().to_string().contains(named), "{named}");
    }
    assert_eq!(
        world.walk_rigid_character(walker, Vec3::NAN, 0.0, TICK).unwrap_err().kind(),
        WorldErrorKind::InvalidCharacter
    );
    assert_eq!(world.body_count(), 2);
}
