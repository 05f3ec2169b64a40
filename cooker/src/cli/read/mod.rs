//! The commands that read packs. They use the runtime as a game would, through its public API.

mod diff;
mod export;
mod inspect;
mod leaks;
pub(super) mod level;
mod numbers;
pub(super) mod palette;
mod query;
mod render;
mod source;
mod verify;

pub(super) use self::diff::print as print_differences;
use super::Failure;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Check every byte of a pack, and who signed it
    Verify(verify::Verify),
    /// Show what a pack holds
    Inspect(inspect::Inspect),
    /// Answer rays, sweeps, overlaps and distances, as JSON Lines
    Query(query::Query),
    /// Show what was added, removed, moved and changed between two packs
    Diff(diff::Diff),
    /// Write the cooked collision as a .glb, to lay over the level
    Export(export::Export),
    /// Draw the cooked collision as a PNG
    Render(render::Render),
    /// Find where players can fall out of a level
    Leaks(leaks::Leaks),
}

impl Command {
    pub(super) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Verify(verify) => verify.run(),
            Self::Inspect(inspect) => inspect.run(),
            Self::Query(query) => query.run(),
            Self::Diff(diff) => diff.run(),
            Self::Export(export) => export.run(),
            Self::Render(render) => render.run(),
            Self::Leaks(leaks) => leaks.run(),
        }
    }
}

/// Reads an argument such as `1.5,0,-2`.
fn parse_numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = text.split(',').map(|number| number.trim().parse().ok().filter(|x: &f64| x.abs() <= level::REACH));
    let numbers = numbers.collect::<Option<Vec<_>>>().and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| match N {
        1 => format!("expected a number within {:e} of zero", level::REACH),
        _ => format!("expected {N} numbers within {:e} of zero, with commas between them", level::REACH),
    })
}
