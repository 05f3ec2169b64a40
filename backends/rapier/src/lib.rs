//! Rigid-body dynamics by Rapier on hullpack's mapped collision shapes, with no copy of a mesh.
//!
//! Give a [`World`](hullpack::World) the [`Rapier`] backend. Or, in a Rapier world of your own, install the
//! [`Dispatcher`], make colliders from [`ScaledShape`]s and step with [`Materials`].

mod backend;
mod collide;
mod dispatcher;
mod events;
mod handles;
mod mass;
mod shape;
mod surface;

pub use backend::Rapier;
pub use dispatcher::Dispatcher;
pub use events::{Event, EventKind, Side};
pub use rapier3d;
pub use shape::ScaledShape;
pub use surface::Materials;
