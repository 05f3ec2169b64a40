//! The bodies that a pack places.

use hullpack_schema::format::FormatError;
use hullpack_schema::format::level::{self, PlacementEntry};
use hullpack_schema::{Layer, Motion, Transform};

use super::{Pack, PackError, PackErrorKind};
use crate::shape::{Shape, ShapeError};

/// One body of a pack's level, as it was authored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Placement<'a> {
    /// Its node's path, which stays the same from one cook to the next.
    pub name: &'a str,
    /// Its shape, which other placements may share.
    pub shape: &'a Shape,
    /// Where it stands in the level.
    pub transform: Transform,
    /// Whether it is static, moved by the game, or moved by the backend.
    pub motion: Motion,
    /// The layer that it is on. A world matches it by name.
    pub layer: &'a Layer,
    /// Whether it reports overlaps and blocks nothing.
    pub trigger: bool,
    /// Whether characters may stand on it.
    pub walkable: bool,
    /// In kg, if it is not to follow from the shape.
    pub mass: Option<f32>,
}

impl Pack {
    /// Checks the placements, and acquires every shape that they use.
    pub fn placements(&self) -> Result<Vec<Placement<'_>>, PackError> {
        self.read_placements().map_err(|kind| self.error(kind))
    }

    fn read_placements(&self) -> Result<Vec<Placement<'_>>, PackErrorKind> {
        let manifest = self.manifest();
        let blob = self.checked_blob(&manifest, manifest.level_blob(), || "the list of bodies".to_owned())?;
        let entries: Vec<_> = level::read(blob, self.shape_count(), self.layers().len())?.collect::<Result<_, _>>()?;
        if entries.len() != manifest.body_count() {
            return Err(FormatError::Malformed("the manifest miscounts the bodies").into());
        }
        self.check_ahead(&manifest, entries.iter().map(|entry| entry.shape));

        let place = |PlacementEntry { name, shape, transform, motion, layer, trigger, walkable, mass }| {
            let shape = self.acquire(&manifest, shape)?;
            let invalid = |error: ShapeError| PackErrorKind::Invalid { name: str::to_owned(name), error };
            shape.check_scale(transform.scale.as_vec3()).map_err(invalid)?;
            shape.check_motion(motion).map_err(invalid)?;
            Ok(Placement { name, shape, transform, motion, layer: &self.layers()[layer], trigger, walkable, mass })
        };
        entries.into_iter().map(place).collect()
    }
}
