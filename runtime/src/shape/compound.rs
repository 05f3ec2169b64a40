//! Shapes made of other shapes.

use std::sync::Arc;

use hullpack_schema::{Bounds, MassProperties, ShapeRules, Transform};

use super::{Frame, Shape};
use crate::pack::Artifact;
use crate::tree::Region;
use crate::tree::walk::{walk, with_probe};

/// A child of a compound: a shape, where it stands, and the name by which it is known across edits and recooks.
#[derive(Clone, Debug)]
pub struct Part {
    name: Option<Arc<str>>,
    shape: Shape,
    transform: Transform,
    pub(crate) frame: Frame,
}

impl Part {
    /// A part. An empty name is none. The transform is checked when the part joins a compound.
    pub fn new(name: &str, shape: Shape, transform: Transform) -> Self {
        Self { name: (!name.is_empty()).then(|| name.into()), shape, transform, frame: Frame::new(&transform) }
    }

    /// Its name, which may be empty.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// What it is.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Where it stands in its compound.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    pub(crate) fn totals(&self) -> Totals {
        let Totals { bounds, mass, rules, .. } = self.shape.totals();
        let mass = mass.transformed(&self.transform);
        Totals {
            bounds: bounds.transformed(&self.transform),
            mass,
            rules: rules.placed(&self.transform),
            inner_radius: (mass.volume() > 0.0).then(|| self.shape.inner_radius_under(self.transform.scale)),
        }
    }
}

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

    /// Of the compound whose `count` parts have these totals together.
    pub(crate) fn under_compound(self, count: usize) -> Self {
        Self { rules: self.rules.under_compound(count), ..self }
    }
}

#[derive(Clone)]
pub(crate) enum Compound {
    /// Its tree is in the pack.
    Cooked { artifact: Arc<Artifact>, parts: Arc<[Part]> },
}

impl Compound {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Cooked { parts, .. } => parts.len(),
        }
    }

    pub(crate) fn part(&self, index: usize) -> &Part {
        match self {
            Self::Cooked { parts, .. } => &parts[index],
        }
    }

    /// The part of a compound that is only a transform. Queries step through those in a loop, since they take no
    /// sub-shape bits and so can nest far deeper than a stack allows.
    pub(crate) fn only_part(&self) -> Option<&Part> {
        (self.len() == 1).then(|| self.part(0))
    }

    pub(crate) fn totals(&self) -> Totals {
        match self {
            Self::Cooked { parts, .. } => {
                parts.iter().map(Part::totals).fold(Totals::NONE, Totals::and).under_compound(parts.len())
            }
        }
    }

    /// Calls `visit(index, limit)` for the parts that may be in a region, nearest first.
    pub(crate) fn search(&self, region: &Region, mut limit: f32, visit: &mut dyn FnMut(usize, f32) -> f32) -> f32 {
        match self {
            Self::Cooked { artifact, .. } => {
                let compound = artifact.compound();
                for index in compound.endless {
                    limit = visit(index.to_native() as usize, limit);
                    if limit < 0.0 {
                        return limit;
                    }
                }
                with_probe!(region, &compound.tree, |simd, probe| {
                    walk(simd, &compound.tree, probe, limit, |link, lane, limit| {
                        visit(compound.child_at(link, lane), limit)
                    })
                })
            }
        }
    }
}
