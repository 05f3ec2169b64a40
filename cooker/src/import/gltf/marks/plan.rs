//! Decides what collides, and as what: rules, properties, extensions, names, the rules that yield, then the default.

use hullpack_schema::{Motion, Primitive, Transform};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use super::collider::{Collider, Omission, Planned};
use super::godot::Suffix;
use super::joints::{self, PlannedJoint};
use super::physics::{BodyMotion, Implicit, NodePhysics, Physics, Shapes, Source, Volume};
use super::unreal::{self, Piece};
use super::unused::{Reason, UnusedMarks};
use super::{Context, Marks, Rank, empty, groups, lods};
use crate::import::Unmarked;
use crate::import::gltf::file::mesh::Posed;
use crate::import::settings::{Kind, Settings};
use crate::{Code, Diagnostic};

pub(crate) fn colliders<'a>(
    context: &'a Context<'a>,
    marks: &[Marks],
    reads_names: bool,
    physics: &mut Physics<'a>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Planned {
    let nodes = &context.scene.nodes;
    let read = |at| if context.ignore_marks { None } else { physics.read(at, diagnostics) };
    let extensions: Vec<_> = (0..nodes.len()).map(read).collect();
    let joints = joints::plan(context, marks, physics, diagnostics);
    let is_eligible = |at: usize| reads_names && !marks[at].is_dropped();
    let pieces = unreal::pieces(context, is_eligible);
    let is_kept = |&(&at, _): &(&usize, &Piece)| marks[at].kind() != Some(Kind::None);
    let served = pieces.iter().filter(is_kept).filter_map(|(_, piece)| piece.serves);
    let replaced: FxHashSet<_> = served.map(|mesh| context.scene.object_of(mesh)).collect();
    let lods =
        if context.ignore_marks { Vec::new() } else { lods::superseded(context, marks, |at| replaced.contains(&at)) };

    let opts_in_by_name = |&at: &usize| nodes[at].json.mesh.is_some() && marks[at].suffix.is_some_and(Suffix::collides);
    let named: Vec<_> = (0..nodes.len()).filter(opts_in_by_name).collect();
    let opts_in = !named.is_empty() || extensions.iter().any(Option::is_some);
    let unmarked = match context.unmarked {
        Unmarked::Auto if opts_in => Kind::None,
        Unmarked::Auto | Unmarked::Mesh => Kind::Mesh,
        Unmarked::Hull => Kind::Hull,
        Unmarked::Decompose => Kind::Decompose,
        Unmarked::Fit => Kind::Fit,
        Unmarked::None => Kind::None,
    };
    let mut plan = Plan {
        context,
        marks,
        extensions: &extensions,
        pieces,
        replaced,
        lods: &lods,
        unmarked,
        shapes: &mut physics.shapes,
        is_in_other_lod: Vec::with_capacity(nodes.len()),
        movers: Vec::with_capacity(nodes.len()),
        trigger_owners: FxHashMap::default(),
        colliders: Vec::new(),
        omitted: Vec::new(),
        unused: UnusedMarks::default(),
        diagnostics,
    };
    (0..nodes.len()).for_each(|at| plan.visit(at));
    plan.report_left_out(&named);
    plan.add_links(&joints);
    let (colliders, omitted) = plan.finish(&joints);
    Planned { colliders, joints, omitted, extensions }
}

