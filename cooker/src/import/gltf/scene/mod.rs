//! Flattens the node trees of the default scene, and names their nodes.

mod roots;

use std::fmt::Write;

use hullpack_schema::limits::{MAX_INSTANCES, MAX_NESTING};
use rustc_hash::{FxHashMap, FxHashSet};

use super::file::affine::Affine;
use super::file::buffers::Buffers;
use super::file::document::Document;
use super::file::extensions::{OMI_JOINT, OMI_SPAWN_POINT, has_physics};
use super::file::instancing;
use super::file::json::{self, EXPORT_AGAIN, Whole};
use crate::import::Fallible;
use crate::import::units::Units;
use crate::report::some_of;
use crate::{Code, Diagnostic};

/// Each path repeats those above it, so a small file could ask for any amount of names.
pub(crate) const MAX_PATH_BYTES: usize = 1 << 29;

/// A node that stands somewhere.
pub(crate) struct SceneNode<'a> {
    pub(crate) json: &'a json::Node<'a>,
    /// Its index in the file.
    pub(crate) index: usize,
    pub(crate) parent: Option<usize>,
    /// Its own name, else its mesh's, else `node`.
    pub(crate) name: &'a str,
    is_nameless: bool,
    /// Whether it or a node below it has a mesh.
    pub(crate) holds_a_mesh: bool,
    /// How many siblings and their instances had this name before it.
    ordinal: usize,
    pub(crate) instances: usize,
    depth: usize,
    /// About the length of its path.
    pub(crate) path_bytes: usize,
    pub(crate) local: Affine,
    pub(crate) world: Affine,
}

impl SceneNode<'_> {
    /// The last part of the path of one of its instances.
    pub(crate) fn segment(&self, instance: usize) -> String {
        let mut segment = String::new();
        self.write_segment(&mut segment, instance);
        segment
    }

    pub(crate) fn write_segment(&self, path: &mut String, instance: usize) {
        for character in self.name.chars() {
            if matches!(character, '/' | '#' | '\\') {
                path.push('\\');
            }
            path.push(character);
        }
        if let ordinal @ 1.. = self.ordinal + instance {
            write!(path, "#{ordinal}").expect("a string takes any text");
        }
    }
}

/// Nodes in file order, each followed by its descendants. Those that are broken or have no size are left out.
#[derive(Default)]
pub(crate) struct Scene<'a> {
    pub(crate) nodes: Vec<SceneNode<'a>>,
    /// From the file's units and axes to ours, if they differ.
    conversion: Option<Affine>,
}

impl<'a> Scene<'a> {
    /// Leaves out the nodes whose indices in the file are `skipped`, and all below them.
    pub(crate) fn read(
        document: &'a Document<'a>,
        buffers: &Buffers,
        units: Units,
        skipped: &FxHashSet<usize>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let roots = roots::of(document).map_err(|fault| diagnostics.push(*fault)).unwrap_or_default();
        let mut scene = Self { nodes: Vec::new(), conversion: units.conversion().map(Affine::from) };
        let mut visited = vec![false; document.nodes.len()];
        let mut namesakes = FxHashMap::<(Option<usize>, &str), usize>::default();
        let mut path_bytes = 0;
        let mut pending: Vec<_> = roots.into_iter().rev().map(|Whole(root)| (root, None)).collect();
        while let Some((index, parent)) = pending.pop() {
            if skipped.contains(&index) {
                continue;
            }
            let json = match visit(document, index, &mut visited) {
                Ok(json) => json,
                Err(fault) => {
                    let named = document.root.nodes.get::<json::Named>(index, "node", fault.code);
                    let name = named.ok().map(|named| named.name).filter(|name| !name.is_empty());
                    let path: Vec<_> = parent.map(|parent| scene.path(parent)).into_iter().chain(name).collect();
                    path_bytes += path.first().map_or(0, String::len);
                    diagnostics.push(if path.is_empty() { *fault } else { fault.at_node(path.join("/")) });
                    if path_bytes > MAX_PATH_BYTES {
                        break;
                    }
                    continue;
                }
            };
            let mesh_name = document.mesh_of(json).map_or("", |mesh| &mesh.name);
            let name = [&json.name, mesh_name].into_iter().find(|name| !name.is_empty());
            let (is_nameless, name) = (name.is_none(), name.unwrap_or("node"));
            let instances = instancing::count(buffers, json);
            let namesakes = namesakes.entry((parent, name)).or_default();
            let ordinal = std::mem::replace(namesakes, *namesakes + instances.clamp(1, MAX_INSTANCES));
            let above = parent.map(|parent| &scene.nodes[parent]);
            let node = SceneNode {
                json,
                index,
                parent,
                name,
                is_nameless,
                holds_a_mesh: json.mesh.is_some(),
                ordinal,
                instances,
                depth: above.map_or(0, |above| above.depth) + 1,
                path_bytes: above.map_or(0, |above| above.path_bytes) + name.len() + 1,
                local: Affine::default(),
                world: Affine::default(),
            };
            path_bytes += node.path_bytes;
            if path_bytes > MAX_PATH_BYTES {
                diagnostics.push(paths_too_long());
                return Self::default();
            }
            let at = scene.nodes.len();
            scene.nodes.push(node);
            match scene.place(at) {
                Ok(()) => pending.extend(json.children.iter().rev().map(|&Whole(child)| (child, Some(at)))),
                Err(fault) => {
                    // Nothing hangs on the transform of a lamp or a camera.
                    let is_marked = has_physics(json)
                        || [OMI_JOINT, OMI_SPAWN_POINT].iter().any(|&name| json.extensions.contains_key(name))
                        || json.extras.is_some_and(|extras| extras.get().contains("collision"));
                    if json.mesh.is_some() || !json.children.is_empty() || is_marked {
                        diagnostics.push(fault.at_node(scene.path(at)));
                    }
                    scene.nodes.pop();
                }
            }
        }
        for at in (0..scene.nodes.len()).rev() {
            if let Some(parent) = scene.nodes[at].parent {
                scene.nodes[parent].holds_a_mesh |= scene.nodes[at].holds_a_mesh;
            }
        }
        diagnostics.extend(roots::further_scenes(document, visited));
        scene
    }

