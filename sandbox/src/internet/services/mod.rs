//! The simulated TCP services. The client's first bytes decide which service answers, regardless of the port.

pub mod dns;
mod formats;
pub mod ftp;
mod http;
mod irc;
mod outbox;
mod smtp;
pub mod stand_in;
mod tls;
mod world;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

pub use self::outbox::Content;
use self::outbox::Outbox;
use self::tls::Tunnel;
pub use self::world::World;

/// This greeting suits both SMTP and FTP. The client's first command shows which it speaks.
const GREETING: &str = "220 ESMTP FTP service ready\r\n";
/// The most input that a service may leave unread, such as a line without an end.
const MAX_PENDING_BYTES: usize = 256 << 10;
/// A client that waits this long for a server with nothing to say is disconnected, so that the sample moves on.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);

/// The buffers and state that a service uses to handle one connection.
pub struct Exchange<'a> {
    input: &'a mut Vec<u8>,
    output: &'a mut Outbox,
    world: &'a mut World,
    place: &'a Place,
}

struct Place {
    address: SocketAddr,
    host: String,
    is_encrypted: bool,
}

impl Exchange<'_> {
    /// Takes the next complete line from the input, without its line end.
    fn line(&mut self) -> Option<String> {
        let end = memchr::memchr(b'\n', self.input)?;
        let line = String::from_utf8_lossy(&self.input[..end]).trim_end_matches('\r').to_owned();
        self.input.drain(..=end);
        Some(line)
    }

    /// Returns `false` while earlier answers are still queued. A request of four bytes can produce thousands, so a
    /// client that sent many requests and read nothing would otherwise fill the jail's memory.
    fn may_answer(&self) -> bool {
        !self.output.is_backed_up()
    }

    /// Takes the next line, if it may be answered now, and splits it into an upper-case verb and the rest.
    fn command(&mut self) -> Option<(String, String)> {
        self.may_answer().then_some(())?;
        let line = self.line()?;
        let (verb, rest) = line.split_once(' ').unwrap_or((&line, ""));
        Some((verb.to_uppercase(), rest.into()))
    }

    fn reply(&mut self, line: &str) {
        self.output.push(format!("{line}\r\n").as_bytes());
    }
}

enum Next {
    Continue,
    /// Detect the protocol again, because the following bytes are inside a proxy tunnel.
    StartOver,
    StartTls,
    Close,
}

trait Service: Send {
    /// Consumes as much input as it can, and queues the answers. It is also called when there is no input.
    fn advance(&mut self, exchange: &mut Exchange) -> Next;

    /// Returns whether a silent client may still be in the middle of an exchange.
    fn is_expecting(&self) -> bool {
        true
    }

    /// Returns how much client input the service holds. Only a service with no tighter limit than [`MAX_PENDING_BYTES`]
    /// needs to report it.
    fn held_bytes(&self) -> usize {
        0
    }
}

/// Discards the input of an unknown protocol, and never answers.
struct Sink;

impl Service for Sink {
    fn advance(&mut self, exchange: &mut Exchange) -> Next {
        exchange.input.clear();
        Next::Continue
    }

    fn is_expecting(&self) -> bool {
        false
    }
}

/// Serves DNS over TCP, where each message is prefixed with its length.
struct Resolver;

impl Service for Resolver {
    fn advance(&mut self, exchange: &mut Exchange) -> Next {
        while exchange.may_answer()
            && let Some(query) = length_prefixed(exchange.input)
        {
            let (answer, used) = (exchange.world.names.answer(query), query.len() + 2);
            let Some(answer) = answer else { return Next::Close };
            exchange.output.push(&[&(answer.len() as u16).to_be_bytes()[..], &answer].concat());
            exchange.input.drain(..used);
        }
        Next::Continue
    }
}

fn length_prefixed(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.get(..u16::from_be_bytes(*length).into())
}

/// Picks the service for the client's first bytes. Returns `None` while they could still become a known protocol.
fn recognise(input: &[u8], was_greeted: bool, world: &mut World) -> Option<Box<dyn Service>> {
    if length_prefixed(input).is_some_and(|query| world.names.answer(query).is_some()) {
        return Some(Box::new(Resolver));
    }
    let Some(end) = memchr::memchr(b'\n', input) else {
        return (input.len() > 8192).then(|| Box::new(Sink) as _);
    };
    let line = String::from_utf8_lossy(&input[..end]).to_uppercase();
    let words: Vec<_> = line.split_whitespace().collect();
    Some(match words[..] {
        [_, _, version] if version.starts_with("HTTP/1") => Box::new(http::Http::default()),
        ["EHLO" | "HELO" | "LHLO" | "MAIL", ..] => Box::new(smtp::Smtp::default()),
        ["NICK" | "CAP" | "PASS" | "JOIN", ..] | ["USER", _, _, ..] => Box::new(irc::Irc::default()),
        ["USER" | "AUTH" | "FEAT" | "SYST" | "OPTS", ..] => Box::new(ftp::Ftp::default()),
        ["QUIT" | "NOOP", ..] if was_greeted => Box::new(smtp::Smtp::default()),
        _ => Box::new(Sink),
    })
}

