//! Resting, sliding and tunnelling, against heights and paths that are known in closed form.

use hullpack::glam::{DQuat, Quat, Vec3};
use hullpack::{Motion, NewBody, Part, Primitive, Shape, Transform, Velocity, World, WorldErrorKind};
use hullpack_cooker::Geometry;

use crate::fixtures::*;

/// Of every kind, each with a level top at y = 0 that is at least 2 m across.
fn floors() -> Vec<(&'static str, NewBody)> {
    let sunk = |shape: Shape| NewBody::new(shape).at([0.0, -1.0, 0.0]);
    let frustum = [-1.0, 1.0].into_iter().flat_map(|y: f32| {
        [[3.0, 0.0], [1.0, 3.0], [-2.0, 2.5], [-3.0, -1.0], [0.0, -3.0], [2.0, -2.0]]
            .map(|[x, z]| [x * (1.2 - y / 5.0), y, z])
    });
    let turned = Transform::from_translation([0.3, -1.0, 0.0]).with_rotation(DQuat::from_rotation_y(0.6));
    let inner = Shape::compound([Part::new("slab", cuboid([3.0, 1.0, 3.0]), turned)]).unwrap();
    let parts = [
        Part::new("inner", inner, Transform::IDENTITY.with_scale([-1.0, 1.0, 1.0])),
        Part::new("far", flat_mesh(2.0, 2), Transform::from_translation([20.0, 0.0, 0.0])),
    ];
    let points = [[-9.0, 0.0, -6.0], [0.0, 0.0, 9.0], [9.0, 0.0, -6.0]].map(Vec3::from);
    let tapered = Primitive::TaperedCylinder { top_radius: 3.0, bottom_radius: 1.0, half_height: 1.0 };
    vec![
        ("box", sunk(cuboid([3.0, 1.0, 3.0]))),
        ("1 km box", sunk(cuboid([500.0, 1.0, 500.0]))),
        ("cylinder", sunk(primitive(Primitive::Cylinder { radius: 3.0, half_height: 1.0 }))),
        ("tapered cylinder", sunk(primitive(tapered))),
        ("triangle", NewBody::new(primitive(Primitive::Triangle { points }))),
        ("plane", NewBody::new(primitive(Primitive::Plane { normal: Vec3::Y }))),
        ("mirrored hull", sunk(cook(Geometry::hull(frustum))).with_scale([-1.0, 1.0, 1.5])),
        ("mesh", NewBody::new(flat_mesh(8.0, 16))),
        ("fine mesh", NewBody::new(flat_mesh(4.0, 50))),
        ("mesh from behind", NewBody::new(flat_mesh(8.0, 16)).with_scale([1.0, -1.0, 1.0])),
        ("1 km triangles", NewBody::new(flat_mesh(1000.0, 1))),
        ("1 km triangles, far out", NewBody::new(flat_mesh(1000.0, 1)).at([400.0, 0.0, -300.0])),
        ("height field", NewBody::new(flat_field(8.0, 16)).with_scale([-1.0, 2.0, 1.0])),
        ("kinematic mesh", NewBody::new(flat_mesh(8.0, 4)).with_motion(Motion::Kinematic)),
        ("mirrored compound", NewBody::new(Shape::compound(parts).unwrap()).with_scale([1.0, 1.0, -1.0])),
    ]
}

