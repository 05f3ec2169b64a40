//! Drops a crate into the courtyard, with Rapier as the backend.

#![expect(clippy::print_stdout, reason = "an example")]

use examples::{Outcome, courtyard};
use hullpack::dynamics::Event;
use hullpack::{Motion, NewBody, Primitive, Shape, World};
use hullpack_rapier::Rapier;

fn main() -> Outcome {
    let mut world = World::with_backend(Rapier::new(), [0.0; 3]);
    world.instantiate(&courtyard()?)?;
    let cube = NewBody::new(Shape::primitive(Primitive::Box { half_extents: [0.4; 3].into() })?);
    let cube = world.spawn(cube.with_motion(Motion::Dynamic).with_mass(20.0).at([0.0, 6.0, -4.5]))?;

    for tick in 1..=180 {
        world.step(1.0 / 60.0);
        for event in world.events() {
            if let Event::ContactBegan(contact) | Event::Hit(contact) = event
                && let Some([_, other]) = contact.seen_from(cube)
            {
                let (name, material) = (world.body(other.body)?.name(), other.material().map(|it| &it.name));
                println!("Tick {tick}: it strikes {name}, of {material:?}, with {:.0} N·s.", contact.impulse);
            }
        }
    }
    println!("The crate ends at {:.3}.", world.body(cube)?.pose().position);
    Ok(())
}
