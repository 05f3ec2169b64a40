//! Bringing a level up to date with a new cook of its pack.

use std::collections::{HashMap, HashSet};

use super::Level;
use super::catalog::{Catalog, PerShape};
use super::layers::{define, define_those_of};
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
    /// Makes a level follow a new pack, as one batch. If anything fails, nothing changes.
    ///
    /// Bodies are matched by name, and only what differs between the two packs is applied. So a body that the author
    /// left alone keeps its id, its generations and all that the game has done to it, its removal included. Afterwards
    /// every shape with an equal in the new pack reads from the new pack, so that the old one can be unmapped. Layers
    /// that nothing uses any more are freed, unless the game has [defined](Self::define_layer) them.
    ///
    /// Call [`Pack::verify`] on another thread first, and this one hashes no geometry. With the `watch` feature,
    /// `PackWatcher` does that for each new version of a file.
    pub fn reload(&mut self, id: LevelId, pack: &Pack) -> Result<ReloadReport, WorldError> {
        let level = self.level(id)?;
        // Acquired before it joins the registry, which would hand it the old pack's artifacts.
        let (shapes, placements) = (pack.shapes()?, pack.placements()?);
        let old_placements = level.pack.placements()?;
        let layers = self.layers_after_reload(id, &old_placements, pack)?;

        let mut old: HashMap<_, _> = old_placements.iter().zip(&level.bodies).map(|old| (old.0.name, old)).collect();
        let (mut batch, mut matched) = (Batch::new(), Vec::with_capacity(placements.len()));
        for placement in &placements {
            let before = old.remove(placement.name);
            matched.push(before.map(|(_, &body)| body));
            let authored = |placement| self.placed(placement, id, level.offset, &layers);
            match before {
                None => batch.spawns.push(authored(placement)),
                Some((before, &body)) => {
                    // A new layer may have taken the id of the one that it replaces.
                    let changes_layer = before.layer.name != placement.layer.name;
                    let edit = |body| edited(body, &authored(before), authored(placement), changes_layer);
                    batch.changes.extend(self.body(body).ok().and_then(edit));
                }
            }
        }
        batch.removals = old.into_values().map(|(_, &body)| body).filter(|&body| self.body(body).is_ok()).collect();
        batch.removals.sort_unstable();

        let (removed, offset) = (batch.removals.clone(), level.offset);
        let report = self.commit_with_layers(batch, Some(layers))?;
        let mut spawned = report.spawned.iter().copied();
        let bodies = matched.into_iter().filter_map(|body| body.or_else(|| spawned.next())).collect();
        self.levels.insert(id, Level { pack: pack.clone(), offset, bodies });
        self.registry.share(pack);
        self.rebind(&Catalog::new(shapes));
        Ok(ReloadReport { commits: report.commits, spawned: report.spawned, removed })
    }

    /// Layers are freed before the new ones are added, so that a world that is full can rename one.
    fn layers_after_reload(&self, id: LevelId, old: &[Placement<'_>], pack: &Pack) -> Result<Layers, WorldError> {
        let level = self.level(id)?;
        // A body that is on the layer that its author chose goes where the new pack sends it.
        let is_as_authored = |&(placement, &body): &(&Placement<'_>, &BodyId)| {
            self.body(body).is_ok_and(|body| Some(body.state.layer) == self.stage.layers.find(&placement.layer.name))
        };
        let followers: HashSet<_> =
            old.iter().zip(&level.bodies).filter(is_as_authored).map(|(_, &body)| body).collect();
        let packs = self.levels().map(|(other, its_pack)| if other == id { pack } else { its_pack });
        let mut layers = self.layers_used_by(packs, self.bodies().filter(|body| !followers.contains(&body.id)));
        define_those_of(&mut layers, pack)?;
        for layer in pack.layers() {
            if level.pack.layers().iter().any(|old| old.name == layer.name && old != layer) {
                define(&mut layers, layer)?;
            }
        }
        Ok(layers)
    }

    /// Points every body at the equals of its shape, or of its parts, in a catalog.
    fn rebind(&mut self, newest: &Catalog) {
        let mut known = PerShape::new();
        let stale: Vec<_> =
            self.bodies().filter_map(|body| Some((body.id, newest.equal(&body.state.shape, &mut known)?))).collect();
        for (id, shape) in stale {
            let Some(body) = self.stage.bodies.get_mut(id) else { continue };
            body.state.shape = shape;
            if !body.is_disabled {
                self.stage.broad_phase.rebind(id, &body.state.shape);
                self.backend.rebind(&BodySpec::of(body, &self.stage.layers));
            }
        }
    }
}

/// The candidate that applies to a body what its author changed, if that is anything.
fn edited(body: &Body, before: &NewBody, after: NewBody, changes_layer: bool) -> Option<Candidate> {
    let BodyState { shape, scale, material: _, layer, motion, trigger, walkable, mass } = after.state;
    let (was, mut state, mut differs) = (&before.state, body.state.clone(), false);
    macro_rules! carry_over {
        ($($field:ident),*) => { $(if $field != was.$field { (state.$field, differs) = ($field, true); })* };
    }
    carry_over!(scale, motion, trigger, walkable, mass);
    if changes_layer {
        (state.layer, differs) = (layer, true);
    }
    if shape.id() != was.shape.id() {
        (state.shape, differs) = (shape, true);
        // What the game set must not stand in the way of the author's new shape.
        if state.clone().validate().is_err() {
            (state.scale, state.motion) = (scale, motion);
        }
    }
    let pose = (after.pose != before.pose).then_some(after.pose);
    (differs || pose.is_some()).then(|| Candidate { state, pose, edited_parts: None, ..Candidate::of(body) })
}
