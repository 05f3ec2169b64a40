//! Our shapes in a Rapier world that the game owns, among parry's shapes and under its queries.

use hullpack::glam::{DQuat, Vec3};
use hullpack::{Part, Primitive, Shape, SubShapeId, Transform};
use hullpack_cooker::Geometry;
use hullpack_rapier::rapier3d::parry::query::{PointQuery, QueryDispatcher, RayCast, ShapeCastOptions};
use hullpack_rapier::rapier3d::parry::shape::Shape as _;
use hullpack_rapier::rapier3d::prelude::{
    Ball, ColliderBuilder, Cuboid, PhysicsWorld, Pose, Ray, RigidBodyBuilder, SharedShape,
};
use hullpack_rapier::{Dispatcher, Materials, ScaledShape};

use crate::fixtures::*;

fn scaled(shape: Shape, scale: impl Into<Vec3>) -> ScaledShape {
    ScaledShape::new(shape, scale).unwrap()
}

fn resting_height(floor: ColliderBuilder, body: ColliderBuilder) -> f32 {
    let mut physics = PhysicsWorld::new();
    Dispatcher::install(&mut physics);
    physics.insert_collider(floor, None);
    let (body, _) = physics.insert(RigidBodyBuilder::dynamic().translation(Vec3::new(0.1, 0.5, 0.2)), body);
    (0..120).for_each(|_| physics.step_with_events(&Materials, &()));
    physics.bodies[body].translation().y
}

#[test]
fn our_shapes_and_parrys_rest_on_each_other() {
    let pair = [-0.2, 0.2].map(|x| (Pose::translation(x, 0.0, 0.0), SharedShape::cuboid(0.1, 0.1, 0.1)));
    for theirs in [
        ColliderBuilder::ball(0.1),
        ColliderBuilder::cuboid(0.2, 0.1, 0.3),
        ColliderBuilder::capsule_x(0.3, 0.1),
        ColliderBuilder::cylinder(0.1, 0.3),
        ColliderBuilder::round_cuboid(0.2, 0.05, 0.2, 0.05),
        ColliderBuilder::compound(pair.into()),
    ] {
        assert_near(resting_height(scaled(flat_mesh(8.0, 16), Vec3::ONE).into_collider(), theirs), 0.1, 2e-3);
    }
    let mesh = grid(8.0, 16, |_, _| 0.0);
    for theirs in [
        ColliderBuilder::trimesh(mesh.vertices, mesh.triangles).unwrap(),
        ColliderBuilder::cuboid(4.0, 1.0, 4.0).translation(Vec3::NEG_Y),
        ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)),
    ] {
        assert_near(resting_height(theirs, scaled(wedge(), [-1.0, 1.0, 1.0]).into_collider()), 0.1, 2e-3);
    }
}

#[test]
fn the_collider_holds_the_mapped_shape_itself() {
    let mesh = flat_mesh(8.0, 16);
    let collider = scaled(mesh.clone(), [2.0, 1.0, -1.0]).into_collider().build();
    assert!(collider.shape().as_shape::<ScaledShape>().unwrap().shape().is_same(&mesh));
    assert!(ScaledShape::new(ball(1.0), [1.0, 2.0, 1.0]).is_err());
}

#[test]
fn distances_and_casts_hold_to_a_millimetre_on_kilometre_triangles() {
    let (floor, mut random) = (scaled(flat_mesh(1000.0, 1), [1.0, 1.0, -1.0]), Random::new(1));
    let cube = Cuboid::new(Vec3::splat(0.1));
    for round in 0..300 {
        // Half of them are over the diagonal, where both triangles are near.
        let at = random.vector() * Vec3::new(400.0, 0.5, 400.0) + Vec3::Y * 0.6;
        let pose = Pose::from_parts(if round % 2 == 0 { at.with_z(at.x + at.z / 4e3) } else { at }, random.rotation());
        let height = cube.local_aabb().vertices().iter().map(|&corner| (pose * corner).y).fold(f32::MAX, f32::min);

        assert_near(Dispatcher.contact(&pose, &floor, &cube, 5.0).unwrap().unwrap().dist, height, 1e-3);
        assert_near(Dispatcher.distance(&pose.inverse(), &cube, &floor).unwrap().distance, height.max(0.0), 1e-3);
        assert_eq!(Dispatcher.intersection_test(&pose, &floor, &cube).unwrap().intersecting, height < 0.0);
        let hit = Dispatcher.cast_shapes(&pose, Vec3::new(20.0, -1.0, 9.0), &floor, &cube, ShapeCastOptions::default());
        assert_near(hit.unwrap().unwrap().time_of_impact, height.max(0.0), 1e-3);
        let away = ShapeCastOptions { stop_at_penetration: false, ..Default::default() };
        assert!(Dispatcher.cast_shapes(&pose, Vec3::Y, &floor, &cube, away).unwrap().is_none());
    }
}

