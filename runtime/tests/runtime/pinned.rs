//! Hashes that must be the same on every platform, compiler and SIMD level.
//!
//! One changes only when an answer or an algorithm is changed on purpose, and `CHANGELOG.md` then says so. If the pack's
//! changes, so must the `VERSION` of what cooked it, or caches would serve stale shapes. No input here comes from a sine.

use hullpack::glam::{Quat, Vec3};
use hullpack::{
    BodyHit, CharacterId, CharacterSettings, Digest, Motion, NewBody, Overlap, Pack, Primitive, Ray, Sweep, Transform,
    Velocity, World,
};
use hullpack_cooker::{
    BodyDescription, Description, Geometry, HeightField, MeshVersion, ShapeDescription, TriangleMesh,
};

use crate::support::*;

/// Unit quaternions with rational components.
const TURNS: [[f32; 4]; 4] = [[0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8], [0.2, 0.4, 0.4, 0.8], [0.36, 0.48, 0.8, 0.0]];

/// Rough ground, with a reduced hull, a decomposition and a height field on it, all mirrored and stretched.
fn level(version: MeshVersion) -> Pack {
    let (mut level, mut random) = (Description::new(), Random::new(1));
    let mut bumpy = |side: u32, step: f32, height: f32| {
        let at = |index: u32| (index as f32 - side as f32 / 2.0) * step;
        let vertices = (0..side * side).map(|index| [at(index % side), random.point(height).y, at(index / side)]);
        let cells = (0..side * (side - 1)).filter(|cell| cell % side < side - 1);
        let triangles = cells.flat_map(|a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]]);
        TriangleMesh::new(Vec::from_iter(vertices), Vec::from_iter(triangles))
    };
    let (ground, sheet) = (bumpy(48, 0.5, 0.08), Geometry::decomposed(bumpy(5, 0.5, 0.4)));
    let rock = Geometry::hull((0..600).map(|_| random.point(1.0).normalize() * 1.5));
    let field = HeightField::new([4.0; 2], 9, Vec::from_iter((0..81).map(|_| random.point(0.3).x)));
    for (index, geometry) in [ground.into(), rock, sheet, field.into()].into_iter().enumerate() {
        let shape = level.add_shape(ShapeDescription::new(index.to_string(), geometry));
        let place = Transform::from_translation([[0.0; 3], [5.0, 0.5, 3.0], [-5.0, 1.0, 4.0], [4.0, 1.0, -6.0]][index]);
        let place = place.with_rotation(Quat::from_array(TURNS[index]).as_dquat()).with_scale([-1.0, 1.0, 1.25]);
        level.add_body(BodyDescription::new(index.to_string(), shape, place));
    }
    Pack::from_bytes(cooker().with_mesh_version(version).cook(&level).unwrap().to_bytes(), &trust()).unwrap()
}

fn world(version: MeshVersion) -> World {
    let mut world = World::new();
    world.instantiate(&level(version)).unwrap();
    world
}

#[test]
fn a_cooked_pack() {
    let hash = |version| Digest::of(level(version).as_bytes()).to_string();
    assert_eq!(hash(MeshVersion::V1), "35d791fbd8e501c639f94e1074adfc69d62f9be4351ac81e727e6c861db8424d");
    assert_eq!(hash(MeshVersion::V2), "e9492fb20b8c64511b9f0e9bfc7f550e5cca3ad3a3ef44c1604b59e365673bd5");
}

#[test]
fn a_fit() {
    let (mut level, mut random) = (Description::new(), Random::new(4));
    let vertices = (0..25).map(|index| [(index % 5) as f32 / 2.0, random.point(0.2).y, (index / 5) as f32 / 2.0]);
    let triangles = (0..20).filter(|a| a % 5 < 4).flat_map(|a| [[a, a + 5, a + 1], [a + 1, a + 5, a + 6]]);
    let sheet = TriangleMesh::new(Vec::from_iter(vertices), Vec::from_iter(triangles));
    let shape = level.add_shape(ShapeDescription::new("sheet", Geometry::fitted(sheet)));
    level.add_body(BodyDescription::new("sheet", shape, Transform::IDENTITY));
    assert_eq!(
        Digest::of(pack_of(&level).as_bytes()).to_string(),
        "2ceef102227cb399cb0307f1ded38c2170c0b3fbd96945e7e3678de82b6740c0"
    );
}

