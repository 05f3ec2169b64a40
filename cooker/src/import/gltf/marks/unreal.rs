//! Unreal's name prefixes: `UCX_Crate_00` is a piece of the collision of `Crate`.

use rustc_hash::FxHashMap;

use super::Context;
use super::lods::split_level;
use crate::description::split_copy_number;
use crate::import::settings::Kind;

const PREFIXES: [(&str, Kind); 5] = [
    ("UCX_", Kind::Hull),
    ("MCDCX_", Kind::Hull),
    ("UBX_", Kind::Box),
    ("USP_", Kind::Sphere),
    ("UCP_", Kind::Capsule),
];

/// How many words may follow the name of the mesh, as in `UCX_Door_Left_Upper_00`.
const MAX_TAIL_WORDS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) kind: Kind,
    /// The node of the render mesh that it replaces.
    pub(super) serves: Option<usize>,
}

/// The name of a piece, such as `kit:UCX_Crate_00`, taken apart.
#[derive(Clone, Copy)]
pub(super) struct PieceName<'a> {
    namespace: &'a str,
    kind: Kind,
    /// A prefix in small letters may be an ordinary word, so it counts only if the rest names a mesh.
    is_in_capitals: bool,
    rest: &'a str,
}

impl<'a> PieceName<'a> {
    fn of(name: &'a str) -> Option<Self> {
        // The namespace of Maya may stand before the prefix, or within the name of the mesh after it.
        [("", name), split_namespace(name)].into_iter().find_map(|(namespace, name)| {
            PREFIXES.iter().find_map(|&(prefix, kind)| {
                let (found, rest) = name.split_at_checked(prefix.len())?;
                found.eq_ignore_ascii_case(prefix).then_some(Self {
                    namespace,
                    kind,
                    is_in_capitals: found == prefix,
                    rest,
                })
            })
        })
    }

    /// The names that its mesh may have, the likeliest first.
    ///
    /// `UCX_Crate_00.001` is most likely a piece of Blender's copy `Crate.001`, but may be a copied piece of `Crate`.
    fn meshes(self) -> impl Iterator<Item = String> {
        let (rest, copy) = split_copy_number(self.rest);
        let stems = std::iter::successors(Some(rest), |stem| Some(stem.rsplit_once('_')?.0)).take(MAX_TAIL_WORDS + 1);
        stems.flat_map(move |stem| {
            let bare = split_namespace(stem).1;
            [[self.namespace, stem, copy], [self.namespace, stem, ""], ["", bare, copy], ["", bare, ""]]
                .map(|it| it.concat())
        })
    }
}

pub(super) fn has_prefix(name: &str) -> bool {
    PieceName::of(name).is_some_and(|name| name.is_in_capitals)
}

fn split_namespace(name: &str) -> (&str, &str) {
    name.split_at(name.rfind([':', '|']).map_or(0, |end| end + 1))
}

/// The pieces among the nodes that are `eligible`, by node.
pub(super) fn pieces(context: &Context, eligible: impl Fn(usize) -> bool) -> FxHashMap<usize, Piece> {
    let Context { document, scene, .. } = context;
    let names = |node: usize| {
        let mesh = document.mesh_of(scene.nodes[node].json).filter(|_| eligible(node))?;
        Some((node, [scene.nodes[scene.object_of(node)].name, mesh.name.as_str()]))
    };
    let meshes = || (0..scene.nodes.len()).filter_map(names);
    let named: Vec<_> =
        meshes().filter_map(|(node, names)| Some((node, names.into_iter().find_map(PieceName::of)?))).collect();
    if named.is_empty() {
        return FxHashMap::default();
    }

    let render =
        RenderMeshes::new(context, meshes().filter(|(_, names)| !names.iter().copied().any(has_prefix)).collect());
    let piece = |(node, name): (usize, PieceName)| {
        let parent = scene.nodes[scene.object_of(node)].parent;
        let by_name = name.meshes().find_map(|name| render.nearest(&name, parent, scene.spot(scene.object_of(node))));
        let serves = by_name.or_else(|| render.of_object.get(&parent?).copied());
        (name.is_in_capitals || by_name.is_some()).then_some((node, Piece { kind: name.kind, serves }))
    };
    named.into_iter().filter_map(piece).collect()
}

/// Where a name is looked for. Copies of a prop share their names, and each piece means the copy that is nearest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Object(usize),
    /// Siblings whose origins are in one spot.
    Spot(Option<usize>, [i64; 3]),
    ChildrenOf(Option<usize>),
    Scene,
}

struct RenderMeshes {
    by_name: FxHashMap<(Scope, String), usize>,
    of_object: FxHashMap<usize, usize>,
}

impl RenderMeshes {
    /// Takes each node with the names of its object and of its mesh data.
    fn new(Context { scene, .. }: &Context, meshes: Vec<(usize, [&str; 2])>) -> Self {
        let mut aliases = Vec::new();
        for &(node, names) in &meshes {
            for (source, name) in names.into_iter().enumerate().filter(|(_, name)| !name.is_empty()) {
                for (is_bare, name) in [(false, name), (true, split_namespace(name).1)] {
                    aliases.push(((None, is_bare, source), name.to_owned(), node));
                    // `UCX_Crate` serves the lowest of `Crate_LOD0`, `Crate_LOD1` and so on.
                    if let Some((stem, level)) = split_level(name) {
                        // A level that is just called `LOD0` goes by the name of its group.
                        let group = scene.nodes[scene.object_of(node)].parent.filter(|_| stem.is_empty());
                        let (stem, name) = group.map_or((stem, name), |at| {
                            (split_copy_number(scene.nodes[at].name).0, scene.nodes[at].name)
                        });
                        aliases.push((
                            (Some(level), is_bare, source),
                            [stem, split_copy_number(name).1].concat(),
                            node,
                        ));
                    }
                }
            }
        }
        aliases.sort_by_key(|&(rank, ..)| rank);

        let mut by_name = FxHashMap::default();
        for (_, name, node) in aliases {
            let object = scene.object_of(node);
            let parent = scene.nodes[object].parent;
            for scope in [
                Scope::Object(object),
                Scope::Spot(parent, scene.spot(object)),
                Scope::ChildrenOf(parent),
                Scope::Scene,
            ] {
                by_name.entry((scope, name.clone())).or_insert(node);
            }
        }
        Self { by_name, of_object: meshes.iter().map(|&(node, _)| (scene.object_of(node), node)).collect() }
    }

    fn nearest(&self, name: &str, parent: Option<usize>, spot: [i64; 3]) -> Option<usize> {
        let mut scopes = parent.map(Scope::Object).into_iter().chain([
            Scope::Spot(parent, spot),
            Scope::ChildrenOf(parent),
            Scope::Scene,
        ]);
        scopes.find_map(|scope| self.by_name.get(&(scope, name.to_owned())).copied())
    }
}
