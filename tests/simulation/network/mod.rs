//! Rollback, replication and the past, under random play on each backend.

mod director;

use std::collections::VecDeque;

use hullpack::backend::{Backend, QueryOnly};
use hullpack::glam::{Quat, Vec3};
use hullpack::past::PastHit;
use hullpack::replication::Delta;
use hullpack::{
    Body, BodyHit, BodyId, Character, CharacterId, Filter, Hit, Motion, Overlap, Primitive, Ray, Sweep, World,
};

use self::director::{PACKS, play_tick, spot, stage};
use crate::fixtures::*;

fn copy_of(world: &World<impl Backend>) -> World {
    let mut copy = World::new();
    copy.restore(&world.snapshot(), &*PACKS).unwrap();
    copy
}

/// One world plays straight on. Another keeps guessing wrong, going back and playing the same ticks.
pub(crate) fn rolls_back_exactly<B: Backend>(backend: fn() -> B) {
    let (mut straight, mut world, mut random) = (stage(backend()), stage(backend()), Random::new(1));
    for tick in 0..700 {
        if tick % 3 == 0 {
            let checkpoint = world.checkpoint().unwrap();
            (0..random.below(8)).for_each(|guess| play_tick(&mut world, 1 << 40 | tick << 3 | guess as u64, 3));
            world.rewind(&checkpoint).unwrap();
            assert_eq!((world.audit(), world.events()), (Vec::new(), straight.events()), "before tick {tick}");
        }
        play_tick(&mut straight, tick, 2);
        play_tick(&mut world, tick, 2);
        assert!(world.snapshot() == straight.snapshot(), "they part at tick {tick}");
        assert_eq!(world.events(), straight.events(), "at tick {tick}");
    }
}

#[test]
fn the_built_in_backend_rolls_back_exactly() {
    rolls_back_exactly(QueryOnly::default);
}

#[test]
fn a_simulation_rolls_back_exactly() {
    rolls_back_exactly(Engine::new);
}

/// What a game can read of a body, apart from the order of things in memory.
fn describe(body: &Body) -> String {
    let (state, parts) = (body.state(), body.state().shape.parts());
    let found = Vec::from_iter(parts.map(|part| state.shape.find_part(part.name())));
    let counts = (body.id(), body.generation(), body.geometry_generation(), body.level());
    let settings = (state.scale, &state.material, &state.tuning, state.motion, state.mass, state.layers());
    format!(
        "{counts:?} {} {:?} {:?} {settings:?} {} {found:?}",
        body.name(),
        body.pose(),
        body.velocity(),
        state.shape.id()
    )
}

/// Compares two worlds by other means than their state hashes.
fn assert_alike(a: &World<impl Backend>, b: &World<impl Backend>, random: &mut Random) {
    assert_eq!(Vec::from_iter(a.bodies().map(describe)), Vec::from_iter(b.bodies().map(describe)));
    assert!(a.joints().eq(b.joints()));
    assert_eq!(format!("{:?}", Vec::from_iter(a.vehicles())), format!("{:?}", Vec::from_iter(b.vehicles())));
    assert!(a.bodies().all(|body| a.rigid_character(body.id()).ok() == b.rigid_character(body.id()).ok()));
    assert!(a.characters().map(Character::state).eq(b.characters().map(Character::state)));
    for ((level, _), (other, _)) in a.levels().zip(b.levels()) {
        assert!(a.bodies_of(level).unwrap().map(Body::id).eq(b.bodies_of(other).unwrap().map(Body::id)));
    }
    let ray = Ray::new(spot(random), random.vector());
    assert_eq!(a.cast_ray(&ray, &Filter::new()), b.cast_ray(&ray, &Filter::new()));
    assert_eq!((a.audit(), b.audit()), (Vec::new(), Vec::new()));
}