#[test]
fn every_solid_comes_to_rest_on_every_floor() {
    let tilt = DQuat::from_scaled_axis([0.1, 0.7, 0.15].into()).as_quat();
    let legs = [-0.2, 0.2].map(|x| Part::new("", wedge(), Transform::from_translation([x, 0.0, 0.0])));
    let cone = Primitive::TaperedCylinder { top_radius: 0.0, bottom_radius: 0.2, half_height: 0.1 };
    let solids = [
        ("ball", dynamic(ball(0.15))),
        ("box", dynamic(cuboid([0.15, 0.1, 0.2])).with_rotation(tilt)),
        ("mirrored hull", dynamic(wedge()).with_scale([-1.0, 1.5, 1.0]).with_rotation(tilt)),
        ("cylinder", dynamic(primitive(Primitive::Cylinder { radius: 0.2, half_height: 0.1 })).with_rotation(tilt)),
        ("cone", dynamic(primitive(cone)).with_rotation(tilt)),
        ("compound", dynamic(Shape::compound(legs).unwrap()).with_scale([1.0, 1.0, -1.0]).with_rotation(tilt)),
    ];
    let mut faults = Vec::new();
    for (floor_name, floor) in floors() {
        for (name, solid) in &solids {
            let mut world = simulation();
            world.spawn(floor.clone()).unwrap();
            let body = world.spawn(solid.clone().at([0.02, 0.5, -0.03])).unwrap();
            run(&mut world, 240);
            let (height, asleep) = (lowest(&world, body), is_asleep(&world, body));
            if height.abs() > 2e-3 * SLACK || !asleep || !world.audit().is_empty() {
                faults.push(format!("{name} on {floor_name}: at {height}, asleep: {asleep}"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn bodies_come_to_rest_on_round_shapes() {
    let lying = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let rounds = [
        Primitive::Sphere { radius: 0.3 },
        Primitive::Capsule { radius: 0.3, half_height: 0.3 },
        Primitive::TaperedCapsule { top_radius: 0.3, bottom_radius: 0.4, half_height: 0.2 },
    ];
    for (round, top) in rounds.into_iter().zip([0.3, 0.6, 0.5]) {
        // Three of them make a seat, which holds a ball as well as a slab. On one alone, a slab would rock for ever.
        let hull = dynamic(wedge()).with_scale([-8.0, 1.0, 8.0]).at([0.4, 0.7, -0.1]);
        let [ball, slab] = [ball(0.6), cuboid([0.8, 0.1, 0.8])].map(|solid| dynamic(solid).at([0.0, 0.7, 0.0]));
        for (solid, sag) in [(ball, 0.9 - 0.56_f32.sqrt()), (slab, 0.0), (hull, 0.0)] {
            let mut world = simulation();
            for seat in [[0.5, -top, 0.0], [-0.25, -top, 0.433], [-0.25, -top, -0.433]] {
                world.spawn(NewBody::new(primitive(round)).at(seat)).unwrap();
            }
            let body = world.spawn(solid).unwrap();
            run(&mut world, 240);
            assert_near(lowest(&world, body), -sag, 3e-3);
            assert!(is_asleep(&world, body), "on {round:?}");
        }
        let mut world = simulation();
        world.spawn(NewBody::new(flat_mesh(8.0, 16))).unwrap();
        let body = world.spawn(dynamic(primitive(round)).with_rotation(lying).at([0.1, 0.5, 0.1])).unwrap();
        run(&mut world, 240);
        assert_near(lowest(&world, body), 0.0, 2e-3);
    }
}

/// How far a frictionless body strays from a straight line in 2 s at 3 m/s.
pub(crate) fn stray(floor: Shape, scale: [f32; 3], slider: Shape) -> f32 {
    let mut world = simulation();
    world.spawn(NewBody::new(floor).with_scale(scale).with_material(ice())).unwrap();
    let (start, velocity) = (Vec3::new(-3.0, 0.1, -0.7), Vec3::new(0.96, 0.0, 0.28) * 3.0);
    let body = dynamic(slider).with_material(ice()).at(start).with_velocity(Velocity::new(velocity, Vec3::ZERO));
    let body = world.spawn(body).unwrap();
    let errors = (1..=120).map(|step| {
        world.step(TICK);
        position(&world, body).distance(start + velocity * (step as f32 * TICK))
    });
    errors.fold(0.0, f32::max)
}

/// The triangles of a surface as parts that know nothing of each other, so that every edge is active.
fn loose_triangles(surface: &Shape) -> Shape {
    let mut parts = Vec::new();
    surface.triangles_in(surface.bounds(), |triangle| {
        parts.push(Part::new("", primitive(Primitive::Triangle { points: triangle.corners }), Transform::IDENTITY));
    });
    Shape::compound(parts).unwrap()
}

#[test]
fn bodies_slide_over_flat_ground_without_a_hop_with_edge_data_or_without() {
    for floor in [flat_mesh(10.0, 20), flat_field(10.0, 20)] {
        for scale in [[1.0; 3], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0]] {
            let drum = primitive(Primitive::Cylinder { radius: 0.15, half_height: 0.1 });
            for slider in [cuboid([0.1; 3]), ball(0.1), wedge(), drum] {
                let error = stray(floor.clone(), scale, slider.clone());
                assert!(error < 1e-3 * SLACK, "{slider:?} strays {error} m on {floor:?} at {scale:?}");
            }
            let error = stray(loose_triangles(&floor), scale, cuboid([0.1; 3]));
            assert!(error < 1e-3, "a box strays {error} m on the loose triangles of {floor:?} at {scale:?}");
        }
    }
}

#[test]
fn a_box_slides_off_a_cliff_without_catching_on_its_face() {
    let mut world = simulation();
    let cliff = cook(grid(8.0, 16, |x, _| if x > 0.0 { -4.0 * x } else { 0.0 }));
    world.spawn(NewBody::new(cliff).with_material(ice())).unwrap();
    let body = dynamic(cuboid([0.1; 3])).with_material(ice()).at([-1.01, 0.1, 0.2]);
    let body = world.spawn(body.with_velocity(Velocity::new([3.0, 0.0, 0.0], Vec3::ZERO))).unwrap();
    run(&mut world, 30);
    assert_near(world.body(body).unwrap().velocity().linear.x, 3.0, 0.05);
}

#[test]
fn ridges_hold_from_either_side_however_gentle() {
    for (slope, flip) in [(0.03, 1.0), (1.0, 1.0), (-1.0, -1.0)] {
        let mut world = simulation();
        let roof = cook(grid(4.0, 4, |x, _| -slope * x.abs()));
        world.spawn(NewBody::new(roof).with_scale([1.0, flip, 1.0])).unwrap();
        let plank = world.spawn(dynamic(cuboid([0.3, 0.05, 0.3])).at([0.0, 0.1, 0.3])).unwrap();
        let ball = world.spawn(dynamic(ball(0.5)).at([0.0, 0.55, -1.3])).unwrap();
        run(&mut world, 30);
        assert_near(position(&world, plank).y, 0.05, 2e-3 * SLACK);
        assert_near(position(&world, ball).y, 0.5, 2e-3 * SLACK);
    }
}

/// How many of some spinning bodies, thrown down at up to 150 m/s, end up under a floor.
pub(crate) fn tunnelled(mut world: Simulation, floor: Shape, shape: &Shape, count: usize) -> usize {
    let mut random = Random::new(4);
    world.spawn(NewBody::new(floor)).unwrap();
    let mut throw = |index: usize| {
        let at = Vec3::new((index % 20) as f32 * 3.0 - 30.0, 3.0 + random.number(), (index / 20) as f32 * 3.0 - 30.0);
        let velocity =
            Velocity::new(random.vector() * Vec3::new(10.0, 60.0, 10.0) - Vec3::Y * 90.0, random.vector() * 40.0);
        world.spawn(dynamic(shape.clone()).at(at).with_rotation(random.rotation()).with_velocity(velocity)).unwrap()
    };
    let bodies: Vec<_> = (0..count).map(&mut throw).collect();
    run(&mut world, 45);
    bodies.iter().filter(|&&body| world.body(body).unwrap().center_of_mass().y < 0.0).count()
}

#[test]
fn none_of_400_fast_spinning_boxes_tunnels() {
    assert_eq!(tunnelled(simulation(), flat_mesh(200.0, 100), &cuboid([0.1; 3]), 400), 0);
}

#[test]
fn nor_do_thin_or_round_bodies_through_any_floor() {
    let pair = [-0.2, 0.2].map(|x| Part::new("", cuboid([0.1; 3]), Transform::from_translation([x, 0.0, 0.0])));
    let shapes = [ball(0.02), cuboid([0.4, 0.03, 0.3]), wedge(), Shape::compound(pair).unwrap()];
    for floor in [flat_mesh(1000.0, 1), flat_field(200.0, 100), cuboid([500.0, 0.001, 500.0])] {
        for shape in &shapes {
            assert_eq!(tunnelled(simulation(), floor.clone(), shape, 400), 0, "{shape:?} through {floor:?}");
        }
    }
}

#[test]
fn a_stack_of_hulls_stands_because_impulses_are_carried_over() {
    let corners = (0..8).map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { -0.25 } else { 0.25 }));
    let (mut world, cube) = (simulation(), cook(Geometry::hull(corners)));
    world.spawn(NewBody::new(flat_mesh(8.0, 16))).unwrap();
    let mut place =
        |level: u8| world.spawn(dynamic(cube.clone()).at([0.1, 0.25 + 0.5 * f32::from(level), 0.1])).unwrap();
    let top = (0..8).map(&mut place).max().unwrap();
    run(&mut world, (240.0 * SLACK) as _);
    assert!(position(&world, top).distance(Vec3::new(0.1, 3.75, 0.1)) < 0.03 * SLACK, "{}", position(&world, top));
    assert!(is_asleep(&world, top));
}

#[test]
fn small_slow_boxes_do_not_pass_through_a_mesh_wall() {
    let wall = flat_mesh(8.0, 4);
    for index in 0..360_u16 {
        let mut world = World::with_backend(Engine::new().with_gravity(Vec3::ZERO), [0.0; 3]);
        world.spawn(NewBody::new(wall.clone())).unwrap();
        let (half, speed) = (0.005 * f32::from(1 + index % 4), 0.25 * f32::from(1 + index / 4 % 10));
        let small = NewBody::new(cuboid([half; 3])).with_motion(Motion::Dynamic);
        let small = small.at([0.3, 0.2 + 0.007 * f32::from(index / 40), 0.1]);
        let small = world.spawn(small.with_velocity(Velocity::new([0.0, -speed, 0.0], [0.0; 3]))).unwrap();
        (0..90).for_each(|_| world.step(TICK));
        assert!(world.body(small).unwrap().pose().position.y > 0.0, "{half} m at {speed} m/s");
    }
}

#[test]
fn a_static_body_that_is_spawned_or_moved_into_a_sleeper_wakes_it_and_no_other() {
    for is_moved in [false, true] {
        let mut world = simulation();
        world.spawn(NewBody::new(flat_mesh(20.0, 2))).unwrap();
        let crate_at = |x| NewBody::new(cuboid([0.5; 3])).with_motion(Motion::Dynamic).at([x, 0.5, 0.0]);
        let [near, far] = [0.0, 5.0].map(|x| world.spawn(crate_at(x)).unwrap());
        let wall = NewBody::new(cuboid([0.5, 2.0, 2.0]));
        let waiting = world.spawn(wall.clone().at([-6.0, 0.0, 0.0])).unwrap();
        (0..300).for_each(|_| world.step(TICK));
        assert!(is_asleep(&world, near) && is_asleep(&world, far));

        match is_moved {
            true => world.set_pose(waiting, hullpack::Pose::new([-0.8, 0.0, 0.0], Quat::IDENTITY)).unwrap(),
            false => _ = world.spawn(wall.at([-0.8, 0.0, 0.0])).unwrap(),
        }
        world.step(TICK);
        assert!(!is_asleep(&world, near) && is_asleep(&world, far));
        (0..120).for_each(|_| world.step(TICK));
        assert!(world.body(near).unwrap().pose().position.x > 0.19);
    }
}

#[test]
fn a_speck_of_a_hull_is_refused_or_rests() {
    let mut world = simulation();
    world.spawn(NewBody::new(cuboid([1.0; 3]))).unwrap();
    for (scale, may_be_refused) in [(1e-6, true), (1e-5, true), (1e-4, false)] {
        let spawned = world.spawn(dynamic(wedge()).with_scale([scale; 3]).at([scale * 1e3, 1.001, 0.0]));
        (0..30).for_each(|_| world.step(TICK));
        match spawned {
            Ok(speck) => assert_near(position(&world, speck).y, 1.0, 0.01),
            Err(error) => assert!(may_be_refused && error.kind() == WorldErrorKind::Backend, "{error}"),
        }
    }
}
