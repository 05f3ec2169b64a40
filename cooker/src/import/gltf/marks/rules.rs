//! Applies the rules of `hullpack.toml` to the nodes of a scene.

use std::rc::Rc;

use super::Context;
use crate::import::settings::Settings;
use crate::{Code, Diagnostic};

/// A project's rules may be thousands, of which one prop matches a few. Only so many others get a note of their own.
const NOTED_RULES: usize = 20;

pub(super) struct RuleReader<'a> {
    context: &'a Context<'a>,
    /// The path of the last node. Nodes come in order, so it begins with the path of the next one's parent.
    path: String,
    path_ends: Vec<usize>,
    used: Vec<bool>,
}

impl<'a> RuleReader<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Self {
        let used = vec![false; context.config.rules.list.len()];
        Self { context, path: String::new(), path_ends: Vec::new(), used }
    }

    /// Lays the rules that match a node over the `settings` that it inherits. Nodes must come in order.
    pub(super) fn apply(&mut self, at: usize, settings: &mut Rc<Settings>) {
        let (rules, node) = (&self.context.config.rules, &self.context.scene.nodes[at]);
        if rules.list.is_empty() {
            return;
        }
        self.path.truncate(node.parent.map_or(0, |parent| self.path_ends[parent]));
        self.path.extend(node.parent.map(|_| '/'));
        node.write_segment(&mut self.path, 0);
        self.path_ends.push(self.path.len());

        for rule in rules.matching(&self.path) {
            *settings = Rc::new(rules.list[rule].settings.or(settings));
            self.used[rule] = true;
        }
    }

    pub(super) fn unused(&self) -> impl Iterator<Item = Diagnostic> {
        let config = self.context.config;
        let unused = config.rules.list.iter().zip(&self.used).filter(|&(_, used)| !used);
        let unnoted = unused.clone().count().saturating_sub(NOTED_RULES);
        unused.take(NOTED_RULES).enumerate().map(move |(number, (rule, _))| {
            let message = match unnoted {
                1.. if number + 1 == NOTED_RULES => {
                    format!("this rule and {unnoted} later ones match no node of the scene")
                }
                _ => "this rule matches no node of the scene".to_owned(),
            };
            let help = "A glob must match the whole path, in its letter case. `*Crate` finds a node at any depth.";
            let note = Diagnostic::note(Code::UnusedMark, message, help);
            note.in_file(&config.path).at_position(rule.position.0, rule.position.1)
        })
    }
}
