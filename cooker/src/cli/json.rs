//! The lines that `--json` prints. Scripts rely on these names, so they are kept apart from the library's types.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use hullpack_inspect::Differences;
use serde::Serialize;

use super::json_line::json_line;
use crate::driver::Outcome;
use crate::report::{Code, Diagnostic, Severity};
use crate::store::Published;

#[derive(Serialize)]
struct Line<'a> {
    source: Option<Cow<'a, str>>,
    pack: Option<Cow<'a, str>>,
    id: Option<String>,
    signer: Option<String>,
    written: bool,
    bytes: Option<usize>,
    bodies: usize,
    joints: usize,
    markers: usize,
    prefabs: usize,
    triangles: usize,
    shapes: Shapes,
    seconds: f64,
    diagnostics: Vec<Finding<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a Differences>,
}

#[derive(Serialize)]
struct Shapes {
    cooked: usize,
    reused: usize,
    fetched: usize,
    uploaded: usize,
}

#[derive(Serialize)]
pub(super) struct Finding<'a> {
    severity: Severity,
    code: Code,
    file: Option<Cow<'a, str>>,
    line: Option<u32>,
    column: Option<u32>,
    node: Option<&'a str>,
    message: &'a str,
    help: &'a str,
}

pub(super) fn finding(
    Diagnostic { severity, code, file, position, node, message, help, is_transient: _ }: &Diagnostic,
) -> Finding<'_> {
    let (file, (line, column)) = (file.as_deref().map(Path::to_string_lossy), position.unzip());
    Finding { severity: *severity, code: *code, file, line, column, node: node.as_deref(), message, help }
}

/// Prints the line for one attempt at one input.
pub(super) fn print(Outcome { report, pack, duration }: &Outcome, changes: Option<&Differences>) -> io::Result<()> {
    let published = pack.as_ref().filter(|pack| pack.published.is_some());
    let line = Line {
        source: report.source.as_deref().map(Path::to_string_lossy),
        pack: published.map(|pack| pack.path.to_string_lossy()),
        id: pack.as_ref().map(|pack| pack.id.to_string()),
        signer: published.map(|pack| pack.signer.to_string()),
        written: published.is_some_and(|pack| pack.published == Some(Published::Written)),
        bytes: pack.as_ref().map(|pack| pack.size),
        bodies: report.bodies,
        joints: report.joints,
        markers: report.markers,
        prefabs: report.prefabs,
        triangles: report.triangles,
        shapes: Shapes {
            cooked: report.cooked,
            reused: report.reused,
            fetched: report.fetched,
            uploaded: report.uploaded,
        },
        seconds: duration.as_micros() as f64 / 1e6,
        diagnostics: report.diagnostics.iter().map(finding).collect(),
        changes,
    };
    json_line(&mut io::stdout().lock(), &line)
}
