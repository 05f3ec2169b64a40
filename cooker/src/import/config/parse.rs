//! The tables of `hullpack.toml`. The tree is walked by hand, so that one run reports every fault.

use std::path::PathBuf;

use globset::GlobSet;
use hullpack_schema::limits::{MAX_SCALE, MIN_SCALE};
use hullpack_schema::{Combine, Layer, LayerFilter, Material};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::reader::{Homes, Reader, Value, one_or_many};
use super::rules::{Rule, Rules, Subject};
use super::{Config, NamedKey};
use crate::description::Resource;
use crate::import::scalar::{Refusal, Scalar};
use crate::import::settings::Settings;
use crate::import::units::Up;
use crate::import::{Unmarked, gates};
use crate::report::Gate;
use crate::{Code, Diagnostic};

const ROOT_KEYS: &[&str] = &[
    "signer",
    "defaults",
    "limits",
    "import",
    "keep",
    "diagnostics",
    "budget",
    "remote_cache",
    "materials",
    "layers",
    "rule",
];
const IMPORT_KEYS: &[&str] = &["scale", "up"];
const MATERIAL_KEYS: &[&str] = &["friction", "restitution", "friction_combine", "restitution_combine"];
const LAYER_KEYS: &[&str] = &["collides_with", "ignores"];

const HOMES: Homes = &[
    (ROOT_KEYS, "at the top of the file, before any table"),
    (&["unmarked"], "under [defaults]"),
    (&["nodes", "meshes", "files", "override", "collision"], "under [[rule]]"),
    (Settings::ROLE_KEYS, "under [[rule]]"),
    (Settings::BODY_KEYS, "under [defaults] or [[rule]]"),
    (Settings::DYNAMICS_KEYS, "under [defaults] or [[rule]]"),
    (Settings::JOINT_KEYS, "under [[rule]]"),
    (Settings::LIMIT_KEYS, "under [limits] or [[rule]]"),
    (gates::KEYS, "under [diagnostics] or [[rule]]"),
    (IMPORT_KEYS, "under [import]"),
    (&["properties"], "under [keep]"),
    (Resource::NAMES, "under [budget]"),
    (&["signers"], "under [remote_cache]"),
    (MATERIAL_KEYS, "under [materials.NAME]"),
    (LAYER_KEYS, "under [layers.NAME]"),
];

pub(super) fn parse(text: &str, path: PathBuf) -> Config {
    let mut parser = Parser { reader: Reader::new(text, &path, HOMES), config: Config::default(), rules: Vec::new() };
    match DeTable::parse(text) {
        Ok(root) => parser.root(&Spanned::new(root.span(), DeValue::Table(root.into_inner()))),
        Err(error) => {
            let span = error.span().unwrap_or(0..0);
            let line = text.lines().nth(parser.reader.position(span.clone()).0 - 1).unwrap_or_default();
            parser.reader.fault(span, error.message(), syntax_help(line));
        }
    }
    let Parser { reader: Reader { mut faults, .. }, config, rules } = parser;
    let rules = Rules::new(rules).unwrap_or_else(|(error, (line, column))| {
        let fault = Diagnostic::error(Code::InvalidConfig, error.to_string(), "Shorten the globs from here on.");
        faults.push(fault.in_file(&path).at_position(line, column));
        Rules::default()
    });
    faults.sort_by_key(|fault| fault.position);
    Config { path, rules, faults, defaults: config.defaults.or(&config.limits), ..config }
}

/// Text that is pasted from a web page or a chat brings characters that only look like spaces and quotes.
fn syntax_help(line: &str) -> String {
    match line.chars().find(|&c| !c.is_ascii() && (c.is_whitespace() || "\u{200b}‘’“”".contains(c))) {
        Some(c) => format!("The line has the character U+{:04X}. Type a plain space or quote instead.", u32::from(c)),
        None => "Mend the TOML syntax. Text needs quotes, and a backslash needs 'single' ones.".to_owned(),
    }
}

struct Parser<'a> {
    reader: Reader<'a>,
    config: Config,
    rules: Vec<Rule>,
}

