//! A body's shape under its scale: as Jolt holds it, and as hullpack's narrow phase takes it at seams and in sweeps.

use std::sync::{Arc, LazyLock};

use cxx::SharedPtr;
use hullpack::backend::{BackendError, BackendErrorKind, BodySpec, Piece};
use hullpack::contact::ContactShape;
use hullpack::glam::Vec3;
use hullpack::{Combine, Digest, Material, Motion, Part, Shape, ShapeError, SubShapeId};
use rustc_hash::FxHashMap;

use crate::leaf;
use crate::library::Cooked;
use crate::native::ffi;

pub(crate) static NO_MATERIAL: LazyLock<Material> = LazyLock::new(|| Material::new(""));

pub(crate) struct Geometry {
    pub(crate) native: SharedPtr<ffi::Geometry>,
    pub(crate) slices: Vec<SliceGeometry>,
    /// The one grip of all its surface, if it has one.
    pub(crate) grip: Option<Grip>,
    /// The library forgets what no geometry holds.
    _cooked: Vec<Arc<Cooked>>,
}

/// What a body has on one layer.
pub(crate) struct SliceGeometry {
    /// Its materials are always read from this.
    pub(crate) original: ContactShape,
    stand_in: Option<StandIn>,
    /// For each of its leaves in Jolt, the artifact that it was restored from.
    pub(crate) artifacts: Vec<Option<Digest>>,
}

/// What Jolt holds in place of a slice that lacks some payload.
struct StandIn {
    /// A compound of all the pieces.
    shape: ContactShape,
    labels: Vec<ffi::Label>,
    /// The names of the shapes that were replaced.
    replaced: Vec<String>,
}

/// All about a material that a solver feels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Grip {
    pub(crate) friction: (f32, Combine),
    pub(crate) restitution: (f32, Combine),
}

impl Grip {
    pub(crate) fn of(material: Option<&Material>) -> Self {
        let material = material.unwrap_or(&NO_MATERIAL);
        Self {
            friction: (material.friction, material.friction_combine),
            restitution: (material.restitution, material.restitution_combine),
        }
    }
}

impl Geometry {
    /// `restore` gives Jolt's form of a hull, mesh or height field.
    pub(crate) fn new(
        spec: &BodySpec<'_>,
        mut restore: impl FnMut(&Shape) -> Result<(Digest, Arc<Cooked>), BackendError>,
    ) -> Result<Self, BackendError> {
        let (scale, is_dynamic) = (spec.state.scale, spec.state.motion == Motion::Dynamic);
        let (mut builder, mut restored) = (ffi::new_geometry_builder(is_dynamic), FxHashMap::default());
        let (mut slices, mut grips) = (Vec::new(), Vec::new());
        for (index, slice) in (0..).zip(spec.slices()) {
            let hold = |shape: &Shape| restore(shape).map(|(artifact, cooked)| _ = restored.insert(artifact, cooked));
            let pieces = Piece::list(&slice.shape, scale, hold)?;
            let artifact_of =
                |piece: &Piece| piece.shape.as_primitive().map_or_else(|| piece.shape.artifact(), |_| None);
            let artifacts = Vec::from_iter(pieces.iter().map(artifact_of));
            for (piece, artifact) in pieces.iter().zip(&artifacts) {
                match artifact {
                    Some(artifact) => {
                        builder.pin_mut().add_cooked(&restored[artifact], &leaf::of(piece), &label(piece, index))
                    }
                    None => builder.pin_mut().add_primitive(&leaf::of(piece), &label(piece, index)),
                }
                // A stand-in has the material of what it replaces, which only a contact looks up.
                grips.extend(
                    piece.materials().map(|material| piece.stands_in_for.is_none().then(|| Grip::of(material))),
                );
                grips.dedup();
            }
            let invalid = |error: ShapeError| BackendError::new(error.to_string());
            let stand_in = StandIn::of(&pieces, index, is_dynamic).map_err(invalid)?;
            let original = contact_shape(slice.shape, scale, is_dynamic).map_err(invalid)?;
            slices.push(SliceGeometry { original, stand_in, artifacts });
        }

        let mut error = String::new();
        let native = builder.pin_mut().finish(&mut error);
        if native.is_null() {
            let error =
                BackendError::new(format!("Jolt cannot hold the shape ({error:?}); split it into several bodies"));
            return Err(error.with_kind(BackendErrorKind::OutOfRange));
        }
        let grip = if let [only] = grips[..] { only } else { None };
        Ok(Self { native, slices, grip, _cooked: restored.into_values().collect() })
    }

    /// The names of the shapes for which it holds fallbacks.
    pub(crate) fn replaced(&self) -> impl Iterator<Item = &str> {
        self.slices.iter().flat_map(|slice| &slice.stand_in).flat_map(|it| &it.replaced).map(String::as_str)
    }

    pub(crate) fn grip_at(&self, id: SubShapeId) -> Grip {
        // A slice has the other slices' parts emptied.
        let grip_in = |slice: &SliceGeometry| {
            let shape = slice.original.shape();
            shape.resolve(id).filter(|leaf| !leaf.shape.bounds().is_empty()).map(|leaf| Grip::of(leaf.material))
        };
        self.grip.or_else(|| self.slices.iter().find_map(grip_in)).unwrap_or_else(|| Grip::of(None))
    }
}

impl SliceGeometry {
    /// The same solid as Jolt has.
    pub(crate) fn solid(&self) -> &ContactShape {
        self.stand_in.as_ref().map_or(&self.original, |stand_in| &stand_in.shape)
    }

    /// The world's id of a leaf of the [solid](Self::solid).
    pub(crate) fn sub_shape(&self, id: u32) -> u32 {
        let Some(StandIn { shape, labels, .. }) = &self.stand_in else { return id };
        let shape = shape.shape();
        let leaf = shape.resolve(SubShapeId::from_bits(id)).expect("the narrow phase names leaves that exist");
        let label = labels[leaf.part_index().unwrap_or(0)];
        label.first_id + label.id_stride * leaf.triangle.unwrap_or(0)
    }
}

impl StandIn {
    fn of(pieces: &[Piece], slice: u32, is_dynamic: bool) -> Result<Option<Self>, ShapeError> {
        let originals = pieces.iter().filter_map(|piece| piece.stands_in_for.as_ref());
        let mut replaced = Vec::from_iter(originals.map(|shape| shape.name().unwrap_or_default().to_owned()));
        replaced.dedup();
        if replaced.is_empty() {
            return Ok(None);
        }
        let shape = Shape::compound(pieces.iter().map(|piece| Part::new("", piece.shape.clone(), piece.transform)))?;
        let labels = pieces.iter().map(|piece| label(piece, slice)).collect();
        Ok(Some(Self { shape: contact_shape(shape, Vec3::ONE, is_dynamic)?, labels, replaced }))
    }
}

fn label(piece: &Piece, slice: u32) -> ffi::Label {
    let [first_id, second_id] = [0, 1].map(|triangle| piece.sub_shape(triangle).to_bits());
    ffi::Label { first_id, id_stride: second_id - first_id, slice }
}

fn contact_shape(shape: Shape, scale: Vec3, is_dynamic: bool) -> Result<ContactShape, ShapeError> {
    ContactShape::new(shape, scale).map(|shape| if is_dynamic { shape } else { shape.with_sharp_hulls() })
}
