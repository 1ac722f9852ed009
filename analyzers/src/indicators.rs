//! Collects and deduplicates indicators of compromise, and drops those that come from the guest or
//! the simulated internet.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::net::{IpAddr, Ipv4Addr};

use memchr::memmem;
use vivarium_model::policy::{GATEWAY_V4, GATEWAY_V6, GUEST_V4, GUEST_V6, SIMULATED_V4, SIMULATED_V6};
use vivarium_model::report::{Indicator, IndicatorKind, Source};
use vivarium_model::text::shorten;

use crate::strings::{self, Found};

const MAX_PER_KIND: usize = 1000;
/// These limits apply per source, so that a flood from one source cannot push out the indicators from another.
const MAX_CANDIDATES: usize = 500_000;
/// Each string from memory is compared with all others, to tell whether it is a damaged copy.
const MAX_PROCESS_MEMORY_CANDIDATES: usize = 20_000;
/// No list is asked about strings from guest memory, so this limit only shortens the report.
const MAX_GUEST_MEMORY_CANDIDATES: usize = 5000;
const MAX_VALUE_CHARACTERS: usize = 4096;
/// A string in freed memory may be followed by this many bytes of older data.
const MAX_STRAY_BYTES: usize = 8;
/// An allocator writes its own pointers over this much of the start of a string that is freed.
const FREED_BYTES: [usize; 2] = [8, 16];
/// The tail of a domain must keep this much of its first label to count as a damaged copy. Less could match by chance.
const MIN_TAIL_BYTES: usize = 3;

type Known = BTreeMap<(IndicatorKind, String), BTreeSet<Source>>;

#[derive(Default)]
pub struct Indicators {
    known: Known,
    /// Strings from memory, which may be damaged copies of others, and whether each was ever seen whole.
    from_memory: BTreeMap<(IndicatorKind, String), (BTreeSet<Source>, bool)>,
    guest_strings: Vec<u8>,
    examined: HashSet<(Source, String)>,
    counts: BTreeMap<Source, usize>,
    pub omitted: u64,
    /// The limit that kept a string from the known-bad lists, until a gap has been left for it.
    pub exceeded_limit: Option<usize>,
    pub own_addresses: Vec<IpAddr>,
    /// Windows tries `.com` after the name of each command, so a bare `name.com` in its memory is not an indicator.
    pub ignores_commands: bool,
}

impl Indicators {
    /// Adds the strings of a clean guest, one per line, to those that are ignored.
    pub fn ignore(&mut self, strings: &[u8]) {
        self.guest_strings.extend([b"\n", strings, b"\n"].concat());
    }

    pub fn add(&mut self, kind: IndicatorKind, value: &str, source: Source) {
        if source >= Source::Dropped && is_namespace(value) {
            return;
        }
        // A mail filter's wrapper is not the sender's link, and blocking its host would block every wrapped link.
        let unwrapped = (kind == IndicatorKind::Url).then(|| vivarium_formats::links::unwrap(value)).flatten();
        let value = unwrapped.as_deref().unwrap_or(value);
        let value = match kind {
            IndicatorKind::Domain => value.trim_end_matches('.').to_lowercase(),
            _ => shorten(value, MAX_VALUE_CHARACTERS),
        };
        let is_noise = match kind {
            IndicatorKind::Ip => {
                value.parse().is_ok_and(|address| is_noise_address(address) || self.own_addresses.contains(&address))
            }
            IndicatorKind::Domain => !value.contains('.') || value.ends_with(".arpa"),
            _ => false,
        };
        if let (IndicatorKind::Url, Some(host)) = (kind, strings::host_of(&value)) {
            self.add_host(host, source);
        }
        if !is_noise {
            self.known.entry((kind, value)).or_default().insert(source);
        }
    }

    pub fn add_host(&mut self, host: &str, source: Source) {
        self.add(if host.parse::<IpAddr>().is_ok() { IndicatorKind::Ip } else { IndicatorKind::Domain }, host, source);
    }

    /// Scans text that the sample's author wrote. A string counts even if the clean guest also holds it.
    pub fn scan_text(&mut self, bytes: &[u8], source: Source) {
        for found in strings::find(bytes) {
            if self.is_new(found.text, source) {
                self.add(found.kind, found.text, source);
            }
        }
    }

