//! A level's rigid bodies, left to themselves for a number of ticks.

use anyhow::Result;
use hullpack::Motion;
use serde::Serialize;

use crate::engine::{Engine, warn_of_fallbacks};
use crate::level::Level;
use crate::report;
use crate::tick::TICK;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    level: Level,
    /// How many ticks, of 1/60 s each
    #[arg(long)]
    ticks: u64,
    /// The physics engine that moves the rigid bodies
    #[arg(long, value_enum, default_value_t = Engine::Rapier)]
    backend: Engine,
}

/// Where a body has got to, in the level's coordinates.
#[derive(Serialize)]
struct BodyLine<'a> {
    body: &'a str,
    /// Of the body's origin, which need not be its centre of mass.
    position: [f64; 3],
    rotation: [f32; 4],
    /// Of its centre of mass.
    velocity: [f32; 3],
    angular_velocity: [f32; 3],
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let pack = options.level.open()?;
    let mut world = options.backend.world_for(&pack)?;
    world.instantiate(&pack)?;
    warn_of_fallbacks(&world);
    for _ in 0..options.ticks {
        world.step(TICK);
    }
    for body in world.bodies().filter(|body| body.state().motion != Motion::Static) {
        let (pose, velocity) = (body.pose(), body.velocity());
        report(&BodyLine {
            body: body.name(),
            position: (world.origin() + pose.position.as_dvec3()).into(),
            rotation: pose.rotation.into(),
            velocity: velocity.linear.into(),
            angular_velocity: velocity.angular.into(),
        });
    }
    Ok(())
}
