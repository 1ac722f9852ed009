//! Finds the mail addresses that a link carries to its server, so that a false sign-in page can greet its reader.

use percent_encoding::percent_decode_str;
use vivarium_formats::text::{from_base64, from_hex};

use crate::strings;

/// An encoded address is no shorter than this.
const MIN_ENCODED_CHARACTERS: usize = 12;
/// The characters that an address is put behind or between, in a path, a query or a fragment.
const SEPARATORS: [char; 14] = ['/', '?', '&', '=', '#', '$', '*', ':', ';', ',', '!', '|', '~', ' '];

/// Returns the addresses behind a link's host, in lower case. They may be percent-encoded, in base64 or in hex.
pub fn addresses(url: &str) -> impl Iterator<Item = String> {
    let place = url.split_once("://").map_or("", |(_, place)| place);
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let rest = decode(&decode(place.find(['/', '?', '#']).map_or("", |start| &place[start..])));
    let readings = |word: &str| {
        let is_encoded = word.len() >= MIN_ENCODED_CHARACTERS && !word.contains('@');
        let decoded = is_encoded.then(|| [from_base64(word.as_bytes()), from_hex(word.as_bytes())]);
        let decoded = decoded.into_iter().flatten().filter_map(|bytes| String::from_utf8(bytes).ok());
        decoded.chain([word.to_owned()]).collect::<Vec<_>>()
    };
    let words: Vec<_> = rest.split(SEPARATORS).flat_map(readings).collect();
    let inner: Vec<_> = words.iter().flat_map(|word| word.split(SEPARATORS)).map(str::to_lowercase).collect();
    inner.into_iter().filter(|word| {
        word.split_once('@').is_some_and(|(name, domain)| !name.is_empty() && strings::is_domain(domain))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_found_however_a_link_spells_it() {
        for tail in
            ["#Ann@a.example", "?u=ann%2540a.example&x=1", "x/$YW5uQGEuZXhhbXBsZQ==", "616e6e40612e6578616d706c65"]
        {
            assert_eq!(addresses(&format!("https://b.test/{tail}")).collect::<Vec<_>>(), ["ann@a.example"], "{tail}");
        }
        for url in ["https://ann@a.example/", "https://b.test/@ann.example", "https://b.test/chart@4.4.0/logo@2x.png"] {
            assert_eq!(addresses(url).next(), None, "{url}");
        }
    }
}
