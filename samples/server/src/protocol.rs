//! What clients and the server say: one JSON object a datagram.
//!
//! Nothing is acknowledged. A client repeats itself on every tick and gets one answer each time, so a lost datagram
//! costs one tick, and a client that falls silent is sent nothing.

use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// No honest datagram is longer, unless the names in a level are.
const LONGEST: usize = 8192;
/// What a flood can take of one tick.
const MOST_A_TICK: usize = 4096;

#[derive(Debug, Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Request {
    /// Joins, or plays one tick. `pack` is the id of the level that the client has.
    Play {
        pack: String,
        input: Input,
    },
    Leave,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Input {
    /// Along X and Z, as a share of full speed.
    pub(crate) walk: [f32; 2],
    pub(crate) jump: bool,
    /// The direction of a shot.
    pub(crate) shoot: Option<[f32; 3]>,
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
pub(crate) fn send(socket: &UdpSocket, to: SocketAddr, message: &impl Serialize) {
    let _ = serde_json::to_vec(message).map(|datagram| socket.send_to(&datagram, to));
}

/// What has arrived on a socket that does not block, with `None` for each datagram that is no message.
pub(crate) fn arrivals<T: DeserializeOwned>(socket: &UdpSocket) -> Vec<(SocketAddr, Option<T>)> {
    let (mut buffer, mut arrived) = ([0; LONGEST], Vec::new());
    for _ in 0..MOST_A_TICK {
        match socket.recv_from(&mut buffer) {
            Ok((length, sender)) => arrived.push((sender, serde_json::from_slice(&buffer[..length]).ok())),
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            // Some systems report here that an earlier datagram found nobody listening.
            Err(_) => {}
        }
    }
    arrived
}
