//! Which of Rapier's objects stand for which body. Their `user_data` is left to the game.

use hullpack::BodyId;
use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::ColliderHandle;

#[derive(Clone, Copy)]
pub(crate) struct Handles {
    pub(crate) id: BodyId,
    pub(crate) body: RigidBodyHandle,
    pub(crate) collider: ColliderHandle,
    pub(crate) geometry_generation: u64,
}

#[derive(Default)]
pub(crate) struct Table {
    by_id: Vec<Option<Handles>>,
    /// By the index of the rigid body. It may be stale, which `by_id` shows.
    owners: Vec<Option<BodyId>>,
}

fn slot<T>(slots: &mut Vec<Option<T>>, index: usize) -> &mut Option<T> {
    slots.resize_with(slots.len().max(index + 1), || None);
    &mut slots[index]
}

impl Table {
    pub(crate) fn get(&self, id: BodyId) -> Option<Handles> {
        self.by_id.get(id.index())?.filter(|handles| handles.id == id)
    }

    pub(crate) fn owner(&self, body: RigidBodyHandle) -> Option<Handles> {
        let id = (*self.owners.get(body.into_raw_parts().0 as usize)?)?;
        self.get(id).filter(|handles| handles.body == body)
    }

    pub(crate) fn set(&mut self, handles: Handles) {
        *slot(&mut self.by_id, handles.id.index()) = Some(handles);
        *slot(&mut self.owners, handles.body.into_raw_parts().0 as usize) = Some(handles.id);
    }

    pub(crate) fn remove(&mut self, id: BodyId) -> Option<Handles> {
        self.by_id.get_mut(id.index())?.take_if(|handles| handles.id == id)
    }
}
