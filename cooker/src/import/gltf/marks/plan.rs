//! Decides what collides, and as what: rules, then properties, then extensions, then names, then the default.

use hullpack_schema::Motion;
use rustc_hash::{FxHashMap, FxHashSet};

use super::godot::Suffix;
use super::physics::{BodyMotion, NodePhysics, Physics, Source, Volume};
use super::unreal::{self, Piece};
use super::{Context, Marks};
use crate::import::Unmarked;
use crate::import::gltf::file::mesh::Posed;
use crate::import::settings::{Kind, Settings};
use crate::{Code, Diagnostic};

/// One shape on one node.
#[derive(Debug)]
pub(crate) struct Collider {
    pub(crate) node: usize,
    /// The node whose body it belongs to.
    pub(crate) owner: usize,
    pub(crate) source: Source,
    pub(crate) kind: Kind,
    /// With the defaults filled in, except for the material: render materials come before that default.
    pub(crate) settings: Settings,
    /// Whether the author asked for it, so that losing it deserves a warning.
    pub(crate) is_marked: bool,
}

pub(crate) fn colliders(
    context: &Context,
    marks: &[Marks],
    reads_names: bool,
    physics: &mut Physics,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Collider> {
    let nodes = &context.scene.nodes;
    let read = |at| if context.ignore_marks { None } else { physics.read(at, diagnostics) };
    let extensions: Vec<_> = (0..nodes.len()).map(read).collect();
    let is_eligible = |at: usize| reads_names && !marks[at].is_dropped();
    let pieces = unreal::pieces(context.document, context.scene, is_eligible);
    let is_kept = |&(&at, _): &(&usize, &Piece)| marks[at].explicit().kind != Some(Kind::None);
    let replaced = pieces.iter().filter(is_kept).filter_map(|(_, piece)| piece.serves).collect();

    let opts_in_by_name = |&at: &usize| nodes[at].json.mesh.is_some() && marks[at].suffix.is_some_and(Suffix::collides);
    let named: Vec<_> = (0..nodes.len()).filter(opts_in_by_name).collect();
    let opts_in = !named.is_empty() || extensions.iter().any(Option::is_some);
    let unmarked = match context.unmarked {
        Unmarked::Auto if opts_in => Kind::None,
        Unmarked::Auto | Unmarked::Mesh => Kind::Mesh,
        Unmarked::Hull => Kind::Hull,
        Unmarked::Decompose => Kind::Decompose,
        Unmarked::None => Kind::None,
    };
    let mut plan = Plan {
        context,
        marks,
        extensions: &extensions,
        pieces,
        replaced,
        unmarked,
        movers: Vec::with_capacity(nodes.len()),
        trigger_owners: FxHashMap::default(),
        colliders: Vec::new(),
        left_out: Vec::new(),
        diagnostics,
    };
    (0..nodes.len()).for_each(|at| plan.visit(at));
    plan.report_left_out(&named);
    plan.colliders
}

struct Plan<'a> {
    context: &'a Context<'a>,
    marks: &'a [Marks],
    extensions: &'a [Option<Box<NodePhysics>>],
    pieces: FxHashMap<usize, Piece>,
    /// The render meshes that have pieces.
    replaced: FxHashSet<usize>,
    unmarked: Kind,
    /// For each node so far, the nearest node with a `motion`, from itself upward.
    movers: Vec<Option<(usize, BodyMotion)>>,
    /// By a node's index in the file, the node whose compound trigger lists it.
    trigger_owners: FxHashMap<usize, usize>,
    colliders: Vec<Collider>,
    left_out: Vec<usize>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Plan<'_> {
    fn visit(&mut self, at: usize) {
        let node = &self.context.scene.nodes[at];
        let physics = self.extensions[at].as_deref();
        let own_motion = physics.and_then(|physics| Some((at, physics.motion?)));
        self.movers.push(own_motion.or_else(|| self.movers[node.parent?]));
        self.trigger_owners.extend(physics.iter().flat_map(|physics| &physics.trigger_nodes).map(|&index| (index, at)));

        let explicit = self.marks[at].explicit();
        if explicit.kind == Some(Kind::None) {
            return;
        }
        let (collider, trigger) =
            physics.map_or((None, None), |physics| (physics.collider.as_ref(), physics.trigger.as_ref()));
        if let Some(collider) = collider {
            self.add_volume(at, collider, explicit.clone(), false);
        }
        if let Some(trigger) = trigger {
            // A kind that is given to a node with both is meant for the solid one.
            self.add_volume(
                at,
                trigger,
                Settings { kind: explicit.kind.filter(|_| collider.is_none()), ..explicit },
                true,
            );
        } else if collider.is_none() {
            self.add_mesh(at, explicit);
        }
    }

    fn add_volume(&mut self, at: usize, volume: &Volume, explicit: Settings, is_trigger: bool) {
        let node = &self.context.scene.nodes[at];
        let (source, kind) =
            match (explicit.kind, &volume.source, Posed::of(node.json).filter(|_| node.json.skin.is_none())) {
                (Some(kind), Source::Implicit(_), Some(mesh)) => (Source::Mesh(mesh), kind),
                (None, ..) | (_, Source::Implicit(_), None) => (volume.source.clone(), volume.kind),
                (Some(kind), source, _) => (source.clone(), kind),
            };
        let declared = Settings {
            material: volume.material.clone(),
            layer: volume.layer.clone(),
            trigger: is_trigger.then_some(true),
            ..Settings::default()
        };
        let mut settings = explicit.or(&declared);
        let owner = match self.movers[at] {
            Some((mover, motion)) if !is_trigger || motion.is_trigger => mover,
            _ if is_trigger => self.trigger_owners.get(&node.index).copied().unwrap_or(at),
            _ => at,
        };
        if is_trigger
            && settings.motion.is_none()
            && self.movers[at].is_some_and(|(_, mover)| mover.motion != Motion::Static)
        {
            settings.motion = Some(Motion::Kinematic);
            let message = "a trigger on a moving body is a kinematic body of its own; the attachment was not cooked";
            self.report(at, Diagnostic::note(Code::NotCooked, message, "Move it along with that body in the game."));
        }
        self.add(Collider { node: at, owner, source, kind, settings, is_marked: true });
    }

    fn add_mesh(&mut self, at: usize, mut settings: Settings) {
        let Context { document, scene, .. } = self.context;
        let (node, suffix) = (scene.nodes[at].json, self.marks[at].suffix);
        let Some(mesh) = Posed::of(node) else {
            if suffix.is_some_and(Suffix::collides) {
                let help = "A suffix marks one mesh, and does not pass down. Move it to the meshes themselves.";
                self.report(
                    at,
                    Diagnostic::warning(Code::UnusedMark, "a node without a mesh has a collision suffix", help),
                );
            }
            return;
        };
        let piece = self.pieces.get(&at).copied();
        let served = piece.and_then(|piece| piece.serves);
        let is_replaced = self.replaced.contains(&at);
        let named = piece.map(|piece| piece.kind).or(is_replaced.then_some(Kind::None)).or(suffix.map(Suffix::kind));
        let marked = settings.kind.or(named);
        if let Some(served) = served {
            let of_mesh = self.marks[served].explicit();
            if let Some(kind) = of_mesh.kind {
                let message = format!("the piece was left out, since the `collision` of its mesh is `{}`", kind.name());
                return self
                    .report(at, Diagnostic::note(Code::UnusedMark, message, "Remove that mark to use the pieces."));
            }
            settings = of_mesh.or(&settings);
            settings.material =
                settings.material.or_else(|| document.material_of_node(scene.nodes[served].json).map(Into::into));
        }
        if self.marks[served.unwrap_or(at)].suffix == Some(Suffix::DynamicHull) {
            settings.motion = settings.motion.or(Some(Motion::Dynamic));
        }
        let is_trigger = settings.trigger.or(self.context.config.defaults.trigger) == Some(true);
        let kind = marked.unwrap_or(if is_trigger { Kind::Hull } else { self.unmarked });
        if kind == Kind::None {
            self.left_out.extend(marked.is_none().then_some(at));
        } else if node.skin.is_some() {
            self.report(at, skinned());
        } else {
            let owner = served.or(self.movers[at].map(|(mover, _)| mover)).unwrap_or(at);
            self.add(Collider {
                node: at,
                owner,
                source: Source::Mesh(mesh),
                kind,
                settings,
                is_marked: marked.is_some(),
            });
        }
    }

    /// Fills in what follows from the body and from the defaults.
    fn add(&mut self, mut collider: Collider) {
        let Collider { node, owner, ref mut settings, .. } = collider;
        if let Some((_, mover)) = self.movers[node].filter(|&(mover, _)| mover == owner) {
            settings.motion = settings.motion.or(Some(mover.motion));
            settings.trigger = settings.trigger.or(mover.is_trigger.then_some(true));
            settings.mass = self.marks[owner].explicit().mass.or(mover.mass);
        }
        *settings = Settings { material: settings.material.clone(), ..settings.or(&self.context.config.defaults) };
        self.colliders.push(collider);
    }

    fn report(&mut self, at: usize, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic.at_node(self.context.scene.path(at)));
    }

    /// `named` are the nodes whose suffixes opt the scene in.
    fn report_left_out(&mut self, named: &[usize]) {
        let meshes = match self.left_out.len() {
            0 => return,
            1 => "1 mesh without a collision mark was left out".to_owned(),
            count => format!("{count} meshes without a collision mark were left out"),
        };
        let (listed, help) = (
            self.list(&self.left_out),
            "Mark them, or choose for all of them with `--unmarked mesh` or `--unmarked none`.",
        );
        let note =
            |why: &str| Diagnostic::note(Code::UnmarkedMeshes, format!("{meshes} ({listed}), because {why}"), help);
        self.diagnostics.push(match self.context.unmarked {
            Unmarked::Auto if named.is_empty() => note("the scene declares its colliders with a physics extension"),
            Unmarked::Auto => {
                let note = note(&format!("of the collision suffix on {}", self.list(named)));
                Diagnostic { severity: crate::Severity::Warning, ..note }
            }
            _ => note("`unmarked` is `none`"),
        });
    }

    fn list(&self, nodes: &[usize]) -> String {
        const SHOWN: usize = 10;
        let names: Vec<_> = nodes.iter().take(SHOWN).map(|&at| format!("`{}`", self.context.scene.path(at))).collect();
        let more = nodes.len() - names.len();
        names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
    }
}

pub(crate) fn skinned() -> Diagnostic {
    let help = "Give it simple shapes that are parented to its bones, or apply the armature.";
    Diagnostic::note(Code::SkinnedMesh, "a skinned mesh was left out", help)
}