impl Parser<'_> {
    fn root(&mut self, root: &Value) {
        for (key, value) in self.reader.entries(root, &[ROOT_KEYS]) {
            match key {
                "signer" => self.config.signer = self.named_key(key, value),
                "defaults" => {
                    self.config.defaults =
                        self.defaults(value, &[&["unmarked"], Settings::BODY_KEYS, Settings::DYNAMICS_KEYS]);
                }
                "limits" => self.config.limits = self.defaults(value, &[Settings::LIMIT_KEYS]),
                "import" => self.import(value),
                "keep" => self.keep(value),
                "diagnostics" => self.diagnostics(value),
                "budget" => self.budget(value),
                "remote_cache" => self.remote_cache(value),
                "materials" => self.reader.table(value).for_each(|(name, value)| self.material(name.get_ref(), value)),
                "layers" => self.reader.table(value).for_each(|(name, value)| self.layer(name.get_ref(), value)),
                _ => one_or_many(value).iter().for_each(|rule| self.rule(rule)),
            }
        }
    }

    fn named_key(&mut self, key: &str, value: &Value) -> Option<NamedKey> {
        self.reader.check(key, value, Scalar::name).zip(Some(self.reader.position(value.span())))
    }

    fn remote_cache(&mut self, table: &Value) {
        for (key, signers) in self.reader.entries(table, &[&["signers"]]) {
            self.config.cache_signers =
                one_or_many(signers).iter().filter_map(|one| self.named_key(key, one)).collect();
        }
    }

    fn defaults(&mut self, table: &Value, keys: &[&[&'static str]]) -> Settings {
        let mut settings = Settings::default();
        for (key, value) in self.reader.entries(table, keys) {
            if key == "unmarked" {
                let modes = Unmarked::ALL.iter().map(|&mode| (mode.name(), mode));
                self.config.unmarked = self.reader.check(key, value, |value| value.choice(modes)).unwrap_or_default();
            } else {
                self.reader.check(key, value, |value| settings.set(key, value));
            }
        }
        settings
    }

    fn material(&mut self, name: &str, table: &Value) {
        let mut material = Material::new(name);
        let combine = |value: Scalar| value.choice(Combine::ALL.iter().map(|&mode| (mode.name(), mode)));
        for (key, value) in self.reader.entries(table, &[MATERIAL_KEYS]) {
            self.reader.check(key, value, |value| {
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
        for (index, (key, value)) in self.reader.entries(table, &[LAYER_KEYS]).into_iter().enumerate() {
            if index > 0 {
                let message = format!("the layer `{name}` has both `collides_with` and `ignores`");
                self.reader.fault(value.span(), message, "Keep one of them.");
            }
            let names = one_or_many(value).iter().filter_map(|name| self.reader.check(key, name, Scalar::name));
            let names = names.map(|name| name.to_string()).collect();
            layer.filter = if key == "ignores" { LayerFilter::Except(names) } else { LayerFilter::Only(names) };
        }
        self.config.layers.push(layer);
    }

    fn import(&mut self, table: &Value) {
        let units = &mut self.config.units;
        let scale = |value: Scalar| {
            let scale = value.number().filter(|scale| (MIN_SCALE..=MAX_SCALE).contains(scale));
            scale.ok_or_else(|| {
                Refusal::expecting("the metres in one unit, from 1e-6 to 1e6, such as 0.01 for centimetres")
            })
        };
        for (key, value) in self.reader.entries(table, &[IMPORT_KEYS]) {
            self.reader.check(key, value, |value| match key {
                "scale" => scale(value).map(|scale| units.scale = scale),
                _ => value.choice([("y", Up::Y), ("z", Up::Z)]).map(|up| units.up = up),
            });
        }
    }

    fn keep(&mut self, table: &Value) {
        for (key, value) in self.reader.entries(table, &[&["properties"]]) {
            match GlobSet::new(self.reader.globs(key, value).unwrap_or_default()) {
                Ok(set) => self.config.keep = set,
                Err(error) => self.reader.fault(value.span(), error.to_string(), "Use fewer or shorter globs."),
            }
        }
    }

    fn diagnostics(&mut self, table: &Value) {
        for (key, codes) in self.reader.entries(table, &[gates::KEYS]) {
            add_codes(&mut self.reader, &mut self.config.gate, key, codes);
        }
    }

    fn budget(&mut self, table: &Value) {
        for (key, value) in self.reader.entries(table, &[Resource::NAMES]) {
            let resource = Resource::ALL.into_iter().find(|resource| resource.name() == key);
            let most =
                |value: Scalar| value.count(0..=usize::MAX).map_err(|_| Refusal::expecting("a whole number from 0 up"));
            self.config.budget.extend(resource.zip(self.reader.check(key, value, most)));
        }
    }

    fn rule(&mut self, table: &Value) {
        let Self { reader, rules, .. } = self;
        let (mut rule, faults_before) = (Rule { position: (usize::MAX, 0), ..Rule::default() }, reader.faults.len());
        let settings = Vec::from_iter(Settings::all_keys());
        let entries = reader.entries(table, &[Subject::KEYS, &["override"], gates::KEYS, &settings]);
        for &(key, value) in &entries {
            if let Some(subject) = Subject::KEYS.iter().position(|&known| known == key) {
                rule.globs[subject] = reader.globs(key, value).or(Some(Vec::new()));
                rule.position = rule.position.min(reader.position(value.span()));
            } else if gates::KEYS.contains(&key) {
                add_codes(reader, &mut rule.gate, key, value);
            } else if key == "override" {
                rule.yields = reader.check(key, value, Scalar::flag) == Some(false);
            } else {
                reader.check(key, value, |value| rule.settings.set(key, value));
            }
        }
        if rule.asks(Subject::Materials) {
            let of_faces = rule.settings.of_faces();
            let is_lost = |key: &str| gates::KEYS.contains(&key) || rule.settings.get(key) != of_faces.get(key);
            for (key, value) in entries.iter().filter(|(key, _)| is_lost(key)) {
                let help = "Faces take only `collision` = `none` and `collision_material`. Match by `meshes` or `nodes` for the rest.";
                reader.fault(
                    value.span(),
                    format!("a rule that matches by `materials` cannot give this `{key}`"),
                    help,
                );
            }
        }
        if rule.globs.iter().any(Option::is_some) {
            rules.push(rule);
        } else if reader.faults.len() == faults_before {
            let message = "this rule has no `nodes`, `meshes`, `materials` or `files`";
            reader.fault(table.span(), message, "Add a glob, such as nodes = \"Props/*\".");
        }
    }
}

fn add_codes(reader: &mut Reader, gate: &mut Gate, key: &str, codes: &Value) {
    for code in one_or_many(codes) {
        reader.check(key, code, |code| gates::add_code(gate, key, code));
    }
}
