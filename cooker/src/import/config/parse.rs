//! Walks the TOML tree by hand, so that one run reports every fault, each with its line.

use std::ops::Range;
use std::path::PathBuf;

use globset::{Glob, GlobBuilder};
use hullpack_schema::{Combine, Layer, LayerFilter, Material};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Config;
use super::rules::{Rule, Rules};
use crate::import::settings::{Refusal, Scalar, Settings};
use crate::import::{Unmarked, nearest};
use crate::{Code, Diagnostic};

type Value<'a> = Spanned<DeValue<'a>>;

const ROOT_KEYS: &[&str] = &["signer", "defaults", "limits", "materials", "layers", "rule"];
const MATERIAL_KEYS: &[&str] = &["friction", "restitution", "friction_combine", "restitution_combine"];
const LAYER_KEYS: &[&str] = &["collides_with", "ignores"];

/// Where each key belongs, for one that is spelt right in the wrong table.
const HOMES: [(&[&str], &str); 7] = [
    (ROOT_KEYS, "at the top of the file, before any table"),
    (&["unmarked"], "under [defaults]"),
    (&["nodes", "collision"], "under [[rule]]"),
    (Settings::BODY_KEYS, "under [defaults] or [[rule]]"),
    (Settings::LIMIT_KEYS, "under [limits] or [[rule]]"),
    (MATERIAL_KEYS, "under [materials.NAME]"),
    (LAYER_KEYS, "under [layers.NAME]"),
];

pub(super) fn parse(text: &str, path: PathBuf) -> Config {
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut parser = Parser { text, line_starts, config: Config { path, ..Config::default() }, rules: Vec::new() };
    match DeTable::parse(text) {
        Ok(root) => parser.root(&Spanned::new(root.span(), DeValue::Table(root.into_inner()))),
        Err(error) => {
            let span = error.span().unwrap_or(0..0);
            let line = text.lines().nth(parser.position(span.clone()).0 - 1).unwrap_or_default();
            parser.fault(span, error.message(), syntax_help(line));
        }
    }
    let Parser { mut config, rules, .. } = parser;
    match Rules::new(rules) {
        Ok(rules) => config.rules = rules,
        Err((error, (line, column))) => {
            let fault = Diagnostic::error(Code::InvalidConfig, error.to_string(), "Shorten the globs from here on.");
            config.faults.push(fault.in_file(&config.path).at_position(line, column));
        }
    }
    config.faults.sort_by_key(|fault| fault.position);
    config
}

/// Text that is pasted from a web page or a chat brings characters that only look like spaces and quotes.
fn syntax_help(line: &str) -> String {
    match line.chars().find(|&c| !c.is_ascii() && (c.is_whitespace() || "\u{200b}‘’“”".contains(c))) {
        Some(c) => format!("The line has the character U+{:04X}. Type a plain space or quote instead.", u32::from(c)),
        None => "Mend the TOML syntax. Text needs quotes, and a backslash needs 'single' ones.".to_owned(),
    }
}

struct Parser<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    config: Config,
    rules: Vec<Rule>,
}

