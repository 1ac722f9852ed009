//! Finds where a picture ends, so that what follows it can be examined on its own.

use anyhow::{Context, Result, bail, ensure};

use crate::binary::Reader;

const JPEG_END: u8 = 0xd9;
const GIF_END: u8 = b';';

/// Returns the bytes behind the picture. A picture that is cut short has none.
pub fn trailer<'a>(kind: &str, bytes: &'a [u8]) -> &'a [u8] {
    let rest = match kind {
        "png" => after_png(bytes),
        "jpg" => after_jpeg(bytes),
        "gif" => after_gif(bytes),
        "bmp" => after_bmp(bytes),
        _ => Reader::at(bytes, 4).u32().map(|size| Reader::at(bytes, u64::from(size) + 8).0),
    };
    let rest = rest.unwrap_or_default();
    let rest = before_samsung_fields(rest).unwrap_or(rest);
    // Cameras align the further pictures that they append, such as a preview or a depth map.
    let aligned = &rest[rest.iter().take_while(|byte| **byte == 0 || **byte == 0xff).count().saturating_sub(1)..];
    if aligned.starts_with(b"\xff\xd8\xff") { aligned } else { rest }
}

fn after_png(bytes: &[u8]) -> Result<&[u8]> {
    let mut rest = Reader::at(bytes, 8);
    loop {
        let (size, name) = (rest.u32_be()?, rest.take(4)?);
        if name == b"IEND" {
            return Ok(rest.skip(4)?.0);
        }
        rest.skip(u64::from(size) + 4)?;
    }
}

fn after_jpeg(bytes: &[u8]) -> Result<&[u8]> {
    let mut rest = Reader(bytes);
    loop {
        rest.skip(memchr::memchr(0xff, rest.0).context("it has no end")? + 1)?;
        match { rest }.u8()? {
            JPEG_END => return Ok(rest.skip(1)?.0),
            // These have no length: an escaped byte, a restart, the start, and filling.
            0 | 1 | 0xd0..=0xd8 | 0xff => {}
            _ => {
                let size = rest.skip(1)?.u16_be()?;
                rest.skip(size.saturating_sub(2))?;
            }
        }
    }
}

fn after_gif(bytes: &[u8]) -> Result<&[u8]> {
    let colour_bytes = |flags: u8| if flags & 0x80 == 0 { 0_usize } else { 6 << (flags & 7) };
    let mut rest = Reader::at(bytes, 10);
    let flags = rest.u8()?;
    rest.skip(2 + colour_bytes(flags))?;
    loop {
        let before = rest.0;
        let header = match rest.u8()? {
            GIF_END => return Ok(rest.0),
            b'!' => 1,
            b',' => colour_bytes(rest.skip(8)?.u8()?) + 1,
            _ => return Ok(before),
        };
        rest.skip(header)?;
        while let size @ 1.. = rest.u8()? {
            rest.skip(size)?;
        }
    }
}

fn after_bmp(bytes: &[u8]) -> Result<&[u8]> {
    let mut fields = Reader::at(bytes, 10);
    let (start, header) = (fields.u32()?, fields.u32()?);
    let (width, height, bits, compression) = match header {
        12 => (fields.u16()?.into(), fields.u16()?.into(), fields.skip(2)?.u16()?, 0),
        40.. => (fields.u32()?, (fields.u32()? as i32).unsigned_abs(), fields.skip(2)?.u16()?, fields.u32()?),
        _ => bail!("no such header"),
    };
    let size = match compression {
        0 | 3 | 6 => ((u64::from(width) * u64::from(bits)).div_ceil(32) * 4).saturating_mul(height.into()),
        _ => fields.u32()?.into(),
    };
    Ok(Reader::at(bytes, size.saturating_add(start.into())).0)
}

/// Samsung's phones end a picture with named fields and a directory of them, which counts back to each.
fn before_samsung_fields(trailer: &[u8]) -> Result<&[u8]> {
    let (rest, size) = trailer.strip_suffix(b"SEFT").and_then(<[u8]>::split_last_chunk).context("it has none")?;
    let directory = rest.len().checked_sub(u32::from_le_bytes(*size) as usize).context("it is too long")?;
    let (mut entries, mut start) = (Reader(&rest[directory..]), directory);
    ensure!(entries.take(8)?.starts_with(b"SEFH"));
    for _ in 0..entries.u32()? {
        let (kind, back) = (entries.take(4)?, entries.u32()?);
        let field = directory.checked_sub(back as usize).context("it is too far back")?;
        ensure!(rest[field..].starts_with(kind) && entries.u32()? <= back);
        start = start.min(field);
    }
    Ok(&trailer[..start])
}
