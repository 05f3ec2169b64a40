//! Clients that walk and shoot, each with a replica of its own.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use hullpack::glam::Vec3;
use hullpack::past::Past;
use hullpack::{Character, CharacterId, Pack};
use serde_json::json;

use crate::client::{Replica, Verdict};
use crate::game::{bricks, eye, trace};
use crate::level::Level;
use crate::protocol::{self, Answer, Arrival, Request, ShotHit};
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
    replica: Replica,
    /// What it saw each shot hit, by the number of the input.
    shots: BTreeMap<u64, Option<String>>,
    bricks: Option<usize>,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    states: u64,
    hits: u64,
    foreseen: u64,
    corrected: u64,
    snapshots: u64,
    bytes: u64,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    // A real client would fetch the new pack. These wait for their file to become it.
    let (mut pack, mut watcher) = options.level.watch()?;
    let mut bots = (0..options.bots).map(|number| Bot::new(number, options.connect)).collect::<Result<Vec<_>>>()?;
    let silence = || format!("{} does not answer; is `hullpack-server serve` running there?", options.connect);
    for tick in tick::paced(options.ticks) {
        if let Some(Ok(newer)) = watcher.poll() {
            pack = newer;
        }
        for bot in &mut bots {
            bot.listen(&pack, tick)?;
            ensure!(tick - bot.last_answered.unwrap_or(0) <= TIMEOUT, silence());
            bot.play(&pack, tick)?;
        }
    }
    ensure!(bots.iter().any(|bot| bot.last_answered.is_some()), silence());
    let total = |count: fn(&Counts) -> u64| bots.iter().map(|bot| count(&bot.counts)).sum::<u64>();
    report(&json!({
        "event": "done",
        "states": total(|it| it.states),
        "hits": total(|it| it.hits),
        "foreseen": total(|it| it.foreseen),
        "corrected": total(|it| it.corrected),
        "snapshots": total(|it| it.snapshots),
        "bytes_per_delta": total(|it| it.bytes) / total(|it| it.states).max(1),
    }));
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
        let (last_answered, is_waiting, replica, shots, bricks, counts) = Default::default();
        Ok(Self { number, socket, server, wanderer, last_answered, is_waiting, replica, shots, bricks, counts })
    }

    fn play(&mut self, pack: &Pack, tick: u64) -> Result<()> {
        let mut input = self.wanderer.input();
        if let Some((me, (seen, view))) = self.replica.me().zip(self.replica.view())
            && (tick + self.number).is_multiple_of(BETWEEN_SHOTS)
        {
            // Every other shot goes anywhere.
            let is_aimed = (tick / BETWEEN_SHOTS).is_multiple_of(2);
            let target = self.nearest_player(me, &view).filter(|_| is_aimed);
            (input.shoot, input.seen) = (Some(target.unwrap_or_else(|| self.wanderer.aim()).into()), Some(seen));
        }
        if !self.is_waiting
            && let Some((sequence, direction)) = self.replica.predict(input)?.zip(input.shoot)
            && let Some((me, (_, view))) = self.replica.me().zip(self.replica.view())
        {
            self.shots.insert(sequence, trace(view, me, direction.into()).map(|(_, shot)| shot.body));
        }
        let (input, progress) = self.replica.progress();
        let request = Request::Play { pack: pack.id().to_string(), input, replica: Some(progress) };
        protocol::send(&self.socket, self.server, &request, &[]);
        Ok(())
    }

    /// The way to the chest of the nearest other player, where that is drawn.
    fn nearest_player(&self, me: &Character, view: &Past<'_>) -> Option<Vec3> {
        let others = self.replica.world().characters().filter(|other| other.id() != me.id());
        let ways = others.filter_map(|other| Some(view.character_position(other.id())? + Vec3::Y * 1.3 - eye(me)));
        ways.min_by(|a, b| a.length().total_cmp(&b.length()))
    }

    fn listen(&mut self, pack: &Pack, tick: u64) -> Result<()> {
        for Arrival { sender, message, attachment } in protocol::arrivals(&self.socket) {
            let Some(answer) = message.filter(|_| sender == self.server) else { continue };
            let was_waiting = std::mem::replace(&mut self.is_waiting, matches!(answer, Answer::Wait { .. }));
            self.last_answered = Some(tick);
            if was_waiting && !self.is_waiting {
                report(&json!({"event": "resumed", "bot": self.number}));
            }
            match answer {
                Answer::WrongPack { yours, ours } => bail!("the server has the pack {ours}, and this one is {yours}"),
                Answer::Full => bail!("the server has no room for bot {}", self.number),
                Answer::State { .. } => bail!("the server sends no replicas; update it"),
                Answer::Wait { .. } if was_waiting => {}
                Answer::Wait { pack } => report(&json!({"event": "waiting", "bot": self.number, "pack": pack})),
                Answer::Snapshot { tick, length, chunk } => {
                    self.counts.snapshots += u64::from(self.replica.download((tick, length), chunk, attachment, pack));
                }
                Answer::Delta { player, played, hits } => {
                    let verdict = self.replica.correct(&attachment, (CharacterId(player), played), pack)?;
                    self.counts.states += 1;
                    self.counts.bytes += attachment.len() as u64;
                    self.counts.foreseen += u64::from(verdict == Verdict::Foreseen);
                    self.counts.corrected += u64::from(verdict == Verdict::Corrected);
                    hits.into_iter().for_each(|(sequence, hit)| self.report_hit(sequence, &hit));
                    self.shots.retain(|&sequence, _| sequence > played);
                }
            }
        }
        let left = self.replica.tick().map(|_| bricks(self.replica.world()));
        if left.is_some() && std::mem::replace(&mut self.bricks, left) != left {
            report(&json!({"event": "bricks", "bot": self.number, "tick": self.replica.tick(), "bricks": left}));
        }
        Ok(())
    }

    fn report_hit(&mut self, sequence: u64, hit: &ShotHit) {
        self.counts.hits += 1;
        report(&json!({"event": "hit", "bot": self.number, "hit": hit, "saw": self.shots.get(&sequence)}));
    }
}

impl Drop for Bot {
    fn drop(&mut self) {
        protocol::send(&self.socket, self.server, &Request::Leave, &[]);
    }
}
