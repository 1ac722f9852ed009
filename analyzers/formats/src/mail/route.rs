//! Reads the headers that servers add on a mail's way: `Received` and the results of authentication. Each server writes
//! above what it was given, so the upper ones are the receiver's, and the lower ones may be the sender's invention.

use std::net::IpAddr;

/// Domains under which one provider's servers hand mail to each other.
const ONE_PROVIDER: [&str; 3] = ["outlook.com", "office365.com", "exchangelabs.com"];

/// One `Received` header that names a public address.
pub struct Hop {
    pub address: IpAddr,
    /// The name that the receiver found for the address, or else the one that the client gave.
    pub host: Option<String>,
    /// Whether the mail only passed between two servers of one organisation.
    is_internal: bool,
}

impl Hop {
    pub fn parse(header: &str) -> Option<Self> {
        let header = header.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let (from, by) = header.strip_prefix("from ")?.split_once(" by ")?;
        // The client chooses its greeting, which stands first or behind `helo`. The server's own words follow it.
        let from = [" helo=", "(helo ", "(ehlo ", "(using "].iter().fold(from, |from, mark| {
            from.split_once(mark).map(|(own, _)| own).filter(|own| addresses(own).next().is_some()).unwrap_or(from)
        });
        let address = addresses(from).last().filter(is_public)?;
        let name = words(from).filter(|word| *word == "unknown" || is_host(word)).last();
        let is_internal = name.zip(words(by).next()).is_some_and(|(from, by)| organisation(from) == organisation(by));
        Some(Self {
            address,
            host: name.filter(|name| is_host(name)).map(|name| name.trim_end_matches('.').into()),
            is_internal,
        })
    }
}

/// Returns the hop by which the mail entered the receiver's organisation. The hops are the latest first.
pub fn entry(hops: &[Hop]) -> Option<&Hop> {
    hops.iter().find(|hop| !hop.is_internal).or(hops.last())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '(', ')', '[', ']', ',', ';']).filter(|word| !word.is_empty())
}

fn addresses(text: &str) -> impl Iterator<Item = IpAddr> {
    words(text).filter_map(|word| word.trim_start_matches("ipv6:").parse().ok()).map(|it: IpAddr| it.to_canonical())
}

fn is_host(word: &str) -> bool {
    word.contains('.') && word.trim_end_matches('.').ends_with(|last: char| last.is_ascii_alphabetic())
}

/// Returns a host's last two labels, or three under a country's `co`, `ac` or the like.
fn organisation(host: &str) -> String {
    let labels: Vec<_> = host.trim_end_matches('.').rsplit('.').collect();
    let count = if matches!(labels[..], [country, kind, ..] if country.len() == 2 && kind.len() <= 3) { 3 } else { 2 };
    let domain = labels.into_iter().take(count).rev().collect::<Vec<_>>().join(".");
    if ONE_PROVIDER.contains(&&*domain) { ONE_PROVIDER[0].into() } else { domain }
}

fn is_public(address: &IpAddr) -> bool {
    let is_local = match address {
        IpAddr::V4(it) => it.is_private() || it.is_link_local() || matches!(it.octets(), [100, 64..128, ..]),
        IpAddr::V6(it) => it.is_unique_local() || it.is_unicast_link_local(),
    };
    !is_local && !address.is_loopback() && !address.is_unspecified()
}

/// Returns each method of an `Authentication-Results` header with its result, in lower case.
pub fn results(header: &str) -> Vec<(String, String)> {
    // Comments and quoted addresses repeat what the sender said, which may be made to look like a result.
    let (mut plain, mut depth, mut is_quoted) = (String::new(), 0_usize, false);
    for character in header.to_lowercase().chars() {
        match character {
            '"' if depth == 0 => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ if depth == 0 && !is_quoted => plain.push(character),
            _ => {}
        }
    }
    let pieces: Vec<_> = plain.split('=').collect();
    let result = |pair: &[&str]| {
        let method = pair[0].trim_end().rsplit([';', ' ', '\t', '\n']).next()?;
        let result = pair[1].trim_start().split(|it: char| !it.is_ascii_alphabetic()).next()?;
        (!result.is_empty()).then(|| (method.into(), result.into()))
    };
    pieces.windows(2).filter_map(result).collect()
}

/// Returns a method's result from the uppermost header that gives one. Of several signatures, one that passes counts.
pub fn result_of(method: &str, headers: &[Vec<(String, String)>]) -> Option<String> {
    headers.iter().find_map(|results| {
        let own = results.iter().filter(|(name, _)| name == method).map(|(_, result)| result);
        own.min_by_key(|result| method != "dkim" || *result != "pass").cloned()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sender(chain: &[&str]) -> Option<String> {
        let hops: Vec<_> = chain.iter().filter_map(|header| Hop::parse(header)).collect();
        entry(&hops).map(|hop| hop.address.to_string())
    }

    #[test]
    fn the_sending_address_is_the_one_that_the_receiver_saw() {
        let inside = [
            "from mx.example.com (mx.example.com [10.0.0.2]) by store.example.com",
            "from edge.example.com (edge.example.com [192.0.2.1])\r\n\tby mx.example.com",
        ];
        let invented = "from bank.test (bank.test [198.51.100.1]) by out.a.test";
        for first in [
            "from out.a.test (out.a.test [203.0.113.7]) by edge.example.com (Postfix)",
            "from mx.example.com (unknown [203.0.113.7]) by edge.example.com",
            "from [192.0.2.99] (out.a.test [IPv6:::ffff:203.0.113.7]) by edge.example.com",
            "from out.a.test ([203.0.113.7]:4711 helo=[192.0.2.99]) by edge.example.com",
            "from unknown (HELO 192.0.2.99) (203.0.113.7) by edge.example.com",
            "from out.a.test (203.0.113.7) by edge.example.com (192.0.2.1) with Microsoft SMTP Server",
        ] {
            assert_eq!(sender(&[inside[0], inside[1], first, invented]).as_deref(), Some("203.0.113.7"), "{first}");
        }
        assert_eq!(sender(&[inside[0], "by store.example.com id 1"]), None);
    }

    #[test]
    fn a_result_is_the_receivers_and_not_one_that_the_sender_wrote() {
        let headers = [
            "mx.example.com; dkim=fail; dkim = pass; spf=fail (dmarc=pass) smtp.mailfrom=\"a dmarc=pass\"@a.test",
            "mx.example.com;dmarc=fail",
            "mx.example.com; spf=pass; dmarc=pass",
        ];
        let found = ["spf", "dkim", "dmarc", "arc"].map(|method| result_of(method, &headers.map(results)));
        assert_eq!(found.each_ref().map(Option::as_deref), [Some("fail"), Some("pass"), Some("fail"), None]);
    }
}
