//! The servers behind a TCP connection. Which one answers is told from the client's first bytes, not from the port.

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

/// Good for both SMTP and FTP, which differ from the client's first command on.
const GREETING: &str = "220 ESMTP FTP service ready\r\n";
/// What a service may leave unread, such as a line without an end.
const MAX_PENDING_BYTES: usize = 256 << 10;
/// A client that waits this long for a server which has nothing to say is hung up on, so that it moves on.
const PATIENCE: Duration = Duration::from_secs(5);

/// What a service works with.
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
    /// The next whole line, without its end.
    fn line(&mut self) -> Option<String> {
        let end = memchr::memchr(b'\n', self.input)?;
        let line = String::from_utf8_lossy(&self.input[..end]).trim_end_matches('\r').to_owned();
        self.input.drain(..=end);
        Some(line)
    }

    /// No request is taken up while earlier answers wait. Four bytes can ask for thousands, so a client that sent
    /// many requests at once and read nothing would fill the jail's memory.
    fn may_answer(&self) -> bool {
        !self.output.is_backed_up()
    }

    /// The next line as a verb in upper case, and the rest, once it may be answered.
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
    /// What follows is another protocol, inside a proxy's tunnel.
    StartOver,
    StartTls,
    Close,
}

trait Service: Send {
    /// Takes from the input what it can use. Also called when there is none.
    fn advance(&mut self, exchange: &mut Exchange) -> Next;

    /// Whether a silent client is still in the middle of something.
    fn is_expecting(&self) -> bool {
        true
    }

    /// What it keeps of the client's input, if only [`MAX_PENDING_BYTES`] bounds that.
    fn held_bytes(&self) -> usize {
        0
    }
}

/// Accepts anything, and says nothing.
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

/// DNS over TCP: each message behind its length.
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

/// `None` while the bytes so far could still become one of the known protocols.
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
    /// The next bytes, if they look like it, begin a TLS handshake.
    may_start_tls: bool,
    was_greeted: bool,
    /// The service has left input for when the client has read its answers.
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

    /// A client that asks and never reads is made to wait.
    pub fn has_room(&self) -> bool {
        !self.is_stalled && !self.output.is_backed_up()
    }

    /// The memory that the client has made it take.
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
            // A client that is busy, as one loading its certificates is for seconds, is not waiting for a greeting.
            let (when_idle, at_latest) = greeting_delays(self.place.address.port());
            if is_ready && (waited >= when_idle || silence >= at_latest) {
                self.output.push(GREETING.as_bytes());
                (self.was_greeted, self.last_heard) = (true, Instant::now());
            }
        } else if !self.service.as_ref().is_some_and(|service| service.is_expecting()) {
            self.is_closing |= waited >= PATIENCE && !self.is_stalled;
        }
    }

    /// Whether the server will say nothing more by itself: no greeting, no hanging up, nothing queued.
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

    /// The client has finished sending. Called until the conversation is over, so that all it asked is answered first.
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

/// The port is only a hint at how long a silent client may take: while the guest is idle, and at most.
fn greeting_delays(port: u16) -> (Duration, Duration) {
    let (when_idle, at_latest) = match port {
        21 | 25 | 465 | 587 | 990 | 2121 | 2525 => (250, 2000),
        80 | 443 | 6667 | 6697 | 8000 | 8080 | 8443 => (3000, 20_000),
        _ => (1000, 8000),
    };
    (Duration::from_millis(when_idle), Duration::from_millis(at_latest))
}
