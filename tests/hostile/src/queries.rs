//! What a game does with whatever was accepted.

use std::hint::black_box;

use hullpack::glam::{DQuat, DVec3, Quat, Vec3};
use hullpack::{Filter, Motion, Overlap, Pack, Primitive, Ray, Shape, Sweep, Transform, Velocity, World, WorldError};

/// The seeds have fewer bodies than this.
const BODIES_ASKED: usize = 24;
const PROBES: [Primitive; 4] = [
    Primitive::Sphere { radius: 0.7 },
    Primitive::Box { half_extents: Vec3::new(0.4, 0.7, 0.5) },
    Primitive::Capsule { radius: 0.3, half_height: 0.6 },
    Primitive::Cylinder { radius: 0.5, half_height: 0.4 },
];

/// Spawns each prefab, turned and mirrored.
pub(crate) fn spawn_prefabs(world: &mut World, pack: &Pack) -> Result<(), WorldError> {
    let frame = Transform::IDENTITY.with_rotation(DQuat::from_xyzw(0.1, 0.7, 0.1, 0.7)).with_scale([-1.0, 1.0, 1.0]);
    pack.prefabs().try_for_each(|prefab| world.spawn_prefab(pack, prefab.name(), frame).map(drop))
}

/// Aims every sort of query at each body, and reads all markers and properties. Every hit must resolve.
pub(crate) fn ask_around(world: &World) {
    let (all, mut hits, mut found) = (&Filter::new().with_triggers(), Vec::new(), Vec::new());
    let (approach, turn) = (Vec3::new(0.6, -3.0, 0.4), Quat::from_xyzw(0.1, 0.7, 0.1, 0.7));
    for (body, probe) in world.bodies().take(BODIES_ASKED).zip(PROBES.iter().cycle()) {
        let spot = body.pose().position + Vec3::new(0.1, 0.2, 0.15);
        let ray = Ray::new(spot - approach, approach);
        black_box((world.blocks_ray(&ray, all), world.support_point(body.id(), approach).unwrap()));
        hits.extend(world.cast_ray(&ray, all));
        hits.extend(world.sweep(&Sweep::new(probe, spot - approach, approach, 6.0).with_rotation(turn), all));
        hits.extend(world.distance(spot, 5.0, all));
        world.cast_ray_all(&ray, all, &mut found);
        hits.append(&mut found);
        world.overlap(&Overlap::new(probe, spot).with_margin(0.1), all, &mut found);
        hits.append(&mut found);
        world.bodies_at(spot, all, &mut found);
        hits.append(&mut found);
    }
    for hit in &hits {
        black_box(world.resolve(hit).unwrap().part_name());
    }
    let markers = world.levels().flat_map(|(level, _)| world.markers_of(level).into_iter().flatten());
    let of_bodies = world.bodies().flat_map(|body| world.properties_of(body.id()));
    for properties in markers.map(|marker| marker.properties).chain(of_bodies) {
        properties.iter().for_each(|(key, value)| assert_eq!(properties.get(key), Some(value)));
    }
}

/// Reads the geometry back, as a physics backend or an exporter does.
pub(crate) fn read_shape(shape: &Shape) {
    black_box((shape.id(), shape.mass_properties(), shape.inner_radius()));
    shape.triangles_in(shape.bounds(), |triangle| _ = black_box(shape.triangle_material(triangle.index)));
    shape.parts_in(shape.bounds(), |_, part| _ = black_box(part.name()));
}

/// Holds the joints and the dynamics that can be read to what the pack promises of them.
pub(crate) fn read_dynamics(pack: &Pack) {
    let prefabs = pack.prefabs().map(|prefab| (prefab.placements(), prefab.joints()));
    for (bodies, joints) in prefabs.chain([(pack.placements(), pack.joints())]) {
        let (Ok(bodies), joints) = (bodies, joints.unwrap_or_default()) else { continue };
        for body in &bodies {
            let Velocity { linear, angular } = body.velocity();
            assert!(linear.is_finite() && angular.is_finite());
            assert!(body.motion != Motion::Static || body.velocity() == Velocity::ZERO);
            assert_eq!(body.tuning().unwrap_or_default().check(), Ok(()));
            assert!(body.part_layers().map(|(part, _)| part).is_sorted_by(|a, b| a < b));
            assert!(body.part_layers().all(|(part, _)| body.shape.find_part(part).is_some()));
        }
        assert!(joints.is_sorted_by(|a, b| a.name < b.name));
        for joint in joints {
            assert!(joint.bodies[0] != joint.bodies[1] && joint.bodies.iter().flatten().all(|&at| at < bodies.len()));
            assert!(
                joint
                    .frames
                    .iter()
                    .all(|it| it.translation.is_finite() && it.rotation.is_normalized() && it.scale == DVec3::ONE)
            );
            assert_eq!(joint.constraint.check(), Ok(()));
        }
    }
}
