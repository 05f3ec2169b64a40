//! Queries allocate nothing, and run from many threads.

use hullpack::glam::Vec3;
use hullpack::{Overlap, Primitive, Ray, Sweep, World};

use crate::support::*;

#[test]
fn queries_run_on_many_threads_and_allocate_nothing() {
    let mut world = World::new();
    world.instantiate(&pack_of(&one_of_each())).unwrap();
    let probes = [
        Primitive::Sphere { radius: 0.5 },
        Primitive::Capsule { radius: 0.3, half_height: 0.6 },
        Primitive::Box { half_extents: Vec3::splat(0.5) },
        Primitive::Cylinder { radius: 0.5, half_height: 0.5 },
    ];
    let ask = || {
        let (mut hits, mut found) = (Vec::with_capacity(64), 0);
        let allocations = allocation_counter::measure(|| {
            for (x, probe) in
                [0.0, 10.0, 20.0, 30.0, 40.0].into_iter().flat_map(|x| probes.iter().map(move |probe| (x, probe)))
            {
                let above = Vec3::new(x, 8.0, -0.1);
                let ray = world.cast_ray(&Ray::new(above, Vec3::NEG_Y), ALL).unwrap();
                let sweep =
                    world.sweep(&Sweep::new(probe, above, Vec3::NEG_Y, 10.0).ignoring_separating(), ALL).unwrap();
                world.overlap(&Overlap::new(probe, ray.point), ALL, &mut hits);
                let is_found = world.resolve(&sweep).is_ok() && world.distance(above, 10.0, ALL).is_some();
                found += usize::from(is_found && !hits.is_empty());
            }
        });
        (found, allocations.count_total)
    };
    if cfg!(target_family = "wasm") {
        return assert_eq!(ask(), (20, 0));
    }
    std::thread::scope(|scope| {
        for thread in [(); 4].map(|()| scope.spawn(ask)) {
            assert_eq!(thread.join().unwrap(), (20, 0));
        }
    });
}
