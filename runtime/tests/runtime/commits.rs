//! Generations, batches, queues and the feed. What a failing backend does to them is in the conformance suite.

use hullpack::glam::{Quat, Vec3};
use hullpack::*;

use crate::support::*;

fn cube_world() -> (World, BodyId) {
    let mut world = World::new();
    let cube = world.spawn(NewBody::new(cuboid([1.0; 3])).named("cube")).unwrap();
    (world, cube)
}

#[test]
fn only_a_new_shape_advances_the_geometry_generation_and_a_move_advances_nothing() {
    let (mut world, cube) = cube_world();
    let hit = world.cast_ray(&Ray::new([0.0, 5.0, 0.0], Vec3::NEG_Y), ALL).unwrap();
    world.set_pose(cube, Pose::at([0.0, 1.0, 0.0])).unwrap();
    let scaled = world.set_scale(cube, [1.0, -3.0, 1.0]).unwrap();
    assert_eq!((scaled.generation, scaled.geometry_generation, scaled.applied), (1, 0, Applied::Patched));
    assert!(world.resolve(&hit).is_ok() && height_at(&world, 0.0, 0.0) == Some(4.0));

    let mut candidate = world.candidate(cube).unwrap();
    candidate.set_shape(cuboid([2.0; 3]));
    assert_eq!(world.commit(candidate).unwrap().geometry_generation, 1);
    assert!(matches!(world.resolve(&hit), Err(WorldError::StaleSubShape(_))));

    let mut same_again = world.candidate(cube).unwrap();
    same_again.set_shape(cuboid([2.0; 3]));
    assert_eq!(world.commit(same_again).unwrap().geometry_generation, 1);
}

#[test]
fn one_bad_member_fails_a_whole_batch_and_names_its_body() {
    let (mut world, cube) = cube_world();
    let doomed = world.spawn(NewBody::new(cuboid([1.0; 3])).at([5.0, 0.0, 0.0])).unwrap();
    world.record_feed(true);
    let mut taller = world.candidate(cube).unwrap();
    taller.set_scale([1.0, 2.0, 1.0]);
    let mut batch = Batch::from(taller);
    batch.remove(doomed);
    let floor = pack_of(&one_of_each()).shape("mesh").unwrap();
    let error =
        world.commit_batch(batch.clone().spawn(NewBody::new(floor).named("raft").with_motion(Motion::Dynamic)).clone());
    assert!(error.unwrap_err().to_string().contains("\"raft\": a dynamic body cannot hold a mesh"));
    assert!(matches!(world.commit_batch(batch.clone().remove(cube).clone()), Err(WorldError::RepeatedInBatch(_))));
    assert_eq!((height_at(&world, 0.0, 0.0), world.body_count(), world.drain_feed().count()), (Some(1.0), 2, 0));

    world.commit_batch(batch).unwrap();
    let feed: Vec<_> = world.drain_feed().collect();
    assert!(feed[0].batch == feed[1].batch && feed[0].body.state().scale.y == 2.0 && feed[1].change == Change::Removed);
    assert_eq!((height_at(&world, 0.0, 0.0), height_at(&world, 5.0, 0.0)), (Some(2.0), None));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it needs threads")]
fn queued_candidates_have_the_same_winner_however_they_arrive() {
    let winner = |heights: [f32; 4], key: fn(f32) -> u64| {
        let ((mut world, cube), queue) = (cube_world(), CommitQueue::new());
        for height in heights {
            let (mut candidate, queue) = (world.candidate(cube).unwrap(), queue.clone());
            let prepare = move || queue.push(key(height), candidate.set_scale([1.0, height, 1.0]).clone());
            std::thread::spawn(prepare).join().unwrap();
        }
        assert_eq!(world.commit_queue(&queue).iter().filter(|(_, result)| result.is_ok()).count(), 1);
        height_at(&world, 0.0, 0.0).unwrap()
    };
    assert_eq!(winner([2.0, 5.0, 4.0, 3.0], |height| 10 - height as u64), 5.0);
    assert_eq!(winner([2.0, 5.0, 4.0, 3.0], |_| 0), winner([4.0, 3.0, 2.0, 5.0], |_| 0));
}

#[test]
fn filters_choose_by_layer_body_predicate_and_trigger() {
    let (mut world, cube) = cube_world();
    let glass = world.define_layer(&Layer::new("glass").with_filter(LayerFilter::Only(vec!["glass".into()]))).unwrap();
    let pane = world.spawn(NewBody::new(cuboid([1.0; 3])).at([0.0, 3.0, 0.0]).on_layer(glass)).unwrap();
    let zone = world.spawn(NewBody::new(cuboid([1.0; 3])).at([0.0, 6.0, 0.0]).trigger()).unwrap();
    let first =
        |filter: Filter<'_>| world.cast_ray(&Ray::new([0.0, 9.0, 0.0], Vec3::NEG_Y), &filter).map(|hit| hit.body);
    assert_eq!(first(Filter::new()), Some(pane));
    assert_eq!(first(Filter::new().with_triggers()), Some(zone));
    assert_eq!(first(Filter::new().only_triggers()), Some(zone));
    assert_eq!(first(Filter::new().only_triggers().excluding(&[zone])), None);
    assert_eq!(first(Filter::new().excluding(&[pane])), Some(cube));
    assert_eq!(first(Filter::new().on_layers(world.layers_colliding_with(LayerId::DEFAULT))), Some(cube));
    assert_eq!(first(Filter::new().matching(&|body| body.name() == "cube")), Some(cube));
    assert_eq!(first(Filter::new().on_layers(LayerMask::NONE)), None);

    let defined = (0..40).map(|index| world.define_layer(&Layer::new(index.to_string()))).take_while(Result::is_ok);
    assert_eq!(defined.count(), 30);
}

#[test]
fn the_built_in_backend_coasts_about_the_centre_of_mass_and_refuses_forces() {
    let mut world = World::new();
    let lopsided = cuboid([1.0; 3]).transformed(Transform::from_translation([3.0, 0.0, 0.0])).unwrap();
    let velocity = Velocity::new([0.0, 2.0, 0.0], [0.0, std::f32::consts::PI, 0.0]);
    let body = world.spawn(NewBody::new(lopsided).with_motion(Motion::Dynamic).with_velocity(velocity)).unwrap();
    (0..60).for_each(|_| world.step(1.0 / 60.0));
    let pose = world.body(body).unwrap().pose();
    assert!(pose.position.abs_diff_eq(Vec3::new(6.0, 2.0, 0.0), 1e-3), "{pose:?}");
    assert!(pose.rotation.abs_diff_eq(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), 1e-4));
    assert!((height_at(&world, 3.0, 0.0).unwrap() - 3.0).abs() < 1e-3);
    assert!(matches!(world.apply_impulse(body, Vec3::Y, Vec3::ZERO), Err(WorldError::Backend(_))));
}

