//! What rules, custom properties and names say about each node, and the [`plan`] of colliders that follows.

mod collider;
mod context;
pub(super) mod drawn;
mod empty;
mod godot;
mod groups;
pub(super) mod joints;
mod lods;
mod materials;
pub(super) mod overlay;
pub(super) mod physics;
pub(super) mod plan;
mod properties;
mod roles;
mod rules;
mod unreal;
mod unused;
pub(super) mod voices;

use std::rc::Rc;
use std::sync::Arc;

pub(super) use self::context::Context;
use self::godot::Suffix;
pub(super) use self::materials::{Rank, RenderMaterials};
use self::properties::PropertyReader;
pub(super) use self::properties::is_ours;
pub(super) use self::roles::Prefab;
use self::roles::RoleReader;
use self::rules::{RuleReader, Ruling};
use super::file::extensions::has_physics;
use crate::Diagnostic;
use crate::import::settings::{Kind, Settings};
use crate::report::Gate;

/// What is said about one node, with inheritance applied. Most nodes say nothing, and share their parent's settings.
#[derive(Clone, Default)]
pub(super) struct Marks {
    rules: Ruling,
    properties: Rc<Settings>,
    /// The properties that were written on this very node, or on its mesh.
    own: Option<Rc<Settings>>,
    pub(super) id: Option<Arc<str>>,
    suffix: Option<Suffix>,
    /// Whether a rule gave this very node its kind.
    is_ruled_here: bool,
    /// The rules for materials that reach its faces only because of their `nodes` or `meshes`.
    face_rules: Box<[usize]>,
    pub(super) gate: Gate,
    /// The node of the group that it is in, which may be this one.
    pub(super) group: Option<usize>,
    pub(super) prefab: Option<Rc<Prefab>>,
    /// The kind of marker that it is.
    pub(super) marker: Option<Arc<str>>,
}

impl Marks {
    /// What was said in so many words, which beats extensions and names.
    pub(super) fn explicit(&self) -> Settings {
        self.rules.firm.or(&self.properties)
    }

    pub(super) fn rules_that_yield(&self) -> &Settings {
        &self.rules.yielding
    }

    /// A setting that no extension or name can give.
    pub(super) fn said<'a, T>(&'a self, setting: impl Fn(&'a Settings) -> Option<T>) -> Option<T> {
        [&self.rules.firm, &self.properties, &self.rules.yielding].into_iter().find_map(|settings| setting(settings))
    }

    fn kind(&self) -> Option<Kind> {
        self.rules.firm.kind.or(self.properties.kind)
    }

    fn own_kind(&self) -> Option<Kind> {
        self.own.as_ref()?.kind
    }

    /// Whether it and its mesh have no properties of their own.
    pub(super) fn is_unmarked(&self) -> bool {
        self.own.is_none()
    }

    pub(super) fn is_dropped(&self) -> bool {
        self.suffix == Some(Suffix::NoImport)
    }
}

/// Whether names count as marks: they do not in a file that has a better way to say what collides.
pub(super) fn reads_names(context: &Context) -> bool {
    !context.ignore_marks && !context.document.nodes.iter().flatten().any(has_physics)
}

/// The marks of each node of the scene.
pub(super) fn read(context: &Context, reads_names: bool, diagnostics: &mut Vec<Diagnostic>) -> Vec<Marks> {
    let (mut rules, mut properties, mut roles) =
        (RuleReader::new(context), PropertyReader::default(), RoleReader::default());
    let mut all: Vec<Marks> = Vec::with_capacity(context.scene.nodes.len());
    let of_file = Marks { gate: context.rules.gate_of_file(), ..Marks::default() };
    for (at, node) in context.scene.nodes.iter().enumerate() {
        let parent = node.parent.map_or(&of_file, |parent| &all[parent]);
        let mut marks = Marks { own: None, id: None, suffix: None, ..parent.clone() };
        let mut inherited = rules.inherited(at).clone();
        if parent.is_dropped() {
            marks.suffix = parent.suffix;
        } else if reads_names {
            marks.suffix = Suffix::of_node(context, at);
            if marks.is_dropped() {
                // A kind that was meant for the level as a whole does not bring a dropped subtree back.
                inherited.edit(|settings| settings.kind = None);
                Rc::make_mut(&mut marks.properties).kind = None;
            }
        }
        let kinds = |ruling: &Ruling| [ruling.firm.kind, ruling.yielding.kind];
        let inherited_kinds = kinds(&inherited);
        marks.rules = rules.apply(at, inherited);
        (marks.is_ruled_here, marks.face_rules) = (kinds(&marks.rules) != inherited_kinds, rules.for_faces[..].into());
        let mut faults = if context.ignore_marks { Vec::new() } else { properties.apply(context, at, &mut marks) };
        marks.gate = rules.gate().over(marks.gate);
        faults.extend(roles.apply(context, at, parent, &mut marks));
        diagnostics.extend(faults.into_iter().map(|fault| fault.at_node(context.scene.path(at))));
        all.push(marks);
    }
    diagnostics.extend(rules.unused());
    if !context.ignore_marks {
        diagnostics.extend(properties::misplaced(context));
    }
    all
}
