//! Characters against one another.

use hullpack::{Layer, LayerFilter, Ray, Touched};

use super::*;

const OTHER: CharacterId = CharacterId(99);

#[test]
fn it_stops_at_another_character_at_the_sum_of_radii_and_paddings() {
    for (speed, inner_body) in [(1.0, false), (600.0, false), (1.0, true), (600.0, true)] {
        let mut stage = Stage::new([ground()], settings(|it| it.inner_body = inner_body), Vec3::ZERO);
        let other = settings(|it| (it.padding, it.inner_body) = (0.05, inner_body));
        stage.world.add_character(OTHER, other, [2.0, 0.0, 0.0]).unwrap();
        assert_eq!(stage.walk([speed, 0.0, 0.0], 120), 120);
        assert_at(stage.position(), [2.0 - 2.0 * RADIUS - 0.02 - 0.05, 0.0, 0.0], 1e-3);
        assert!(stage.me().contacts().iter().any(|contact| contact.touched == Touched::Character(OTHER)));
        assert_eq!(stage.me().contacts().len(), 2);
    }
}

#[test]
fn two_that_start_in_one_spot_come_apart() {
    let mut stage = Stage::new([ground()], CharacterSettings::default(), Vec3::ZERO);
    stage.world.add_character(OTHER, CharacterSettings::default(), Vec3::ZERO).unwrap();
    stage.walk(Vec3::ZERO, 3);
    assert_near(stage.position().length(), 2.0 * PADDED, 1e-3);
    assert_near(stage.position().y, 0.0, 1e-3);
}

#[test]
fn it_passes_through_triggers_and_what_its_layer_ignores() {
    let mut world = World::new();
    let ghosts = Layer::new("ghosts").with_filter(LayerFilter::Only(vec![Layer::DEFAULT.into()]));
    let (ghosts, doors) = (world.define_layer(&ghosts).unwrap(), world.define_layer(&Layer::new("doors")).unwrap());
    let wall = |x: f32| block([x, 0.0, -5.0], [x + 0.2, 3.0, 5.0]);
    for body in [ground(), wall(1.0).trigger(), wall(2.0).on_layer(doors), wall(5.0)] {
        world.spawn(body).unwrap();
    }
    world.add_character(ME, settings(|it| it.layer = ghosts), Vec3::ZERO).unwrap();
    world.add_character(OTHER, settings(|it| it.layer = ghosts), [3.5, 0.0, 0.0]).unwrap();
    let mut stage = Stage { world, bodies: Vec::new(), tick: TICK };
    stage.walk([4.0, 0.0, 0.0], 90);
    assert_at(stage.position(), [5.0 - PADDED, 0.0, 0.0], 1e-3);
}

#[test]
fn rays_hit_it_only_if_it_has_an_inner_body() {
    let mut stage = Stage::new([ground()], CharacterSettings::default(), Vec3::ZERO);
    let shot = |stage: &Stage| stage.world.cast_ray(&Ray::new([9.0, 1.0, 0.0], Vec3::NEG_X), ALL);
    assert_eq!(shot(&stage), None);

    stage.world.set_character_settings(ME, settings(|it| it.inner_body = true)).unwrap();
    stage.walk([2.0, 0.0, 0.0], 60);
    let hit = shot(&stage).unwrap();
    assert_near(hit.point.x, 2.0 + RADIUS, 1e-4);
    assert_eq!((stage.world.character_of(hit.body), stage.me().inner_body()), (Some(ME), Some(hit.body)));

    assert!(stage.world.set_character_shape(ME, Primitive::Sphere { radius: RADIUS }).unwrap());
    assert_eq!(shot(&stage), None);
    stage.world.remove_character(ME).unwrap();
    assert_eq!((stage.world.body_count(), stage.world.character_of(hit.body)), (1, None));
}

#[test]
fn the_order_of_creation_changes_no_bit() {
    let starts = [[2.0, 0.0, 0.0], [-1.0, 0.0, 1.7], [-1.0, 0.5, -1.7]].map(Vec3::from);
    let run = |order: [usize; 3]| {
        let mut world = World::new();
        world.spawn(ground()).unwrap();
        for index in order {
            let settings = settings(|it| it.inner_body = index > 0);
            world.add_character(CharacterId(index as u64), settings, starts[index]).unwrap();
        }
        let (mut bits, mut meetings) = (Vec::new(), 0);
        for id in (0..300 * 3).map(|turn| CharacterId(turn % 3)) {
            let towards_centre = -world.character(id).unwrap().position().normalize_or_zero();
            let character = world.walk_character(id, towards_centre * 3.0, 0.0, TICK).unwrap();
            meetings += character.contacts().iter().filter(|contact| contact.body().is_none()).count();
            bits.push(character.position().to_array().map(f32::to_bits));
        }
        assert!(meetings > 600);
        bits
    };
    let first = run([0, 1, 2]);
    for order in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        assert!(run(order) == first);
    }
}

#[test]
fn a_dozen_that_start_in_one_spot_come_apart() {
    for shape in FIGURES {
        let (mut world, ids) = (World::new(), || (0..12).map(CharacterId));
        world.spawn(ground()).unwrap();
        ids().for_each(|id| world.add_character(id, CharacterSettings::new(shape), Vec3::ZERO).unwrap());
        for id in (0..60).flat_map(|_| ids()) {
            world.walk_character(id, Vec3::ZERO, 0.0, TICK).unwrap();
        }
        for character in world.characters() {
            let (feet, deepest) = (character.position(), character.contacts()[0].gap);
            assert!(deepest > -2e-3 && feet.y.abs() < 2e-3 && feet.length() < 8.0, "{shape:?}: {deepest} at {feet}");
        }
    }
}

#[test]
fn its_inner_body_goes_only_with_it_or_with_the_setting() {
    let Stage { mut world, .. } = Stage::new([], settings(|it| it.inner_body = true), Vec3::ZERO);
    let error = world.remove(world.character(ME).unwrap().inner_body().unwrap()).unwrap_err();
    assert!(error.to_string().starts_with("character 7: ") && world.body_count() == 1, "{error}");
    world.set_character_settings(ME, CharacterSettings::default()).unwrap();
    assert_eq!((world.body_count(), world.character(ME).unwrap().inner_body()), (0, None));
}