    /// Scans bytes that may have been copied from the guest's own files, and skips the guest's strings.
    pub fn scan(&mut self, bytes: &[u8], source: Source) {
        for found in strings::find(bytes) {
            let key = (found.kind, found.text.to_owned());
            let is_memory = source >= Source::ProcessMemory;
            if self.is_new(found.text, source) && !self.is_the_guests(&found, source) {
                if is_memory {
                    self.from_memory.entry(key.clone()).or_default().0.insert(source);
                } else {
                    self.add(found.kind, found.text, source);
                }
            }
            // A string that reaches the end of a physical page may continue in some other page.
            let is_cut =
                source == Source::GuestMemory && found.text.as_bytes().as_ptr_range().end == bytes.as_ptr_range().end;
            self.from_memory.entry(key).and_modify(|(_, is_whole)| *is_whole |= found.is_whole && !is_cut);
        }
    }

    fn is_new(&mut self, text: &str, source: Source) -> bool {
        let key = (source, text.to_owned());
        if self.examined.contains(&key) {
            return false;
        }
        let count = self.counts.entry(source).or_default();
        *count += 1;
        let most = match source {
            Source::ProcessMemory => MAX_PROCESS_MEMORY_CANDIDATES,
            Source::GuestMemory => MAX_GUEST_MEMORY_CANDIDATES,
            _ => MAX_CANDIDATES,
        };
        if *count > most {
            self.omitted += 1;
            self.exceeded_limit = self.exceeded_limit.or((source != Source::GuestMemory).then_some(most));
        }
        *count <= most && self.examined.insert(key)
    }

    /// Returns whether the string is part of one of the guest's strings, or a copy of one damaged in freed memory.
    fn is_the_guests(&self, found: &Found, source: Source) -> bool {
        let is_real = |domain: &str| !strings::is_reserved(domain);
        let has = |part: &str| memmem::find(&self.guest_strings, part.as_bytes()).is_some();
        let undamaged = match found.kind {
            // Kernel pages hold freed copies that are cut anywhere, so there a URL counts only if its host is new.
            IndicatorKind::Url if source == Source::GuestMemory => {
                strings::host_of(found.text).filter(|host| psl::domain_str(host).is_some_and(is_real))
            }
            IndicatorKind::Url => {
                let path = found.text.splitn(4, '/').nth(3).unwrap_or_default();
                let stray = MAX_STRAY_BYTES.min(path.len().div_ceil(2));
                found.text.get(..found.text.len() - stray)
            }
            IndicatorKind::Domain => psl::domain_str(found.text).filter(|domain| is_real(domain)),
            _ => None,
        };
        // Memory holds the LAN address that the guest had before this run, mixtures of it with the current one, and
        // copies that have lost their first digits.
        let is_on_lan = |address: Ipv4Addr| address.octets()[1..3] == GATEWAY_V4.octets()[1..3];
        let is_command = self.ignores_commands
            && found.kind == IndicatorKind::Domain
            && found.text.to_lowercase().strip_suffix(".com").is_some_and(|name| !name.contains('.'));
        (source >= Source::ProcessMemory && (is_command || found.text.parse().is_ok_and(is_on_lan)))
            || has(found.text)
            || undamaged.is_some_and(has)
            || (source >= Source::ProcessMemory
                && found.kind == IndicatorKind::Domain
                && self.is_guest_tail(found.text))
    }

