//! The section of a snapshot for what only a backend with dynamics knows: the gravity, and which bodies sleep.

use glam::Vec3;
use hullpack_schema::Motion;

use super::wire::{Reader, Tag, Writer, record};
use super::{SnapshotError, require};
use crate::backend::Backend;
use crate::body::{Body, BodyId};
use crate::math::Velocity;
use crate::stage::Stage;
use crate::world::World;

const TAG: Tag = *b"SIMU";

pub(super) struct Simulation {
    gravity: Vec3,
    asleep: Vec<BodyId>,
}

record!(Simulation { gravity, asleep });

impl Simulation {
    pub(super) fn take(input: &mut Reader<'_>) -> Result<Option<Self>, SnapshotError> {
        let Some(mut simulation) = input.take_section::<Self>(TAG)? else { return Ok(None) };
        require(Velocity::is_in_range(simulation.gravity), "the gravity is too strong")?;
        simulation.asleep.sort_unstable();
        Ok(Some(simulation))
    }
}

fn dynamic_bodies(stage: &Stage) -> impl Iterator<Item = BodyId> {
    stage.bodies.iter().filter(|body| body.state.motion == Motion::Dynamic).map(Body::id)
}

impl<B: Backend> World<B> {
    pub(super) fn put_simulation(&self, out: &mut Writer) {
        if let Some(dynamics) = self.backend.as_dynamics() {
            let asleep = dynamic_bodies(&self.stage).filter(|&id| dynamics.is_asleep(id)).collect();
            out.put_section(TAG, &Simulation { gravity: dynamics.gravity(), asleep });
        }
    }

    /// A backend without dynamics has no use for either.
    pub(super) fn resume_simulation(&mut self, Simulation { gravity, asleep }: &Simulation) {
        let Some(dynamics) = self.backend.as_dynamics_mut() else { return };
        dynamics.set_gravity(*gravity);
        dynamic_bodies(&self.stage)
            .filter(|id| asleep.binary_search(id).is_ok())
            .for_each(|id| dynamics.set_asleep(id, true));
    }
}
