//! Long runs over flush tiles of every kind, against the same run on one slab.

use std::f32::consts::FRAC_PI_2;

use hullpack::glam::{DQuat, Quat, Vec3};
use hullpack::{Material, NewBody, Part, Primitive, Shape, Transform, Velocity};
use hullpack_cooker::{Geometry, TriangleMesh};

use crate::fixtures::*;

const LENGTH: usize = 78;

/// The corners of a tile of 2 by 2 m, whose top is at y = 0.
fn corners() -> impl Iterator<Item = [f32; 3]> {
    (0..8).map(|bits| [[-1.0, 1.0][bits & 1], [-0.3, 0.0][bits >> 1 & 1], [-1.0, 1.0][bits >> 2]])
}

fn closed_tile() -> TriangleMesh {
    let faces = [[0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5], [0, 2, 3, 1], [4, 5, 7, 6]];
    TriangleMesh::new(corners(), Vec::from_iter(faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])))
}

fn tiles() -> [(&'static str, Shape); 4] {
    let block = cuboid([1.0, 0.15, 1.0]).transformed(Transform::from_translation([0.0, -0.15, 0.0])).unwrap();
    [
        ("quads", flat_mesh(2.0, 1)),
        ("closed meshes", cook(closed_tile())),
        ("boxes", block),
        ("hulls", cook(Geometry::hull(corners()))),
    ]
}

/// Two rows along X that meet at z = 0, the second shifted to make T-junctions. Tiles are turned and mirrored in turn.
pub(crate) fn places() -> impl Iterator<Item = (Vec3, Quat, Vec3)> {
    (0..2 * LENGTH).map(|index| {
        let (along, row) = ((index / 2) as f32, (index % 2) as f32);
        let mirror = Vec3::new(if index % 3 == 0 { -1.0 } else { 1.0 }, 1.0, if index % 5 == 0 { -1.0 } else { 1.0 });
        (
            Vec3::new(2.0 * along + 0.75 * row, 0.0, 2.0 * row - 1.0),
            Quat::from_rotation_y(FRAC_PI_2 * (index % 7) as f32),
            mirror,
        )
    })
}

fn as_bodies(tile: &Shape) -> Vec<NewBody> {
    places()
        .map(|(at, turn, mirror)| NewBody::new(tile.clone()).at(at).with_rotation(turn).with_scale(mirror))
        .collect()
}

fn as_parts(tile: &Shape) -> Vec<NewBody> {
    let place = |(at, turn, mirror): (Vec3, Quat, Vec3)| {
        Transform::from_translation(at).with_rotation(turn.as_dquat()).with_scale(mirror)
    };
    vec![NewBody::new(Shape::compound(places().map(|at| Part::new("", tile.clone(), place(at)))).unwrap())]
}

fn as_one_mesh(tile: &TriangleMesh) -> Vec<NewBody> {
    let mut all = TriangleMesh::default();
    for (at, ..) in places() {
        let first = all.vertices.len() as u32;
        all.vertices.extend(tile.vertices.iter().map(|&vertex| vertex + at));
        all.triangles.extend(tile.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }
    vec![NewBody::new(cook(all))]
}

fn floors() -> Vec<(String, Vec<NewBody>)> {
    let mut floors = Vec::new();
    for (kind, tile) in tiles() {
        floors.extend([(format!("{kind} as bodies"), as_bodies(&tile)), (format!("{kind} as parts"), as_parts(&tile))]);
    }
    floors.push(("quads in one mesh".into(), as_one_mesh(&grid(2.0, 1, |_, _| 0.0))));
    floors.push(("closed tiles in one mesh".into(), as_one_mesh(&closed_tile())));
    floors
}

/// Each rests with its origin 0.1 m above the floor.
fn sliders() -> [(&'static str, Shape); 4] {
    let lying = Transform::IDENTITY.with_rotation(DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2));
    let capsule = primitive(Primitive::Capsule { radius: 0.1, half_height: 0.3 }).transformed(lying).unwrap();
    [("box", cuboid([0.25, 0.1, 0.25])), ("ball", ball(0.1)), ("capsule", capsule), ("hull", wedge())]
}

/// Where a slider is at each step, and its last velocity.
fn slide(floor: &[NewBody], slider: NewBody, material: &Material, steps: usize) -> (Vec<Vec3>, Vec3) {
    let mut world = simulation();
    floor.iter().for_each(|piece| _ = world.spawn(piece.clone().with_material(material.clone())).unwrap());
    let body = world.spawn(slider.with_material(material.clone())).unwrap();
    let step = |_| {
        world.step(TICK);
        position(&world, body)
    };
    ((0..steps).map(step).collect(), world.body(body).unwrap().velocity().linear)
}

/// Asserts that on every floor, each slider keeps within 1 mm of its run on a slab, and ends within 0.1% of its speed.
/// Along the floor, it may also be off by a share of the way that it has come.
fn assert_smooth(sliders: &[(&str, NewBody)], material: &Material, steps: usize, share: f32) {
    let slab = [NewBody::new(cuboid([100.0, 1.0, 5.0])).at([80.0, -1.0, 0.0])];
    let (floors, mut faults) = (floors(), Vec::new());
    for (name, slider) in sliders {
        let (wanted, wanted_velocity) = slide(&slab, slider.clone(), material, steps);
        for (kind, floor) in &floors {
            let (path, velocity) = slide(floor, slider.clone(), material, steps);
            let most = |of: &dyn Fn(Vec3, f32) -> f32| {
                path.iter().zip(&wanted).map(|(got, want)| of(got - want, want.x)).fold(0.0, f32::max)
            };
            let (hop, stray) = (most(&|off, _| off.y.abs()), most(&|off, way| off.with_y(0.0).length() - share * way));
            let loss = (velocity - wanted_velocity).with_y(0.0).length() / wanted_velocity.length();
            let figures = format!("{name} on {kind}: hops {hop} m, strays {stray} m and loses {loss} of its speed");
            faults.extend((hop.max(stray).max(loss) > 1e-3).then_some(figures));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn nothing_that_slides_150_m_can_tell_tiles_from_a_slab() {
    // It drifts across the seam between the rows on its way.
    let velocity = Velocity::new([5.0, 0.0, 0.04], Vec3::ZERO);
    let sliders = sliders().map(|(name, shape)| (name, dynamic(shape).at([0.5, 0.1, -0.6]).with_velocity(velocity)));
    assert_smooth(&sliders, &ice(), 1800, 0.0);
}

#[test]
fn nor_can_what_rolls_with_friction() {
    let velocity = Velocity::new([5.0, 0.0, 0.0], [0.0, 0.0, -20.0]);
    let rolling = dynamic(ball(0.25)).at([0.5, 0.25, 0.05]).with_velocity(velocity);
    assert_smooth(&[("ball", rolling)], &Material::new("stone"), 1800, 1e-3);
}

#[test]
fn nor_what_is_very_fast() {
    let velocity = Velocity::new([60.0, 0.0, 0.5], Vec3::ZERO);
    let sliders = sliders().map(|(name, shape)| (name, dynamic(shape).at([0.5, 0.1, -0.6]).with_velocity(velocity)));
    assert_smooth(&sliders, &ice(), 148, 0.0);
}

#[test]
fn what_is_thrown_at_a_seam_keeps_its_speed_along_the_floor() {
    let (mut random, mut faults) = (Random::new(3), Vec::new());
    for (kind, floor) in floors() {
        for (name, shape) in sliders() {
            let throws = (0..30).map(|_| {
                let velocity = Velocity::new([4.0, -4.0 + 2.0 * random.number(), 0.0], Vec3::ZERO);
                let body = dynamic(shape.clone()).with_rotation(random.rotation()).with_velocity(velocity);
                let (_, velocity) = slide(
                    &floor[..floor.len().min(8)],
                    body.at([0.5 + 0.2 * random.number(), 0.6, 0.1 * random.number()]),
                    &ice(),
                    40,
                );
                velocity.with_y(0.0).distance(Vec3::X * 4.0)
            });
            let worst = throws.fold(0.0, f32::max);
            faults.extend((worst > 4e-3).then(|| format!("{name} on {kind} is off by {worst} m/s")));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn a_step_of_5_mm_stops_a_box_and_a_ledge_drops_it_on_every_kind_of_tile() {
    for (kind, tile) in tiles() {
        let end = |rise: f32| {
            let floor = [NewBody::new(tile.clone()), NewBody::new(tile.clone()).at([2.0, rise, 0.0])];
            let slider = dynamic(cuboid([0.25, 0.1, 0.25]))
                .at([0.0, 0.1, 0.0])
                .with_velocity(Velocity::new(Vec3::X, Vec3::ZERO));
            slide(&floor, slider, &ice(), 120).0[119]
        };
        assert!(end(0.005).x < 0.76, "on {kind} it went on to {}", end(0.005));
        assert!((end(-0.005).y - 0.095).abs() < 1e-3 && end(-0.005).x > 1.9, "on {kind} it is at {}", end(-0.005));
    }
}
