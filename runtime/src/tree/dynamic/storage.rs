//! Where a tree keeps its nodes: in plain vectors, or in persistent ones that copies of the tree share.

use std::ops::IndexMut;

use rpds::VectorSync;

pub(crate) trait Storage {
    type List<T: Clone>: List<T>;
    /// The most keys in a subtree that one change may build anew.
    const LARGEST_REBUILD: u32;
}

pub(crate) trait List<T>: Clone + Default + IndexMut<usize, Output = T> {
    fn len(&self) -> usize;
    fn push(&mut self, item: T);
    fn pop(&mut self) -> Option<T>;
}

/// For a tree that is changed in place.
#[derive(Clone)]
pub(crate) struct Owned;

impl Storage for Owned {
    type List<T: Clone> = Vec<T>;
    const LARGEST_REBUILD: u32 = u32::MAX;
}

impl<T: Clone> List<T> for Vec<T> {
    #[inline]
    fn len(&self) -> usize {
        self.len()
    }

    fn push(&mut self, item: T) {
        self.push(item);
    }

    fn pop(&mut self) -> Option<T> {
        self.pop()
    }
}

/// For a tree that is cloned in constant time, and whose clones share all that they have not changed.
#[derive(Clone)]
pub(crate) struct Shared;

impl Storage for Shared {
    type List<T: Clone> = VectorSync<T>;
    /// A large rebuild cannot be spread over the changes before it, as any number of clones may start from one tree.
    const LARGEST_REBUILD: u32 = 256;
}

impl<T: Clone> List<T> for VectorSync<T> {
    #[inline]
    fn len(&self) -> usize {
        self.len()
    }

    fn push(&mut self, item: T) {
        self.push_back_mut(item);
    }

    fn pop(&mut self) -> Option<T> {
        let last = self.last().cloned();
        self.drop_last_mut();
        last
    }
}
