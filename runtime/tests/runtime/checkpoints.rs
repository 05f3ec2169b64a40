//! Checkpoints and the state hash. The tests of `hullpack-rapier` put both under random play on each backend.

use hullpack::glam::Vec3;
use hullpack::{Change, CharacterId, CharacterSettings, Layer, Motion, NewBody, Pose, Velocity, World, WorldErrorKind};

use crate::support::*;

fn drifting() -> NewBody {
    NewBody::new(cuboid(Vec3::ONE)).with_motion(Motion::Kinematic).with_velocity(Velocity::new(Vec3::X, Vec3::ZERO))
}

#[test]
fn any_checkpoint_can_be_reached_from_any_other() {
    let mut world = World::new();
    let body = world.spawn(drifting()).unwrap();
    let checkpoints = [(); 4].map(|()| (world.checkpoint().unwrap(), world.step(1.0)).0);
    for second in [2_u8, 0, 3, 3, 1] {
        world.rewind(&checkpoints[usize::from(second)]).unwrap();
        assert_eq!(world.body(body).unwrap().pose().position.x, f32::from(second));
    }
    assert_eq!(World::new().rewind(&checkpoints[0]).unwrap_err().kind(), WorldErrorKind::ForeignCheckpoint);
}

#[test]
fn a_checkpoint_outlasts_a_restore_and_a_reload() {
    let (mut world, [old, new]) = (World::new(), [1.0, 2.0].map(|height| pack_of(&floors(&[("a", height, 0.0)]))));
    let level = world.instantiate(&old).unwrap();
    let (checkpoint, saved) = (world.checkpoint().unwrap(), world.snapshot());
    world.reload(level, &new).unwrap();
    world.restore(&World::with_origin([9.0; 3]).snapshot(), []).unwrap();
    world.rewind(&checkpoint).unwrap();
    assert_eq!((world.snapshot(), height_at(&world, 0.0, 0.0)), (saved, Some(1.0)));
}

#[test]
fn the_feed_tells_what_a_rewind_undid() {
    let mut world = World::new();
    let [wall, removed, _] = [NewBody::new(wall(100)), drifting(), drifting()].map(|it| world.spawn(it).unwrap());
    let checkpoint = world.checkpoint().unwrap();
    knock_out(&mut world, wall, "7");
    let spawned = world.spawn(drifting()).unwrap();
    world.remove(removed).unwrap();
    world.step(1.0);

    world.record_feed(true);
    world.rewind(&checkpoint).unwrap();
    let feed = Vec::from_iter(world.drain_feed().map(|entry| (entry.body.id(), entry.change)));
    assert!(
        matches!(&feed[0], (id, Change::Changed { edited_parts: Some(parts), .. }) if *id == wall && parts == &[7, 99])
    );
    assert_eq!(feed[1..], [(removed, Change::Spawned), (spawned, Change::Removed)]);
}

#[test]
fn what_a_checkpoint_costs_follows_neither_the_size_of_the_world_nor_its_own_age() {
    let cost = |statics: usize, ticks: usize| {
        let mut world = World::new();
        (0..statics).for_each(|_| _ = world.spawn(NewBody::new(cuboid(Vec3::ONE))).unwrap());
        world.spawn(drifting().at([0.0, 50.0, 0.0])).unwrap();
        world.state_hash();
        let mut oldest = None;
        let memory = allocation_counter::measure(|| {
            oldest = world.checkpoint().ok();
            for _ in 0..ticks {
                let recent = world.checkpoint().unwrap();
                world.step(1e-3);
                world.rewind(&recent).unwrap();
                world.step(1e-3);
                world.state_hash();
            }
        });
        (memory.bytes_total, memory.bytes_current)
    };
    let (small, large, old) = (cost(20, 50), cost(5000, 50), cost(20, 2000));
    assert!(large.0 <= small.0 * 2 && old.1 <= small.1 * 2, "{small:?}, {large:?}, {old:?}");
}

#[test]
fn every_change_changes_the_hash_and_the_way_to_a_state_does_not() {
    let (mut world, me) = (World::new(), CharacterId(1));
    let [wall, lift] = [NewBody::new(wall(50)), drifting()].map(|body| world.spawn(body).unwrap());
    let changes: [&dyn Fn(&mut World); 8] = [
        &|world| knock_out(world, wall, "3"),
        &|world| world.set_pose(lift, Pose::at([0.0, f32::MIN_POSITIVE, 0.0])).unwrap(),
        &|world| world.step(0.1),
        &|world| _ = world.define_layer(&Layer::new("ghosts")).unwrap(),
        &|world| world.add_character(me, CharacterSettings::default(), [0.0, 9.0, 0.0]).unwrap(),
        &|world| _ = world.walk_character(me, Vec3::ZERO, 0.0, 0.1).unwrap(),
        &|world| _ = world.instantiate(&pack_of(&floors(&[]))).unwrap(),
        &|world| world.spawn(drifting()).and_then(|id| world.remove(id)).unwrap(),
    ];
    let (mut seen, pack) = (vec![world.state_hash()], pack_of(&floors(&[])));
    for change in changes {
        change(&mut world);
        let (hash, mut copy) = (world.state_hash(), World::new());
        copy.restore(&world.snapshot(), [&pack]).unwrap();
        assert!(!seen.contains(&hash) && copy.state_hash() == hash, "after change {}", seen.len());
        seen.push(hash);
    }
}
