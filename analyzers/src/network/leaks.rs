//! Detects exfiltration by searching a run's outbound traffic for its decoy secrets, plain, encoded or compressed.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use data_encoding::{BASE32, BASE64_NOPAD};
use vivarium_model::evidence::Decoy;
use vivarium_model::report::{Connection, GapCode, HttpExchange, Network, Observation, Origin};

use super::names::split;
use super::packed;
use crate::notes::Notes;

/// The search looks for parts of this length, so that it finds a secret that was sent in pieces.
const PART_BYTES: usize = 14;
/// The start of a long secret is skipped, because all secrets of its kind share it.
const COMMON_START_BYTES: usize = 16;
/// How many layers of base64 and compression are removed.
const MAX_DEPTH: u32 = 8;
/// How many bytes may be unpacked from one conversation.
const MAX_UNPACKED_BYTES: u64 = 128 << 20;
/// Each attempt to unpack costs this much of the budget, so that a flood of false headers also exhausts it.
const TRY_BYTES: u64 = 4 << 10;

/// The state of the search through one conversation.
struct Search {
    secrets: BTreeSet<usize>,
    budget: u64,
    /// Why some packed data was not searched.
    gap: Option<(GapCode, String)>,
}

pub struct Leaks<'a> {
    decoys: &'a [Decoy],
    /// The automaton, and for each of its patterns the index of the secret in `decoys`.
    patterns: Option<(AhoCorasick, Vec<usize>)>,
    found: Vec<(usize, String, Origin)>,
    gap: Option<(GapCode, String)>,
}

impl<'a> Leaks<'a> {
    pub fn new(decoys: &'a [Decoy]) -> Self {
        let all = decoys
            .iter()
            .enumerate()
            .flat_map(|(index, decoy)| spellings(decoy.secret.as_bytes()).map(move |it| (it, index)));
        let (patterns, owners): (Vec<_>, Vec<_>) = all.unzip();
        let automaton = AhoCorasick::builder().ascii_case_insensitive(true).build(patterns).ok();
        Self {
            decoys,
            patterns: automaton.filter(|_| !decoys.is_empty()).map(|it| (it, owners)),
            found: Vec::new(),
            gap: None,
        }
    }

