//! What clients and the server say: one JSON object a datagram, and after a newline any bytes that go with it.
//!
//! Nothing is ever sent again on request. Each side repeats what the other has not yet confirmed, so a lost datagram
//! costs one tick, and a client that falls silent is sent nothing.

use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The most that UDP can carry.
const LONGEST: usize = 65_507;
/// The most bytes that may go with a message.
pub(crate) const LONGEST_ATTACHMENT: usize = 60_000;
/// A snapshot goes in chunks of so many bytes, which no network splits.
pub(crate) const CHUNK: usize = 1100;
/// How many of its earlier inputs a client repeats.
pub(crate) const MOST_REPEATED: usize = 8;
/// What a flood can take of one tick.
const MOST_A_TICK: usize = 4096;

#[derive(Debug, Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Request {
    /// Joins, or plays one tick. `pack` is the id of the level that the client has.
    Play {
        pack: String,
        input: Input,
        /// From a client that keeps a replica of the world, and predicts its own moves in that.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        replica: Option<Progress>,
    },
    Leave,
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Progress {
    /// The newest tick that its replica has, unless it needs a snapshot.
    pub(crate) tick: Option<u64>,
    /// The number of this input. They count from 1, and 0 is none.
    pub(crate) sequence: u64,
    /// The inputs just before this one that the server has not confirmed, oldest first.
    pub(crate) earlier: Vec<Input>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Input {
    /// Along X and Z, as a share of full speed.
    pub(crate) walk: [f32; 2],
    pub(crate) jump: bool,
    /// The direction of a shot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) shoot: Option<[f32; 3]>,
    /// The tick that the shooter was looking at, and the fraction of the way to the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) seen: Option<(u64, f32)>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Answer {
    /// The client has another level than the server.
    WrongPack { yours: String, ours: String },
    /// There is no room for another player.
    Full,
    /// The level was reloaded, and the client's character stands still until the client has this one.
    Wait { pack: String },
    /// Where the client's character and the nearest moving things are, and what its shot hit.
    State { tick: u64, position: [f64; 3], grounded: bool, nearby: Vec<Thing>, hit: Option<ShotHit> },
    /// A chunk of the snapshot of a tick, which has `length` bytes in all.
    Snapshot { tick: u64, length: usize, chunk: usize },
    /// A delta to the tick in which the client's inputs up to `played` had been played, and what its shots then hit.
    Delta { player: u64, played: u64, hits: Vec<(u64, ShotHit)> },
}

/// A player or a prop.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Thing {
    pub(crate) name: String,
    pub(crate) position: [f64; 3],
    pub(crate) rotation: [f32; 4],
}

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct ShotHit {
    pub(crate) body: String,
    pub(crate) part: Option<String>,
    pub(crate) material: Option<String>,
    pub(crate) distance: f32,
}

/// To UDP, a datagram that cannot be sent is one more that was lost.
pub(crate) fn send(socket: &UdpSocket, to: SocketAddr, message: &impl Serialize, attachment: &[u8]) {
    let Ok(mut datagram) = serde_json::to_vec(message) else { return };
    if !attachment.is_empty() {
        datagram.push(b'\n');
        datagram.extend(attachment);
    }
    let _ = socket.send_to(&datagram, to);
}

pub(crate) struct Arrival<T> {
    pub(crate) sender: SocketAddr,
    /// `None` if the datagram is no message.
    pub(crate) message: Option<T>,
    pub(crate) attachment: Vec<u8>,
}

/// What has arrived on a socket that does not block.
pub(crate) fn arrivals<T: DeserializeOwned>(socket: &UdpSocket) -> Vec<Arrival<T>> {
    let (mut buffer, mut arrived) = ([0; LONGEST], Vec::new());
    for _ in 0..MOST_A_TICK {
        match socket.recv_from(&mut buffer) {
            Ok((length, sender)) => {
                let mut values = serde_json::Deserializer::from_slice(&buffer[..length]).into_iter();
                let message = values.next().and_then(Result::ok);
                let attachment = buffer[..length].get(values.byte_offset() + 1..).unwrap_or_default().to_vec();
                arrived.push(Arrival { sender, message, attachment });
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            // Some systems report here that an earlier datagram found nobody listening.
            Err(_) => {}
        }
    }
    arrived
}
