//! Connects to each port on which the sample listens, and speaks to it as an intruder and as a browser would.

use std::collections::{HashSet, VecDeque};
use std::io::{Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpStream};
use std::time::Duration;

use vivarium_model::event::{Activity, Event, SocketAction};
use vivarium_model::text::from_bytes;

/// A sample may be about to connect to its own listener, and must not find it taken.
const GRACE: Duration = Duration::from_secs(2);
const ANSWER_WAIT: Duration = Duration::from_secs(3);
const CONNECT_WAIT: Duration = Duration::from_millis(200);
const MAX_PORTS: usize = 16;
const ANSWER_BYTES: usize = 120;
/// What is said, in one connection each.
const OPENINGS: [&str; 2] = ["id\n", "GET / HTTP/1.0\r\nHost: localhost\r\n\r\n"];

struct Call {
    address: SocketAddr,
    opening: &'static str,
    /// The real time before which it is not made, or, once it is, at which it ends.
    due: Duration,
}

#[derive(Default)]
pub struct Listeners {
    ports: HashSet<u16>,
    planned: VecDeque<Call>,
    open: Option<(Call, TcpStream, Vec<u8>)>,
}

impl Listeners {
    pub fn see(&mut self, event: &Event, now: Duration) {
        let (Activity::Socket(socket), None) = (&event.activity, &event.error) else { return };
        match (socket.action, socket.address) {
            (SocketAction::Listen, Some(own)) if self.ports.len() < MAX_PORTS && self.ports.insert(socket.port) => {
                let address = match own {
                    IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
                    IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
                    own => own,
                };
                let address = SocketAddr::new(address, socket.port);
                self.planned.extend(OPENINGS.map(|opening| Call { address, opening, due: now + GRACE }));
            }
            (SocketAction::Connect, Some(peer)) if peer.is_loopback() => {
                self.planned.retain(|call| call.address.port() != socket.port)
            }
            _ => {}
        }
    }

    /// Takes the next step without waiting. Returns an account of a conversation that has ended, or that `must_end`.
    pub fn converse(&mut self, now: Duration, must_end: bool) -> Option<String> {
        let Some((call, stream, answer)) = &mut self.open else {
            let call = self.planned.pop_front_if(|call| call.due <= now && !must_end)?;
            let mut stream = TcpStream::connect_timeout(&call.address, CONNECT_WAIT).ok()?;
            stream.set_nonblocking(true).and_then(|()| stream.write_all(call.opening.as_bytes())).ok()?;
            stream.shutdown(Shutdown::Write).ok()?;
            self.open = Some((Call { due: now + ANSWER_WAIT, ..call }, stream, Vec::new()));
            return None;
        };
        let is_closed = stream.take((ANSWER_BYTES - answer.len()) as u64).read_to_end(answer).is_ok();
        (is_closed || now >= call.due || must_end).then_some(())?;
        let (port, said) = (call.address.port(), call.opening.lines().next().unwrap_or_default());
        let heard = match from_bytes(answer).lines().next() {
            Some(line) => format!("was answered `{line}`"),
            None => "got no answer".into(),
        };
        self.open = None;
        Some(format!("connected to the sample's port {port}, said `{said}`, and {heard}"))
    }
}
