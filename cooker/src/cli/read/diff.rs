//! The `diff` command. It compares the records of `inspect` key by key, so a new key there is a new key here.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value};

use super::level::Level;
use super::records::{PackRecord, Pose};
use crate::cli::Failure;
use crate::cli::json_line::json_line;
use crate::cli::signers::Signers;
use crate::report::Printable;

/// Keys whose values are hashes, which tell people that something changed but not what.
const HASHES: [(&str, &str); 3] =
    [("geometry", "its geometry changed"), ("shape_id", "its shape changed"), ("id", "its contents changed")];

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  hullpack diff shipped/level.hpk level.hpk")]
pub(in crate::cli) struct Diff {
    /// The earlier pack
    old: PathBuf,
    /// The later pack
    new: PathBuf,
    #[command(flatten)]
    signers: Signers,
    /// Print the differences as one JSON object
    #[arg(long)]
    json: bool,
    /// Exit with status 1 if the packs differ
    #[arg(long)]
    exit_code: bool,
}

#[derive(Serialize)]
struct Differences<'a> {
    old: &'a str,
    new: &'a str,
    identical: bool,
    bodies: Group<'a>,
    shapes: Group<'a>,
    materials: Group<'a>,
    layers: Group<'a>,
}

/// What became of the things of one sort, by name. Each is in one list at most.
#[derive(Default, Serialize)]
struct Group<'a> {
    added: Vec<&'a str>,
    removed: Vec<&'a str>,
    /// Those with a new translation, rotation or scale, and nothing else new.
    moved: Vec<Edit<'a>>,
    changed: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    name: &'a str,
    changes: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    key: String,
    old: Value,
    new: Value,
}

impl Diff {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (old, new) = (self.signers.open(&self.old)?, self.signers.open(&self.new)?);
        let (old, new) = (Level::read(&old)?, Level::read(&new)?);
        let (old, new) = (PackRecord::new(&old), PackRecord::new(&new));
        let differences = Differences {
            old: &old.id,
            new: &new.id,
            identical: old.id == new.id,
            bodies: Group::between(&old.bodies, &new.bodies, |body| body.name),
            shapes: Group::between(&old.shapes, &new.shapes, |shape| shape.name),
            materials: Group::between(&old.materials, &new.materials, |material| material.name),
            layers: Group::between(&old.layers, &new.layers, |layer| layer.name),
        };

        let mut out = BufWriter::new(io::stdout().lock());
        let printed = if self.json { json_line(&mut out, &differences) } else { differences.print(&mut out) };
        let printed = printed.and_then(|()| out.flush());
        if self.exit_code && !differences.identical { Err(Failure::Reported) } else { Ok(printed?) }
    }
}

impl Differences<'_> {
    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        if self.identical {
            return writeln!(out, "the packs have the same id, and so the same collision");
        }
        let Self { bodies, shapes, materials, layers, .. } = self;
        let groups = [("bodies", bodies), ("shapes", shapes), ("materials", materials), ("layers", layers)];
        if groups.iter().all(|(_, group)| group.counts().is_empty()) {
            return writeln!(out, "the ids differ, but only in order, fallbacks or how the shapes were cooked");
        }
        groups.iter().try_for_each(|(title, group)| group.print(out, title))
    }
}

impl<'a> Group<'a> {
    fn between<T: PartialEq + Serialize>(old: &'a [T], new: &'a [T], name: impl Fn(&'a T) -> &'a str) -> Self {
        let mut pairs = BTreeMap::<_, (Option<&T>, Option<&T>)>::new();
        old.iter().for_each(|record| pairs.entry(name(record)).or_default().0 = Some(record));
        new.iter().for_each(|record| pairs.entry(name(record)).or_default().1 = Some(record));

        let mut group = Self::default();
        for (name, pair) in pairs {
            match pair {
                (None, _) => group.added.push(name),
                (_, None) => group.removed.push(name),
                (Some(old), Some(new)) if old == new => {}
                (Some(old), Some(new)) => {
                    let mut changes = Vec::new();
                    compare("", keyed(old), keyed(new), &mut changes);
                    let only_moved = changes.iter().all(|change| Pose::KEYS.contains(&change.key.as_str()));
                    if only_moved { &mut group.moved } else { &mut group.changed }.push(Edit { name, changes });
                }
            }
        }
        group
    }

    fn counts(&self) -> Vec<String> {
        let lengths = [self.added.len(), self.removed.len(), self.moved.len(), self.changed.len()];
        let counts = lengths.into_iter().zip(["added", "removed", "moved", "changed"]);
        counts.filter(|&(count, _)| count > 0).map(|(count, fate)| format!("{count} {fate}")).collect()
    }

    fn print(&self, out: &mut impl Write, title: &str) -> io::Result<()> {
        if self.counts().is_empty() {
            return Ok(());
        }
        writeln!(out, "{title}: {}", self.counts().join(", "))?;
        for (fate, names) in [("added", &self.added), ("removed", &self.removed)] {
            names.iter().try_for_each(|name| writeln!(out, "  {fate:8} {}", Printable(name)))?;
        }
        for (fate, edits) in [("moved", &self.moved), ("changed", &self.changed)] {
            for Edit { name, changes } in edits {
                writeln!(out, "  {fate:8} {}", Printable(name))?;
                // A shape's id changes with anything in it, so it is only news on its own.
                for change in changes.iter().filter(|change| change.key != "id" || changes.len() == 1) {
                    writeln!(out, "             {}", Printable(change.describe()))?;
                }
            }
        }
        Ok(())
    }
}

impl Change {
    fn describe(&self) -> String {
        let Self { key, old, new } = self;
        match (HASHES.iter().find(|(hash, _)| hash == key), old, new) {
            (Some((_, meaning)), ..) => (*meaning).to_owned(),
            (None, Value::Null, Value::Object(_)) => format!("{key}: added"),
            (None, Value::Object(_), Value::Null) => format!("{key}: removed"),
            _ => format!("{key}: {old} -> {new}"),
        }
    }
}

/// A record as JSON, with its parts under their names so that inserting one does not shift the rest.
fn keyed(record: &impl Serialize) -> Value {
    let mut value = serde_json::to_value(record).expect("records have only strings for keys");
    if let Some(Value::Array(parts)) = value.get_mut("parts").map(Value::take) {
        let mut named = Map::new();
        for (index, part) in parts.into_iter().enumerate() {
            let name = part["name"].as_str().unwrap_or_default();
            let is_distinct = !name.is_empty() && !named.contains_key(name);
            named.insert(if is_distinct { name.to_owned() } else { format!("{name}#{index}") }, part);
        }
        value["parts"] = named.into();
    }
    value
}

fn compare(key: &str, old: Value, new: Value, changes: &mut Vec<Change>) {
    match (old, new) {
        (Value::Object(mut old), Value::Object(mut new)) => {
            for inner in old.keys().chain(new.keys()).cloned().collect::<BTreeSet<_>>() {
                let [old, new] = [&mut old, &mut new].map(|object| object.remove(&inner).unwrap_or_default());
                compare(&if key.is_empty() { inner } else { format!("{key}.{inner}") }, old, new, changes);
            }
        }
        (old, new) if old != new => changes.push(Change { key: key.to_owned(), old, new }),
        _ => {}
    }
}
