//! Saving and restoring worlds.

use std::process::Command;

use hullpack::glam::{Quat, Vec3};
use hullpack::{
    CharacterId, CharacterSettings, Digest, Layer, LayerFilter, Material, Motion, NewBody, Pack, Part, Ray,
    SnapshotError, Transform, Velocity, World,
};
use hullpack_cooker::{BodyDescription, Description, HeightField, ShapeDescription};

use crate::support::*;

/// A level that the game has been at: edited, added to and walked on.
fn played(pack: &Pack) -> World {
    let mut world = World::with_origin([5.0, 0.0, 0.0]);
    world.instantiate(pack).unwrap();
    world.define_layer(&Layer::new("ghost").with_filter(LayerFilter::Only(vec!["ghost".into()]))).unwrap();
    world.spawn(NewBody::new(cuboid([60.0, 1.0, 60.0])).at([0.0, -1.0, 0.0])).unwrap();
    let disc = NewBody::new(cuboid([3.0, 0.1, 3.0])).with_motion(Motion::Kinematic).at([0.0, 0.1, 8.0]);
    world.spawn(disc.with_velocity(Velocity::new([0.2, 0.0, 0.0], [0.0, 1.0, 0.0]))).unwrap();

    let mut pile = world.candidate(world.find_body("pile").unwrap()).unwrap();
    let rubber = pack.shape("hull").unwrap().with_material(Material::new("rubber")).unwrap();
    pile.add_part(Part::new("extra", rubber, Transform::from_translation([0.0, 0.0, 3.0]))).unwrap();
    world.commit(pile).unwrap();
    world.set_scale(world.find_body("hull").unwrap(), [-1.0, 0.5, 2.0]).unwrap();
    world.remove(world.find_body("ball").unwrap()).unwrap();
    for (id, spot) in
        (0..).zip([[1.0, 0.3, 8.0], [-1.0, 0.3, 8.0], [5.0, 3.0, 0.0], [25.0, 4.0, 0.0], [35.0, 5.0, 2.0]])
    {
        let mut settings = CharacterSettings::default();
        settings.inner_body = id % 2 == 0;
        world.add_character(CharacterId(id), settings, spot).unwrap();
    }
    play(&mut world, 1, 40);
    world
}

/// Plays some ticks, and returns a hash of all that was seen on the way and of the world at the end.
fn play(world: &mut World, seed: u64, ticks: usize) -> Digest {
    let (mut random, mut seen) = (Random::new(seed), String::new());
    for tick in 0..ticks {
        world.step(1.0 / 60.0);
        for id in (0..5).map(CharacterId) {
            let jump = if random.below(40) == 0 { 4.0 } else { 0.0 };
            let eye = world.walk_character(id, random.point(5.0), jump, 1.0 / 60.0).unwrap().position() + 2.0 * Vec3::Y;
            seen += &format!("{:?}", world.cast_ray(&Ray::new(eye, random.point(1.0)), ALL));
        }
        if tick % 16 == 0 {
            let litter = NewBody::new(cuboid([0.3; 3])).with_rotation(Quat::from_xyzw(0.6, 0.0, 0.0, 0.8));
            let litter = world.spawn(litter.named("litter").at(random.point(8.0).with_y(0.0))).unwrap();
            seen += &format!("{litter:?}");
        } else if tick % 24 == 1 {
            world.remove(world.find_body("litter").unwrap()).unwrap();
        }
    }
    Digest::of(&[seen.into_bytes(), world.snapshot()].concat())
}

