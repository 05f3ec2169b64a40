//! The bodies by their slots. A copy shares all that neither has changed since, and so does a comparison of the two.

use std::sync::Arc;

use hullpack::BodyId;

use crate::body::Body;

const PAGE: usize = 128;

type Page = [Option<Arc<Body>>; PAGE];

#[derive(Clone, Default)]
pub(crate) struct Table {
    pages: Vec<Arc<Page>>,
    dynamic_count: usize,
}

impl Table {
    pub(crate) fn get(&self, id: BodyId) -> Option<&Body> {
        self.pages.get(id.index() / PAGE)?[id.index() % PAGE].as_deref().filter(|body| body.id == id)
    }

    /// One that Jolt has named during a step.
    pub(crate) fn known(&self, bits: u64) -> &Body {
        self.get(BodyId::from_bits(bits)).expect("Jolt has no body that the table lacks")
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Body> {
        self.pages.iter().flat_map(|page| page.iter().flatten()).map(Arc::as_ref)
    }

    /// Every body's index is below this.
    pub(crate) fn slot_count(&self) -> usize {
        self.pages.len() * PAGE
    }

    pub(crate) fn dynamic_count(&self) -> usize {
        self.dynamic_count
    }

    pub(crate) fn insert(&mut self, body: Body) {
        self.dynamic_count += usize::from(body.is_dynamic());
        self.replace(body.id.index(), Some(Arc::new(body)));
    }

    pub(crate) fn remove(&mut self, id: BodyId) {
        if self.get(id).is_some() {
            self.replace(id.index(), None);
        }
    }

    fn replace(&mut self, index: usize, body: Option<Arc<Body>>) {
        self.pages.resize_with(self.pages.len().max(index / PAGE + 1), || Arc::new([const { None }; PAGE]));
        let old = std::mem::replace(&mut Arc::make_mut(&mut self.pages[index / PAGE])[index % PAGE], body);
        self.dynamic_count -= usize::from(old.is_some_and(|old| old.is_dynamic()));
    }

    /// Its bodies that another table lacks, or has in another form.
    pub(crate) fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Body> {
        let pages = self.pages.iter().enumerate().map(|(at, page)| (page, other.pages.get(at)));
        pages.filter(|(page, other)| other.is_none_or(|other| !Arc::ptr_eq(page, other))).flat_map(|(page, other)| {
            page.iter().enumerate().filter_map(move |(at, body)| {
                let (body, other) = (body.as_ref()?, other.and_then(|other| other[at].as_ref()));
                other.is_none_or(|other| !Arc::ptr_eq(body, other)).then_some(&**body)
            })
        })
    }
}
