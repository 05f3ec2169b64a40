//! The commit protocol: validate, apply, read back, and only then publish. `docs/architecture.md` has a diagram.

mod audit;
mod candidate;
mod feed;
mod join;
mod joints;
mod patch;
mod queue;

use glam::Vec3;
use hullpack_schema::Motion;

pub use audit::Drift;
pub use candidate::{Batch, Candidate};
pub(super) use feed::Feed;
pub use feed::{Change, FeedEntry};
pub(super) use joints::JointEdits;
use joints::JointPlan;
pub(super) use patch::Patch;
pub use queue::CommitQueue;

use crate::backend::{Backend, BackendError, BodySpec, Mismatch, Scope, compare_tuning};
use crate::body::{Body, BodyId, LayerMask, Layers, NewBody};
use crate::joint::JointId;
use crate::math::Velocity;
use crate::shape::{Shape, ShapeError};
use crate::stage::{Proxy, Stage};
use crate::world::{World, WorldError};

/// How a commit reached the backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Applied {
    /// Its live shapes were as last committed, and were changed in place.
    Patched,
    /// The body was made anew, because the change needed that or because its shapes had drifted.
    Rebuilt,
}

/// A published change to one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Commit {
    /// The body that was changed.
    pub body: BodyId,
    /// The generation from which the next candidate must be taken.
    pub generation: u64,
    /// Its geometry generation, which has advanced if its shape changed.
    pub geometry_generation: u64,
    /// Whether it was patched or rebuilt.
    pub applied: Applied,
    /// How its live shapes had drifted from the previous commit, if they had. They no longer do.
    pub repaired: Option<Mismatch>,
}

/// What a committed [`Batch`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchReport {
    /// For each change, in order.
    pub commits: Vec<Commit>,
    /// For each new body, in order.
    pub spawned: Vec<BodyId>,
    /// For each new joint, in order.
    pub joints: Vec<JointId>,
}

/// Reads a body back from a backend, and compares it with what it should be.
fn confirm(backend: &dyn Backend, spec: &BodySpec<'_>, scope: Scope<'_>) -> Result<(), Mismatch> {
    if !backend.simulates() {
        return Ok(());
    }
    backend.observe(spec.id, scope)?.compare(spec, scope)?;
    match backend.as_dynamics().filter(|_| spec.state.tuning.is_some()) {
        Some(dynamics) => compare_tuning(&dynamics.observe_tuning(spec.id)?, spec),
        None => Ok(()),
    }
}

/// Refuses a body that a simulation would hold without a setting of it, and names that setting.
fn check_capabilities(backend: &dyn Backend, body: &Body) -> Result<(), BackendError> {
    if !backend.simulates() || backend.as_dynamics().is_some() {
        return Ok(());
    }
    let has_layers = body.state.layers() != body.state.layer.into();
    let tuned = body.state.tuning.iter().flat_map(|tuning| tuning.changed());
    tuned.chain(has_layers.then_some("part_layers")).next().map_or(Ok(()), |setting| {
        Err(BackendError::lacking(&format!("`{setting}`, which the body {:?} asks for", body.name())))
    })
}

fn rebuild(backend: &mut dyn Backend, spec: &BodySpec<'_>) -> Result<(), WorldError> {
    backend.rebuild(spec)?;
    confirm(backend, spec, Scope::Everything).map_err(|mismatch| WorldError::NotObserved(spec.id, mismatch))
}

