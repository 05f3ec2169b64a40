//! The layout of the small values that records hold. Changing anything here takes a new version.

use hullpack_schema::format::payload::primitive;
use hullpack_schema::{Combine, Layer, LayerFilter, Material, Motion, Primitive, ShapeKind, SubShapeId, Transform};

use super::wire::{Reader, Wire, Writer, record, stored_as};
use super::{SnapshotError, malformed, require};
use crate::body::{BodyId, LayerId, LayerMask, LevelId};
use crate::character::{CharacterId, Touched};
use crate::math::{Pose, Velocity};

stored_as!(BodyId: u64, |id| id.to_bits(), |bits| Some(Self::from_bits(bits)));
stored_as!(CharacterId: u64, |id| id.0, |id| Some(Self(id)));
stored_as!(LayerId: u8, |id| id.0, |id| Some(Self(id)));
stored_as!(LayerMask: u32, |mask| mask.to_bits(), |bits| Some(Self::from_bits(bits)));
stored_as!(LevelId: u64, |id| id.0, |id| Some(Self(id)));
stored_as!(SubShapeId: u32, |id| id.to_bits(), |bits| Some(Self::from_bits(bits)));
stored_as!(Combine: u8, |&mode| mode as u8, |code| Self::from_code(code.into()));
stored_as!(Motion: u8, |&motion| motion as u8, |code| Self::from_code(code.into()));
stored_as!(ShapeKind: u8, |&kind| kind as u8, |code| Self::from_code(code.into()));

// These three are exhaustive public structs, so they are as frozen as the format.
record!(Transform { translation, rotation, scale });
record!(Pose { position, rotation });
record!(Velocity { linear, angular });

impl Wire for Primitive {
    fn put(&self, out: &mut Writer) {
        out.put(&self.kind()).put(&primitive::numbers(self));
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        primitive::from_numbers(input.take()?, &input.take::<Vec<_>>()?).ok_or_else(|| malformed("a bad Primitive"))
    }
}

impl Wire for Material {
    fn put(&self, out: &mut Writer) {
        out.put(&self.name).put(&self.friction).put(&self.restitution);
        out.put(&self.friction_combine).put(&self.restitution_combine);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        let mut material = Self::new(input.text()?).with_friction(input.take()?).with_restitution(input.take()?);
        (material.friction_combine, material.restitution_combine) = (input.take()?, input.take()?);
        require(material.is_valid(), "a bad Material").map(|()| material)
    }
}

impl Wire for Layer {
    fn put(&self, out: &mut Writer) {
        let (is_only, names) = self.filter.as_list();
        out.put(&self.name).put(&is_only).put_all(names);
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        let (layer, is_only) = (Self::new(input.text()?), input.take()?);
        Ok(layer.with_filter(if is_only { LayerFilter::Only } else { LayerFilter::Except }(input.take()?)))
    }
}

impl Wire for Touched {
    fn put(&self, out: &mut Writer) {
        match self {
            Self::Body { body, geometry_generation, sub_shape } => {
                out.put(&0_u8).put(body).put(geometry_generation).put(sub_shape)
            }
            Self::Character(id) => out.put(&1_u8).put(id),
        };
    }

    fn take(input: &mut Reader<'_>) -> Result<Self, SnapshotError> {
        match input.take::<u8>()? {
            0 => Ok(Self::Body { body: input.take()?, geometry_generation: input.take()?, sub_shape: input.take()? }),
            1 => input.take().map(Self::Character),
            _ => Err(malformed("a bad Touched")),
        }
    }
}
