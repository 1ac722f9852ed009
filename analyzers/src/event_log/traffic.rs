//! Lists the lookups and connections that a log records. A log has none of their content.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use vivarium_model::event::{Event, Protocol, SocketActivity};
use vivarium_model::event_log::Record;
use vivarium_model::report::{Connection, IndicatorKind, Lookup, Network, Observation, Origin, Source};
use vivarium_model::text::shorten;

use crate::behaviour::seconds;
use crate::network::MAX_LISTED;
use crate::notes::Notes;
use crate::reputation;

const MAX_NAME_CHARACTERS: usize = 255;
const MAX_ANSWERS: usize = 50;

#[derive(Default)]
pub struct Traffic {
    network: Network,
    /// The place of each name in the list of lookups.
    lookups: HashMap<String, usize>,
    /// The name that each address was last resolved from.
    names: HashMap<IpAddr, String>,
    connections: HashSet<(u32, Protocol, SocketAddr)>,
}

impl Traffic {
    pub fn add_lookup(&mut self, event: &Event, record: &Record, place: Observation, notes: &mut Notes) {
        let name = shorten(record.text("QueryName"), MAX_NAME_CHARACTERS).to_lowercase();
        // Sysmon writes an IPv4 address in IPv6's form, and other answers with their type before them.
        let answers = record.text("QueryResults").split(';').filter_map(|answer| answer.parse::<IpAddr>().ok());
        let answers: Vec<_> = answers.map(|address| address.to_canonical()).take(MAX_ANSWERS).collect();
        self.names.extend(answers.iter().map(|address| (*address, name.clone())));
        if let Some(known) = self.lookups.get(&name) {
            return self.network.dns[*known].count += 1;
        }
        notes.indicators.add(IndicatorKind::Domain, &name, Source::Network);
        reputation::check_peer(&name, place, notes);
        self.lookups.insert(name.clone(), self.network.dns.len());
        let answers = answers.iter().map(ToString::to_string).collect();
        self.network.dns.push(Lookup { name, kind: String::new(), answers, count: 1, origin: origin(event) });
    }

    /// A process's connections to one port of one address are listed once.
    pub fn add_connection(
        &mut self,
        (event, socket): (&Event, &SocketActivity),
        record: &Record,
        place: Observation,
        notes: &mut Notes,
    ) {
        let Some(server) = socket.address.map(|address| SocketAddr::new(address.to_canonical(), socket.port)) else {
            return;
        };
        if !self.connections.insert((event.pid, socket.protocol, server)) {
            return;
        }
        notes.indicators.add(IndicatorKind::Ip, &server.ip().to_string(), Source::Network);
        reputation::check_peer(&server.ip().to_string(), place, notes);
        let own = ["SourceIp", "SourceAddress"].iter().find_map(|name| record.text(name).parse().ok());
        let client = SocketAddr::new(own.unwrap_or(Ipv4Addr::UNSPECIFIED.into()), socket.local_port);
        let host = self.names.get(&server.ip()).cloned();
        self.network
            .connections
            .push(Connection { host, ..Connection::new(socket.protocol, client, server, origin(event)) });
    }

    pub fn finish(mut self, notes: &mut Notes) -> Network {
        notes.keep("network.dns", &mut self.network.dns, MAX_LISTED);
        notes.keep("network.connections", &mut self.network.connections, MAX_LISTED);
        self.network
    }
}

fn origin(event: &Event) -> Origin {
    Origin { pid: Some(event.pid), packet: 0, time: seconds(event.time_us) }
}
