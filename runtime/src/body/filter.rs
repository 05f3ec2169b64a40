//! Which bodies a query sees.

use super::{Body, BodyId, LayerMask};

/// Which bodies a query sees. By default, all but triggers.
#[derive(Clone, Copy)]
#[must_use]
pub struct Filter<'a> {
    pub(crate) layers: LayerMask,
    /// Whether it sees solid bodies, and whether triggers.
    kinds: [bool; 2],
    pub(crate) excluded: &'a [BodyId],
    pub(crate) predicate: Option<&'a (dyn Fn(&Body) -> bool + Sync)>,
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Filter<'a> {
    /// Sees all bodies but triggers.
    pub const fn new() -> Self {
        Self { layers: LayerMask::ALL, kinds: [true, false], excluded: &[], predicate: None }
    }

    /// Sees only the bodies, and the parts of bodies, that are on some layers.
    pub fn on_layers(self, layers: impl Into<LayerMask>) -> Self {
        Self { layers: layers.into(), ..self }
    }

    /// Sees triggers too.
    pub fn with_triggers(self) -> Self {
        Self { kinds: [true, true], ..self }
    }

    /// Sees triggers alone, to ask which of them something is in.
    pub fn only_triggers(self) -> Self {
        Self { kinds: [false, true], ..self }
    }

    /// Does not see these few bodies, such as the one that is asking.
    pub fn excluding(self, excluded: &'a [BodyId]) -> Self {
        Self { excluded, ..self }
    }

    /// Sees only the bodies that a predicate accepts. It is asked last, and only about bodies near the query.
    pub fn matching(self, predicate: &'a (dyn Fn(&Body) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// Whether it sees a body, or any part of it.
    pub fn sees(&self, body: &Body) -> bool {
        self.admits(body.id, body.state.layers(), body.state.trigger)
            && self.predicate.is_none_or(|accepts| accepts(body))
    }

    #[inline]
    pub(crate) fn admits(&self, id: BodyId, layers: LayerMask, trigger: bool) -> bool {
        self.layers & layers != LayerMask::NONE && self.kinds[usize::from(trigger)] && !self.excluded.contains(&id)
    }
}

impl std::fmt::Debug for Filter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { layers, kinds: [solids, triggers], excluded, predicate: _ } = self;
        f.debug_struct("Filter")
            .field("layers", layers)
            .field("solids", solids)
            .field("triggers", triggers)
            .field("excluded", excluded)
            .finish_non_exhaustive()
    }
}
