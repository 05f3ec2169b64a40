//! A thousand hot reloads leak nothing. It has a process to itself, because it counts all that the process holds.
#![cfg(target_os = "linux")]

use std::alloc::System;
use std::fs;
use std::time::Duration;

use hullpack::backend::{Backend, QueryOnly};
use hullpack::glam::Vec3;
use hullpack::{Filter, Material, Motion, NewBody, PackWatcher, Primitive, Ray, Shape, Transform, Trust, World};
use hullpack_cooker::{BodyDescription, Cooker, Description, ShapeDescription, SigningKey, TriangleMesh};
use hullpack_rapier::Rapier;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const FLOORS: usize = 40;

/// Floors 10 m apart along X, each with a mesh of its own, and a prop that has no body.
fn level(heights: &[f32]) -> Description {
    let mut level = Description::new();
    let mut add = |name: &str, height: f32| {
        let corners = [[-2.0, -2.0], [-2.0, 2.0], [2.0, 2.0], [2.0, -2.0]].map(|[x, z]| [x, height, z]);
        level.add_shape(ShapeDescription::new(name, TriangleMesh::new(corners, [[0, 1, 2], [2, 3, 0]])))
    };
    add("prop", -5.0);
    let shapes: Vec<_> = heights.iter().enumerate().map(|(index, &height)| add(&index.to_string(), height)).collect();
    for (index, shape) in shapes.into_iter().enumerate() {
        let place = Transform::from_translation([10.0 * index as f64, 0.0, 0.0]);
        level.add_body(BodyDescription::new(index.to_string(), shape, place));
    }
    level
}

/// Bodies at X = -10, -20 and -30 that hold a shape as it is, with another material, and deep in a compound.
fn spawn_props(world: &mut World<impl Backend>, prop: Shape) {
    let painted = prop.with_material(Material::new("paint")).unwrap();
    let nested = painted.transformed(Transform::IDENTITY).unwrap().transformed(Transform::IDENTITY).unwrap();
    for (shape, x) in [(prop, -10.0), (painted, -20.0), (nested, -30.0)] {
        world.spawn(NewBody::new(shape).at([x, 0.0, 0.0])).unwrap();
    }
}

/// The process's mappings, live allocations and live bytes.
fn holdings() -> [usize; 3] {
    let mappings = fs::read_to_string("/proc/self/maps").unwrap().lines().count();
    let heap = HEAP.stats();
    [mappings, heap.allocations - heap.deallocations, heap.bytes_allocated - heap.bytes_deallocated]
}

fn reload_a_thousand_times(backend: impl Backend) {
    let (folder, cooker) = (tempfile::tempdir().unwrap(), Cooker::new(SigningKey::from_seed([7; 32])));
    let path = folder.path().join("level.hpk");
    let publish = |heights: &[f32]| _ = cooker.cook(&level(heights)).unwrap().publish(&path).unwrap();
    let mut heights: [f32; FLOORS] = std::array::from_fn(|index| -(index as f32) / 64.0);
    publish(&heights);

    let (first, mut watcher) = PackWatcher::open(&path, &Trust::any_signer()).unwrap();
    let mut world = World::with_backend(backend, [0.0; 3]);
    let level = world.instantiate(&first).unwrap();
    spawn_props(&mut world, first.shape("prop").unwrap());
    let ball = Shape::primitive(Primitive::Sphere { radius: 0.5 }).unwrap();
    world.spawn(NewBody::new(ball).with_motion(Motion::Dynamic).at([1.5, 0.5, 1.5])).unwrap();
    drop(first);

    let mut reload = |round: usize| {
        heights[round % FLOORS] = (round + 1) as f32 / 4096.0;
        publish(&heights);
        let pack = watcher.wait(Duration::from_secs(60)).unwrap().unwrap();
        assert_eq!(world.reload(level, &pack).unwrap().commits.len(), 1);
        world.step(1.0 / 60.0);
    };
    // Tables and thread pools reach their working size first.
    (0..200).for_each(&mut reload);
    let before = holdings();
    (200..1200).for_each(&mut reload);
    let after = holdings();
    // Sets that are swept now and then hold a little more or less. A leak of one item a reload would be a thousand.
    let slack = [2, 2 * FLOORS, 32_000];
    assert!((0..3).all(|kind| after[kind] <= before[kind] + slack[kind]), "{before:?} grew to {after:?}");
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    assert_eq!(maps.matches(path.to_str().unwrap()).count(), 1, "{maps}");

    let height = |x| world.cast_ray(&Ray::new([x, 9.0, 0.0], Vec3::NEG_Y), &Filter::new()).unwrap().point.y;
    assert_eq!([10.0, -10.0, -20.0, -30.0].map(height), [heights[1], -5.0, -5.0, -5.0]);
    assert_eq!(world.audit(), []);
}

#[test]
fn memory_and_mappings_do_not_grow_on_either_backend() {
    reload_a_thousand_times(QueryOnly::default());
    reload_a_thousand_times(Rapier::new());
}
