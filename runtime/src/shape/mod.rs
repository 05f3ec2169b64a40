//! Immutable, shared shapes.

mod compound;
mod difference;
mod edit;
mod editable;
mod error;
mod leaf;
mod measures;
mod part;
#[cfg(test)]
mod tests;
mod totals;
mod triangles;
mod walk;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use hullpack_schema::format::artifact::PayloadTag;
use hullpack_schema::format::payload::mesh::Mesh;
use hullpack_schema::format::payload::{self, hull::Hull};
use hullpack_schema::{Bounds, Digest, MassProperties, Material, PlainGeometry, Primitive, ShapeKind};

pub(crate) use compound::Compound;
use editable::{Editable, Names};
pub use error::ShapeError;
pub use leaf::Leaf;
pub use part::Part;
pub(crate) use totals::Totals;
pub use triangles::Triangle;
pub(crate) use triangles::{Gathered, LeafOf, Triangles};
pub(crate) use walk::Branch;

use crate::artifact::{Artifact, PayloadError, Payloads};
use crate::tree::Region;

/// Geometry with its materials: a cheap handle to something that never changes.
///
/// A shape from a pack reads its geometry straight from the pack's bytes, and keeps them alive after the pack is dropped.
#[derive(Clone)]
pub struct Shape(Arc<Inner>);

struct Inner {
    form: Form,
    details: Details,
    totals: Totals,
    /// For a compound of one part that is another such compound: the end of that chain, as if it were the only part.
    core: Option<Box<Part>>,
    id: OnceLock<Digest>,
    fingerprint: OnceLock<u64>,
    /// For a cooked compound, once they are needed: its parts by name, and the equal compound that edits start from.
    names: OnceLock<Box<Names>>,
    twin: OnceLock<Box<Editable>>,
}

impl Inner {
    /// Empties a compound of one part, and returns that part's shape.
    fn take_only_part(&mut self) -> Option<Shape> {
        let Form::Compound(compound) = &self.form else { return None };
        let shape = compound.only_part()?.shape().clone();
        (self.form, self.twin) = (Form::Primitive(Primitive::Empty), OnceLock::new());
        Some(shape)
    }
}

impl Drop for Inner {
    /// Unlinks a chain of transforms in a loop. Other compounds take sub-shape bits, so at most 32 of them recurse.
    fn drop(&mut self) {
        let mut next = self.take_only_part();
        while let Some(mut inner) = next.and_then(|shape| Arc::into_inner(shape.0)) {
            next = inner.take_only_part();
        }
    }
}

#[derive(Clone)]
pub(crate) enum Form {
    Primitive(Primitive),
    Hull(Arc<Artifact>),
    Mesh(Arc<Artifact>),
    HeightField(Arc<Artifact>),
    Compound(Compound),
}

/// All about a shape that is not geometry.
#[derive(Clone)]
pub(crate) struct Details {
    pub(crate) name: Option<Arc<str>>,
    pub(crate) materials: Box<[Option<Arc<Material>>]>,
    pub(crate) density: f32,
    pub(crate) center_of_mass_offset: Vec3,
    pub(crate) user_data: u64,
    pub(crate) is_fallback: bool,
    /// The stand-in that its author declared, for a backend that has no payload.
    pub(crate) fallback: Option<Shape>,
    pub(crate) payloads: Option<Arc<Payloads>>,
}

impl Default for Details {
    fn default() -> Self {
        Self {
            name: None,
            materials: Box::default(),
            density: MassProperties::DEFAULT_DENSITY,
            center_of_mass_offset: Vec3::ZERO,
            user_data: 0,
            is_fallback: false,
            fallback: None,
            payloads: None,
        }
    }
}

impl Shape {
    pub(crate) fn new(form: Form, details: Details) -> Self {
        let only_part = if let Form::Compound(compound) = &form { compound.only_part() } else { None };
        let core = only_part.filter(|part| part.shape().unwrapped().is_some()).map(|part| {
            let (shape, transform) = part.shape().unwrapped_under(part.transform());
            Box::new(Part::new("", shape.clone(), transform))
        });
        let (id, fingerprint, names, twin) = Default::default();
        Self(Arc::new(Inner {
            totals: measures::totals(&form, &details),
            form,
            details,
            core,
            id,
            fingerprint,
            names,
            twin,
        }))
    }

    /// A sphere, box, capsule or other primitive, made without cooking.
    pub fn primitive(primitive: Primitive) -> Result<Self, ShapeError> {
        primitive.validate()?;
        Ok(Self::new(Form::Primitive(primitive), Details::default()))
    }

