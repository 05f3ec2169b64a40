//! Going back to a saved state, and growing.
//!
//! Jolt's own state is void once a body has come or gone, and its capacities are fixed. Both have one answer: give a system
//! the bodies and joints that it lacks, under the same ids, and then restore what steps change.

use hullpack::Velocity;
use hullpack::backend::{BackendError, Rewind, Saved};

use crate::Jolt;
use crate::contacts::Contacts;
use crate::joint::JointTable;
use crate::native::SystemState;
use crate::native::ffi::{self, Capacity, Waking};
use crate::table::Table;

pub(crate) const FIRST_CAPACITY: Capacity = Capacity { bodies: 1 << 10, contacts: 1 << 12 };
/// Jolt's ids have 23 bits.
pub(crate) const MOST_BODIES: usize = (1 << 23) - 1;
/// Jolt finds its contacts by offsets of 32 bits.
const MOST_CONTACTS: u32 = 1 << 22;
/// A box in a dense pile has about half as many pairs and manifolds.
const CONTACTS_PER_BODY: usize = 16;

struct State {
    table: Table,
    joints: JointTable,
    contacts: Contacts,
    contacts_needed: u32,
    system: SystemState,
}

impl Rewind for Jolt {
    fn save(&mut self) -> Saved {
        Box::new(State {
            table: self.table.clone(),
            joints: self.joints.clone(),
            contacts: self.contacts.clone(),
            contacts_needed: self.contacts_needed,
            system: SystemState::of(&self.system),
        })
    }

    fn restore(&mut self, saved: &Saved) -> Result<(), BackendError> {
        let state: &State = saved.downcast_ref().ok_or_else(|| BackendError::new("the state is not one of Jolt's"))?;
        let had = (
            std::mem::replace(&mut self.table, state.table.clone()),
            std::mem::replace(&mut self.joints, state.joints.clone()),
        );
        self.contacts = state.contacts.clone();
        // A step that runs out of room loses the impulses that it would have started from, so its replay must run out too.
        let has_run_out = std::mem::replace(&mut self.contacts_needed, state.contacts_needed) != state.contacts_needed;
        if has_run_out || self.capacity_for(0) != self.capacity {
            self.capacity.contacts = FIRST_CAPACITY.contacts;
            self.start_afresh(self.capacity_for(0));
        } else {
            self.catch_up(&had.0, &had.1);
        }
        let is_restored = state.system.restore(self.system.pin_mut());
        is_restored.then_some(()).ok_or_else(|| BackendError::new("Jolt has no room for the contacts of the state"))
    }
}

impl Jolt {
    /// Grows ahead of need, for the present bodies and for some number of slots.
    pub(crate) fn make_room(&mut self, slots: usize) {
        if self.capacity_for(slots) != self.capacity {
            self.move_house(self.capacity_for(slots));
        }
    }

    /// After a step that ran out of room for contacts, says whether it could make more.
    pub(crate) fn make_more_room(&mut self) -> bool {
        let can_grow = self.capacity.contacts < MOST_CONTACTS;
        self.contacts_needed = (4 * self.capacity.contacts).min(MOST_CONTACTS);
        self.make_room(0);
        can_grow
    }

    fn capacity_for(&self, slots: usize) -> Capacity {
        let bodies = slots.max(self.table.slot_count()).next_power_of_two().min(MOST_BODIES) as u32;
        let contacts =
            (CONTACTS_PER_BODY * self.table.dynamic_count()).next_power_of_two().min(MOST_CONTACTS as usize) as u32;
        Capacity {
            bodies: bodies.max(self.capacity.bodies),
            contacts: contacts.max(self.contacts_needed).max(self.capacity.contacts),
        }
    }

    /// Carries on in a new system, to the bit.
    pub(crate) fn move_house(&mut self, capacity: Capacity) {
        let state = SystemState::of(&self.system);
        self.start_afresh(capacity);
        assert!(state.restore(self.system.pin_mut()), "a system that is no smaller has room for the state");
    }

    fn start_afresh(&mut self, capacity: Capacity) {
        (self.system, self.capacity) = (ffi::new_system(capacity, self.threads), capacity);
        self.catch_up(&Table::default(), &JointTable::default());
    }

    /// Gives the system the present bodies and joints in place of those that it has.
    fn catch_up(&mut self, bodies: &Table, joints: &JointTable) {
        let gone = Vec::from_iter(bodies.unlike(&self.table).map(|body| body.id.to_bits()));
        self.system.pin_mut().remove(&gone, Waking::Nothing);
        let new = Vec::from_iter(self.table.unlike(bodies).map(|body| body.for_jolt(Velocity::ZERO)));
        self.system.pin_mut().put(&new, Waking::Nothing);
        self.joints.catch_up(joints, self.system.pin_mut());
    }
}
