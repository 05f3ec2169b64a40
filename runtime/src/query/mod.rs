//! Questions about one shape. They take `&self`, allocate nothing, and cannot fail.

mod convex;
mod distance;
mod hit;
mod landing;
mod overlap;
pub(crate) mod pieces;
pub(crate) mod ray;
mod ray_triangles;
mod support;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use distance::DistanceQuery;
pub use hit::Hit;
pub(crate) use landing::{Incline, Landing, Pieces};
pub use overlap::Overlap;
use pieces::Placed;
pub use ray::Ray;
pub(crate) use ray::Wanted;
pub use sweep::Sweep;

pub use crate::kernel::solid::Convex;
use crate::shape::Shape;
use crate::tree::{Region, STOP};

/// A sweep, overlap or distance query that is ready to be run against many targets.
pub(crate) trait Search {
    /// Where its targets can be.
    fn region(&self) -> Region;

    /// The limit to start with.
    fn limit(&self) -> f32;

    /// Gives `sink` the target's hits within the limit, ties included, and returns the last limit.
    ///
    /// The sink returns the new limit, which is negative only to [`STOP`]. A sweep or a distance query has one hit for
    /// each target.
    fn run(&self, target: Placed<'_>, limit: f32, sink: &mut dyn FnMut(Hit) -> f32) -> f32;

    /// Whether a late target cast doubt on the hits of an earlier one. If so, forget them and run every target once more.
    fn must_repeat(&self) -> bool {
        false
    }
}

impl Shape {
    /// The hit of a search that has one for each target.
    #[inline]
    fn only_hit(&self, search: &impl Search) -> Option<Hit> {
        let mut only = None;
        search.run(Placed::at_origin(self), search.limit(), &mut |hit| {
            only = Some(hit);
            STOP
        });
        only
    }
}
