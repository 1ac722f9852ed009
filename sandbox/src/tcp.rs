//! A user-space TCP stack, built on smoltcp. Each connection is polled separately, so the cost of a packet does not
//! grow with the number of connections.

use std::net::IpAddr;

use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet};
use smoltcp::phy::{self, DeviceCapabilities, Medium};
use smoltcp::socket::tcp::{Socket, SocketBuffer};
use smoltcp::time::Instant;
use smoltcp::wire::{HardwareAddress, IpCidr};

pub struct Endpoint {
    sockets: SocketSet<'static>,
    handle: SocketHandle,
}

impl Endpoint {
    pub fn new(buffer_bytes: usize) -> Self {
        let buffer = || SocketBuffer::new(vec![0; buffer_bytes]);
        let mut socket = Socket::new(buffer(), buffer());
        socket.set_nagle_enabled(false);
        socket.set_ack_delay(None);
        let mut sockets = SocketSet::new(Vec::new());
        Self { handle: sockets.add(socket), sockets }
    }

    pub fn socket(&mut self) -> &mut Socket<'static> {
        self.sockets.get_mut(self.handle)
    }
}

/// A network interface that answers for every IP address.
pub struct Stack {
    pub interface: Interface,
    link: Link,
}

impl Stack {
    pub fn new(addresses: &[IpAddr], mtu: usize) -> Self {
        let mut link = Link { mtu, arrived: None, sent: Vec::new() };
        let mut config = Config::new(HardwareAddress::Ip);
        config.random_seed = Instant::now().total_micros().cast_unsigned();
        let mut interface = Interface::new(config, &mut link, Instant::now());
        interface.update_ip_addrs(|own| own.extend(addresses.iter().map(|address| IpCidr::new((*address).into(), 0))));
        interface.set_any_ip(true);
        Self { interface, link }
    }

    /// Hands an IP packet, if there is one, to a connection, and lets that send what it has.
    pub fn poll(&mut self, endpoint: &mut Endpoint, packet: Option<&[u8]>) {
        self.link.arrived = packet.map(<[u8]>::to_vec);
        self.interface.poll(Instant::now(), &mut self.link, &mut endpoint.sockets);
    }

    /// Answers with a reset.
    pub fn refuse(&mut self, packet: &[u8]) {
        self.poll(&mut Endpoint::new(0), Some(packet));
    }

    pub fn take_sent(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.link.sent)
    }
}

struct Link {
    mtu: usize,
    arrived: Option<Vec<u8>>,
    sent: Vec<Vec<u8>>,
}

struct Arrived(Vec<u8>);
struct Slot<'a>(&'a mut Vec<Vec<u8>>);

impl phy::Device for Link {
    type RxToken<'a> = Arrived;
    type TxToken<'a> = Slot<'a>;

    fn receive(&mut self, _: Instant) -> Option<(Arrived, Slot<'_>)> {
        Some((Arrived(self.arrived.take()?), Slot(&mut self.sent)))
    }

    fn transmit(&mut self, _: Instant) -> Option<Slot<'_>> {
        Some(Slot(&mut self.sent))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        (capabilities.medium, capabilities.max_transmission_unit) = (Medium::Ip, self.mtu);
        capabilities
    }
}

impl phy::RxToken for Arrived {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(&self.0)
    }
}

impl phy::TxToken for Slot<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, fill: F) -> R {
        let mut packet = vec![0; length];
        let result = fill(&mut packet);
        self.0.push(packet);
        result
    }
}

#[cfg(test)]
mod tests {
    use etherparse::{IpNumber, Ipv4Header, PacketBuilder};
    use smoltcp::wire::TcpPacket;

    use super::*;

    const HOST: [u8; 4] = [192, 0, 2, 1];
    const GUEST: [u8; 4] = [192, 0, 2, 2];
    const IP_HEADER_BYTES: usize = 20;

    /// Wraps a segment in an IP packet with valid checksums, without which the stack would not read it.
    fn packet(mut segment: Vec<u8>, acknowledged: u32) -> Option<Vec<u8>> {
        let mut fields = TcpPacket::new_checked(&mut segment).ok()?;
        fields.set_ack_number(fields.ack_number() + acknowledged as usize / 2 + (acknowledged as usize).div_ceil(2));
        fields.fill_checksum(&IpAddr::from(GUEST).into(), &IpAddr::from(HOST).into());
        let mut header = Ipv4Header::new(segment.len().try_into().ok()?, 64, IpNumber::TCP, GUEST, HOST).ok()?;
        header.header_checksum = header.calc_header_checksum();
        Some([&header.to_bytes()[..], &segment].concat())
    }

    /// Opens a connection from the host, feeds it these segments, and returns how many bytes it has received.
    fn received(segments: [&[u8]; 2]) -> usize {
        let (mut stack, mut endpoint) = (Stack::new(&[HOST.into()], 1500), Endpoint::new(4096));
        endpoint.socket().connect(stack.interface.context(), (IpAddr::from(GUEST), 7), 9).unwrap();
        stack.poll(&mut endpoint, None);
        let first = TcpPacket::new_unchecked(&stack.take_sent()[0][IP_HEADER_BYTES..]).seq_number().0.cast_unsigned();
        for segment in segments {
            stack.poll(&mut endpoint, packet(segment.into(), first).as_deref());
        }
        endpoint.socket().recv_queue()
    }

    #[test]
    fn fuzzed_segments_deliver_no_more_than_they_hold() {
        let start = |sequence| PacketBuilder::ipv4(GUEST, HOST, 64).tcp(7, 9, sequence, 60_000).ack(1);
        let (mut accepted, mut data) = (Vec::new(), Vec::new());
        start(0).syn().write(&mut accepted, b"").unwrap();
        start(1).write(&mut data, b"12345").unwrap();
        let (accepted, data) = (&accepted[IP_HEADER_BYTES..], &data[IP_HEADER_BYTES..]);
        assert_eq!(received([accepted, data]), 5);
        vivarium_fuzzing::fuzz(&[accepted, data], |segment| {
            received([accepted, segment]) <= segment.len() && received([segment, data]) <= segment.len() + data.len()
        });
    }
}
