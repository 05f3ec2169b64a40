//! Opening packs, and what they hold.

use std::sync::Arc;

use hullpack::glam::Vec3;
use hullpack::payload::PlainGeometry;
use hullpack::{Pack, PackErrorKind, Ray, Registry, ShapeKind, Transform, World};
use hullpack_cooker::{BodyDescription, Child, Description, Fallback, ShapeDescription, TriangleMesh};

use crate::support::*;

#[test]
fn every_way_of_opening_gives_the_same_level_and_shapes_outlive_their_file() {
    let (folder, cooked) =
        (tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), cooker().cook(&one_of_each()).unwrap());
    let path = folder.path().join("niveau d'été.hpk");
    std::fs::write(&path, cooked.to_bytes()).unwrap();
    let misaligned = &[vec![0], cooked.to_bytes()].concat().leak()[1..];
    let packs =
        [Pack::open(&path, &trust()), Pack::open_copy(&path, &trust()), Pack::from_static(misaligned, &trust())];
    let shapes = packs.map(|pack| {
        let (pack, mut world) = (pack.unwrap(), World::new());
        world.instantiate(&pack).unwrap();
        assert_eq!((pack.id(), world.body_count(), height_at(&world, 10.0, 0.0)), (cooked.id(), 5, Some(2.0)));
        pack.shape("mesh").unwrap()
    });
    if cfg!(unix) {
        std::fs::remove_file(&path).unwrap();
    }
    for shape in shapes {
        assert_eq!(shape.cast_ray(&Ray::new([0.5, 3.0, 0.0], Vec3::NEG_Y)).map(|hit| hit.distance), Some(2.0));
    }
    assert!(Pack::open(folder.path(), &trust()).unwrap_err().to_string().contains("not a regular file"));
}

#[test]
fn the_memory_of_an_owner_is_read_in_place_and_let_go_with_the_last_shape() {
    struct Archive(Arc<Vec<u8>>, usize);
    impl AsRef<[u8]> for Archive {
        fn as_ref(&self) -> &[u8] {
            &self.0[self.1..]
        }
    }
    let bytes = cooker().cook(&one_of_each()).unwrap().to_bytes();
    for misalignment in [0, 4] {
        let mut memory = Vec::<u8>::with_capacity(bytes.len() + 128);
        let start = memory.as_ptr().addr().wrapping_neg() % 64 + misalignment;
        memory.extend(std::iter::repeat_n(&0, start).chain(&bytes));
        let memory = Arc::new(memory);
        let pack = Pack::from_owner(Archive(Arc::clone(&memory), start), &trust()).unwrap();
        assert_eq!(std::ptr::eq(pack.as_bytes(), &memory[start..]), misalignment == 0);

        let field = pack.shape("field").unwrap();
        drop(pack);
        assert_eq!(Arc::strong_count(&memory), if misalignment == 0 { 2 } else { 1 });
        let Some(PlainGeometry::HeightField { samples, heights, .. }) = field.plain_geometry() else { panic!() };
        assert_eq!((samples, &heights[..3]), ([3, 3], &[0.0, 1.0, 2.0][..]));
        drop(field);
        assert_eq!(Arc::strong_count(&memory), 1);
    }
}

#[test]
fn each_of_many_materials_stays_with_its_triangle() {
    let strip = (0..1000).flat_map(|x| [[x as f32, 0.0, 0.0], [x as f32, 0.0, 1.0], [x as f32 + 1.0, 0.0, 0.0]]);
    let mut mesh = TriangleMesh::new(strip, Vec::from_iter((0..1000).map(|x| [3 * x, 3 * x + 1, 3 * x + 2])));
    mesh.slots = (0..1000).map(|x| x * 7 % 300).collect();
    let mut level = Description::new();
    level.add_shape(
        (0..300).fold(ShapeDescription::new("strip", mesh), |shape, slot| shape.with_material(slot.to_string())),
    );
    let shape = pack_of(&level).shape("strip").unwrap();
    for x in 0..1000 {
        let hit = shape.cast_ray(&Ray::new([x as f32 + 0.2, 1.0, 0.2], Vec3::NEG_Y)).unwrap();
        let leaf = shape.resolve(hit.sub_shape).unwrap();
        assert_eq!((leaf.triangle, leaf.material.unwrap().name.parse()), (Some(x), Ok(x * 7 % 300)));
    }
}

