//! Reads collision from glTF, in four stages. Each uses only those before it.
//!
//! The [`file`] is parsed, its [`scene`] is flattened, and its [`marks`] decide what collides. Only then does [`build`]
//! decode those meshes, and make shapes and bodies of them.

mod build;
mod explain;
mod file;
mod marks;
mod scene;

use std::path::Path;

use rustc_hash::FxHashSet;

use self::build::Places;
use self::file::buffers::Buffers;
use self::file::document::{self, Document};
use self::file::mesh::DecodedMesh;
use self::marks::physics::Physics;
use self::marks::{Context, RenderMaterials, overlay, plan};
use self::scene::Scene;
use super::config::FileRules;
use super::{ImportOptions, Imported, files};
use crate::store::Memo;

/// Decoded meshes, by their [fingerprints](file::fingerprint).
pub(crate) type Meshes = Memo<u128, DecodedMesh>;

/// Reads the `bytes` of a file, which may refer to buffers in other files only if it lies in a `folder`.
pub(super) fn read(
    bytes: &[u8],
    folder: Option<&Path>,
    rules: &FileRules,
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
    let (&ImportOptions { unmarked, ignore_marks, .. }, config) = (options, &*rules.config);
    let (mut findings, nothing) = (Vec::new(), FxHashSet::default());
    let mut scene = Scene::read(&document, &buffers, config.units, &nothing, &mut findings);
    if let Some((overlay, note)) = overlay::find(&scene).filter(|_| !ignore_marks) {
        findings = vec![note];
        scene = Scene::read(&document, &buffers, config.units, &overlay, &mut findings);
    }
    let no_rules = FileRules::new(Default::default(), None);
    let (face_rules, ignores_faces) = if options.render_meshes { (&no_rules, true) } else { (rules, ignore_marks) };
    let materials = &RenderMaterials::read(&document, face_rules, ignores_faces, &mut findings);
    imported.diagnostics.append(&mut findings);

    let unmarked = unmarked.unwrap_or(config.unmarked);
    let context = Context {
        document: &document,
        buffers: &buffers,
        scene: &scene,
        materials,
        config,
        rules,
        unmarked,
        ignore_marks,
    };
    plan_and_build(&context, options, imported);
    imported.dependencies.extend(buffers.into_files());
}

fn plan_and_build(context: &Context, options: &ImportOptions, imported: &mut Imported) {
    let (reads_names, diagnostics) = (marks::reads_names(context), &mut imported.diagnostics);
    let marks = &marks::read(context, reads_names, diagnostics);
    let mut physics = Physics::new(context, diagnostics);
    let planned = match options.render_meshes {
        true => marks::drawn::plan(context, marks),
        false => plan::colliders(context, marks, reads_names, &mut physics, diagnostics),
    };
    let places = Places { context, marks };
    if let Some(node) = &options.explain {
        imported.explained(explain::explain(places, &planned, node));
    }
    build::describe(places, &physics.shapes, &planned, &options.meshes, imported);
    physics.define_surfaces(&mut imported.description);
}
