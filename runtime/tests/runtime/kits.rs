//! Levels that are built from flush pieces answer as one surface would.

use hullpack::glam::{DQuat, DVec3, Vec3};
use hullpack::{Overlap, Primitive, Ray, Shape, Transform, World};
use hullpack_cooker::{BodyDescription, Child, Description, Geometry, HeightField, ShapeDescription, TriangleMesh};

use crate::support::*;

/// Not a round number in binary, so that every tile is rounded differently.
const SIDE: f32 = 2.4;
const TILES: u32 = 8;

/// Tiles of every kind, each with its top at y = 0.
fn tiles() -> Vec<(&'static str, Geometry, f64)> {
    let half = SIDE / 2.0;
    let square = [[-half, -half], [-half, half], [half, half], [half, -half]];
    let corners = [0.0, -SIDE].map(|y| square.map(|[x, z]| [x, y, z])).concat();
    let sides = (0..4).flat_map(|at| [[at, at + 4, (at + 1) % 4], [(at + 1) % 4, at + 4, (at + 1) % 4 + 4]]);
    let closed = Vec::from_iter(sides.chain([[0, 1, 2], [2, 3, 0], [6, 5, 4], [4, 7, 6]]));
    vec![
        ("quad", TriangleMesh::new(corners[..4].to_vec(), [[0, 1, 2], [2, 3, 0]]).into(), 0.0),
        ("closed mesh", TriangleMesh::new(corners.clone(), closed).into(), 0.0),
        ("hull", Geometry::hull(corners), 0.0),
        ("box", Primitive::Box { half_extents: Vec3::splat(half) }.into(), -f64::from(half)),
        ("height field", HeightField::new([SIDE; 2], 4, [0.0; 16]).into(), 0.0),
    ]
}

/// A floor of turned and mirrored tiles, `gap` apart, as bodies or as the parts of one.
fn tiled(tile: &Geometry, height: f64, gap: f64, floor: &Transform, is_compound: bool) -> World {
    let mut level = Description::new();
    let shape = level.add_shape(ShapeDescription::new("tile", tile.clone()));
    let places = (0..TILES * TILES).map(|index| {
        let [x, z] = [index % TILES, index / TILES].map(|step| (f64::from(step) + 0.5) * (2.4 + gap));
        let turn = DQuat::from_rotation_y(f64::from(index % 3) * std::f64::consts::FRAC_PI_2);
        let mirror = [if index % 5 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0];
        (index.to_string(), Transform::from_translation([x, height, z]).with_rotation(turn).with_scale(mirror))
    });
    if is_compound {
        let parts = Vec::from_iter(places.map(|(name, place)| Child::new(name, shape, place)));
        let whole = level.add_shape(ShapeDescription::new("floor", parts));
        level.add_body(BodyDescription::new("floor", whole, *floor));
    } else {
        places.for_each(|(name, place)| level.add_body(BodyDescription::new(name, shape, floor.nest(&place))));
    }
    let mut world = World::new();
    world.instantiate(&pack_of(&level)).unwrap();
    world
}

#[test]
fn no_ray_slips_between_flush_tiles() {
    let floors = [
        Transform::IDENTITY,
        Transform::from_translation([-7.3, 0.1, -11.9]).with_rotation(DQuat::from_rotation_y(0.61)),
        Transform::from_translation([900.7, -33.3, 412.1]).with_rotation(DQuat::from_rotation_z(0.2)),
        Transform::from_translation([3.1, 0.7, 0.3]).with_scale([-7.7, 0.3, 7.7]),
    ];
    let mut random = Random::new(11);
    for (kind, tile, height) in tiles() {
        for (floor, is_compound) in floors.iter().flat_map(|floor| [(floor, false), (floor, true)]) {
            let (world, up) = (tiled(&tile, height, 0.0, floor, is_compound), floor.rotation * DVec3::Y);
            for index in 0..4000 {
                let mut seam = || f64::from(1 + random.below(TILES as usize - 1) as u32) * 2.4;
                let (across, along) = (seam(), seam());
                let along = along + if index % 4 == 0 { 0.0 } else { f64::from(random.point(1.2).x) };
                let aim = if index % 2 == 0 { DVec3::new(across, 0.0, along) } else { DVec3::new(along, 0.0, across) };
                let aim = floor.translation + floor.linear() * aim;
                let slant = floor.rotation * random.point(1.0).with_y(0.0).as_dvec3() * random.pick(&[0.0, 1e-4, 1.0]);
                let (back, range) = ((up + slant).normalize(), random.pick(&[0.5, 10.0, 300.0]));
                let ray = Ray::new((aim + back * range).as_vec3(), -back.as_vec3());
                let found = world.cast_ray(&ray, ALL).map_or(f64::INFINITY, |hit| hit.distance.into());
                // A ray that goes down a gap at a slant meets the side of a solid tile a little below its top.
                let allowed = 1e-5 * (range + aim.length() + 20.0);
                assert!((found - range).abs() < allowed, "{kind}, {is_compound}, {floor:?}: {ray:?} went {found}");
            }
        }
    }
}

