//! Detects exfiltration by searching a run's outbound traffic for its decoy secrets, plain, encoded or compressed.

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use data_encoding::{BASE32, BASE64_NOPAD};
use flate2::read::{DeflateDecoder, GzDecoder, ZlibDecoder};
use regex::bytes::Regex;
use vivarium_model::evidence::Decoy;
use vivarium_model::report::{Connection, Network, Observation, Origin};

use super::names::split;
use crate::notes::Notes;

/// The search looks for parts of this length, so that it finds a secret that was sent in pieces.
const PART_BYTES: usize = 14;
/// The start of a long secret is skipped, because all secrets of its kind share it.
const COMMON_START_BYTES: usize = 16;
/// How many layers of base64 and compression are removed.
const MAX_DEPTH: u32 = 3;
/// How many bytes may be unpacked from one conversation.
const MAX_UNPACKED_BYTES: u64 = 128 << 20;
/// Each attempt to unpack costs this much of the budget, so that a flood of false headers also exhausts it.
const TRY_BYTES: u64 = 4 << 10;
const MIN_BASE64_BYTES: usize = 24;

/// Matches the header of gzip, of a deflated ZIP member or of zlib, or a run of base64.
static PACKED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)\x1f\x8b\x08|PK\x03\x04.{4}\x08\x00|\x78[\x01\x9c\xda]|(?:[A-Za-z0-9+/_-]{24,}(?:\r?\n|\\n)?)+[A-Za-z0-9+/_-]*")
        .expect("it is a valid pattern")
});

pub struct Leaks<'a> {
    decoys: &'a [Decoy],
    /// The automaton, and for each of its patterns the index of the secret in `decoys`.
    patterns: Option<(AhoCorasick, Vec<usize>)>,
    found: Vec<(usize, String, Origin)>,
}

impl<'a> Leaks<'a> {
    pub fn new(decoys: &'a [Decoy]) -> Self {
        let all = decoys
            .iter()
            .enumerate()
            .flat_map(|(index, decoy)| spellings(decoy.secret.as_bytes()).map(move |it| (it, index)));
        let (patterns, owners): (Vec<_>, Vec<_>) = all.unzip();
        let automaton = AhoCorasick::builder().ascii_case_insensitive(true).build(patterns).ok();
        Self { decoys, patterns: automaton.filter(|_| !decoys.is_empty()).map(|it| (it, owners)), found: Vec::new() }
    }

    pub fn search<'b>(&mut self, connection: &Connection, sent: impl Iterator<Item = &'b [u8]>) {
        if self.patterns.is_some() {
            let host = connection.host.clone().unwrap_or_else(|| connection.address.to_string());
            self.note(&sent.collect::<Vec<_>>().concat(), format!("to {host}:{}", connection.port), connection.origin);
        }
    }

    fn note(&mut self, bytes: &[u8], destination: String, origin: Origin) {
        let (mut secrets, mut budget) = (BTreeSet::new(), MAX_UNPACKED_BYTES);
        self.scan(bytes, MAX_DEPTH, &mut budget, &mut secrets);
        self.found.extend(secrets.into_iter().map(|secret| (secret, destination.clone(), origin)));
    }

    fn scan(&self, bytes: &[u8], depth: u32, budget: &mut u64, secrets: &mut BTreeSet<usize>) {
        let Some((automaton, owners)) = &self.patterns else { return };
        // Line breaks, dots and other separators are dropped, because they only break up an encoded secret.
        let unescaped: Vec<u8> = percent_encoding::percent_decode(bytes).collect();
        let joined: Vec<u8> = unescaped.iter().copied().filter(u8::is_ascii_alphanumeric).collect();
        secrets.extend(automaton.find_iter(&joined).map(|found| owners[found.pattern().as_usize()]));
        let sources = [bytes].into_iter().chain((unescaped.len() != bytes.len()).then_some(&unescaped[..]));
        for source in sources.filter(|_| depth > 0) {
            for found in PACKED.find_iter(source) {
                // Base64 may run on from the letters before it, as in a URL's path.
                for skip in 0..if found.len() >= MIN_BASE64_BYTES { 4 } else { 1 } {
                    let Some(left) = budget.checked_sub(TRY_BYTES) else { return };
                    let inner = unpacked(&found.as_bytes()[skip..], &source[found.start()..], left);
                    *budget = left.saturating_sub(inner.len() as u64);
                    self.scan(&inner, depth - 1, budget, secrets);
                }
            }
        }
    }

    pub fn report(mut self, network: &Network, file: &str, notes: &mut Notes) {
        if let Some(first) = network.dns.first().filter(|_| self.found.is_empty()) {
            let mut fronts: Vec<_> = network.dns.iter().filter_map(|lookup| Some(split(&lookup.name)?.0)).collect();
            fronts.dedup();
            self.note(fronts.concat().as_bytes(), "in the names that it looked up".into(), first.origin);
        }
        for (secret, destination, Origin { pid, packet, .. }) in self.found {
            let Decoy { what, path, .. } = &self.decoys[secret];
            let from = path.as_ref().map(|path| format!(" from ~/{path}")).unwrap_or_default();
            let (summary, packet) =
                (format!("sent the decoy {what}{from} {destination}"), (packet > 0).then_some(packet));
            notes.found(
                notes.rules.detector("decoy-sent"),
                Observation { summary, file: file.into(), pid, packet, ..Default::default() },
            );
        }
    }
}

