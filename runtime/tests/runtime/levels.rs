//! Instantiating, removing and reloading whole packs.

use hullpack::*;

use crate::support::*;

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
    let changed: Vec<_> = done.commits.iter().map(|commit| (commit.body, commit.geometry_generation)).collect();
    assert_eq!((changed, done.removed), (vec![(moved, 0), (edited, 1)], vec![cut]));
    assert_eq!((done.spawned, world.body(kept).unwrap().generation()), (vec![world.find_body("new").unwrap()], 0));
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

#[test]
fn a_candidate_from_before_a_reload_neither_changes_the_geometry_nor_brings_the_old_pack_back() {
    let (mut world, level) = (World::new(), floors(&[("floor", 1.0, 0.0)]));
    let id = world.instantiate(&pack_of(&level)).unwrap();
    let floor = world.find_body("floor").unwrap();
    let mut heavier = world.candidate(floor).unwrap();
    heavier.set_mass(Some(5.0));
    let newer = pack_of(&level);
    world.reload(id, &newer).unwrap();
    assert_eq!(world.commit(heavier).unwrap().geometry_generation, 0);
    assert!(world.body(floor).unwrap().state().shape.is_same(&newer.shape("floor").unwrap()));
}
