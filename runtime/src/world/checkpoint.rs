//! Going back to an earlier moment, at the cost of what has changed since.

use std::fmt;

use super::commit::Patch;
use super::events::Happenings;
use super::journal::{Earlier, Mark, Overlay};
use super::step::Destinations;
use super::{StepReport, World, WorldError};
use crate::backend::{Backend, BackendError, Rewind, Saved};
use crate::body::BodyId;
use crate::character::CharacterId;
use crate::dynamics::Triggers;

/// A moment that its world can be [rewound](World::rewind) to. It lives in memory; a snapshot is the one with bytes.
///
/// While it lives, the world keeps the old state of all that changes, and with that the packs of removed shapes.
#[must_use = "a checkpoint is forgotten when it is dropped"]
pub struct Checkpoint {
    mark: Mark,
    backend: Option<Saved>,
    // What one step leaves for the next. That follows the number of things that move or touch, so it is simply copied.
    destinations: Destinations,
    triggers: Triggers,
    visits: Vec<(BodyId, CharacterId)>,
    happenings: Happenings,
    step_report: StepReport,
    tick: Option<u64>,
    clock: u64,
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint").field("tick", &self.tick).finish_non_exhaustive()
    }
}

/// `None` for a backend that has nothing to save.
fn rewinder(backend: &mut impl Backend) -> Result<Option<&mut dyn Rewind>, BackendError> {
    let simulates = backend.simulates();
    match backend.as_rewind() {
        None if simulates => Err(BackendError::lacking("checkpoints")),
        rewinder => Ok(rewinder),
    }
}

impl<B: Backend> World<B> {
    /// Marks the present, to come back to. It costs what moves and touches, however many bodies stand still.
    ///
    /// It fails only if the backend simulates and cannot be rewound.
    ///
    /// ```
    /// use hullpack::{NewBody, Primitive, Shape, World};
    ///
    /// let mut world = World::new();
    /// let ball = world.spawn(NewBody::new(Shape::primitive(Primitive::Sphere { radius: 0.5 })?))?;
    /// let before = world.checkpoint()?;
    /// world.remove(ball)?;
    /// world.rewind(&before)?;
    /// assert!(world.body(ball).is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checkpoint(&mut self) -> Result<Checkpoint, WorldError> {
        Ok(Checkpoint {
            backend: rewinder(&mut self.backend)?.map(Rewind::save),
            mark: self.mark(),
            destinations: self.destinations.clone(),
            triggers: self.triggers.clone(),
            visits: self.visits.inside.clone(),
            happenings: self.happenings.clone(),
            step_report: self.step_report.clone(),
            tick: self.history.tick,
            clock: self.history.clock,
        })
    }

    /// Makes the world what it was at a checkpoint, so that the same calls give the same bits, ids and events again.
    ///
    /// Every checkpoint stays valid, the later ones too. Ids, hits and candidates from after this one must be dropped,
    /// since they will be given out again. The feed tells of each body that comes back, changes back or goes.
    pub fn rewind(&mut self, checkpoint: &Checkpoint) -> Result<(), WorldError> {
        let Checkpoint { mark, backend, destinations, triggers, visits, happenings, step_report, tick, clock } =
            checkpoint;
        let patch = self.earlier(mark).ok_or(WorldError::ForeignCheckpoint)?.to_patch(self.stage.bodies.vacant().len());
        if let Some((rewinder, saved)) = rewinder(&mut self.backend)?.zip(backend.as_ref()) {
            rewinder.restore(saved)?;
        }
        self.publish_patch(patch);
        self.move_mark(mark);
        self.destinations.clone_from(destinations);
        self.triggers.clone_from(triggers);
        self.visits.inside.clone_from(visits);
        self.happenings.clone_from(happenings);
        self.step_report.clone_from(step_report);
        self.history.rewind(*tick, *clock);
        Ok(())
    }
}

impl Earlier<'_> {
    fn to_patch(&self, vacant_count: usize) -> Patch {
        fn owned<K: Copy, V: Clone>(overlay: &Overlay<'_, K, V>) -> Vec<(K, Option<V>)> {
            overlay.iter().map(|(&key, image)| (key, image.cloned())).collect()
        }
        let kept = self.vacant.keys().next().map_or(vacant_count, |&lowest| lowest as usize);
        Patch {
            globals: self.globals.clone(),
            bodies: owned(&self.bodies),
            vacant: (kept, self.vacant.values().filter_map(|id| id.copied()).collect()),
            characters: owned(&self.characters),
            joints: owned(&self.joints),
            rigs: owned(&self.rigs),
            levels: owned(&self.levels),
        }
    }
}
