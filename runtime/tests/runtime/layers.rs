//! The life of a layer: which ones a reload frees, and which it must keep.

use hullpack::{CharacterId, CharacterSettings, Layer, NewBody, Pack, Transform, World, WorldError};
use hullpack_cooker::{BodyDescription, Description, ShapeDescription};

use crate::support::*;

/// A floor on each of these layers.
fn on_layers(layers: impl IntoIterator<Item = impl ToString>) -> Pack {
    let mut level = Description::new();
    let shape = level.add_shape(ShapeDescription::new("floor", floor(0.0)));
    for (index, layer) in layers.into_iter().enumerate() {
        let mut body = BodyDescription::new(format!("floor{index:02}"), shape, Transform::IDENTITY);
        body.layer = layer.to_string();
        level.add_body(body);
    }
    pack_of(&level)
}

fn layer_names(world: &World) -> Vec<&str> {
    world.bodies().map(|body| world.layer(body.state().layer).unwrap().name.as_str()).collect()
}

#[test]
fn a_full_world_can_rename_a_layer_on_every_reload() {
    let version = |number: u32| on_layers((0..30).chain([100 + number]));
    let mut world = World::new();
    let level = world.instantiate(&version(0)).unwrap();
    for number in 1..40 {
        let report = world.reload(level, &version(number)).unwrap();
        assert_eq!((report.commits.len(), layer_names(&world)[30]), (1, &*(100 + number).to_string()));
        assert_eq!(world.find_layer(&(99 + number).to_string()), None);
    }
    assert!(matches!(world.instantiate(&on_layers(["more"])), Err(WorldError::TooManyLayers(_))));
}

#[test]
fn a_layer_lasts_while_the_game_a_body_a_character_or_another_level_needs_it() {
    let names = ["defined", "spawned", "walked", "shared", "unused"];
    let (mut world, old, new, other) = (World::new(), on_layers(names), on_layers(["new"]), on_layers(["shared"]));
    let level = world.instantiate(&old).unwrap();
    world.instantiate(&other).unwrap();
    let ids = names.map(|name| world.find_layer(name).unwrap());
    world.define_layer(&Layer::new("defined")).unwrap();
    world.spawn(NewBody::new(cuboid([1.0; 3])).on_layer(ids[1])).unwrap();
    let mut walker = CharacterSettings::default();
    walker.layer = ids[2];
    world.add_character(CharacterId(1), walker, [0.0, 9.0, 0.0]).unwrap();

    // A replica must know which are pinned before the reload, and which are freed after it.
    let mut replica = World::new();
    replica.restore(&world.snapshot(), [&old, &other]).unwrap();
    for world in [&mut world, &mut replica] {
        world.reload(level, &new).unwrap();
        world.restore(&world.snapshot(), []).unwrap();
        assert_eq!(ids.map(|id| world.layer(id).is_some()), [true, true, true, true, false]);
    }
    assert_eq!(world.snapshot(), replica.snapshot());
    let refused = world.spawn(NewBody::new(cuboid([1.0; 3])).on_layer(ids[4])).unwrap_err();
    assert!(refused.to_string().contains("a reload has freed it"));

    world.reload(level, &old).unwrap();
    assert_eq!(world.find_layer("unused"), Some(ids[4]));
}

#[test]
fn the_layers_of_removed_levels_make_room_for_new_ones() {
    let mut world = World::new();
    for first in (0..100).step_by(20) {
        let level = world.instantiate(&on_layers(first..first + 20)).unwrap();
        assert!(layer_names(&world).contains(&&*(first + 19).to_string()));
        world.remove_level(level).unwrap();
    }
}
