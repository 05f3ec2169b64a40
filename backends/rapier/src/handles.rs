//! Which of Rapier's objects stand for which body. Their `user_data` is left to the game.

use hullpack::backend::BodySpec;
use hullpack::{BodyId, Motion};
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::ColliderHandle;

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
            id: spec.id,
            body,
            collider: colliders[0],
            slice_count: colliders.len(),
            geometry_generation: spec.geometry_generation,
            is_tuned: spec.state.tuning.is_some(),
            is_kinematic: spec.state.motion == Motion::Kinematic,
            survey: None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Table {
    by_id: Vec<Option<Handles>>,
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
        self.by_id.get(id.index())?.filter(|handles| handles.id == id)
    }

    pub(crate) fn owner(&self, body: RigidBodyHandle) -> Option<Handles> {
        let id = (*self.owners.get(index_of(body))?)?;
        self.get(id).filter(|handles| handles.body == body)
    }

    pub(crate) fn has_kinematic_bodies(&self) -> bool {
        self.kinematic_count > 0
    }

    pub(crate) fn set(&mut self, handles: Handles) {
        let old = slot(&mut self.by_id, handles.id.index()).replace(handles);
        self.kinematic_count += usize::from(handles.is_kinematic);
        self.kinematic_count -= usize::from(old.is_some_and(|old| old.is_kinematic));
        *slot(&mut self.owners, index_of(handles.body)) = Some(handles.id);
    }

    pub(crate) fn remove(&mut self, id: BodyId) -> Option<Handles> {
        let handles = self.by_id.get_mut(id.index())?.take_if(|handles| handles.id == id)?;
        self.kinematic_count -= usize::from(handles.is_kinematic);
        Some(handles)
    }

    pub(crate) fn set_survey(&mut self, id: BodyId, survey: Option<Survey>) {
        self.get_mut(id).into_iter().for_each(|handles| handles.survey = survey);
    }

    pub(crate) fn forget_survey(&mut self, id: BodyId) {
        self.set_survey(id, None);
    }

    fn get_mut(&mut self, id: BodyId) -> Option<&mut Handles> {
        self.by_id.get_mut(id.index())?.as_mut().filter(|handles| handles.id == id)
    }
}
