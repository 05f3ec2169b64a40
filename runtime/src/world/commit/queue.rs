//! Candidates from many threads, committed in an order that does not depend on their timing.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::backend::Backend;
use crate::body::BodyState;
use crate::world::{Candidate, Commit, World, WorldError};

/// Collects candidates from any thread. Clones are the same queue.
#[derive(Clone, Debug, Default)]
pub struct CommitQueue(Arc<Mutex<Vec<(u64, Candidate)>>>);

impl CommitQueue {
    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// Queues a candidate under a key of your choosing, such as the index of the job that made it. Lower keys go first.
    pub fn push(&self, key: u64, candidate: Candidate) {
        self.entries().push((key, candidate));
    }

    fn entries(&self) -> MutexGuard<'_, Vec<(u64, Candidate)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<B: Backend> World<B> {
    /// Commits all that is queued, one candidate at a time, and returns each key with its result.
    ///
    /// The order is by key, then by body, then by content. Of several candidates from one generation of a body, the
    /// first valid one wins and the others are stale.
    pub fn commit_queue(&mut self, queue: &CommitQueue) -> Vec<(u64, Result<Commit, WorldError>)> {
        let mut entries = std::mem::take(&mut *queue.entries());
        entries.sort_by(|(a_key, a), (b_key, b)| (a_key, a.body).cmp(&(b_key, b.body)).then_with(|| by_content(a, b)));
        entries.into_iter().map(|(key, candidate)| (key, self.commit(candidate))).collect()
    }
}

/// An order with no meaning, except that it is the same on every machine. Only candidates that would do the same tie.
fn by_content(a: &Candidate, b: &Candidate) -> Ordering {
    fn bits(candidate: &Candidate) -> impl Ord {
        let BodyState { shape: _, scale, material, layer, motion, trigger, walkable, mass, tuning, part_layers } =
            &candidate.state;
        let material = material.as_deref().map(|material| {
            let modes = [material.friction_combine, material.restitution_combine].map(|mode| mode as u8);
            (&material.name, material.friction.to_bits(), material.restitution.to_bits(), modes)
        });
        let pose = candidate
            .pose
            .map(|pose| (pose.position.to_array().map(f32::to_bits), pose.rotation.to_array().map(f32::to_bits)));
        let state = (
            scale.to_array().map(f32::to_bits),
            material,
            layer,
            *motion as u8,
            trigger,
            walkable,
            mass.map(f32::to_bits),
        );
        // Floats are printed with all their bits, and only rivals for one key and one body are ever compared.
        let dynamics = format!("{tuning:?} {:?}", candidate.velocity);
        (candidate.generation, state, pose, &candidate.edited_parts, part_layers, dynamics)
    }
    // Shapes come last, because the id of an edited compound takes a visit to every part.
    bits(a).cmp(&bits(b)).then_with(|| a.state.shape.id().cmp(&b.state.shape.id()))
}
