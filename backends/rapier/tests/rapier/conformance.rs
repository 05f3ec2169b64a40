//! The commit protocol, by the suite that any backend can run.

use hullpack::Ray;
use hullpack::backend::QueryOnly;
use hullpack::backend::conformance::Suite;
use hullpack_rapier::Rapier;
use hullpack_rapier::rapier3d::prelude::{QueryFilter, Ray as RapierRay};

use crate::fixtures::*;

/// Through Rapier's broad phase, which must agree with asking every collider.
fn cast_ray(rapier: &Rapier, ray: &Ray) -> Option<f32> {
    let (physics, ray) = (rapier.physics(), RapierRay::new(ray.origin(), ray.direction()));
    let hit = physics.cast_ray(&ray, 100.0, true, QueryFilter::new()).map(|(_, distance)| distance);
    let by_collider =
        physics.all_colliders().filter_map(|(_, it)| it.shape().cast_ray(it.position(), &ray, 100.0, true));
    assert_eq!(by_collider.reduce(f32::min), hit);
    hit
}

#[test]
fn the_built_in_backend_conforms() {
    Suite::new(QueryOnly::default, |_, _| None).run();
}

#[test]
fn rapier_conforms() {
    Suite::new(Rapier::new, cast_ray).run();
}

#[test]
fn rapier_simulates_as_it_should_with_scenery_on_demand() {
    // The other tests look for static bodies with Rapier's own rays.
    Suite::new(engine_for_rollback, cast_ray).run_capabilities();
}

#[test]
#[should_panic = "lane 0 ends at"]
fn the_suite_fails_a_backend_whose_real_shapes_are_elsewhere() {
    Suite::new(Rapier::new, |rapier, ray| Some(cast_ray(rapier, ray)? + 0.01)).run();
}
