//! The physics extensions: KHR_physics_rigid_bodies, and OMI's three generations.

mod inertia;
mod joints;
mod motion;
mod records;
mod shapes;
mod surfaces;

use std::sync::Arc;

use serde::Deserialize;

use self::joints::Joints;
pub(crate) use self::joints::{Ends, Joint};
pub(crate) use self::motion::BodyMotion;
use self::records::{Body, Reference};
pub(crate) use self::shapes::{Implicit, Shapes, Source};
use self::surfaces::Surfaces;
use super::Context;
use crate::import::Fallible;
use crate::import::gltf::file::extensions::{
    KHR_BODY, OMI_BODY, OMI_COLLIDER, OMI_GRAVITY, OMI_SHAPE, OMI_VEHICLE, has_physics,
};
use crate::import::gltf::file::json::{self, List, Object};
use crate::import::gltf::file::mesh::Posed;
use crate::import::settings::Kind;
use crate::{Code, Description, Diagnostic};

/// Extensions of the file as a whole that we know and do not read.
const NOT_COOKED: [(&str, &str); 6] = [
    ("MSFT_collision_primitives", SUPERSEDED),
    ("MSFT_rigid_bodies", SUPERSEDED),
    ("KHR_collision_shapes", SUPERSEDED),
    ("KHR_rigid_bodies", SUPERSEDED),
    (OMI_GRAVITY, IN_THE_GAME),
    (OMI_VEHICLE, IN_THE_GAME),
];
const SUPERSEDED: &str =
    "It is a superseded draft. Export again with KHR_physics_rigid_bodies and KHR_implicit_shapes.";
const IN_THE_GAME: &str =
    "Packs hold bodies and joints alone. Set this up in the game, which can find the body by its name.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Dialect {
    Khr,
    Omi,
    OmiCollider,
}

/// A collider or a trigger.
#[derive(Clone, Debug)]
pub(crate) struct Volume {
    pub(crate) source: Source,
    /// What a source of triangles becomes.
    pub(crate) kind: Kind,
    pub(crate) material: Option<Arc<str>>,
    pub(crate) layer: Option<Arc<str>>,
}

/// What the extensions say about one node.
#[derive(Debug, Default)]
pub(crate) struct NodePhysics {
    pub(crate) motion: Option<Box<BodyMotion>>,
    pub(crate) collider: Option<Volume>,
    pub(crate) trigger: Option<Volume>,
    /// The file's indices of the descendants whose triggers make one body with this node.
    pub(crate) trigger_nodes: Vec<usize>,
}

/// Reads the extensions node by node. Shapes, materials and filters are read when a node first uses them.
pub(crate) struct Physics<'a> {
    context: &'a Context<'a>,
    pub(crate) shapes: Shapes<'a>,
    surfaces: Surfaces<'a>,
    joints: Joints<'a>,
}

impl<'a> Physics<'a> {
    pub(crate) fn new(context: &'a Context<'a>, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let document = context.document;
        let is_used = |name: &str| {
            document.root.extensions.contains_key(name)
                || document.nodes.iter().flatten().any(|node| node.extensions.contains_key(name))
        };
        for (name, help) in NOT_COOKED.into_iter().filter(|(name, _)| !context.ignore_marks && is_used(name)) {
            diagnostics.push(Diagnostic::warning(
                Code::NotCooked,
                format!("the extension {name} was not cooked"),
                help,
            ));
        }
        Self {
            context,
            shapes: Shapes::new(context),
            surfaces: Surfaces::new(&document.root.extensions),
            joints: Joints::new(document),
        }
    }

    /// Reads a node of the scene. What is broken is reported and left out.
    pub(crate) fn read(&mut self, at: usize, diagnostics: &mut Vec<Diagnostic>) -> Option<Box<NodePhysics>> {
        let node = self.context.scene.nodes[at].json;
        let mut findings = Vec::new();
        let physics = has_physics(node).then(|| {
            let mut physics = Box::default();
            if let Err(fault) = self.read_into(&mut physics, at, &mut findings) {
                findings.push(*fault);
            }
            physics
        });
        diagnostics.extend(findings.into_iter().map(|finding| finding.at_node(self.context.scene.path(at))));
        physics
    }

    /// Reads the joint of a node of the scene, if it has one.
    pub(crate) fn joint(&mut self, at: usize, findings: &mut Vec<Diagnostic>) -> Fallible<Option<Joint>> {
        self.joints.read(self.context.scene.nodes[at].json, findings)
    }