    fn place(&mut self, at: usize) -> Fallible<()> {
        let node = &self.nodes[at];
        if node.depth > MAX_NESTING {
            let message = format!("nodes are nested deeper than the limit of {MAX_NESTING} levels");
            return Err(Diagnostic::error(Code::OverLimit, message, "Flatten the hierarchy.").into());
        }
        let local = Affine::of(node.json)?;
        let above = node.parent.map(|parent| &self.nodes[parent].world).or(self.conversion.as_ref());
        let world = above.map_or(local.clone(), |above| above.nest(&local));
        if local.is_flat() || world.is_flat() {
            let help = "Give it a scale on every axis if it should collide.";
            let message = "the node has a zero scale, so it and all below it were left out";
            return Err(Diagnostic::warning(Code::ZeroScale, message, help).into());
        }
        if !world.is_finite() {
            let message = "the scale or the position is far over the limit";
            return Err(Diagnostic::error(Code::OverLimit, message, "Check the scales of the nodes above it.").into());
        }
        (self.nodes[at].local, self.nodes[at].world) = (local, world);
        Ok(())
    }

    /// The node that the author knows as this one, whose name and id apply to it.
    ///
    /// That is the node itself, except in what gltfpack writes: it needs a transform to undo its quantisation, so it
    /// moves each mesh from its named node to a new child without a name.
    pub(crate) fn object_of(&self, at: usize) -> usize {
        let node = &self.nodes[at];
        let only_holds_a_mesh = node.json.mesh.is_some() && node.is_nameless && node.json.children.is_empty();
        let is_named_empty =
            |&parent: &usize| self.nodes[parent].json.mesh.is_none() && !self.nodes[parent].json.name.is_empty();
        node.parent.filter(|_| only_holds_a_mesh).filter(is_named_empty).unwrap_or(at)
    }

    /// Where a node's origin is, in whole millimetres. The pieces of one prop share it, and its copies do not.
    pub(crate) fn spot(&self, at: usize) -> [i64; 3] {
        (self.nodes[at].world.transform.translation * 1e3).round().as_i64vec3().to_array()
    }

    /// Some paths for a message, and how many more there are.
    pub(crate) fn list(&self, nodes: &[usize]) -> String {
        some_of(nodes.iter().map(|&at| format!("`{}`", self.path(at))))
    }

    /// A node, its parent, and so on up to a root.
    pub(crate) fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    pub(crate) fn path(&self, node: usize) -> String {
        self.instance_path(node, 0)
    }

    pub(crate) fn instance_path(&self, node: usize, instance: usize) -> String {
        let above: Vec<_> = self.lineage(node).skip(1).collect();
        let mut path = String::with_capacity(self.nodes[node].path_bytes);
        for &ancestor in above.iter().rev() {
            self.nodes[ancestor].write_segment(&mut path, 0);
            path.push('/');
        }
        self.nodes[node].write_segment(&mut path, instance);
        path
    }

    /// Where `node` stands in the frame of `ancestor`, if that is the node or above it.
    /// It is built from the nodes between them alone, so moving the ancestor changes no bit of it.
    pub(crate) fn placement_below(&self, ancestor: usize, node: usize) -> Option<Affine> {
        let mut placement = Affine::default();
        for step in self.lineage(node) {
            if step == ancestor {
                return Some(placement);
            }
            placement = self.nodes[step].local.nest(&placement);
        }
        None
    }
}

pub(crate) fn paths_too_long() -> Diagnostic {
    let message = format!("the paths of the nodes add up to more than the limit of {} MiB", MAX_PATH_BYTES >> 20);
    Diagnostic::error(Code::OverLimit, message, "Flatten the hierarchy, or shorten its names.")
}

fn visit<'a>(document: &'a Document<'a>, index: usize, visited: &mut [bool]) -> Fallible<&'a json::Node<'a>> {
    let node = document.node(index)?;
    if std::mem::replace(&mut visited[index], true) {
        return Err(not_a_tree(index));
    }
    Ok(node)
}

pub(crate) fn not_a_tree(index: usize) -> Box<Diagnostic> {
    let message = format!("node {index} has more than one parent, or is part of a cycle");
    Diagnostic::error(Code::InvalidHierarchy, message, EXPORT_AGAIN).into()
}
