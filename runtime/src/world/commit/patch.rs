//! Putting a world into a state that it or another world has been in, as a rewind, a delta and a restore do.

use std::collections::HashSet;

use hullpack_schema::Bounds;

use super::{Change, check_capabilities, insert, is_equal, joints, rebuild};
use crate::backend::{Backend, BodySpec};
use crate::body::{Body, BodyId, Layers, LevelId};
use crate::character::{Character, CharacterId};
use crate::joint::{Joint, JointId};
use crate::stage::Proxy;
use crate::world::journal::Globals;
use crate::world::level::Level;
use crate::world::rigs::Rig;
use crate::world::{World, WorldError};

/// What some of a world's keys are to hold, ids and generations included. The world that it leaves must be a valid one.
pub(in crate::world) struct Patch {
    pub(in crate::world) globals: Globals,
    /// By slot.
    pub(in crate::world) bodies: Vec<(u32, Option<Body>)>,
    /// How many of the vacant ids stay, and those that then follow.
    pub(in crate::world) vacant: (usize, Vec<BodyId>),
    pub(in crate::world) characters: Vec<(CharacterId, Option<Character>)>,
    pub(in crate::world) joints: Vec<(JointId, Option<Joint>)>,
    /// By slot.
    pub(in crate::world) rigs: Vec<(u32, Option<Rig>)>,
    pub(in crate::world) levels: Vec<(LevelId, Option<Level>)>,
}

impl<B: Backend> World<B> {
    /// Takes the backend to a patch, reads it back, and publishes it. After an error, the world is as it was.
    pub(in crate::world) fn commit_patch(&mut self, patch: Patch) -> Result<(), WorldError> {
        if patch.rigs.iter().any(|(_, rig)| rig.is_some()) {
            self.require_forces("vehicles and rigid characters")?;
        }
        if !self.backend.ignores_bodies() {
            let (bodies, layers) = (&self.stage.bodies, [&self.stage.layers, &patch.globals.layers]);
            let mut changes = Changes {
                bodies: patch.bodies.iter().map(|(slot, new)| [bodies.at(*slot), new.as_ref()]).collect(),
                joints: patch.joints.iter().map(|(id, new)| [self.joints.get(*id), new.as_ref()]).collect(),
                layers,
            };
            if layers[0].all_accepts() != layers[1].all_accepts() {
                let listed: HashSet<_> = patch.bodies.iter().map(|&(slot, _)| slot).collect();
                changes.bodies.extend(bodies.iter().filter(|it| !listed.contains(&it.id.slot)).map(|it| [Some(it); 2]));
            }
            changes.apply(&mut self.backend).inspect_err(|_| changes.undo(&mut self.backend))?;
        }
        self.publish_patch(patch);
        Ok(())
    }

    /// Makes a patch that the backend already holds visible to queries and the feed. Nothing here can fail.
    pub(in crate::world) fn publish_patch(&mut self, patch: Patch) {
        let Patch { globals, bodies, vacant: (kept, vacant), characters, joints, rigs, levels } = patch;
        self.feed.begin_batch();
        let mut spawned = Vec::new();
        for (slot, new) in bodies {
            let gone = self.stage.bodies.at(slot).map(Body::id).filter(|&old| Some(old) != new.as_ref().map(Body::id));
            gone.into_iter().for_each(|id| self.publish_removal(id));
            if let Some(new) = &new {
                self.publish_body(new, &mut spawned);
            }
            self.stage.bodies.put(slot, new);
        }
        self.stage.broad_phase.extend(spawned.into_iter());
        self.stage.bodies.truncate_vacant(kept);
        vacant.into_iter().for_each(|id| self.stage.bodies.push_vacant(id));

        for (id, new) in characters {
            match new {
                Some(character) => self.characters.insert(character),
                None => self.characters.remove(id),
            }
        }
        for (id, new) in joints {
            match new {
                Some(joint) => self.joints.put(joint),
                None => _ = self.joints.remove(id),
            }
        }
        rigs.into_iter().for_each(|(slot, rig)| self.rigs.put(slot, rig));
        levels.into_iter().for_each(|(id, level)| self.put_level(id, level));

        let Globals { origin, layers, slot_count, issued_joints, next_level } = globals;
        (self.origin, self.stage.layers, self.joints.issued, self.next_level) =
            (origin, layers, issued_joints, next_level);
        self.stage.bodies.set_slot_count(slot_count);
    }

