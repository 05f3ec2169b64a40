//! A world composes the rooms below it: a stage, a backend, characters and levels. It alone changes them, in order.

mod characters;
mod checkpoint;
mod commit;
mod error;
mod events;
mod forces;
mod history;
mod joints;
mod journal;
mod level;
mod query;
mod rigs;
mod save;
mod step;

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec3};

pub use checkpoint::Checkpoint;
pub use commit::{Applied, Batch, BatchReport, Candidate, Change, Commit, CommitQueue, Drift, FeedEntry};
pub use error::{WorldError, WorldErrorKind};
pub use level::ReloadReport;
pub use save::{Delta, DeltaError, SnapshotError};
pub use step::StepReport;

use crate::artifact::Registry;
use crate::backend::{Backend, QueryOnly};
use crate::body::{Body, BodyId, LevelId};
use crate::character::{CharacterId, CharacterSet};
use crate::dynamics::{Triggers, Visits};
use crate::joint::JointTable;
use crate::math::Pose;
use crate::stage::Stage;

/// Bodies that share shapes, and a backend that may simulate them.
///
/// Queries take `&self` and changes take `&mut self`; there are no locks inside. Queries are always answered by the
/// world's own broad phase, so they give the same bits whatever the backend. Positions are `f32`, relative to an `f64` origin.
pub struct World<B: Backend = QueryOnly> {
    origin: DVec3,
    stage: Stage,
    backend: B,
    levels: BTreeMap<LevelId, level::Level>,
    next_level: u64,
    /// The bodies that [`step`](Self::step) must move itself, because the backend does not simulate.
    coasting: BTreeSet<BodyId>,
    destinations: step::Destinations,
    joints: JointTable,
    rigs: rigs::Rigs,
    triggers: Triggers,
    visits: Visits,
    happenings: events::Happenings,
    feed: commit::Feed,
    journal: journal::Journal,
    history: history::History,
    /// The state hash, as of a mark, once the game has asked for it.
    hashed: Option<(journal::Mark, u64)>,
    step_report: StepReport,
    registry: Registry,
    characters: CharacterSet,
    /// During a step, the characters that stand on something that can move, and its pose before the step.
    riders: Vec<(CharacterId, BodyId, Pose)>,
    /// And those that a kinematic body may have run into.
    struck: Vec<(CharacterId, BodyId)>,
}

impl World {
    /// An empty world that answers queries and simulates nothing.
    pub fn new() -> Self {
        Self::with_origin(DVec3::ZERO)
    }

    /// As [`new`](Self::new), around an origin. Put it near where the game is played: `f32` has 0.1 mm at 1 km.
    pub fn with_origin(origin: impl Into<DVec3>) -> Self {
        Self::with_backend(QueryOnly, origin)
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Backend> World<B> {
    /// An empty world around an origin, whose bodies a backend holds too.
    pub fn with_backend(backend: B, origin: impl Into<DVec3>) -> Self {
        Self {
            origin: origin.into(),
            stage: Stage::default(),
            backend,
            step_report: StepReport::default(),
            levels: BTreeMap::new(),
            next_level: 0,
            coasting: BTreeSet::new(),
            destinations: BTreeMap::new(),
            joints: JointTable::default(),
            rigs: Default::default(),
            triggers: Triggers::default(),
            visits: Visits::default(),
            happenings: Default::default(),
            feed: Default::default(),
            journal: Default::default(),
            history: Default::default(),
            hashed: None,
            registry: Registry::new(),
            characters: CharacterSet::default(),
            riders: Vec::new(),
            struck: Vec::new(),
        }
    }

    /// The point of the level that is at zero in this world.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// A point of the level, in this world's coordinates.
    pub fn to_local(&self, point: impl Into<DVec3>) -> Vec3 {
        (point.into() - self.origin).as_vec3()
    }

    /// The backend, to read its engine's own state.
    pub fn backend(&self) -> &B {
        &self.backend
    }

    /// The backend, for what only its engine offers. Shapes changed through it are drift, which the next commit repairs.
    pub fn backend_mut(&mut self) -> &mut B {
        &mut self.backend
    }

    /// The broad phase that answers queries, so that tests can make it drift as they would a backend.
    #[doc(hidden)]
    pub fn scene_mut(&mut self) -> &mut dyn Backend {
        &mut self.stage.broad_phase
    }

    /// The registry through which the packs in this world share equal geometry.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// How many bodies there are.
    pub fn body_count(&self) -> usize {
        self.stage.bodies.len()
    }

    /// The body with an id. An id whose body was removed is an error, and never another body.
    pub fn body(&self, id: BodyId) -> Result<&Body, WorldError> {
        self.stage.bodies.get(id).ok_or(WorldError::StaleBody(id))
    }

    /// All bodies, in the order of their ids.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.stage.bodies.iter()
    }

    /// The bodies with a name, in the order of their ids. There is one for each time that its pack was instantiated.
    pub fn bodies_named(&self, name: &str) -> impl Iterator<Item = &Body> {
        self.stage.bodies.named(name)
    }

    /// The first body with a name.
    pub fn find_body(&self, name: &str) -> Option<BodyId> {
        self.bodies_named(name).next().map(Body::id)
    }
}

impl<B: Backend> std::fmt::Debug for World<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("origin", &self.origin)
            .field("bodies", &self.body_count())
            .finish_non_exhaustive()
    }
}
