//! Decodes character sets, base64 and hex as leniently as the programs that display such text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// This many bytes are enough to detect a character set.
const SAMPLE_BYTES: usize = 64 << 10;

/// Decodes text. A byte order mark overrides `label`, and without either the encoding is guessed.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Cow<'a, str> {
    let labelled = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let encoding =
        labelled.unwrap_or_else(|| if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { guess(bytes) });
    encoding.decode(bytes).0
}

pub fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
    detector.feed(&bytes[start..bytes.len().min(start + SAMPLE_BYTES)], bytes.len() <= start + SAMPLE_BYTES);
    detector.guess(None, Utf8Detection::Allow)
}

/// Decodes UTF-16 or UTF-32, or returns None if the bytes are not faultless text in either. Without a byte order mark,
/// UTF-16 is known only if most of it is Latin.
pub fn from_wide_encoding(bytes: &[u8]) -> Option<String> {
    let from_utf32 = |units: &[u8], order: fn([u8; 4]) -> u32| {
        let (units, rest) = units.as_chunks();
        units.iter().map(|unit| char::from_u32(order(*unit)).filter(|_| rest.is_empty())).collect::<Option<String>>()
    };
    let from_utf16 = |units: &[u8], encoding: &'static Encoding| {
        encoding.decode_without_bom_handling_and_without_replacement(units).map(Cow::into_owned)
    };
    let is_latin = |high: usize| {
        let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
        sample.chunks_exact(2).filter(|unit| unit[high] == 0 && unit[1 - high] != 0).count() * 4 > sample.len()
    };
    let text = match bytes {
        [0xff, 0xfe, 0, 0, units @ ..] => from_utf32(units, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, units @ ..] => from_utf32(units, u32::from_be_bytes),
        [0xff, 0xfe, units @ ..] => from_utf16(units, UTF_16LE),
        [0xfe, 0xff, units @ ..] => from_utf16(units, UTF_16BE),
        _ if is_latin(1) => from_utf16(bytes, UTF_16LE),
        _ if is_latin(0) => from_utf16(bytes, UTF_16BE),
        _ => None,
    };
    text.map(|text| text.trim_end_matches('\0').into())
}

pub fn from_code_page(bytes: &[u8], code_page: Option<u16>) -> String {
    decode(bytes, code_page.and_then(codepage::to_encoding).map(Encoding::name)).trim_end_matches('\0').into()
}

/// Decodes UTF-16LE up to the first NUL.
pub fn from_wide(bytes: &[u8]) -> String {
    let units = bytes.as_chunks::<2>().0.iter().take_while(|unit| **unit != [0, 0]).count();
    UTF_16LE.decode_without_bom_handling(&bytes[..2 * units]).0.into()
}

/// Decodes standard or URL-safe base64, and skips all other characters. More data may follow padding.
pub fn from_base64(text: &[u8]) -> Vec<u8> {
    let (mut bytes, mut bits, mut count) = (Vec::with_capacity(text.len() / 4 * 3), 0_u32, 0);
    for character in text {
        let value = match character {
            b'A'..=b'Z' => character - b'A',
            b'a'..=b'z' => character - b'a' + 26,
            b'0'..=b'9' => character - b'0' + 52,
            b'+' | b'-' => 62,
            b'/' | b'_' => 63,
            b'=' => {
                count = 0;
                continue;
            }
            _ => continue,
        };
        (bits, count) = (bits << 6 | u32::from(value), count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    bytes
}

pub fn hex_digit(character: u8) -> Option<u8> {
    char::from(character).to_digit(16).map(|digit| digit as u8)
}

/// Decodes hex, and skips all other characters.
pub fn from_hex(text: &[u8]) -> Vec<u8> {
    let mut digits = text.iter().copied().filter_map(hex_digit);
    std::iter::from_fn(|| Some(digits.next()? << 4 | digits.next()?)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base64_is_read_through_junk_and_across_padding() {
        assert_eq!(from_base64(b"aGV*s\r\nbG8=IHlvdQ"), b"hello you");
    }
}