#[test]
fn a_replica_that_applies_the_feed_has_the_same_body() {
    let ((mut world, cube), (mut replica, _)) = (cube_world(), cube_world());
    world.record_feed(true);
    let mut candidate = world.candidate(cube).unwrap();
    candidate.set_material(Some(Material::new("ice"))).set_motion(Motion::Kinematic).set_walkable(false);
    world.commit(candidate).unwrap();
    world.set_scale(cube, [0.0; 3]).unwrap_err();
    world.set_scale(cube, [-1.0, 3.0, 1.0]).unwrap();
    for entry in world.drain_feed() {
        let mut candidate = replica.candidate(entry.body.id()).unwrap();
        candidate.set_state(entry.body.state().clone());
        assert_eq!(replica.commit(candidate).unwrap().generation, entry.body.generation());
    }
    assert!(replica.snapshot() == world.snapshot());
    let hit = replica.cast_ray(&Ray::new([0.0, 9.0, 0.0], Vec3::NEG_Y), ALL).unwrap();
    assert_eq!(replica.resolve(&hit).unwrap().material.unwrap().name, "ice");
    let state = replica.body(cube).unwrap().state();
    assert_eq!((hit.point.y, state.motion, state.walkable), (3.0, Motion::Kinematic, false));
}

#[test]
fn a_coasting_body_that_leaves_the_world_is_reported_once_and_stops() {
    let mut world = World::new();
    let rocket = NewBody::new(cuboid([1.0; 3])).with_motion(hullpack::Motion::Kinematic);
    let rocket = world.spawn(rocket.with_velocity(hullpack::Velocity::new([1.5e7, 0.0, 0.0], [0.0; 3]))).unwrap();
    let lost = [(); 3].map(|()| {
        world.step(1.0);
        world.step_report().lost.clone()
    });
    assert_eq!(lost, [vec![], vec![rocket], vec![]]);
    assert_eq!((world.body(rocket).unwrap().pose().position.x, world.audit()), (1.5e7, vec![]));
}
