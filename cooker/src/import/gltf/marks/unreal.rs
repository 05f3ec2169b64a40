//! Unreal's name prefixes: `UCX_Crate_00` is a piece of the collision of `Crate`.

use rustc_hash::FxHashMap;

use crate::import::gltf::file::document::Document;
use crate::import::gltf::scene::Scene;
use crate::import::settings::Kind;

const PREFIXES: [(&str, Kind); 4] =
    [("UCX_", Kind::Hull), ("UBX_", Kind::Box), ("USP_", Kind::Sphere), ("UCP_", Kind::Capsule)];

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) kind: Kind,
    /// The node of the render mesh that it replaces.
    pub(super) serves: Option<usize>,
}

/// The pieces among the nodes that are `eligible`, by node.
pub(super) fn pieces(document: &Document, scene: &Scene, eligible: impl Fn(usize) -> bool) -> FxHashMap<usize, Piece> {
    let names = |node: usize| {
        let mesh = document.mesh_of(scene.nodes[node].json).filter(|_| eligible(node))?;
        Some([scene.nodes[node].name, mesh.name.as_str()])
    };
    let prefixed = |node: usize| {
        names(node)?
            .into_iter()
            .find_map(|name| PREFIXES.iter().find_map(|&(prefix, kind)| Some((kind, name.strip_prefix(prefix)?))))
    };
    let pieces: Vec<_> = (0..scene.nodes.len()).filter_map(|node| Some((node, prefixed(node)?))).collect();
    if pieces.is_empty() {
        return FxHashMap::default();
    }

    let render_names = |node: usize| names(node).filter(|_| prefixed(node).is_none());
    let (mut anywhere, mut by_parent) = (FxHashMap::default(), FxHashMap::default());
    for node_or_mesh in 0..2 {
        for (node, names) in (0..scene.nodes.len()).filter_map(|node| Some((node, render_names(node)?))) {
            anywhere.entry(names[node_or_mesh]).or_insert(node);
            by_parent.entry((scene.nodes[node].parent, names[node_or_mesh])).or_insert(node);
        }
    }
    let serves = |node: usize, wanted: &str| {
        let parent = scene.nodes[node].parent;
        let render_parent = parent.filter(|&parent| render_names(parent).is_some());
        // Copies of a prop share their names, and each piece means the copy that it is nearest to.
        let named = |name: &str| {
            let parent_has_it =
                render_parent.filter(|&parent| render_names(parent).is_some_and(|names| names.contains(&name)));
            parent_has_it.or_else(|| by_parent.get(&(parent, name)).or_else(|| anywhere.get(name)).copied())
        };
        named(wanted).or_else(|| named(&without_piece_number(wanted)?)).or(render_parent)
    };
    pieces.into_iter().map(|(node, (kind, wanted))| (node, Piece { kind, serves: serves(node, wanted) })).collect()
}

/// `Crate_00` gives `Crate`, and Blender's copy `Crate_00.001` gives `Crate.001`.
fn without_piece_number(name: &str) -> Option<String> {
    let before_number = |text, separator| {
        let (before, number) = str::rsplit_once(text, separator)?;
        (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(before)
    };
    let original = before_number(name, '.').unwrap_or(name);
    Some(before_number(original, '_')?.to_owned() + &name[original.len()..])
}
