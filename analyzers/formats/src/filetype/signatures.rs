//! Recognises certificates, keys and detached signatures, and tells them from the messages that share their encodings.

use anyhow::{Result, bail, ensure};
use memchr::memmem;

use super::layout::{is_slack, is_tiled};
use crate::binary::Reader;

const MAX_NESTING: usize = 32;
/// No key or signature is longer than this.
const MAX_VALUE_BYTES: usize = 16 << 10;
const CONSTRUCTED: u8 = 0x20;
const INDEFINITE: u8 = 0x80;
/// The identifiers of enveloped, encrypted, authenticated and compressed data.
const MESSAGES: [&[u8]; 4] = [
    b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03",
    b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x06",
    b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17",
    b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x09",
];
/// The identifier of PKCS #7 data, followed by the tag of the content that a signature encloses.
const ENCLOSED: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01\xa0";
/// OpenPGP's packets for a signature, a public key, trust, a user, a subkey and a user's picture.
const PGP_TAGS: [u8; 6] = [2, 6, 12, 13, 14, 17];

pub fn is_der(bytes: &[u8]) -> Result<bool> {
    ensure!(matches!(bytes, [0x30, ..]));
    let mut rest = Reader(bytes);
    let count = skip_value(&mut rest, 0)?;
    let holds_message = MESSAGES.iter().chain([&ENCLOSED]).any(|mark| memmem::find(bytes, mark).is_some());
    Ok(count > 1 && is_slack(rest.0) && !holds_message)
}

/// Skips one BER value, and returns how many simple values it consists of.
fn skip_value(rest: &mut Reader, nesting: usize) -> Result<usize> {
    ensure!(nesting < MAX_NESTING);
    let (tag, first, mut count) = (rest.u8()?, rest.u8()?, 0);
    let length = match first {
        INDEFINITE if tag & CONSTRUCTED != 0 => {
            while !rest.0.starts_with(b"\0\0") {
                count += skip_value(rest, nesting + 1)?;
            }
            return rest.skip(2).map(|_| count);
        }
        ..INDEFINITE => first.into(),
        0x81..=0x84 => rest.take(first & 7)?.iter().fold(0, |length, byte| length << 8 | usize::from(*byte)),
        _ => bail!("no such length"),
    };
    let mut content = Reader(rest.take(length)?);
    if tag & CONSTRUCTED == 0 {
        ensure!(length <= MAX_VALUE_BYTES);
        return Ok(1);
    }
    while !content.0.is_empty() {
        count += skip_value(&mut content, nesting + 1)?;
    }
    Ok(count)
}

pub fn is_pgp(bytes: &[u8]) -> Result<bool> {
    Ok(is_tiled(bytes, |mut packet| {
        let (left, first) = (packet.0.len(), packet.u8()?);
        let (tag, length) = match first {
            0xc0.. => match packet.u8()? {
                short @ ..192 => (first & 0x3f, short.into()),
                high @ 192..224 => (first & 0x3f, (u32::from(high - 192) << 8) + u32::from(packet.u8()?) + 192),
                255 => (first & 0x3f, packet.u32_be()?),
                _ => bail!("only a message comes in pieces"),
            },
            0x80.. => {
                let digits = packet.take(1_usize << (first & 3).min(2))?;
                (first >> 2 & 15, digits.iter().fold(0, |length, byte| length << 8 | u32::from(*byte)))
            }
            _ => bail!("it is no packet"),
        };
        let is_versioned = [2, 6].contains(&tag) && matches!(packet.0, [3..=6, ..]);
        ensure!(PGP_TAGS.contains(&tag) && (is_versioned || left < bytes.len()) && length as usize <= MAX_VALUE_BYTES);
        Ok((left - packet.0.len()) as u64 + u64::from(length))
    }))
}
