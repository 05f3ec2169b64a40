//! Finding the convex pieces of a shape that a sweep, an overlap or a distance query has to test.

use glam::DVec3;
use hullpack_schema::format::payload::hull::Hull;
use hullpack_schema::{Primitive, SubShapeId, SubShapePath, Transform};

use crate::shape::{Compound, Form, Frame, Shape, Triangle};
use crate::tree::Region;

/// A convex piece of a shape, placed in the query's coordinates.
pub(crate) enum Piece<'a> {
    Primitive(&'a Primitive, &'a Transform),
    /// The variant that the mirror selects, and a transform whose scale is positive.
    Hull(Hull<'a>, &'a Transform),
    /// Rewound under a mirror, so that it is still counter-clockwise from the front.
    Triangle {
        corners: [DVec3; 3],
        real_edges: u8,
    },
}

/// Takes a piece, its id and the limit, and returns the new limit.
pub(crate) type Visit<'a> = dyn FnMut(&Piece<'_>, SubShapeId, f32) -> f32 + 'a;

/// A shape and where it stands: the target of a query, be it a body or a shape by itself.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub(crate) shape: &'a Shape,
    /// `None` for the identity.
    pub(crate) placement: Option<(&'a Transform, &'a Frame)>,
}

impl<'a> Placed<'a> {
    pub(crate) fn at_origin(shape: &'a Shape) -> Self {
        Self { shape, placement: None }
    }

    /// Visits the pieces that may be in a region, roughly nearest first, and returns the last limit.
    #[inline]
    pub(crate) fn search(&self, region: &Region, limit: f32, visit: &mut Visit<'_>) -> f32 {
        let path = SubShapePath::default();
        match self.placement {
            Some((transform, frame)) => search(self.shape, transform, &region.inside(frame), path, limit, visit),
            None => search(self.shape, &Transform::IDENTITY, region, path, limit, visit),
        }
    }
}

/// `region` is in the shape's own coordinates, and `transform` leads from those to the query's.
fn search(
    shape: &Shape,
    transform: &Transform,
    region: &Region,
    path: SubShapePath,
    limit: f32,
    visit: &mut Visit<'_>,
) -> f32 {
    match shape.form() {
        Form::Primitive(Primitive::Empty) => limit,
        Form::Primitive(primitive) => visit(&Piece::Primitive(primitive, transform), path.id(), limit),
        Form::Hull(artifact) => {
            let (transform, mirrored) = transform.split_mirror();
            visit(&Piece::Hull(artifact.hull(mirrored), &transform), path.id(), limit)
        }
        Form::Mesh(_) | Form::HeightField(_) => {
            let (count, mirrored) = (shape.triangle_count(), transform.is_mirrored());
            let is_turned = transform.rotation != glam::DQuat::IDENTITY || transform.scale != DVec3::ONE;
            let mut linear = None;
            shape.search_triangles(region, limit, &mut |&Triangle { corners: [a, b, c], index, real_edges }, limit| {
                let mut corners = [a.as_dvec3(), b.as_dvec3(), c.as_dvec3()];
                for corner in &mut corners {
                    if is_turned {
                        *corner = *linear.get_or_insert_with(|| transform.linear()) * *corner;
                    }
                    *corner += transform.translation;
                }
                let mut real_edges = real_edges;
                if mirrored {
                    corners.swap(1, 2);
                    real_edges = real_edges >> 2 | real_edges & 0b010 | (real_edges & 1) << 2;
                }
                visit(&Piece::Triangle { corners, real_edges }, path.push(index, count).id(), limit)
            })
        }
        Form::Compound(compound) => compound.search(region, limit, &mut |index, limit| {
            let mut part = compound.part(index);
            let (mut transform, mut region) = (transform.nest(part.transform()), region.inside(&part.frame));
            while let Some(inner) = part.shape().as_compound().and_then(Compound::only_part) {
                (part, transform, region) = (inner, transform.nest(inner.transform()), region.inside(&inner.frame));
            }
            search(part.shape(), &transform, &region, path.push(index as u32, compound.len()), limit, visit)
        }),
    }
}
