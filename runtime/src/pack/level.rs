//! What a pack lays out: the bodies, joints and markers of its level, and of each of its prefabs.

use std::fmt;

use hullpack_schema::format::FormatError;
use hullpack_schema::format::annotations::{Annotations, Marker, Properties};
use hullpack_schema::format::dynamics::{BodyDynamics, PartLayer};
use hullpack_schema::format::joints::JointPlacement;
use hullpack_schema::format::level::{self, PlacementEntry};
use hullpack_schema::format::manifest::Manifest;
use hullpack_schema::format::prefabs::Layout;
use hullpack_schema::{Layer, Motion, Transform, Tuning};

use super::{Pack, PackError, PackErrorKind};
use crate::math::Velocity;
use crate::shape::{Shape, ShapeError};

/// One body of a pack's level or of a prefab, as it was authored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Placement<'a> {
    /// Its node's path, which stays the same from one cook to the next.
    pub name: &'a str,
    /// Its shape, which other placements may share.
    pub shape: &'a Shape,
    /// Where it stands in the level or the prefab.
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
    /// Few bodies have any, and a level has many, so these only say where the rest is.
    dynamics: Option<&'a BodyDynamics>,
    pack: &'a Pack,
    blob: u32,
}

impl<'a> Placement<'a> {
    /// Its tuning, unless that is the default. The centre of mass and the axes of the inertia are in the coordinates of
    /// [`shape`](Self::shape), before the transform scales or mirrors it.
    pub fn tuning(&self) -> Option<Tuning> {
        self.dynamics.map(BodyDynamics::tuning).filter(|tuning| *tuning != Tuning::new())
    }

    /// The velocity with which it starts, in the axes of the level or the prefab. That of a static body is zero.
    pub fn velocity(&self) -> Velocity {
        self.dynamics
            .map(BodyDynamics::velocity)
            .map_or(Velocity::ZERO, |[linear, angular]| Velocity { linear, angular })
    }

    /// The parts of its compound that are not on [`layer`](Self::layer), in the order of their names, and their layers.
    pub fn part_layers(&self) -> impl Iterator<Item = (&'a str, &'a Layer)> + use<'a> {
        let layers = self.pack.layers();
        self.stored_part_layers().map(move |PartLayer { name, layer, .. }| (name, &layers[layer]))
    }

    fn stored_part_layers(&self) -> impl Iterator<Item = PartLayer<'a>> + use<'a> {
        // A fallback stands in for the whole compound, and has none of its parts.
        let body = self.dynamics.filter(|body| body.has_part_layers() && !self.shape.is_fallback());
        let part_layers = body.map(|body| {
            let blob = &self.pack.as_bytes()[self.pack.blob(&self.pack.manifest(), self.blob as usize).1];
            level::dynamics(blob).expect("the placement was read from it").part_layers(body)
        });
        part_layers.into_iter().flatten()
    }

    /// Checks its dynamics against its motion, its layer and its shape.
    #[inline(never)]
    fn check_dynamics(&self) -> Result<(), FormatError> {
        if self.motion == Motion::Static && self.velocity() != Velocity::ZERO {
            return Err(FormatError::Malformed("a static body has a velocity"));
        }
        let is_sound = |PartLayer { name, part, layer }| {
            self.shape.part(part).is_some_and(|part| part.name() == name)
                && !std::ptr::eq(&self.pack.layers()[layer], self.layer)
        };
        if !self.stored_part_layers().all(is_sound) {
            return Err(FormatError::Malformed("a part with a layer does not exist, or is on its body's layer"));
        }
        Ok(())
    }
}

/// Bodies, joints and markers that a pack holds and does not place.
/// [`World::spawn_prefab`](crate::World::spawn_prefab) does.
#[derive(Clone, Copy)]
pub struct Prefab<'a> {
    pack: &'a Pack,
    name: &'a str,
    pub(crate) layout: Layout,
}

impl<'a> Prefab<'a> {
    /// The name by which it is spawned.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// As [`Pack::placements`], in the prefab's own frame.
    pub fn placements(&self) -> Result<Vec<Placement<'a>>, PackError> {
        self.pack.read_placements(self.layout)?.collect()
    }

    /// As [`Pack::joints`], in the prefab's own frame.
    pub fn joints(&self) -> Result<Vec<JointPlacement<'a>>, PackError> {
        self.pack.read_joints(self.layout)
    }

    /// As [`Pack::markers`], in the prefab's own frame.
    pub fn markers(&self) -> Result<impl ExactSizeIterator<Item = Marker<'a>> + use<'a>, PackError> {
        Ok(self.pack.annotations(self.layout)?.markers())
    }

    /// As [`Pack::properties`], for one of the prefab's bodies.
    pub fn properties(&self, body: &str) -> Result<Properties<'a>, PackError> {
        Ok(self.pack.annotations(self.layout)?.properties_of(body))
    }
}

impl fmt::Debug for Prefab<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefab").field("name", &self.name).field("pack", self.pack).finish()
    }
}

