//! Where a tree keeps its nodes: in plain vectors, or in persistent ones that copies of the tree share.

use std::ops::IndexMut;

use rpds::VectorSync;

pub(crate) trait Storage {
    type List<T: Clone>: List<T>;
    /// Whether a change may build a subtree anew, and count on the changes before it to have paid for that.
    const REBUILDS: bool;
}

pub(crate) trait List<T>: Clone + Default + IndexMut<usize, Output = T> {
    fn len(&self) -> usize;
    fn push(&mut self, item: T);
    fn pop(&mut self) -> Option<T>;
    fn reserve(&mut self, _additional: usize) {}
}

/// For a tree that is changed in place.
#[derive(Clone)]
pub(crate) struct Owned;

impl Storage for Owned {
    type List<T: Clone> = Vec<T>;
    const REBUILDS: bool = true;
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

    fn reserve(&mut self, additional: usize) {
        self.reserve(additional);
    }
}

/// For a tree that is cloned in constant time, and whose clones share all that they have not changed.
#[derive(Clone)]
pub(crate) struct Shared;

impl Storage for Shared {
    type List<T: Clone> = VectorSync<T>;
    /// Any number of clones may start from one tree, and each would have to pay again.
    const REBUILDS: bool = false;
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
