//! One version of the level, with its prefabs shelved beside it.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use glam::DVec3;
use hullpack::{Body, Pack, PackError, Transform, World, WorldError};
use hullpack_inspect::Survey;

use super::Refusal;
use super::drawing::Drawing;
use crate::cli::read::level::shelves;

pub(super) struct Level {
    pub(super) pack: Pack,
    pub(super) layout: Layout,
    pub(super) drawing: Drawing,
    /// Made when it is first probed, so that it delays no picture.
    world: OnceLock<Result<Mutex<World>, String>>,
}

/// Where the level and its prefabs stand on the page.
#[derive(Clone)]
pub(super) struct Layout {
    /// The page's coordinates are relative to this.
    pub(super) origin: DVec3,
    pub(super) shelves: Vec<(String, Transform)>,
}

impl Layout {
    fn of(survey: &Survey<'_>) -> Result<Self, PackError> {
        let named = shelves(survey)?.into_iter().map(|(prefab, shelf)| (prefab.name().to_owned(), shelf));
        Ok(Self { origin: survey.origin(), shelves: named.collect() })
    }
}

impl Level {
    pub(super) fn new(pack: Pack, layout: Option<Layout>) -> Result<Self, PackError> {
        let survey = Survey::read(&pack)?;
        let mut layout = layout.map_or_else(|| Layout::of(&survey), Ok)?;
        layout.shelves.retain(|(prefab, _)| pack.prefab(prefab).is_ok());
        let drawing = Drawing::of(&survey, &layout)?;
        Ok(Self { pack, layout, drawing, world: OnceLock::new() })
    }

    pub(super) fn world(&self) -> Result<MutexGuard<'_, World>, Refusal> {
        let world = self.world.get_or_init(|| self.make_world().map(Mutex::new).map_err(|error| error.to_string()));
        Ok(world.as_ref().map_err(String::as_str)?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn make_world(&self) -> Result<World, WorldError> {
        let mut world = World::with_origin(self.layout.origin);
        world.instantiate(&self.pack)?;
        for (prefab, shelf) in &self.layout.shelves {
            world.spawn_prefab(&self.pack, prefab, *shelf)?;
        }
        Ok(world)
    }
}

/// The name by which the page knows a member of the level or of a prefab.
pub(super) fn label(prefab: Option<&str>, name: &str) -> String {
    prefab.map_or_else(|| name.to_owned(), |prefab| format!("{prefab} › {name}"))
}

pub(super) fn prefab_of<'a>(world: &'a World, body: &Body) -> Result<Option<&'a str>, WorldError> {
    body.level().map_or(Ok(None), |level| world.prefab_of(level))
}
