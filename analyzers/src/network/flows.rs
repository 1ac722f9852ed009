//! Groups packets into TCP, UDP, ICMP and raw IP flows.

use std::borrow::Cow;
use std::collections::HashMap;
use std::net::SocketAddr;

use etherparse::{IpNumber, TcpSlice, UdpSlice};
use vivarium_model::event::Protocol;
use vivarium_model::report::Origin;

use super::packets::Packet;
use super::stream::Stream;

pub const MAX_FLOWS: usize = 1_000_000;
const ECHO_REQUESTS: [(IpNumber, u8); 2] = [(IpNumber::ICMP, 8), (IpNumber::IPV6_ICMP, 128)];
const ECHO_REPLIES: [(IpNumber, u8); 2] = [(IpNumber::ICMP, 0), (IpNumber::IPV6_ICMP, 129)];

pub struct Flow<'a> {
    pub protocol: Protocol,
    pub client: SocketAddr,
    pub server: SocketAddr,
    pub origin: Origin,
    /// The client's stream, then the server's.
    pub streams: [Stream<'a>; 2],
    /// Each datagram's flag is true if the client sent it.
    pub datagrams: Vec<(bool, Cow<'a, [u8]>, Origin)>,
    first_sequence: Option<u32>,
}

#[derive(Default)]
pub struct Flows<'a> {
    pub all: Vec<Flow<'a>>,
    pub is_over_limit: bool,
    latest: HashMap<(Protocol, SocketAddr, SocketAddr), usize>,
}

impl<'a> Flows<'a> {
    pub fn add(&mut self, packet: Packet<'a>) {
        let origin = Origin { pid: None, packet: packet.number, time: (packet.time * 1e6).round() / 1e6 };
        let ends = |from, to| (SocketAddr::new(packet.source, from), SocketAddr::new(packet.destination, to));
        if packet.protocol == IpNumber::TCP {
            let Ok(tcp) = TcpSlice::from_slice(&packet.payload) else { return };
            let ((from, to), sequence, is_syn) =
                (ends(tcp.source_port(), tcp.destination_port()), tcp.sequence_number(), tcp.syn());
            // Without a handshake to tell, the lower port is the server's.
            let is_from_client = if is_syn { !tcp.ack() } else { from.port() >= to.port() };
            let (opening, header) = ((is_syn && !tcp.ack()).then_some(sequence), tcp.header_len());
            if let Some((flow, is_client)) = self.flow(Protocol::Tcp, from, to, is_from_client, opening, origin) {
                flow.streams[usize::from(!is_client)].add(sequence, is_syn, after(packet.payload, header), origin);
            }
            return;
        }
        let kind = (packet.protocol, packet.payload.first().copied().unwrap_or_default());
        let (protocol, (from, to), is_from_client) = match UdpSlice::from_slice_lax(&packet.payload) {
            Ok(udp) if packet.protocol == IpNumber::UDP => (
                Protocol::Udp,
                ends(udp.source_port(), udp.destination_port()),
                udp.source_port() != 53 || udp.destination_port() == 53,
            ),
            _ if ECHO_REQUESTS.contains(&kind) || ECHO_REPLIES.contains(&kind) => {
                (Protocol::Icmp, ends(0, 0), ECHO_REQUESTS.contains(&kind))
            }
            // The remaining ICMP and IGMP packets are network housekeeping, and the remaining UDP
            // packets are malformed.
            _ if [IpNumber::ICMP, IpNumber::IPV6_ICMP, IpNumber::IGMP, IpNumber::UDP].contains(&packet.protocol) => {
                return;
            }
            _ => (Protocol::Raw, ends(0, 0), true),
        };
        if let Some((flow, is_client)) = self.flow(protocol, from, to, is_from_client, None, origin) {
            flow.datagrams.push((
                is_client,
                after(packet.payload, if protocol == Protocol::Raw { 0 } else { 8 }),
                origin,
            ));
        }
    }

    /// Returns the packet's flow, and whether its client sent the packet. A SYN with a new sequence number starts a new
    /// flow on the same ports.
    fn flow(
        &mut self,
        protocol: Protocol,
        from: SocketAddr,
        to: SocketAddr,
        is_from_client: bool,
        opening: Option<u32>,
        origin: Origin,
    ) -> Option<(&mut Flow<'a>, bool)> {
        let key = (protocol, from.min(to), from.max(to));
        let is_same = |index: &usize| opening.zip(self.all[*index].first_sequence).is_none_or(|(new, old)| new == old);
        let index = self.latest.get(&key).copied().filter(is_same).unwrap_or(self.all.len());
        if index == self.all.len() {
            self.is_over_limit |= index >= MAX_FLOWS;
            (!self.is_over_limit).then_some(())?;
            let (client, server) = if is_from_client { (from, to) } else { (to, from) };
            let (streams, datagrams) = Default::default();
            self.all.push(Flow { protocol, client, server, origin, streams, datagrams, first_sequence: None });
            self.latest.insert(key, index);
        }
        let flow = &mut self.all[index];
        if opening.is_some() && flow.client != from {
            // The SYN came late, and shows that the guess at the client was wrong.
            (flow.client, flow.server) = (from, to);
            flow.streams.swap(0, 1);
        }
        flow.first_sequence = flow.first_sequence.or(opening);
        let is_client = flow.client == from;
        Some((flow, is_client))
    }
}

fn after(bytes: Cow<[u8]>, header: usize) -> Cow<[u8]> {
    match bytes {
        Cow::Borrowed(bytes) => bytes.get(header..).unwrap_or_default().into(),
        Cow::Owned(bytes) => bytes.get(header..).unwrap_or_default().to_vec().into(),
    }
}
