//! Recognises CMS data that holds its content, unlike a detached signature. Mail clients write it in BER, where an
//! element need not state its length.

use anyhow::{Result, ensure};

use crate::binary::Reader;

pub const MAX_NESTING: usize = 32;
const OCTETS: u8 = 0x04;
const IDENTIFIER: u8 = 0x06;
const SEQUENCE: u8 = 0x30;
const FIRST_FIELD: u8 = 0xa0;
const SIGNED: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";
const COMPRESSED: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x09";
/// A time stamp's content is only a hash and a date.
const TIME_STAMP: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x04";

pub struct Content {
    /// The offset of the octet string.
    pub start: usize,
    pub is_compressed: bool,
}

pub fn content(bytes: &[u8]) -> Option<Content> {
    let mut rest = Reader(bytes);
    enter(&mut rest, SEQUENCE).ok()?;
    let kind = identifier(&mut rest).ok().filter(|kind| [SIGNED, COMPRESSED].contains(kind))?;
    enter(&mut rest, FIRST_FIELD).and_then(|_| enter(&mut rest, SEQUENCE)).ok()?;
    // These are the version and the algorithms.
    skip(&mut rest, 0).and_then(|()| skip(&mut rest, 0)).ok()?;
    enter(&mut rest, SEQUENCE).and_then(|_| identifier(&mut rest)).ok().filter(|inner| *inner != TIME_STAMP)?;
    enter(&mut rest, FIRST_FIELD).ok()?;
    (rest.0.first()? & 0xdf == OCTETS)
        .then(|| Content { start: bytes.len() - rest.0.len(), is_compressed: kind == COMPRESSED })
}

/// Reads an element's tag, and its length if it states one.
pub fn header(rest: &mut Reader) -> Result<(u8, Option<u64>)> {
    let (tag, first) = (rest.u8()?, rest.u8()?);
    let length = match first {
        0..0x80 => Some(first.into()),
        0x80 => None,
        _ => Some(rest.take(first & 0x7f)?.iter().fold(0_u64, |sum, byte| sum.saturating_mul(256) | u64::from(*byte))),
    };
    Ok((tag, length))
}

fn enter(rest: &mut Reader, wanted: u8) -> Result<Option<u64>> {
    let (tag, length) = header(rest)?;
    ensure!(tag == wanted);
    Ok(length)
}

fn identifier<'a>(rest: &mut Reader<'a>) -> Result<&'a [u8]> {
    let length = enter(rest, IDENTIFIER)?;
    rest.take(length.unwrap_or_default())
}

/// Passes over one element.
pub fn skip(rest: &mut Reader, nesting: usize) -> Result<()> {
    ensure!(nesting < MAX_NESTING, "its elements are nested more than {MAX_NESTING} deep");
    let (_, length) = header(rest)?;
    while length.is_none() && !rest.0.starts_with(&[0, 0]) {
        skip(rest, nesting + 1)?;
    }
    rest.skip(length.unwrap_or(2)).map(drop)
}
