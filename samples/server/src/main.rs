//! A dedicated game server that runs on collision packs alone.

mod bots;
mod client;
mod engine;
mod game;
mod level;
mod protocol;
mod serve;
mod session;
mod simulate;
mod soak;
mod spawn;
mod tick;
mod traffic;
mod wander;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use serde::Serialize;

/// A dedicated game server that runs on collision packs alone. Each command prints JSON Lines.
#[derive(Parser)]
#[command(name = "hullpack-server", version)]
enum Command {
    /// Serves a level over UDP, at 60 ticks a second
    Serve(serve::Options),
    /// Connects clients that walk and shoot
    Bots(bots::Options),
    /// Lets characters and vehicles wander with no network and no pacing, and counts those that pass through a surface
    Soak(soak::Options),
    /// Lets the rigid bodies fall for a number of ticks, and prints where each has got to
    Simulate(simulate::Options),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Serve(options) => serve::run(&options),
        Command::Bots(options) => bots::run(&options),
        Command::Soak(options) => soak::run(&options),
        Command::Simulate(options) => simulate::run(&options),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

/// Prints one line. A server does not stop because nobody reads its log any more.
fn report(line: &impl Serialize) {
    let line = serde_json::to_string(line).expect("a report has only names as keys");
    let _ = writeln!(io::stdout(), "{line}");
}
