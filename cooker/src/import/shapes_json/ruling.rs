//! The rules of `hullpack.toml` in a `.shapes.json` file.
//!
//! Such a file says outright what collides, so only a rule that asks for it by `files` gives it settings. `nodes`
//! matches the name of a body, and `meshes` that of a shape.

use crate::import::config::{FileRules, Subject};
use crate::import::explanation::{Authority, Voice};
use crate::import::settings::{Kind, Settings};
use crate::{Code, Diagnostic};

pub(super) struct Ruling<'a> {
    rules: &'a FileRules,
    /// From the last back.
    for_this_file: Vec<usize>,
}

impl<'a> Ruling<'a> {
    /// Reports what the rules ask for that has no meaning here.
    pub(super) fn new(rules: &'a FileRules, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut for_this_file: Vec<_> = rules.all().filter(|&rule| rules.get(rule).asks(Subject::Files)).collect();
        for rule in for_this_file.iter().map(|&rule| rules.get(rule)) {
            let has_effect = |key: &str| match key {
                _ if rule.asks(Subject::Materials)
                    || [Settings::ROLE_KEYS, Settings::JOINT_KEYS].concat().contains(&key) =>
                {
                    false
                }
                "collision" => rule.settings.kind == Some(Kind::None),
                _ => rule.settings.of_body().get(key).is_some() || !rule.asks(Subject::Nodes),
            };
            diagnostics.extend(rule.settings.keys().filter(|key| !has_effect(key)).map(|key| {
                let message = format!("the `{key}` of this rule has no effect on a .shapes.json file");
                let help = "Write it in that file. A rule can give settings to its bodies by `nodes`, and to its shapes by `meshes`.";
                let note = Diagnostic::note(Code::UnusedMark, message, help);
                note.in_file(&rules.config.path).at_position(rule.position.0, rule.position.1)
            }));
        }
        for_this_file.retain(|&rule| !rules.get(rule).asks(Subject::Materials));
        for_this_file.reverse();
        Self { rules, for_this_file }
    }

    /// The rules that beat what is written for a shape, or for a body of it; and those that yield to that.
    fn matching(&self, body: Option<&str>, shape: &str) -> [Vec<usize>; 2] {
        if self.for_this_file.is_empty() {
            return Default::default();
        }
        let by_nodes = Vec::from_iter(body.into_iter().flat_map(|body| self.rules.matching(Subject::Nodes, body)));
        let by_meshes = Vec::from_iter(self.rules.matching(Subject::Meshes, shape));
        let matches = |rule: &usize| {
            let subjects = [(Subject::Nodes, &by_nodes), (Subject::Meshes, &by_meshes)];
            subjects.iter().all(|(subject, matched)| !self.rules.get(*rule).asks(*subject) || matched.contains(rule))
        };
        let (yielding, firm) =
            self.for_this_file.iter().copied().filter(matches).partition(|&rule| self.rules.get(rule).yields);
        [firm, yielding]
    }

    /// What the rules make of the settings that are `written` for a shape, or for a body of it.
    pub(super) fn settle(&self, body: Option<&str>, shape: &str, written: &Settings) -> Settings {
        let [firm, yielding] =
            self.matching(body, shape).map(|rules| rules.into_iter().map(|rule| &self.rules.get(rule).settings));
        let said =
            firm.chain([written]).chain(yielding).fold(Settings::default(), |stronger, weaker| stronger.or(weaker));
        said.or(&self.rules.config.limits)
    }

    /// The same sources one by one, for `explain`.
    pub(super) fn voices(&self, body: Option<&str>, shape: &str, written: Settings) -> Vec<Voice> {
        let [firm, yielding] =
            self.matching(body, shape).map(|rules| rules.into_iter().map(|rule| Voice::of_rule(self.rules, rule)));
        let origin = body.map_or_else(
            || format!("the keys of the shape `{shape}`"),
            |body| format!("the keys of the body `{body}`"),
        );
        let limits = Voice::of_config(&self.rules.config, self.rules.config.limits.clone());
        firm.chain([Voice::new(written, Authority::File, origin)]).chain(yielding).chain([limits]).collect()
    }
}
