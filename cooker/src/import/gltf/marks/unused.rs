//! Finds the marks that the plan gave no effect, and says why.

use std::collections::BTreeMap;

use hullpack_schema::Motion;
use rustc_hash::FxHashSet;

use super::godot::Suffix;
use super::joints::PlannedJoint;
use super::physics::NodePhysics;
use super::plan::Collider;
use super::properties::ID;
use super::{Context, Marks, overlay, unreal};
use crate::import::settings::{Kind, Settings};
use crate::{Code, Diagnostic, Severity};

/// Why a mark has no effect.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    NothingCollides,
    NoHull,
    NoDecomposition,
    NoMovingBody,
    StaticBody,
    OnlyStaticBodies,
    NoJoint,
    NoBody,
    NoMesh,
    NoMeshToFit,
    OnMeshData,
    NamesAreNotRead,
    MeshHasAKind,
    NoExactMesh,
    IsAMarker,
    PartOfAGroup,
    EmptyPrefab,
    Overruled,
}

impl Reason {
    /// The end of the message, and the help.
    fn explain(self) -> (&'static str, &'static str) {
        match self {
            Self::NothingCollides => (
                "nothing at or below it collides",
                "Give it a mesh that collides, or set `collision` to `box`, `sphere`, `capsule` or `cylinder` on an empty.",
            ),
            Self::NoHull => (
                "nothing at or below it is a hull",
                "Set `collision` to `hull`. Decompositions have `decomposition_points`.",
            ),
            Self::NoDecomposition => {
                ("nothing at or below it is marked `decompose` or `fit`", "Set `collision` to `decompose` or `fit`.")
            }
            Self::NoMovingBody => ("it is static, or only a part of a body", "Put it on the node of a dynamic body."),
            Self::StaticBody => ("the body is static", "Make it kinematic or dynamic."),
            Self::OnlyStaticBodies => ("all that its rule matches is static", "Give the rule a `collision_motion`."),
            Self::NoJoint => ("no node at or below it has a joint", "Put it on the joint's own node, or above that."),
            Self::NoBody => {
                ("it is no body of its own", "An id does not pass down. Put it on the node that becomes the body.")
            }
            Self::NoMesh => {
                ("it has no mesh", "A name marks one mesh, and does not pass down. Move it to the meshes themselves.")
            }
            Self::NoMeshToFit => ("it has a physics extension's shape, and no mesh", "Change that shape instead."),
            Self::OnMeshData => {
                ("Godot reads only `-col` and `-convcol` on mesh data", "Move the suffix to the object's name.")
            }
            Self::NamesAreNotRead => (
                "names are not read in a file with a physics extension",
                "Give it a collider, or a `collision` property.",
            ),
            Self::MeshHasAKind => ("the mesh that it serves has a `collision`", "Remove that mark to use the pieces."),
            Self::NoExactMesh => {
                ("nothing at or below it is a triangle mesh", "Other kinds have `decomposition_error`.")
            }
            Self::IsAMarker => {
                ("it is a marker, which does not collide", "Put the collision on a child of the marker.")
            }
            Self::PartOfAGroup => (
                "it is a part of a group, whose body has its own",
                "Put it on the group's node, or set `collision_group` to false on the part.",
            ),
            Self::EmptyPrefab => ("it has no body or marker", "Give it a mesh that collides, or a marker."),
            Self::Overruled => (
                "a rule in hullpack.toml gives another value",
                "Remove one of the two, or give the rule `override = false`.",
            ),
        }
    }
}

/// The nodes of each mark that has no effect. A mistake that was copied to a thousand nodes gets one warning.
#[derive(Default)]
pub(super) struct UnusedMarks(BTreeMap<(Reason, String), Vec<usize>>);

/// What the colliders at and below a node make use of.
#[derive(Clone, Copy, Default)]
struct Uses {
    collision: bool,
    mesh: bool,
    hull: bool,
    decomposition: bool,
    mass: bool,
    joint: bool,
    /// Something was left out on purpose, which explains why its other marks do nothing.
    omission: bool,
}

impl Uses {
    fn add(&mut self, other: Self) {
        self.collision |= other.collision;
        self.mesh |= other.mesh;
        self.hull |= other.hull;
        self.decomposition |= other.decomposition;
        self.mass |= other.mass;
        self.joint |= other.joint;
        self.omission |= other.omission;
    }

