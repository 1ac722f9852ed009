//! Detects patterns that span many flows: scans, beacons, generated domains and DNS tunnels.

use std::collections::{BTreeMap, BTreeSet};

use vivarium_model::event::Protocol;
use vivarium_model::report::{Network, Observation, Origin};

use super::names::{looks_random, split};
use crate::notes::Notes;

const SCAN_TARGETS: usize = 20;
const FIRST_EPHEMERAL_PORT: u16 = 32_768;
const BEACON_CALLS: usize = 5;
const BEACON_MIN_SECONDS: f64 = 0.5;
/// How far an interval may differ from the median, as a fraction of it, and the share of intervals that must comply.
const BEACON_JITTER: f64 = 0.35;
const BEACON_STEADY_SHARE: f64 = 0.75;
const GENERATED_DOMAINS: usize = 8;
const TUNNEL_NAMES: usize = 5;
const TUNNEL_CHARACTERS: usize = 200;

type Sighting = (String, Origin);
type Detector = fn(&Network) -> Vec<Sighting>;

pub fn find(network: &Network, file: &str, notes: &mut Notes) {
    let detectors: [(&str, Detector); 4] = [
        ("network-scan", scans),
        ("network-beacon", beacons),
        ("generated-domains", generated_domains),
        ("dns-tunnel", tunnels),
    ];
    for (id, detect) in detectors {
        for (summary, Origin { pid, packet, .. }) in detect(network) {
            let packet = (packet > 0).then_some(packet);
            notes.found(
                notes.rules.detector(id),
                Observation { summary, file: file.into(), pid, packet, ..Default::default() },
            );
        }
    }
}

/// Distinct values by key, each key with where it was first seen.
struct Groups<K, V>(BTreeMap<K, (BTreeSet<V>, Origin)>);

impl<K: Ord, V: Ord> FromIterator<(K, V, Origin)> for Groups<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V, Origin)>>(entries: I) -> Self {
        let mut groups = BTreeMap::new();
        for (key, value, origin) in entries {
            groups.entry(key).or_insert_with(|| (BTreeSet::new(), origin)).0.insert(value);
        }
        Self(groups)
    }
}

impl<K, V> Groups<K, V> {
    fn sightings(self, least: usize, describe: impl Fn(K, BTreeSet<V>) -> Option<String>) -> Vec<Sighting> {
        let large = self.0.into_iter().filter(|(_, (values, _))| values.len() >= least);
        large.filter_map(|(key, (values, origin))| Some((describe(key, values)?, origin))).collect()
    }
}

/// Finds port scans and host sweeps. A browser also reaches many hosts, but it uses names and exchanges data.
fn scans(network: &Network) -> Vec<Sighting> {
    let probes = || {
        network.connections.iter().filter(|connection| match connection.protocol {
            // Loopback traffic shows no bytes, and programs use high loopback ports to talk to their own components.
            _ if connection.address.is_loopback() && connection.port >= FIRST_EPHEMERAL_PORT => false,
            Protocol::Tcp => connection.sent <= 256 && connection.received <= 256 && connection.service.is_none(),
            Protocol::Udp => connection.received == 0,
            _ => true,
        })
    };
    let ports: Groups<_, _> = probes().map(|probe| ((probe.source, probe.address), probe.port, probe.origin)).collect();
    let unnamed = probes().filter(|probe| probe.host.is_none());
    let hosts: Groups<_, _> = unnamed.map(|probe| ((probe.source, probe.port), probe.address, probe.origin)).collect();
    let mut found =
        ports.sightings(SCAN_TARGETS, |(_, address), ports| Some(format!("probed {} ports of {address}", ports.len())));
    found.extend(hosts.sightings(SCAN_TARGETS, |(_, port), hosts| {
        let how = if port == 0 { "with ping".into() } else { format!("on port {port}") };
        Some(format!("probed {} addresses {how}, from {}", hosts.len(), hosts.first()?))
    }));
    found
}

fn beacons(network: &Network) -> Vec<Sighting> {
    let requests =
        network.http.iter().map(|http| (http.url.split('?').next().unwrap_or_default().to_owned(), http.origin));
    let others = network.connections.iter().filter(|connection| {
        connection.port != 0
            && !connection.address.is_loopback()
            && !matches!(connection.service.as_deref(), Some("http" | "dns" | "ntp" | "dhcp"))
    });
    let others = others.map(|other| {
        (format!("{}:{}", other.host.clone().unwrap_or_else(|| other.address.to_string()), other.port), other.origin)
    });
    let calls: Groups<_, _> =
        requests.chain(others).map(|(target, origin)| (target, (origin.time * 1000.0) as i64, origin)).collect();
    calls.sightings(BEACON_CALLS, |target, times| {
        let mut pauses: Vec<_> =
            times.iter().zip(times.iter().skip(1)).map(|(earlier, later)| later.abs_diff(*earlier)).collect();
        pauses.sort_unstable();
        let usual = pauses[pauses.len() / 2] as f64;
        let steady = pauses.iter().filter(|pause| (**pause as f64 - usual).abs() <= usual * BEACON_JITTER).count();
        let is_beacon =
            usual >= BEACON_MIN_SECONDS * 1000.0 && steady as f64 >= pauses.len() as f64 * BEACON_STEADY_SHARE;
        is_beacon.then(|| format!("called {target} {} times, about every {:.1} seconds", times.len(), usual / 1000.0))
    })
}

fn generated_domains(network: &Network) -> Vec<Sighting> {
    let domains = network.dns.iter().filter_map(|lookup| Some((split(&lookup.name)?.1, lookup.origin)));
    let (random, ordinary): (Vec<_>, Vec<_>) =
        domains.partition(|(domain, _)| domain.split('.').next().is_some_and(looks_random));
    let ordinary: BTreeSet<_> = ordinary.into_iter().map(|(domain, _)| domain).collect();
    let random: Groups<_, _> = random.into_iter().map(|(domain, origin)| ((), domain, origin)).collect();
    // The threshold grows with the ordinary domains, because a day of browsing meets a few odd names among hundreds.
    random.sightings(GENERATED_DOMAINS.max(ordinary.len() / 4), |(), domains| {
        let examples: Vec<_> = domains.iter().take(3).copied().collect();
        Some(format!("looked up {} random-looking domains, such as {}", domains.len(), examples.join(", ")))
    })
}

fn tunnels(network: &Network) -> Vec<Sighting> {
    let names = network.dns.iter().filter(|lookup| !lookup.name.ends_with(".arpa")).filter_map(|lookup| {
        let (front, domain) = split(&lookup.name)?;
        front.split('.').any(|label| label.len() >= 12 && looks_random(label)).then_some((domain, front, lookup.origin))
    });
    names.collect::<Groups<_, _>>().sightings(TUNNEL_NAMES, |domain, fronts| {
        let characters: usize = fronts.iter().map(|front| front.len()).sum();
        (characters >= TUNNEL_CHARACTERS)
            .then(|| format!("sent {characters} encoded characters in {} names under {domain}", fronts.len()))
    })
}
