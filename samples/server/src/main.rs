//! A dedicated game server that runs on collision packs alone.

mod level;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use serde_json::{Value, json};

/// A dedicated game server that runs on collision packs alone.
#[derive(Parser)]
#[command(name = "hullpack-server", version)]
enum Command {
    /// Loads a level
    Serve(level::Level),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(level) => level.open().and_then(|pack| report(&json!({"pack": pack.id().to_string()}))),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

/// Prints one line of JSON. A server does not stop because nobody reads its log any more.
fn report(line: &Value) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
