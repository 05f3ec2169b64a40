//! The narrow phase, for a physics engine that lets its user supply contacts. Games need nothing from this module.
//!
//! Two [`Collidable`]s make a [`Pair`], which gives their contact manifolds, their closest points and their time of
//! impact. Both are taken apart into convex leaves, straight from the mapping. Leaves are placed, measured and clipped
//! in `f64`, because `f32` kernels are centimetres off on large triangles. The seams between flush triangles, parts
//! and [bodies](Pair::among) give no contacts.
//!
//! ```
//! use hullpack::contact::{ContactShape, Pair};
//! use hullpack::{Pose, Primitive, Shape};
//!
//! let cube = Shape::primitive(Primitive::Box { half_extents: [1.0; 3].into() })?;
//! let (floor, cube) = (ContactShape::new(cube.clone(), [10.0, 1.0, 10.0])?, ContactShape::new(cube, [1.0; 3])?);
//! let pair = Pair::new(&floor, &cube, Pose::at([0.0, 1.75, 0.0]));
//! let manifolds: Vec<_> = pair.manifolds(0.01).collect();
//! assert_eq!((manifolds[0].normals[0].y, manifolds[0].points().len()), (1.0, 4));
//! assert!(manifolds[0].points().iter().all(|point| point.distance == -0.25));
//! # Ok::<(), hullpack::ShapeError>(())
//! ```

mod cast;
mod convex;
mod facets;
mod gather;
mod ghosts;
mod leaf;
mod manifold;
mod pair;
pub(crate) mod seam;
mod separation;
mod shape;
pub(crate) mod surface;
pub(crate) mod sweeper;

pub use cast::{Goal, Impact, RigidMotion};
pub use leaf::{Collidable, ConvexLeaf, SupportMap};
pub use pair::{ClosestPoints, ContactManifold, ContactPoint, Neighbours, Pair};
pub use shape::ContactShape;
