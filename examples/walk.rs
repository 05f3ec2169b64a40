//! Drops a character into the courtyard, and walks it for three seconds.

#![expect(clippy::print_stdout, reason = "an example")]

use examples::{Outcome, courtyard};
use hullpack::{CharacterId, CharacterSettings, World};

const TICK: f32 = 1.0 / 60.0;

fn main() -> Outcome {
    let (mut world, player) = (World::new(), CharacterId(1));
    world.instantiate(&courtyard()?)?;
    world.add_character(player, CharacterSettings::default().with_step_up(0.3), [0.0, 3.0, 0.0])?;

    for tick in 1..=180 {
        world.step(TICK);
        let character = world.walk_character(player, [2.0, 0.0, 0.0], 0.0, TICK)?;
        if tick % 30 == 0 {
            let footing = if character.is_grounded() { "on the ground" } else { "in the air" };
            println!("{:.1} s: {:.2}, {footing}", tick as f32 * TICK, character.position());
        }
    }
    Ok(())
}
