//! What rules, custom properties and names say about each node, and the [`plan`] of colliders that follows.

mod context;
mod empty;
mod godot;
mod lods;
mod materials;
pub(super) mod overlay;
pub(super) mod physics;
pub(super) mod plan;
mod properties;
mod rules;
mod unreal;
mod unused;

use std::rc::Rc;
use std::sync::Arc;

pub(super) use self::context::Context;
use self::godot::Suffix;
pub(super) use self::materials::RenderMaterials;
use self::properties::PropertyReader;
use self::rules::RuleReader;
use super::file::extensions::has_physics;
use crate::Diagnostic;
use crate::import::settings::{Kind, Settings};

/// What is said about one node, with inheritance applied. Most nodes say nothing, and share their parent's settings.
#[derive(Clone, Default)]
pub(super) struct Marks {
    rules: Rc<Settings>,
    properties: Rc<Settings>,
    /// The properties that were written on this very node, or on its mesh.
    own: Option<Rc<Settings>>,
    pub(super) id: Option<Arc<str>>,
    suffix: Option<Suffix>,
}

impl Marks {
    /// What was said in so many words, which beats extensions and names.
    pub(super) fn explicit(&self) -> Settings {
        self.rules.or(&self.properties)
    }

    fn kind(&self) -> Option<Kind> {
        self.rules.kind.or(self.properties.kind)
    }

    fn own_kind(&self) -> Option<Kind> {
        self.own.as_ref()?.kind
    }

    fn is_dropped(&self) -> bool {
        self.suffix == Some(Suffix::NoImport)
    }
}

/// Whether names count as marks: they do not in a file that has a better way to say what collides.
pub(super) fn reads_names(context: &Context) -> bool {
    !context.ignore_marks && !context.document.nodes.iter().flatten().any(has_physics)
}

/// The marks of each node of the scene.
pub(super) fn read(context: &Context, reads_names: bool, diagnostics: &mut Vec<Diagnostic>) -> Vec<Marks> {
    let (mut rules, mut properties) = (RuleReader::new(context), PropertyReader::default());
    let mut all: Vec<Marks> = Vec::with_capacity(context.scene.nodes.len());
    let nothing = Marks::default();
    for (at, node) in context.scene.nodes.iter().enumerate() {
        let parent = node.parent.map_or(&nothing, |parent| &all[parent]);
        let mut marks = Marks { own: None, id: None, suffix: None, ..parent.clone() };
        if parent.is_dropped() {
            marks.suffix = parent.suffix;
        } else if reads_names {
            marks.suffix = Suffix::of_node(context, at);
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
    if !context.ignore_marks {
        diagnostics.extend(properties::misplaced(context));
    }
    all
}
