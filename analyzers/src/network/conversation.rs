//! Extracts the packets of one conversation from a capture, so that a user can see the traffic behind a finding.

use std::net::SocketAddr;

use etherparse::{IpNumber, TcpSlice, UdpSlice};
use serde::{Deserialize, Serialize};

use super::packets::{self, Packet};

const MAX_PACKETS: usize = 40;
const MAX_DATA_BYTES: usize = 2048;

#[derive(Debug, Serialize, Deserialize)]
pub struct Shown {
    pub number: u64,
    pub time: f64,
    pub protocol: String,
    pub from: SocketAddr,
    pub to: SocketAddr,
    pub size: usize,
    /// The first bytes of the payload.
    pub data: Vec<u8>,
}

/// Returns the packet numbered `first`, and the later packets between the same endpoints that carry data.
pub fn conversation(capture: &[u8], first: u64) -> Vec<Shown> {
    let mut shown: Vec<Shown> = Vec::new();
    packets::read(capture, |packet| {
        if packet.number < first || shown.len() >= MAX_PACKETS {
            return;
        }
        let next = show(&packet);
        let continues =
            |start: &Shown| [(start.from, start.to), (start.to, start.from)].contains(&(next.from, next.to));
        if next.number == first || next.size > 0 && shown.first().is_some_and(continues) {
            shown.push(next);
        }
    });
    shown
}

fn show(packet: &Packet) -> Shown {
    let payload = &packet.payload[..];
    let parts = match packet.protocol {
        IpNumber::TCP => {
            TcpSlice::from_slice(payload).ok().map(|tcp| (tcp.source_port(), tcp.destination_port(), tcp.payload()))
        }
        IpNumber::UDP => {
            UdpSlice::from_slice_lax(payload).ok().map(|udp| (udp.source_port(), udp.destination_port(), udp.payload()))
        }
        _ => None,
    };
    let (source_port, port, data) = parts.unwrap_or((0, 0, payload));
    Shown {
        number: packet.number,
        time: packet.time,
        protocol: packet.protocol.keyword_str().unwrap_or("IP").into(),
        from: SocketAddr::new(packet.source, source_port),
        to: SocketAddr::new(packet.destination, port),
        size: data.len(),
        data: data[..data.len().min(MAX_DATA_BYTES)].into(),
    }
}
