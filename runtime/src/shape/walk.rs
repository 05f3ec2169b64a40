//! Descending through compounds, to the shapes in them that a region may touch.

use hullpack_schema::{SubShapePath, Transform};

use super::{Part, Shape};
use crate::tree::Region;

/// A shape as a search reaches it.
#[derive(Clone, Copy)]
pub(crate) struct Branch<'a> {
    pub(crate) shape: &'a Shape,
    /// From the shape's coordinates to those of the search.
    pub(crate) transform: &'a Transform,
    /// In the shape's coordinates.
    pub(crate) region: &'a Region,
    pub(crate) path: SubShapePath,
}

impl Branch<'_> {
    /// Calls `visit(branch, limit)` for the shapes that are not compounds, roughly nearest first. Returns the last limit.
    #[inline]
    pub(crate) fn walk(&self, limit: f32, visit: &mut impl FnMut(&Branch<'_>, f32) -> f32) -> f32 {
        let Some(compound) = self.shape.as_compound() else { return visit(self, limit) };
        compound.search(self.region, limit, &mut |index, limit| {
            let part = compound.part(index);
            let (mut shape, mut transform) = (part.shape(), self.transform.nest(part.transform()));
            let mut region = self.region.inside(&part.frame);
            for inner in shape.lone_parts() {
                (shape, transform, region) =
                    (inner.shape(), transform.nest(inner.transform()), region.inside(&inner.frame));
            }
            let path = self.path.push(index as u32, compound.len());
            Branch { shape, transform: &transform, region: &region, path }.walk(limit, visit)
        })
    }
}

impl Shape {
    /// Its only part, that part's only part, and so on. Such compounds take no sub-shape bits and can nest far deeper than
    /// a stack allows, so searches step through them in a loop.
    #[inline]
    pub(crate) fn lone_parts(&self) -> impl Iterator<Item = &Part> {
        fn only_part(shape: &Shape) -> Option<&Part> {
            shape.as_compound()?.only_part()
        }
        std::iter::successors(only_part(self), |part| only_part(part.shape()))
    }
}
