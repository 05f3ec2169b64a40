//! Boxes and hulls on meshes that are rough, layered, slotted or inside out.

use hullpack::contact::{ContactShape, Pair};
use hullpack::glam::{Quat, Vec3};
use hullpack::{NewBody, Part, Primitive, Shape, Transform, Velocity};
use hullpack_cooker::{Geometry, TriangleMesh};

use crate::fixtures::*;

fn quads(quads: &[[[f32; 3]; 4]]) -> Shape {
    let triangles = (0..quads.len() as u32).flat_map(|at| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|k| 4 * at + k)));
    cook(TriangleMesh::new(quads.iter().flatten().copied(), Vec::from_iter(triangles)))
}

/// Level, from one X to another, and facing up.
fn tread([from, to]: [f32; 2], y: f32) -> [[f32; 3]; 4] {
    [[from, y, -2.0], [from, y, 2.0], [to, y, 2.0], [to, y, -2.0]]
}

/// Upright, from one height to another, and facing back along X.
fn riser(x: f32, [low, high]: [f32; 2]) -> [[f32; 3]; 4] {
    [[x, low, -2.0], [x, low, 2.0], [x, high, 2.0], [x, high, -2.0]]
}

#[test]
fn what_tumbles_onto_rough_ground_rests_on_it_and_not_in_it() {
    let mut random = Random::new(8);
    let mut ground = grid(16.0, 60, |_, _| 0.0);
    ground.vertices.iter_mut().for_each(|vertex| vertex.y = 0.06 * random.number());
    let ground = cook(ground);
    let rock = cook(Geometry::hull((0..40).map(|_| random.rotation() * Vec3::X * Vec3::new(0.3, 0.15, 0.2))));
    let pair = [-0.2, 0.2].map(|x| Part::new("", cuboid([0.1, 0.2, 0.1]), Transform::from_translation([x, x, 0.0])));
    let shapes = [cuboid([0.3, 0.1, 0.2]), cuboid([0.5, 0.02, 0.1]), wedge(), rock, Shape::compound(pair).unwrap()];

    for scale in [[1.0, 1.0, 1.0], [-1.0, 1.5, 1.0], [1.0, -1.0, 1.0]] {
        let mut world = simulation();
        world.spawn(NewBody::new(ground.clone()).with_scale(scale)).unwrap();
        let bodies = Vec::from_iter((0..49).map(|at| {
            let place = Vec3::new(2.0 * (at % 7) as f32 - 6.0, 1.0, 2.0 * (at / 7) as f32 - 6.0);
            let body = dynamic(shapes[at % 5].clone()).with_scale([[1.0, -1.0][at % 2], 1.0, 1.0]);
            world.spawn(body.at(place).with_rotation(random.rotation())).unwrap()
        }));
        run(&mut world, 480);
        let ground = ContactShape::new(ground.clone(), scale).unwrap();
        for &body in &bodies {
            let held = world.body(body).unwrap();
            let solid = ContactShape::new(held.state().shape.clone(), held.state().scale).unwrap();
            // One engine rounds the corners of hulls, and the other does not.
            let [rounded, sharp] = [solid.clone(), solid.with_sharp_hulls()]
                .map(|solid| Pair::new(&ground, &solid, held.pose()).closest_points(1.0).unwrap().distance);
            assert!(rounded > -8e-3 && sharp < 2e-3, "under {scale:?}, {body:?} has a gap of {sharp} to {rounded}");
        }
        let awake = bodies.iter().filter(|&&body| !is_asleep(&world, body)).count();
        assert!(awake <= 2, "under {scale:?}, {awake} are awake");
    }
}

#[test]
fn a_box_rests_on_a_rug_and_not_on_the_floor_just_under_it() {
    for rug in [[-2.0, 2.0], [-2.0, 0.1]] {
        let mut world = simulation();
        world.spawn(NewBody::new(quads(&[tread([-3.0, 3.0], 0.0), tread(rug, 0.012)]))).unwrap();
        let body = world.spawn(dynamic(cuboid([0.25; 3])).at([0.0, 0.28, 0.0])).unwrap();
        run(&mut world, 120);
        assert_near(lowest(&world, body), 0.012, 2.5e-3);
        assert!(is_asleep(&world, body));
    }
}

#[test]
fn a_wall_stops_a_box_although_it_goes_on_below_the_floor() {
    for x in (0..20).map(|at| 0.0113 * at as f32) {
        let mut world = simulation();
        let scenery = [tread([-3.0, 1.0], 0.0), riser(1.0, [-0.3, 0.0]), riser(1.0, [0.0, 0.08])];
        world.spawn(NewBody::new(quads(&scenery)).with_material(ice())).unwrap();
        let sunk = dynamic(cuboid([0.25, 0.1, 0.25])).at([x, 0.0985, 0.0]).with_rotation(Quat::from_rotation_y(0.3));
        let body = world.spawn(sunk.with_material(ice()).with_velocity(Velocity::new(Vec3::X, Vec3::ZERO))).unwrap();
        for _ in 0..90 {
            world.step(TICK);
            let front = world.support_point(body, Vec3::X).unwrap().unwrap().x;
            assert!(front < 1.02, "from {x} it gets to {front}");
        }
    }
}