struct Plan<'a, 'c> {
    context: &'c Context<'c>,
    marks: &'a [Marks],
    extensions: &'a [Option<Box<NodePhysics>>],
    pieces: FxHashMap<usize, Piece>,
    /// The objects whose render meshes have pieces.
    replaced: FxHashSet<usize>,
    /// The levels of detail that give way to another, in order.
    lods: &'a [usize],
    unmarked: Kind,
    shapes: &'a mut Shapes<'c>,
    /// For each node so far, whether it is one of the `lods`, or in a group that is.
    is_in_other_lod: Vec<bool>,
    /// For each node so far, the nearest node with a `motion`, from itself upward.
    movers: Vec<Option<(usize, &'a BodyMotion)>>,
    /// By a node's index in the file, the node whose compound trigger lists it.
    trigger_owners: FxHashMap<usize, usize>,
    colliders: Vec<Collider>,
    omitted: Vec<(usize, Omission)>,
    unused: UnusedMarks,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Plan<'_, '_> {
    fn visit(&mut self, at: usize) {
        let node = &self.context.scene.nodes[at];
        let physics = self.extensions[at].as_deref();
        let own_motion = physics.and_then(|physics| Some((at, physics.motion.as_deref()?)));
        // A prefab is spawned alone, so it is no part of a body above it.
        let above = node.parent.filter(|_| self.marks[at].prefab.as_ref().is_none_or(|prefab| prefab.root != at));
        self.movers.push(own_motion.or_else(|| self.movers[above?]));
        self.trigger_owners.extend(physics.iter().flat_map(|physics| &physics.trigger_nodes).map(|&index| (index, at)));
        let group = node.parent.filter(|&parent| self.context.scene.nodes[parent].json.mesh.is_none());
        self.is_in_other_lod
            .push(self.lods.binary_search(&at).is_ok() || group.is_some_and(|it| self.is_in_other_lod[it]));

        let explicit = self.marks[at].explicit();
        if explicit.kind == Some(Kind::None) {
            return self.omitted.push((at, Omission::Marked));
        }
        let (collider, trigger) =
            physics.map_or((None, None), |physics| (physics.collider.as_ref(), physics.trigger.as_ref()));
        if self.is_only_a_marker(at, collider.or(trigger).is_some()) {
            return self.omitted.push((at, Omission::Marker));
        }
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
            match self.posed(at) {
                Some(mesh) => self.add_mesh(at, mesh, explicit),
                None if !node.holds_a_mesh => self.add_empty(at, explicit),
                None => {}
            }
        }
    }

    /// A mesh on a marker only shows where it is. `OMI_spawn_point` leaves a collider that was asked for beside it alone.
    fn is_only_a_marker(&mut self, at: usize, has_a_volume: bool) -> bool {
        let Some(marker) =
            [at, self.context.scene.object_of(at)].map(|at| &self.marks[at]).into_iter().find(|it| it.marker.is_some())
        else {
            return false;
        };
        let is_by_setting = marker.said(|it| it.marker.as_ref()).is_some()
            || marker.own.as_ref().is_some_and(|own| own.marker.is_some());
        if is_by_setting && has_a_volume {
            self.unused.add("the physics extension's shape", at, Reason::IsAMarker);
        }
        is_by_setting || !has_a_volume && marker.own_kind().is_none() && marker.suffix.is_none()
    }

    fn posed(&self, at: usize) -> Option<Posed> {
        let mut posed = Posed::of(self.context.scene.nodes[at].json)?;
        posed.face_rules = self.marks[at].face_rules.to_vec();
        Some(posed)
    }

    fn add_volume(&mut self, at: usize, volume: &Volume, explicit: Settings, is_trigger: bool) {
        let node = &self.context.scene.nodes[at];
        let (source, kind) = match (explicit.kind, &volume.source, self.posed(at).filter(|_| node.json.skin.is_none()))
        {
            (Some(kind), Source::Implicit(_), Some(mesh)) => (Source::Mesh(mesh), kind),
            (None, ..) | (_, Source::Implicit(_), None) => (volume.source.clone(), volume.kind),
            (Some(kind), source, _) => (source.clone(), kind),
        };
        if self.marks[at].own_kind().is_some() && node.json.mesh.is_none() && matches!(source, Source::Implicit(_)) {
            self.unused.add("`collision`", at, Reason::NoMeshToFit);
        }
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
            self.report(at, loose_trigger());
        }
        self.add(Collider::new(at, owner, source, kind, settings));
    }

    fn add_empty(&mut self, at: usize, settings: Settings) {
        let (node, marks) = (&self.context.scene.nodes[at], &self.marks[at]);
        // A kind that merely passes down, or a rule for a whole group, is not meant for its sockets, lamps and cameras.
        let is_bare = node.json.camera.is_none() && node.json.extensions.keys().all(|name| !name.contains("lights"));
        let Some(kind) = settings
            .kind
            .or(marks.rules.yielding.kind)
            .filter(|_| marks.own_kind().is_some() || marks.is_ruled_here && is_bare)
        else {
            return;
        };
        if let Some(shape) = empty::shape(kind, node.world.transform.scale, self.context.config.units) {
            let (source, owner) = (self.shapes.add_implicit(shape), self.movers[at].map_or(at, |(mover, _)| mover));
            self.add(Collider::new(at, owner, source, kind, settings));
        }
    }

