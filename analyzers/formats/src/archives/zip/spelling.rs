//! Decodes the names of ZIP members. Old tools wrote names in their system's code page without recording which, so the
//! encoding is guessed.

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, IBM866, KOI8_U, SHIFT_JIS, WINDOWS_1251};
use oem_cp::code_table::DECODING_TABLE_CP437;

use super::Entry;
use crate::binary::Reader;
use crate::text;

const UNICODE_PATH: u16 = 0x7075;

pub fn name_all(entries: &mut [Entry]) {
    let legacy = entries.iter().map(|entry| entry.raw_name).filter(|name| str::from_utf8(name).is_err());
    let encoding = guess(&legacy.take(1000).collect::<Vec<_>>().join(&b' '));
    for entry in entries {
        let mut unicode = Reader::at(entry.extra_field(UNICODE_PATH).unwrap_or_default(), 1);
        let is_current = unicode.u32().is_ok_and(|checksum| checksum == crc32fast::hash(entry.raw_name));
        let name = match (str::from_utf8(if is_current { unicode.0 } else { entry.raw_name }), encoding) {
            (Ok(name), _) => name.into(),
            (_, Some(encoding)) => encoding.decode_without_bom_handling(entry.raw_name).0.into_owned(),
            (_, None) => oem_cp::decode_string_complete_table(entry.raw_name, &DECODING_TABLE_CP437),
        };
        entry.name = name.replace('\\', "/");
    }
}

/// Guesses the encoding of the names. None means ZIP's default, code page 437.
fn guess(names: &[u8]) -> Option<&'static Encoding> {
    let high: Vec<_> = names.iter().copied().filter(|byte| !byte.is_ascii()).collect();
    let longest_run = names.split(u8::is_ascii).map(<[u8]>::len).max().unwrap_or(0);
    // In a Western name, accented letters stand among ASCII ones, and code page 437 keeps them in one range.
    let is_western = longest_run <= 2 && high.iter().all(|byte| matches!(byte, 0x80..=0xa7 | 0xe1));
    let is_cyrillic = high.iter().all(|byte| matches!(byte, 0x80..=0xaf | 0xe0..=0xf1));
    match text::guess(names) {
        guessed if guessed == SHIFT_JIS && high.len() >= 4 => Some(guessed),
        _ if is_western => None,
        _ if is_cyrillic => Some(IBM866),
        guessed => {
            (longest_run <= 2 || [GBK, BIG5, EUC_KR, WINDOWS_1251, KOI8_U].contains(&guessed)).then_some(guessed)
        }
    }
}
