//! Walks a player out through the courtyard's gate. Its doors hang on hinges that the level's file describes.

#![expect(clippy::print_stdout, reason = "an example")]

use examples::{Outcome, courtyard};
use hullpack::{CharacterId, CharacterSettings, World};
use hullpack_rapier::Rapier;

const TICK: f32 = 1.0 / 60.0;

fn main() -> Outcome {
    let (mut world, player) = (World::with_backend(Rapier::new(), [0.0; 3]), CharacterId(1));
    world.instantiate(&courtyard()?)?;
    world.add_character(player, CharacterSettings::default(), [0.0, 0.0, 10.0])?;
    let hinge = world.find_joint("Gate/Arch/West/Hinge").ok_or("the gate has no hinge")?;

    for tick in 1..=480 {
        let pace = if world.character(player)?.position().z < 15.0 { 2.0 } else { 0.0 };
        let z = world.walk_character(player, [0.0, 0.0, pace], 0.0, TICK)?.position().z;
        world.step(TICK);
        if tick % 60 == 0 {
            let angle = world.joint_pose(hinge)?.rotation.to_scaled_axis().y.to_degrees();
            println!("{} s: the player is at z = {z:.1}, and the west door stands at {angle:.0}°", tick / 60);
        }
    }
    Ok(())
}
