//! The physics engine that moves the rigid bodies.

use anyhow::Result;
use hullpack::backend::AnyBackend;
use hullpack::{Pack, World};
use hullpack_rapier::Rapier;

use crate::level::origin_for;

/// Nothing else in the server knows which engine it has.
pub(crate) type Simulation = World<AnyBackend>;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Engine {
    Rapier,
    /// The level must be cooked with `--payload jolt`
    Jolt,
}

impl Engine {
    /// An empty world, whose origin suits a level.
    pub(crate) fn world_for(self, pack: &Pack) -> Result<Simulation> {
        let backend = match self {
            Self::Rapier => AnyBackend::new(Rapier::new()),
            #[cfg(feature = "jolt")]
            Self::Jolt => {
                AnyBackend::new(hullpack_jolt::Jolt::new().with_threads(std::thread::available_parallelism()?))
            }
            #[cfg(not(feature = "jolt"))]
            Self::Jolt => anyhow::bail!("this server was built without Jolt; build it with `--features jolt`"),
        };
        Ok(World::with_backend(backend, origin_for(pack)?))
    }
}

/// After a level is loaded, warns of the bodies that do not collide as they were drawn.
#[cfg(feature = "jolt")]
pub(crate) fn warn_of_fallbacks(world: &Simulation) {
    use std::io::Write;

    for (body, shape) in world.backend().downcast_ref().into_iter().flat_map(hullpack_jolt::Jolt::fallbacks) {
        let body = world.body(body).map_or("", hullpack::Body::name);
        let remedy = "cook the level with `--payload jolt`";
        let _ =
            writeln!(std::io::stderr(), "warning: {body:?} collides by the fallback of the shape {shape:?}; {remedy}");
    }
}

#[cfg(not(feature = "jolt"))]
pub(crate) fn warn_of_fallbacks(_: &Simulation) {}