    fn objection(self, key: &str) -> Option<Reason> {
        match key {
            "collision_marker" | "collision_prefab" => None,
            _ if Settings::JOINT_KEYS.contains(&key) => (!self.joint).then_some(Reason::NoJoint),
            _ if !self.collision => (!self.omission).then_some(Reason::NothingCollides),
            "collision_mass" if !self.mass => Some(Reason::NoMovingBody),
            _ if Settings::DYNAMICS_KEYS.contains(&key) && !self.mass => Some(Reason::NoMovingBody),
            "mesh_error" if !self.mesh => Some(Reason::NoExactMesh),
            "hull_points" if !self.hull => Some(Reason::NoHull),
            "convex_radius" if !self.hull && !self.decomposition => Some(Reason::NoHull),
            _ if key.starts_with("decomposition") && !self.decomposition => Some(Reason::NoDecomposition),
            _ => None,
        }
    }
}

impl UnusedMarks {
    pub(super) fn add(&mut self, mark: impl Into<String>, at: usize, reason: Reason) {
        self.0.entry((reason, mark.into())).or_default().push(at);
    }

    /// Checks each node's own marks against the colliders. `omitted` are the nodes that were left out on purpose.
    pub(super) fn audit(
        &mut self,
        context: &Context,
        marks: &[Marks],
        colliders: &[Collider],
        joints: &[PlannedJoint],
        omitted: &[usize],
    ) {
        let uses = uses(context, colliders, joints, omitted);
        let owners = colliders.iter().map(|collider| collider.owner);
        let owners: FxHashSet<_> = owners.chain(joints.iter().map(|joint| joint.node)).collect();
        let (scene, nodes) = (context.scene, 0..marks.len());
        let objects = nodes.filter(|&at| scene.nodes[at].json.mesh.is_some()).map(|at| scene.object_of(at)).collect();
        let reads_names = super::reads_names(context);
        for (at, (marks, uses_here)) in
            marks.iter().zip(&uses).enumerate().filter(|(_, (marks, _))| !marks.is_dropped())
        {
            for own in marks.own.iter().filter(|_| marks.kind() != Some(Kind::None)) {
                for (key, reason) in own.keys().filter_map(|key| Some((key, uses_here.objection(key)?))) {
                    let is_a_marker = reason == Reason::NothingCollides && marks.marker.is_some();
                    self.add(format!("`{key}`"), at, if is_a_marker { Reason::IsAMarker } else { reason });
                }
            }
            for key in marks.own.iter().flat_map(|own| own.contradictions(&marks.rules.firm)) {
                self.add(format!("`{key}`"), at, Reason::Overruled);
            }
            // In a group, an id names a part.
            let is_named =
                owners.contains(&at) || marks.marker.is_some() || marks.group.is_some() && uses_here.collision;
            let lacks_a_body = !is_named && (uses_here.collision || !uses_here.omission);
            // `export` gives a compound its id so that it is recognised, although its parts cook as bodies of their own.
            if marks.id.is_some() && lacks_a_body && !overlay::is_exported(scene.nodes[at].json) {
                self.add(format!("`{ID}`"), at, Reason::NoBody);
            }
            if reads_names {
                self.audit_name(context, at, marks, &objects);
            } else if !uses_here.collision && !uses_here.omission && has_a_colliding_name(context, at) {
                self.add("the name", at, Reason::NamesAreNotRead);
            }
        }
    }

    /// Finds the tunings and velocities that extensions and rules give to static bodies.
    pub(super) fn audit_dynamics(
        &mut self,
        marks: &[Marks],
        extensions: &[Option<Box<NodePhysics>>],
        colliders: &[Collider],
    ) {
        let (mut used, mut ruled, mut seen) = (FxHashSet::default(), Vec::new(), FxHashSet::default());
        for Collider { owner, settings, .. } in colliders {
            let is_static = settings.motion.is_none_or(|motion| motion == Motion::Static);
            for key in settings.dynamics_keys() {
                if !is_static {
                    used.insert(key);
                } else if seen.insert((*owner, key)) {
                    let declared = extensions[*owner].as_ref().and_then(|physics| physics.motion.as_ref());
                    let rules = &marks[*owner].rules;
                    if declared.is_some_and(|mover| mover.settings.get(key).is_some()) {
                        self.add(format!("the `{key}` that the physics extension gives"), *owner, Reason::StaticBody);
                    } else if rules.firm.get(key).or(rules.yielding.get(key)).is_some() {
                        ruled.push((key, *owner));
                    }
                }
            }
        }
        // A rule for a whole level is meant for what moves in it.
        for (key, at) in ruled.into_iter().filter(|(key, _)| !used.contains(key)) {
            self.add(format!("`{key}`"), at, Reason::OnlyStaticBodies);
        }
    }