    /// Tells all but the table of bodies. The proxy of a new body is left in `spawned`, for one build of the tree.
    fn publish_body(&mut self, new: &Body, spawned: &mut Vec<(Proxy, Bounds)>) {
        let broad_phase = &mut self.stage.broad_phase;
        match self.stage.bodies.get(new.id) {
            None => {
                spawned.extend((!new.is_disabled).then(|| Proxy::of(new)));
                self.feed.record(new, || Change::Spawned);
            }
            Some(old) if has_only_moved(old, new) => {
                if old.pose != new.pose {
                    broad_phase.set_pose(new.id, new.pose);
                }
            }
            Some(old) => {
                match new.is_disabled {
                    true => broad_phase.remove(new.id),
                    false => broad_phase.set(Proxy::of(new)),
                }
                let (before, after) = (&old.state.shape, &new.state.shape);
                let edited = || if is_equal(before, after) { Some(Vec::new()) } else { after.parts_unlike(before) };
                self.feed.record(new, || Change::Changed { edited_parts: edited() });
            }
        }
        self.triggers.note(new);
        self.track_coasting(new.id, new.velocity);
    }
}

fn has_only_moved(old: &Body, new: &Body) -> bool {
    let counts = |body: &Body| (body.generation, body.geometry_generation, body.is_disabled);
    counts(old) == counts(new) && old.state.is_same(&new.state)
}

/// A patch as a backend sees it: each thing before and after.
struct Changes<'a> {
    bodies: Vec<[Option<&'a Body>; 2]>,
    joints: Vec<[Option<&'a Joint>; 2]>,
    layers: [&'a Layers; 2],
}

impl Changes<'_> {
    fn apply(&self, backend: &mut dyn Backend) -> Result<(), WorldError> {
        self.clear_away(backend, 0);
        let spawned: Vec<_> = self.only_on_side(1).cloned().collect();
        insert(backend, &spawned, self.layers[1])?;
        spawned.iter().filter(|body| body.is_disabled).for_each(|body| backend.disable(body.id));
        for pair in &self.bodies {
            let [Some(old), Some(new)] = *pair else { continue };
            if old.id != new.id {
                continue;
            }
            let is_refiltered = |layer| self.layers[0].accepts(layer) != self.layers[1].accepts(layer);
            if !has_only_moved(old, new) || new.state.layers().iter().any(is_refiltered) {
                check_capabilities(backend, new)?;
                remake(backend, new, self.layers[1])?;
                continue;
            }
            if old.pose != new.pose {
                backend.set_pose(new.id, new.pose);
            }
            if old.velocity != new.velocity {
                backend.set_velocity(new.id, new.velocity);
            }
        }
        let changed = self.joints.iter().filter(|[old, new]| old != new);
        changed.filter_map(|[_, new]| *new).try_for_each(|joint| joints::put(backend, joint))
    }

    /// What cannot be put back is left for an audit to find.
    fn undo(&self, backend: &mut dyn Backend) {
        self.clear_away(backend, 1);
        self.bodies.iter().filter_map(|[old, _]| *old).for_each(|body| _ = remake(backend, body, self.layers[0]));
        self.joints.iter().filter_map(|[old, _]| *old).for_each(|joint| _ = joints::put(backend, joint));
    }

    /// Removes the joints and then the bodies of one side, unless the other side has them too.
    fn clear_away(&self, backend: &mut dyn Backend, side: usize) {
        for pair in &self.joints {
            let Some((joint, held)) = pair[side].zip(backend.as_joints_mut()) else { continue };
            if !pair[1 - side].is_some_and(|other| other.bodies().eq(joint.bodies())) {
                held.remove_joint(joint.id);
            }
        }
        backend.remove(&Vec::from_iter(self.only_on_side(side).map(Body::id)));
    }

    fn only_on_side(&self, side: usize) -> impl Iterator<Item = &Body> {
        self.bodies
            .iter()
            .filter(|[old, new]| old.map(Body::id) != new.map(Body::id))
            .filter_map(move |pair| pair[side])
    }
}

fn remake(backend: &mut dyn Backend, body: &Body, layers: &Layers) -> Result<(), WorldError> {
    rebuild(backend, &BodySpec::of(body, layers))?;
    backend.set_velocity(body.id, body.velocity);
    if body.is_disabled {
        backend.disable(body.id);
    }
    Ok(())
}
