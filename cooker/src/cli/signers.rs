//! The `--trust` option.

use std::fs;
use std::path::{Path, PathBuf};

use hullpack::{Pack, PublicKey, Trust};

use super::Failure;

#[derive(clap::Args)]
pub(super) struct Signers {
    /// Refuse a pack unless one of these public keys signed it
    #[arg(long, value_name = "FILE.pub")]
    trust: Vec<PathBuf>,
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

fn read_public_key(file: &Path) -> Result<PublicKey, Failure> {
    let bytes = fs::read(file).map_err(|error| Failure::in_file(file, error))?;
    String::from_utf8_lossy(&bytes).parse().map_err(|error| Failure::in_file(file, error))
}
