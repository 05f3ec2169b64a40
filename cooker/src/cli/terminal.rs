//! Text for people.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::driver::Outcome;
use crate::report::{Diagnostic, Printable, Progress, Severity};
use crate::store::Published;

/// A longer cell pushes the rest of its row aside, rather than widening every row.
const WIDEST_COLUMN: usize = 48;
/// A cook that is shorter than this shows no progress bar.
const LONG_COOK: Duration = Duration::from_millis(400);

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub(super) fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

fn style(severity: Severity) -> Style {
    if !io::stderr().is_terminal() || std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        return Style::new();
    }
    let color = match severity {
        Severity::Note => AnsiColor::Cyan,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Error => AnsiColor::Red,
    };
    color.on_default().bold()
}

pub(super) fn error(reason: &str) {
    let style = style(Severity::Error);
    say(format_args!("{style}error{style:#}: {}", Printable(reason)));
}

pub(super) fn diagnostic(diagnostic: &Diagnostic) {
    let (style, text) = (style(diagnostic.severity), diagnostic.to_string());
    let (label, rest) = text.split_once(':').unwrap_or_default();
    say(format_args!("{style}{label}{style:#}:{rest}"));
}

/// `1 body`, `1,200 bodies`.
pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(count as u64), if count == 1 { one } else { many })
}

/// Shows the warnings of one input, and then its errors.
pub(super) fn faults(all: &[Diagnostic]) {
    for severity in [Severity::Warning, Severity::Error] {
        all.iter().filter(|found| found.severity == severity).for_each(diagnostic);
    }
}

/// Writes a blank line, and rows in columns under a heading.
pub(super) fn table<const N: usize>(
    out: &mut impl Write,
    heading: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut lines = vec![heading.map(str::to_uppercase)];
    lines.extend(rows.into_iter().map(|row| row.map(|cell| Printable(cell).to_string())));
    let widths: [usize; N] = std::array::from_fn(|column| {
        lines.iter().map(|line| line[column].chars().count()).fold(0, usize::max).min(WIDEST_COLUMN)
    });
    writeln!(out)?;
    lines.iter().try_for_each(|line| {
        let text: String = line.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        writeln!(out, "{}", text.trim_end())
    })
}

/// The closing summary of one input: a result on standard output, or a refusal on standard error.
pub(super) fn summary(Outcome { report, pack, duration }: &Outcome) -> io::Result<()> {
    let source = Printable(report.source.as_deref().unwrap_or("".as_ref()).display());
    let Some(pack) = pack else {
        let errors = counted(report.with_severity(Severity::Error).count(), "error", "errors");
        say(format_args!("{source}: {errors}; no pack was written"));
        return Ok(());
    };
    let mut out = io::stdout().lock();
    match pack.published {
        None => write!(out, "{source} is fit to cook"),
        Some(Published::Written) => write!(out, "{source} -> {}", Printable(pack.path.display())),
        Some(Published::Unchanged) => write!(out, "{source} -> {} (unchanged)", Printable(pack.path.display())),
    }?;
    match report.with_severity(Severity::Warning).count() {
        0 => writeln!(out),
        warnings => writeln!(out, ", with {}", counted(warnings, "warning", "warnings")),
    }?;
    // The pieces of a decomposition are cooked as one, and so are shapes that differ only in their names or materials.
    let others = match report.shapes.saturating_sub(report.cooked + report.reused) {
        0 => String::new(),
        others => format!(", {}", counted(others, "piece or repeat", "pieces or repeats")),
    };
    let shapes = format!(
        "{} ({} cooked, {} reused{others})",
        counted(report.shapes, "shape", "shapes"),
        report.cooked,
        report.reused
    );
    let contents = [
        Some(shapes),
        (report.fetched > 0).then(|| format!("{} fetched", report.fetched)),
        (report.uploaded > 0).then(|| format!("{} uploaded", report.uploaded)),
        Some(counted(report.bodies, "body", "bodies")),
        (report.joints > 0).then(|| counted(report.joints, "joint", "joints")),
        (report.markers > 0).then(|| counted(report.markers, "marker", "markers")),
        (report.prefabs > 0).then(|| counted(report.prefabs, "prefab", "prefabs")),
        Some(counted(report.triangles, "triangle", "triangles")),
        Some(format!("{}, {:.2} s", HumanBytes(pack.size as u64), duration.as_secs_f64())),
    ];
    writeln!(out, "  {}", Vec::from_iter(contents.into_iter().flatten()).join(", "))?;
    writeln!(out, "  id      {}", pack.id)?;
    if pack.published.is_some() { writeln!(out, "  signer  {}", pack.signer) } else { Ok(()) }
}

/// A progress bar that appears once a cook has proved long, if standard error is a terminal.
#[derive(Clone)]
pub(super) struct Bar(ProgressBar);

impl Bar {
    pub(super) fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed}");
        Self(
            ProgressBar::with_draw_target(Some(1), ProgressDrawTarget::hidden())
                .with_style(style.expect("a valid template")),
        )
    }

    pub(super) fn advance(&self, progress: Progress) {
        match progress {
            Progress::Found(work) => self.0.inc_length(work),
            Progress::Done(work) => self.0.inc(work),
        }
    }

    /// Shows an estimate, and never goes back if that was too hopeful.
    pub(super) fn show_share(&self, share: f32) {
        const STEPS: u16 = 1000;
        self.0.set_length(STEPS.into());
        self.0.set_position(self.0.position().max((share * f32::from(STEPS)) as u64));
    }

    /// Shows the bar while `work` runs.
    pub(super) fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        if !io::stderr().is_terminal() {
            return work();
        }
        let (working, done) = std::sync::mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                if done.recv_timeout(LONG_COOK) == Err(std::sync::mpsc::RecvTimeoutError::Timeout) {
                    self.0.set_draw_target(ProgressDrawTarget::stderr());
                    self.0.enable_steady_tick(Duration::from_millis(100));
                    let _ = done.recv();
                    self.0.finish_and_clear();
                }
            });
            let _working = working;
            work()
        })
    }
}