pub struct Conversation {
    place: Place,
    input: Vec<u8>,
    output: Outbox,
    service: Option<Box<dyn Service>>,
    tunnel: Option<Tunnel>,
    /// Whether the next bytes are checked for the start of a TLS handshake.
    may_start_tls: bool,
    was_greeted: bool,
    /// Whether the service has left input unread until the client reads the queued answers.
    is_stalled: bool,
    is_closing: bool,
    last_heard: Instant,
}

impl Conversation {
    pub fn new(address: SocketAddr, host: String, world: &mut World) -> Self {
        let service = world.transfers.contains_key(&address).then(|| Box::new(ftp::Data) as _);
        Self {
            place: Place { address, host, is_encrypted: false },
            input: Vec::new(),
            output: Outbox::default(),
            may_start_tls: service.is_none(),
            service,
            tunnel: None,
            was_greeted: false,
            is_stalled: false,
            is_closing: false,
            last_heard: Instant::now(),
        }
    }

    /// Returns whether to accept more input. This applies back-pressure to a client that sends and never reads.
    pub fn has_room(&self) -> bool {
        !self.is_stalled && !self.output.is_backed_up()
    }

    /// Returns the memory that this connection's buffers use.
    pub fn held_bytes(&self) -> usize {
        self.input.capacity()
            + self.output.held_bytes()
            + self.service.as_ref().map_or(0, |service| service.held_bytes())
    }

    pub fn receive(&mut self, bytes: &[u8], world: &mut World) {
        self.last_heard = Instant::now();
        if self.is_closing {
            return;
        }
        if std::mem::take(&mut self.may_start_tls) && self.tunnel.is_none() && tls::begins_handshake(bytes) {
            (self.tunnel, self.place.is_encrypted) = (Some(Tunnel::default()), true);
        }
        match &mut self.tunnel {
            Some(tunnel) => self.is_closing = !tunnel.open(bytes, &mut self.input, &self.place.host, world),
            None => self.input.extend_from_slice(bytes),
        }
        if self.service.is_none() {
            self.service = recognise(&self.input, self.was_greeted, world);
        }
        self.serve(world);
        if self.input.len() > MAX_PENDING_BYTES {
            (self.input, self.is_closing) = (Vec::new(), true);
            let most = MAX_PENDING_BYTES >> 10;
            world.limits_met.insert(format!("a connection was closed at the limit of {most} KiB of unread input"));
        }
    }

    pub fn tick(&mut self, world: &mut World) {
        self.serve(world);
        let silence = self.last_heard.elapsed();
        let waited = silence.min(world.idle_for);
        let is_ready = self.tunnel.as_ref().is_none_or(Tunnel::is_established);
        if self.service.is_none() && self.input.is_empty() && !self.was_greeted {
            // A busy client is not waiting for a greeting. Loading its certificates can take it seconds.
            let (when_idle, at_latest) = greeting_delays(self.place.address.port());
            if is_ready && (waited >= when_idle || silence >= at_latest) {
                self.output.push(GREETING.as_bytes());
                (self.was_greeted, self.last_heard) = (true, Instant::now());
            }
        } else if !self.service.as_ref().is_some_and(|service| service.is_expecting()) {
            self.is_closing |= waited >= IDLE_TIMEOUT && !self.is_stalled;
        }
    }

    /// Returns whether the server has nothing queued, and will neither greet nor disconnect by itself.
    pub fn is_settled(&self) -> bool {
        self.service.as_ref().is_some_and(|service| service.is_expecting())
            && self.output.is_empty()
            && !self.is_stalled
    }

    fn serve(&mut self, world: &mut World) {
        self.is_stalled = false;
        let Some(service) = self.service.as_mut().filter(|_| !self.is_closing) else { return };
        match service.advance(&mut Exchange {
            input: &mut self.input,
            output: &mut self.output,
            world,
            place: &self.place,
        }) {
            Next::Continue => self.is_stalled = self.output.is_backed_up() && !self.input.is_empty(),
            Next::StartOver => (self.service, self.may_start_tls) = (None, true),
            Next::StartTls => self.may_start_tls = true,
            Next::Close => self.is_closing = true,
        }
    }

    /// Fills `room` with what is to be sent, and returns how much that is.
    pub fn send(&mut self, room: &mut [u8]) -> usize {
        match &mut self.tunnel {
            Some(tunnel) => tunnel.seal(&mut self.output, self.is_closing, room),
            None => self.output.take(room),
        }
    }

    /// Handles the end of the client's input. Call it until the conversation is over, so that all pending requests are
    /// answered first.
    pub fn hang_up(&mut self, world: &mut World) {
        if self.is_stalled {
            return;
        }
        world.transfers.entry(self.place.address).and_modify(|transfer| transfer.is_done = true);
        self.is_closing = true;
    }

    pub fn is_over(&self) -> bool {
        self.is_closing && self.tunnel.as_ref().map_or(self.output.is_empty(), Tunnel::is_closed)
    }
}

/// Returns how long to wait before greeting a silent client: the delay while the guest is idle, and the maximum. The
/// port serves only as a hint of whether the client expects a greeting.
fn greeting_delays(port: u16) -> (Duration, Duration) {
    let (when_idle, at_latest) = match port {
        21 | 25 | 465 | 587 | 990 | 2121 | 2525 => (250, 2000),
        80 | 443 | 6667 | 6697 | 8000 | 8080 | 8443 => (3000, 20_000),
        _ => (1000, 8000),
    };
    (Duration::from_millis(when_idle), Duration::from_millis(at_latest))
}
