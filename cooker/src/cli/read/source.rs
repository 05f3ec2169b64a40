//! Opening the packs that a command names.

use std::path::{Path, PathBuf};

use hullpack::Pack;

use crate::cli::Failure;
use crate::cli::signers::Signers;
use crate::store::{FileKind, Output};

/// A pack, and who may have signed it.
#[derive(clap::Args)]
pub(super) struct Source {
    /// The pack to read
    pub(super) pack: PathBuf,
    #[command(flatten)]
    pub(super) signers: Signers,
}

impl Source {
    pub(super) fn open(&self) -> Result<Pack, Failure> {
        self.signers.open(&self.pack)
    }

    /// Refuses an output that would destroy a file. Commands ask before their slow work.
    pub(super) fn check_output(&self, path: &Path, kind: FileKind) -> Result<(), Failure> {
        let output = Output::new(path, kind);
        if output.check_against([&self.pack]).is_err() {
            return Err(Failure::Usage("-o names the pack itself; choose another file".to_owned()));
        }
        Ok(output.check()?)
    }
}
