//! Bringing levels up to date with a new cook of their pack.

use std::collections::{HashMap, HashSet};

use hullpack_schema::{Digest, Motion};

use super::catalog::{Catalog, PerShape};
use super::layers::{define, define_those_of};
use super::{JointChanges, Level};
use crate::backend::{Backend, BodySpec};
use crate::body::{Body, BodyId, BodyState, Layers, LevelId, NewBody};
use crate::pack::{Pack, Placement};
use crate::world::{Batch, Candidate, Commit, World, WorldError};

/// What a reload did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReloadReport {
    /// For each body that the new pack changes.
    pub commits: Vec<Commit>,
    /// The bodies that are new in it.
    pub spawned: Vec<BodyId>,
    /// The bodies that it no longer has.
    pub removed: Vec<BodyId>,
}

impl<B: Backend> World<B> {
    /// Makes a level or a spawned prefab follow a new pack, as one batch. If anything fails, nothing changes.
    ///
    /// Bodies and joints are matched by name, and only what differs between the two packs is applied. So a body that the author
    /// left alone keeps its id, its generations and all that the game has done to it, its removal included. Afterwards
    /// every shape with an equal in the new pack reads from the new pack, so that the old one can be unmapped. Layers
    /// that nothing uses any more are freed, unless the game has [defined](Self::define_layer) them.
    ///
    /// Call [`Pack::verify`] on another thread first, and this one hashes no geometry. With the `watch` feature,
    /// `PackWatcher` does that for each new version of a file.
    pub fn reload(&mut self, id: LevelId, pack: &Pack) -> Result<ReloadReport, WorldError> {
        self.reload_levels(&[id], pack)
    }

    /// [Reloads](Self::reload) every level and spawned prefab that follows the pack with the id `old`, as one batch.
    ///
    /// An instance of a prefab that the new pack lacks loses its bodies, and gets them back if a later pack has it.
    pub fn reload_all(&mut self, old: Digest, pack: &Pack) -> Result<ReloadReport, WorldError> {
        let ids: Vec<_> = self.levels().filter(|(_, its_pack)| its_pack.id() == old).map(|(id, _)| id).collect();
        self.reload_levels(&ids, pack)
    }

    /// `ids` are in order.
    fn reload_levels(&mut self, ids: &[LevelId], pack: &Pack) -> Result<ReloadReport, WorldError> {
        let levels = ids.iter().map(|&id| self.level(id)).collect::<Result<Vec<_>, _>>()?;
        // Acquired before it joins the registry, which would hand it the old pack's artifacts.
        let shapes = pack.shapes()?;
        let old = levels.iter().map(|level| level.blueprint.placements()).collect::<Result<Vec<_>, _>>()?;
        let layers = self.layers_after_reload(ids, &old, pack)?;
        let mut batch = Batch::new();
        let mut new_ids = self.stage.bodies.next_ids();
        let succeed = |(&id, old): (_, &Vec<_>)| self.succeed(id, old, pack, &layers, &mut new_ids, &mut batch);
        let successors = ids.iter().zip(&old).map(succeed).collect::<Result<Vec<_>, _>>()?;
        drop(new_ids);
        batch.removals.sort_unstable();

        let spawned: HashSet<_> = self.stage.bodies.next_ids().take(batch.spawns.len()).collect();
        let mut joints = JointChanges::new(self.joints(), self.joints.next_ids());
        for ((&id, old), new) in ids.iter().zip(&levels).zip(&successors) {
            let old = self.authored_joints(&old.blueprint, &old.bodies)?;
            let new = self.authored_joints(&new.blueprint, &new.bodies)?;
            joints.add_level(id, [old, new], |body| spawned.contains(&body) || self.body(body).is_ok());
        }
        batch.joints = joints.edits;

        let removed = batch.removals.clone();
        let report = self.commit_with_layers(batch, Some(layers))?;
        ids.iter().zip(successors).for_each(|(&id, level)| self.put_level(id, Some(level)));
        self.registry.share(pack);
        self.rebind(&Catalog::new(shapes));
        self.release_shapes();
        Ok(ReloadReport { commits: report.commits, spawned: report.spawned, removed })
    }

