//! The server's loop: take a new pack, hear the clients, play a tick, answer.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::rc::Rc;

use anyhow::{Context, Result};
use hullpack::{CharacterId, Digest, Pack, PackError};
use serde_json::json;

use crate::engine::Engine;
use crate::game::{Game, bricks};
use crate::level::Level;
use crate::protocol::{self, Answer, Arrival, Input, Progress, Request, ShotHit};
use crate::report;
use crate::session::Session;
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
    /// The physics engine that moves the rigid bodies
    #[arg(long, value_enum, default_value_t = Engine::Rapier)]
    backend: Engine,
    /// Stop after so many ticks
    #[arg(long)]
    ticks: Option<u64>,
}

struct Client {
    player: CharacterId,
    /// The level that it has.
    pack: Digest,
    kind: Kind,
    last_heard: u64,
}

enum Kind {
    /// It is told where things are. Its newest input is played on every tick.
    Thin {
        input: Input,
        hit: Option<ShotHit>,
    },
    Replica(Session),
}

impl Kind {
    fn hear(&mut self, input: Input, progress: Option<Progress>) {
        match (&mut *self, progress) {
            (_, None) => *self = Self::Thin { input, hit: None },
            (Self::Replica(session), Some(progress)) => session.hear(input, progress),
            (Self::Thin { .. }, progress) => {
                *self = Self::Replica(Session::default());
                self.hear(input, progress);
            }
        }
    }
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
    let mut server =
        Server { socket, game: Game::new(pack, options.backend)?, clients: BTreeMap::new(), bad_datagrams: 0 };
    let (address, pack) = (server.socket.local_addr()?, server.game.pack().to_string());
    report(&json!({"event": "listening", "address": address, "pack": pack}));

    let mut reported = 0;
    for tick in tick::paced(options.ticks.unwrap_or(u64::MAX)) {
        if let Some(news) = watcher.as_mut().and_then(|watcher| watcher.poll()) {
            server.reload(news);
        }
        for Arrival { sender, message, .. } in protocol::arrivals(&server.socket) {
            server.hear(sender, message, tick)?;
        }
        server.play(tick)?;
        server.answer(tick)?;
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
            Some(Request::Play { pack, input, replica }) if let Ok(pack) = pack.parse() => {
                if !self.clients.contains_key(&sender) {
                    self.admit(sender, pack)
                        .unwrap_or_else(|refusal| protocol::send(&self.socket, sender, &refusal, &[]));
                }
                if let Some(client) = self.clients.get_mut(&sender) {
                    (client.pack, client.last_heard) = (pack, tick);
                    client.kind.hear(input, replica);
                }
            }
            _ => self.bad_datagrams += 1,
        }
        Ok(())
    }

    fn admit(&mut self, address: SocketAddr, pack: Digest) -> Result<(), Box<Answer>> {
        if pack != self.game.pack() {
            return Err(Answer::WrongPack { yours: pack.to_string(), ours: self.game.pack().to_string() }.into());
        }
        let has_room = self.clients.len() < MOST_CLIENTS;
        let player = has_room.then(|| self.game.join().ok()).flatten().ok_or(Answer::Full)?;
        report(&json!({"event": "joined", "address": address, "player": player.0}));
        let kind = Kind::Thin { input: Input::default(), hit: None };
        self.clients.insert(address, Client { player, pack, kind, last_heard: 0 });
        Ok(())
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
        let pack = self.game.pack();
        for Client { player, kind, .. } in self.clients.values_mut().filter(|client| client.pack == pack) {
            match kind {
                Kind::Replica(session) => session.play(&mut self.game, *player)?,
                Kind::Thin { input, hit } => {
                    *hit = self.game.play(*player, input)?;
                    // Over a lost datagram a player keeps walking, but does not jump or shoot again.
                    *input = Input { walk: input.walk, ..Input::default() };
                }
            }
        }
        if self.game.record(tick) {
            report(&json!({"event": "broke", "tick": tick, "bricks": bricks(self.game.world())}));
        }
        Ok(())
    }

    fn answer(&mut self, tick: u64) -> Result<()> {
        let Self { socket, game, clients, .. } = self;
        let snapshot = LazyCell::new(|| Rc::<[u8]>::from(game.world().snapshot()));
        for (&address, client) in clients.iter_mut().filter(|(_, client)| client.last_heard == tick) {
            let send = |answer: &Answer, attachment: &[u8]| protocol::send(socket, address, answer, attachment);
            match &mut client.kind {
                _ if client.pack != game.pack() => send(&Answer::Wait { pack: game.pack().to_string() }, &[]),
                Kind::Thin { hit, .. } => send(&game.view(client.player, tick, hit.take())?, &[]),
                Kind::Replica(session) => session.answer(game, (client.player, tick), || Rc::clone(&snapshot), send),
            }
        }
        Ok(())
    }
}