    /// Whether this is the end of one of the guest's names, after a stray byte or two that overwrote a longer start.
    /// A lookalike of that name is as long as the name, and so does not count.
    fn is_guest_tail(&self, domain: &str) -> bool {
        tails(domain).any(|(stray, tail)| {
            memmem::find_iter(&self.guest_strings, tail).any(|at| {
                let lost = self.guest_strings[..at].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric());
                lost.count() > stray
            })
        })
    }

    /// Returns all indicators, and how many strings were not looked at. [`add_samples`] cuts the list for the report.
    pub fn finish(mut self) -> (Vec<Indicator>, u64) {
        let from_memory = std::mem::take(&mut self.from_memory);
        let certain: Vec<_> = self.known.keys().filter(|(kind, _)| *kind <= IndicatorKind::Ip).cloned().collect();
        for ((kind, text), (sources, is_whole)) in &from_memory {
            let is_within = |other: &String| other.len() > text.len() && other.contains(text);
            let runs_on = |other: &String| {
                text.starts_with(other) && text.len() - other.len() <= MAX_STRAY_BYTES && *kind == IndicatorKind::Url
            };
            // This is the end of a longer domain, preceded by a byte or two of whatever overwrote its start.
            let is_tail = |other: &String| {
                *kind == IndicatorKind::Domain
                    && other.len() > text.len() + 2
                    && tails(text).any(|(_, tail)| other.ends_with(tail))
            };
            let is_freed_host = |url: &String| {
                *kind == IndicatorKind::Domain
                    && FREED_BYTES.iter().any(|lost| {
                        url.split_at_checked(*lost).is_some_and(|(start, rest)| {
                            start.ends_with(char::is_alphanumeric) && rest.split(['/', ':']).next() == Some(text)
                        })
                    })
            };
            let is_damaged = certain.iter().any(|(other_kind, other)| {
                other_kind == kind && (is_within(other) || runs_on(other) || is_tail(other))
            }) || (!is_whole && from_memory.keys().any(|(_, other)| is_within(other)))
                || from_memory.keys().any(|(kind, other)| *kind == IndicatorKind::Url && is_freed_host(other));
            if !is_damaged || self.known.contains_key(&(*kind, text.clone())) {
                sources.iter().for_each(|source| self.add(*kind, text, *source));
            }
        }
        // A URL that is only a host is the same with and without its slash.
        for (kind, bare) in &certain {
            let slashed = (*kind, format!("{bare}/"));
            if bare.matches('/').count() == 2 && self.known.contains_key(&slashed) {
                let sources = self.known.remove(&(*kind, bare.clone())).unwrap_or_default();
                self.known.entry(slashed).or_default().extend(sources);
            }
        }
        (sorted(self.known), self.omitted)
    }
}

/// Adds the hashes of the items, which can be chosen only after their verdicts. Returns how many more
/// indicators were left out.
pub fn add_samples<'a>(all: &mut Vec<Indicator>, hashes: impl Iterator<Item = &'a str>) -> u64 {
    let mut known: Known = all.drain(..).map(|it| ((it.kind, it.value), it.sources.into_iter().collect())).collect();
    for hash in hashes {
        known.entry((IndicatorKind::Sha256, hash.into())).or_default().insert(Source::Sample);
    }
    let (kept, omitted) = listed(known);
    *all = kept;
    omitted
}

/// Returns what is left of a name if its first one or two bytes are stray, each with that number.
fn tails(name: &str) -> impl Iterator<Item = (usize, &str)> {
    let tails = (1..=2).filter_map(|stray| Some((stray, name.get(stray..)?)));
    tails.filter(|(_, tail)| tail.find('.') >= Some(MIN_TAIL_BYTES))
}

fn sorted(known: Known) -> Vec<Indicator> {
    let entry = |((kind, value), sources)| Indicator {
        kind,
        value,
        sources: Vec::from_iter(sources),
        actionable: None,
        marked_by: None,
    };
    let mut all: Vec<Indicator> = known.into_iter().map(entry).collect();
    all.sort_by_key(|indicator| (indicator.kind, indicator.sources.first().copied()));
    all
}

fn listed(known: Known) -> (Vec<Indicator>, u64) {
    let all = sorted(known);
    let kept: Vec<_> =
        all.chunk_by(|a, b| a.kind == b.kind).flat_map(|kind| kind.iter().take(MAX_PER_KIND)).cloned().collect();
    let omitted = (all.len() - kept.len()) as u64;
    (kept, omitted)
}

/// Returns whether the sandbox made the address up, or it means the same on every machine.
fn is_noise_address(address: IpAddr) -> bool {
    let is_made_up = match address {
        IpAddr::V4(address) => {
            address.to_bits() >> 17 == SIMULATED_V4.to_bits() >> 17
                || [GUEST_V4, GATEWAY_V4].contains(&address)
                || address.is_broadcast()
        }
        IpAddr::V6(address) => {
            address.to_bits() >> 80 == SIMULATED_V6.to_bits() >> 80 || [GUEST_V6, GATEWAY_V6].contains(&address)
        }
    };
    is_made_up || address.is_loopback() || address.is_unspecified() || address.is_multicast()
}