/// Returns the encoded forms of each part of a secret. Base64 and base32 depend on alignment, so each
/// has one form per offset.
fn spellings(secret: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let own = secret.get(COMMON_START_BYTES..).filter(|own| own.len() >= 3 * PART_BYTES).unwrap_or(secret);
    own.rchunks_exact(PART_BYTES).flat_map(|part| {
        let rotated = |byte: &u8| match byte.to_ascii_lowercase() {
            b'a'..=b'm' => byte + 13,
            b'n'..=b'z' => byte - 13,
            _ => *byte,
        };
        let base64 = (0..3).map(|skip| BASE64_NOPAD.encode(&part[skip..skip + 12]).into_bytes());
        let base32 = (0..5).map(|skip| BASE32.encode(&part[skip..skip + 10]).into_bytes());
        let plain = [
            part.to_vec(),
            part.iter().rev().copied().collect(),
            part.iter().map(rotated).collect(),
            hex::encode(part).into(),
        ];
        plain
            .into_iter()
            .chain(base64)
            .chain(base32)
            .map(|spelling| spelling.into_iter().filter(u8::is_ascii_alphanumeric).collect())
    })
}

/// Decompresses or decodes the data, and returns whatever came out before its end or the first error.
fn unpacked(start: &[u8], rest: &[u8], most: u64) -> Vec<u8> {
    let mut decoder: Box<dyn Read> = match start {
        [0x1f, ..] => Box::new(GzDecoder::new(rest)),
        [0x78, _] => Box::new(ZlibDecoder::new(rest)),
        [b'P', b'K', 3, ..] => {
            let length =
                |at: usize| rest.get(at..at + 2).map_or(0, |bytes| usize::from(bytes[0]) | usize::from(bytes[1]) << 8);
            Box::new(DeflateDecoder::new(rest.get(30 + length(26) + length(28)..).unwrap_or_default()))
        }
        text => {
            let lines = String::from_utf8_lossy(text)
                .replace("\\n", "")
                .replace(['\r', '\n'], "")
                .replace('-', "+")
                .replace('_', "/");
            return BASE64_NOPAD.decode(&lines.as_bytes()[..lines.len() / 4 * 4]).unwrap_or_default();
        }
    };
    let mut inner = Vec::new();
    // An error leaves what was read before it.
    let _ = decoder.by_ref().take(most).read_to_end(&mut inner);
    inner
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::{GzEncoder, ZlibEncoder};

    use super::*;

    fn holds_secret(sent: &[u8]) -> bool {
        let decoys =
            [Decoy { what: "key".into(), path: None, secret: "Zq3xP0aLm9Tt7RbK2vWc8NdYh5Js1FgU6eXo4IiA".into() }];
        let (mut secrets, mut budget) = (BTreeSet::new(), MAX_UNPACKED_BYTES);
        Leaks::new(&decoys).scan(sent, MAX_DEPTH, &mut budget, &mut secrets);
        !secrets.is_empty()
    }

    #[test]
    fn a_secret_is_found_in_every_encoding_at_every_offset_and_another_is_not() {
        let all = |mut reader: Box<dyn Read + '_>| {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map(|_| bytes).unwrap()
        };
        for (secret, is_the_decoy) in
            [("Zq3xP0aLm9Tt7RbK2vWc8NdYh5Js1FgU6eXo4IiA", true), ("Zq3xP0aLm9Tt0000000000000000000000000000", false)]
        {
            for offset in 0..5 {
                let file = format!("{}key = {secret}\nregion = one\n", "#".repeat(offset)).into_bytes();
                let gzip = all(Box::new(GzEncoder::new(&file[..], Compression::best())));
                let wrapped = |bytes: &[u8]| data_encoding::BASE64_MIME.encode(bytes).into_bytes();
                let in_labels =
                    BASE32.encode(&file).to_lowercase().as_bytes().chunks(20).collect::<Vec<_>>().join(&b'.');
                let escaped: String = file.iter().map(|byte| format!("%{byte:02X}")).collect();
                let zlib = all(Box::new(ZlibEncoder::new(&file[..], Compression::default())));
                let forms = [
                    hex::encode_upper(&file).into(),
                    wrapped(&file),
                    wrapped(&wrapped(&file)),
                    wrapped(&gzip),
                    [b"/u/", &wrapped(&gzip)[..]].concat(),
                    gzip,
                    zlib,
                    in_labels,
                    escaped.into(),
                    file,
                ];
                for (number, form) in forms.iter().enumerate() {
                    assert_eq!(
                        holds_secret(&[b"POST / HTTP/1.1\r\n\r\nd=", &form[..]].concat()),
                        is_the_decoy,
                        "form {number}"
                    );
                }
            }
        }
    }
}
