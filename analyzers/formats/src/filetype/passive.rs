//! Recognises the binary types that cannot act and have no parser. Each check follows the file's own lengths, so that a
//! payload does not pass by borrowing a few magic bytes.

use anyhow::{Result, ensure};
use memchr::memmem;

use super::layout::{ends_at, is_padding, is_slack, is_tiled};
use super::{media, signatures};
use crate::binary::Reader;

type Check = fn(&[u8]) -> Result<bool>;

/// The types that share a check, the first being the one that the check alone gives.
const CHECKS: &[(&[&str], Check)] = &[
    (&["blank"], |bytes| Ok(is_padding(bytes) && is_slack(bytes))),
    (&["mp4", "m4v", "m4a", "mov", "heif", "avif", "jp2"], media::is_boxes),
    (&["wav", "avi"], media::is_riff),
    (&["aiff", "djvu"], media::is_iff),
    (&["ogg", "opus"], media::is_ogg),
    (&["mp3", "aac"], media::is_mpeg_audio),
    (&["mpg"], media::is_mpeg_video),
    (&["flac"], media::is_flac),
    (&["mkv", "webm"], media::is_matroska),
    (&["wmv"], media::is_asf),
    (&["midi"], media::is_midi),
    (&["tif", "cr2", "jxr"], media::is_tiff),
    (&["psd"], media::is_photoshop),
    (&["ico"], media::is_icon),
    (&["emf"], media::is_emf),
    (&["wmf"], media::is_wmf),
    (&["svm"], media::is_svm),
    (&["ttf", "otf"], is_font),
    (&["woff", "woff2"], |bytes| Ok(bytes.starts_with(b"wOF") && ends_at(bytes, Reader::at(bytes, 8).u32_be()?))),
    (&["eot"], |bytes| Ok(Reader::at(bytes, 34).take(2)? == b"LP" && ends_at(bytes, Reader(bytes).u32()?))),
    (&["icc"], |bytes| Ok(Reader::at(bytes, 36).take(4)? == b"acsp" && ends_at(bytes, Reader(bytes).u32_be()?))),
    (&["der"], signatures::is_der),
    (&["pgp"], signatures::is_pgp),
    (&["sqlite"], is_sqlite),
    (&["mo"], is_catalogue),
    (&["appledouble"], is_apple_double),
    (&["dsstore"], is_finder_store),
    (&["settings"], is_printer_settings),
    (&["settings"], is_layout_cache),
];
/// A font needs more tables than this, but two entries of an obfuscated one cannot be read.
const MIN_FONT_TABLES: usize = 5;
/// Where the first entry that Office leaves readable begins.
const PLAIN_FONT_ENTRIES: usize = 44;
/// Finder's blocks double in size, so that many bytes may follow its list of them.
const MAX_FINDER_BYTES: usize = 1 << 20;

/// Returns whether the file has the structure of the type that its magic bytes claim. True if there is no check.
pub fn confirms(kind: &str, bytes: &[u8]) -> bool {
    CHECKS.iter().find(|(kinds, _)| kinds.contains(&kind)).is_none_or(|(_, check)| check(bytes).unwrap_or(false))
}

pub fn kind_of(bytes: &[u8], name: &str) -> Option<&'static str> {
    let by_name = match name {
        // Office scrambles the first 32 bytes of a font that it embeds.
        _ if name.ends_with(".odttf") => {
            (font_tables(bytes, PLAIN_FONT_ENTRIES).count() >= MIN_FONT_TABLES).then_some("ttf")
        }
        _ if name.contains("/printerSettings/") => is_mac_printer_settings(bytes).then_some("settings"),
        _ => None,
    };
    by_name.or_else(|| CHECKS.iter().find(|(_, check)| check(bytes).unwrap_or(false)).map(|(kinds, _)| kinds[0]))
}

/// Returns where each table ends, for as long as the entries from `start` on are sound.
fn font_tables(bytes: &[u8], start: usize) -> impl Iterator<Item = u64> {
    Reader::at(bytes, start).0.chunks_exact(16).map_while(|entry| {
        let mut fields = Reader(&entry[8..]);
        let end = u64::from(fields.u32_be().ok()?) + u64::from(fields.u32_be().ok()?);
        (entry[..4].iter().all(|byte| (b' '..=b'~').contains(byte)) && end <= bytes.len() as u64).then_some(end)
    })
}

