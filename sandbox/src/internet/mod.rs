//! The simulated internet: a LAN, a router and every server behind it, in user space inside a run's jail.

mod authority;
mod capture;
mod connections;
mod datagrams;
mod dns;
mod formats;
mod lan;
mod services;
mod stand_in;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, anyhow};
use etherparse::{NetSlice, SlicedPacket, TransportSlice};
use vivarium_model::event::Protocol;
use vivarium_model::evidence::StandIn;
use vivarium_model::policy::{Limits, NetworkMode, mib};
use vivarium_model::protocol::HEARTBEAT;

pub use self::authority::Authority;
use self::{authority::Certificates, capture::Capture, connections::Connections, dns::Names, stand_in::Downloads};
use crate::jail::Socket;
use crate::machine::domain::LAN_MAC;
use crate::wire::{self, HEADER_BYTES, Mac, Wire};

const GATEWAY_MAC: Mac = [0x3c, 0x37, 0x86, 0x5e, 0x10, 0x01];
const TICK_MS: u8 = 10;

pub struct Settings {
    pub network: NetworkMode,
    pub authority: Authority,
    /// Real files, by URL.
    pub payloads: Vec<(String, File)>,
    pub broker: Option<Socket>,
    pub limits: Limits,
    pub idleness: Idleness,
}

/// For how many heartbeats in a row nothing in the guest has wanted a CPU.
#[derive(Clone, Default)]
pub struct Idleness(Arc<AtomicU32>);

impl Idleness {
    pub fn note(&self, is_idle: bool) {
        self.0.store(if is_idle { self.0.load(Ordering::Relaxed).saturating_add(1) } else { 0 }, Ordering::Relaxed);
    }

    fn lasted(&self) -> Duration {
        HEARTBEAT * self.0.load(Ordering::Relaxed)
    }
}

pub struct Outcome {
    pub stand_ins: Vec<StandIn>,
    pub limits_met: BTreeSet<String>,
}

pub struct Running {
    is_stopped: Arc<AtomicBool>,
    thread: JoinHandle<Result<Outcome>>,
}

impl Running {
    pub fn stop(self) -> Result<Outcome> {
        self.is_stopped.store(true, Ordering::Relaxed);
        self.thread.join().map_err(|_| anyhow!("the simulated internet crashed"))?
    }
}

pub(crate) fn start(mut wire: Wire, settings: Settings, capture: &Path) -> Result<Running> {
    let mut internet = Internet::new(settings, capture)?;
    let is_stopped = Arc::new(AtomicBool::new(false));
    let should_stop = Arc::clone(&is_stopped);
    let thread = thread::spawn(move || {
        // The wire fails when QEMU is gone, which the run learns by itself.
        while let Ok(frames) = wire.flush().and_then(|()| wire.receive()) {
            if frames.is_empty() && should_stop.load(Ordering::Relaxed) {
                break;
            }
            for frame in &frames {
                internet.receive(frame)?.iter().for_each(|answer| wire.queue(answer));
            }
            internet.tick()?.iter().for_each(|frame| wire.queue(frame));
            nix::poll::poll(&mut [wire.readiness()], TICK_MS)?;
        }
        internet.finish()
    });
    Ok(Running { is_stopped, thread })
}

/// The two ends of a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Flow {
    guest: SocketAddr,
    server: SocketAddr,
}

/// What all servers share.
struct World {
    names: Names,
    downloads: Downloads,
    certificates: Certificates,
    transfers: HashMap<SocketAddr, services::ftp::Transfer>,
    idleness: Idleness,
    broker: Option<Socket>,
    limits_met: BTreeSet<String>,
}

/// Frames in, frames out.
struct Internet {
    answers: bool,
    limits: Limits,
    world: World,
    connections: Connections,
    flows: HashSet<(Protocol, Flow)>,
    capture: Capture,
    /// Follows the guest if the sample changes it.
    guest_mac: Mac,
}

