//! The arguments that every command starts with.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use hullpack::{Pack, PublicKey, Trust};

#[derive(clap::Args)]
pub(crate) struct Level {
    /// The cooked level
    pub(crate) pack: PathBuf,
    /// A public key that may have signed it; repeat it for several
    #[arg(long, required = true, value_name = "FILE.pub")]
    trust: Vec<PathBuf>,
}

impl Level {
    pub(crate) fn trust(&self) -> Result<Trust> {
        let parse = |path| -> Result<PublicKey> { Ok(fs::read_to_string(path)?.parse()?) };
        let keys = self.trust.iter().map(|path| parse(path).with_context(|| path.display().to_string()));
        Ok(Trust::keys(keys.collect::<Result<Vec<_>>>()?))
    }

    /// Maps the pack, and checks all of it.
    pub(crate) fn open(&self) -> Result<Pack> {
        let pack = Pack::open(&self.pack, &self.trust()?)?;
        pack.verify()?;
        Ok(pack)
    }
}
