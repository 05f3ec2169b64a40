//! A shape as a flat list, for an engine that holds shapes of its own.
//!
//! Engines limit how compounds nest, scale and mirror. A flat list asks none of that of them.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use hullpack_schema::{Material, Primitive, SubShapeId, SubShapePath, Transform};

use super::{BackendError, BackendErrorKind};
use crate::shape::Shape;

/// A primitive, hull, mesh or height field, and where it stands in a body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Piece {
    /// It has no parts, and is not empty.
    pub shape: Shape,
    /// In the body's frame, with the body's scale.
    pub transform: Transform,
    /// If it is a declared fallback, or a part of one: the shape that it stands in for.
    pub stands_in_for: Option<Shape>,
    path: SubShapePath,
    /// That of the nearest compound around it that has one.
    inherited: Option<Arc<Material>>,
}

/// A shape that is being taken apart.
struct Visit {
    piece: Piece,
    next_part: usize,
    /// How many pieces were listed before it.
    start: usize,
}

impl Piece {
    /// The most that one body may have. Compounds share their parts, so a small pack can describe billions.
    pub const MOST: usize = 1 << 20;

    /// The pieces of a shape under a legal scale, in the order of its parts.
    ///
    /// `check` says whether the engine can hold a hull, mesh or height field. If it cannot, the fallback of that shape,
    /// or else of the nearest compound around it, takes the place. Without one, the error is returned.
    pub fn list(
        shape: &Shape,
        scale: Vec3,
        mut check: impl FnMut(&Shape) -> Result<(), BackendError>,
    ) -> Result<Vec<Self>, BackendError> {
        let (transform, path) = (Transform::IDENTITY.with_scale(scale), SubShapePath::default());
        let whole = Self { shape: shape.clone(), transform, stands_in_for: None, path, inherited: None };
        let (mut pieces, mut refusal) = (Vec::new(), None);
        let mut stack = vec![Visit { piece: whole, next_part: 0, start: 0 }];
        while let Some(mut visit) = stack.pop() {
            let shape = &visit.piece.shape;
            if shape.bounds().is_empty() {
                continue;
            }
            if shape.as_compound().is_some() {
                if let Some(piece) = visit.piece.part(visit.next_part) {
                    visit.next_part += 1;
                    stack.extend([visit, Visit { piece, next_part: 0, start: pieces.len() }]);
                }
            } else if let Some(Err(error)) = shape.as_primitive().is_none().then(|| check(shape)) {
                // If a fallback is refused too, it is still the shape itself that the user must hear of.
                let error = refusal.take().filter(|_| visit.piece.stands_in_for.is_some()).unwrap_or(error);
                let mut around = std::iter::once(visit).chain(std::iter::from_fn(|| stack.pop()));
                let stand_in = around.find_map(Visit::fall_back).ok_or_else(|| error.clone())?;
                pieces.truncate(stand_in.start);
                stack.push(stand_in);
                refusal = Some(error);
            } else if pieces.len() < Self::MOST {
                pieces.push(visit.piece);
            } else {
                let error = BackendError::new(format!("a body may have {} pieces; split it into several", Self::MOST));
                return Err(error.with_kind(BackendErrorKind::OutOfRange));
            }
        }
        Ok(pieces)
    }

    fn part(&self, index: usize) -> Option<Self> {
        let (part, count) = (self.shape.part(index)?, self.shape.parts().len());
        Some(Self {
            shape: part.shape().clone(),
            transform: self.transform.nest(part.transform()),
            stands_in_for: self.stands_in_for.clone(),
            path: if self.stands_in_for.is_some() { self.path } else { self.path.push(index as u32, count) },
            inherited: self.shape.material_in(0).or(self.inherited.as_ref()).cloned(),
        })
    }

    /// The id by which queries name it, or its triangle with a source index. Ids rise evenly with that index.
    ///
    /// A stand-in has the id of the first leaf that it stands in for.
    pub fn sub_shape(&self, triangle: u32) -> SubShapeId {
        let Some(original) = &self.stands_in_for else {
            let count = self.shape.triangle_count();
            return self.path.push(if count > 1 { triangle } else { 0 }, count).id();
        };
        let firsts = std::iter::successors(Some(original), |shape| Some(shape.part(0)?.shape()));
        firsts.fold(self.path, |path, shape| path.push(0, shape.parts().len().max(shape.triangle_count()))).id()
    }

    /// The materials that its surface may have, with `None` for the default. There is at least one.
    pub fn materials(&self) -> impl Iterator<Item = Option<&Material>> {
        let own = self.shape.materials().chain((self.shape.materials().len() == 0).then_some(None));
        own.map(|material| material.or(self.inherited.as_deref()))
    }

    /// The primitive that it is with its scale and mirror applied, and the rigid transform that is left.
    ///
    /// A capsule of which one ball holds the other is that ball.
    pub fn primitive(&self) -> Option<(Primitive, Transform)> {
        let (scaled, place) =
            (self.shape.as_primitive()?.scaled(self.transform.scale.as_vec3()), self.transform.with_scale(DVec3::ONE));
        Some(match scaled.as_balls() {
            Some((top, bottom, half_height)) if 2.0 * half_height <= (top - bottom).abs() + 1e-6 * top.max(bottom) => {
                let center = Transform::from_translation(DVec3::Y * half_height.copysign(top - bottom));
                (Primitive::Sphere { radius: top.max(bottom) as f32 }, place.nest(&center))
            }
            _ => (scaled, place),
        })
    }
}

impl Visit {
    fn fall_back(self) -> Option<Self> {
        let Self { piece, start, .. } = self;
        let shape = piece.shape.details().fallback.clone()?;
        Some(Self { piece: Piece { shape, stands_in_for: Some(piece.shape), ..piece }, next_part: 0, start })
    }
}
