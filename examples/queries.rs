//! Asks three questions about the courtyard.

#![expect(clippy::print_stdout, reason = "an example")]

use examples::{Outcome, courtyard};
use hullpack::{Filter, Overlap, Primitive, Ray, Sweep, World};

fn main() -> Outcome {
    let mut world = World::new();
    world.instantiate(&courtyard()?)?;
    let (all, above, down) = (Filter::new(), [0.0, 10.0, -4.5], [0.0, -1.0, 0.0]);

    let hit = world.cast_ray(&Ray::new(above, down), &all).ok_or("the ray hit nothing")?;
    let material = world.resolve(&hit)?.material.map_or("no material", |material| &material.name);
    println!("A ray meets {} ({material}) after {} m.", world.body(hit.body)?.name(), hit.distance);

    let ball = Primitive::Sphere { radius: 0.5 };
    let landing = world.sweep(&Sweep::new(&ball, above, down, 20.0), &all).ok_or("the ball hit nothing")?;
    println!("A ball falls {} m, and lands at {}.", landing.distance, landing.point);

    let mut hits = Vec::new();
    world.overlap(&Overlap::new(&Primitive::Sphere { radius: 2.0 }, landing.point), &all, &mut hits);
    hits.sort_by_key(|hit| hit.body);
    hits.dedup_by_key(|hit| hit.body);
    for hit in &hits {
        println!("A blast of 2 m there reaches {}.", world.body(hit.body)?.name());
    }
    Ok(())
}
