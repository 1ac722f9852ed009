//! Attributes a capture's flows to the processes that the monitor saw open them.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use vivarium_model::event::{Protocol, SocketActivity};
use vivarium_model::report::{Connection, Origin};

use super::flows::Flow;
use crate::behaviour::seconds;

/// A process id, a time in microseconds, and what the process did.
pub type SocketEvent = (u32, u64, SocketActivity);

pub struct Owners<'a> {
    /// The socket events not yet matched to a flow, by local port and peer. Each is a queue because ports are reused.
    unclaimed: HashMap<(Protocol, u16, SocketAddr), VecDeque<&'a SocketEvent>>,
    /// The fallback for ping and raw sockets, whose packets do not carry the socket's port.
    by_address: HashMap<IpAddr, u32>,
}

impl<'a> Owners<'a> {
    pub fn new(events: &'a [SocketEvent]) -> Self {
        let mut owners = Self { unclaimed: HashMap::new(), by_address: HashMap::new() };
        for event @ (pid, _, socket) in events {
            let Some(address) = socket.address else { continue };
            owners.by_address.insert(address, *pid);
            if [Protocol::Tcp, Protocol::Udp].contains(&socket.protocol) {
                let key = (socket.protocol, socket.local_port, SocketAddr::new(address, socket.port));
                owners.unclaimed.entry(key).or_default().push_back(event);
            }
        }
        owners
    }

    pub fn claim(&mut self, flow: &Flow) -> Option<u32> {
        let Some(events) = self.unclaimed.get_mut(&(flow.protocol, flow.client.port(), flow.server)) else {
            return self.by_address.get(&flow.server.ip()).copied();
        };
        let pid = events.pop_front().map(|(pid, ..)| *pid);
        // UDP has no handshake, so the capture shows two uses of one port as one conversation.
        if flow.protocol == Protocol::Udp {
            events.clear();
        }
        pid.or_else(|| self.by_address.get(&flow.server.ip()).copied())
    }

    /// Returns the connections that never appeared in the capture, such as those to the guest itself.
    pub fn unseen(self) -> Vec<Connection> {
        let mut events: Vec<_> = self.unclaimed.into_values().flatten().collect();
        events.sort_by_key(|(pid, time_us, socket)| (*time_us, *pid, socket.local_port));
        let connection = |(pid, time_us, socket): &SocketEvent| {
            let address = socket.address?;
            let source = if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
            let origin = Origin { pid: Some(*pid), packet: 0, time: seconds(*time_us) };
            Some(Connection::new(
                socket.protocol,
                SocketAddr::new(source, socket.local_port),
                SocketAddr::new(address, socket.port),
                origin,
            ))
        };
        events.into_iter().filter_map(connection).collect()
    }
}
