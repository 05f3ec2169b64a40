//! Cooks glTF levels and shape descriptions into signed, content-hashed collision packs.
//!
//! A [`Cooker`] takes a file, or a [`Description`] built in Rust, and gives a [`CookedPack`]:
//!
//! ```
//! use hullpack_cooker::{BodyDescription, Cooker, Description, Primitive, ShapeDescription, SigningKey, Transform};
//!
//! let mut level = Description::new();
//! let ball = level.add_shape(ShapeDescription::new("ball", Primitive::Sphere { radius: 0.5 }));
//! level.add_body(BodyDescription::new("Ball", ball, Transform::from_translation([0.0, 2.0, 0.0])));
//!
//! let pack = Cooker::new(SigningKey::generate()?).cook(&level)?;
//! assert_eq!(pack.report().bodies, 1);
//! let bytes: Vec<u8> = pack.to_bytes(); // or `pack.publish("level.hpk")?`
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Cook a file, or its bytes | [`Cooker::cook_file`], [`Cooker::cook_gltf`], [`Cooker::cook_shapes_json`] |
//! | Cook from `build.rs` | [`Cooker::cook_in_build_script`] |
//! | Cook folders, once or on every save | [`Batch`], [`Watcher`] |
//! | Cook only what was edited | [`Cache`], [`RemoteCache`] |
//! | Show what was found | [`Report`], [`Diagnostic`] |
//!
//! The `hullpack` crate opens the packs. The default feature `cli` builds the `hullpack` command; a library or a build
//! script can leave it out.

mod aabb;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod cook;
mod description;
mod driver;
mod import;
mod pack;
mod report;
mod store;
mod validate;

/// How a [body](BodyDescription::with_tuning) moves, beyond what its shape and its mass decide.
pub mod dynamics {
    pub use hullpack_schema::{Axes, Axis, Inertia, InvalidTuning, Tuning};
}

/// What a [joint](JointDescription) allows: hinges, sliders, ropes, and any other set of limits and drives.
pub mod joint {
    pub use hullpack_schema::{Axes, Axis, Constraint, Drive, DriveMode, Freedom, InvalidConstraint, Limit, Spring};
}

/// How a physics engine [adds its own payload](Cooker::with_payload) to packs.
pub mod payload {
    pub use hullpack_schema::format::artifact::PayloadTag;
    pub use hullpack_schema::{PayloadCooker, PlainGeometry};
}

pub use cook::hull::{ConvexHull, HullError, convex_hull};
pub use description::{
    BodyDescription, Child, DecompositionSettings, Description, Fallback, Geometry, HeightField, HullSettings,
    JointDescription, MarkerDescription, ShapeDescription, ShapeId, TriangleMesh,
};
pub use driver::{Batch, Cooker, Outcome, PackSummary, Stopper, Watcher};
pub use glam;
pub use hullpack_schema::format::payload::mesh::Version as MeshVersion;
pub use hullpack_schema::{
    Combine, Digest, Layer, LayerFilter, Material, Motion, Primitive, Property, PublicKey, Transform,
};
pub use import::{Unmarked, shapes_json_schema};
pub use pack::{CookedPack, SigningKey, SigningKeyError};
pub use report::{Code, CookError, Diagnostic, Progress, Report, Severity};
#[doc(hidden)]
pub use store::RemoteStore;
pub use store::{Cache, Published, RemoteCache};
#[cfg(feature = "remote-cache")]
pub use store::{RemoteError, RemoteOptions};
