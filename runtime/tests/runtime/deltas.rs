//! What deltas cost, and which are refused.

use hullpack::glam::Vec3;
use hullpack::replication::{Delta, DeltaError};
use hullpack::{BodyId, Motion, NewBody, Pack, Pose, Primitive, Transform, Velocity, World, WorldErrorKind};
use hullpack_cooker::{BodyDescription, Child, Description, ShapeDescription};

use crate::support::*;

/// Ten days into a game.
const LATE: u64 = 60 * 86_400 * 10;

fn apply(replica: &mut World, bytes: &[u8], pack: Option<&Pack>) -> Result<(), DeltaError> {
    replica.apply_delta(&Delta::new(bytes)?, pack)
}

/// The length of the delta for a change, once a replica has been found to follow it.
fn cost(server: &mut World, pack: Option<&Pack>, change: impl FnOnce(&mut World)) -> usize {
    let mut replica = World::new();
    server.record_tick(LATE);
    replica.restore(&server.snapshot(), pack).unwrap();
    change(server);
    server.record_tick(LATE + 1);
    let bytes = server.delta(LATE, LATE + 1).unwrap();
    apply(&mut replica, &bytes, pack).unwrap();
    assert_eq!(replica.state_hash(), server.state_hash());
    let shapes = |world: &World| Vec::from_iter(world.bodies().map(|body| body.state().shape.id()));
    assert_eq!(shapes(&replica), shapes(server));
    bytes.len()
}

#[test]
fn one_brick_of_a_thousand_takes_under_64_bytes() {
    let mut level = Description::new();
    let brick = level.add_shape(ShapeDescription::new("brick", Primitive::Box { half_extents: Vec3::splat(0.4) }));
    let at = |n: u32| Transform::from_translation([f64::from(n % 40), f64::from(n / 40), 0.0]);
    level.add_shape(ShapeDescription::new(
        "wall",
        Vec::from_iter((0..1000).map(|n| Child::new(n.to_string(), brick, at(n)))),
    ));
    let pack = pack_of(&level);

    for shape in [wall(1000), pack.shape("wall").unwrap()] {
        let mut server = World::new();
        (0..200).for_each(|_| _ = server.spawn(NewBody::new(cuboid(Vec3::ONE))).unwrap());
        let wall = server.spawn(NewBody::new(shape).named("The north wall")).unwrap();
        for brick in ["500", "998", "0"] {
            let bytes = cost(&mut server, Some(&pack), |server| knock_out(server, wall, brick));
            assert!(bytes < 64, "{bytes} bytes");
        }
    }
}

#[test]
fn a_level_and_a_mover_cost_what_the_manual_says() {
    let mut level = Description::new();
    let shape = level.add_shape(ShapeDescription::new("floor", floor(0.0)));
    for x in 0..1000 {
        level.add_body(BodyDescription::new(
            format!("Tile {x}"),
            shape,
            Transform::from_translation([x.into(), 0.0, 0.0]),
        ));
    }
    let (pack, mut server) = (pack_of(&level), World::new());
    let placed = cost(&mut server, Some(&pack), |server| _ = server.instantiate(&pack).unwrap());
    let spin = Velocity::new([1.0, 2.0, 3.0], [0.3, 0.2, 0.1]);
    server.spawn(NewBody::new(cuboid(Vec3::ONE)).with_motion(Motion::Kinematic).with_velocity(spin)).unwrap();
    let (idle, moved) = (cost(&mut server, Some(&pack), |_| ()), cost(&mut server, Some(&pack), |it| it.step(0.1)));
    assert!(placed < 5300 && idle < 36 && moved < idle + 60, "{placed}, {idle}, {moved}");
}

/// A server at tick 3 that has moved a body at each, and the deltas to ticks 1, 2 and 3, with a replica at tick 0.
fn three_ticks() -> (World, BodyId, [Vec<u8>; 3], World) {
    let (mut server, mut replica) = (World::new(), World::new());
    let body = server.spawn(NewBody::new(cuboid(Vec3::ONE))).unwrap();
    server.record_tick(0);
    replica.restore(&server.snapshot(), []).unwrap();
    let deltas = [1, 2, 3].map(|tick| {
        server.set_pose(body, Pose::at([tick as f32, 0.0, 0.0])).unwrap();
        server.record_tick(tick);
        server.delta(tick - 1, tick).unwrap()
    });
    (server, body, deltas, replica)
}

#[test]
fn a_missed_or_repeated_delta_is_named_and_a_longer_one_makes_up_for_it() {
    let (mut server, _, [first, _, third], mut replica) = three_ticks();
    apply(&mut replica, &first, None).unwrap();
    assert!(matches!(apply(&mut replica, &first, None), Err(DeltaError::Repeated { at: 1, to: 1, .. })));
    assert!(matches!(apply(&mut replica, &third, None), Err(DeltaError::Missed { at: 1, from: 2, .. })));
    apply(&mut replica, &server.delta(1, 3).unwrap(), None).unwrap();
    assert_eq!((replica.tick(), replica.state_hash()), (Some(3), server.state_hash()));

    server.record_tick(100);
    let Err(DeltaError::World(error)) = server.delta(3, 100) else { panic!("tick 3 should be too old") };
    assert_eq!(error.kind(), WorldErrorKind::UnknownTick);
}

#[test]
fn a_replica_that_was_changed_is_refused_until_it_rewinds() {
    let (_, body, [first, ..], mut replica) = three_ticks();
    let confirmed = replica.checkpoint().unwrap();
    replica.set_scale(body, [2.0; 3]).unwrap();
    assert!(matches!(apply(&mut replica, &first, None), Err(DeltaError::Diverged(0))));
    replica.rewind(&confirmed).unwrap();
    apply(&mut replica, &first, None).unwrap();
}

#[test]
fn every_flipped_bit_and_every_cut_is_refused() {
    let (_, _, [bytes, ..], mut replica) = three_ticks();
    let before = replica.snapshot();
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        for bad in [&damaged, &bytes[..bit / 8]] {
            assert!(matches!(apply(&mut replica, bad, None), Err(DeltaError::Damaged | DeltaError::NotADelta)));
        }
    }
    assert!(matches!(Delta::new(&vec![0; Delta::MAX_SIZE + 1]), Err(DeltaError::TooLong(_))));
    assert_eq!(replica.snapshot(), before);
}

#[test]
fn a_reload_waits_for_its_pack_and_then_lets_the_old_one_go() {
    let [old, new] = [1.0, 2.0].map(|height| pack_of(&floors(&[("kept", 0.0, 9.0), ("raised", height, 0.0)])));
    let (mut server, mut replica) = (World::new(), World::new());
    let level = server.instantiate(&old).unwrap();
    server.record_tick(0);
    replica.restore(&server.snapshot(), [&old]).unwrap();
    server.reload(level, &new).unwrap();
    server.record_tick(1);

    let bytes = server.delta(0, 1).unwrap();
    assert!(matches!(apply(&mut replica, &bytes, None), Err(DeltaError::MissingPack(id)) if id == new.id()));
    assert_eq!(height_at(&replica, 0.0, 0.0), Some(1.0));
    apply(&mut replica, &bytes, Some(&new)).unwrap();
    assert_eq!(height_at(&replica, 0.0, 0.0), Some(2.0));
    assert!(replica.bodies().all(|body| body.state().shape.is_same(&new.shape(body.name()).unwrap())));
}
