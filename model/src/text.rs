//! Turns a sample's bytes into text that is safe to store and to print.

use std::fmt::Write;

/// Keeps valid UTF-8 and escapes every other byte, and NUL, as `\xNN`, so that distinct names stay distinct.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        if chunk.valid().contains('\0') {
            text.push_str(&chunk.valid().replace('\0', "\\x00"));
        } else {
            text.push_str(chunk.valid());
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Works like [`from_bytes`], but also escapes a backslash before an `x`, so that [`unspell`] can
/// restore the exact bytes.
pub fn spell(bytes: &[u8]) -> String {
    let mut plain = Vec::with_capacity(bytes.len());
    for (at, byte) in bytes.iter().enumerate() {
        plain.push(*byte);
        if bytes[at..].starts_with(b"\\x") {
            plain.extend(b"x5c");
        }
    }
    from_bytes(&plain)
}

pub fn unspell(text: &str) -> Vec<u8> {
    let mut parts = text.split("\\x");
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|digits| hex::decode(digits).ok()) {
            Some(byte) => bytes.extend(byte.into_iter().chain(part[2..].bytes())),
            None => bytes.extend(b"\\x".iter().copied().chain(part.bytes())),
        }
    }
    bytes
}

/// Parses the name of an enum value. This is the inverse of [`name_of`].
pub fn named<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(name.into())
}

/// Cuts text to `most` characters, and marks the cut.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether a character could move the cursor, retitle a terminal, or reorder or hide the text around it.
pub fn is_deceptive(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{061c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Returns the text as one line, with every deceptive character escaped.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\r' | '\t' => escaped.extend(character.escape_default()),
            '\0'..='\u{7f}' if character.is_control() => {
                let _ = write!(escaped, "\\x{:02x}", u32::from(character));
            }
            _ if is_deceptive(character) => escaped.extend(character.escape_unicode()),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Decodes UTF-16 that starts with a byte order mark, as some Windows editors save scripts.
pub fn from_utf16(bytes: &[u8]) -> Option<String> {
    let unit: fn([u8; 2]) -> u16 = match bytes.get(..2)? {
        // Any code in UTF-16 has NUL bytes. Without them the mark is a disguise for bytes that a shell would run.
        _ if !bytes.contains(&0) => return None,
        [0xff, 0xfe] => u16::from_le_bytes,
        [0xfe, 0xff] => u16::from_be_bytes,
        _ => return None,
    };
    let units: Vec<u16> = bytes[2..].as_chunks::<2>().0.iter().copied().map(unit).collect();
    Some(String::from_utf16_lossy(&units))
}

/// Returns the name of a plain enum value in JSON, so that every output spells it alike.
pub fn name_of(value: &impl serde::Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

/// Formats a duration in its two largest units, such as `2 h 5 min`.
pub fn duration(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    let parts = [(seconds / 86_400, "d"), (seconds / 3600 % 24, "h"), (seconds / 60 % 60, "min"), (seconds % 60, "s")];
    let largest = parts.iter().position(|(count, _)| *count > 0).unwrap_or(3);
    let shown = parts[largest..].iter().take(2).enumerate().filter(|(place, (count, _))| *place == 0 || *count > 0);
    shown.map(|(_, (count, unit))| format!("{count} {unit}")).collect::<Vec<_>>().join(" ")
}

/// Returns the last component of a Linux or Windows path.
pub fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Returns a key for comparing paths. Windows paths are case-insensitive, so they are put in lower case.
pub fn path_key(path: &str) -> String {
    if path.starts_with('/') { path.into() } else { path.to_lowercase() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invalid_bytes_and_nul_are_spelt_out() {
        assert_eq!(from_bytes(b"caf\xc3\xa9 \xff\0"), "café \\xff\\x00");
    }

    #[test]
    fn terminal_and_direction_controls_are_escaped() {
        assert_eq!(escape("\x1b]0;x\x07\r\u{9b}\u{202e}é"), "\\x1b]0;x\\x07\\r\\u{9b}\\u{202e}é");
    }

    #[test]
    fn spelling_keeps_every_name_apart() {
        for name in [&b"a\xff"[..], b"a\\xff", b"\\\xff", b"\\x5cx", b"\\", b"\0\\x", "é\\n".as_bytes()] {
            assert_eq!(unspell(&spell(name)), name);
        }
        assert_eq!(spell(b"dir\\a \xff"), "dir\\a \\xff");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("äöü", 2), "äö…");
        assert_eq!(shorten("äöü", 3), "äöü");
    }
}
