//! Whole levels and prefabs in a world.

mod blueprint;
pub(super) mod catalog;
mod joints;
mod layers;
mod reload;

use std::sync::Arc;

use glam::DVec3;
use hullpack_schema::Transform;
use hullpack_schema::format::annotations::{Marker, Properties};
use hullpack_schema::format::prefabs::Layout;

pub(super) use blueprint::Blueprint;
use joints::JointChanges;
pub use reload::ReloadReport;

use crate::backend::Backend;
use crate::body::{Body, BodyId, LevelId};
use crate::pack::Pack;
use crate::world::{Batch, World, WorldError};

#[derive(Clone)]
pub(super) struct Level {
    pub(super) blueprint: Blueprint,
    /// The body that each placement became, in the pack's order. The game may have removed some since.
    pub(super) bodies: Arc<[BodyId]>,
}

impl<B: Backend> World<B> {
    /// Adds all the bodies and joints of a pack's level, or none of them. It checks the shapes that they use, and copies none.
    pub fn instantiate(&mut self, pack: &Pack) -> Result<LevelId, WorldError> {
        self.instantiate_with(pack, Transform::IDENTITY)
    }

    /// As [`instantiate`](Self::instantiate), moved by an offset. A pack may be in a world any number of times.
    pub fn instantiate_at(&mut self, pack: &Pack, offset: impl Into<DVec3>) -> Result<LevelId, WorldError> {
        self.instantiate_with(pack, Transform::from_translation(offset))
    }

    /// As [`instantiate`](Self::instantiate), moved, turned and scaled as [a prefab](Self::spawn_prefab) can be.
    pub fn instantiate_with(&mut self, pack: &Pack, transform: Transform) -> Result<LevelId, WorldError> {
        let blueprint = Blueprint::new(pack, None, transform)?;
        self.registry.share(pack);
        self.add_level(blueprint, pack.level())
    }

    /// Adds all the bodies and joints of a prefab, or none of them. It is then a level like any other, to be removed or reloaded.
    ///
    /// The translation is in the level's coordinates, as a marker's is. The scale may mirror, and may be uneven if that
    /// shears no body and stretches no round shape. A body whose mass was authored keeps that mass.
    ///
    /// ```no_run
    /// use hullpack::{Pack, Trust, World};
    ///
    /// let (mut world, pack) = (World::new(), Pack::open("yard.hpk", &Trust::any_signer())?);
    /// world.instantiate(&pack)?;
    /// for marker in pack.markers()?.filter(|marker| marker.kind == "turret") {
    ///     world.spawn_prefab(&pack, "Turret", marker.transform)?;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spawn_prefab(&mut self, pack: &Pack, name: &str, transform: Transform) -> Result<LevelId, WorldError> {
        let layout = pack.prefab(name)?.layout;
        let blueprint = Blueprint::new(pack, Some(name.into()), transform)?;
        if !pack.is_in(&self.registry) {
            self.registry.share(pack);
        }
        self.add_level(blueprint, layout)
    }

    fn add_level(&mut self, blueprint: Blueprint, layout: Layout) -> Result<LevelId, WorldError> {
        let (id, pack) = (LevelId(self.next_level), &blueprint.pack);
        let (layers, ()) = self.with_room(|layers| layers::define_those_of(layers, pack))?;
        let spawns =
            pack.read_placements(layout)?.map(|placement| blueprint.body(&placement?, id, &layers, self.origin));
        let spawned = self.validated(spawns, &layers)?;
        let mut joints = JointChanges::new(std::iter::empty(), self.joints.next_ids());
        let authored = self.authored_joints(&blueprint, &Vec::from_iter(spawned.iter().map(Body::id)))?;
        joints.add_level(id, [Vec::new(), authored], |_| true);
        let report = self.commit_validated(Batch { joints: joints.edits, ..Batch::new() }, spawned, Some(layers))?;
        self.put_level(id, Some(Level { blueprint, bodies: report.spawned.into() }));
        self.next_level += 1;
        Ok(id)
    }

    /// Removes what is left of a level or of a spawned prefab, with the pieces that were split from its bodies.
    pub fn remove_level(&mut self, level: LevelId) -> Result<(), WorldError> {
        let mut removals: Vec<_> = self.bodies_of(level)?.map(Body::id).collect();
        removals.sort_unstable();
        self.commit_batch(Batch { removals, ..Batch::new() })?;
        self.put_level(level, None);
        self.release_shapes();
        Ok(())
    }

    /// The levels and spawned prefabs in the world, oldest first, each with the pack that it now follows.
    pub fn levels(&self) -> impl Iterator<Item = (LevelId, &Pack)> {
        self.levels.iter().map(|(&id, level)| (id, &level.blueprint.pack))
    }

    /// The name of the prefab that a level was spawned from, if it was.
    pub fn prefab_of(&self, level: LevelId) -> Result<Option<&str>, WorldError> {
        Ok(self.level(level)?.blueprint.prefab.as_deref())
    }

    /// What is left of a level's bodies, in the order of the pack, and then the pieces that were split from them.
    pub fn bodies_of(&self, level: LevelId) -> Result<impl Iterator<Item = &Body>, WorldError> {
        let ids = self.level(level)?.bodies.iter().copied().chain(self.stage.bodies.pieces_of(level));
        Ok(ids.filter_map(|id| self.stage.bodies.get(id)))
    }

    /// A level's markers, where the level was put. [`to_local`](Self::to_local) turns a translation into a position.
    pub fn markers_of(&self, level: LevelId) -> Result<impl ExactSizeIterator<Item = Marker<'_>>, WorldError> {
        let blueprint = &self.level(level)?.blueprint;
        Ok(blueprint.annotations()?.markers().map(|mut marker| {
            marker.transform = blueprint.frame.nest(&marker.transform);
            marker
        }))
    }

    /// The custom properties of a body, in the pack that its level now follows. A body of the game's own has none.
    pub fn properties_of(&self, body: BodyId) -> Result<Properties<'_>, WorldError> {
        let body = self.body(body)?;
        let Some(level) = body.level else { return Ok(Properties::default()) };
        Ok(self.level(level)?.blueprint.annotations()?.properties_of(body.name()))
    }

    pub(super) fn level(&self, id: LevelId) -> Result<&Level, WorldError> {
        self.levels.get(&id).ok_or(WorldError::StaleLevel(id))
    }

    /// Adds, replaces or removes a level's record, and none of its bodies.
    pub(super) fn put_level(&mut self, id: LevelId, level: Option<Level>) {
        let old = match level {
            Some(level) => self.levels.insert(id, level),
            None => self.levels.remove(&id),
        };
        self.journal.levels.note(id, old.as_ref());
    }
}
