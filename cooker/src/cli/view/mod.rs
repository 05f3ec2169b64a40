//! The `view` command: a page that shows a level's collision as it is edited.
//!
//! A thread [follows](feed) the input, and leaves each new [`Level`](level::Level) where the [server] finds it. The page asks for
//! its [drawing], and then for the [surfaces] that it does not have. Whatever needs the runtime is a [probe].

mod bundle;
mod deviation;
mod drawing;
mod feed;
mod level;
mod probe;
mod server;
mod surfaces;

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use self::feed::Feed;
use self::server::Viewer;
use super::import_options::ImportArguments;
use super::player::Player;
use super::polling::Polling;
use super::signers::Signers;
use super::{Failure, cache, terminal};
use crate::driver::Cooker;
use crate::store::is_source;

const EXAMPLES: &str = "\
Examples:
  hullpack view level.glb                          Cooks in memory, and again on every save
  hullpack view packs/level.hpk --port 8080 --no-open
  hullpack view level.glb --radius 0.4 --height 1.8";

/// Why the page gets no answer, in words for its user.
type Refusal = Box<dyn std::error::Error + Send + Sync>;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub(super) struct View {
    /// A .gltf, .glb or .shapes.json file, or a pack
    #[arg(value_name = "INPUT_OR_PACK")]
    input: PathBuf,
    /// The port to listen on, at 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    polling: Polling,
    #[command(flatten)]
    import: ImportArguments,
    #[command(flatten)]
    signers: Signers,
    #[command(flatten)]
    player: Player,
    #[command(flatten)]
    cache: cache::Options,
}

impl View {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (walker, scout, port) = (self.player.as_in_game()?, self.player.as_scout()?, self.port.unwrap_or(0));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            Failure::Refused(format!("cannot listen on port {port}: {error}; give another --port, or none"))
        })?;
        let viewer = Viewer::new(self.feed()?, walker, scout);
        let cannot_serve = |error| Failure::Refused(format!("cannot serve the page: {error}"));
        let url = format!("http://{}/", listener.local_addr().map_err(cannot_serve)?);
        writeln!(io::stdout(), "{url}")?;
        terminal::say("watching for changes; Ctrl-C stops");
        if !self.no_open && open::that_detached(&url).is_err() {
            terminal::say("no browser could be started; open that address in one");
        }
        server::serve(listener, viewer).map_err(cannot_serve)
    }

    fn feed(&self) -> Result<Feed, Failure> {
        if self.input.metadata().map_err(|error| Failure::in_file(&self.input, error))?.is_dir() {
            return Err(Failure::Usage("the viewer shows one level; name a file in that folder".into()));
        }
        if !is_source(&self.input) {
            if self.import.are_given() || self.cache.are_given() {
                return Err(Failure::Usage("a pack is cooked already; view its source to cook it otherwise".into()));
            }
            if self.polling.is_given() {
                return Err(Failure::Usage("--poll is for sources; a pack is always polled".into()));
            }
            return Feed::of_pack(&self.input, &self.signers.trust()?);
        }
        if self.signers.are_named() {
            return Err(Failure::Usage("--trust is for packs, and a source has no signer".into()));
        }
        Ok(Feed::of_source(&self.input, self.cache.apply(self.import.apply(Cooker::keyless()))?, self.polling))
    }
}
