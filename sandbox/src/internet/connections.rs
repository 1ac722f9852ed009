//! Accepts the guest's TCP connections, and routes each to a simulated service or, through the broker, to the real
//! internet.

use std::collections::HashMap;
use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use smoltcp::socket::tcp::{Socket, State};
use vivarium_model::event::Protocol;
use vivarium_model::policy::{GATEWAY_V4, GATEWAY_V6};

use super::Flow;
use super::services::{Conversation, World};
use crate::broker::{self, Request};
use crate::tcp::{Endpoint, Stack};

const MTU: usize = 1500;
const BUFFER_BYTES: usize = 64 << 10;
/// Above this, the longest-idle connections are dropped, so that the remains of a scan do not block later ones.
const MAX_OPEN: usize = 4096;
/// The limit on the buffered requests and answers of all connections. Each connection has its own limits, but thousands
/// of full ones would exhaust the jail's memory.
const MAX_HELD_BYTES: usize = 256 << 20;
const LONG_SILENCE: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(20);

struct Connection {
    endpoint: Endpoint,
    peer: Peer,
    last_heard: Instant,
}

enum Peer {
    Simulated(Box<Conversation>),
    /// The guest's SYN is held until the broker decides, so that a refusal reaches the guest as a refused connection.
    Asked(UnixStream, Vec<u8>),
    Real(UnixStream),
}

pub struct Connections {
    stack: Stack,
    open: HashMap<Flow, Connection>,
    last_tick: Instant,
}

impl Connections {
    pub fn new() -> Self {
        let stack = Stack::new(&[GATEWAY_V4.into(), GATEWAY_V6.into()], MTU);
        Self { stack, open: HashMap::new(), last_tick: Instant::now() }
    }

    /// Returns the packets to send.
    pub fn receive(&mut self, flow: Flow, packet: &[u8], may_open: bool, world: &mut World) -> Vec<Vec<u8>> {
        if may_open && !self.open.contains_key(&flow) {
            self.make_room(world);
            self.open.extend(Connection::new(flow, packet, world).map(|connection| (flow, connection)));
        }
        match self.open.get_mut(&flow) {
            None => self.stack.refuse(packet),
            Some(connection) => {
                connection.last_heard = Instant::now();
                if !connection.advance(&mut self.stack, Some(packet), world) {
                    self.open.remove(&flow);
                }
            }
        }
        self.stack.take_sent()
    }

    pub fn tick(&mut self, world: &mut World) -> Vec<Vec<u8>> {
        if self.last_tick.elapsed() >= TICK {
            self.open.retain(|_, connection| connection.advance(&mut self.stack, None, world));
            self.free_memory(world);
            self.last_tick = Instant::now();
        }
        self.stack.take_sent()
    }

    /// Returns whether no connection has more to send. One that has long been silent counts as settled.
    pub fn are_settled(&self) -> bool {
        self.open.values().all(|connection| match &connection.peer {
            _ if connection.last_heard.elapsed() >= LONG_SILENCE => true,
            Peer::Simulated(conversation) => conversation.is_settled() || conversation.is_over(),
            Peer::Asked(..) | Peer::Real(_) => false,
        })
    }

    fn make_room(&mut self, world: &mut World) {
        if self.open.len() < MAX_OPEN {
            return;
        }
        let mut times: Vec<_> = self.open.values().map(|connection| connection.last_heard).collect();
        let cutoff = *times.select_nth_unstable(MAX_OPEN / 8).1;
        self.open.retain(|_, connection| connection.last_heard > cutoff);
        world.limits_met.insert(format!("the oldest connections were dropped at the limit of {MAX_OPEN} open at once"));
    }

    /// Drops the connections that hold more than an equal share of memory, once the total is over the limit.
    fn free_memory(&mut self, world: &mut World) {
        if self.open.values().map(Connection::held_bytes).sum::<usize>() <= MAX_HELD_BYTES {
            return;
        }
        let share = MAX_HELD_BYTES / self.open.len();
        self.open.retain(|_, connection| connection.held_bytes() <= share);
        let most = MAX_HELD_BYTES >> 20;
        world.limits_met.insert(format!("the fullest connections were dropped at the limit of {most} MiB held in all"));
    }
}