impl Pack {
    /// Checks the placements, and acquires every shape that they use.
    pub fn placements(&self) -> Result<Vec<Placement<'_>>, PackError> {
        self.read_placements(self.level())?.collect()
    }

    /// Checks the joints of its level, and gives them in the order of their names. They need no shape.
    pub fn joints(&self) -> Result<Vec<JointPlacement<'_>>, PackError> {
        self.read_joints(self.level())
    }

    /// The markers of its level, in the order in which they were authored. They are read in place, and need no shape.
    pub fn markers(&self) -> Result<impl ExactSizeIterator<Item = Marker<'_>>, PackError> {
        Ok(self.annotations(self.level())?.markers())
    }

    /// The custom properties that were kept for the body with this name. Any other name has none.
    pub fn properties(&self, body: &str) -> Result<Properties<'_>, PackError> {
        Ok(self.annotations(self.level())?.properties_of(body))
    }

    /// Its prefabs, in the order of their names.
    pub fn prefabs(&self) -> impl ExactSizeIterator<Item = Prefab<'_>> {
        let prefabs = self.manifest().prefabs();
        (0..prefabs.count()).map(move |at| prefabs.get(at)).map(|(name, layout)| Prefab { pack: self, name, layout })
    }

    /// The prefab with a name.
    pub fn prefab(&self, name: &str) -> Result<Prefab<'_>, PackError> {
        let prefabs = self.manifest().prefabs();
        let at = prefabs.find(name).ok_or_else(|| self.error(PackErrorKind::UnknownPrefab(name.to_owned())))?;
        let (name, layout) = prefabs.get(at);
        Ok(Prefab { pack: self, name, layout })
    }

    pub(crate) fn level(&self) -> Layout {
        self.manifest().level()
    }

    pub(crate) fn annotations(&self, layout: Layout) -> Result<Annotations<'_>, PackError> {
        self.layout_blob(&self.manifest(), layout).and_then(level::annotations).map_err(|error| self.error(error))
    }

    pub(crate) fn read_joints(&self, layout: Layout) -> Result<Vec<JointPlacement<'_>>, PackError> {
        self.layout_blob(&self.manifest(), layout).and_then(level::joints).map_err(|error| self.error(error))
    }

    /// The placements of a layout, one at a time.
    pub(crate) fn read_placements(
        &self,
        layout: Layout,
    ) -> Result<impl ExactSizeIterator<Item = Result<Placement<'_>, PackError>>, PackError> {
        let manifest = self.manifest();
        let list = || {
            let blob = self.layout_blob(&manifest, layout)?;
            let entries = level::read(blob, self.shape_count(), self.layers().len())?;
            if entries.len() != layout.body_count {
                return Err(FormatError::Malformed("the manifest miscounts the bodies"));
            }
            // A prefab is spawned again and again, and must not cost a pass over all shapes each time.
            if layout == manifest.level() {
                self.check_ahead(&manifest, level::shapes(blob)?.filter(|&shape| shape < self.shape_count()));
            }
            Ok((entries, level::dynamics(blob)?.bodies()))
        };
        let (entries, mut pending) = list().map_err(|error: FormatError| self.error(error))?;
        Ok(entries.enumerate().map(move |(at, entry)| {
            let dynamics =
                pending.first().filter(|next| next.placement() == at).and_then(|_| pending.split_off_first());
            self.place(&manifest, layout, entry, dynamics).map_err(|kind| self.error(kind))
        }))
    }

    /// Hashes the blob and checks its annotations and dynamics, the first time that it is asked for.
    fn layout_blob(&self, manifest: &Manifest<'_>, layout: Layout) -> Result<&[u8], FormatError> {
        let checked = &self.0.layouts[layout.blob];
        if checked.get().is_none() {
            let blob = self.checked_blob(manifest, layout.blob, || "the list of bodies".to_owned())?;
            level::annotations(blob)?.check()?;
            level::dynamics(blob)?.check(layout.body_count, self.layers().len())?;
            _ = checked.set(());
        }
        Ok(&self.as_bytes()[self.blob(manifest, layout.blob).1])
    }

    #[inline]
    fn place<'a>(
        &'a self,
        manifest: &Manifest<'_>,
        layout: Layout,
        entry: Result<PlacementEntry<'a>, FormatError>,
        dynamics: Option<&'a BodyDynamics>,
    ) -> Result<Placement<'a>, PackErrorKind> {
        let PlacementEntry { name, shape, transform, motion, layer, trigger, walkable, mass } = entry?;
        let shape = self.acquire(manifest, shape)?;
        let invalid = |error: ShapeError| PackErrorKind::Invalid { name: name.to_owned(), error };
        shape.check_scale(transform.scale.as_vec3()).map_err(invalid)?;
        shape.check_motion(motion).map_err(invalid)?;
        let (layer, blob) = (&self.layers()[layer], layout.blob as u32);
        let placement =
            Placement { name, shape, transform, motion, layer, trigger, walkable, mass, dynamics, pack: self, blob };
        if dynamics.is_some() {
            placement.check_dynamics()?;
        }
        Ok(placement)
    }
}
