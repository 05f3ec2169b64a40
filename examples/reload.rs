//! Replaces a level with an edited one. A game gets its new packs from a `PackWatcher`.

#![expect(clippy::print_stdout, reason = "an example")]

use examples::{Outcome, cooker, open};
use hullpack::{Pack, Primitive, Transform, World};
use hullpack_cooker::{BodyDescription, Description, ShapeDescription};

fn level(door_at: f64) -> Outcome<Pack> {
    let mut level = Description::new();
    let block = level.add_shape(ShapeDescription::new("Block", Primitive::Box { half_extents: [0.5; 3].into() }));
    level.add_body(BodyDescription::new("Crate", block, Transform::IDENTITY));
    level.add_body(BodyDescription::new("Door", block, Transform::from_translation([door_at, 0.0, 0.0])));
    open(&cooker().cook(&level)?)
}

fn main() -> Outcome {
    let mut world = World::new();
    let id = world.instantiate(&level(3.0)?)?;
    world.set_scale(world.find_body("Crate").ok_or("there is no crate")?, [2.0; 3])?;

    let report = world.reload(id, &level(5.0)?)?;
    println!("The reload changed {} of {} bodies.", report.commits.len(), world.body_count());
    for body in world.bodies() {
        println!("{} is at {}, with the scale {}.", body.name(), body.pose().position, body.state().scale);
    }
    Ok(())
}