#[test]
fn rays_and_points_see_the_mirror_and_name_the_part() {
    let at = |x| Transform::from_translation([x, 0.0, 0.0]);
    let shape = Shape::compound([Part::new("ball", ball(0.5), at(-2.0)), Part::new("box", cuboid([0.5; 3]), at(3.0))]);
    let shape = scaled(shape.unwrap(), [-2.0, 2.0, 2.0]);
    let part = |id| shape.shape().resolve(SubShapeId::from_bits(id)).unwrap().part_name().unwrap();

    let hit = shape.cast_local_ray_and_get_normal(&Ray::new(Vec3::ZERO, Vec3::X * 2.0), 9.0, true).unwrap();
    assert_eq!((hit.time_of_impact, hit.normal, &*part(hit.subshape)), (1.5, Vec3::NEG_X, "ball"));
    let inside = Ray::new(Vec3::new(-6.5, 0.0, 0.0), Vec3::X);
    assert_eq!(shape.cast_local_ray(&inside, 99.0, true), Some(0.0));
    assert_near(shape.cast_local_ray(&inside, 99.0, false).unwrap(), 1.5, 1e-4);

    let nearest = shape.project_local_point(Vec3::new(-6.2, 30.0, 0.3), true);
    assert!(nearest.point.distance(Vec3::new(-6.2, 1.0, 0.3)) < 1e-3 && part(nearest.subshape) == "box");
    assert_near(shape.distance_to_local_point(inside.origin, false), -0.5, 1e-3);
    assert!(shape.contains_local_point(inside.origin) && !shape.contains_local_point(Vec3::ZERO));
    assert!(!scaled(primitive(Primitive::Empty), Vec3::ZERO).contains_local_point(Vec3::ZERO));
}

#[test]
fn a_convex_radius_rounds_corners_and_moves_no_face() {
    let corners = (0..8).map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
    let (slab, probe) = (scaled(cook(Geometry::hull(corners)), [-8.0, 1.0, 2.0]), Ball::new(0.1));
    let gap = |at: Vec3| Dispatcher.distance(&Pose::from_translation(at), &slab, &probe).unwrap().distance + 0.1;
    let corner = Vec3::new(4.0, 0.5, 1.0);
    Vec3::AXES.into_iter().for_each(|axis| assert_near(gap(axis * (corner + 1.0)), 1.0, 1e-4));
    assert_near(gap(corner + 1.0), 3.0_f32.sqrt() * 1.05 - 0.05, 1e-3);
}

#[test]
fn inertia_survives_a_turn_and_a_mirror() {
    let rotation = DQuat::from_scaled_axis([0.3, 0.9, -0.4].into());
    let rod =
        cuboid([2.0, 0.01, 0.02]).transformed(Transform::from_translation([1.0, 0.0, 0.0]).with_rotation(rotation));
    let mass = scaled(rod.unwrap(), [-1.0, 1.0, 1.0]).mass_properties(1.0);
    assert_near(mass.mass(), 3.2, 1e-4);
    assert!(mass.local_com.distance(Vec3::NEG_X) < 1e-6);
    let moments = mass.principal_inertia();
    assert_near(moments.min_element(), 3.2 * (1e-4 + 4e-4) / 3.0, 1e-7);
    let axis = mass.principal_inertia_local_frame * Vec3::AXES[moments.min_position()];
    assert_near(axis.dot(rotation.as_quat() * Vec3::X * Vec3::new(-1.0, 1.0, 1.0)).abs(), 1.0, 1e-5);
}