#[test]
fn a_gap_of_a_millimetre_stays_open() {
    for (kind, tile, height) in tiles() {
        let world = tiled(&tile, height, 1e-3, &Transform::IDENTITY, false);
        for (step, from) in (1..TILES).zip([1.0, 20.0, 200.0].into_iter().cycle()) {
            let middle = step as f32 * (SIDE + 1e-3);
            let is_hit = |x: f32| world.cast_ray(&Ray::new([x, from, 1.0], Vec3::NEG_Y), ALL).is_some();
            assert_eq!(
                [-6e-4, -4e-4, 0.0, 4e-4, 6e-4].map(|off| is_hit(middle + off)),
                [true, false, false, false, true],
                "{kind}"
            );
        }
    }
}

fn terrain(samples: usize, size: f32, height: impl Fn(usize, usize) -> f32) -> Shape {
    let heights = Vec::from_iter((0..samples * samples).map(|index| height(index % samples, index / samples)));
    let mut level = Description::new();
    level.add_shape(ShapeDescription::new("terrain", HeightField::new([size; 2], samples, heights)));
    pack_of(&level).shape("terrain").unwrap()
}

#[test]
fn a_slim_capsule_through_a_flat_floor_meets_only_its_plane_from_either_side() {
    let (floor, mut random, mut hits) = (terrain(17, 8.0, |_, _| 0.0), Random::new(5), Vec::new());
    let (radius, half_height) = (0.02, 0.6);
    for _ in 0..3000 {
        let (center, rotation) =
            (random.point(1.0) * Vec3::new(2.0, 0.5, 2.0), DQuat::from_scaled_axis(random.point(1.5).into()).as_quat());
        let capsule = Primitive::Capsule { radius, half_height };
        floor.overlap(&Overlap::new(&capsule, center).with_rotation(rotation), &mut hits);
        let depth = (rotation * Vec3::Y).y.abs() * half_height + radius - center.y.abs();
        let is_flat = hits.iter().all(|hit| hit.normal.y * center.y.signum() > 0.999);
        let deepest = hits.first().map_or(depth.min(0.0), |hit| hit.depth);
        assert!(is_flat && (deepest - depth).abs() < 1e-4, "{center}, {rotation}: {depth}, {hits:?}");
    }
}

#[test]
fn every_ridge_under_a_ball_is_reported_however_many_there_are() {
    // From inside, every spike of this bowl is a ridge of edges that are not real, and has a plane of its own.
    let spike = |x: usize, z: usize| Vec3::new(x as f32 - 10.0, 0.0, z as f32 - 10.0);
    let on_ball = |x, z| -(900.0 - spike(x, z).length_squared()).sqrt();
    let bowl = terrain(21, 20.0, |x, z| -on_ball(x, z) + if x % 2 == 1 && z % 2 == 1 { 0.0 } else { 2.0 });
    let mut hits = Vec::new();
    bowl.overlap(&Overlap::new(&Primitive::Sphere { radius: 30.01 }, Vec3::ZERO), &mut hits);
    let is_reported = |x, z| hits.iter().any(|hit| hit.point.with_y(0.0).distance(spike(x, z)) < 1e-3);
    assert!((1..20).step_by(2).all(|x| (1..20).step_by(2).all(|z| is_reported(x, z))), "{} hits", hits.len());
}

#[test]
fn a_wide_box_that_dips_into_ridges_is_pushed_up_and_not_through_them() {
    let (ground, mut random, mut hits) = (terrain(81, 8.0, |x, _| 0.03 * (x % 2) as f32), Random::new(6), Vec::new());
    for half_extents in [Vec3::new(2.0, 0.5, 2.0), Vec3::new(0.5, 0.05, 0.5)] {
        for _ in 0..20 {
            let center = random.point(1.0).with_y(half_extents.y + 0.02);
            ground.overlap(&Overlap::new(&Primitive::Box { half_extents }, center), &mut hits);
            assert!(hits[0].normal.y > 0.9 && hits[0].depth < 0.2, "{half_extents} at {center}: {:?}", hits[0]);
        }
    }
}
