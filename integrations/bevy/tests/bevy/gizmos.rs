//! The lines that Bevy is given to draw.

use bevy_asset::{AssetApp, Assets};
use bevy_ecs::entity::Entity;
use bevy_gizmos::GizmoAsset;
use bevy_gizmos::retained::Gizmo;
use hullpack_bevy::*;

use crate::game::Game;

/// How many lines it has, and how high they reach.
fn outline(game: &Game, entity: Entity) -> (usize, f32) {
    let lines = game.app.world().resource::<Assets<GizmoAsset>>().get(&game.get::<Gizmo>(entity).handle).unwrap();
    let ends = &lines.buffer().list_positions;
    (ends.len() / 2, ends.iter().map(|end| end.y).fold(f32::MIN, f32::max))
}

#[test]
fn outlines_follow_commits_and_can_be_turned_off() {
    let mut game = Game::loading(CollisionWorld::default(), "studio.key");
    game.app.init_asset::<GizmoAsset>().add_plugins(CollisionGizmosPlugin);
    game.until(|game| game.find("Wall").is_some());
    let [floor, wall] = ["Floor", "Wall"].map(|name| game.find(name).unwrap());
    // A box has twelve edges, and a diagonal on each face.
    assert_eq!([outline(&game, floor), outline(&game, wall)], [(5, 0.0), (36, 1.5)]);

    let id = game.get::<Body>(wall).id();
    game.collision().split(id, &["high"], "Debris").unwrap();
    game.run(1);
    assert_eq!(outline(&game, wall), (18, 0.5));

    game.app.insert_resource(CollisionGizmos(false));
    game.run(3);
    assert!(game.app.world().resource::<Assets<GizmoAsset>>().is_empty());
}