#[test]
fn a_step_stops_a_box_whichever_way_its_triangles_face() {
    let step = [tread([-3.0, 1.0], 0.0), riser(1.0, [0.0, 0.005]), tread([1.0, 3.0], 0.005)];
    for scenery in [step, step.map(|[a, b, c, d]| [d, c, b, a])] {
        for mirror in [1.0, -1.0] {
            let mut world = simulation();
            world.spawn(NewBody::new(quads(&scenery)).with_scale([1.0, 1.0, mirror]).with_material(ice())).unwrap();
            let slider = dynamic(cuboid([0.25, 0.1, 0.25])).at([0.0, 0.1, 0.0]).with_material(ice());
            let body = world.spawn(slider.with_velocity(Velocity::new(Vec3::X, Vec3::ZERO))).unwrap();
            run(&mut world, 120);
            assert!(position(&world, body).x < 0.76, "it went on to {}", position(&world, body));
        }
    }
}

/// Slides a plank along its own Y axis, with its lower end under a table that it does not touch.
fn assert_slides_past_table(plank: Shape, slope: f32, center: [f32; 3]) {
    let mut world = simulation();
    world.set_gravity(Vec3::ZERO).unwrap();
    world.spawn(NewBody::new(quads(&[tread([-2.0, 0.0], 0.0)]))).unwrap();
    let along = Vec3::new(1.0, slope, 0.0).normalize();
    let plank = dynamic(plank).at(center).with_rotation(Quat::from_rotation_arc(Vec3::Y, along));
    let body = world.spawn(plank.with_velocity(Velocity::new(-along * 0.2, Vec3::ZERO))).unwrap();
    run(&mut world, 60);
    let wanted = Vec3::from(center) - along * 0.2;
    assert!(position(&world, body).distance(wanted) < 1e-4, "{} is not {wanted}", position(&world, body));
}

#[test]
fn a_plank_that_slants_past_the_edge_of_a_table_is_not_lifted_by_its_end_under_it() {
    assert_slides_past_table(cuboid([0.05, 0.6, 0.2]), 1.0, [0.3, 0.2, 0.0]);
}

#[test]
fn what_is_300_times_as_long_as_it_is_thick_is_not_drawn_through_a_table() {
    let (radius, half_height) = (0.01, 3.0);
    let half_size = Vec3::new(radius, half_height, 0.2);
    let corners =
        (0..8).map(|bits| half_size * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })));
    let rods = [Primitive::Capsule { radius, half_height }, Primitive::Cylinder { radius, half_height }].map(primitive);
    for shape in [cuboid(half_size), cook(Geometry::hull(corners))].into_iter().chain(rods) {
        assert_slides_past_table(shape, 0.02, [2.7, 0.03, 0.0]);
    }
}

#[test]
fn a_box_that_overhangs_a_slope_slides_back_over_its_crest_without_a_hop() {
    for fall in [0.2, 0.58, 1.5] {
        let slope = [[0.0, 0.0, -2.0], [0.0, 0.0, 2.0], [1.0, -fall, 2.0], [1.0, -fall, -2.0]];
        let mut world = simulation();
        world.spawn(NewBody::new(quads(&[tread([-3.0, 0.0], 0.0), slope])).with_material(ice())).unwrap();
        let slider = dynamic(cuboid([0.25; 3])).at([-0.1, 0.25, 0.0]).with_material(ice());
        let body = world.spawn(slider.with_velocity(Velocity::new(Vec3::NEG_X, Vec3::ZERO))).unwrap();
        run(&mut world, 30);
        let velocity = world.body(body).unwrap().velocity().linear;
        assert!(velocity.distance(Vec3::NEG_X) < 2e-3, "over a fall of {fall} it has {velocity}");
    }
}

#[test]
fn a_plank_lies_level_across_a_ledge_and_the_top_of_a_sheet() {
    let mut world = simulation();
    world.spawn(NewBody::new(quads(&[tread([-3.0, -0.7], 0.0), riser(0.9, [-1.0, 0.0])]))).unwrap();
    let plank = dynamic(cuboid([1.0, 0.05, 0.2])).at([0.0, 0.06, 0.0]).with_rotation(Quat::from_rotation_z(0.001));
    let body = world.spawn(plank.with_velocity(Velocity::new(Vec3::NEG_Y, Vec3::ZERO))).unwrap();
    for _ in 0..60 {
        world.step(TICK);
        assert!(lowest(&world, body) > -3e-3, "it dips to {}", lowest(&world, body));
    }
}
