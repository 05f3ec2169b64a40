//! Materials, layers, and commits on bodies that are in contact.

use hullpack::glam::Vec3;
use hullpack::{Applied, Combine, Layer, LayerFilter, Material, Motion, NewBody, Part, Shape, Transform, World};
use hullpack_cooker::{Description, ShapeDescription};

use crate::fixtures::*;

/// The friction that slows a flat box as it slides at about 2 m/s.
fn friction(floor: Shape, start: Vec3, material: Material) -> f32 {
    let mut world = simulation();
    world.spawn(NewBody::new(floor)).unwrap();
    let slider = dynamic(cuboid([0.2, 0.02, 0.2])).with_material(material).at(start + Vec3::Y * 0.02);
    let slider = world.spawn(slider.with_velocity(moving([2.0, 0.0, 0.0]))).unwrap();
    let [earlier, later] =
        [2, 9].map(|steps| (run(&mut world, steps), world.body(slider).unwrap().velocity().linear.x).1);
    (earlier - later) / (9.0 * TICK * 9.81)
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
    let mut world = World::with_backend(Engine::new().with_gravity(Vec3::ZERO), [0.0; 3]);
    let mut rubber = Material::new("rubber").with_restitution(0.8);
    rubber.restitution_combine = Combine::Maximum;
    world.spawn(NewBody::new(flat_mesh(8.0, 8)).with_material(rubber)).unwrap();
    let ball = world.spawn(dynamic(ball(0.1)).at([0.3, 1.0, 0.4]).with_velocity(moving([0.0, -20.0, 0.0]))).unwrap();
    run(&mut world, 10);
    assert_near(world.body(ball).unwrap().velocity().linear.y, 16.0, 0.5);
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

        assert_eq!(world.set_scale(body, [-0.5, 0.5, 0.5]).unwrap().applied, Applied::Patched);
        assert_eq!(world.audit(), []);
        run(&mut world, 120);
        assert_near(position(&world, body).y, 0.05, 1e-3 * SLACK);

        let mut edit = world.candidate(shelves).unwrap();
        edit.remove_part("top").unwrap();
        assert_eq!(world.commit(edit).unwrap().applied, Applied::Patched);
        run(&mut world, 120);
        assert_near(position(&world, body).y, -0.95, 1e-3 * SLACK);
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