#[test]
fn a_registry_shares_equal_geometry_across_packs_and_keeps_nothing_alive() {
    let registry = Registry::new();
    let shapes = [("one", 1.0), ("same", 1.0), ("other", 2.0)].map(|(name, height)| {
        let mut level = Description::new();
        level.add_shape(ShapeDescription::new(name, floor(height)).with_material(name));
        let pack = pack_of(&level);
        registry.share(&pack);
        pack.shape(name).unwrap()
    });
    assert!(shapes[0].artifact() == shapes[1].artifact() && shapes[0].id() != shapes[1].id());
    assert_eq!(registry.artifact_count(), 2);
    drop(shapes);
    assert_eq!(registry.artifact_count(), 0);
}

fn with_foreign_ramp(fallback: Option<Fallback>) -> Pack {
    let corners = [[0.0, 0.0, -1.0], [0.0, 0.0, 1.0], [2.0, 2.0, 0.0], [2.0, 0.0, 0.0]];
    let mut ramp =
        ShapeDescription::new("ramp", TriangleMesh::new(corners, [[0, 1, 2], [1, 3, 2]])).with_material("oak");
    ramp.fallback = fallback;
    let mut level = Description::new();
    let ramp = level.add_shape(ramp);
    let twice = [0.0, 5.0].map(|z| Child::new(format!("at {z}"), ramp, Transform::from_translation([0.0, 0.0, z])));
    let ramps = level.add_shape(ShapeDescription::new("ramps", twice.to_vec()));
    level.add_body(BodyDescription::new("ramps", ramps, Transform::IDENTITY));
    let cooked = cooker().with_foreign_payload("ramp", "elsewhere", 9, "console").cook(&level).unwrap();
    Pack::from_bytes(cooked.to_bytes(), &trust()).unwrap()
}

#[test]
fn a_shape_without_a_readable_payload_becomes_its_declared_fallback() {
    for (fallback, height) in [(Fallback::Hull, 1.0), (Fallback::Box, 2.0)] {
        let (pack, mut world) = (with_foreign_ramp(Some(fallback)), World::new());
        world.instantiate(&pack).unwrap();
        let ramp = pack.shape("ramp").unwrap();
        assert!(ramp.is_fallback() && ramp.kind() != ShapeKind::Mesh);
        let hit = world.cast_ray(&Ray::new([1.0, 4.0, 5.0], Vec3::NEG_Y), ALL).unwrap();
        let leaf = world.resolve(&hit).unwrap();
        assert!((hit.point.y - height).abs() < 1e-5, "{fallback:?}: {hit:?}");
        assert_eq!((leaf.part_name().as_deref(), leaf.material.unwrap().name.as_str()), (Some("at 5"), "oak"));
    }
}

#[test]
fn without_a_fallback_the_refusal_names_the_shape_and_its_payloads() {
    let error = with_foreign_ramp(None).shape("ramps").unwrap_err();
    assert!(matches!(error.kind(), PackErrorKind::NoPayload { .. }));
    assert!(error.to_string().contains("\"ramp\"") && error.to_string().contains("elsewhere 9 (console)"), "{error}");
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    let open = |required| {
        let cooked = cooker().with_section("navmesh", 3, required, b"from the future").cook(&one_of_each()).unwrap();
        Pack::from_bytes(cooked.to_bytes(), &trust())
    };
    open(false).unwrap().verify().unwrap();
    assert!(open(true).unwrap_err().to_string().contains("`navmesh` in version 3"));
}

#[test]
fn of_several_payloads_the_runtime_takes_the_one_that_it_reads() {
    let tags = [("jolt", 5, "x86-64"), ("portable", 9, "any"), ("portable", 2, "any"), ("physx", 1, "any")];
    let cooker = (tags.into_iter()).fold(cooker(), |cooker, (backend, version, platform)| {
        cooker.with_foreign_payload("floor", backend, version, platform)
    });
    let pack = Pack::from_bytes(cooker.cook(&floors(&[("floor", 1.5, 0.0)])).unwrap().to_bytes(), &trust()).unwrap();
    assert!(pack.as_bytes().windows(5).any(|bytes| bytes == b"physx") && !pack.shape("floor").unwrap().is_fallback());
    let mut world = hullpack::World::new();
    world.instantiate(&pack).unwrap();
    assert_eq!(height_at(&world, 0.5, 0.25), Some(1.5));
}