    fn add_mesh(&mut self, at: usize, mesh: Posed, mut settings: Settings) {
        let Context { document, scene, materials, .. } = self.context;
        let (object, piece) = (scene.object_of(at), self.pieces.get(&at).copied());
        let serves = piece.and_then(|piece| piece.serves);
        let is_replaced = self.replaced.contains(&object);
        let named = piece.map(|piece| piece.kind).or(is_replaced.then_some(Kind::None));
        let marked = settings.kind.or(named).or(self.marks[at].suffix.map(Suffix::kind));
        let marked = marked.or(self.marks[at].rules.yielding.kind);
        if self.is_in_other_lod[at] && self.marks[at].own_kind().is_none() {
            return self.omitted.push((at, Omission::OtherLod));
        }
        if let Some(served) = serves {
            if self.marks[served].kind().is_some() {
                self.omitted.push((at, Omission::MeshHasAKind));
                return self.unused.add("the prefix", at, Reason::MeshHasAKind);
            }
            // Rules beat properties, and what is written on the piece is nearer than what it or its mesh inherits.
            let (ours, theirs) = (&self.marks[at], &self.marks[served]);
            let own = ours.own.as_deref().cloned().unwrap_or_default();
            settings = theirs.rules.firm.or(&ours.rules.firm).or(&own).or(&theirs.properties).or(&settings);
            let shown = materials.of_mesh(document.mesh_of(scene.nodes[served].json), &theirs.face_rules);
            let yielding = theirs.rules.yielding.material.as_deref().map(|material| (material, Rank::YieldingRule));
            settings.material = settings.material.or(materials.choose(shown, yielding).map(Into::into));
        }
        if self.marks[serves.unwrap_or(at)].suffix == Some(Suffix::DynamicHull) {
            settings.motion = settings.motion.or(Some(Motion::Dynamic));
        }
        let is_trigger =
            settings.trigger.or(self.marks[at].rules.yielding.trigger).or(self.context.config.defaults.trigger)
                == Some(true);
        let kind = marked.unwrap_or(if is_trigger { Kind::Hull } else { self.unmarked });
        if kind == Kind::None {
            let omission = if is_replaced && settings.kind.is_none() { Omission::Replaced } else { Omission::Marked };
            self.omitted.push((at, marked.map_or(Omission::Unmarked, |_| omission)));
        } else if scene.nodes[at].json.skin.is_some() {
            self.omitted.push((at, Omission::Skinned));
            self.report(at, skinned());
        } else {
            // gltfpack may spread one object over several children. What speaks of the object as one body keeps it so.
            let is_weighed = self.marks[object]
                .own
                .as_ref()
                .is_some_and(|own| own.mass.is_some() || own.dynamics_keys().next().is_some());
            let moves_as_one = (is_weighed || self.marks[at].suffix == Some(Suffix::DynamicHull))
                && scene.nodes[object].json.children.len() > 1;
            let alone = if self.marks[object].id.is_some() || moves_as_one { object } else { at };
            let owner =
                serves.map(|mesh| scene.object_of(mesh)).or(self.movers[at].map(|(mover, _)| mover)).unwrap_or(alone);
            let (source, is_marked) = (Source::Mesh(mesh), marked.is_some());
            self.add(Collider { serves, is_marked, ..Collider::new(at, owner, source, kind, settings) });
        }
    }

    /// Fills in what follows from the body, from the rules that yield and from the defaults.
    fn add(&mut self, mut collider: Collider) {
        let Collider { node, owner, serves, ref mut settings, .. } = collider;
        let [ours, theirs] = [node, serves.unwrap_or(node)].map(|at| &self.marks[at]);
        collider.gate = ours.gate.over(theirs.gate);
        collider.material_rank = match settings.material {
            None => Rank::YieldingRule,
            Some(_) if ours.rules.firm.material.is_some() || serves.is_some() => Rank::Rule,
            Some(_) => Rank::Mark,
        };
        if let Some((_, mover)) = self.movers[node].filter(|&(mover, _)| mover == owner) {
            settings.motion = settings.motion.or(Some(mover.motion));
            settings.trigger = settings.trigger.or(mover.is_trigger.then_some(true));
            let of_body = mover.under(&self.marks[owner].explicit());
            *settings = Settings { mass: of_body.mass, ..std::mem::take(settings).with_dynamics(&of_body) };
        }
        let said = settings.or(&theirs.rules.yielding).or(&ours.rules.yielding);
        *settings = Settings { material: said.material.clone(), ..said.or(&self.context.config.defaults) };
        // A trigger that a dynamic body leaves behind must not fly off with that body's first velocity.
        let is_on_a_dynamic_body = self.movers[node].is_some_and(|(_, mover)| mover.motion == Motion::Dynamic);
        if is_on_a_dynamic_body && settings.trigger == Some(true) && settings.motion == Some(Motion::Kinematic) {
            *settings = std::mem::take(settings).without_dynamics();
        }
        self.colliders.push(collider);
    }

