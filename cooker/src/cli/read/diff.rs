//! The `diff` command.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use hullpack_inspect::{Change, Differences, Edit, Group};
use serde_json::Value;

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

impl Diff {
    pub(super) fn run(self) -> Result<(), Failure> {
        let differences = Differences::between(&self.signers.open(&self.old)?, &self.signers.open(&self.new)?)?;
        let mut out = BufWriter::new(io::stdout().lock());
        let printed = if self.json { json_line(&mut out, &differences) } else { print(&mut out, &differences) };
        let printed = printed.and_then(|()| out.flush());
        if self.exit_code && !differences.identical { Err(Failure::Reported) } else { Ok(printed?) }
    }
}

pub(in crate::cli) fn print(out: &mut impl Write, differences: &Differences) -> io::Result<()> {
    if differences.identical {
        return writeln!(out, "the packs have the same id, and so the same collision");
    }
    let Differences { bodies, joints, markers, prefabs, shapes, materials, layers, .. } = differences;
    let groups = [
        ("bodies", bodies),
        ("joints", joints),
        ("markers", markers),
        ("prefabs", prefabs),
        ("shapes", shapes),
        ("materials", materials),
        ("layers", layers),
    ];
    if groups.iter().all(|(_, group)| counts(group).is_empty()) {
        return writeln!(out, "the ids differ, but only in order, fallbacks or how the shapes were cooked");
    }
    groups.iter().try_for_each(|(title, group)| print_group(out, title, group))
}

fn counts(group: &Group) -> Vec<String> {
    let lengths = [group.added.len(), group.removed.len(), group.moved.len(), group.changed.len()];
    let counts = lengths.into_iter().zip(["added", "removed", "moved", "changed"]);
    counts.filter(|&(count, _)| count > 0).map(|(count, fate)| format!("{count} {fate}")).collect()
}

fn print_group(out: &mut impl Write, title: &str, group: &Group) -> io::Result<()> {
    if counts(group).is_empty() {
        return Ok(());
    }
    writeln!(out, "{title}: {}", counts(group).join(", "))?;
    for (fate, names) in [("added", &group.added), ("removed", &group.removed)] {
        names.iter().try_for_each(|name| writeln!(out, "  {fate:8} {}", Printable(name)))?;
    }
    for (fate, edits) in [("moved", &group.moved), ("changed", &group.changed)] {
        for Edit { name, changes, .. } in edits {
            writeln!(out, "  {fate:8} {}", Printable(name))?;
            // A shape's id changes with anything in it, so it is only news on its own.
            for change in changes.iter().filter(|change| change.key != "id" || changes.len() == 1) {
                writeln!(out, "             {}", Printable(describe(change)))?;
            }
        }
    }
    Ok(())
}

fn describe(Change { key, old, new, .. }: &Change) -> String {
    let (owner, last) = key
        .rsplit_once('.')
        .filter(|_| !key.contains("properties.") && !key.contains("part_layers."))
        .unwrap_or(("", key));
    match (HASHES.iter().find(|(hash, _)| *hash == last), old, new) {
        (Some((_, meaning)), ..) if owner.is_empty() => (*meaning).to_owned(),
        (Some((_, meaning)), ..) => format!("{owner}: {meaning}"),
        (None, Value::Null, Value::Object(_)) => format!("{key}: added"),
        (None, Value::Object(_), Value::Null) => format!("{key}: removed"),
        _ => format!("{key}: {old} -> {new}"),
    }
}