#[test]
fn a_world_that_is_rolled_back_plays_the_same_again() {
    let mut world = played(&pack_of(&one_of_each()));
    let saved = world.snapshot();
    let first = play(&mut world, 2, 200);
    for other_seed in 3..6 {
        world.restore(&saved, []).unwrap();
        assert_ne!(play(&mut world, other_seed, 50), first);
        world.restore(&saved, []).unwrap();
        assert!(world.snapshot() == saved && world.audit().is_empty());
        assert_eq!(play(&mut world, 2, 200), first);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it starts a process")]
fn a_new_process_plays_on_with_the_same_bits() {
    const SAVED: &str = "HULLPACK_TEST_SNAPSHOT";
    let pack = pack_of(&one_of_each());
    if let Some(path) = std::env::var_os(SAVED) {
        let mut world = World::new();
        world.restore(&std::fs::read(&path).unwrap(), [&pack]).unwrap();
        return std::fs::write(path, play(&mut world, 2, 300).as_bytes()).unwrap();
    }
    let (mut world, file) = (played(&pack), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, world.snapshot()).unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap());
    assert!(child.arg("a_new_process_plays_on").env(SAVED, file.path()).output().unwrap().status.success());
    assert_eq!(std::fs::read(&file).unwrap(), play(&mut world, 2, 300).as_bytes());
}

#[test]
fn the_size_does_not_depend_on_the_triangles() {
    let size = |side: usize| {
        let (mut level, mut world) = (Description::new(), World::new());
        let field =
            level.add_shape(ShapeDescription::new("land", HeightField::new([9.0; 2], side, vec![0.0; side * side])));
        level.add_body(BodyDescription::new("land", field, Transform::IDENTITY));
        world.instantiate(&pack_of(&level)).unwrap();
        world.snapshot().len()
    };
    assert_eq!(size(2), size(200));
}

#[test]
fn other_content_is_refused_and_changes_nothing() {
    let [pack, edited] = [1.0, 1.5].map(|height| pack_of(&floors(&[("floor", height, 0.0)])));
    let (mut with_level, mut with_shape, mut target) = (World::new(), World::new(), World::new());
    with_level.instantiate(&pack).unwrap();
    with_shape.spawn(NewBody::new(pack.shape("floor").unwrap())).unwrap();
    target.instantiate(&edited).unwrap();
    let before = target.snapshot();

    let error = target.restore(&with_level.snapshot(), []).unwrap_err();
    assert!(matches!(error, SnapshotError::MissingPack(id) if id == pack.id()), "{error}");
    let error = target.restore(&with_shape.snapshot(), [&edited]).unwrap_err();
    assert!(matches!(&error, SnapshotError::MissingShape { name, .. } if name == "floor"), "{error}");
    assert_eq!((target.snapshot(), height_at(&target, 0.0, 0.0)), (before, Some(1.5)));

    // Going back across a reload takes the old pack.
    target.restore(&with_level.snapshot(), [&pack]).unwrap();
    assert_eq!(height_at(&target, 0.0, 0.0), Some(1.0));
}

#[test]
fn every_damaged_snapshot_is_refused_and_so_is_a_later_version() {
    let mut world = played(&pack_of(&one_of_each()));
    let saved = world.snapshot();
    for at in 0..saved.len() {
        let mut flipped = saved.clone();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&flipped[..], &saved[..at]] {
            assert!(matches!(world.restore(bytes, []), Err(SnapshotError::Damaged | SnapshotError::NotASnapshot)));
        }
    }
    let mut later = saved[..saved.len() - 32].to_vec();
    later[8] = 3;
    later.extend(*Digest::of(&later).as_bytes());
    assert!(matches!(world.restore(&later, []), Err(SnapshotError::NewerVersion(3))));

    let mut later = [&saved[..saved.len() - 32], b"WIND\0\0\0\0"].concat();
    later[8] = 2;
    later.extend(*Digest::of(&later).as_bytes());
    assert!(matches!(world.restore(&later, []), Err(SnapshotError::UnknownSection(tag)) if tag == "WIND"));
}

#[test]
fn a_character_on_a_body_that_turns_about_a_far_point_can_still_be_saved() {
    let mut world = World::new();
    let floor = NewBody::new(cuboid([5.0, 1.0, 5.0]).with_center_of_mass_offset([3e38, 0.0, 0.0]).unwrap());
    world.spawn(floor.with_motion(Motion::Kinematic).with_velocity(Velocity::new([0.0; 3], [0.0, 9.0, 0.0]))).unwrap();
    world.add_character(CharacterId(0), CharacterSettings::default(), Vec3::Y).unwrap();
    assert!(world.walk_character(CharacterId(0), Vec3::X, 4.0, 0.1).unwrap().position().is_finite());
    world.restore(&world.snapshot(), []).unwrap();
}
