//! Checks the structure of sound, video and the pictures that are not decoded.

use anyhow::{Context, Result, ensure};
use memchr::memmem;

use super::layout::{after_records, ends_at, is_slack, is_tiled};
use crate::binary::Reader;

/// The bit rates of MPEG audio in kbit/s: version 1 with layer 3, version 1 with layer 2, and the later versions.
const BIT_RATES: [[u64; 15]; 3] = [
    [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
    [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
    [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
];
const SAMPLE_RATES: [u64; 3] = [44_100, 48_000, 32_000];
/// A recording may end in half a frame, and in tags.
const MAX_AUDIO_TAIL_BYTES: usize = 2048;
const MIN_AUDIO_FRAMES: usize = 3;
/// MPEG video has a start code in every stretch of this length.
const MAX_PACKET_BYTES: usize = 128 << 10;
/// The fewest that describe a picture: its size, its colours, and where its pixels are.
const MIN_TIFF_ENTRIES: u32 = 4;
const WMF_ESCAPE: u16 = 0x626;
/// The escape with which a metafile had Windows run its code (CVE-2005-4560).
const WMF_ABORT_PROCEDURE: u16 = 9;

/// The container of MP4, QuickTime, HEIF, AVIF and JPEG 2000.
pub fn is_boxes(bytes: &[u8]) -> Result<bool> {
    ensure!(
        [b"ftyp", b"jP  ", b"moov", b"mdat", b"wide", b"free"].contains(&Reader::at(bytes, 4).take(4)?.try_into()?)
    );
    let mut is_described = false;
    let is_whole = is_tiled(bytes, |mut fields| {
        let (left, size, name) = (fields.0.len() as u64, fields.u32_be()?, fields.take(4)?);
        ensure!(name.iter().all(|byte| *byte >= b' '));
        is_described |= [b"moov", b"moof", b"meta", b"jp2h"].contains(&name.try_into()?);
        match size {
            0 => Ok(left),
            1 => fields.u64().map(u64::swap_bytes),
            _ => Ok(size.into()),
        }
    });
    Ok(is_whole && is_described)
}

pub fn is_riff(bytes: &[u8]) -> Result<bool> {
    ensure!(bytes.starts_with(b"RIFF") && [b"WAVE", b"AVI "].contains(&Reader::at(bytes, 8).take(4)?.try_into()?));
    let mut is_described = false;
    let is_whole = is_tiled(&bytes[12..], |mut fields| {
        let (left, name, size) = (fields.0.len() as u64, fields.take(4)?, fields.u32()?);
        ensure!(name.iter().all(|byte| (b' '..=b'~').contains(byte)));
        is_described |= name == b"fmt " || fields.0.starts_with(b"hdrl");
        // A recorder that writes to a pipe cannot go back to fill in the size.
        Ok((8 + u64::from(size).next_multiple_of(2)).min(if name == b"data" { left } else { u64::MAX }))
    });
    Ok(is_whole && is_described)
}

pub fn is_iff(bytes: &[u8]) -> Result<bool> {
    let form = bytes.strip_prefix(b"AT&T").unwrap_or(bytes);
    ensure!(form.starts_with(b"FORM") && [b"AIF", b"DJV"].contains(&Reader::at(form, 8).take(3)?.try_into()?));
    Ok(is_tiled(Reader::at(form, 12).0, |mut fields| {
        ensure!(fields.take(4)?.iter().all(|byte| (b' '..=b'~').contains(byte)));
        let size = u64::from(fields.u32_be()?);
        Ok(8 + size + u64::from(size % 2 == 1 && fields.0.len() as u64 > size))
    }))
}

pub fn is_ogg(bytes: &[u8]) -> Result<bool> {
    Ok(is_tiled(bytes, |mut page| {
        ensure!(page.take(26)?.starts_with(b"OggS"));
        let count = page.u8()?;
        Ok(27 + u64::from(count) + page.take(count)?.iter().map(|size| u64::from(*size)).sum::<u64>())
    }))
}

fn after_id3(bytes: &[u8]) -> &[u8] {
    let rest = after_records(bytes, |mut tag| {
        ensure!(tag.take(6)?.starts_with(b"ID3"));
        Ok(10 + tag.take(4)?.iter().fold(0, |size, byte| size << 7 | u64::from(*byte)))
    });
    &rest[rest.iter().take_while(|byte| **byte == 0).count()..]
}

/// MP3, MP2, and AAC in ADTS frames.
pub fn is_mpeg_audio(bytes: &[u8]) -> Result<bool> {
    let mut frames = 0;
    let rest = after_records(after_id3(bytes), |mut frame| {
        let header = u64::from(frame.u32_be()?);
        let (version, layer) = (header >> 19 & 3, header >> 17 & 3);
        ensure!(header >> 21 == 0x7ff && version != 1 && layer != 3);
        frames += 1;
        if layer == 0 {
            return Ok((header & 3) << 11 | u64::from(frame.u16_be()? >> 5));
        }
        let rates = BIT_RATES[if version == 3 { layer as usize - 1 } else { 2 }];
        let rate = rates.get((header >> 12 & 15) as usize).context("no such bit rate")?;
        let samples = SAMPLE_RATES.get((header >> 10 & 3) as usize).context("no such sample rate")?;
        let factor = if version != 3 && layer == 1 { 72_000 } else { 144_000 };
        Ok(factor * rate / (samples >> (3 - version).min(2)) + (header >> 9 & 1))
    });
    Ok(frames >= MIN_AUDIO_FRAMES && (rest.len() <= MAX_AUDIO_TAIL_BYTES || is_slack(rest)))
}

pub fn is_mpeg_video(bytes: &[u8]) -> Result<bool> {
    ensure!(matches!(bytes, [0, 0, 1, 0xb3 | 0xba, ..]));
    Ok(bytes[4..].chunks(MAX_PACKET_BYTES).all(|stretch| memmem::find(stretch, b"\0\0\x01").is_some()))
}

pub fn is_flac(bytes: &[u8]) -> Result<bool> {
    let blocks = after_id3(bytes).strip_prefix(b"fLaC").context("no magic")?;
    let frames = after_records(blocks, |mut block| {
        let header = block.u32_be()?;
        ensure!(header >> 24 != 0xff);
        Ok(4 + u64::from(header & 0xff_ffff))
    });
    Ok(frames.len() < blocks.len() && matches!(frames, [0xff, 0xf8 | 0xf9, ..]))
}

pub fn is_matroska(bytes: &[u8]) -> Result<bool> {
    ensure!(bytes.starts_with(b"\x1a\x45\xdf\xa3") && memmem::find(bytes, b"\x1f\x43\xb6\x75").is_some());
    Ok(is_tiled(bytes, |mut element| {
        let left = element.0.len() as u64;
        ensure!([0x1a45_dfa3, 0x1853_8067].contains(&element.u32_be()?));
        let first = element.u8()?;
        ensure!(first != 0);
        let more = first.leading_zeros();
        let size =
            element.take(more)?.iter().fold(u64::from(first & 0x7f >> more), |it, byte| it << 8 | u64::from(*byte));
        // A live recording has all ones for its size.
        Ok(if size.count_ones() == 7 * (more + 1) { left } else { 5 + u64::from(more) + size })
    }))
}

pub fn is_asf(bytes: &[u8]) -> Result<bool> {
    Ok(bytes.starts_with(b"\x30\x26\xb2\x75\x8e\x66\xcf\x11") && is_tiled(bytes, |mut object| object.skip(16)?.u64()))
}

pub fn is_midi(bytes: &[u8]) -> Result<bool> {
    Ok(is_tiled(bytes, |mut chunk| {
        ensure!(matches!(chunk.take(4)?, b"MThd" | b"MTrk"));
        Ok(8 + u64::from(chunk.u32_be()?))
    }))
}

/// TIFF, and the camera formats and JPEG XR that have its directory.
pub fn is_tiff(bytes: &[u8]) -> Result<bool> {
    let is_big_endian = bytes.starts_with(b"MM\0*");
    ensure!(is_big_endian || bytes.starts_with(b"II*\0") || bytes.starts_with(b"II\xbc"));
    let number = |at: u64, size: usize| -> Result<u32> {
        let (digits, add) = (Reader::at(bytes, at).take(size)?.iter(), |it: u32, byte: &u8| it << 8 | u32::from(*byte));
        Ok(if is_big_endian { digits.fold(0, add) } else { digits.rfold(0, add) })
    };
    let directory = u64::from(number(4, 4)?);
    let count = number(directory, 2)?;
    let has_known_type = |entry: u64| number(directory + 4 + 12 * entry, 2).is_ok_and(|it| (1..=13).contains(&it));
    Ok(count >= MIN_TIFF_ENTRIES && (0..count.into()).all(has_known_type))
}

pub fn is_photoshop(bytes: &[u8]) -> Result<bool> {
    let mut fields = Reader(bytes);
    ensure!(fields.take(26)?.starts_with(b"8BPS\0\x01\0\0\0\0\0\0\0"));
    // The colours, the resources and the layers come before the way in which the pixels are compressed.
    for _ in 0..3 {
        let size = fields.u32_be()?;
        fields.skip(size)?;
    }
    Ok(fields.u16_be()? <= 3)
}

/// An icon or a cursor.
pub fn is_icon(bytes: &[u8]) -> Result<bool> {
    let (mut fields, mut end) = (Reader(bytes), 0);
    ensure!(matches!(fields.take(4)?, [0, 0, 1 | 2, 0]));
    for _ in 0..fields.u16()? {
        let (size, offset) = (fields.skip(8)?.u32()?, fields.u32()?);
        ensure!(matches!(Reader::at(bytes, offset).take(4)?, b"\x89PNG" | b"\x28\0\0\0"));
        end = end.max(u64::from(offset) + u64::from(size));
    }
    Ok(ends_at(bytes, end))
}

pub fn is_emf(bytes: &[u8]) -> Result<bool> {
    ensure!(bytes.starts_with(b"\x01\0\0\0") && Reader::at(bytes, 40).take(4)? == b" EMF");
    Ok(is_tiled(bytes, |mut record| {
        ensure!((1..=122).contains(&record.u32()?));
        record.u32().map(u64::from)
    }))
}

pub fn is_wmf(bytes: &[u8]) -> Result<bool> {
    let mut fields = Reader::at(bytes, if bytes.starts_with(b"\xd7\xcd\xc6\x9a") { 22 } else { 0 });
    ensure!(matches!(fields.take(18)?, [1 | 2, 0, 9, 0, 0, 1 | 3, ..]));
    Ok(is_tiled(fields.0, |mut record| {
        let (words, function) = (record.u32()?, record.u16()?);
        // Windows looks only at a function's low byte.
        ensure!(function as u8 != WMF_ESCAPE as u8 || record.u16()? != WMF_ABORT_PROCEDURE);
        Ok(2 * u64::from(words))
    }))
}

/// LibreOffice's metafile, in which it keeps the preview of a chart or table.
pub fn is_svm(bytes: &[u8]) -> Result<bool> {
    let mut fields = Reader(bytes);
    ensure!(fields.take(8)?.starts_with(b"VCLMTF"));
    fields.counted()?;
    Ok(fields.0.is_empty() || is_tiled(fields.0, |mut action| Ok(8 + u64::from(action.skip(4)?.u32()?))))
}
