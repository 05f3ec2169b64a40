//! The commands that read packs.

use super::Failure;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self) -> Result<(), Failure> {
        match self {}
    }
}
