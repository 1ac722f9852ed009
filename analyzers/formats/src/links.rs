//! Finds links in text, and unwraps the redirects that mail filters put around them.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

use crate::text::from_base64;

/// A link is wrapped once by each filter that the mail passes through.
pub(crate) const MAX_WRAPPINGS: usize = 32;
/// The domains of filters that carry the real link in a query parameter, each with that parameter's name.
const BY_PARAMETER: [(&str, &str); 12] = [
    ("safelinks.protection.outlook.com", "url"),
    ("safelinks.protection.office365.us", "url"),
    ("statics.teams.cdn.office.net", "url"),
    ("urldefense.proofpoint.com", "u"),
    ("urldefense.com", "u"),
    ("linkprotect.cudasvc.com", "a"),
    ("protection.sophos.com", "u"),
    ("clicktime.symantec.com", "u"),
    ("trendmicro.com", "url"),
    ("fireeye.com", "u"),
    ("google.com", "q"),
    ("google.com", "url"),
];
/// The digits in which Proofpoint writes the length of a run of replaced characters. The first stands for 2.
const RUN_LENGTHS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

pub fn find(text: &str) -> impl Iterator<Item = &str> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u:https?://|\b(?:ftp://|www\.))[^\x00-\x20\x7f<>"'`\u{a0}\u{3000}-\u{3002}“”«»（）「」，]+"#)
            .expect("it is valid")
    });
    // Links in a table's row, or in Markdown, follow each other with no space between them.
    static JOINT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:[,;|]|\]\()(?i-u:https?)://").expect("it is valid"));
    let parts = LINK.find_iter(text).flat_map(|found| {
        let (whole, mut start) = (found.as_str(), 0);
        let joints =
            JOINT.find_iter(whole).map(|joint| (joint.start(), 1 + usize::from(joint.as_str().starts_with(']'))));
        joints.chain([(whole.len(), 0)]).map(move |(at, length)| &whole[std::mem::replace(&mut start, at + length)..at])
    });
    parts.map(|part| {
        let link = part.trim_end_matches(['.', ',', ':', ';', '!', '?']);
        if link.contains(['(', '[']) { link } else { link.trim_end_matches([')', ']']) }
    })
}

/// Returns the URL as a browser would normalise it, or None if it does not lead to another host.
pub fn absolute(target: &str) -> Option<String> {
    let target = target.trim_matches(|character: char| character <= ' ').replace(['\t', '\r', '\n'], "");
    let (scheme, rest) = match target.split_once(':') {
        _ if target.starts_with("//") => ("https".into(), &*target),
        _ if target.starts_with("\\\\") => ("file".into(), &*target),
        _ if target.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("www.")) => ("http".into(), &*target),
        Some((scheme, rest)) => (scheme.to_lowercase(), rest),
        None => return None,
    };
    let place = rest.trim_start_matches(['/', '\\']);
    let is_remote = match scheme.as_str() {
        "http" | "https" | "ftp" => true,
        // Three slashes begin a path on the reader's own machine.
        "file" => rest.len() - place.len() != 3 && rest.len() - place.len() > 1 && place.get(1..2) != Some(":"),
        _ => false,
    };
    let place = if scheme == "file" { place.replace('\\', "/") } else { place.into() };
    (is_remote && !place.is_empty()).then(|| format!("{scheme}://{place}"))
}

/// Returns whether a path, query or fragment follows the host of an absolute link.
pub(crate) fn has_more_than_host(link: &str) -> bool {
    link.split_once("://").is_some_and(|(_, place)| place.contains(['/', '\\', '?', '#']))
}

/// Returns the real target of a link that a mail filter has wrapped, or None for any other link.
pub fn unwrap(link: &str) -> Option<String> {
    std::iter::successors(unwrap_once(link), |inner| unwrap_once(inner)).take(MAX_WRAPPINGS).last()
}

fn unwrap_once(link: &str) -> Option<String> {
    let (host, path) = link.split_once("://")?.1.split_at_checked(link.split_once("://")?.1.find(['/', '?'])?)?;
    let host = host.to_lowercase();
    let host = host.split(':').next()?;
    let is = |domain: &str| host.strip_suffix(domain).is_some_and(|start| start.is_empty() || start.ends_with('.'));
    let is_proofpoint = is("urldefense.com") || is("urldefense.proofpoint.com") || is("urldefense.us");
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let inner = if is_proofpoint && path.starts_with("/v3/__") {
        let (marked, rest) = path["/v3/__".len()..].rsplit_once("__;")?;
        restore_characters(marked, rest.split('!').next()?)
    } else if is("protect.checkpoint.com") {
        path.split_once("/___")?.1.rsplit_once("___.")?.0.into()
    } else if is("secure-web.cisco.com") {
        decoded(path.rsplit('/').next()?)
    } else {
        let query = path.split_once('?')?.1.replace("&amp;", "&");
        let value_of = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        let value = BY_PARAMETER.iter().filter(|(domain, _)| is(domain)).find_map(|(_, name)| value_of(name))?;
        match value {
            _ if is_proofpoint && path.starts_with("/v2/") => decoded(&value.replace('-', "%").replace('_', "/")),
            _ if is("sophos.com") => String::from_utf8(from_base64(decoded(value).as_bytes())).ok()?,
            _ => decoded(value),
        }
    };
    absolute(&inner)
}

/// Undoes Proofpoint's v3 encoding. Each `*` stands for the next character of `set_aside`, and `**` with a digit for
/// several.
fn restore_characters(marked: &str, set_aside: &str) -> String {
    static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\*(?:\*([A-Za-z0-9_-]))?").expect("it is valid"));
    let set_aside = from_base64(set_aside.as_bytes());
    let mut rest = set_aside.iter().copied();
    let restored = MARK.replace_all(marked, |mark: &Captures| {
        let count = mark.get(1).and_then(|digit| RUN_LENGTHS.find(digit.as_str())).map_or(1, |place| place + 2);
        String::from_utf8_lossy(&rest.by_ref().take(count).collect::<Vec<_>>()).into_owned()
    });
    restored.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_is_known_by_its_domain_and_taken_off() {
        for wrapped in [
            "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fa.test%2Fx%3Fy%3D1%23z&amp;data=0",
            "https://urldefense.proofpoint.com/v2/url?u=https-3A__a.test_x-3Fy-3D1-23z&d=0",
            "https://urldefense.com/v3/__https://a.test/x?y=1*z__;Iw!!0$",
            "https://www.google.com/url?q=https://secure-web.cisco.com/0/https%253A%252F%252Fa.test%252Fx%253Fy%253D1%2523z",
        ] {
            assert_eq!(unwrap(wrapped).as_deref(), Some("https://a.test/x?y=1#z"), "{wrapped}");
        }
        assert_eq!(unwrap("https://safelinks.protection.outlook.com.b.test/?url=https://a.test/"), None);
    }

    #[test]
    fn only_what_leads_to_another_host_is_a_link() {
        assert_eq!(absolute(" HT\nTPS:\\\\a.test/x").as_deref(), Some("https://a.test/x"));
        assert_eq!(absolute("\\\\a.test\\share").as_deref(), Some("file://a.test/share"));
        assert_eq!(["file:///C:/a.dot", "page.html", "#top", "mailto:a@b.test"].map(absolute), [const { None }; 4]);
    }
}
