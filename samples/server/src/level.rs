//! The arguments that every command starts with.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use hullpack::glam::DVec3;
use hullpack::{Pack, PackWatcher, PublicKey, Trust};

#[derive(clap::Args)]
pub(crate) struct Level {
    /// The cooked level
    pub(crate) pack: PathBuf,
    /// A public key that may have signed it; repeat it for several
    #[arg(long, required = true, value_name = "FILE.pub")]
    trust: Vec<PathBuf>,
}

impl Level {
    fn trust(&self) -> Result<Trust> {
        let parse = |path| -> Result<PublicKey> { Ok(fs::read_to_string(path)?.parse()?) };
        let keys = self.trust.iter().map(|path| parse(path).with_context(|| path.display().to_string()));
        Ok(Trust::keys(keys.collect::<Result<Vec<_>>>()?))
    }

    /// Maps the pack, and checks all of it but the payloads, which only their engine reads.
    pub(crate) fn open(&self) -> Result<Pack> {
        let pack = Pack::open(&self.pack, &self.trust()?)?;
        pack.acquire_all()?;
        Ok(pack)
    }

    /// As [`open`](Self::open), and follows the file from then on.
    pub(crate) fn watch(&self) -> Result<(Pack, PackWatcher)> {
        Ok(PackWatcher::open(&self.pack, &self.trust()?)?)
    }
}

/// The whole kilometre nearest the middle of a level, so that `f32` is fine enough however far out the level lies.
pub(crate) fn origin_for(pack: &Pack) -> Result<DVec3> {
    let placements = pack.placements()?;
    let sum: DVec3 = placements.iter().map(|placement| placement.transform.translation).sum();
    Ok((sum / placements.len().max(1) as f64 / 1000.0).round() * 1000.0)
}
