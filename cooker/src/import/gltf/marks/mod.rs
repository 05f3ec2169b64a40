//! What rules, custom properties and Godot suffixes say about each node, with inheritance applied.

mod context;
mod godot;
pub(super) mod physics;
pub(super) mod plan;
mod properties;
mod unreal;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::context::Context;
use self::godot::Suffix;
use self::properties::Properties;
use super::file::extensions::has_physics;
use crate::import::settings::Settings;
use crate::{Code, Diagnostic};

/// Most nodes say nothing, and share the settings of their parent.
#[derive(Clone, Default)]
pub(super) struct Marks {
    rules: Rc<Settings>,
    properties: Rc<Settings>,
    pub(super) id: Option<Arc<str>>,
    suffix: Option<Suffix>,
}

impl Marks {
    /// What was said in so many words, which beats extensions and names.
    pub(super) fn explicit(&self) -> Settings {
        self.rules.or(&self.properties)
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
    let Context { document, scene, .. } = context;
    let (mut rules, mut properties) = (Rules::new(context), PropertyReader::default());
    let mut all: Vec<Marks> = Vec::with_capacity(scene.nodes.len());
    let nothing = Marks::default();
    for (at, node) in scene.nodes.iter().enumerate() {
        let parent = node.parent.map_or(&nothing, |parent| &all[parent]);
        let mut marks = Marks { id: None, suffix: None, ..parent.clone() };
        if parent.is_dropped() {
            marks.suffix = parent.suffix;
        } else if reads_names {
            marks.suffix = Suffix::of(&node.json.name).or_else(|| Suffix::of(&document.mesh_of(node.json)?.name));
            if marks.is_dropped() {
                // A kind that was meant for the level as a whole does not bring a dropped subtree back.
                for inherited in [&mut marks.rules, &mut marks.properties] {
                    Rc::make_mut(inherited).kind = None;
                }
            }
        }
        rules.apply(at, &mut marks.rules);
        if !context.ignore_marks {
            properties.apply(context, at, &mut marks, diagnostics);
        }
        all.push(marks);
    }
    diagnostics.extend(rules.unused());
    all
}

struct Rules<'a> {
    context: &'a Context<'a>,
    /// The path of the last node. Nodes come in order, so it begins with the path of the next one's parent.
    path: String,
    path_ends: Vec<usize>,
    used: Vec<bool>,
}

impl<'a> Rules<'a> {
    fn new(context: &'a Context<'a>) -> Self {
        Self { context, path: String::new(), path_ends: Vec::new(), used: vec![false; context.config.rules.len()] }
    }

    fn apply(&mut self, at: usize, settings: &mut Rc<Settings>) {
        let (rules, node) = (&self.context.config.rules, &self.context.scene.nodes[at]);
        if rules.is_empty() {
            return;
        }
        self.path.truncate(node.parent.map_or(0, |parent| self.path_ends[parent]));
        self.path.extend(node.parent.map(|_| '/'));
        node.write_segment(&mut self.path, 0);
        self.path_ends.push(self.path.len());

        let candidate = globset::Candidate::new(&self.path);
        for (rule, used) in
            rules.iter().zip(&mut self.used).filter(|(rule, _)| rule.nodes.is_match_candidate(&candidate))
        {
            *settings = Rc::new(rule.settings.or(settings));
            *used = true;
        }
    }

    fn unused(&self) -> impl Iterator<Item = Diagnostic> {
        let config = self.context.config;
        config.rules.iter().zip(&self.used).filter(|&(_, used)| !used).map(|(rule, _)| {
            let help = "A glob must match the whole path, in its letter case. `*Crate` finds a node at any depth.";
            let note = Diagnostic::note(Code::UnusedMark, "this rule matches no node of the scene", help);
            note.in_file(&config.path).at_position(rule.position.0, rule.position.1)
        })
    }
}

#[derive(Default)]
struct PropertyReader {
    of_meshes: FxHashMap<usize, Properties>,
    ids: FxHashMap<Arc<str>, usize>,
    /// A property that is merely unknown is mentioned once, not for every node that has it.
    mentioned: FxHashSet<String>,
}

impl PropertyReader {
    fn apply(&mut self, context: &Context, at: usize, marks: &mut Marks, diagnostics: &mut Vec<Diagnostic>) {
        let node = context.scene.nodes[at].json;
        let mut faults = Vec::new();
        let of_mesh =
            node.mesh.zip(context.document.mesh_of(node).and_then(|mesh| mesh.extras)).map(|(mesh, extras)| {
                self.of_meshes.entry(mesh.0).or_insert_with(|| Properties::read(extras, &mut faults)).clone()
            });
        let of_node = node.extras.map(|extras| Properties::read(extras, &mut faults));
        for own in of_mesh.into_iter().chain(of_node).filter(|own| *own != Properties::default()) {
            marks.properties = Rc::new(own.settings.or(&marks.properties));
            marks.id = own.id.or(marks.id.take());
        }
        faults.retain(|fault| fault.severity != crate::Severity::Note || self.mentioned.insert(fault.message.clone()));

        if let Some(id) = marks.id.clone().filter(|_| !marks.is_dropped()) {
            let first = *self.ids.entry(id.clone()).or_insert(at);
            if first != at {
                let message =
                    format!("the `collision_id` {id:?} is also that of `{}`", context.scene.nodes[first].name);
                let help = "Give each its own. Duplicating an object copies its custom properties.";
                faults.push(Diagnostic::error(Code::DuplicateName, message, help));
                marks.id = None;
            }
        }
        diagnostics.extend(faults.into_iter().map(|fault| fault.at_node(context.scene.path(at))));
    }
}
