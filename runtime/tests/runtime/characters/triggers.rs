//! Characters in triggers.

use hullpack::dynamics::Event;

use super::*;

fn events(stage: &mut Stage, speed: f32, ticks: usize) -> Vec<Event> {
    let tick = |_| {
        stage.tick([speed, 0.0, 0.0], 0.0);
        let saved = stage.world.snapshot();
        let events = stage.world.events().to_vec();
        stage.world.restore(&saved, &[]).unwrap();
        events
    };
    (0..ticks).flat_map(tick).collect()
}

fn gate(inner_body: bool) -> (Stage, [Event; 2]) {
    let bodies = [ground(), block([2.0, 0.0, -2.0], [2.01, 3.0, 2.0]).trigger()];
    let stage = Stage::new(bodies, settings(|it| it.inner_body = inner_body), Vec3::ZERO);
    let (trigger, visitor) = (stage.bodies[1], ME.into());
    (stage, [Event::TriggerEntered { trigger, visitor }, Event::TriggerLeft { trigger, visitor }])
}

#[test]
fn it_enters_and_leaves_a_thin_trigger_once_at_any_speed() {
    for (speed, inner_body) in [(4.0, false), (4.0, true), (45.0, false), (180.0, false), (180.0, true)] {
        let (mut stage, passage) = gate(inner_body);
        assert_eq!(events(&mut stage, speed, (400.0 / speed) as usize), passage, "{speed}");
    }
}

#[test]
fn a_teleport_crosses_nothing_and_a_removal_is_a_leaving() {
    let (mut stage, [entered, left]) = gate(false);
    stage.tick(Vec3::X, 0.0);
    stage.world.set_character_position(ME, [9.0, 0.0, 0.0]).unwrap();
    assert_eq!(events(&mut stage, 0.0, 2), []);
    stage.world.set_character_position(ME, [2.0, 0.0, 0.0]).unwrap();
    assert_eq!(events(&mut stage, 0.0, 2), [entered]);
    assert!(stage.world.characters_inside(stage.bodies[1]).eq([ME]));
    stage.world.remove_character(ME).unwrap();
    stage.world.step(TICK);
    assert_eq!(stage.world.events(), [left]);
}
