//! Reads collision from glTF.
//!
//! The [`scene`] is flattened, its [`marks`] and [`physics`] extensions are read, and the [`plan`] decides what
//! collides. Only then are those meshes decoded ([`sources`]), and made into [`shapes`] and [`bodies`].

mod accessor;
mod bodies;
mod buffers;
mod document;
mod draco;
mod godot;
mod instancing;
mod json;
mod marks;
mod mesh;
mod meshopt;
mod physics;
mod placement;
mod plan;
mod properties;
mod scene;
mod shapes;
mod sources;
mod unique;
mod unreal;

use std::path::Path;

use self::bodies::BodyBuilder;
use self::buffers::Buffers;
use self::document::Document;
use self::physics::Physics;
use self::scene::Scene;
use self::shapes::ShapeBuilder;
use self::unique::UniqueNames;
use super::config::Config;
use super::{ImportOptions, Imported, Unmarked, files};

/// What every stage after the first may read.
struct Context<'a> {
    document: &'a Document<'a>,
    buffers: &'a Buffers<'a>,
    scene: &'a Scene<'a>,
    config: &'a Config,
    unmarked: Unmarked,
    ignore_marks: bool,
}

/// Reads the `bytes` of a file, which may refer to buffers in other files only if it lies in a `folder`.
pub(super) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    config: &Config,
    options: &ImportOptions,
    imported: &mut Imported,
) {
    let (json, binary) = match document::split(bytes) {
        Ok(chunks) => chunks,
        Err(fault) => return imported.diagnostics.push(*fault),
    };
    let text = files::text(&json);
    let document = match Document::parse(&text) {
        Ok(document) => document,
        Err(faults) => return imported.diagnostics.extend(faults),
    };
    let buffers = Buffers::new(&document.root, folder, binary.as_deref());
    let scene = Scene::read(&document, &buffers, &mut imported.diagnostics);
    let (unmarked, ignore_marks) = (options.unmarked.unwrap_or(config.unmarked), options.ignore_marks);
    describe(
        &Context { document: &document, buffers: &buffers, scene: &scene, config, unmarked, ignore_marks },
        imported,
    );
    imported.dependencies.extend(buffers.into_files());
}

fn describe(context: &Context, Imported { description, diagnostics, .. }: &mut Imported) {
    let reads_names = marks::reads_names(context);
    let marks = &marks::read(context, reads_names, diagnostics);
    let mut physics = Physics::new(context, diagnostics);
    let colliders = plan::colliders(context, marks, reads_names, &mut physics, diagnostics);
    if let Err(fault) = bodies::check_limits(context, &colliders) {
        return diagnostics.push(*fault);
    }
    let (declared, names) = (&physics.shapes, &mut UniqueNames::default());
    let meshes = &sources::decode(context, declared, &colliders, diagnostics);
    let shapes = ShapeBuilder { context, declared, meshes, names, description, diagnostics }.build(&colliders);
    BodyBuilder { context, marks, declared, shape_names: names, description, diagnostics }.build(&colliders, &shapes);
    physics.define_surfaces(description);
}
