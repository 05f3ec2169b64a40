//! Instantiating, removing and reloading whole packs.

use hullpack::*;
use hullpack_cooker::{BodyDescription, Description, ShapeDescription};

use crate::support::*;

/// Floors by name, each with its own mesh at a height and its body at an X.
fn floors(floors: &[(&str, f32, f64)]) -> Description {
    let mut level = Description::new();
    for &(name, height, x) in floors {
        let shape = level.add_shape(ShapeDescription::new(name, floor(height)));
        level.add_body(BodyDescription::new(name, shape, Transform::from_translation([x, 0.0, 0.0])));
    }
    level
}

#[test]
fn a_pack_can_stand_twice_in_a_world_far_from_zero_and_leave_again() {
    let (pack, far) = (pack_of(&floors(&[("floor", 1.0, 0.001)])), [9e6, 0.0, 0.0]);
    let mut world = World::with_origin(far);
    let low = world.instantiate_at(&pack, far).unwrap();
    let high = world.instantiate_at(&pack, [9e6, 2.0, 0.0]).unwrap();
    assert_eq!([2.0005, 2.0015].map(|x| height_at(&world, x, 0.0)), [Some(3.0), None]);
    assert_eq!(world.bodies_named("floor").map(Body::level).collect::<Vec<_>>(), [Some(low), Some(high)]);

    world.remove_level(high).unwrap();
    assert_eq!((height_at(&world, 0.0, 0.0), world.bodies_named("floor").count()), (Some(1.0), 1));
    assert!(matches!(world.remove_level(high), Err(WorldError::StaleLevel(_))));
}

#[test]
fn a_reload_applies_what_the_author_changed_and_keeps_what_the_game_did() {
    let mut world = World::new();
    let old =
        [("kept", 1.0, 0.0), ("moved", 2.0, 10.0), ("edited", 3.0, 20.0), ("cut", 4.0, 30.0), ("shot", 5.0, 40.0)];
    let level = world.instantiate(&pack_of(&floors(&old))).unwrap();
    let [kept, moved, edited, cut, shot] = old.map(|(name, ..)| world.find_body(name).unwrap());
    world.set_pose(kept, Pose::at([0.0, 0.5, 0.0])).unwrap();
    world.set_scale(edited, [1.0, 2.0, 1.0]).unwrap();
    world.remove(shot).unwrap();

    let new = [("new", 6.0, 50.0), old[0], ("moved", 2.0, 60.0), ("edited", 3.5, 20.0), old[4]];
    let done = world.reload(level, &pack_of(&floors(&new))).unwrap();
    let changed: Vec<_> = done.changed.iter().map(|commit| (commit.body, commit.geometry_generation)).collect();
    assert_eq!((changed, done.removed), (vec![(moved, 0), (edited, 1)], vec![cut]));
    assert_eq!((done.added, world.body(kept).unwrap().generation()), (vec![world.find_body("new").unwrap()], 0));
    let heights = [0.0, 10.0, 20.0, 30.0, 40.0, 50.0, 60.0].map(|x| height_at(&world, x, 0.0));
    assert_eq!(heights, [Some(1.5), None, Some(7.0), None, None, Some(6.0), Some(2.0)]);
    assert_eq!(world.audit(), []);
}

#[test]
fn a_damaged_pack_changes_nothing_even_where_the_old_one_has_the_same_shape() {
    let (mut world, level) = (World::new(), floors(&[("floor", 1.0, 0.0)]));
    let id = world.instantiate(&pack_of(&level)).unwrap();
    let mut bytes = cooker().cook(&floors(&[("floor", 1.0, 5.0)])).unwrap().to_bytes();
    let at = bytes.windows(4).rposition(|window| window == (-2.0_f32).to_le_bytes()).unwrap();
    bytes[at] ^= 1;
    let damaged = Pack::from_bytes(bytes, &trust()).unwrap();
    assert!(matches!(world.reload(id, &damaged), Err(WorldError::Pack(_))));
    assert_eq!(height_at(&world, 0.0, 0.0), Some(1.0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_thousand_reloads_leave_one_mapping() {
    let folder = tempfile::tempdir().unwrap();
    let mappings =
        || std::fs::read_to_string("/proc/self/maps").unwrap().matches(folder.path().to_str().unwrap()).count();
    let names: Vec<_> = (0..20).map(|index| index.to_string()).collect();
    let mut layout: Vec<_> = names.iter().zip(0..).map(|(name, x)| (name.as_str(), 0.0, 10.0 * f64::from(x))).collect();
    let (fresh, path) = (folder.path().join("fresh"), folder.path().join("level.hpk"));
    let open = || Pack::open(&path, &trust()).unwrap();
    let publish = |layout: &[(&str, f32, f64)]| {
        std::fs::write(&fresh, cooker().cook(&floors(layout)).unwrap().to_bytes()).unwrap();
        std::fs::rename(&fresh, &path).unwrap();
    };
    layout.push(("prop", -5.0, -10.0));
    publish(&layout);
    let (mut world, first) = (World::new(), open());
    let level = world.instantiate(&first).unwrap();
    let prop = first.shape("prop").unwrap();
    world.spawn(NewBody::new(prop.transformed(Transform::from_translation([-20.0, 0.0, 0.0])).unwrap())).unwrap();
    world.spawn(NewBody::new(prop).at([-30.0, 0.0, 0.0])).unwrap();
    drop(first);

    let mut growth = 0;
    for round in 0..1000 {
        layout[round % 20].1 = (round + 1) as f32 / 32.0;
        publish(&layout);
        let reload = || assert_eq!(world.reload(level, &open()).unwrap().changed.len(), 1);
        growth += allocation_counter::measure(reload).bytes_current;
    }
    assert_eq!((mappings(), world.registry().artifact_count()), (1, 21));
    assert!(growth < 32_000, "the heap grew by {growth} bytes");
    assert_eq!([190.0, -20.0, -30.0].map(|x| height_at(&world, x, 0.0)), [Some(31.25), Some(-5.0), Some(-5.0)]);
}
