//! Questions about one shape. They take `&self`, allocate nothing, and cannot fail.

mod hit;
pub(crate) mod pieces;
pub(crate) mod ray;
mod ray_triangles;

pub use hit::Hit;
pub use ray::Ray;
