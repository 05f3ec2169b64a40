//! Which of Rapier's objects stand for which body. Their `user_data` is left to the game.

use hullpack::backend::BodySpec;
use hullpack::{BodyId, Motion};
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::ColliderHandle;
use rustc_hash::FxHashMap;

use crate::surroundings::Survey;

#[derive(Clone, Copy)]
pub(crate) struct Handles {
    pub(crate) id: BodyId,
    pub(crate) body: RigidBodyHandle,
    /// That of its first slice. The rigid body lists the others.
    pub(crate) collider: ColliderHandle,
    pub(crate) slice_count: usize,
    pub(crate) geometry_generation: u64,
    pub(crate) is_tuned: bool,
    is_kinematic: bool,
    pub(crate) survey: Option<Survey>,
}

impl Handles {
    pub(crate) fn new(spec: &BodySpec<'_>, body: RigidBodyHandle, colliders: &[ColliderHandle]) -> Self {
        Self {
            is_tuned: spec.state.tuning.is_some(),
            is_kinematic: spec.state.motion == Motion::Kinematic,
            ..Self::plain(spec.id, spec.geometry_generation, body, colliders)
        }
    }

    /// Those of a body that is neither tuned nor kinematic.
    pub(crate) fn plain(
        id: BodyId,
        geometry_generation: u64,
        body: RigidBodyHandle,
        colliders: &[ColliderHandle],
    ) -> Self {
        let (collider, slice_count) = (colliders[0], colliders.len());
        Self {
            id,
            body,
            collider,
            slice_count,
            geometry_generation,
            is_tuned: false,
            is_kinematic: false,
            survey: None,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Table {
    /// A map, so that its size follows what Rapier holds and not the highest id.
    by_id: FxHashMap<BodyId, Handles>,
    /// By the index of the rigid body. It may be stale, which `by_id` shows.
    owners: Vec<Option<BodyId>>,
    kinematic_count: usize,
}

/// The entry for an index, which is made if the list is too short.
pub(crate) fn slot<T: Default>(slots: &mut Vec<T>, index: usize) -> &mut T {
    slots.resize_with(slots.len().max(index + 1), T::default);
    &mut slots[index]
}

pub(crate) fn index_of(body: RigidBodyHandle) -> usize {
    body.into_raw_parts().0 as usize
}

impl Table {
    pub(crate) fn get(&self, id: BodyId) -> Option<Handles> {
        self.by_id.get(&id).copied()
    }

    /// In no particular order.
    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.by_id.keys().copied()
    }

    pub(crate) fn owner(&self, body: RigidBodyHandle) -> Option<Handles> {
        let id = (*self.owners.get(index_of(body))?)?;
        self.get(id).filter(|handles| handles.body == body)
    }

    pub(crate) fn has_kinematic_bodies(&self) -> bool {
        self.kinematic_count > 0
    }

    pub(crate) fn set(&mut self, handles: Handles) {
        let old = self.by_id.insert(handles.id, handles);
        self.kinematic_count += usize::from(handles.is_kinematic);
        self.kinematic_count -= usize::from(old.is_some_and(|old| old.is_kinematic));
        *slot(&mut self.owners, index_of(handles.body)) = Some(handles.id);
    }

    pub(crate) fn remove(&mut self, id: BodyId) -> Option<Handles> {
        let handles = self.by_id.remove(&id)?;
        self.kinematic_count -= usize::from(handles.is_kinematic);
        Some(handles)
    }

    pub(crate) fn set_survey(&mut self, id: BodyId, survey: Option<Survey>) {
        self.by_id.get_mut(&id).into_iter().for_each(|handles| handles.survey = survey);
    }

    pub(crate) fn forget_survey(&mut self, id: BodyId) {
        self.set_survey(id, None);
    }
}
