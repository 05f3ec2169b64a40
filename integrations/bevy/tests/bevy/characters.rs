//! Characters, and the triggers that they meet.

use std::sync::mpsc;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use hullpack::{CharacterSettings, NewBody, Primitive, Shape};
use hullpack_bevy::*;

use crate::game::Game;

#[test]
fn a_character_walks_through_a_trigger_up_to_a_wall_and_jumps_once() {
    let (mut game, (sender, visitors)) = (Game::new(), mpsc::channel());
    game.listen::<TriggerLeft>();
    let (zone, player) =
        (game.find("Zone").unwrap(), game.spawn(Character(CharacterSettings::default().with_inner_body(true))));
    game.app
        .world_mut()
        .entity_mut(zone)
        .observe(move |entered: On<TriggerEntered>| sender.send(entered.visitor).unwrap());
    game.edit::<CharacterInput>(player).wish = Vec3::X * 8.0;
    game.run(96);
    assert!((game.position(player).x - (9.5 - 0.3 - 0.02)).abs() < 0.005, "{}", game.position(player));
    assert_eq!(Vec::from_iter(visitors.try_iter()), [player]);
    assert_eq!(
        Vec::from_iter(game.heard::<TriggerLeft>().iter().map(|left| [left.entity, left.visitor])),
        [[zone, player]]
    );

    *game.edit(player) = CharacterInput::default();
    game.edit::<CharacterInput>(player).jump = 4.0;
    game.edit::<Transform>(player).translation.x = -5.0;
    game.run(26);
    assert!((game.position(player).y - 16.0 / (2.0 * 9.81)).abs() < 0.05, "{}", game.position(player));
    game.run(40);
    assert!(game.get::<CharacterStatus>(player).is_grounded);
    assert_eq!(game.top(-5.0, 0.0).unwrap().0, player);

    game.app.world_mut().despawn(player);
    assert_eq!(game.top(-5.0, 0.0).unwrap().1, 0.0);
}

#[test]
fn a_character_stands_up_once_there_is_room() {
    let mut game = Game::new();
    let roof = NewBody::new(Shape::primitive(Primitive::Box { half_extents: Vec3::splat(0.5) }).unwrap());
    let roof = game.spawn((MakeBody(roof), Transform::from_xyz(0.0, 1.7, 0.0)));
    let player = game.spawn(Character(CharacterSettings::new(Primitive::Sphere { radius: 0.4 })));
    game.run(2);
    *game.edit(player) = Character::default();
    let stands = |game: &mut Game| {
        game.run(2);
        *game.collision().character(Character::id_of(player)).unwrap().settings() == CharacterSettings::default()
    };
    assert!(!stands(&mut game));
    game.app.world_mut().despawn(roof);
    assert!(stands(&mut game));

    game.edit::<Character>(player).0.mass = -1.0;
    assert_eq!((game.refusal("character"), game.get::<Character>(player).0.mass), (player, 70.0));
}

#[test]
fn a_character_follows_what_is_done_to_it_through_the_resource() {
    let (mut game, crouching) = (Game::new(), CharacterSettings::new(Primitive::Sphere { radius: 0.4 }));
    let player = game.spawn(Character::default());
    let id = Character::id_of(player);
    game.run(2);
    game.collision().set_character_settings(id, crouching).unwrap();
    game.run(2);
    let in_world = *game.collision().character(id).unwrap().settings();
    assert_eq!([game.get::<Character>(player).0, in_world], [crouching; 2]);

    game.collision().remove_character(id).unwrap();
    game.run(2);
    assert!(game.collision().character(id).is_err() && game.app.world().get::<Character>(player).is_none());
}
