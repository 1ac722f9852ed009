//! Decodes MIME transfer encodings, tolerating the same errors as mail clients do.

use std::borrow::Cow;

use crate::text::{self, from_base64, hex_digit};

pub fn is_known(encoding: &str) -> bool {
    ["base64", "quoted", "uu"].iter().any(|name| encoding.contains(name))
}

pub fn decode<'a>(body: &'a [u8], encoding: &str) -> Cow<'a, [u8]> {
    if encoding.contains("base64") {
        base64(body).into()
    } else if encoding.contains("quoted") {
        quoted_printable(body).into()
    } else if encoding.contains("uu") {
        uuencoded(body).pop().map_or(body.into(), |(_, content)| content.into())
    } else {
        body.into()
    }
}

/// Decodes base64 and skips invalid characters. After padding or a blank line, an invalid line is taken for a footer
/// and ends the data.
fn base64(body: &[u8]) -> Vec<u8> {
    let (mut digits, mut may_end) = (Vec::with_capacity(body.len()), false);
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    for line in body.trim_ascii_start().split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii) {
        if may_end && !line.iter().all(is_digit) && digits.len().is_multiple_of(4) {
            break;
        }
        may_end = line.is_empty() || line.ends_with(b"=");
        digits.extend(line.iter().copied().filter(is_digit));
    }
    from_base64(&digits)
}

fn quoted_printable(mut rest: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(b'=', rest) {
        bytes.extend(&rest[..at]);
        let after = &rest[at + 1..];
        let spaces = after.iter().take(80).take_while(|byte| b" \t\r".contains(byte)).count();
        let escaped = after.get(..2).and_then(|digits| Some(hex_digit(digits[0])? << 4 | hex_digit(digits[1])?));
        let (byte, length) = match (escaped, after.get(spaces)) {
            (Some(byte), _) => (Some(byte), 2),
            (_, Some(b'\n')) => (None, spaces + 1),
            (_, None) => (None, spaces),
            _ => (Some(b'='), 0),
        };
        bytes.extend(byte);
        rest = &after[length..];
    }
    bytes.extend(rest);
    bytes
}

/// Returns the name and content of each uuencoded file in the text.
pub fn uuencoded(text: &[u8]) -> Vec<(String, Vec<u8>)> {
    let (mut lines, mut files) = (text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end), Vec::new());
    while let Some(line) = lines.next() {
        let mut words = line.splitn(3, |byte| *byte == b' ');
        let (Some(b"begin"), Some(mode), Some(name)) = (words.next(), words.next(), words.next()) else { continue };
        if !(3..=4).contains(&mode.len()) || !mode.iter().all(u8::is_ascii_digit) {
            continue;
        }
        let mut content = Vec::new();
        for line in lines.by_ref().take_while(|line| line.iter().all(|byte| (b' '..=b'`').contains(byte))) {
            // Spaces at the end of a line are often lost, and stand for zero.
            let value = |at: usize| line.get(at).map_or(0, |byte| (byte - b' ') & 63);
            let group = |at: usize| (at..at + 4).fold(0_u32, |bits, at| bits << 6 | u32::from(value(at))).to_be_bytes();
            content.extend((1..).step_by(4).flat_map(|at| group(at).into_iter().skip(1)).take(value(0).into()));
        }
        files.extend((!content.is_empty()).then(|| (text::decode(name, None).into(), content)));
    }
    files
}