impl Parser<'_> {
    fn root(&mut self, root: &Value) {
        for (key, value) in self.entries(root, &[ROOT_KEYS]) {
            match key {
                "signer" => {
                    self.config.signer = self.check(key, value, Scalar::name).zip(Some(self.position(value.span())));
                }
                "defaults" => self.defaults(value, &[&["unmarked"], Settings::BODY_KEYS]),
                "limits" => self.defaults(value, &[Settings::LIMIT_KEYS]),
                "materials" => self.table(value).for_each(|(name, value)| self.material(name.get_ref(), value)),
                "layers" => self.table(value).for_each(|(name, value)| self.layer(name.get_ref(), value)),
                _ => one_or_many(value).iter().for_each(|rule| self.rule(rule)),
            }
        }
    }

    fn defaults(&mut self, table: &Value, keys: &[&[&'static str]]) {
        let mut settings = Settings::default();
        for (key, value) in self.entries(table, keys) {
            if key == "unmarked" {
                let modes = Unmarked::ALL.iter().map(|&mode| (mode.name(), mode));
                self.config.unmarked = self.check(key, value, |value| value.choice(modes)).unwrap_or_default();
            } else {
                self.check(key, value, |value| settings.set(key, value));
            }
        }
        self.config.defaults = settings.or(&self.config.defaults);
    }

    fn material(&mut self, name: &str, table: &Value) {
        let mut material = Material::new(name);
        let combine = |value: Scalar| value.choice(Combine::ALL.iter().map(|&mode| (mode.name(), mode)));
        for (key, value) in self.entries(table, &[MATERIAL_KEYS]) {
            self.check(key, value, |value| {
                match key {
                    "friction" => material.friction = value.non_negative()?,
                    "restitution" => material.restitution = value.non_negative()?,
                    "friction_combine" => material.friction_combine = combine(value)?,
                    _ => material.restitution_combine = combine(value)?,
                }
                Ok(())
            });
        }
        self.config.materials.push(material);
    }

    fn layer(&mut self, name: &str, table: &Value) {
        let mut layer = Layer::new(name);
        for (index, (key, value)) in self.entries(table, &[LAYER_KEYS]).into_iter().enumerate() {
            if index > 0 {
                let message = format!("the layer `{name}` has both `collides_with` and `ignores`");
                self.fault(value.span(), message, "Keep one of them.");
            }
            let names = one_or_many(value).iter().filter_map(|name| self.check(key, name, Scalar::name));
            let names = names.map(|name| name.to_string()).collect();
            layer.filter = if key == "ignores" { LayerFilter::Except(names) } else { LayerFilter::Only(names) };
        }
        self.config.layers.push(layer);
    }

    fn rule(&mut self, table: &Value) {
        let (mut nodes, mut settings) = (None, Settings::default());
        let keys = [&["nodes"], Settings::KIND_KEYS, Settings::BODY_KEYS, Settings::LIMIT_KEYS];
        let faults_before = self.config.faults.len();
        for (key, value) in self.entries(table, &keys) {
            if key == "nodes" {
                nodes = self.globs(value).map(|globs| (globs, self.position(value.span())));
            } else {
                self.check(key, value, |value| settings.set(key, value));
            }
        }
        match nodes {
            Some((nodes, position)) => self.rules.push(Rule { nodes, settings, position }),
            None if self.config.faults.len() > faults_before => {}
            None => self.fault(table.span(), "this rule has no `nodes`", "Add a glob, such as nodes = \"Props/*\"."),
        }
    }

    fn globs(&mut self, value: &Value) -> Option<Vec<Glob>> {
        let help = "Write a glob such as \"Props/*\". Brackets take a special character literally: `[[]`, `[*]`.";
        let glob = |pattern: &Value| {
            let text = self.check("nodes", pattern, Scalar::name)?;
            // Paths have backslashes of their own, and should match as they are printed.
            let glob = GlobBuilder::new(&text).backslash_escape(false).build();
            glob.map_err(|error| self.fault(pattern.span(), error.to_string(), help)).ok()
        };
        one_or_many(value).iter().map(glob).collect()
    }

    fn table<'v, 'i>(
        &mut self,
        value: &'v Value<'i>,
    ) -> impl Iterator<Item = (&'v Spanned<toml::de::DeString<'i>>, &'v Value<'i>)> + use<'v, 'i> {
        let table = value.get_ref().as_table();
        if table.is_none() {
            let message = format!("expected a table, and found this {}", value.get_ref().type_str());
            let help = "Put keys under a header: [defaults], [limits], [materials.NAME], [layers.NAME] or [[rule]].";
            self.fault(value.span(), message, help);
        }
        table.into_iter().flatten()
    }

    /// The entries of a table whose keys are `allowed`. The others are reported.
    fn entries<'v, 'i>(&mut self, table: &'v Value<'i>, allowed: &[&[&'static str]]) -> Vec<(&'v str, &'v Value<'i>)> {
        let allowed = allowed.concat();
        let mut entries = Vec::new();
        for (key, value) in self.table(table) {
            let word: &str = key.get_ref();
            if allowed.contains(&word) {
                entries.push((word, value));
                continue;
            }
            let help = match HOMES.iter().find(|(keys, _)| keys.contains(&word)) {
                Some((_, home)) => format!("`{word}` belongs {home}."),
                None => {
                    let guess = nearest(word, allowed.iter().copied()).unwrap_or_default();
                    format!("Did you mean `{guess}`? The keys here are {}.", allowed.join(", "))
                }
            };
            let line = self.position(key.span()).0;
            self.fault(key.span(), format!("unknown key `{word}` on line {line}"), help);
        }
        entries
    }

    fn check<'v, T>(
        &mut self,
        key: &str,
        value: &'v Value,
        read: impl FnOnce(Scalar<'v>) -> Result<T, Refusal>,
    ) -> Option<T> {
        let scalar = scalar(value.get_ref());
        let explained = read(scalar).map_err(|refusal| refusal.explain(key, scalar));
        explained.map_err(|(message, help)| self.fault(value.span(), message, help)).ok()
    }

    fn position(&self, span: Range<usize>) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= span.start);
        (line, self.text.get(self.line_starts[line - 1]..span.start).map_or(0, |before| before.chars().count()) + 1)
    }

    fn fault(&mut self, span: Range<usize>, message: impl Into<String>, help: impl Into<String>) {
        let (line, column) = self.position(span);
        let fault = Diagnostic::error(Code::InvalidConfig, message, help);
        self.config.faults.push(fault.in_file(&self.config.path).at_position(line, column));
    }
}

fn one_or_many<'v, 'i>(value: &'v Value<'i>) -> &'v [Value<'i>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items)
}

fn scalar<'v>(value: &'v DeValue) -> Scalar<'v> {
    match value {
        DeValue::String(text) => Scalar::Text(text),
        DeValue::Boolean(flag) => Scalar::Flag(*flag),
        DeValue::Float(float) => float.as_str().parse().map_or(Scalar::Other, Scalar::Number),
        DeValue::Integer(integer) => {
            i64::from_str_radix(integer.as_str(), integer.radix()).map_or(Scalar::Other, |n| Scalar::Number(n as f64))
        }
        _ => Scalar::Other,
    }
}
