//! What a cook found and did.

mod diagnostic;
mod gate;
mod progress;

use std::fmt;
use std::path::{Path, PathBuf};

#[cfg(feature = "cli")]
pub(crate) use self::diagnostic::Printable;
pub(crate) use self::diagnostic::some_of;
pub use self::diagnostic::{Code, Diagnostic, Severity};
pub(crate) use self::gate::Gate;
pub use self::progress::Progress;

/// What one cook found and did, whether or not it gave a pack.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The input, if it was a file.
    pub source: Option<PathBuf>,
    /// Every finding.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was read, or looked for and not found. The same files give the same pack.
    pub dependencies: Vec<PathBuf>,
    /// How many bodies the level has, without those of its prefabs.
    pub bodies: usize,
    /// How many named shapes it has, including those that the cooker derived.
    pub shapes: usize,
    /// The triangles of its meshes and height fields, counting a repeated shape once and a simplified one as it is kept.
    pub triangles: usize,
    /// How many distinct shapes were cooked.
    pub cooked: usize,
    /// How many distinct shapes were taken from a cache.
    pub reused: usize,
    /// How many markers the level has.
    pub markers: usize,
    /// How many joints the level has.
    pub joints: usize,
    /// How many prefabs there are.
    pub prefabs: usize,
    /// How many of the reused shapes came from the shared cache.
    pub fetched: usize,
    /// How many of the cooked shapes went to the shared cache.
    pub uploaded: usize,
}

impl Report {
    /// Of an input that has not been read.
    pub(crate) fn of(source: &Path) -> Self {
        Self { source: Some(source.to_owned()), ..Self::default() }
    }

    /// The diagnostics of one severity.
    pub fn with_severity(&self, severity: Severity) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(move |diagnostic| diagnostic.severity == severity)
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.with_severity(Severity::Error).next().is_some()
    }

    /// Adds the error that ends the cook.
    pub(crate) fn fail(mut self, error: Diagnostic) -> CookError {
        self.diagnostics.push(error);
        CookError::new(self)
    }
}

/// A cook that gave no pack. It prints as its errors.
#[derive(Clone)]
pub struct CookError(Box<Report>);

impl CookError {
    pub(crate) fn new(report: Report) -> Self {
        Self(Box::new(report))
    }

    /// All that was found, of which at least one diagnostic is an error.
    pub fn report(&self) -> &Report {
        &self.0
    }
}

impl fmt::Display for CookError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors: Vec<_> = self.0.with_severity(Severity::Error).map(Diagnostic::to_string).collect();
        f.write_str(&errors.join("\n"))
    }
}

/// As readable as `Display`, since this is what `unwrap` and a failing `main` show.
impl fmt::Debug for CookError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for CookError {}
