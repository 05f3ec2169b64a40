//! The reader of snapshots, facing a writer who gets the checksum right and nothing else.

use std::sync::LazyLock;

use hullpack::{
    Body, Character, CharacterId, CharacterSettings, Digest, Motion, NewBody, Pack, Part, Pose, Primitive, Shape,
    Transform, Trust, Velocity, World,
};

use crate::pack::cooker;
use crate::{Rng, Target, mutate, queries, shapes_json};

/// Snapshots. Their checksum is made again before they are restored.
pub const SNAPSHOT: Target = Target { name: "snapshot", seeds, mutate: |bytes, random| mutate(bytes, random), run };

pub(crate) static PACKS: LazyLock<Vec<Pack>> = LazyLock::new(|| {
    let cook = |text| cooker().cook_shapes_json(text).unwrap().to_bytes();
    let texts = shapes_json::SEEDS.into_iter().chain([shapes_json::JOINTS]);
    texts.map(|text| Pack::from_bytes(cook(text), &Trust::any_signer()).unwrap()).collect()
});

fn seeds() -> Vec<Vec<u8>> {
    let played = |pack: &Pack| {
        let mut world = World::new();
        world.instantiate(pack).unwrap();
        queries::spawn_prefabs(&mut world, pack).unwrap();
        let slab = Shape::primitive(Primitive::Box { half_extents: [9.0, 0.5, 9.0].into() }).unwrap();
        let cooked = Part::new("cooked", pack.shapes().unwrap().remove(0), Transform::from_translation([2.0; 3]));
        let raft = Shape::compound([Part::new("slab", slab, Transform::IDENTITY), cooked]).unwrap();
        let raft = NewBody::new(raft).with_motion(Motion::Kinematic).with_velocity(Velocity::new([1.0; 3], [0.1; 3]));
        let raft = world.spawn(raft).unwrap();
        world.spawn(NewBody::new(Shape::primitive(Primitive::Sphere { radius: 1.0 }).unwrap()).trigger()).unwrap();
        for id in 0..2 {
            let mut settings = CharacterSettings::default();
            settings.inner_body = id == 0;
            world.add_character(CharacterId(id), settings, [id as f32 * 0.6, 0.5, 4.0]).unwrap();
        }
        // A layer that both the game and a level define takes a section.
        pack.layers().iter().skip(1).for_each(|layer| _ = world.define_layer(layer).unwrap());
        play(&mut world);
        _ = world.move_kinematic(raft, Pose::at([1.0; 3]));
        world.record_tick(7);
        world.snapshot()
    };
    let simulated = include_bytes!("../../frozen/2-simulation.snapshot").to_vec();
    let vehicles = include_bytes!("../../frozen/2-vehicles.snapshot").to_vec();
    PACKS.iter().map(played).chain([simulated, vehicles]).collect()
}

/// Fields are not aligned.
fn mutate(input: &mut [u8], random: &mut Rng) {
    mutate::word(input.get_mut(random.usize(..4)..).unwrap_or_default(), random);
}

fn run(bytes: &[u8]) -> bool {
    let content = &bytes[..bytes.len().saturating_sub(32)];
    let mut world = World::new();
    if world.restore(&[content, Digest::of(content).as_bytes()].concat(), &*PACKS).is_err() {
        return false;
    }
    queries::ask_around(&world);
    play(&mut world);
    // Whatever a world has come to, it can be saved and restored.
    let saved = world.snapshot();
    world.restore(&saved, &*PACKS).unwrap();
    true
}

/// A call may be refused, but must not panic.
pub(crate) fn play(world: &mut World) {
    world.step(1.0 / 60.0);
    for id in Vec::from_iter(world.characters().map(Character::id)) {
        _ = world.walk_character(id, [3.0, 0.0, 1.0], 0.0, 1.0 / 60.0);
    }
    for id in Vec::from_iter(world.bodies().map(Body::id)) {
        _ = world.wheel_poses(id).map(Vec::from_iter);
        _ = world.walk_rigid_character(id, [3.0, 0.0, 1.0], 1.0, 1.0 / 60.0);
    }
    for id in Vec::from_iter(world.bodies().map(Body::id).take(2)) {
        _ = world.set_scale(id, [-2.0; 3]);
    }
    let first = world.bodies().next().map(Body::id);
    _ = first.map(|id| world.remove(id));
    for id in Vec::from_iter(world.joints().map(|joint| joint.id())) {
        _ = world.joint_pose(id);
    }
    for (level, pack) in Vec::from_iter(world.levels().map(|(level, pack)| (level, pack.clone()))) {
        _ = world.reload(level, &pack);
    }
}
