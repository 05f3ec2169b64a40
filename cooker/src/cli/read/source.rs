//! Opening the packs that a command names.

use std::path::{Path, PathBuf};

use hullpack::{Pack, PackError, Trust};

use crate::cli::Failure;
use crate::cli::keys::read_public_key;
use crate::publish::publish;

/// A pack, and who may have signed it.
#[derive(clap::Args)]
pub(super) struct Source {
    /// The pack to read
    pub(super) pack: PathBuf,
    #[command(flatten)]
    pub(super) signers: Signers,
}

#[derive(clap::Args)]
pub(super) struct Signers {
    /// Refuse a pack unless one of these public keys signed it
    #[arg(long, value_name = "FILE.pub")]
    trust: Vec<PathBuf>,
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

impl Signers {
    pub(super) fn are_named(&self) -> bool {
        !self.trust.is_empty()
    }

    pub(super) fn trust(&self) -> Result<Trust, Failure> {
        let keys: Vec<_> = self.trust.iter().map(|file| read_public_key(file)).collect::<Result<_, _>>()?;
        Ok(if self.are_named() { Trust::keys(keys) } else { Trust::any_signer() })
    }

    /// Reads a copy, since a command can run for long and cannot know that nobody will overwrite the file meanwhile.
    pub(super) fn open(&self, pack: &Path) -> Result<Pack, Failure> {
        Ok(Pack::open_copy(pack, &self.trust()?)?)
    }
}

impl From<PackError> for Failure {
    fn from(error: PackError) -> Self {
        Self::Refused(error.to_string())
    }
}
