//! Handles: numbers that are looked up on each call. None is ever used twice, so a stale one cannot reach another object.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LockResult, Mutex, PoisonError, RwLock};

use hullpack::{Pack, PackWatcher, WorldError};

use crate::commit::Draft;
use crate::memory::records;
use crate::shape::HeldShape;
use crate::status::{HpStatus, Result, guard};
use crate::world::AnyWorld;

/// An open pack.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpPack {
    pub id: u64,
}

/// An immutable shape. It stays valid after its pack is released.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpShape {
    pub id: u64,
}

/// Bodies and characters. Any number of threads may query one at once, and a call that changes it waits for them.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct HpWorld {
    pub id: u64,
}

/// A copy of a body's state, to edit and then commit.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpCandidate {
    pub id: u64,
}

/// Follows a pack's file.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpWatcher {
    pub id: u64,
}

static OBJECTS: RwLock<BTreeMap<u64, Arc<dyn Any + Send + Sync>>> = RwLock::new(BTreeMap::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub(crate) trait Handle: Copy {
    type Object: Any + Send + Sync;
    const NAME: &str;

    fn id(self) -> u64;
    fn with_id(id: u64) -> Self;

    fn new(object: impl Into<Self::Object>) -> Self {
        let id = NEXT_ID.fetch_add(1, Relaxed);
        OBJECTS.write().unwrap_or_else(PoisonError::into_inner).insert(id, Arc::new(object.into()));
        Self::with_id(id)
    }

    /// The object outlives a release on another thread, until this call is done with it.
    fn get(self) -> Result<Arc<Self::Object>> {
        let object = OBJECTS.read().unwrap_or_else(PoisonError::into_inner).get(&self.id()).cloned();
        let why = match object.map(Arc::downcast) {
            Some(Ok(object)) => return Ok(object),
            Some(Err(_)) => "is that of something else",
            None if self.id() == 0 => "is null",
            None => "was released, or never made",
        };
        Err(HpStatus::InvalidHandle.because(format_args!("the {} handle {why}", Self::NAME)))
    }

    fn release(self) -> Result<()> {
        if self.id() != 0 {
            // Held until the table is unlocked, since dropping it can take long and call the user's code.
            let _object = self.get()?;
            OBJECTS.write().unwrap_or_else(PoisonError::into_inner).remove(&self.id());
        }
        Ok(())
    }
}

macro_rules! handles {
    ($($handle:ident as $name:literal of $object:ty,)*) => {
        records!($($handle),*);
        $(impl Handle for $handle {
            type Object = $object;
            const NAME: &str = $name;

            fn id(self) -> u64 {
                self.id
            }

            fn with_id(id: u64) -> Self {
                Self { id }
            }
        })*
    };
}

handles! {
    HpPack as "pack" of Pack,
    HpShape as "shape" of HeldShape,
    HpWorld as "world" of RwLock<AnyWorld>,
    HpCandidate as "candidate" of Mutex<Draft>,
    HpWatcher as "watcher" of Mutex<PackWatcher>,
}

pub(crate) fn unpoisoned<Guard>(lock: LockResult<Guard>) -> Result<Guard> {
    lock.map_err(|_| HpStatus::Panic.because("an earlier fault in hullpack left this object half changed; release it"))
}

impl HpWorld {
    pub(crate) fn read<T>(self, work: impl FnOnce(&AnyWorld) -> Result<T>) -> Result<T> {
        work(&*unpoisoned(self.get()?.read())?)
    }

    pub(crate) fn write<T>(self, work: impl FnOnce(&mut AnyWorld) -> Result<T>) -> Result<T> {
        work(&mut *unpoisoned(self.get()?.write())?)
    }

    /// The whole of an exported function that makes one change, and gives nothing.
    pub(crate) fn change(self, work: impl FnOnce(&mut AnyWorld) -> std::result::Result<(), WorldError>) -> HpStatus {
        guard(|| self.write(|world| Ok(work(world)?)))
    }
}
