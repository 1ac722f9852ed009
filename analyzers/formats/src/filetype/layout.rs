//! Tests whether the lengths that a file declares account for all of it.

use anyhow::Result;

use crate::binary::Reader;

/// Writers leave a few stray bytes behind their data. This many are too few for a payload.
const MAX_STRAY_BYTES: usize = 32;

pub fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| b"\0\xff\x1a \t\r\n".contains(byte))
}

/// Returns whether the bytes are too few or too uniform to hold anything.
pub fn is_slack(bytes: &[u8]) -> bool {
    bytes.iter().filter(|byte| !is_padding(&[**byte])).nth(MAX_STRAY_BYTES).is_none()
        && (bytes.len() <= MAX_STRAY_BYTES || is_uniform(bytes))
}

/// Padding bytes could spell a payload by their order, so they may change only as often as there may be stray bytes.
fn is_uniform(bytes: &[u8]) -> bool {
    let is_change = |pair: &&[u8]| pair[0] != pair[1] && !pair.iter().all(u8::is_ascii_whitespace);
    bytes.windows(2).filter(is_change).nth(MAX_STRAY_BYTES).is_none()
}

pub fn ends_at(bytes: &[u8], end: impl TryInto<usize>) -> bool {
    end.try_into().ok().filter(|end| *end > 0).and_then(|end| bytes.get(end..)).is_some_and(is_slack)
}

/// Returns what follows a sequence of records. `length` gives the whole length of the record that a reader is at.
pub fn after_records<'a>(mut rest: &'a [u8], mut length: impl FnMut(Reader<'a>) -> Result<u64>) -> &'a [u8] {
    while let Some(next) = length(Reader(rest)).ok().filter(|it| *it > 0).and_then(|it| rest.get(it as usize..)) {
        rest = next;
    }
    rest
}

/// Returns whether records, at least one, fill the bytes.
pub fn is_tiled<'a>(bytes: &'a [u8], length: impl FnMut(Reader<'a>) -> Result<u64>) -> bool {
    ends_at(bytes, bytes.len() - after_records(bytes, length).len())
}
