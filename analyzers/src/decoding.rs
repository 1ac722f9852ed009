//! Finds and decodes base64 and hex text in a file, including PowerShell's encoded commands.

use vivarium_formats::text::{from_base64, from_hex, from_wide};
use vivarium_model::report::Encoding;

use crate::printable::is_printable;

/// A shorter run of digits could decode to text by chance.
const MIN_DIGITS: usize = 16;
/// The limit for all layers together. Their number needs none, because each is shorter than the one around it.
pub const MAX_FOUND: usize = 1_000_000;
/// This many digits are decoded first, to test whether a run is text.
const SAMPLE_DIGITS: usize = 64;

pub struct Found {
    pub encoding: Encoding,
    pub text: String,
}

fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
}

pub fn find(bytes: &[u8]) -> Vec<Found> {
    let (mut found, mut searched): (Vec<_>, _) = (layer(bytes).take(MAX_FOUND).collect(), 0);
    while let Some(outer) = found.get(searched) {
        let inner: Vec<_> = layer(outer.text.as_bytes()).take(MAX_FOUND - found.len()).collect();
        found.extend(inner);
        searched += 1;
    }
    found
}

fn layer(bytes: &[u8]) -> impl Iterator<Item = Found> {
    let mut at = 0;
    let runs = std::iter::from_fn(move || {
        loop {
            // A run that starts here would fill the window, so the search skips past the window's last non-digit.
            let window = bytes.get(at..at + MIN_DIGITS)?;
            let Some(other) = window.iter().rposition(|byte| !is_digit(*byte)) else { break };
            at += other + 1;
        }
        let start = at;
        at = end_of_run(bytes, start);
        Some((&bytes[..start], &bytes[start..at]))
    });
    runs.filter_map(|(before, digits)| decode(before, digits))
}

/// Returns the end of a run of digits. A run continues across lines of the lengths at which encoders wrap.
fn end_of_run(bytes: &[u8], mut at: usize) -> usize {
    loop {
        let length = bytes[at..].iter().take_while(|byte| is_digit(**byte)).count();
        at += length;
        match [&b"\n"[..], b"\r\n"].iter().find(|end| bytes[at..].starts_with(end)) {
            Some(end) if [60, 64, 76].contains(&length) => at += end.len(),
            _ => return at,
        }
    }
}

fn as_text(bytes: &[u8]) -> Option<String> {
    let text = if bytes.get(1) == Some(&0) { from_wide(bytes) } else { String::from_utf8_lossy(bytes).into() };
    let plain = text.bytes().filter(|byte| is_printable(*byte) || b"\r\n".contains(byte)).count();
    (text.len() * 2 + 2 >= bytes.len() && plain * 20 >= text.len() * 19).then_some(text)
}

fn decode(before: &[u8], digits: &[u8]) -> Option<Found> {
    let sample = &digits[..digits.len().min(SAMPLE_DIGITS)];
    let is_hex = sample.iter().all(|byte| byte.is_ascii_hexdigit() || byte.is_ascii_whitespace());
    let (encoding, read) =
        (if is_hex { Encoding::Hex } else { Encoding::Base64 }, if is_hex { from_hex } else { from_base64 });
    as_text(&read(sample))?;
    let decoded = read(digits);
    let is_command = decoded.get(1) == Some(&0) && follows_powershell_option(before);
    // Long numbers and words decode to a few printable characters over and over.
    let is_varied = |text: &String| text.bytes().collect::<std::collections::BTreeSet<_>>().len() >= 6;
    let text = as_text(&decoded).filter(|text| is_command || is_varied(text))?;
    Some(Found { encoding: if is_command { Encoding::Powershell } else { encoding }, text })
}

/// PowerShell accepts `-ec`, and any prefix of `-EncodedCommand`.
fn follows_powershell_option(before: &[u8]) -> bool {
    let words = String::from_utf8_lossy(&before[before.len().saturating_sub(100)..])
        .to_lowercase()
        .replace(['^', '"', '\'', ','], "");
    let option = words.split_whitespace().last().and_then(|word| word.strip_prefix(['-', '/', '–', '—']));
    option.is_some_and(|option| !option.is_empty() && ("encodedcommand".starts_with(option) || option == "ec"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str) -> Vec<(Encoding, String)> {
        find(text.as_bytes()).into_iter().map(|found| (found.encoding, found.text)).collect()
    }

    #[test]
    fn layers_are_decoded_and_a_command_is_told_by_its_option() {
        let hex = hex::encode("http://a.test/x");
        let both = data_encoding::BASE64.encode(hex.as_bytes());
        assert_eq!(all(&format!("x='{both}'")), [(Encoding::Base64, hex), (Encoding::Hex, "http://a.test/x".into())]);
        assert_eq!(all("pwsh -eNc \"ZQBjAGgAbwAgAGgAaQA=\""), [(Encoding::Powershell, "echo hi".into())]);
    }

    #[test]
    fn neither_many_layers_nor_many_strings_hide_one() {
        let wrap = |text: String| data_encoding::BASE64.encode(text.as_bytes());
        let filler: String = (0..2000).map(|number| wrap(format!("filler number {number}")) + " ").collect();
        let deep = (0..10).fold("http://a.test/x".into(), |text, _| wrap(text));
        assert_eq!(all(&(filler + &deep)).pop(), Some((Encoding::Base64, "http://a.test/x".into())));
    }

    #[test]
    fn names_numbers_and_hashes_are_left_alone() {
        assert!(
            all("GetEnvironmentVariableW /usr/share/applications 3333333333333333 d41d8cd98f00b204e9800998ecf8427e")
                .is_empty()
        );
    }
}
