//! The table of shapes. Cooked ones are named by their hashes, and those made at run time are spelt out.

use super::wire::{Reader, Wire, Writer};
use super::{SnapshotError, malformed, require};
use crate::pack::Pack;
use crate::shape::{Details, Form, Part, Shape};
use crate::world::level::catalog::{Catalog, PerShape, cooked_artifact};

const PRIMITIVE: u8 = 0;
const COOKED: u8 = 1;
const COMPOUND: u8 = 2;

impl Writer {
    /// Writes each distinct shape once, parts before the compounds that hold them.
    pub(super) fn put_shapes<'a>(&mut self, roots: impl Iterator<Item = &'a Shape>) {
        let mut visited = PerShape::new();
        self.counted(|out| {
            roots.for_each(|root| *visited.compute(root, |shape, _| out.define(shape)));
            out.shapes.len()
        });
    }

    fn define(&mut self, shape: &Shape) {
        let next = self.shapes.len() as u32;
        if *self.shapes.entry((shape.id(), shape.details().name.clone())).or_insert(next) != next {
            return;
        }
        self.put(shape.details());
        match (shape.as_primitive(), cooked_artifact(shape)) {
            (Some(primitive), _) => self.put(&PRIMITIVE).put(primitive),
            (None, Some(artifact)) => self.put(&COOKED).put(&shape.id()).put(&artifact),
            (None, None) => self.put(&COMPOUND).put_all(shape.parts()),
        };
    }
}

impl Reader<'_> {
    pub(super) fn take_shapes(&mut self, packs: &[Pack]) -> Result<(), SnapshotError> {
        // Most deltas have no cooked shape, and should not pay for listing those of the packs.
        let mut catalog = None;
        for _ in 0..self.take::<u32>()? {
            let details: Details = self.take()?;
            require(details.density > 0.0, "a density is not positive")?;
            let shape = match self.take()? {
                PRIMITIVE => Shape::new(Form::Primitive(self.take()?), details),
                COOKED => {
                    let (id, artifact) = (self.take()?, self.take()?);
                    let name = || details.name.as_deref().unwrap_or_default().to_owned();
                    let catalog = match &mut catalog {
                        Some(catalog) => catalog,
                        none => none.insert(Catalog::of(packs)?),
                    };
                    catalog
                        .find(id, artifact, &details)
                        .ok_or_else(|| SnapshotError::MissingShape { name: name(), id })?
                }
                COMPOUND => Shape::remade(self.take()?, details).map_err(malformed)?,
                _ => return Err(malformed("a shape has an unknown form")),
            };
            self.shapes.push(shape);
        }
        Ok(())
    }
}

/// Its index in the table.
impl Wire for Shape {
    fn put(&self, out: &mut Writer) {
        let index = out.shapes[&(self.id(), self.details().name.clone())];
        out.put(&index);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        let index = input.take::<u32>()?;
        input.shapes.get(index as usize).cloned().ok_or_else(|| malformed("a shape is used before it is defined"))
    }
}

impl Wire for Part {
    fn put(&self, out: &mut Writer) {
        out.put_text(self.name()).put(self.shape()).put(self.transform());
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        Ok(Self::new(input.text()?, input.take()?, input.take()?))
    }
}