impl Internet {
    fn new(settings: Settings, capture: &Path) -> Result<Self> {
        let world = World {
            names: Names::default(),
            downloads: Downloads::new(settings.payloads),
            certificates: Certificates::new(&settings.authority)?,
            transfers: HashMap::new(),
            idleness: settings.idleness,
            broker: settings.broker,
            limits_met: BTreeSet::new(),
        };
        Ok(Self {
            answers: settings.network != NetworkMode::None,
            limits: settings.limits,
            world,
            connections: Connections::new(),
            flows: HashSet::new(),
            capture: Capture::create(capture, mib(settings.limits.capture_mib))?,
            guest_mac: LAN_MAC,
        })
    }

    fn receive(&mut self, frame: &[u8]) -> Result<Vec<Vec<u8>>> {
        let answers = if self.answers { self.answer(frame).unwrap_or_default() } else { Vec::new() };
        // Keys go ahead of the packet that yielded them, so that one pass over the capture decrypts it.
        self.capture.secrets(&self.world.certificates.take_key_log())?;
        self.capture.frame(frame)?;
        self.send(answers)
    }

    fn tick(&mut self) -> Result<Vec<Vec<u8>>> {
        let packets = self.connections.tick(&mut self.world);
        self.capture.secrets(&self.world.certificates.take_key_log())?;
        let frames = self.send(self.framed(packets))?;
        self.capture.flush()?;
        Ok(frames)
    }

    fn send(&mut self, frames: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        frames.iter().try_for_each(|frame| self.capture.frame(frame))?;
        Ok(frames)
    }

    fn framed(&self, packets: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        packets.iter().map(|packet| wire::ip_frame(self.guest_mac, GATEWAY_MAC, packet)).collect()
    }

    /// A frame that cannot be read gets no answer, and is in the capture like any other.
    fn answer(&mut self, frame: &[u8]) -> Option<Vec<Vec<u8>>> {
        let packet = SlicedPacket::from_ethernet(frame).ok()?;
        self.guest_mac = *frame[6..].first_chunk()?;
        let (guest, server): (IpAddr, IpAddr) = match packet.net? {
            NetSlice::Arp(_) => return Some(vec![lan::answer_arp(frame)?]),
            NetSlice::Ipv4(ip) => (ip.header().source_addr().into(), ip.header().destination_addr().into()),
            NetSlice::Ipv6(ip) => (ip.header().source_addr().into(), ip.header().destination_addr().into()),
        };
        let flow = |from, to| Flow { guest: SocketAddr::new(guest, from), server: SocketAddr::new(server, to) };
        let packets = match packet.transport? {
            TransportSlice::Tcp(segment) => {
                let flow = flow(segment.source_port(), segment.destination_port());
                let may_open = segment.syn() && !segment.ack() && self.admits(Protocol::Tcp, flow);
                self.connections.receive(flow, &frame[HEADER_BYTES..], may_open, &mut self.world)
            }
            TransportSlice::Udp(datagram) => {
                let flow = flow(datagram.source_port(), datagram.destination_port());
                self.admits(Protocol::Udp, flow).then_some(())?;
                vec![datagrams::answer(flow, datagram.payload(), &mut self.world)?]
            }
            TransportSlice::Icmpv4(message) => vec![lan::answer_icmp_v4(guest, server, &message)?],
            TransportSlice::Icmpv6(message) => vec![lan::answer_icmp_v6(guest, server, &message)?],
            _ => return None,
        };
        Some(self.framed(packets))
    }

    fn admits(&mut self, protocol: Protocol, flow: Flow) -> bool {
        let most = self.limits.connections;
        if self.flows.len() < most as usize {
            self.flows.insert((protocol, flow));
        }
        let is_admitted = self.flows.contains(&(protocol, flow));
        if !is_admitted {
            self.world.limits_met.insert(format!("later connections were refused (limit connections = {most})"));
        }
        is_admitted
    }

    fn finish(mut self) -> Result<Outcome> {
        self.capture.flush()?;
        if self.capture.is_full() {
            let most = self.limits.capture_mib;
            self.world.limits_met.insert(format!("later packets were not captured (limit capture_mib = {most})"));
        }
        Ok(Outcome { stand_ins: self.world.downloads.into_stand_ins(), limits_met: self.world.limits_met })
    }
}