/// Returns whether the URL is a well-known XML namespace, which nothing visits.
fn is_namespace(text: &str) -> bool {
    const PLACES: [&str; 10] = [
        "www.apple.com/DTDs",
        "docs.oasis-open.org/ns",
        "www.w3.org",
        "schemas.microsoft.com",
        "schemas.openxmlformats.org",
        "ns.adobe.com",
        "purl.org",
        "www.iec.ch",
        "www.inkscape.org",
        "openoffice.org",
    ];
    text.strip_prefix("http://").is_some_and(|rest| {
        PLACES.iter().any(|place| rest.strip_prefix(place).is_some_and(|path| path.starts_with('/')))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(indicators: Indicators) -> Vec<String> {
        indicators.finish().0.into_iter().map(|indicator| indicator.value).collect()
    }

    #[test]
    fn the_guests_own_strings_do_not_count_even_when_damaged() {
        let mut indicators = Indicators::default();
        indicators.ignore(b"https://vendor.example/manual/errors\nvendor.example\nwww.debian.org");
        let memory = b"https://vendor.example/manu\0https://vendor.example/manual/errorsUU\0ndor.example\0regexec.ebian.org\0http://c2.test/x\0 198.18.3.4\0 192.168.1.17\0 92.168.1.185\0";
        indicators.scan(memory, Source::ProcessMemory);
        assert_eq!(values(indicators), ["http://c2.test/x", "c2.test"]);
    }

    #[test]
    fn a_short_path_that_was_cut_is_the_guests_too() {
        for source in [Source::ProcessMemory, Source::GuestMemory] {
            let mut indicators = Indicators::default();
            indicators.ignore(b"https://bugs.debian.org/1098521");
            indicators.scan(b"https://bugs.debian.org/1098@\0http://c2.test/x\0", source);
            assert_eq!(values(indicators), ["http://c2.test/x", "c2.test"]);
        }
    }

    #[test]
    fn the_overwritten_tail_of_a_name_is_no_name_but_its_sibling_is() {
        let mut indicators = Indicators::default();
        indicators.add(IndicatorKind::Domain, "cdn.updates.example", Source::Network);
        indicators.scan(b"\0xtes.example\0cdx.updates.example\0", Source::ProcessMemory);
        assert_eq!(values(indicators), ["cdn.updates.example", "cdx.updates.example"]);
    }

    #[test]
    fn the_rest_of_a_freed_address_is_no_name() {
        let mut indicators = Indicators::default();
        indicators.scan(b"\0http://hidden.test/x\0idden.test/x\0dden.test\0", Source::ProcessMemory);
        assert_eq!(values(indicators), ["http://hidden.test/x", "dden.test", "hidden.test"]);
    }

    #[test]
    fn the_overwritten_tail_of_a_guests_name_is_no_name_but_a_lookalike_is() {
        let mut indicators = Indicators::default();
        indicators.ignore(b"www.vendor.example\nopenssh.example");
        indicators.scan(b"\0tdor.example\x001ssh.example\0wendor.example\0v3ndor.example\0", Source::GuestMemory);
        assert_eq!(values(indicators), ["v3ndor.example", "wendor.example"]);
    }

    #[test]
    fn a_flood_is_remembered_only_where_the_lists_would_have_been_asked() {
        let flood: String = (0..=MAX_PROCESS_MEMORY_CANDIDATES).map(|number| format!("host{number}.test ")).collect();
        for (source, limit) in [
            (Source::Sample, None),
            (Source::ProcessMemory, Some(MAX_PROCESS_MEMORY_CANDIDATES)),
            (Source::GuestMemory, None),
        ] {
            let mut indicators = Indicators::default();
            indicators.scan(flood.as_bytes(), source);
            assert_eq!(indicators.exceeded_limit, limit);
        }
    }

    #[test]
    fn one_indicator_lists_all_its_sources_and_absorbs_its_fragments() {
        let mut indicators = Indicators::default();
        indicators.add(IndicatorKind::Url, "http://c2.test/gate", Source::Network);
        indicators.scan(b"http://c2.test/gate\0http://c2.test/ga\x01http://c2.test/gateU\0", Source::GuestMemory);
        let (all, _) = indicators.finish();
        assert_eq!((all.len(), &all[0].sources[..]), (2, &[Source::Network, Source::GuestMemory][..]));
    }
}