    fn read_into(&mut self, physics: &mut NodePhysics, at: usize, findings: &mut Vec<Diagnostic>) -> Fallible<()> {
        let node = &self.context.scene.nodes[at];
        let extensions = &node.json.extensions;
        // A file that carries both dialects says the same thing twice.
        let (dialect, name) =
            if extensions.contains_key(KHR_BODY) { (Dialect::Khr, KHR_BODY) } else { (Dialect::Omi, OMI_BODY) };
        let body: Body = parse_extension(extensions, name)?.unwrap_or_default();
        physics.motion = BodyMotion::read(&body, dialect, findings)?;
        physics.trigger_nodes = body.trigger.iter().flat_map(|trigger| &trigger.nodes).map(|node| node.0).collect();
        for (record, volume) in [(&body.collider, &mut physics.collider), (&body.trigger, &mut physics.trigger)] {
            let Some(record) = record else { continue };
            *volume = self
                .volume(record, dialect, node.index, findings)
                .map_err(|fault| findings.push(*fault))
                .ok()
                .flatten();
        }
        if dialect == Dialect::Khr || physics.collider.is_some() || physics.trigger.is_some() {
            return Ok(());
        }
        for (dialect, name) in [(Dialect::OmiCollider, OMI_COLLIDER), (Dialect::Omi, OMI_SHAPE)] {
            let Some(records::Attachment { shape: Reference(Some(index)) }) = parse_extension(extensions, name)? else {
                continue;
            };
            let shape = self.shapes.listed(dialect, index, findings)?;
            let volume = shape.source.map(|source| Volume { source, kind: shape.kind, material: None, layer: None });
            (physics.collider, physics.trigger) = if shape.is_trigger { (None, volume) } else { (volume, None) };
        }
        Ok(())
    }

    fn volume(
        &mut self,
        record: &records::Volume,
        dialect: Dialect,
        node: usize,
        findings: &mut Vec<Diagnostic>,
    ) -> Fallible<Option<Volume>> {
        let (source, kind) = match (dialect, &record.geometry, record.shape.0) {
            (Dialect::Khr, Some(geometry), _) => {
                let source = match (geometry.shape.0, geometry.mesh.0, geometry.node.0) {
                    (Some(shape), None, None) => self.shapes.listed(dialect, shape, findings)?.source,
                    (None, Some(mesh), None) => Some(Source::Mesh(Posed::at_rest(mesh))),
                    (None, None, Some(root)) => Some(self.shapes.subtree(root, root != node, findings)?),
                    _ => return Err(invalid("a geometry needs exactly one of `shape`, `mesh` and `node`")),
                };
                (source, if geometry.convex_hull { Kind::Hull } else { Kind::Mesh })
            }
            (Dialect::Khr, None, Some(_)) => {
                let message = format!("a {KHR_BODY} collider with `shape` and no `geometry` was not cooked");
                findings.push(Diagnostic::warning(Code::NotCooked, message, SUPERSEDED));
                return Ok(None);
            }
            (Dialect::Khr, None, None) if record.nodes.is_empty() => {
                return Err(invalid("a collider or trigger has no `geometry`"));
            }
            (_, _, None) => return Ok(None),
            (_, _, Some(shape)) => {
                self.shapes.listed(dialect, shape, findings).map(|shape| (shape.source, shape.kind))?
            }
        };
        let material =
            record.physics_material.0.map(|index| self.surfaces.material(dialect, index, findings)).transpose()?;
        let layer = record.collision_filter.0.map(|index| self.surfaces.layer(dialect, index)).transpose()?.flatten();
        Ok(source.map(|source| Volume { source, kind, material, layer }))
    }

    /// Defines the materials and layers that were used.
    pub(crate) fn define_surfaces(&self, description: &mut Description) {
        self.surfaces.define(description, &self.context.config.layers);
    }
}

fn parse_extension<'a, T: Deserialize<'a>>(extensions: &Object<'a>, name: &str) -> Fallible<Option<T>> {
    extensions.get(name).map(|raw| json::parse(raw, name, Code::InvalidCollider)).transpose()
}

/// A list in an extension of the root. If it is missing or broken, references to its items say so.
fn root_list<'a>(extensions: &Object<'a>, extension: &str, key: &str) -> List<'a> {
    let object: Option<Object> = parse_extension(extensions, extension).ok().flatten();
    object.and_then(|object| parse_extension(&object, key).ok()?).unwrap_or_default()
}

fn invalid(message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::error(Code::InvalidCollider, message, "Mend the object's physics settings, and export again.").into()
}