impl Connection {
    fn new(flow: Flow, syn: &[u8], world: &mut World) -> Option<Self> {
        let mut endpoint = Endpoint::new(BUFFER_BYTES);
        endpoint.socket().listen(flow.server).ok()?;
        let (host, port) = (world.names.host(flow.server.ip()), flow.server.port());
        let peer = match &mut world.broker {
            // The gateway stays simulated, since it is the guest's name server.
            Some(broker) if flow.server != (GATEWAY_V4, 53).into() => {
                let (ours, theirs) = UnixStream::pair().ok()?;
                ours.set_nonblocking(true).ok()?;
                broker.send(&Request { protocol: Protocol::Tcp, host, port }, Some(theirs.as_fd())).ok()?;
                Peer::Asked(ours, syn.into())
            }
            _ => Peer::Simulated(Conversation::new(flow.server, host, world).into()),
        };
        Some(Self { endpoint, peer, last_heard: Instant::now() })
    }

    fn held_bytes(&self) -> usize {
        match &self.peer {
            Peer::Simulated(conversation) => conversation.held_bytes(),
            Peer::Asked(..) | Peer::Real(_) => 0,
        }
    }

    /// Moves the connection's data, and returns whether it is still open.
    fn advance(&mut self, stack: &mut Stack, packet: Option<&[u8]>, world: &mut World) -> bool {
        if let Peer::Asked(stream, syn) = &mut self.peer {
            let mut answer = [0];
            match (stream.read(&mut answer), stream.try_clone()) {
                (Err(error), _) if error.kind() == ErrorKind::WouldBlock => return true,
                (Ok(1), Ok(stream)) if answer == [broker::CONNECTED] => {
                    stack.poll(&mut self.endpoint, Some(syn));
                    self.peer = Peer::Real(stream);
                }
                _ => {
                    stack.refuse(syn);
                    return false;
                }
            }
        }
        if packet.is_some() {
            stack.poll(&mut self.endpoint, packet);
        }
        let socket = self.endpoint.socket();
        if socket.may_send() || socket.can_recv() {
            match &mut self.peer {
                Peer::Simulated(conversation) => converse(socket, conversation, world),
                Peer::Real(stream) => relay(socket, stream),
                Peer::Asked(..) => {}
            }
        }
        stack.poll(&mut self.endpoint, None);
        !matches!(self.endpoint.socket().state(), State::Closed | State::Listen | State::TimeWait)
    }
}

fn converse(socket: &mut Socket, conversation: &mut Conversation, world: &mut World) {
    while socket.can_recv() && conversation.has_room() {
        // This cannot fail while there is something to receive.
        let _ = socket.recv(|bytes| (bytes.len(), conversation.receive(bytes, world)));
    }
    conversation.tick(world);
    while socket.can_send() && matches!(socket.send(|room| counted(Ok(conversation.send(room)))), Ok(Ok(1..))) {}
    if !socket.may_recv() {
        conversation.hang_up(world);
    }
    if conversation.is_over() {
        socket.close();
    }
}

fn relay(socket: &mut Socket, stream: &mut UnixStream) {
    while socket.can_recv() {
        let written = socket.recv(|bytes| counted(stream.write(bytes)));
        match written {
            Ok(Ok(1..)) => {}
            Ok(Err(ErrorKind::WouldBlock)) => break,
            _ => return socket.abort(),
        }
    }
    if !socket.may_recv() {
        // Fails only if the broker has hung up first.
        let _ = stream.shutdown(Shutdown::Write);
    }
    while socket.can_send() {
        match socket.send(|room| counted(stream.read(room))) {
            Ok(Ok(1..)) => {}
            Ok(Err(ErrorKind::WouldBlock)) => break,
            _ => return socket.close(),
        }
    }
}

/// Adapts a result for smoltcp's callbacks, which return the number of bytes moved and then a result of their own.
fn counted(result: std::io::Result<usize>) -> (usize, Result<usize, ErrorKind>) {
    (*result.as_ref().unwrap_or(&0), result.map_err(|error| error.kind()))
}
