//! Rigid-body dynamics by Rapier on hullpack's mapped collision shapes, with no copy of a mesh.
//!
//! Give a [`World`](hullpack::World) the [`Rapier`] backend. Or, in a Rapier world of your own, install the
//! [`Dispatcher`], make colliders from [`ScaledShape`]s and step with [`Materials`].
//!
//! ```
//! use hullpack::{Motion, NewBody, Primitive, Shape, World};
//! use hullpack_rapier::Rapier;
//!
//! let mut world = World::with_backend(Rapier::new(), [0.0; 3]);
//! let ball = NewBody::new(Shape::primitive(Primitive::Sphere { radius: 0.5 })?).with_motion(Motion::Dynamic);
//! let ball = world.spawn(ball)?;
//! (0..60).for_each(|_| world.step(1.0 / 60.0));
//! assert!((world.body(ball)?.pose().position.y + 4.9).abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod backend;
mod before;
mod body;
mod collidable;
mod contacts;
mod depot;
mod dispatcher;
mod dynamics;
mod events;
mod handles;
mod joints;
mod manifolds;
mod mass;
mod rewind;
mod safeguards;
mod shape;
mod surface;
mod surroundings;

pub use backend::Rapier;
pub use dispatcher::Dispatcher;
pub use events::{Event, EventKind, Side};
pub use rapier3d;
pub use shape::ScaledShape;
pub use surface::Materials;
