//! Queries whose filters and answers are entities.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Dir3, Vec3};
use hullpack::{BodyHit, Filter, LayerMask, Overlap, Ray, Sweep};

use crate::CollisionWorld;

/// Rays, sweeps and overlaps against every body that has an entity. It only reads, so any number of systems can ask at once.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    collision: Res<'w, CollisionWorld>,
}

/// Which bodies a [`SpatialQuery`] sees. By default, all but triggers.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct SpatialFilter<'a> {
    filter: Filter<'a>,
    excluded: &'a [Entity],
}

/// A hit, and the entity of the body or the character that it is on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EntityHit {
    /// What was hit.
    pub entity: Entity,
    /// Where. [`hullpack::World::resolve`] gives its part and material.
    pub hit: BodyHit,
}

impl Deref for EntityHit {
    type Target = BodyHit;

    fn deref(&self) -> &BodyHit {
        &self.hit
    }
}

impl<'a> SpatialFilter<'a> {
    /// Sees only what is on some layers.
    pub fn on_layers(self, layers: impl Into<LayerMask>) -> Self {
        Self { filter: self.filter.on_layers(layers), ..self }
    }

    /// Sees triggers too.
    pub fn with_triggers(self) -> Self {
        Self { filter: self.filter.with_triggers(), ..self }
    }

    /// Does not see these few entities, such as the one that is asking.
    pub fn excluding(self, excluded: &'a [Entity]) -> Self {
        Self { excluded, ..self }
    }
}

impl SpatialQuery<'_> {
    /// The nearest hit of a ray.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: SpatialFilter,
    ) -> Option<EntityHit> {
        let ray = Ray::new(origin, direction).with_max_distance(max_distance);
        self.named(self.ask(filter, |filter| self.collision.cast_ray(&ray, filter))?)
    }

    /// Whether nothing is between two points. That is quicker than finding the nearest hit.
    pub fn has_line_of_sight(&self, from: Vec3, to: Vec3, filter: SpatialFilter) -> bool {
        !self.ask(filter, |filter| self.collision.blocks_ray(&Ray::between(from, to), filter))
    }

    /// The first hit of a moving shape.
    pub fn sweep(&self, sweep: &Sweep, filter: SpatialFilter) -> Option<EntityHit> {
        self.named(self.ask(filter, |filter| self.collision.sweep(sweep, filter))?)
    }

    /// The contacts of a shape, deepest first. An entity may have several.
    pub fn overlap(&self, overlap: &Overlap, filter: SpatialFilter) -> Vec<EntityHit> {
        let mut hits = Vec::new();
        self.ask(filter, |filter| self.collision.overlap(overlap, filter, &mut hits));
        hits.into_iter().filter_map(|hit| self.named(hit)).collect()
    }

    /// The nearest surface to a point, within a range.
    pub fn distance(&self, point: Vec3, max_distance: f32, filter: SpatialFilter) -> Option<EntityHit> {
        self.named(self.ask(filter, |filter| self.collision.distance(point, max_distance, filter))?)
    }

    fn ask<T>(&self, SpatialFilter { filter, excluded }: SpatialFilter, query: impl FnOnce(&Filter) -> T) -> T {
        let collision = &*self.collision;
        let is_seen =
            |body: &hullpack::Body| collision.entity_of(body.id()).is_some_and(|entity| !excluded.contains(&entity));
        query(&filter.matching(&is_seen))
    }

    fn named(&self, hit: BodyHit) -> Option<EntityHit> {
        Some(EntityHit { entity: self.collision.entity_of(hit.body)?, hit })
    }
}