    /// Adds to a batch all that takes one level from its `old` placements to a new pack, and returns what it will be.
    fn succeed(
        &self,
        id: LevelId,
        old: &[Placement<'_>],
        pack: &Pack,
        layers: &Layers,
        new_ids: &mut impl Iterator<Item = BodyId>,
        batch: &mut Batch,
    ) -> Result<Level, WorldError> {
        let level = self.level(id)?;
        let blueprint = level.blueprint.following(pack);
        let mut old: HashMap<_, _> = old.iter().zip(&*level.bodies).map(|old| (old.0.name, old)).collect();
        let mut bodies = Vec::new();
        for placement in &blueprint.placements()? {
            let (before, after) = (old.remove(placement.name), blueprint.body(placement, id, layers, self.origin)?);
            bodies.extend(before.map(|(_, &body)| body).or_else(|| new_ids.next()));
            let Some((before, &body)) = before else {
                batch.spawns.push(after);
                continue;
            };
            // A new layer may have taken the id of the one that it replaces.
            let changes = LayerChanges {
                own: before.layer.name != placement.layer.name,
                of_parts: !part_layer_names(before).eq(part_layer_names(placement)),
            };
            let before = level.blueprint.body(before, id, layers, self.origin)?;
            batch.changes.extend(self.body(body).ok().and_then(|body| edited(body, &before, after, changes)));
        }
        batch.removals.extend(old.into_values().map(|(_, &body)| body).filter(|&body| self.body(body).is_ok()));
        Ok(Level { blueprint, bodies: bodies.into() })
    }

    /// Layers are freed before the new ones are added, so that a world that is full can rename one.
    fn layers_after_reload(
        &self,
        ids: &[LevelId],
        old: &[Vec<Placement<'_>>],
        pack: &Pack,
    ) -> Result<Layers, WorldError> {
        // A body that is on the layer that its author chose goes where the new pack sends it.
        let is_as_authored = |&(placement, &body): &(&Placement<'_>, &BodyId)| {
            let find = |name: &str| self.stage.layers.find(name);
            self.body(body).is_ok_and(|Body { state, .. }| {
                let authored = part_layer_names(placement).map(|(part, layer)| (part, find(layer)));
                Some(state.layer) == find(&placement.layer.name)
                    && state.part_layers().map(|(part, layer)| (part, Some(layer))).eq(authored)
            })
        };
        let (mut followers, mut old_layers) = (HashSet::new(), Vec::new());
        for (level, placements) in ids.iter().map(|id| &self.levels[id]).zip(old) {
            let placed = placements.iter().zip(&*level.bodies);
            followers.extend(placed.filter(is_as_authored).map(|(_, &body)| body));
            old_layers.extend(level.blueprint.pack.layers());
        }
        let packs = self.levels().map(|(id, its_pack)| if ids.binary_search(&id).is_ok() { pack } else { its_pack });
        let mut layers = self.layers_used_by(packs, self.bodies().filter(|body| !followers.contains(&body.id)));
        define_those_of(&mut layers, pack)?;
        for layer in pack.layers() {
            if old_layers.iter().any(|&old| old.name == layer.name && old != layer) {
                define(&mut layers, layer)?;
            }
        }
        Ok(layers)
    }

    /// Points every body at the equals of its shape, or of its parts, in a catalog.
    pub(in crate::world) fn rebind(&mut self, newest: &Catalog) {
        let mut known = PerShape::new();
        let stale: Vec<_> =
            self.bodies().filter_map(|body| Some((body.id, newest.equal(&body.state.shape, &mut known)?))).collect();
        for (id, shape) in stale {
            let Some(body) = self.stage.bodies.get_mut(id) else { continue };
            body.state.shape = shape;
            if !body.is_disabled {
                self.stage.broad_phase.rebind(id, &body.state);
                self.backend.rebind(&BodySpec::of(body, &self.stage.layers));
            }
        }
    }
}

fn part_layer_names<'a>(placement: &Placement<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    placement.part_layers().map(|(part, layer)| (part, &*layer.name))
}

/// Which of a body's layers its author has changed.
#[derive(Clone, Copy)]
struct LayerChanges {
    own: bool,
    of_parts: bool,
}

/// The candidate that applies to a body what its author changed, if that is anything.
fn edited(body: &Body, before: &NewBody, after: NewBody, changes: LayerChanges) -> Option<Candidate> {
    let BodyState { shape, scale, material: _, layer, motion, trigger, walkable, mass, tuning, part_layers } =
        after.state;
    let (was, mut state, mut differs) = (&before.state, body.state.clone(), false);
    macro_rules! carry_over {
        ($($field:ident),*) => { $(if $field != was.$field { (state.$field, differs) = ($field, true); })* };
    }
    carry_over!(scale, motion, trigger, walkable, mass, tuning);
    if changes.own {
        (state.layer, differs) = (layer, true);
    }
    if changes.of_parts {
        (state.part_layers, differs) = (part_layers, true);
    }
    if shape.id() != was.shape.id() {
        (state.shape, differs) = (shape, true);
        // What the game set must not stand in the way of the author's new shape.
        if state.clone().validate().is_err() {
            (state.scale, state.motion) = (scale, motion);
        }
    }
    let pose = (after.pose != before.pose).then_some(after.pose);
    let velocity = (after.velocity != before.velocity && state.motion != Motion::Static).then_some(after.velocity);
    (differs || pose.is_some() || velocity.is_some()).then(|| Candidate {
        state,
        pose,
        velocity,
        edited_parts: None,
        ..Candidate::of(body)
    })
}
