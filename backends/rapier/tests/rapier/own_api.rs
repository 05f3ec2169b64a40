//! Where the shared scenarios meet Rapier's own API, and the controls which show that those scenarios bite.

use hullpack::Transform;
use hullpack::backend::Mismatch;
use hullpack::dynamics::Tuning;
use hullpack::glam::Vec3;
use hullpack_rapier::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};

use crate::fixtures::*;
use crate::simulation::dynamics::tunnelled;
use crate::simulation::joints::flap;
use crate::simulation::network::rolls_back_exactly;
use crate::simulation::seams::places;

#[test]
fn a_body_that_goes_nan_is_reported_once_and_a_commit_brings_it_back() {
    let mut world = simulation();
    let [sick, well] = [0.0, 5.0].map(|x| world.spawn(dynamic(ball(0.5)).at([x, 0.0, 0.0])).unwrap());
    world.step(TICK);
    let before = world.body(sick).unwrap().pose();
    world.backend_mut().rigid_body_mut(sick).unwrap().set_linvel(Vec3::NAN, true);
    let reports = [(); 3].map(|()| {
        world.step(TICK);
        world.step_report().lost.clone()
    });
    assert_eq!(reports.concat(), [sick]);
    assert!(world.body(sick).unwrap().pose() == before && position(&world, well).y < before.position.y);

    world.commit(world.candidate(sick).unwrap()).unwrap();
    world.step(TICK);
    assert!(world.step_report().lost.is_empty() && position(&world, sick).y < before.position.y);
}

#[test]
fn fast_boxes_tunnel_without_sweeps() {
    let mut world = simulation();
    world.backend_mut().physics_mut().integration_parameters.max_ccd_substeps = 0;
    assert!(tunnelled(world, flat_mesh(200.0, 100), &cuboid([0.1; 3]), 40) > 20, "the scenario does not bite");
}

#[test]
fn what_a_game_sets_through_rapier_lasts_until_the_body_is_given_a_tuning() {
    let mut world = simulation();
    let body = world.spawn(dynamic(ball(0.5)).with_mass(1.0)).unwrap();
    let own = world.backend_mut().rigid_body_mut(body).unwrap();
    own.set_gravity_scale(0.0, true);
    own.add_force(Vec3::X, true);
    world.set_scale(body, [2.0; 3]).unwrap();
    world.apply_force(body, Vec3::Z * 60.0, Vec3::ZERO).unwrap();
    run(&mut world, 60);
    assert!(world.body(body).unwrap().velocity().linear.distance(Vec3::new(1.0, 0.0, 1.0)) < 1e-3);
    assert_eq!(world.audit(), []);

    let mut change = world.candidate(body).unwrap();
    change.set_tuning(Tuning::new());
    world.commit(change).unwrap();
    world.backend_mut().rigid_body_mut(body).unwrap().set_linear_damping(1.0);
    assert_eq!(world.set_scale(body, [2.0; 3]).unwrap().repaired, Some(Mismatch::Tuning));
    run(&mut world, 60);
    assert_near(world.body(body).unwrap().velocity().linear.y, -9.81, 0.01);
}

#[test]
fn a_joint_that_is_changed_in_rapier_is_found_and_repaired() {
    let mut world = simulation();
    world.spawn_prefab(&flap(0.5), "flap", Transform::IDENTITY).unwrap();
    run(&mut world, 30);
    let joints = &mut world.backend_mut().physics_mut().impulse_joints;
    joints.iter_mut().for_each(|(_, joint)| joint.data.limits[5].min = -1.0);
    assert_eq!(Vec::from_iter(world.audit().iter().map(|drift| drift.mismatch)), [Mismatch::Joint; 2]);
    world.set_scale(world.find_body("post").unwrap(), [1.0; 3]).unwrap();
    assert_eq!(world.audit(), []);
}

#[test]
fn flush_tiles_bump_in_plain_rapier() {
    let mut physics = PhysicsWorld::new();
    for (at, ..) in places() {
        physics.insert_collider(
            ColliderBuilder::cuboid(1.0, 0.15, 1.0).translation(at - Vec3::Y * 0.15).friction(0.0),
            None,
        );
    }
    let slider = RigidBodyBuilder::dynamic().translation(Vec3::new(0.5, 0.1, -0.6)).linvel(Vec3::X * 5.0);
    let (body, _) = physics.insert(slider, ColliderBuilder::ball(0.1).friction(0.0));
    (0..1800).for_each(|_| physics.step());
    assert!(physics.bodies[body].linvel().x < 4.5);
}

#[test]
fn it_rolls_back_exactly_with_scenery_on_demand() {
    rolls_back_exactly(engine_for_rollback);
}
