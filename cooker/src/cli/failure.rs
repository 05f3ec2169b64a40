//! How a command ends badly.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use hullpack::PackError;

use super::terminal;
use crate::report::Diagnostic;

/// Why a command did not succeed.
#[derive(Debug)]
pub(super) enum Failure {
    /// The arguments do not go together.
    Usage(String),
    /// An input was refused or a check failed, for this reason.
    Refused(String),
    /// The same, as a diagnostic.
    Diagnosed(Box<Diagnostic>),
    /// The same, and the reasons have been printed.
    Reported,
    /// Standard output cannot be written. This is what `?` makes of an I/O error; use [`Failure::in_file`] for files.
    Output(io::Error),
}

impl Failure {
    /// Blames a file.
    pub(super) fn in_file(file: &Path, reason: impl Display) -> Self {
        Self::Refused(format!("{}: {reason}", file.display()))
    }

    /// Prints the reason, and gives the exit status.
    pub(super) fn report(self) -> ExitCode {
        match self {
            Self::Usage(reason) => {
                terminal::error(&reason);
                return ExitCode::from(2);
            }
            // The reader has all that it wanted, as with `| head`.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::Output(error) => terminal::error(&format!("cannot write the output: {error}")),
            Self::Refused(reason) => terminal::error(&reason),
            Self::Diagnosed(diagnostic) => terminal::diagnostic(&diagnostic),
            Self::Reported => {}
        }
        ExitCode::FAILURE
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Diagnosed(Box::new(diagnostic))
    }
}

impl From<PackError> for Failure {
    fn from(error: PackError) -> Self {
        Self::Refused(error.to_string())
    }
}
