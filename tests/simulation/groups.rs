//! Seamless groups and prefabs under dynamics.

use hullpack::glam::{DQuat, Vec3};
use hullpack::{Motion, NewBody, Primitive, Shape, Transform, Velocity};
use hullpack_cooker::{BodyDescription, Child, Description, ShapeDescription};

use super::dynamics::stray;
use crate::fixtures::*;

/// Tiles of 1 m in rows along X. Every other row is shifted by half a tile, and tiles are turned and mirrored in turn.
fn paving(keeps: impl Fn(i32, i32) -> bool) -> Shape {
    let mut level = Description::new();
    let tile = level.add_shape(ShapeDescription::new("tile", grid(1.0, 1, |_, _| 0.0)));
    let places = (-5..5).flat_map(|z| (-5..5).map(move |x| (x, z))).filter(|&(x, z)| keeps(x, z));
    let tiles = places.map(|(x, z)| {
        let at = Transform::from_translation([f64::from(x) + f64::from(z & 1) / 2.0, 0.0, f64::from(z) + 0.5]);
        let turn = DQuat::from_rotation_y(f64::from(x) * std::f64::consts::FRAC_PI_2);
        Child::new("", tile, at.with_rotation(turn).with_scale([f64::from(1 - ((x + z) & 2)), 1.0, 1.0]))
    });
    level.add_shape(ShapeDescription::new("floor", Vec::from_iter(tiles)).seamless());
    pack(&level).shape("floor").unwrap()
}

#[test]
fn bodies_slide_over_the_joints_of_a_seamless_group_without_a_hop() {
    for scale in [[1.0; 3], [-1.0, 1.0, 1.0]] {
        for slider in [cuboid([0.1; 3]), ball(0.1), wedge()] {
            let error = stray(paving(|_, _| true), scale, slider.clone());
            assert!(error < 1e-3, "{slider:?} strays {error} m at {scale:?}");
        }
    }
}

#[test]
fn an_edge_that_a_neighbour_meets_for_half_its_length_still_stops_things_on_the_other_half() {
    let mut world = simulation();
    // The first tile's edge at z = 1 runs from x = -0.5 to 0.5, and the second tile lies beyond it from x = 0 on.
    world.spawn(NewBody::new(paving(|x, z| x == 0 && (z == 0 || z == 1))).with_material(ice())).unwrap();
    for slider in [ball(0.1), cuboid([0.1; 3])] {
        let body = dynamic(slider).at([-0.3, 0.0, 1.2]).with_velocity(Velocity::new([0.0, 0.3, -3.0], Vec3::ZERO));
        let body = world.spawn(body).unwrap();
        run(&mut world, 6);
        assert!(position(&world, body).z > 1.08, "it is at {}", position(&world, body));
        world.remove(body).unwrap();
    }
}

#[test]
fn a_mirrored_prefab_falls_as_the_mirror_image_of_a_plain_one() {
    let mut level = Description::new();
    let block = level.add_shape(ShapeDescription::new("block", Primitive::Box { half_extents: Vec3::splat(0.25) }));
    let part = |name, x, y| Child::new(name, block, Transform::from_translation([x, y, 0.0]));
    // It overhangs, and so topples towards +X.
    let hook = vec![part("foot", 0.0, 0.25), part("neck", 0.4, 0.75), part("head", 0.9, 0.75)];
    let hook = level.add_shape(ShapeDescription::new("hook", hook));
    level.add_body(
        BodyDescription::new("hook", hook, Transform::IDENTITY).with_motion(Motion::Dynamic).in_prefab("hook"),
    );

    let (pack, mut world) = (pack(&level), simulation());
    world.spawn(NewBody::new(flat_mesh(20.0, 2))).unwrap();
    let hooks = [1.0, -1.0].map(|side| {
        let frame = Transform::from_translation([3.0 * side, 0.0, 0.0]).with_scale([side, 1.0, 1.0]);
        world.spawn_prefab(&pack, "hook", frame).unwrap()
    });
    run(&mut world, 180);
    let [plain, mirrored] = hooks.map(|hook| world.bodies_of(hook).unwrap().next().unwrap().center_of_mass());
    assert!(
        plain.x > 3.6 && mirrored.distance(plain * Vec3::new(-1.0, 1.0, 1.0)) < 0.01 * SLACK,
        "{plain} and {mirrored}"
    );
    assert_eq!(world.audit(), []);
}