fn is_font(bytes: &[u8]) -> Result<bool> {
    let mut header = Reader(bytes);
    Ok(match header.take(4)? {
        b"ttcf" => font_tables(bytes, header.skip(8)?.u32_be()? as usize + 12).count() >= MIN_FONT_TABLES,
        b"\0\x01\0\0" | b"OTTO" | b"true" => {
            let count = usize::from(header.u16_be()?);
            let ends: Vec<_> = font_tables(bytes, 12).take(count).collect();
            ends.len() == count && ends.into_iter().max().is_some_and(|end| ends_at(bytes, end))
        }
        _ => false,
    })
}

fn is_sqlite(bytes: &[u8]) -> Result<bool> {
    let mut header = Reader(bytes);
    ensure!(header.take(16)? == b"SQLite format 3\0");
    let page = match header.u16_be()? {
        1 => 1 << 16,
        size => usize::from(size),
    };
    Ok(page >= 512 && page.is_power_of_two() && bytes.len().is_multiple_of(page) && header.take(6)?[3..] == *b"@  ")
}

/// A gettext catalogue. Its last translation ends the file, unless strings that depend on the system follow.
fn is_catalogue(bytes: &[u8]) -> Result<bool> {
    let order: fn(u32) -> u32 = match Reader(bytes).u32()? {
        0x9504_12de => |number| number,
        0xde12_0495 => u32::swap_bytes,
        _ => return Ok(false),
    };
    let number = |at: u64| Reader::at(bytes, at).u32().map(|number| u64::from(order(number)));
    let last = number(16)? + 8 * number(8)?.saturating_sub(1);
    let end = number(last)? + number(last + 4)?;
    Ok(ends_at(bytes, end) || (number(4)? != 0 && end < bytes.len() as u64))
}

fn is_apple_double(bytes: &[u8]) -> Result<bool> {
    let mut header = Reader(bytes);
    ensure!(header.take(8)? == b"\0\x05\x16\x07\0\x02\0\0");
    let mut end = 0;
    for _ in 0..header.skip(16)?.u16_be()? {
        end = end.max(u64::from(header.skip(4)?.u32_be()?) + u64::from(header.u32_be()?));
    }
    Ok(ends_at(bytes, end))
}

fn is_finder_store(bytes: &[u8]) -> Result<bool> {
    let mut header = Reader(bytes);
    ensure!(header.take(8)? == b"\0\0\0\x01Bud1" && bytes.len() <= MAX_FINDER_BYTES);
    let (offset, size, copy) = (header.u32_be()?, header.u32_be()?, header.u32_be()?);
    Ok(offset == copy && memmem::find(Reader::at(bytes, offset).take_up_to(size), b"DSDB").is_some())
}

/// Windows's DEVMODE: the printer's name, two versions, and the sizes of the public part and of the driver's.
fn is_printer_settings(bytes: &[u8]) -> Result<bool> {
    let mut fields = Reader::at(bytes, 64);
    let (version, public, private) = (fields.u16()?, fields.skip(2)?.u16()?, fields.u16()?);
    Ok((0x300..=0x401).contains(&version)
        && (100..=220).contains(&public)
        && ends_at(bytes, u64::from(public) + u64::from(private)))
}

/// Office for the Mac stores property lists, with a few bytes of its own around each.
fn is_mac_printer_settings(bytes: &[u8]) -> bool {
    const MAX_OWN_BYTES: usize = 512;
    let is_own = |byte: &&u8| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace();
    memmem::find(bytes, b"com.apple.print").is_some() && bytes.iter().filter(is_own).count() <= MAX_OWN_BYTES
}

/// The page breaks that LibreOffice remembers.
fn is_layout_cache(bytes: &[u8]) -> Result<bool> {
    ensure!(bytes.starts_with(b"\x01\0\x01\0p") && ends_at(bytes, 4 + u64::from(Reader::at(bytes, 4).u32()? >> 8)));
    Ok(is_tiled(Reader::at(bytes, 9).0, |mut record| {
        ensure!(b"PTF".contains(&{ record }.u8()?));
        Ok((record.u32()? >> 8).into())
    }))
}
