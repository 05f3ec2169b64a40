//! Opening the packs that a command names.

use std::path::{Path, PathBuf};

use hullpack::Pack;

use crate::cli::Failure;
use crate::cli::signers::Signers;
use crate::store::publish;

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

    /// Writes a file that was made from the pack, whole or not at all, and never over the pack itself.
    pub(super) fn write_result(&self, path: &Path, pieces: &[&[u8]]) -> Result<(), Failure> {
        if path.canonicalize().is_ok_and(|path| self.pack.canonicalize().is_ok_and(|pack| pack == path)) {
            return Err(Failure::Usage("-o names the pack itself; choose another file".to_owned()));
        }
        publish(path, pieces)?;
        Ok(())
    }
}
