//! Loading, placing, reloading and removing.

use std::sync::mpsc;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use hullpack_bevy::*;

use crate::game::Game;

#[test]
fn a_level_is_ready_when_its_bodies_and_markers_are_entities_and_takes_them_along_when_it_goes() {
    let (mut game, (sender, ready)) = (Game::loading(CollisionWorld::default(), "studio.key"), mpsc::channel());
    game.app.add_observer(move |ready: On<LevelReady>, members: Query<&LevelMembers>| {
        sender.send((ready.is_reload, members.get(ready.entity).unwrap().len())).unwrap();
    });
    game.until(|game| game.find("Wall").is_some());
    assert_eq!(Vec::from_iter(ready.try_iter()), [(false, 7)]);

    let [wall, ramp, start] = ["Wall", "Ramp", "Start"].map(|name| game.find(name).unwrap());
    assert_eq!([game.top(10.0, 0.0), game.top(-11.0, 0.5)], [Some((wall, 2.0)), Some((ramp, 1.0))]);
    assert_eq!(game.get::<Transform>(ramp).scale, Vec3::new(-1.0, 2.0, 1.0));
    let marker = game.get::<Marker>(start);
    let team = marker.properties(game.app.world().resource()).get("team").and_then(|team| team.as_text());
    assert_eq!((marker.kind(), team, game.position(start)), ("spawn", Some("red"), Vec3::X));

    game.app.world_mut().despawn(game.level);
    game.run(1);
    assert_eq!((game.collision().body_count(), game.find("Wall"), game.find("Start")), (0, None, None));
}

#[test]
fn a_pack_of_another_signer_does_not_load_until_it_is_cooked_again() {
    let mut game = Game::loading(CollisionWorld::default(), "other.key");
    assert_eq!(game.refusal("untrusted key"), game.level);
    assert_eq!(game.collision().body_count(), 0);
    game.cook("studio.key", &[]);
    game.until(|game| game.find("Wall").is_some());
}

#[test]
fn a_prefab_stands_where_its_entity_and_that_ones_parent_put_it() {
    let mut game = Game::new();
    let mirror = game.spawn(Transform::from_xyz(0.0, 0.0, 5.0).with_scale(Vec3::new(-2.0, 2.0, 2.0)));
    let turret = game.spawn((Level::prefab(game.pack.clone(), "Turret"), ChildOf(mirror)));
    game.run(3);
    let [base, muzzle] = ["Base", "Muzzle"].map(|name| game.find(name).unwrap());
    assert_eq!((game.top(-2.0, 5.0), game.position(muzzle)), (Some((base, 2.0)), Vec3::new(-2.0, 4.0, 5.0)));
    assert_eq!(game.get::<InLevel>(base).0, turret);

    game.edit::<Transform>(mirror).translation.y = 1.0;
    game.run(3);
    assert_eq!(game.top(-2.0, 5.0), game.find("Base").zip(Some(3.0)));
    game.app.world_mut().entity_mut(turret).insert(Level::prefab(game.pack.clone(), "Tower"));
    assert_eq!((game.refusal("no prefab named"), game.find("Base"), game.find("Muzzle")), (turret, None, None));
    game.run(3);
    assert!(game.heard::<Refused>().is_empty(), "it is not tried on every frame");
}

#[test]
fn a_new_cook_reaches_every_instance_and_keeps_the_entities_and_what_the_game_did() {
    let mut game = Game::new();
    game.spawn((Level::prefab(game.pack.clone(), "Turret"), Transform::from_xyz(0.0, 0.0, 5.0)));
    game.run(1);
    let [wall, ramp, lift, start, base] =
        ["Wall", "Ramp", "Lift", "Start", "Base"].map(|name| game.find(name).unwrap());
    game.app.world_mut().despawn(ramp);
    game.edit::<Transform>(lift).translation.y = 4.0;

    let edits = [
        ("[10, 0.5, 0]", "[12, 1.5, 0]"),
        ("[1, 0, 0]", "[2, 0, 0]"),
        ("[1, 0.5, 0]", "[1, 2.5, 0]"),
        ("Zone", "Area"),
    ];
    game.cook("studio.key", &edits);
    game.until(|game| game.find("Area").is_some());
    assert_eq!([game.top(12.0, 0.0), game.top(1.0, 5.0)], [Some((wall, 3.0)), Some((base, 3.0))]);
    assert_eq!([game.position(wall).x, game.position(start).x, game.position(lift).y], [12.0, 2.0, 4.0]);
    assert_eq!([game.find("Zone"), game.find("Ramp")], [None, None]);

    game.cook("other.key", &[]);
    game.refusal("untrusted key");
    assert_eq!(game.top(12.0, 0.0), Some((wall, 3.0)));
}

#[test]
fn a_level_that_is_removed_through_the_resource_takes_its_markers_and_stays_away() {
    let mut game = Game::new();
    let id = game.get::<LevelInstance>(game.level).id();
    game.collision().remove_level(id).unwrap();
    game.run(3);
    assert_eq!((game.collision().body_count(), game.find("Wall"), game.find("Start")), (0, None, None));
}
