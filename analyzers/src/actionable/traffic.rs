//! Tells the traffic that counts against a sample from that which only passed by.

use std::collections::HashSet;

use vivarium_model::page::Request;
use vivarium_model::report::Report;

use super::{is_suspect, with_host};
use crate::strings::{self, host_of};

/// What a page loads only to look right. A false login page takes these from the real site.
const PASSIVE_KINDS: [&str; 6] = ["image", "font", "stylesheet", "media", "manifest", "other"];

/// Links, hosts, addresses and mutexes.
#[derive(Default)]
pub struct Traffic {
    guilty: HashSet<String>,
    innocent: HashSet<String>,
}

impl Traffic {
    pub fn of(report: &Report) -> Self {
        let mut traffic = Self::default();
        for run in &report.runs {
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

    fn side(&mut self, is_guilty: bool) -> &mut HashSet<String> {
        if is_guilty { &mut self.guilty } else { &mut self.innocent }
    }

    /// Returns whether only innocent traffic went to this link, host or address.
    pub fn excuses(&self, key: &str) -> bool {
        let is_innocent = |key: &str| self.innocent.contains(key) && !self.guilty.contains(key);
        is_innocent(key) || host_of(key).is_some_and(is_innocent)
    }
}

/// Once it has the password, a false login page sends its reader on to the real site.
fn is_innocent(request: &Request) -> bool {
    let is_passive = PASSIVE_KINDS.contains(&request.kind.as_str());
    !request.has_password && request.method == "GET" && (is_passive || request.follows_password)
}
