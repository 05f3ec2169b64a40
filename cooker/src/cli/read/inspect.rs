//! The `inspect` command.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use hullpack_inspect::Survey;
use hullpack_inspect::records::{BodyRecord, JointRecord, PackRecord, PayloadRecord, ShapeRecord, TuningRecord};
use indicatif::HumanBytes;
use serde_json::{Value, json};

use super::source::Source;
use crate::cli::Failure;
use crate::cli::json_line::json_line;
use crate::cli::terminal::{self, counted};
use crate::report::Printable;

/// The rows of each table that are shown without `--all`.
const ROWS: usize = 12;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  hullpack inspect level.hpk --json | jq '.bodies[] | select(.trigger) | .name'")]
pub(in crate::cli) struct Inspect {
    #[command(flatten)]
    source: Source,
    /// List every row of every table
    #[arg(long, conflicts_with = "json")]
    all: bool,
    /// Print everything as one JSON object
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub(super) fn run(self) -> Result<(), Failure> {
        let pack = self.source.open()?;
        let level = Survey::read(&pack)?;
        let (record, mut out) = (PackRecord::new(&level), BufWriter::new(io::stdout().lock()));
        if self.json {
            json_line(&mut out, &record)?;
        } else {
            self.summary(&mut out, &record)?;
            self.tables(&mut out, &record)?;
        }
        Ok(out.flush()?)
    }

    fn summary(&self, out: &mut impl Write, pack: &PackRecord<'_>) -> io::Result<()> {
        let PackRecord { id, format, signer, bytes, bounds, shapes, bodies, .. } = pack;
        let trust = if self.source.signers.are_named() { "trusted" } else { "not checked against --trust" };
        writeln!(out, "{}: format {format}, {}", Printable(self.source.pack.display()), HumanBytes(*bytes as u64))?;
        writeln!(out, "  id         {id}\n  signer     {signer} ({trust})")?;
        if let Some(bounds) = bounds {
            writeln!(out, "  bounds     {} to {}", point(bounds.min), point(bounds.max))?;
        }
        writeln!(out, "  shapes     {}", census(shapes.iter().map(|shape| shape.kind)))?;
        let roles = bodies.iter().map(|body| if body.trigger { "trigger" } else { body.motion });
        writeln!(out, "  bodies     {}", census(roles))?;
        if !pack.joints.is_empty() {
            writeln!(out, "  joints     {}", pack.joints.len())?;
        }
        if !pack.markers.is_empty() {
            writeln!(out, "  markers    {}", Printable(census(pack.markers.iter().map(|marker| marker.kind))))?;
        }
        for PayloadRecord { tag, shapes, bytes, .. } in &pack.payloads {
            let (shapes, bytes) = (counted(*shapes, "shape", "shapes"), HumanBytes(*bytes as u64));
            writeln!(out, "  payload    {tag}: {shapes}, {bytes}")?;
        }
        writeln!(out, "  layers     {}", Printable(census_by_name(bodies.iter().map(|body| body.layer))))
    }

    fn tables(&self, out: &mut impl Write, pack: &PackRecord<'_>) -> io::Result<()> {
        let materials = pack.materials.iter().map(|material| {
            [material.name.to_owned(), material.friction.to_string(), material.restitution.to_string()]
        });
        self.table(out, ["material", "friction", "restitution"], materials)?;

        let parts = pack.shapes.iter().flat_map(|shape| &shape.parts).map(|part| part.shape);
        let all_bodies = || pack.bodies.iter().chain(pack.prefabs.iter().flat_map(|prefab| &prefab.bodies));
        let uses = count(all_bodies().map(|body| body.shape).chain(parts));
        let mut heaviest: Vec<_> = pack.shapes.iter().collect();
        heaviest.sort_by_key(|shape| Reverse((shape.triangles, shape.parts.len(), shape.points)));
        let shapes = heaviest.into_iter().map(|shape| {
            let kind = if shape.is_fallback { format!("{} (fallback)", shape.kind) } else { shape.kind.to_owned() };
            [shape.name.to_owned(), kind, uses.get(shape.name).unwrap_or(&0).to_string(), contents(shape)]
        });
        self.table(out, ["shape", "kind", "uses", "contents"], shapes)?;

        let body = |BodyRecord { name, shape, pose, motion, trigger, .. }: &BodyRecord<'_>| {
            let motion = if *trigger { format!("{motion} trigger") } else { (*motion).to_owned() };
            [(*name).to_owned(), (*shape).to_owned(), motion, point(pose.translation)]
        };
        self.table(out, ["body", "shape", "motion", "position"], pack.bodies.iter().map(body))?;
        self.table(out, ["dynamics", "of", "value"], Vec::from_iter(all_bodies().flat_map(dynamics)).into_iter())?;
        self.table(out, ["joint", "between", "and", "position", "contents"], pack.joints.iter().map(joint))?;