#[test]
fn a_batch_of_queries() {
    for version in [MeshVersion::V1, MeshVersion::V2] {
        assert_eq!(answers(&world(version)), "bbf5793efc4fcc73e771f1b5de64dd2ec2593b46658a297d94a063ab615a66d0");
    }
}

fn answers(world: &World) -> String {
    let (mut random, mut found, mut hits) = (Random::new(2), Vec::<BodyHit>::new(), Vec::new());
    let probes = [
        Primitive::Sphere { radius: 0.4 },
        Primitive::Capsule { radius: 0.3, half_height: 0.6 },
        Primitive::Box { half_extents: Vec3::new(0.2, 0.3, 0.5) },
        Primitive::Cylinder { radius: 0.4, half_height: 0.2 },
    ];
    for _ in 0..2000 {
        let (origin, direction) = (random.point(1.0) * Vec3::new(9.0, 2.0, 9.0), random.point(1.0));
        let (probe, turn) = (random.pick(&probes), Quat::from_array(random.pick(&TURNS)));
        found.extend(world.cast_ray(&Ray::new(origin, direction), ALL));
        found.extend(world.sweep(&Sweep::new(&probe, origin, direction, 5.0).with_rotation(turn), ALL));
        found.extend(world.distance(origin, 3.0, ALL));
        world.overlap(&Overlap::new(&probe, origin).with_rotation(turn), ALL, &mut hits);
        found.append(&mut hits);
    }
    let words = |hit: &BodyHit| {
        let numbers = [hit.point.extend(hit.distance).to_array(), hit.normal.extend(hit.depth).to_array()];
        numbers.concat().into_iter().map(f32::to_bits).chain([hit.body.index() as u32, hit.sub_shape.to_bits()])
    };
    assert!(found.len() > 5000);
    Digest::of(&Vec::from_iter(found.iter().flat_map(words).flat_map(u32::to_le_bytes))).to_string()
}

#[test]
fn six_hundred_ticks_of_characters_on_turning_platforms() {
    let (mut world, mut random) = (world(MeshVersion::V1), Random::new(3));
    for (x, spin) in [(-4.0, [0.0, 0.7, 0.0]), (4.0, [0.02, -1.3, 0.01])] {
        let platform = NewBody::new(cuboid([3.0, 0.25, 3.0])).with_motion(Motion::Kinematic).at([x, 4.0, 0.0]);
        world.spawn(platform.with_velocity(Velocity::new([0.05, 0.0, 0.1], spin))).unwrap();
    }
    for id in 0..12 {
        let mut settings = CharacterSettings::default();
        (settings.up, settings.inner_body) = (Vec3::Y + random.point(0.1), id % 3 == 0);
        world.add_character(CharacterId(id), settings, [id as f32 - 5.5, 4.5, random.point(1.0).z]).unwrap();
    }
    let mut ticks_ridden = 0;
    for tick in 0..600 {
        world.step(1.0 / 60.0);
        for id in 0..12 {
            let (wish, jump) = (random.point(3.0), if tick % 150 == id { 4.0 } else { 0.0 });
            let walker = world.walk_character(CharacterId(id), wish, jump, 1.0 / 60.0).unwrap();
            ticks_ridden += usize::from(walker.ground().is_some_and(|ground| ground.velocity != Vec3::ZERO));
        }
    }
    assert!(ticks_ridden > 2000);
    assert_eq!(
        Digest::of(&world.snapshot()).to_string(),
        "e81d80d6f97e6d4613c85992749f90185499f6f44451e730ee5dcdaedd7b8e4a"
    );
}
