//! Clients that walk and shoot.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use hullpack::Digest;
use serde_json::json;

use crate::level::Level;
use crate::protocol::{self, Answer, Input, Request};
use crate::report;
use crate::tick::{self, TICKS_A_SECOND};
use crate::wander::Wanderer;

/// In ticks.
const BETWEEN_SHOTS: u64 = 10;
const TIMEOUT: u64 = 5 * TICKS_A_SECOND;

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    level: Level,
    /// The server
    #[arg(long, default_value = "127.0.0.1:7777", value_name = "ADDRESS")]
    connect: SocketAddr,
    /// How many clients
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..))]
    bots: u64,
    /// How many ticks they play, of 1/60 s each
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u64).range(1..))]
    ticks: u64,
}

struct Bot {
    number: u64,
    socket: UdpSocket,
    server: SocketAddr,
    wanderer: Wanderer,
    last_answered: Option<u64>,
    is_waiting: bool,
    states: u64,
    hits: u64,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    // A real client would fetch the new pack. These wait for their file to become it.
    let (mut pack, mut watcher) = options.level.watch().map(|(pack, watcher)| (pack.id(), watcher))?;
    let mut bots = (0..options.bots).map(|number| Bot::new(number, options.connect)).collect::<Result<Vec<_>>>()?;
    let silence = || format!("{} does not answer; is `hullpack-server serve` running there?", options.connect);
    for tick in tick::paced(options.ticks) {
        if let Some(Ok(newer)) = watcher.poll() {
            pack = newer.id();
        }
        for bot in &mut bots {
            bot.listen(tick)?;
            ensure!(tick - bot.last_answered.unwrap_or(0) <= TIMEOUT, silence());
            bot.play(pack, tick);
        }
    }
    ensure!(bots.iter().any(|bot| bot.last_answered.is_some()), silence());
    let total = |count: fn(&Bot) -> u64| bots.iter().map(count).sum::<u64>();
    report(&json!({"event": "done", "states": total(|bot| bot.states), "hits": total(|bot| bot.hits)}));
    Ok(())
}

impl Bot {
    fn new(number: u64, server: SocketAddr) -> Result<Self> {
        let socket = match server {
            _ if server.ip().is_loopback() => UdpSocket::bind((server.ip(), 0)),
            SocketAddr::V4(_) => UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)),
            SocketAddr::V6(_) => UdpSocket::bind((Ipv6Addr::UNSPECIFIED, 0)),
        }?;
        socket.set_nonblocking(true)?;
        let wanderer = Wanderer::new(Rng::with_seed(number));
        Ok(Self { number, socket, server, wanderer, last_answered: None, is_waiting: false, states: 0, hits: 0 })
    }

    fn play(&mut self, pack: Digest, tick: u64) {
        let shoot = (tick + self.number).is_multiple_of(BETWEEN_SHOTS).then(|| self.wanderer.aim().into());
        let input = Input { shoot, ..self.wanderer.input() };
        protocol::send(&self.socket, self.server, &Request::Play { pack: pack.to_string(), input });
    }

    fn listen(&mut self, tick: u64) -> Result<()> {
        for (sender, answer) in protocol::arrivals(&self.socket) {
            let Some(answer) = answer.filter(|_| sender == self.server) else { continue };
            let was_waiting = std::mem::replace(&mut self.is_waiting, matches!(answer, Answer::Wait { .. }));
            self.last_answered = Some(tick);
            match answer {
                Answer::WrongPack { yours, ours } => bail!("the server has the pack {ours}, and this one is {yours}"),
                Answer::Full => bail!("the server has no room for bot {}", self.number),
                Answer::Wait { .. } if was_waiting => {}
                Answer::Wait { pack } => report(&json!({"event": "waiting", "bot": self.number, "pack": pack})),
                Answer::State { hit, .. } => {
                    self.states += 1;
                    if was_waiting {
                        report(&json!({"event": "resumed", "bot": self.number}));
                    }
                    if let Some(hit) = hit {
                        self.hits += 1;
                        report(&json!({"event": "hit", "bot": self.number, "hit": hit}));
                    }
                }
            }
        }
        Ok(())
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        protocol::send(&self.socket, self.server, &Request::Leave);
    }
}