        let markers =
            pack.markers.iter().map(|it| [it.name.to_owned(), it.kind.to_owned(), point(it.pose.translation)]);
        self.table(out, ["marker", "kind", "position"], markers)?;
        let prefabs = pack.prefabs.iter().map(|it| {
            [it.name.to_owned(), it.bodies.len().to_string(), it.joints.len().to_string(), it.markers.len().to_string()]
        });
        self.table(out, ["prefab", "bodies", "joints", "markers"], prefabs)?;

        let all_markers = pack.markers.iter().chain(pack.prefabs.iter().flat_map(|prefab| &prefab.markers));
        let owners =
            all_bodies().map(|it| (it.name, &it.properties)).chain(all_markers.map(|it| (it.name, &it.properties)));
        let properties = owners.flat_map(|(owner, all)| {
            all.iter().map(|(key, value)| [(*key).to_owned(), owner.to_owned(), value.to_string()])
        });
        self.table(out, ["property", "of", "value"], Vec::from_iter(properties).into_iter())
    }

    fn table<const N: usize>(
        &self,
        out: &mut impl Write,
        heading: [&str; N],
        rows: impl ExactSizeIterator<Item = [String; N]>,
    ) -> io::Result<()> {
        let total = rows.len();
        if total == 0 {
            return Ok(());
        }
        let shown = if self.all { total } else { total.min(ROWS) };
        terminal::table(out, heading, rows.take(shown))?;
        if shown < total { writeln!(out, "  and {} more; --all lists them", total - shown) } else { Ok(()) }
    }
}

fn count<'a>(words: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    words.for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}

/// `7: box (2), mesh (5)`.
fn census<'a>(words: impl ExactSizeIterator<Item = &'a str>) -> String {
    match words.len() {
        0 => census_by_name(words),
        total => format!("{total}: {}", census_by_name(words)),
    }
}

/// `box (2), mesh (5)`.
fn census_by_name<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let entries: Vec<_> = count(words).iter().map(|(word, count)| format!("{word} ({count})")).collect();
    if entries.is_empty() { "none".to_owned() } else { entries.join(", ") }
}

/// A row for each value of a body's tuning and velocity that is not the default, and for each part with a layer.
fn dynamics(body: &BodyRecord<'_>) -> Vec<[String; 3]> {
    let mut values = Vec::new();
    if let Some(Value::Object(tuning)) = body.tuning.as_ref().map(|tuning| json!(tuning)) {
        let usual = json!(TuningRecord::default());
        values.extend(tuning.into_iter().filter(|(key, value)| usual[key] != *value));
    }
    let velocities = [("linear_velocity", body.linear_velocity), ("angular_velocity", body.angular_velocity)];
    values.extend(velocities.iter().filter(|(_, it)| *it != [0.0; 3]).map(|&(key, it)| (key.to_owned(), json!(it))));
    values.extend(body.part_layers.iter().map(|(part, layer)| (format!("part_layers.{part}"), json!(layer))));
    values.into_iter().map(|(key, value)| [key, body.name.to_owned(), value.to_string()]).collect()
}

fn joint(JointRecord { name, bodies, frames, limits, drives, .. }: &JointRecord<'_>) -> [String; 5] {
    let [first, second] = bodies.map(|body| body.unwrap_or("(the world)").to_owned());
    let contents = amounts([(limits.len(), "limit", "limits"), (drives.len(), "drive", "drives")]);
    [(*name).to_owned(), first, second, point(frames[0].translation), contents]
}

fn contents(shape: &ShapeRecord<'_>) -> String {
    amounts([
        (shape.parts.len(), "part", "parts"),
        (usize::try_from(shape.triangles).unwrap_or(usize::MAX), "triangle", "triangles"),
        (shape.points.unwrap_or(0), "point", "points"),
    ])
}

/// `2 parts, 1 point`, without what there is none of.
fn amounts<const N: usize>(amounts: [(usize, &str, &str); N]) -> String {
    let present = amounts.into_iter().filter(|&(amount, ..)| amount > 0);
    present.map(|(amount, one, many)| counted(amount, one, many)).collect::<Vec<_>>().join(", ")
}

/// To the millimetre.
fn point(coordinates: [f64; 3]) -> String {
    let [x, y, z] = coordinates.map(|metres| (metres * 1e3).round() / 1e3 + 0.0);
    format!("({x}, {y}, {z})")
}
