//! Parses, compiles and searches the operator's lists of known-bad hashes, domains, addresses, senders and URLs.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use super::bundle::{Bundle, Span, Writer};
use crate::strings;

/// Each entry is stored as this many bytes of its SHA-256, so that millions can be binary-searched in the bundle.
const KEY_BYTES: usize = 16;
/// MD5, SHA-1 and SHA-256.
const HASH_DIGITS: [usize; 3] = [32, 40, 64];

#[derive(Serialize, Deserialize)]
pub(super) struct List {
    pub name: String,
    keys: Span,
    /// The distinct prefix lengths of the list's address ranges.
    prefixes: Vec<u8>,
}

/// Returns the entry on one line of a plain, CSV or hosts file. If the line has a hash, that is the entry.
pub fn entry(line: &str) -> Option<String> {
    let words = || {
        let words = line.split(|it: char| it.is_whitespace() || ",;\"'|".contains(it));
        words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with('#'))
    };
    let is_hash = |word: &&str| HASH_DIGITS.contains(&word.len()) && word.bytes().all(|it| it.is_ascii_hexdigit());
    let hash = words().filter(is_hash).max_by_key(|hash| hash.len());
    hash.map(str::to_lowercase).or_else(|| words().find_map(place)).or_else(|| words().find_map(sender))
}

/// Returns a mail address, or the domain of one that has no name, such as `*@a.test`.
fn sender(word: &str) -> Option<String> {
    let (name, domain) = word.trim_matches(['<', '>']).trim_start_matches("mailto:").rsplit_once('@')?;
    let domain = idna::domain_to_ascii(&normal(domain)).ok().filter(|domain| strings::is_domain(domain))?;
    Some(if ["", "*"].contains(&name) { domain } else { format!("{}@{domain}", name.to_lowercase()) })
}

fn place(word: &str) -> Option<String> {
    let address = word.parse().or_else(|_| word.parse::<SocketAddr>().map(|both| both.ip()));
    match (address, word.parse::<IpNet>()) {
        (Ok(address), _) => (!address.is_loopback() && !address.is_unspecified()).then(|| address.to_string()),
        (_, Ok(range)) => (range.prefix_len() > 0).then(|| range.trunc().to_string()),
        _ if word.contains("://") => strings::host_of(word).map(|_| normal(word)),
        _ => idna::domain_to_ascii(&normal(word.trim_start_matches("*."))).ok().filter(|name| strings::is_domain(name)),
    }
}

fn normal(value: &str) -> String {
    value.trim_end_matches(['.', '/']).to_lowercase()
}

fn key(value: &str) -> [u8; KEY_BYTES] {
    *digest(&SHA256, value.as_bytes()).as_ref().first_chunk().expect("a digest is longer")
}

impl List {
    pub fn compile(name: &str, entries: &str, bundle: &mut Writer) -> Self {
        let mut keys: Vec<_> = entries.lines().map(key).collect();
        let ranges =
            entries.lines().filter(|entry| entry.contains('/')).filter_map(|entry| entry.parse::<IpNet>().ok());
        let mut prefixes: Vec<_> = ranges.map(|range| range.prefix_len()).collect();
        keys.sort_unstable();
        prefixes.sort_unstable();
        prefixes.dedup();
        Self { name: name.into(), keys: bundle.bytes(keys.as_flattened()), prefixes }
    }

    /// Returns whether the value is listed. A listed domain also covers its subdomains, and the mail addresses in them.
    pub fn holds(&self, value: &str, bundle: &Bundle) -> bool {
        let (keys, value) = (bundle.bytes(self.keys).as_chunks::<KEY_BYTES>().0, normal(value));
        let has = |value: &str| keys.binary_search(&key(value)).is_ok();
        has(&value)
            || match value.parse::<IpAddr>() {
                Ok(address) => {
                    let mut ranges = self.prefixes.iter().filter_map(|length| IpNet::new(address, *length).ok());
                    ranges.any(|range| has(&range.trunc().to_string()))
                }
                Err(_) if value.contains("://") => false,
                Err(_) => match value.rsplit_once('@') {
                    // What follows a plus sign is a tag, which the owner of an address can change at will.
                    Some((name, domain)) => {
                        name.split_once('+').is_some_and(|(name, _)| has(&format!("{name}@{domain}")))
                            || self.holds(domain, bundle)
                    }
                    None => !value.contains('/') && value.match_indices('.').any(|(dot, _)| has(&value[dot + 1..])),
                },
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_in_the_forms_that_feeds_have() {
        let hash = "AB".repeat(32);
        let row = format!("\"2026-01-01\",\"a.test\",\"{}\",\"{hash}\"", "0".repeat(32));
        let lines = [
            &row,
            "0.0.0.0 Ads.test",
            "192.0.2.9:443",
            "198.51.100.7/24 # a range",
            "http://a.test/x/",
            "# b.test",
            "host",
        ];
        let entries: Vec<_> = lines.into_iter().filter_map(entry).collect();
        assert_eq!(entries, [&hash.to_lowercase(), "ads.test", "192.0.2.9", "198.51.100.0/24", "http://a.test/x"]);

        let mut writer = Writer::default();
        let list = List::compile("feed", &entries.join("\n"), &mut writer);
        let bundle = Bundle::new(writer.finish(&()).unwrap());
        let listed = [&hash, "x.ADS.test.", "192.0.2.9", "198.51.100.200", "http://a.test/x"];
        assert!(listed.iter().all(|value| list.holds(value, &bundle)));
        assert!(
            !["a.test", "bads.test", "192.0.2.8", "http://b.test/x.ads.test"]
                .iter()
                .any(|value| list.holds(value, &bundle))
        );
    }
}
