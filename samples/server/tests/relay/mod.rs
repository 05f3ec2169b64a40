//! A bad network on the loopback: it delays datagrams between clients and one server, and loses some.

use std::collections::{HashMap, VecDeque};
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// It runs until it is dropped.
pub(crate) struct Relay {
    /// Where clients connect.
    pub(crate) address: SocketAddr,
    lost: Arc<AtomicUsize>,
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).map(|()| socket).unwrap()
}

impl Relay {
    /// `delay` is added to a round trip, and `loss` is the share that is lost in each direction.
    pub(crate) fn to(server: SocketAddr, delay: Duration, loss: f32) -> Self {
        let (front, lost) = (socket(), Arc::new(AtomicUsize::new(0)));
        let relay = Self { address: front.local_addr().unwrap(), lost: Arc::clone(&lost) };
        std::thread::spawn(move || {
            // The server tells clients apart by their addresses, so each has a socket of its own towards it.
            let (mut backs, mut queue) = (HashMap::new(), VecDeque::new());
            let (mut random, mut buffer) = (fastrand::Rng::with_seed(1), vec![0; 1 << 16]);
            while Arc::strong_count(&lost) > 1 {
                let mut carry = |bytes: &[u8], client: SocketAddr, is_upstream: bool| match random.f32() < loss {
                    true => _ = lost.fetch_add(1, Ordering::Relaxed),
                    false => queue.push_back((Instant::now() + delay / 2, bytes.to_vec(), client, is_upstream)),
                };
                while let Ok((length, client)) = front.recv_from(&mut buffer) {
                    backs.entry(client).or_insert_with(socket);
                    carry(&buffer[..length], client, true);
                }
                for (&client, back) in &backs {
                    while let Ok(length) = back.recv(&mut buffer) {
                        carry(&buffer[..length], client, false);
                    }
                }
                while let Some((_, bytes, client, is_upstream)) = queue.pop_front_if(|it| it.0 <= Instant::now()) {
                    let _ = if is_upstream {
                        backs[&client].send_to(&bytes, server)
                    } else {
                        front.send_to(&bytes, client)
                    };
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        relay
    }

    pub(crate) fn lost(&self) -> usize {
        self.lost.load(Ordering::Relaxed)
    }
}
