//! The `hullpack` command: the only code that prints. It is public for the binary alone, and is no part of the API.

mod cache;
mod changes;
mod cook;
mod depfile;
mod explain;
mod failure;
mod import_options;
mod json;
mod json_line;
mod keys;
mod player;
mod polling;
mod read;
mod signers;
mod summary;
mod terminal;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::failure::Failure;

const EXAMPLES: &str = "\
Examples:
  hullpack cook level.glb                  Writes level.hpk, signed with your development key
  hullpack watch levels -o packs           Cooks a folder, and again on every save
  hullpack view level.glb                  Shows its collision in a browser, as you edit
  hullpack keygen studio.key               Makes a key for the packs that you ship
  hullpack verify level.hpk --trust studio.key.pub

Exit status: 0 done, 1 input refused or check failed, 2 wrong usage.";

/// Cooks glTF levels into signed, zero-copy collision packs.
#[derive(Parser)]
#[command(name = "hullpack", version, after_help = EXAMPLES, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Cook levels into signed packs
    #[command(after_help = cook::COOK_EXAMPLES)]
    Cook(cook::Arguments),
    /// Report all that a cook would, and write no pack
    #[command(after_help = cook::CHECK_EXAMPLES)]
    Check(cook::Arguments),
    /// Cook, and again on every change
    #[command(after_help = cook::WATCH_EXAMPLES)]
    Watch(cook::WatchArguments),
    /// Show the collision in a browser, and again on every change
    View(view::View),
    /// Say why a node collides as it does
    Explain(explain::Explain),
    /// Make a signing key
    Keygen(keys::Keygen),
    /// Sign a pack with another key, without cooking; its id stays
    Sign(keys::Sign),
    #[command(flatten)]
    Read(read::Command),
    /// Show the size of the cook cache, or clear it
    Cache(cache::Arguments),
    /// Print the JSON Schema of .shapes.json files
    #[command(after_help = "Example:\n  hullpack schema > shapes.schema.json")]
    Schema,
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  hullpack completions bash > ~/.local/share/bash-completion/completions/hullpack"
    )]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the man page, or write one for each command
    #[command(after_help = "Examples:\n  hullpack man | man -l -\n  hullpack man -o ~/.local/share/man/man1")]
    Man {
        /// The folder to write the pages to
        #[arg(short, long, value_name = "FOLDER")]
        output: Option<std::path::PathBuf>,
    },
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    Cli::parse().command.run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

impl Command {
    fn run(self) -> Result<(), Failure> {
        match self {
            Self::Cook(arguments) => arguments.cook(),
            Self::Check(arguments) => arguments.check(),
            Self::Watch(arguments) => arguments.watch(),
            Self::View(view) => view.run(),
            Self::Explain(explain) => explain.run(),
            Self::Keygen(keygen) => keygen.run(),
            Self::Sign(sign) => sign.run(),
            Self::Read(command) => command.run(),
            Self::Cache(arguments) => arguments.run(),
            Self::Schema => Ok(io::stdout().write_all(crate::import::shapes_json_schema().as_bytes())?),
            Self::Completions { shell } => {
                // The generator panics if it cannot write, as into a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "hullpack", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
            Self::Man { output: None } => Ok(clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?),
            Self::Man { output: Some(folder) } => std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                .map_err(|error| Failure::in_file(&folder, error)),
        }
    }
}