    /// Gives an empty shape to each moving node that has no solid collider, and that a joint needs as a body.
    fn add_links(&mut self, joints: &[PlannedJoint]) {
        if joints.is_empty() {
            return;
        }
        let solid = self.colliders.iter().filter(|collider| collider.settings.trigger != Some(true));
        let mut bodies: FxHashSet<_> = solid.map(|collider| collider.owner).collect();
        for end in joints.iter().flat_map(|joint| joint.holders).flatten() {
            let Some((at, mover)) = self.movers[end] else { continue };
            let (settings, is_in_a_group) = (self.marks[at].explicit(), self.marks[at].group.is_some());
            if mover.motion == Motion::Static
                || settings.kind == Some(Kind::None)
                || is_in_a_group
                || !bodies.insert(at)
            {
                continue;
            }
            let nothing = Implicit {
                name: None,
                geometry: Primitive::Empty.into(),
                pose: Transform::IDENTITY,
                ignores_mirrors: false,
            };
            let source = self.shapes.add_implicit(nothing);
            self.add(Collider::new(at, at, source, Kind::None, settings));
            let message = "the `motion` has no collider, so its joints hold a body that nothing can touch";
            self.report(
                at,
                Diagnostic::note(Code::InvalidCollider, message, "Give it a collider if it should collide."),
            );
        }
    }

    fn report(&mut self, at: usize, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic.at_node(self.context.scene.path(at)));
    }

    /// `named` are the nodes whose suffixes opt the scene in.
    fn report_left_out(&mut self, named: &[usize]) {
        let unmarked = self.omitted.iter().filter(|&&(_, omission)| omission == Omission::Unmarked);
        let left_out: Vec<_> = unmarked.map(|&(at, _)| at).collect();
        let meshes = match left_out.len() {
            0 => return,
            1 => "1 mesh without a collision mark was left out".to_owned(),
            count => format!("{count} meshes without a collision mark were left out"),
        };
        let (listed, help) = (
            self.context.scene.list(&left_out),
            "Mark them, or choose for all of them with `--unmarked mesh` or `--unmarked none`.",
        );
        let note =
            |why: &str| Diagnostic::note(Code::UnmarkedMeshes, format!("{meshes} ({listed}), because {why}"), help);
        self.diagnostics.push(match self.context.unmarked {
            Unmarked::Auto if named.is_empty() => note("the scene declares its colliders with a physics extension"),
            Unmarked::Auto => {
                let note = note(&format!("of the collision suffix on {}", self.context.scene.list(named)));
                Diagnostic { severity: crate::Severity::Warning, ..note }
            }
            _ => note("`unmarked` is `none`"),
        });
    }

    /// Joins the groups, and reports the marks that had no effect.
    fn finish(mut self, joints: &[PlannedJoint]) -> (Vec<Collider>, Vec<(usize, Omission)>) {
        let defaults = &self.context.config.defaults;
        for (at, note) in groups::join(self.marks, self.extensions, defaults, &mut self.colliders, &mut self.unused) {
            self.report(at, note);
        }
        let deliberate: Vec<_> =
            self.omitted.iter().filter(|(_, why)| why.is_deliberate()).map(|&(at, _)| at).collect();
        if !self.lods.is_empty() {
            let message = format!("other levels of detail were left out: {}", self.context.scene.list(self.lods));
            let help = "Only the lowest level collides. To choose another, give it a `collision`.";
            self.diagnostics.push(Diagnostic::note(Code::UnmarkedMeshes, message, help));
        }
        let explained = self.colliders.iter().map(|collider| collider.node).chain(deliberate.iter().copied());
        let explained = explained.chain(joints.iter().flat_map(|joint| joint.holders).flatten());
        let busy: FxHashSet<_> = explained.filter_map(|at| Some(self.movers[at]?.0)).collect();
        for at in (0..self.movers.len()).filter(|&at| self.movers[at].is_some_and(|(mover, _)| mover == at)) {
            if !busy.contains(&at) {
                self.unused.add("`motion`", at, Reason::NothingCollides);
            }
        }
        if !self.context.ignore_marks {
            self.unused.audit(self.context, self.marks, &self.colliders, joints, &deliberate);
        }
        self.unused.audit_dynamics(self.marks, self.extensions, &self.colliders);
        self.unused.audit_prefabs(self.marks, &self.colliders);
        self.diagnostics.extend(self.unused.into_diagnostics(self.context));
        (self.colliders, self.omitted)
    }
}

pub(super) fn loose_trigger() -> Diagnostic {
    let message = "a trigger on a moving body is a kinematic body of its own; the attachment was not cooked";
    Diagnostic::note(Code::NotCooked, message, "Move it along with that body in the game.")
}

pub(crate) fn skinned() -> Diagnostic {
    let help = "Give it simple shapes that are parented to its bones, or apply the armature.";
    Diagnostic::note(Code::SkinnedMesh, "a skinned mesh was left out", help)
}
