//! Decides which hosts and addresses a sample may reach on the real internet. Nothing here opens a socket.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde::Deserialize;
use vivarium_model::event::Protocol;

/// The entry of `allow` that stands for every public host.
const EVERYWHERE: &str = "*";
const MAIL_PORTS: [u16; 4] = [25, 465, 587, 2525];
/// Cloud metadata services whose addresses look public.
const METADATA: [Ipv4Addr; 1] = [Ipv4Addr::new(168, 63, 129, 16)];

/// The `[internet]` table of `vivarium.toml`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The allowed hosts: a name, `*.name` for its subdomains, an address, or `*`. An empty list allows nothing.
    pub allow: Vec<String>,
    /// An HTTP proxy that takes CONNECT, as `host:port`.
    pub proxy: Option<String>,
    /// The most traffic that one run may cause, in both directions together.
    pub max_mib: u32,
    pub max_kib_per_second: u32,
    pub max_connections: u32,
}

impl Default for Policy {
    fn default() -> Self {
        Self { allow: Vec::new(), proxy: None, max_mib: 100, max_kib_per_second: 2048, max_connections: 200 }
    }
}

impl Policy {
    pub fn is_on(&self) -> bool {
        !self.allow.is_empty()
    }

    /// The broker calls this before it resolves the name, so that a refused name does not leak in a DNS query.
    pub fn check_request(&self, protocol: Protocol, host: &str, port: u16) -> Result<(), &'static str> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte);
        let host = host.trim_end_matches('.').to_lowercase();
        let matches = |entry: &String| {
            let entry = entry.trim_end_matches('.').to_lowercase();
            let below = entry.strip_prefix('*').filter(|parent| parent.starts_with('.'));
            entry == EVERYWHERE || entry == host || below.is_some_and(|parent| host.ends_with(parent))
        };
        if protocol != Protocol::Tcp {
            Err("only TCP is carried")
        } else if host.is_empty() || host.len() > 253 || !host.bytes().all(is_plain) {
            Err("not a host name")
        } else if MAIL_PORTS.contains(&port) {
            Err("outgoing mail")
        } else if !self.allow.iter().any(matches) {
            Err("not on the operator's list")
        } else {
            Ok(())
        }
    }
}

/// Refuses any address that is not public. This applies to allowed hosts too, since the owner of a name chooses what it
/// resolves to.
pub fn check_address(address: IpAddr) -> Result<(), &'static str> {
    match address.to_canonical() {
        IpAddr::V4(address) => check_v4(address),
        IpAddr::V6(address) => check_v6(address),
    }
}

fn check_v4(address: Ipv4Addr) -> Result<(), &'static str> {
    match address.octets() {
        [0 | 127, ..] => Err("a loopback address"),
        [169, 254, ..] => Err("a link-local or metadata address"),
        _ if METADATA.contains(&address) => Err("a link-local or metadata address"),
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => Err("a private address"),
        [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..] => Err("not a public address"),
        _ => Ok(()),
    }
}

fn check_v6(address: Ipv6Addr) -> Result<(), &'static str> {
    match address.segments() {
        _ if address.is_loopback() || address.is_unspecified() => Err("a loopback address"),
        [0xfe80..=0xfebf, ..] => Err("a link-local or metadata address"),
        [0xfc00..=0xfdff, ..] => Err("a private address"),
        // Teredo and 6to4 carry an IPv4 address inside, which may be any of the above.
        [0x2001, 0, ..] | [0x2002, ..] => Err("not a public address"),
        [0x2000..=0x3fff, ..] => Ok(()),
        _ => Err("not a public address"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowing(entries: &[&str]) -> Policy {
        Policy { allow: entries.iter().map(|entry| entry.to_string()).collect(), ..Policy::default() }
    }

    #[test]
    fn nothing_is_allowed_by_default() {
        assert!(!Policy::default().is_on());
        assert!(Policy::default().check_request(Protocol::Tcp, "a.test", 80).is_err());
    }

    #[test]
    fn listed_hosts_match_whole_labels() {
        let policy = allowing(&["One.test", "*.two.test", "203.0.113.5"]);
        for host in ["one.test", "ONE.test.", "a.two.test", "a.b.two.test", "203.0.113.5"] {
            assert_eq!(policy.check_request(Protocol::Tcp, host, 443), Ok(()), "{host}");
        }
        for host in ["a.one.test", "two.test", "xtwo.test", "one.test.evil.test", "203.0.113.50", "a\r\n.two.test"] {
            assert!(policy.check_request(Protocol::Tcp, host, 443).is_err(), "{host}");
        }
    }

    #[test]
    fn mail_and_udp_are_refused_even_when_all_hosts_are_allowed() {
        let policy = allowing(&["*"]);
        assert_eq!(policy.check_request(Protocol::Tcp, "a.test", 587), Err("outgoing mail"));
        assert!(policy.check_request(Protocol::Udp, "a.test", 443).is_err());
    }

    #[test]
    fn fuzzed_requests_reach_only_listed_hosts() {
        let policy = allowing(&["*.two.test"]);
        vivarium_fuzzing::fuzz(&[br#"{"protocol":"tcp","host":"a1.two.test","port":443}"#], |bytes| {
            let Ok(crate::broker::Request { protocol, host, port }) = serde_json::from_slice(bytes) else {
                return true;
            };
            let is_listed = host.to_lowercase().trim_end_matches('.').ends_with(".two.test");
            policy.check_request(protocol, &host, port).is_err()
                || is_listed && host.bytes().all(|it| it.is_ascii_graphic())
        });
    }

    #[test]
    fn no_spelling_of_an_inner_address_passes() {
        let inner = "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.31.0.1 192.168.0.1 169.254.169.254 100.100.100.200 \
                     168.63.129.16 192.0.0.192 198.18.0.1 224.0.0.1 255.255.255.255 ::1 :: fe80::1 fd00:ec2::254 \
                     ::ffff:127.0.0.1 ::ffff:169.254.169.254 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 ff02::1";
        for address in inner.split_whitespace() {
            assert!(check_address(address.parse().unwrap()).is_err(), "{address}");
        }
        for address in ["203.0.113.5", "198.51.100.1", "2001:db8::1"] {
            assert_eq!(check_address(address.parse().unwrap()), Ok(()), "{address}");
        }
    }
}
