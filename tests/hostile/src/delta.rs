//! The reader of deltas, facing a sender who gets the checksum right and nothing else.

use std::sync::LazyLock;

use hullpack::joint::{Anchor, Constraint, NewJoint};
use hullpack::replication::Delta;
use hullpack::vehicle::{VehicleSettings, Wheel};
use hullpack::{
    CharacterId, CharacterSettings, Digest, Layer, Motion, NewBody, Pack, Part, Pose, Primitive,
    RigidCharacterSettings, Shape, Transform, World, WorldError,
};

use crate::snapshot::{PACKS, play};
use crate::{Rng, Target, mutate, queries};

/// Deltas, all from one tick of one world. Their checksum is made again before they are applied.
pub const DELTA: Target = Target { name: "delta", seeds, mutate, run };

static BASE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (mut world, brick) = (World::new(), Shape::primitive(Primitive::Sphere { radius: 0.5 }).unwrap());
    world.instantiate(joints()).unwrap();
    let part = |n: u8| Part::new(&n.to_string(), brick.clone(), Transform::from_translation([n.into(), 0.0, 9.0]));
    world.spawn(NewBody::new(Shape::compound((0..9).map(part)).unwrap()).named("Wall")).unwrap();
    world.add_character(CharacterId(1), CharacterSettings::default().with_inner_body(true), [0.0, 0.5, 0.0]).unwrap();
    for spare in [(); 2].map(|()| world.spawn(NewBody::new(brick.clone())).unwrap()) {
        world.remove(spare).unwrap();
    }
    world.record_tick(0);
    world.snapshot()
});

fn joints() -> &'static Pack {
    &PACKS[PACKS.len() - 1]
}

fn base() -> World {
    let mut world = World::new();
    world.restore(&BASE, &*PACKS).unwrap();
    world
}

type Change = fn(&mut World) -> Result<(), WorldError>;

fn seeds() -> Vec<Vec<u8>> {
    let changes: [Change; 7] = [
        |world| {
            play(world);
            Ok(())
        },
        |world| world.spawn_prefab(joints(), "Drawer", Transform::IDENTITY.with_scale([-1.0; 3])).map(drop),
        |world| {
            let level = world.levels().next().unwrap().0;
            world.reload(level, &PACKS[0]).map(drop)
        },
        |world| {
            let wall = world.find_body("Wall").unwrap();
            world.split(wall, &["2", "3"], "Rubble")?;
            world.merge(wall, world.find_body("Post").unwrap()).map(drop)
        },
        |world| {
            let (layer, wall) = (world.define_layer(&Layer::new("dust"))?, world.find_body("Wall").unwrap());
            let mut candidate = world.candidate(wall)?;
            candidate.set_part_layer("1", Some(layer))?.remove_part("4")?;
            world.commit(candidate)?;
            let [fixed, own] = [Anchor::world(Pose::IDENTITY), Anchor::on(wall, Pose::IDENTITY)];
            world.add_joint(NewJoint::new(Constraint::rope(2.0), fixed, own)).map(drop)
        },
        |world| {
            let rider = world.spawn_rigid_character(RigidCharacterSettings::default(), [9.0; 3])?;
            let hull = NewBody::new(world.body(rider)?.state().shape.clone()).with_motion(Motion::Dynamic);
            let (chassis, [front, rear]) = (world.spawn(hull)?, [1.0, -1.0].map(|z| Wheel::at([0.0, 0.0, z])));
            world.add_vehicle(chassis, VehicleSettings::motorcycle(front, rear))
        },
        |world| {
            world.remove_character(CharacterId(1))?;
            world.add_character(CharacterId(2), CharacterSettings::default(), [0.0, 0.5, 0.0])
        },
    ];
    let delta = |change: Change| {
        let mut world = base();
        world.record_tick(0);
        change(&mut world).unwrap();
        world.record_tick(1);
        world.delta(0, 1).unwrap()
    };
    changes.map(delta).into()
}

/// Most fields are single bytes, and the rest are not aligned.
fn mutate(input: &mut Vec<u8>, random: &mut Rng) {
    let Some(at) = random.choice(0..input.len()) else { return };
    match random.u8(..8) {
        0 => _ = input.remove(at),
        1 => input.insert(at, random.u8(..)),
        2 | 3 => mutate::word(&mut input[at..], random),
        4 | 5 => input[at] = input[at].wrapping_add_signed(random.i8(-2..=2)),
        _ => input[at] ^= 1 << random.u8(..8),
    }
}

fn run(bytes: &[u8]) -> bool {
    let content = &bytes[..bytes.len().saturating_sub(4)];
    let (sealed, mut world) = ([content, &Digest::of(content).as_bytes()[..4]].concat(), base());
    let before = world.checkpoint().unwrap();
    world.record_tick(0);
    if Delta::new(&sealed).and_then(|delta| world.apply_delta(&delta, &*PACKS)).is_err() {
        assert!(world.snapshot() == *BASE, "a refused delta changed the world");
        return false;
    }
    assert_eq!(world.audit(), []);
    queries::ask_around(&world);
    play(&mut world);

    // Whatever it has come to, it can be saved, passed on and undone.
    World::new().restore(&world.snapshot(), &*PACKS).unwrap();
    world.record_tick(1);
    let mut next = base();
    next.apply_delta(&Delta::new(&world.delta(0, 1).unwrap()).unwrap(), &*PACKS).unwrap();
    assert_eq!(next.state_hash(), world.state_hash());
    world.rewind(&before).unwrap();
    assert!(world.snapshot() == *BASE, "a rewind did not undo it");
    true
}
