//! The `explain` command.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::import_options::ImportArguments;
use super::json_line::json_line;
use super::{Failure, json, terminal};
use crate::driver::Cooker;
use crate::import::{Claim, Explanation};
use crate::report::{Code, Diagnostic, Printable, Severity};

const EXAMPLES: &str = "\
Examples:
  hullpack explain level.glb Props/Crate
  hullpack explain level.glb Crate --json     A name will do, if only one node has it";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Explain {
    /// A .gltf, .glb or .shapes.json file
    input: PathBuf,
    /// The path, the name or the collision_id of a node; in a .shapes.json file, the name of a body
    node: String,
    #[command(flatten)]
    import: ImportArguments,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    explanation: Option<&'a Explanation>,
    diagnostics: Vec<json::Finding<'a>>,
}

impl Explain {
    pub(super) fn run(self) -> Result<(), Failure> {
        let cooker = self.import.apply(Cooker::keyless());
        let (explanation, report) = cooker.explain(&self.input, &self.node);
        // A broken configuration changes the answer, and a node may be missing because it or one above it was left out.
        let is_relevant = |found: &&Diagnostic| match (&explanation, &found.node) {
            (_, None) => found.severity == Severity::Error,
            (Some(Explanation { node, body, .. }), Some(at)) => at == node || Some(at) == body.as_ref(),
            (None, Some(at)) => self.node.starts_with(at) || at.ends_with(&self.node),
        };
        let relevant: Vec<_> = report.diagnostics.iter().filter(is_relevant).collect();

        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            let diagnostics = relevant.iter().copied().map(json::finding).collect();
            json_line(&mut out, &Line { explanation: explanation.as_ref(), diagnostics })?;
        } else {
            explanation.iter().try_for_each(|explanation| print(&mut out, explanation))?;
        }
        out.flush()?;
        relevant.iter().copied().filter(|_| !self.json).for_each(terminal::diagnostic);
        let is_unsure = relevant.iter().any(|found| found.code == Code::InvalidConfig);
        if explanation.is_some() && !is_unsure { Ok(()) } else { Err(Failure::Reported) }
    }
}

fn print(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let Explanation { node, outcome, body, prefab, settings, allowed, denied, .. } = explanation;
    let body = body.as_ref().map(|body| format!(" `{body}`")).unwrap_or_default();
    let prefab = prefab.as_ref().map(|prefab| format!(", in the prefab `{prefab}`")).unwrap_or_default();
    writeln!(out, "{}", Printable(format_args!("`{node}` {outcome}{body}{prefab}.")))?;

    let mut rows = Vec::new();
    for decision in settings {
        let faces = decision.faces.as_ref().map(|faces| format!(" of `{faces}` faces")).unwrap_or_default();
        rows.push([format!("{}{faces}", decision.key), shown(&decision.claim), decision.claim.origin.clone()]);
        let overruled = |claim: &Claim| [String::new(), format!("not {}", shown(claim)), claim.origin.clone()];
        rows.extend(decision.overruled.iter().map(overruled));
    }
    for (key, codes) in [("allow", allowed), ("deny", denied)].into_iter().filter(|(_, codes)| !codes.is_empty()) {
        let codes = Vec::from_iter(codes.iter().map(|code| code.name())).join(", ");
        rows.push([key.to_owned(), codes, "rules and custom properties".to_owned()]);
    }
    if rows.is_empty() { Ok(()) } else { terminal::table(out, ["setting", "value", "from"], rows) }
}

fn shown(claim: &Claim) -> String {
    match &claim.value {
        Value::String(text) => text.clone(),
        Value::Null => "none".to_owned(),
        other => other.to_string(),
    }
}