/// Takes a backend from `old` to `new`, and notes in `commit` how.
fn apply(
    backend: &mut dyn Backend,
    [old, new]: [&BodySpec<'_>; 2],
    scope: Scope<'_>,
    commit: &mut Commit,
) -> Result<(), WorldError> {
    let drift = confirm(backend, old, scope).err();
    commit.repaired = commit.repaired.or(drift);
    if drift.is_some() || !backend.patch(old, new, scope)? {
        commit.applied = Applied::Rebuilt;
        return rebuild(backend, new);
    }
    confirm(backend, new, scope).map_err(|mismatch| WorldError::NotObserved(new.id, mismatch))
}

/// A candidate that has passed validation.
struct Successor {
    /// The body as it will be if this is published.
    body: Body,
    edited_parts: Option<Vec<usize>>,
    sets_velocity: bool,
}

impl Successor {
    /// Takes a backend to it, under `layers`. The commit says how, and counts for nothing after an error.
    fn apply(&self, backend: &mut dyn Backend, stage: &Stage, layers: &Layers) -> (Commit, Result<(), WorldError>) {
        let Body { id: body, generation, geometry_generation, .. } = self.body;
        let old = stage.bodies.get(body).expect("its predecessor was there when it was validated");
        let specs @ [old, new] = [&BodySpec::of(old, &stage.layers), &BodySpec::of(&self.body, layers)];
        // A candidate that edits no part is observed in full: asking for what a body already claims is no shortcut.
        let parts = self.edited_parts.as_deref().filter(|parts| !parts.is_empty() && old.accepts == new.accepts);
        let repaired = audit::compare_proxy(&stage.broad_phase, old).err();
        let applied = if repaired.is_some() { Applied::Rebuilt } else { Applied::Patched };
        let mut commit = Commit { body, generation, geometry_generation, applied, repaired };
        let outcome = apply(backend, specs, parts.map_or(Scope::Everything, Scope::Parts), &mut commit);
        (commit, outcome)
    }
}

fn insert(backend: &mut dyn Backend, bodies: &[Body], layers: &Layers) -> Result<(), WorldError> {
    if bodies.is_empty() || backend.ignores_bodies() {
        return Ok(());
    }
    bodies.iter().try_for_each(|body| check_capabilities(backend, body))?;
    let specs: Vec<_> = bodies.iter().map(|body| BodySpec::of(body, layers)).collect();
    backend.insert(&specs)?;
    specs.iter().try_for_each(|spec| {
        confirm(backend, spec, Scope::Everything).map_err(|found| WorldError::NotObserved(spec.id, found))
    })
}

impl<B: Backend> World<B> {
    /// Applies a candidate, reads the backend's shapes back, and publishes the new generation if they agree with it.
    ///
    /// It is refused if the body has had another commit since the candidate was taken, or if it is invalid. If the
    /// backend fails or ends up with other shapes, the old state is restored.
    ///
    /// ```
    /// use hullpack::{NewBody, Primitive, Shape, World};
    ///
    /// let mut world = World::new();
    /// let ball = world.spawn(NewBody::new(Shape::primitive(Primitive::Sphere { radius: 1.0 })?))?;
    /// let mut candidate = world.candidate(ball)?;
    /// candidate.set_scale([-2.0, 2.0, 2.0]).set_trigger(true);
    /// assert_eq!(world.commit(candidate)?.generation, 1);
    /// assert!(world.set_scale(ball, [1.0, 2.0, 1.0]).is_err(), "a sphere cannot be stretched");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn commit(&mut self, candidate: Candidate) -> Result<Commit, WorldError> {
        if !self.joints.is_empty() && self.joints.of(candidate.body).next().is_some() {
            return self.commit_batch(candidate.into()).map(|report| report.commits[0]);
        }
        // This is a batch of one, without the lists.
        self.stage.broad_phase.prepare_to_set(candidate.body);
        let layers = &self.stage.layers;
        let change = self.successor(candidate, layers)?;
        let (commit, outcome) = change.apply(&mut self.backend, &self.stage, layers);
        if let Err(cause) = outcome {
            let reached = BatchReport { commits: vec![commit], ..BatchReport::default() };
            return Err(self.roll_back(&reached, &JointPlan::default(), cause));
        }
        self.feed.begin_batch();
        self.publish_change(change);
        Ok(commit)
    }

    /// Commits a batch, entirely or not at all.
    pub fn commit_batch(&mut self, batch: Batch) -> Result<BatchReport, WorldError> {
        self.commit_with_layers(batch, None)
    }

    /// Commits a new scale. Even the scale that the body already claims is observed, and repaired if it has drifted.
    pub fn set_scale(&mut self, body: BodyId, scale: impl Into<Vec3>) -> Result<Commit, WorldError> {
        let mut candidate = self.candidate(body)?;
        candidate.set_scale(scale);
        self.commit(candidate)
    }

    /// Adds a body.
    pub fn spawn(&mut self, body: NewBody) -> Result<BodyId, WorldError> {
        self.commit_batch(Batch { spawns: vec![body], ..Batch::new() }).map(|report| report.spawned[0])
    }

    /// Removes a body.
    pub fn remove(&mut self, body: BodyId) -> Result<(), WorldError> {
        self.commit_batch(Batch { removals: vec![body], ..Batch::new() }).map(drop)
    }

    /// Commits a batch together with new definitions of the layers.
    pub(super) fn commit_with_layers(
        &mut self,
        mut batch: Batch,
        layers: Option<Layers>,
    ) -> Result<BatchReport, WorldError> {
        let spawns = std::mem::take(&mut batch.spawns).into_iter().map(Ok);
        let spawned = self.validated(spawns, layers.as_ref().unwrap_or(&self.stage.layers))?;
        self.commit_validated(batch, spawned, layers)
    }

    /// The same, for a batch whose new bodies were taken out of it and [validated](Self::validated).
    pub(super) fn commit_validated(
        &mut self,
        mut batch: Batch,
        spawned: Vec<Body>,
        layers: Option<Layers>,
    ) -> Result<BatchReport, WorldError> {
        if let Some(layers) = &layers {
            self.add_refiltered(&mut batch, layers);
        }
        let Batch { changes, removals, joints, spawns: _ } = batch;
        self.check_ids(&changes, &removals)?;
        let new_layers = layers.as_ref().unwrap_or(&self.stage.layers);
        let changes = changes.into_iter().map(|candidate| self.successor(candidate, new_layers));
        let changes: Vec<Successor> = changes.collect::<Result<_, _>>()?;
        let mut joints = self.plan_joints(joints, changes.iter().map(|change| &change.body), &spawned, &removals)?;

        let mut report = BatchReport {
            commits: Vec::with_capacity(changes.len()),
            spawned: spawned.iter().map(Body::id).collect(),
            joints: std::mem::take(&mut joints.added),
        };
        let outcome = insert(&mut self.backend, &spawned, new_layers).and_then(|()| {
            changes.iter().try_for_each(|change| {
                let (commit, outcome) = change.apply(&mut self.backend, &self.stage, new_layers);
                report.commits.push(commit);
                outcome
            })
        });
        if let Err(cause) = outcome.and_then(|()| joints.apply(&mut self.backend, &self.joints)) {
            return Err(self.roll_back(&report, &joints, cause));
        }

        if let Some(layers) = layers {
            self.stage.layers = layers;
        }
        joints.publish(&mut self.backend, &mut self.joints);
        self.publish(spawned, changes, &removals);
        Ok(report)
    }

    /// Adds an unchanged candidate for each body whose filter the new layers change.
    fn add_refiltered(&self, batch: &mut Batch, layers: &Layers) {
        let refiltered =
            self.stage.layers.all().map(|(id, _)| id).filter(|&id| layers.accepts(id) != self.stage.layers.accepts(id));
        let refiltered: LayerMask = refiltered.collect();
        if refiltered != LayerMask::NONE {
            let listed = sorted_ids(&batch.changes, &batch.removals);
            let affected = |body: &&Body| {
                refiltered & body.state.layers() != LayerMask::NONE && listed.binary_search(&body.id).is_err()
            };
            batch.changes.extend(self.bodies().filter(affected).map(Candidate::of));
        }
    }

    fn check_ids(&self, changes: &[Candidate], removals: &[BodyId]) -> Result<(), WorldError> {
        removals.iter().try_for_each(|&id| self.body(id).map(drop))?;
        if let Some(owner) = removals.iter().find_map(|&id| self.character_of(id)) {
            let rule = "its inner body cannot be removed; remove the character, or turn `inner_body` off";
            return Err(WorldError::InvalidCharacter(owner, ShapeError::InvalidValue(rule)));
        }
        let ids = sorted_ids(changes, removals);
        ids.windows(2).find(|pair| pair[0] == pair[1]).map_or(Ok(()), |pair| Err(WorldError::RepeatedInBatch(pair[0])))
    }

    #[inline]
    fn successor(&self, candidate: Candidate, layers: &Layers) -> Result<Successor, WorldError> {
        let old = self.body(candidate.body)?;
        if candidate.generation != old.generation {
            return Err(WorldError::StaleCandidate {
                body: old.id,
                candidate: candidate.generation,
                current: old.generation,
            });
        }
        let Candidate { name, mut state, pose, velocity, edited_parts, .. } = candidate;
        // By content and never by address, so that a reload or a restored snapshot changes no generation.
        let is_reshaped = match &edited_parts {
            Some(edited) => !edited.is_empty(),
            None => !is_equal(&state.shape, &old.state.shape),
        };
        if edited_parts.as_ref().is_some_and(Vec::is_empty) {
            // A reload may have moved it to a newer pack since the candidate was taken.
            state.shape = old.state.shape.clone();
        }
        if state.tuning.is_none() && old.state.tuning.is_some() {
            // The backend must be told to undo the old one.
            state.tuning = Some(Default::default());
        }
        let kept_velocity = if state.motion == Motion::Static { Velocity::ZERO } else { old.velocity };
        let mut new = Body {
            id: old.id,
            // Moving a reference is much cheaper than counting a new one.
            name: if name == old.name { name } else { old.name.clone() },
            level: old.level,
            pose: pose.unwrap_or(old.pose),
            velocity: velocity.unwrap_or(kept_velocity),
            generation: old.generation.wrapping_add(1),
            geometry_generation: old.geometry_generation.wrapping_add(is_reshaped.into()),
            is_disabled: false,
            is_piece: old.is_piece,
            teleports: old.teleports.wrapping_add(pose.is_some().into()),
            state,
        };
        new.validate(layers).map_err(|fault| WorldError::of_fault(&new, fault))?;
        check_capabilities(&self.backend, &new)?;
        Ok(Successor { body: new, edited_parts, sets_velocity: velocity.is_some() })
    }

    /// The bodies that some new ones will be.
    pub(super) fn validated(
        &self,
        spawns: impl ExactSizeIterator<Item = Result<NewBody, WorldError>>,
        layers: &Layers,
    ) -> Result<Vec<Body>, WorldError> {
        let mut bodies = Vec::with_capacity(spawns.len());
        for (spawn, id) in spawns.zip(self.stage.bodies.next_ids()) {
            let body = bodies.push_mut(spawn?.born(id));
            let state = &body.state;
            if let Some((part, _)) = state.part_layers().find(|(part, _)| state.shape.find_part(part).is_none()) {
                return Err(WorldError::UnknownPart(id, part.to_owned()));
            }
            body.validate(layers).map_err(|fault| WorldError::of_fault(body, fault))?;
        }
        Ok(bodies)
    }

    /// Restores and observes every body that a failed batch reached, and disables those for which that fails too.
    fn roll_back(&mut self, reached: &BatchReport, joints: &JointPlan, cause: WorldError) -> WorldError {
        joints.withdraw(&mut self.backend, &self.joints);
        self.backend.remove(&reached.spawned);
        let mut disabled = Vec::new();
        for commit in &reached.commits {
            let Some(body) = self.stage.bodies.get_mut(commit.body) else { continue };
            body.is_disabled = rebuild(&mut self.backend, &BodySpec::of(body, &self.stage.layers)).is_err();
            if body.is_disabled {
                self.backend.disable(body.id);
                self.stage.broad_phase.remove(body.id);
                self.triggers.note(body);
                disabled.push(body.id);
            } else {
                self.stage.broad_phase.set(Proxy::of(body));
            }
        }
        joints.restore(&mut self.backend, &self.joints);
        if disabled.is_empty() { cause } else { WorldError::Disabled { bodies: disabled, cause: Box::new(cause) } }
    }

    /// Makes a batch that the backend has confirmed visible to queries and the feed. Nothing here can fail.
    fn publish(&mut self, spawned: Vec<Body>, changes: Vec<Successor>, removals: &[BodyId]) {
        self.feed.begin_batch();
        if !spawned.is_empty() {
            self.stage.broad_phase.extend(spawned.iter().map(Proxy::of));
        }
        for body in &spawned {
            self.feed.record(body, || Change::Spawned);
            self.triggers.note(body);
            self.track_coasting(body.id, body.velocity);
        }
        self.stage.bodies.extend(spawned);
        changes.into_iter().for_each(|change| self.publish_change(change));
        if !removals.is_empty() {
            self.backend.remove(removals);
        }
        for &id in removals {
            self.publish_removal(id);
            self.stage.bodies.remove(id);
            if self.rigs.at(id.slot).is_some() {
                self.rigs.put(id.slot, None);
            }
        }
    }

    /// Takes a body out of all but the backend, and the tables of bodies and rigs.
    fn publish_removal(&mut self, id: BodyId) {
        if let Some(body) = self.stage.bodies.get(id) {
            self.feed.record(body, || Change::Removed);
        }
        self.coasting.remove(&id);
        self.destinations.remove(&id);
        self.triggers.note_removal(id);
        self.stage.broad_phase.remove(id);
    }

    #[inline]
    fn publish_change(&mut self, Successor { body, edited_parts, sets_velocity }: Successor) {
        if sets_velocity {
            self.backend.set_velocity(body.id, body.velocity);
            self.destinations.remove(&body.id);
        }
        self.triggers.note(&body);
        self.feed.record(&body, || Change::Changed { edited_parts });
        self.track_coasting(body.id, body.velocity);
        self.stage.broad_phase.set(Proxy::of(&body));
        if let Some(slot) = self.stage.bodies.get_mut(body.id) {
            *slot = body;
        }
    }
}

/// Hashing is the last resort, since it visits every part of a compound.
fn is_equal(a: &Shape, b: &Shape) -> bool {
    a.is_same(b) || a.bounds() == b.bounds() && a.id() == b.id()
}

fn sorted_ids(changes: &[Candidate], removals: &[BodyId]) -> Vec<BodyId> {
    let mut ids: Vec<_> = changes.iter().map(Candidate::body).chain(removals.iter().copied()).collect();
    ids.sort_unstable();
    ids
}