    pub fn search<'b>(&mut self, connection: &Connection, sent: impl Iterator<Item = &'b [u8]>) {
        if self.patterns.is_some() {
            let host = connection.host.clone().unwrap_or_else(|| connection.address.to_string());
            self.note(&sent.collect::<Vec<_>>().concat(), format!("to {host}:{}", connection.port), connection.origin);
        }
    }

    /// Moves what was found in a connection to the request that carried it. A secret in a packed body cannot be found
    /// in a request's text, and is put on the largest one.
    pub fn locate(&mut self, connection: Origin, requests: &[HttpExchange]) {
        let count = self.found.iter().rev().take_while(|(.., origin)| *origin == connection).count();
        if count == 0 {
            return;
        }
        let secrets_in = |request: &HttpExchange| {
            let headers = request.headers.iter().map(|(_, value)| value.as_str());
            let text: String = [request.url.as_str()].into_iter().chain(headers).chain([&*request.body]).collect();
            self.search_all(text.as_bytes(), MAX_UNPACKED_BYTES / requests.len() as u64).secrets
        };
        let carried: Vec<_> = requests.iter().map(secrets_in).collect();
        let largest = requests.iter().rev().max_by_key(|request| request.body_size);
        for (secret, _, origin) in self.found.iter_mut().rev().take(count) {
            let carrier = requests.iter().zip(&carried).find(|(_, secrets)| secrets.contains(secret));
            *origin = carrier.map(|(request, _)| request).or(largest).map_or(*origin, |request| request.origin);
        }
    }

    fn note(&mut self, bytes: &[u8], destination: String, origin: Origin) {
        let Search { secrets, gap, .. } = self.search_all(bytes, MAX_UNPACKED_BYTES);
        let gap = gap.map(|(code, cause)| {
            (code, format!("not all that it sent {destination} was searched for decoys: {cause}"))
        });
        self.gap = self.gap.take().or(gap);
        self.found.extend(secrets.into_iter().map(|secret| (secret, destination.clone(), origin)));
    }

    fn search_all(&self, bytes: &[u8], budget: u64) -> Search {
        let mut search = Search { secrets: BTreeSet::new(), budget, gap: None };
        self.scan(bytes, MAX_DEPTH, &mut search);
        search
    }

    fn scan(&self, bytes: &[u8], depth: u32, search: &mut Search) {
        let Some((automaton, owners)) = &self.patterns else { return };
        // Line breaks, dots and other separators are dropped, because they only break up an encoded secret.
        let unescaped: Vec<u8> = percent_encoding::percent_decode(bytes).collect();
        let joined: Vec<u8> = unescaped.iter().copied().filter(u8::is_ascii_alphanumeric).collect();
        search.secrets.extend(automaton.find_iter(&joined).map(|found| owners[found.pattern().as_usize()]));
        let sources = [bytes].into_iter().chain((unescaped.len() != bytes.len()).then_some(&unescaped[..]));
        let too_much =
            || Some((GapCode::LimitExceeded, format!("it unpacks to over {} MiB", MAX_UNPACKED_BYTES >> 20)));
        for found in sources.flat_map(packed::find) {
            if depth == 0 || search.budget <= TRY_BYTES {
                if search.gap.is_some() {
                    return;
                }
                if found.hides_something() {
                    let too_deep = (GapCode::LimitExceeded, format!("it is packed in over {MAX_DEPTH} layers"));
                    search.gap = if depth == 0 { Some(too_deep) } else { too_much() };
                }
                continue;
            }
            let left = search.budget - TRY_BYTES;
            let inner = found.unpack(left);
            search.budget = left - inner.bytes.len() as u64;
            if search.budget == 0 {
                search.gap = too_much();
            } else if inner.has_failed && found.is_certain() {
                search.gap.get_or_insert((GapCode::Corrupt, "a compressed stream could not be unpacked".into()));
            }
            self.scan(&inner.bytes, depth - 1, search);
        }
    }

    pub fn report(mut self, network: &Network, file: &str, notes: &mut Notes) {
        if let Some(first) = network.dns.first().filter(|_| self.found.is_empty()) {
            let mut fronts: Vec<_> = network.dns.iter().filter_map(|lookup| Some(split(&lookup.name)?.0)).collect();
            fronts.dedup();
            self.note(fronts.concat().as_bytes(), "in the names that it looked up".into(), first.origin);
        }
        self.gap.into_iter().for_each(|(code, detail)| notes.gap(code, detail));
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

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::Compression;
    use flate2::read::{GzEncoder, ZlibEncoder};

    use super::*;

    /// A file with the secret, as bzip2, xz and zstd pack it.
    const STREAMS: [&str; 3] = [
        "425a6839314159265359226305bc0000259f8040007fe0213d56f03febbfc020006a12a51a64c8d320cd20c10cc990f504a54604c0\
         1300098004cd25854a3067d816600a7f3052c70e86cccc5e3e4a56d1a7c42b2c33f7370bd761e81331b04f7aba090e91824d83808e\
         827cc790484138a59acae1344e4874a3542063c6a1bb6177245385090226305bc0",
        "fd377a585a000004e6d6b4460200210116000000742fe5a3e000d200525d002d1c426782b62ca0e5532308844e2e92ee092df3648b\
         4066a7c81fcbe371f6f46aaa76c1d794891011a33f186bfac485bbc18af04538c94a62ce7051913ec75ab895571aa38926e01b3d80\
         5e8c2370e319000000006e2f7abbb6c8729d00016ed3010000001bd84287b1c467fb020000000004595a",
        "28b52ffd046895020074045a7133785030614c6d3954743752624b3276205763384e645968354a73314667553665586f3449694120\
         6162636465666768313274686520717569636b2062726f776e20666f780200b92ee96bde0c032952b245",
    ];

    /// Returns whether the secret was found, and the code of the gap.
    fn outcome(sent: &[u8], budget: u64) -> (bool, Option<GapCode>) {
        let decoys =
            [Decoy { what: "key".into(), path: None, secret: "Zq3xP0aLm9Tt7RbK2vWc8NdYh5Js1FgU6eXo4IiA".into() }];
        let search = Leaks::new(&decoys).search_all(sent, budget);
        (!search.secrets.is_empty(), search.gap.map(|(code, _)| code))
    }

    fn holds_secret(sent: &[u8]) -> bool {
        outcome(sent, MAX_UNPACKED_BYTES).0
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        GzEncoder::new(bytes, Compression::best()).read_to_end(&mut packed).unwrap();
        packed
    }

    #[test]
    fn a_secret_is_found_in_bzip2_xz_and_zstd() {
        for stream in STREAMS.map(|digits| hex::decode(digits).unwrap()) {
            let packed = [&b"a-name-that-runs-into-the-header"[..], &stream, b"\r\n--end--"].concat();
            assert!(packed::find(&stream).next().is_some_and(|found| !found.unpack(1000).has_failed));
            for sent in [data_encoding::BASE64_MIME.encode(&stream).into_bytes(), gzip(&stream), packed] {
                assert_eq!(outcome(&sent, MAX_UNPACKED_BYTES), (true, None));
            }
            assert_eq!(outcome(&stream[..20], MAX_UNPACKED_BYTES), (false, Some(GapCode::Corrupt)));
        }
    }

    #[test]
    fn a_limit_leaves_a_gap_only_if_it_keeps_a_real_stream_from_being_searched() {
        let (stream, budget) = (hex::decode(STREAMS[0]).unwrap(), 20 * TRY_BYTES);
        let limited = (false, Some(GapCode::LimitExceeded));
        let false_headers = b"\x1f\x8b\x08\xff \x78\x9c\xff 0123456789abcdef0123456789abcdef ".repeat(100);
        assert_eq!(outcome(&false_headers, budget), (false, None));
        assert_eq!(outcome(&[&false_headers[..], &stream].concat(), budget), limited);
        assert_eq!(outcome(&[false_headers, BASE64_NOPAD.encode(&stream).into()].concat(), budget), limited);
        assert_eq!(outcome(&gzip(&[&vec![0; budget as usize][..], &stream].concat()), budget), limited);
        let deep = (0..MAX_DEPTH).fold(stream, |inner, _| data_encoding::BASE64.encode(&inner).into());
        assert_eq!(outcome(&deep, MAX_UNPACKED_BYTES), limited);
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
