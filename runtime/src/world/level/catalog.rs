//! Finding, in some packs, the equals of shapes that came from others.

use std::collections::HashMap;
use std::sync::Arc;

use crate::pack::{Pack, PackError};
use crate::shape::{Compound, Details, Form, Part, Shape};
use hullpack_schema::Digest;

/// The shapes of some packs, by content.
#[derive(Default)]
pub(in crate::world) struct Catalog {
    /// Each shape is here under its name, and the first with an id is here under none as well.
    by_id: HashMap<(Digest, Option<Arc<str>>), Shape>,
    by_artifact: HashMap<Digest, Vec<Shape>>,
}

impl Catalog {
    pub(in crate::world) fn new(shapes: impl IntoIterator<Item = Shape>) -> Self {
        let mut catalog = Self::default();
        for shape in shapes {
            for name in [shape.details().name.clone(), None] {
                catalog.by_id.entry((shape.id(), name)).or_insert_with(|| shape.clone());
            }
            if let Some(artifact) = cooked_artifact(&shape) {
                catalog.by_artifact.entry(artifact).or_default().push(shape);
            }
        }
        catalog
    }

    pub(in crate::world) fn of(packs: &[Pack]) -> Result<Self, PackError> {
        Ok(Self::new(packs.iter().map(Pack::shapes).collect::<Result<Vec<_>, _>>()?.into_iter().flatten()))
    }

    /// The shape with this id and these details: a pack's own, or else one that is made of a pack's geometry.
    pub(in crate::world) fn find(&self, id: Digest, artifact: Digest, details: &Details) -> Option<Shape> {
        let own = details.name.clone().and_then(|name| self.by_id.get(&(id, Some(name))));
        own.cloned().or_else(|| {
            // Compounds with one artifact may still differ in the names and materials of their parts.
            let recast = |donor: &Shape| {
                let Details { fallback, payloads, .. } = donor.details().clone();
                Shape::new(donor.form().clone(), Details { fallback, payloads, ..details.clone() })
            };
            self.by_artifact.get(&artifact)?.iter().map(recast).find(|shape| shape.id() == id)
        })
    }

    /// Another shape that does the same as one that was cooked, and has its present name if it had one.
    fn equal_of_cooked(&self, shape: &Shape) -> Option<Shape> {
        let (id, details) = (shape.id(), shape.details());
        let own = details
            .name
            .clone()
            .and_then(|name| [Some(name), None].into_iter().find_map(|name| self.by_id.get(&(id, name))));
        let equal = own.cloned().or_else(|| self.find(id, cooked_artifact(shape)?, details));
        equal.filter(|equal| !equal.is_same(shape))
    }

    /// A shape that does the same and reads from these packs wherever it can, unless that is the shape itself.
    pub(in crate::world) fn equal<'a>(
        &self,
        shape: &'a Shape,
        known: &mut PerShape<'a, Option<Shape>>,
    ) -> Option<Shape> {
        let equal = |shape: &Shape, known: &PerShape<'a, Option<Shape>>| {
            if !is_made(shape) {
                return self.equal_of_cooked(shape);
            }
            let replace = |compound: Option<Shape>, (index, part): (usize, &Part)| {
                let Some(equal) = known.of(part.shape()).clone() else { return compound };
                compound.as_ref().unwrap_or(shape).with_part_replaced(index, part.with_shape(equal)).ok().or(compound)
            };
            shape.parts().enumerate().fold(None, replace)
        };
        known.compute(shape, equal).clone()
    }
}

/// Whether it is a compound that was made or edited at run time.
pub(in crate::world) fn is_made(shape: &Shape) -> bool {
    matches!(shape.form(), Form::Compound(Compound::Made(_)))
}

/// The hash of its geometry, if that is in a pack.
pub(in crate::world) fn cooked_artifact(shape: &Shape) -> Option<Digest> {
    shape.as_primitive().map_or_else(|| shape.artifact(), |_| None)
}

/// A value for each shape in memory, computed once however many bodies and compounds share the shape.
pub(in crate::world) struct PerShape<'a, T> {
    /// The shapes are borrowed so that no other can take their addresses.
    values: HashMap<*const Details, (&'a Shape, T)>,
}

impl<'a, T> PerShape<'a, T> {
    pub(in crate::world) fn new() -> Self {
        Self { values: HashMap::new() }
    }

    fn has(&self, shape: &Shape) -> bool {
        self.values.contains_key(&std::ptr::from_ref(shape.details()))
    }

    /// The value of a shape that has one.
    pub(in crate::world) fn of(&self, shape: &Shape) -> &T {
        &self.values[&std::ptr::from_ref(shape.details())].1
    }

    /// The value of a shape. The parts of a compound that was made at run time get theirs first, and in order.
    pub(in crate::world) fn compute(&mut self, root: &'a Shape, mut value: impl FnMut(&'a Shape, &Self) -> T) -> &T {
        // A stack replaces recursion, as compounds can nest deeply.
        let mut pending = Vec::from_iter((!self.has(root)).then_some((root, 0)));
        while let Some((shape, next)) = pending.pop() {
            match shape.part(next).filter(|_| is_made(shape)).map(Part::shape) {
                Some(part) => {
                    pending.push((shape, next + 1));
                    pending.extend((!self.has(part)).then_some((part, 0)));
                }
                None => _ = self.values.insert(shape.details(), (shape, value(shape, self))),
            }
        }
        self.of(root)
    }
}
