//! Rigid-body dynamics by Jolt, on shapes that were cooked into the pack ahead of time.
//!
//! Turn on the feature `jolt`, cook with `hullpack cook --payload jolt` or a [`JoltPayload`], open the pack with a trusted
//! key, and give a [`World`](hullpack::World) the [`Jolt`] backend. Primitives need no payload.
//!
//! ```
//! # #[cfg(feature = "jolt")] {
//! use hullpack::{Motion, NewBody, Primitive, Shape, World};
//! use hullpack_jolt::Jolt;
//!
//! let mut world = World::with_backend(Jolt::new(), [0.0; 3]);
//! let ball = NewBody::new(Shape::primitive(Primitive::Sphere { radius: 0.5 })?).with_motion(Motion::Dynamic);
//! let ball = world.spawn(ball)?;
//! (0..60).for_each(|_| world.step(1.0 / 60.0));
//! assert!((world.body(ball)?.pose().position.y + 4.9).abs() < 0.1);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Without the feature the crate is empty, and still has its page.
#![cfg_attr(not(feature = "jolt"), allow(rustdoc::broken_intra_doc_links))]
#![cfg(feature = "jolt")]

mod backend;
mod body;
mod contacts;
mod dynamics;
mod geometry;
mod hooks;
mod joint;
mod leaf;
mod library;
mod native;
mod payload;
mod rewind;
mod sweep;
mod table;

pub use backend::Jolt;
pub use payload::JoltPayload;
