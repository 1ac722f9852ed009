//! Tells the traffic that counts against a sample from that which only passed by.

use std::collections::HashSet;

use vivarium_model::evidence::run_of;
use vivarium_model::page::Request;
use vivarium_model::report::{Process, Report, Run, Severity};

use super::{is_suspect, with_host};
use crate::strings::{self, host_of};

/// What a page loads only to look right. A false login page takes these from the real site.
const PASSIVE_KINDS: [&str; 6] = ["image", "font", "stylesheet", "media", "manifest", "other"];
/// How much of a command line identifies it in a finding's evidence.
const COMPARED_BYTES: usize = 200;

/// Links, hosts, addresses and mutexes.
#[derive(Default)]
pub struct Traffic {
    guilty: HashSet<String>,
    innocent: HashSet<String>,
    /// An event log holds all that a computer did, so there nothing is guilty just for being seen.
    has_log: bool,
}

impl Traffic {
    pub fn of(report: &Report) -> Self {
        let mut traffic = Self::default();
        for run in &report.runs {
            if run.log.is_some() {
                traffic.add_log(report, run);
                continue;
            }
            let (is_suspect, network) = (is_suspect(report, run.item), &run.network);
            match &run.page {
                Some(page) => {
                    for request in &page.requests {
                        traffic.side(is_suspect && !is_innocent(request)).extend(with_host(&request.url));
                    }
                    traffic.side(is_suspect).extend(page.content.forms.iter().flat_map(|it| with_host(&it.target)));
                    // The capture repeats the requests, and adds what the browser fetched by itself.
                    traffic.innocent.extend(network.http.iter().flat_map(|http| with_host(&http.url)));
                    traffic.innocent.extend(network.dns.iter().map(|lookup| lookup.name.to_lowercase()));
                }
                None => {
                    let side = traffic.side(is_suspect);
                    side.extend(network.http.iter().flat_map(|http| with_host(&http.url)));
                    side.extend(network.dns.iter().map(|lookup| lookup.name.to_lowercase()));
                    side.extend(network.mail.iter().flat_map(|mail| mail.to.iter().chain([&mail.from])).cloned());
                    side.extend(run.mutexes.iter().cloned());
                    for found in run.processes.iter().flat_map(|process| strings::find(process.command_line.as_bytes()))
                    {
                        side.extend(with_host(found.text).chain([found.text.to_lowercase()]));
                    }
                }
            }
            for connection in &network.connections {
                let is_excused = connection.host.as_ref().is_some_and(|host| traffic.excuses(host));
                let address = connection.address.to_string();
                let is_guilty = is_suspect && !is_excused && !(run.page.is_some() && traffic.excuses(&address));
                traffic.side(is_guilty).insert(address);
            }
        }
        traffic
    }

    /// Blames only what the events that weigh against the log name.
    fn add_log(&mut self, report: &Report, run: &Run) {
        self.has_log = true;
        let weighty = report.findings.iter().filter(|it| it.item == run.item && it.severity >= Severity::Medium);
        for seen in weighty.flat_map(|it| &it.evidence).filter(|seen| run_of(&seen.file) == Some(run.number)) {
            // The summary of a process's start has only the beginning of its command line, and that undecoded.
            let is_started = |process: &&Process| {
                let start = &process.command_line[..process.command_line.floor_char_boundary(COMPARED_BYTES)];
                seen.pid == Some(process.pid) && seen.summary.contains(start)
            };
            let started = run.processes.iter().filter(is_started);
            let texts = started.flat_map(|process| process.decoded.iter().chain([&process.command_line]));
            for found in texts.chain([&seen.summary]).flat_map(|text| strings::find(text.as_bytes())) {
                self.guilty.extend(with_host(found.text).chain([found.text.to_lowercase()]));
            }
        }
    }

    /// Returns whether this link, host or address, which something used, counts against the submission.
    pub fn blames(&self, key: &str) -> bool {
        if self.has_log { self.guilty.contains(key) } else { !self.excuses(key) }
    }

    fn side(&mut self, is_guilty: bool) -> &mut HashSet<String> {
        if is_guilty { &mut self.guilty } else { &mut self.innocent }
    }

    /// Returns whether only innocent traffic went to this link, host or address.
    fn excuses(&self, key: &str) -> bool {
        let is_innocent = |key: &str| self.innocent.contains(key) && !self.guilty.contains(key);
        is_innocent(key) || host_of(key).is_some_and(is_innocent)
    }
}

/// Once it has the password, a false login page sends its reader on to the real site.
fn is_innocent(request: &Request) -> bool {
    let is_passive = PASSIVE_KINDS.contains(&request.kind.as_str());
    !request.has_password && request.method == "GET" && (is_passive || request.follows_password)
}
