//! Maps a run's DNS lookups, HTTP requests and connections to Sigma fields, and matches them against the rules.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};
use vivarium_model::launcher::Platform;
use vivarium_model::policy::GATEWAY_V4;
use vivarium_model::report::{Connection, Network, Observation, Origin};
use vivarium_model::text::name_of;

use super::{Behaviour, fields, is_windows_image};
use crate::notes::Notes;
use crate::strings::host_of;

const DNS_PORT: u16 = 53;

/// Returns the peer of each connection. A sample can claim any name in a handshake or a header, so a name counts only
/// if it resolved to the connection's address.
fn peers(network: &Network) -> Vec<String> {
    let answers = network.dns.iter().flat_map(|lookup| lookup.answers.iter().map(|answer| (&lookup.name, answer)));
    let answers: HashSet<_> = answers.collect();
    let peer = |Connection { host, address, .. }: &Connection| {
        let address = address.to_string();
        host.clone().filter(|host| answers.contains(&(host, &address))).unwrap_or(address)
    };
    network.connections.iter().map(peer).collect()
}

/// Matches the traffic against the rules, and then evaluates the pending correlations.
pub fn check(network: &Network, file: &str, behaviour: &Behaviour, notes: &mut Notes) {
    // The capture's clock differs from the event log's, so traffic takes the time of its process's last socket call.
    let last_calls: HashMap<_, _> = behaviour.sockets.iter().map(|(pid, time_us, _)| (*pid, *time_us)).collect();
    let last_of_all = behaviour.sockets.last().map_or(0, |(_, time_us, _)| *time_us);
    let peers = peers(network);
    let flows = || network.connections.iter().zip(&peers);
    let of_http = flows().filter(|(flow, _)| flow.service.as_deref() == Some("http"));
    let by_packet: BTreeMap<_, _> = of_http.map(|(flow, peer)| (flow.origin.packet, peer)).collect();
    let mut match_rules = |category: &str, Origin { pid, packet, .. }: Origin, summary: String, mut all: Value| {
        let process = pid.and_then(|pid| behaviour.process(pid));
        let platform = match process {
            _ if behaviour.platform == Platform::Browser => Platform::Browser,
            Some(process) if is_windows_image(&process.image) => Platform::Windows,
            Some(_) => Platform::Linux,
            None => behaviour.platform,
        };
        let fields = || {
            pid.inspect(|pid| fields::add_process(&mut all, *pid, behaviour));
            all
        };
        let (packet, time_us) = ((packet > 0).then_some(packet), pid.and_then(|pid| last_calls.get(&pid)));
        let observe = || Observation { summary: summary.clone(), file: file.into(), pid, packet, ..Default::default() };
        notes.match_event((platform, &[category]), *time_us.unwrap_or(&last_of_all), fields, observe);
    };
    for lookup in &network.dns {
        let fields = json!({ "QueryName": lookup.name, "QueryType": lookup.kind, "Peer": lookup.name });
        match_rules("dns_query", lookup.origin, format!("looked up {} ({})", lookup.name, lookup.kind), fields);
    }
    for http in &network.http {
        let header = |wanted| http.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|it| &it.1);
        let fields = json!({
            "Method": http.method,
            "Url": http.url,
            "Host": host_of(&http.url),
            "UserAgent": header("User-Agent"),
            "ContentType": header("Content-Type"),
            "Peer": by_packet.range(..=http.origin.packet).next_back().map(|(_, peer)| peer),
            "Body": http.body,
            "BodySize": http.body_size,
        });
        match_rules("http_request", http.origin, format!("requested {} {}", http.method, http.url), fields);
    }
    for (flow, peer) in flows() {
        let fields = json!({
            "Protocol": flow.protocol,
            "Service": flow.service,
            "DestinationIp": flow.address,
            "DestinationPort": flow.port,
            "DestinationHostname": flow.host,
            "Peer": peer,
            "Sent": flow.sent,
            "Received": flow.received,
            "Preview": flow.preview,
        });
        let (host, how) = (flow.host.clone().unwrap_or(flow.address.to_string()), name_of(&flow.protocol));
        let summary =
            format!("sent {} bytes of {} to {host}:{}", flow.sent, flow.service.as_ref().unwrap_or(&how), flow.port);
        match_rules("network_flow", flow.origin, summary, fields);
    }
    notes.conclude();
    let is_inside =
        |flow: &Connection| flow.address.is_loopback() || flow.port == DNS_PORT && flow.address == GATEWAY_V4;
    let outside = flows().filter(|(flow, _)| !is_inside(flow)).map(|(_, peer)| peer);
    let hosts: Vec<_> =
        network.dns.iter().map(|lookup| lookup.name.as_str()).chain(outside.map(String::as_str)).collect();
    notes.suppress_traffic(file.rsplit_once('/').unwrap_or_default().0, &hosts);
}