    /// The same geometry, all of one material. A compound's material serves the parts that have none.
    pub fn with_material(&self, material: Material) -> Result<Self, ShapeError> {
        ShapeError::check_material(&material)?;
        Ok(self.with_details(Details { materials: [Some(Arc::new(material))].into(), ..self.details().clone() }))
    }

    /// The same geometry at another density, in kg/m³. A compound's parts keep their own.
    pub fn with_density(&self, density: f32) -> Result<Self, ShapeError> {
        if !(density > 0.0 && density.is_finite()) {
            return Err(ShapeError::InvalidValue("a density must be positive and finite"));
        }
        Ok(self.with_details(Details { density, ..self.details().clone() }))
    }

    /// The same geometry, with its centre of mass at `offset` from where the geometry puts it.
    pub fn with_center_of_mass_offset(&self, offset: impl Into<Vec3>) -> Result<Self, ShapeError> {
        let center_of_mass_offset = offset.into();
        if !center_of_mass_offset.is_finite() {
            return Err(ShapeError::InvalidValue("a centre of mass must be finite"));
        }
        Ok(self.with_details(Details { center_of_mass_offset, ..self.details().clone() }))
    }

    /// The same shape with other user data.
    #[must_use]
    pub fn with_user_data(&self, user_data: u64) -> Self {
        self.with_details(Details { user_data, ..self.details().clone() })
    }

    fn with_details(&self, details: Details) -> Self {
        Self::new(self.form().clone(), Details { name: None, ..details })
    }

    #[inline]
    pub(crate) fn form(&self) -> &Form {
        &self.0.form
    }

    pub(crate) fn details(&self) -> &Details {
        &self.0.details
    }

    #[inline]
    pub(crate) fn totals(&self) -> &Totals {
        &self.0.totals
    }

    /// Its name in the pack that it came from. Shapes that were made or changed at run time have none.
    pub fn name(&self) -> Option<&str> {
        self.details().name.as_deref()
    }

    /// Whether it is a mesh, a hull, a compound, or which primitive.
    pub fn kind(&self) -> ShapeKind {
        match self.form() {
            Form::Primitive(primitive) => primitive.kind(),
            Form::Hull(_) => ShapeKind::Hull,
            Form::Mesh(_) => ShapeKind::Mesh,
            Form::HeightField(_) => ShapeKind::HeightField,
            Form::Compound(_) => ShapeKind::Compound,
        }
    }

    /// The hash of its cooked geometry, which equal shapes share in every pack. Compounds made at run time have none.
    pub fn artifact(&self) -> Option<Digest> {
        match self.form() {
            Form::Primitive(primitive) => Some(Digest::of(&payload::primitive::write(primitive))),
            Form::Hull(artifact) | Form::Mesh(artifact) | Form::HeightField(artifact) => Some(artifact.hash),
            Form::Compound(Compound::Cooked { artifact, .. }) => Some(artifact.hash),
            Form::Compound(Compound::Made(_)) => None,
        }
    }

    /// A hash of all that it does: geometry, materials, density, user data and parts, but not its own name.
    pub fn id(&self) -> Digest {
        if let Some(&id) = self.0.id.get() {
            return id;
        }
        // Parts are hashed first, by an explicit stack, because compounds can nest deeply.
        let mut pending = vec![self];
        while let Some(&shape) = pending.last().filter(|_| self.0.id.get().is_none()) {
            let waiting = pending.len();
            if shape.0.id.get().is_none() {
                pending.extend(shape.parts().map(Part::shape).filter(|part| part.0.id.get().is_none()));
            }
            if pending.len() == waiting {
                shape.0.id.get_or_init(|| measures::id(shape));
                pending.pop();
            }
        }
        *self.0.id.get_or_init(|| measures::id(self))
    }

    /// Whether both are handles to the same shape in memory. Compare [`id`](Self::id) for equal content.
    #[inline]
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether this is the stand-in that the author declared, because the pack has no payload that this runtime reads.
    pub fn is_fallback(&self) -> bool {
        self.details().is_fallback
    }

    /// What an engine cooked of this hull, mesh or height field. The bytes are hashed by each call, so keep what is made of them.
    pub fn payload(&self, tag: PayloadTag) -> Result<&[u8], PayloadError> {
        match (self.form(), &self.details().payloads) {
            (Form::Hull(artifact) | Form::Mesh(artifact) | Form::HeightField(artifact), Some(payloads)) => {
                payloads.get(artifact.hash, tag)
            }
            _ => Err(PayloadError::Missing(Vec::new())),
        }
    }