    pub(super) fn audit_prefabs(&mut self, marks: &[Marks], colliders: &[Collider]) {
        let root_of = |marks: &Marks| marks.prefab.as_ref().map(|prefab| prefab.root);
        let owners = colliders.iter().map(|collider| &marks[collider.owner]);
        let filled: FxHashSet<_> =
            owners.chain(marks.iter().filter(|it| it.marker.is_some())).filter_map(root_of).collect();
        let roots = marks.iter().enumerate().filter(|&(at, marks)| root_of(marks) == Some(at) && !marks.is_dropped());
        for (at, _) in roots.filter(|(at, _)| !filled.contains(at)) {
            self.add("`collision_prefab`", at, Reason::EmptyPrefab);
        }
    }

    /// `objects` are the nodes that the author knows as meshes.
    fn audit_name(
        &mut self,
        Context { document, scene, .. }: &Context,
        at: usize,
        marks: &Marks,
        objects: &FxHashSet<usize>,
    ) {
        let node = scene.nodes[at].json;
        if let Some(mesh) = document.mesh_of(node) {
            if marks.suffix.is_none() && marks.kind().is_none() && Suffix::of(&mesh.name).is_some() {
                self.add("the suffix of the mesh's name", at, Reason::OnMeshData);
            }
            return;
        }
        let is_marked = marks.suffix.is_some_and(Suffix::collides) || unreal::has_prefix(&node.name);
        if is_marked && !objects.contains(&at) {
            self.add("the name", at, Reason::NoMesh);
        }
    }

    pub(super) fn into_diagnostics(self, Context { scene, .. }: &Context) -> impl Iterator<Item = Diagnostic> {
        self.0.into_iter().map(|((reason, mark), nodes)| {
            let (why, help) = reason.explain();
            let message = format!("{mark} has no effect on {}, because {why}", scene.list(&nodes));
            // Overruling a file's marks is what rules are for, and a project's rules need not suit each of its files.
            let severity = if matches!(reason, Reason::Overruled | Reason::OnlyStaticBodies) {
                Severity::Note
            } else {
                Severity::Warning
            };
            Diagnostic::new(severity, Code::UnusedMark, message, help.into()).at_node(scene.path(nodes[0]))
        })
    }
}

fn has_a_colliding_name(Context { scene, .. }: &Context, at: usize) -> bool {
    let name = scene.nodes[scene.object_of(at)].name;
    scene.nodes[at].json.mesh.is_some() && (Suffix::of(name).is_some_and(Suffix::collides) || unreal::has_prefix(name))
}

fn uses(
    Context { scene, .. }: &Context,
    colliders: &[Collider],
    joints: &[PlannedJoint],
    omitted: &[usize],
) -> Vec<Uses> {
    let mut uses = vec![Uses::default(); scene.nodes.len()];
    omitted.iter().for_each(|&at| uses[at].omission = true);
    joints.iter().for_each(|joint| uses[joint.node].joint = true);
    for collider in colliders {
        let (hull, decomposition) = (collider.kind == Kind::Hull, matches!(collider.kind, Kind::Decompose | Kind::Fit));
        for at in [collider.node].into_iter().chain(collider.serves) {
            uses[at].add(Uses {
                collision: true,
                mesh: collider.kind == Kind::Mesh,
                hull,
                decomposition,
                ..Uses::default()
            });
        }
        let weighed = collider.serves.unwrap_or(collider.owner);
        uses[weighed].mass |= collider.settings.motion.is_some_and(|motion| motion != Motion::Static);
    }
    for at in (0..uses.len()).rev() {
        if let Some(parent) = scene.nodes[at].parent {
            let below = uses[at];
            uses[parent].add(below);
        }
    }
    uses
}
