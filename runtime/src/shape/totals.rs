//! Summing up the parts of a compound.
//!
//! Sums of floats depend on their order, so parts are always added in the same pairs: a compound's totals follow from
//! its parts alone, whether it was cooked, made at once or edited a million times.

use std::sync::{Arc, OnceLock};

use hullpack_schema::{Bounds, MassProperties, ShapeRules};

use super::Part;

/// All that a compound needs to know about some of its parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    pub(crate) bounds: Bounds,
    pub(crate) mass: MassProperties,
    pub(crate) rules: ShapeRules,
    /// The least among the parts that are solid.
    pub(crate) inner_radius: Option<f32>,
}

impl Totals {
    pub(crate) const NONE: Self =
        Self { bounds: Bounds::EMPTY, mass: MassProperties::ZERO, rules: ShapeRules::NONE, inner_radius: None };

    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            mass: self.mass.combined(&other.mass),
            rules: self.rules.and(other.rules),
            inner_radius: self.inner_radius.into_iter().chain(other.inner_radius).reduce(f32::min),
        }
    }

    pub(super) fn of(parts: &[Part]) -> Self {
        if parts.len() < 2 {
            return parts.first().map_or(Self::NONE, Part::totals);
        }
        let (first, second) = parts.split_at(first_half(parts.len()));
        Self::of(first).and(Self::of(second))
    }
}

/// How many of two or more parts are in the first half. It is a power of two, so that adding a part moves no other.
pub(super) fn first_half(count: usize) -> usize {
    count.next_power_of_two() / 2
}

/// The totals of one or more parts, with those of their halves, in a tree whose edited copies share all but one path.
pub(super) struct TotalsTree {
    pub(super) totals: Totals,
    pub(super) count: usize,
    pub(super) halves: Option<[Arc<TotalsTree>; 2]>,
    /// Of those parts, once it is needed.
    pub(super) fingerprint: OnceLock<u64>,
}

impl TotalsTree {
    pub(super) fn new(parts: &[Totals]) -> Option<Arc<Self>> {
        if parts.len() < 2 {
            return parts.first().copied().map(Self::one);
        }
        let (first, second) = parts.split_at(first_half(parts.len()));
        Some(Self::both([Self::new(first)?, Self::new(second)?]))
    }

    pub(super) fn one(totals: Totals) -> Arc<Self> {
        Arc::new(Self { totals, count: 1, halves: None, fingerprint: OnceLock::new() })
    }

    fn both(halves: [Arc<Self>; 2]) -> Arc<Self> {
        let [first, second] = &halves;
        Arc::new(Self {
            totals: first.totals.and(second.totals),
            count: first.count + second.count,
            halves: Some(halves),
            fingerprint: OnceLock::new(),
        })
    }

    pub(super) fn replaced(&self, index: usize, totals: Totals) -> Arc<Self> {
        match &self.halves {
            None => Self::one(totals),
            Some([first, second]) if index < first.count => Self::both([first.replaced(index, totals), second.clone()]),
            Some([first, second]) => Self::both([first.clone(), second.replaced(index - first.count, totals)]),
        }
    }

    pub(super) fn pushed(self: &Arc<Self>, totals: Totals) -> Arc<Self> {
        match &self.halves {
            Some([first, second]) if second.count < first.count => Self::both([first.clone(), second.pushed(totals)]),
            _ => Self::both([self.clone(), Self::one(totals)]),
        }
    }

    pub(super) fn popped(&self) -> Option<Arc<Self>> {
        let [first, second] = self.halves.as_ref()?;
        Some(second.popped().map_or_else(|| first.clone(), |second| Self::both([first.clone(), second])))
    }
}