    /// A copy of this hull, mesh or height field as plain values, for an engine that builds shapes of its own.
    pub fn plain_geometry(&self) -> Option<PlainGeometry> {
        match self.form() {
            Form::Hull(artifact) | Form::Mesh(artifact) | Form::HeightField(artifact) => artifact.plain_geometry(),
            Form::Primitive(_) | Form::Compound(_) => None,
        }
    }

    /// The number that its author gave it.
    pub fn user_data(&self) -> u64 {
        self.details().user_data
    }

    /// In kg/m³. A compound's parts have their own.
    pub fn density(&self) -> f32 {
        self.details().density
    }

    /// How far its centre of mass is from where its geometry puts it.
    pub fn center_of_mass_offset(&self) -> Vec3 {
        self.details().center_of_mass_offset
    }

    /// The material in each slot. Triangles whose slot is past the end have the last one.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = Option<&Material>> {
        self.details().materials.iter().map(Option::as_deref)
    }

    /// The primitive that it is, if it is one.
    pub fn as_primitive(&self) -> Option<&Primitive> {
        if let Form::Primitive(primitive) = self.form() { Some(primitive) } else { None }
    }

    /// The hull that it is, if it is one; with `mirrored`, its stored reflection in X.
    ///
    /// [`Transform::split_mirror`](crate::Transform::split_mirror) says which of the two a scale needs.
    pub fn as_hull(&self, mirrored: bool) -> Option<Hull<'_>> {
        if let Form::Hull(artifact) = self.form() { Some(artifact.hull(mirrored)) } else { None }
    }

    pub(crate) fn as_compound(&self) -> Option<&Compound> {
        if let Form::Compound(compound) = self.form() { Some(compound) } else { None }
    }

    /// For a compound of one part: the first shape inside that is no such compound, and where it stands in this one.
    #[inline]
    pub(crate) fn unwrapped(&self) -> Option<&Part> {
        self.as_compound()?.only_part().map(|part| self.0.core.as_deref().unwrap_or(part))
    }

    /// The parts of a compound, in the order that sub-shape ids count them. Other shapes have none.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = &Part> {
        let count = self.as_compound().map_or(0, Compound::len);
        (0..count).map(|index| self.part(index).expect("the index is below the count"))
    }

    /// The part of a compound at an index.
    pub fn part(&self, index: usize) -> Option<&Part> {
        self.as_compound().filter(|compound| index < compound.len()).map(|compound| compound.part(index))
    }

    /// Visits the parts of a compound whose bounds may touch `bounds`, with their indices.
    pub fn parts_in<'a>(&'a self, bounds: Bounds, mut visit: impl FnMut(usize, &'a Part)) {
        let Some(compound) = self.as_compound().filter(|_| !bounds.is_empty()) else { return };
        compound.search(&Region::resting(bounds), 0.0, &mut |index, limit| {
            visit(index, compound.part(index));
            limit
        });
    }

    /// How many triangles a mesh or height field was authored with, so that every [`Triangle::index`] is below it.
    pub fn triangle_count(&self) -> usize {
        self.form().triangle_count()
    }

    /// Visits the triangles of a mesh or height field that may touch `bounds`; all of them for [`Bounds::EVERYTHING`].
    pub fn triangles_in(&self, bounds: Bounds, mut visit: impl FnMut(&Triangle)) {
        if !bounds.is_empty() {
            self.search_triangles(&Region::resting(bounds), 0.0, &mut |triangle, limit| {
                visit(triangle);
                limit
            });
        }
    }

    pub(crate) fn search_triangles(
        &self,
        region: &Region,
        limit: f32,
        visit: &mut dyn FnMut(&Triangle, f32) -> f32,
    ) -> f32 {
        match self.form() {
            Form::Mesh(artifact) => match artifact.mesh() {
                Mesh::V1(mesh) => mesh.search(region, limit, visit),
                Mesh::V2(mesh) => mesh.search(region, limit, visit),
            },
            Form::HeightField(artifact) => artifact.height_field().search(region, limit, visit),
            Form::Primitive(_) | Form::Hull(_) | Form::Compound(_) => limit,
        }
    }
}

impl Form {
    fn triangle_count(&self) -> usize {
        match self {
            Self::Mesh(artifact) => artifact.mesh().source_count(),
            Self::HeightField(artifact) => artifact.height_field().source_count(),
            Self::Primitive(_) | Self::Hull(_) | Self::Compound(_) => 0,
        }
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shape").field("name", &self.name()).field("kind", &self.kind()).finish_non_exhaustive()
    }
}
