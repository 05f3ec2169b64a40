//! The server's loop: take a new pack, hear the clients, play a tick, answer.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};

use anyhow::{Context, Result};
use hullpack::{CharacterId, Digest, Pack, PackError};
use serde_json::json;

use crate::game::Game;
use crate::level::Level;
use crate::protocol::{self, Answer, Input, Request};
use crate::report;
use crate::tick::{self, TICKS_A_SECOND};

const MOST_CLIENTS: usize = 256;
/// In ticks. A client that has been silent this long has left.
const TIMEOUT: u64 = 5 * TICKS_A_SECOND;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    level: Level,
    /// Where to listen; port 0 takes any free one
    #[arg(long, default_value = "127.0.0.1:7777", value_name = "ADDRESS")]
    listen: SocketAddr,
    /// Follow the pack's file, and load each new version that is trusted
    #[arg(long)]
    reload: bool,
    /// Stop after so many ticks
    #[arg(long)]
    ticks: Option<u64>,
}

struct Client {
    player: CharacterId,
    /// The level that it has.
    pack: Digest,
    input: Input,
    last_heard: u64,
}

struct Server {
    socket: UdpSocket,
    game: Game,
    clients: BTreeMap<SocketAddr, Client>,
    bad_datagrams: u64,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (pack, mut watcher) = match options.reload {
        true => options.level.watch().map(|(pack, watcher)| (pack, Some(watcher)))?,
        false => (options.level.open()?, None),
    };
    let socket = UdpSocket::bind(options.listen).with_context(|| format!("cannot listen on {}", options.listen))?;
    socket.set_nonblocking(true)?;
    let mut server = Server { socket, game: Game::new(pack)?, clients: BTreeMap::new(), bad_datagrams: 0 };
    let (address, pack) = (server.socket.local_addr()?, server.game.pack().to_string());
    report(&json!({"event": "listening", "address": address, "pack": pack}));

    let mut reported = 0;
    for tick in tick::paced(options.ticks.unwrap_or(u64::MAX)) {
        if let Some(news) = watcher.as_mut().and_then(|watcher| watcher.poll()) {
            server.reload(news);
        }
        for (sender, request) in protocol::arrivals(&server.socket) {
            server.hear(sender, request, tick)?;
        }
        server.play(tick)?;
        // At most once a second, so that a flood of datagrams is not one of lines.
        if tick % TICKS_A_SECOND == 0 && reported != server.bad_datagrams {
            reported = server.bad_datagrams;
            report(&json!({"event": "bad_datagrams", "total": reported}));
        }
    }
    Ok(())
}

impl Server {
    fn reload(&mut self, news: Result<Pack, PackError>) {
        report(&match news.map_err(Into::into).and_then(|pack| self.game.reload(&pack)) {
            Ok(done) => json!({
                "event": "reloaded",
                "pack": self.game.pack().to_string(),
                "changed": done.commits.len(),
                "added": done.spawned.len(),
                "removed": done.removed.len(),
            }),
            Err(error) => json!({"event": "reload_refused", "error": error.to_string()}),
        });
    }

    fn hear(&mut self, sender: SocketAddr, request: Option<Request>, tick: u64) -> Result<()> {
        match request {
            Some(Request::Leave) => self.dismiss(sender)?,
            Some(Request::Play { pack, input }) if let Ok(pack) = pack.parse() => {
                let player = self.clients.get(&sender).map(|client| client.player);
                match player.map_or_else(|| self.admit(sender, pack), Ok) {
                    Ok(player) => _ = self.clients.insert(sender, Client { player, pack, input, last_heard: tick }),
                    Err(refusal) => protocol::send(&self.socket, sender, &refusal),
                }
            }
            _ => self.bad_datagrams += 1,
        }
        Ok(())
    }

    fn admit(&mut self, address: SocketAddr, pack: Digest) -> Result<CharacterId, Box<Answer>> {
        if pack != self.game.pack() {
            return Err(Answer::WrongPack { yours: pack.to_string(), ours: self.game.pack().to_string() }.into());
        }
        let has_room = self.clients.len() < MOST_CLIENTS;
        let player = has_room.then(|| self.game.join().ok()).flatten().ok_or(Answer::Full)?;
        report(&json!({"event": "joined", "address": address, "player": player.0}));
        Ok(player)
    }

    fn dismiss(&mut self, address: SocketAddr) -> Result<()> {
        let Some(client) = self.clients.remove(&address) else { return Ok(()) };
        report(&json!({"event": "left", "address": address, "player": client.player.0}));
        self.game.leave(client.player)
    }

    fn play(&mut self, tick: u64) -> Result<()> {
        let silent = self.clients.iter().filter(|(_, client)| tick - client.last_heard > TIMEOUT);
        Vec::from_iter(silent.map(|(&address, _)| address)).into_iter().try_for_each(|gone| self.dismiss(gone))?;
        self.game.step();
        for (&address, client) in &mut self.clients {
            let answer = match client.pack == self.game.pack() {
                true => self.game.play(client.player, &client.input, tick)?,
                false => Answer::Wait { pack: self.game.pack().to_string() },
            };
            // Over a lost datagram a player keeps walking, but does not jump or shoot again.
            client.input = Input { walk: client.input.walk, ..Input::default() };
            if client.last_heard == tick {
                protocol::send(&self.socket, address, &answer);
            }
        }
        Ok(())
    }
}