#[test]
fn replicas_follow_ten_thousand_operations_with_rewinds() {
    let (mut server, mut random, mut checkpoints) = (stage(engine_for_rollback()), Random::new(2), VecDeque::new());
    server.record_tick(0);
    let (mut steady, mut lagging) = (copy_of(&server), simulation());
    lagging.restore(&server.snapshot(), &*PACKS).unwrap();
    for tick in 1..=2000 {
        checkpoints.push_back(server.checkpoint().unwrap());
        checkpoints.pop_front_if(|_| tick > 30);
        if random.below(12) == 0 {
            server.rewind(&checkpoints[random.below(checkpoints.len())]).unwrap();
        }
        play_tick(&mut server, tick, 5);
        server.record_tick(tick);

        steady.apply_delta(&Delta::new(&server.delta(tick - 1, tick).unwrap()).unwrap(), &*PACKS).unwrap();
        assert_eq!(steady.state_hash(), server.state_hash(), "at tick {tick}");
        if random.below(5) == 0 {
            let bytes = server.delta(lagging.tick().unwrap(), tick).unwrap();
            lagging.apply_delta(&Delta::new(&bytes).unwrap(), &*PACKS).unwrap();
            assert_eq!(lagging.state_hash(), server.state_hash(), "at tick {tick}");
            assert_eq!(copy_of(&server).state_hash(), server.state_hash(), "the sum has drifted by tick {tick}");
            assert_alike(&server, &steady, &mut random);
            assert_alike(&server, &lagging, &mut random);
        }
    }
}

#[test]
fn a_replica_predicts_what_its_server_does_to_characters() {
    let mut server = stage(QueryOnly::default());
    server.record_tick(0);
    let mut replica = copy_of(&server);
    for tick in 1..600 {
        play_tick(&mut server, tick, 2);
        server.record_tick(tick);
        replica.apply_delta(&Delta::new(&server.delta(tick - 1, tick).unwrap()).unwrap(), &*PACKS).unwrap();
        let ahead = [&mut server, &mut replica].map(|world| {
            let checkpoint = world.checkpoint().unwrap();
            for id in Vec::from_iter(world.characters().map(Character::id)) {
                (0..3).for_each(|_| _ = world.walk_character(id, [3.0, 0.0, 1.0], 0.0, TICK).unwrap());
            }
            let hash = world.state_hash();
            world.rewind(&checkpoint).map(|()| hash).unwrap()
        });
        assert_eq!(ahead[0], ahead[1], "at tick {tick}");
    }
}

/// Where a hit is, and on what. A character of `world` answers through its inner body.
fn outcome(world: &World, hit: &BodyHit) -> (Result<BodyId, CharacterId>, Hit) {
    (world.character_of(hit.body).map_or(Ok(hit.body), Err), hit.hit)
}

