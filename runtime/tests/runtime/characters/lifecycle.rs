//! Adding, changing and removing characters, and what is refused.

use hullpack::WorldError;

use super::*;

const CROUCHED: Primitive = Primitive::Capsule { radius: RADIUS, half_height: 0.2 };

#[test]
fn it_stands_up_only_where_there_is_room() {
    let bodies = [ground(), block([1.0, 1.2, -5.0], [3.0, 3.0, 5.0])];
    let mut stage = Stage::new(bodies, CharacterSettings::default(), Vec3::ZERO);
    stage.walk([2.0, 0.0, 0.0], 60);
    assert_near(stage.position().x, 1.0 - PADDED, 1e-3);

    assert!(stage.world.set_character_shape(ME, CROUCHED).unwrap());
    assert_eq!(stage.walk([2.0, 0.0, 0.0], 40), 40);
    assert!(!stage.world.set_character_shape(ME, FIGURES[0]).unwrap());
    assert_eq!(stage.me().settings().shape, CROUCHED);

    stage.walk([2.0, 0.0, 0.0], 60);
    assert!(stage.world.set_character_shape(ME, FIGURES[0]).unwrap());
    assert_at(stage.position(), [1.0 - PADDED + 200.0 * TICK, 0.0, 0.0], 1e-3);
}

#[test]
fn a_wider_foot_fits_on_a_slope() {
    let mut stage = Stage::new([slope(30.0)], CharacterSettings::default(), Vec3::Y).landed();
    assert!(stage.world.set_character_shape(ME, FIGURES[4]).unwrap());
    assert!(stage.me().is_grounded());
    assert_near(stage.me().contacts()[0].gap, 0.0, 1e-4);
}

#[test]
fn removing_one_character_leaves_the_others_where_they_were() {
    let mut stage = Stage::new([ground()], CharacterSettings::default(), Vec3::ZERO);
    for x in [1, 2, 4] {
        stage.world.add_character(CharacterId(x), CharacterSettings::default(), [x as f32, 0.0, 0.0]).unwrap();
    }
    for x in [1, 2] {
        stage.world.remove_character(CharacterId(x)).unwrap();
    }
    assert!(stage.world.characters().map(Character::id).eq([CharacterId(4), ME]));
    stage.walk([4.0, 0.0, 0.0], 60);
    assert_near(stage.position().x, 4.0 - 2.0 * PADDED, 1e-3);
}

#[test]
fn nonsense_is_refused_and_changes_nothing() {
    let Stage { mut world, .. } = Stage::new([ground()], CharacterSettings::default(), Vec3::ZERO);
    let bad_settings = [
        (settings(|it| it.shape = Primitive::Empty), "volume"),
        (settings(|it| it.shape = Primitive::Sphere { radius: -1.0 }), "radius"),
        (settings(|it| (it.shape, it.padding) = (FIGURES[4], 0.0)), "padding"),
        (settings(|it| it.up = Vec3::ZERO), "up"),
        (settings(|it| it.max_slope = 50.0), "radians"),
        (settings(|it| it.recovery = 2.0), "recovery"),
        (settings(|it| it.step_up = f32::NAN), "step_up"),
        (settings(|it| it.gravity = -9.81), "gravity"),
    ];
    for (settings, word) in bad_settings {
        let message = world.set_character_settings(ME, settings).unwrap_err().to_string();
        assert!(message.starts_with("character 7: ") && message.contains(word), "{message}");
        assert!(world.add_character(CharacterId(0), settings, Vec3::ZERO).is_err());
    }
    for (velocity, seconds) in [(Vec3::NAN, TICK), (Vec3::MAX, TICK), (Vec3::X, 0.0), (Vec3::X, f32::NAN)] {
        assert!(world.move_character(ME, velocity, seconds).is_err());
        assert!(world.walk_character(ME, velocity, 0.0, seconds).is_err());
    }
    assert!(world.walk_character(ME, Vec3::X, f32::INFINITY, TICK).is_err());
    assert!(world.set_character_position(ME, Vec3::INFINITY).is_err());
    let again = world.add_character(ME, CharacterSettings::default(), Vec3::ONE);
    assert!(matches!(again, Err(WorldError::DuplicateCharacter(ME))));
    assert!(matches!(world.remove_character(CharacterId(0)), Err(WorldError::UnknownCharacter(_))));
    let left: Vec<_> = world.characters().map(|it| (it.position(), *it.settings())).collect();
    assert_eq!(left, [(Vec3::ZERO, CharacterSettings::default())]);
}

#[test]
fn a_fall_gains_speed_only_up_to_the_limit() {
    let mut stage = Stage::new([], CharacterSettings::default(), Vec3::ZERO);
    stage.walk(Vec3::ZERO, 600);
    assert_near(stage.me().velocity().y, -55.0, 0.01);
}

#[test]
fn moves_allocate_nothing() {
    let bodies = [ground(), block([1.0, 0.0, -9.0], [2.0, 0.3, 9.0]), extrusion(&[[4.0, 0.0], [4.0, 5.0]], 9)];
    let mut stage = Stage::new(bodies, CharacterSettings::default(), Vec3::ZERO);
    let lap = |stage: &mut Stage| stage.walk([4.0, 0.0, 1.0], 90) + stage.walk([-4.0, 0.0, -1.0], 90);
    lap(&mut stage);
    assert_eq!(allocation_counter::measure(|| assert_eq!(lap(&mut stage), 180)).count_total, 0);
}
