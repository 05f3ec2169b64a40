//! From a sub-shape id to what it names.

use std::sync::Arc;

use hullpack_schema::{Material, SubShapeId, SubShapeReader, Transform};

use super::{Form, Part, Shape};

/// What a [`SubShapeId`] names: a shape without parts, and perhaps one of its triangles.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Leaf<'a> {
    /// The shape at the end of the path. Its user data is the hit's.
    pub shape: &'a Shape,
    /// Where that shape stands in the one that was asked, or in the world if the world was asked.
    pub transform: Transform,
    /// The source index of the triangle, in a mesh or height field.
    pub triangle: Option<u32>,
    /// The material of the triangle or solid that was hit, if it has one.
    pub material: Option<&'a Material>,
    pub(crate) shared_material: Option<&'a Arc<Material>>,
    root: &'a Shape,
    id: SubShapeId,
}

impl<'a> Leaf<'a> {
    /// The parts on the way down to it, outermost first.
    pub fn parts(&self) -> impl Iterator<Item = &'a Part> + use<'a> {
        let (mut shape, mut reader) = (self.root, SubShapeReader::new(self.id));
        std::iter::from_fn(move || {
            let compound = shape.as_compound()?;
            let part = compound.part(reader.pop(compound.len())?);
            shape = part.shape();
            Some(part)
        })
    }

    /// The index of the outermost of those parts. It serves where parts have no names, as in a decomposition.
    pub fn part_index(&self) -> Option<usize> {
        SubShapeReader::new(self.id).pop(self.root.as_compound()?.len())
    }

    /// The names of those parts joined by `/`, which stays the same across edits and recooks; `None` if none has a name.
    pub fn part_name(&self) -> Option<String> {
        let names: Vec<_> = self.parts().map(Part::name).filter(|name| !name.is_empty()).collect();
        (!names.is_empty()).then(|| names.join("/"))
    }
}

impl Shape {
    /// What an id from a query of this shape names, or `None` if it names nothing here.
    pub fn resolve(&self, id: SubShapeId) -> Option<Leaf<'_>> {
        let (mut shape, mut reader) = (self, SubShapeReader::new(id));
        let (mut transform, mut inherited) = (Transform::IDENTITY, None);
        while let Some(compound) = shape.as_compound() {
            inherited = shape.material_in(0).or(inherited);
            let part = compound.part(reader.pop(compound.len())?);
            (shape, transform) = (part.shape(), transform.nest(part.transform()));
        }
        let triangle = match shape.triangle_count() {
            0 => None,
            count => Some(reader.pop(count)? as u32),
        };
        let shared_material = triangle.map_or(shape.material_in(0), |index| shape.material_at(index)).or(inherited);
        let material = shared_material.map(Arc::as_ref);
        reader.is_finished().then_some(Leaf { shape, transform, triangle, material, shared_material, root: self, id })
    }

    /// The material of the triangle with a [source index](crate::Triangle::index), if it exists and has one.
    pub fn triangle_material(&self, index: u32) -> Option<&Material> {
        self.material_at(index).map(Arc::as_ref)
    }

    fn material_at(&self, index: u32) -> Option<&Arc<Material>> {
        self.material_in(match self.form() {
            _ if index as usize >= self.triangle_count() => return None,
            Form::Mesh(artifact) => artifact.mesh().slot(index),
            Form::HeightField(artifact) => artifact.height_field().slot(index),
            Form::Primitive(_) | Form::Hull(_) | Form::Compound(_) => return None,
        })
    }

    pub(crate) fn material_in(&self, slot: usize) -> Option<&Arc<Material>> {
        let materials = &self.details().materials;
        materials.get(slot).or(materials.last())?.as_ref()
    }
}