#[test]
fn the_past_answers_as_a_copy_that_was_made_then() {
    let (mut world, mut random, mut copies) = (stage(engine_for_rollback()), Random::new(3), VecDeque::new());
    let (mut checkpoint, mut character_hits) = (world.checkpoint().unwrap(), 0);
    world.set_history_length(20);
    for tick in 0..500 {
        play_tick(&mut world, tick, 2);
        // Now and then a tick is played over, with or without a rewind.
        let tick = if tick % 50 == 49 { tick - 3 } else { tick };
        world.record_tick(tick);
        let mut copy = copy_of(&world);
        for character in Vec::from_iter(copy.characters().cloned()) {
            for has_inner_body in [false, true] {
                copy.set_character_settings(character.id(), character.settings().with_inner_body(has_inner_body))
                    .unwrap();
            }
        }
        copies.retain(|&(other, _)| other < tick && other + 17 >= tick);
        copies.push_back((tick, copy));
        match random.below(20) {
            0 => checkpoint = world.checkpoint().unwrap(),
            1 => world.rewind(&checkpoint).unwrap(),
            2..8 => play_tick(&mut world, !tick, 3),
            _ => {}
        }

        for _ in 0..20 {
            let (then, copy) = &copies[random.below(copies.len())];
            let (past, from, way) = (world.at(*then).unwrap(), spot(&mut random), random.vector());
            let layers = copy.find_layer("debris").filter(|_| random.below(3) == 0);
            let filter = layers.map_or(Filter::new().with_triggers(), |layer| Filter::new().on_layers(layer));
            let label = |hit: PastHit| (hit.body().ok_or_else(|| hit.character().unwrap()), hit.hit);
            let by_owner = |mut hits: Vec<(Result<_, _>, Hit)>| {
                hits.sort_by_key(|(owner, hit)| (*owner, hit.sub_shape));
                hits
            };

            let (ray, mut hits, mut wanted) = (Ray::new(from, way), Vec::new(), Vec::new());
            past.cast_ray_all(&ray, &filter, &mut hits);
            copy.cast_ray_all(&ray, &filter, &mut wanted);
            character_hits += hits.iter().filter(|hit| hit.character().is_some()).count();
            assert_eq!(past.cast_ray(&ray, &filter).as_ref(), hits.first());
            assert_eq!(past.blocks_ray(&ray, &filter), !hits.is_empty());
            for hit in hits.iter().filter(|hit| hit.body().is_some()) {
                let twin =
                    wanted.iter().find(|it| Some(it.body) == hit.body() && it.sub_shape == hit.sub_shape).unwrap();
                assert_eq!(past.resolve(hit).unwrap().part_name(), copy.resolve(twin).unwrap().part_name());
            }
            for is_overlap in [false, true] {
                if is_overlap {
                    let overlap = Overlap::new(&Primitive::Sphere { radius: 1.0 }, from);
                    past.overlap(&overlap, &filter, &mut hits);
                    copy.overlap(&overlap, &filter, &mut wanted);
                }
                let wanted = by_owner(wanted.iter().map(|hit| outcome(copy, hit)).collect());
                assert_eq!(by_owner(hits.iter().copied().map(label).collect()), wanted, "{then} from {tick}");
            }
            let sweep = Sweep::new(&Primitive::Sphere { radius: 0.2 }, from, way, 9.0);
            let distance = copy.sweep(&sweep, &filter).map(|hit| hit.distance);
            assert_eq!(past.sweep(&sweep, &filter).map(|hit| hit.distance), distance);
        }
    }
    assert!(character_hits > 50, "{character_hits}");
}

#[test]
fn a_late_joiner_gets_every_pose_and_sleeper_and_then_simulates_nearly_alike() {
    let mut server = stage(Engine::new().with_gravity([0.0, -5.0, 0.0]));
    run(&mut server, 300);
    let tossed = dynamic(cuboid([0.3; 3])).at([9.0, 3.0, 9.0]).with_rotation(Quat::from_rotation_x(0.1));
    server.spawn(tossed).unwrap();
    run(&mut server, 30);

    let [mut first, mut second] = [(); 2].map(|()| simulation());
    for joiner in [&mut first, &mut second] {
        joiner.restore(&server.snapshot(), &*PACKS).unwrap();
        assert!(joiner.snapshot() == server.snapshot());
        assert_eq!((joiner.gravity(), joiner.audit()), (Some(Vec3::NEG_Y * 5.0), Vec::new()));
    }
    let sleepers = |world: &Simulation| world.bodies().filter(|it| world.is_asleep(it.id()).unwrap()).count();
    assert!(sleepers(&first) > 0 && sleepers(&first) == sleepers(&server));

    [&mut server, &mut first, &mut second].into_iter().for_each(|world| run(world, 120));
    assert_eq!(first.state_hash(), second.state_hash());
    for body in server.bodies().filter(|body| body.state().motion == Motion::Dynamic) {
        assert_near(position(&first, body.id()).distance(body.pose().position), 0.0, 0.01);
    }
}

#[test]
fn a_frozen_snapshot_keeps_its_gravity_and_its_sleepers() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/2-simulation.snapshot");
    let (mut world, saved) = (simulation(), std::fs::read(path).unwrap());
    world.restore(&saved, []).unwrap();
    assert!(world.snapshot() == saved);
    let asleep = ["Resting", "Falling"].map(|name| world.is_asleep(world.find_body(name).unwrap()).unwrap());
    assert_eq!((world.gravity(), asleep), (Some(Vec3::NEG_Y * 3.0), [true, false]));
}
