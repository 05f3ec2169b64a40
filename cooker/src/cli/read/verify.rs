//! The `verify` command.

use std::io::{self, Write};

use hullpack::{Digest, Pack};

use super::source::Source;
use crate::cli::{Failure, terminal};
use crate::report::Printable;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Example:\n  hullpack verify level.hpk --trust studio.key.pub")]
pub(in crate::cli) struct Verify {
    #[command(flatten)]
    source: Source,
    /// Refuse any pack but the one with this id
    #[arg(long, value_name = "HEX")]
    id: Option<Digest>,
}

impl Verify {
    pub(super) fn run(self) -> Result<(), Failure> {
        let Source { pack: path, signers } = &self.source;
        let trust = self.id.into_iter().fold(signers.trust()?, hullpack::Trust::expecting_id);
        let pack = Pack::open_copy(path, &trust)?;
        pack.verify()?;

        let verdict = if signers.are_named() { "intact, and signed by a trusted key" } else { "intact" };
        let (path, id, signer) = (Printable(path.display()), pack.id(), pack.signer());
        writeln!(io::stdout(), "{path} is {verdict}\n  id      {id}\n  signer  {signer}")?;
        if !signers.are_named() && self.id.is_none() {
            terminal::say("note: anyone can sign a pack; give --trust FILE.pub to check who signed this one");
        }
        Ok(())
    }
}
