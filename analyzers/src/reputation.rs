//! Compares an item's files, its senders, and the hosts that it names or reaches, with the operator's known-bad lists.

use vivarium_model::event_log::Record;
use vivarium_model::evidence::item_path;
use vivarium_model::hash::Sha256;
use vivarium_model::report::{GapCode, Indicator, Item, MailHeaders, Network, Observation, OtherHashes, Run, Source};

use crate::notes::{Notes, Subject};
use crate::strings::host_of;
use crate::structure::address_in;

const FILE: &str = "known-bad-file";
const REACHED: &str = "known-bad-host-reached";
const NAMED: &str = "known-bad-host-named";
const SENDER: &str = "known-bad-sender";

pub fn check(items: &[Item], runs: &[Run], indicators: &[Indicator], notes: &mut Notes) {
    let mut reported = std::mem::take(&mut notes.known_bad_hosts);
    for run in runs {
        notes.item = run.item;
        for dropped in &run.dropped {
            check_file(
                &format!("dropped {}", dropped.path),
                &dropped.sha256,
                &dropped.other_hashes,
                &dropped.file,
                notes,
            );
        }
    }
    for item in items {
        let file = item_path(&item.sha256);
        notes.item = item.id;
        check_file(&item.name, &item.sha256, &item.other_hashes, &file, notes);
        reported.extend(item.details.mail.iter().flat_map(|mail| check_senders(mail, &file, notes)));
        for link in &item.details.links {
            let place = Observation { summary: "links to".into(), file: file.clone(), ..Default::default() };
            reported.extend(check_place(NAMED, &link.url, place, notes));
        }
    }
    // An indicator seen only in guest memory is skipped below, because that memory may come from anywhere.
    let Some(first) = items.first() else { return };
    notes.item = first.id;
    for Indicator { value, .. } in
        indicators.iter().filter(|it| it.kind.is_network() && it.sources != [Source::GuestMemory])
    {
        if !reported.contains(&host_of(value).unwrap_or(value).to_lowercase()) {
            let place = Observation { summary: "names".into(), file: item_path(&first.sha256), ..Default::default() };
            check_place(NAMED, value, place, notes);
        }
    }
}

/// Leaves a gap on the current item if it had more addresses than are collected, since no list is asked about the rest.
pub fn note_unchecked(notes: &mut Notes) {
    if let Some(most) = notes.indicators.exceeded_limit.take() {
        notes.gap(
            GapCode::LimitExceeded,
            format!("only the first {most} addresses were compared with the known-bad lists"),
        );
    }
}

/// Returns the listed addresses and servers among those that a mail came from.
fn check_senders(mail: &MailHeaders, file: &str, notes: &mut Notes) -> Vec<String> {
    let mailboxes = [
        ("is from", &mail.from[..]),
        ("takes replies at", &mail.reply_to),
        ("has the return path", mail.return_path.as_slice()),
    ];
    let mailboxes =
        mailboxes.into_iter().flat_map(|(role, all)| all.iter().filter_map(move |it| Some((role, address_in(it)?))));
    let servers = mail.relays.iter().chain(&mail.sending_host).map(|server| ("was sent by", server.clone()));
    let mut listed = Vec::new();
    for (role, value) in mailboxes.chain(servers) {
        let Some(list) = notes.rules.listed_in(&value) else { continue };
        let summary = format!("{role} {value}, which is on the list {list}");
        let subject = Subject { host: value.rsplit('@').next(), ..Subject::default() };
        let seen = Observation { summary, file: file.into(), ..Default::default() };
        notes.found_about(notes.rules.detector(SENDER), seen, subject);
        listed.extend(value.rsplit_once('@').map(|(_, domain)| domain.to_owned()));
        listed.push(value);
    }
    listed
}

fn check_file(name: &str, sha256: &Sha256, others: &OtherHashes, file: &str, notes: &mut Notes) {
    let mut hashes = [Some(sha256.as_str()), others.sha1.as_deref(), others.md5.as_deref()].into_iter().flatten();
    if let Some((hash, list)) = hashes.find_map(|hash| Some((hash, notes.rules.listed_in(hash)?))) {
        let seen = Observation {
            summary: format!("{name}: {hash} is on the list {list}"),
            file: file.into(),
            ..Default::default()
        };
        notes.found_about(
            notes.rules.detector(FILE),
            seen,
            Subject { sha256: Some(sha256.as_str()), ..Subject::default() },
        );
    }
}

pub fn check_traffic(network: &Network, file: &str, notes: &mut Notes) {
    let lookups = network.dns.iter().map(|lookup| (lookup.name.clone(), lookup.origin));
    let requests = network.http.iter().map(|http| (http.url.clone(), http.origin));
    let handshakes = network.tls.iter().filter_map(|tls| Some((tls.server_name.clone()?, tls.origin)));
    let peers = network.connections.iter().map(|connection| (connection.address.to_string(), connection.origin));
    let all = lookups.chain(requests).chain(handshakes).chain(peers);
    let listed: Vec<_> = all
        .filter_map(|(value, origin)| {
            let (pid, packet) = (origin.pid, (origin.packet > 0).then_some(origin.packet));
            check_place(
                REACHED,
                &value,
                Observation { summary: "reached for".into(), file: file.into(), pid, packet, ..Default::default() },
                notes,
            )
        })
        .collect();
    notes.known_bad_hosts.extend(listed);
}

/// Checks a name or an address that an event log shows to have been reached for.
pub fn check_peer(value: &str, place: Observation, notes: &mut Notes) {
    let listed = check_place(REACHED, value, Observation { summary: "reached for".into(), ..place }, notes);
    notes.known_bad_hosts.extend(listed);
}

/// Checks the hashes that Sysmon gives for a file, as in `MD5=…,SHA256=…`.
pub fn check_logged_hashes(record: &Record, place: impl Fn() -> Observation, notes: &mut Notes) {
    let all =
        ["Hashes", "Hash"].iter().flat_map(|name| record.text(name).split(',')).filter_map(|it| it.split_once('='));
    let hashes: Vec<_> = all.filter(|(kind, _)| *kind != "IMPHASH").map(|(_, hash)| hash.to_lowercase()).collect();
    if let Some((hash, list)) = hashes.iter().find_map(|hash| Some((hash, notes.rules.listed_in(hash)?))) {
        let (place, sha256) = (place(), hashes.iter().map(String::as_str).max_by_key(|hash| hash.len()));
        let seen = Observation { summary: format!("{hash} is on the list {list}: {}", place.summary), ..place };
        notes.found_about(notes.rules.detector(FILE), seen, Subject { sha256, ..Subject::default() });
    }
}

/// Returns the host, if it or the URL is listed.
fn check_place(detector: &str, value: &str, place: Observation, notes: &mut Notes) -> Option<String> {
    let host = host_of(value).unwrap_or(value);
    let list = notes.rules.listed_in(value).or_else(|| notes.rules.listed_in(host))?;
    let summary = format!("{} {value}, which is on the list {list}", place.summary);
    notes.found_about(
        notes.rules.detector(detector),
        Observation { summary, ..place },
        Subject { host: Some(host), ..Subject::default() },
    );
    Some(host.into())
}
